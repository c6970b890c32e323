/* `pgoref diff`: compares two profiles by meaning. */
#include "cli/input.h"
#include "cli/report.h"
#include "report/long_names.h"
#include "report/ranking.h"
#include "report/summary.h"

#include <pgoref/diff.h>
#include <pgoref/support/number.h>

enum { TABLES = PGOREF_RECORD_CHANGED + 1 };

enum { ROWS_ON_A_SCREEN = 5 };

/* The tables can be far larger than the profiles, so each has a row type of its own. */
typedef struct {
    uint64_t weight;
    pgoref_bytes function;
} function_row;

typedef struct {
    uint64_t change;
    pgoref_bytes old_name, function;
} renumbered_row;

typedef struct {
    uint64_t before, after;
    pgoref_bytes function, site, was, now;
} record_row;

typedef struct {
    double overlap;
    uint64_t totals[TABLES], more_rows_if_piped;
    LIST_OF(function_row) added, removed;
    LIST_OF(renumbered_row) renumbered;
    LIST_OF(record_row) changed;
} difference;

#define TEXT(field) MODEL_MEMBER(field, model_bytes, OMIT_DEFAULT)
#define COUNT(key, field) MODEL_MEMBER_AS(key, field, model_u64, REQUIRED)
#define MODEL_OWNER function_row
DESCRIBE_TABLE(function, COUNT("weight", weight), TEXT(function));
#undef MODEL_OWNER
#define MODEL_OWNER renumbered_row
DESCRIBE_TABLE(renumbered, TEXT(old_name), TEXT(function));
#undef MODEL_OWNER
#define MODEL_OWNER record_row
DESCRIBE_TABLE(record, COUNT("before", before), COUNT("after", after), TEXT(was), TEXT(now),
               TEXT(function), TEXT(site));
#undef MODEL_OWNER

#define TOTAL(key, kind) COUNT(key, totals[kind])
#define MODEL_OWNER difference
static const model_member difference_members[] = {
    MODEL_MEMBER(overlap, model_share, REQUIRED),
    TOTAL("functions_added", PGOREF_FUNCTION_ADDED),
    TOTAL("functions_removed", PGOREF_FUNCTION_REMOVED),
    TOTAL("functions_renumbered", PGOREF_FUNCTION_RENUMBERED),
    TOTAL("records_changed", PGOREF_RECORD_CHANGED),
    MODEL_MEMBER(more_rows_if_piped, model_u64, OMIT_DEFAULT),
    MODEL_LIST_MEMBER(added, function_table, REQUIRED),
    MODEL_LIST_MEMBER(removed, function_table, REQUIRED),
    MODEL_LIST_MEMBER(renumbered, renumbered_table, REQUIRED),
    MODEL_LIST_MEMBER(changed, record_table, REQUIRED),
};
static DESCRIBE_OBJECT(difference_type, difference_members, MODEL_INDENTED);
#undef MODEL_OWNER

typedef struct {
    arena *memory;
    size_t top;
    pgoref_buffer rows[TABLES];
    pgoref_buffer text;
    long_names names;
} collector;

static pgoref_bytes take_text(collector *c)
{
    const size_t size = c->text.size;
    if (size == 0) {
        return (pgoref_bytes){0};
    }
    const uint8_t *text = arena_take(c->memory, &c->text);
    return (pgoref_bytes){text, text ? size : 0};
}

/* Returns a text such as "branch +0x1c -> main+0x0". */
static pgoref_bytes site_of(collector *c, const pgoref_record *record)
{
    put_text(&c->text, record->kind);
    if (record->has_offset) {
        put_text(&c->text, " +0x");
        put_hex(&c->text, record->offset, 1);
    }
    if (record->target.size > 0) {
        put_text(&c->text, record->has_offset ? " -> " : " ");
        put_bytes(&c->text, record->target);
    }
    if (record->has_target_offset) {
        put_text(&c->text, "+0x");
        put_hex(&c->text, record->target_offset, 1);
    }
    return take_text(c);
}

/* Returns the record's detail, and its extra value if that differs from the other record's. */
static pgoref_bytes state_of(collector *c, const pgoref_record *record, const pgoref_record *other)
{
    if (!record) {
        return bytes_of("absent");
    }
    put_bytes(&c->text, record->detail);
    if (record->extra_name && record->extra != (other ? other->extra : 0)) {
        if (c->text.size > 0) {
            put_text(&c->text, ", ");
        }
        put_text(&c->text, record->extra_name);
        put_char(&c->text, ' ');
        put_decimal(&c->text, record->extra);
    }
    return take_text(c);
}

static uint64_t distance(uint64_t a, uint64_t b)
{
    return a > b ? a - b : b - a;
}

static record_row record_row_of(collector *c, const pgoref_change *change)
{
    const pgoref_record *a = change->record_before;
    const pgoref_record *b = change->record_after;
    record_row row = {.before = a ? a->count : 0, .after = b ? b->count : 0};
    row.function = name_for_row(&c->names, change->after.name);
    row.site = site_of(c, b ? b : a);
    row.was = state_of(c, a, b);
    row.now = state_of(c, b, a);
    return row;
}

static void collect(void *context, const pgoref_change *change)
{
    collector *c = context;
    pgoref_buffer *rows = &c->rows[change->kind];
    const pgoref_function before = change->before;
    const pgoref_function after = change->after;
    if (change->record_before || change->record_after) { /* the kind is PGOREF_RECORD_CHANGED */
        const record_row row = record_row_of(c, change);
        buffer_append(rows, &row, sizeof row);
    } else if (change->kind == PGOREF_FUNCTION_RENUMBERED) {
        const renumbered_row row = {distance(before.weight, after.weight), before.name, after.name};
        buffer_append(rows, &row, sizeof row);
    } else {
        const pgoref_function only = change->kind == PGOREF_FUNCTION_ADDED ? after : before;
        buffer_append(rows, &(function_row){only.weight, only.name}, sizeof(function_row));
    }
}

