#include "selection.h"

#include "../cli/input.h"

#include <pgoref/support/number.h>

#include <ctype.h>
#include <fnmatch.h>

const option_spec option_case = {"case", "GLOB", "only the cases with such an ID; repeatable", 0};
const option_spec option_rule = {"rule", "GLOB",
                                 "only the cases of such a rule, or `valid`; repeatable", 0};
const option_spec option_generated = {
    "generated", "N", "add N cases from the seed up; for a reader, every other one is broken", 0};
const option_spec option_known = {
    "known-failures", "FILE", "IDs or globs, one on each line, of cases that are expected to fail",
    0};
const option_spec option_skip_case = {"skip", "GLOB",
                                      "leave out the cases with such an ID; repeatable", 0};
const option_spec option_rerun = {"rerun", "REPORT",
                                  "only the cases that failed in this saved --json report", 0};

/* ---- Choosing ---- */

static glob_list globs_of(const arguments *args, const option_spec *option, int (*to_case)(int))
{
    pgoref_buffer values = {0};
    const char *value = NULL;
    for (size_t at = 0; (value = next_option_value(args, option, &at));) {
        const pgoref_bytes glob = bytes_of(value);
        buffer_append(&values, &glob, sizeof glob);
    }
    glob_list list = {.flags = FNM_CASEFOLD};
    KEEP_LIST(list.globs, args->memory, &values);
    index_globs(&list, to_case, args->memory);
    return list;
}

static bool has_match(const glob_list *list, const char *text)
{
    return match_globs(list, text, &(uint32_t *){NULL}) > 0;
}

/* Returns the text that the list is matched against: an ID in lower case, or a rule in capitals. */
static const char *filtered_text(const selection *s, const glob_list *list, const test_case *test)
{
    if (list != &s->by_rule) {
        return test->id;
    }
    const pgoref_rule *rule = expected_rule(s->protocol, test);
    return rule ? rule->id : "VALID";
}

static bool passes_filter(const selection *s, const glob_list *filter, const test_case *test)
{
    return filter->globs.count == 0 || has_match(filter, filtered_text(s, filter, test));
}

static bool is_selected(const selection *s, const test_case *test)
{
    return passes_filter(s, &s->by_id, test) && passes_filter(s, &s->by_rule, test);
}

static bool is_wanted(void *context, const test_case *test)
{
    const selection *s = context;
    return is_selected(s, test) && case_applies(s->protocol, test);
}

