#include "suite.h"

#include "../cli/input.h"
#include "known.h"
#include "shell.h"

#include <pgoref/support/number.h>
#include <pgoref/support/text.h>

#include <errno.h>
#include <fnmatch.h>
#include <unistd.h>

const option_spec option_case = {"case", "GLOB", "only the cases with such an ID; repeatable", 0};
const option_spec option_rule = {"rule", "GLOB",
                                 "only the cases of such a rule, or `valid`; repeatable", 0};
const option_spec option_generated = {
    "generated", "N", "add N cases from the seed up; for a reader, every other one is broken", 0};
const option_spec option_known = {
    "known-failures", "FILE", "IDs or globs, one on each line, of cases that are expected to fail",
    0};
const option_spec option_keep = {"keep", "DIR", "put the cases' files here, and leave them", 0};

typedef struct {
    test_case plan;
    pgoref_request request; /* has a format if the case is yet to be generated */
} entry;

typedef struct {
    const arguments *args;
    const char *corpus;
    test_protocol protocol;
    launcher launcher;
    const pgoref_format *format;
    pgoref_buffer corpus_cases; /* pointers to all cases of the format */
    pgoref_buffer known;        /* of known_failure */
    pgoref_buffer entries;
    case_result *cases;
    size_t finished, failed;
} suite;

/* ---- Choosing ---- */

static bool glob_matches(const char *glob, const char *text)
{
    return fnmatch(glob, text, FNM_CASEFOLD) == 0;
}

static bool passes_filter(const arguments *args, const option_spec *filter, const char *text)
{
    const char *glob = NULL;
    size_t at = 0;
    while ((glob = next_option_value(args, filter, &at))) {
        if (glob_matches(glob, text)) {
            return true;
        }
    }
    return !option_value(args, filter);
}

static const char *rule_id(const suite *s, const test_case *test)
{
    return test->invalid_in >> s->protocol.dialect & 1 ? test->rule->id : NULL;
}

/* Returns the text that --case or --rule is matched against. */
static const char *filtered_text(const suite *s, const option_spec *filter, const test_case *test)
{
    if (filter == &option_case) {
        return test->id;
    }
    const char *rule = rule_id(s, test);
    return rule ? rule : "valid";
}

static bool is_selected(const suite *s, const test_case *test)
{
    return passes_filter(s->args, &option_case, filtered_text(s, &option_case, test)) &&
           passes_filter(s->args, &option_rule, filtered_text(s, &option_rule, test));
}

static bool is_wanted(void *context, const test_case *test)
{
    const suite *s = context;
    return is_selected(s, test) && case_applies(&s->protocol, test);
}

static int choose_from_corpus(suite *s, const pgoref_format *format)
{
    const pgoref_buffer *cases = &s->corpus_cases;
    /* pgoref's own recipes were verified when it was tested. */
    const bool verifies = option_value(s->args, &option_corpus);
    const case_filter wanted = {verifies ? NULL : is_wanted, s};
    int code = build_cases(s->corpus, format, wanted, s->args->memory, &s->corpus_cases);
    if (code == EXIT_OK && verifies) {
        code = verify_cases(cases);
    }
    for (size_t i = 0; code == EXIT_OK && i < BUFFER_COUNT(cases, test_case *); i++) {
        const entry next = {.plan = *BUFFER_ITEMS(cases, test_case *)[i]};
        if (is_wanted(s, &next.plan)) {
            buffer_append(&s->entries, &next, sizeof next);
        }
    }
    return code;
}

static size_t rule_count(const pgoref_format *format)
{
    size_t count = 1; /* every format has a rule */
    while (pgoref_format_rule(format, count)) {
        count++;
    }
    return count;
}

/* Returns the rule to break, or NULL. Odd seeds take the rules in turn, if the dialect has them. */
static const pgoref_rule *rule_of_seed(const suite *s, uint64_t seed)
{
    const pgoref_rule *rule =
        pgoref_format_rule(s->format, (size_t)(seed / 2 % rule_count(s->format)));
    const bool can_break =
        pgoref_rule_applies(rule, s->protocol.dialect) && pgoref_can_generate(s->format, rule);
    return seed % 2 == 1 && can_break ? rule : NULL;
}

static int choose_generated(suite *s, const pgoref_format *format)
{
    const arguments *args = s->args;
    uint64_t count = 0;
    pgoref_request request = {
        .format = format, .dialect = s->protocol.dialect, .reporter = args->settings.reporter};
    if (!option_number(args, &option_generated, 0, 1000000, &count) ||
        !option_number(args, &option_seed, 0, UINT64_MAX, &request.seed)) {
        return EXIT_ERROR;
    }
    if (count > 0 && s->protocol.mode == TRY_MERGER) {
        return usage_error(args, "--generated makes no merge cases");
    }
    for (; count > 0; count--, request.seed++) {
        request.breaks = s->protocol.mode == TRY_READER ? rule_of_seed(s, request.seed) : NULL;
        const entry next = {plan_case(&request, args->memory), request};
        if (is_selected(s, &next.plan)) {
            buffer_append(&s->entries, &next, sizeof next);
        }
    }
    return EXIT_OK;
}

