/* Merging, for any format. */
#include "format.h"

#include "support/report.h"

#include <pgoref/merge.h>
#include <stdlib.h>

struct pgoref_merge {
    pgoref_input result;
    bool format_is_given;
    void *state;
    size_t added;
    pgoref_status failure;
};

pgoref_merge *pgoref_merge_new(const pgoref_input *result)
{
    pgoref_merge *merge = malloc(sizeof *merge);
    if (merge) {
        *merge = (pgoref_merge){.result = *result, .format_is_given = result->format != NULL};
    }
    return merge;
}

static void release_state(pgoref_merge *merge)
{
    if (merge->state) {
        merge->result.format->merger->release(merge->state);
        free(merge->state);
        merge->state = NULL;
    }
}

/* Until an input is valid, each one may set the format. */
static pgoref_status begin(pgoref_merge *merge, const pgoref_format *format)
{
    release_state(merge);
    merge->result.format = merge->format_is_given ? merge->result.format : format;
    const merger *kind = merge->result.format->merger;
    merge->state = calloc(1, kind->state_size);
    return merge->state ? require_filters(&merge->result, kind->filters) : PGOREF_NO_MEMORY;
}

/* A valid one is a conflict: leaving it out would let the order choose the format. */
static pgoref_status refuse_other_format(const pgoref_merge *merge, pgoref_input *input)
{
    arena memory = {0};
    const pgoref_status status = read_model(input, &memory, &(void *){NULL});
    arena_free(&memory);
    if (status == PGOREF_OK) {
        report(input, (pgoref_error){0},
               "is %s, but the merge is of %s; --format with --skip-invalid picks one",
               input->format->name, merge->result.format->name);
    }
    return status == PGOREF_OK ? PGOREF_CONFLICT : status;
}

static pgoref_status add(pgoref_merge *merge, pgoref_input input, uint64_t weight)
{
    pgoref_status status = pgoref_identify(&input);
    if (status == PGOREF_OK && merge->added == 0) {
        status = begin(merge, input.format);
    }
    if (status != PGOREF_OK) {
        return status;
    }
    if (weight == 0) {
        return report_unsupported(&input, "has the weight 0, must have at least 1");
    }
    if (input.format != merge->result.format) {
        return refuse_other_format(merge, &input);
    }
    return input.format->merger->add(merge->state, &merge->result, &input, weight);
}

pgoref_status pgoref_merge_add(pgoref_merge *merge, const pgoref_input *input, uint64_t weight)
{
    if (merge->failure != PGOREF_OK) {
        return merge->failure;
    }
    const pgoref_status status = add(merge, *input, weight);
    merge->added += status == PGOREF_OK;
    merge->failure = status == PGOREF_INVALID ? PGOREF_OK : status;
    return status;
}

pgoref_status pgoref_merge_finish(pgoref_merge *merge, pgoref_buffer *out)
{
    if (merge->failure != PGOREF_OK) {
        return merge->failure;
    }
    if (merge->added == 0) {
        return report(&merge->result, (pgoref_error){0}, "has no valid input to be merged from");
    }
    merge->failure = PGOREF_UNSUPPORTED; /* it is over */
    pgoref_buffer whole = {0};
    pgoref_status status =
        merge->result.format->merger->finish(merge->state, &merge->result, &whole);
    status = status != PGOREF_OK ? status : buffer_move(out, &whole);
    pgoref_buffer_free(&whole);
    return status;
}

void pgoref_merge_free(pgoref_merge *merge)
{
    if (merge) {
        release_state(merge);
        free(merge);
    }
}
