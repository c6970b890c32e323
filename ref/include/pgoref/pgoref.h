/* Check, decode, encode and explain a profile of any format. See ref/README.md for the rest.
 *
 * Nothing here reads files, prints or exits: bytes come from the caller, errors go to the
 * caller's reporter, and output goes to the caller's buffer. Calls share no state. */
#ifndef PGOREF_PGOREF_H
#define PGOREF_PGOREF_H

#include "bytes.h"

PGOREF_BEGIN_PUBLIC

/* Larger input is refused. */
#define PGOREF_INPUT_LIMIT ((size_t)1 << 30)

typedef enum pgoref_status {
    PGOREF_OK,
    PGOREF_INVALID,     /* the input is at fault; the reporter was told why */
    PGOREF_CONFLICT,    /* valid inputs contradict each other; the reporter was told how */
    PGOREF_UNSUPPORTED, /* the request makes no sense for this format; the reporter was told */
    PGOREF_NO_MEMORY,
    PGOREF_WRITE_FAILED /* a buffer's drain returned false */
} pgoref_status;

const char *pgoref_version(void);

/* ---- Formats and rules ---- */

typedef struct pgoref_format pgoref_format;

/* These return a format by position, or by name ("ap"). NULL when there is none. */
const pgoref_format *pgoref_format_at(size_t i);
const pgoref_format *pgoref_format_named(const char *name);
const char *pgoref_format_name(const pgoref_format *format);

/* Returns the usual file name extension, with the dot. */
const char *pgoref_format_extension(const pgoref_format *format);

bool pgoref_format_is_text(const pgoref_format *format);
bool pgoref_format_has_checksums(const pgoref_format *format);

/* Returns the name of dialect `i`, or NULL. Dialect 0 is the default. No two formats share a
 * name. */
const char *pgoref_format_dialect(const pgoref_format *format, unsigned i);

/* Returns the format that has a dialect of this name, or NULL. Sets `dialect` to its number. */
const pgoref_format *pgoref_format_with_dialect(const char *name, unsigned *dialect);

typedef struct pgoref_rule {
    const char *id;
    const char *sentence; /* as in the spec */
    bool is_corruption;   /* any reader must refuse; otherwise a lenient one may accept */
    unsigned dialects;    /* bit i: applies in dialect i. 0: applies in all */
    const char *reason;   /* why the rule exists, as in the spec */
} pgoref_rule;

/* Returns rule `i` of those that a file of this format can break. NULL past the end. */
const pgoref_rule *pgoref_format_rule(const pgoref_format *format, size_t i);

/* As pgoref_format_rule(), but continues with the format's rules for writing, merging and matching
 * a program. For a NULL format, returns the rules of the JSON form. */
const pgoref_rule *pgoref_format_any_rule(const pgoref_format *format, size_t i);

/* Returns any rule by its ID, including those of merging and the JSON form. NULL when unknown. */
const pgoref_rule *pgoref_rule_named(const char *id);

bool pgoref_rule_applies(const pgoref_rule *rule, unsigned dialect);

/* ---- Errors ---- */

/* What the user can do about an error. The message does not say it, because only the calling
 * program knows how its users ask for these things. */
typedef enum pgoref_remedy {
    PGOREF_REMEDY_NONE,
    PGOREF_REMEDY_NAME_FORMAT,     /* set the input's `format`, which is not detectable */
    PGOREF_REMEDY_FORCE_FORMAT,    /* set `format` to learn which rule the file breaks */
    PGOREF_REMEDY_PICK_FORMAT,     /* set the merge's format, and skip the other inputs */
    PGOREF_REMEDY_WIDEN_DIALECT,   /* see pgoref_widen_dialect() */
    PGOREF_REMEDY_ENCODE,          /* the input may be JSON, for pgoref_encode() */
    PGOREF_REMEDY_NORMALISE,       /* a lenient merge of this one input fixes it */
    PGOREF_REMEDY_MERGE,           /* merge profiles instead of concatenating them */
    PGOREF_REMEDY_SALVAGE_LINES,   /* `salvage` keeps the lines before the fault */
    PGOREF_REMEDY_SALVAGE_ROWS,    /* `salvage` keeps the whole rows */
    PGOREF_REMEDY_CHOOSE_TABLES,   /* set `tables` */
    PGOREF_REMEDY_SEPARATE_TABLES, /* set `tables`, if they are separate runs */
    PGOREF_REMEDY_CHANGE_FILTER,   /* the error's `path` is the filter's name */
    PGOREF_REMEDY_LIST_PATHS,      /* pgoref_explain() gives the paths */
    PGOREF_REMEDY_LIST_RULES       /* see the rule's `dialects` */
} pgoref_remedy;

/* Valid only during the reporter's call. The strings may hold any input byte except NUL. */
typedef struct pgoref_error {
    const char *file;
    const pgoref_rule *rule; /* NULL when no rule is concerned */
    size_t offset, size;     /* the offending bytes, if has_offset */
    size_t line, column;     /* from 1, the column in bytes; 0 when not in a text */
    const char *path;        /* the field path or JSON path, or NULL */
    const char *message;     /* what was found and expected */
    bool has_offset;
    bool is_note; /* not a failure, but something the user should know, such as a loss */
    pgoref_remedy remedy;
} pgoref_error;

typedef struct pgoref_reporter {
    void (*report)(void *context, const pgoref_error *error); /* may be NULL */
    void *context;
} pgoref_reporter;

/* ---- Output ---- */

