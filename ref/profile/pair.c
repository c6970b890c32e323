/* A rebuild can renumber the members of a family, and even swap their names. So a function's
 * shape, a hash of the sites that it has records for, matters more than its number. Clones with
 * the same shape are distinguished by their callers.
 *
 * A local function can be spelled with or without its source file, as "init/a.c/1" or "init/1".
 * Locals that are left over are then paired across those two spellings. */
#include "pair.h"

#include <pgoref/support/names.h>

/* What must agree, besides the family. */
typedef enum { BY_NAME = 1, BY_SHAPE = 2, BY_CALLERS = 4 } criterion;

/* The criteria are tried in this order. */
static const criterion criteria[] = {BY_NAME | BY_SHAPE | BY_CALLERS,
                                     BY_SHAPE | BY_CALLERS,
                                     BY_NAME | BY_SHAPE,
                                     BY_SHAPE,
                                     BY_NAME,
                                     0};

typedef struct {
    size_t function;
    pgoref_bytes name, family;
    bool has_file; /* it is a local whose name includes its source file */
    uint64_t shape;
    size_t next; /* the next unpaired member with the same key, or UNPAIRED */
} member;

typedef struct {
    pgoref_reader *reader;
    size_t *partners;
    bool is_first, pairs_locals;
    pgoref_buffer members; /* the functions that have a family */
    pgoref_buffer key;
    uint64_t shape;    /* being summed */
    uint64_t *callers; /* by function: a hash of the sites that lead to it */
} side;

static uint64_t hash_without_number(side *s, pgoref_bytes name, uint64_t seed)
{
    const bool has_family = reader_family_key(s->reader, name, &s->key) ||
                            reader_local_key(s->reader, name, &s->key, &(bool){false});
    return hash_bytes(has_family ? buffer_bytes(&s->key) : name, seed);
}

static void add_to_shape(void *context, size_t function, const pgoref_record *record)
{
    side *s = context;
    (void)function;
    const uint64_t site = hash_bytes(bytes_of(record->kind), record->offset);
    s->shape += hash_without_number(s, record->target, site + record->target_offset);
}

static void add_to_callers(void *context, size_t function, const pgoref_record *record)
{
    side *s = context;
    const pgoref_bytes caller = pgoref_reader_function(s->reader, function).name;
    if (record->target.size == 0 || bytes_equal(record->target, caller)) {
        return;
    }
    const size_t callee = reader_function_named(s->reader, record->target);
    if (callee != SIZE_MAX && s->partners[callee] == UNPAIRED) {
        s->callers[callee] += hash_without_number(s, caller, record->offset);
    }
}

/* Sets `s->key` to the key of the member's family, or of its local name. False if it has none. */
static bool make_family_key(side *s, member *m)
{
    if (s->pairs_locals) {
        return reader_local_key(s->reader, m->name, &s->key, &m->has_file);
    }
    return reader_family_key(s->reader, m->name, &s->key);
}

static pgoref_status hash_callers(side *s, arena *memory)
{
    s->callers = ARENA_NEW(memory, uint64_t, pgoref_reader_function_count(s->reader));
    if (!s->callers) {
        return PGOREF_NO_MEMORY;
    }
    return pgoref_reader_read_all(s->reader, add_to_callers, s);
}

/* Lists the unpaired functions that have a family or, with `locals`, that are local. */
static pgoref_status list_members(side *s, bool locals, arena *memory)
{
    s->pairs_locals = locals;
    pgoref_status status = PGOREF_OK;
    buffer_clear(&s->members);
    for (size_t i = 0; status == PGOREF_OK && i < pgoref_reader_function_count(s->reader); i++) {
        member found = {.function = i, .name = pgoref_reader_function(s->reader, i).name};
        if (s->partners[i] == UNPAIRED && make_family_key(s, &found)) {
            found.family = arena_copy(memory, buffer_bytes(&s->key));
            s->shape = 0;
            status = pgoref_reader_read(s->reader, i, add_to_shape, s);
            found.shape = s->shape;
            buffer_append(&s->members, &found, sizeof found);
        }
    }
    if (status == PGOREF_OK && s->members.size > 0) {
        status = hash_callers(s, memory);
    }
    return first_failure(status, first_failure(s->key.status, s->members.status));
}

