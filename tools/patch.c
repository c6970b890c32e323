/* `pgoref patch`: damages a file on purpose. */
#include "cli/output.h"

#include <pgoref/golden.h>
#include <pgoref/support/report.h>

/* Each option has the name of the edit that it passes to pgoref_patch(). */
static const option_spec edit_options[] = {
    {"set", "PATH=VALUE",
     "set a number, step it by +N or +-N, or replace a string, with hex:00ff for any bytes", 0},
    {"flip", "PLACE[:BIT]", "flip a bit", 0},
    {"put", "PLACE=HEX", "overwrite bytes", 0},
    {"cut", "PLACE[:N]", "remove N bytes, or all the rest", 0},
    {"insert", "PLACE=HEX", "insert bytes", 0},
    {"append", "HEX", "add bytes at the end", 0},
    {"pad", "PATH=HEX", "add bytes at the end of a part, keeping sizes right", 0},
    {"trim", "PATH=N", "remove the last N bytes of a part, keeping sizes right", 0},
    {"remove", "PATH", "remove an element, [N] or [FIRST..LAST], keeping counts and sizes right",
     0},
    {"repeat", "PATH", "double an element, likewise", 0},
};
static const option_spec option_no_reseal = {"no-reseal", NULL,
                                             "leave checksums as the edits left them", 0};

/* Sets `first` to the result's first error, as `check` would find it in the input's format. */
static pgoref_status judge(pgoref_input result, first_error *first)
{
    result.reporter = keep_first_error(first);
    const pgoref_status status = pgoref_check(&result);
    return status == PGOREF_NO_MEMORY ? status : first->line.status;
}

static void note_verdict(const pgoref_input *result, first_error *first)
{
    const pgoref_error note = {.file = "pgoref", .is_note = true};
    const char *dialect = pgoref_format_dialect(result->format, result->dialect);
    if (first->found) {
        report(result, note, "the result is invalid in %s: %s", dialect,
               buffer_string(&first->line));
    } else {
        report(result, note, "the result is valid in %s", dialect);
    }
}

static int patch(const arguments *args, pgoref_input *input)
{
    const char **edits = ARENA_NEW(args->memory, const char *, args->option_count);
    size_t count = 0;
    for (size_t i = 0; edits && i < args->option_count; i++) {
        const given_option *given = &args->options[i];
        for (size_t kind = 0; kind < COUNT_OF(edit_options); kind++) {
            if (given->spec == &edit_options[kind]) {
                edits[count++] = (const char *)arena_format(args->memory, "%s %s",
                                                            given->spec->name, given->value)
                                     .data;
            }
        }
    }
    pgoref_buffer file = {0};
    pgoref_status status = args->memory->status;
    if (status == PGOREF_OK) {
        status = pgoref_identify(input); /* the result may no longer show its format */
    }
    if (status == PGOREF_OK) {
        status = pgoref_patch(input, edits, count, !option_value(args, &option_no_reseal), &file);
    }
    pgoref_input result = *input;
    result.name = option_value(args, &option_output);
    result.bytes = buffer_bytes(&file);
    first_error first = {0};
    if (status == PGOREF_OK) {
        status = judge(result, &first);
    }
    const int code = write_result(args, status, &file);
    if (code == EXIT_OK) {
        note_verdict(&result, &first);
    }
    pgoref_buffer_free(&first.line);
    return code;
}

const command patch_command = {
    .name = "patch",
    .usage = "FILE [EDIT...] -o OUT",
    .summary = "Damage a file on purpose, by field paths or offsets.",
    .details =
        "`pgoref explain` shows the paths. A PLACE is an offset, `end`, a path, or $PATH for the "
        "place\n"
        "after it; +N or -N may follow. Every place refers to FILE as it is. Checksums are then\n"
        "resealed, except one that an edit wrote to; with no edit, that is all that happens.\n"
        "A note on standard error says that the result is valid, or gives its first error.\n\n"
        "Examples:\n"
        "  pgoref patch app.ap --set 'sections[0].methods[1].chunk_size=0' -o bad.ap\n"
        "  pgoref patch app.ap --cut 'table[0].size+2' -o short.ap\n"
        "  pgoref patch app.ap --flip end-1:7 --no-reseal -o flipped.ap\n",
    .options = (const option_spec *const[]){&edit_options[0], &edit_options[1], &edit_options[2],
                                            &edit_options[3], &edit_options[4], &edit_options[5],
                                            &edit_options[6], &edit_options[7], &edit_options[8],
                                            &edit_options[9], &option_no_reseal, &option_output,
                                            &option_format, &option_dialect, NULL},
    .least_operands = 1,
    .most_operands = 1,
    .needs_output = true,
    .needs_whole_file = true,
    .run_on_profile = patch,
};
