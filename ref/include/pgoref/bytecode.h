/* Bytecode (.abc files), which gives names to the offsets in an .ap file. See spec/abc.md.
 *
 * Put a set in `pgoref_input.bytecode`. A profile takes names from those files whose checksums
 * its class context has, whatever they are called, and pgoref_check() refuses it if it is stale.
 * Once filled, a set may be used by any number of threads. */
#ifndef PGOREF_BYTECODE_H
#define PGOREF_BYTECODE_H

#include "pgoref.h"

PGOREF_BEGIN_PUBLIC

/* Returns an empty set, or NULL without memory. */
pgoref_bytecode *pgoref_bytecode_new(void);

/* Checks and copies a file, using its name, bytes and reporter. Returns PGOREF_CONFLICT if another
 * file has the same checksum. After that or PGOREF_INVALID, the set is unchanged. */
pgoref_status pgoref_bytecode_add(pgoref_bytecode *set, const pgoref_input *file);

/* Says that the file which was added as `name`, if any, is also at `path`, such as its absolute
 * path. A profile that has another checksum for that path is then stale. */
pgoref_status pgoref_bytecode_add_alias(pgoref_bytecode *set, const char *name, const char *path);

/* `set` may be NULL. */
void pgoref_bytecode_free(pgoref_bytecode *set);

PGOREF_END_PUBLIC

#endif
