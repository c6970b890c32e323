#include "trial.h"

#include "../cli/input.h"
#include "../report/list.h"

#include <pgoref/support/number.h>
#include <pgoref/support/report.h>
#include <pgoref/support/text.h>

#include <ctype.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

const option_spec option_level = {
    "level", "LEVEL", "strict (the default), or lenient: only corruption must be refused", 0};
const option_spec option_verdict_only = {"verdict-only", NULL,
                                         "go by the exit code alone; this needs no adapter", 0};
const option_spec option_encoder = {
    "encoder", NULL, "test a writer: {} is JSON, and the output must be the file, byte for byte",
    0};
const option_spec option_merger = {
    "merge", NULL, "test a merger: {} stands for each input, and the output must be the result", 0};
const option_spec option_form = {
    "to", "FORM", "what a reader prints: json (the default), or aptool for upstream's YAML", 0};

const option_spec option_require_rule = {
    "require-rule", NULL, "a rejection must name its rule, so that a crash that exits 1 fails", 0};

static const model_word failure_words[] = {MODEL_WORD("none", NO_FAILURE),
                                           MODEL_WORD("accepted", FAILURE_ACCEPTED),
                                           MODEL_WORD("rejected", FAILURE_REJECTED),
                                           MODEL_WORD("wrong-rule", FAILURE_WRONG_RULE),
                                           MODEL_WORD("wrong-output", FAILURE_WRONG_OUTPUT),
                                           MODEL_WORD("crash", FAILURE_CRASH),
                                           MODEL_WORD("bad-status", FAILURE_STATUS),
                                           MODEL_WORD("timeout", FAILURE_TIMEOUT),
                                           MODEL_WORD("runaway-output", FAILURE_RUNAWAY),
                                           MODEL_WORD("memory", FAILURE_MEMORY),
                                           MODEL_WORD("bad-reply", FAILURE_REPLY),
                                           MODEL_WORD("no-rule", FAILURE_NO_RULE),
                                           {0}};
DESCRIBE_ENUM(failure_type, failure_words, .only_words = true);

enum { MIN_OUTPUT_LIMIT = 16 << 20, OUTPUT_PER_INPUT_BYTE = 32, BYTES_PER_TIMEOUT = 4 << 20 };

int read_protocol(const arguments *args, const pgoref_format *format, test_protocol *protocol)
{
    const char *level = option_value(args, &option_level);
    const char *form = option_value(args, &option_form);
    const bool encodes = option_value(args, &option_encoder);
    const bool merges = option_value(args, &option_merger);
    *protocol = (test_protocol){.program = args->program,
                                .mode = TRY_READER,
                                .format = format,
                                .requires_rule = option_value(args, &option_require_rule),
                                .is_persistent = option_value(args, &option_persistent),
                                .dialect = args->settings.dialect,
                                .is_lenient = level && strcmp(level, "lenient") == 0,
                                .ignores_output = option_value(args, &option_verdict_only),
                                .form = form && strcmp(form, "json") != 0 ? form : NULL};
    if (encodes) {
        protocol->mode = TRY_ENCODER;
    } else if (merges) {
        protocol->mode = TRY_MERGER;
    }
    if (level && !protocol->is_lenient && strcmp(level, "strict") != 0) {
        return usage_error(args, "--level is \"%s\", must be strict or lenient", level);
    }
    if ((encodes && merges) || (protocol->form && protocol->mode != TRY_READER)) {
        return usage_error(args, "takes only one of --encoder, --merge and --to");
    }
    if (protocol->requires_rule && protocol->ignores_output) {
        return usage_error(args, "takes only one of --require-rule and --verdict-only");
    }
    if (protocol->is_persistent && args->program &&
        (has_placeholder(args->program, "{}") || has_placeholder(args->program, "{out}"))) {
        return usage_error(args, "with --persistent, the command gets its paths on standard input, "
                                 "and must have no {} or {out}");
    }
    const dumper *other = dumper_of(format);
    if (protocol->form && !(other && strcmp(other->name, protocol->form) == 0)) {
        return usage_error(args, "--to is \"%s\", which %s has no form of", form,
                           pgoref_format_name(format));
    }
    return EXIT_OK;
}

const char *mode_name(const test_protocol *protocol)
{
    static const char *const modes[] = {
        [TRY_READER] = "reader", [TRY_ENCODER] = "encoder", [TRY_MERGER] = "merger"};
    return modes[protocol->mode];
}

static bool is_valid(const test_protocol *protocol, const test_case *test)
{
    return test->valid_in >> protocol->dialect & 1;
}

