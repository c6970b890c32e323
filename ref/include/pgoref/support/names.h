/* A set of byte strings, numbered from 0 in insertion order. All zeros is an empty set.
 * Each may have a value, all of one type. Any bytes serve as a key, a struct's too. */
#ifndef PGOREF_SUPPORT_NAMES_H
#define PGOREF_SUPPORT_NAMES_H

#include "arena.h"

#define NO_NAME UINT32_MAX

typedef struct names {
    pgoref_buffer list;   /* of pgoref_bytes, by number */
    pgoref_buffer slots;  /* the hash table */
    pgoref_buffer values; /* by number */
    uint64_t seed;
    arena copies;
    bool borrows; /* set it to keep the caller's bytes instead of copies */
    pgoref_status status;
} names;

/* Adds the name if it is new, and returns its number. Without memory, returns NO_NAME and sets
 * `status`. */
uint32_t names_add(names *set, pgoref_bytes name);

/* Returns the name's number, or NO_NAME if it is absent. */
uint32_t names_find(const names *set, pgoref_bytes name);

/* Says that the name will soon be added or looked up. In a large set, that then waits less for
 * memory. */
void names_expect(const names *set, pgoref_bytes name);

static inline uint32_t names_count(const names *set)
{
    return (uint32_t)BUFFER_COUNT(&set->list, pgoref_bytes);
}

/* The result is valid until the set is freed. */
static inline pgoref_bytes names_at(const names *set, uint32_t number)
{
    return BUFFER_ITEMS(&set->list, pgoref_bytes)[number];
}

/* Returns the value for a number that names_add() has given. It starts as zeros, and the pointer is
 * valid until the next name's value is created. Without memory, returns NULL and sets `status`. */
#define NAMES_VALUE(set, type, number) ((type *)names_value(set, number, sizeof(type)))

static inline void *names_value(names *set, uint32_t number, size_t size)
{
    const uint64_t at = (uint64_t)number * size;
    if (at == set->values.size) {
        put_repeated(&set->values, 0, size);
        set->status = first_failure(set->status, set->values.status);
    }
    return at < set->values.size ? set->values.data + (size_t)at : NULL;
}

/* Returns the value of a name, or NULL if the name is absent or has no value yet. */
#define NAMES_FIND_VALUE(set, type, name) ((type *)names_find_value(set, name, sizeof(type)))

static inline void *names_find_value(const names *set, pgoref_bytes name, size_t size)
{
    const uint64_t at = (uint64_t)names_find(set, name) * size;
    return at < set->values.size ? set->values.data + (size_t)at : NULL;
}

/* Returns the numbers, in bytewise order of their names. NULL without memory. */
uint32_t *names_sorted(const names *set, arena *memory);

/* Keeps only the first `count` names and their values. The set must not have failed. */
void names_truncate(names *set, uint32_t count, size_t value_size);

/* Frees the hash table. The names keep their numbers, but none can be added or found any more. */
static inline void names_free_table(names *set)
{
    pgoref_buffer_free(&set->slots);
}

void names_free(names *set);

uint64_t hash_bytes(pgoref_bytes bytes, uint64_t seed);

#endif
