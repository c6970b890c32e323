/* Calls that fail, zeroed options, and callbacks that use the library again. */
#include "helpers.h"

#include "formats/art/art.h"

#include <pgoref/ap.h>
#include <pgoref/merge.h>

static const char two_sections[] =
    "{'files': [{'name': 'a'}, {'name': 'b'}], 'sections': ["
    "{'file': 0, 'methods': [{'method_idx': 1}]},"
    "{'file': 1, 'methods': [{'method_idx': 7, 'branches': [{'pc': 2, 'taken': 3}]}]}]}";

static uint32_t scratch[100];
static const pgoref_ap_options options = {PGOREF_AP_OHOS6, scratch, COUNT_OF(scratch), NULL, NULL};

#define SPOIL(variable) memset(&(variable), 0x55, sizeof(variable))

Test(misuse, a_missed_lookup_gives_zeros)
{
    pgoref_ap_view view;
    pgoref_ap_fault fault;
    cr_assert_eq(pgoref_ap_decode(file_from(two_sections), &options, &view, &fault), PGOREF_AP_OK);
    pgoref_ap_section_view section;
    pgoref_ap_method_view method;
    cr_assert(pgoref_ap_find_section(&view, 0, &section));
    cr_assert_not(pgoref_ap_find_method(&view, &section, 2, &method));
    cr_expect(method.method_idx == 0 && method.branches.count == 0);
    cr_assert_not(pgoref_ap_find_section(&view, 2, &section));
    cr_expect(section.method_count == 0 && section.size == 0);

    pgoref_ap_file file;
    pgoref_ap_cache cache;
    pgoref_ap_branch branch;
    pgoref_ap_throw site;
    SPOIL(file), SPOIL(cache), SPOIL(branch), SPOIL(site);
    cr_expect(!pgoref_ap_get_file(&view, 2, &file) && file.name.size == 0);
    cr_expect(!pgoref_ap_get_cache(&method, 0, &cache) && cache.slots[3].class_idx == 0);
    cr_expect(!pgoref_ap_get_branch(&method, 0, &branch) && branch.taken == 0);
    cr_expect(!pgoref_ap_get_throw(&method, 0, &site) && site.taken == 0);
}

Test(misuse, a_refused_file_has_an_empty_view)
{
    pgoref_buffer file = {0};
    const pgoref_input valid = input_of("ap", NULL, file_from(two_sections));
    pgoref_patch(&valid, (const char *[]){"set header.saved_types=7"}, 1, true, &file);
    pgoref_ap_view view;
    pgoref_ap_fault fault;
    pgoref_ap_decode(arena_keep(&test_memory, &file), &options, &view, &fault);
    cr_expect_eq(fault.rule, PGOREF_AP_RULE_SAVED_TYPES);
    cr_expect_not(pgoref_ap_get_section(&view, 0, &(pgoref_ap_section_view){0}));
    cr_expect_not(pgoref_ap_get_file(&view, 0, &(pgoref_ap_file){0}));
}

Test(misuse, no_room_names_no_rule)
{
    pgoref_ap_options small = options;
    small.scratch_words = 1;
    pgoref_ap_view view;
    pgoref_ap_fault fault = {0};
    cr_expect_eq(pgoref_ap_decode(file_from(two_sections), &small, &view, &fault),
                 PGOREF_AP_NO_ROOM);
    cr_expect(fault.rule == PGOREF_AP_RULES && view.file_count == 0);
    fault = (pgoref_ap_fault){0};
    cr_expect_eq(pgoref_ap_encode(&(pgoref_ap_profile){0}, &options, (uint8_t[8]){0}, 8, &fault),
                 PGOREF_AP_NO_ROOM);
    cr_expect_eq(fault.rule, PGOREF_AP_RULES);
}

Test(misuse, zeroed_caps_are_those_of_ohos6)
{
    enum { LONGEST_CONTEXT = (1 << 20) - 25 };
    uint8_t *text = arena_allocate(&test_memory, 1 << 21, 2);
    memset(text, 'x', 1 << 20);
    pgoref_ap_profile profile = {.context = {text, LONGEST_CONTEXT}};
    const pgoref_ap_options zeros = {0};
    pgoref_ap_fault fault;
    cr_expect_eq(pgoref_ap_encode(&profile, &zeros, text + (1 << 21), 1 << 21, &fault),
                 PGOREF_AP_OK);
    profile.context.size++;
    pgoref_ap_encode(&profile, &zeros, text + (1 << 21), 1 << 21, &fault);
    cr_expect_eq(fault.rule, PGOREF_AP_RULE_HEADER_CAP);
}

