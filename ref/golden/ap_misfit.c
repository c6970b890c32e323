/* Breaking one rule of spec/abc-fit.md in a profile that fits. */
#include "ap_fitted.h"

#include "edges.h"

#include <pgoref/support/report.h>

enum { CLASSES_TRIED = 32, OFFSETS_TRIED = 4096 };

static bool has_instances(abc_class_ref class)
{
    const abc_class_head head = abc_read_class(class.file, class.offset);
    return !head.is_interface && !head.is_abstract;
}

pgoref_ap_slot ap_pick_receiver(fitted *f, pgoref_bytes called, abc_answer wanted)
{
    const uint32_t number = random_below(&f->g->random, (uint32_t)f->program.file_count);
    const abc_file *file = f->program.files[number];
    const size_t count = file->classes.count;
    const size_t start = random_below(&f->g->random, (uint32_t)count);
    for (size_t i = 0; i < min_size(count, CLASSES_TRIED); i++) {
        const abc_class_ref class = {file, file->classes.items[(start + i) % count]};
        if (has_instances(class) && abc_is_subtype(&f->program, class, called) == wanted) {
            return (pgoref_ap_slot){class.offset, (int32_t)number};
        }
    }
    /* In a large program, the called class itself is the one that is easy to find. */
    const abc_class_ref own = abc_find_class(&f->program, called);
    if (wanted == ABC_YES && own.file == file && has_instances(own)) {
        return (pgoref_ap_slot){own.offset, (int32_t)number};
    }
    return ap_empty_cache.slots[0];
}

/* The method that is being broken. Its code is in the reader. */
typedef struct {
    fitted *f;
    rng *random;
    uint32_t file_number;
    const abc_file *file;
    pgoref_ap_method *method;
    ap_spot *spot;
} victim;

/* ---- Files and methods. Each way returns false, and changes nothing, if it cannot be used. ----
 */

/* Returns a checksum that no given file has. */
static uint32_t other_checksum(const victim *v)
{
    uint32_t checksum = (uint32_t)random_u64(v->random);
    while (abc_file_with(v->f->g->output.bytecode, checksum)) {
        checksum++;
    }
    return checksum;
}

static bool make_stale(victim *v)
{
    v->f->checksums[v->file_number] = other_checksum(v);
    v->spot->field = PGOREF_AP_FIELD_CONTEXT;
    return true;
}

static bool make_unmatched(victim *v)
{
    fitted *f = v->f;
    for (size_t i = 0; i < f->program.file_count; i++) {
        f->checksums[i] = other_checksum(v);
        f->files[i].name =
            arena_format(f->g->memory, "/other/program-%08x-%zu.abc", (unsigned)f->checksums[i], i);
    }
    v->spot->field = PGOREF_AP_FIELD_SECTION_FILE;
    return true;
}

static bool give_other_class(victim *v)
{
    const size_t drawn = edge_position(v->random, v->file->classes.count);
    if (v->file->classes.items[drawn] == v->method->class_idx) {
        return false;
    }
    v->method->class_idx = v->file->classes.items[drawn];
    v->spot->field = PGOREF_AP_FIELD_METHOD_IDX;
    return true;
}

/* Prefers an offset whose bytes can be read as a method. */
static bool give_unlisted_offset(victim *v)
{
    const uint32_t start = v->method->method_idx + 1;
    v->method->method_idx = start;
    pgoref_buffer name = {0};
    for (uint32_t offset = start; offset < start + OFFSETS_TRIED; offset++) {
        abc_method found;
        buffer_clear(&name);
        if (!abc_has_bit(v->file, v->file->listed_methods, offset) &&
            abc_read_method(v->file, offset, &found, &name)) {
            v->method->method_idx = offset;
            v->method->class_idx = found.class_offset;
            break;
        }
    }
    arena_keep(v->f->g->memory, &name); /* passes on a failure to allocate */
    v->spot->field = PGOREF_AP_FIELD_METHOD_IDX;
    return true;
}

static bool drop_throw(victim *v)
{
    if (v->method->throw_count == 0) {
        return false;
    }
    if (random_chance(v->random, 50)) {
        v->method->throws++;
    }
    v->method->throw_count--;
    v->spot->field = PGOREF_AP_FIELD_METHOD_IDX;
    return true;
}

/* ---- Records ---- */

