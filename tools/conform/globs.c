#include "globs.h"

#include <fnmatch.h>

/* These tie a literal to the start or the end of a text. */
static const pgoref_bytes start = BYTES_LITERAL("\n");
static const pgoref_bytes end = BYTES_LITERAL("\r");

/* Only the part before any bracket or escape is indexed. */
static void add_glob(literal_index *index, uint32_t number, const char *glob, int (*to_case)(int),
                     arena *memory)
{
    const size_t size = strcspn(glob, "[\\");
    uint8_t *head = arena_allocate(memory, size, 1);
    if (!head) {
        return;
    }
    for (size_t i = 0; i < size; i++) {
        head[i] = (uint8_t)to_case((uint8_t)glob[i]);
    }
    const pgoref_bytes pieces[] = {start, {head, size}, end};
    const bool is_whole = glob[size] == 0;
    literals_add(index, number, pieces, is_whole ? 3 : 2, "*?");
}

void index_globs(glob_list *list, int (*to_case)(int), arena *memory)
{
    size_t size = 0;
    for (size_t i = 0; i < list->globs.count; i++) {
        size += start.size + list->globs.items[i].size + end.size;
    }
    list->index = literals_new(list->globs.count, size, memory);
    if (!list->index) {
        return;
    }
    for (uint32_t i = 0; i < list->globs.count; i++) {
        add_glob(list->index, i, glob_at(list, i), to_case, memory);
    }
    literals_finish(list->index);
}

size_t match_globs(const glob_list *list, const char *text, uint32_t **found)
{
    if (list->globs.count == 0) {
        return 0;
    }
    const pgoref_bytes pieces[] = {start, bytes_of(text), end};
    const size_t candidates = literals_find(list->index, pieces, COUNT_OF(pieces), found);
    uint32_t *numbers = *found;
    size_t count = 0;
    for (size_t i = 0; i < candidates; i++) {
        if (fnmatch(glob_at(list, numbers[i]), text, list->flags) == 0) {
            numbers[count++] = numbers[i];
        }
    }
    return count;
}
