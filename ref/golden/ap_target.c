#include "ap_target.h"

#include "ap/core/wire.h"
#include "edges.h"

#include <pgoref/support/model_edit.h>
#include <pgoref/support/number.h>

#include <stdlib.h>

enum { SMALLEST_FILE = 856, RESERVED = 112 /* for what a change adds */ };
enum { CACHES, BRANCHES, THROWS, KINDS };

static const struct {
    const char *name;
    uint32_t record_size;
} kinds[KINDS] = {{"caches", CACHE_SIZE}, {"branches", BRANCH_SIZE}, {"throws", THROW_SIZE}};

/* ---- Paths ---- */

static const pgoref_ap_section *section_of(const ap_target *t)
{
    return &t->profile.sections[t->section];
}

/* Returns false if the letter stands for no number. */
static bool number_for(ap_target *t, char letter, size_t *number)
{
    const struct {
        char letter;
        size_t number;
    } numbers[] = {{'F', t->file},
                   {'S', t->section},
                   {'R', t->record},
                   {'L', t->slot},
                   {'Y', t->profile.file_count - 1},
                   {'Z', t->profile.section_count - 1},
                   {'K', 1U << t->kind},
                   {'J', 1U << (t->kind + 1 + t->slot % 2) % KINDS},
                   {'W', kinds[t->kind].record_size},
                   {'D', t->wrong},
                   {'H', t->high},
                   {'N', t->profile.file_count}};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        if (numbers[i].letter == letter) {
            *number = numbers[i].number;
            return true;
        }
    }
    return false;
}

static void put_letter(ap_target *t, char letter, pgoref_buffer *out)
{
    size_t number = 0;
    if (letter == 'M' || letter == 'C') {
        put_format(out, "sections[%zu].methods[%zu]", t->section, t->method);
        if (letter == 'C') {
            put_format(out, ".%s", kinds[t->kind].name);
        }
    } else if (letter == 'Q') {
        put_format(out, "sections[%zu].methods[%zu]", t->section, section_of(t)->method_count - 1);
    } else if (letter == 'P') {
        put_decimal(out, edge_position(&t->g->random, t->profile.files[t->file].name.size));
    } else if (letter == 'X') {
        put_decimal(out, edge_position(&t->g->random, t->profile.context.size));
    } else if (number_for(t, letter, &number)) {
        put_decimal(out, number);
    } else {
        put_char(out, letter);
    }
}

const char *ap_expand(ap_target *target, const char *pattern)
{
    pgoref_buffer text = {0};
    while (*pattern) {
        if (*pattern == '<') {
            char *end = NULL;
            const size_t bound = strtoul(pattern + 1, &end, 10);
            put_decimal(&text, edge_position(&target->g->random, bound));
            pattern = end;
        } else {
            put_letter(target, *pattern++, &text);
        }
    }
    const pgoref_bytes kept = arena_keep(target->g->memory, &text);
    return kept.data ? (const char *)kept.data : "";
}

/* The lists on the way are copied, so an earlier result that lies in one of them becomes stale. */
static model_place find(ap_target *t, const char *pattern)
{
    const char *path = ap_expand(t, pattern);
    if (t->g->memory->status != PGOREF_OK) {
        return (model_place){0};
    }
    return model_find_for_edit((model_place){&ap_profile_type, &t->profile}, bytes_of(path),
                               t->g->memory);
}

static void grow(ap_target *t, const char *pattern, size_t count)
{
    const model_place place = find(t, pattern);
    if (place.value) {
        model_grow(place, count, t->g->memory);
    }
}

/* ---- The target ---- */

static uint32_t buffer_cap(void)
{
    return pgoref_ap_dialect_caps(AP_OHOS6).buffer;
}

static void choose_values(ap_target *t)
{
    static const uint32_t high_bits[] = {1U << 8, 1U << 16, 1U << 24, 1U << 31};
    rng *random = &t->g->random;
    t->high = RANDOM_ITEM(random, high_bits);
    if (t->high <= t->profile.file_count) {
        t->high = high_bits[1];
    }
    const uint32_t any_bit = 1U << random_below(random, 32);
    const uint32_t steps[] = {1, UINT32_MAX, t->high, t->high, any_bit};
    t->wrong = RANDOM_ITEM(random, steps);
}

bool ap_choose_target(generator *g, ap_target *target)
{
    const size_t largest = pgoref_ap_dialect_caps(g->output.dialect).file - 16;
    *target = (ap_target){.g = g, .size = min_size(max_size(g->size, SMALLEST_FILE), largest)};
    g->size = target->size - RESERVED;
    if (g->knobs[AP_KNOB_FILES] < 2) {
        g->knobs[AP_KNOB_FILES] = 2;
    }
    model_set_default(&ap_profile_type, &target->profile);
    if (ap_generate_base(g, &target->profile) != PGOREF_OK) {
        return false;
    }
    target->file = edge_position(&g->random, target->profile.file_count);
    target->section = edge_position(&g->random, target->profile.section_count);
    target->method = edge_position(&g->random, section_of(target)->method_count);
    target->kind = random_below(&g->random, KINDS);
    target->slot = random_below(&g->random, PGOREF_AP_SLOTS);
    choose_values(target);
    grow(target, "context", 1);
    return g->memory->status == PGOREF_OK;
}

