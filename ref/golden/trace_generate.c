/* Realistic logs from a seed, with runs whose tables grow from save to save. */
#include "trace_generate.h"

#include <pgoref/support/number.h>

const pgoref_knob trace_knobs[TRACE_KNOBS] = {
    [TRACE_KNOB_RUNS] = {"runs", "processes; fewer if the size needs it", 2, 1, 10000},
    [TRACE_KNOB_SAVES] = {"saves", "tables of a process; fewer if the size needs it", 3, 1, 10000},
    [TRACE_KNOB_DEVICE] = {"device", "percent of processes in a device's framing", 50, 0, 100},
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

static void add_timings(generator *g, trace_row *row)
{
    const uint64_t count = 1 + random_count(&g->random, 6);
    row->count += count;
    row->total_us += count * random_count(&g->random, 12);
    row->avg_us = (row->total_us + row->count / 2) / row->count;
    row->hotness = random_chance(&g->random, 60);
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
    const size_t row_size = table->prefix.size + ROW_SIZE;
    const size_t spare = room - min_size(room, size);
    const size_t old_count = table->row_count;
    table->row_count += spare / row_size;
    trace_row *rows = ARENA_NEW(g->memory, trace_row, table->row_count);
    for (size_t i = 0; rows && i < table->row_count; i++) {
        if (i < old_count) {
            rows[i] = table->rows[i];
        } else {
            rows[i].name = random_name(g);
            rows[i].id = (i > 0 ? rows[i - 1].id : 1000) + 16 + random_below(&g->random, 300);
            rows[i].code_size = 1 + (uint32_t)random_count(&g->random, 11);
        }
        if (i >= old_count || random_chance(&g->random, 50)) {
            add_timings(g, &rows[i]);
        }
    }
    table->rows = rows;
    const bool can_fill = rows && table->row_count > old_count;
    if (can_fill) { /* a long last name fills the remaining bytes */
        text.size = 0;
        put_repeated(&text, 'x', TRACE_NAME_WIDTH + spare % row_size);
        rows[table->row_count - 1].name = arena_copy(g->memory, buffer_bytes(&text));
    }
    g->memory->status = first_failure(g->memory->status, text.status);
    pgoref_buffer_free(&text);
    return can_fill ? room : size;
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
