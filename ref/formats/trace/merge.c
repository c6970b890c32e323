/* Merging logs into one table (spec/trace.md, 6). */
#include "trace.h"

#include <pgoref/support/number.h>
#include <pgoref/support/report.h>

static pgoref_status add_runs(const pgoref_buffer *runs, pgoref_buffer *rows, double *footers)
{
    trace_methods methods = {0};
    for (size_t r = 0; r < BUFFER_COUNT(runs, trace_run); r++) {
        const trace_run *run = &BUFFER_ITEMS(runs, trace_run)[r];
        for (size_t i = 0; i < PGOREF_TRACE_FOOTERS; i++) {
            if (footers[i] <= run->table.footers[i]) {
                footers[i] = run->table.footers[i];
            }
        }
        for (size_t i = 0; i < run->table.row_count; i++) {
            trace_row row = run->table.rows[i];
            row.count = saturating_multiply(row.count, run->weight);
            row.total_us = saturating_multiply(row.total_us, run->weight);
            const uint32_t method = trace_method_number(&methods, 0, &row, true);
            if (method < BUFFER_COUNT(rows, trace_row)) {
                trace_row *sum = &BUFFER_ITEMS(rows, trace_row)[method];
                sum->hotness |= row.hotness;
                sum->count = saturating_add(sum->count, row.count);
                sum->total_us = saturating_add(sum->total_us, row.total_us);
            } else {
                buffer_append(rows, &row, sizeof row);
            }
        }
    }
    const pgoref_status status = first_failure(methods.keys.status, rows->status);
    trace_methods_free(&methods);
    return status;
}

/* Joins the runs, and sums them in one table. */
static pgoref_status sum_runs(const pgoref_input *result, pgoref_buffer *runs, arena *memory,
                              trace_table *sum)
{
    *sum = trace_empty_table;
    pgoref_buffer rows = {0};
    pgoref_status status = trace_join_runs(result, runs, memory);
    if (status == PGOREF_OK) {
        status = add_runs(runs, &rows, sum->footers);
    }
    size_t saturated = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&rows, trace_row); i++) {
        trace_row *row = &BUFFER_ITEMS(&rows, trace_row)[i];
        if (row->count > TRACE_LARGEST || row->total_us > TRACE_LARGEST) {
            saturated++;
        }
        if (row->count > TRACE_LARGEST) {
            row->count = TRACE_LARGEST;
        }
        if (row->total_us > TRACE_LARGEST) {
            row->total_us = TRACE_LARGEST;
        }
        row->avg_us = (row->total_us + row->count / 2) / row->count;
    }
    if (saturated > 0) {
        report(result, (pgoref_error){.is_note = true},
               "the count or time of %zu methods saturated, at 10^15 or 10^12 ms", saturated);
    }
    buffer_sort(&rows, sizeof(trace_row), trace_compare_methods);
    KEEP_ITEMS(sum->rows, sum->row_count, memory, &rows);
    return first_failure(status, memory->status);
}

pgoref_status pgoref_trace_sum_log(const pgoref_input *input, arena *memory, trace_runs *runs,
                                   trace_table *sum)
{
    pgoref_buffer found = {0};
    pgoref_status status = trace_read_runs(input, 1, memory, &found);
    if (status == PGOREF_OK) {
        status = sum_runs(input, &found, memory, sum);
    }
    KEEP_LIST(*runs, memory, &found);
    return first_failure(status, memory->status);
}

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
    const pgoref_status status = sum_runs(result, &merge->runs, &merge->memory, &sum);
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

const merger trace_merger = {
    .state_size = sizeof(merge_state), .add = add, .finish = finish, .release = release};
