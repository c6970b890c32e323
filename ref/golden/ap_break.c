/* Generating an .ap file that breaks one rule, and no other where the layout allows. Either the
 * model is changed, and the encoder writes it although it is invalid, or the bytes are edited. */
#include "ap_generate.h"

#include "ap/core/wire.h"

#include <pgoref/support/model_edit.h>
#include <pgoref/support/number.h>

enum { SMALLEST_BASE = 600, INSERTED_SIZE = 256 };

/* A valid profile of two sections or more. Two methods are inserted in one of them: the target,
 * with two records of each kind, and after it one with none. */
typedef struct {
    generator *g;
    pgoref_ap_profile profile;
    pgoref_ap_section *sections;
    pgoref_ap_file *files;
    size_t section, target;
    pgoref_ap_method *methods; /* of that section */
} base_profile;

static model_place find_for_edit(base_profile *base, const char *path)
{
    return model_find_for_edit((model_place){&ap_profile_type, &base->profile}, bytes_of(path),
                               base->g->memory);
}

static void grow(base_profile *base, const char *path, size_t count)
{
    const model_place place = find_for_edit(base, path);
    if (place.value) {
        model_grow(place, count, base->g->memory);
    }
}

static bool build_base_profile(base_profile *base)
{
    static const pgoref_ap_cache caches[] = {{4, {{300, 0}, {0, -1}, {0, -1}, {0, -1}}},
                                             {20, {{300, 1}, {420, 0}, {0, -1}, {0, -1}}}};
    static const pgoref_ap_branch branches[] = {{4, 1500, 2}, {12, 0, 77}};
    static const pgoref_ap_throw throws[] = {{4, 1}, {30, 0}};
    generator *g = base->g;
    if (g->knobs[AP_KNOB_FILES] < 2) {
        g->knobs[AP_KNOB_FILES]++;
    }
    const size_t smallest = SMALLEST_BASE + INSERTED_SIZE;
    const size_t largest = pgoref_ap_dialect_caps(g->output.dialect).file - 16;
    g->size = min_size(max_size(g->size, smallest), largest) - INSERTED_SIZE;
    model_set_default(&ap_profile_type, &base->profile);
    if (ap_generate(g, &base->profile) != PGOREF_OK) {
        return false;
    }
    base->files = find_for_edit(base, "files[0]").value;
    base->sections = find_for_edit(base, "sections[0]").value;
    base->section = random_below(&g->random, (uint32_t)base->profile.section_count);
    const pgoref_ap_section old = base->profile.sections[base->section];
    base->methods = ARENA_NEW(g->memory, pgoref_ap_method, old.method_count + 2);
    if (g->memory->status != PGOREF_OK) {
        return false;
    }
    base->target = 1 + random_below(&g->random, (uint32_t)old.method_count);
    for (size_t i = 0; i < old.method_count; i++) {
        base->methods[i < base->target ? i : i + 2] = old.methods[i];
    }
    const pgoref_ap_method before = old.methods[base->target - 1];
    base->methods[base->target] = (pgoref_ap_method){
        before.method_idx + 4, before.class_idx, caches, 2, branches, 2, throws, 2};
    base->methods[base->target + 1] =
        (pgoref_ap_method){.method_idx = before.method_idx + 8, .class_idx = before.class_idx};
    base->sections[base->section] =
        (pgoref_ap_section){old.file, base->methods, old.method_count + 2};
    return true;
}

/* ---- Changes to the model ---- */

static uint32_t buffer_cap(void)
{
    return pgoref_ap_dialect_caps(AP_OHOS6).buffer;
}

static void empty_context(base_profile *base)
{
    base->profile.context.size = 0;
}

static void empty_profile(base_profile *base)
{
    base->profile.file_count = base->profile.section_count = 0;
    grow(base, "context", min_size(base->g->size + INSERTED_SIZE / 2, buffer_cap() / 2));
}

static void long_context(base_profile *base)
{
    grow(base, "context", buffer_cap() - FILE_HEAD);
}

static void long_name(base_profile *base)
{
    grow(base, "files[0].name", buffer_cap());
}

