/* The core, through its public header alone. Expected values are from spec/ap.md. */
#include "helpers.h"

#include <glob.h>
#include <pgoref/ap.h>
#include <stdlib.h>

static const pgoref_ap_caps ohos6 = PGOREF_AP_OHOS6;
static const pgoref_ap_caps ohos7 = PGOREF_AP_OHOS7;
static pgoref_ap_view view;
static pgoref_ap_fault fault;

/* Memory of exactly the size asked for, so that ASan sees any step beyond it. */
static void *exactly(size_t size, void **slot)
{
    free(*slot);
    *slot = malloc(size > 0 ? size : 1);
    cr_assert(*slot);
    return *slot;
}

static pgoref_ap_options options_with(pgoref_ap_caps caps, size_t words)
{
    static void *scratch;
    return (pgoref_ap_options){caps, exactly(words * 4, &scratch), words, NULL, NULL};
}

static pgoref_ap_status decode(pgoref_bytes bytes, pgoref_ap_caps caps)
{
    static void *copy;
    bytes.data = memcpy(exactly(bytes.size, &copy), bytes.data, bytes.size);
    const pgoref_ap_options options = options_with(caps, PGOREF_AP_SCRATCH_WORDS(bytes.size));
    return pgoref_ap_decode(bytes, &options, &view, &fault);
}

static pgoref_ap_status encode(const pgoref_ap_profile *profile, pgoref_ap_caps caps,
                               pgoref_bytes *file)
{
    static void *out;
    const size_t size = pgoref_ap_encoded_size(profile);
    const pgoref_ap_options options = options_with(caps, PGOREF_AP_SCRATCH_WORDS(size));
    *file = (pgoref_bytes){exactly(size, &out), size};
    return pgoref_ap_encode(profile, &options, out, size, &fault);
}

static pgoref_bytes full(void)
{
    return load_file("corpus/cases/ap/full.ap");
}

/* ---- Real files ---- */

static void for_each_real_file(void (*test)(pgoref_bytes file))
{
    glob_t found;
    cr_assert_eq(glob("corpus/recorded/ap/[lstz]*.ap", 0, NULL, &found), 0);
    cr_assert_geq(found.gl_pathc, 10);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        test(load_file(found.gl_pathv[i]));
    }
    globfree(&found);
}

static void cut_everywhere(pgoref_bytes file)
{
    cr_assert_eq(decode(file, ohos6), PGOREF_AP_OK);
    while (file.size-- > 0) {
        insist(decode(file, ohos6) == PGOREF_AP_INVALID && fault.rule == PGOREF_AP_RULE_TRUNCATED,
               "cut at %zu", file.size);
    }
}

Test(ap_core, every_truncation_is_refused)
{
    for_each_real_file(cut_everywhere);
}

static void expect_refused_or_same(pgoref_bytes file)
{
    arena memory = {0};
    pgoref_input input = {.bytes = file, .format = pgoref_format_named("ap")};
    void *model = NULL;
    pgoref_bytes again;
    if (decode(file, ohos6) == PGOREF_AP_OK) {
        insist(pgoref_read_content(&input, &memory, &model) == PGOREF_OK, "the core took it");
        insist(encode(model, ohos6, &again) == PGOREF_AP_OK && bytes_equal(again, file),
               "it changed");
    }
    arena_free(&memory);
}

/* Each change is also tried with its checksum made right, to reach the checks behind that. */
static void change_every_byte(pgoref_bytes file, unsigned step)
{
    pgoref_buffer changed = {0};
    for (size_t at = 0; at < file.size; at++) {
        for (unsigned flip = 1; flip < 256; flip += step) {
            changed.size = 0;
            put_bytes(&changed, file);
            changed.data[at] ^= (uint8_t)flip;
            expect_refused_or_same(buffer_bytes(&changed));
            pgoref_format_named("ap")->reseal(&changed);
            expect_refused_or_same(buffer_bytes(&changed));
        }
    }
    pgoref_buffer_free(&changed);
}

static void change_every_byte_thrice(pgoref_bytes file)
{
    change_every_byte(file, 127);
}

Test(ap_core, every_changed_byte_is_refused_or_kept)
{
    change_every_byte(load_file("corpus/recorded/ap/stdrecv.ap"), 1);
    for_each_real_file(change_every_byte_thrice);
}

/* ---- Caps ---- */

static pgoref_bytes letters(size_t count)
{
    return (pgoref_bytes){memset(arena_allocate(&test_memory, count, 1), 'x', count), count};
}

