/* The .ap merge, against a plain table of sums. */
#include "helpers.h"

#include <pgoref/ap.h>
#include <pgoref/merge.h>

enum { INPUTS = 40, PCS = 300 };

static outcome merged(const pgoref_bytes *files, size_t count, uint64_t weight)
{
    const pgoref_input result = input_of("ap", NULL, (pgoref_bytes){0});
    pgoref_merge *merge = pgoref_merge_new(&result);
    for (size_t i = 0; i < count; i++) {
        pgoref_input input = input_of("ap", NULL, files[i]);
        input.name = NULL;
        pgoref_merge_add(merge, &input, weight);
    }
    pgoref_buffer out = {0};
    const pgoref_status status = pgoref_merge_finish(merge, &out);
    pgoref_merge_free(merge);
    return outcome_of(status, &out);
}

/* What one method's sites have seen: a count, and a bit for each class. */
typedef struct {
    uint64_t counts[PCS];
    unsigned classes[PCS];
} sites;

static pgoref_ap_cache cache_of(uint32_t pc, unsigned classes)
{
    pgoref_ap_cache cache = {pc, {{0, -1}, {0, -1}, {0, -1}, {0, -1}}};
    if (__builtin_popcount(classes) > PGOREF_AP_SLOTS) {
        cache.slots[0].class_idx = PGOREF_AP_MEGAMORPHIC;
        return cache;
    }
    for (size_t i = 0; classes != 0; classes &= classes - 1) {
        cache.slots[i++] = (pgoref_ap_slot){(uint32_t)__builtin_ctz(classes), 0};
    }
    return cache;
}

static pgoref_bytes file_of(const sites *seen)
{
    pgoref_ap_cache caches[PCS];
    pgoref_ap_branch branches[PCS];
    pgoref_ap_throw throws[PCS];
    size_t count = 0;
    for (uint32_t pc = 0; pc < PCS; pc++) {
        caches[count] = cache_of(pc, seen->classes[pc]);
        branches[count] = (pgoref_ap_branch){pc, seen->counts[pc], 2 * seen->counts[pc]};
        throws[count] = (pgoref_ap_throw){pc, seen->counts[pc]};
        count += seen->counts[pc] > 0;
    }
    const pgoref_ap_method method = {9, 1, caches, count, branches, count, throws, count};
    const pgoref_ap_file file = {bytes_of("a.abc"), PGOREF_AP_BOOT};
    const pgoref_ap_section section = {0, &method, 1};
    const pgoref_ap_profile profile = {PGOREF_AP_ALL, {0}, &file, 1, &section, 1};
    const pgoref_input output = input_of("ap", NULL, (pgoref_bytes){0});
    pgoref_buffer out = {0};
    const outcome written = outcome_of(pgoref_write_content(&output, &profile, &out), &out);
    cr_assert_eq(written.status, PGOREF_OK, "%s", written.errors);
    return written.output;
}

Test(ap_merge, scattered_sites_add_up_at_once_or_in_steps)
{
    for (uint32_t percent = 1; percent < 100; percent *= 3) {
        rng random = {percent};
        sites sum = {0};
        pgoref_bytes files[INPUTS];
        for (size_t i = 0; i < INPUTS; i++) {
            sites one = {0};
            for (size_t pc = 0; pc < PCS; pc++) {
                if (random_chance(&random, percent)) {
                    sum.counts[pc] += one.counts[pc] = 1 + random_below(&random, 1000);
                    sum.classes[pc] |= one.classes[pc] = 1U << random_below(&random, 6);
                }
            }
            files[i] = file_of(&one);
        }
        const pgoref_bytes expected = file_of(&sum);
        cr_expect(bytes_equal(merged(files, INPUTS, 1).output, expected));
        const pgoref_bytes steps[] = {merged(files + 7, INPUTS - 7, 1).output,
                                      merged(files, 7, 1).output};
        cr_expect(bytes_equal(merged(steps, 2, 1).output, expected));
    }
}

#define METHOD(records)                                                                            \
    file_from("{'files': [{'name': 'a'}], 'sections': [{'methods': [{'method_idx': 9, " records    \
              "}]}]}")

Test(ap_merge, a_weight_multiplies_and_saturates)
{
    const pgoref_bytes file =
        METHOD("'branches': [{'pc': 0, 'taken': 2, 'not_taken': 9223372036854775808}],"
               "'throws': [{'pc': 1, 'taken': 6148914691236517204}]");
    const pgoref_bytes expected =
        METHOD("'branches': [{'pc': 0, 'taken': 6, 'not_taken': 18446744073709551615}],"
               "'throws': [{'pc': 1, 'taken': 18446744073709551612}]");
    const outcome result = merged(&file, 1, 3);
    cr_expect(bytes_equal(result.output, expected));
    cr_expect_str_eq(result.errors, "in: note: 1 counter is saturated at 18446744073709551615\n");
}

Test(ap_merge, only_unresolvable_slots_count_as_dropped)
{
    const pgoref_bytes file =
        METHOD("'caches': [{'pc': 0, 'slots': ['megamorphic']}, {'pc': 1, 'slots': ['unused',"
               "{'class_idx': 7, 'file': -1}, {'class_idx': 7, 'file': 0}]}]");
    const pgoref_bytes expected = METHOD("'caches': [{'pc': 0, 'slots': ['megamorphic']},"
                                         "{'pc': 1, 'slots': [{'class_idx': 7, 'file': 0}]}]");
    const outcome result = merged((pgoref_bytes[]){file, file}, 2, 1);
    cr_expect(bytes_equal(result.output, expected));
    expect_contains(result.errors, "dropped 2 unresolvable cache slots");
}

Test(ap_merge, a_malformed_context_adds_nothing)
{
    static const char *const entries[] = {"b", "*", "b*", "*1", "b*1*"};
    const pgoref_bytes good = file_from("{'context': 'a*1'}");
    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        const pgoref_bytes json = arena_format(&test_memory, "{'context': 'c*1:%s'}", entries[i]);
        const outcome result =
            merged((pgoref_bytes[]){file_from((const char *)json.data), good}, 2, 1);
        cr_expect_str_eq(result.rule, "AP-MERGE-ENTRY");
        cr_expect_eq(result.offset, 28);
        cr_expect(bytes_equal(result.output, good));
    }
}

Test(ap_merge, an_input_can_conflict_with_itself)
{
    const pgoref_bytes file = file_from("{'context': 'a*1:a*2'}");
    const outcome result = merged(&file, 1, 1);
    cr_expect_eq(result.status, PGOREF_CONFLICT);
    expect_contains(result.errors, "a has the checksum 2, but 1 in an unnamed input");
}
