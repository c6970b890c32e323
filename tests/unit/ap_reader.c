/* An .ap file through the reader interface. */
#include "helpers.h"

#include <pgoref/bytecode.h>

typedef struct {
    pgoref_reader *reader;
    pgoref_buffer text;
} listing;

static void list_record(void *context, size_t function, const pgoref_record *record)
{
    listing *l = context;
    if (function != SIZE_MAX) {
        put_bytes(&l->text, pgoref_reader_function(l->reader, function).name);
    }
    put_format(&l->text, "|%s|%u|%.*s|%u|%.*s\n", record->kind, (unsigned)record->offset,
               QUOTED(record->target), (unsigned)record->count, QUOTED(record->detail));
}

static const char *listed(const pgoref_input *input)
{
    listing l = {0};
    cr_assert_eq(pgoref_reader_open(input, &l.reader), PGOREF_OK);
    cr_expect_eq(pgoref_reader_read_facts(l.reader, list_record, &l), PGOREF_OK);
    const pgoref_status status = pgoref_reader_read_all(l.reader, list_record, &l);
    pgoref_reader_close(l.reader);
    return outcome_of(status, &l.text).text;
}

Test(ap_reader, records_name_files_by_path)
{
    const pgoref_input input = input_of(
        NULL, NULL,
        file_from("{'context': 'b*1::odd:b*1', 'files': [{'name': 'b'}, {'name': 'a'}],"
                  "'sections': [{'file': 1, 'methods': [{'method_idx': 9, 'class_idx': 5,"
                  "'caches': [{'pc': 1}, {'pc': 2, 'slots': ['megamorphic']}, {'pc': 3, 'slots': ["
                  "{'class_idx': 7, 'file': 0}, 'unused', {'class_idx': 7, 'file': -1},"
                  "{'class_idx': 7, 'file': 0}]}],"
                  "'branches': [{'pc': 4, 'taken': 10, 'not_taken': 20}],"
                  "'throws': [{'pc': 6, 'taken': 30}]}]}]}"));
    cr_expect_str_eq(listed(&input), "|context|0|b|0|1\n"
                                     "|context|0|odd|0|\n"
                                     "|file|0|b|0|boot\n"
                                     "|file|0|a|0|boot\n"
                                     "|version_types|0||0|7\n"
                                     "a:9|class|0|a:5|0|\n"
                                     "a:9|cache|1||0|\n"
                                     "a:9|cache|2|megamorphic|0|\n"
                                     "a:9|cache|3|b:7|0|\n"
                                     "a:9|cache|3|?:7|0|\n"
                                     "a:9|taken|4||10|\n"
                                     "a:9|not_taken|4||20|\n"
                                     "a:9|throw|6||30|\n");
}

Test(ap_reader, bytecode_gives_names_to_look_up)
{
    pgoref_bytecode *bytecode = pgoref_bytecode_new();
    const pgoref_input abc = input_of(NULL, NULL, load_file("corpus/recorded/abc/zooapp.abc"));
    cr_assert_eq(pgoref_bytecode_add(bytecode, &abc), PGOREF_OK);
    pgoref_input input = input_of(NULL, NULL, load_file("corpus/recorded/ap/zoo.ap"));
    input.bytecode = bytecode;
    const char *text = listed(&input);
    expect_contains(text, "/opt/demo/zooapp.abc:LApp;.ask:(Animal):i32 static|cache|0|"
                          "/opt/demo/zooapp.abc:LBird;|");
    expect_contains(text, "/opt/demo/zoolib.abc:266|cache|0|/opt/demo/zoolib.abc:206|");

    pgoref_reader *reader = NULL;
    pgoref_match match;
    cr_assert_eq(pgoref_reader_open(&input, &reader), PGOREF_OK);
    pgoref_reader_find(reader, bytes_of("LApp;.main:()"), NULL, NULL, &match);
    cr_expect_eq(match.kind, PGOREF_MATCH_EXACT);
    cr_expect_eq(pgoref_reader_function(reader, match.function).weight, 51);
    cr_expect(pgoref_reader_traits(reader)->is_trusted);
    cr_expect_not(pgoref_reader_may_have_data(reader, bytes_of("LApp;.main:(i32)")));
    pgoref_reader_close(reader);
    pgoref_bytecode_free(bytecode);
}

Test(ap_reader, long_paths_are_shortened_and_stay_apart)
{
    const pgoref_bytes json = arena_format(
        &test_memory,
        "{'files': [{'name': '%09000d'}, {'name': '%09000d'}], 'sections': [{'methods': "
        "[{'method_idx': 9}]}, {'file': 1, 'methods': [{'method_idx': 9}]}]}",
        1, 2);
    const pgoref_input input = input_of(NULL, NULL, file_from((const char *)json.data));
    pgoref_reader *reader = NULL;
    cr_assert_eq(pgoref_reader_open(&input, &reader), PGOREF_OK);
    cr_expect_eq(pgoref_reader_function_count(reader), 2);
    cr_expect_lt(pgoref_reader_function(reader, 0).name.size, 300);
    cr_expect_not(pgoref_reader_traits(reader)->is_trusted);
    pgoref_reader_close(reader);
}