void ap_fill_to_size(ap_target *target)
{
    const size_t size = pgoref_ap_encoded_size(&target->profile);
    const size_t missing = target->size - min_size(size, target->size);
    const bool fills_name = target->profile.context.size == 0; /* the fault needs it empty */
    const char *path = fills_name ? "files[F].name" : "context";
    const size_t length = model_length(find(target, path));
    grow(target, path, min_size(length + missing, buffer_cap() / 2));
}

/* ---- Changes that keep the profile valid ---- */

void ap_with_records(ap_target *target)
{
    static const pgoref_ap_cache caches[] = {{4, {{300, 0}, {0, -1}, {0, -1}, {0, -1}}},
                                             {20, {{300, 1}, {420, 0}, {0, -1}, {0, -1}}}};
    static const pgoref_ap_branch branches[] = {{4, 1500, 2}, {12, 0, 77}};
    static const pgoref_ap_throw throws[] = {{4, 1}, {30, 0}};
    const size_t count = model_length(find(target, "C"));
    target->profile.version_types |= 1U << target->kind;
    target->record = edge_position(&target->g->random, max_size(count, 2));
    pgoref_ap_method *method = find(target, "M").value;
    if (!method || count >= 2) {
        return;
    }
    if (target->kind == CACHES) {
        method->caches = caches;
        method->cache_count = COUNT_OF(caches);
    } else if (target->kind == BRANCHES) {
        method->branches = branches;
        method->branch_count = COUNT_OF(branches);
    } else {
        method->throws = throws;
        method->throw_count = COUNT_OF(throws);
    }
}

void ap_with_caches(ap_target *target)
{
    target->kind = CACHES;
    ap_with_records(target);
}

void ap_with_one_record(ap_target *target)
{
    ap_with_records(target);
    const model_place chunk = find(target, "C");
    if (chunk.value) {
        model_remove(chunk, 1, model_length(chunk) - 1, target->g->memory);
    }
}

void ap_with_chunk_last(ap_target *target)
{
    ap_with_records(target);
    pgoref_ap_method *method = find(target, "M").value;
    if (method && target->kind < BRANCHES) {
        method->branch_count = 0;
    }
    if (method && target->kind < THROWS) {
        method->throw_count = 0;
    }
}

void ap_with_empty_method(ap_target *target)
{
    pgoref_ap_method *method = find(target, "M").value;
    if (method) {
        method->cache_count = method->branch_count = method->throw_count = 0;
    }
}

void ap_with_two_methods(ap_target *target)
{
    pgoref_ap_section *section = find(target, "sections[S]").value;
    pgoref_ap_method *methods = ARENA_NEW(target->g->memory, pgoref_ap_method, 2);
    if (section && methods && section->method_count < 2) {
        methods[0] = section->methods[0];
        methods[0].method_idx = 220;
        methods[1].method_idx = 240;
        section->methods = methods;
        section->method_count = 2;
    }
}

void ap_with_empty_context(ap_target *target)
{
    target->profile.context.size = 0;
}

void ap_with_empty_name(ap_target *target)
{
    pgoref_ap_file *file = find(target, "files[F]").value;
    if (file) {
        file->name.size = 0;
    }
}

void ap_with_no_files(ap_target *target)
{
    target->profile.file_count = target->profile.section_count = 0;
}

void ap_with_all_kinds(ap_target *target)
{
    target->profile.version_types = PGOREF_AP_ALL;
}

/* ---- Changes that break a rule ---- */

void ap_forbid_kind(ap_target *target)
{
    ap_with_records(target);
    target->profile.version_types &= ~(1U << target->kind);
}

void ap_exceed_header_cap(ap_target *target)
{
    grow(target, "context", buffer_cap() - FILE_HEAD);
}

void ap_exceed_files_cap(ap_target *target)
{
    size_t size = PART_HEAD;
    for (size_t i = 0; i < target->profile.file_count; i++) {
        size += ENTRY_HEAD + target->profile.files[i].name.size + 1;
    }
    const size_t length = target->profile.files[target->file].name.size;
    grow(target, "files[F].name", length + buffer_cap() + 1 - size);
}

