/* What must hold for every format. */
#include "helpers.h"

#include <pgoref/content.h>
#include <pgoref/support/number.h>
#include <pgoref/support/report.h>

static void for_each_dialect(void (*test)(pgoref_request request))
{
    for (size_t f = 0; pgoref_format_at(f); f++) {
        if (!pgoref_can_generate(pgoref_format_at(f), NULL)) {
            continue;
        }
        for (unsigned d = 0; pgoref_format_dialect(pgoref_format_at(f), d); d++) {
            test((pgoref_request){.format = pgoref_format_at(f),
                                  .dialect = d,
                                  .reporter = input_of(NULL, NULL, bytes_of("")).reporter});
        }
    }
}

static outcome generated(const pgoref_request *request, pgoref_buffer *json)
{
    pgoref_buffer out = {0};
    return outcome_of(pgoref_generate(request, &out, json), &out);
}

static pgoref_input input_for(const pgoref_request *request, pgoref_bytes bytes)
{
    return input_of(NULL, pgoref_format_dialect(request->format, request->dialect), bytes);
}

static void expect_round_trip(const pgoref_request *request)
{
    pgoref_buffer expected = {0};
    const outcome file = generated(request, &expected);
    const char *name = pgoref_format_name(request->format);
    insist(file.status == PGOREF_OK, "%s of %zu bytes: %s", name, request->size, file.errors);
    insist(max_size(file.output.size, request->size) - min_size(file.output.size, request->size) <=
               request->size / 20,
           "%s: %zu bytes", name, file.output.size);
    insist(checked(input_for(request, file.output)).status == PGOREF_OK, "%s is invalid", name);

    /* The format is told from the content, of the file and of its JSON. */
    const outcome json = decoded(input_of(NULL, NULL, file.output));
    insist(bytes_equal(json.output, buffer_bytes(&expected)), "%s is not what was generated: %s",
           name, json.errors);
    insist(bytes_equal(encoded(input_of(NULL, NULL, json.output)).output, file.output),
           "%s changed", name);
    pgoref_buffer_free(&expected);
}

static void try_sizes(pgoref_request request)
{
    for (request.size = 3000; request.size < 100000; request.size += request.size / 2) {
        request.seed++;
        expect_round_trip(&request);
    }
}

Test(formats, generated_files_are_valid_sized_and_survive_json)
{
    for_each_dialect(try_sizes);
}

static void try_only_edges(pgoref_request request)
{
    size_t last = 0;
    while (pgoref_format_knob(request.format, last + 1)) {
        last++;
    }
    cr_assert_str_eq(pgoref_format_knob(request.format, last)->name, "edges");
    request.knobs[last].is_set = true;
    request.knobs[last].value = 100;
    try_sizes(request);
}

Test(formats, so_are_files_that_are_full_of_edge_cases)
{
    for_each_dialect(try_only_edges);
}

static void try_knobs(pgoref_request request)
{
    const pgoref_knob *knob = NULL;
    request.size = 30000;
    for (size_t i = 0; request.dialect == 0 && (knob = pgoref_format_knob(request.format, i));
         i++) {
        pgoref_request tuned = request;
        tuned.knobs[i].is_set = true;
        tuned.knobs[i].value = knob->least;
        const outcome least = generated(&tuned, NULL);
        tuned.knobs[i].value = knob->most;
        const outcome most = generated(&tuned, NULL);
        cr_expect_not(bytes_equal(least.output, most.output), "%s does nothing", knob->name);
        cr_expect(least.status == PGOREF_OK || strstr(least.errors, "within 5%"), "%s",
                  least.errors);
        cr_expect(most.status == PGOREF_OK || strstr(most.errors, "within 5%"), "%s", most.errors);
        tuned.knobs[i].value++;
        expect_contains(generated(&tuned, NULL).errors, knob->name);
    }
}

