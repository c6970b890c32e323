/* Asks the library what each subcommand must give for its arguments. */
#include "session.h"

#include "../../tools/cli/folders.h"

#include <pgoref/diff.h>
#include <pgoref/merge.h>
#include <pgoref/support/report.h>

typedef struct {
    trial *t;
    const session *session;
    const arguments *args;
    forecast result;
    pgoref_input inputs[MOST_FILES]; /* of the operands */
} forecaster;

static bool is_standard_output(const char *path)
{
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

/* False unless each of the first `count` operands is a file that can be read. */
static bool read_operands(forecaster *f, size_t count)
{
    const arguments *args = f->args;
    pgoref_bytes standard_input = session_file(f->session, "-");
    for (size_t i = 0; i < count && i < MOST_FILES; i++) {
        pgoref_input *input = &f->inputs[i];
        *input = args->settings;
        input->reporter.report = NULL;
        input->name = args->operands[i];
        input->bytes = get_file(input->name, &f->t->memory);
        if (strcmp(input->name, "-") == 0) {
            input->bytes = standard_input;
            standard_input = bytes_of("");
        }
        if (!input->bytes.data) {
            return false;
        }
        if (args->command->takes_any_dialect && !given(args, "dialect")) {
            pgoref_widen_dialect(input);
        }
    }
    return count <= MOST_FILES;
}

static void expect_output(forecaster *f, pgoref_status status, pgoref_buffer *output)
{
    f->result.code = exit_code(status);
    const pgoref_bytes data = keep(f->t, output);
    if (status == PGOREF_OK) {
        f->result.data = data;
    }
}

/* ---- The subcommands ---- */

static void forecast_check(forecaster *f)
{
    f->result.code = EXIT_OK;
    for (size_t i = 0; i < f->args->operand_count; i++) {
        f->result.code = worse_code(f->result.code, exit_code(pgoref_check(&f->inputs[i])));
    }
}

static void forecast_decode(forecaster *f)
{
    if (!given(f->args, "to") && !given(f->args, "salvage")) {
        pgoref_buffer json = {0};
        f->inputs[0].strict = given(f->args, "strict");
        expect_output(f, pgoref_decode(&f->inputs[0], &json), &json);
    }
}

static void forecast_encode(forecaster *f)
{
    pgoref_buffer file = {0};
    expect_output(f, pgoref_encode(&f->inputs[0], &file), &file);
}

static void forecast_patch(forecaster *f)
{
    const arguments *args = f->args;
    const char **edits = ARENA_NEW(&f->t->memory, const char *, args->option_count);
    size_t count = 0;
    for (const given_option *o = args->options; o < args->options + args->option_count; o++) {
        if (o->spec->value && o->spec != &option_output && o->spec != &option_format &&
            o->spec != &option_dialect) {
            edits[count++] =
                (const char *)arena_format(&f->t->memory, "%s %s", o->spec->name, o->value).data;
        }
    }
    pgoref_buffer file = {0};
    const bool reseals = !given(args, "no-reseal");
    expect_output(f, pgoref_patch(&f->inputs[0], edits, count, reseals, &file), &file);
}

static void forecast_gen(forecaster *f)
{
    const char *rule = given(f->args, "break");
    f->result.writes_many_files = given(f->args, "count") || (rule && strcmp(rule, "all") == 0);
    if (!f->result.writes_many_files && !given(f->args, "abc")) {
        f->result.judge = (pgoref_input){.format = format_or_default(f->args, rule),
                                         .dialect = f->args->settings.dialect};
        f->result.rule = rule ? pgoref_rule_named(rule) : NULL;
    }
}

/* True if the inputs are just the operands, each once. */
static bool is_plain_merge(const forecaster *f)
{
    const arguments *args = f->args;
    if (given(args, "list") || given(args, "weight") || given(args, "update") ||
        given(args, "skip-invalid") || given(args, "salvage") || given(args, "program") ||
        args->operand_count == 0) {
        return false;
    }
    for (size_t i = 0; i < args->operand_count; i++) {
        for (size_t k = 0; k < i; k++) {
            if (is_same_file(identify_file(args->operands[i], 0),
                             identify_file(args->operands[k], 0))) {
                return false;
            }
        }
    }
    return true;
}

/* Frees the merge. */
static void expect_merged(forecaster *f, pgoref_merge *merge, pgoref_status status)
{
    pgoref_buffer file = {0};
    if (status == PGOREF_OK) {
        status = pgoref_merge_finish(merge, &file);
    }
    pgoref_merge_free(merge);
    expect_output(f, status, &file);
}

static void forecast_merge(forecaster *f)
{
    if (!is_plain_merge(f)) {
        return;
    }
    pgoref_input result = f->args->settings;
    result.reporter.report = NULL;
    pgoref_merge *merge = pgoref_merge_new(&result);
    pgoref_status status = PGOREF_OK;
    for (size_t i = 0; status == PGOREF_OK && i < f->args->operand_count; i++) {
        status = pgoref_merge_add(merge, &f->inputs[i], 1);
        if (f->inputs[i].dialect != result.dialect) {
            pgoref_merge_set_dialect(merge, f->inputs[i].dialect);
        }
    }
    expect_merged(f, merge, status);
}

/* Each operand counts, unless it is empty. One that has a comma, or is a stream, is not forecast.
 */
static void forecast_merge_fdata(forecaster *f)
{
    if (given(f->args, "version")) {
        f->result.output = NULL;
        return;
    }
    for (size_t i = 0; i < f->args->operand_count; i++) {
        const char *path = f->args->operands[i];
        if (strchr(path, ',') || strcmp(path, "-") == 0 || strstr(path, "dev")) {
            return;
        }
    }
    pgoref_merge *merge = pgoref_merge_new(&(pgoref_input){.format = pgoref_format_named("fdata")});
    pgoref_status status = PGOREF_OK;
    for (size_t i = 0; status == PGOREF_OK && i < f->args->operand_count; i++) {
        if (f->inputs[i].bytes.size > 0) {
            status = pgoref_merge_add(merge, &f->inputs[i], 1);
        }
    }
    expect_merged(f, merge, status);
}

static void forecast_show(forecaster *f)
{
    /* Valid content can still be refused, as when its tables conflict. */
    pgoref_input *input = &f->inputs[0];
    if (pgoref_read_content(input, &f->t->memory, &(void *){NULL}) == PGOREF_INVALID &&
        !has_filter(f->args)) {
        f->result.code = EXIT_FINDING;
    }
}

static void note_difference(void *context, const pgoref_change *change)
{
    (void)change;
    *(int *)context = EXIT_FINDING;
}

static void forecast_diff(forecaster *f)
{
    pgoref_reader *readers[2] = {NULL};
    pgoref_status status = pgoref_reader_open(&f->inputs[0], &readers[0]);
    if (status == PGOREF_OK) {
        status = pgoref_reader_open(&f->inputs[1], &readers[1]);
    }
    int code = EXIT_OK;
    if (status == PGOREF_OK) {
        status = pgoref_diff(readers[0], readers[1], note_difference, &code, &(double){0});
    }
    f->result.code = worse_code(code, exit_code(status));
    pgoref_reader_close(readers[0]);
    pgoref_reader_close(readers[1]);
}

static void forecast_match(forecaster *f)
{
    const arguments *args = f->args;
    if (given(args, "program") || args->operand_count == 1 || strcmp(args->operands[1], "-") == 0) {
        return;
    }
    pgoref_reader *reader = NULL;
    const pgoref_status status = pgoref_reader_open(&f->inputs[0], &reader);
    f->result.code = status == PGOREF_OK ? EXIT_FINDING : exit_code(status);
    for (size_t i = 1; status == PGOREF_OK && i < args->operand_count; i++) {
        if (pgoref_reader_may_have_data(reader, bytes_of(args->operands[i]))) {
            f->result.code = EXIT_OK;
        }
    }
    pgoref_reader_close(reader);
}

/* The result is no larger than the file, and breaks the same rule. */
static void forecast_shrink(forecaster *f)
{
    pgoref_input *input = &f->inputs[0];
    if (given(f->args, "merge") || given(f->args, "encoder") ||
        pgoref_identify(input) != PGOREF_OK) {
        return;
    }
    f->result.judge = (pgoref_input){.format = input->format, .dialect = input->dialect};
    f->result.largest_output = input->bytes.size;
    first_error fault = {0};
    input->reporter = keep_first_error(&fault);
    pgoref_check(input);
    f->result.rule = fault.error.rule;
    pgoref_buffer_free(&fault.line);
}

static void forecast_conform(forecaster *f)
{
    static const char *const reports[] = {"junit", "html", "write-failures"};
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(reports); i++) {
        const char *path = given(f->args, reports[i]);
        count += path != NULL;
        f->result.prints_json &= !(path && is_standard_output(path));
    }
    f->result.prints_results =
        f->result.prints_json && !given(f->args, "list") && !given(f->args, "fuzz");
    f->result.writes_many_files = true;
    f->result.writes_markup = count > 0 && !given(f->args, "keep");
    f->result.writes_in_steps = count > 1 || given(f->args, "keep");
    f->result.mutates = given(f->args, "fuzz");
}

