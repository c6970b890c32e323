/* A rebuild can renumber the members of a family, and even swap their names. So their shapes,
 * the sites that they have records for, count for more than their numbers. Clones of one shape
 * are told apart by their callers.
 *
 * A local function can be spelled with or without its source file, as "init/a.c/1" or "init/1".
 * Locals that are left over are then paired across those two spellings. */
#include "pair.h"

#include <pgoref/support/names.h>

/* What must agree, besides the family. */
typedef enum { BY_NAME = 1, BY_SHAPE = 2, BY_CALLERS = 4 } criterion;

/* In the order in which they are tried. */
static const criterion criteria[] = {BY_NAME | BY_SHAPE | BY_CALLERS,
                                     BY_SHAPE | BY_CALLERS,
                                     BY_NAME | BY_SHAPE,
                                     BY_SHAPE,
                                     BY_NAME,
                                     0};

typedef struct {
    size_t function;
    pgoref_bytes name, family;
    bool has_file; /* of a local */
    uint64_t shape;
    size_t next; /* the next that waits under the same key */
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
    const size_t callee = record->target.size == 0 || bytes_equal(record->target, caller)
                              ? SIZE_MAX
                              : reader_function_named(s->reader, record->target);
    if (callee != SIZE_MAX && s->partners[callee] == UNPAIRED) {
        s->callers[callee] += hash_without_number(s, caller, record->offset);
    }
}

/* Lists the unpaired functions that have a family or, with `locals`, that are local. */
static pgoref_status list_members(side *s, bool locals, arena *memory)
{
    s->pairs_locals = locals;
    pgoref_status status = PGOREF_OK;
    s->members.size = 0;
    for (size_t i = 0; status == PGOREF_OK && i < pgoref_reader_function_count(s->reader); i++) {
        member found = {.function = i, .name = pgoref_reader_function(s->reader, i).name};
        if (s->partners[i] == UNPAIRED &&
            (locals ? reader_local_key(s->reader, found.name, &s->key, &found.has_file)
                    : reader_family_key(s->reader, found.name, &s->key))) {
            found.family = arena_copy(memory, buffer_bytes(&s->key));
            s->shape = 0;
            status = pgoref_reader_read(s->reader, i, add_to_shape, s);
            found.shape = s->shape;
            buffer_append(&s->members, &found, sizeof found);
        }
    }
    if (status == PGOREF_OK && s->members.size > 0) {
        s->callers = ARENA_NEW(memory, uint64_t, pgoref_reader_function_count(s->reader));
        status =
            s->callers ? pgoref_reader_read_all(s->reader, add_to_callers, s) : PGOREF_NO_MEMORY;
    }
    return first_failure(status, first_failure(s->key.status, s->members.status));
}

static pgoref_bytes key_of(side *s, const member *m, criterion by)
{
    s->key.size = 0;
    put_bytes(&s->key, by & BY_NAME ? m->name : m->family);
    buffer_append(&s->key, &m->shape, by & BY_SHAPE ? sizeof m->shape : 0);
    buffer_append(&s->key, &s->callers[m->function], by & BY_CALLERS ? sizeof *s->callers : 0);
    put_char(&s->key, s->pairs_locals && m->has_file == s->is_first);
    return buffer_bytes(&s->key);
}

/* Those with the same key pair up in their order. */
static pgoref_status pair_by(side sides[2], criterion by, arena *memory)
{
    member *waiting = BUFFER_ITEMS(&sides[1].members, member);
    const size_t count = BUFFER_COUNT(&sides[1].members, member);
    size_t *firsts = arena_allocate(memory, count, sizeof *firsts);
    names keys = {0};
    for (size_t i = count; firsts && i > 0 && keys.status == PGOREF_OK; i--) {
        const uint32_t known = names_count(&keys);
        const bool is_free = sides[1].partners[waiting[i - 1].function] == UNPAIRED;
        const uint32_t key =
            is_free ? names_add(&keys, key_of(&sides[1], &waiting[i - 1], by)) : NO_NAME;
        if (key != NO_NAME) {
            waiting[i - 1].next = key < known ? firsts[key] : UNPAIRED;
            firsts[key] = i - 1;
        }
    }
    for (size_t i = 0; firsts && i < BUFFER_COUNT(&sides[0].members, member); i++) {
        const member *m = &BUFFER_ITEMS(&sides[0].members, member)[i];
        const uint32_t key = sides[0].partners[m->function] == UNPAIRED
                                 ? names_find(&keys, key_of(&sides[0], m, by))
                                 : NO_NAME;
        if (key != NO_NAME && firsts[key] != UNPAIRED) {
            const member *partner = &waiting[firsts[key]];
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
        s->partners[i] = reader_family_key(s->reader, name, &s->key)
                             ? UNPAIRED
                             : reader_function_named(other->reader, name);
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
