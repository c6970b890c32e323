/* Comparing by meaning. The overlaps are worked out by hand, from the definition in diff.h. */
#include "helpers.h"

#include <pgoref/diff.h>

static void note(void *context, const pgoref_change *change)
{
    put_format(context, "%c%.*s>%.*s", "+-~="[change->kind], QUOTED(change->before.name),
               QUOTED(change->after.name));
    if (change->kind == PGOREF_RECORD_CHANGED) {
        put_format(context, ":%d:%d",
                   change->record_before ? (int)change->record_before->count : -1,
                   change->record_after ? (int)change->record_after->count : -1);
    }
    put_char(context, ' ');
}

static void expect_diff(pgoref_bytes a, pgoref_bytes b, const char *changes,
                        double expected_overlap)
{
    const pgoref_input inputs[2] = {input_of(NULL, NULL, a), input_of(NULL, NULL, b)};
    pgoref_reader *readers[2];
    pgoref_buffer seen = {0};
    double overlap = -1;
    cr_assert_eq(pgoref_reader_open(&inputs[0], &readers[0]), PGOREF_OK);
    cr_assert_eq(pgoref_reader_open(&inputs[1], &readers[1]), PGOREF_OK);
    cr_expect_eq(pgoref_diff(readers[0], readers[1], note, &seen, &overlap), PGOREF_OK);
    cr_expect_str_eq(buffer_string(&seen), changes, "\"%s\" is not \"%s\"", buffer_string(&seen),
                     changes);
    cr_expect_float_eq(overlap, expected_overlap, 1e-12, "%s: %f", changes, overlap);
    pgoref_buffer_free(&seen);
    pgoref_reader_close(readers[0]);
    pgoref_reader_close(readers[1]);
}

#define SAMPLES(text) bytes_of("no_lbr\n" text)

Test(diff, order_spelling_and_splitting_do_not_count)
{
    expect_diff(SAMPLES("1 f a 3\n1 g 0 1\n"), SAMPLES("1 g 0 1\n1 f 0A 1\n1 f a 2\n"), "", 1);
}

Test(diff, overlap_is_of_shares)
{
    expect_diff(SAMPLES("1 f 0 3\n1 f 4 1\n"), SAMPLES("1 f 0 30\n1 f 4 10\n"),
                "=f>f:3:30 =f>f:1:10 ", 1);
    expect_diff(SAMPLES("1 f 0 3\n1 f 4 1\n"), SAMPLES("1 f 0 1\n1 f 8 1\n"),
                "=f>f:3:1 =f>f:1:-1 =f>f:-1:1 ", 0.5);
    expect_diff(SAMPLES("1 f 0 3\n"), SAMPLES("1 g 0 3\n"), "-f> +>g ", 0);
}

Test(diff, a_family_pairs_by_shape_before_name)
{
    expect_diff(SAMPLES("1 f.lto_priv.0 4 1\n1 f.lto_priv.1 8 3\n"),
                SAMPLES("1 f.lto_priv.0 8 3\n1 f.lto_priv.1 4 1\n"),
                "~f.lto_priv.0>f.lto_priv.1 ~f.lto_priv.1>f.lto_priv.0 ", 1);
    expect_diff(SAMPLES("1 f.llvm.1 4 1\n1 f.llvm.2 8 1\n"),
                SAMPLES("1 f.llvm.3 c 1\n1 f.llvm.2 0 1\n"),
                "~f.llvm.1>f.llvm.3 =f.llvm.1>f.llvm.3:1:-1 =f.llvm.1>f.llvm.3:-1:1 "
                "=f.llvm.2>f.llvm.2:-1:1 =f.llvm.2>f.llvm.2:1:-1 ",
                0);
}

Test(diff, records_that_start_alike_are_all_compared)
{
    const pgoref_bytes two = SAMPLES("1 f 0 1\n1 f 4 1\n");
    expect_diff(two, SAMPLES("1 f 0 1\n"), "=f>f:1:-1 ", 0.5);
    expect_diff(SAMPLES("1 f 0 1\n"), two, "=f>f:-1:1 ", 0.5);
    expect_diff(two, SAMPLES("1 f 0 1\n1 f 4 1\n1 f 0 2\n"), "=f>f:1:3 ", 0.75);
}

Test(diff, a_call_follows_its_renumbered_target)
{
    expect_diff(bytes_of("1 main 4 1 f.constprop.0 0 0 5\n"),
                bytes_of("1 main 4 1 f.constprop.7 0 0 5\n"), "~f.constprop.0>f.constprop.7 ", 1);
}

static void count_records(void *context, const pgoref_change *change)
{
    *(size_t *)context += change->kind == PGOREF_RECORD_CHANGED;
}

Test(diff, a_call_follows_its_target_to_a_far_longer_name_and_back)
{
    const pgoref_input inputs[2] = {
        input_of(NULL, NULL, bytes_of("1 main 4 1 f.llvm.1 0 0 5\n")),
        input_of(NULL, NULL, arena_format(&test_memory, "1 main 4 1 f.llvm.%0300d 0 0 5\n", 2))};
    pgoref_reader *readers[2];
    cr_assert_eq(pgoref_reader_open(&inputs[0], &readers[0]), PGOREF_OK);
    cr_assert_eq(pgoref_reader_open(&inputs[1], &readers[1]), PGOREF_OK);
    for (size_t i = 0; i < 2; i++) {
        size_t changed = 0;
        double overlap = 0;
        cr_expect_eq(pgoref_diff(readers[i], readers[1 - i], count_records, &changed, &overlap),
                     PGOREF_OK);
        cr_expect(changed == 0 && overlap == 1);
    }
    pgoref_reader_close(readers[0]);
    pgoref_reader_close(readers[1]);
}

Test(diff, methods_with_the_same_bytes_differ_if_their_files_do)
{
#define METHOD_IN(files, method)                                                                   \
    file_from("{'files': " files ", 'sections': [{'methods': [{'method_idx': 1, " method "}]}]}")
#define RECEIVER "'caches': [{'pc': 0, 'slots': ['unused', {'class_idx': 7, 'file': 1}]}]"
    expect_diff(METHOD_IN("[{'name': 'a'}, {'name': 'b'}, {'name': 'c'}]", RECEIVER),
                METHOD_IN("[{'name': 'a'}, {'name': 'c'}, {'name': 'b'}]", RECEIVER),
                "=a:1>a:1:0:-1 =a:1>a:1:-1:0 ", 1);
    expect_diff(METHOD_IN("[{'name': 'a'}]", "'class_idx': 1"),
                METHOD_IN("[{'name': 'a'}]", "'class_idx': 2"), "=a:1>a:1:0:-1 =a:1>a:1:-1:0 ", 1);
    expect_diff(METHOD_IN("[{'name': 'a'}]", "'throws': [{'pc': 1, 'taken': 1}]"),
                METHOD_IN("[{'name': 'a'}]", "'throws': [{'pc': 1, 'taken': 2}]"), "=a:1>a:1:1:2 ",
                1);
}

Test(diff, counters_at_their_limit_keep_their_shares)
{
#define WITH(second)                                                                               \
    file_from("{'files': [{'name': 'a'}], 'sections': [{'methods': [{'method_idx': 1, 'throws': "  \
              "[{'pc': 1, 'taken': '0xffffffffffffffff'}, {'pc': 2, 'taken': " second "}]}]}]}")
    const pgoref_bytes both = WITH("'0xffffffffffffffff'");
    expect_diff(both, both, "", 1);
    expect_diff(both, WITH("0"), "=a:1>a:1:-1:0 ", 0.5);
}
