/* Finding the tables in a log (spec/trace.md, 3). The one parser behind every command. */
#include "trace.h"

#include "support/place.h"

#include <pgoref/support/number.h>
#include <pgoref/support/text.h>

/* The parser's state for one source of lines. */
typedef struct {
    bool is_open;         /* a table has started and not ended */
    bool has_notice;      /* a notice was read, but not yet its title */
    trace_line_kind last; /* of the open table */
    uint32_t number, line_count;
    trace_table table;
    pgoref_bytes prefix; /* the latest */
    pgoref_buffer rows, changes;
} stream;

typedef struct trace_parser {
    const pgoref_input *input;
    arena *memory;                /* NULL if no model is wanted */
    trace_row_visitor *visit_row; /* NULL unless the log comes in pieces */
    void *context;
    field_sink fields;
    pgoref_status status;

    names sources;         /* each with a stream */
    trace_methods methods; /* of a source, each with its latest table, counted from 1 */
    pgoref_buffer tables;
    size_t open_count;

    trace_line line;
    pgoref_bytes line_end;
    line_counter counted;
    pgoref_buffer scratch;
    field_path path;
} parser;

typedef struct {
    const char *field, *meaning;
    unsigned rule;
    const char *expected;
} cell_form;

enum { ID, CODE_SIZE, HOTNESS, COUNT, AVG, TOTAL };

static const cell_form cells[TRACE_CELLS] = {
    {"id", "the method's offset in its file", TRACE_RULE_ID, "from 0 to 4294967295"},
    {"code_size", "bytes of bytecode", TRACE_RULE_CODE_SIZE, "from 0 to 4294967295"},
    {"hotness", "1 if it was hot", TRACE_RULE_HOTNESS, "0 or 1"},
    {"count", "times profiled", TRACE_RULE_COUNT, "from 1 to 1e+15, like 999999 or 1.5e+06"},
    {"avg_us", "mean time, in ms", TRACE_RULE_TIME, "like 1.250, and at most 10^12"},
    {"total_us", "total time, in ms", TRACE_RULE_TIME, "like 1.250, and at most 10^12"},
};

/* ---- Fields and faults ---- */

static void set_line_path(field_path *path, const stream *s, trace_line_kind kind)
{
    path_truncate(path, 0);
    path_add_member(path, "tables");
    path_add_index(path, s->number);
    path_add_member(path, trace_lines[kind].field);
    if (kind == TRACE_ROW) {
        path_add_index(path, s->table.row_count);
    }
}

/* `member` is empty except for a row. The result is valid until the next call. */
static const char *path_of(parser *p, const stream *s, trace_line_kind kind, const char *member)
{
    set_line_path(&p->path, s, kind);
    path_add_member(&p->path, member);
    return p->path.text;
}

static void enter_line(parser *p, const stream *s)
{
    if (p->fields.visit) {
        set_line_path(&p->fields.part, s, s->last);
    }
}

static void visit_field(parser *p, const char *member, pgoref_bytes text, const char *meaning)
{
    if (p->fields.visit && text.size > 0 && p->status == PGOREF_OK) {
        visit_member(&p->fields, text, meaning, "", member);
    }
}

/* True for the faults that a lost or torn line causes. */
static bool is_about_lost_lines(unsigned rule)
{
    return rule == TRACE_RULE_STRAY || rule == TRACE_RULE_TRUNCATED || rule == TRACE_RULE_ORDER ||
           rule == TRACE_RULE_COLUMNS;
}

/* Stops the parser, or when salvaging notes the loss. */
__attribute__((format(printf, 5, 6))) static void
refuse(parser *p, unsigned rule, pgoref_bytes text, const char *path, const char *format, ...)
{
    p->status = first_failure(p->status, p->scratch.status);
    if (p->status != PGOREF_OK || !RULE_IS_ENFORCED(rule)) {
        return;
    }
    pgoref_error error = error_in_text(p->input, &p->counted, &trace_rules[rule], text);
    error.path = path;
    if (is_about_lost_lines(rule) && !p->input->salvage) {
        error.remedy = PGOREF_REMEDY_SALVAGE_ROWS;
    }
    error.is_note = p->input->salvage && rule != TRACE_RULE_NO_TABLE;
    va_list arguments;
    va_start(arguments, format);
    report_list(p->input, error, format, arguments);
    va_end(arguments);
    p->status = error.is_note ? PGOREF_OK : PGOREF_INVALID;
}

/* ---- Rows and footers ---- */

static bool parse_cell(parser *p, size_t cell, pgoref_bytes text, uint64_t *value)
{
    switch (cell) {
    case ID:
    case CODE_SIZE:
        return trace_parse_whole(text, UINT32_MAX, value);
    case HOTNESS:
        return trace_parse_whole(text, 1, value);
    case COUNT:
        return trace_parse_count(text, &p->scratch, value);
    default:
        return trace_parse_time(text, value);
    }
}

