/* What the corpus cannot show of .fdata: lenient reading, salvage, messages, and merge weights. */
#include "helpers.h"

#include <pgoref/merge.h>

#define CALL "1 main 0 1 f 0 0 5\n"
#define LOOP "1 main 8 1 main 2 1 7\n"
#define LOAD "4 main 0 4 g 8 3\n"

static pgoref_input fdata(const char *text)
{
    return input_of("fdata", NULL, bytes_of(text));
}

/* The texts end in NULL. Invalid ones are skipped. */
static outcome merged_by(uint64_t weight, bool salvage, const char *const *texts)
{
    const pgoref_input result = fdata("");
    pgoref_merge *merge = pgoref_merge_new(&result);
    for (; *texts; texts++) {
        pgoref_input input = fdata(*texts);
        input.salvage = salvage;
        pgoref_merge_add(merge, &input, weight);
    }
    pgoref_buffer out = {0};
    const pgoref_status status = pgoref_merge_finish(merge, &out);
    pgoref_merge_free(merge);
    return outcome_of(status, &out);
}

#define MERGED(...) merged_by(1, false, (const char *const[]){__VA_ARGS__, NULL})
#define SALVAGED(text) merged_by(1, true, (const char *const[]){text, NULL})

/* ---- Reading ---- */

Test(fdata, saved_text_is_recognised_and_reads_as_the_clean_one)
{
    static const char clean[] = "no_lbr a b\nboltedcollection\n1 f 0 5\n" LOAD;
    static const char *const saved[] = {
        "\xEF\xBB\xBFno_lbr a b\r\nboltedcollection\r\n1 f 0 5\r\n4 main 0 4 g 8 3\r\n",
        "\n \t\r\nboltedcollection \n\nno_lbr  a  b \t\n\n1 f 0 5 \t\n" LOAD "\n\r\n  ",
        " no_lbr a b\n\tboltedcollection\n" LOAD "\xEF\xBB\xBF  1 f 0 5\n\xEF\xBB\xBF",
    };
    for (size_t i = 0; i < COUNT_OF(saved); i++) {
        const outcome result = decoded(input_of(NULL, NULL, bytes_of(saved[i])));
        cr_expect_str_eq(result.text, decoded(fdata(clean)).text, "%zu: %s", i, result.errors);
        cr_expect_str_eq(MERGED(saved[i]).text, clean);
        cr_expect_eq(checked(fdata(saved[i])).status, PGOREF_INVALID);
    }
}

Test(fdata, is_told_from_other_text)
{
    static const char *const ours[] = {"1 mai", "1 main 0x0 1 f 0 0 5\n", ("# run 1\njunk\n" CALL),
                                       "1 a\\ b 0 -5\n", "1 main 0 1 f 0 0 5\r1 f 0 1 g 0 0 5\r"};
    static const char *const others[] = {"0 [main] INFO ready\n", "1 apple\n2 pears\n",
                                         "3 files changed\n",     "01-01 12:00:00.000 1 2 I x\n",
                                         "1 had a dream\n",       "a\n4 threads 12 3\nb\nc\nd\n",
                                         "HSPLa/B;->c()V\n",      "\n"};
    const pgoref_format *format = pgoref_format_named("fdata");
    for (size_t i = 0; i < COUNT_OF(ours); i++) {
        cr_expect(format->recognise(bytes_of(ours[i])), "%s", ours[i]);
    }
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        cr_expect_not(format->recognise(bytes_of(others[i])), "%s", others[i]);
    }
}

