#include "fit.h"

#include <inttypes.h>
#include <pgoref/support/report.h>

typedef struct {
    ap_comparison *job;
    arena *memory;
    ap_pairing pairing;
    abc_code_reader reader;
    abc_hierarchy hierarchy;
    pgoref_buffer reason, scratch;

    /* What is being checked. */
    pgoref_ap_place place;
    uint32_t file;
    const pgoref_ap_method *method; /* NULL for a whole file */
    pgoref_bytes name;              /* of either; a method is named when it first misfits */
} checker;

/* ---- Misfits ---- */

static pgoref_bytes name_method(checker *c)
{
    const pgoref_bytes name =
        pgoref_ap_name_method(&c->job->naming, c->file, c->method, &c->scratch).whole;
    if (name.size > 0) {
        return name;
    }
    const pgoref_bytes path = c->job->profile->files[c->file].name;
    buffer_clear(&c->scratch);
    put_format(&c->scratch, "%.*s:%" PRIu32, QUOTED(path), c->method->method_idx);
    return buffer_bytes(&c->scratch);
}

static bool is_fatal(const checker *c, size_t rule)
{
    if (c->method && rule == ABC_RULE_METHOD) { /* if it is a method, of another class */
        const abc_file *file = c->pairing.bytecode[c->file];
        return abc_has_bit(file, file->listed_methods, c->method->method_idx);
    }
    return rule == ABC_RULE_STALE || abc_rules[rule].is_corruption;
}

/* Reports a misfit, with the reason that was put in `c->reason`. Returns false, for "fits". */
static bool add_misfit(checker *c, size_t rule, pgoref_ap_field_id field, uint64_t weight)
{
    if (c->method && c->name.size == 0) {
        c->name = name_method(c);
    }
    c->job->spot = (ap_spot){field, c->place};
    pgoref_fit_add(c->job->fit, &(pgoref_misfit){&abc_rules[rule], weight, c->name,
                                                 buffer_bytes(&c->reason), is_fatal(c, rule)});
    buffer_clear(&c->reason);
    return false;
}

/* ---- Records ---- */

static const char *const site_names[] = {[ABC_OTHER] = "another instruction",
                                         [ABC_VIRTUAL_CALL] = "a virtual call",
                                         [ABC_JUMP] = "a jump",
                                         [ABC_THROW] = "a throw"};

static bool pc_fits(checker *c, uint32_t pc, abc_site expected, uint64_t weight)
{
    const pgoref_bytes sites = buffer_bytes(&c->reader.sites);
    if (pc >= sites.size) {
        put_format(&c->reason, "pc is %" PRIu32 ", must be below the size of the code, %zu", pc,
                   sites.size);
        return add_misfit(c, ABC_RULE_PC_RANGE, PGOREF_AP_FIELD_PC, weight);
    }
    if (sites.data[pc] == ABC_INSIDE) {
        put_format(&c->reason, "pc %" PRIu32 " is inside an instruction, must be at %s", pc,
                   site_names[expected]);
        return add_misfit(c, ABC_RULE_PC_START, PGOREF_AP_FIELD_PC, weight);
    }
    if (sites.data[pc] != expected) {
        put_format(&c->reason, "pc %" PRIu32 " is at %s, must be at %s", pc,
                   site_names[sites.data[pc]], site_names[expected]);
        return add_misfit(c, ABC_RULE_PC_KIND, PGOREF_AP_FIELD_PC, weight);
    }
    return true;
}

static bool counter_fits(checker *c, uint32_t pc, uint64_t counter, pgoref_ap_field_id field,
                         uint64_t weight)
{
    if (counter <= INT64_MAX) {
        return true;
    }
    put_format(&c->reason, "a counter at pc %" PRIu32 " is %" PRIu64 ", must be below 2^63", pc,
               counter);
    return add_misfit(c, ABC_RULE_COUNTER, field, weight);
}

