/* The fuzzer first searches for its whole time. Then it shrinks and saves the first case of each
 * distinct disagreement. */
#include "fuzz.h"

#include "shrinker.h"
#include "suite.h"

#include <pgoref/support/number.h>
#include <pgoref/support/text.h>

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

const option_spec option_fuzz = {"fuzz", "SECONDS",
                                 "compare COMMAND with pgoref on mutated cases, for this long", 0};
const option_spec option_save = {"save", "DIR",
                                 "the corpus for what --fuzz finds; fuzz-findings by default", 0};

enum { LEAST_SHRINK_MILLISECONDS = 30000 };

typedef struct finding {
    pgoref_bytes id, recipe, rule, subject, detail;
    uint32_t failure;
    uint64_t count, size;
    bool repeats;  /* it failed in the same way when it was run again */
    size_t number; /* of the first mutant that showed it */
    behaviour seen;
    file_set files;
} finding;

typedef struct {
    const arguments *args;
    const test_protocol *protocol;
    const char *folder;
    launcher launcher;
    mutant_source source;
    uint64_t milliseconds, deadline;
    uint64_t runs, valid_runs;
    names findings; /* a finding for each name */
} fuzzer;

typedef struct {
    test_case test;
    file_set files;
} mutant;

/* ---- Searching ---- */

static int prepare(void *context, size_t number, run *current)
{
    fuzzer *f = context;
    mutant *next = ARENA_NEW(&current->memory, mutant, 1);
    if (!next) {
        return exit_code(PGOREF_NO_MEMORY);
    }
    const pgoref_status status =
        make_mutant(&f->source, number, &current->memory, &next->files, &next->test);
    if (status != PGOREF_OK) {
        return exit_code(status);
    }
    next->test.id = (const char *)arena_format(&current->memory, "mutant-%zu", number).data;
    current->item = next;
    return begin_trial(f->protocol, &next->test, f->launcher.folder, current);
}

/* Two disagreements are distinct if their names differ. */
static void put_name(pgoref_buffer *name, const behaviour *seen)
{
    put_text(name, model_word_for(&failure_type, &(uint32_t){seen->failure}));
    if (seen->rule) {
        put_format(name, " %s", seen->rule->id);
    }
    if (seen->subject[0]) {
        put_format(name, " %s", seen->subject);
    }
}

static pgoref_status note_finding(fuzzer *f, size_t number, const mutant *m, const behaviour *seen,
                                  pgoref_bytes detail)
{
    arena *memory = f->args->memory;
    pgoref_buffer name = {0};
    put_name(&name, seen);
    finding *found = NULL;
    if (name.status == PGOREF_OK) {
        found = NAMES_VALUE(&f->findings, finding, names_add(&f->findings, buffer_bytes(&name)));
    }
    pgoref_buffer_free(&name);
    if (!found) {
        return PGOREF_NO_MEMORY;
    }
    /* Runs end in any order, so the lowest number wins. */
    if (found->count++ == 0 || number < found->number) {
        found->number = number;
        found->seen = *seen;
        found->detail = arena_copy(memory, detail);
        found->files.count = m->files.count;
        for (size_t i = 0; i < m->files.count; i++) {
            found->files.files[i] = arena_copy(memory, m->files.files[i]);
        }
    }
    return memory->status;
}

static int finish(void *context, size_t number, run *finished)
{
    fuzzer *f = context;
    const mutant *m = finished->item;
    behaviour seen;
    pgoref_buffer detail = {0};
    pgoref_status status = observe_behaviour(f->protocol, &m->test, finished, &seen, &detail);
    if (status == PGOREF_OK && seen.failure != NO_FAILURE) {
        status = note_finding(f, number, m, &seen, buffer_bytes(&detail));
        f->launcher.is_stopping |= option_value(f->args, &option_fail_fast) != NULL;
    }
    pgoref_buffer_free(&detail);
    remove_files_of(finished);
    f->runs++;
    f->valid_runs += !m->test.rule;
    f->launcher.is_stopping |= now_in_milliseconds() >= f->deadline;
    if (f->runs % 16 == 1) {
        show_progress("%" PRIu64 " runs, %u disagreements", f->runs, names_count(&f->findings));
    }
    return exit_code(status);
}

/* ---- Shrinking and saving ---- */

