#include "totals.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 16 };

typedef struct {
    uint32_t *totals; /* the sorted ones come first */
    uint32_t sorted_count, count, capacity;
    uint32_t input; /* the latest to use the group */
    size_t uses;    /* since it was sorted */
} group;

static group *group_at(const fdata_totals *set, uint32_t number)
{
    return &BUFFER_ITEMS(&set->heads.values, group)[number];
}

/* ---- Sorting a group ---- */

/* Returns the group's totals in the order of their keys, or NULL. */
static const uint32_t *in_order(fdata_totals *set, const group *g)
{
    buffer_clear(&set->texts);
    buffer_clear(&set->order);
    pgoref_bytes *texts = buffer_extend(&set->texts, g->count * sizeof *texts);
    uint32_t *order = buffer_extend(&set->order, g->count * sizeof *order);
    if (!texts || !order) {
        return NULL;
    }
    for (uint32_t i = 0; i < g->count; i++) {
        texts[i] = total_rest(total_at(set, g->totals[i]));
    }
    if (sort_texts(&set->sorter, texts, g->count, order) != PGOREF_OK) {
        return NULL;
    }
    for (uint32_t i = 0; i < g->count; i++) {
        order[i] = g->totals[order[i]];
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
        } else {
            first = total;
            first->is_sorted = true;
            g->totals[g->sorted_count++] = numbers[i];
        }
    }
    g->count = g->sorted_count;
    g->uses = 0;
}

/* A group is sorted again only when enough records have used it, so that many small inputs do not
 * each sort a large group. */
static inline void use_group(fdata_totals *set, group *g)
{
    if (g->input != set->inputs) {
        g->input = set->inputs;
        if (g->count > g->sorted_count && g->uses >= g->sorted_count / 2) {
            sort_group(set, g);
        }
    }
    g->uses++;
}

/* ---- Finding and adding ---- */

static uint32_t find_sorted(const fdata_totals *set, const group *g, pgoref_bytes rest)
{
    uint32_t low = 0;
    uint32_t high = g->sorted_count;
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        const int order = bytes_compare(rest, total_rest(total_at(set, g->totals[middle])));
        if (order == 0) {
            return g->totals[middle];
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
    if (g->count < g->capacity) {
        return true;
    }
    const uint32_t capacity = g->capacity > 0 ? 2 * g->capacity : FIRST_CAPACITY;
    uint32_t *totals = realloc(g->totals, capacity * sizeof *totals);
    if (totals) {
        g->totals = totals;
        g->capacity = capacity;
    }
    return totals != NULL;
}

static uint32_t add_total(fdata_totals *set, uint32_t group_number, pgoref_bytes rest)
{
    group *g = group_at(set, group_number);
    const size_t number = BUFFER_COUNT(&set->entries, uint64_t);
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
    g->totals[g->count++] = (uint32_t)number;
    return (uint32_t)number;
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
    use_group(set, g);
    const uint32_t found = find_sorted(set, g, rest);
    return found != NO_TOTAL ? found : add_total(set, set->latest_group, rest);
}

bool totals_is_current(fdata_totals *set, uint32_t number)
{
    if (number >= set->kept_size / sizeof(uint64_t)) {
        return false;
    }
    const fdata_total *total = total_at(set, number);
    use_group(set, group_at(set, total->group));
    return total->is_sorted;
}

void totals_end_input(fdata_totals *set, bool is_kept)
{
    if (!is_kept) {
        const uint32_t first = (uint32_t)(set->kept_size / sizeof(uint64_t));
        for (uint32_t number = first; number < BUFFER_COUNT(&set->entries, uint64_t);
             number = total_after(set, number)) {
            group_at(set, total_at(set, number)->group)->count--;
        }
        buffer_truncate(&set->entries, set->kept_size);
    }
    set->kept_size = set->entries.size;
    set->inputs++;
}

/* ---- The result ---- */

void totals_visit(fdata_totals *set, total_visitor *visit, void *context)
{
    arena memory = {0};
    const uint32_t *order = names_sorted(&set->heads, &memory);
    set->status = first_failure(set->status, memory.status);
    for (uint32_t i = 0; i < names_count(&set->heads) && set->status == PGOREF_OK; i++) {
        group *g = group_at(set, order[i]);
        if (g->count > g->sorted_count) {
            sort_group(set, g);
        }
        for (uint32_t k = 0; k < g->sorted_count; k++) {
            visit(context, names_at(&set->heads, order[i]), total_at(set, g->totals[k]));
        }
    }
    arena_free(&memory);
}

void totals_free(fdata_totals *set)
{
    for (uint32_t i = 0; i < BUFFER_COUNT(&set->heads.values, group); i++) {
        free(group_at(set, i)->totals);
    }
    names_free(&set->heads);
    pgoref_buffer_free(&set->entries);
    sorter_free(&set->sorter);
    pgoref_buffer_free(&set->texts);
    pgoref_buffer_free(&set->order);
}
