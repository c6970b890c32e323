/* Bytecode (.abc files), which gives names to the offsets in an .ap file. See spec/abc.md.
 *
 * Put a set in `pgoref_input.bytecode`. A profile takes names from those files whose checksums
 * its class context has, whatever they are called, and pgoref_check() refuses it if it is stale.
 * Once filled, a set may be used by any number of threads. */
#ifndef PGOREF_BYTECODE_H
#define PGOREF_BYTECODE_H

#include "pgoref.h"

PGOREF_BEGIN_PUBLIC

/* An empty set. NULL: no memory. */
pgoref_bytecode *pgoref_bytecode_new(void);

/* Checks and copies a file, given by its name, bytes and reporter. PGOREF_CONFLICT: another file
 * has its checksum. That and PGOREF_INVALID leave the set as it was. */
pgoref_status pgoref_bytecode_add(pgoref_bytecode *set, const pgoref_input *file);

/* Takes NULL. */
void pgoref_bytecode_free(pgoref_bytecode *set);

PGOREF_END_PUBLIC

#endif
