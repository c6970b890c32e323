#include "multimap.h"

/* `next` has, for each key, the position of its first value. It is left with that of the next
 * key's. */
static pgoref_status sort_values(multimap *map, uint32_t *next)
{
    pgoref_buffer sorted = {0};
    uint64_t *values = buffer_extend(&sorted, map->values.size);
    if (!values) {
        return sorted.status;
    }
    for (size_t i = 0; i < BUFFER_COUNT(&map->owners, uint32_t); i++) {
        values[next[BUFFER_ITEMS(&map->owners, uint32_t)[i]]++] =
            BUFFER_ITEMS(&map->values, uint64_t)[i];
    }
    pgoref_buffer_free(&map->values);
    map->values = sorted;
    return PGOREF_OK;
}

pgoref_status multimap_finish(multimap *map)
{
    const size_t key_count = names_count(&map->keys);
    put_repeated(&map->starts, 0, (key_count + 2) * sizeof(uint32_t));
    pgoref_status status = first_failure(first_failure(map->keys.status, map->values.status),
                                         first_failure(map->owners.status, map->starts.status));
    if (status != PGOREF_OK) {
        return status;
    }
    /* Each start is first found one place too high. Sorting then moves it down. */
    uint32_t *starts = BUFFER_ITEMS(&map->starts, uint32_t);
    for (size_t i = 0; i < BUFFER_COUNT(&map->owners, uint32_t); i++) {
        starts[BUFFER_ITEMS(&map->owners, uint32_t)[i] + 2]++;
    }
    for (size_t key = 0; key < key_count; key++) {
        starts[key + 2] += starts[key + 1];
    }
    status = sort_values(map, starts + 1);
    pgoref_buffer_free(&map->owners);
    return status;
}

void multimap_free(multimap *map)
{
    names_free(&map->keys);
    pgoref_buffer_free(&map->values);
    pgoref_buffer_free(&map->owners);
    pgoref_buffer_free(&map->starts);
}
