/* From cumulative tables to runs, and from runs to one sum (spec/trace.md, 5). */
#include "trace.h"

#include "support/number.h"
#include "support/report.h"

/* ---- Joining ---- */

/* A run while it grows. Its rows are found through `joiner.places`. */
typedef struct {
    trace_run run;
    pgoref_buffer rows;
} growing_run;

typedef struct {
    uint32_t run, row;
} place;

typedef struct {
    pgoref_buffer runs; /* of growing_run */
    names processes;
    trace_methods methods;
    pgoref_buffer latest_runs; /* by process, a uint32_t */
    pgoref_buffer places;      /* by method of a process, where it was last seen */
    pgoref_buffer numbers;     /* by row of the part in hand, its uint32_t method */
} joiner;

static const place nowhere = {NO_NAME, 0};

static place *place_of(const joiner *j, size_t row)
{
    return &BUFFER_ITEMS(&j->places, place)[BUFFER_ITEMS(&j->numbers, uint32_t)[row]];
}

/* Time grows only with the count, as long as that is printed exactly. */
static bool can_grow_into(const trace_row *early, const trace_row *late)
{
    return early->count == late->count && late->count < TRACE_ROUNDED_COUNT
               ? early->total_us == late->total_us
               : early->count <= late->count && early->total_us <= late->total_us;
}

typedef enum { UNRELATED, EARLIER, LATER } relation;

static relation relate(const joiner *j, uint32_t run, const trace_run *part)
{
    const pgoref_buffer *rows = &BUFFER_ITEMS(&j->runs, growing_run)[run].rows;
    /* With a process ID, rows may have been dropped, and the logs may overlap. */
    const bool is_identified = part->process != TRACE_NO_PROCESS;
    bool is_later = true;
    bool is_earlier = is_identified;
    size_t shared = 0;
    for (size_t i = 0; i < part->table.row_count; i++) {
        if (place_of(j, i)->run == run) {
            const trace_row *known = &BUFFER_ITEMS(rows, trace_row)[place_of(j, i)->row];
            is_later &= can_grow_into(known, &part->table.rows[i]);
            is_earlier &= can_grow_into(&part->table.rows[i], known);
            shared++;
        }
    }
    is_later &= is_identified || part->table.is_partial || shared == BUFFER_COUNT(rows, trace_row);
    return is_later ? LATER : is_earlier ? EARLIER : UNRELATED;
}

static pgoref_status absorb(joiner *j, uint32_t run, const trace_run *part, relation order)
{
    growing_run *grown = &BUFFER_ITEMS(&j->runs, growing_run)[run];
    grown->run.table_count += part->table_count;
    grown->run.weight = grown->run.weight > part->weight ? grown->run.weight : part->weight;
    if (order == LATER && !part->table.is_partial) {
        memcpy(grown->run.table.footers, part->table.footers, sizeof part->table.footers);
    }
    for (size_t i = 0; i < part->table.row_count; i++) {
        place *known = place_of(j, i);
        if (known->run != run) {
            *known = (place){run, (uint32_t)BUFFER_COUNT(&grown->rows, trace_row)};
            buffer_append(&grown->rows, &part->table.rows[i], sizeof(trace_row));
        } else if (order == LATER) {
            BUFFER_ITEMS(&grown->rows, trace_row)[known->row] = part->table.rows[i];
        }
    }
    return grown->rows.status;
}

static pgoref_status number_methods(joiner *j, const trace_run *part)
{
    j->numbers.size = 0;
    for (size_t i = 0; i < part->table.row_count; i++) {
        const uint32_t method =
            trace_method_number(&j->methods, part->process, &part->table.rows[i]);
        buffer_append(&j->numbers, &method, sizeof method);
        if (method == BUFFER_COUNT(&j->places, place)) {
            buffer_append(&j->places, &nowhere, sizeof nowhere);
        }
    }
    return first_failure(j->methods.keys.status,
                         first_failure(j->numbers.status, j->places.status));
}

/* Adds a table, or a run of another log, to its process's latest run or else to a new one. */
static pgoref_status join(joiner *j, const trace_run *part)
{
    const uint32_t process = names_add(&j->processes, BYTES_OF_VALUE(part->process));
    if (process == BUFFER_COUNT(&j->latest_runs, uint32_t)) {
        buffer_append(&j->latest_runs, &nowhere.run, sizeof nowhere.run);
    }
    const pgoref_status status = first_failure(
        number_methods(j, part), first_failure(j->processes.status, j->latest_runs.status));
    if (status != PGOREF_OK) {
        return status;
    }
    uint32_t *run = &BUFFER_ITEMS(&j->latest_runs, uint32_t)[process];
    const relation order = *run == nowhere.run ? UNRELATED : relate(j, *run, part);
    if (order == UNRELATED) {
        *run = (uint32_t)BUFFER_COUNT(&j->runs, growing_run);
        growing_run fresh = {.run = *part};
        fresh.run.table_count = 0;
        buffer_append(&j->runs, &fresh, sizeof fresh);
    }
    return j->runs.status != PGOREF_OK ? j->runs.status : absorb(j, *run, part, order);
}

