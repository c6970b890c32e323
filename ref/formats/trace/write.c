/* Printing tables, for the encoder, the merger and the recorder alike. */
#include "trace.h"

#include <pgoref/support/json.h>
#include <pgoref/support/number.h>
#include <pgoref/support/report.h>
#include <pgoref/support/text.h>

typedef struct {
    pgoref_buffer *out;
    const trace_table *table;
    pgoref_bytes prefix;
    size_t line, change;
    pgoref_buffer cell;
} printer;

static void begin_line(printer *p, pgoref_bytes text, size_t width)
{
    if (p->change < p->table->change_count && p->table->changes[p->change].line == p->line) {
        p->prefix = p->table->changes[p->change++].prefix;
    }
    p->line++;
    put_bytes(p->out, p->prefix);
    put_bytes(p->out, text);
    put_repeated(p->out, ' ', width - min_size(width, text.size));
}

static void print_fixed(printer *p, trace_line_kind first, trace_line_kind last)
{
    for (trace_line_kind kind = first; kind <= last; kind++) {
        begin_line(p, trace_lines[kind].text, 0);
        put_char(p->out, '\n');
    }
}

static void print_cell(printer *p, void (*put_value)(pgoref_buffer *, uint64_t), uint64_t value)
{
    buffer_clear(&p->cell);
    put_value(&p->cell, value);
    put_repeated(p->out, ' ', TRACE_CELL - min_size(TRACE_CELL, p->cell.size));
    put_bytes(p->out, buffer_bytes(&p->cell));
}

void trace_print(pgoref_buffer *out, const trace_table *table)
{
    printer p = {.out = out, .table = table, .prefix = table->prefix};
    print_fixed(&p, table->has_notice ? TRACE_NOTICE : TRACE_TITLE, TRACE_HEADINGS);
    for (size_t i = 0; i < table->row_count; i++) {
        const trace_row *row = &table->rows[i];
        begin_line(&p, row->name, TRACE_NAME_WIDTH);
        print_cell(&p, put_decimal, row->id);
        print_cell(&p, put_decimal, row->code_size);
        print_cell(&p, put_decimal, row->hotness);
        print_cell(&p, trace_put_count, row->count);
        print_cell(&p, trace_put_time, row->avg_us);
        print_cell(&p, trace_put_time, row->total_us);
        put_char(out, '\n');
    }
    print_fixed(&p, TRACE_SEPARATOR, TRACE_SEPARATOR);
    const size_t first_footer = table->footers[0] == TRACE_NO_FOOTER ? 1 : 0;
    for (size_t i = first_footer; i < PGOREF_TRACE_FOOTERS; i++) {
        begin_line(&p, trace_lines[TRACE_FOOTER + i].text, TRACE_NAME_WIDTH);
        put_format(out, "%g\n", table->footers[i]);
    }
    print_fixed(&p, TRACE_END, TRACE_END);
    buffer_clear(&p.cell);
    buffer_move(out, &p.cell); /* frees the cell, and passes on any failure */
}

/* Reports only the path, since the caller has the JSON and not the text that holds the fault. */
static void report_by_path(void *context, const pgoref_error *error)
{
    report(context, (pgoref_error){.rule = error->rule, .path = error->path}, "%s", error->message);
}

/* Parses the written text again, so that only the parser defines what a table may hold. */
static pgoref_status read_back(pgoref_input output, const trace_log *log, pgoref_bytes text)
{
    const pgoref_input written = {
        .bytes = text, .strict = true, .reporter = {report_by_path, &output}};
    arena memory = {0};
    pgoref_buffer difference = {0};
    trace_log found;
    pgoref_status status = trace_read(&written, &memory, &found);
    if (status == PGOREF_OK && !json_equal(&trace_log_type, &found, log, &difference)) {
        const char *place = buffer_string(&difference);
        status = difference.status;
        if (status == PGOREF_OK) {
            status = report(&output, (pgoref_error){.rule = &trace_rules[TRACE_RULE_WRITABLE]},
                            "once printed and read back, %s", place);
        }
    }
    pgoref_buffer_free(&difference);
    arena_free(&memory);
    return status;
}

static pgoref_bytes first_prefix(const trace_table *table)
{
    const bool is_changed = table->change_count > 0 && table->changes[0].line == 0;
    return is_changed ? table->changes[0].prefix : table->prefix;
}

pgoref_status trace_write(const pgoref_input *output, const void *model, bool as_given,
                          pgoref_buffer *out)
{
    (void)as_given; /* tables and rows keep their order anyway */
    const trace_log *log = model;
    if (log->table_count > 0 && is_utf16(first_prefix(&log->tables[0]))) {
        put_char(out, '\n'); /* a file that starts with that mark would be refused */
    }
    for (size_t i = 0; i < log->table_count; i++) {
        const trace_table *table = &log->tables[i];
        /* A long prefix is printed on every line, so a small model can make a huge text. */
        size_t widest = table->prefix.size;
        for (size_t c = 0; c < table->change_count; c++) {
            widest = max_size(widest, table->changes[c].prefix.size);
        }
        if (saturating_add(out->size, saturating_multiply(widest, table->row_count)) >
            PGOREF_INPUT_LIMIT) {
            return report(output, (pgoref_error){0}, "would be larger than the limit of 1 GiB");
        }
        trace_print(out, table);
    }
    if (out->status != PGOREF_OK) {
        return out->status;
    }
    return read_back(*output, log, buffer_bytes(out));
}
