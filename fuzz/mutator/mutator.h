/* The mutator of <pgoref/mutate.h>, for fuzzing engines.
 *
 * `make mutator` builds it as build/libpgoref-mutator.so, which also exports all of libpgoref.
 * For libFuzzer, link that and call pgoref_mutate(), as ../example/differential.c does.
 * For AFL++, set AFL_CUSTOM_MUTATOR_LIBRARY to it. */
#ifndef PGOREF_MUTATOR_H
#define PGOREF_MUTATOR_H

#include <pgoref/mutate.h>

PGOREF_BEGIN_PUBLIC

/* libFuzzer's interface, which has no header for C. */
pgoref_byte_mutator LLVMFuzzerMutate;
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

PGOREF_END_PUBLIC

#endif
