#include "cli/files.h"

#include "support/number.h"

static const option_spec option_seed = {
    "seed", "N", "the same seed gives the same bytes everywhere; 0 by default", 0};
static const option_spec option_size = {"size", "BYTES",
                                        "met within 5%; K and M are units; 4K by default", 0};
static const option_spec option_break = {
    "break", "RULE", "break this rule, and no other where the format allows", 0};
static const option_spec option_shape = {
    "shape", "NAME=N", "tune the shape; `--shape list` tells the names; repeatable", 0};

static int refuse_shape(const pgoref_format *format, const char *value)
{
    const bool is_asked_for = strcmp(value, "list") == 0;
    output out;
    open_standard_output(&out);
    for (size_t i = 0; is_asked_for && i < format->knob_count; i++) {
        const pgoref_knob *knob = &format->knobs[i];
        put_format(&out.buffer, "%s=%u  %s (%u to %u)\n", knob->name, knob->usual, knob->help,
                   knob->least, knob->most);
    }
    return close_output(
        &out,
        is_asked_for
            ? EXIT_FINE
            : complain("--shape is \"%s\", must be NAME=N; `--shape list` tells the names", value));
}

static bool set_knob(pgoref_request *request, const char *value)
{
    pgoref_bytes number = bytes_of(value);
    const pgoref_bytes name = bytes_take_until(&number, '=');
    for (size_t i = 0; i < request->format->knob_count; i++) {
        uint64_t parsed = 0;
        if (bytes_equal(name, bytes_of(request->format->knobs[i].name)) &&
            parse_integer(number, 0, UINT32_MAX, &parsed) == NUMBER_OK) {
            request->knobs[i].is_set = true;
            request->knobs[i].value = (uint32_t)parsed;
            return true;
        }
    }
    return false;
}

static int run(const arguments *args)
{
    pgoref_request request = {.format = format_or_default(args),
                              .dialect = args->settings.dialect,
                              .reporter = args->settings.reporter};
    uint64_t size = 0;
    if (!option_number(args, &option_seed, 0, UINT64_MAX, &request.seed) ||
        !option_number(args, &option_size, 1, PGOREF_INPUT_LIMIT, &size)) {
        return EXIT_TROUBLE;
    }
    request.size = (size_t)size;
    const char *rule = option_value(args, &option_break);
    request.breaks = rule ? pgoref_rule_named(rule) : NULL;
    if (rule && !request.breaks) {
        return complain("there is no rule \"%s\"; `pgoref rules` lists them", rule);
    }
    const char *value = NULL;
    for (size_t at = 0; (value = next_option_value(args, &option_shape, &at));) {
        if (!set_knob(&request, value)) {
            return refuse_shape(request.format, value);
        }
    }
    pgoref_buffer file = {0};
    return deliver(args, pgoref_generate(&request, &file, NULL), &file);
}

const command gen_command = {
    .name = "gen",
    .usage = "[OPTION...] -o OUT",
    .summary = "Make golden files from a seed: valid, or broken in one way.",
    .details = "Examples:\n"
               "  pgoref gen --seed 1 --size 1M -o big.ap\n",
    .options =
        (const option_spec *const[]){&option_output, &option_seed, &option_size, &option_break,
                                     &option_shape, &option_format, &option_dialect, NULL},
    .needs_output = true,
    .run = run,
};
