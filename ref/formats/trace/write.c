/* Writing a log. The printed text is parsed again, so that only the parser defines what a table
 * may hold. That happens piece by piece, as the text can be many times as large as its JSON. */
#include "trace.h"

#include <pgoref/support/json.h>
#include <pgoref/support/number.h>
#include <pgoref/support/report.h>

/* A row that was read back as something else. */
typedef struct {
    size_t table, index; /* the table is SIZE_MAX if there is no such row */
    trace_row found;
} changed_row;

typedef struct {
    const trace_log *log;
    pgoref_buffer *out; /* may be NULL */
    arena memory;

    size_t printed;
    pgoref_buffer unread;
    pgoref_input piece;
    trace_parser *parser;

    pgoref_error error; /* the parser's, which waits since the limit on size comes first */
    changed_row changed;
    pgoref_buffer tables; /* as they were read back */
} writer;

/* ---- Reading back ---- */

/* Keeps the path and not the line, since the caller has the JSON and not the text. */
static void keep_error(void *context, const pgoref_error *error)
{
    writer *w = context;
    w->error.rule = error->rule;
    w->error.message = (const char *)arena_copy(&w->memory, bytes_of(error->message)).data;
    if (error->path) {
        w->error.path = (const char *)arena_copy(&w->memory, bytes_of(error->path)).data;
    }
}

/* Keeps the first row that differs. A row too many shows later, in the counts. */
static void compare_row(void *context, size_t table, size_t index, const trace_row *row)
{
    writer *w = context;
    if (table >= min_size(w->changed.table, w->log->table_count)) {
        return;
    }
    const trace_table *given = &w->log->tables[table];
    if (index < given->row_count && !model_equal(&trace_row_type, row, &given->rows[index], NULL)) {
        w->changed = (changed_row){table, index, *row};
        w->changed.found.name = arena_copy(&w->memory, row->name);
    }
}

/* Reads the whole lines that came before `text`, so that some text is left for the last piece. */
static bool take_text(void *context, pgoref_bytes text)
{
    writer *w = context;
    w->piece.bytes = bytes_through_last(buffer_bytes(&w->unread), '\n');
    if (w->piece.bytes.size > 0) {
        trace_read_piece(w->parser);
        const pgoref_bytes rest = bytes_after(buffer_bytes(&w->unread), w->piece.bytes.size);
        memmove(w->unread.data, rest.data, rest.size);
        buffer_truncate(&w->unread, rest.size);
    }
    put_bytes(&w->unread, text);
    if (w->out) {
        put_bytes(w->out, text);
    }
    w->printed += text.size;
    return true;
}

/* Gives the tables that were read their rows: the given ones, up to the first that differs. */
static void restore_rows(writer *w, trace_table *tables, size_t count)
{
    for (size_t i = 0; i < min_size(count, w->log->table_count); i++) {
        tables[i].rows = w->log->tables[i].rows;
    }
    if (w->changed.table == SIZE_MAX) {
        return;
    }
    trace_table *table = &tables[w->changed.table];
    trace_row *rows = arena_allocate(&w->memory, w->changed.index + 1, sizeof *rows);
    if (rows) {
        memcpy(rows, table->rows, w->changed.index * sizeof *rows);
        rows[w->changed.index] = w->changed.found;
        table->rows = rows;
        table->row_count = w->changed.index + 1;
    }
}

static pgoref_status compare_logs(const pgoref_input *output, writer *w)
{
    trace_table *tables = BUFFER_ITEMS(&w->tables, trace_table);
    const trace_log found = {tables, BUFFER_COUNT(&w->tables, trace_table)};
    restore_rows(w, tables, found.table_count);
    pgoref_buffer difference = {0};
    pgoref_status status = w->memory.status;
    if (status == PGOREF_OK && !json_equal(&trace_log_type, &found, w->log, &difference)) {
        const char *place = buffer_string(&difference);
        status = difference.status;
        if (status == PGOREF_OK) {
            status = report(output, (pgoref_error){.rule = &trace_rules[TRACE_RULE_WRITABLE]},
                            "once printed and read back, %s", place);
        }
    }
    pgoref_buffer_free(&difference);
    return status;
}

/* ---- Writing ---- */

/* A long prefix is printed on every line, so a small model can make a huge text. */
static bool passes_limit(size_t printed, const trace_table *table)
{
    size_t widest = table->prefix.size;
    for (size_t i = 0; i < table->change_count; i++) {
        widest = max_size(widest, table->changes[i].prefix.size);
    }
    return saturating_add(printed, saturating_multiply(widest, table->row_count)) >
           PGOREF_INPUT_LIMIT;
}

static pgoref_status print_tables(const pgoref_input *output, writer *w)
{
    pgoref_buffer text = {.drain = take_text, .context = w};
    pgoref_status status = PGOREF_OK;
    trace_print_start(&text, w->log);
    for (size_t i = 0; i < w->log->table_count && status == PGOREF_OK; i++) {
        if (passes_limit(w->printed + text.size, &w->log->tables[i])) {
            status = report(output, (pgoref_error){0}, "would be larger than the limit of 1 GiB");
        } else {
            trace_print(&text, &w->log->tables[i]);
        }
    }
    status = first_failure(status, pgoref_buffer_flush(&text));
    pgoref_buffer_free(&text);
    status = first_failure(status, w->unread.status);
    return w->out ? first_failure(status, w->out->status) : status;
}

static pgoref_status write_log(const pgoref_input *output, writer *w)
{
    w->parser = trace_new_parser(&w->piece, &w->memory, compare_row, w);
    if (!w->parser) {
        return PGOREF_NO_MEMORY;
    }
    const pgoref_status printing = print_tables(output, w);
    w->piece.bytes = buffer_bytes(&w->unread);
    const pgoref_status reading = trace_read_last_piece(w->parser, &w->tables);
    if (printing != PGOREF_OK) {
        return printing;
    }
    if (reading == PGOREF_INVALID) {
        return report(output, w->error, "%s", w->error.message);
    }
    return reading == PGOREF_OK ? compare_logs(output, w) : reading;
}

pgoref_status trace_write(const pgoref_input *output, const void *model, bool as_given,
                          pgoref_buffer *out)
{
    (void)as_given; /* tables and rows keep their order anyway */
    writer w = {.log = model, .out = out, .changed.table = SIZE_MAX};
    w.piece = (pgoref_input){.strict = true, .reporter = {keep_error, &w}};
    const pgoref_status status = write_log(output, &w);
    pgoref_buffer_free(&w.unread);
    pgoref_buffer_free(&w.tables);
    arena_free(&w.memory);
    return status;
}
