/* A map from names to lists of numbers, in insertion order. All zeros is an empty map. */
#ifndef PROFILE_MULTIMAP_H
#define PROFILE_MULTIMAP_H

#include <pgoref/support/names.h>

typedef struct multimap_list {
    uint32_t first, last; /* positions in `links` */
    /* For the caller. */
    uint64_t weight; /* of a function, or of the heaviest in a list of functions */
    uint32_t heaviest;
} multimap_list;

typedef struct multimap {
    names keys;
    pgoref_buffer lists; /* of multimap_list, by key */
    pgoref_buffer links; /* all lists' values, each with the position of the next */
} multimap;

/* Returns the key's list, and creates it if it is new. `key` is a result of names_add().
 * Returns NULL without memory. */
multimap_list *multimap_open(multimap *map, uint32_t key);

/* As multimap_open(), and appends `value` to the list. */
multimap_list *multimap_add(multimap *map, uint32_t key, uint64_t value);

static inline const multimap_list *multimap_at(const multimap *map, size_t key)
{
    return &BUFFER_ITEMS(&map->lists, multimap_list)[key];
}

/* Appends the key's values, as uint64_t. NO_NAME has none. */
void multimap_get(const multimap *map, uint32_t key, pgoref_buffer *values);

pgoref_status multimap_status(const multimap *map);
void multimap_free(multimap *map);

#endif
