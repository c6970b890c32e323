/* A rebuild can renumber the members of a family, and even swap their names. So a function's
 * shape, a hash of the sites that it has records for, matters more than its number. Clones with
 * the same shape are distinguished by their callers.
 *
 * A local function can be spelled with or without its source file, as "init/a.c/1" or "init/1".
 * Locals that are left over are then paired across those two spellings. */
#include "pair.h"

#include <pgoref/support/number.h>

/* What must agree, besides the family. With IF_UNIQUE, no third member may agree too. */
typedef enum { BY_FAMILY = 0, BY_NAME = 1, BY_SHAPE = 2, BY_CALLERS = 4, IF_UNIQUE = 8 } criterion;

/* Members of one shape are told apart by these criteria, in this order. */
static const criterion tie_breakers[] = {BY_NAME | BY_SHAPE | BY_CALLERS, BY_SHAPE | BY_CALLERS,
                                         BY_NAME | BY_SHAPE, BY_SHAPE};

typedef struct {
    pgoref_reader *reader;
    uint32_t *partners;
    pgoref_buffer key;
    uint64_t shape;    /* being summed */
    uint64_t *callers; /* by function: a hash of the sites that lead to it; NULL until needed */
    size_t caller;     /* the function whose name has the hash below */
    uint64_t caller_hash;
} side;

/* What a criterion does not ask for is left empty. */
typedef struct {
    uint64_t shape, callers;
    pgoref_bytes name;
} member_key;

typedef struct {
    uint32_t side, function;
    uint64_t shape;
    member_key key;
} member;

typedef struct {
    side sides[2];
    /* From a family's key to its members, each as its function times 2, plus its side. */
    multimap families;
    pgoref_buffer members; /* those of one family that are still unpaired */
    arena *memory;
} pairing;

/* ---- Shapes and callers ---- */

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
    const pgoref_bytes caller = reader_function_name(s->reader, (uint32_t)function);
    if (record->target.size == 0 || bytes_equal(record->target, caller)) {
        return;
    }
    const uint32_t callee = reader_function_named(s->reader, record->target);
    if (callee == NO_NAME || s->partners[callee] != UNPAIRED) {
        return;
    }
    if (s->caller != function) {
        s->caller = function;
        s->caller_hash = hash_without_number(s, caller, 0);
    }
    s->callers[callee] += hash_bytes(BYTES_OF_VALUE(s->caller_hash), record->offset);
}

/* This reads the whole profile, so it waits for the first family that needs it. */
static pgoref_status hash_callers(side *s, arena *memory)
{
    if (s->callers) {
        return PGOREF_OK;
    }
    s->callers = ARENA_NEW(memory, uint64_t, pgoref_reader_function_count(s->reader));
    if (!s->callers) {
        return PGOREF_NO_MEMORY;
    }
    s->caller = SIZE_MAX;
    return pgoref_reader_read_all(s->reader, add_to_callers, s);
}

/* ---- Within one family ---- */

static void pair(pairing *p, uint32_t first, uint32_t second)
{
    p->sides[0].partners[first] = second;
    p->sides[1].partners[second] = first;
}

static int compare_keys(const member_key *a, const member_key *b)
{
    if (a->shape != b->shape) {
        return COMPARE(a->shape, b->shape);
    }
    if (a->callers != b->callers) {
        return COMPARE(a->callers, b->callers);
    }
    return bytes_compare(a->name, b->name);
}

static int compare_members(const void *left, const void *right)
{
    const member *a = left;
    const member *b = right;
    const int order = compare_keys(&a->key, &b->key);
    if (order != 0) {
        return order;
    }
    return a->side != b->side ? COMPARE(a->side, b->side) : COMPARE(a->function, b->function);
}

static member_key key_of(const side *s, const member *m, criterion by)
{
    return (member_key){by & BY_SHAPE ? m->shape : 0, by & BY_CALLERS ? s->callers[m->function] : 0,
                        by & BY_NAME ? reader_function_name(s->reader, m->function)
                                     : (pgoref_bytes){0}};
}

/* Returns where the members end that have the side and the key of `like`, from `start` on. */
static size_t end_of_run(const pairing *p, size_t start, uint32_t of_side, const member *like)
{
    const member *members = BUFFER_ITEMS(&p->members, member);
    size_t end = start;
    while (end < BUFFER_COUNT(&p->members, member) && members[end].side == of_side &&
           compare_keys(&members[end].key, &like->key) == 0) {
        end++;
    }
    return end;
}

/* Pairs the members that have the same key, in their order, and keeps only the others. Returns true
 * if IF_UNIQUE prevented a pair. */
static bool pair_by(pairing *p, criterion by)
{
    bool has_tie = false;
    member *members = BUFFER_ITEMS(&p->members, member);
    const size_t count = BUFFER_COUNT(&p->members, member);
    for (size_t i = 0; i < count; i++) {
        members[i].key = key_of(&p->sides[members[i].side], &members[i], by);
    }
    buffer_sort(&p->members, sizeof(member), compare_members);
    for (size_t start = 0, end = 0; start < count; start = end) {
        const size_t middle = end_of_run(p, start, 0, &members[start]);
        end = end_of_run(p, middle, 1, &members[start]);
        const size_t pairs = min_size(middle - start, end - middle);
        if (by & IF_UNIQUE && pairs > 0 && end - start > 2) {
            has_tie = true;
            continue;
        }
        for (size_t i = 0; i < pairs; i++) {
            pair(p, members[start + i].function, members[middle + i].function);
        }
    }
    size_t left = 0;
    for (size_t i = 0; i < count; i++) {
        if (p->sides[members[i].side].partners[members[i].function] == UNPAIRED) {
            members[left++] = members[i];
        }
    }
    buffer_truncate(&p->members, left * sizeof(member));
    return has_tie;
}

