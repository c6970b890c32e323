/* Merging logs into one table (spec/trace.md, 6). */
#include "trace.h"

typedef struct {
    arena memory;
    pgoref_buffer runs;
} merge_state;

static pgoref_status add(void *state, const pgoref_input *result, const pgoref_input *input,
                         uint64_t weight)
{
    (void)result;
    merge_state *merge = state;
    return trace_read_runs(input, weight, &merge->memory, &merge->runs);
}

static pgoref_status finish(void *state, const pgoref_input *result, pgoref_buffer *out)
{
    merge_state *merge = state;
    trace_table sum;
    const pgoref_status status = trace_sum_runs(result, &merge->runs, &merge->memory, &sum);
    if (status == PGOREF_OK) {
        trace_print(out, &sum);
    }
    return first_failure(status, out->status);
}

static void release(void *state)
{
    merge_state *merge = state;
    arena_free(&merge->memory);
    pgoref_buffer_free(&merge->runs);
}

const merger trace_merger = {sizeof(merge_state), add, finish, release, 0};