Test(formats, each_knob_has_an_effect_and_a_range)
{
    for_each_dialect(try_knobs);
}

static void expect_fault_where_aimed(const pgoref_request *request)
{
    arena memory = {0};
    pgoref_buffer file = {0};
    pgoref_error aimed = {0};
    const void *content = NULL;
    const char *id = request->breaks->id;
    insist(pgoref_generate_content(request, &memory, &file, &content, &aimed) == PGOREF_OK, "%s",
           id);
    first_error first = {0};
    pgoref_input input = input_for(request, buffer_bytes(&file));
    input.reporter = keep_first_error(&first);
    pgoref_check(&input);
    const pgoref_error *found = &first.error;
    const bool is_there = pgoref_format_is_text(request->format)
                              ? found->line == aimed.line && found->column == aimed.column
                              : found->offset == aimed.offset;
    insist(found->rule == request->breaks && is_there, "%s, seed %u: %s", id,
           (unsigned)request->seed, buffer_string(&first.line));
    pgoref_buffer_free(&first.line);
    pgoref_buffer_free(&file);
    arena_free(&memory);
}

static void break_each_rule(pgoref_request request)
{
    for (size_t i = 0; (request.breaks = pgoref_format_rule(request.format, i)); i++) {
        cr_expect_eq(pgoref_rule_named(request.breaks->id), request.breaks);
        const bool applies = pgoref_rule_applies(request.breaks, request.dialect) &&
                             pgoref_can_generate(request.format, request.breaks);
        if (!applies) {
            cr_expect_eq(generated(&request, NULL).status, PGOREF_UNSUPPORTED);
            continue;
        }
        const uint64_t seeds = strstr(request.breaks->id, "-CAP") ? 1 : 40;
        for (request.seed = 0; request.seed < seeds; request.seed++) {
            expect_fault_where_aimed(&request);
        }
    }
}

Test(formats, every_rule_can_be_broken)
{
    for_each_dialect(break_each_rule);
}

Test(formats, ap_meets_every_size_that_the_layout_allows)
{
    pgoref_request request = {.format = pgoref_format_named("ap")};
    for (request.size = 41; request.size < 700; request.size += 7) {
        expect_round_trip(&request);
    }
    request.size = 5000000; /* which takes more sections than the usual shape has */
    request.knobs[1].is_set = true;
    cr_expect_eq(checked(input_for(&request, generated(&request, NULL).output)).status, PGOREF_OK);
    request.size = 30;
    cr_expect_eq(generated(&request, NULL).status, PGOREF_UNSUPPORTED);
    request.size = PGOREF_INPUT_LIMIT + 1;
    cr_expect_eq(generated(&request, NULL).status, PGOREF_UNSUPPORTED);
}

Test(formats, what_is_no_profile_is_named)
{
    static const char *const cases[][2] = {{"", "is empty"},
                                           {"\x7f"
                                            "ELF",
                                            "not a profile in any known format"},
                                           {"hello, world\n", "not a profile in any known format"},
                                           {"{\n  \"format\": \"ap\"\n}\n", "`pgoref encode`"},
                                           {"\xFF\xFE"
                                            "1",
                                            "UTF-16"},
                                           {"PANDA", "the JS runtime's .ap"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const outcome result = checked(input_of(NULL, NULL, bytes_of(cases[i][0])));
        cr_expect_eq(result.status, PGOREF_INVALID);
        expect_contains(result.errors, cases[i][1]);
    }
    expect_contains(
        checked(input_of(NULL, NULL, load_file("corpus/recorded/abc/loops.abc"))).errors,
        "is bytecode (.abc)");
    pgoref_input input = input_of("ap", NULL, bytes_of(".ap"));
    input.dialect = 2;
    cr_expect_eq(checked(input).status, PGOREF_UNSUPPORTED);
    cr_expect_null(pgoref_format_named("gcov"));
    cr_expect_null(pgoref_rule_named("AP-NONE"));
}
