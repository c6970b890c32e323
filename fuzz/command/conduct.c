/* Judges what a run printed, and what it did to the files. */
#include "session.h"

#include <pgoref/support/report.h>
#include <unistd.h>
#include <unistr.h>
#include <yajl/yajl_parse.h>

/* ---- Text ---- */

static bool has(pgoref_bytes text, const char *part)
{
    return bytes_find(text, bytes_of(part)) < text.size;
}

/* Returns the size of a colour or of a progress line's start, if the text starts with one. */
static size_t own_escape_size(pgoref_bytes text, bool has_colour)
{
    const pgoref_bytes progress = bytes_of("\r\033[K");
    if (bytes_start_with(text, progress)) {
        return progress.size;
    }
    if (!has_colour || !bytes_start_with(text, bytes_of("\033["))) {
        return 0;
    }
    const size_t end = 2 + strspn((const char *)text.data + 2, "0123456789;");
    return text.data[end] == 'm' ? end + 1 : 0;
}

/* True if the text, which has a NUL after it, is UTF-8 without C0 or C1 controls except LF. */
static bool is_safe_for_terminal(pgoref_bytes text, bool has_colour)
{
    for (size_t i = 0; i < text.size; i++) {
        const uint8_t byte = text.data[i];
        if (byte == 0x7F || (byte == 0xC2 && text.data[i + 1] < 0xA0)) {
            return false;
        }
        if (byte < ' ' && byte != '\n') {
            const size_t size = own_escape_size(bytes_after(text, i), has_colour);
            if (size == 0) {
                return false;
            }
            i += size - 1;
        }
    }
    return u8_check(text.data, text.size) == NULL;
}

static bool is_json(pgoref_bytes text)
{
    yajl_handle parser = yajl_alloc(NULL, NULL, NULL);
    const bool parses = yajl_parse(parser, text.data, text.size) == yajl_status_ok &&
                        yajl_complete_parse(parser) == yajl_status_ok;
    yajl_free(parser);
    return parses;
}

/* pgoref has no tag that starts with x, so one can only be text that was not escaped. */
static void require_escaped_markup(pgoref_bytes text)
{
    if (bytes_start_with(text, bytes_of("<?xml")) ||
        bytes_start_with(text, bytes_of("<!DOCTYPE"))) {
        REQUIRE(!has(text, "<x") && !has(text, "&x"));
    }
}

/* ---- Files ---- */

static bool is_listed(file_list list, const stored_file *file)
{
    for (size_t i = 0; i < list.count; i++) {
        if (strcmp(list.files[i].path, file->path) == 0) {
            return bytes_equal(list.files[i].content, file->content);
        }
    }
    return false;
}

/* Counts the files of `list` that are not the same in `other`. */
static size_t count_others(file_list list, file_list other)
{
    size_t count = 0;
    for (size_t i = 0; i < list.count; i++) {
        count += !is_listed(other, &list.files[i]);
    }
    return count;
}

static bool exists(const char *path)
{
    char real[PATH_MAX];
    return real_path(path, real) && access(real, F_OK) == 0;
}

void require_good_conduct(const ending_state *end)
{
    const console *streams = &end->streams;
    REQUIRE(end->code >= EXIT_OK && end->code <= EXIT_ERROR);
    REQUIRE(end->code != EXIT_ERROR || streams->errors.size > 0 || was_interrupted());
    REQUIRE(is_safe_for_terminal(streams->errors, false));
    REQUIRE(!streams->is_terminal || is_safe_for_terminal(streams->output, streams->has_colour));
    REQUIRE(!exists(RUNNERS_FOLDER));
    for (size_t i = 0; i < end->after.count; i++) {
        REQUIRE(!has(bytes_of(end->after.files[i].path), ".pgoref-XXXXXX"));
    }
}

/* ---- The forecast ---- */

static void require_only_output_changed(const ending_state *end, pgoref_bytes output)
{
    const forecast *expected = &end->expected;
    const bool may_write =
        end->code == EXIT_OK && expected->output && strcmp(expected->output, "-") != 0;
    const size_t written = count_others(end->after, end->before);
    REQUIRE(written <= (may_write ? 1 : 0) && end->after.count >= end->before.count);
    for (size_t i = 0; i < end->after.count; i++) {
        const stored_file *file = &end->after.files[i];
        REQUIRE(is_listed(end->before, file) || bytes_equal(file->content, output));
    }
}

static void require_output(const forecast *expected, pgoref_bytes output)
{
    REQUIRE(output.data && (!expected->data.data || bytes_equal(output, expected->data)));
    REQUIRE(expected->largest_output == 0 || output.size <= expected->largest_output);
    if (expected->judge.format) {
        first_error fault = {0};
        pgoref_input input = expected->judge;
        input.bytes = output;
        input.reporter = keep_first_error(&fault);
        pgoref_check(&input);
        REQUIRE(fault.error.rule == expected->rule);
        pgoref_buffer_free(&fault.line);
    }
}

/* The library knows nothing of usage, or of where the output goes. */
static bool is_own_error(const ending_state *end)
{
    static const char *const reasons[] = {"--help`", "cannot be written", "is the output and",
                                          "must be of one format"};
    for (size_t i = 0; i < COUNT_OF(reasons); i++) {
        if (end->code == EXIT_ERROR && has(end->streams.errors, reasons[i])) {
            return true;
        }
    }
    return false;
}

void require_forecast(trial *t, const ending_state *end)
{
    const forecast *expected = &end->expected;
    const console *streams = &end->streams;
    REQUIRE(expected->code == ANY_CODE || end->code == expected->code || is_own_error(end));
    const bool is_printed = !expected->output || strcmp(expected->output, "-") == 0;
    const pgoref_bytes output =
        is_printed ? streams->output : get_file(expected->output, &t->memory);
    const bool is_escaped = is_printed && streams->is_terminal;

    if (expected->prints_json && !is_escaped && (end->code == EXIT_OK || output.size > 0)) {
        REQUIRE(is_json(output));
    }
    if (!expected->writes_many_files) {
        require_only_output_changed(end, output);
    }
    if (!expected->writes_many_files && end->code == EXIT_OK && !is_escaped) {
        require_output(expected, output);
    }
    for (size_t i = 0; expected->writes_markup && i < end->after.count; i++) {
        if (!is_listed(end->before, &end->after.files[i])) {
            require_escaped_markup(end->after.files[i].content);
        }
    }
}

void require_same_or_error(const ending_state *clean, const ending_state *failed)
{
    if (clean->expected.mutates) {
        return;
    }
    if (failed->code != EXIT_ERROR) {
        REQUIRE(failed->code == clean->code);
        REQUIRE(bytes_equal(failed->streams.output, clean->streams.output));
        REQUIRE(failed->after.count == clean->after.count);
        REQUIRE(count_others(failed->after, clean->after) == 0);
        return;
    }
    for (size_t i = 0; !clean->expected.writes_in_steps && i < failed->after.count; i++) {
        const stored_file *file = &failed->after.files[i];
        REQUIRE(is_listed(failed->before, file) || is_listed(clean->after, file));
    }
}
