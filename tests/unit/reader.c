/* The format-independent reader interface, driven through .fdata. */
#include "helpers.h"

#include <pgoref/support/number.h>

#include <inttypes.h>

static const char program[] = "1 main 10 1 sort.lto_priv.0/1 0 0 7\n"
                              "1 sort.lto_priv.0/1 4 1 sort.lto_priv.0/1 20 1 3\n"
                              "1 sort.lto_priv.1/1 4 1 leaf 0 0 90\n"
                              "1 sort.lto_priv.2/1 8 1 leaf 0 0 90\n"
                              "1 main 18 1 main 2 2 5\n";
enum { MAIN, SORT_0, SORT_1, LEAF, SORT_2, FUNCTIONS };

static pgoref_reader *reader;

static void close_reader(void)
{
    pgoref_reader_close(reader);
    reader = NULL;
}

TestSuite(reader, .fini = close_reader);

static void open_text(const char *text)
{
    close_reader();
    const pgoref_input input = input_of(NULL, NULL, bytes_of(text));
    cr_assert_eq(pgoref_reader_open(&input, &reader), PGOREF_OK, "%s", text);
}

static void put_record(void *out, size_t function, const pgoref_record *record)
{
    if (function != SIZE_MAX) {
        put_format(out, "%zu ", function);
    }
    put_text(out, record->kind);
    if (record->has_offset) {
        put_format(out, " @%" PRIx64, record->offset);
    }
    put_format(out, " <%.*s>", QUOTED(record->target));
    if (record->has_target_offset) {
        put_format(out, " @%" PRIx64, record->target_offset);
    }
    put_format(out, " %" PRIu64, record->count);
    if (record->extra_name) {
        put_format(out, " %s=%" PRIu64, record->extra_name, record->extra);
    }
    put_format(out, "%s%.*s\n", record->detail.size > 0 ? " " : "", QUOTED(record->detail));
}

static const char *text_of(pgoref_status status, pgoref_buffer *out)
{
    cr_assert_eq(status, PGOREF_OK);
    return outcome_of(status, out).text;
}

static const char *records_of(size_t function)
{
    pgoref_buffer out = {0};
    return text_of(pgoref_reader_read(reader, function, put_record, &out), &out);
}

static const char *all_records(void)
{
    pgoref_buffer out = {0};
    return text_of(pgoref_reader_read_all(reader, put_record, &out), &out);
}

static const char *facts(void)
{
    pgoref_buffer out = {0};
    return text_of(pgoref_reader_read_facts(reader, put_record, &out), &out);
}

static void expect_scored(const char *name, pgoref_score *score, void *context,
                          pgoref_match_kind kind, size_t function)
{
    pgoref_match match;
    cr_assert_eq(pgoref_reader_find(reader, bytes_of(name), score, context, &match), PGOREF_OK);
    cr_expect_eq(match.kind, kind, "%s is of kind %d", name, match.kind);
    cr_expect_eq(match.function, function, "%s found %zu", name, match.function);
    cr_expect_eq(pgoref_reader_may_have_data(reader, bytes_of(name)), kind != PGOREF_MATCH_NONE);
}

static void expect_match(const char *name, pgoref_match_kind kind, size_t function)
{
    expect_scored(name, NULL, NULL, kind, function);
}

/* ---- Stages ---- */

Test(reader, an_invalid_profile_gives_no_reader)
{
    const pgoref_input input = input_of(NULL, NULL, bytes_of("1 main 0 1 f 0 0 5\n1 main 0 1 f"));
    cr_expect_str_eq(outcome_of(pgoref_reader_open(&input, &reader), NULL).rule, "FDATA-TRUNCATED");
    cr_expect_null(reader);
    const pgoref_input unknown = input_of(NULL, NULL, bytes_of("hello\n"));
    cr_expect_eq(outcome_of(pgoref_reader_open(&unknown, &reader), NULL).status, PGOREF_INVALID);
    cr_expect_null(reader);
}

Test(reader, the_index_lists_functions_by_first_mention)
{
    static const struct {
        const char *name;
        uint64_t weight;
    } expected[FUNCTIONS] = {{"main", 12},
                             {"sort.lto_priv.0/1", 3},
                             {"sort.lto_priv.1/1", 90},
                             {"leaf", 0},
                             {"sort.lto_priv.2/1", 90}};
    open_text(program);
    cr_assert_eq(pgoref_reader_function_count(reader), FUNCTIONS);
    for (size_t i = 0; i < FUNCTIONS; i++) {
        const pgoref_function function = pgoref_reader_function(reader, i);
        cr_expect(bytes_equal(function.name, bytes_of(expected[i].name)), "%s", expected[i].name);
        cr_expect_eq(function.weight, expected[i].weight, "%s", expected[i].name);
    }
}

Test(reader, a_weight_saturates)
{
    open_text("no_lbr\n1 f 0 9223372036854775807\n1 f 1 9223372036854775807\n1 f 2 9\n");
    cr_expect_eq(pgoref_reader_function(reader, 0).weight, UINT64_MAX);
}

