/* The .ap core: a strict decoder and encoder for ArkCompiler profiles, as in spec/ap.md.
 *
 * It works on the caller's memory and keeps no state. Any number of threads may call it, each with
 * its own scratch. Its one outside call is libdeflate's Adler-32.
 *
 * A call that fails sets its result to zeros: an empty view, section, method or record.
 *
 * Example: how often was the branch at `pc` taken?
 *
 *     #include <pgoref/ap.h>
 *     #include <stdlib.h>
 *
 *     uint64_t taken(pgoref_bytes file, uint32_t file_index, uint32_t method_idx, uint32_t pc)
 *     {
 *         const size_t words = PGOREF_AP_SCRATCH_WORDS(file.size);
 *         uint32_t *scratch = (uint32_t *)malloc(words * sizeof *scratch);
 *         const pgoref_ap_options options = {PGOREF_AP_OHOS6, scratch, words, NULL, NULL};
 *         pgoref_ap_view view;
 *         pgoref_ap_fault fault;
 *         pgoref_ap_section_view section;
 *         pgoref_ap_method_view method;
 *         pgoref_ap_branch branch = {0, 0, 0};
 *
 *         if (scratch && pgoref_ap_decode(file, &options, &view, &fault) == PGOREF_AP_OK &&
 *             pgoref_ap_find_section(&view, file_index, &section) &&
 *             pgoref_ap_find_method(&view, &section, method_idx, &method)) {
 *             pgoref_ap_get_branch(&method, pgoref_ap_find_pc(&method.branches, pc), &branch);
 *         }
 *         free(scratch);
 *         return branch.taken;
 *     }
 */
#ifndef PGOREF_AP_H
#define PGOREF_AP_H

#include "bytes.h"

PGOREF_BEGIN_PUBLIC

/* ---- Content ---- */

/* The kinds of record. Each is also a bit in the masks of types. */
enum { PGOREF_AP_CACHES = 1, PGOREF_AP_BRANCHES = 2, PGOREF_AP_THROWS = 4, PGOREF_AP_ALL = 7 };

enum { PGOREF_AP_PFILE, PGOREF_AP_BOOT, PGOREF_AP_APP };

enum { PGOREF_AP_SLOTS = 4, PGOREF_AP_NO_FILE = -1 };

/* With PGOREF_AP_NO_FILE, these two classes mark a slot's state. */
#define PGOREF_AP_UNUSED 0U
#define PGOREF_AP_MEGAMORPHIC 0xFFFFFFFFU

typedef struct pgoref_ap_file {
    pgoref_bytes name; /* without the NUL */
    uint32_t type;     /* PGOREF_AP_PFILE, _BOOT or _APP */
} pgoref_ap_file;

typedef struct pgoref_ap_slot {
    uint32_t class_idx;
    int32_t file; /* an index into the files, or PGOREF_AP_NO_FILE */
} pgoref_ap_slot;

typedef struct pgoref_ap_cache {
    uint32_t pc;
    pgoref_ap_slot slots[PGOREF_AP_SLOTS];
} pgoref_ap_cache;

typedef struct pgoref_ap_branch {
    uint32_t pc;
    uint64_t taken, not_taken;
} pgoref_ap_branch;

typedef struct pgoref_ap_throw {
    uint32_t pc;
    uint64_t taken;
} pgoref_ap_throw;

/* ---- Faults ---- */

typedef enum pgoref_ap_status {
    PGOREF_AP_OK,
    PGOREF_AP_INVALID, /* a rule is broken: see the fault */
    PGOREF_AP_NO_ROOM  /* the scratch or the output is too small; nothing is known of validity */
} pgoref_ap_status;

/* The rules of spec/ap.md: PGOREF_AP_RULE_MAGIC is AP-MAGIC. */
typedef enum pgoref_ap_rule {
    PGOREF_AP_RULE_FILE_CAP,
    PGOREF_AP_RULE_TRUNCATED,
    PGOREF_AP_RULE_STRING_EMPTY,
    PGOREF_AP_RULE_STRING_END,
    PGOREF_AP_RULE_STRING_NUL,
    PGOREF_AP_RULE_MAGIC,
    PGOREF_AP_RULE_VERSION,
    PGOREF_AP_RULE_VERSION_TYPES,
    PGOREF_AP_RULE_SAVED_TYPES_ALLOWED,
    PGOREF_AP_RULE_HEADER_SIZE,
    PGOREF_AP_RULE_HEADER_CAP,
    PGOREF_AP_RULE_FILES_SIZE,
    PGOREF_AP_RULE_FILES_CAP,
    PGOREF_AP_RULE_FILES_OVERRUN,
    PGOREF_AP_RULE_FILE_TYPE,
    PGOREF_AP_RULE_FILES_COUNT,
    PGOREF_AP_RULE_NAME_REPEATED,
    PGOREF_AP_RULE_TABLE_SIZE,
    PGOREF_AP_RULE_TABLE_CAP,
    PGOREF_AP_RULE_SECTION_ZIPPED,
    PGOREF_AP_RULE_SECTION_SIZE,
    PGOREF_AP_RULE_SECTION_CAP,
    PGOREF_AP_RULE_SECTION_TYPE,
    PGOREF_AP_RULE_SECTION_FILE,
    PGOREF_AP_RULE_SECTION_ORDER,
    PGOREF_AP_RULE_CHECKSUM,
    PGOREF_AP_RULE_SECTION_EMPTY,
    PGOREF_AP_RULE_SECTION_MISMATCH,
    PGOREF_AP_RULE_SECTION_OVERRUN,
    PGOREF_AP_RULE_METHOD_COUNT,
    PGOREF_AP_RULE_METHOD_ORDER,
    PGOREF_AP_RULE_METHOD_TYPES,
    PGOREF_AP_RULE_METHOD_SIZE,
    PGOREF_AP_RULE_METHOD_OVERRUN,
    PGOREF_AP_RULE_METHOD_LEFTOVER,
    PGOREF_AP_RULE_CHUNK_TYPE,
    PGOREF_AP_RULE_CHUNK_EMPTY,
    PGOREF_AP_RULE_CHUNK_SIZE,
    PGOREF_AP_RULE_PC_ORDER,
    PGOREF_AP_RULE_SLOT_FILE,
    PGOREF_AP_RULE_TRAILING,
    PGOREF_AP_RULE_SAVED_TYPES,
    PGOREF_AP_RULES
} pgoref_ap_rule;