bool case_applies(const test_protocol *protocol, const test_case *test)
{
    if (protocol->mode == TRY_ENCODER) {
        return test->writer_in >> protocol->dialect & 1;
    }
    const bool is_in_dialect = (test->valid_in | test->invalid_in) >> protocol->dialect & 1;
    if (!is_in_dialect || test->source.data) {
        return false;
    }
    if (test->input_count > 0) {
        return protocol->mode == TRY_MERGER;
    }
    /* A merger reads its inputs too, so it must reject a damaged one. A text merger may repair
     * what an editor did to a file. */
    return protocol->mode == TRY_READER ||
           (expected_rule(protocol, test) && !pgoref_format_is_text(test->format));
}

/* ---- Preparing a run ---- */

static int write_input(const test_protocol *protocol, const test_case *source, const char *path)
{
    if (protocol->mode != TRY_ENCODER) {
        return write_scratch_file(path, source->file);
    }
    if (source->source.data) {
        return write_scratch_file(path, source->source);
    }
    pgoref_buffer json = {0};
    json_write_document(&json, pgoref_content_type(source->format), source->model);
    int code = exit_code(json.status);
    if (code == EXIT_OK) {
        code = write_scratch_file(path, buffer_bytes(&json));
    }
    pgoref_buffer_free(&json);
    return code;
}

/* A merger gets a damaged file twice, because some reject every single input. */
static size_t input_count(const test_protocol *protocol, const test_case *test)
{
    if (protocol->mode != TRY_MERGER) {
        return 1;
    }
    return test->input_count > 0 ? test->input_count : 2;
}

/* The inputs of a merge are numbered from 1. */
static const char *input_path(const test_protocol *protocol, const test_case *test,
                              const char *folder, size_t index, arena *memory)
{
    const char *extension =
        protocol->mode == TRY_ENCODER ? ".json" : pgoref_format_extension(test->format);
    if (protocol->mode != TRY_MERGER) {
        return (const char *)arena_format(memory, "%s/%s%s", folder, test->id, extension).data;
    }
    return (const char *)arena_format(memory, "%s/%s.%zu%s", folder, test->id, index + 1, extension)
        .data;
}

int begin_trial(const test_protocol *protocol, const test_case *test, const char *folder,
                run *current)
{
    arena *memory = &current->memory;
    const size_t count = input_count(protocol, test);
    const char *out = (const char *)arena_format(memory, "%s/%s.out", folder, test->id).data;
    const char **paths = ARENA_NEW(memory, const char *, count + 1);
    if (!paths) {
        return exit_code(memory->status);
    }
    current->output_limit = MIN_OUTPUT_LIMIT;
    current->timeout_factor = 1 + test->file.size / BYTES_PER_TIMEOUT;
    for (size_t i = 0; i < count; i++) {
        const test_case *source = test->input_count > 0 ? test->inputs[i] : test;
        paths[i] = input_path(protocol, test, folder, i, memory);
        if (memory->status != PGOREF_OK) {
            return exit_code(memory->status);
        }
        const int code = write_input(protocol, source, paths[i]);
        if (code != EXIT_OK) {
            return code;
        }
        current->output_limit +=
            min_size(source->file.size, PGOREF_INPUT_LIMIT / OUTPUT_PER_INPUT_BYTE / count) *
            OUTPUT_PER_INPUT_BYTE;
    }
    current->files = paths;
    if (protocol->is_persistent || has_placeholder(protocol->program, "{out}")) {
        remove(out);
        current->output_path = out;
    }
    current->argv = expand_command(protocol->program, paths, count, out, memory);
    return exit_code(memory->status);
}

void remove_files_of(const run *finished)
{
    for (const char *const *path = finished->files; *path; path++) {
        unlink(*path);
    }
    if (finished->output_path) {
        unlink(finished->output_path);
    }
}

/* ---- Comparing output ---- */

typedef struct {
    size_t offset;
    pgoref_buffer *detail;
} difference;

static void name_field(void *context, const pgoref_field *field)
{
    const difference *d = context;
    if (d->offset - field->offset < field->size) {
        put_format(d->detail, "%s: ", field->path);
    }
}

static void put_excerpt(pgoref_buffer *detail, pgoref_bytes whole, size_t offset, bool as_line)
{
    pgoref_bytes rest = bytes_after(whole, offset);
    if (rest.size == 0) {
        put_text(detail, "the end");
    } else if (as_line) {
        const pgoref_bytes line = bytes_take_until(&rest, '\n');
        put_format(detail, "\"%.*s\"", QUOTED(line));
    } else {
        put_hex_bytes(detail, (pgoref_bytes){rest.data, min_size(rest.size, 8)});
    }
}