Test(fdata, messages_name_the_cause)
{
    static const char *const cases[][2] = {
        {CALL "1 f 0 1 g 0 0 12", "in:2:17: the last line has no newline"},
        {"1 f 0 1 g 0 0 1\r1 f 0 1 g 0 0 1\r", "the lines end in CR alone"},
        {"1 f 0 1 g 0 0 1\r\n", "in:1:16: the line ends in CRLF"},
        {"1 f 0 12\n", "without the no_lbr line"},
        {"no_lbr\n" CALL, "in:2:12: \"f 0 0 5\" follows the last field; after the no_lbr line"},
        {"1 f 0\t1 g 0 0 1\n", "in:1:5: the offset is \"0\\x091\""},
        {"1 a\nb 0 1 g 0 0 1\n\n", "in:3:1: the line is blank"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *errors = checked(fdata(cases[i][0])).errors;
        expect_contains(errors, cases[i][1]);
    }
}

Test(fdata, a_cut_is_refused_anywhere_but_after_a_record)
{
    const pgoref_bytes whole = bytes_of("no_lbr cycles\n1 a\\ b 10 25\n" LOAD);
    for (size_t size = 0; size <= whole.size; size++) {
        const pgoref_bytes cut = arena_copy(&test_memory, (pgoref_bytes){whole.data, size});
        const bool is_whole = size == whole.size || size == whole.size - strlen(LOAD);
        cr_expect_eq(decoded(input_of("fdata", NULL, cut)).status,
                     is_whole ? PGOREF_OK : PGOREF_INVALID, "%zu", size);
    }
}

static void put_field(void *out, const pgoref_field *field)
{
    put_format(out, "%s@%zu+%zu ", field->path, field->offset, field->size);
}

Test(fdata, fields_are_visited_up_to_the_fault)
{
    const pgoref_input input = fdata("no_lbr ab\nboltedcollection\n1 f 1a 5\n4 f 0 3 g z 1\n");
    pgoref_buffer out = {0};
    const outcome result = outcome_of(pgoref_explain(&input, put_field, &out), &out);
    cr_expect_str_eq(result.rule, "FDATA-OFFSET");
    cr_expect_str_eq(result.text,
                     "no_lbr@0+6 events[0]@7+2 bolted@10+16 samples[0].at.kind@27+1 "
                     "samples[0].at.name@29+1 samples[0].at.offset@31+2 samples[0].count@34+1 "
                     "samples[0].end@35+1 memory[0].at.kind@36+1 memory[0].at.name@38+1 "
                     "memory[0].at.offset@40+1 memory[0].data.kind@42+1 memory[0].data.name@44+1 "
                     "memory[0].data.offset@46+1 ");
}

/* ---- Salvage ---- */

Test(fdata, salvage_keeps_whole_records_and_lists_each_loss)
{
    const outcome result =
        SALVAGED(CALL "1 mai" CALL "1 main 0 1 f\n" LOOP "no_lbr\n\n" CALL "1 main 0 1 f 0 0 12");
    cr_expect_eq(result.status, PGOREF_OK);
    cr_expect_str_eq(result.text, "1 main 0 1 f 0 0 10\n" LOOP);
    const char *rest = result.errors;
    static const char *const places[] = {"in:2:8", "in:3:13", "in:5:1", "in:8:20"};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const pgoref_bytes start = arena_format(&test_memory, "%s: note: line left out", places[i]);
        cr_assert(bytes_start_with(bytes_of(rest), start), "%s", rest);
        rest = strchr(rest, '\n') + 1;
    }
    cr_expect_str_empty(rest);
}

Test(fdata, salvage_refuses_a_file_with_nothing_whole)
{
    pgoref_input input = fdata("1 main 0 1 f 0 0 1");
    input.salvage = true;
    cr_expect_str_eq(decoded(input).rule, "FDATA-EMPTY");
    cr_expect_eq(SALVAGED("1 main 0 1 f 0 0 1").status, PGOREF_INVALID);
}

/* ---- Writing ---- */