static bool receiver_type_fits(checker *c, uint32_t pc, abc_class_ref receiver)
{
    const abc_file *caller = c->pairing.bytecode[c->file];
    const pgoref_bytes called = abc_called_class(&c->reader, caller, c->method->method_idx, pc);
    const abc_class_head head = abc_read_class(receiver.file, receiver.offset);
    const abc_answer is_subtype = abc_is_subtype(&c->hierarchy, receiver, called);
    if (head.is_interface) {
        put_format(&c->reason,
                   "a receiver at pc %" PRIu32 " is the interface %.*s, must be a class", pc,
                   QUOTED(head.descriptor));
    } else if (is_subtype == ABC_NO) {
        put_format(&c->reason, "a receiver at pc %" PRIu32 " is %.*s, must be a subtype of %.*s",
                   pc, QUOTED(head.descriptor), QUOTED(called));
    } else {
        c->job->unchecked_receivers += is_subtype == ABC_UNKNOWN;
        return true;
    }
    return add_misfit(c, ABC_RULE_RECEIVER_TYPE, PGOREF_AP_FIELD_SLOT_CLASS, 0);
}

static bool slot_fits(checker *c, uint32_t pc, pgoref_ap_slot slot)
{
    if (slot.file == PGOREF_AP_NO_FILE) {
        return true;
    }
    if (c->pairing.is_stale[slot.file]) {
        put_format(&c->reason, "a receiver at pc %" PRIu32 " is in %.*s, which was rebuilt", pc,
                   QUOTED(c->job->profile->files[slot.file].name));
        return add_misfit(c, ABC_RULE_STALE, PGOREF_AP_FIELD_SLOT_FILE, 0);
    }
    const abc_file *file = c->pairing.bytecode[slot.file];
    if (!file) {
        c->job->unchecked_receivers++;
        return true;
    }
    if (!abc_has_bit(file, file->defined_classes, slot.class_idx)) {
        put_format(&c->reason, "a receiver at pc %" PRIu32 " is %" PRIu32 ", %s %s", pc,
                   slot.class_idx,
                   slot.class_idx < file->bytes.size ? "which is no class of" : "past the end of",
                   file->name);
        return add_misfit(c, ABC_RULE_RECEIVER, PGOREF_AP_FIELD_SLOT_CLASS, 0);
    }
    return receiver_type_fits(c, pc, (abc_class_ref){file, slot.class_idx});
}

static bool cache_fits(checker *c, const pgoref_ap_cache *cache)
{
    bool fits = pc_fits(c, cache->pc, ABC_VIRTUAL_CALL, 0);
    for (uint32_t i = 0; fits && i < PGOREF_AP_SLOTS; i++) {
        c->place.slot = i;
        fits = slot_fits(c, cache->pc, cache->slots[i]);
    }
    return fits;
}

static void keep_caches(checker *c, pgoref_ap_method *kept)
{
    pgoref_ap_cache *caches = ARENA_NEW(c->memory, pgoref_ap_cache, c->method->cache_count);
    kept->caches = caches;
    c->place.kind = PGOREF_AP_CACHES;
    for (uint32_t i = 0; caches && i < c->method->cache_count; i++) {
        c->place.record = i;
        if (cache_fits(c, &c->method->caches[i])) {
            caches[kept->cache_count++] = c->method->caches[i];
        }
    }
}

static void keep_branches(checker *c, pgoref_ap_method *kept)
{
    pgoref_ap_branch *branches = ARENA_NEW(c->memory, pgoref_ap_branch, c->method->branch_count);
    kept->branches = branches;
    c->place.kind = PGOREF_AP_BRANCHES;
    for (uint32_t i = 0; branches && i < c->method->branch_count; i++) {
        c->place.record = i;
        const pgoref_ap_branch branch = c->method->branches[i];
        const uint64_t weight = ap_branch_runs(&branch);
        if (pc_fits(c, branch.pc, ABC_JUMP, weight) &&
            counter_fits(c, branch.pc, branch.taken, PGOREF_AP_FIELD_TAKEN, weight) &&
            counter_fits(c, branch.pc, branch.not_taken, PGOREF_AP_FIELD_NOT_TAKEN, weight)) {
            branches[kept->branch_count++] = branch;
        }
    }
}

static void keep_throws(checker *c, pgoref_ap_method *kept)
{
    pgoref_ap_throw *throws = ARENA_NEW(c->memory, pgoref_ap_throw, c->method->throw_count);
    kept->throws = throws;
    c->place.kind = PGOREF_AP_THROWS;
    for (uint32_t i = 0; throws && i < c->method->throw_count; i++) {
        c->place.record = i;
        pgoref_ap_throw record = c->method->throws[i];
        if (!pc_fits(c, record.pc, ABC_THROW, record.taken)) {
            continue;
        }
        /* Only the count is left out, as ABC-THROW needs the record. */
        if (!counter_fits(c, record.pc, record.taken, PGOREF_AP_FIELD_TAKEN, record.taken)) {
            record.taken = 0;
        }
        throws[kept->throw_count++] = record;
    }
}