/* `expected` has no format if it is another tool's text. */
static pgoref_status compare_bytes(pgoref_bytes found, const pgoref_input *expected,
                                   pgoref_buffer *detail)
{
    if (bytes_equal(found, expected->bytes)) {
        return PGOREF_OK;
    }
    const bool is_text = !expected->format || pgoref_format_is_text(expected->format);
    pgoref_error place = {0};
    while (place.offset < min_size(found.size, expected->bytes.size) &&
           found.data[place.offset] == expected->bytes.data[place.offset]) {
        place.offset++;
    }
    size_t start = place.offset;
    if (is_text) {
        locate_in_text(&place, expected->bytes);
        put_format(detail, "line %zu: ", place.line);
        start = place.offset + 1 - place.column;
    } else {
        put_format(detail, "offset 0x%zx: ", place.offset);
    }
    pgoref_status status = PGOREF_OK;
    if (expected->format) {
        status = pgoref_walk_fields(expected, name_field, &(difference){place.offset, detail});
    }
    put_text(detail, "is ");
    put_excerpt(detail, found, start, is_text);
    put_text(detail, ", expected ");
    put_excerpt(detail, expected->bytes, start, is_text);
    return status;
}

static pgoref_status compare_json(pgoref_bytes found, const test_case *test, arena *memory,
                                  pgoref_buffer *detail)
{
    const model_type *type = pgoref_content_type(test->format);
    first_error fault = {0};
    const pgoref_input json = {
        .name = "the output", .bytes = found, .reporter = keep_first_error(&fault)};
    void *model = arena_allocate(memory, 1, type->size);
    if (!model) {
        return PGOREF_NO_MEMORY;
    }
    const pgoref_status status = json_read(&json, type, memory, model);
    if (status == PGOREF_OK) {
        json_equal(type, model, test->model, detail);
    }
    buffer_move(detail, &fault.line);
    return status == PGOREF_NO_MEMORY ? status : PGOREF_OK;
}

/* Reads the file at {out} in place of standard output. Returns false if it cannot. */
static bool read_output_file(run *finished)
{
    /* Opening a FIFO would block forever. */
    struct stat info;
    if (stat(finished->output_path, &info) != 0 || !S_ISREG(info.st_mode)) {
        return false;
    }
    return read_file(finished->output_path, &finished->output) == EXIT_OK;
}

/* Adds to `detail` only if the output is wrong. */
static pgoref_status compare_output(const test_protocol *protocol, const test_case *test,
                                    run *finished, pgoref_buffer *detail)
{
    if (finished->output_path && !read_output_file(finished)) {
        put_format(detail, "wrote no regular file at %s",
                   protocol->is_persistent ? "the output path" : "{out}");
        return finished->output.status;
    }
    const pgoref_bytes found = buffer_bytes(&finished->output);
    const pgoref_input input = protocol_input(protocol, test->file);
    if (protocol->mode != TRY_READER) {
        return compare_bytes(found, &input, detail);
    }
    if (found.size == 0) {
        put_text(detail,
                 "printed nothing; --verdict-only tests a command that only accepts or rejects");
        return PGOREF_OK;
    }
    if (!protocol->form) {
        return compare_json(found, test, &finished->memory, detail);
    }
    pgoref_buffer text = {0};
    pgoref_status status = dumper_of(test->format)->dump(&input, test->model, &text);
    if (status == PGOREF_OK) {
        status = compare_bytes(found, &(pgoref_input){.bytes = buffer_bytes(&text)}, detail);
    }
    pgoref_buffer_free(&text);
    return status;
}

/* ---- Judging ---- */

static bool is_in_rule_id(uint8_t character)
{
    return isupper(character) || isdigit(character) || character == '-';
}

/* Returns the first word that has the prefix of this format's rule IDs, or empty bytes. */
static pgoref_bytes named_rule(pgoref_bytes text, const pgoref_format *format)
{
    const pgoref_bytes prefix = rule_prefix(format);
    while (text.size > 0) {
        pgoref_bytes word = {text.data, 0};
        while (word.size < text.size && is_in_rule_id(text.data[word.size])) {
            word.size++;
        }
        if (word.size > prefix.size && bytes_start_with(word, prefix)) {
            return word;
        }
        text = bytes_after(text, max_size(word.size, 1));
    }
    return text;
}

pgoref_bytes rule_named_by(const run *finished, const pgoref_format *format)
{
    /* A persistent command's standard error may come late, and so belong to an earlier case. */
    if (finished->ending == ENDED_BY_REPLY) {
        return named_rule(finished->reply, format);
    }
    const pgoref_bytes named = named_rule(buffer_bytes(&finished->errors), format);
    return named.size > 0 ? named : named_rule(buffer_bytes(&finished->output), format);
}

