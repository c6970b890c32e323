/* `pgoref diff`: compares two profiles by meaning. */
#include "cli/input.h"
#include "cli/report.h"
#include "report/ranking.h"
#include "report/summary.h"

#include <pgoref/diff.h>
#include <pgoref/support/number.h>

enum { TABLES = PGOREF_RECORD_CHANGED + 1 };

enum { ROWS_ON_A_SCREEN = 5 };

/* All tables use this row type. Each shows only some of the members. */
typedef struct {
    uint64_t before, after;
    pgoref_bytes function, old_name, site, was, now;
} row;

typedef LIST_OF(row) rows;

typedef struct {
    double overlap;
    uint64_t totals[TABLES], more_rows_if_piped;
    rows tables[TABLES];
} difference;

#define MODEL_OWNER row
#define TEXT(field) MODEL_MEMBER(field, model_bytes, OMIT_DEFAULT)
#define COUNT(key, field) MODEL_MEMBER_AS(key, field, model_u64, REQUIRED)
DESCRIBE_TABLE(added, COUNT("weight", after), TEXT(function));
DESCRIBE_TABLE(removed, COUNT("weight", before), TEXT(function));
DESCRIBE_TABLE(renumbered, TEXT(old_name), TEXT(function));
DESCRIBE_TABLE(changed, COUNT("before", before), COUNT("after", after), TEXT(was), TEXT(now),
               TEXT(function), TEXT(site));
#undef MODEL_OWNER

#define TOTAL(key, kind) COUNT(key, totals[kind])
#define TABLE(name, kind) MODEL_LIST_MEMBER_AS(#name, tables[kind], name##_table, REQUIRED)
#define MODEL_OWNER difference
static const model_member difference_members[] = {
    MODEL_MEMBER(overlap, model_share, REQUIRED),
    TOTAL("functions_added", PGOREF_FUNCTION_ADDED),
    TOTAL("functions_removed", PGOREF_FUNCTION_REMOVED),
    TOTAL("functions_renumbered", PGOREF_FUNCTION_RENUMBERED),
    TOTAL("records_changed", PGOREF_RECORD_CHANGED),
    MODEL_MEMBER(more_rows_if_piped, model_u64, OMIT_DEFAULT),
    TABLE(added, PGOREF_FUNCTION_ADDED),
    TABLE(removed, PGOREF_FUNCTION_REMOVED),
    TABLE(renumbered, PGOREF_FUNCTION_RENUMBERED),
    TABLE(changed, PGOREF_RECORD_CHANGED),
};
static DESCRIBE_OBJECT(difference_type, difference_members, MODEL_INDENTED);
#undef MODEL_OWNER

typedef struct {
    arena *memory;
    pgoref_buffer rows[TABLES];
    pgoref_buffer text;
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

static void collect(void *context, const pgoref_change *change)
{
    collector *c = context;
    const pgoref_record *a = change->record_before;
    const pgoref_record *b = change->record_after;
    row added = {.before = change->before.weight,
                 .after = change->after.weight,
                 .old_name = change->before.name,
                 .function = change->kind == PGOREF_FUNCTION_REMOVED ? change->before.name
                                                                     : change->after.name};
    if (a || b) {
        added.before = a ? a->count : 0;
        added.after = b ? b->count : 0;
        added.site = site_of(c, b ? b : a);
        added.was = state_of(c, a, b);
        added.now = state_of(c, b, a);
    }
    buffer_append(&c->rows[change->kind], &added, sizeof added);
}

static uint64_t change_size(const void *change)
{
    const row *r = change;
    return r->before > r->after ? r->before - r->after : r->after - r->before;
}

static int compare(const arguments *args, pgoref_reader *const readers[2], uint64_t top)
{
    const pgoref_traits *a = pgoref_reader_traits(readers[0]);
    const pgoref_traits *b = pgoref_reader_traits(readers[1]);
    if (strcmp(a->reader_name, b->reader_name) != 0) {
        return tool_error("%s is %s and %s is %s; they must be of one format", a->file_name,
                          a->reader_name, b->file_name, b->reader_name);
    }
    const bool has_top = option_value(args, &option_top) != NULL;
    difference found = {0};
    collector c = {.memory = args->memory};
    pgoref_status status = pgoref_diff(readers[0], readers[1], collect, &c, &found.overlap);
    int code = EXIT_OK;
    for (size_t i = 0; i < TABLES; i++) {
        rows *table = &found.tables[i];
        KEEP_LIST(*table, args->memory, &c.rows[i]);
        found.totals[i] = table->count;
        if (has_top || (is_for_a_screen(args) && table->count > top)) {
            table->items = best_rows(table->items, &table->count, sizeof(row), change_size,
                                     (size_t)top, args->memory);
            if (!has_top) {
                found.more_rows_if_piped += found.totals[i] - table->count;
            }
        }
        if (found.totals[i] > 0) {
            code = EXIT_FINDING;
        }
    }
    status = first_failure(status, first_failure(c.text.status, args->memory->status));
    pgoref_buffer_free(&c.text);
    if (status != PGOREF_OK) {
        return exit_code(status);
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
        code = compare(args, readers, top);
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