/* The encoder and the decoder agree on `rule`, or on none; the other dialect has no such cap. */
static void expect_cap(const pgoref_ap_profile *profile, bool is_over, pgoref_ap_rule rule)
{
    const bool is_file_cap = rule == PGOREF_AP_RULE_FILE_CAP;
    const pgoref_ap_status expected = is_over ? PGOREF_AP_INVALID : PGOREF_AP_OK;
    pgoref_bytes file;
    cr_expect_eq(encode(profile, is_file_cap ? ohos7 : ohos6, &file), expected);
    cr_expect(!is_over || fault.rule == rule);
    fault.rule = PGOREF_AP_RULES;
    cr_expect_eq(decode(file, is_file_cap ? ohos7 : ohos6), expected);
    cr_expect(!is_over || fault.rule == rule);
    cr_expect_eq(decode(file, is_file_cap ? ohos6 : ohos7), PGOREF_AP_OK);
}

static pgoref_ap_profile with_sections(size_t count, const pgoref_ap_method *method)
{
    pgoref_ap_file *files = ARENA_NEW(&test_memory, pgoref_ap_file, count);
    pgoref_ap_section *sections = ARENA_NEW(&test_memory, pgoref_ap_section, count);
    for (size_t i = 0; i < count; i++) {
        files[i].name = arena_format(&test_memory, "%05zu", i);
        sections[i] = (pgoref_ap_section){(uint32_t)i, method, 1};
    }
    return (pgoref_ap_profile){PGOREF_AP_ALL, {0}, files, count, sections, count};
}

static pgoref_ap_method with_branches(size_t count)
{
    pgoref_ap_branch *branches = ARENA_NEW(&test_memory, pgoref_ap_branch, count);
    for (size_t i = 0; i < count; i++) {
        branches[i].pc = (uint32_t)i;
    }
    return (pgoref_ap_method){.branches = branches, .branch_count = count};
}

Test(ap_core, each_cap_holds_at_its_limit_and_not_above)
{
    enum { MIB = 1048576 };
    for (size_t over = 0; over <= 1; over++) {
        const pgoref_ap_file file = {letters(MIB - 8 - 8 - 1 + over), 0};
        expect_cap(&(pgoref_ap_profile){.context = letters(MIB - 24 - 1 + over)}, over,
                   PGOREF_AP_RULE_HEADER_CAP);
        expect_cap(&(pgoref_ap_profile){.files = &file, .file_count = 1}, over,
                   PGOREF_AP_RULE_FILES_CAP);

        const pgoref_ap_method empty = {0};
        pgoref_ap_profile profile = with_sections((MIB - 8) / 20 + over, &empty);
        expect_cap(&profile, over, PGOREF_AP_RULE_TABLE_CAP);

        /* 8 + 16 + 12 + 20 * 52427 is 1 MiB; a chunk of one throw for a branch is 4 more. */
        pgoref_ap_method large = with_branches(52427 - over);
        large.throws = &(pgoref_ap_throw){0};
        large.throw_count = over;
        profile = with_sections(1, &large);
        expect_cap(&profile, over, PGOREF_AP_RULE_SECTION_CAP);

        large = with_branches(52000);
        profile = with_sections(15, &large);
        profile.context =
            letters((size_t)15 * MIB - (25 + 8 + 8 + 15 * (14 + 20 + 36 + 20 * 52000)) + over);
        expect_cap(&profile, over, PGOREF_AP_RULE_FILE_CAP);
    }
}

/* ---- Names ---- */

Test(ap_core, the_first_repeat_is_found_as_by_comparing_all_pairs)
{
    rng random = {1};
    for (int round = 0; round < 2000; round++) {
        pgoref_ap_file files[24] = {0};
        const size_t count = random_below(&random, COUNT_OF(files));
        size_t first = count;
        for (size_t i = 0; i < count; i++) {
            files[i].name = arena_format(&test_memory, "%o", random_below(&random, 200));
            for (size_t j = 0; j < i && first == count; j++) {
                first = bytes_equal(files[i].name, files[j].name) ? i : first;
            }
        }
        pgoref_bytes file;
        encode(&(pgoref_ap_profile){.files = files, .file_count = count}, ohos6, &file);
        /* The less scratch is spare, the more names are sorted. */
        const size_t spare = round % 2 == 0 ? 0 : random_below(&random, 500);
        const pgoref_ap_options options = options_with(ohos6, 2 * count + spare);
        const pgoref_ap_status status = pgoref_ap_decode(file, &options, &view, &fault);
        insist(first == count
                   ? status == PGOREF_AP_OK
                   : status == PGOREF_AP_INVALID && fault.rule == PGOREF_AP_RULE_NAME_REPEATED &&
                         fault.place.item == first,
               "round %d", round);
    }
}

