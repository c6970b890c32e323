/* Comparing paired functions, record by record, one function at a time. */
#include "pair.h"

#include <pgoref/diff.h>
#include <pgoref/support/names.h>
#include <pgoref/support/number.h>

enum { BEFORE, AFTER };

typedef struct {
    pgoref_reader *readers[2];
    size_t *partners[2];
    double weights[2];
    bool has_renumbering;
    pgoref_change_visitor *visit;
    void *context;
    double overlap;
    names texts; /* one copy of each target and detail, as they repeat often */
    size_t side; /* being read */
    pgoref_buffer records[2];
} comparison;

/* Returns a copy of the text that lasts as long as the comparison. */
static pgoref_bytes intern(comparison *c, pgoref_bytes text)
{
    if (text.size == 0) {
        return (pgoref_bytes){0};
    }
    const uint32_t number = names_add(&c->texts, text);
    return number != NO_NAME ? names_at(&c->texts, number) : (pgoref_bytes){0};
}

/* Returns the new name of a renumbered target, so that both sides use the same name. */
static pgoref_bytes current_name(const comparison *c, pgoref_bytes target)
{
    if (!c->has_renumbering || c->side != BEFORE) {
        return target;
    }
    const size_t function = reader_function_named(c->readers[BEFORE], target);
    if (function == SIZE_MAX || c->partners[BEFORE][function] == UNPAIRED) {
        return target;
    }
    return pgoref_reader_function(c->readers[AFTER], c->partners[BEFORE][function]).name;
}

static void keep_record(void *context, size_t function, const pgoref_record *record)
{
    comparison *c = context;
    (void)function;
    pgoref_record copy = *record;
    copy.target = intern(c, current_name(c, record->target));
    copy.detail = intern(c, record->detail);
    buffer_append(&c->records[c->side], &copy, sizeof copy);
}

static int compare_sites(const pgoref_record *a, const pgoref_record *b)
{
    int order = COMPARE(a->offset, b->offset);
    if (order == 0 && a->kind != b->kind) {
        order = strcmp(a->kind, b->kind);
    }
    if (order == 0) {
        order = bytes_compare(a->target, b->target);
    }
    if (order == 0) {
        order = COMPARE(a->target_offset, b->target_offset);
    }
    return order;
}

static int compare_records(const void *left, const void *right)
{
    const pgoref_record *a = left;
    const pgoref_record *b = right;
    const int order = compare_sites(a, b);
    if (order != 0) {
        return order;
    }
    return bytes_compare(a->detail, b->detail);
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

/* Reads a function's records into `c->records[side]`. SIZE_MAX reads those of no function. */
static pgoref_status read_side(comparison *c, size_t side, size_t function)
{
    c->side = side;
    buffer_clear(&c->records[side]);
    pgoref_status status;
    if (function == SIZE_MAX) {
        status = pgoref_reader_read_facts(c->readers[side], keep_record, c);
    } else {
        status = pgoref_reader_read(c->readers[side], function, keep_record, c);
    }
    return first_failure(status, first_failure(c->texts.status, c->records[side].status));
}

static pgoref_status compare_functions(comparison *c, const size_t functions[2],
                                       pgoref_change change)
{
    size_t counts[2];
    for (size_t side = BEFORE; side <= AFTER; side++) {
        const pgoref_status status = read_side(c, side, functions[side]);
        if (status != PGOREF_OK) {
            return status;
        }
        counts[side] = sort_and_combine(&c->records[side]);
    }
    const pgoref_record *a = BUFFER_ITEMS(&c->records[BEFORE], pgoref_record);
    const pgoref_record *b = BUFFER_ITEMS(&c->records[AFTER], pgoref_record);
    change.kind = PGOREF_RECORD_CHANGED;
    for (size_t i = 0, j = 0; i < counts[BEFORE] || j < counts[AFTER];) {
        int order;
        if (i == counts[BEFORE]) {
            order = 1;
        } else if (j == counts[AFTER]) {
            order = -1;
        } else {
            order = compare_sites(&a[i], &b[j]);
        }
        change.record_before = NULL;
        change.record_after = NULL;
        if (order <= 0) {
            change.record_before = &a[i++];
        }
        if (order >= 0) {
            change.record_after = &b[j++];
        }
        compare_pair(c, &change);
    }
    return PGOREF_OK;
}

static pgoref_status sum_weights(comparison *c, size_t side)
{
    for (size_t i = 0; i < pgoref_reader_function_count(c->readers[side]); i++) {
        const uint64_t weight = pgoref_reader_function(c->readers[side], i).weight;
        if (weight < UINT64_MAX) {
            c->weights[side] += (double)weight;
            continue;
        }
        /* The shares must add up to 1, so sum the records as they will be compared. */
        const pgoref_status status = read_side(c, side, i);
        if (status != PGOREF_OK) {
            return status;
        }
        const size_t count = sort_and_combine(&c->records[side]);
        for (size_t k = 0; k < count; k++) {
            c->weights[side] += (double)BUFFER_ITEMS(&c->records[side], pgoref_record)[k].count;
        }
    }
    return PGOREF_OK;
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
    c->overlap = 0; /* records of no function do not count towards the overlap */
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
        status = sum_weights(&c, BEFORE);
    }
    if (status == PGOREF_OK) {
        status = sum_weights(&c, AFTER);
    }
    if (status == PGOREF_OK) {
        status = compare_all(&c);
    }
    if (status != PGOREF_OK) {
        *overlap = 0;
    } else if (c.weights[BEFORE] + c.weights[AFTER] == 0 || c.overlap > 1 - 1e-9) {
        *overlap = 1; /* rounding must not leave equal profiles just below 1 */
    } else {
        *overlap = c.overlap;
    }
    pgoref_buffer_free(&c.records[BEFORE]);
    pgoref_buffer_free(&c.records[AFTER]);
    names_free(&c.texts);
    arena_free(&memory);
    return status;
}