/* Each section has a short name and one empty method, so that only the table is large. */
void ap_exceed_table_cap(ap_target *target)
{
    static const pgoref_ap_method method = {.method_idx = 220};
    static const pgoref_ap_section section = {0, &method, 1};
    static const pgoref_ap_file file = {.type = PGOREF_AP_BOOT, .name = BYTES_LITERAL("")};
    target->profile.files = &file;
    target->profile.sections = &section;
    target->profile.file_count = target->profile.section_count = 1;
    target->file = 0;
    grow(target, "files", buffer_cap() / ROW_SIZE + 1);
    grow(target, "sections", buffer_cap() / ROW_SIZE + 1);
}

/* Gives the method the fewest branches that make its section too large. */
void ap_exceed_section_cap(ap_target *target)
{
    static const pgoref_ap_branch branch = {4, 1500, 2};
    pgoref_ap_method *method = find(target, "M").value;
    if (!method) {
        return;
    }
    method->branches = &branch;
    method->branch_count = 1;
    target->profile.version_types |= PGOREF_AP_BRANCHES;
    const pgoref_ap_profile alone = {.sections = section_of(target), .section_count = 1};
    const size_t size = (size_t)(pgoref_ap_encoded_size(&alone) -
                                 pgoref_ap_encoded_size(&(pgoref_ap_profile){0}) - ROW_SIZE);
    grow(target, "M.branches", 2 + (buffer_cap() - size) / BRANCH_SIZE);
}

/* Returns any index but the first. */
static size_t later_position(ap_target *t, size_t count)
{
    return 1 + edge_position(&t->g->random, count - 1);
}

/* Both files get the shorter name, so that the profile does not grow. */
void ap_repeat_name(ap_target *target)
{
    target->file = later_position(target, target->profile.file_count);
    const size_t earlier = edge_position(&target->g->random, target->file);
    pgoref_ap_file *files = find(target, "files[0]").value;
    if (files && files[earlier].name.size < files[target->file].name.size) {
        files[target->file].name = files[earlier].name;
    } else if (files) {
        files[earlier].name = files[target->file].name;
    }
}

void ap_insert_empty_section(ap_target *target)
{
    const size_t count = target->profile.section_count + 1;
    pgoref_ap_section *sections = ARENA_NEW(target->g->memory, pgoref_ap_section, count);
    pgoref_ap_file *files = ARENA_NEW(target->g->memory, pgoref_ap_file, count);
    if (!sections || !files) {
        return;
    }
    if (target->profile.file_count < count) {
        memcpy(files, target->profile.files, (count - 1) * sizeof *files);
        files[count - 1] = (pgoref_ap_file){.type = PGOREF_AP_BOOT, .name = bytes_of("empty.abc")};
        target->profile.files = files;
        target->profile.file_count = count;
    }
    target->section = edge_position(&target->g->random, count);
    for (size_t i = 0, old = 0; i < count; i++) {
        if (i != target->section) {
            sections[i] = target->profile.sections[old++];
        }
        sections[i].file = (uint32_t)i;
    }
    target->profile.sections = sections;
    target->profile.section_count = count;
}

void ap_misorder_sections(ap_target *target)
{
    target->section = later_position(target, target->profile.section_count);
    pgoref_ap_section *sections = find(target, "sections[0]").value;
    if (!sections) {
        return;
    }
    const uint32_t file = sections[target->section].file;
    sections[target->section].file = sections[target->section - 1].file;
    if (random_chance(&target->g->random, 50)) {
        sections[target->section - 1].file = file;
    }
}

/* Lowers the second key or raises the first, so that only these two are out of order. A raised key
 * may look right to a reader that compares with a sign, by subtraction, or in too few bits. */
static void misorder(ap_target *t, uint32_t *first, uint32_t *second)
{
    const uint32_t raised[] = {*second + 1, (*second | (t->high - 1)) + 1, *first | t->high,
                               UINT32_MAX};
    const uint32_t higher = RANDOM_ITEM(&t->g->random, raised);
    const uint32_t choice = random_below(&t->g->random, 8);
    if (choice == 0) {
        *second = 0;
    } else if (choice < 3 || higher < *second) {
        *second = *first;
    } else {
        *first = higher;
    }
}

void ap_misorder_methods(ap_target *target)
{
    ap_with_two_methods(target);
    target->method = later_position(target, section_of(target)->method_count);
    pgoref_ap_method *method = find(target, "M").value;
    if (method) {
        misorder(target, &method[-1].method_idx, &method->method_idx);
    }
}

void ap_misorder_records(ap_target *target)
{
    static const size_t strides[KINDS] = {sizeof(pgoref_ap_cache), sizeof(pgoref_ap_branch),
                                          sizeof(pgoref_ap_throw)};
    ap_with_records(target);
    target->record = later_position(target, model_length(find(target, "C")));
    uint32_t *pc = find(target, "C[R].pc").value;
    if (pc) {
        misorder(target, pc - strides[target->kind] / sizeof *pc, pc);
    }
}
