#include "input.h"

#include "folders.h"

#include <pgoref/support/number.h>
#include <pgoref/support/report.h>
#include <pgoref/support/text.h>

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* SAMPLE bytes are read first. That is just over the largest cap of any dialect. */
enum { PIPE_STEP = 64 << 10, SAMPLE = 16 << 20 };

const char *input_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

static int too_large(const char *name)
{
    const pgoref_input oversized = {
        .name = name, .bytes.size = PGOREF_INPUT_LIMIT + 1, .reporter.report = print_error};
    return exit_code(pgoref_check(&oversized));
}

/* Reads until the file ends or `content` holds `most`. `expected` is the file's size, if known. */
static int read_up_to(int descriptor, const char *name, size_t expected, size_t most,
                      pgoref_buffer *content)
{
    while (content->size < most) {
        const size_t left = min_size(expected, most) - min_size(expected, content->size);
        /* The extra byte lets read() find the end of the file without a larger buffer. */
        const size_t wanted = left > 0 || content->size == expected ? left + 1 : PIPE_STEP;
        if (!buffer_reserve(content, wanted)) {
            return tool_error("%s: does not fit in memory", name);
        }
        const size_t asked = min_size(wanted, most - content->size);
        const ssize_t got = read(descriptor, buffer_room(content, asked), asked);
        if (got < 0 && errno != EINTR) {
            return tool_error("%s: cannot be read: %s", name, strerror(errno));
        }
        buffer_use_room(content, got > 0 ? (size_t)got : 0);
        if (got == 0) {
            break;
        }
    }
    return EXIT_OK;
}

static bool prefix_is_invalid(pgoref_input prefix, pgoref_bytes bytes)
{
    prefix.bytes = bytes;
    return pgoref_prefix_is_invalid(&prefix);
}

static int read_open_file(int descriptor, const char *name, const pgoref_input *settings,
                          pgoref_buffer *content)
{
    struct stat info = {0};
    if (fstat(descriptor, &info) == 0 && S_ISDIR(info.st_mode)) {
        return tool_error("%s: is a directory, must be a file", name);
    }
    if (S_ISREG(info.st_mode) && info.st_size > (off_t)PGOREF_INPUT_LIMIT) {
        return too_large(name);
    }
    const size_t expected = S_ISREG(info.st_mode) ? (size_t)info.st_size : 0;
    int code = read_up_to(descriptor, name, expected, SAMPLE, content);
    if (code == EXIT_OK && content->size == SAMPLE &&
        !(settings && prefix_is_invalid(*settings, buffer_bytes(content)))) {
        code = read_up_to(descriptor, name, expected, PGOREF_INPUT_LIMIT + 1, content);
    }
    if (content->size > PGOREF_INPUT_LIMIT) {
        return too_large(name);
    }
    return code;
}

static int read_named(const char *path, const pgoref_input *settings, pgoref_buffer *content)
{
    const bool is_standard = strcmp(path, "-") == 0;
    const int descriptor = is_standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return tool_error("%s: cannot be opened: %s", path, strerror(errno));
    }
    if (content->status != PGOREF_OK) {
        pgoref_buffer_free(content);
    }
    buffer_clear(content);
    const int code = read_open_file(descriptor, input_name(path), settings, content);
    if (!is_standard) {
        close(descriptor);
    }
    return code;
}

int read_file(const char *path, pgoref_buffer *content)
{
    return read_named(path, NULL, content);
}

int read_file_into(const char *path, arena *memory, pgoref_bytes *bytes)
{
    pgoref_buffer content = {0};
    const int code = read_file(path, &content);
    *bytes = arena_keep(memory, &content);
    if (code != EXIT_OK) {
        return code;
    }
    return exit_code(memory->status);
}

int read_list(const char *path, arena *memory, pgoref_bytes *text)
{
    const int code = read_file_into(path, memory, text);
    if (code == EXIT_OK && bytes_index(*text, 0) < text->size) {
        return tool_error("%s: %s", input_name(path),
                          is_utf16(*text) ? UTF16_ADVICE
                                          : "holds a NUL, must be text with an item on each line");
    }
    return code;
}

/* With --format, notes that the file is of another known kind. Without --format, the library's
 * error already says so. */
static void note_foreign_content(const pgoref_input *input)
{
    const char *foreign = pgoref_describe_foreign(input->bytes);
    pgoref_input unnamed = {.bytes = input->bytes};
    if (input->format && foreign &&
        (pgoref_identify(&unnamed) != PGOREF_OK || unnamed.format != input->format)) {
        report(input, (pgoref_error){.is_note = true}, "is %s", foreign);
    }
}

static int read_with_settings(const arguments *args, const char *path, pgoref_buffer *content,
                              pgoref_input *input)
{
    const int code =
        read_named(path, args->command->needs_whole_file ? NULL : &args->settings, content);
    *input = args->settings;
    input->name = input_name(path);
    input->bytes = buffer_bytes(content);
    if (code != EXIT_OK) {
        return code;
    }
    note_foreign_content(input);
    if (args->command->takes_any_dialect && !option_value(args, &option_dialect)) {
        input->reporter.report = NULL; /* the command will report any failure itself */
        pgoref_widen_dialect(input);
        input->reporter = args->settings.reporter;
    }
    return EXIT_OK;
}

int read_old_output(const arguments *args, const char *path, pgoref_buffer *content,
                    pgoref_input *input)
{
    const int code = read_with_settings(args, path, content, input);
    if (input->salvage) {
        input->salvage = false;
        report(input, (pgoref_error){.is_note = true},
               "is also the output, so it is not salvaged; to salvage it, write to another file");
    }
    return code;
}

int read_profile(const arguments *args, const char *path, pgoref_buffer *content,
                 pgoref_input *input)
{
    const char *output_path = option_value(args, &option_output);
    if (args->settings.salvage && output_path && strcmp(output_path, "-") != 0 &&
        is_same_file(identify_file(path, STDIN_FILENO),
                     identify_file(output_path, STDOUT_FILENO))) {
        return read_old_output(args, path, content, input);
    }
    return read_with_settings(args, path, content, input);
}

int with_profile(const arguments *args, int (*use)(const arguments *args, pgoref_input *input))
{
    pgoref_buffer content = {0};
    pgoref_input input;
    int code = read_profile(args, args->operands[0], &content, &input);
    if (code == EXIT_OK) {
        code = use(args, &input);
    }
    pgoref_buffer_free(&content);
    return code;
}
