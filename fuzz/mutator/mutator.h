/* A structure-aware mutator for every format that pgoref reads.
 *
 * `make mutator` builds it as build/libpgoref-mutator.so, which also exports all of libpgoref.
 * For libFuzzer, link that and call pgoref_mutate(), as ../example/differential.c does.
 * For AFL++, set AFL_CUSTOM_MUTATOR_LIBRARY to it. */
#ifndef PGOREF_MUTATOR_H
#define PGOREF_MUTATOR_H

#include <pgoref/bytes.h>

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

/* libFuzzer's interface, which has no header for C. */
pgoref_byte_mutator LLVMFuzzerMutate;
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

PGOREF_END_PUBLIC

#endif
