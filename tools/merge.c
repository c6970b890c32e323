#include "cli/files.h"

#include "support/names.h"
#include "support/number.h"
#include "support/report.h"
#include "support/text.h"

#include <pgoref/merge.h>
#include <pgoref/trace.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>

static const option_spec option_list = {
    "list", "FILE", "also merge the paths in this file, one on each line; repeatable", 0};
static const option_spec option_weight = {
    "weight", "N,PATH", "also merge this file or folder, its counts multiplied by N; repeatable",
    0};
static const option_spec option_skip = {
    "skip-invalid", NULL, "leave out invalid inputs, and list them, instead of stopping", 0};
static const option_spec option_trace = {
    "trace", NULL, "print the time of each stage on standard error, as a PGO Trace table", 0};

typedef enum { STAGE_READ, STAGE_ADD, STAGE_FINISH, STAGE_SAVE, STAGES } stage;

typedef struct {
    const arguments *args;
    pgoref_merge *merge;
    pgoref_buffer content;
    uint64_t weight;
    names seen;             /* devices and inodes */
    struct stat old_output; /* zeros if there is none */
    pgoref_trace *trace;
    double stage_start, spent[STAGES]; /* in ms */
} job;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

/* A stage runs from the end of the one before. A failure of the recorder shows when it prints. */
static void end_stage(job *j, stage ended)
{
    static const char *const stage_names[STAGES] = {"read", "add", "finish", "save"};
    const double ms = now() - j->stage_start;
    j->stage_start += ms;
    j->spent[ended] += ms;
    pgoref_trace_set_method(j->trace, ended, bytes_of(stage_names[ended]), 0, false);
    pgoref_trace_add_time(j->trace, ended, (float)ms);
}

static int print_trace(const job *j)
{
    pgoref_trace_set_footer(j->trace, PGOREF_TRACE_MERGE_BEFORE_SAVE,
                            (float)j->spent[STAGE_FINISH]);
    pgoref_trace_set_footer(j->trace, PGOREF_TRACE_MERGE_WITH_EXIST_AP, (float)j->spent[STAGE_ADD]);
    pgoref_trace_set_footer(j->trace, PGOREF_TRACE_SAVE_AND_RENAME, (float)j->spent[STAGE_SAVE]);
    pgoref_buffer table = {0};
    const pgoref_status status = pgoref_trace_print(j->trace, NULL, &table);
    fputs(buffer_string(&table), stderr);
    pgoref_buffer_free(&table);
    return exit_code(status);
}

static void note(const job *j, const char *path, const char *message)
{
    report(&j->args->settings, (pgoref_error){.file = input_name(path), .is_note = true}, "%s",
           message);
}

static int add_file(void *context, const char *path, bool is_in_folder)
{
    job *j = context;
    struct stat facts;
    if (strcmp(path, "-") != 0 && stat(path, &facts) == 0 && S_ISREG(facts.st_mode)) {
        const uint64_t identity[] = {facts.st_dev, facts.st_ino};
        const uint32_t known = names_count(&j->seen);
        if (is_in_folder && facts.st_dev == j->old_output.st_dev &&
            facts.st_ino == j->old_output.st_ino) {
            note(j, path, "is the output, and counts as an input too, since it is in the folder");
        }
        if (names_add(&j->seen, BYTES_OF_VALUE(identity)) < known) {
            note(j, path, "given again, and counted once; --weight counts a file more often");
            return EXIT_FINE;
        }
    }
    pgoref_input input;
    int code = exit_code(j->seen.status);
    code = code != EXIT_FINE ? code : read_profile(j->args, path, &j->content, &input);
    end_stage(j, STAGE_READ);
    bool is_invalid = code == EXIT_FINDING;
    if (code == EXIT_FINE) {
        const pgoref_status status = pgoref_merge_add(j->merge, &input, j->weight);
        end_stage(j, STAGE_ADD);
        is_invalid = status == PGOREF_INVALID;
        code = exit_code(status);
    }
    if (is_invalid && option_value(j->args, &option_skip)) {
        note(j, path, "skipped");
        return EXIT_FINE;
    }
    return code;
}