/* All zeros is an empty buffer that grows in memory. With `drain` set, it stays small and hands
 * its content over whenever it fills; call pgoref_buffer_flush() for the last of it. */
typedef struct pgoref_buffer {
    uint8_t *data;
    size_t size, capacity;
    pgoref_status status; /* the first failure sticks */
    bool (*drain)(void *context, pgoref_bytes bytes);
    void *context;
} pgoref_buffer;

pgoref_status pgoref_buffer_flush(pgoref_buffer *buffer);

/* Frees the memory, and sets the buffer to all zeros. */
void pgoref_buffer_free(pgoref_buffer *buffer);

/* ---- Input ---- */

/* What to keep when showing, dumping or merging. tools/README.md says which format takes which. */
typedef enum pgoref_filter {
    PGOREF_FILTER_FILE,
    PGOREF_FILTER_CLASS,
    PGOREF_FILTER_METHOD,
    PGOREF_FILTER_FLAGS,
    PGOREF_FILTER_PATTERN,
    PGOREF_FILTER_EXCLUDE, /* drops what any of its patterns covers */
    PGOREF_FILTERS
} pgoref_filter;

typedef struct pgoref_bytecode pgoref_bytecode; /* see bytecode.h */

/* Says whether PGO Trace tables that name no process are cumulative or separate runs, when the log
 * does not show it (spec/trace.md, 5). */
enum { PGOREF_TABLES_UNKNOWN, PGOREF_TABLES_CUMULATIVE, PGOREF_TABLES_SEPARATE };

/* Zero is the default for every member. By default, every call refuses what pgoref_check() does. */
typedef struct pgoref_input {
    const char *name; /* for messages */
    pgoref_bytes bytes;
    const pgoref_format *format; /* NULL: detect it from the content */
    unsigned dialect;
    bool strict;    /* overrides `lenient` */
    bool salvage;   /* keep the whole records of a damaged text, with a note for each loss */
    bool lenient;   /* accept CRLF, a BOM, blank lines and trailing spaces; `salvage` implies it */
    uint8_t tables; /* one of PGOREF_TABLES_ */
    pgoref_reporter reporter;
    const char *const *filters[PGOREF_FILTERS]; /* each NULL, or alternatives that end in NULL */
    const pgoref_bytecode *bytecode;            /* gives names to the offsets in an .ap file */
} pgoref_input;

/* Refuses the input's filters, except those in the mask `allowed`: bit i is filter i.
 * The input's format must be set. */
pgoref_status pgoref_require_filters(const pgoref_input *input, unsigned allowed);

/* Sets `input->format` from the content, unless it is set. The calls below do this themselves.
 * An empty or blank file has no content to go by, so the extension of its name decides. */
pgoref_status pgoref_identify(pgoref_input *input);

/* Recognises other kinds of file that are often mistaken for a profile, such as gzip or BOLT's
 * YAML. Returns a text that says what the file is and how to get a profile from it, or NULL. */
const char *pgoref_describe_foreign(pgoref_bytes bytes);

/* Identifies the input. If it is too large for its dialect, moves it to one that allows it. */
pgoref_status pgoref_widen_dialect(pgoref_input *input);

/* True if these first bytes alone make a file invalid, so the rest need not be read.
 * Reports nothing. */
bool pgoref_prefix_is_invalid(const pgoref_input *prefix);

/* Checks the input against every rule, whatever its `lenient` and `salvage` say. */
pgoref_status pgoref_check(const pgoref_input *input);

/* Writes the JSON form (spec/json.md). Nothing is written for an invalid input. */
pgoref_status pgoref_decode(const pgoref_input *input, pgoref_buffer *out);

/* Writes a profile from the JSON in `input->bytes`. Nothing is written for an invalid input. */
pgoref_status pgoref_encode(const pgoref_input *input, pgoref_buffer *out);

/* ---- Fields ---- */

typedef enum pgoref_field_type {
    PGOREF_FIELD_UNSIGNED, /* little-endian */
    PGOREF_FIELD_SIGNED,   /* little-endian, two's complement */
    PGOREF_FIELD_STRING,   /* bytes, and a NUL after them */
    PGOREF_FIELD_TEXT      /* a token of a text format */
} pgoref_field_type;

typedef enum pgoref_field_role {
    PGOREF_FIELD_VALUE,
    PGOREF_FIELD_SIZE,    /* the bytes in its subject */
    PGOREF_FIELD_COUNT,   /* the elements in its subject */
    PGOREF_FIELD_CHECKSUM /* of its subject */
} pgoref_field_role;

/* Valid only during the visitor's call. */
typedef struct pgoref_field {
    const char *path; /* sections[0].methods[2].chunk_size */
    size_t offset, size;
    pgoref_field_type type;
    uint64_t value; /* of a number, its bits */
    pgoref_field_role role;
    const char *subject; /* the path of the part that the role refers to, or NULL */
    const char *meaning; /* a few words */
} pgoref_field;

typedef void pgoref_field_visitor(void *context, const pgoref_field *field);

/* As pgoref_check(), and visits each field that is read, in file order, up to the first fault. */
pgoref_status pgoref_explain(const pgoref_input *input, pgoref_field_visitor *visit, void *context);

/* As pgoref_explain(), but reports nothing, and fails only for lack of memory. */
pgoref_status pgoref_walk_fields(const pgoref_input *input, pgoref_field_visitor *visit,
                                 void *context);

PGOREF_END_PUBLIC

#endif
