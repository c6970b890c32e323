/* The `limit` items with the highest scores, of any number offered. Of equals, the earlier. */
#ifndef SUPPORT_RANKING_H
#define SUPPORT_RANKING_H

#include "buffer.h"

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

#endif