/* The fields of the layout, in file order. */
typedef enum pgoref_ap_field_id {
    PGOREF_AP_FIELD_NONE, /* bytes that belong to no field */
    PGOREF_AP_FIELD_MAGIC,
    PGOREF_AP_FIELD_VERSION,
    PGOREF_AP_FIELD_VERSION_TYPES,
    PGOREF_AP_FIELD_SAVED_TYPES,
    PGOREF_AP_FIELD_HEADER_SIZE,
    PGOREF_AP_FIELD_CONTEXT_SIZE,
    PGOREF_AP_FIELD_CONTEXT,
    PGOREF_AP_FIELD_FILES_COUNT,
    PGOREF_AP_FIELD_FILES_SIZE,
    PGOREF_AP_FIELD_FILE_TYPE,
    PGOREF_AP_FIELD_NAME_SIZE,
    PGOREF_AP_FIELD_NAME,
    PGOREF_AP_FIELD_TABLE_COUNT,
    PGOREF_AP_FIELD_TABLE_SIZE,
    PGOREF_AP_FIELD_ROW_CHECKSUM,
    PGOREF_AP_FIELD_ROW_ZIPPED_SIZE,
    PGOREF_AP_FIELD_ROW_SIZE,
    PGOREF_AP_FIELD_ROW_TYPE,
    PGOREF_AP_FIELD_ROW_FILE,
    PGOREF_AP_FIELD_METHOD_COUNT,
    PGOREF_AP_FIELD_SECTION_FILE,
    PGOREF_AP_FIELD_METHOD_IDX,
    PGOREF_AP_FIELD_CLASS_IDX,
    PGOREF_AP_FIELD_METHOD_TYPES,
    PGOREF_AP_FIELD_METHOD_SIZE,
    PGOREF_AP_FIELD_CHUNK_TYPE,
    PGOREF_AP_FIELD_CHUNK_COUNT,
    PGOREF_AP_FIELD_CHUNK_SIZE,
    PGOREF_AP_FIELD_PC,
    PGOREF_AP_FIELD_SLOT_CLASS,
    PGOREF_AP_FIELD_SLOT_FILE,
    PGOREF_AP_FIELD_TAKEN,
    PGOREF_AP_FIELD_NOT_TAKEN,
    PGOREF_AP_FIELDS
} pgoref_ap_field_id;

/* The indices in a field's path. Those that its path lacks are meaningless. */
typedef struct pgoref_ap_place {
    uint32_t item; /* the file entry, table row or section */
    uint32_t method;
    uint32_t kind; /* PGOREF_AP_CACHES, _BRANCHES or _THROWS */
    uint32_t record;
    uint32_t slot;
} pgoref_ap_place;

typedef struct pgoref_ap_field {
    pgoref_ap_field_id id;
    uint32_t offset, size;
    uint64_t value; /* of a number; in a fault, what was found */
} pgoref_ap_field;

typedef struct pgoref_ap_fault {
    pgoref_ap_rule rule; /* PGOREF_AP_RULES, and the rest zeros, unless the status is _INVALID */
    pgoref_ap_place place;
    pgoref_ap_field field;
    uint64_t expected; /* the value or the bound that the rule asks for */
} pgoref_ap_fault;

/* ---- Options ---- */

/* In bytes. Each of the four kinds of buffer may reach `buffer`, and the whole file `file`.
 * A cap of 0 means the cap of ohos6, the default dialect. */
typedef struct pgoref_ap_caps {
    uint32_t buffer, file;
} pgoref_ap_caps;

