/* Merging profiles of one format. Each format's spec says what its merge does. */
#ifndef PGOREF_MERGE_H
#define PGOREF_MERGE_H

#include "pgoref.h"

PGOREF_BEGIN_PUBLIC

typedef struct pgoref_merge pgoref_merge;

/* `result` describes the output: its name, dialect, filters and reporter, and its format, or NULL
 * for that of the first valid input. Its strings must outlive the merge. Returns NULL without
 * memory. */
pgoref_merge *pgoref_merge_new(const pgoref_input *result);

/* Adds an input, its counts multiplied by `weight` (1 or more). The input may be freed after
 * the call. PGOREF_INVALID adds nothing and the merge may go on; any other failure sticks.
 * With `salvage`, a text without one whole record is left out with a note. */
pgoref_status pgoref_merge_add(pgoref_merge *merge, const pgoref_input *input, uint64_t weight);

/* Changes the dialect of the result, for what is added and written from now on. */
void pgoref_merge_set_dialect(pgoref_merge *merge, unsigned dialect);

/* Writes the result, once. Losses, such as saturated counters, are reported as notes.
 * After a failure, other than of its drain, `out` has got nothing. A drain can save much memory. */
pgoref_status pgoref_merge_finish(pgoref_merge *merge, pgoref_buffer *out);

/* `merge` may be NULL. */
void pgoref_merge_free(pgoref_merge *merge);

PGOREF_END_PUBLIC

#endif