/* ---- Mistyped names ---- */

static int check_filter(const suite *s, const option_spec *filter)
{
    const size_t count = BUFFER_COUNT(&s->entries, entry);
    const entry *entries = BUFFER_ITEMS(&s->entries, entry);
    const char *glob = NULL;
    int code = EXIT_OK;
    for (size_t at = 0; (glob = next_option_value(s->args, filter, &at));) {
        size_t i = 0;
        while (i < count && !glob_matches(glob, filtered_text(s, filter, &entries[i].plan))) {
            i++;
        }
        if (i == count) {
            code = tool_error("--%s %s leaves no case to run; see also --format and --dialect",
                              filter->name, glob);
        }
    }
    return code;
}

/* True if the glob matches some case. One list may serve several runs, so the case may belong to
 * another dialect, mode or seed. */
static bool names_a_case(const suite *s, const char *glob)
{
    for (size_t i = 0; i < BUFFER_COUNT(&s->corpus_cases, test_case *); i++) {
        if (fnmatch(glob, BUFFER_ITEMS(&s->corpus_cases, test_case *)[i]->id, 0) == 0) {
            return true;
        }
    }
    for (size_t i = 0; i < BUFFER_COUNT(&s->entries, entry); i++) {
        if (fnmatch(glob, BUFFER_ITEMS(&s->entries, entry)[i].plan.id, 0) == 0) {
            return true;
        }
    }
    pgoref_request request = {.format = s->format};
    const char *digits = glob + strcspn(glob, "0123456789");
    parse_digits((pgoref_bytes){(const uint8_t *)digits, strspn(digits, "0123456789")}, 10,
                 &request.seed);
    for (size_t i = 0; i <= rule_count(s->format); i++) {
        request.breaks = pgoref_format_rule(s->format, i);
        if (fnmatch(glob, plan_case(&request, s->args->memory).id, 0) == 0) {
            return true;
        }
    }
    return false;
}

static int check_known_failures(suite *s)
{
    const char *path = option_value(s->args, &option_known);
    if (path && read_known_failures(path, s->args->memory, &s->known) != EXIT_OK) {
        return EXIT_ERROR;
    }
    int code = EXIT_OK;
    for (size_t i = 0; i < BUFFER_COUNT(&s->known, known_failure); i++) {
        const char *glob = BUFFER_ITEMS(&s->known, known_failure)[i].glob;
        if (!names_a_case(s, glob)) {
            code = tool_error("%s: \"%s\" names no case of %s", input_name(path), glob,
                              pgoref_format_name(s->format));
        }
    }
    return code;
}

/* ---- Reproducing ---- */

/* Appends a `pgoref conform` command that runs only this case, and keeps its files. */
static void put_conform_command(pgoref_buffer *line, const suite *s, const test_case *test,
                                bool is_generated)
{
    static const option_spec *const kept[] = {
        &option_dialect, &option_level,      &option_verdict_only, &option_encoder, &option_merger,
        &option_form,    &option_corpus,     &option_generated,    &option_seed,    &option_timeout,
        &option_memory,  &option_persistent, &option_require_rule};
    put_shell_word(line, program_invocation_name);
    put_format(line, " conform --case %s --keep failed-cases --format %s", test->id,
               pgoref_format_name(s->format));
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        const bool is_for_seeds = kept[i] == &option_generated || kept[i] == &option_seed;
        const char *value = option_value(s->args, kept[i]);
        if (!value || (is_for_seeds && !is_generated)) {
            continue;
        }
        put_format(line, " --%s", kept[i]->name);
        if (kept[i]->value) {
            put_shell_word(line, value);
        }
    }
    put_text(line, " --");
    put_shell_words(line, s->protocol.program);
}

/* Appends the command under test, with these files. */
static void put_direct_command(pgoref_buffer *line, const suite *s, const char *const *files,
                               const char *out, arena *memory)
{
    size_t count = 0;
    while (files[count]) {
        count++;
    }
    if (s->protocol.is_persistent) {
        put_text(line, "printf '%s");
        for (size_t i = 0; i < count; i++) {
            put_text(line, "\\t%s");
        }
        put_text(line, "\\n'");
        put_shell_word(line, out);
        for (size_t i = 0; i < count; i++) {
            put_shell_word(line, files[i]);
        }
        put_text(line, " |");
    }
    put_shell_words(line, expand_command(s->protocol.program, files, count, out, memory));
}

/* Returns a command that reproduces a failure. If the case's file exists after this run, that is
 * the command under test itself. */
static pgoref_bytes rerun_command(const suite *s, const test_case *test, bool is_generated,
                                  run *finished)
{
    arena *memory = &finished->memory;
    const char *name =
        case_file_name(test, true, s->protocol.mode == TRY_ENCODER ? ".json" : NULL, memory);
    const char *stored = (const char *)arena_format(memory, "%s/%s", s->corpus, name).data;
    pgoref_buffer line = {0};
    if (option_value(s->args, &option_keep)) {
        put_direct_command(&line, s, finished->files, finished->output_path, memory);
    } else if (test->input_count == 0 && !test->source.data && access(stored, R_OK) == 0) {
        put_direct_command(&line, s, (const char *[]){stored, NULL}, "out", memory);
    } else {
        put_conform_command(&line, s, test, is_generated);
    }
    return arena_keep(s->args->memory, &line);
}