static pgoref_status merged(const pgoref_input *result, const pgoref_input *input)
{
    pgoref_merge *merge = pgoref_merge_new(result);
    const pgoref_status status = pgoref_merge_add(merge, input, 1);
    pgoref_merge_free(merge);
    return status;
}

static pgoref_status opened(const pgoref_input *input)
{
    pgoref_reader *reader = NULL;
    const pgoref_status status = pgoref_reader_open(input, &reader);
    pgoref_reader_close(reader);
    return status;
}

Test(misuse, a_zeroed_input_is_strict_in_every_call)
{
    const char *const texts[] = {"no_lbr\r\n1 f 0 1\r\n", " La/B;\n"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        pgoref_input input = {.bytes = bytes_of(texts[i])};
        cr_expect_eq(pgoref_check(&input), PGOREF_INVALID);
        cr_expect_eq(decoded(input).status, PGOREF_INVALID);
        cr_expect_eq(opened(&input), PGOREF_INVALID);
        cr_expect_eq(merged(&(pgoref_input){0}, &input), PGOREF_INVALID);
        input.lenient = true;
        cr_expect_eq(pgoref_check(&input), PGOREF_INVALID);
        cr_expect_eq(decoded(input).status, PGOREF_OK);
        cr_expect_eq(opened(&input), PGOREF_OK);
        cr_expect_eq(merged(&(pgoref_input){0}, &input), PGOREF_OK);
    }
    const pgoref_input indented = {.bytes = bytes_of(texts[1])};
    cr_expect_eq(pgoref_art_parse(&indented, &(pgoref_art_builder){0}), PGOREF_INVALID);
}

Test(misuse, a_zeroed_request_makes_an_ap_file)
{
    pgoref_buffer file = {0};
    const outcome made = outcome_of(pgoref_generate(&(pgoref_request){0}, &file, NULL), &file);
    cr_expect_eq(checked(input_of("ap", NULL, made.output)).status, PGOREF_OK);
}

Test(misuse, a_filter_is_never_ignored)
{
    pgoref_input input = input_of("ap", NULL, file_from(two_sections));
    input.filters[PGOREF_FILTER_FILE] = (const char *[]){"a", NULL};
    cr_expect_eq(opened(&input), PGOREF_UNSUPPORTED);
    cr_expect_eq(merged(&(pgoref_input){0}, &input), PGOREF_UNSUPPORTED);
    input.bytes = json_of(two_sections);
    cr_expect_eq(encoded(input).status, PGOREF_UNSUPPORTED);
}

typedef struct {
    pgoref_reader *reader;
    pgoref_buffer seen;
} nested_walk;

static void ignore_record(void *context, size_t function, const pgoref_record *record)
{
    (void)context, (void)function, (void)record;
}

static void read_again(void *context, size_t function, const pgoref_record *record)
{
    nested_walk *w = context;
    pgoref_reader_read_all(w->reader, ignore_record, NULL);
    pgoref_reader_read_facts(w->reader, ignore_record, NULL);
    put_format(&w->seen, "%zu:%u ", function, (unsigned)record->count);
}

Test(misuse, a_callback_may_use_its_reader)
{
    const pgoref_input input =
        input_of(NULL, NULL, bytes_of("no_lbr\n1 f 0 1\n1 f 4 2\n1 g 0 3\n"));
    nested_walk w = {0};
    cr_assert_eq(pgoref_reader_open(&input, &w.reader), PGOREF_OK);
    const outcome walked = outcome_of(pgoref_reader_read_all(w.reader, read_again, &w), &w.seen);
    cr_expect_str_eq(walked.text, "0:1 0:2 1:3 ");
    pgoref_reader_close(w.reader);
}

Test(misuse, a_function_that_is_not_there_is_refused)
{
    const pgoref_input input = input_of(NULL, NULL, bytes_of("no_lbr\n1 f 0 1\n"));
    pgoref_reader *reader = NULL;
    cr_assert_eq(pgoref_reader_open(&input, &reader), PGOREF_OK);
    pgoref_match match;
    pgoref_reader_find(reader, bytes_of("g"), NULL, NULL, &match);
    const size_t absent[] = {match.function, 1, 1 << 20, SIZE_MAX};
    for (size_t i = 0; i < COUNT_OF(absent); i++) {
        cr_expect_eq(pgoref_reader_function(reader, absent[i]).name.size, 0);
        cr_expect_eq(pgoref_reader_read(reader, absent[i], ignore_record, NULL),
                     PGOREF_UNSUPPORTED);
    }
    outcome_of(PGOREF_OK, NULL);
    pgoref_reader_close(reader);
}

Test(misuse, another_art_rule_would_have_a_mark)
{
    cr_expect_lt(ART_RULES, 8 * sizeof((art_line){0}.marks));
}
