/* `pgoref gen`: makes valid or broken files from a seed. */
#include "conform/cases.h"

#include <pgoref/support/number.h>
#include <pgoref/support/report.h>

#include <inttypes.h>

static const option_spec option_size = {"size", "BYTES",
                                        "met within 5%; K and M are units; 4K by default", 0};
static const option_spec option_break = {
    "break", "RULE", "break this rule, and no other where the format allows; `all` for each rule",
    0};
static const option_spec option_count = {
    "count", "N", "write N files, from the seed up, into the folder OUT, with JSON and a manifest",
    0};
static const option_spec option_shape = {"shape", "NAME=N", "tune the shape; repeatable", 0};

static void put_knobs(pgoref_buffer *out)
{
    put_text(out, "\nShapes, with their defaults:\n");
    for (size_t f = 0; pgoref_format_at(f); f++) {
        const pgoref_format *format = pgoref_format_at(f);
        const pgoref_knob *knob = NULL;
        for (size_t i = 0; (knob = pgoref_format_knob(format, i)); i++) {
            put_format(out, "  %-6s %12s=%-5" PRIu32 " %s\n", pgoref_format_name(format),
                       knob->name, knob->usual, knob->help);
        }
    }
}

static bool set_knob(pgoref_request *request, const char *value)
{
    pgoref_bytes number = bytes_of(value);
    const pgoref_bytes name = bytes_take_until(&number, '=');
    const pgoref_knob *knob = NULL;
    for (size_t i = 0; (knob = pgoref_format_knob(request->format, i)); i++) {
        uint64_t parsed = 0;
        if (bytes_equal(name, bytes_of(knob->name)) &&
            parse_integer(number, 0, UINT32_MAX, &parsed) == NUMBER_OK) {
            request->knobs[i].is_set = true;
            request->knobs[i].value = (uint32_t)parsed;
            return true;
        }
    }
    return false;
}

static bool breaks_all(const arguments *args)
{
    const char *rule = option_value(args, &option_break);
    return rule && strcmp(rule, "all") == 0;
}

static int read_request(const arguments *args, pgoref_request *request)
{
    uint64_t size = 0;
    if (!option_number(args, &option_seed, 0, UINT64_MAX, &request->seed) ||
        !option_number(args, &option_size, 1, PGOREF_INPUT_LIMIT, &size)) {
        return EXIT_ERROR;
    }
    request->size = (size_t)size;
    const char *rule = breaks_all(args) ? NULL : option_value(args, &option_break);
    request->breaks = rule ? pgoref_rule_named(rule) : NULL;
    if (rule && !request->breaks) {
        return tool_error("there is no rule \"%s\"; `pgoref rules` lists them", rule);
    }
    request->format = format_or_default(args, rule);
    const char *value = NULL;
    for (size_t at = 0; (value = next_option_value(args, &option_shape, &at));) {
        if (!set_knob(request, value)) {
            return usage_error(args,
                               "--shape is \"%s\", must be NAME=N with one of the names for %s",
                               value, pgoref_format_name(request->format));
        }
    }
    return EXIT_OK;
}

/* With `may_leave_out`, it is no failure that the bytecode has no place to break the rule. */
static int write_generated(case_writer *writer, const pgoref_request *request, bool may_leave_out)
{
    arena memory = {0};
    test_case test = plan_case(request, &memory);
    const pgoref_status status = generate_case(request, &memory, &test);
    const bool is_left_out = status == PGOREF_CONFLICT && may_leave_out;
    int code = is_left_out ? EXIT_OK : exit_code(status);
    if (status == PGOREF_OK) {
        code = add_dialects(&test);
    }
    if (status == PGOREF_OK && code == EXIT_OK) {
        code = write_case(writer, &test);
    }
    arena_free(&memory);
    return code;
}

/* Without --dialect, each rule is broken in the first dialect that has it. */
static int write_each_rule(const arguments *args, case_writer *writer, pgoref_request request)
{
    const bool has_dialect = option_value(args, &option_dialect) != NULL;
    int code = EXIT_OK;
    for (size_t i = 0; code == EXIT_OK && pgoref_format_rule(request.format, i); i++) {
        request.breaks = pgoref_format_rule(request.format, i);
        if (!has_dialect) {
            request.dialect = 0;
            while (!pgoref_rule_applies(request.breaks, request.dialect)) {
                request.dialect++;
            }
        }
        if (pgoref_rule_applies(request.breaks, request.dialect) &&
            pgoref_can_generate(request.format, request.breaks)) {
            code = write_generated(writer, &request, false);
        }
    }
    return code;
}

