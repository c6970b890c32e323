#include "inputs.h"

#include "../cli/input.h"

#include <pgoref/support/names.h>
#include <pgoref/support/number.h>
#include <pgoref/support/report.h>
#include <pgoref/support/text.h>

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

const option_spec option_list = {
    "list", "FILE", "also merge the paths in this file, one on each line; repeatable", 0};
const option_spec option_weight = {
    "weight", "N,PATH", "also merge this file or folder, its counts multiplied by N; repeatable",
    0};
const option_spec option_skip = {"skip-invalid", NULL,
                                 "leave out invalid inputs, and list them, instead of stopping", 0};
const option_spec option_update = {
    "update", "OUT", "instead of -o: add the inputs to the running total OUT, under a lock", 0};

typedef struct {
    const arguments *args;
    file_identity output;
    merge_input next; /* the weight for the files that are found now */
    names seen;       /* file identities, each with the size_t position of its input */
    pgoref_buffer *inputs;
} finder;

static int note(const finder *f, const char *path, const char *message)
{
    report(&f->args->settings, (pgoref_error){.file = input_name(path), .is_note = true}, "%s",
           message);
    return EXIT_OK;
}

/* True for a broken link, or for a file that was removed after its folder was listed. */
static bool leads_nowhere(const char *path, bool is_in_folder)
{
    struct stat info;
    return stat(path, &info) != 0 && (errno == ENOENT || errno == ELOOP || errno == ENOTDIR) &&
           (is_in_folder || lstat(path, &info) == 0);
}

/* True after `merge *.fdata > all.fdata`, where the shell has emptied the last result. */
static bool is_emptied_output(const finder *f, const char *path)
{
    struct stat info;
    return strcmp(merge_output_path(f->args), "-") == 0 && stat(path, &info) == 0 &&
           info.st_size == 0;
}

static int add_again(const finder *f, const char *path, const merge_input *known)
{
    if (f->next.has_weight && known->weight != f->next.weight) {
        return tool_error("%s: has the weights %" PRIu64 " and %" PRIu64 ", must have one",
                          input_name(path), known->weight, f->next.weight);
    }
    return note(f, path, "given again, and counted once; --weight counts a file more often");
}

static int add_file(void *context, const char *path, bool is_in_folder)
{
    finder *f = context;
    const file_identity identity = identify_file(path, STDIN_FILENO);
    merge_input input = f->next;
    input.is_output = is_same_file(identity, f->output);
    if (is_in_folder && input.is_output) {
        if (option_value(f->args, &option_update)) {
            return EXIT_OK;
        }
        return note(f, path, "is the output, so it is left out; --update adds to it");
    }
    if (input.is_output && is_emptied_output(f, path)) {
        /* It may have been a running total, so -q does not hide this. */
        report(&(pgoref_input){.name = path, .reporter.report = print_error},
               (pgoref_error){.is_note = true},
               "is the output, and is empty, so it is left out; --update adds to a total");
        return EXIT_OK;
    }
    if (is_in_folder && bytes_end_with(bytes_of(path), bytes_of(".tmp"))) {
        return note(f, path, "is left out, as a temporary file; name it to merge it");
    }
    if (identity.inode == 0 && option_value(f->args, &option_skip) &&
        leads_nowhere(path, is_in_folder)) {
        return note(f, path, "skipped: it leads to no file");
    }
    if (identity.inode != 0) {
        const uint32_t known = names_count(&f->seen);
        const uint32_t number = names_add(&f->seen, BYTES_OF_VALUE(identity));
        size_t *position = NAMES_VALUE(&f->seen, size_t, number);
        if (!position) {
            return exit_code(PGOREF_NO_MEMORY);
        }
        if (number < known) {
            return add_again(f, path, &BUFFER_ITEMS(f->inputs, merge_input)[*position]);
        }
        *position = BUFFER_COUNT(f->inputs, merge_input);
    }
    input.path = (const char *)arena_copy(f->args->memory, bytes_of(path)).data;
    buffer_append(f->inputs, &input, sizeof input);
    return exit_code(first_failure(f->args->memory->status, f->inputs->status));
}

