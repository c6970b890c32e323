#include "misfits.h"
#include "binding.h"

#include <pgoref/support/number.h>

/* The records of one type. */
typedef struct {
    sieve *s;
    binding names;
    record_checker checker; /* writes to `reason` */
    pgoref_buffer reason;
    bool *is_misfit; /* by record */
} pass;

static const binary *program_of(const pass *p)
{
    return p->s->code->program;
}

static const fdata_record *record_at(const pass *p, uint32_t index)
{
    return &p->names.records.items[index];
}

static void add_misfit(pass *p, finding found, pgoref_bytes name, uint64_t weight)
{
    pgoref_fit_add(p->s->fit,
                   &(pgoref_misfit){found.broken, weight, name, buffer_bytes(&p->reason), false});
    buffer_clear(&p->reason);
}

/* ---- Misfits of one record ---- */

static finding check_branch_target(pass *p, uint32_t index)
{
    const record_links links = p->names.links[index];
    const profiled_name *callee = name_at(&p->names, links.to);
    if (callee->state == NAME_INVENTED) {
        return (finding){.is_unchecked = true};
    }
    if (callee->state == NAME_MISSING) {
        return break_rule(&p->checker, ELF_RULE_CALLEE, "the program has no such function");
    }
    if (callee->state == NAME_REPLACED) {
        return break_rule(&p->checker, ELF_RULE_CALLEE, "another function now has that name");
    }
    const profiled_name *caller = links.from != NO_NAME ? name_at(&p->names, links.from) : NULL;
    const bool has_code = caller && caller->state == NAME_FITS;
    return check_callee(&p->checker, record_at(p, index), has_code ? &caller->place : NULL,
                        callee->place);
}

static finding check_data(pass *p, const fdata_location *data)
{
    if (!data->verbatim && find_name(program_of(p), data->name, &(binary_place){0})) {
        return (finding){0};
    }
    if (is_invented_name(data->name)) {
        return (finding){.is_unchecked = true};
    }
    return break_rule(&p->checker, ELF_RULE_DATA, "the program has no such symbol");
}

static finding check_second_location(pass *p, uint32_t index)
{
    const fdata_record *record = record_at(p, index);
    if (p->names.type == FDATA_SAMPLE || record->to.kind == FDATA_OTHER) {
        return (finding){0};
    }
    return p->names.type == FDATA_MEMORY ? check_data(p, &record->to)
                                         : check_branch_target(p, index);
}

/* For a record whose owner is no misfit. */
static void sift_record(pass *p, const profiled_name *owner, uint32_t index)
{
    const fdata_record *record = record_at(p, index);
    const finding second = check_second_location(p, index);
    if (second.broken) {
        put_format(&p->reason, " (the record ");
        if (record->from.kind != FDATA_OTHER) {
            put_format(&p->reason, "from 0x%jx ", (uintmax_t)record->from.offset);
        }
        put_format(&p->reason, "to %.*s at 0x%jx)", QUOTED(record->to.name),
                   (uintmax_t)record->to.offset);
        p->is_misfit[index] = true;
        add_misfit(p, second, owner->text, fdata_weight(record->count));
        return;
    }
    const bool is_unchecked =
        second.is_unchecked || owner->state == NAME_INVENTED ||
        (record->from.kind != FDATA_OTHER &&
         check_source(&p->names.checker, p->names.type, record, owner->place).is_unchecked);
    if (is_unchecked) {
        p->s->unchecked_weight += (double)fdata_weight(record->count);
    }
}

/* ---- Misfits of all the records of a name ---- */

/* The reason is that of the first record that does not fit. */
static finding explain_stale(pass *p, const profiled_name *name)
{
    finding first = {0};
    size_t count = 0;
    size_t broken = 0;
    for (uint32_t i = name->first; i != NO_RECORD; i = p->names.links[i].next) {
        count++;
        if (p->names.links[i].from == NO_NAME) {
            continue;
        }
        const record_checker *checker = first.broken ? &p->names.checker : &p->checker;
        const finding found = check_source(checker, p->names.type, record_at(p, i), name->place);
        broken += found.broken != NULL;
        first = first.broken ? first : found;
    }
    put_format(&p->reason, " (%zu of %zu %s)", broken, count, count == 1 ? "record" : "records");
    return first;
}

