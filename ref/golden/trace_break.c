/* Files that break one rule: a generated log, and among its tables one with a flaw. */
#include "edges.h"
#include "trace_generate.h"

#include <pgoref/support/number.h>

enum { ROWS = 3 };

/* One way to break a rule: it replaces the first `old` in the table of make_base_table(). A | in
 * `new` marks where the spec reports the error. Without one, that is the start of a message: on
 * the same line, or `lines_later`. */
typedef struct {
    size_t rule;
    const char *old, *new;
    size_t lines_later;
} way;

#define RULE(name) TRACE_RULE_##name
static const way ways[] = {
    {RULE(TITLE), "[trace] =", "[trace] |?=", 0},
    {RULE(TITLE), "=\n", "==\n", 0},
    {RULE(STRAY), "PGO Trace", "PGO Table", 3 + ROWS},
    {RULE(TRUNCATED), "12.5\n[trace] =", "12.5\n[trace] ", 0},
    {RULE(ORDER), "CodeSize", "Codesize", 1},
    {RULE(ORDER), "Bytecode", "bytecode", 1},
    {RULE(ORDER), "MergeWith", "Mergewith", 1},
    {RULE(COLUMNS), " 0.750", "0.750", 0},
    {RULE(COLUMNS), " 64 ", "  64", 0},
    {RULE(NAME_WIDTH), "victim ", "victim", 0},
    {RULE(ID), "4294967295", "|4294967296", 0},
    {RULE(ID), " 4294967295", "|04294967295", 0},
    {RULE(ID), "4294967295", "        |-1", 0},
    {RULE(CODE_SIZE), " 64 ", "|-64 ", 0},
    {RULE(CODE_SIZE), " 64 ", "|064 ", 0},
    {RULE(CODE_SIZE), "        64 ", "|4294967296 ", 0},
    {RULE(HOTNESS), " 1 ", " |2 ", 0},
    {RULE(HOTNESS), " 1 ", "|01 ", 0},
    {RULE(HOTNESS), "  1 ", "|257 ", 0},
    {RULE(COUNT), " 3 ", " |0 ", 0},
    {RULE(COUNT), "      3 ", "|1000000 ", 0},
    {RULE(COUNT), "    3 ", "|3e+00 ", 0},
    {RULE(COUNT), "               3 ", "|1000000000000001 ", 0},
    {RULE(TIME), "0.750", " |0.75", 0},
    {RULE(TIME), " 0.250", "|0.2500", 0},
    {RULE(TIME), " 0.250", "|00.250", 0},
    {RULE(TIME), "            0.750", "|1000000000000.001", 0},
    {RULE(ROW_REPEATED), "4294967294", "4294967295", 0},
    {RULE(FOOTER), "12.5", "12,5", 0},
    {RULE(FOOTER), "12.5", "12.50", 0},
    {RULE(FOOTER), "3.25", "-3.25", 0},
};

/* The values that the ways look for are in one row, which may be any. For TRACE-ROW-REPEATED, a
 * later row differs from it only in its Id. */
static pgoref_bytes make_base_table(generator *g, size_t rule)
{
    trace_row rows[ROWS];
    for (uint32_t i = 0; i < ROWS; i++) {
        rows[i] = (trace_row){bytes_of("other"), 700 + i, 70, false, 2, 100, 200};
    }
    const uint32_t victim = random_below(&g->random, rule == RULE(ROW_REPEATED) ? ROWS - 1 : ROWS);
    rows[victim] = (trace_row){bytes_of("victim"), UINT32_MAX, 64, true, 3, 250, 750};
    if (rule == RULE(ROW_REPEATED)) {
        const uint32_t later = victim + 1 + random_below(&g->random, ROWS - 1 - victim);
        rows[later] = (trace_row){bytes_of("victim"), UINT32_MAX - 1, 64, false, 2, 100, 200};
    }
    trace_table table = trace_empty_table;
    table.rows = rows;
    table.row_count = ROWS;
    table.footers[PGOREF_TRACE_MERGE_WITH_EXIST_AP] = 3.25;
    table.footers[PGOREF_TRACE_SAVE_AND_RENAME] = 12.5;
    pgoref_buffer text = {0};
    trace_print(&text, &table);
    return arena_keep(g->memory, &text);
}

static void put_damaged_table(generator *g, const way *chosen, pgoref_bytes table,
                              pgoref_buffer *out)
{
    const size_t at = bytes_find(table, bytes_of(chosen->old));
    size_t line = bytes_through_last((pgoref_bytes){table.data, at}, '\n').size;
    for (size_t i = 0; i < chosen->lines_later; i++) {
        line += bytes_index(bytes_after(table, line), '\n') + 1;
    }
    g->fault = out->size + line + strlen(TRACE_HOST_PREFIX);
    buffer_append(out, table.data, at);
    put_marked(g, bytes_of(chosen->new), out);
    put_bytes(out, bytes_after(table, at + strlen(chosen->old)));
}

static bool can_break(size_t rule)
{
    return rule == RULE(NO_TABLE) || PICK_WAY(&(rng){0}, ways, rule) != NULL;
}

static pgoref_status generate_broken(generator *g, size_t rule, pgoref_buffer *out)
{
    if (rule == RULE(NO_TABLE)) {
        while (out->size < g->size && out->status == PGOREF_OK) {
            put_format(out, "[pgo] SaveAndRename(ms) took %u\n", random_below(&g->random, 100));
        }
        g->fault = out->size;
        return out->status;
    }
    const way *chosen = PICK_WAY(&g->random, ways, rule);
    const pgoref_bytes table = make_base_table(g, rule);
    trace_log log;
    g->size -= min_size(g->size - 1, table.size);
    if (trace_generate(g, &log) != PGOREF_OK) {
        return g->memory->status;
    }
    const bool is_last = rule == RULE(TRUNCATED); /* which is reported at the end of the log */
    const size_t position =
        is_last ? log.table_count : edge_position(&g->random, log.table_count + 1);
    for (size_t i = 0; i <= log.table_count; i++) {
        if (i == position) {
            put_damaged_table(g, chosen, table, out);
        }
        if (i < log.table_count) {
            trace_print(out, &log.tables[i]);
        }
    }
    if (is_last) {
        g->fault = out->size;
    }
    return out->status;
}

const golden_format trace_golden = {
    .format = &trace_format,
    .knobs = trace_knobs,
    .knob_count = TRACE_KNOBS,
    .generate = trace_generate,
    .can_break = can_break,
    .generate_broken = generate_broken,
};
