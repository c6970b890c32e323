/* `pgoref shrink`: makes the files on which a reader, a writer or a merger fails smaller. */
#include "cli/folders.h"
#include "cli/input.h"
#include "conform/json_spans.h"
#include "conform/shrinker.h"

#include <pgoref/support/report.h>

#include <unistd.h>

/* ---- Reading ---- */

/* A writer's file is JSON. If it is a profile instead, its content becomes the JSON. */
static pgoref_status identify_document(pgoref_input *input, arena *memory)
{
    const pgoref_bytes text = bytes_after(input->bytes, json_root(input->bytes));
    pgoref_input probe = {.bytes = input->bytes};
    if (!bytes_start_with(text, bytes_of("{")) && pgoref_identify(&probe) == PGOREF_OK) {
        pgoref_buffer json = {0};
        input->format = input->format ? input->format : probe.format;
        const pgoref_status status = pgoref_decode(input, &json);
        input->bytes = arena_keep(memory, &json);
        return first_failure(memory->status, status);
    }
    const pgoref_bytes name = json_peek_format(input->bytes, memory);
    if (!input->format && name.data) {
        input->format = pgoref_format_named((const char *)name.data);
    }
    if (!input->format) {
        input->format = pgoref_format_at(0);
    }
    return memory->status;
}

/* Sets `format` to that of the options, or else to that of the first file. */
static int read_files(const arguments *args, pgoref_bytes *files, const pgoref_format **format)
{
    *format = args->settings.format;
    for (size_t i = 0; i < args->operand_count; i++) {
        pgoref_buffer content = {0};
        pgoref_input input;
        const int code = read_profile(args, args->operands[i], &content, &input);
        input.bytes = arena_keep(args->memory, &content);
        input.format = *format;
        if (code != EXIT_OK || args->memory->status != PGOREF_OK) {
            return worse_code(code, exit_code(args->memory->status));
        }
        pgoref_status status = option_value(args, &option_encoder)
                                   ? identify_document(&input, args->memory)
                                   : pgoref_identify(&input);
        if (status == PGOREF_OK && option_value(args, &option_merger)) {
            status = pgoref_check(&input);
        }
        if (status != PGOREF_OK) {
            return exit_code(status);
        }
        files[i] = input.bytes;
        *format = input.format;
    }
    return EXIT_OK;
}

/* ---- Writing ---- */

static int refuse_file(void *context, const char *path, bool is_in_folder)
{
    (void)path, (void)is_in_folder;
    return usage_error(context, "with --merge, -o must be a new or empty folder");
}

/* An old file beside the results would look like one more input. */
static int check_folder(const arguments *args, const char *folder)
{
    arguments context = *args;
    if (strcmp(folder, "-") == 0) {
        return refuse_file(&context, folder, false);
    }
    if (access(folder, F_OK) == 0) {
        return visit_files(folder, refuse_file, &context);
    }
    return EXIT_OK;
}

/* The numbers have one width, so that FOLDER/ and a star give the inputs in order. */
static int write_inputs(const arguments *args, const shrinker *s, const char *folder)
{
    const char **paths = ARENA_NEW(args->memory, const char *, s->count);
    const int width = (int)arena_format(args->memory, "%zu", s->count).size;
    for (size_t i = 0; paths && i < s->count; i++) {
        paths[i] = (const char *)arena_format(args->memory, "%s/%0*zu%s", folder, width, i + 1,
                                              pgoref_format_extension(s->protocol->format))
                       .data;
    }
    if (!paths || args->memory->status != PGOREF_OK) {
        return exit_code(PGOREF_NO_MEMORY);
    }
    if (make_folder(folder) != EXIT_OK) {
        return EXIT_ERROR;
    }
    for (size_t i = 0; i < s->count; i++) {
        if (write_file(paths[i], s->files[i]) != EXIT_OK) {
            for (; i > 0; i--) {
                unlink(paths[i - 1]);
            }
            return EXIT_ERROR;
        }
    }
    return EXIT_OK;
}

static int write_smallest(const arguments *args, const shrinker *s)
{
    const char *path = option_value(args, &option_output);
    if (s->protocol->mode == TRY_MERGER) {
        return write_inputs(args, s, path);
    }
    return write_file(path, s->files[0]);
}

