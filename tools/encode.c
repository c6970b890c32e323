/* `pgoref encode`: makes a profile from its JSON. */
#include "cli/input.h"
#include "cli/output.h"

/* The output is opened only when there is something to write, and so not for invalid JSON. */
typedef struct {
    const char *path;
    bool is_open;
    output out;
} late_output;

static bool write_late(void *context, pgoref_bytes bytes)
{
    late_output *late = context;
    late->is_open = late->is_open || open_output(&late->out, late->path) == EXIT_OK;
    return late->is_open && late->out.buffer.drain(&late->out, bytes);
}

static int encode(const pgoref_input *source, const char *path)
{
    late_output late = {.path = path};
    pgoref_buffer file = {.drain = write_late, .context = &late};
    pgoref_status status = pgoref_encode(source, &file);
    /* Not a flush, which would not create an empty file. */
    if (status == PGOREF_OK && !write_late(&late, buffer_bytes(&file))) {
        status = PGOREF_WRITE_FAILED;
    }
    pgoref_buffer_free(&file);
    return late.is_open ? close_output(&late.out, exit_code(status)) : exit_code(status);
}

static int run(const arguments *args)
{
    pgoref_buffer json = {0};
    int code = read_file(args->operands[0], &json);
    if (code == EXIT_OK) {
        pgoref_input source = args->settings;
        source.name = input_name(args->operands[0]);
        source.bytes = buffer_bytes(&json);
        code = encode(&source, option_value(args, &option_output));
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