/* Each section has a short name and one empty method, so that only the table is large. */
static void many_sections(base_profile *base)
{
    base->files[0].name.size = 0;
    base->sections[0] = (pgoref_ap_section){0, &base->methods[base->target + 1], 1};
    base->profile.file_count = base->profile.section_count = 1;
    grow(base, "files", buffer_cap() / ROW_SIZE + 1);
    grow(base, "sections", buffer_cap() / ROW_SIZE + 1);
}

static void many_branches(base_profile *base)
{
    const pgoref_bytes path = arena_format(base->g->memory, "sections[%zu].methods[%zu].branches",
                                           base->section, base->target);
    grow(base, (const char *)path.data, buffer_cap() / BRANCH_SIZE);
}

static void repeat_name(base_profile *base)
{
    base->files[base->profile.file_count - 1].name = base->files[0].name;
}

static void unlisted_file(base_profile *base)
{
    base->sections[base->profile.section_count - 1].file = (uint32_t)base->profile.file_count;
}

static void swap_sections(base_profile *base)
{
    base->sections[0].file = 1;
    base->sections[1].file = 0;
}

static void empty_section(base_profile *base)
{
    grow(base, "files", base->profile.file_count + 1);
    grow(base, "sections", base->profile.section_count + 1);
    pgoref_ap_section *sections = find_for_edit(base, "sections[0]").value;
    if (sections) {
        sections[base->profile.section_count - 1].method_count = 0;
    }
}

static void repeat_method(base_profile *base)
{
    base->methods[base->target + 1].method_idx = base->methods[base->target].method_idx;
}

/* ---- The table ---- */

/* In an edit, S is the index of the chosen section, T the target's path, E the empty method's,
 * F the number of files, and ? a digit from 0 to 3. */
#define RULE(name) [PGOREF_AP_RULE_##name]
static const struct {
    const char *edits[2];
    void (*change)(base_profile *base);
} breakers[PGOREF_AP_RULES] = {
    RULE(TRUNCATED) = {.edits = {"cut end-1?"}},
    RULE(STRING_EMPTY) = {{"trim header.context=1"}, empty_context},
    RULE(STRING_END) = {.edits = {"put $files[S].name-1=7?"}},
    RULE(STRING_NUL) = {.edits = {"put files[S].name+?=00"}},
    RULE(MAGIC) = {.edits = {"flip header.magic+1:?"}},
    RULE(VERSION) = {.edits = {"flip header.version+2:?"}},
    RULE(VERSION_TYPES) = {.edits = {"set header.version_types=0x?f"}},
    RULE(SAVED_TYPES_ALLOWED) = {.edits = {"set header.version_types=?"}},
    RULE(HEADER_SIZE) = {.edits = {"flip header.size:?"}},
    RULE(HEADER_CAP) = {.change = long_context},
    RULE(FILES_SIZE) = {{"set files.size=?"}, empty_profile},
    RULE(FILES_CAP) = {.change = long_name},
    RULE(FILES_OVERRUN) = {.edits = {"set files.size=+-1"}},
    RULE(FILE_TYPE) = {.edits = {"set files[S].type=0x?3"}},
    RULE(FILES_COUNT) = {.edits = {"set files.count=+1"}},
    RULE(NAME_REPEATED) = {.change = repeat_name},
    RULE(TABLE_SIZE) = {.edits = {"flip table.size:?"}},
    RULE(TABLE_CAP) = {.change = many_sections},
    RULE(SECTION_ZIPPED) = {.edits = {"flip table[S].zipped_size:?"}},
    RULE(SECTION_SIZE) = {.edits = {"set table[S].size=?"}},
    RULE(SECTION_CAP) = {.change = many_branches},
    RULE(SECTION_TYPE) = {.edits = {"set table[S].type=?"}},
    RULE(SECTION_FILE) = {.change = unlisted_file},
    RULE(SECTION_ORDER) = {.change = swap_sections},
    RULE(CHECKSUM) = {.edits = {"flip table[S].checksum:?"}},
    RULE(SECTION_EMPTY) = {.change = empty_section},
    RULE(SECTION_MISMATCH) = {.edits = {"set sections[1].file=0"}},
    RULE(SECTION_OVERRUN) = {.edits = {"pad sections[S]=ffffff7?",
                                       "set sections[S].method_count=+1"}},
    RULE(METHOD_COUNT) = {.edits = {"set sections[S].method_count=+1"}},
    RULE(METHOD_ORDER) = {.change = repeat_method},
    RULE(METHOD_TYPES) = {.edits = {"set E.saved_type=0x?8"}},
    RULE(METHOD_SIZE) = {.edits = {"set E.chunk_size=1?"}},
    RULE(METHOD_OVERRUN) = {.edits = {"set E.saved_type=2"}},
    RULE(METHOD_LEFTOVER) = {.edits = {"pad T=0?000000"}},
    RULE(CHUNK_TYPE) = {.edits = {"set T.throws.type=?"}},
    RULE(CHUNK_EMPTY) = {.edits = {"remove T.branches[0..1]"}},
    RULE(CHUNK_SIZE) = {.edits = {"set T.caches.size=8?"}},
    RULE(PC_ORDER) = {.edits = {"set T.branches[1].pc=?"}},
    RULE(SLOT_FILE) = {.edits = {"set T.caches[1].slots[?].file=F"}},
    RULE(TRAILING) = {.edits = {"append 0?"}},
    RULE(SAVED_TYPES) = {.edits = {"set header.saved_types=?"}},
};

