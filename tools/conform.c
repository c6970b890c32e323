/* `pgoref conform`: runs the suite against a command, and writes the reports. */
#include "cli/folders.h"
#include "conform/fuzz.h"
#include "conform/shell.h"
#include "conform/suite.h"

#include <pgoref/support/report.h>
#include <pgoref/support/text.h>

#include <unistd.h>

static const option_spec option_write_known = {"write-failures", "FILE",
                                               "write such a list from this run", 0};
static const option_spec option_junit = {"junit", "FILE", "also write JUnit XML", 0};
static const option_spec option_html = {"html", "FILE", "also write one self-contained page", 0};
static const option_spec option_beside = {
    "beside", "REPORT", "put a --json report beside this run on that page; repeatable", 0};
static const option_spec option_name = {"name", "TEXT", "what reports call the implementation", 0};
static const option_spec option_verbose = {"verbose", NULL,
                                           "show every failure, and every rule's sum", 'v'};

static const option_spec option_list = {"list", NULL,
                                        "print the chosen cases' IDs, and run nothing", 0};

static void put_failure_list(pgoref_buffer *out, const results *columns, size_t count)
{
    (void)count;
    put_known_failures(out, columns);
}

static void put_junit(pgoref_buffer *out, const results *columns, size_t count)
{
    (void)count;
    put_junit_report(out, columns);
}

static verbosity chosen_verbosity(const arguments *args)
{
    if (option_value(args, &option_verbose)) {
        return EVERY_FAILURE;
    }
    const bool is_narrow = option_value(args, &option_rule) || option_value(args, &option_case);
    return is_narrow ? FEW_PER_FAMILY : FEW_PER_RULE;
}

static int write_reports(const arguments *args, const results *columns, size_t count)
{
    static const struct {
        const option_spec *option;
        void (*put)(pgoref_buffer *out, const results *columns, size_t count);
    } reports[] = {{&option_write_known, put_failure_list},
                   {&option_junit, put_junit},
                   {&option_html, put_html_report}};
    int code = EXIT_OK;
    output out;
    for (size_t i = 0; i < COUNT_OF(reports); i++) {
        const char *path = option_value(args, reports[i].option);
        if (!path) {
            continue;
        }
        if (open_output(&out, path) != EXIT_OK) {
            code = EXIT_ERROR;
            continue;
        }
        reports[i].put(&out.buffer, columns, count);
        code = worse_code(code, close_output(&out, EXIT_OK));
    }
    open_report(args, &out);
    if (option_value(args, &option_json)) {
        json_write_document(&out.buffer, &results_type, columns);
    } else {
        put_text_report(&out, columns, chosen_verbosity(args));
    }
    if (columns->total.failed + columns->total.unexpected_passes > 0) {
        code = worse_code(code, EXIT_FINDING);
    }
    return close_output(&out, code);
}

/* Reads each --beside report into the next free column. */
static int read_other_results(const arguments *args, results *columns, size_t *count)
{
    const char *path = NULL;
    for (size_t at = 0; (path = next_option_value(args, &option_beside, &at));) {
        if (read_results(args, path, &columns[(*count)++]) != EXIT_OK) {
            return EXIT_ERROR;
        }
    }
    return EXIT_OK;
}

/* Returns the first of these options that was given, or NULL. The list ends in NULL. */
static const option_spec *first_given(const arguments *args, const option_spec *const *specs)
{
    while (*specs && !option_value(args, *specs)) {
        specs++;
    }
    return *specs;
}

/* True if a run of only some cases would overwrite the known failures of the other cases. */
static bool replaces_known_failures(const arguments *args)
{
    const char *known = option_value(args, &option_known);
    const char *written = option_value(args, &option_write_known);
    return known && written && strcmp(written, "-") != 0 &&
           is_same_file(identify_file(known, STDIN_FILENO), identify_file(written, STDOUT_FILENO));
}

static int check_options(const arguments *args)
{
    static const option_spec *const partial[] = {
        &option_case, &option_rule, &option_skip_case, &option_rerun, &option_fail_fast, NULL};
    const option_spec *given = first_given(args, partial);
    /* A run of only some cases would lose the known failures of the other cases. */
    if (given && replaces_known_failures(args)) {
        return usage_error(
            args, "with --%s, --write-failures must not replace the list of known failures",
            given->name);
    }
    static const option_spec *const not_for_fuzzing[] = {
        &option_generated, &option_known, &option_write_known, &option_rerun, &option_list,
        &option_junit,     &option_html,  &option_name,        &option_keep,  NULL};
    given = first_given(args, not_for_fuzzing);
    if (given && option_value(args, &option_fuzz)) {
        return usage_error(args, "--fuzz does not take --%s", given->name);
    }
    if (option_value(args, &option_save) && !option_value(args, &option_fuzz)) {
        return usage_error(args, "--save needs --fuzz");
    }
    if (option_value(args, &option_beside) && !option_value(args, &option_html)) {
        return usage_error(args, "--beside needs --html");
    }
    return EXIT_OK;
}

