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
    protocol terms;
    launcher launcher;
    const pgoref_format *format;
    pgoref_buffer corpus_cases; /* pointers to all of the format's */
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
    while ((glob = next_option_value(args, filter, &at)) && !glob_matches(glob, text)) {
    }
    return glob || !option_value(args, filter);
}

static const char *rule_id(const suite *s, const test_case *one)
{
    return one->invalid_in >> s->terms.dialect & 1 ? one->rule->id : NULL;
}

/* What --case or --rule is matched against. */
static const char *filtered_text(const suite *s, const option_spec *filter, const test_case *one)
{
    const char *rule = rule_id(s, one);
    return filter == &option_case ? one->id : rule ? rule : "valid";
}

static bool is_asked_for(const suite *s, const test_case *one)
{
    return passes_filter(s->args, &option_case, filtered_text(s, &option_case, one)) &&
           passes_filter(s->args, &option_rule, filtered_text(s, &option_rule, one));
}

static int choose_from_corpus(suite *s, const pgoref_format *format)
{
    const pgoref_buffer *cases = &s->corpus_cases;
    int code = build_cases(s->corpus, format, s->args->memory, &s->corpus_cases);
    if (code == EXIT_OK && option_value(s->args, &option_corpus)) {
        code = verify_cases(cases);
    }
    for (size_t i = 0; code == EXIT_OK && i < BUFFER_COUNT(cases, test_case *); i++) {
        const entry next = {.plan = *BUFFER_ITEMS(cases, test_case *)[i]};
        bool is_chosen = false;
        code = is_asked_for(s, &next.plan)
                   ? exit_code(is_for_protocol(&s->terms, &next.plan, &is_chosen))
                   : EXIT_OK;
        buffer_append(&s->entries, &next, is_chosen ? sizeof next : 0);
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

/* An odd seed breaks a rule, each in turn, where the dialect has it. */
static const pgoref_rule *rule_of_seed(const suite *s, uint64_t seed)
{
    const pgoref_rule *rule =
        pgoref_format_rule(s->format, (size_t)(seed / 2 % rule_count(s->format)));
    const bool can_break =
        pgoref_rule_applies(rule, s->terms.dialect) && pgoref_can_generate(s->format, rule);
    return seed % 2 == 1 && can_break ? rule : NULL;
}

static int choose_generated(suite *s, const pgoref_format *format)
{
    const arguments *args = s->args;
    uint64_t count = 0;
    pgoref_request request = {
        .format = format, .dialect = s->terms.dialect, .reporter = args->settings.reporter};
    if (!option_number(args, &option_generated, 0, 1000000, &count) ||
        !option_number(args, &option_seed, 0, UINT64_MAX, &request.seed)) {
        return EXIT_ERROR;
    }
    if (count > 0 && s->terms.mode == TRY_MERGER) {
        return usage_error(args, "--generated makes no merge cases");
    }
    for (; count > 0; count--, request.seed++) {
        request.breaks = s->terms.mode == TRY_READER ? rule_of_seed(s, request.seed) : NULL;
        const entry next = {plan_case(&request, args->memory), request};
        buffer_append(&s->entries, &next, is_asked_for(s, &next.plan) ? sizeof next : 0);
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
            code = complain("--%s %s leaves no case to run; see also --format and --dialect",
                            filter->name, glob);
        }
    }
    return code;
}

/* One list may serve several runs, so the case may be of another dialect, mode or seed. */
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
            code = complain("%s: \"%s\" names no case of %s", input_name(path), glob,
                            pgoref_format_name(s->format));
        }
    }
    return code;
}

/* ---- Reproducing ---- */

/* The command itself, where the case's file outlasts this run; otherwise this run, narrowed. */
static pgoref_bytes reproduction(const suite *s, const test_case *one, bool is_generated,
                                 run *finished)
{
    static const option_spec *const kept[] = {
        &option_dialect, &option_level,   &option_verdict_only, &option_encoder,
        &option_merger,  &option_form,    &option_corpus,       &option_generated,
        &option_seed,    &option_timeout, &option_memory};
    arena *memory = &finished->memory;
    const char *name =
        case_file_name(one, true, s->terms.mode == TRY_ENCODER ? ".json" : NULL, memory);
    const char *stored = (const char *)arena_format(memory, "%s/%s", s->corpus, name).data;
    pgoref_buffer line = {0};
    if (option_value(s->args, &option_keep)) {
        put_shell_words(&line, finished->argv);
    } else if (one->input_count == 0 && access(stored, R_OK) == 0) {
        put_shell_words(&line, fill_in(s->terms.program, &stored, 1, "out", memory));
    } else {
        put_shell_word(&line, program_invocation_name);
        put_format(&line, " conform --case %s --keep failed-cases --format %s", one->id,
                   pgoref_format_name(s->format));
        for (size_t i = 0; i < COUNT_OF(kept); i++) {
            const bool is_for_seeds = kept[i] == &option_generated || kept[i] == &option_seed;
            const char *value =
                is_for_seeds && !is_generated ? NULL : option_value(s->args, kept[i]);
            put_format(&line, "%s%s", value ? " --" : "", value ? kept[i]->name : "");
            if (value && kept[i]->value) {
                put_shell_word(&line, value);
            }
        }
        put_text(&line, " --");
        put_shell_words(&line, s->terms.program);
    }
    return arena_keep(s->args->memory, &line);
}