/* ---- The view ---- */

Test(ap_core, the_view_gives_what_the_recipe_holds)
{
    pgoref_ap_file file;
    pgoref_ap_section_view section;
    pgoref_ap_method_view method;
    pgoref_ap_cache cache;
    pgoref_ap_branch branch;
    pgoref_ap_throw site;
    cr_assert_eq(decode(full(), ohos6), PGOREF_AP_OK);
    cr_expect(bytes_equal(view.context, bytes_of("/a.abc*0000000a:/b.abc*0000000b")));
    cr_expect(pgoref_ap_get_file(&view, 2, &file) && bytes_equal(file.name, bytes_of("/c.abc")) &&
              file.type == PGOREF_AP_BOOT);
    cr_assert(pgoref_ap_find_section(&view, 1, &section) && section.method_count == 2 &&
              section.size == 124);
    cr_expect(pgoref_ap_find_method(&view, &section, 70, &method) && method.class_idx == 40);
    cr_expect(pgoref_ap_get_throw(&method, pgoref_ap_find_pc(&method.throws, 3), &site) &&
              site.taken == 4);
    cr_expect_eq(pgoref_ap_find_pc(&method.branches, 3), 0);

    cr_assert(pgoref_ap_find_section(&view, 0, &section) &&
              pgoref_ap_find_method(&view, &section, 100, &method));
    cr_expect(pgoref_ap_get_cache(&method, 0, &cache) && cache.pc == 2 &&
              cache.slots[1].class_idx == 300 && cache.slots[1].file == 1 &&
              cache.slots[2].file == PGOREF_AP_NO_FILE);
    cr_expect(pgoref_ap_get_branch(&method, pgoref_ap_find_pc(&method.branches, 4), &branch) &&
              branch.taken == 10 && branch.not_taken == 20);
    for (uint32_t pc = 0; pc < 20; pc++) {
        cr_expect_eq(pgoref_ap_find_pc(&method.branches, pc), pc == 4 ? 0 : pc == 14 ? 1 : 2);
    }
    for (uint32_t idx = 90; idx < 150; idx += 10) {
        cr_expect_eq(pgoref_ap_find_method(&view, &section, idx, &method), idx % 20 == 0);
    }
    cr_expect_not(pgoref_ap_find_section(&view, 2, &section));
}

Test(ap_core, positions_past_the_end_give_nothing)
{
    const uint32_t positions[] = {3, 4, 1000, UINT32_MAX};
    pgoref_ap_section_view section;
    pgoref_ap_method_view method;
    cr_assert_eq(decode(full(), ohos6), PGOREF_AP_OK);
    cr_assert(pgoref_ap_get_section(&view, 0, &section) &&
              pgoref_ap_get_method(&view, &section, 0, &method));
    for (size_t i = 0; i < COUNT_OF(positions); i++) {
        cr_expect_not(pgoref_ap_get_file(&view, positions[i], &(pgoref_ap_file){0}));
        cr_expect_not(pgoref_ap_get_section(&view, positions[i], &(pgoref_ap_section_view){0}));
        cr_expect_not(
            pgoref_ap_get_method(&view, &section, positions[i], &(pgoref_ap_method_view){0}));
        cr_expect_not(pgoref_ap_get_cache(&method, positions[i] - 1, &(pgoref_ap_cache){0}));
        cr_expect_not(pgoref_ap_get_branch(&method, positions[i] - 1, &(pgoref_ap_branch){0}));
        cr_expect_not(pgoref_ap_get_throw(&method, positions[i] - 1, &(pgoref_ap_throw){0}));
    }
}

