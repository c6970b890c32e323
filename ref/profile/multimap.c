#include "multimap.h"

#define NO_LINK UINT32_MAX

typedef struct {
    uint64_t value;
    uint32_t next;
} link;

pgoref_status multimap_status(const multimap *map)
{
    return first_failure(map->keys.status, first_failure(map->lists.status, map->links.status));
}

multimap_list *multimap_open(multimap *map, uint32_t key)
{
    if (key == BUFFER_COUNT(&map->lists, multimap_list)) {
        const multimap_list empty = {.first = NO_LINK, .last = NO_LINK};
        buffer_append(&map->lists, &empty, sizeof empty);
    }
    if (multimap_status(map) != PGOREF_OK) {
        return NULL;
    }
    return &BUFFER_ITEMS(&map->lists, multimap_list)[key];
}

multimap_list *multimap_add(multimap *map, uint32_t key, uint64_t value)
{
    const uint32_t added = (uint32_t)BUFFER_COUNT(&map->links, link);
    buffer_append(&map->links, &(link){value, NO_LINK}, sizeof(link));
    multimap_list *list = multimap_open(map, key);
    if (!list) {
        return NULL;
    }
    if (list->first == NO_LINK) {
        list->first = added;
    } else {
        BUFFER_ITEMS(&map->links, link)[list->last].next = added;
    }
    list->last = added;
    return list;
}

void multimap_get(const multimap *map, uint32_t key, pgoref_buffer *values)
{
    if (key == NO_NAME) {
        return;
    }
    const link *links = BUFFER_ITEMS(&map->links, link);
    for (uint32_t at = multimap_at(map, key)->first; at != NO_LINK; at = links[at].next) {
        buffer_append(values, &links[at].value, sizeof links[at].value);
    }
}

void multimap_free(multimap *map)
{
    names_free(&map->keys);
    pgoref_buffer_free(&map->lists);
    pgoref_buffer_free(&map->links);
}