/* Initialisers for the two dialects. ohos6 leaves the file to the core's own limit, 4 GiB - 1. */
/* clang-format off */
#define PGOREF_AP_OHOS6 {1048576, UINT32_MAX}
#define PGOREF_AP_OHOS7 {UINT32_MAX, 15728640}
/* clang-format on */

/* Scratch that is enough for any file of `size` bytes. Typical files touch a tenth of it. */
#define PGOREF_AP_SCRATCH_WORDS(size) ((size) / 4 + 1)

/* Sees each field in file order, before it is checked. Must not change the file or the scratch. */
typedef void pgoref_ap_observer(void *context, pgoref_ap_place place, pgoref_ap_field field);

typedef struct pgoref_ap_options {
    pgoref_ap_caps caps;
    uint32_t *scratch;
    size_t scratch_words;
    pgoref_ap_observer *observer; /* may be NULL */
    void *context;                /* for the observer */
} pgoref_ap_options;

/* ---- Decoding ---- */

/* A valid file. It borrows the file's bytes and the scratch, which must outlive it unchanged. */
typedef struct pgoref_ap_view {
    uint32_t version_types;
    pgoref_bytes context; /* without the NUL */
    uint32_t file_count, section_count;
    /* Private. */
    pgoref_bytes bytes;
    const uint32_t *index;
    uint32_t index_words;
} pgoref_ap_view;

typedef struct pgoref_ap_section_view {
    uint32_t file, method_count;
    uint32_t size;       /* in bytes, as the cap counts it */
    uint32_t first_word; /* private */
} pgoref_ap_section_view;

typedef struct pgoref_ap_records {
    uint32_t count;
    /* Private. */
    uint32_t stride;
    pgoref_bytes bytes;
} pgoref_ap_records;

typedef struct pgoref_ap_method_view {
    uint32_t method_idx, class_idx;
    pgoref_ap_records caches, branches, throws;
} pgoref_ap_method_view;

/* Checks every rule, and always sets both results: the view of a valid file, or the first fault. */
pgoref_ap_status pgoref_ap_decode(pgoref_bytes bytes, const pgoref_ap_options *options,
                                  pgoref_ap_view *view, pgoref_ap_fault *fault);

/* Access by position, in constant time. Each returns false when `i` is past the end. */
bool pgoref_ap_get_file(const pgoref_ap_view *view, uint32_t i, pgoref_ap_file *file);
bool pgoref_ap_get_section(const pgoref_ap_view *view, uint32_t i, pgoref_ap_section_view *section);
bool pgoref_ap_get_method(const pgoref_ap_view *view, const pgoref_ap_section_view *section,
                          uint32_t i, pgoref_ap_method_view *method);
bool pgoref_ap_get_cache(const pgoref_ap_method_view *method, uint32_t i, pgoref_ap_cache *cache);
bool pgoref_ap_get_branch(const pgoref_ap_method_view *method, uint32_t i,
                          pgoref_ap_branch *branch);
bool pgoref_ap_get_throw(const pgoref_ap_method_view *method, uint32_t i, pgoref_ap_throw *site);

/* Access by key, in logarithmic time. Each returns false when there is no such key. */
bool pgoref_ap_find_section(const pgoref_ap_view *view, uint32_t file,
                            pgoref_ap_section_view *section);
bool pgoref_ap_find_method(const pgoref_ap_view *view, const pgoref_ap_section_view *section,
                           uint32_t method_idx, pgoref_ap_method_view *method);

/* Returns the position of the record at `pc`, or `records->count` when there is none. */
uint32_t pgoref_ap_find_pc(const pgoref_ap_records *records, uint32_t pc);

/* ---- Encoding ---- */

typedef struct pgoref_ap_method {
    uint32_t method_idx, class_idx;
    const pgoref_ap_cache *caches;
    size_t cache_count;
    const pgoref_ap_branch *branches;
    size_t branch_count;
    const pgoref_ap_throw *throws;
    size_t throw_count;
} pgoref_ap_method;

typedef struct pgoref_ap_section {
    uint32_t file;
    const pgoref_ap_method *methods;
    size_t method_count;
} pgoref_ap_section;

/* All that a file holds, except what can be derived: sizes, counts, masks and checksums. */
typedef struct pgoref_ap_profile {
    uint32_t version_types; /* PGOREF_AP_ALL in every file that upstream writes */
    pgoref_bytes context;
    const pgoref_ap_file *files;
    size_t file_count;
    const pgoref_ap_section *sections;
    size_t section_count;
} pgoref_ap_profile;

/* Returns the size of the encoded profile, or UINT32_MAX if it would be that or more. */
uint32_t pgoref_ap_encoded_size(const pgoref_ap_profile *profile);

/* Writes the profile in the order given, then checks the bytes as pgoref_ap_decode() does, so
 * the scratch must suit the encoded size. On PGOREF_AP_INVALID, `out` holds the refused bytes,
 * which the fault points into. `out` must not overlap the profile. */
pgoref_ap_status pgoref_ap_encode(const pgoref_ap_profile *profile,
                                  const pgoref_ap_options *options, uint8_t *out, size_t capacity,
                                  pgoref_ap_fault *fault);

PGOREF_END_PUBLIC

#endif
