/* What the VM could have written for the given bytecode: a record for each jump, virtual call and
 * throw of some methods. */
#include "ap_fitted.h"

#include "edges.h"
#include "formats/ap/fields.h"

#include <pgoref/support/report.h>
#include <stdlib.h>

enum { CHECKSUM_TEXT = sizeof "*01234567" };

/* ---- Records ---- */

static uint64_t make_counter(generator *g, bool is_idle)
{
    if (is_idle) {
        return 0;
    }
    return is_edge(g) ? edge_number(&g->random, INT64_MAX) : random_count(&g->random, 24);
}

/* As the VM does, fills the slots from the first, each with a new class. */
static void add_receiver(pgoref_ap_cache *cache, pgoref_ap_slot receiver)
{
    size_t i = 0;
    while (i < PGOREF_AP_SLOTS && cache->slots[i].file != PGOREF_AP_NO_FILE &&
           !ap_same_slot(cache->slots[i], receiver)) {
        i++;
    }
    if (i < PGOREF_AP_SLOTS) {
        cache->slots[i] = receiver;
    }
}

/* Some slots may be unused, or repeated. */
typedef struct {
    bool is_filled;
    pgoref_ap_slot slots[8];
} receiver_pool;

/* Searches only once for the subtypes of each class. Returns NULL without memory. */
static const receiver_pool *receivers_for(fitted *f, pgoref_bytes called)
{
    receiver_pool *pool =
        NAMES_VALUE(&f->receivers, receiver_pool, names_add(&f->receivers, called));
    if (pool && !pool->is_filled) {
        pool->is_filled = true;
        for (size_t i = 0; i < COUNT_OF(pool->slots); i++) {
            pool->slots[i] = ap_pick_receiver(f, called, ABC_YES);
        }
    }
    return pool;
}

static pgoref_ap_cache make_cache(fitted *f, const fitted_method *owner, uint32_t pc, bool is_idle)
{
    static const uint32_t tries[] = {1, 1, 1, 2, 2, 4, 8};
    rng *random = &f->g->random;
    pgoref_ap_cache cache = ap_empty_cache;
    cache.pc = pc;
    if (is_idle) {
        return cache;
    }
    if (random_chance(random, 10)) {
        cache.slots[0].class_idx = PGOREF_AP_MEGAMORPHIC;
        return cache;
    }
    const pgoref_bytes called =
        abc_called_class(&f->reader, f->program.files[owner->file], owner->method.method_idx, pc);
    const receiver_pool *pool = receivers_for(f, called);
    for (uint32_t left = RANDOM_ITEM(random, tries); pool && left > 0; left--) {
        add_receiver(&cache, RANDOM_ITEM(random, pool->slots));
    }
    return cache;
}

static void make_records(fitted *f, fitted_method *owner)
{
    generator *g = f->g;
    pgoref_buffer caches = {0};
    pgoref_buffer branches = {0};
    pgoref_buffer throws = {0};
    const pgoref_bytes sites = buffer_bytes(&f->reader.sites);
    for (uint32_t pc = 0; pc < sites.size; pc++) {
        if (sites.data[pc] <= ABC_OTHER) {
            continue;
        }
        const bool is_idle = random_chance(&g->random, g->knobs[AP_KNOB_IDLE]);
        if (sites.data[pc] == ABC_VIRTUAL_CALL) {
            const pgoref_ap_cache cache = make_cache(f, owner, pc, is_idle);
            buffer_append(&caches, &cache, sizeof cache);
        } else if (sites.data[pc] == ABC_JUMP) {
            pgoref_ap_branch branch = {pc, make_counter(g, is_idle), 0};
            branch.not_taken = make_counter(g, is_idle);
            buffer_append(&branches, &branch, sizeof branch);
        } else {
            const pgoref_ap_throw record = {pc, make_counter(g, is_idle)};
            buffer_append(&throws, &record, sizeof record);
        }
    }
    KEEP_ITEMS(owner->method.caches, owner->method.cache_count, g->memory, &caches);
    KEEP_ITEMS(owner->method.branches, owner->method.branch_count, g->memory, &branches);
    KEEP_ITEMS(owner->method.throws, owner->method.throw_count, g->memory, &throws);
}

/* ---- Methods ---- */

static size_t chunk_size(size_t count, size_t record_size)
{
    return count > 0 ? CHUNK_HEAD + count * record_size : 0;
}

static size_t method_size(const pgoref_ap_method *method)
{
    return METHOD_HEAD + chunk_size(method->cache_count, CACHE_SIZE) +
           chunk_size(method->branch_count, BRANCH_SIZE) +
           chunk_size(method->throw_count, THROW_SIZE);
}

