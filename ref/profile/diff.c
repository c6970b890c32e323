/* Comparing paired functions, record by record, one function at a time. */
#include "pair.h"

#include <pgoref/support/names.h>
#include <pgoref/support/number.h>

#include <pgoref/diff.h>

enum { BEFORE, AFTER };

typedef struct {
    pgoref_reader *readers[2];
    size_t *partners[2];
    double weights[2];
    bool has_renumbering;
    pgoref_change_visitor *visit;
    void *context;
    double overlap;
    names texts; /* of the records: few, and much repeated */
    size_t side; /* being read */
    pgoref_buffer records[2];
} comparison;

static pgoref_bytes kept(comparison *c, pgoref_bytes text)
{
    const uint32_t number = text.size > 0 ? names_add(&c->texts, text) : NO_NAME;
    return number != NO_NAME ? names_at(&c->texts, number) : (pgoref_bytes){0};
}

/* A target that was renumbered goes by its new name on both sides. */
static pgoref_bytes current_name(const comparison *c, pgoref_bytes target)
{
    const size_t function = c->has_renumbering && c->side == BEFORE
                                ? reader_function_named(c->readers[BEFORE], target)
                                : SIZE_MAX;
    const size_t partner = function != SIZE_MAX ? c->partners[BEFORE][function] : UNPAIRED;
    return partner != UNPAIRED ? pgoref_reader_function(c->readers[AFTER], partner).name : target;
}

static void keep_record(void *context, size_t function, const pgoref_record *record)
{
    comparison *c = context;
    (void)function;
    pgoref_record copy = *record;
    copy.target = kept(c, current_name(c, record->target));
    copy.detail = kept(c, record->detail);
    buffer_append(&c->records[c->side], &copy, sizeof copy);
}

static int compare_sites(const pgoref_record *a, const pgoref_record *b)
{
    int order = COMPARE(a->offset, b->offset);
    order = order != 0 || a->kind == b->kind ? order : strcmp(a->kind, b->kind);
    order = order != 0 ? order : bytes_compare(a->target, b->target);
    return order != 0 ? order : COMPARE(a->target_offset, b->target_offset);
}

static int compare_records(const void *left, const void *right)
{
    const pgoref_record *a = left;
    const pgoref_record *b = right;
    const int order = compare_sites(a, b);
    return order != 0 ? order : bytes_compare(a->detail, b->detail);
}

/* Sorts, and adds up the records that differ only in their numbers. Returns how many are left. */
static size_t sort_and_combine(pgoref_buffer *buffer)
{
    buffer_sort(buffer, sizeof(pgoref_record), compare_records);
    pgoref_record *records = BUFFER_ITEMS(buffer, pgoref_record);
    size_t count = 0;
    for (size_t i = 0; i < BUFFER_COUNT(buffer, pgoref_record); i++) {
        if (count > 0 && compare_records(&records[count - 1], &records[i]) == 0) {
            records[count - 1].count = saturating_add(records[count - 1].count, records[i].count);
            records[count - 1].extra = saturating_add(records[count - 1].extra, records[i].extra);
        } else {
            records[count++] = records[i];
        }
    }
    return count;
}

static void compare_pair(comparison *c, pgoref_change *change)
{
    const pgoref_record *a = change->record_before;
    const pgoref_record *b = change->record_after;
    if (a && b) {
        const double share_a = share_of((double)a->count, c->weights[BEFORE]);
        const double share_b = share_of((double)b->count, c->weights[AFTER]);
        c->overlap += share_a < share_b ? share_a : share_b;
    }
    if (!a || !b || a->count != b->count || a->extra != b->extra ||
        !bytes_equal(a->detail, b->detail)) {
        c->visit(c->context, change);
    }
}

/* SIZE_MAX for both stands for the facts. */
static pgoref_status compare_functions(comparison *c, const size_t functions[2],
                                       pgoref_change change)
{
    size_t counts[2];
    for (c->side = BEFORE; c->side <= AFTER; c->side++) {
        pgoref_reader *reader = c->readers[c->side];
        c->records[c->side].size = 0;
        pgoref_status status = functions[c->side] == SIZE_MAX
                                   ? pgoref_reader_read_facts(reader, keep_record, c)
                                   : pgoref_reader_read(reader, functions[c->side], keep_record, c);
        status = first_failure(status, first_failure(c->texts.status, c->records[c->side].status));
        if (status != PGOREF_OK) {
            return status;
        }
        counts[c->side] = sort_and_combine(&c->records[c->side]);
    }
    const pgoref_record *a = BUFFER_ITEMS(&c->records[BEFORE], pgoref_record);
    const pgoref_record *b = BUFFER_ITEMS(&c->records[AFTER], pgoref_record);
    change.kind = PGOREF_RECORD_CHANGED;
    for (size_t i = 0, j = 0; i < counts[BEFORE] || j < counts[AFTER];) {
        const int order = i == counts[BEFORE]  ? 1
                          : j == counts[AFTER] ? -1
                                               : compare_sites(&a[i], &b[j]);
        change.record_before = order <= 0 ? &a[i++] : NULL;
        change.record_after = order >= 0 ? &b[j++] : NULL;
        compare_pair(c, &change);
    }
    return PGOREF_OK;
}