static void note_if_given_no_file(const arguments *args)
{
    if (!has_placeholder(args->program, "{}") && !option_value(args, &option_persistent)) {
        report(&args->settings, (pgoref_error){.is_note = true},
               "the command has no {}, so it was given no file");
    }
}

static int run_and_report(const selection *chosen)
{
    const arguments *args = chosen->args;
    const char *name = option_value(args, &option_name);
    results *columns = ARENA_NEW(args->memory, results, args->option_count + 1);
    size_t count = 1;
    if (!columns) {
        return exit_code(PGOREF_NO_MEMORY);
    }
    if (read_other_results(args, columns, &count) != EXIT_OK) {
        return EXIT_ERROR;
    }
    const int code = run_suite(chosen, columns);
    if (code == EXIT_ERROR) {
        return code;
    }
    note_if_given_no_file(args);
    pgoref_buffer command_line = {0};
    put_shell_words(&command_line, args->program);
    columns->name = arena_keep(args->memory, &command_line);
    if (name) {
        columns->name = bytes_of(name);
    }
    sum_results(columns, chosen->protocol->format, args->memory);
    if (args->memory->status != PGOREF_OK) {
        return exit_code(args->memory->status);
    }
    return worse_code(code, write_reports(args, columns, count));
}

static int run_conform(const arguments *args)
{
    const pgoref_format *format = format_or_default(args, option_value(args, &option_rule));
    test_protocol protocol;
    if (check_options(args) != EXIT_OK || read_protocol(args, format, &protocol) != EXIT_OK) {
        return EXIT_ERROR;
    }
    selection chosen = {.args = args, .protocol = &protocol};
    int code = choose_cases(&chosen);
    if (code == EXIT_OK && option_value(args, &option_list)) {
        code = list_cases(&chosen);
    } else if (code == EXIT_OK && option_value(args, &option_fuzz)) {
        note_if_given_no_file(args);
        code = run_fuzzer(&chosen);
    } else if (code == EXIT_OK) {
        code = run_and_report(&chosen);
    }
    free_selection(&chosen);
    return code;
}

const command conform_command = {
    .name = "conform",
    .usage = "[OPTION...] -- COMMAND {}",
    .summary = "Test another reader, writer or merger, rule by rule.",
    .details =
        "COMMAND is run for each case, without a shell; {} is the case's file. It exits 0 to "
        "accept\n"
        "and prints the JSON, or writes it to {out} if that is given. It exits 1 to reject, and "
        "may\n"
        "name the rule. Anything else is a failure. spec/conformance.md has the protocol.\n"
        "The cases are those of ap in ohos6, unless --format or --dialect choose others. COMMAND "
        "is\n"
        "not told which, so give it its own options.\n"
        "With --persistent, COMMAND has no {}. For each case it reads a line with the output path "
        "and\n"
        "the input files, separated by tabs, and prints a line with its status and any rule.\n"
        "--fuzz shrinks each distinct disagreement, and saves it as a recipe for --corpus.\n\n"
        "Examples:\n"
        "  pgoref conform -- pgoref decode --format ap {}\n"
        "  pgoref conform --format fdata -- pgoref decode --strict --format fdata {}\n"
        "  pgoref conform --verdict-only --level lenient -- pgoref check {}\n"
        "  pgoref conform --encoder --format art --generated 50 -- pgoref encode {} -o {out}\n"
        "  pgoref conform --list --rule AP-MAGIC\n"
        "  pgoref conform --fuzz 1 --seed 7 -- pgoref decode --format ap {}\n",
    .options =
        (const option_spec *const[]){&option_format,       &option_dialect,      &option_level,
                                     &option_verdict_only, &option_require_rule, &option_persistent,
                                     &option_encoder,      &option_merger,       &option_form,
                                     &option_generated,    &option_seed,         &option_case,
                                     &option_rule,         &option_skip_case,    &option_rerun,
                                     &option_list,         &option_fail_fast,    &option_known,
                                     &option_write_known,  &option_fuzz,         &option_save,
                                     &option_jobs,         &option_timeout,      &option_memory,
                                     &option_verbose,      &option_json,         &option_junit,
                                     &option_html,         &option_beside,       &option_name,
                                     &option_keep,         &option_corpus,       NULL},
    .runs_a_program = true,
    .needs_no_program = &option_list,
    .run = run_conform,
};
