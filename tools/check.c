#include "cli/report.h"

#include "support/report.h"
#include "support/text.h"

typedef struct {
    pgoref_bytes file, format, dialect;
    bool valid;
    json_list errors;
} verdict;

static const json_member verdict_members[] = {
    JSON_MEMBER(verdict, file, json_bytes, JSON_REQUIRED),
    JSON_MEMBER(verdict, format, json_bytes, JSON_QUIET),
    JSON_MEMBER(verdict, dialect, json_bytes, JSON_QUIET),
    JSON_MEMBER(verdict, valid, json_bool, JSON_REQUIRED),
    JSON_MEMBER(verdict, errors, error_records_type, JSON_REQUIRED),
};
static const json_type verdict_type = {JSON_OBJECT_OF(verdict, verdict_members)};
static const json_type verdicts_type = {JSON_LIST_OF(verdict_type)};

static const option_spec option_quiet = {"quiet", NULL, "print nothing for a valid file", 'q'};

static int check_file(const arguments *args, const char *path, pgoref_buffer *content,
                      verdict *result)
{
    pgoref_input input;
    error_log log = {.memory = args->memory};
    int code = read_profile(args, path, content, &input);
    if (option_value(args, &option_json)) {
        input.reporter = (pgoref_reporter){log_error, &log};
        if (code != EXIT_FINE) {
            report(&input, (pgoref_error){0},
                   code == EXIT_FINDING ? "is larger than the limit of 1 GiB" : "cannot be read");
        }
    }
    code = code != EXIT_FINE ? code : exit_code(pgoref_identify(&input));
    if (code == EXIT_FINE) {
        result->format = bytes_of(input.format->name);
        result->dialect = bytes_of(input.format->dialects[input.dialect]);
        code = exit_code(pgoref_check(&input));
    }
    result->file = bytes_of(input.name);
    result->valid = code == EXIT_FINE;
    result->errors = finish_error_log(&log);
    return code;
}

static int run(const arguments *args)
{
    verdict *verdicts = ARENA_NEW(args->memory, verdict, args->operand_count);
    const bool as_json = option_value(args, &option_json);
    const bool as_text = !as_json && !option_value(args, &option_quiet);
    pgoref_buffer content = {0};
    output out;
    open_report(args, &out);
    int code = EXIT_FINE;
    for (size_t i = 0; verdicts && i < args->operand_count; i++) {
        const verdict *v = &verdicts[i];
        code = worse(code, check_file(args, args->operands[i], &content, &verdicts[i]));
        if (v->valid && as_text) {
            put_printable(&out.buffer, v->file);
            put_format(&out.buffer, ": valid %.*s (%.*s)\n", QUOTED(v->format), QUOTED(v->dialect));
            pgoref_buffer_flush(&out.buffer); /* to keep its place among the errors */
        }
    }
    if (as_json && args->memory->status == PGOREF_OK) {
        json_write_document(&out.buffer, &verdicts_type,
                            &(json_list){verdicts, args->operand_count});
    }
    pgoref_buffer_free(&content);
    return close_output(&out, worse(code, exit_code(args->memory->status)));
}

const command check_command = {
    .name = "check",
    .usage = "[OPTION...] FILE...",
    .summary = "Give the strict verdict on each file.",
    .details = "An error names the place, what was found and expected, and the rule.\n"
               "With --abc, an .ap file is also refused if it is stale for that bytecode.\n\n"
               "Examples:\n"
               "  pgoref check app.ap\n"
               "  pgoref check --dialect ohos7 --json app.ap\n",
    .options = (const option_spec *const[]){&option_format, &option_dialect, &option_abc,
                                            &option_json, &option_quiet, NULL},
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .run = run,
};