static bool is_repeated(parser *p, const stream *s, const trace_row *row)
{
    const uint32_t source = (uint32_t)(s - BUFFER_ITEMS(&p->sources.values, stream));
    const uint32_t method = trace_method_number(&p->methods, source, row, true);
    uint32_t *last_table = NAMES_VALUE(&p->methods.keys, uint32_t, method);
    p->status = first_failure(p->status, p->methods.keys.status);
    const bool was_here = last_table && *last_table == s->number + 1;
    if (last_table) {
        *last_table = s->number + 1;
    }
    return was_here;
}

static bool parse_row(parser *p, const stream *s, trace_row *row)
{
    const pgoref_bytes message = p->line.message;
    if (!trace_has_columns(message)) {
        refuse(p, TRACE_RULE_COLUMNS, message, path_of(p, s, TRACE_ROW, ""),
               "is \"%.*s\", must end in six numbers of 20 bytes each", QUOTED(message));
        return false;
    }
    const pgoref_bytes name = {message.data, message.size - (size_t)TRACE_CELLS * TRACE_CELL};
    visit_field(p, "prefix", p->line.prefix, "the logger's");
    visit_field(p, "name", name, "padded to 40 bytes");
    if (name.size < TRACE_NAME_WIDTH && is_strict(p->input)) {
        refuse(p, TRACE_RULE_NAME_WIDTH, name, path_of(p, s, TRACE_ROW, "name"),
               "takes %zu bytes, must be padded to 40", name.size);
    }
    uint64_t values[TRACE_CELLS];
    for (size_t i = 0; i < TRACE_CELLS; i++) {
        pgoref_bytes text = {bytes_after(message, name.size + i * TRACE_CELL).data, TRACE_CELL};
        while (bytes_start_with(text, bytes_of(" "))) {
            text = bytes_after(text, 1);
        }
        visit_field(p, cells[i].field, text, cells[i].meaning);
        if (!parse_cell(p, i, text, &values[i])) {
            refuse(p, cells[i].rule, text, path_of(p, s, TRACE_ROW, cells[i].field),
                   "is \"%.*s\", must be %s", QUOTED(text), cells[i].expected);
            return false;
        }
    }
    *row = (trace_row){name.size > TRACE_NAME_WIDTH ? name : trace_unpadded(name),
                       (uint32_t)values[ID],
                       (uint32_t)values[CODE_SIZE],
                       values[HOTNESS] == 1,
                       values[COUNT],
                       values[AVG],
                       values[TOTAL]};
    return true;
}

static void read_row(parser *p, stream *s)
{
    trace_row row;
    if (!parse_row(p, s, &row)) {
        s->table.is_partial = true;
    } else if (is_repeated(p, s, &row)) {
        refuse(p, TRACE_RULE_ROW_REPEATED, p->line.message, path_of(p, s, TRACE_ROW, ""),
               "is a second row for \"%.*s\" with Id %u, must be the only one", QUOTED(row.name),
               (unsigned)row.id);
        s->table.is_partial = true;
    } else {
        visit_field(p, "newline", p->line_end, "the end of the line");
        if (p->visit_row) {
            p->visit_row(p->context, s->number, s->table.row_count, &row);
        } else if (p->memory) {
            buffer_append(&s->rows, &row, sizeof row);
        }
        s->table.row_count++;
    }
}

static void read_footer(parser *p, stream *s)
{
    const pgoref_bytes message = p->line.message;
    const pgoref_bytes label = {message.data, min_size(message.size, TRACE_NAME_WIDTH)};
    const pgoref_bytes text = bytes_after(message, label.size);
    double ms = 0;
    visit_field(p, "", text, "a stage of the latest save, in ms");
    if (trace_unpadded(label).size == trace_lines[s->last].text.size &&
        trace_parse_footer(text, &p->scratch, &ms)) {
        s->table.footers[s->last - TRACE_FOOTER] = ms;
    } else {
        refuse(p, TRACE_RULE_FOOTER, message, path_of(p, s, s->last, ""),
               "is \"%.*s\", must be 40 bytes of label and a number like 12.5", QUOTED(message));
        s->table.is_partial = true;
    }
}

/* ---- Tables ---- */

static void keep_prefix(const parser *p, stream *s)
{
    s->prefix = p->visit_row ? arena_copy(p->memory, p->line.prefix) : p->line.prefix;
}

