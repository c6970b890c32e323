/* What `show` says of a log: where the profiler's time went. */
#include "ranking.h"
#include "summary.h"

#include <pgoref/content/trace.h>
#include <pgoref/support/number.h>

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
    LIST_OF(method_line) costliest_methods;
    LIST_OF(run_line) costliest_runs;
} summary;

#define MODEL_OWNER method_line
DESCRIBE_TABLE(methods, SHARE("share", share), MODEL_MEMBER(total_ms, model_double, REQUIRED),
               MODEL_MEMBER_AS("count", row.count, model_u64, REQUIRED),
               MODEL_MEMBER(avg_ms, model_double, REQUIRED),
               MODEL_MEMBER_AS("hot", row.hotness, model_bool, REQUIRED),
               MODEL_MEMBER_AS("code_size", row.code_size, model_u32, REQUIRED),
               MODEL_MEMBER_AS("id", row.id, model_u32, REQUIRED),
               MODEL_MEMBER_AS("name", row.name, model_bytes, REQUIRED));
#undef MODEL_OWNER

static const run_line host_run = {.process = TRACE_NO_PROCESS};
#define MODEL_OWNER run_line
static const model_member run_members[] = {
    MODEL_MEMBER(total_ms, model_double, REQUIRED),
    COUNTER(methods),
    COUNTER(tables),
    MODEL_MEMBER(process, model_u32, OMIT_DEFAULT),
};
static DESCRIBE_OBJECT(run_type, run_members, MODEL_ONE_LINE, MODEL_DEFAULT(host_run));
#undef MODEL_OWNER
static DESCRIBE_LIST(runs_type, run_type, MODEL_INDENTED);

static const summary blank = {.footers = {TRACE_NO_FOOTER}};
#define MODEL_OWNER summary
static const model_member summary_members[] = {
    COUNTER(tables),
    COUNTER(runs),
    COUNTER(methods),
    COUNTER(hot_methods),
    MODEL_MEMBER(colliding_ids, model_u64, OMIT_DEFAULT),
    COUNTER(count),
    MODEL_MEMBER(total_ms, model_double, REQUIRED),
    MODEL_MEMBER_AS("merge_before_save_ms", footers[0], model_double, OMIT_DEFAULT),
    MODEL_MEMBER_AS("merge_with_exist_ap_ms", footers[1], model_double, REQUIRED),
    MODEL_MEMBER_AS("save_and_rename_ms", footers[2], model_double, REQUIRED),
    MODEL_LIST_MEMBER(costliest_methods, methods_table, REQUIRED),
    MODEL_LIST_MEMBER(costliest_runs, runs_type, REQUIRED),
};
static DESCRIBE_OBJECT(summary_type, summary_members, MODEL_INDENTED, MODEL_DEFAULT(blank),
                       .format = "trace");
#undef MODEL_OWNER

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
    return ((const trace_run *)run)->total_us;
}

static void rank_methods(const trace_table *sum, size_t top, arena *memory, summary *s)
{
    for (size_t i = 0; i < sum->row_count; i++) {
        const trace_row *row = &sum->rows[i]; /* in order of Id */
        if (row->hotness) {
            s->hot_methods++;
        }
        const bool is_second_with_id =
            i > 0 && row[-1].id == row->id && (i == 1 || row[-2].id != row->id);
        if (is_second_with_id) {
            s->colliding_ids++;
        }
        s->count = saturating_add(s->count, row->count);
    }
    s->methods = sum->row_count;
    s->total_ms = milliseconds(pgoref_trace_total_us(sum));
    memcpy(s->footers, sum->footers, sizeof s->footers);
    size_t count = sum->row_count;
    const trace_row *rows = best_rows(sum->rows, &count, sizeof *rows, cost_of_method, top, memory);
    method_line *lines = ARENA_NEW(memory, method_line, count);
    for (size_t i = 0; lines && i < count; i++) {
        const double ms = milliseconds(rows[i].total_us);
        lines[i] =
            (method_line){share_of(ms, s->total_ms), ms, milliseconds(rows[i].avg_us), rows[i]};
    }
    s->costliest_methods.items = lines;
    s->costliest_methods.count = count;
}

static void rank_runs(trace_runs all, size_t top, arena *memory, summary *s)
{
    size_t count = all.count;
    s->runs = count;
    for (size_t i = 0; i < count; i++) {
        s->tables += all.items[i].table_count;
    }
    const trace_run *runs = best_rows(all.items, &count, sizeof *runs, cost_of_run, top, memory);
    run_line *lines = ARENA_NEW(memory, run_line, count);
    for (size_t i = 0; lines && i < count; i++) {
        lines[i] = (run_line){runs[i].process, runs[i].table_count, runs[i].table.row_count,
                              milliseconds(cost_of_run(&runs[i]))};
    }
    s->costliest_runs.items = lines;
    s->costliest_runs.count = count;
}

static pgoref_status summarise(const pgoref_input *input, size_t top, arena *memory, void *result)
{
    trace_runs runs;
    trace_table sum;
    const pgoref_status status = pgoref_trace_sum_log(input, memory, &runs, &sum);
    if (status == PGOREF_OK) {
        rank_methods(&sum, top, memory, result);
        rank_runs(runs, top, memory, result);
    }
    return status;
}

const summariser trace_summariser = {&summary_type, summarise, 0};
