/* `pgoref merge`: merges profiles into a new file, or into a running total. */
#include "merge.h"

#include "cli/input.h"
#include "cli/lock.h"
#include "merge/fit.h"

#include <pgoref/merge.h>
#include <pgoref/support/report.h>
#include <pgoref/trace.h>

#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static const option_spec option_trace = {
    "trace", NULL, "print the time of each stage on standard error, as a PGO Trace table", 0};

typedef enum { STAGE_READ, STAGE_ADD, STAGE_FINISH, STAGE_SAVE, STAGES } stage;

typedef struct {
    const arguments *args;
    pgoref_merge *merge;
    pgoref_buffer content;
    misfit_filter filter;
    bool has_sums; /* of several inputs, or by a weight */
    bool has_wider_dialect, replaces_input;
    pgoref_trace *trace;
    double stage_start, spent[STAGES]; /* in ms */
} job;

static bool goes_to_terminal_unasked(const arguments *args)
{
    return !option_value(args, &option_output) && !option_value(args, &option_update) &&
           isatty(STDOUT_FILENO);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

/* A stage starts when the one before it ends. A failure of the trace is reported on printing. */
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

static void widen_result(job *j, const pgoref_input *input)
{
    if (input->dialect != j->args->settings.dialect && !j->has_wider_dialect) {
        j->has_wider_dialect = true;
        pgoref_merge_set_dialect(j->merge, input->dialect);
        report(input, (pgoref_error){.is_note = true},
               "is too large for %s, so the result is written for %s",
               pgoref_format_dialect(input->format, j->args->settings.dialect),
               pgoref_format_dialect(input->format, input->dialect));
    }
}

static int add_file(job *j, const merge_input *file)
{
    pgoref_input input;
    int code;
    if (file->is_output) {
        j->replaces_input = true;
        code = read_old_output(j->args, file->path, &j->content, &input);
    } else {
        code = read_profile(j->args, file->path, &j->content, &input);
    }
    if (code == EXIT_OK) {
        code = drop_misfits(j->args, &j->filter, &input, file->is_output);
    }
    end_stage(j, STAGE_READ);
    bool is_invalid = code == EXIT_FINDING && !j->filter.has_failed;
    if (code == EXIT_OK) {
        const pgoref_status status = pgoref_merge_add(j->merge, &input, file->weight);
        end_stage(j, STAGE_ADD);
        is_invalid = status == PGOREF_INVALID;
        code = exit_code(status);
    }
    if (code == EXIT_OK) {
        widen_result(j, &input);
    }
    if (!is_invalid || !option_value(j->args, &option_skip)) {
        return code;
    }
    if (file->is_output) {
        report(&input, (pgoref_error){.is_note = true},
               "is also the output, so it is neither skipped nor replaced");
        return code;
    }
    report(&input, (pgoref_error){.is_note = true}, "skipped");
    return EXIT_OK;
}

/* True for an empty --update file, such as `touch` makes. It starts a new total. */
static bool is_new_total(const job *j, const merge_input *file)
{
    struct stat info;
    return file->is_output && option_value(j->args, &option_update) &&
           stat(file->path, &info) == 0 && info.st_size == 0;
}

static int add_inputs(job *j, const pgoref_buffer *inputs)
{
    int code = EXIT_OK;
    for (size_t i = 0; code == EXIT_OK && i < BUFFER_COUNT(inputs, merge_input); i++) {
        const merge_input *file = &BUFFER_ITEMS(inputs, merge_input)[i];
        j->has_sums |= i > 0 || file->weight > 1;
        if (!is_new_total(j, file)) {
            code = add_file(j, file);
        }
    }
    pgoref_buffer_free(&j->content);
    return code;
}

/* A binary result goes to a terminal only if `-o -` asks for that. */
static int check_destination(const arguments *args, pgoref_bytes bytes)
{
    if (!goes_to_terminal_unasked(args)) {
        return EXIT_OK;
    }
    pgoref_input result = {.bytes = bytes};
    if (pgoref_identify(&result) == PGOREF_OK && !pgoref_format_is_text(result.format)) {
        return usage_error(args, "needs -o OUT, as the result is binary and this is a terminal");
    }
    return EXIT_OK;
}

/* For a result that must be examined before it is written. */
static int save_whole(job *j, pgoref_input result)
{
    pgoref_buffer file = {0};
    int code = exit_code(pgoref_merge_finish(j->merge, &file));
    result.bytes = buffer_bytes(&file);
    /* Sums can misfit where no input did, as by a counter that is too large. */
    if (code == EXIT_OK && j->filter.program && j->has_sums) {
        result.format = j->filter.format;
        pgoref_widen_dialect(&result);
        code = drop_misfits(j->args, &j->filter, &result, j->replaces_input);
    }
    end_stage(j, STAGE_FINISH);
    if (code == EXIT_OK) {
        code = check_destination(j->args, result.bytes);
    }
    if (code == EXIT_OK) {
        code = write_file(merge_output_path(j->args), result.bytes);
    }
    pgoref_buffer_free(&file);
    return code;
}

static int save_in_pieces(job *j)
{
    output out;
    int code = open_output(&out, merge_output_path(j->args));
    if (code != EXIT_OK) {
        return code;
    }
    code = exit_code(pgoref_merge_finish(j->merge, &out.buffer));
    end_stage(j, STAGE_FINISH);
    return close_output(&out, code);
}

static int save(job *j, pgoref_input result)
{
    int code;
    if ((j->filter.program && j->has_sums) || goes_to_terminal_unasked(j->args)) {
        code = save_whole(j, result);
    } else {
        code = save_in_pieces(j);
    }
    end_stage(j, STAGE_SAVE);
    return worse_code(code, print_trace(j));
}

int merge_files(const arguments *args, pgoref_input result, const pgoref_buffer *inputs)
{
    const char *path = merge_output_path(args);
    result.name = strcmp(path, "-") == 0 ? "standard output" : path;
    result.reporter.report = print_error; /* -q must not hide that the result lost something */
    job j = {.args = args,
             .merge = pgoref_merge_new(&result),
             .trace = pgoref_trace_new(),
             .stage_start = now()};
    int code = exit_code(j.merge && j.trace ? PGOREF_OK : PGOREF_NO_MEMORY);
    if (code == EXIT_OK) {
        pgoref_trace_enable(j.trace, option_value(args, &option_trace) != NULL);
        code = add_inputs(&j, inputs);
    }
    if (code == EXIT_OK) {
        code = save(&j, result);
    }
    free_misfit_filter(&j.filter);
    pgoref_trace_free(j.trace);
    pgoref_merge_free(j.merge);
    return code;
}

static int find_and_merge(const arguments *args)
{
    pgoref_buffer inputs = {0};
    int code = find_merge_inputs(args, &inputs);
    if (code == EXIT_OK) {
        code = merge_files(args, args->settings, &inputs);
    }
    pgoref_buffer_free(&inputs);
    return code;
}

/* Locks first, so that the total cannot be replaced while each input is compared with it. */
static int update(const arguments *args, const char *total)
{
    struct stat info;
    if (strcmp(total, "-") == 0 || (stat(total, &info) == 0 && !S_ISREG(info.st_mode))) {
        return usage_error(args, "--update is \"%s\", must be a regular file", total);
    }
    file_lock lock;
    if (lock_file(total, &lock) != EXIT_OK) {
        return EXIT_ERROR;
    }
    const int code = find_and_merge(args);
    unlock_file(&lock);
    return code;
}

static int run(const arguments *args)
{
    const char *total = option_value(args, &option_update);
    if (args->operand_count == 0 && !option_value(args, &option_list) &&
        !option_value(args, &option_weight)) {
        return usage_error(args, "needs something to merge");
    }
    if (total && option_value(args, &option_output)) {
        return usage_error(args, "takes -o or --update, but not both");
    }
    return total ? update(args, total) : find_and_merge(args);
}

const command merge_command = {
    .name = "merge",
    .usage = "[OPTION...] FILE|DIR... [-o OUT]",
    .summary = "Merge profiles of one format; one input is normalised.",
    .details =
        "The order of the inputs does not matter. A file counts once, however often it is given.\n"
        "Any loss, as from saturation, is noted. -o replaces OUT; --update adds to it.\n"
        "Without either, the result goes to standard output.\n\n"
        "Examples:\n"
        "  pgoref merge app.ap rerun.ap -o all.ap\n"
        "  pgoref merge -q *.fdata > all.fdata\n"
        "  pgoref merge --skip-invalid runs --weight 3,app.ap -o all.ap\n"
        "  pgoref merge rerun.ap --update all.ap\n",
    .options =
        (const option_spec *const[]){
            &option_output, &option_update, &option_list, &option_weight, &option_skip,
            &option_no_notes, &option_trace, &option_salvage, &option_tables, &option_format,
            &option_dialect, &option_abc, &option_program, &option_mapping,
            &option_filters[PGOREF_FILTER_FLAGS], &option_filters[PGOREF_FILTER_PATTERN],
            &option_filters[PGOREF_FILTER_EXCLUDE], NULL},
    .most_operands = SIZE_MAX,
    .takes_any_dialect = true,
    .run = run,
};