static uint64_t function_change(const void *row)
{
    return ((const function_row *)row)->weight;
}

static uint64_t renumbered_change(const void *row)
{
    return ((const renumbered_row *)row)->change;
}

static uint64_t record_change(const void *row)
{
    const record_row *changed = row;
    return distance(changed->before, changed->after);
}

/* Moves a table's rows into the arena, counts them in `found`, and returns those to show. */
static const void *rows_to_show(const arguments *args, collector *c, pgoref_change_kind kind,
                                difference *found, size_t *count)
{
    static const struct {
        size_t row_size;
        uint64_t (*change)(const void *row);
    } tables[TABLES] = {[PGOREF_FUNCTION_ADDED] = {sizeof(function_row), function_change},
                        [PGOREF_FUNCTION_REMOVED] = {sizeof(function_row), function_change},
                        [PGOREF_FUNCTION_RENUMBERED] = {sizeof(renumbered_row), renumbered_change},
                        [PGOREF_RECORD_CHANGED] = {sizeof(record_row), record_change}};
    const void *rows = arena_keep_items(c->memory, &c->rows[kind], tables[kind].row_size, count);
    found->totals[kind] = *count;
    const bool has_top = option_value(args, &option_top) != NULL;
    if (has_top || (is_for_a_screen(args) && *count > c->top)) {
        rows =
            best_rows(rows, count, tables[kind].row_size, tables[kind].change, c->top, c->memory);
    }
    if (!has_top) {
        found->more_rows_if_piped += found->totals[kind] - *count;
    }
    return rows;
}

static int compare(const arguments *args, pgoref_reader *const readers[2], collector *c)
{
    const pgoref_traits *a = pgoref_reader_traits(readers[0]);
    const pgoref_traits *b = pgoref_reader_traits(readers[1]);
    if (strcmp(a->reader_name, b->reader_name) != 0) {
        return tool_error("%s is %s and %s is %s; they must be of one format", a->file_name,
                          a->reader_name, b->file_name, b->reader_name);
    }
    difference found = {0};
    pgoref_status status = pgoref_diff(readers[0], readers[1], collect, c, &found.overlap);
    found.added.items = rows_to_show(args, c, PGOREF_FUNCTION_ADDED, &found, &found.added.count);
    found.removed.items =
        rows_to_show(args, c, PGOREF_FUNCTION_REMOVED, &found, &found.removed.count);
    found.renumbered.items =
        rows_to_show(args, c, PGOREF_FUNCTION_RENUMBERED, &found, &found.renumbered.count);
    found.changed.items =
        rows_to_show(args, c, PGOREF_RECORD_CHANGED, &found, &found.changed.count);
    status = first_failure(status, first_failure(c->text.status, args->memory->status));
    pgoref_buffer_free(&c->text);
    if (status != PGOREF_OK) {
        return exit_code(status);
    }
    int code = EXIT_OK;
    for (size_t i = 0; i < TABLES; i++) {
        if (found.totals[i] > 0) {
            code = EXIT_FINDING;
        }
    }
    return print_report(args, &difference_type, &found, code);
}

static int run(const arguments *args)
{
    if (strcmp(args->operands[0], "-") == 0 && strcmp(args->operands[1], "-") == 0) {
        return usage_error(args, "cannot take both profiles from standard input");
    }
    uint64_t top = ROWS_ON_A_SCREEN;
    if (!option_number(args, &option_top, 0, UINT32_MAX, &top)) {
        return EXIT_ERROR;
    }
    pgoref_buffer contents[2] = {{0}};
    pgoref_reader *readers[2] = {NULL};
    int code = EXIT_OK;
    for (size_t i = 0; i < 2 && code == EXIT_OK; i++) {
        pgoref_input input;
        code = read_profile(args, args->operands[i], &contents[i], &input);
        if (code == EXIT_OK) {
            code = exit_code(pgoref_reader_open(&input, &readers[i]));
        }
    }
    if (code == EXIT_OK) {
        const uint64_t size = (uint64_t)contents[0].size + contents[1].size;
        collector c = {.memory = args->memory,
                       .top = (size_t)top,
                       .names = {.memory = args->memory, .input_size = size}};
        code = compare(args, readers, &c);
        finish_long_names(&c.names, args->settings.reporter);
    }
    for (size_t i = 0; i < 2; i++) {
        pgoref_reader_close(readers[i]);
        pgoref_buffer_free(&contents[i]);
    }
    return code;
}

const command diff_command = {
    .name = "diff",
    .usage = "[OPTION...] A B",
    .summary = "Compare two profiles by meaning, and give their overlap.",
    .details =
        "Order and spelling do not count, and functions that a rebuild renumbered are paired. The\n"
        "overlap is the sum, over all records, of the lesser of their two shares of the weight.\n"
        "With --top, each table has its largest changes. Exits 1 if the profiles differ.\n\n"
        "Examples:\n"
        "  pgoref diff app.ap app.ap\n",
    .options =
        (const option_spec *const[]){&option_top, &option_json, &option_format, &option_dialect,
                                     &option_abc, &option_salvage, &option_tables, NULL},
    .least_operands = 2,
    .most_operands = 2,
    .takes_any_dialect = true,
    .run = run,
};
