#include "binding.h"

#include <pgoref/support/report.h>

enum { FREE_STEPS = 1 << 24, STEPS_PER_RECORD = 16, NAME_BYTES_PER_STEP = 256 };

static const binary *program_of(const binding *b)
{
    return b->checker.code->program;
}

/* ---- Grouping the records ---- */

static uint32_t add_name(binding *b, const fdata_location *location)
{
    if (location->kind == FDATA_OTHER) {
        return NO_NAME;
    }
    /* A name with an odd escape matches no symbol. With a NUL after it, its key does not either. */
    pgoref_bytes key = location->name;
    if (location->verbatim) {
        key = arena_copy(&b->memory, key);
        key.size += key.data != NULL;
    }
    const uint32_t known = names_count(&b->all);
    const uint32_t number = names_add(&b->all, key);
    profiled_name *name = NAMES_VALUE(&b->all, profiled_name, number);
    if (name && number == known) {
        *name = (profiled_name){.text = location->name, .first = NO_RECORD, .last = NO_RECORD};
    }
    return name ? number : NO_NAME;
}

static pgoref_status group_records(binding *b)
{
    b->all.borrows = true;
    b->links = ARENA_NEW(&b->memory, record_links, b->records.count);
    for (uint32_t i = 0; b->links && i < b->records.count; i++) {
        const fdata_record *record = &b->records.items[i];
        record_links *links = &b->links[i];
        links->from = add_name(b, &record->from);
        links->to = b->type == FDATA_BRANCH ? add_name(b, &record->to) : NO_NAME;
        links->next = NO_RECORD;
        const uint32_t number = links->from != NO_NAME ? links->from : links->to;
        if (number == NO_NAME) {
            continue;
        }
        profiled_name *owner = name_at(b, number);
        if (owner->first == NO_RECORD) {
            owner->first = i;
        } else {
            b->links[owner->last].next = i;
        }
        owner->last = i;
    }
    return first_failure(b->memory.status, b->all.status);
}

/* Comparing a long name takes longer. */
static uint64_t steps_for(const profiled_name *name)
{
    return 1 + name->text.size / NAME_BYTES_PER_STEP;
}

/* Counts the records that it tried in `steps`. */
static bool fits_at(const binding *b, const profiled_name *name, binary_place place,
                    uint64_t *steps)
{
    for (uint32_t i = name->first; i != NO_RECORD; i = b->links[i].next) {
        *steps += steps_for(name);
        if (b->links[i].from != NO_NAME &&
            check_source(&b->checker, b->type, &b->records.items[i], place).broken) {
            return false;
        }
    }
    return true;
}

/* ---- Exact names ---- */

static uint64_t address_of(const binding *b, binary_place place)
{
    return function_at(program_of(b), place.function)->address + place.offset;
}

profiled_name *holder_of(const binding *b, binary_place place)
{
    const uint64_t address = address_of(b, place);
    const uint32_t *holder = NAMES_FIND_VALUE(&b->holders, uint32_t, BYTES_OF_VALUE(address));
    return holder && b->holders.status == PGOREF_OK ? name_at(b, *holder) : NULL;
}

static void hold(binding *b, uint32_t number)
{
    const uint64_t address = address_of(b, name_at(b, number)->place);
    const uint32_t entry = names_add(&b->holders, BYTES_OF_VALUE(address));
    uint32_t *holder = NAMES_VALUE(&b->holders, uint32_t, entry);
    if (holder) {
        *holder = number;
    }
}

/* Two names have one rank only if they are spellings of one symbol. */
static bool outranks(const profiled_name *name, const profiled_name *rival)
{
    if (name->place.rank != rival->place.rank) {
        return name->place.rank > rival->place.rank;
    }
    return bytes_compare(name->text, rival->text) < 0;
}

static void bind_exact_names(binding *b)
{
    for (uint32_t i = 0; i < names_count(&b->all); i++) {
        profiled_name *name = name_at(b, i);
        if (!find_name(program_of(b), names_at(&b->all, i), &name->place) ||
            name->place.function == NO_FUNCTION) {
            name->state = is_invented_name(name->text) ? NAME_INVENTED : NAME_MISSING;
            continue;
        }
        name->state = NAME_SHADOWED;
        const profiled_name *rival = holder_of(b, name->place);
        if (!rival || outranks(name, rival)) {
            hold(b, i);
        }
    }
    for (uint32_t i = 0; i < BUFFER_COUNT(&b->holders.values, uint32_t); i++) {
        profiled_name *name = name_at(b, BUFFER_ITEMS(&b->holders.values, uint32_t)[i]);
        name->state = fits_at(b, name, name->place, &(uint64_t){0}) ? NAME_FITS : NAME_STALE;
    }
}

