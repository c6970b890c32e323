/* The list of known failures (spec/conformance.md). */
#ifndef CONFORM_KNOWN_H
#define CONFORM_KNOWN_H

#include "results.h"

typedef struct known_failure {
    const char *glob;
    uint32_t kind; /* NO_FAILURE for any */
} known_failure;

/* Appends a known_failure for each line. */
int read_known_failures(const char *path, arena *memory, pgoref_buffer *list);

/* Sets the outcome to KNOWN_FAILURE or UNEXPECTED_PASS if the list names the case. */
void mark_known_failures(const pgoref_buffer *list, case_result *test);

void put_known_failures(pgoref_buffer *out, const results *all);

#endif