/* ---- Running ---- */

static int prepare(void *context, size_t number, run *current)
{
    suite *s = context;
    const entry *next = &BUFFER_ITEMS(&s->entries, entry)[number];
    test_case *one = ARENA_NEW(&current->memory, test_case, 1);
    if (!one) {
        return exit_code(PGOREF_NO_MEMORY);
    }
    *one = next->plan;
    current->item = one;
    const char *keep = option_value(s->args, &option_keep);
    const int code = next->request.format
                         ? exit_code(generate_case(&next->request, &current->memory, one))
                         : EXIT_OK;
    if (code != EXIT_OK) {
        return code;
    }
    return begin_trial(&s->terms, one, keep ? keep : s->launcher.folder, current);
}

/* The last line that is not blank, where programs put the gist. */
static pgoref_bytes last_words(const run *finished)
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
    const test_case *one = finished->item;
    const char *rule = rule_id(s, one);
    failure verdict = NO_FAILURE;
    pgoref_buffer detail = {0};
    const pgoref_status status = judge_trial(&s->terms, one, finished, &verdict, &detail);
    case_result *result = &s->cases[number];
    *result = (case_result){
        .id = bytes_of(one->id), .rule = bytes_of(rule ? rule : ""), .failure = verdict};
    if (verdict != NO_FAILURE) {
        result->result = FAILED;
        result->shows = bytes_of(one->shows);
        result->detail = arena_copy(memory, buffer_bytes(&detail));
        result->said = arena_copy(memory, last_words(finished));
        result->reproduce =
            reproduction(s, one, BUFFER_ITEMS(&s->entries, entry)[number].request.format, finished);
        s->failed++;
    }
    mark_known_failures(&s->known, result);
    pgoref_buffer_free(&detail);
    if (!option_value(s->args, &option_keep)) {
        remove_files_of(finished);
    }
    show_progress("%zu of %zu cases, %zu failed", ++s->finished, BUFFER_COUNT(&s->entries, entry),
                  s->failed);
    return exit_code(first_failure(status, first_failure(memory->status, finished->memory.status)));
}

static int run_entries(suite *s, size_t count)
{
    const char *keep = option_value(s->args, &option_keep);
    s->cases = ARENA_NEW(s->args->memory, case_result, count);
    int code = exit_code(first_failure(s->entries.status, s->args->memory->status));
    if (code == EXIT_OK && count == 0) {
        return complain("no case is left to run; see --case, --rule, --format and --dialect");
    }
    code = code != EXIT_OK || !keep ? code : make_folder(keep);
    if (code == EXIT_OK) {
        code = open_launcher(&s->launcher, s->args);
    }
    if (code == EXIT_OK) {
        code = launch(&s->launcher, count, prepare, finish, s);
        close_launcher(&s->launcher);
    }
    return code;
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
    const int code = check_filter(s, &option_case);
    return worse(code, check_filter(s, &option_rule)) == EXIT_OK ? check_known_failures(s)
                                                                 : EXIT_ERROR;
}

int run_suite(const arguments *args, const pgoref_format *format, results *all)
{
    suite s = {.args = args, .format = format};
    int code = read_protocol(args, format, &s.terms);
    if (code == EXIT_OK) {
        code = choose_cases(&s);
    }
    all->case_count = BUFFER_COUNT(&s.entries, entry);
    if (code == EXIT_OK) {
        code = run_entries(&s, all->case_count);
    }
    all->cases = s.cases;
    all->format = bytes_of(pgoref_format_name(format));
    all->dialect = bytes_of(pgoref_format_dialect(format, s.terms.dialect));
    all->level = bytes_of(s.terms.is_lenient ? "lenient" : "strict");
    pgoref_buffer_free(&s.entries);
    pgoref_buffer_free(&s.corpus_cases);
    pgoref_buffer_free(&s.known);
    return code;
}
