/* A map from names to lists of numbers, in insertion order. All values are added before any is
 * read. All zeros is an empty map. */
#ifndef PROFILE_MULTIMAP_H
#define PROFILE_MULTIMAP_H

#include <pgoref/support/names.h>

typedef struct multimap {
    names keys;
    pgoref_buffer values; /* of uint64_t; once finished, by key */
    pgoref_buffer owners; /* until then: the uint32_t key of each value */
    pgoref_buffer starts; /* from then on: the uint32_t position of each key's values */
} multimap;

typedef struct multimap_list {
    const uint64_t *items;
    size_t count;
} multimap_list;

/* `key` is a result of names_add() on the map's keys. */
static inline void multimap_add(multimap *map, uint32_t key, uint64_t value)
{
    buffer_append(&map->owners, &key, sizeof key);
    buffer_append(&map->values, &value, sizeof value);
}

/* Ends the adding. After a failure, the map can only be freed. */
pgoref_status multimap_finish(multimap *map);

/* NO_NAME has no values. */
static inline multimap_list multimap_at(const multimap *map, uint32_t key)
{
    const uint32_t *starts = BUFFER_ITEMS(&map->starts, uint32_t);
    if (key == NO_NAME || starts[key] == starts[key + 1]) {
        return (multimap_list){0};
    }
    return (multimap_list){&BUFFER_ITEMS(&map->values, uint64_t)[starts[key]],
                           starts[key + 1] - starts[key]};
}

void multimap_free(multimap *map);

#endif