static const char *expand_edit(base_profile *base, const char *pattern)
{
    pgoref_buffer edit = {0};
    for (; *pattern; pattern++) {
        switch (*pattern) {
        case 'T':
            put_format(&edit, "sections[%zu].methods[%zu]", base->section, base->target);
            break;
        case 'E':
            put_format(&edit, "sections[%zu].methods[%zu]", base->section, base->target + 1);
            break;
        case 'S':
            put_decimal(&edit, base->section);
            break;
        case 'F':
            put_decimal(&edit, base->profile.file_count);
            break;
        case '?':
            put_decimal(&edit, random_below(&base->g->random, 4));
            break;
        default:
            put_char(&edit, *pattern);
            break;
        }
    }
    return (const char *)arena_keep(base->g->memory, &edit).data;
}

static bool can_break(size_t rule)
{
    return rule == PGOREF_AP_RULE_FILE_CAP || breakers[rule].change || breakers[rule].edits[0];
}

static pgoref_status generate_broken(generator *g, size_t rule, pgoref_buffer *out)
{
    if (rule == PGOREF_AP_RULE_FILE_CAP) { /* a file that is valid in the other dialect */
        g->size = max_size(g->size, pgoref_ap_dialect_caps(AP_OHOS7).file + 4096);
        g->output.dialect = AP_OHOS6;
    }
    base_profile base = {.g = g};
    if (!build_base_profile(&base)) {
        return PGOREF_NO_MEMORY;
    }
    if (breakers[rule].change) {
        breakers[rule].change(&base);
    }
    const char *edits[COUNT_OF(breakers[rule].edits)];
    size_t count = 0;
    for (; count < COUNT_OF(edits) && breakers[rule].edits[count]; count++) {
        edits[count] = expand_edit(&base, breakers[rule].edits[count]);
    }

    pgoref_buffer file = {0};
    pgoref_input silent = {.format = &ap_format, .dialect = g->output.dialect};
    pgoref_status status = g->memory->status;
    if (status == PGOREF_OK) {
        status = ap_write(&silent, &base.profile, true, &file);
    }
    if (status != PGOREF_NO_MEMORY && file.size > 0) {
        pgoref_input written = g->output;
        written.bytes = buffer_bytes(&file);
        if (count > 0) {
            status = pgoref_patch(&written, edits, count, true, out);
        } else {
            status = buffer_move(out, &file);
        }
    }
    pgoref_buffer_free(&file);
    return status;
}

const golden_format ap_golden = {
    .format = &ap_format,
    .knobs = ap_knobs,
    .knob_count = AP_KNOBS,
    .generate = ap_generate,
    .can_break = can_break,
    .generate_broken = generate_broken,
};
