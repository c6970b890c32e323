/* From cumulative tables to runs, one for each life of a process (spec/trace.md, 5). */
#include "trace.h"

#include <pgoref/support/number.h>
#include <pgoref/support/report.h>

#include <stdio.h>

enum { MOST_CANDIDATES = 64 }; /* so that time stays linear when many runs share a process ID */

typedef struct {
    trace_run run;
    pgoref_buffer rows;
} growing_run;

typedef struct {
    pgoref_buffer runs;    /* of growing_run */
    trace_methods methods; /* of a run, each with the uint32_t position of its row */
} joiner;

static pgoref_status status_of(const joiner *j)
{
    return first_failure(j->runs.status, j->methods.keys.status);
}

static growing_run *run_at(const joiner *j, uint32_t run)
{
    return &BUFFER_ITEMS(&j->runs, growing_run)[run];
}

/* ---- Comparing ---- */

/* Time grows only with the count, as long as that is printed exactly. */
static bool can_grow_into(const trace_row *early, const trace_row *late)
{
    if (early->count == late->count && late->count < TRACE_ROUNDED_COUNT) {
        return early->total_us == late->total_us;
    }
    return early->count <= late->count && early->total_us <= late->total_us;
}

/* How a table compares with a run, on the methods that both have. */
typedef struct {
    bool is_later, is_earlier;
    bool has_all; /* of the run's methods */
    bool has_new_method;
    bool has_same_row; /* two processes rarely have an equal row, to the microsecond */
} relation;

static relation compare_with_run(joiner *j, uint32_t run, const trace_table *table)
{
    const pgoref_buffer *rows = &run_at(j, run)->rows;
    relation r = {.is_later = true, .is_earlier = true};
    size_t shared = 0;
    for (size_t i = 0; i < table->row_count && (r.is_later || r.is_earlier); i++) {
        const trace_row *row = &table->rows[i];
        const uint32_t method = trace_method_number(&j->methods, run, row, false);
        const uint32_t *position = NAMES_VALUE(&j->methods.keys, uint32_t, method);
        if (position) {
            const trace_row *known = &BUFFER_ITEMS(rows, trace_row)[*position];
            r.is_later &= can_grow_into(known, row);
            r.is_earlier &= can_grow_into(row, known);
            r.has_same_row |= known->count == row->count && row->total_us > 0;
            shared++;
        }
    }
    r.has_all = shared == BUFFER_COUNT(rows, trace_row);
    r.has_new_method = shared < table->row_count;
    return r;
}

/* ---- Growing ---- */

/* Adds `part` to the end of run `*run`. If that is NO_NAME, starts a new run and sets `*run`. */
static pgoref_status add_part(joiner *j, uint32_t *run, const trace_run *part)
{
    if (*run == NO_NAME) {
        *run = (uint32_t)BUFFER_COUNT(&j->runs, growing_run);
        growing_run added = {.run = *part};
        added.run.table_count = 0;
        buffer_append(&j->runs, &added, sizeof added);
    }
    if (status_of(j) != PGOREF_OK) {
        return status_of(j);
    }
    trace_run *whole = &run_at(j, *run)->run;
    pgoref_buffer *rows = &run_at(j, *run)->rows;
    whole->end = part->end;
    whole->table_count += part->table_count;
    if (part->weight > whole->weight) {
        whole->weight = part->weight;
    }
    if (!part->table.is_partial) {
        whole->table = part->table; /* for its footers; finish() sets the rows */
    }
    for (size_t i = 0; i < part->table.row_count && rows->status == PGOREF_OK; i++) {
        const uint32_t known = names_count(&j->methods.keys);
        const uint32_t method = trace_method_number(&j->methods, *run, &part->table.rows[i], true);
        uint32_t *position = NAMES_VALUE(&j->methods.keys, uint32_t, method);
        if (position && method < known) {
            BUFFER_ITEMS(rows, trace_row)[*position] = part->table.rows[i];
        } else if (position) {
            *position = (uint32_t)BUFFER_COUNT(rows, trace_row);
            buffer_append(rows, &part->table.rows[i], sizeof(trace_row));
        }
    }
    return first_failure(status_of(j), rows->status);
}

