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

static const json_member function_members[] = {
    JSON_MEMBER(function_row, count, json_u64, JSON_REQUIRED),
    JSON_MEMBER(function_row, share, json_share, JSON_REQUIRED),
    JSON_MEMBER(function_row, entries, json_u64, JSON_QUIET),
    JSON_MEMBER(function_row, records, json_u64, JSON_REQUIRED),
    JSON_MEMBER(function_row, function, json_bytes, JSON_REQUIRED),
};
static const json_type function_type = {JSON_OBJECT_OF(function_row, function_members),
                                        .one_line = true};
static const json_type functions_type = {JSON_LIST_OF(function_type)};

static const json_member call_members[] = {
    JSON_MEMBER(call_row, count, json_u64, JSON_REQUIRED),
    JSON_MEMBER(call_row, caller, json_bytes, JSON_REQUIRED),
    JSON_MEMBER(call_row, callee, json_bytes, JSON_REQUIRED),
};
static const json_type call_type = {JSON_OBJECT_OF(call_row, call_members), .one_line = true};
static const json_type calls_type = {JSON_LIST_OF(call_type)};

static const json_member summary_members[] = {
    JSON_MEMBER(summary, no_lbr, json_bool, JSON_REQUIRED),
    JSON_MEMBER(summary, events, json_texts, JSON_REQUIRED),
    JSON_MEMBER(summary, bolted, json_bool, JSON_REQUIRED),
    JSON_MEMBER(summary, functions, json_u64, JSON_REQUIRED),
    JSON_MEMBER_AS("branches", summary, records[FDATA_BRANCH], json_u64, JSON_REQUIRED),
    JSON_MEMBER_AS("samples", summary, records[FDATA_SAMPLE], json_u64, JSON_REQUIRED),
    JSON_MEMBER_AS("memory_records", summary, records[FDATA_MEMORY], json_u64, JSON_REQUIRED),
    JSON_MEMBER_AS("records_in_no_function", summary, strays, json_u64, JSON_QUIET),
    JSON_MEMBER(summary, total_count, json_u64, JSON_REQUIRED),
    JSON_MEMBER(summary, mispredicts, json_u64, JSON_REQUIRED),
    JSON_MEMBER(summary, hottest_functions, functions_type, JSON_REQUIRED),
    JSON_MEMBER(summary, hottest_calls, calls_type, JSON_REQUIRED),
};
static const json_type summary_type = {JSON_OBJECT_OF(summary, summary_members), .format = "fdata"};

/* Rows that start with their count, by key. */
typedef struct {
    size_t row_size;
    names keys;
    pgoref_buffer rows;
} table;

/* Zeros if it is new, and valid until the next call. NULL without memory. */
static void *row_for(table *t, pgoref_bytes key)
{
    const size_t number = names_add(&t->keys, key);
    if (number == t->rows.size / t->row_size) {
        put_repeated(&t->rows, 0, t->row_size);
    }
    return number < t->rows.size / t->row_size ? t->rows.data + number * t->row_size : NULL;
}

/* Copies the first rows by count, and frees the table. */
static void *keep_hottest(table *t, size_t top, arena *memory, json_list *list)
{
    ranking best = {.limit = top};
    for (size_t at = 0; at < t->rows.size; at += t->row_size) {
        ranking_offer(&best, *(const uint64_t *)json_at(t->rows.data, at), at);
    }
    const size_t count = ranking_finish(&best);
    uint8_t *rows = arena_allocate(memory, count, t->row_size);
    for (size_t i = 0; rows && i < count; i++) {
        memcpy(rows + i * t->row_size,
               json_at(t->rows.data, (size_t)BUFFER_ITEMS(&best.kept, ranked)[i].item),
               t->row_size);
    }
    *list = (json_list){rows, rows ? count : 0};
    memory->status = first_failure(first_failure(memory->status, best.kept.status),
                                   first_failure(t->keys.status, t->rows.status));
    pgoref_buffer_free(&best.kept);
    pgoref_buffer_free(&t->rows);
    names_free(&t->keys);
    return rows;
}

static void count_record(const fdata_parser *p, table *functions, table *calls,
                         pgoref_buffer *scratch)
{
    const fdata_record *record = &p->record;
    const uint64_t weight = fdata_weight(record->count);
    function_row *row = row_for(functions, fdata_owner(p)->name);
    if (row) {
        row->function = fdata_owner(p)->name;
        row->count = saturating_add(row->count, weight);
        row->records++;
    }
    const bool is_entry = record->to.offset == 0;
    if (!fdata_has_callee(p) || (!is_entry && bytes_equal(record->from.name, record->to.name))) {
        return;
    }
    row = row_for(functions, record->to.name);
    if (row) {
        row->function = record->to.name;
        row->entries = saturating_add(row->entries, is_entry ? weight : 0);
    }
    scratch->size = 0;
    put_bytes(scratch, record->from.name);
    put_char(scratch, ' ');
    put_bytes(scratch, record->to.name);
    call_row *call = is_entry ? row_for(calls, buffer_bytes(scratch)) : NULL;
    if (call) {
        *call = (call_row){saturating_add(call->count, weight), record->from.name, record->to.name};
    }
}

static pgoref_status summarise(const pgoref_input *input, size_t top, arena *memory, void *result)
{
    summary *s = result;
    table functions = {.row_size = sizeof(function_row), .keys.borrows = true};
    table calls = {.row_size = sizeof(call_row)};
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
    s->functions = names_count(&functions.keys);

    function_row *hot = keep_hottest(&functions, top, memory, &s->hottest_functions);
    for (size_t i = 0; i < s->hottest_functions.count; i++) {
        hot[i].function = arena_copy(memory, fdata_unescape(hot[i].function, &scratch));
        hot[i].share = share_of((double)hot[i].count, (double)s->total_count);
    }
    call_row *call = keep_hottest(&calls, top, memory, &s->hottest_calls);
    for (size_t i = 0; i < s->hottest_calls.count; i++) {
        call[i].caller = arena_copy(memory, fdata_unescape(call[i].caller, &scratch));
        call[i].callee = arena_copy(memory, fdata_unescape(call[i].callee, &scratch));
    }
    const pgoref_status status = first_failure(scratch.status, p.status);
    pgoref_buffer_free(&scratch);
    return first_failure(memory->status, status);
}

const summariser fdata_summariser = {.type = &summary_type, .summarise = summarise};
