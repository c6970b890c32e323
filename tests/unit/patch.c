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