static void open_table(parser *p, stream *s)
{
    const bool has_notice = s->has_notice;
    s->has_notice = false;
    s->is_open = true;
    s->number = (uint32_t)BUFFER_COUNT(&p->tables, trace_table);
    s->line_count = has_notice ? 1 : 0;
    s->table = trace_empty_table;
    s->table.has_notice = has_notice;
    if (!has_notice) {
        keep_prefix(p, s);
    }
    s->table.prefix = s->prefix;
    p->open_count++;
    buffer_append(&p->tables, &s->table, sizeof s->table);
    p->status = first_failure(p->status, p->tables.status);
}

static void close_table(parser *p, stream *s)
{
    if (p->memory && p->status == PGOREF_OK) {
        /* Where lines are missing, their numbers mean nothing. */
        s->table.change_count =
            s->table.is_partial ? 0 : BUFFER_COUNT(&s->changes, trace_prefix_change);
        s->table.changes = arena_take(p->memory, &s->changes);
        s->table.rows = arena_take(p->memory, &s->rows);
        BUFFER_ITEMS(&p->tables, trace_table)[s->number] = s->table;
        p->status = p->memory->status;
    }
    pgoref_buffer_free(&s->rows);
    pgoref_buffer_free(&s->changes);
    s->is_open = false;
    p->open_count--;
}

static void close_truncated_table(parser *p, stream *s, pgoref_bytes place, const char *cause)
{
    refuse(p, TRACE_RULE_TRUNCATED, place, path_of(p, s, TRACE_END, ""),
           "is missing: %s after %zu of this table's rows", cause, s->table.row_count);
    s->table.is_partial = true;
    close_table(p, s);
}

static void continue_table(parser *p, stream *s, trace_line_kind kind)
{
    if (kind == TRACE_SEPARATOR && s->last >= TRACE_SEPARATOR) {
        kind = TRACE_END;
    }
    const trace_line_kind next = s->last == TRACE_ROW ? TRACE_ROW : s->last + 1;
    const bool is_optional = next == TRACE_ROW || next == TRACE_FOOTER;
    const trace_line_kind needed = is_optional ? next + 1 : next;
    if (kind != next && kind != needed) {
        refuse(p, TRACE_RULE_ORDER, p->line.message, path_of(p, s, needed, ""),
               "is %s, must be %s, spaced as it was printed", trace_lines[kind].description,
               trace_lines[needed].description);
        s->table.is_partial = true;
    }
    if (p->memory && !bytes_equal(p->line.prefix, s->prefix)) {
        keep_prefix(p, s);
        buffer_append(&s->changes, &(trace_prefix_change){s->line_count, s->prefix},
                      sizeof(trace_prefix_change));
    }
    s->line_count++;
    s->last = kind;
    enter_line(p, s);
    if (kind == TRACE_ROW) {
        read_row(p, s);
    } else if (kind >= TRACE_FOOTER && kind < TRACE_END) {
        read_footer(p, s);
    } else {
        visit_field(p, "", p->line.message, trace_lines[kind].description);
    }
    if (kind == TRACE_END) {
        close_table(p, s);
    }
}

/* ---- Lines ---- */

/* Returns NULL if the line's source has no table open. */
static stream *find_open_stream(const parser *p, const trace_line *line)
{
    const uint32_t source = names_find(&p->sources, BYTES_OF_VALUE(line->source));
    stream *s = source != NO_NAME ? &BUFFER_ITEMS(&p->sources.values, stream)[source] : NULL;
    return s && s->is_open ? s : NULL;
}

/* Returns NULL after a failure. */
static stream *make_stream(parser *p)
{
    const uint32_t source = names_add(&p->sources, BYTES_OF_VALUE(p->line.source));
    stream *s = NAMES_VALUE(&p->sources, stream, source);
    p->status = first_failure(p->status, p->sources.status);
    return p->status == PGOREF_OK ? s : NULL;
}

static void read_notice_or_title(parser *p, trace_line_kind kind)
{
    if (p->line.message.size != trace_lines[kind].text.size) {
        refuse(p, TRACE_RULE_TITLE, p->line.message, NULL,
               "holds the title among other text; a prefix must end in \"[trace] \" or "
               "\"[default] \"");
        return;
    }
    stream *s = make_stream(p);
    if (!s) {
        return;
    }
    if (s->is_open) {
        close_truncated_table(p, s, p->line.message, "another table starts");
    }
    if (kind == TRACE_NOTICE) {
        s->has_notice = true;
        keep_prefix(p, s);
    } else {
        open_table(p, s);
        s->last = TRACE_NOTICE;
        continue_table(p, s, TRACE_TITLE);
    }
}

static void read_stray(parser *p, trace_line_kind kind)
{
    refuse(p, TRACE_RULE_STRAY, p->line.message, NULL,
           "is %s, but no title came before it from the same source",
           trace_lines[kind].description);
    if (kind != TRACE_ROW || !p->input->salvage) {
        return;
    }
    stream *s = make_stream(p);
    if (s) {
        open_table(p, s);
        s->table.is_partial = true;
        s->last = TRACE_HEADINGS;
        continue_table(p, s, kind);
    }
}

