/* What a format provides so that its profiles can be merged. */
#ifndef FORMATS_MERGER_H
#define FORMATS_MERGER_H

#include <pgoref/pgoref.h>

typedef struct merger {
    size_t state_size; /* the state starts as zeros */
    /* `result` is as for pgoref_merge_new(). On PGOREF_INVALID the state must be as before. */
    pgoref_status (*add)(void *state, const pgoref_input *result, const pgoref_input *input,
                         uint64_t weight);
    /* Runs after at least one add. `out` may have a drain, so a refusal must come before any
     * output. */
    pgoref_status (*finish)(void *state, const pgoref_input *result, pgoref_buffer *out);
    void (*release)(void *state);
    unsigned filters; /* bit i: takes filter i */
} merger;

#endif