/* Appends the runs, copied into `memory`, unless `status` is a failure. Frees the joiner. */
static pgoref_status finish(joiner *j, pgoref_status status, arena *memory, pgoref_buffer *runs)
{
    for (size_t r = 0; r < BUFFER_COUNT(&j->runs, growing_run); r++) {
        growing_run *grown = &BUFFER_ITEMS(&j->runs, growing_run)[r];
        trace_table *table = &grown->run.table;
        trace_row *rows = BUFFER_ITEMS(&grown->rows, trace_row);
        for (size_t i = 0; i < BUFFER_COUNT(&grown->rows, trace_row); i++) {
            rows[i].name = arena_copy(memory, trace_unpadded(rows[i].name));
        }
        json_set_list(&table->rows, json_keep_list(memory, &grown->rows, sizeof *rows));
        json_set_list(&table->changes, (json_list){0});
        table->prefix = arena_copy(memory, table->prefix);
        table->is_partial = false;
        buffer_append(runs, &grown->run, status == PGOREF_OK ? sizeof grown->run : 0);
    }
    names_free(&j->processes);
    trace_methods_free(&j->methods);
    pgoref_buffer_free(&j->runs);
    pgoref_buffer_free(&j->latest_runs);
    pgoref_buffer_free(&j->places);
    pgoref_buffer_free(&j->numbers);
    return first_failure(status, first_failure(memory->status, runs->status));
}

pgoref_status trace_read_runs(const pgoref_input *input, uint64_t weight, arena *memory,
                              pgoref_buffer *runs)
{
    arena tables = {0};
    joiner j = {0};
    trace_log log;
    pgoref_status status = trace_read(input, &tables, &log);
    for (size_t i = 0; status == PGOREF_OK && i < log.table_count; i++) {
        const uint32_t process = trace_split_line(log.tables[i].prefix).source.process;
        status = join(&j, &(trace_run){log.tables[i], process, 1, weight});
    }
    status = finish(&j, status, memory, runs);
    arena_free(&tables);
    return status;
}

static int compare_methods(const void *left, const void *right)
{
    const trace_row *a = left;
    const trace_row *b = right;
    return a->id != b->id                 ? COMPARE(a->id, b->id)
           : a->code_size != b->code_size ? COMPARE(a->code_size, b->code_size)
                                          : bytes_compare(a->name, b->name);
}

/* By process and time. The rest only keeps the order of the inputs from mattering. */
static int compare_runs(const void *left, const void *right)
{
    const trace_run *first = left;
    const trace_run *second = right;
    const trace_table *a = &first->table;
    const trace_table *b = &second->table;
    int order = COMPARE(first->process, second->process);
    order = order ? order : bytes_compare(a->prefix, b->prefix);
    order = order ? order : COMPARE(a->row_count, b->row_count);
    for (size_t i = 0; order == 0 && i < a->row_count; i++) {
        order = compare_methods(&a->rows[i], &b->rows[i]);
        order = order ? order : COMPARE(a->rows[i].count, b->rows[i].count);
        order = order ? order : COMPARE(a->rows[i].total_us, b->rows[i].total_us);
        order = order ? order : COMPARE(a->rows[i].hotness, b->rows[i].hotness);
    }
    for (size_t i = 0; order == 0 && i < PGOREF_TRACE_FOOTERS; i++) {
        order = COMPARE(a->footers[i], b->footers[i]);
    }
    return order;
}

static pgoref_status join_across_logs(pgoref_buffer *runs, arena *memory)
{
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
        } else {
            status = join(&j, part);
        }
    }
    pgoref_buffer_free(&parts);
    return finish(&j, status, memory, runs);
}

/* ---- Summing ---- */

static pgoref_status add_runs(const pgoref_buffer *runs, pgoref_buffer *rows, double *footers)
{
    trace_methods methods = {0};
    for (size_t r = 0; r < BUFFER_COUNT(runs, trace_run); r++) {
        const trace_run *run = &BUFFER_ITEMS(runs, trace_run)[r];
        for (size_t i = 0; i < PGOREF_TRACE_FOOTERS; i++) {
            footers[i] = footers[i] > run->table.footers[i] ? footers[i] : run->table.footers[i];
        }
        for (size_t i = 0; i < run->table.row_count; i++) {
            trace_row row = run->table.rows[i];
            row.count = saturating_multiply(row.count, run->weight);
            row.total_us = saturating_multiply(row.total_us, run->weight);
            const uint32_t method = trace_method_number(&methods, 0, &row);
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

pgoref_status trace_sum_runs(const pgoref_input *result, pgoref_buffer *runs, arena *memory,
                             trace_table *sum)
{
    *sum = trace_empty_table;
    pgoref_buffer rows = {0};
    pgoref_status status = join_across_logs(runs, memory);
    status = status != PGOREF_OK ? status : add_runs(runs, &rows, sum->footers);
    size_t saturated = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&rows, trace_row); i++) {
        trace_row *row = &BUFFER_ITEMS(&rows, trace_row)[i];
        saturated += row->count > TRACE_LARGEST || row->total_us > TRACE_LARGEST;
        row->count = row->count < TRACE_LARGEST ? row->count : TRACE_LARGEST;
        row->total_us = row->total_us < TRACE_LARGEST ? row->total_us : TRACE_LARGEST;
        row->avg_us = (row->total_us + row->count / 2) / row->count;
    }
    if (saturated > 0) {
        report(result, (pgoref_error){.is_note = true},
               "the count or time of %zu methods saturated, at 10^15 or 10^12 ms", saturated);
    }
    buffer_sort(&rows, sizeof(trace_row), compare_methods);
    json_set_list(&sum->rows, json_keep_list(memory, &rows, sizeof(trace_row)));
    return first_failure(status, memory->status);
}