static int save_finding(const fuzzer *f, finding *found, const pgoref_bytes *files, size_t count)
{
    arena *memory = f->args->memory;
    test_case test;
    const pgoref_status status = derive_case(f->protocol, files, count, memory, &test);
    if (status != PGOREF_OK) {
        return exit_code(status);
    }
    pgoref_buffer text = {0};
    put_name(&text, &found->seen);
    const char *name = (const char *)arena_keep(memory, &text).data;
    test.shows =
        (const char *)arena_format(memory, "Fuzzing with seed %" PRIu64 " found this failure: %s.",
                                   f->source.seed, name)
            .data;
    const int code = save_recipe(f->protocol, &test, name, f->folder, memory, &found->recipe);
    found->id = bytes_of(test.id);
    found->failure = found->seen.failure;
    found->rule = bytes_of(test.rule ? test.rule->id : "");
    found->subject = arena_copy(memory, bytes_of(found->seen.subject));
    found->size = total_size(files, count);
    return worse_code(code, exit_code(memory->status));
}

/* After an error or a signal nothing more is run, but each finding is still saved. */
static int shrink_and_save(fuzzer *f, finding *found, uint64_t deadline, int code)
{
    shrinker s = {.protocol = f->protocol,
                  .launcher = &f->launcher,
                  .keeps_subject = true,
                  .check_case = check_recipe,
                  .deadline = deadline};
    if (code == EXIT_OK && shrink_files(&s, found->files.files, found->files.count) == EXIT_ERROR) {
        code = EXIT_ERROR;
    }
    found->repeats = s.wanted.failure == found->seen.failure &&
                     strcmp(s.wanted.subject, found->seen.subject) == 0;
    if (found->repeats) {
        found->detail = arena_copy(f->args->memory, buffer_bytes(&s.detail));
        code = worse_code(code, save_finding(f, found, s.files, s.count));
    } else {
        code = worse_code(code, save_finding(f, found, found->files.files, found->files.count));
    }
    free_shrinker(&s);
    return code;
}

static int compare_findings(const void *a, const void *b)
{
    return COMPARE(((const finding *)a)->number, ((const finding *)b)->number);
}

static int search_and_save(fuzzer *f)
{
    f->deadline = now_in_milliseconds() + f->milliseconds;
    int code = launch_trials(&f->launcher, f->protocol, SIZE_MAX, (run_steps){prepare, finish, f});
    /* A command that never replies has not disagreed with anything. */
    if (f->launcher.is_persistent && !f->launcher.has_replied) {
        return EXIT_ERROR;
    }
    buffer_sort(&f->findings.values, sizeof(finding), compare_findings);
    const size_t count = BUFFER_COUNT(&f->findings.values, finding);
    const uint64_t end =
        now_in_milliseconds() + max_size((size_t)f->milliseconds, LEAST_SHRINK_MILLISECONDS);
    for (size_t i = 0; i < count && f->args->memory->status == PGOREF_OK; i++) {
        const uint64_t now = now_in_milliseconds();
        const uint64_t share = now < end ? (end - now) / (count - i) : 0;
        code =
            shrink_and_save(f, &BUFFER_ITEMS(&f->findings.values, finding)[i], now + share, code);
    }
    return code;
}

/* ---- The report ---- */

typedef struct fuzz_report {
    pgoref_bytes format, dialect, mode, suite_version, suite_digest;
    uint64_t seed, runs, valid_runs;
    LIST_OF(finding) findings;
} fuzz_report;

#define MODEL_OWNER finding
static const model_member finding_members[] = {
    MODEL_MEMBER(id, model_bytes, REQUIRED),       MODEL_MEMBER(failure, failure_type, REQUIRED),
    MODEL_MEMBER(rule, model_bytes, OMIT_DEFAULT), MODEL_MEMBER(subject, model_bytes, OMIT_DEFAULT),
    MODEL_MEMBER(detail, model_bytes, REQUIRED),   MODEL_MEMBER(count, model_u64, REQUIRED),
    MODEL_MEMBER(size, model_u64, REQUIRED),       MODEL_MEMBER(repeats, model_bool, REQUIRED),
    MODEL_MEMBER(recipe, model_bytes, REQUIRED),
};
static DESCRIBE_OBJECT(finding_type, finding_members, MODEL_ONE_LINE);
#undef MODEL_OWNER
static DESCRIBE_LIST(findings_type, finding_type, MODEL_INDENTED);

#define MODEL_OWNER fuzz_report
static const model_member report_members[] = {
    MODEL_MEMBER(format, model_bytes, REQUIRED),
    MODEL_MEMBER(dialect, model_bytes, REQUIRED),
    MODEL_MEMBER(mode, model_bytes, REQUIRED),
    MODEL_MEMBER(suite_version, model_bytes, REQUIRED),
    MODEL_MEMBER(suite_digest, model_bytes, REQUIRED),
    MODEL_MEMBER(seed, model_u64, REQUIRED),
    MODEL_MEMBER(runs, model_u64, REQUIRED),
    MODEL_MEMBER(valid_runs, model_u64, REQUIRED),
    MODEL_LIST_MEMBER(findings, findings_type, REQUIRED),
};
static DESCRIBE_OBJECT(report_type, report_members, MODEL_INDENTED);
#undef MODEL_OWNER