static int add_weighted(finder *f, const char *value)
{
    pgoref_bytes path = bytes_of(value);
    const pgoref_bytes number = bytes_take_until(&path, ',');
    f->next.has_weight = true;
    if (parse_integer(number, 0, UINT64_MAX, &f->next.weight) != NUMBER_OK || f->next.weight == 0 ||
        path.size == 0) {
        return usage_error(
            f->args, "--weight is \"%s\", must be a whole number from 1 up, a comma and a path",
            value);
    }
    return visit_files((const char *)path.data, add_file, f);
}

static int add_listed(finder *f, const char *list_path)
{
    pgoref_bytes rest;
    int code = read_list(list_path, f->args->memory, &rest);
    for (pgoref_bytes line; code == EXIT_OK && next_list_item(&rest, &line);) {
        const char *path = (const char *)arena_copy(f->args->memory, line).data;
        if (f->args->memory->status != PGOREF_OK) {
            return exit_code(f->args->memory->status);
        }
        code = visit_files(path, add_file, f);
    }
    return code;
}

/* Weighted inputs come first, so that one in a folder that is also given keeps its weight. */
static int add_given(finder *f)
{
    const arguments *args = f->args;
    int code = EXIT_OK;
    const char *value = NULL;
    for (size_t at = 0;
         code == EXIT_OK && (value = next_option_value(args, &option_weight, &at));) {
        code = add_weighted(f, value);
    }
    f->next = (merge_input){.weight = 1};
    for (size_t i = 0; code == EXIT_OK && i < args->operand_count; i++) {
        code = visit_files(args->operands[i], add_file, f);
    }
    for (size_t at = 0; code == EXIT_OK && (value = next_option_value(args, &option_list, &at));) {
        code = add_listed(f, value);
    }
    return code;
}

static int check_output(finder *f, const char *output_path)
{
    const bool is_named = names_find(&f->seen, BYTES_OF_VALUE(f->output)) != NO_NAME;
    if (option_value(f->args, &option_update)) {
        if (is_named || f->output.inode == 0) {
            return EXIT_OK;
        }
        return add_file(f, output_path, false);
    }
    if (is_named && BUFFER_COUNT(f->inputs, merge_input) > 1) {
        const bool is_printed = strcmp(output_path, "-") == 0;
        return tool_error(
            "%s: is the output and one of several inputs, so running this again would "
            "count the others twice; leave it out of the inputs, or add only new "
            "profiles to it with --update %s",
            is_printed ? "standard output" : output_path, is_printed ? "OUT" : output_path);
    }
    return EXIT_OK;
}

const char *merge_output_path(const arguments *args)
{
    const char *total = option_value(args, &option_update);
    const char *path = total ? total : option_value(args, &option_output);
    const bool is_unset = !path || (!*path && args->command->has_llvm_syntax);
    return is_unset ? "-" : path;
}

/* A terminal or a socket may be both the input and the output. */
file_identity identify_merge_output(const arguments *args)
{
    const char *path = merge_output_path(args);
    struct stat info;
    const int result = strcmp(path, "-") == 0 ? fstat(STDOUT_FILENO, &info) : stat(path, &info);
    if (result != 0 || !S_ISREG(info.st_mode)) {
        return (file_identity){0};
    }
    return (file_identity){info.st_dev, info.st_ino};
}

int find_merge_inputs(const arguments *args, pgoref_buffer *inputs)
{
    finder f = {.args = args, .output = identify_merge_output(args), .inputs = inputs};
    int code = add_given(&f);
    if (code == EXIT_OK) {
        code = check_output(&f, merge_output_path(args));
    }
    names_free(&f.seen);
    return code;
}