/* Returns a copy of a list of records, which start with their pc. `record` is in it, in its place,
 * instead of any other with that pc. */
static const void *with_record(victim *v, const void *list, size_t *count, const void *record,
                               size_t size)
{
    const uint8_t *old = list;
    size_t before = 0;
    while (before < *count && compare_first_u32(old + before * size, record) < 0) {
        before++;
    }
    pgoref_buffer copy = {0};
    buffer_append(&copy, old, before * size);
    buffer_append(&copy, record, size);
    for (size_t i = before; i < *count; i++) {
        if (compare_first_u32(old + i * size, record) != 0) {
            buffer_append(&copy, old + i * size, size);
        }
    }
    v->spot->place.record = (uint32_t)before;
    return arena_keep_items(v->f->g->memory, &copy, size, count);
}

static void set_cache(victim *v, pgoref_ap_cache cache)
{
    pgoref_ap_method *m = v->method;
    m->caches = with_record(v, m->caches, &m->cache_count, &cache, sizeof cache);
    v->spot->place.kind = PGOREF_AP_CACHES;
}

static void set_branch(victim *v, pgoref_ap_branch branch)
{
    pgoref_ap_method *m = v->method;
    m->branches = with_record(v, m->branches, &m->branch_count, &branch, sizeof branch);
    v->spot->place.kind = PGOREF_AP_BRANCHES;
}

static void set_throw(victim *v, pgoref_ap_throw record)
{
    pgoref_ap_method *m = v->method;
    m->throws = with_record(v, m->throws, &m->throw_count, &record, sizeof record);
    v->spot->place.kind = PGOREF_AP_THROWS;
}

static abc_site random_kind(victim *v)
{
    static const abc_site kinds[] = {ABC_VIRTUAL_CALL, ABC_JUMP, ABC_THROW};
    return RANDOM_ITEM(v->random, kinds);
}

static bool add_record(victim *v, abc_site kind, uint32_t pc)
{
    const uint64_t count = 1 + random_count(v->random, 24);
    if (kind == ABC_VIRTUAL_CALL) {
        pgoref_ap_cache cache = ap_empty_cache;
        cache.pc = pc;
        set_cache(v, cache);
    } else if (kind == ABC_JUMP) {
        set_branch(v, (pgoref_ap_branch){pc, count, 1});
    } else {
        set_throw(v, (pgoref_ap_throw){pc, count});
    }
    v->spot->field = PGOREF_AP_FIELD_PC;
    return true;
}

static bool add_past_code(victim *v)
{
    const uint32_t size = (uint32_t)v->f->reader.code.size;
    const uint32_t pcs[] = {size, size, size + 1, UINT32_MAX};
    const uint32_t pc = RANDOM_ITEM(v->random, pcs);
    return add_record(v, random_kind(v), pc);
}

/* Adds a record at a random byte that is inside an instruction, or else that starts a wrong one. */
static bool add_in_code(victim *v, bool is_inside)
{
    const abc_site kind = random_kind(v);
    const pgoref_bytes sites = buffer_bytes(&v->f->reader.sites);
    const size_t start = random_below(v->random, (uint32_t)sites.size);
    for (size_t i = 0; i < sites.size; i++) {
        const size_t pc = (start + i) % sites.size;
        if ((sites.data[pc] == ABC_INSIDE) == is_inside && sites.data[pc] != kind) {
            return add_record(v, kind, (uint32_t)pc);
        }
    }
    return false;
}

static bool add_inside_instruction(victim *v)
{
    return add_in_code(v, true);
}

static bool add_at_other_instruction(victim *v)
{
    return add_in_code(v, false);
}

/* Makes `receiver` the only one of a call. */
static bool set_receiver(victim *v, uint32_t pc, pgoref_ap_slot receiver)
{
    pgoref_ap_cache cache = ap_empty_cache;
    cache.pc = pc;
    v->spot->place.slot = (uint32_t)edge_position(v->random, PGOREF_AP_SLOTS);
    cache.slots[v->spot->place.slot] = receiver;
    set_cache(v, cache);
    v->spot->field = PGOREF_AP_FIELD_SLOT_CLASS;
    return true;
}

static uint32_t random_call(victim *v)
{
    return v->method->caches[edge_position(v->random, v->method->cache_count)].pc;
}