static finding explain_name(pass *p, const profiled_name *name)
{
    if (name->state == NAME_STALE || name->state == NAME_REPLACED) {
        return explain_stale(p, name);
    }
    if (name->state == NAME_SHADOWED) {
        return break_rule(&p->checker, ELF_RULE_ALIAS,
                          "BOLT reads only the records of %.*s for this function",
                          QUOTED(holder_of(&p->names, name->place)->text));
    }
    if (p->names.uses_families && find_family(program_of(p), name->text) != NO_NAME) {
        return break_rule(&p->checker, ELF_RULE_FUNCTION,
                          "the program has no such function, and no free one of its family fits");
    }
    return break_rule(&p->checker, ELF_RULE_FUNCTION, "the program has no such function");
}

static void sift_name(pass *p, const profiled_name *name)
{
    const bool is_misfit = name->state != NAME_FITS && name->state != NAME_INVENTED;
    uint64_t weight = 0;
    for (uint32_t i = name->first; i != NO_RECORD; i = p->names.links[i].next) {
        if (is_misfit) {
            p->is_misfit[i] = true;
            weight = saturating_add(weight, fdata_weight(record_at(p, i)->count));
        } else {
            sift_record(p, name, i);
        }
    }
    if (is_misfit && name->first != NO_RECORD) {
        add_misfit(p, explain_name(p, name), name->text, weight);
    }
}

/* ---- A profile ---- */

static pgoref_status sift_located(pass *p)
{
    const pgoref_status status = bind_names(p->s->input, &p->names);
    if (status != PGOREF_OK) {
        return status;
    }
    p->s->has_adopted |= p->names.has_adopted;
    for (uint32_t i = 0; i < names_count(&p->names.all); i++) {
        sift_name(p, name_at(&p->names, i));
    }
    for (uint32_t i = 0; i < p->names.records.count; i++) {
        if (!fdata_owner(p->names.type, record_at(p, i))) {
            p->s->unchecked_weight += (double)fdata_weight(record_at(p, i)->count);
        }
    }
    return PGOREF_OK;
}

static void sift_listed(pass *p)
{
    for (uint32_t i = 0; i < p->names.records.count; i++) {
        const pgoref_bytes name = record_at(p, i)->from.name;
        if (!has_listed_name(program_of(p), name)) {
            p->is_misfit[i] = true;
            add_misfit(p, explain_name(p, &(profiled_name){.text = name}), name, 1);
        }
    }
}

const fdata_record placeholder_record = {.from.name = BYTES_LITERAL("[unknown]"),
                                         .to.name = BYTES_LITERAL("[unknown]")};

static bool is_placeholder(fdata_type type, const fdata_record *record)
{
    return type != FDATA_LISTED && !fdata_owner(type, record) && record->count == 0 &&
           record->from.offset == 0 && bytes_equal(record->from.name, placeholder_record.from.name);
}

static pgoref_status keep_the_rest(const pass *p, fdata_records *records)
{
    fdata_record *kept = arena_allocate(p->s->memory, records->count, sizeof *kept);
    if (!kept) {
        return PGOREF_NO_MEMORY;
    }
    size_t count = 0;
    for (size_t i = 0; i < records->count; i++) {
        if (!p->is_misfit[i] && !is_placeholder(p->names.type, &records->items[i])) {
            kept[count++] = records->items[i];
        }
    }
    *records = (fdata_records){kept, count};
    return PGOREF_OK;
}

static pgoref_status sift_records(pass *p, fdata_records *records)
{
    p->is_misfit = ARENA_NEW(&p->names.memory, bool, records->count);
    if (!p->is_misfit) {
        return PGOREF_NO_MEMORY;
    }
    for (size_t i = 0; i < records->count; i++) {
        p->s->weight += (double)fdata_weight(records->items[i].count);
    }
    pgoref_status status = PGOREF_OK;
    if (p->names.type == FDATA_LISTED) {
        sift_listed(p);
    } else {
        status = sift_located(p);
    }
    if (status == PGOREF_OK && p->s->fit->kept) {
        status = keep_the_rest(p, records);
    }
    return first_failure(status, p->reason.status);
}

pgoref_status sift_profile(sieve *s, fdata_profile *profile)
{
    pgoref_status status = PGOREF_OK;
    for (fdata_type type = 0; status == PGOREF_OK && type < FDATA_TYPES; type++) {
        if (profile->records[type].count == 0) {
            continue;
        }
        const bool has_families = type == FDATA_BRANCH || type == FDATA_MEMORY;
        pass p = {.s = s,
                  .names = {.checker = {.code = s->code, .is_bolted = profile->bolted},
                            .type = type,
                            .records = profile->records[type],
                            .uses_families = s->uses_families && has_families}};
        p.checker = (record_checker){s->code, profile->bolted, &p.reason};
        status = sift_records(&p, &profile->records[type]);
        free_binding(&p.names);
        pgoref_buffer_free(&p.reason);
    }
    return first_failure(s->code->memory.status, status);
}
