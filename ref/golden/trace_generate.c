/* Realistic logs from a seed, with runs whose tables grow from save to save. Edge cases are
 * mixed in. */
#include "trace_generate.h"

#include "edges.h"

#include <pgoref/support/number.h>
#include <pgoref/support/text.h>

const pgoref_knob trace_knobs[TRACE_KNOBS] = {
    [TRACE_KNOB_RUNS] = {"runs", "processes; fewer if the size needs it", 2, 1, 10000},
    [TRACE_KNOB_SAVES] = {"saves", "tables of a process; fewer if the size needs it", 3, 1, 10000},
    [TRACE_KNOB_DEVICE] = {"device", "percent of processes in a device's framing", 50, 0, 100},
    [TRACE_KNOB_EDGES] = EDGES_KNOB,
};

enum {
    ROW_SIZE = TRACE_NAME_WIDTH + TRACE_CELLS * TRACE_CELL + 1,
    SAFE_TABLE_SIZE = 2000 /* enough for the fixed lines and a row, in any framing */
};

static pgoref_bytes random_name(generator *g)
{
    static const char *const scopes[] = {"#*#", "#~@0>#", "#~@1=#", "#~@0>@1*#", ""};
    static const char *const verbs[] = {"render", "update", "parse", "on", "get ", "计算"};
    static const char *const nouns[] = {"Config", "Scroll", "Item", "Layout", "Price", "Frame"};
    const char *scope = RANDOM_ITEM(&g->random, scopes);
    const char *verb = RANDOM_ITEM(&g->random, verbs);
    const char *noun = RANDOM_ITEM(&g->random, nouns);
    if (random_chance(&g->random, 5)) {
        return bytes_of("");
    }
    return arena_format(g->memory, "%s%s%s", scope, verb, noun);
}

static uint64_t at_most_largest(uint64_t value)
{
    return value < TRACE_LARGEST ? value : TRACE_LARGEST;
}

static void set_totals(trace_row *row, uint64_t count, uint64_t total_us)
{
    row->count = at_most_largest(count);
    row->total_us = at_most_largest(total_us);
    row->avg_us = (row->total_us + row->count / 2) / row->count;
}

static void add_timings(generator *g, trace_row *row)
{
    const uint64_t count = 1 + random_count(&g->random, 6);
    const uint64_t each_us = random_count(&g->random, 12);
    set_totals(row, row->count + count, row->total_us + count * each_us);
    row->hotness = random_chance(&g->random, 60);
}

/* The rows of a run's next table. */
typedef struct {
    generator *g;
    pgoref_buffer rows;
    size_t row_size; /* with a short name */
    size_t spare;    /* the bytes that are left for new rows */
    uint32_t last_id;
} builder;

static size_t size_of_row(const builder *b, pgoref_bytes name)
{
    return b->row_size + max_size(name.size, TRACE_NAME_WIDTH) - TRACE_NAME_WIDTH;
}

static void add_row(builder *b, const trace_row *row)
{
    b->spare -= size_of_row(b, row->name);
    buffer_append(&b->rows, row, sizeof *row);
}

static void move_to_edges(rng *random, trace_row *row)
{
    /* Where %g starts to round, and to use an exponent. */
    static const uint64_t counts[] = {999999, 1000000, 1000001, 1234570, 9999995};
    row->id = (uint32_t)edge_number(random, UINT32_MAX);
    row->code_size = (uint32_t)edge_number(random, UINT32_MAX);
    uint64_t count = edge_number(random, TRACE_LARGEST);
    if (count == 0 || random_chance(random, 20)) {
        count = RANDOM_ITEM(random, counts);
    }
    set_totals(row, count, edge_number(random, TRACE_LARGEST));
}

/* Adds two rows of edge values whose names differ only slightly, if that leaves room for a last
 * row. Their names have the row's number, so they repeat no other method. */
static void add_edge_rows(builder *b, trace_row row)
{
    static const char *const odd[] = {"\xFF", "\x01",    "\t",    "\"",        "\\",
                                      "%s",   " 0.750 ", "=====", "        7", NULL};
    generator *g = b->g;
    const pgoref_bytes stem = arena_format(g->memory, "f%zu_", BUFFER_COUNT(&b->rows, trace_row));
    name_pair pair = edge_names(g, stem, odd, b->spare / 4);
    move_to_edges(&g->random, &row);
    trace_row twin = row;
    /* Padding hides the trailing spaces of a short name, and they never tell methods apart. */
    row.name = pair.first.size > TRACE_NAME_WIDTH ? pair.first : trim_end(pair.first);
    twin.name = pair.second.size > TRACE_NAME_WIDTH ? pair.second : trim_end(pair.second);
    if (bytes_equal(trim_end(row.name), trim_end(twin.name))) {
        twin.id ^= 1U << 31;
    }
    if (size_of_row(b, row.name) + size_of_row(b, twin.name) + b->row_size <= b->spare) {
        add_row(b, &row);
        add_row(b, &twin);
    }
}

