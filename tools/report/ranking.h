/* Keeping the `limit` items with the highest scores. Of equal scores, the lower item wins. */
#ifndef REPORT_RANKING_H
#define REPORT_RANKING_H

#include <pgoref/support/arena.h>

typedef struct ranked {
    uint64_t score;
    uint64_t item; /* the caller's value, such as an index; equal scores are ordered by it */
} ranked;

/* Set `limit` and zero the rest. Afterwards, check the status of `kept` and free it. */
typedef struct ranking {
    size_t limit;
    pgoref_buffer kept;
    bool is_full;
    ranked last;
} ranking;

/* False if the item is already known not to be among the best. */
bool ranking_add(ranking *list, uint64_t score, uint64_t item);

/* Sorts, best first. Returns how many of BUFFER_ITEMS(&list->kept, ranked) there are. */
size_t ranking_finish(ranking *list);

/* Returns a copy of the `limit` best of `*count` rows, and sets `*count` to their number. A failure
 * is kept in the status of `memory`. */
void *best_rows(const void *rows, size_t *count, size_t row_size,
                uint64_t (*score)(const void *row), size_t limit, arena *memory);

#endif
