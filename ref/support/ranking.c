#include "ranking.h"

#include "number.h"

static int compare_ranked(const void *left, const void *right)
{
    const ranked *a = left;
    const ranked *b = right;
    return a->score != b->score ? COMPARE(b->score, a->score) : COMPARE(a->item, b->item);
}

size_t ranking_finish(ranking *list)
{
    buffer_sort(&list->kept, sizeof(ranked), compare_ranked);
    const size_t count = min_size(BUFFER_COUNT(&list->kept, ranked), list->limit);
    if (list->kept.status == PGOREF_OK) {
        list->kept.size = count * sizeof(ranked);
    }
    return count;
}

/* Sorting whenever twice the limit is held keeps time linear and memory small. */
void ranking_offer(ranking *list, uint64_t score, uint64_t item)
{
    const ranked offer = {score, item};
    if (list->limit == 0 || (list->is_full && compare_ranked(&offer, &list->last) > 0)) {
        return;
    }
    buffer_append(&list->kept, &offer, sizeof offer);
    if (BUFFER_COUNT(&list->kept, ranked) / 2 >= list->limit && list->kept.status == PGOREF_OK) {
        list->last = BUFFER_ITEMS(&list->kept, ranked)[ranking_finish(list) - 1];
        list->is_full = true;
    }
}
