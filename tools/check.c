/* `pgoref check`: gives the strict verdict on each file. */
#include "cli/input.h"
#include "cli/report.h"
#include "report/error_log.h"

#include <pgoref/support/report.h>
#include <pgoref/support/text.h>

typedef struct {
    pgoref_bytes file, format, dialect;
    bool valid;
    error_records errors;
} verdict;

#define MODEL_OWNER verdict
static const model_member verdict_members[] = {
    MODEL_MEMBER(file, model_bytes, REQUIRED),
    MODEL_MEMBER(format, model_bytes, OMIT_DEFAULT),
    MODEL_MEMBER(dialect, model_bytes, OMIT_DEFAULT),
    MODEL_MEMBER(valid, model_bool, REQUIRED),
    MODEL_LIST_MEMBER(errors, error_records_type, REQUIRED),
};
static DESCRIBE_OBJECT(verdict_type, verdict_members, MODEL_INDENTED);
#undef MODEL_OWNER
static DESCRIBE_LIST(verdicts_type, verdict_type, MODEL_INDENTED);

static const option_spec option_quiet = {"quiet", NULL, "print nothing for a valid file", 'q'};

static int check_file(const arguments *args, const char *path, pgoref_buffer *content,
                      verdict *result)
{
    pgoref_input input;
    error_log log = {.memory = args->memory};
    int code = read_profile(args, path, content, &input);
    if (option_value(args, &option_json)) {
        input.reporter = (pgoref_reporter){log_error, &log};
        if (code != EXIT_OK) {
            report(&input, (pgoref_error){0},
                   code == EXIT_FINDING ? "is larger than the limit of 1 GiB" : "cannot be read");
        }
    }
    if (code == EXIT_OK) {
        code = exit_code(pgoref_identify(&input));
    }
    if (code == EXIT_OK) {
        result->format = bytes_of(pgoref_format_name(input.format));
        result->dialect = bytes_of(pgoref_format_dialect(input.format, input.dialect));
        code = exit_code(pgoref_check(&input));
    }
    result->file = bytes_of(input.name);
    result->valid = code == EXIT_OK;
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
    int code = EXIT_OK;
    for (size_t i = 0; verdicts && i < args->operand_count; i++) {
        const verdict *v = &verdicts[i];
        code = worse_code(code, check_file(args, args->operands[i], &content, &verdicts[i]));
        if (v->valid && as_text) {
            put_printable(&out.buffer, v->file);
            put_format(&out.buffer, ": valid %.*s (%.*s)\n", QUOTED(v->format), QUOTED(v->dialect));
            pgoref_buffer_flush(&out.buffer); /* to keep its place among the errors */
        }
    }
    if (as_json && args->memory->status == PGOREF_OK) {
        json_write_document(&out.buffer, &verdicts_type,
                            &(model_list){verdicts, args->operand_count});
    }
    pgoref_buffer_free(&content);
    return close_output(&out, worse_code(code, exit_code(args->memory->status)));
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
