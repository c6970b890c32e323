/* `pgoref encode`: makes a profile from its JSON. */
#include "cli/input.h"
#include "cli/output.h"

static int run(const arguments *args)
{
    pgoref_buffer json = {0};
    int code = read_file(args->operands[0], &json);
    if (code == EXIT_OK) {
        pgoref_input source = args->settings;
        source.name = input_name(args->operands[0]);
        source.bytes = buffer_bytes(&json);
        pgoref_buffer file = {0};
        code = write_result(args, pgoref_encode(&source, &file), &file);
    }
    pgoref_buffer_free(&json);
    return code;
}

const command encode_command = {
    .name = "encode",
    .usage = "[OPTION...] JSON -o OUT",
    .summary = "Make a profile from its JSON.",
    .details =
        "Sizes, counts, masks and checksums are derived, and defaults may be left out. The key\n"
        "\"format\" gives the format; without it, that is ap. What `check` would refuse is "
        "refused.\n\n"
        "Examples:\n"
        "  pgoref encode app.json -o app.ap\n"
        "  echo '{\"files\": [{\"name\": \"a.abc\"}]}' | pgoref encode - -o small.ap\n",
    .options = (const option_spec *const[]){&option_output, &option_format, &option_dialect, NULL},
    .least_operands = 1,
    .most_operands = 1,
    .needs_output = true,
    .run = run,
};