/* Uses up the spare bytes. The last row gets a long name, to take exactly what is left. */
static void add_new_rows(builder *b)
{
    generator *g = b->g;
    while (b->spare >= b->row_size && b->rows.status == PGOREF_OK) {
        trace_row row = {.name = random_name(g)};
        row.id = b->last_id += 16 + random_below(&g->random, 300);
        row.code_size = 1 + (uint32_t)random_count(&g->random, 11);
        add_timings(g, &row);
        if (is_edge(g)) {
            add_edge_rows(b, row);
        }
        if (b->spare < 2 * b->row_size) {
            pgoref_buffer name = {0};
            put_repeated(&name, 'x', TRACE_NAME_WIDTH + b->spare - b->row_size);
            row.name = arena_keep(g->memory, &name);
        }
        add_row(b, &row);
    }
}

/* Turns a run's table into its next one, which takes `room` bytes if it can. Returns its size. */
static size_t make_table(generator *g, size_t room, trace_table *table)
{
    const size_t first_footer = table->footers[0] == TRACE_NO_FOOTER ? 1 : 0;
    for (size_t i = first_footer; i < PGOREF_TRACE_FOOTERS; i++) {
        table->footers[i] = (double)random_count(&g->random, 16) / TRACE_US_PER_MS;
    }
    pgoref_buffer text = {0};
    trace_print(&text, table);
    const size_t size = text.size;
    g->memory->status = first_failure(g->memory->status, text.status);
    pgoref_buffer_free(&text);
    const size_t spare = room - min_size(room, size);
    builder b = {
        .g = g, .row_size = table->prefix.size + ROW_SIZE, .spare = spare, .last_id = 1000};
    buffer_reserve(&b.rows, (table->row_count + spare / b.row_size) * sizeof(trace_row));
    for (size_t i = 0; i < table->row_count; i++) {
        trace_row row = table->rows[i];
        if (random_chance(&g->random, 50)) {
            add_timings(g, &row);
        }
        buffer_append(&b.rows, &row, sizeof row);
        b.last_id = row.id; /* a table's last row is never an edge case */
    }
    add_new_rows(&b);
    KEEP_ITEMS(table->rows, table->row_count, g->memory, &b.rows);
    return size + spare - b.spare;
}

static trace_table begin_run(generator *g, size_t number, size_t room)
{
    trace_table table = trace_empty_table;
    table.footers[0] = random_chance(&g->random, 50) ? TRACE_NO_FOOTER : 0;
    const unsigned process = 100 * (unsigned)number + 1000 + random_below(&g->random, 60);
    if (random_chance(&g->random, g->knobs[TRACE_KNOB_DEVICE]) && room >= SAFE_TABLE_SIZE) {
        table.prefix =
            arena_format(g->memory, "07-04 10:15:%02u.100 %5u %5u I C03F00/ArkCompiler: [trace] ",
                         process % 60, process, process + 37);
    }
    return table;
}

pgoref_status trace_generate(generator *g, void *model)
{
    const size_t most = max_size(g->size / SAFE_TABLE_SIZE, 1);
    const size_t saves = max_size(min_size(g->knobs[TRACE_KNOB_SAVES], most), 1);
    const size_t runs = min_size(g->knobs[TRACE_KNOB_RUNS], most / saves);
    trace_table *tables = ARENA_NEW(g->memory, trace_table, runs * saves);
    size_t left = g->size;
    for (size_t i = 0; g->memory->status == PGOREF_OK && i < runs * saves; i++) {
        /* A run's first tables take less than their share, which leaves room for growth. */
        const size_t share = left / (runs * saves - i);
        const size_t room = share - share / 8 * (saves - 1 - i % saves) / saves;
        if (i % saves == 0) {
            tables[i] = begin_run(g, i / saves, share);
        } else {
            tables[i] = tables[i - 1];
        }
        left -= min_size(left, make_table(g, room, &tables[i]));
    }
    *(trace_log *)model = (trace_log){tables, runs * saves};
    return g->memory->status;
}
