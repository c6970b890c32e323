/* What `show` says of an .fdata file. */
#include "fdata.h"

#include "support/names.h"
#include "support/number.h"
#include "support/ranking.h"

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
    json_list events;
    uint64_t records[FDATA_TYPES];
    uint64_t strays, functions, total_count, mispredicts;
    json_list hottest_functions, hottest_calls;
} summary;

TABLE_OF(functions, function_row, COUNTER(function_row, count), SHARE("share", function_row, share),
         JSON_MEMBER(function_row, entries, json_u64, JSON_QUIET), COUNTER(function_row, records),
         JSON_MEMBER(function_row, function, json_bytes, JSON_REQUIRED));
TABLE_OF(calls, call_row, COUNTER(call_row, count),
         JSON_MEMBER(call_row, caller, json_bytes, JSON_REQUIRED),
         JSON_MEMBER(call_row, callee, json_bytes, JSON_REQUIRED));

static const json_member summary_members[] = {
    JSON_MEMBER(summary, no_lbr, json_bool, JSON_REQUIRED),
    JSON_MEMBER(summary, events, json_texts, JSON_REQUIRED),
    JSON_MEMBER(summary, bolted, json_bool, JSON_REQUIRED),
    COUNTER(summary, functions),
    JSON_MEMBER_AS("branches", summary, records[FDATA_BRANCH], json_u64, JSON_REQUIRED),
    JSON_MEMBER_AS("samples", summary, records[FDATA_SAMPLE], json_u64, JSON_REQUIRED),
    JSON_MEMBER_AS("memory_records", summary, records[FDATA_MEMORY], json_u64, JSON_REQUIRED),
    JSON_MEMBER_AS("symbols", summary, records[FDATA_LISTED], json_u64, JSON_QUIET),
    JSON_MEMBER_AS("records_in_no_function", summary, strays, json_u64, JSON_QUIET),
    COUNTER(summary, total_count),
    COUNTER(summary, mispredicts),
    JSON_MEMBER(summary, hottest_functions, functions_table, JSON_REQUIRED),
    JSON_MEMBER(summary, hottest_calls, calls_table, JSON_REQUIRED),
};
static const json_type summary_type = {JSON_OBJECT_OF(summary, summary_members), .format = "fdata"};

/* Either kind of row starts with it. */
static uint64_t count_of(const void *row)
{
    return *(const uint64_t *)row;
}

static void *keep_hottest(names *rows, size_t row_size, size_t top, arena *memory, json_list *list)
{
    list->count = rows->values.size / row_size;
    void *best = best_rows(rows->values.data, &list->count, row_size, count_of, top, memory);
    list->items = best;
    memory->status = first_failure(memory->status, rows->status);
    names_free(rows);
    return best;
}

static void count_record(const fdata_parser *p, names *functions, names *calls,
                         pgoref_buffer *scratch)
{
    const fdata_record *record = &p->record;
    const uint64_t weight = fdata_weight(record->count);
    function_row *row =
        NAMES_VALUE(functions, function_row, names_add(functions, fdata_owner(p)->name));
    if (row) {
        row->function = fdata_owner(p)->name;
        row->count = saturating_add(row->count, weight);
        row->records++;
    }
    const bool is_entry = record->to.offset == 0;
    if (!fdata_has_callee(p) || (!is_entry && bytes_equal(record->from.name, record->to.name))) {
        return;
    }
    row = NAMES_VALUE(functions, function_row, names_add(functions, record->to.name));
    if (row) {
        row->function = record->to.name;
        row->entries = saturating_add(row->entries, is_entry ? weight : 0);
    }
    scratch->size = 0;
    put_bytes(scratch, record->from.name);
    put_char(scratch, ' ');
    put_bytes(scratch, record->to.name);
    call_row *call =
        is_entry ? NAMES_VALUE(calls, call_row, names_add(calls, buffer_bytes(scratch))) : NULL;
    if (call) {
        *call = (call_row){saturating_add(call->count, weight), record->from.name, record->to.name};
    }
}

static pgoref_status summarise(const pgoref_input *input, size_t top, arena *memory, void *result)
{
    summary *s = result;
    names functions = {.borrows = true};
    names calls = {0};
    pgoref_buffer scratch = {0};
    fdata_parser p = fdata_start(input);
    while (fdata_next(&p)) {
        s->records[p.type]++;
        s->total_count = saturating_add(s->total_count, fdata_weight(p.record.count));
        s->mispredicts = saturating_add(s->mispredicts, fdata_weight(p.record.mispredicts));
        if (fdata_owner(&p)) {
            count_record(&p, &functions, &calls, &scratch);
        } else {
            s->strays++;
        }
    }
    s->no_lbr = p.no_lbr;
    s->bolted = p.bolted;
    s->events = fdata_list_events(p.events, memory);
    s->functions = names_count(&functions);

    function_row *hot = keep_hottest(&functions, sizeof *hot, top, memory, &s->hottest_functions);
    for (size_t i = 0; i < s->hottest_functions.count; i++) {
        hot[i].function = arena_copy(memory, fdata_symbol(&p, hot[i].function, &scratch));
        hot[i].share = share_of((double)hot[i].count, (double)s->total_count);
    }
    call_row *call = keep_hottest(&calls, sizeof *call, top, memory, &s->hottest_calls);
    for (size_t i = 0; i < s->hottest_calls.count; i++) {
        call[i].caller = arena_copy(memory, fdata_unescape(call[i].caller, &scratch));
        call[i].callee = arena_copy(memory, fdata_unescape(call[i].callee, &scratch));
    }
    const pgoref_status status = first_failure(scratch.status, p.status);
    pgoref_buffer_free(&scratch);
    return first_failure(memory->status, status);
}

const summariser fdata_summariser = {.type = &summary_type, .summarise = summarise};
