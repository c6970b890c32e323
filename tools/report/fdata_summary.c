/* What `show` says of an .fdata file. */
#include "ranking.h"
#include "summary.h"

#include <pgoref/content/fdata.h>
#include <pgoref/support/names.h>
#include <pgoref/support/number.h>

typedef struct {
    uint64_t count;
    double share;
    uint64_t entries, records;
    pgoref_bytes function;
} function_row;

typedef struct {
    uint64_t count;
    pgoref_bytes caller, callee;
} call_row;

typedef struct {
    bool no_lbr, bolted;
    bytes_list events;
    uint64_t records[FDATA_TYPES];
    uint64_t unowned_records, functions, total_count, mispredicts;
    LIST_OF(function_row) hottest_functions;
    LIST_OF(call_row) hottest_calls;
} summary;

#define MODEL_OWNER function_row
DESCRIBE_TABLE(functions, COUNTER(count), SHARE("share", share),
               MODEL_MEMBER(entries, model_u64, OMIT_DEFAULT), COUNTER(records),
               MODEL_MEMBER(function, model_bytes, REQUIRED));
#undef MODEL_OWNER

#define MODEL_OWNER call_row
DESCRIBE_TABLE(calls, COUNTER(count), MODEL_MEMBER(caller, model_bytes, REQUIRED),
               MODEL_MEMBER(callee, model_bytes, REQUIRED));
#undef MODEL_OWNER

#define MODEL_OWNER summary
static const model_member summary_members[] = {
    MODEL_MEMBER(no_lbr, model_bool, REQUIRED),
    MODEL_LIST_MEMBER(events, model_texts, REQUIRED),
    MODEL_MEMBER(bolted, model_bool, REQUIRED),
    COUNTER(functions),
    MODEL_MEMBER_AS("branches", records[FDATA_BRANCH], model_u64, REQUIRED),
    MODEL_MEMBER_AS("samples", records[FDATA_SAMPLE], model_u64, REQUIRED),
    MODEL_MEMBER_AS("memory_records", records[FDATA_MEMORY], model_u64, REQUIRED),
    MODEL_MEMBER_AS("symbols", records[FDATA_LISTED], model_u64, OMIT_DEFAULT),
    MODEL_MEMBER_AS("records_in_no_function", unowned_records, model_u64, OMIT_DEFAULT),
    COUNTER(total_count),
    COUNTER(mispredicts),
    MODEL_LIST_MEMBER(hottest_functions, functions_table, REQUIRED),
    MODEL_LIST_MEMBER(hottest_calls, calls_table, REQUIRED),
};
static DESCRIBE_OBJECT(summary_type, summary_members, MODEL_INDENTED, .format = "fdata");
#undef MODEL_OWNER

/* Both function_row and call_row start with their count. */
static uint64_t count_of(const void *row)
{
    return *(const uint64_t *)row;
}

/* Returns the `top` rows with the highest counts, and frees `rows`. */
static void *keep_hottest(names *rows, size_t row_size, size_t top, arena *memory, size_t *count)
{
    *count = rows->values.size / row_size;
    void *best = best_rows(rows->values.data, count, row_size, count_of, top, memory);
    memory->status = first_failure(memory->status, rows->status);
    names_free(rows);
    return best;
}

typedef struct {
    summary *totals;
    names functions; /* each with a function_row */
    names calls;     /* "CALLER CALLEE", each with a call_row */
    pgoref_buffer scratch;
} counter;

/* Returns the function's row, which is added if it is new. NULL if memory ran out. */
static function_row *row_of(counter *c, pgoref_bytes function)
{
    function_row *row =
        NAMES_VALUE(&c->functions, function_row, names_add(&c->functions, function));
    if (row) {
        row->function = function;
    }
    return row;
}

static void count_call(counter *c, const fdata_record *record, function_row *callee)
{
    const uint64_t weight = fdata_weight(record->count);
    callee->entries = saturating_add(callee->entries, weight);
    buffer_clear(&c->scratch);
    put_bytes(&c->scratch, record->from.name);
    put_char(&c->scratch, ' ');
    put_bytes(&c->scratch, record->to.name);
    call_row *call =
        NAMES_VALUE(&c->calls, call_row, names_add(&c->calls, buffer_bytes(&c->scratch)));
    if (call) {
        *call = (call_row){saturating_add(call->count, weight), record->from.name, record->to.name};
    }
}

static void count_record(void *context, fdata_type type, const fdata_record *record)
{
    counter *c = context;
    summary *s = c->totals;
    const uint64_t weight = fdata_weight(record->count);
    s->records[type]++;
    s->total_count = saturating_add(s->total_count, weight);
    s->mispredicts = saturating_add(s->mispredicts, fdata_weight(record->mispredicts));

    const fdata_location *owner = fdata_owner(type, record);
    if (!owner) {
        s->unowned_records++;
        return;
    }
    function_row *row = row_of(c, owner->name);
    if (row) {
        row->count = saturating_add(row->count, weight);
        row->records++;
    }
    const bool is_entry = record->to.offset == 0;
    if (!fdata_has_callee(type, record) ||
        (!is_entry && bytes_equal(record->from.name, record->to.name))) {
        return;
    }
    function_row *callee = row_of(c, record->to.name);
    if (callee && is_entry) {
        count_call(c, record, callee);
    }
}

static pgoref_bytes keep_unescaped(counter *c, pgoref_bytes name, arena *memory)
{
    return arena_copy(memory, pgoref_fdata_unescape(name, &c->scratch));
}

static pgoref_status summarise(const pgoref_input *input, size_t top, arena *memory, void *result)
{
    summary *s = result;
    counter c = {.totals = s, .functions.borrows = true};
    fdata_profile header;
    pgoref_status status = pgoref_fdata_parse(input, count_record, &c, memory, &header);
    s->no_lbr = header.no_lbr;
    s->bolted = header.bolted;
    s->events = header.events;
    s->functions = names_count(&c.functions);

    function_row *hot =
        keep_hottest(&c.functions, sizeof *hot, top, memory, &s->hottest_functions.count);
    s->hottest_functions.items = hot;
    for (size_t i = 0; i < s->hottest_functions.count; i++) {
        if (!header.lists_symbols) {
            hot[i].function = keep_unescaped(&c, hot[i].function, memory);
        }
        hot[i].share = share_of((double)hot[i].count, (double)s->total_count);
    }
    call_row *calls = keep_hottest(&c.calls, sizeof *calls, top, memory, &s->hottest_calls.count);
    s->hottest_calls.items = calls;
    for (size_t i = 0; i < s->hottest_calls.count; i++) {
        calls[i].caller = keep_unescaped(&c, calls[i].caller, memory);
        calls[i].callee = keep_unescaped(&c, calls[i].callee, memory);
    }
    status = first_failure(c.scratch.status, status);
    pgoref_buffer_free(&c.scratch);
    return first_failure(memory->status, status);
}

const summariser fdata_summariser = {.type = &summary_type, .summarise = summarise};
