/* Edits. The encoder, given the changed content, tells what each should make. */
#include "helpers.h"

#define PROFILE(name, first, second)                                                               \
    "{'files': [{'name': '" name "'}, {'name': 'b'}], 'sections': [{'methods': [" first            \
    "]}" second "]}"
#define ONE "{'method_idx': 1, 'throws': [{'pc': 1, 'taken': 5}, {'pc': 2}, {'pc': 3}]}"
#define TWO ONE ", {'method_idx': 2}"
#define OTHER ", {'file': 1, 'methods': [{'method_idx': 3}]}"
#define BASE PROFILE("a", TWO, OTHER)
#define THROWS "sections[0].methods[0].throws"

static outcome patched(pgoref_bytes file, const char *first, const char *second, bool reseal)
{
    const pgoref_input input = input_of("ap", NULL, file);
    pgoref_buffer out = {0};
    return outcome_of(pgoref_patch(&input, (const char *[]){first, second},
                                   (first != NULL) + (size_t)(second != NULL), reseal, &out),
                      &out);
}

Test(patch, sizes_counts_and_checksums_follow)
{
    static const char *const cases[][3] = {
        {"set files[0].name=longer", NULL, PROFILE("longer", TWO, OTHER)},
        {"set files[0].name=hex:", NULL, PROFILE("", TWO, OTHER)},
        {"remove sections[0].methods[1]", NULL, PROFILE("a", ONE, OTHER)},
        {"remove sections[1]", NULL, PROFILE("a", TWO, "")},
        {"remove sections[0].methods[1]", "set files[0].name=xyz", PROFILE("xyz", ONE, OTHER)},
        {"remove " THROWS "[0..1]", "set " THROWS "[2].taken=+0x10",
         PROFILE("a", "{'method_idx': 1, 'throws': [{'pc': 3, 'taken': 16}]}, {'method_idx': 2}",
                 OTHER)},
        {"set " THROWS "[0].taken=-1", "set " THROWS "[0].taken=+6", BASE},
        {"flip files[0].name:1", NULL, PROFILE("c", TWO, OTHER)},
        {"put $files[0]-2=7a", NULL, PROFILE("z", TWO, OTHER)},
        {"cut end-4:4", "append 10000000", BASE},
        {"cut 0:1", "insert 0=2e", BASE},
        {"trim files[0].name=1", "pad files[0].name=6200", PROFILE("ab", TWO, OTHER)},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const outcome result = patched(file_from(BASE), cases[i][0], cases[i][1], true);
        cr_expect(bytes_equal(result.output, file_from(cases[i][2])), "%s: %s", cases[i][0],
                  result.errors);
    }
}

static const char *rule_after(const char *first, const char *second, bool reseal)
{
    return checked(input_of("ap", NULL, patched(file_from(BASE), first, second, reseal).output))
        .rule;
}

Test(patch, damage_reaches_the_check_that_it_aims_at)
{
    cr_expect_str_eq(rule_after("repeat " THROWS "[1]", NULL, true), "AP-PC-ORDER");
    cr_expect_str_eq(rule_after("repeat " THROWS "[1]", NULL, false), "AP-CHECKSUM");
    cr_expect_str_eq(
        rule_after("set sections[0].method_count=0", "remove sections[0].methods[0]", true),
        "AP-SECTION-EMPTY");
    cr_expect_str_eq(rule_after("repeat sections[0]", NULL, true), "AP-SECTION-ORDER");
    cr_expect_str_eq(rule_after("set table[1].checksum=7", "set files[0].name=moves-it", true),
                     "AP-CHECKSUM");
    cr_expect_str_eq(rule_after("set table[1].checksum=7", "cut table[1]", true), "AP-TRUNCATED");
}

Test(patch, no_edit_mends_the_checksums)
{
    const pgoref_bytes stale =
        patched(file_from(BASE), "flip table[0].checksum", "flip table[1].checksum", true).output;
    cr_expect(bytes_equal(patched(stale, NULL, NULL, true).output, file_from(BASE)));
}

