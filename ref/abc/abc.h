/* The parts of the .abc format that give names, and that a profile must fit (spec/abc.md). */
#ifndef ABC_ABC_H
#define ABC_ABC_H

#include "spec/abc_rules.h"

#include <pgoref/support/model.h>
#include <pgoref/support/names.h>

enum { ABC_CHECKSUM_AT = 8, ABC_VERSION_AT = 12, ABC_VERSION_SIZE = 4, ABC_LONGEST_NAME = 16384 };

/* ---- abc.c: the header, the regions and names ---- */

typedef struct abc_isa abc_isa;

typedef struct abc_file {
    const char *name;
    pgoref_bytes bytes;
    uint32_t checksum;  /* as the header states it */
    const abc_isa *isa; /* NULL for an unknown version */
    pgoref_bytes regions;
    const uint8_t *class_starts; /* a bit for each byte of the file */

    /* From abc_index_classes(). */
    LIST_OF(uint32_t) classes;                       /* that the file defines */
    const uint8_t *defined_classes, *listed_methods; /* a bit for each byte */
    bool has_damaged_class;
    uint32_t damaged_class;
} abc_file;

/* Checks everything except the checksum, so that a fuzzer can call it on any bytes, and then call
 * the lookups below on any offset. `file` borrows the input's name and bytes. */
pgoref_status abc_open(const pgoref_input *input, arena *memory, abc_file *file);

static inline bool abc_has_bit(const abc_file *file, const uint8_t *bits, uint32_t offset)
{
    return offset < file->bytes.size && bits[offset / 8] >> offset % 8 & 1;
}

static inline void abc_set_bit(uint8_t *bits, uint32_t offset)
{
    bits[offset / 8] |= (uint8_t)(1U << offset % 8);
}

/* The result is empty if no string is at `offset`. */
pgoref_bytes abc_string(const abc_file *file, uint32_t offset);

/* The words of a region at which its indexes are described. */
typedef enum { ABC_CLASS_INDEX = 2, ABC_METHOD_INDEX = 4, ABC_PROTO_INDEX = 8 } abc_index;

/* Returns entry `i` of an index of the region that holds `owner`. Returns 0 if there is no such
 * entry; no item has that offset. */
uint32_t abc_resolve(const abc_file *file, uint32_t owner, abc_index index, uint32_t i);

/* The descriptor of the class at `offset`. Empty if none is there. */
pgoref_bytes abc_class(const abc_file *file, uint32_t offset);

typedef struct abc_method {
    uint32_t class_offset;
    pgoref_bytes class;
    size_t signature_size;
} abc_method;

/* Appends the signature and then what tells overloads apart, as in "ask:(Animal)" and
 * ":i32 static". False if no method is at `offset`; something may then have been appended. */
bool abc_read_method(const abc_file *file, uint32_t offset, abc_method *method, pgoref_buffer *out);

/* ---- types.c ---- */

/* Appends "a.B[]" for "[La/B;". False if the descriptor is malformed. `out` has no drain. */
bool abc_put_type(pgoref_buffer *out, pgoref_bytes descriptor);

/* ---- classes.c ---- */

/* Walks each class that the file defines. A damaged one is no failure, as names do not need it. */
pgoref_status abc_index_classes(abc_file *file, arena *memory);

typedef struct abc_class_head {
    pgoref_bytes descriptor;
    uint32_t superclass;     /* an offset, or 0 for the root */
    pgoref_bytes interfaces; /* a u16 for each, in the class index */
    bool is_interface, is_abstract;
} abc_class_head;

/* For a class that the file defines. */
abc_class_head abc_read_class(const abc_file *file, uint32_t offset);

/* Returns the offset of the class that the method at `offset` names as its own, or 0. */
uint32_t abc_class_of(const abc_file *file, uint32_t offset);

/* Finds the code of a listed method; it may have none. False if it is not within the file. */
bool abc_find_code(const abc_file *file, uint32_t method, pgoref_bytes *code);