static pgoref_status add_methods(fitted *f, uint32_t number, pgoref_buffer *methods)
{
    const abc_file *file = f->program.files[number];
    pgoref_status status = abc_require_readable(&f->reader, file);
    for (uint32_t offset = 0; status == PGOREF_OK && offset < file->bytes.size; offset++) {
        if (!abc_has_bit(file, file->listed_methods, offset)) {
            continue;
        }
        fitted_method made = {number,
                              {.method_idx = offset, .class_idx = abc_class_of(file, offset)}};
        status = abc_read_code(&f->reader, file, offset);
        if (status == PGOREF_OK) {
            make_records(f, &made);
        }
        if (method_size(&made.method) > METHOD_HEAD) {
            buffer_append(methods, &made, sizeof made);
        }
    }
    return status;
}

static pgoref_status make_methods(fitted *f)
{
    pgoref_buffer methods = {0};
    pgoref_status status = PGOREF_OK;
    for (uint32_t i = 0; status == PGOREF_OK && i < f->program.file_count; i++) {
        status = add_methods(f, i, &methods);
    }
    f->method_count = BUFFER_COUNT(&methods, fitted_method);
    f->methods = arena_take(f->g->memory, &methods);
    pgoref_buffer_free(&methods);
    status = first_failure(f->g->memory->status, status);
    for (size_t left = f->method_count; status == PGOREF_OK && left > 1; left--) {
        const uint32_t drawn = random_below(&f->g->random, (uint32_t)left);
        const fitted_method last = f->methods[left - 1];
        f->methods[left - 1] = f->methods[drawn];
        f->methods[drawn] = last;
    }
    return status;
}

/* ---- Files ---- */

/* The VM calls the classes.abc of an archive by the archive's path, and another entry by both. */
static pgoref_bytes path_for_vm(arena *memory, pgoref_bytes name)
{
    const size_t mark = bytes_find(name, bytes_of("!/"));
    pgoref_buffer path = {0};
    buffer_append(&path, name.data, mark);
    if (mark < name.size && !bytes_equal(bytes_after(name, mark), bytes_of("!/classes.abc"))) {
        put_bytes(&path, bytes_after(name, mark + 1));
    }
    return arena_keep(memory, &path);
}

static pgoref_status list_files(fitted *f)
{
    const pgoref_input *output = &f->g->output;
    arena *memory = f->g->memory;
    size_t count = 0;
    while (abc_file_at(output->bytecode, count)) {
        count++;
    }
    const abc_file **given = ARENA_NEW(memory, const abc_file *, count);
    f->files = ARENA_NEW(memory, pgoref_ap_file, count);
    f->checksums = ARENA_NEW(memory, uint32_t, count);
    f->program = (abc_hierarchy){.set = output->bytecode, .files = given, .file_count = count};
    for (size_t i = 0; memory->status == PGOREF_OK && i < count; i++) {
        given[i] = abc_file_at(output->bytecode, i);
        if (strchr(given[i]->name, ':')) {
            return report_unsupported(output, "%s has a colon, which a class context cannot hold",
                                      given[i]->name);
        }
        f->files[i] =
            (pgoref_ap_file){path_for_vm(memory, bytes_of(given[i]->name)), PGOREF_AP_BOOT};
        f->checksums[i] = given[i]->checksum;
    }
    return memory->status;
}

static pgoref_bytes make_context(const fitted *f)
{
    pgoref_buffer context = {0};
    for (size_t i = 0; i < f->program.file_count; i++) {
        put_text(&context, i > 0 ? ":" : "");
        put_bytes(&context, f->files[i].name);
        put_char(&context, '*');
        put_hex(&context, f->checksums[i], 8);
    }
    return arena_keep(f->g->memory, &context);
}

/* ---- The profile ---- */

/* Keeps the first method, and as many others as the size and the caps allow. */
static void choose_methods(fitted *f)
{
    const pgoref_ap_caps caps = pgoref_ap_dialect_caps(f->g->output.dialect);
    const size_t most = min_size(f->g->is_size_free ? PGOREF_INPUT_LIMIT : f->g->size, caps.file);
    size_t *section_sizes = ARENA_NEW(f->g->memory, size_t, f->program.file_count);
    size_t size = EMPTY_PROFILE;
    for (size_t i = 0; i < f->program.file_count; i++) {
        size += ENTRY_HEAD + 2 * f->files[i].name.size + 1 + CHECKSUM_TEXT;
    }
    size_t kept = 0;
    for (size_t i = 0; section_sizes && i < f->method_count; i++) {
        size_t *section = &section_sizes[f->methods[i].file];
        const size_t added = method_size(&f->methods[i].method) + (*section > 0 ? 0 : PART_HEAD);
        const size_t with_row = added + (*section > 0 ? 0 : ROW_SIZE);
        if (i == 0 || (size + with_row <= most && *section + added <= caps.buffer)) {
            size += with_row;
            *section += added;
            f->methods[kept++] = f->methods[i];
        }
    }
    f->method_count = kept;
}