static void put_finding(output *out, const finding *found)
{
    put_style(out, RED);
    put_text(&out->buffer, "FOUND ");
    put_name(&out->buffer, &found->seen);
    put_style(out, PLAIN);
    put_format(&out->buffer, ": in %" PRIu64 " runs; saved with %" PRIu64 " bytes%s\n",
               found->count, found->size,
               found->repeats ? "" : "; it did not fail in that way again");
    put_labelled_line(out, "fault", found->detail);
    put_labelled_line(out, "recipe", found->recipe);
    put_char(&out->buffer, '\n');
}

static void put_text_findings(output *out, const fuzzer *f, const fuzz_report *all)
{
    for (size_t i = 0; i < all->findings.count; i++) {
        put_finding(out, &all->findings.items[i]);
    }
    if (all->findings.count > 0) {
        pgoref_buffer line = {0};
        put_conform_command(&line, f->args, f->protocol,
                            (const char *[]){"--corpus", f->folder, NULL});
        put_text(&out->buffer, "To run these cases: ");
        buffer_move(&out->buffer, &line);
        put_text(&out->buffer, "\n\n");
    }
    put_format(&out->buffer, "suite %s, digest %s, seed %" PRIu64 "\n", all->suite_version.data,
               all->suite_digest.data, all->seed);
    put_style(out, all->findings.count > 0 ? RED : GREEN);
    put_format(&out->buffer,
               "%s (%s): %" PRIu64 " runs, %" PRIu64 " of them valid; %zu distinct disagreements",
               all->format.data, all->dialect.data, all->runs, all->valid_runs,
               all->findings.count);
    put_style(out, PLAIN);
    put_char(&out->buffer, '\n');
}

static int print_findings(const fuzzer *f, int code)
{
    const test_protocol *p = f->protocol;
    const fuzz_report all = {.format = bytes_of(pgoref_format_name(p->format)),
                             .dialect = bytes_of(pgoref_format_dialect(p->format, p->dialect)),
                             .mode = bytes_of(mode_name(p)),
                             .suite_version = bytes_of(pgoref_version()),
                             .suite_digest =
                                 arena_format(f->args->memory, "%016" PRIx64, f->source.digest),
                             .seed = f->source.seed,
                             .runs = f->runs,
                             .valid_runs = f->valid_runs,
                             .findings = {BUFFER_ITEMS(&f->findings.values, finding),
                                          BUFFER_COUNT(&f->findings.values, finding)}};
    if (f->args->memory->status != PGOREF_OK) {
        return exit_code(f->args->memory->status);
    }
    output out;
    open_report(f->args, &out);
    if (option_value(f->args, &option_json)) {
        json_write_document(&out.buffer, &report_type, &all);
    } else {
        put_text_findings(&out, f, &all);
    }
    return close_output(&out, all.findings.count > 0 ? EXIT_FINDING : code);
}

/* ---- The command ---- */

/* It would be too late to learn after a long search that nothing can be saved. */
static int check_folder(const char *folder)
{
    struct stat info;
    const bool is_new = stat(folder, &info) != 0;
    if (make_folder(folder) != EXIT_OK) {
        return EXIT_ERROR;
    }
    const int error = access(folder, W_OK) == 0 ? 0 : errno;
    if (is_new) {
        rmdir(folder);
    }
    return error == 0 ? EXIT_OK : tool_error("%s: cannot be written: %s", folder, strerror(error));
}

int run_fuzzer(const selection *chosen)
{
    const arguments *args = chosen->args;
    const char *folder = option_value(args, &option_save);
    fuzzer f = {.args = args,
                .protocol = chosen->protocol,
                .folder = folder ? folder : "fuzz-findings",
                .source.protocol = chosen->protocol};
    if (!option_milliseconds(args, &option_fuzz, &f.milliseconds) ||
        !option_number(args, &option_seed, 0, UINT64_MAX, &f.source.seed) ||
        check_folder(f.folder) != EXIT_OK) {
        return EXIT_ERROR;
    }
    int code = find_starts(&f.source, chosen);
    if (code == EXIT_OK) {
        code = open_launcher(&f.launcher, args);
    }
    if (code == EXIT_OK) {
        code = search_and_save(&f);
        if (is_interrupted() && f.findings.values.size > 0) {
            tool_error("interrupted; what was found so far is in %s", f.folder);
        }
        code = close_launcher(&f.launcher, code);
    }
    if (code != EXIT_ERROR) {
        code = print_findings(&f, code);
    }
    free_starts(&f.source);
    names_free(&f.findings);
    return code;
}
