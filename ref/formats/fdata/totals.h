/* The totals of a merge, by key. A key is a head, such as "1 main ", and a rest. The totals with
 * one head are a group, which is sorted and searched on its own. That keeps the work in the cache.
 *
 * A group is sorted only if it is searched again much later, or at the end. Until then, a key can
 * have several totals. */
#ifndef FORMATS_FDATA_TOTALS_H
#define FORMATS_FDATA_TOTALS_H

#include "support/sort.h"

#include <pgoref/support/names.h>

/* The value is high * 2^64 + low. It is exact, so the order of the terms does not matter, and a
 * term can be subtracted again. */
typedef struct exact_sum {
    uint64_t low;
    int64_t high;
} exact_sum;

static inline void add_exactly(exact_sum *sum, exact_sum term)
{
    /* The builtin returns its carry, 0 or 1. */
    sum->high += term.high + __builtin_add_overflow(sum->low, term.low, &sum->low);
}

typedef struct fdata_total {
    exact_sum mispredicts, count;
    int64_t lines; /* added, less those that were subtracted again */
    uint32_t group;
    uint32_t successor; /* the total that last followed this one in an input; only a hint */
    uint32_t size;
    /* The parser has accepted a line that starts with exactly this key, and sorting has not moved
     * the sums to another total. */
    bool is_predictable;
    uint8_t rest[];
} fdata_total;

#define NO_TOTAL UINT32_MAX

/* All zeros is an empty set. A total's number is its place in `entries`, in units of 8 bytes. */
typedef struct fdata_totals {
    names heads; /* each with a group */
    pgoref_buffer entries;
    uint32_t round;        /* counts the inputs, and the parts of a large one */
    uint32_t added;        /* totals, in this round */
    uint32_t latest_group; /* only a hint */
    sorter sorter;
    pgoref_buffer texts, order; /* for sorting a group */
    pgoref_status status;
} fdata_totals;

/* The pointer is valid until the next total is added. */
static inline fdata_total *total_at(const fdata_totals *set, uint32_t number)
{
    return (fdata_total *)&BUFFER_ITEMS(&set->entries, uint64_t)[number];
}

static inline pgoref_bytes total_head(const fdata_totals *set, const fdata_total *total)
{
    return names_at(&set->heads, total->group);
}

static inline pgoref_bytes total_rest(const fdata_total *total)
{
    return (pgoref_bytes){total->rest, total->size};
}

static inline size_t total_units(size_t rest_size)
{
    return (offsetof(fdata_total, rest) + rest_size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

/* Returns the number of the total that was added after this one. There may be none yet. */
static inline uint32_t total_after(const fdata_totals *set, uint32_t number)
{
    return number + (uint32_t)total_units(total_at(set, number)->size);
}

static inline uint32_t totals_end(const fdata_totals *set)
{
    return (uint32_t)BUFFER_COUNT(&set->entries, uint64_t);
}

/* Returns the key's sorted total, or else adds a new one. Returns NO_TOTAL without memory. */
uint32_t totals_find_or_add(fdata_totals *set, pgoref_bytes head, pgoref_bytes rest);

/* Says that the keys so far are now likely to come again. */
static inline void totals_end_round(fdata_totals *set)
{
    set->round++;
    set->added = 0;
}

typedef void total_visitor(void *context, pgoref_bytes head, const fdata_total *total);

/* Does all that can fail in a visit. Returns the groups in order, in `memory`, or NULL. */
const uint32_t *totals_prepare_visit(fdata_totals *set, arena *memory);

/* Visits one total for each key that has lines, in bytewise order. */
void totals_visit(fdata_totals *set, const uint32_t *groups, total_visitor *visit, void *context);

/* Leaves the set empty. */
void totals_free(fdata_totals *set);

#endif
