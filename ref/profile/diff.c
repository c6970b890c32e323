/* Comparing paired functions, record by record, one function at a time. */
#include "pair.h"

#include <pgoref/diff.h>
#include <pgoref/support/number.h>
#include <pgoref/support/text.h>

enum { BEFORE, AFTER };

/* Past this size, the copies of texts are dropped between two functions. */
enum { MOST_COPIED = 32 << 10 };

typedef struct {
    pgoref_reader *readers[2];
    uint32_t *partners[2];
    double weights[2];
    bool has_renumbering;
    pgoref_change_visitor *visit;
    void *context;
    double overlap;
    arena texts; /* copies of targets and details */
    size_t copied;
    size_t side; /* being read */
    pgoref_buffer records[2];
    pgoref_buffer sorted[2]; /* of pointers to those records */
} comparison;

/* Returns the text, or a copy, that lasts while its function is compared. */
static inline pgoref_bytes lasting(comparison *c, pgoref_bytes text)
{
    if (bytes_hold(c->readers[c->side]->input.bytes, text)) {
        return text;
    }
    c->copied += text.size;
    return arena_copy(&c->texts, text);
}

/* Returns one name for both sides of a renumbered target. It is the new name, unless that is far
 * longer: many records would then repeat what the old profile spells briefly. */
static pgoref_bytes common_name(const comparison *c, pgoref_bytes target)
{
    if (!c->has_renumbering || (c->side == AFTER && target.size <= LONGEST_REPEATED)) {
        return target;
    }
    const uint32_t function = reader_function_named(c->readers[c->side], target);
    if (function == NO_NAME || c->partners[c->side][function] == UNPAIRED) {
        return target;
    }
    const size_t other = c->side == BEFORE ? AFTER : BEFORE;
    pgoref_bytes both[2];
    both[c->side] = target;
    both[other] = reader_function_name(c->readers[other], c->partners[c->side][function]);
    return both[AFTER].size > both[BEFORE].size + LONGEST_REPEATED ? both[BEFORE] : both[AFTER];
}

static inline int compare_sites(const pgoref_record *a, const pgoref_record *b)
{
    if (a->offset != b->offset) {
        return COMPARE(a->offset, b->offset);
    }
    int order = a->kind == b->kind ? 0 : strcmp(a->kind, b->kind);
    if (order == 0) {
        order = bytes_compare(a->target, b->target);
    }
    return order != 0 ? order : COMPARE(a->target_offset, b->target_offset);
}

static inline bool have_same_values(const pgoref_record *a, const pgoref_record *b)
{
    return a->count == b->count && a->extra == b->extra && bytes_equal(a->detail, b->detail);
}

static int compare_records(const void *left, const void *right)
{
    const pgoref_record *a = *(pgoref_record *const *)left;
    const pgoref_record *b = *(pgoref_record *const *)right;
    const int order = compare_sites(a, b);
    if (order != 0) {
        return order;
    }
    return bytes_compare(a->detail, b->detail);
}

typedef struct {
    pgoref_record **items;
    size_t count;
} record_list;

/* Sorts a side's records, and adds up those that differ only in their numbers. */
static record_list sort_and_combine(comparison *c, size_t side)
{
    const size_t count = BUFFER_COUNT(&c->records[side], pgoref_record);
    buffer_clear(&c->sorted[side]);
    record_list list = {buffer_extend(&c->sorted[side], count * sizeof(pgoref_record *)), 0};
    if (!list.items) {
        return list;
    }
    for (size_t i = 0; i < count; i++) {
        list.items[i] = &BUFFER_ITEMS(&c->records[side], pgoref_record)[i];
    }
    buffer_sort(&c->sorted[side], sizeof(pgoref_record *), compare_records);
    for (size_t i = 0; i < count; i++) {
        if (list.count > 0 && compare_records(&list.items[list.count - 1], &list.items[i]) == 0) {
            pgoref_record *sum = list.items[list.count - 1];
            sum->count = saturating_add(sum->count, list.items[i]->count);
            sum->extra = saturating_add(sum->extra, list.items[i]->extra);
        } else {
            list.items[list.count++] = list.items[i];
        }
    }
    return list;
}

static void add_overlap(comparison *c, uint64_t before, uint64_t after)
{
    const double share_before = share_of((double)before, c->weights[BEFORE]);
    const double share_after = share_of((double)after, c->weights[AFTER]);
    c->overlap += share_before < share_after ? share_before : share_after;
}

static void compare_pair(comparison *c, pgoref_change *change)
{
    const pgoref_record *a = change->record_before;
    const pgoref_record *b = change->record_after;
    if (a && b) {
        add_overlap(c, a->count, b->count);
    }
    if (!a || !b || !have_same_values(a, b)) {
        c->visit(c->context, change);
    }
}