static pgoref_status list_members(pairing *p, multimap_list family)
{
    pgoref_status status = PGOREF_OK;
    buffer_clear(&p->members);
    for (size_t i = 0; i < family.count && status == PGOREF_OK; i++) {
        member found = {.side = family.items[i] % 2, .function = (uint32_t)(family.items[i] / 2)};
        side *s = &p->sides[found.side];
        s->shape = 0;
        status = pgoref_reader_read(s->reader, found.function, add_to_shape, s);
        found.shape = s->shape;
        buffer_append(&p->members, &found, sizeof found);
    }
    return first_failure(status, p->members.status);
}

static pgoref_status break_ties(pairing *p)
{
    pgoref_status status = hash_callers(&p->sides[0], p->memory);
    if (status == PGOREF_OK) {
        status = hash_callers(&p->sides[1], p->memory);
    }
    for (size_t i = 0; i < COUNT_OF(tie_breakers) && status == PGOREF_OK; i++) {
        pair_by(p, tie_breakers[i]);
    }
    return status;
}

/* The family's members of the first side come first. */
static pgoref_status pair_family(pairing *p, multimap_list family)
{
    if (family.count < 2 || family.items[family.count - 1] % 2 == 0) {
        return PGOREF_OK; /* the second side has none */
    }
    if (family.count == 2) {
        pair(p, (uint32_t)(family.items[0] / 2), (uint32_t)(family.items[1] / 2));
        return PGOREF_OK;
    }
    pgoref_status status = list_members(p, family);
    if (status == PGOREF_OK && pair_by(p, BY_SHAPE | IF_UNIQUE)) {
        status = break_ties(p);
    }
    pair_by(p, BY_NAME);
    pair_by(p, BY_FAMILY);
    return status;
}

/* ---- All functions ---- */

/* Adds the function to the family in its side's `key`. Only the first side starts a family. */
static void add_member(pairing *p, uint32_t of_side, uint32_t function)
{
    const pgoref_bytes key = buffer_bytes(&p->sides[of_side].key);
    names *keys = &p->families.keys;
    const uint32_t family = of_side == 0 ? names_add(keys, key) : names_find(keys, key);
    if (family != NO_NAME) {
        multimap_add(&p->families, family, (uint64_t)function * 2 + of_side);
    }
}

/* Pairs by name the functions that have no family, and lists the others. */
static void list_families(pairing *p)
{
    enum { AHEAD = 4 };
    const pgoref_reader *first = p->sides[0].reader;
    const pgoref_reader *second = p->sides[1].reader;
    const size_t count = pgoref_reader_function_count(first);
    for (uint32_t i = 0; i < count; i++) {
        if (i + AHEAD < count) {
            names_expect(&second->functions.keys, reader_function_name(first, i + AHEAD));
        }
        if (reader_family_key(first, reader_function_name(first, i), &p->sides[0].key)) {
            add_member(p, 0, i);
            continue;
        }
        const uint32_t namesake = reader_function_named(second, reader_function_name(first, i));
        if (namesake != NO_NAME) {
            pair(p, i, namesake);
        }
    }
    for (uint32_t i = 0; i < pgoref_reader_function_count(second); i++) {
        if (p->sides[1].partners[i] == UNPAIRED &&
            reader_family_key(second, reader_function_name(second, i), &p->sides[1].key)) {
            add_member(p, 1, i);
        }
    }
}

static void list_locals(pairing *p, uint32_t of_side)
{
    side *s = &p->sides[of_side];
    for (uint32_t i = 0; i < pgoref_reader_function_count(s->reader); i++) {
        bool has_file;
        if (s->partners[i] == UNPAIRED &&
            reader_local_key(s->reader, reader_function_name(s->reader, i), &s->key, &has_file)) {
            /* Two locals get the same last byte only if exactly one has a source file. */
            put_char(&s->key, has_file == (of_side == 0));
            add_member(p, of_side, i);
        }
    }
}

/* Leaves the map of families empty. */
static pgoref_status pair_families(pairing *p)
{
    pgoref_status status = multimap_finish(&p->families);
    for (uint32_t i = 0; i < names_count(&p->families.keys) && status == PGOREF_OK; i++) {
        status = pair_family(p, multimap_at(&p->families, i));
    }
    multimap_free(&p->families);
    return first_failure(status, first_failure(p->sides[0].key.status, p->sides[1].key.status));
}

pgoref_status pair_functions(pgoref_reader *const readers[2], arena *memory, uint32_t *partners[2])
{
    arena scratch = {0};
    pairing p = {.memory = &scratch};
    for (size_t i = 0; i < 2; i++) {
        const size_t count = pgoref_reader_function_count(readers[i]);
        partners[i] = arena_allocate(memory, count, sizeof(uint32_t));
        if (!partners[i]) {
            return PGOREF_NO_MEMORY;
        }
        for (size_t function = 0; function < count; function++) {
            partners[i][function] = UNPAIRED;
        }
        p.sides[i] = (side){.reader = readers[i], .partners = partners[i]};
    }
    list_families(&p);
    pgoref_status status = pair_families(&p);
    if (status == PGOREF_OK) {
        list_locals(&p, 0);
        list_locals(&p, 1);
        status = pair_families(&p);
    }
    pgoref_buffer_free(&p.sides[0].key);
    pgoref_buffer_free(&p.sides[1].key);
    pgoref_buffer_free(&p.members);
    arena_free(&scratch);
    return status;
}