Test(reader, one_function_is_read_from_wherever_its_records_lie)
{
    open_text(program);
    cr_expect_str_eq(records_of(SORT_1), "2 branch @4 <leaf> @0 90 mispredicts=0\n");
    cr_expect_str_eq(records_of(MAIN), "0 branch @10 <sort.lto_priv.0/1> @0 7 mispredicts=0\n"
                                       "0 branch @18 <main> @2 5 mispredicts=2\n");
    cr_expect_str_eq(records_of(LEAF), "");
}

Test(reader, reading_all_is_reading_each)
{
    open_text(program);
    pgoref_buffer each = {0};
    for (size_t i = 0; i < FUNCTIONS; i++) {
        put_text(&each, records_of(i));
    }
    cr_expect_str_eq(all_records(), text_of(PGOREF_OK, &each));
}

static void add_count(void *sum, size_t function, const pgoref_record *record)
{
    (void)function;
    *(uint64_t *)sum = saturating_add(*(uint64_t *)sum, record->count);
}

Test(reader, every_format_has_weights_that_sum_its_records)
{
    for (size_t f = 0; pgoref_format_at(f); f++) {
        pgoref_buffer file = {0};
        const pgoref_request request = {.format = pgoref_format_at(f), .seed = 1};
        if (!pgoref_can_generate(request.format, NULL) || !request.format->indexer) {
            continue;
        }
        const pgoref_input input =
            input_of(NULL, NULL, outcome_of(pgoref_generate(&request, &file, NULL), &file).output);
        cr_assert_eq(pgoref_reader_open(&input, &reader), PGOREF_OK);
        cr_expect_str_eq(pgoref_reader_traits(reader)->reader_name, request.format->name);
        cr_expect_gt(pgoref_reader_function_count(reader), 0);
        for (size_t i = 0; i < pgoref_reader_function_count(reader); i++) {
            const pgoref_function function = pgoref_reader_function(reader, i);
            uint64_t sum = 0;
            cr_assert_eq(pgoref_reader_read(reader, i, add_count, &sum), PGOREF_OK);
            cr_expect_eq(sum, function.weight, "%.*s", QUOTED(function.name));
            expect_match((const char *)arena_copy(&test_memory, function.name).data,
                         PGOREF_MATCH_EXACT, i);
        }
        close_reader();
    }
}

Test(reader, each_kind_of_fdata_record)
{
    open_text("0 [unknown] 9 1 a\\ b 0 0 1\n"
              "4 a\\ b 2 3 [heap] 8 6\n"
              " 1 a\\ b 4 1 c\\\\ 0 -1 -5\r\n"
              "0 x 1 0 y 2 0 3\n");
    cr_expect_str_eq(all_records(), "0 entry @0 <[unknown]> @9 1 mispredicts=0\n"
                                    "0 memory @2 <[heap]> @8 6 outside any symbol\n"
                                    "0 branch @4 <c\\> @0 0 mispredicts=0 negative: -1 -5\n");
    cr_expect_str_eq(facts(), "stray <0 x 1 0 y 2> 3 mispredicts=0\n");

    open_text("boltedcollection\nno_lbr cycles ticks\n1 f a 5\n");
    cr_expect_str_eq(all_records(), "0 sample @a <> 5\n");
    cr_expect_str_eq(facts(),
                     "no_lbr <> 0\nevent <cycles> 0\nevent <ticks> 0\nboltedcollection <> 0\n");
}

/* ---- Lookup ---- */