/* Returns a table of these rows that points only into `memory`. */
static trace_table keep_rows(const trace_row *rows, size_t count, arena *memory)
{
    trace_row *kept = arena_allocate(memory, count, sizeof *kept);
    for (size_t i = 0; kept && i < count; i++) {
        kept[i] = rows[i];
        kept[i].name = arena_copy(memory, trace_unpadded(rows[i].name));
    }
    return (trace_table){.rows = kept, .row_count = kept ? count : 0};
}

/* Appends the runs, copied into `memory`, unless `status` is a failure. Frees the joiner. */
static pgoref_status finish(joiner *j, pgoref_status status, arena *memory, pgoref_buffer *runs)
{
    status = first_failure(status, status_of(j));
    for (uint32_t r = 0; r < BUFFER_COUNT(&j->runs, growing_run); r++) {
        const trace_run *grown = &run_at(j, r)->run;
        pgoref_buffer *rows = &run_at(j, r)->rows;
        if (status == PGOREF_OK) {
            trace_run run = *grown;
            run.first = keep_rows(run.first.rows, run.first.row_count, memory);
            run.table =
                keep_rows(BUFFER_ITEMS(rows, trace_row), BUFFER_COUNT(rows, trace_row), memory);
            run.total_us = pgoref_trace_total_us(&run.table);
            run.table.is_partial = grown->table.is_partial;
            memcpy(run.table.footers, grown->table.footers, sizeof run.table.footers);
            buffer_append(runs, &run, sizeof run);
        }
        pgoref_buffer_free(rows);
    }
    trace_methods_free(&j->methods);
    pgoref_buffer_free(&j->runs);
    return first_failure(status, first_failure(memory->status, runs->status));
}

/* ---- The tables of one log ---- */

static trace_run run_of(const trace_table *table, pgoref_bytes input, uint64_t weight)
{
    const trace_line line = trace_split_line(table->prefix);
    trace_run run = {*table, .process = line.source.process, .table_count = 1, .weight = weight,
                     .input = input};
    for (size_t i = 0; i < line.stamp.size; i++) {
        const unsigned digit = digit_value(line.stamp.data[i]);
        if (digit < 10) {
            run.start = run.start * 10 + digit;
        }
    }
    run.end = run.start;
    run.first = run.process != TRACE_NO_PROCESS ? *table : trace_empty_table;
    return run;
}

typedef enum { NEW_RUN, SAME_RUN, SAME_RUN_BY_GUESS, AMBIGUOUS } table_role;

static table_role classify_table(joiner *j, uint32_t run, const trace_run *part, unsigned tables)
{
    const relation r = compare_with_run(j, run, &part->table);
    if (!r.is_later) {
        return NEW_RUN;
    }
    /* A device drops lines, so there a missing method does not show another process. */
    if (part->process != TRACE_NO_PROCESS) {
        return SAME_RUN;
    }
    if (tables == PGOREF_TABLES_SEPARATE || !(r.has_all || part->table.is_partial)) {
        return NEW_RUN;
    }
    if (tables == PGOREF_TABLES_CUMULATIVE || run_at(j, run)->rows.size == 0) {
        return SAME_RUN;
    }
    return r.has_same_row || r.has_new_method || part->table.is_partial ? SAME_RUN_BY_GUESS
                                                                        : AMBIGUOUS;
}

static pgoref_status refuse_ambiguous(const pgoref_input *input, size_t table)
{
    char path[32];
    snprintf(path, sizeof path, "tables[%zu]", table);
    report(input,
           (pgoref_error){.rule = &trace_rules[TRACE_RULE_RUN_AMBIGUOUS],
                          .path = path,
                          .remedy = PGOREF_REMEDY_CHOOSE_TABLES},
           "names no process, and has the methods of the table before it, each with more time: "
           "it may be a later save or a second run");
    return PGOREF_CONFLICT;
}

