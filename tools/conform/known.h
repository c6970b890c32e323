/* The list of known failures (spec/conformance.md). */
#ifndef CONFORM_KNOWN_H
#define CONFORM_KNOWN_H

#include "globs.h"
#include "results.h"

#include <pgoref/support/names.h>

/* All zeros is an empty list. */
typedef struct known_failures {
    names patterns;  /* IDs and globs. Each has a uint32_t with a bit for each expected kind */
    glob_list globs; /* the same */
} known_failures;

int read_known_failures(const char *path, arena *memory, known_failures *list);
void free_known_failures(known_failures *list);

/* Sets the outcome to KNOWN_FAILURE or UNEXPECTED_PASS if the list names the case. */
void mark_known_failures(const known_failures *list, case_result *test);

void put_known_failures(pgoref_buffer *out, const results *all);

#endif
