#include "ranking.h"

#include <pgoref/support/number.h>

static int compare_ranked(const void *left, const void *right)
{
    const ranked *a = left;
    const ranked *b = right;
    if (a->score != b->score) {
        return COMPARE(b->score, a->score);
    }
    return COMPARE(a->item, b->item);
}

size_t ranking_finish(ranking *list)
{
    buffer_sort(&list->kept, sizeof(ranked), compare_ranked);
    const size_t count = min_size(BUFFER_COUNT(&list->kept, ranked), list->limit);
    if (list->kept.status == PGOREF_OK) {
        buffer_truncate(&list->kept, count * sizeof(ranked));
    }
    return count;
}

/* Sorting whenever twice the limit is held keeps time linear and memory small. */
bool ranking_add(ranking *list, uint64_t score, uint64_t item)
{
    const ranked candidate = {score, item};
    if (list->limit == 0 || (list->is_full && compare_ranked(&candidate, &list->last) > 0)) {
        return false;
    }
    buffer_append(&list->kept, &candidate, sizeof candidate);
    if (BUFFER_COUNT(&list->kept, ranked) / 2 >= list->limit && list->kept.status == PGOREF_OK) {
        list->last = BUFFER_ITEMS(&list->kept, ranked)[ranking_finish(list) - 1];
        list->is_full = true;
    }
    return true;
}

void *best_rows(const void *rows, size_t *count, size_t row_size,
                uint64_t (*score)(const void *row), size_t limit, arena *memory)
{
    const uint8_t *all = rows;
    ranking best = {.limit = limit};
    for (size_t i = 0; i < *count; i++) {
        ranking_add(&best, score(all + i * row_size), i);
    }
    const size_t kept = ranking_finish(&best);
    uint8_t *copy = arena_allocate(memory, kept, row_size);
    *count = copy ? kept : 0;
    for (size_t i = 0; i < *count; i++) {
        const size_t row = (size_t)BUFFER_ITEMS(&best.kept, ranked)[i].item;
        memcpy(copy + i * row_size, all + row * row_size, row_size);
    }
    memory->status = first_failure(memory->status, best.kept.status);
    pgoref_buffer_free(&best.kept);
    return copy;
}