Test(reader, common_names_are_bolts)
{
    static const char *const cases[][2] = {
        {"f.lto_priv.3/1", "f.lto_priv."},
        {"f.constprop.0/a.c/2", "f.constprop."},
        {"f.llvm.123", "f.llvm."},
        {"f.__uniq.9.llvm.1", "f.__uniq."},
        {"f.llvm.1.__uniq.9", "f.llvm.1.__uniq."},
        {"f.constprop.0.lto_priv.1", "f.constprop.0.lto_priv."},
        {"f.llvm.1.constprop.0", "f.llvm.1.constprop."},
        {"f.lto_priv.0.lto_priv.1", "f.lto_priv."},
        {"f.llvm.x", "f.llvm."},
        {".llvm.", ".llvm."},
        {"f.llvm", ""},
        {"f.isra.0", ""},
        {"f.part.0.cold", ""},
        {"", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_expect(bytes_equal(pgoref_lto_common_name(bytes_of(cases[i][0])), bytes_of(cases[i][1])),
                  "%s", cases[i][0]);
    }
}

Test(reader, an_exact_name_beats_a_heavier_member_of_its_family)
{
    open_text(program);
    expect_match("sort.lto_priv.0/1", PGOREF_MATCH_EXACT, SORT_0);
    expect_match("sort.lto_priv.0", PGOREF_MATCH_EXACT, SORT_0);
    expect_match("leaf", PGOREF_MATCH_EXACT, LEAF);
}

Test(reader, a_family_gives_the_first_of_its_heaviest_members)
{
    open_text(program);
    expect_match("sort.lto_priv.7", PGOREF_MATCH_FAMILY, SORT_1);
    expect_match("sort.lto_priv.7.lto_priv.0/1", PGOREF_MATCH_FAMILY, SORT_1);
    expect_match("sort", PGOREF_MATCH_NONE, SIZE_MAX);
    expect_match("sort.constprop.0", PGOREF_MATCH_NONE, SIZE_MAX);
    expect_match("", PGOREF_MATCH_NONE, SIZE_MAX);
}

static double score_from_table(void *table, size_t function)
{
    return ((const double *)table)[function];
}

Test(reader, the_callers_score_chooses_within_the_best_kind)
{
    double scores[FUNCTIONS] = {[MAIN] = 9, [SORT_0] = -3, [SORT_1] = -2, [SORT_2] = -1};
    open_text(program);
    expect_scored("sort.lto_priv.7", score_from_table, scores, PGOREF_MATCH_FAMILY, SORT_2);
    expect_scored("sort.lto_priv.0", score_from_table, scores, PGOREF_MATCH_EXACT, SORT_0);
}

/* Has the function a record at offset 8, as the caller's code would need? */
static double score_by_reading(void *context, size_t function)
{
    (void)context;
    return strstr(records_of(function), "@8") != NULL;
}

Test(reader, a_score_may_read_the_candidates)
{
    open_text(program);
    expect_scored("sort.lto_priv.7", score_by_reading, NULL, PGOREF_MATCH_FAMILY, SORT_2);
}

Test(reader, a_symbol_finds_its_local_name)
{
    open_text("no_lbr\n1 f/1 0 1\n1 f/2 0 2\n1 g/util.c/1 0 1\n1 net/http.get/1 0 1\n"
              "1 a\\ b/1 0 1\n1 os/exec.run 0 1\n1 /1 0 1\n");
    expect_match("f", PGOREF_MATCH_EXACT, 1);
    expect_match("f/1", PGOREF_MATCH_EXACT, 0);
    expect_match("g", PGOREF_MATCH_EXACT, 2);
    expect_match("net/http.get", PGOREF_MATCH_EXACT, 3);
    expect_match("a b", PGOREF_MATCH_EXACT, 4);
    expect_match("os/exec.run", PGOREF_MATCH_EXACT, 5);
    expect_match("os", PGOREF_MATCH_NONE, SIZE_MAX);
    expect_match("", PGOREF_MATCH_NONE, SIZE_MAX);
}

Test(reader, samples_have_no_families)
{
    open_text("no_lbr\n1 f.llvm.1 0 1\n");
    cr_expect(pgoref_reader_traits(reader)->ignores_families);
    expect_match("f.llvm.2", PGOREF_MATCH_NONE, SIZE_MAX);
    open_text("no_lbr\n4 f.llvm.1 0 4 g 0 1\n");
    expect_match("f.llvm.2", PGOREF_MATCH_FAMILY, 0);
}

/* ---- Translation and traits ---- */

static uint64_t move_main(void *distance, pgoref_bytes function, uint64_t offset)
{
    return bytes_equal(function, bytes_of("main")) ? offset + *(const uint64_t *)distance : offset;
}

Test(reader, translation_applies_to_both_offsets_until_turned_off)
{
    uint64_t distance = 0x100;
    open_text(program);
    const char *before = records_of(MAIN);
    pgoref_reader_translate(reader, move_main, &distance);
    cr_expect_str_eq(records_of(MAIN), "0 branch @110 <sort.lto_priv.0/1> @0 7 mispredicts=0\n"
                                       "0 branch @118 <main> @102 5 mispredicts=2\n");
    pgoref_reader_translate(reader, NULL, NULL);
    cr_expect_str_eq(records_of(MAIN), before);
}

Test(reader, traits_name_the_reader_the_file_and_the_events)
{
    open_text("no_lbr cycles:u ticks\n1 f 0 1\n");
    const pgoref_traits *traits = pgoref_reader_traits(reader);
    cr_expect_str_eq(traits->reader_name, "fdata");
    cr_expect_str_eq(traits->file_name, "in");
    cr_assert_eq(traits->event_count, 2);
    cr_expect(bytes_equal(traits->events[0], bytes_of("cycles:u")));
    cr_expect(bytes_equal(traits->events[1], bytes_of("ticks")));
    cr_expect_not(traits->is_trusted);
}

Test(reader, only_a_branch_shows_that_locals_have_file_names)
{
    static const struct {
        const char *text;
        bool expected;
    } cases[] = {
        {"1 f/a.c/1 0 1 g 0 0 1\n", true},       {"1 g 0 1 f/a.c/1 0 0 1\n", true},
        {"1 f/1 0 1 g 0 0 1\n", false},          {"1 f/src/a.c/1 0 1 g 0 0 1\n", false},
        {"0 /lib/libc.so 0 1 g 0 0 1\n", false}, {"no_lbr\n1 f/a.c/1 0 1\n", false},
        {"4 f/a.c/1 0 4 g 0 1\n", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        open_text(cases[i].text);
        cr_expect_eq(pgoref_reader_traits(reader)->locals_have_file_names, cases[i].expected, "%s",
                     cases[i].text);
    }
}