static pgoref_status join_tables(joiner *j, const pgoref_input *input, const trace_log *log,
                                 pgoref_bytes name, uint64_t weight)
{
    names processes = {0}; /* each with the uint32_t number of its latest run */
    size_t guesses = 0;
    pgoref_status status = PGOREF_OK;
    for (size_t i = 0; status == PGOREF_OK && i < log->table_count; i++) {
        const trace_run part = run_of(&log->tables[i], name, weight);
        const uint32_t known = names_count(&processes);
        const uint32_t process = names_add(&processes, BYTES_OF_VALUE(part.process));
        uint32_t *run = NAMES_VALUE(&processes, uint32_t, process);
        if (!run) {
            status = processes.status;
            break;
        }
        table_role role = NEW_RUN;
        if (process < known) {
            role = classify_table(j, *run, &part, input->tables);
        }
        if (role == AMBIGUOUS) {
            status = refuse_ambiguous(input, i);
            break;
        }
        if (role == NEW_RUN) {
            *run = NO_NAME;
        } else if (role == SAME_RUN_BY_GUESS) {
            guesses++;
        }
        status = add_part(j, run, &part);
    }
    if (status == PGOREF_OK && guesses > 0) {
        report(input, (pgoref_error){.is_note = true, .remedy = PGOREF_REMEDY_SEPARATE_TABLES},
               "%zu of its tables name no process, and replace the table before them as its "
               "later save",
               guesses);
    }
    names_free(&processes);
    return status;
}

pgoref_status trace_read_runs(const pgoref_input *input, uint64_t weight, arena *memory,
                              pgoref_buffer *runs)
{
    const pgoref_bytes name = arena_copy(memory, name_of(input));
    arena tables = {0};
    joiner j = {0};
    trace_log log;
    pgoref_status status = trace_read(input, &tables, &log);
    if (status == PGOREF_OK) {
        status = join_tables(&j, input, &log, name, weight);
    }
    status = finish(&j, status, memory, runs);
    arena_free(&tables);
    return status;
}

/* ---- The runs of all logs ---- */

static int compare_rows(const trace_row *a, const trace_row *b)
{
    const int order = trace_compare_methods(a, b);
    if (order != 0) {
        return order;
    }
    if (a->count != b->count) {
        return COMPARE(a->count, b->count);
    }
    if (a->total_us != b->total_us) {
        return COMPARE(a->total_us, b->total_us);
    }
    return COMPARE(a->hotness, b->hotness);
}

/* It takes no longer than the smaller table needs, as a sort may compare a large one very often. */
static int compare_tables(const trace_table *a, const trace_table *b)
{
    if (a->row_count != b->row_count) {
        return COMPARE(a->row_count, b->row_count);
    }
    int order = 0;
    for (size_t i = 0; order == 0 && i < a->row_count; i++) {
        order = compare_rows(&a->rows[i], &b->rows[i]);
    }
    for (size_t i = 0; order == 0 && i < PGOREF_TRACE_FOOTERS; i++) {
        order = COMPARE(a->footers[i], b->footers[i]);
    }
    if (order != 0) {
        return order;
    }
    return COMPARE(b->is_partial, a->is_partial);
}

/* Orders by process, time and size. The other keys make the order of the inputs irrelevant. */
static int compare_runs(const void *left, const void *right)
{
    const trace_run *a = left;
    const trace_run *b = right;
    if (a->process != b->process) {
        return COMPARE(a->process, b->process);
    }
    if (a->end != b->end) {
        return COMPARE(a->end, b->end);
    }
    if (a->total_us != b->total_us) {
        return COMPARE(a->total_us, b->total_us);
    }
    int order = compare_tables(&a->table, &b->table);
    if (order != 0) {
        return order;
    }
    if (a->start != b->start) {
        return COMPARE(a->start, b->start);
    }
    order = COMPARE(pgoref_trace_total_us(&a->first), pgoref_trace_total_us(&b->first));
    if (order == 0) {
        order = compare_tables(&a->first, &b->first);
    }
    if (order != 0) {
        return order;
    }
    return COMPARE(a->weight, b->weight);
}