static void add_weight(void *context, size_t function, const pgoref_record *record)
{
    (void)function;
    *(double *)context += (double)record->count;
}

static pgoref_status weigh(pgoref_reader *reader, double *total)
{
    pgoref_status status = PGOREF_OK;
    for (size_t i = 0; status == PGOREF_OK && i < pgoref_reader_function_count(reader); i++) {
        const uint64_t weight = pgoref_reader_function(reader, i).weight;
        /* A saturated sum would make the shares add up to more than 1. */
        status =
            weight == UINT64_MAX ? pgoref_reader_read(reader, i, add_weight, total) : PGOREF_OK;
        *total += weight == UINT64_MAX ? 0 : (double)weight;
    }
    return status;
}

static pgoref_change change_of(const comparison *c, size_t function)
{
    const size_t partner = c->partners[BEFORE][function];
    pgoref_change change = {PGOREF_FUNCTION_REMOVED,
                            .before = pgoref_reader_function(c->readers[BEFORE], function)};
    if (partner != UNPAIRED) {
        change.after = pgoref_reader_function(c->readers[AFTER], partner);
        change.kind = bytes_equal(change.before.name, change.after.name)
                          ? PGOREF_RECORD_CHANGED
                          : PGOREF_FUNCTION_RENUMBERED;
    }
    return change;
}

static pgoref_status compare_all(comparison *c)
{
    const size_t count = pgoref_reader_function_count(c->readers[BEFORE]);
    for (size_t i = 0; i < count; i++) {
        const pgoref_change change = change_of(c, i);
        c->has_renumbering |= change.kind == PGOREF_FUNCTION_RENUMBERED;
        if (change.kind != PGOREF_RECORD_CHANGED) {
            c->visit(c->context, &change);
        }
    }
    for (size_t i = 0; i < pgoref_reader_function_count(c->readers[AFTER]); i++) {
        if (c->partners[AFTER][i] == UNPAIRED) {
            c->visit(c->context,
                     &(pgoref_change){PGOREF_FUNCTION_ADDED,
                                      .after = pgoref_reader_function(c->readers[AFTER], i)});
        }
    }
    pgoref_status status = compare_functions(c, (size_t[]){SIZE_MAX, SIZE_MAX}, (pgoref_change){0});
    c->overlap = 0; /* facts have no part in the weight */
    for (size_t i = 0; status == PGOREF_OK && i < count; i++) {
        if (c->partners[BEFORE][i] != UNPAIRED) {
            status = compare_functions(c, (size_t[]){i, c->partners[BEFORE][i]}, change_of(c, i));
        }
    }
    return status;
}

pgoref_status pgoref_diff(pgoref_reader *before, pgoref_reader *after, pgoref_change_visitor *visit,
                          void *context, double *overlap)
{
    arena memory = {0};
    comparison c = {.readers = {before, after}, .visit = visit, .context = context};
    pgoref_status status = pair_functions(c.readers, &memory, c.partners);
    if (status == PGOREF_OK) {
        status = weigh(before, &c.weights[BEFORE]);
    }
    if (status == PGOREF_OK) {
        status = weigh(after, &c.weights[AFTER]);
    }
    if (status == PGOREF_OK) {
        status = compare_all(&c);
    }
    /* Rounding must not leave equal profiles just short of 1. */
    *overlap = c.weights[BEFORE] + c.weights[AFTER] == 0 || c.overlap > 1 - 1e-9 ? 1 : c.overlap;
    if (status != PGOREF_OK) {
        *overlap = 0;
    }
    pgoref_buffer_free(&c.records[BEFORE]);
    pgoref_buffer_free(&c.records[AFTER]);
    names_free(&c.texts);
    arena_free(&memory);
    return status;
}
