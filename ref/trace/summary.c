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

static const json_member method_members[] = {
    JSON_MEMBER(method_line, share, json_share, JSON_REQUIRED),
    JSON_MEMBER(method_line, total_ms, json_double, JSON_REQUIRED),
    JSON_MEMBER_AS("count", method_line, row.count, json_u64, JSON_REQUIRED),
    JSON_MEMBER(method_line, avg_ms, json_double, JSON_REQUIRED),
    JSON_MEMBER_AS("hot", method_line, row.hotness, json_bool, JSON_REQUIRED),
    JSON_MEMBER_AS("code_size", method_line, row.code_size, json_u32, JSON_REQUIRED),
    JSON_MEMBER_AS("id", method_line, row.id, json_u32, JSON_REQUIRED),
    JSON_MEMBER_AS("name", method_line, row.name, json_bytes, JSON_REQUIRED),
};
static const json_type method_type = {JSON_OBJECT_OF(method_line, method_members),
                                      .one_line = true};
static const json_type methods_type = {JSON_LIST_OF(method_type)};

static const run_line host_run = {.process = TRACE_NO_PROCESS};
static const json_member run_members[] = {
    JSON_MEMBER(run_line, total_ms, json_double, JSON_REQUIRED),
    JSON_MEMBER(run_line, methods, json_u64, JSON_REQUIRED),
    JSON_MEMBER(run_line, tables, json_u64, JSON_REQUIRED),
    JSON_MEMBER(run_line, process, json_u32, JSON_QUIET),
};
static const json_type run_type = {JSON_OBJECT_OF(run_line, run_members), .fallback = &host_run,
                                   .one_line = true};
static const json_type runs_type = {JSON_LIST_OF(run_type)};

static const summary blank = {.footers = {TRACE_NO_FOOTER}};
static const json_member summary_members[] = {
    JSON_MEMBER(summary, tables, json_u64, JSON_REQUIRED),
    JSON_MEMBER(summary, runs, json_u64, JSON_REQUIRED),
    JSON_MEMBER(summary, methods, json_u64, JSON_REQUIRED),
    JSON_MEMBER(summary, hot_methods, json_u64, JSON_REQUIRED),
    JSON_MEMBER(summary, colliding_ids, json_u64, JSON_QUIET),
    JSON_MEMBER(summary, count, json_u64, JSON_REQUIRED),
    JSON_MEMBER(summary, total_ms, json_double, JSON_REQUIRED),
    JSON_MEMBER_AS("merge_before_save_ms", summary, footers[0], json_double, JSON_QUIET),
    JSON_MEMBER_AS("merge_with_exist_ap_ms", summary, footers[1], json_double, JSON_REQUIRED),
    JSON_MEMBER_AS("save_and_rename_ms", summary, footers[2], json_double, JSON_REQUIRED),
    JSON_MEMBER(summary, costliest_methods, methods_type, JSON_REQUIRED),
    JSON_MEMBER(summary, costliest_runs, runs_type, JSON_REQUIRED),
};
static const json_type summary_type = {JSON_OBJECT_OF(summary, summary_members), .fallback = &blank,
                                       .format = "trace"};

static double milliseconds(uint64_t us)
{
    return (double)us / TRACE_US_PER_MS;
}

static uint64_t total_us(const trace_table *table)
{
    uint64_t total = 0;
    for (size_t i = 0; i < table->row_count; i++) {
        total = saturating_add(total, table->rows[i].total_us);
    }
    return total;
}

static pgoref_status rank_methods(const trace_table *sum, size_t top, arena *memory, summary *s)
{
    ranking best = {.limit = top};
    for (size_t i = 0; i < sum->row_count; i++) {
        const trace_row *row = &sum->rows[i]; /* in order of Id */
        s->hot_methods += row->hotness;
        s->colliding_ids += i > 0 && row[-1].id == row->id && (i == 1 || row[-2].id != row->id);
        s->count = saturating_add(s->count, row->count);
        ranking_offer(&best, row->total_us, i);
    }
    s->methods = sum->row_count;
    s->total_ms = milliseconds(total_us(sum));
    memcpy(s->footers, sum->footers, sizeof s->footers);
    const size_t count = ranking_finish(&best);
    method_line *lines = ARENA_NEW(memory, method_line, count);
    for (size_t i = 0; lines && i < count; i++) {
        const trace_row *row = &sum->rows[BUFFER_ITEMS(&best.kept, ranked)[i].item];
        const double ms = milliseconds(row->total_us);
        lines[i] = (method_line){share_of(ms, s->total_ms), ms, milliseconds(row->avg_us), *row};
    }
    s->costliest_methods = (json_list){lines, count};
    const pgoref_status status = best.kept.status;
    pgoref_buffer_free(&best.kept);
    return status;
}

static pgoref_status rank_runs(const pgoref_buffer *all, size_t top, arena *memory, summary *s)
{
    const trace_run *runs = BUFFER_ITEMS(all, trace_run);
    ranking best = {.limit = top};
    s->runs = BUFFER_COUNT(all, trace_run);
    for (size_t i = 0; i < s->runs; i++) {
        s->tables += runs[i].table_count;
        ranking_offer(&best, total_us(&runs[i].table), i);
    }
    const size_t count = ranking_finish(&best);
    run_line *lines = ARENA_NEW(memory, run_line, count);
    for (size_t i = 0; lines && i < count; i++) {
        const ranked place = BUFFER_ITEMS(&best.kept, ranked)[i];
        const trace_run *run = &runs[place.item];
        lines[i] = (run_line){run->process, run->table_count, run->table.row_count,
                              milliseconds(place.score)};
    }
    s->costliest_runs = (json_list){lines, count};
    const pgoref_status status = best.kept.status;
    pgoref_buffer_free(&best.kept);
    return status;
}

static pgoref_status summarise(const pgoref_input *input, size_t top, arena *memory, void *result)
{
    pgoref_buffer runs = {0};
    trace_table sum;
    pgoref_status status = trace_read_runs(input, 1, memory, &runs);
    status = status != PGOREF_OK ? status : trace_sum_runs(input, &runs, memory, &sum);
    status = status != PGOREF_OK ? status : rank_methods(&sum, top, memory, result);
    status = status != PGOREF_OK ? status : rank_runs(&runs, top, memory, result);
    pgoref_buffer_free(&runs);
    return status;
}

const summariser trace_summariser = {&summary_type, summarise, 0};