static int compare_methods(const void *left, const void *right)
{
    const fitted_method *a = left;
    const fitted_method *b = right;
    return a->file != b->file ? COMPARE(a->file, b->file)
                              : COMPARE(a->method.method_idx, b->method.method_idx);
}

/* Sets the section and the method of `place` to where the first method goes. */
static void make_sections(fitted *f, pgoref_ap_profile *profile, pgoref_ap_place *place)
{
    pgoref_ap_section *sections = ARENA_NEW(f->g->memory, pgoref_ap_section, f->program.file_count);
    pgoref_ap_method *methods = ARENA_NEW(f->g->memory, pgoref_ap_method, f->method_count);
    if (!sections || !methods || f->method_count == 0) {
        return;
    }
    const fitted_method first = f->methods[0];
    qsort(f->methods, f->method_count, sizeof *f->methods, compare_methods);
    uint32_t count = 0;
    for (size_t i = 0; i < f->method_count; i++) {
        if (i == 0 || f->methods[i].file != f->methods[i - 1].file) {
            sections[count++] = (pgoref_ap_section){f->methods[i].file, &methods[i], 0};
        }
        if (compare_methods(&f->methods[i], &first) == 0) {
            place->item = count - 1;
            place->method = (uint32_t)sections[count - 1].method_count;
        }
        methods[i] = f->methods[i].method;
        sections[count - 1].method_count++;
    }
    profile->sections = sections;
    profile->section_count = count;
}

static pgoref_status make_profile(fitted *f, const pgoref_rule *breaks, pgoref_ap_profile *profile,
                                  ap_spot *spot)
{
    pgoref_status status = list_files(f);
    if (status == PGOREF_OK) {
        status = make_methods(f);
    }
    if (status == PGOREF_OK && breaks) {
        status = ap_make_misfit(f, breaks, spot);
    }
    if (status != PGOREF_OK) {
        return status;
    }
    *profile = (pgoref_ap_profile){
        PGOREF_AP_ALL, make_context(f), f->files, f->program.file_count, NULL, 0};
    choose_methods(f);
    make_sections(f, profile, &spot->place);
    return first_failure(f->g->memory->status, f->receivers.status);
}

static pgoref_status locate_fault(generator *g, pgoref_bytes file, const ap_spot *spot)
{
    pgoref_input written = g->output;
    written.bytes = file;
    written.bytecode = NULL;
    pgoref_buffer path = {0};
    ap_put_path(&path, spot->field, &spot->place);
    pgoref_status status = path.status;
    if (status == PGOREF_OK) {
        status = pgoref_find_place(&written, buffer_bytes(&path), &g->fault);
    }
    pgoref_buffer_free(&path);
    return status;
}

pgoref_status ap_generate_fitted(generator *g, const pgoref_rule *breaks, pgoref_buffer *out,
                                 const void **content)
{
    for (size_t knob = 0; knob < AP_KNOB_IDLE; knob++) {
        if (g->knobs[knob] != ap_knobs[knob].usual) {
            return report_unsupported(&g->output, "the bytecode decides the shape's %s",
                                      ap_knobs[knob].name);
        }
    }
    pgoref_ap_profile *profile = ARENA_NEW(g->memory, pgoref_ap_profile, 1);
    if (!profile) {
        return PGOREF_NO_MEMORY;
    }
    fitted f = {g, .receivers.borrows = true,
                .reader = {.profile = &g->output,
                           .allowance = abc_code_allowance(g->output.bytecode, g->size)}};
    ap_spot spot = {0};
    pgoref_status status = make_profile(&f, breaks, profile, &spot);
    status = first_failure(abc_free_hierarchy(&f.program), status);
    names_free(&f.receivers);
    pgoref_buffer_free(&f.reader.sites);
    if (status == PGOREF_OK) {
        status = ap_write(&g->output, profile, true, out);
    }
    if (status != PGOREF_OK) {
        return status;
    }
    if (spot.field == PGOREF_AP_FIELD_SECTION_FILE) {
        spot.place.item = 0; /* every section is unmatched */
    }
    if (breaks) {
        return locate_fault(g, buffer_bytes(out), &spot);
    }
    *content = profile;
    return PGOREF_OK;
}