static void keep_record(void *context, size_t function, const pgoref_record *record)
{
    comparison *c = context;
    (void)function;
    pgoref_record *copy = buffer_extend(&c->records[c->side], sizeof *copy);
    if (!copy) {
        return;
    }
    *copy = *record;
    if (record->target.size > 0) {
        copy->target = lasting(c, common_name(c, record->target));
    }
    if (record->detail.size > 0) {
        copy->detail = lasting(c, record->detail);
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

static void compare_lists(comparison *c, record_list a, record_list b, pgoref_change change)
{
    change.kind = PGOREF_RECORD_CHANGED;
    for (size_t i = 0, j = 0; i < a.count || j < b.count;) {
        int order;
        if (i == a.count) {
            order = 1;
        } else if (j == b.count) {
            order = -1;
        } else {
            order = compare_sites(a.items[i], b.items[j]);
        }
        change.record_before = NULL;
        change.record_after = NULL;
        if (order <= 0) {
            change.record_before = a.items[i++];
        }
        if (order >= 0) {
            change.record_after = b.items[j++];
        }
        compare_pair(c, &change);
    }
}

static pgoref_status sorting_status(const comparison *c)
{
    return first_failure(c->sorted[BEFORE].status, c->sorted[AFTER].status);
}

/* True if the format can tell, without reading them, that the functions have the same records. */
static bool are_known_equal(const comparison *c, size_t before, size_t after)
{
    const pgoref_reader *a = c->readers[BEFORE];
    const pgoref_reader *b = c->readers[AFTER];
    if (before == SIZE_MAX || !a->indexer->is_same || a->indexer != b->indexer || a->translate ||
        b->translate) {
        return false;
    }
    const multimap_list first = multimap_at(&a->functions, (uint32_t)before);
    const multimap_list second = multimap_at(&b->functions, (uint32_t)after);
    return first.count == 1 && second.count == 1 &&
           a->indexer->is_same(a->state, first.items[0], b->state, second.items[0]);
}

static pgoref_status read_both(comparison *c, size_t before, size_t after)
{
    if (c->copied > MOST_COPIED) {
        arena_free(&c->texts);
        c->copied = 0;
    }
    const pgoref_status status = read_side(c, BEFORE, before);
    return status != PGOREF_OK ? status : read_side(c, AFTER, after);
}

/* True if both sides have read the same records in the same order, so that none needs sorting. */
static bool have_read_the_same(const comparison *c)
{
    const pgoref_record *a = BUFFER_ITEMS(&c->records[BEFORE], pgoref_record);
    const pgoref_record *b = BUFFER_ITEMS(&c->records[AFTER], pgoref_record);
    bool is_same = c->records[BEFORE].size == c->records[AFTER].size;
    for (size_t i = 0; i < BUFFER_COUNT(&c->records[BEFORE], pgoref_record) && is_same; i++) {
        is_same = have_same_values(&a[i], &b[i]) && compare_sites(&a[i], &b[i]) == 0;
    }
    return is_same;
}

static pgoref_status compare_functions(comparison *c, size_t before, size_t after)
{
    const pgoref_change change = {.before = pgoref_reader_function(c->readers[BEFORE], before),
                                  .after = pgoref_reader_function(c->readers[AFTER], after)};
    /* A saturated weight is not the sum of the records, so their shares are then taken singly. */
    const bool has_exact_weight = change.before.weight < UINT64_MAX;
    bool are_equal = has_exact_weight && are_known_equal(c, before, after);
    if (!are_equal) {
        const pgoref_status status = read_both(c, before, after);
        if (status != PGOREF_OK) {
            return status;
        }
        are_equal = has_exact_weight && have_read_the_same(c);
    }
    if (are_equal) {
        add_overlap(c, change.before.weight, change.after.weight);
        return PGOREF_OK;
    }
    const record_list a = sort_and_combine(c, BEFORE);
    const record_list b = sort_and_combine(c, AFTER);
    if (sorting_status(c) == PGOREF_OK) {
        compare_lists(c, a, b, change);
    }
    return sorting_status(c);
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
        const record_list records = sort_and_combine(c, side);
        for (size_t k = 0; k < records.count; k++) {
            c->weights[side] += (double)records.items[k]->count;
        }
    }
    return sorting_status(c);
}

static pgoref_change change_of(const comparison *c, size_t function)
{
    const uint32_t partner = c->partners[BEFORE][function];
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
    pgoref_status status = compare_functions(c, SIZE_MAX, SIZE_MAX);
    c->overlap = 0; /* records of no function do not count towards the overlap */
    for (size_t i = 0; status == PGOREF_OK && i < count; i++) {
        if (c->partners[BEFORE][i] != UNPAIRED) {
            status = compare_functions(c, i, c->partners[BEFORE][i]);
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
    for (size_t side = BEFORE; side <= AFTER; side++) {
        pgoref_buffer_free(&c.records[side]);
        pgoref_buffer_free(&c.sorted[side]);
    }
    arena_free(&c.texts);
    arena_free(&memory);
    return status;
}