Test(ap_core, a_view_of_bytes_that_changed_stays_in_bounds)
{
    static void *data;
    pgoref_bytes file = full();
    file.data = memcpy(exactly(file.size, &data), file.data, file.size);
    const pgoref_ap_options options = options_with(ohos6, PGOREF_AP_SCRATCH_WORDS(file.size));
    pgoref_ap_section_view section;
    pgoref_ap_method_view method;
    cr_assert_eq(pgoref_ap_decode(file, &options, &view, &fault), PGOREF_AP_OK);
    memset(data, 0x07, file.size);
    cr_assert(pgoref_ap_get_section(&view, 0, &section) &&
              pgoref_ap_get_method(&view, &section, 0, &method));
    cr_expect_not(pgoref_ap_get_branch(&method, 0, &(pgoref_ap_branch){0}));
    memset(data, 0, file.size);
    cr_expect_not(pgoref_ap_get_file(&view, 0, &(pgoref_ap_file){0}));
}

/* ---- Room ---- */

Test(ap_core, too_little_scratch_is_no_verdict)
{
    /* Three files, two sections of three words, and five methods. */
    const pgoref_bytes file = full();
    for (size_t words = 0; words <= 3 + 2 * 3 + 5; words++) {
        const pgoref_ap_options options = options_with(ohos6, words);
        cr_expect_eq(pgoref_ap_decode(file, &options, &view, &fault),
                     words < 14 ? PGOREF_AP_NO_ROOM : PGOREF_AP_OK);
    }
    const pgoref_ap_options none = options_with(ohos6, 0);
    cr_expect_eq(
        pgoref_ap_decode(load_file("corpus/cases/ap/file-0-type-3.ap"), &none, &view, &fault),
        PGOREF_AP_INVALID);
}

Test(ap_core, the_encoder_stays_within_any_capacity)
{
    static void *out;
    pgoref_input input = input_of("ap", NULL, full());
    void *model = NULL;
    cr_assert_eq(pgoref_read_content(&input, &test_memory, &model), PGOREF_OK);
    const pgoref_ap_options options =
        options_with(ohos6, PGOREF_AP_SCRATCH_WORDS(input.bytes.size));
    for (size_t capacity = 0; capacity < input.bytes.size; capacity++) {
        insist(pgoref_ap_encode(model, &options, exactly(capacity, &out), capacity, &fault) ==
                   PGOREF_AP_NO_ROOM,
               "in %zu bytes", capacity);
    }
    /* A capacity beyond 32 bits is not cut short. */
    cr_expect_eq(
        pgoref_ap_encode(model, &options, exactly(input.bytes.size, &out), SIZE_MAX, &fault),
        PGOREF_AP_OK);
    cr_expect(bytes_equal((pgoref_bytes){out, input.bytes.size}, input.bytes));
}

Test(ap_core, a_size_beyond_32_bits_does_not_wrap)
{
    const pgoref_ap_method method = with_branches(100000);
    const pgoref_ap_profile profile = with_sections(2200, &method);
    const pgoref_ap_options options = options_with(ohos7, 100);
    uint8_t out[256];
    cr_expect_eq(pgoref_ap_encoded_size(&profile), UINT32_MAX);
    cr_expect_eq(pgoref_ap_encode(&profile, &options, out, sizeof out, &fault), PGOREF_AP_NO_ROOM);
}

/* Measuring reads no record, so the array need not be as long as its count. */
Test(ap_core, a_count_beyond_32_bits_does_not_wrap)
{
    pgoref_ap_method method = with_branches(1);
    method.branch_count = SIZE_MAX / 2 + 2;
    const pgoref_ap_profile profile = with_sections(1, &method);
    cr_expect_eq(pgoref_ap_encoded_size(&profile), UINT32_MAX);
}

Test(ap_core, scratch_beyond_32_bits_is_not_cut_short)
{
    const pgoref_bytes file = full();
    pgoref_ap_options options = options_with(ohos6, PGOREF_AP_SCRATCH_WORDS(file.size));
    options.scratch_words = SIZE_MAX / 2 + 1;
    cr_expect_eq(pgoref_ap_decode(file, &options, &view, &fault), PGOREF_AP_OK);
}

static void expect_next_field(void *context, pgoref_ap_place place, pgoref_ap_field field)
{
    uint32_t *end = context;
    (void)place;
    insist(field.offset == *end, "a gap before offset %u", field.offset);
    *end += field.size;
}

Test(ap_core, the_observer_sees_every_byte_once)
{
    const pgoref_bytes file = full();
    uint32_t end = 0;
    pgoref_ap_options options = options_with(ohos6, PGOREF_AP_SCRATCH_WORDS(file.size));
    options.observer = expect_next_field;
    options.context = &end;
    cr_expect_eq(pgoref_ap_decode(file, &options, &view, &fault), PGOREF_AP_OK);
    cr_expect_eq(end, file.size);
}
