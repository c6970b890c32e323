/* What `show` says of a format that has no summary of its own: its heaviest functions. */
#include "ranking.h"
#include "summary.h"

#include <pgoref/reader.h>
#include <pgoref/support/number.h>

typedef struct {
    uint64_t weight;
    double share;
    pgoref_bytes function;
} function_row;

typedef struct {
    uint64_t functions, total_weight;
    LIST_OF(function_row) heaviest_functions;
} summary;

#define MODEL_OWNER function_row
DESCRIBE_TABLE(functions, COUNTER(weight), SHARE("share", share),
               MODEL_MEMBER(function, model_bytes, REQUIRED));
#undef MODEL_OWNER

#define MODEL_OWNER summary
static const model_member summary_members[] = {
    COUNTER(functions),
    COUNTER(total_weight),
    MODEL_LIST_MEMBER(heaviest_functions, functions_table, REQUIRED),
};
static DESCRIBE_OBJECT(summary_type, summary_members, MODEL_INDENTED);
#undef MODEL_OWNER

static pgoref_status summarise(const pgoref_input *input, size_t top, arena *memory, void *result)
{
    pgoref_reader *reader = NULL;
    pgoref_status status = pgoref_reader_open(input, &reader);
    if (status != PGOREF_OK) {
        return status;
    }
    summary *s = result;
    ranking heaviest = {.limit = top};
    s->functions = pgoref_reader_function_count(reader);
    for (size_t i = 0; i < s->functions; i++) {
        const uint64_t weight = pgoref_reader_function(reader, i).weight;
        s->total_weight = saturating_add(s->total_weight, weight);
        ranking_add(&heaviest, weight, i);
    }

    pgoref_buffer rows = {0};
    const size_t count = ranking_finish(&heaviest);
    for (size_t i = 0; i < count; i++) {
        const ranked next = BUFFER_ITEMS(&heaviest.kept, ranked)[i];
        const pgoref_bytes name = pgoref_reader_function(reader, (size_t)next.item).name;
        const function_row row = {next.score, share_of((double)next.score, (double)s->total_weight),
                                  arena_copy(memory, name)};
        buffer_append(&rows, &row, sizeof row);
    }
    KEEP_LIST(s->heaviest_functions, memory, &rows);
    status = first_failure(heaviest.kept.status, memory->status);
    pgoref_buffer_free(&heaviest.kept);
    pgoref_reader_close(reader);
    return status;
}

const summariser function_summariser = {.type = &summary_type, .summarise = summarise};