static int add_weighted(job *j, const char *value)
{
    pgoref_bytes path = bytes_of(value);
    const pgoref_bytes number = bytes_take_until(&path, ',');
    if (parse_integer(number, 0, UINT64_MAX, &j->weight) != NUMBER_OK || j->weight == 0 ||
        path.size == 0) {
        return usage_error(
            j->args, "--weight is \"%s\", must be a whole number from 1 up, a comma and a path",
            value);
    }
    return visit_files((const char *)path.data, add_file, j);
}

static int add_listed(job *j, const char *list_path)
{
    pgoref_bytes rest;
    int code = read_list(list_path, j->args->memory, &rest);
    for (pgoref_bytes line; code == EXIT_FINE && next_list_item(&rest, &line);) {
        const char *path = (const char *)arena_copy(j->args->memory, line).data;
        code = exit_code(j->args->memory->status);
        code = code != EXIT_FINE ? code : visit_files(path, add_file, j);
    }
    return code;
}

/* Weighted inputs come first, so that one in a folder that is also given keeps its weight. */
static int add_inputs(job *j)
{
    const arguments *args = j->args;
    int code = EXIT_FINE;
    const char *value = NULL;
    for (size_t at = 0;
         code == EXIT_FINE && (value = next_option_value(args, &option_weight, &at));) {
        code = add_weighted(j, value);
    }
    j->weight = 1;
    for (size_t i = 0; code == EXIT_FINE && i < args->operand_count; i++) {
        code = visit_files(args->operands[i], add_file, j);
    }
    for (size_t at = 0;
         code == EXIT_FINE && (value = next_option_value(args, &option_list, &at));) {
        code = add_listed(j, value);
    }
    return code;
}

static int run(const arguments *args)
{
    if (args->operand_count == 0 && !option_value(args, &option_list) &&
        !option_value(args, &option_weight)) {
        return usage_error(args, "needs something to merge");
    }
    pgoref_input result = args->settings;
    result.name = option_value(args, &option_output);
    job j = {.args = args,
             .merge = pgoref_merge_new(&result),
             .trace = pgoref_trace_new(),
             .stage_start = now()};
    stat(result.name, &j.old_output);
    int code = exit_code(j.merge && j.trace ? PGOREF_OK : PGOREF_NO_MEMORY);
    if (code == EXIT_FINE) {
        pgoref_trace_enable(j.trace, option_value(args, &option_trace) != NULL);
        code = add_inputs(&j);
    }
    pgoref_buffer_free(&j.content);
    if (code == EXIT_FINE) {
        pgoref_buffer file = {0};
        const pgoref_status status = pgoref_merge_finish(j.merge, &file);
        end_stage(&j, STAGE_FINISH);
        code = deliver(args, status, &file);
        end_stage(&j, STAGE_SAVE);
        code = worse(code, print_trace(&j));
    }
    pgoref_trace_free(j.trace);
    pgoref_merge_free(j.merge);
    names_free(&j.seen);
    return code;
}

const command merge_command = {
    .name = "merge",
    .usage = "[OPTION...] FILE|DIR... -o OUT",
    .summary = "Merge profiles of one format; one input is normalised.",
    .details = "The order of the inputs does not matter, and the output may be one of them. A file "
               "counts\n"
               "once, however often it is given. Whatever is lost, as to saturation, is noted.\n\n"
               "Examples:\n"
               "  pgoref merge app.ap rerun.ap -o all.ap\n"
               "  pgoref merge --skip-invalid runs --weight 3,app.ap -o all.ap\n",
    .options = (const option_spec *const[]){&option_output, &option_list, &option_weight,
                                            &option_skip, &option_trace, &option_salvage,
                                            &option_format, &option_dialect, &option_abc,
                                            &option_filters[PGOREF_FILTER_FLAGS],
                                            &option_filters[PGOREF_FILTER_PATTERN], NULL},
    .most_operands = SIZE_MAX,
    .needs_output = true,
    .run = run,
};