/* A reporter's function. `context` is the request, and an error with its rule means "no place". */
static void note_left_out(void *context, const pgoref_error *error)
{
    const pgoref_request *request = context;
    if (error->is_note || error->rule != request->breaks) {
        print_error(NULL, error);
        return;
    }
    report(&(pgoref_input){.reporter.report = print_error}, (pgoref_error){.is_note = true},
           "left out %s: %s", error->rule->id, error->message);
}

static int write_each_misfit(case_writer *writer, pgoref_request request)
{
    request.reporter = (pgoref_reporter){note_left_out, &request};
    int code = EXIT_OK;
    for (size_t i = 0; code == EXIT_OK && pgoref_format_any_rule(request.format, i); i++) {
        request.breaks = pgoref_format_any_rule(request.format, i);
        if (pgoref_can_misfit(request.format, request.breaks)) {
            code = write_generated(writer, &request, true);
        }
    }
    return code;
}

static int write_folder(const arguments *args, pgoref_request request, uint64_t count)
{
    case_writer writer = {.folder = option_value(args, &option_output)};
    if (strcmp(writer.folder, "-") == 0) {
        return usage_error(args, "%s needs a folder for -o",
                           breaks_all(args) ? "--break all" : "--count");
    }
    int code = begin_cases(&writer);
    for (; code == EXIT_OK && count > 0; count--, request.seed++) {
        if (breaks_all(args) && request.bytecode) {
            code = write_each_misfit(&writer, request);
        } else if (breaks_all(args)) {
            code = write_each_rule(args, &writer, request);
        } else {
            code = write_generated(&writer, &request, false);
        }
    }
    return finish_cases(&writer, code);
}

static int run(const arguments *args)
{
    pgoref_request request = {.dialect = args->settings.dialect,
                              .reporter = args->settings.reporter,
                              .bytecode = args->settings.bytecode};
    uint64_t count = breaks_all(args) ? 1 : 0;
    if (read_request(args, &request) != EXIT_OK ||
        !option_number(args, &option_count, 1, 1000000, &count)) {
        return EXIT_ERROR;
    }
    if (count > 0) {
        return write_folder(args, request, count);
    }
    pgoref_buffer file = {0};
    return write_result(args, pgoref_generate(&request, &file, NULL), &file);
}

const command gen_command = {
    .name = "gen",
    .usage = "[OPTION...] -o OUT",
    .summary = "Make golden files from a seed: valid, or broken in one way.",
    .details =
        "The format is ap, unless --format, --dialect or the rule says otherwise. Breaking a\n"
        "rule, such as a cap, can take another size than --size; that is noted.\n\n"
        "--count and --break all write into a folder, and add their files to its manifest.json,\n"
        "if `gen` wrote that. It gives each fault's place, and the verdict in each dialect.\n"
        "With --dialect, --break all leaves out the rules that the dialect lacks.\n\n"
        "With --abc, the profile fits that bytecode, and --break takes the rules of fit. Give "
        "each\n"
        "file by the absolute path that the compiler will see, as the profile names it so.\n\n"
        "Examples:\n"
        "  pgoref gen --seed 1 --size 1M --shape branches=20 -o big.ap\n"
        "  pgoref gen --seed 1 --break AP-PC-ORDER -o bad.ap\n"
        "  pgoref gen --seed 1 --break all -o broken\n"
        "  pgoref gen --seed 1 --count 20 -o golden\n"
        "  pgoref gen --abc app.abc --break ABC-RECEIVER -o misfit.ap\n",
    .put_more_help = put_knobs,
    .options = (const option_spec *const[]){&option_output, &option_seed, &option_size,
                                            &option_break, &option_count, &option_shape,
                                            &option_format, &option_dialect, &option_abc, NULL},
    .needs_output = true,
    .run = run,
};
