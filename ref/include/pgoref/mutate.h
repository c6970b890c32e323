/* A structure-aware mutator for every format that pgoref reads. */
#ifndef PGOREF_MUTATE_H
#define PGOREF_MUTATE_H

#include "bytes.h"

PGOREF_BEGIN_PUBLIC

/* An input may be several files with this between them. One is mutated at a time. */
#define PGOREF_MUTATOR_SEPARATOR "\n--8<--\n"

typedef size_t pgoref_byte_mutator(uint8_t *data, size_t size, size_t capacity);

/* Edits a few fields or parts of the file as `pgoref patch` does, which keeps the enclosing sizes
 * and counts right, and mostly reseals it. Returns the new size, at most `capacity`.
 *
 * That costs several walks of the file. So, given `mutate_bytes`, most calls use it instead and
 * then reseal. A call that finds nothing to edit does so too, or without `mutate_bytes` leaves the
 * data unchanged. */
size_t pgoref_mutate(uint8_t *data, size_t size, size_t capacity, uint64_t seed,
                     pgoref_byte_mutator *mutate_bytes);

PGOREF_END_PUBLIC

#endif
