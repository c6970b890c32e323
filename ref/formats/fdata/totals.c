#include "totals.h"

#include <pgoref/support/number.h>
#include <stdlib.h>

enum { FEW = 2, FIRST_CAPACITY = 16, ROUND_SIZE = 1 << 15 };

typedef struct {
    union {
        uint32_t few[FEW];
        uint32_t *many;
    };
    uint32_t capacity; /* of `many`; 0 while `few` is enough */
    uint32_t count, sorted_count;
    uint32_t round;  /* the latest to search the group */
    size_t searches; /* since it was sorted */
} group;

/* The sorted ones come first. */
static uint32_t *totals_of(group *g)
{
    return g->capacity > 0 ? g->many : g->few;
}

static group *group_at(const fdata_totals *set, uint32_t number)
{
    return &BUFFER_ITEMS(&set->heads.values, group)[number];
}

/* ---- Sorting a group ---- */

/* Returns the group's totals in the order of their keys, or NULL. */
static const uint32_t *in_order(fdata_totals *set, group *g)
{
    const uint32_t *totals = totals_of(g);
    buffer_clear(&set->texts);
    buffer_clear(&set->order);
    pgoref_bytes *texts = buffer_extend(&set->texts, g->count * sizeof *texts);
    uint32_t *order = buffer_extend(&set->order, g->count * sizeof *order);
    if (!texts || !order) {
        return NULL;
    }
    for (uint32_t i = 0; i < g->count; i++) {
        texts[i] = total_rest(total_at(set, totals[i]));
    }
    if (sort_texts(&set->sorter, texts, g->count, order) != PGOREF_OK) {
        return NULL;
    }
    for (uint32_t i = 0; i < g->count; i++) {
        order[i] = totals[order[i]];
    }
    return order;
}

/* The first total of each key takes the sums of the others. */
static void sort_group(fdata_totals *set, group *g)
{
    const uint32_t *numbers = in_order(set, g);
    if (!numbers) {
        set->status = PGOREF_NO_MEMORY;
        return;
    }
    g->sorted_count = 0;
    fdata_total *first = NULL;
    for (uint32_t i = 0; i < g->count; i++) {
        fdata_total *total = total_at(set, numbers[i]);
        if (first && bytes_equal(total_rest(first), total_rest(total))) {
            add_exactly(&first->mispredicts, total->mispredicts);
            add_exactly(&first->count, total->count);
            first->lines += total->lines;
            total->is_predictable = false;
        } else {
            first = total;
            totals_of(g)[g->sorted_count++] = numbers[i];
        }
    }
    g->count = g->sorted_count;
    g->searches = 0;
}

/* ---- Finding and adding ---- */

/* A group is sorted again only after enough searches, so that many small inputs do not each sort a
 * large group. */
static uint32_t search_group(fdata_totals *set, group *g, pgoref_bytes rest)
{
    if (g->round != set->round && g->count > g->sorted_count &&
        g->searches >= g->sorted_count / 2) {
        sort_group(set, g);
    }
    g->round = set->round;
    g->searches++;
    const uint32_t *totals = totals_of(g);
    uint32_t low = 0;
    uint32_t high = g->sorted_count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        const int order = bytes_compare(rest, total_rest(total_at(set, totals[middle])));
        if (order == 0) {
            return totals[middle];
        }
        if (order < 0) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return NO_TOTAL;
}

static bool make_room_in(group *g)
{
    if (g->count < FEW || g->count < g->capacity) {
        return true;
    }
    const uint32_t capacity = g->capacity > 0 ? 2 * g->capacity : FIRST_CAPACITY;
    uint32_t *many = realloc(g->capacity > 0 ? g->many : NULL, capacity * sizeof *many);
    if (!many) {
        return false;
    }
    if (g->capacity == 0) {
        memcpy(many, g->few, sizeof g->few);
    }
    g->many = many;
    g->capacity = capacity;
    return true;
}

static uint32_t add_total(fdata_totals *set, uint32_t group_number, pgoref_bytes rest)
{
    group *g = group_at(set, group_number);
    const uint32_t number = totals_end(set);
    fdata_total *total = NULL;
    if (total_units(rest.size) < NO_TOTAL - number && make_room_in(g)) {
        total = buffer_extend(&set->entries, total_units(rest.size) * sizeof(uint64_t));
    }
    if (!total) {
        set->status = PGOREF_NO_MEMORY;
        return NO_TOTAL;
    }
    *total =
        (fdata_total){.group = group_number, .successor = NO_TOTAL, .size = (uint32_t)rest.size};
    memcpy(total->rest, rest.data, rest.size);
    totals_of(g)[g->count++] = number;
    if (++set->added == ROUND_SIZE) {
        totals_end_round(set);
    }
    return number;
}

uint32_t totals_find_or_add(fdata_totals *set, pgoref_bytes head, pgoref_bytes rest)
{
    if (set->latest_group >= names_count(&set->heads) ||
        !bytes_equal(names_at(&set->heads, set->latest_group), head)) {
        set->latest_group = names_add(&set->heads, head);
    }
    group *g = NAMES_VALUE(&set->heads, group, set->latest_group);
    if (!g) {
        set->status = PGOREF_NO_MEMORY;
        return NO_TOTAL;
    }
    const uint32_t found = search_group(set, g, rest);
    return found != NO_TOTAL ? found : add_total(set, set->latest_group, rest);
}

/* ---- The result ---- */

const uint32_t *totals_prepare_visit(fdata_totals *set, arena *memory)
{
    size_t largest = 0;
    for (uint32_t i = 0; i < names_count(&set->heads); i++) {
        largest = max_size(largest, group_at(set, i)->count);
    }
    buffer_clear(&set->texts);
    buffer_clear(&set->order);
    if (!buffer_reserve(&set->texts, largest * sizeof(pgoref_bytes)) ||
        !buffer_reserve(&set->order, largest * sizeof(uint32_t)) ||
        sorter_reserve(&set->sorter, (uint32_t)largest) != PGOREF_OK) {
        set->status = PGOREF_NO_MEMORY;
        return NULL;
    }
    return names_sorted(&set->heads, memory);
}

void totals_visit(fdata_totals *set, const uint32_t *groups, total_visitor *visit, void *context)
{
    for (uint32_t i = 0; i < names_count(&set->heads); i++) {
        group *g = group_at(set, groups[i]);
        if (g->count > g->sorted_count) {
            sort_group(set, g);
        }
        for (uint32_t k = 0; k < g->sorted_count; k++) {
            const fdata_total *total = total_at(set, totals_of(g)[k]);
            if (total->lines > 0) {
                visit(context, names_at(&set->heads, groups[i]), total);
            }
        }
    }
}

void totals_free(fdata_totals *set)
{
    for (uint32_t i = 0; i < BUFFER_COUNT(&set->heads.values, group); i++) {
        const group *g = group_at(set, i);
        free(g->capacity > 0 ? g->many : NULL);
    }
    names_free(&set->heads);
    pgoref_buffer_free(&set->entries);
    sorter_free(&set->sorter);
    pgoref_buffer_free(&set->texts);
    pgoref_buffer_free(&set->order);
    *set = (fdata_totals){0};
}