/* ---- Families ---- */

typedef struct {
    binding *b;
    uint32_t *unused; /* by family: the first of its unused names, which are linked in order */
    uint64_t steps;
} search;

static void add_unused(search *s, uint32_t number)
{
    profiled_name *name = name_at(s->b, number);
    const uint32_t family = find_family(program_of(s->b), name->text);
    if (family == NO_NAME) {
        return;
    }
    uint32_t *link = &s->unused[family];
    while (*link != NO_NAME && bytes_compare(name_at(s->b, *link)->text, name->text) < 0) {
        link = &name_at(s->b, *link)->next_unused;
        s->steps += steps_for(name);
    }
    name->next_unused = *link;
    *link = number;
}

/* A function without records that fit takes the first unused name of its family whose records do.
 */
static void adopt(search *s, family_member member)
{
    if (s->unused[member.family] == NO_NAME) {
        return;
    }
    binding *b = s->b;
    const binary_place place = {.function = member.function};
    profiled_name *own = holder_of(b, place);
    if (own && own->state == NAME_FITS) {
        return;
    }
    uint32_t *link = &s->unused[member.family];
    while (*link != NO_NAME && !fits_at(b, name_at(b, *link), place, &s->steps)) {
        link = &name_at(b, *link)->next_unused;
    }
    const uint32_t number = *link;
    if (number == NO_NAME) {
        return;
    }
    profiled_name *adopted = name_at(b, number);
    *link = adopted->next_unused;
    adopted->place = place;
    adopted->state = NAME_FITS;
    hold(b, number);
    b->has_adopted = true;
    if (own) {
        own->state = NAME_REPLACED;
        add_unused(s, (uint32_t)(own - name_at(b, 0)));
    }
}

static pgoref_status bind_families(const pgoref_input *profile, binding *b)
{
    const binary *program = program_of(b);
    const uint32_t family_count = names_count(&program->families);
    search s = {.b = b, .unused = arena_allocate(&b->memory, family_count, sizeof(uint32_t))};
    const uint32_t *sorted = names_sorted(&b->all, &b->memory);
    if (!s.unused || !sorted) {
        return PGOREF_NO_MEMORY;
    }
    for (uint32_t i = 0; i < family_count; i++) {
        s.unused[i] = NO_NAME;
    }
    /* From the last name on, so that each goes to the front of its list. */
    for (uint32_t i = names_count(&b->all); i-- > 0;) {
        /* An alias that is only called stays with its function. */
        const profiled_name *name = name_at(b, sorted[i]);
        if (name->state == NAME_MISSING ||
            (name->state == NAME_SHADOWED && name->first != NO_RECORD)) {
            add_unused(&s, sorted[i]);
        }
    }
    const uint64_t limit = FREE_STEPS + (uint64_t)b->records.count * STEPS_PER_RECORD;
    for (uint32_t i = 0; i < names_count(&program->members); i++) {
        family_member member;
        memcpy(&member, names_at(&program->members, i).data, sizeof member);
        adopt(&s, member);
        if (s.steps > limit) {
            return report(profile, (pgoref_error){.rule = &elf_rules[ELF_RULE_SEARCH]},
                          "pairing the renamed members of %.*s takes %ju steps or more, must take "
                          "at most %ju",
                          QUOTED(names_at(&program->families, member.family)), (uintmax_t)s.steps,
                          (uintmax_t)limit);
        }
    }
    return PGOREF_OK;
}

pgoref_status bind_names(const pgoref_input *profile, binding *b)
{
    pgoref_status status = group_records(b);
    if (status != PGOREF_OK) {
        return status;
    }
    bind_exact_names(b);
    if (b->uses_families && names_count(&b->all) > 0 && names_count(&program_of(b)->families) > 0) {
        status = bind_families(profile, b);
    }
    return first_failure(b->holders.status, status);
}

void free_binding(binding *b)
{
    names_free(&b->all);
    names_free(&b->holders);
    arena_free(&b->memory);
}