/* ---- Methods ---- */

static bool method_is_listed(checker *c, const abc_file *file)
{
    const pgoref_ap_method *method = c->method;
    if (abc_has_bit(file, file->listed_methods, method->method_idx) &&
        abc_class_of(file, method->method_idx) == method->class_idx) {
        return true;
    }
    put_format(&c->reason, "has method %" PRIu32 " of class %" PRIu32 ", but %s has no such method",
               method->method_idx, method->class_idx, file->name);
    return add_misfit(c, ABC_RULE_METHOD, PGOREF_AP_FIELD_METHOD_IDX,
                      pgoref_ap_method_weight(method));
}

static bool has_every_throw(checker *c)
{
    const pgoref_ap_method *method = c->method;
    const pgoref_bytes sites = buffer_bytes(&c->reader.sites);
    size_t record = 0;
    for (size_t pc = bytes_index(sites, ABC_THROW); pc < sites.size;
         pc += 1 + bytes_index(bytes_after(sites, pc + 1), ABC_THROW)) {
        while (record < method->throw_count && method->throws[record].pc < pc) {
            record++;
        }
        if (record == method->throw_count || method->throws[record].pc != pc) {
            put_format(&c->reason, "has no record of the throw at pc %zu, must have one", pc);
            return add_misfit(c, ABC_RULE_THROW, PGOREF_AP_FIELD_METHOD_IDX,
                              pgoref_ap_method_weight(method));
        }
    }
    return true;
}

/* Appends what fits of the method to `kept`. */
static pgoref_status check_method(checker *c, const abc_file *file, pgoref_buffer *kept)
{
    if (!method_is_listed(c, file)) {
        return PGOREF_OK;
    }
    const pgoref_status status = abc_read_code(&c->reader, file, c->method->method_idx);
    if (status != PGOREF_OK || !has_every_throw(c)) {
        return status;
    }
    pgoref_ap_method method = {.method_idx = c->method->method_idx,
                               .class_idx = c->method->class_idx};
    keep_caches(c, &method);
    keep_branches(c, &method);
    keep_throws(c, &method);
    buffer_append(kept, &method, sizeof method);
    return PGOREF_OK;
}

/* Replaces the section's methods by those that fit. */
static pgoref_status check_methods(checker *c, pgoref_ap_section *section)
{
    pgoref_buffer kept = {0};
    pgoref_status status = PGOREF_OK;
    for (uint32_t i = 0; status == PGOREF_OK && i < section->method_count; i++) {
        c->place.method = i;
        c->method = &section->methods[i];
        c->name = (pgoref_bytes){0};
        status = check_method(c, c->pairing.bytecode[section->file], &kept);
    }
    c->method = NULL;
    KEEP_ITEMS(section->methods, section->method_count, c->memory, &kept);
    return status;
}

/* ---- Files ---- */

/* Unlike pgoref_ap_method_weight(), this does not saturate, so no misfits can add up to more. */
static double whole_weight(const pgoref_ap_method *method)
{
    double weight = 0;
    for (size_t i = 0; i < method->branch_count; i++) {
        weight += (double)ap_branch_runs(&method->branches[i]);
    }
    for (size_t i = 0; i < method->throw_count; i++) {
        weight += (double)method->throws[i].taken;
    }
    return weight;
}

/* Returns the weight of each file's section, and sets that of the fit. NULL without memory. */
static uint64_t *weigh_files(checker *c)
{
    const pgoref_ap_profile *profile = c->job->profile;
    uint64_t *weights = ARENA_NEW(c->memory, uint64_t, profile->file_count);
    for (size_t s = 0; weights && s < profile->section_count; s++) {
        const pgoref_ap_section *section = &profile->sections[s];
        for (size_t i = 0; i < section->method_count; i++) {
            const uint64_t weight = pgoref_ap_method_weight(&section->methods[i]);
            weights[section->file] = saturating_add(weights[section->file], weight);
            c->job->fit->weight += whole_weight(&section->methods[i]);
        }
    }
    return weights;
}

