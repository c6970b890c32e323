/* Files that break one rule: a generated log, and then a table with one flaw. */
#include "trace_generate.h"

#include <pgoref/support/number.h>

/* Each replaces the first `old` in the table of put_base_table(). */
static const struct {
    const char *old, *new;
} damage[TRACE_RULES] = {
    [TRACE_RULE_TITLE] = {"[trace] =", "[trace] ?="},
    [TRACE_RULE_STRAY] = {"PGO Trace", "PGO Table"},
    [TRACE_RULE_TRUNCATED] = {"12.5\n[trace] =", "12.5\n[trace] "},
    [TRACE_RULE_ORDER] = {"CodeSize", "Codesize"},
    [TRACE_RULE_COLUMNS] = {" 0.750", "0.750"},
    [TRACE_RULE_NAME_WIDTH] = {"victim ", "victim"},
    [TRACE_RULE_ID] = {"4294967295", "4294967296"},
    [TRACE_RULE_CODE_SIZE] = {" 64 ", "-64 "},
    [TRACE_RULE_HOTNESS] = {" 1 ", " 2 "},
    [TRACE_RULE_COUNT] = {" 3 ", " 0 "},
    [TRACE_RULE_TIME] = {"0.750", " 0.75"},
    [TRACE_RULE_ROW_REPEATED] = {"4294967294", "4294967295"},
    [TRACE_RULE_FOOTER] = {"12.5", "12,5"},
};

static void put_base_table(pgoref_buffer *out)
{
    const trace_row rows[] = {{bytes_of("victim"), UINT32_MAX, 64, true, 3, 250, 750},
                              {bytes_of("victim"), UINT32_MAX - 1, 64, false, 2, 250, 500}};
    trace_table table = trace_empty_table;
    table.rows = rows;
    table.row_count = COUNT_OF(rows);
    table.footers[PGOREF_TRACE_SAVE_AND_RENAME] = 12.5;
    trace_print(out, &table);
}

static bool can_break(size_t rule)
{
    return rule == TRACE_RULE_NO_TABLE || damage[rule].old;
}

static pgoref_status generate_broken(generator *g, size_t rule, pgoref_buffer *out)
{
    if (rule == TRACE_RULE_NO_TABLE) {
        while (out->size < g->size && out->status == PGOREF_OK) {
            put_format(out, "[pgo] SaveAndRename(ms) took %u\n", random_below(&g->random, 100));
        }
        return out->status;
    }
    pgoref_buffer base_table = {0};
    put_base_table(&base_table);
    const pgoref_bytes text = arena_keep(g->memory, &base_table);
    trace_log log;
    g->size -= min_size(g->size - 1, text.size);
    if (trace_generate(g, &log) != PGOREF_OK) {
        return g->memory->status;
    }
    for (size_t i = 0; i < log.table_count; i++) {
        trace_print(out, &log.tables[i]);
    }
    const size_t at = bytes_find(text, bytes_of(damage[rule].old));
    buffer_append(out, text.data, at);
    put_text(out, damage[rule].new);
    put_bytes(out, bytes_after(text, at + strlen(damage[rule].old)));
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
