/* `pgoref merge-fdata`: takes the arguments of LLVM's merge-fdata, and counts the same files. */
#include "cli/folders.h"
#include "merge.h"

#include <pgoref/support/names.h>
#include <pgoref/support/report.h>

#include <errno.h>
#include <sys/stat.h>

static const option_spec option_print = {"print", "ORDER",
                                         "ignored, as LLVM's tool ignores it for .fdata", 0};
static const option_spec option_version = {"version", NULL, "print the version", 0};

typedef struct {
    const arguments *args;
    file_identity output;
    names files; /* their identities, each with a merge_input */
} finder;

static void note(const finder *f, const char *path, const char *message)
{
    report(&f->args->settings, (pgoref_error){.file = path, .is_note = true}, "%s", message);
}

static int add_file(void *context, const char *path, bool is_in_folder)
{
    (void)is_in_folder;
    finder *f = context;
    struct stat info;
    if (stat(path, &info) != 0) {
        return tool_error("%s: cannot be opened: %s", path, strerror(errno));
    }
    if (!S_ISREG(info.st_mode) || strcmp(path, "-") == 0) {
        return tool_error("%s: must be a regular file or a folder; `pgoref merge` reads streams",
                          path);
    }
    if (info.st_size == 0) {
        note(f, path, "is empty, so it is left out");
        return EXIT_OK;
    }
    const file_identity identity = {info.st_dev, info.st_ino};
    const uint32_t number = names_add(&f->files, BYTES_OF_VALUE(identity));
    merge_input *input = NAMES_VALUE(&f->files, merge_input, number);
    if (!input) {
        return exit_code(PGOREF_NO_MEMORY);
    }
    if (input->weight++ > 0) {
        note(f, path, "given again, and counted again");
        return EXIT_OK;
    }
    if (is_same_file(identity, f->output)) {
        note(f, path, "is also the output, so its old counts are added");
    }
    input->path = (const char *)arena_copy(f->args->memory, bytes_of(path)).data;
    return exit_code(f->args->memory->status);
}

/* Commas separate paths. */
static int add_operand(finder *f, pgoref_bytes rest)
{
    int code = EXIT_OK;
    do {
        const pgoref_bytes path = arena_copy(f->args->memory, bytes_take_until(&rest, ','));
        code = exit_code(f->args->memory->status);
        if (code == EXIT_OK) {
            code = visit_all_files((const char *)path.data, add_file, f);
        }
    } while (code == EXIT_OK && rest.size > 0);
    return code;
}

static int print_version(void)
{
    output out;
    open_standard_output(&out);
    put_format(&out.buffer, "merge-fdata (pgoref) %s\n", pgoref_version());
    return close_output(&out, EXIT_OK);
}

/* Without this check, a bare -print would take the first input for its value. */
static int check_print_order(const arguments *args)
{
    const char *order = NULL;
    for (size_t at = 0; (order = next_option_value(args, &option_print, &at));) {
        if (strcmp(order, "none") != 0 && strcmp(order, "exec") != 0 &&
            strcmp(order, "branches") != 0) {
            return usage_error(args, "--print is \"%s\", must be none, exec or branches", order);
        }
    }
    return EXIT_OK;
}

static int run(const arguments *args)
{
    if (option_value(args, &option_version)) {
        return print_version();
    }
    if (args->operand_count == 0) {
        return usage_error(args, "needs something to merge");
    }
    finder f = {.args = args, .output = identify_merge_output(args)};
    int code = check_print_order(args);
    for (size_t i = 0; code == EXIT_OK && i < args->operand_count; i++) {
        code = add_operand(&f, bytes_of(args->operands[i]));
    }
    if (code == EXIT_OK) {
        const pgoref_input result = {.format = pgoref_format_named("fdata")};
        code = merge_files(args, result, &f.files.values);
    }
    names_free(&f.files);
    return code;
}

const command merge_fdata_command = {
    .name = "merge-fdata",
    .usage = "[OPTION...] FILE|DIR|@FILE...",
    .summary = "Stand in for LLVM's merge-fdata, as a link of that name does.",
    .details =
        "Unlike `merge`, it counts a file as often as it is given, even the output or a hidden\n"
        "file in a folder, and it leaves out empty files. Commas separate paths, @FILE holds more\n"
        "arguments, and one dash is enough for any option. YAML profiles are refused. If a "
        "message\n"
        "advises an option, it is one of `pgoref merge`.\n\n"
        "`make install` puts the link in libexec/pgoref. To use it, put that folder on PATH.\n\n"
        "Examples:\n"
        "  pgoref merge-fdata *.fdata > combined.fdata\n",
    .options = (const option_spec *const[]){&option_output, &option_no_notes, &option_print,
                                            &option_version, NULL},
    .most_operands = SIZE_MAX,
    .has_llvm_syntax = true,
    .run = run,
};