Test(fdata, a_model_that_would_not_read_back_is_refused)
{
#define SAMPLE_AT(location) "'no_lbr': true, 'samples': [{'at': {" location "}, 'count': 1}]"
    static const char *const cases[][3] = {
        {"'no_lbr': true", "FDATA-EMPTY", "at least one record"},
        {"'events': ['a']", "FDATA-JSON-MODE", "events: must be empty while no_lbr is false"},
        {"'samples': [{'at': {'name': 'f'}, 'count': 1}]", "FDATA-JSON-MODE", "samples: must"},
        {"'no_lbr': true, 'branches': [{'from': {'name': 'f'}, 'to': {'name': 'f'}, 'count': 1}]",
         "FDATA-JSON-MODE", "branches: must be empty while no_lbr is true"},
        {"'no_lbr': true, 'events': ['a', 'b c']", "FDATA-EVENT", "events[1]"},
        {"'no_lbr': true, 'events': ['']", "FDATA-EVENT", "events[0]"},
        {"'no_lbr': true, 'events': ['a\\n']", "FDATA-EVENT", "events[0]"},
        {"'memory': [{'at': {'name': 'f'}, 'data': {'name': ''}, 'count': 1}]", "FDATA-JSON-NAME",
         "memory[0].data.name"},
        {SAMPLE_AT("'name': '\\\\a b', 'verbatim': true"), "FDATA-JSON-NAME", "each space escaped"},
        {SAMPLE_AT("'name': '\\\\a\\\\', 'verbatim': true"), "FDATA-JSON-NAME", "left open"},
        {SAMPLE_AT("'name': 'a\\\\ b', 'verbatim': true"), "FDATA-JSON-NAME", "given unescaped"},
        {SAMPLE_AT("'name': 'f', 'kind': 7"), "JSON-TYPE", "samples[0].at.kind"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const pgoref_bytes json = arena_format(&test_memory, "{%s}", cases[i][0]);
        const outcome result = encoded(input_of("fdata", NULL, json_of((const char *)json.data)));
        cr_expect_str_eq(result.rule, cases[i][1], "%s: %s", cases[i][0], result.errors);
        expect_contains(result.errors, cases[i][2]);
        cr_expect_eq(result.output.size, 0);
    }
}

Test(fdata, whatever_is_read_is_written_so_that_it_checks_and_reads_the_same)
{
    static const char *const pieces[] = {" ", " ", "\\", "\n", "\r", "\t",   "-",
                                         "0", "4", "f",  "",   "",   "\xFF", "no_lbr"};
    static const char *const files[] = {(CALL LOOP LOAD), ("no_lbr a b\n1 a\\ b 0 5\n" LOAD)};
    rng random = {1};
    size_t accepted = 0;
    for (int round = 0; round < 3000; round++) {
        const char *text = RANDOM_ITEM(&random, files);
        for (uint32_t edits = 1 + random_below(&random, 3); edits > 0; edits--) {
            const uint32_t at = random_below(&random, (uint32_t)strlen(text));
            const char *piece = RANDOM_ITEM(&random, pieces);
            text = (const char *)arena_format(&test_memory, "%.*s%s%s", (int)at, text, piece,
                                              text + at + random_below(&random, 2))
                       .data;
        }
        const outcome json = decoded(fdata(text));
        if (json.status == PGOREF_OK) {
            const char *again = encoded(input_of(NULL, NULL, json.output)).text;
            cr_assert_eq(checked(fdata(again)).status, PGOREF_OK, "%s", text);
            cr_assert_str_eq(decoded(fdata(again)).text, json.text, "%s", text);
            cr_assert_str_eq(MERGED(text, again).text, MERGED(again, text).text, "%s", text);
            accepted++;
        }
    }
    cr_expect_gt(accepted, 300);
}

/* ---- Merging ---- */

Test(fdata, weights_multiply_both_columns_and_saturate_with_a_note)
{
    const char *const texts[] = {LOOP "1 z 0 1 z 1 -2 -1\n", NULL};
    const outcome small = merged_by(3, false, texts);
    cr_expect_str_eq(small.text, "1 main 8 1 main 2 3 21\n1 z 0 1 z 1 -6 -3\n");
    cr_expect_str_empty(small.errors);
    const outcome large = merged_by(UINT64_C(1) << 62, false, texts);
    cr_expect_str_eq(large.text, "1 main 8 1 main 2 4611686018427387904 9223372036854775807\n"
                                 "1 z 0 1 z 1 -9223372036854775808 -4611686018427387904\n");
    expect_contains(large.errors, "note: 1 count saturated");
}

Test(fdata, an_invalid_input_adds_nothing_and_conflicts_with_nothing)
{
    const outcome result = MERGED("no_lbr\n1 f 0 1\n1 f", CALL, (CALL LOOP "1 main"),
                                  "no_lbr x\nboltedcollection\n1 f 0 1\nz\n", CALL);
    cr_expect_eq(result.status, PGOREF_OK);
    cr_expect_str_eq(result.text, "1 main 0 1 f 0 0 10\n");
}

enum { FUNCTIONS = 3, OFFSETS = 90 };

/* Appends lines for a range of offsets, in order or not, and adds their counts to `sums`. */
static void put_random_samples(pgoref_buffer *text, rng *random, uint64_t sums[FUNCTIONS][OFFSETS])
{
    const uint64_t lines = 1 + random_below(random, 2) * random_below(random, 150);
    const bool is_in_order = random_below(random, 2);
    for (uint64_t i = 0; i < lines; i++) {
        const uint64_t key = is_in_order ? i : random_below(random, FUNCTIONS * OFFSETS);
        const unsigned count = 1 + (unsigned)random_below(random, 9);
        put_format(text, random_below(random, 9) ? "1 f%u %x %u\n" : "2 f%u  0%X %u\n",
                   (unsigned)key / OFFSETS, 0x10 + (unsigned)key % OFFSETS, count);
        sums[key / OFFSETS][key % OFFSETS] += count;
    }
}

Test(fdata, many_inputs_large_small_and_invalid_give_the_sums_of_the_valid_ones)
{
    enum { INPUTS = 12 };
    rng random = {3};
    for (int round = 0; round < 100; round++) {
        uint64_t sums[2][FUNCTIONS][OFFSETS] = {0}; /* of the invalid inputs, and of the valid */
        const char *texts[INPUTS + 1] = {NULL};
        pgoref_buffer text = {0};
        for (size_t i = 0; i < INPUTS; i++) {
            const bool is_valid = i == INPUTS - 1 || random_below(&random, 4) > 0;
            put_text(&text, "no_lbr\n");
            put_random_samples(&text, &random, sums[is_valid]);
            put_text(&text, is_valid ? "" : "1 f0\n");
            texts[i] = arena_take(&test_memory, &text);
        }
        put_text(&text, "no_lbr\n");
        for (unsigned key = 0; key < FUNCTIONS * OFFSETS; key++) {
            const unsigned sum = (unsigned)sums[true][key / OFFSETS][key % OFFSETS];
            if (sum > 0) {
                put_format(&text, "1 f%u %x %u\n", key / OFFSETS, 0x10 + key % OFFSETS, sum);
            }
        }
        insist(strcmp(merged_by(1, false, texts).text, buffer_string(&text)) == 0, "round %d",
               round);
        pgoref_buffer_free(&text);
    }
}

Test(fdata, an_invalid_first_input_does_not_excuse_a_later_line)
{
    const outcome result = MERGED("no_lbr\n1 f 0 1\nz\n", CALL, (LOOP "1 f 0 0 5\n"));
    cr_expect_str_eq(result.text, CALL);
}

Test(fdata, terms_that_saturate_and_cancel_are_noted)
{
    const char *const texts[] = {"no_lbr\n1 f 0 5\n1 f 0 -4\n", NULL};
    const outcome result = merged_by(UINT64_C(1) << 63, false, texts);
    expect_contains(result.errors, "note: 1 count saturated");
}

Test(fdata, a_record_that_starts_as_the_last_inputs_did_is_still_judged)
{
    cr_expect_str_eq(MERGED(CALL LOOP, CALL "1 main 8 1 main 20 0 1\n").text,
                     "1 main 0 1 f 0 0 10\n" LOOP "1 main 8 1 main 20 0 1\n");
    cr_expect_str_eq(MERGED(CALL LOOP, CALL "1 main 8 1 main 2 1\n").rule, "FDATA-FIELD-MISSING");
    cr_expect_str_eq(MERGED(CALL LOOP, CALL "1 main 8 1 main 2 1 x\n").rule, "FDATA-COUNT");
    cr_expect_str_eq(MERGED(LOOP LOAD, LOOP LOAD).text,
                     "1 main 8 1 main 2 2 14\n4 main 0 4 g 8 6\n");
}

/* The first input fills the cache of locations. In the other order, the damaged one is parsed. */
Test(fdata, a_damaged_rerun_merges_the_same_with_and_without_the_cache)
{
    static const char first[] = "1 f 0 1 g\\ h 0 0 5\n2 f 0A 1 g 0 1 2\n1 f a 1 g 0 0 7\n" LOAD;
    static const char replacements[] = "\n \\014x-\r";
    for (size_t at = 0; first[at]; at++) {
        for (const char *byte = replacements; *byte; byte++) {
            char rerun[sizeof first];
            memcpy(rerun, first, sizeof first);
            rerun[at] = *byte;
            for (int salvage = 0; salvage < 2; salvage++) {
                const outcome cached = merged_by(1, salvage, (const char *[]){first, rerun, NULL});
                const outcome parsed = merged_by(1, salvage, (const char *[]){rerun, first, NULL});
                insist(strcmp(cached.text, parsed.text) == 0 &&
                           strcmp(cached.errors, parsed.errors) == 0,
                       "%s: %s%s", rerun, cached.errors, parsed.errors);
            }
        }
    }
}

Test(fdata, a_conflict_names_both_sides)
{
    const outcome modes = MERGED(CALL, "no_lbr\n1 f 0 1\n");
    cr_expect_eq(modes.status, PGOREF_CONFLICT);
    cr_expect_str_eq(modes.errors, "in: has the no_lbr line, but in lacks it [FDATA-MERGE-MODE]\n");
    const outcome events = MERGED("no_lbr cpu-clock\n1 f 0 1\n", "no_lbr cycles:u\n1 f 0 1\n");
    expect_contains(events.errors, "scales by block length, but it scales those of in not at all");
}

/* ---- Generating ---- */

static pgoref_bytes generated(const pgoref_request *request, pgoref_buffer *json)
{
    pgoref_buffer file = {0};
    const outcome result = outcome_of(pgoref_generate(request, &file, json), &file);
    cr_assert_eq(result.status, PGOREF_OK);
    return result.output;
}

Test(fdata, every_shape_is_generated_to_size_and_can_be_broken_by_each_rule)
{
    for (uint32_t shape = 0; shape < 8; shape++) {
        pgoref_request request = {.format = pgoref_format_named("fdata"),
                                  .seed = shape,
                                  .size = 100 + 300 * (size_t)shape};
        const uint32_t values[] = {1 + shape, shape & 1 ? 100 : 10, shape >> 1 & 1, shape >> 2};
        for (size_t i = 0; i < COUNT_OF(values); i++) {
            request.knobs[i].is_set = true;
            request.knobs[i].value = values[i];
        }
        pgoref_buffer json = {0};
        const pgoref_input valid = input_of(NULL, NULL, generated(&request, &json));
        cr_expect_eq(valid.bytes.size, request.size);
        cr_expect_eq(checked(valid).status, PGOREF_OK);
        cr_expect(bytes_equal(decoded(valid).output, arena_keep(&test_memory, &json)));
        for (size_t i = 0; (request.breaks = pgoref_format_rule(request.format, i)); i++) {
            if (!pgoref_can_generate(request.format, request.breaks)) {
                continue;
            }
            cr_expect_str_eq(checked(input_of(NULL, NULL, generated(&request, NULL))).rule,
                             request.breaks->id, "%s in shape %u", request.breaks->id, shape);
        }
    }
}