/* ---- Running ---- */

static int prepare(void *context, size_t number, run *current)
{
    suite *s = context;
    const entry *next = &BUFFER_ITEMS(&s->entries, entry)[number];
    test_case *test = ARENA_NEW(&current->memory, test_case, 1);
    if (!test) {
        return exit_code(PGOREF_NO_MEMORY);
    }
    *test = next->plan;
    current->item = test;
    const char *keep = option_value(s->args, &option_keep);
    if (next->request.format) {
        const pgoref_status status = generate_case(&next->request, &current->memory, test);
        if (status != PGOREF_OK) {
            return exit_code(status);
        }
    }
    return begin_trial(&s->protocol, test, keep ? keep : s->launcher.folder, current);
}

/* Returns the last non-blank line of standard error, which usually has the main message. */
static pgoref_bytes last_error_line(const run *finished)
{
    pgoref_bytes rest = buffer_bytes(&finished->errors);
    pgoref_bytes last = {0};
    for (pgoref_bytes line; next_list_item(&rest, &line);) {
        last = (pgoref_bytes){line.data, min_size(line.size, 300)};
    }
    return last;
}

static int finish(void *context, size_t number, run *finished)
{
    suite *s = context;
    arena *memory = s->args->memory;
    const test_case *test = finished->item;
    const char *rule = rule_id(s, test);
    failure verdict = NO_FAILURE;
    pgoref_buffer detail = {0};
    const pgoref_status status = judge_trial(&s->protocol, test, finished, &verdict, &detail);
    case_result *result = &s->cases[number];
    *result = (case_result){
        .id = bytes_of(test->id), .rule = bytes_of(rule ? rule : ""), .failure = verdict};
    if (verdict != NO_FAILURE) {
        result->result = FAILED;
        result->shows = bytes_of(test->shows);
        result->detail = arena_copy(memory, buffer_bytes(&detail));
        result->said = arena_copy(memory, last_error_line(finished));
        const bool is_generated = BUFFER_ITEMS(&s->entries, entry)[number].request.format != NULL;
        result->reproduce = rerun_command(s, test, is_generated, finished);
        s->failed++;
    }
    mark_known_failures(&s->known, result);
    pgoref_buffer_free(&detail);
    if (!option_value(s->args, &option_keep)) {
        remove_files_of(finished);
    }
    s->finished++;
    show_progress("%zu of %zu cases, %zu failed", s->finished, BUFFER_COUNT(&s->entries, entry),
                  s->failed);
    return exit_code(first_failure(status, first_failure(memory->status, finished->memory.status)));
}

static int run_entries(suite *s, size_t count)
{
    const char *keep = option_value(s->args, &option_keep);
    s->cases = ARENA_NEW(s->args->memory, case_result, count);
    const pgoref_status status = first_failure(s->entries.status, s->args->memory->status);
    if (status != PGOREF_OK) {
        return exit_code(status);
    }
    if (count == 0) {
        return tool_error("no case is left to run; see --case, --rule, --format and --dialect");
    }
    if (keep && make_folder(keep) != EXIT_OK) {
        return EXIT_ERROR;
    }
    if (open_launcher(&s->launcher, s->args) != EXIT_OK) {
        return EXIT_ERROR;
    }
    const int code =
        launch_trials(&s->launcher, &s->protocol, count, (run_steps){prepare, finish, s});
    return close_launcher(&s->launcher, code);
}

static int choose_cases(suite *s)
{
    s->corpus = find_corpus(s->args);
    if (!s->corpus || choose_from_corpus(s, s->format) != EXIT_OK ||
        choose_generated(s, s->format) != EXIT_OK) {
        return EXIT_ERROR;
    }
    if (s->entries.status != PGOREF_OK) {
        return exit_code(s->entries.status);
    }
    const int case_code = check_filter(s, &option_case);
    const int rule_code = check_filter(s, &option_rule);
    if (case_code != EXIT_OK || rule_code != EXIT_OK) {
        return EXIT_ERROR;
    }
    return check_known_failures(s);
}

int run_suite(const arguments *args, const pgoref_format *format, results *all)
{
    suite s = {.args = args, .format = format};
    int code = read_protocol(args, format, &s.protocol);
    if (code == EXIT_OK) {
        code = choose_cases(&s);
    }
    all->case_count = BUFFER_COUNT(&s.entries, entry);
    if (code == EXIT_OK) {
        code = run_entries(&s, all->case_count);
    }
    all->cases = s.cases;
    all->format = bytes_of(pgoref_format_name(format));
    all->dialect = bytes_of(pgoref_format_dialect(format, s.protocol.dialect));
    all->level = bytes_of(s.protocol.is_lenient ? "lenient" : "strict");
    pgoref_buffer_free(&s.entries);
    pgoref_buffer_free(&s.corpus_cases);
    pgoref_buffer_free(&s.known);
    return code;
}