/* True if `part` continues the run. An equal process ID is not enough, since other devices and
 * other boots use the same IDs. */
static bool is_continued_by(joiner *j, uint32_t run, const trace_run *part)
{
    const relation last = compare_with_run(j, run, &part->table);
    if (!last.is_later || !(last.has_all || last.has_same_row || part->table.is_partial)) {
        return false;
    }
    const relation first = compare_with_run(j, run, &part->first);
    const uint64_t end = run_at(j, run)->run.end;
    return part->start == end || (part->start > end ? first.is_later : first.is_earlier);
}

/* Returns the run that `part` continues, or NO_NAME. */
static uint32_t find_earlier_part(joiner *j, const trace_run *part)
{
    uint32_t run = (uint32_t)BUFFER_COUNT(&j->runs, growing_run);
    for (int tried = 0; tried < MOST_CANDIDATES && run > 0; tried++) {
        run--;
        if (run_at(j, run)->run.process != part->process) {
            break;
        }
        if (is_continued_by(j, run, part)) {
            return run;
        }
    }
    return NO_NAME;
}

/* A time is MMDDhhmmssmmm, with no year. */
#define MONTH UINT64_C(100000000000)

static bool is_in_month(const trace_run *run, uint64_t month)
{
    return run->start / MONTH == month || run->end / MONTH == month;
}

static uint64_t after_new_year(uint64_t time)
{
    return time / MONTH <= 6 ? time + 12 * MONTH : time;
}

/* Where a process ID is seen in December and in January, a new year began between them.
 * The runs are in order of their processes. */
static void carry_over_new_year(pgoref_buffer *all)
{
    trace_run *runs = BUFFER_ITEMS(all, trace_run);
    const size_t count = BUFFER_COUNT(all, trace_run);
    for (size_t first = 0, end = 0; first < count; first = end) {
        bool has_december = false;
        bool has_january = false;
        for (; end < count && runs[end].process == runs[first].process; end++) {
            has_december |= is_in_month(&runs[end], 12);
            has_january |= is_in_month(&runs[end], 1);
        }
        for (size_t i = first; has_december && has_january && i < end; i++) {
            runs[i].start = after_new_year(runs[i].start);
            runs[i].end = after_new_year(runs[i].end);
        }
    }
}

pgoref_status trace_join_runs(const pgoref_input *result, pgoref_buffer *runs, arena *memory)
{
    buffer_sort(runs, sizeof(trace_run), compare_runs);
    carry_over_new_year(runs);
    buffer_sort(runs, sizeof(trace_run), compare_runs);
    pgoref_buffer parts = *runs;
    *runs = (pgoref_buffer){0};
    joiner j = {0};
    pgoref_status status = PGOREF_OK;
    for (size_t i = 0; status == PGOREF_OK && i < BUFFER_COUNT(&parts, trace_run); i++) {
        const trace_run *part = &BUFFER_ITEMS(&parts, trace_run)[i];
        const bool is_alone =
            (i == 0 || part[-1].process != part->process) &&
            (i + 1 == BUFFER_COUNT(&parts, trace_run) || part[1].process != part->process);
        if (is_alone || part->process == TRACE_NO_PROCESS) {
            buffer_append(runs, part, sizeof *part);
            continue;
        }
        uint32_t run = find_earlier_part(&j, part);
        if (run != NO_NAME && run_at(&j, run)->run.input.data != part->input.data) {
            report(result, (pgoref_error){.file = (const char *)part->input.data, .is_note = true},
                   "process %u continues that of %.*s, so it counts once; if they are two, merge "
                   "each log alone first",
                   (unsigned)part->process, QUOTED(run_at(&j, run)->run.input));
        }
        status = add_part(&j, &run, part);
    }
    pgoref_buffer_free(&parts);
    return finish(&j, status, memory, runs);
}
