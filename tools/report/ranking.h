/* The `limit` items with the highest scores, of any number offered. Of equals, the earlier. */
#ifndef REPORT_RANKING_H
#define REPORT_RANKING_H

#include <pgoref/support/arena.h>

typedef struct ranked {
    uint64_t score;
    uint64_t item; /* the caller's, such as an index; equal scores are ordered by it */
} ranked;

/* Set `limit`, and zeros otherwise. Free `kept`, whose status tells of any failure. */
typedef struct ranking {
    size_t limit;
    pgoref_buffer kept;
    bool is_full;
    ranked last;
} ranking;

void ranking_offer(ranking *list, uint64_t score, uint64_t item);

/* Sorts, best first. Returns how many of BUFFER_ITEMS(&list->kept, ranked) there are. */
size_t ranking_finish(ranking *list);

/* All of the above for rows that are at hand: copies the `limit` best of `*count`, and sets that
 * to their number. A failure sticks in `memory`. */
void *best_rows(const void *rows, size_t *count, size_t row_size,
                uint64_t (*score)(const void *row), size_t limit, arena *memory);

#endif
