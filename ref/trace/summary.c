/* What `show` says of a log: where the profiler's time went. */
#include "trace.h"

#include "support/number.h"
#include "support/ranking.h"

typedef struct {
    double share, total_ms, avg_ms;
    trace_row row;
} method_line;

typedef struct {
    uint32_t process;
    uint64_t tables, methods;
    double total_ms;
} run_line;

typedef struct {
    uint64_t tables, runs, methods, hot_methods, colliding_ids, count;
    double total_ms, footers[PGOREF_TRACE_FOOTERS];
    json_list costliest_methods, costliest_runs;
} summary;

TABLE_OF(methods, method_line, SHARE("share", method_line, share),
         JSON_MEMBER(method_line, total_ms, json_double, JSON_REQUIRED),
         JSON_MEMBER_AS("count", method_line, row.count, json_u64, JSON_REQUIRED),
         JSON_MEMBER(method_line, avg_ms, json_double, JSON_REQUIRED),
         JSON_MEMBER_AS("hot", method_line, row.hotness, json_bool, JSON_REQUIRED),
         JSON_MEMBER_AS("code_size", method_line, row.code_size, json_u32, JSON_REQUIRED),
         JSON_MEMBER_AS("id", method_line, row.id, json_u32, JSON_REQUIRED),
         JSON_MEMBER_AS("name", method_line, row.name, json_bytes, JSON_REQUIRED));

static const run_line host_run = {.process = TRACE_NO_PROCESS};
static const json_member run_members[] = {
    JSON_MEMBER(run_line, total_ms, json_double, JSON_REQUIRED),
    COUNTER(run_line, methods),
    COUNTER(run_line, tables),
    JSON_MEMBER(run_line, process, json_u32, JSON_QUIET),
};
static const json_type run_type = {JSON_OBJECT_OF(run_line, run_members), .fallback = &host_run,
                                   .one_line = true};
static const json_type runs_type = {JSON_LIST_OF(run_type)};

static const summary blank = {.footers = {TRACE_NO_FOOTER}};
static const json_member summary_members[] = {
    COUNTER(summary, tables),
    COUNTER(summary, runs),
    COUNTER(summary, methods),
    COUNTER(summary, hot_methods),
    JSON_MEMBER(summary, colliding_ids, json_u64, JSON_QUIET),
    COUNTER(summary, count),
    JSON_MEMBER(summary, total_ms, json_double, JSON_REQUIRED),
    JSON_MEMBER_AS("merge_before_save_ms", summary, footers[0], json_double, JSON_QUIET),
    JSON_MEMBER_AS("merge_with_exist_ap_ms", summary, footers[1], json_double, JSON_REQUIRED),
    JSON_MEMBER_AS("save_and_rename_ms", summary, footers[2], json_double, JSON_REQUIRED),
    JSON_MEMBER(summary, costliest_methods, methods_table, JSON_REQUIRED),
    JSON_MEMBER(summary, costliest_runs, runs_type, JSON_REQUIRED),
};
static const json_type summary_type = {JSON_OBJECT_OF(summary, summary_members), .fallback = &blank,
                                       .format = "trace"};

static double milliseconds(uint64_t us)
{
    return (double)us / TRACE_US_PER_MS;
}

static uint64_t cost_of_method(const void *row)
{
    return ((const trace_row *)row)->total_us;
}

static uint64_t cost_of_run(const void *run)
{
    return trace_total_us(&((const trace_run *)run)->table);
}

static void rank_methods(const trace_table *sum, size_t top, arena *memory, summary *s)
{
    for (size_t i = 0; i < sum->row_count; i++) {
        const trace_row *row = &sum->rows[i]; /* in order of Id */
        s->hot_methods += row->hotness;
        s->colliding_ids += i > 0 && row[-1].id == row->id && (i == 1 || row[-2].id != row->id);
        s->count = saturating_add(s->count, row->count);
    }
    s->methods = sum->row_count;
    s->total_ms = milliseconds(trace_total_us(sum));
    memcpy(s->footers, sum->footers, sizeof s->footers);
    size_t count = sum->row_count;
    const trace_row *rows = best_rows(sum->rows, &count, sizeof *rows, cost_of_method, top, memory);
    method_line *lines = ARENA_NEW(memory, method_line, count);
    for (size_t i = 0; lines && i < count; i++) {
        const double ms = milliseconds(rows[i].total_us);
        lines[i] =
            (method_line){share_of(ms, s->total_ms), ms, milliseconds(rows[i].avg_us), rows[i]};
    }
    s->costliest_methods = (json_list){lines, count};
}

static void rank_runs(const pgoref_buffer *all, size_t top, arena *memory, summary *s)
{
    size_t count = BUFFER_COUNT(all, trace_run);
    s->runs = count;
    for (size_t i = 0; i < count; i++) {
        s->tables += BUFFER_ITEMS(all, trace_run)[i].table_count;
    }
    const trace_run *runs = best_rows(all->data, &count, sizeof *runs, cost_of_run, top, memory);
    run_line *lines = ARENA_NEW(memory, run_line, count);
    for (size_t i = 0; lines && i < count; i++) {
        lines[i] = (run_line){runs[i].process, runs[i].table_count, runs[i].table.row_count,
                              milliseconds(cost_of_run(&runs[i]))};
    }
    s->costliest_runs = (json_list){lines, count};
}

static pgoref_status summarise(const pgoref_input *input, size_t top, arena *memory, void *result)
{
    pgoref_buffer runs = {0};
    trace_table sum;
    pgoref_status status = trace_read_runs(input, 1, memory, &runs);
    status = status != PGOREF_OK ? status : trace_sum_runs(input, &runs, memory, &sum);
    if (status == PGOREF_OK) {
        rank_methods(&sum, top, memory, result);
        rank_runs(&runs, top, memory, result);
    }
    pgoref_buffer_free(&runs);
    return status;
}

const summariser trace_summariser = {&summary_type, summarise, 0};