static pgoref_bytes key_of(side *s, const member *m, criterion by)
{
    buffer_clear(&s->key);
    put_bytes(&s->key, by & BY_NAME ? m->name : m->family);
    if (by & BY_SHAPE) {
        put_bytes(&s->key, BYTES_OF_VALUE(m->shape));
    }
    if (by & BY_CALLERS) {
        put_bytes(&s->key, BYTES_OF_VALUE(s->callers[m->function]));
    }
    /* Two locals get the same last byte only if exactly one of their names has a source file. */
    put_char(&s->key, s->pairs_locals && m->has_file == s->is_first);
    return buffer_bytes(&s->key);
}

/* Pairs the unpaired members that have the same key, in their order. */
static pgoref_status pair_by(side sides[2], criterion by, arena *memory)
{
    member *candidates = BUFFER_ITEMS(&sides[1].members, member);
    const size_t count = BUFFER_COUNT(&sides[1].members, member);
    size_t *firsts = arena_allocate(memory, count, sizeof *firsts);
    names keys = {0};
    for (size_t i = count; firsts && i > 0 && keys.status == PGOREF_OK; i--) {
        if (sides[1].partners[candidates[i - 1].function] != UNPAIRED) {
            continue;
        }
        const uint32_t known = names_count(&keys);
        const uint32_t key = names_add(&keys, key_of(&sides[1], &candidates[i - 1], by));
        if (key != NO_NAME) {
            candidates[i - 1].next = key < known ? firsts[key] : UNPAIRED;
            firsts[key] = i - 1;
        }
    }
    for (size_t i = 0; firsts && i < BUFFER_COUNT(&sides[0].members, member); i++) {
        const member *m = &BUFFER_ITEMS(&sides[0].members, member)[i];
        if (sides[0].partners[m->function] != UNPAIRED) {
            continue;
        }
        const uint32_t key = names_find(&keys, key_of(&sides[0], m, by));
        if (key != NO_NAME && firsts[key] != UNPAIRED) {
            const member *partner = &candidates[firsts[key]];
            firsts[key] = partner->next;
            sides[0].partners[m->function] = partner->function;
            sides[1].partners[partner->function] = m->function;
        }
    }
    const pgoref_status status =
        first_failure(keys.status, first_failure(sides[0].key.status, sides[1].key.status));
    names_free(&keys);
    return first_failure(memory->status, status);
}

/* Pairs by name the functions that have no family. */
static void pair_by_name(side *s, const side *other)
{
    for (size_t i = 0; i < pgoref_reader_function_count(s->reader); i++) {
        const pgoref_bytes name = pgoref_reader_function(s->reader, i).name;
        if (reader_family_key(s->reader, name, &s->key)) {
            s->partners[i] = UNPAIRED;
        } else {
            s->partners[i] = reader_function_named(other->reader, name);
        }
    }
}

static pgoref_status pair_members(side sides[2], bool locals, arena *memory)
{
    pgoref_status status = PGOREF_OK;
    for (size_t i = 0; i < 2 && status == PGOREF_OK; i++) {
        status = list_members(&sides[i], locals, memory);
    }
    for (size_t i = 0; i < COUNT_OF(criteria) && status == PGOREF_OK; i++) {
        status = pair_by(sides, criteria[i], memory);
    }
    return status;
}

pgoref_status pair_functions(pgoref_reader *const readers[2], arena *memory, size_t *partners[2])
{
    side sides[2] = {{.reader = readers[0], .is_first = true}, {.reader = readers[1]}};
    for (size_t i = 0; i < 2; i++) {
        partners[i] = sides[i].partners =
            arena_allocate(memory, pgoref_reader_function_count(readers[i]), sizeof(size_t));
        if (!partners[i]) {
            return PGOREF_NO_MEMORY;
        }
    }
    pair_by_name(&sides[0], &sides[1]);
    pair_by_name(&sides[1], &sides[0]);
    pgoref_status status = pair_members(sides, false, memory);
    if (status == PGOREF_OK) {
        status = pair_members(sides, true, memory);
    }
    for (size_t i = 0; i < 2; i++) {
        pgoref_buffer_free(&sides[i].members);
        pgoref_buffer_free(&sides[i].key);
    }
    return status;
}
