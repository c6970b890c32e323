/* Sorted arrays of items that start with an address. */
#ifndef PROGRAM_ELF_SEARCH_H
#define PROGRAM_ELF_SEARCH_H

#include <pgoref/support/buffer.h>
#include <pgoref/support/number.h>

static inline int compare_addresses(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* Counts the items whose address is below this one. */
static inline size_t count_below(const pgoref_buffer *items, size_t item_size, uint64_t address)
{
    size_t low = 0;
    size_t high = items->size / item_size;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (compare_addresses(items->data + middle * item_size, &address) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* Returns the first item that has this address, or NULL. */
static inline void *item_at(const pgoref_buffer *items, size_t item_size, uint64_t address)
{
    const size_t at = count_below(items, item_size, address) * item_size;
    const bool is_found = at < items->size && compare_addresses(items->data + at, &address) == 0;
    return is_found ? items->data + at : NULL;
}

/* Returns the last item that has this address or a lower one, or NULL. */
static inline void *item_up_to(const pgoref_buffer *items, size_t item_size, uint64_t address)
{
    const size_t count = count_below(items, item_size, saturating_add(address, 1));
    return count > 0 ? items->data + (count - 1) * item_size : NULL;
}

#endif
