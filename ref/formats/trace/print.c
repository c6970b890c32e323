/* Printing tables, for the encoder, the merger and the recorder alike. */
#include "trace.h"

#include <pgoref/support/number.h>
#include <pgoref/support/text.h>

typedef struct {
    pgoref_buffer *out;
    const trace_table *table;
    pgoref_bytes prefix;
    size_t line, change;
    pgoref_buffer *cell;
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
    buffer_clear(p->cell);
    put_value(p->cell, value);
    put_repeated(p->out, ' ', TRACE_CELL - min_size(TRACE_CELL, p->cell->size));
    put_bytes(p->out, buffer_bytes(p->cell));
}

static void print_table(pgoref_buffer *out, const trace_table *table, pgoref_buffer *cell)
{
    printer p = {.out = out, .table = table, .prefix = table->prefix, .cell = cell};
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
}

/* The cell gets its memory first, so that nothing fails after a drain has got a part. */
static void print_tables(pgoref_buffer *out, const trace_table *tables, size_t count)
{
    pgoref_buffer cell = {0};
    buffer_reserve(&cell, TRACE_CELL);
    for (size_t i = 0; i < count && cell.status == PGOREF_OK; i++) {
        print_table(out, &tables[i], &cell);
    }
    buffer_clear(&cell);
    buffer_move(out, &cell); /* frees the cell, and passes on any failure */
}

void trace_print(pgoref_buffer *out, const trace_table *table)
{
    print_tables(out, table, 1);
}

static pgoref_bytes first_prefix(const trace_table *table)
{
    const bool is_changed = table->change_count > 0 && table->changes[0].line == 0;
    return is_changed ? table->changes[0].prefix : table->prefix;
}

void trace_print_start(pgoref_buffer *out, const trace_log *log)
{
    if (log->table_count > 0 && is_utf16(first_prefix(&log->tables[0]))) {
        put_char(out, '\n'); /* a file that starts with that mark would be refused */
    }
}

void trace_print_log(const void *model, pgoref_buffer *out)
{
    const trace_log *log = model;
    trace_print_start(out, log);
    print_tables(out, log->tables, log->table_count);
}