static bool give_no_class(victim *v)
{
    if (v->method->cache_count == 0) {
        return false;
    }
    const uint32_t offsets[] = {(uint32_t)v->file->bytes.size, PGOREF_AP_MEGAMORPHIC,
                                PGOREF_AP_UNUSED, v->method->method_idx, v->method->class_idx + 1};
    const pgoref_ap_slot slot = {RANDOM_ITEM(v->random, offsets), (int32_t)v->file_number};
    return !abc_has_bit(v->file, v->file->defined_classes, slot.class_idx) &&
           set_receiver(v, random_call(v), slot);
}

static bool give_unrelated_class(victim *v)
{
    if (v->method->cache_count == 0) {
        return false;
    }
    const uint32_t pc = random_call(v);
    const pgoref_bytes called = abc_called_class(&v->f->reader, v->file, v->method->method_idx, pc);
    const pgoref_ap_slot slot = ap_pick_receiver(v->f, called, ABC_NO);
    return slot.file != PGOREF_AP_NO_FILE && set_receiver(v, pc, slot);
}

static bool enlarge_counter(victim *v)
{
    const pgoref_ap_method *method = v->method;
    const size_t count = method->branch_count + method->throw_count;
    if (count == 0) {
        return false;
    }
    const uint64_t counter = (uint64_t)INT64_MAX + 1 + edge_number(v->random, INT64_MAX);
    const size_t drawn = edge_position(v->random, count);
    v->spot->field = PGOREF_AP_FIELD_TAKEN;
    if (drawn >= method->branch_count) {
        set_throw(v, (pgoref_ap_throw){method->throws[drawn - method->branch_count].pc, counter});
        return true;
    }
    pgoref_ap_branch branch = method->branches[drawn];
    if (random_chance(v->random, 50)) {
        branch.taken = counter;
    } else {
        branch.not_taken = counter;
        v->spot->field = PGOREF_AP_FIELD_NOT_TAKEN;
    }
    set_branch(v, branch);
    return true;
}

/* ---- Choosing ---- */

typedef struct {
    size_t rule;
    bool (*apply)(victim *v);
} way;

static const way ways[] = {
    {ABC_RULE_STALE, make_stale},
    {ABC_RULE_UNMATCHED, make_unmatched},
    {ABC_RULE_METHOD, give_other_class},
    {ABC_RULE_METHOD, give_unlisted_offset},
    {ABC_RULE_THROW, drop_throw},
    {ABC_RULE_PC_RANGE, add_past_code},
    {ABC_RULE_PC_START, add_inside_instruction},
    {ABC_RULE_PC_KIND, add_at_other_instruction},
    {ABC_RULE_RECEIVER, give_no_class},
    {ABC_RULE_RECEIVER_TYPE, give_unrelated_class},
    {ABC_RULE_COUNTER, enlarge_counter},
};

bool ap_can_misfit(const pgoref_rule *rule)
{
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        if (rule == &abc_rules[ways[i].rule]) {
            return true;
        }
    }
    return false;
}

/* A way draws its place, so it can fail on a method on which it works the next time. */
static bool try_method(fitted *f, size_t rule, fitted_method *chosen, ap_spot *spot)
{
    victim v = {f,   &f->g->random, chosen->file, f->program.files[chosen->file], &chosen->method,
                spot};
    for (int tries = 0; tries < 16; tries++) {
        const way *drawn = PICK_WAY(v.random, ways, rule);
        if (drawn->apply(&v)) {
            return true;
        }
    }
    return false;
}

pgoref_status ap_make_misfit(fitted *f, const pgoref_rule *rule, ap_spot *spot)
{
    f->reader.allowance = UINT64_MAX; /* these methods have all been read within it */
    for (size_t i = 0; i < f->method_count; i++) {
        fitted_method chosen = f->methods[i];
        const pgoref_status status =
            abc_read_code(&f->reader, f->program.files[chosen.file], chosen.method.method_idx);
        if (status != PGOREF_OK) {
            return status;
        }
        if (try_method(f, (size_t)(rule - abc_rules), &chosen, spot)) {
            f->methods[i] = f->methods[0];
            f->methods[0] = chosen;
            return PGOREF_OK;
        }
    }
    report(&f->g->output, (pgoref_error){.rule = rule},
           "found no place in the bytecode to break the rule");
    return PGOREF_CONFLICT;
}
