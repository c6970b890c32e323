/* The JSON form, on .ap. Expected values are from spec/json.md and spec/ap.md, 6. */
#include "helpers.h"

#include <pgoref/support/model_edit.h>

#define METHODS(text) "{'files': [{'name': 'a'}], 'sections': [{'methods': [" text "]}]}"
#define BRANCH(text) METHODS("{'method_idx': 1, 'branches': [{'pc': 1, " text "}]}")
#define SLOTS(text) METHODS("{'method_idx': 1, 'caches': [{'pc': 1, 'slots': [" text "]}]}")

static const char *json_after_round_trip(const char *source)
{
    return decoded(input_of(NULL, NULL, file_from(source))).text;
}

Test(json, each_error_has_its_rule_and_path)
{
    static const char *const cases[][3] = {
        {"", "JSON-SYNTAX", "in:1:1: is not JSON"},
        {"{'files': [],\n}", "JSON-SYNTAX", "in:2:1: "},
        {"{} {}", "JSON-SYNTAX", "trailing"},
        {"{} 'more}", "JSON-SYNTAX", "in:1:4: is not JSON: trailing"},
        {"{\f}", "JSON-SYNTAX", "in:1:2: "},
        {"{'\\u0066ormat': 'gcov'}", "JSON-RANGE", "the name of a format"},
        {"[]", "JSON-TYPE", "is an array, must be an object"},
        {"7", "JSON-TYPE", "is 7, must be an object"},
        {"{'format': 'gcov'}", "JSON-RANGE", "format: is \"gcov\""},
        {"{'format': 7}", "JSON-TYPE", "format: is 7"},
        {"{'format': {'hex': '6170'}}", "JSON-TYPE", "format: is an object"},
        {"{'format': 'ap', 'format': 'ap'}", "JSON-KEY-REPEATED", "format: "},
        {"{'context': null}", "JSON-TYPE", "context: is null"},
        {"{'context': true}", "JSON-TYPE", "context: is true"},
        {"{'context': 5}", "JSON-TYPE", "context: is 5"},
        {"{'files': {}}", "JSON-TYPE", "files: is an object, must be an array"},
        {"{'files': [[[[[[[[[[[[[[[[[[[[[[[[", "JSON-TYPE", "files[0]: is an array"},
        {"{'files': [{}]}", "JSON-KEY-MISSING", "files[0]: must have the key \"name\""},
        {"{'files': [{'name': 'a', 'type': 'lib'}]}", "JSON-RANGE",
         "\"pfile\", \"boot\" or \"app\""},
        {"{'context': {'hex': 'abc'}}", "JSON-TYPE", "context.hex: "},
        {"{'context': {'hex': 'zz'}}", "JSON-TYPE", "pairs of hex digits"},
        {"{'context': {'hex': {'hex': '00'}}}", "JSON-TYPE", "context.hex: "},
        {"{'context': {}}", "JSON-KEY-MISSING", "\"hex\""},
        {"{'context': '\\ud800'}", "JSON-TEXT", "context: "},
        {"{'context': '\\ud800\\u0041'}", "JSON-TEXT", "context: "},
        {"{'context': '\\udc00'}", "JSON-TEXT", "context: "},
        {"{'context': 'caf\xE9'}", "JSON-TEXT", "save the file as UTF-8"},
        {"{'context': '\xC0\x80'}", "JSON-TEXT", "context: "},
        {"\xFF\xFE{", "JSON-TEXT", "UTF-16"},
        {BRANCH("'takn': 1"), "JSON-KEY-UNKNOWN",
         "sections[0].methods[0].branches[0]: has the key \"takn\", must have only: pc, taken, "
         "not_taken"},
        {BRANCH("'pc': 2"), "JSON-KEY-REPEATED", "branches[0].pc: "},
        {BRANCH("'taken': -1"), "JSON-RANGE",
         "branches[0].taken: is -1, must be an integer from 0"},
        {BRANCH("'taken': 18446744073709551616"), "JSON-RANGE", "taken: "},
        {BRANCH("'taken': '0x10000000000000000'"), "JSON-RANGE", "taken: "},
        {BRANCH("'taken': 1.5"), "JSON-TYPE", "taken: is 1.5"},
        {BRANCH("'taken': ''"), "JSON-TYPE", "taken: "},
        {BRANCH("'taken': ' 1'"), "JSON-TYPE", "taken: "},
        {METHODS("{'method_idx': 4294967296}"), "JSON-RANGE", "methods[0].method_idx: "},
        {SLOTS("{'class_idx': 1, 'file': -2147483649}"), "JSON-RANGE", "slots[0].file: "},
        {SLOTS("{'class_idx': 1, 'file': 2147483648}"), "JSON-RANGE", "slots[0].file: "},
        {SLOTS("'unused', 'unused', 'unused', 'unused', 'unused'"), "JSON-RANGE",
         "slots: must have at most 4"},
        {SLOTS("'mega'"), "JSON-RANGE", "\"megamorphic\""},
        /* The format's own rules, at the place in the source, also where that was sorted. */
        {"{'context': 'a\\u0000b'}", "AP-STRING-NUL", "in: context: "},
        {"{'version_types': 8}", "AP-VERSION-TYPES", "in: version_types: "},
        {"{'files': [{'name': 'a'}, {'name': 'a'}]}", "AP-NAME-REPEATED", "files[1].name: "},
        {"{'sections': [{'methods': [{'method_idx': 1}]}]}", "AP-SECTION-FILE",
         "sections[0].file: "},
        {METHODS(""), "AP-SECTION-EMPTY", "sections[0].method"},
        {"{'files': [{'name': 'a'}, {'name': 'b'}], 'sections': [{'methods': [{'method_idx': 1}]}, "
         "{'file': 1, 'methods': [{'method_idx': 1}]}, {'methods': [{'method_idx': 2}]}]}",
         "AP-SECTION-ORDER", "sections[2].file: is 0 for the second time"},
        {METHODS("{'method_idx': 2}, {'method_idx': 9}, {'method_idx': 2}"), "AP-METHOD-ORDER",
         "methods[2].method_idx: is 2 for the second time"},
        {METHODS(
             "{'method_idx': 9}, {'method_idx': 2, 'throws': [{'pc': 1}, {'pc': 5}, {'pc': 1}]}"),
         "AP-PC-ORDER", "methods[1].throws[2].pc: "},
        {METHODS("{'method_idx': 9, 'caches': [{'pc': 7, 'slots': [{'class_idx': 1, 'file': 1}]}, "
                 "{'pc': 2}]}, {'method_idx': 2}"),
         "AP-SLOT-FILE", "methods[0].caches[0].slots[0].file: is 1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const outcome result = encoded(input_of(NULL, NULL, json_of(cases[i][0])));
        cr_expect_eq(result.status, PGOREF_INVALID, "%s", cases[i][0]);
        cr_expect_str_eq(result.rule, cases[i][1], "%s: %s", cases[i][0], result.errors);
        cr_expect_eq(result.output.size, 0);
        expect_contains(result.errors, cases[i][2]);
    }
}

Test(json, spellings_of_one_value_give_one_file)
{
    static const char *const pairs[][2] = {
        {"{}", "\xEF\xBB\xBF\r\n{'format': 'ap', 'version_types': 7, 'context': '', 'files': [], "
               "'sections': []} \r\n"},
        {BRANCH("'taken': 255"), BRANCH("'not_taken': '0', 'taken': '0xfF'")},
        {BRANCH("'taken': 18446744073709551615"), BRANCH("'taken': '18446744073709551615'")},
        {SLOTS("'megamorphic'"), SLOTS("{'file': '-0x1', 'class_idx': '0xffffffff'}, 'unused'")},
        {"{'context': '\\u00e9\\ud83d\\ude00\\\\ud800\\''}",
         "{'context': {'hex': 'C3A9f09f98805c756438303022'}}"},
        {METHODS("{'method_idx': 1, 'branches': [{'pc': 1}, {'pc': 2}]}, {'method_idx': 2}"),
         METHODS("{'method_idx': 2}, {'method_idx': 1, 'branches': [{'pc': 2}, {'pc': 1}]}")},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        cr_expect(bytes_equal(file_from(pairs[i][0]), file_from(pairs[i][1])), "%s", pairs[i][1]);
    }
}

Test(json, output_is_safe_for_doubles_and_terminals)
{
    static const char *const cases[][2] = {
        {BRANCH("'taken': '0x1fffffffffffff'"), "\"taken\": 9007199254740991,"},
        {BRANCH("'taken': '0x20000000000000'"), "\"taken\": \"9007199254740992\","},
        {SLOTS("'unused', {'class_idx': 7, 'file': -1}"),
         "[\"unused\", {\"class_idx\": 7, \"file\": -1}]}"},
        {"{'context': {'hex': '61ff'}}", "\"context\": {\"hex\": \"61ff\"}"},
        {"{'context': '\\u001b\\n\\t\\u007f\\u009b\\u00a9\\\\'}",
         "\"\\u001b\\n\\t\\u007f\\u009b\xC2\xA9\\\\\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_contains(json_after_round_trip(cases[i][0]), cases[i][1]);
    }
}

static model_place model_of(const char *source)
{
    pgoref_input input = input_of(NULL, NULL, file_from(source));
    model_place root = {0};
    cr_assert_eq(pgoref_read_content(&input, &test_memory, &root.value), PGOREF_OK);
    root.type = input.format->model;
    return root;
}

static const char *difference_between(model_place a, model_place b)
{
    pgoref_buffer difference = {0};
    const bool is_equal = json_equal(a.type, a.value, b.value, &difference);
    cr_expect_eq(is_equal, difference.size == 0);
    return (const char *)arena_keep(&test_memory, &difference).data;
}

Test(json, a_difference_names_its_first_place)
{
    cr_expect_str_eq(difference_between(model_of(BRANCH("'taken': 1, 'not_taken': 5")),
                                        model_of(BRANCH("'taken': 2"))),
                     "sections[0].methods[0].branches[0].taken: is 1, expected 2");
    cr_expect_str_eq(difference_between(model_of("{}"), model_of("{'files': [{'name': 'a'}]}")),
                     "files: has 0 elements, expected 1");
    const model_place long_context = model_of("{}");
    cr_assert(model_grow(model_find_for_edit(long_context, bytes_of("context"), &test_memory), 5000,
                         &test_memory));
    expect_contains(difference_between(long_context, model_of("{}")), "xxx..., expected \"\"");
}

Test(json, lists_grow_and_shrink_by_path)
{
    const model_place root = model_of(METHODS("{'method_idx': 5, 'class_idx': 9}"));
    const model_place methods =
        model_find_for_edit(root, bytes_of("sections[0].methods"), &test_memory);
    cr_expect(model_grow(methods, 4, &test_memory));
    cr_expect_not(model_grow(methods, 3, &test_memory));
    model_remove(methods, 1, 2, &test_memory);
    cr_expect_str_eq(
        difference_between(
            root, model_of(METHODS(
                      "{'method_idx': 5, 'class_idx': 9}, {'method_idx': 8, 'class_idx': 9}"))),
        "");
    cr_expect(
        model_grow(model_find_for_edit(root, bytes_of("files"), &test_memory), 2, &test_memory));
    cr_expect(bytes_equal(
        *(pgoref_bytes *)model_find_for_edit(root, bytes_of("files[1].name"), &test_memory).value,
        bytes_of("a1")));
    cr_expect_null(model_find_for_edit(root, bytes_of("files[2]"), &test_memory).value);
    cr_expect_null(model_find_for_edit(root, bytes_of("file"), &test_memory).value);
}