static int choose_from_corpus(selection *s, const pgoref_format *format)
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
        const chosen_case next = {.plan = *BUFFER_ITEMS(cases, test_case *)[i]};
        if (is_wanted(s, &next.plan)) {
            buffer_append(&s->cases, &next, sizeof next);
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
static const pgoref_rule *rule_of_seed(const selection *s, uint64_t seed)
{
    const pgoref_rule *rule = pgoref_format_rule(
        s->protocol->format, (size_t)(seed / 2 % rule_count(s->protocol->format)));
    const bool can_break = pgoref_rule_applies(rule, s->protocol->dialect) &&
                           pgoref_can_generate(s->protocol->format, rule);
    return seed % 2 == 1 && can_break ? rule : NULL;
}

static int choose_generated(selection *s, const pgoref_format *format)
{
    const arguments *args = s->args;
    uint64_t count = 0;
    pgoref_request request = {
        .format = format, .dialect = s->protocol->dialect, .reporter = args->settings.reporter};
    if (!option_number(args, &option_generated, 0, 1000000, &count) ||
        !option_number(args, &option_seed, 0, UINT64_MAX, &request.seed)) {
        return EXIT_ERROR;
    }
    if (count > 0 && s->protocol->mode == TRY_MERGER) {
        return usage_error(args, "--generated makes no merge cases");
    }
    for (; count > 0; count--, request.seed++) {
        request.breaks = s->protocol->mode == TRY_READER ? rule_of_seed(s, request.seed) : NULL;
        const chosen_case next = {plan_case(&request, args->memory), request};
        if (is_selected(s, &next.plan)) {
            buffer_append(&s->cases, &next, sizeof next);
        }
    }
    return EXIT_OK;
}

/* ---- Mistyped names ---- */

static void mark_matches(const glob_list *list, const char *text, bool *is_used)
{
    uint32_t *found = NULL;
    const size_t count = match_globs(list, text, &found);
    for (size_t i = 0; i < count; i++) {
        is_used[found[i]] = true;
    }
}

/* Tells for each glob whether it matches a chosen case. Returns NULL without memory. */
static bool *match_chosen(const selection *s, const glob_list *list)
{
    bool *is_used = ARENA_NEW(s->args->memory, bool, list->globs.count);
    for (size_t i = 0; is_used && i < chosen_count(s); i++) {
        mark_matches(list, filtered_text(s, list, &chosen_cases(s)[i].plan), is_used);
    }
    return is_used;
}

static int check_filter(const selection *s, const option_spec *option, const glob_list *filter)
{
    const bool *is_used = match_chosen(s, filter);
    if (!is_used) {
        return exit_code(PGOREF_NO_MEMORY);
    }
    int code = EXIT_OK;
    for (size_t i = 0; i < filter->globs.count; i++) {
        if (!is_used[i]) {
            code = tool_error("--%s %s leaves no case to run; see also --format and --dialect",
                              option->name, glob_at(filter, i));
        }
    }
    return code;
}

/* True if the glob matches a case of the seed that its first number gives. */
static bool names_a_generated_case(const selection *s, const char *glob, int flags)
{
    pgoref_request request = {.format = s->protocol->format};
    const char *digits = glob + strcspn(glob, "0123456789");
    parse_digits((pgoref_bytes){(const uint8_t *)digits, strspn(digits, "0123456789")}, 10,
                 &request.seed);
    for (size_t i = 0; i <= rule_count(s->protocol->format); i++) {
        request.breaks = pgoref_format_rule(s->protocol->format, i);
        if (fnmatch(glob, plan_case(&request, s->args->memory).id, flags) == 0) {
            return true;
        }
    }
    return false;
}

/* Tells for each glob whether it matches some case. One list may serve several runs, so the case
 * may belong to another dialect, mode or seed. Returns NULL without memory. */
static const bool *match_any_case(const selection *s, const glob_list *list)
{
    bool *is_used = match_chosen(s, list);
    for (size_t i = 0; is_used && i < BUFFER_COUNT(&s->corpus_cases, test_case *); i++) {
        mark_matches(list, BUFFER_ITEMS(&s->corpus_cases, test_case *)[i]->id, is_used);
    }
    for (size_t i = 0; is_used && i < list->globs.count; i++) {
        is_used[i] = is_used[i] || names_a_generated_case(s, glob_at(list, i), list->flags);
    }
    return s->args->memory->status == PGOREF_OK ? is_used : NULL;
}

static int check_known_failures(selection *s)
{
    const char *path = option_value(s->args, &option_known);
    if (!path) {
        return EXIT_OK;
    }
    if (read_known_failures(path, s->args->memory, &s->known) != EXIT_OK) {
        return EXIT_ERROR;
    }
    const glob_list *list = &s->known.globs;
    const bool *is_used = match_any_case(s, list);
    if (!is_used) {
        return exit_code(PGOREF_NO_MEMORY);
    }
    int code = EXIT_OK;
    for (size_t i = 0; i < list->globs.count; i++) {
        if (!is_used[i]) {
            code = tool_error("%s: \"%s\" names no case of %s", input_name(path), glob_at(list, i),
                              pgoref_format_name(s->protocol->format));
        }
    }
    return code;
}

static int check_skips(const selection *s)
{
    const bool *is_used = match_any_case(s, &s->skipped);
    if (!is_used) {
        return exit_code(PGOREF_NO_MEMORY);
    }
    int code = EXIT_OK;
    for (size_t i = 0; i < s->skipped.globs.count; i++) {
        if (!is_used[i]) {
            code = tool_error("--skip %s names no case of %s", glob_at(&s->skipped, i),
                              pgoref_format_name(s->protocol->format));
        }
    }
    return code;
}

/* ---- Leaving out ---- */

static int require_same(const char *path, const char *what, pgoref_bytes saved, const char *now)
{
    if (saved.size > 0 && !bytes_equal(saved, bytes_of(now))) {
        return tool_error("%s: its %s is %.*s, but that of this run is %s; give the same options",
                          input_name(path), what, QUOTED(saved), now);
    }
    return EXIT_OK;
}

/* Adds the IDs of the cases that made the saved run fail. */
static int read_failures(const selection *s, const char *path, names *ids)
{
    const test_protocol *p = s->protocol;
    results saved;
    if (read_results(s->args, path, &saved) != EXIT_OK ||
        require_same(path, "format", saved.format, pgoref_format_name(p->format)) != EXIT_OK ||
        require_same(path, "dialect", saved.dialect,
                     pgoref_format_dialect(p->format, p->dialect)) != EXIT_OK ||
        require_same(path, "mode", saved.mode, mode_name(p)) != EXIT_OK) {
        return EXIT_ERROR;
    }
    for (size_t i = 0; i < saved.case_count; i++) {
        if (fails_the_run(&saved.cases[i])) {
            names_add(ids, saved.cases[i].id);
        }
    }
    return exit_code(ids->status);
}

/* A failure that cannot be run again must not look fixed. */
static int require_all_failures(const selection *s, const char *path, const names *failed)
{
    if (option_value(s->args, &option_case) || option_value(s->args, &option_rule)) {
        return EXIT_OK;
    }
    names chosen = {.borrows = true};
    for (size_t i = 0; i < chosen_count(s); i++) {
        names_add(&chosen, bytes_of(chosen_cases(s)[i].plan.id));
    }
    int code = exit_code(chosen.status);
    for (uint32_t i = 0; code == EXIT_OK && i < names_count(failed); i++) {
        const pgoref_bytes id = names_at(failed, i);
        if (names_find(&chosen, id) == NO_NAME) {
            code = tool_error("%s: %.*s failed there, but this run has no such case; give the same "
                              "mode, --corpus, --generated and --seed",
                              input_name(path), QUOTED(id));
        }
    }
    names_free(&chosen);
    return code;
}

/* Applies --skip, and keeps only the IDs in `wanted` unless that is NULL. */
static void leave_out(selection *s, const names *wanted)
{
    chosen_case *cases = BUFFER_ITEMS(&s->cases, chosen_case);
    size_t kept = 0;
    for (size_t i = 0; i < chosen_count(s); i++) {
        const char *id = cases[i].plan.id;
        if (!has_match(&s->skipped, id) &&
            (!wanted || names_find(wanted, bytes_of(id)) != NO_NAME)) {
            cases[kept++] = cases[i];
        }
    }
    buffer_truncate(&s->cases, kept * sizeof *cases);
}

static int narrow_down(selection *s)
{
    const char *report = option_value(s->args, &option_rerun);
    names failed = {.borrows = true};
    int code = report ? read_failures(s, report, &failed) : EXIT_OK;
    if (code == EXIT_OK && report) {
        code = require_all_failures(s, report, &failed);
    }
    leave_out(s, report ? &failed : NULL);
    if (code == EXIT_OK && report && names_count(&failed) == 0) {
        tool_error("%s: has no failure, so there is nothing to run again", input_name(report));
    } else if (code == EXIT_OK && chosen_count(s) == 0) {
        code = tool_error(
            "no case is left to run; see --case, --rule, --skip, --format and --dialect");
    }
    names_free(&failed);
    return code;
}

int choose_cases(selection *s)
{
    s->by_id = globs_of(s->args, &option_case, tolower);
    s->by_rule = globs_of(s->args, &option_rule, toupper);
    s->skipped = globs_of(s->args, &option_skip_case, tolower);
    if (s->args->memory->status != PGOREF_OK) {
        return exit_code(s->args->memory->status);
    }
    s->corpus = find_corpus(s->args);
    if (!s->corpus || choose_from_corpus(s, s->protocol->format) != EXIT_OK ||
        choose_generated(s, s->protocol->format) != EXIT_OK) {
        return EXIT_ERROR;
    }
    if (s->cases.status != PGOREF_OK) {
        return exit_code(s->cases.status);
    }
    const int case_code = check_filter(s, &option_case, &s->by_id);
    const int rule_code = check_filter(s, &option_rule, &s->by_rule);
    if (case_code != EXIT_OK || rule_code != EXIT_OK || check_skips(s) != EXIT_OK ||
        check_known_failures(s) != EXIT_OK || narrow_down(s) != EXIT_OK) {
        return EXIT_ERROR;
    }
    return exit_code(s->args->memory->status);
}

void free_selection(selection *s)
{
    pgoref_buffer_free(&s->cases);
    pgoref_buffer_free(&s->corpus_cases);
    free_known_failures(&s->known);
}
