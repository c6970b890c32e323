/* What a format provides so that its profiles can be merged. */
#ifndef FORMATS_MERGER_H
#define FORMATS_MERGER_H

#include <pgoref/pgoref.h>

typedef struct merger {
    size_t state_size; /* the state starts as zeros */
    /* `result` is as for pgoref_merge_new(). On PGOREF_INVALID the state must be as before. */
    pgoref_status (*add)(void *state, const pgoref_input *result, const pgoref_input *input,
                         uint64_t weight);
    /* Runs after at least one add. `out` is empty, has no drain, and is discarded on failure. */
    pgoref_status (*finish)(void *state, const pgoref_input *result, pgoref_buffer *out);
    void (*release)(void *state);
    unsigned filters; /* bit i: takes filter i */
    /* Without filters, `finish` cannot fail after its first byte, and so takes any `out`. */
    bool streams;
} merger;

static inline bool has_filters(const pgoref_input *input)
{
    bool has_any = false;
    for (size_t i = 0; i < PGOREF_FILTERS; i++) {
        has_any |= input->filters[i] != NULL;
    }
    return has_any;
}

#endif