static void read_line(parser *p, bool has_newline)
{
    stream *s = find_open_stream(p, &p->line);
    const trace_line bare = trace_as_bare(p->line);
    if (!s && trace_has_columns(bare.message)) {
        s = find_open_stream(p, &bare);
        if (s) {
            p->line = bare; /* the tag is part of a name */
        }
    }
    const trace_line_kind kind = trace_classify(p->line.message);
    if (kind == TRACE_OTHER || (s && !has_newline && kind != TRACE_SEPARATOR)) {
        return;
    }
    if (kind <= TRACE_TITLE) {
        read_notice_or_title(p, kind);
    } else if (s) {
        continue_table(p, s, kind);
    } else if (kind == TRACE_SEPARATOR ||
               ((p->open_count > 0 || p->input->salvage) && trace_has_columns(p->line.message))) {
        read_stray(p, kind);
    }
}

/* Between tables only notices, titles and separators matter, and the last two start alike.
 * `marks` keeps where each was found, so that nothing is searched twice. */
static pgoref_bytes skip_other_lines(pgoref_bytes rest, const uint8_t *marks[2])
{
    const pgoref_bytes needles[] = {trace_lines[TRACE_NOTICE].text,
                                    {trace_lines[TRACE_TITLE].text.data, TRACE_TITLE_BAR}};
    size_t nearest = rest.size;
    for (size_t i = 0; i < COUNT_OF(needles); i++) {
        if (marks[i] <= rest.data) {
            marks[i] = rest.data + bytes_find(rest, needles[i]);
        }
        nearest = min_size(nearest, (size_t)(marks[i] - rest.data));
    }
    return bytes_after(rest, bytes_through_last((pgoref_bytes){rest.data, nearest}, '\n').size);
}

/* Returns what is left after a failure. */
static pgoref_bytes read_lines(parser *p)
{
    pgoref_bytes rest = p->input->bytes;
    const uint8_t *marks[] = {rest.data, rest.data};
    while (rest.size > 0 && p->status == PGOREF_OK) {
        if (p->open_count == 0 && !p->input->salvage) {
            rest = skip_other_lines(rest, marks);
        }
        const pgoref_bytes text = bytes_take_until(&rest, '\n');
        p->line = trace_split_line(text);
        p->line_end = bytes_between(p->line.message.data + p->line.message.size, rest.data);
        read_line(p, text.data + text.size < rest.data);
    }
    return rest;
}

static pgoref_status parse(parser *p)
{
    const pgoref_bytes rest = read_lines(p);
    for (size_t i = 0; i < BUFFER_COUNT(&p->sources.values, stream); i++) {
        stream *s = &BUFFER_ITEMS(&p->sources.values, stream)[i];
        if (s->is_open) {
            close_truncated_table(p, s, rest, "the log ends");
        }
    }
    if (p->tables.size == 0) {
        const bool has_lone_cr = bytes_index(p->line.message, '\r') < p->line.message.size;
        refuse(p, TRACE_RULE_NO_TABLE, rest, NULL, "has no table; %s",
               has_lone_cr ? "lines must end in LF or CRLF, not in CR alone"
                           : "its title must be one whole line, neither wrapped nor cut");
    }
    names_free(&p->sources);
    trace_methods_free(&p->methods);
    pgoref_buffer_free(&p->scratch);
    return p->status;
}

pgoref_status trace_check(const pgoref_input *input, pgoref_field_visitor *visit, void *context)
{
    parser p = {.input = input, .fields = {input, visit, .context = context}};
    const pgoref_status status = parse(&p);
    pgoref_buffer_free(&p.tables);
    return status;
}

pgoref_status trace_read(const pgoref_input *input, arena *memory, void *model)
{
    parser p = {.input = input, .memory = memory};
    const pgoref_status status = parse(&p);
    trace_log *log = model;
    KEEP_ITEMS(log->tables, log->table_count, memory, &p.tables);
    return first_failure(memory->status, status);
}

/* ---- A log in pieces ---- */

parser *trace_new_parser(const pgoref_input *input, arena *memory, trace_row_visitor *visit,
                         void *context)
{
    parser *p = arena_allocate(memory, 1, sizeof *p);
    if (p) {
        *p = (parser){.input = input, .memory = memory, .visit_row = visit, .context = context};
    }
    return p;
}

void trace_read_piece(parser *p)
{
    read_lines(p);
    /* Both refer to this piece. */
    p->line = (trace_line){0};
    p->counted = (line_counter){0};
}

pgoref_status trace_read_last_piece(parser *p, pgoref_buffer *tables)
{
    const pgoref_status status = parse(p);
    *tables = p->tables;
    return first_failure(p->memory->status, status);
}