static void forecast_corpus(forecaster *f)
{
    f->result.writes_many_files = !given(f->args, "check");
    f->result.output = NULL;
}

forecast make_forecast(trial *t, const session *s, const arguments *args)
{
    static const struct {
        const char *name;
        void (*make)(forecaster *f);
    } makers[] = {{"check", forecast_check},   {"explain", forecast_check},
                  {"decode", forecast_decode}, {"encode", forecast_encode},
                  {"patch", forecast_patch},   {"gen", forecast_gen},
                  {"merge", forecast_merge},   {"show", forecast_show},
                  {"diff", forecast_diff},     {"match", forecast_match},
                  {"shrink", forecast_shrink}, {"conform", forecast_conform},
                  {"corpus", forecast_corpus}, {"merge-fdata", forecast_merge_fdata}};
    const char *output = given(args, "update") ? given(args, "update") : given(args, "output");
    if (output) { /* a word of a response file is freed when the command returns */
        output = (const char *)arena_copy(&t->memory, bytes_of(output)).data;
    }
    forecaster f = {t, s, args,
                    .result = {.code = ANY_CODE,
                               .output = output && !is_standard_output(output) ? output : "-",
                               .prints_json = given(args, "json"),
                               .writes_many_files = given(args, "merge")}};
    const char *name = args->command->name;
    if (read_operands(&f, strcmp(name, "match") == 0 ? 1 : args->operand_count)) {
        for (size_t i = 0; i < COUNT_OF(makers); i++) {
            if (strcmp(makers[i].name, name) == 0) {
                makers[i].make(&f);
            }
        }
    } else if (strcmp(name, "check") == 0 && args->operand_count <= MOST_FILES) {
        f.result.code = EXIT_ERROR;
    }
    return f.result;
}