/* ---- instructions.c ---- */

/* Returns NULL for an unknown version. */
const abc_isa *abc_isa_of(pgoref_bytes version);

typedef enum { ABC_INSIDE, ABC_OTHER, ABC_VIRTUAL_CALL, ABC_JUMP, ABC_THROW } abc_site;

/* Sets an abc_site for each byte of the code. Returns the size of the whole, known instructions at
 * its start. */
size_t abc_find_sites(const abc_isa *isa, pgoref_bytes code, uint8_t *sites);

/* Returns the position in the method index of the virtual call at the start of `call`. */
uint32_t abc_method_id(const abc_isa *isa, pgoref_bytes call);

/* Appends the instruction at the start of `code`, if it is of a kind that a profile counts. */
void abc_put_instruction(pgoref_buffer *out, const abc_isa *isa, pgoref_bytes code);

/* ---- code.c ---- */

/* Reads methods' code, within a limit on their total size. Free `sites` afterwards. */
typedef struct abc_code_reader {
    const pgoref_input *profile; /* for errors */
    uint64_t allowance;          /* in bytes */
    pgoref_bytes code;
    pgoref_buffer sites; /* an abc_site for each byte of `code` */
} abc_code_reader;

/* Returns the limit of ABC-CODE-SIZE. */
uint64_t abc_code_allowance(const pgoref_bytecode *set, size_t profile_size);

/* Refuses a file whose classes or instructions cannot be read. */
pgoref_status abc_require_readable(const abc_code_reader *reader, const abc_file *file);

/* Reads a listed method of a readable file. */
pgoref_status abc_read_code(abc_code_reader *reader, const abc_file *file, uint32_t method);

/* Returns the descriptor of the class whose method is called at `pc` of the method last read. */
pgoref_bytes abc_called_class(const abc_code_reader *reader, const abc_file *file, uint32_t method,
                              uint32_t pc);

/* ---- hierarchy.c ---- */

typedef struct abc_class_ref {
    const abc_file *file; /* NULL for none */
    uint32_t offset;
} abc_class_ref;

/* The classes of one program. Set the first three, and call abc_free_hierarchy() afterwards. */
typedef struct abc_hierarchy {
    const pgoref_bytecode *set;
    const abc_file *const *files; /* of the set, to look in first; some may be NULL or repeated */
    size_t file_count;
    bool is_ranked;
    names ranks;   /* the checksums of those files */
    names classes; /* the descriptors found so far, each with an abc_class_ref */
} abc_hierarchy;

/* Returns any earlier failure to allocate. */
pgoref_status abc_free_hierarchy(abc_hierarchy *program);

abc_class_ref abc_find_class(abc_hierarchy *program, pgoref_bytes descriptor);

typedef enum { ABC_NO, ABC_UNKNOWN, ABC_YES } abc_answer;

/* Says whether a defined class is, extends or implements `ancestor`. */
abc_answer abc_is_subtype(abc_hierarchy *program, abc_class_ref class, pgoref_bytes ancestor);

/* ---- bytecode.c ---- */

/* These find a file of the set by position, checksum or path, or return NULL. */
const abc_file *abc_file_at(const pgoref_bytecode *set, size_t i);
const abc_file *abc_file_with(const pgoref_bytecode *set, uint32_t checksum);
const abc_file *abc_file_at_path(const pgoref_bytecode *set, pgoref_bytes path);

/* Several files of a set may define one class. */
typedef struct abc_definition {
    uint32_t checksum, offset;
    uint32_t earlier; /* private */
} abc_definition;

/* These go from a class's last definition to its first, and then return NULL. */
const abc_definition *abc_last_definition(const pgoref_bytecode *set, pgoref_bytes descriptor);
const abc_definition *abc_earlier_definition(const pgoref_bytecode *set,
                                             const abc_definition *later);

#endif