/* A stale entry's misfit includes its file's section. */
static void check_context(checker *c, uint64_t *weights)
{
    for (size_t i = 0; i < c->pairing.stale.count; i++) {
        const ap_stale_entry *stale = &c->pairing.stale.items[i];
        uint64_t weight = 0;
        if (stale->file != NO_NAME) {
            weight = weights[stale->file];
            weights[stale->file] = 0;
        }
        c->name = stale->entry.path;
        ap_put_stale(&c->reason, stale);
        add_misfit(c, ABC_RULE_STALE, PGOREF_AP_FIELD_CONTEXT, weight);
    }
}

/* Leaves in the section what is to be kept. */
static pgoref_status check_section(checker *c, pgoref_ap_section *section, uint64_t weight)
{
    c->file = section->file;
    if (c->pairing.bytecode[section->file]) {
        return check_methods(c, section);
    }
    if (c->pairing.is_unmatched) {
        c->name = c->job->profile->files[section->file].name;
        ap_put_unmatched(&c->reason, c->name);
        add_misfit(c, ABC_RULE_UNMATCHED, PGOREF_AP_FIELD_SECTION_FILE, weight);
    }
    if (c->pairing.is_unmatched || c->pairing.is_stale[section->file]) {
        section->method_count = 0;
    } else {
        c->job->fit->unchecked_weight += (double)weight;
    }
    return PGOREF_OK;
}

static pgoref_status check_profile(checker *c)
{
    const pgoref_ap_profile *profile = c->job->profile;
    for (size_t i = 0; i < profile->file_count; i++) {
        const abc_file *file = c->pairing.bytecode[i];
        const pgoref_status status = file ? abc_require_readable(&c->reader, file) : PGOREF_OK;
        if (status != PGOREF_OK) {
            return status;
        }
    }
    uint64_t *weights = weigh_files(c);
    if (!weights) {
        return PGOREF_NO_MEMORY;
    }
    pgoref_ap_profile *kept = &c->job->kept;
    *kept = *profile;
    kept->context = c->pairing.fitting_context;
    check_context(c, weights);
    pgoref_buffer sections = {0};
    pgoref_status status = PGOREF_OK;
    for (uint32_t i = 0; status == PGOREF_OK && i < profile->section_count; i++) {
        c->place.item = i;
        pgoref_ap_section section = profile->sections[i];
        status = check_section(c, &section, weights[section.file]);
        if (section.method_count > 0) {
            buffer_append(&sections, &section, sizeof section);
        }
    }
    KEEP_ITEMS(kept->sections, kept->section_count, c->memory, &sections);
    return status;
}

pgoref_status ap_compare(ap_comparison *comparison, arena *memory)
{
    const pgoref_input *input = comparison->input;
    checker c = {comparison, memory, .reader.profile = input};
    pgoref_status status = ap_pair(input, comparison->profile, memory, &c.pairing);
    if (status != PGOREF_OK) {
        return status;
    }
    comparison->naming = (ap_naming){comparison->profile, c.pairing.bytecode};
    c.hierarchy = (abc_hierarchy){.set = input->bytecode,
                                  .files = c.pairing.bytecode,
                                  .file_count = comparison->profile->file_count};
    c.reader.allowance = abc_code_allowance(input->bytecode, input->bytes.size);
    status = check_profile(&c);
    const pgoref_status memory_status =
        first_failure(first_failure(memory->status, abc_free_hierarchy(&c.hierarchy)),
                      first_failure(c.reason.status, c.scratch.status));
    pgoref_buffer_free(&c.reader.sites);
    pgoref_buffer_free(&c.reason);
    pgoref_buffer_free(&c.scratch);
    return first_failure(memory_status, status);
}

pgoref_status pgoref_ap_match(const pgoref_input *input, pgoref_fit *fit)
{
    arena memory = {0};
    pgoref_ap_profile profile;
    ap_comparison comparison = {input, &profile, .fit = fit};
    pgoref_status status = ap_read(input, &memory, &profile);
    if (status == PGOREF_OK) {
        status = ap_compare(&comparison, &memory);
        if (status == PGOREF_INVALID) {
            status = PGOREF_CONFLICT; /* the fault is not the profile's */
        }
    }
    if (status == PGOREF_OK && comparison.unchecked_receivers > 0) {
        report(input, (pgoref_error){.is_note = true},
               "has receivers that could not be checked (%zu); give every file of its context",
               comparison.unchecked_receivers);
    }
    if (status == PGOREF_OK && fit->kept) {
        status = ap_write(input, &comparison.kept, true, fit->kept);
    }
    arena_free(&memory);
    return status;
}