Test(patch, a_bad_edit_is_explained_and_makes_nothing)
{
    static const char *const cases[][3] = {
        {"bend 0", NULL, "an edit is set, "},
        {"set header.size", NULL, "needs = and a value"},
        {"set header.sizes=1", NULL, "has no field \"header.sizes\""},
        {"set header=1", NULL, "one field"},
        {"set header.size=0x100000000", NULL, "fits in 4 bytes"},
        {"flip end", NULL, "within the file"},
        {"flip 0-1", NULL, "within the file"},
        {"flip 0+x", NULL, "a number after its sign"},
        {"flip nowhere", NULL, "has no field"},
        {"flip 0:8", NULL, "from 0 to 7"},
        {"append 0", NULL, "pairs of hex digits"},
        {"trim header.magic=5", NULL, "from 0 to 4"},
        {"remove files", NULL, "must end in [N]"},
        {"remove files[1..0]", NULL, "from 0 to 0"},
        {"remove files[0..2]", NULL, "has no field \"files[2]\""},
        {"cut 4:8", "cut 8:1", "overlap at offset 0x8"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const outcome result = patched(file_from(BASE), cases[i][0], cases[i][1], true);
        cr_expect(result.status == PGOREF_UNSUPPORTED && result.output.size == 0, "%s",
                  cases[i][0]);
        expect_contains(result.errors, cases[i][2]);
    }
    const pgoref_bytes broken = patched(file_from(BASE), "flip header.version", NULL, true).output;
    expect_contains(patched(broken, "set files.count=1", NULL, true).errors,
                    "before its first fault, at offset 0x4: header.version");
}

Test(patch, the_first_bad_edit_is_the_one_reported)
{
    static const char *const cases[][3] = {
        {"flip nowhere", "bend 0", "has no field \"nowhere\""},
        {"bend 0", "flip nowhere", "an edit is set, "},
        {"trim header.magic=5", "remove files[9]", "from 0 to 4"},
        {"remove files[8..9]", "flip 0+x", "has no field \"files[8]\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const outcome result = patched(file_from(BASE), cases[i][0], cases[i][1], true);
        expect_contains(result.errors, cases[i][2]);
        cr_expect_eq(strchr(result.errors, '\n'), strrchr(result.errors, '\n'));
    }
}

/* The count starts as 3. */
Test(patch, edits_of_one_count_apply_in_their_order)
{
    static const char *const cases[][3] = {
        {"repeat " THROWS "[0]", "flip " THROWS ".count", "set " THROWS ".count=5"},
        {"flip " THROWS ".count", "repeat " THROWS "[0]", "set " THROWS ".count=3"},
        {"repeat " THROWS "[0]", "put " THROWS ".count=07", "set " THROWS ".count=7"},
        {"put " THROWS ".count=07", "repeat " THROWS "[0]", "set " THROWS ".count=8"},
    };
    const pgoref_bytes repeated = patched(file_from(BASE), cases[0][0], NULL, true).output;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        cr_expect(bytes_equal(patched(file_from(BASE), cases[i][0], cases[i][1], true).output,
                              patched(repeated, cases[i][2], NULL, true).output),
                  "%s", cases[i][2]);
    }
}

/* ---- Many edits ---- */

enum { MANY = 60 };

static const pgoref_format *real_format;
static size_t walks;

static pgoref_status count_walk(const pgoref_input *input, pgoref_field_visitor *visit,
                                void *context)
{
    walks++;
    return real_format->check(input, visit, context);
}

/* `script` has an edit on each line. */
static void expect_patched(const char *format, pgoref_bytes file, pgoref_buffer *script,
                           pgoref_bytes expected, size_t expected_walks)
{
    const char *edits[10 * MANY];
    size_t count = 0;
    for (pgoref_bytes rest = arena_keep(&test_memory, script); rest.size > 0;) {
        edits[count++] = (const char *)arena_copy(&test_memory, bytes_take_until(&rest, '\n')).data;
    }
    pgoref_input input = input_of(format, NULL, file);
    real_format = input.format;
    pgoref_format counting = *real_format;
    counting.check = count_walk;
    input.format = &counting;
    walks = 0;
    pgoref_buffer out = {0};
    const outcome result = outcome_of(pgoref_patch(&input, edits, count, true, &out), &out);
    cr_expect(bytes_equal(result.output, expected), "%s: %s", format, result.errors);
    cr_expect_eq(walks, expected_walks, "%s: %zu walks", format, walks);
}

/* Each of the MANY files has a section. An odd one is left out unless `has_odd_sections`. */
static pgoref_bytes many_sections(const char *name, const char *throws, bool has_odd_sections)
{
    pgoref_buffer json = {0};
    put_text(&json, "{'files': [");
    for (int i = 0; i < MANY; i++) {
        put_format(&json, "%s{'name': '%s%d'}", i > 0 ? ", " : "", name, i);
    }
    put_text(&json, "], 'sections': [");
    for (int i = 0; i < MANY; i += has_odd_sections ? 1 : 2) {
        put_format(&json, "%s{'file': %d, 'methods': [{'method_idx': 1, 'throws': [%s]}]}",
                   i > 0 ? ", " : "", i, throws);
    }
    put_text(&json, "]}");
    return file_from((const char *)arena_keep(&test_memory, &json).data);
}

Test(patch, many_edits_of_an_ap_file_take_two_walks)
{
    pgoref_buffer script = {0};
    for (int i = MANY - 1; i >= 0; i--) {
        put_format(&script, "trim files[%d].name=1\npad files[%d].name=00\n", i, i);
        put_format(&script, "flip files[%d].name:1\n", i);
        if (i % 2 == 1) {
            put_format(&script, "remove sections[%d]\n", i);
        } else {
            put_format(&script, "remove sections[%d].methods[0].throws[0..1]\n", i);
            put_format(&script, "set sections[%d].methods[0].throws[2].taken=9\n", i);
        }
    }
    expect_patched("ap", many_sections("a", "{'pc': 1}, {'pc': 2}, {'pc': 3}", true), &script,
                   many_sections("c", "{'pc': 3, 'taken': 9}", false), 2);
}

Test(patch, many_edits_of_a_text_take_one_walk)
{
    static const struct {
        const char *format, *list, *member, *before, *after;
    } cases[] = {{"fdata", "branches", "from.name", "1 f 0 1 g 0 0 1\n", "1 LB; 0 1 g 0 0 1\n"},
                 {"art", "lines", "class", "HLAAA;->m()V\n", "HLB;->m()V\n"}};
    for (size_t c = 0; c < COUNT_OF(cases); c++) {
        pgoref_buffer file = {0};
        pgoref_buffer expected = {0};
        pgoref_buffer script = {0};
        for (int i = 0; i < 3 * MANY; i += 3) {
            const char *before = cases[c].before;
            put_format(&file, "%s%s%s", before, before, before);
            put_format(&script, "remove %s[%d]\n", cases[c].list, i);
            put_format(&script, "set %s[%d].%s=LB;\n", cases[c].list, i + 1, cases[c].member);
            put_format(&script, "repeat %s[%d]\n", cases[c].list, i + 2);
            put_format(&expected, "%s%s%s", cases[c].after, before, before);
        }
        expect_patched(cases[c].format, arena_keep(&test_memory, &file), &script,
                       arena_keep(&test_memory, &expected), 1);
    }
}

Test(patch, edits_without_a_path_take_no_walk)
{
    pgoref_buffer script = {0};
    put_text(&script, "flip 0\ncut 1:1\nappend 64\nput end-1=7a\n");
    expect_patched("art", bytes_of("abc"), &script, bytes_of("`zd"), 0);
}
