#include <pgoref/support/names.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* The hash table uses open addressing, and is at most three quarters full. */
typedef struct {
    uint32_t hash;
    uint32_t number; /* NO_NAME in a free slot */
} slot;

enum { FIRST_SLOTS = 64, CACHE_SIZE = 512 << 10 };

uint64_t hash_bytes(pgoref_bytes bytes, uint64_t seed)
{
    return XXH3_64bits_withSeed(bytes.data, bytes.size, seed);
}

/* Returns the name's slot, or the free slot where it belongs. */
static slot *probe(const names *set, pgoref_bytes name, uint32_t hash)
{
    slot *slots = BUFFER_ITEMS(&set->slots, slot);
    const size_t mask = BUFFER_COUNT(&set->slots, slot) - 1;
    size_t i = hash & mask;
    while (slots[i].number != NO_NAME &&
           (slots[i].hash != hash || !bytes_equal(names_at(set, slots[i].number), name))) {
        i = (i + 1) & mask;
    }
    return &slots[i];
}

static bool grow(names *set)
{
    const size_t old_count = BUFFER_COUNT(&set->slots, slot);
    const size_t count = old_count > 0 ? old_count * 2 : FIRST_SLOTS;
    pgoref_buffer table = {0};
    put_repeated(&table, 0xFF, count * sizeof(slot));
    if (table.status != PGOREF_OK) {
        return false;
    }
    if (old_count == 0) {
        /* An address differs from run to run, so no file can be made to collide. */
        set->seed = (uintptr_t)table.data;
    }
    slot *slots = BUFFER_ITEMS(&table, slot);
    for (size_t i = 0; i < old_count; i++) {
        const slot old = BUFFER_ITEMS(&set->slots, slot)[i];
        if (old.number == NO_NAME) {
            continue;
        }
        size_t at = old.hash & (count - 1);
        while (slots[at].number != NO_NAME) {
            at = (at + 1) & (count - 1);
        }
        slots[at] = old;
    }
    pgoref_buffer_free(&set->slots);
    set->slots = table;
    return true;
}

uint32_t names_add(names *set, pgoref_bytes name)
{
    const uint32_t count = names_count(set);
    if (count >= BUFFER_COUNT(&set->slots, slot) / 4 * 3 && !grow(set)) {
        set->status = PGOREF_NO_MEMORY;
        return NO_NAME;
    }
    const uint32_t hash = (uint32_t)hash_bytes(name, set->seed);
    slot *place = probe(set, name, hash);
    if (place->number == NO_NAME) {
        if (!set->borrows) {
            name = arena_copy(&set->copies, name);
        }
        buffer_append(&set->list, &name, sizeof name);
        set->status =
            first_failure(set->status, first_failure(set->copies.status, set->list.status));
        if (set->status == PGOREF_OK) {
            *place = (slot){hash, count};
        }
    }
    return place->number;
}

uint32_t names_find(const names *set, pgoref_bytes name)
{
    if (set->slots.size == 0) {
        return NO_NAME;
    }
    return probe(set, name, (uint32_t)hash_bytes(name, set->seed))->number;
}

void names_expect(const names *set, pgoref_bytes name)
{
    if (set->slots.size >= CACHE_SIZE) {
        const size_t mask = BUFFER_COUNT(&set->slots, slot) - 1;
        __builtin_prefetch(&BUFFER_ITEMS(&set->slots, slot)[hash_bytes(name, set->seed) & mask]);
    }
}

/* Later slots move back into the gap, unless that would put them before their own place. */
static void free_slot(names *set, const slot *place)
{
    slot *slots = BUFFER_ITEMS(&set->slots, slot);
    const size_t mask = BUFFER_COUNT(&set->slots, slot) - 1;
    size_t gap = (size_t)(place - slots);
    for (size_t i = (gap + 1) & mask; slots[i].number != NO_NAME; i = (i + 1) & mask) {
        if (((i - slots[i].hash) & mask) >= ((i - gap) & mask)) {
            slots[gap] = slots[i];
            gap = i;
        }
    }
    slots[gap].number = NO_NAME;
}

void names_truncate(names *set, uint32_t count, size_t value_size)
{
    for (uint32_t number = count; number < names_count(set); number++) {
        const pgoref_bytes name = names_at(set, number);
        free_slot(set, probe(set, name, (uint32_t)hash_bytes(name, set->seed)));
    }
    buffer_truncate(&set->list, count * sizeof(pgoref_bytes));
    buffer_truncate(&set->values, count * value_size);
}

void names_free(names *set)
{
    pgoref_buffer_free(&set->list);
    pgoref_buffer_free(&set->slots);
    pgoref_buffer_free(&set->values);
    arena_free(&set->copies);
    *set = (names){0};
}