/* ---- The command ---- */

static void print_summary(const arguments *args, const shrinker *s, size_t old_size)
{
    pgoref_input named = args->settings;
    named.name = input_name(args->operands[0]);
    pgoref_bytes inputs = bytes_of("");
    if (s->protocol->mode == TRY_MERGER) {
        named.name = option_value(args, &option_output);
        inputs = arena_format(args->memory, ", and from %zu to %zu inputs,", args->operand_count,
                              s->count);
    }
    report(&named, (pgoref_error){.is_note = true, .rule = s->wanted.rule},
           "shrunk from %zu to %zu bytes%s in %zu runs; it still fails as: %s", old_size,
           total_size(s->files, s->count), (const char *)inputs.data, s->runs,
           model_word_for(&failure_type, &(uint32_t){s->wanted.failure}));
}

static int shrink(const arguments *args, const test_protocol *protocol, const pgoref_bytes *files)
{
    launcher processes;
    if (open_launcher(&processes, args) != EXIT_OK) {
        return EXIT_ERROR;
    }
    const size_t old_size = total_size(files, args->operand_count);
    shrinker s = {.protocol = protocol, .launcher = &processes};
    int code = shrink_files(&s, files, args->operand_count);
    const bool has_shrunk = s.count > 0 && total_size(s.files, s.count) < old_size;
    if (code == EXIT_OK || (is_interrupted() && has_shrunk)) {
        code = write_smallest(args, &s);
    } else if (code == EXIT_FINDING) {
        tool_error("%s: the command treats it rightly, so there is nothing to keep while shrinking",
                   input_name(args->operands[0]));
    }
    close_launcher(&processes, code);
    if (code == EXIT_OK) {
        print_summary(args, &s, old_size);
    }
    free_shrinker(&s);
    return code;
}

static int run_shrink(const arguments *args)
{
    const bool merges = option_value(args, &option_merger);
    if (!merges && args->operand_count > 1) {
        return usage_error(args, "\"%s\" is an argument too many; only --merge takes several files",
                           args->operands[1]);
    }
    if (merges && check_folder(args, option_value(args, &option_output)) != EXIT_OK) {
        return EXIT_ERROR;
    }
    pgoref_bytes *files = ARENA_NEW(args->memory, pgoref_bytes, args->operand_count);
    if (!files) {
        return exit_code(PGOREF_NO_MEMORY);
    }
    const pgoref_format *format = NULL;
    const int code = read_files(args, files, &format);
    if (code != EXIT_OK) {
        return code;
    }
    test_protocol protocol;
    if (read_protocol(args, format, &protocol) != EXIT_OK) {
        return EXIT_ERROR;
    }
    return shrink(args, &protocol, files);
}

const command shrink_command = {
    .name = "shrink",
    .usage = "[OPTION...] FILE... -o OUT -- COMMAND {}",
    .summary = "Find the smallest input on which a reader, writer or merger still fails.",
    .details =
        "The command is judged as by `conform`. A smaller file is kept if it breaks the same rule, "
        "or\n"
        "is valid as FILE was, and the command fails on it in the same way. If it is interrupted, "
        "it\n"
        "writes the smallest so far.\n"
        "With --encoder, FILE is JSON, or a profile whose content is used, and OUT is JSON.\n"
        "With --merge, there are several files, and OUT is a new folder for those that are "
        "left.\n\n"
        "Examples:\n"
        "  pgoref shrink app.ap -o smallest.ap -- false {}\n"
        "  pgoref shrink --encoder app.ap -o smallest.json -- false {}\n"
        "  pgoref shrink --merge app.ap rerun.ap -o smallest -- false {}\n",
    .options =
        (const option_spec *const[]){&option_output, &option_format, &option_dialect, &option_level,
                                     &option_verdict_only, &option_require_rule, &option_persistent,
                                     &option_encoder, &option_merger, &option_form, &option_timeout,
                                     &option_memory, NULL},
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .needs_output = true,
    .needs_whole_file = true,
    .runs_a_program = true,
    .run = run_shrink,
};
