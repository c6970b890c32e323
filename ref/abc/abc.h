/* The parts of the .abc format that are needed to read names (spec/abc.md). */
#ifndef ABC_ABC_H
#define ABC_ABC_H

#include "spec/abc_rules.h"

#include <pgoref/support/arena.h>

enum { ABC_CHECKSUM_AT = 8, ABC_LONGEST_NAME = 16384 };

/* ---- abc.c ---- */

typedef struct abc_file {
    const char *name;
    pgoref_bytes bytes;
    uint32_t checksum; /* as the header states it */
    pgoref_bytes regions;
    const uint8_t *class_starts; /* a bit for each byte of the file */
} abc_file;

/* Checks everything except the checksum, so that a fuzzer can call it on any bytes, and then call
 * the two lookups below on any offset. `file` borrows the input's name and bytes. */
pgoref_status abc_open(const pgoref_input *input, arena *memory, abc_file *file);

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

/* ---- abc_types.c ---- */

/* Appends "a.B[]" for "[La/B;". False if the descriptor is malformed. `out` has no drain. */
bool abc_put_type(pgoref_buffer *out, pgoref_bytes descriptor);

/* ---- bytecode.c ---- */

/* These find a file of the set by position or by checksum. They return NULL if there is none. */
const abc_file *abc_file_at(const pgoref_bytecode *set, size_t i);
const abc_file *abc_file_with(const pgoref_bytecode *set, uint32_t checksum);

#endif