static void put_bad_reply(pgoref_buffer *detail, pgoref_bytes reply)
{
    put_text(detail, "printed \"");
    while (reply.size > 0) {
        put_bytes(detail, bytes_take_until(&reply, '\n'));
        put_text(detail, reply.size > 0 ? "\\n" : "");
    }
    put_text(detail, "\", expected one line with a status");
}

static failure describe_ending(const test_protocol *protocol, const run *finished,
                               pgoref_buffer *detail)
{
    switch (finished->ending) {
    case ENDED_BY_SIGNAL:
        put_format(detail, "was ended by signal %d (%s)", finished->code,
                   strsignal(finished->code));
        return FAILURE_CRASH;
    case ENDED_BY_TIME:
        put_format(detail, "was still running after %g s; see --timeout",
                   (double)finished->milliseconds / 1000);
        return FAILURE_TIMEOUT;
    case ENDED_BY_OUTPUT:
        put_format(detail, "wrote more than %zu bytes", finished->output_limit);
        return FAILURE_RUNAWAY;
    case ENDED_BY_MEMORY:
        put_text(detail, "used more than --memory");
        return FAILURE_MEMORY;
    case ENDED_BY_BAD_REPLY:
        put_bad_reply(detail, finished->reply);
        return FAILURE_REPLY;
    case ENDED_BY_EXIT:
        if (protocol->is_persistent) {
            put_format(detail, "exited with %d instead of replying", finished->code);
            return FAILURE_STATUS;
        }
        break;
    case ENDED_BY_REPLY:
        break;
    }
    if (finished->code != 0 && finished->code != 1) {
        put_format(detail, "%s with %d, expected 0 or 1",
                   protocol->is_persistent ? "replied" : "exited", finished->code);
        return FAILURE_STATUS;
    }
    return NO_FAILURE;
}

failure judge_ending(const test_protocol *protocol, const run *finished, pgoref_buffer *detail)
{
    const failure kind = describe_ending(protocol, finished, detail);
    if (finished->is_unread) {
        put_text(detail, "; it had not read this request");
    }
    return kind;
}

static bool is_json_rule(const pgoref_rule *rule)
{
    return bytes_start_with(bytes_of(rule->id), rule_prefix(NULL));
}

/* A writer can name a rule of the format or of the JSON form. One of the other kind is wrong too.
 */
static pgoref_bytes rule_to_judge(const test_protocol *protocol, const test_case *test,
                                  const run *finished)
{
    const pgoref_bytes of_format = rule_named_by(finished, test->format);
    if (protocol->mode != TRY_ENCODER) {
        return of_format;
    }
    const pgoref_bytes of_json = rule_named_by(finished, NULL);
    if (is_json_rule(test->rule)) {
        return of_json.size > 0 ? of_json : of_format;
    }
    return of_format.size > 0 ? of_format : of_json;
}

static failure judge_invalid(const test_protocol *protocol, const test_case *test,
                             const run *finished, pgoref_buffer *detail)
{
    if (finished->code == 0 && (!protocol->is_lenient || test->rule->is_corruption)) {
        put_text(detail, "accepted an invalid case");
        return FAILURE_ACCEPTED;
    }
    const pgoref_bytes named = rule_to_judge(protocol, test, finished);
    if (protocol->requires_rule && finished->code == 1 && named.size == 0) {
        put_format(detail, "named no rule, expected %s", test->rule->id);
        return FAILURE_NO_RULE;
    }
    if (!protocol->is_lenient && !protocol->ignores_output && named.size > 0 &&
        !bytes_equal(named, bytes_of(test->rule->id))) {
        put_format(detail, "named %.*s, expected %s", QUOTED(named), test->rule->id);
        return FAILURE_WRONG_RULE;
    }
    return NO_FAILURE;
}

pgoref_status judge_trial(const test_protocol *protocol, const test_case *test, run *finished,
                          failure *verdict, pgoref_buffer *detail)
{
    pgoref_status status = PGOREF_OK;
    *verdict = judge_ending(protocol, finished, detail);
    if (*verdict != NO_FAILURE) {
        return detail->status;
    }
    if (!is_valid(protocol, test)) {
        *verdict = judge_invalid(protocol, test, finished, detail);
    } else if (finished->code != 0) {
        put_text(detail, "rejected a valid case");
        *verdict = FAILURE_REJECTED;
    } else if (!protocol->ignores_output) {
        status = compare_output(protocol, test, finished, detail);
        *verdict = detail->size > 0 ? FAILURE_WRONG_OUTPUT : NO_FAILURE;
    }
    return first_failure(status, detail->status);
}
