/* Results as JSON, their sums, and the text report. */
#include "results.h"

#include "../cli/input.h"

#include <pgoref/support/text.h>

#include <inttypes.h>

static const model_word outcome_words[] = {MODEL_WORD("pass", PASSED),
                                           MODEL_WORD("fail", FAILED),
                                           MODEL_WORD("known-failure", KNOWN_FAILURE),
                                           MODEL_WORD("unexpected-pass", UNEXPECTED_PASS),
                                           {0}};
static DESCRIBE_ENUM(outcome_type, outcome_words, .only_words = true);

#define MODEL_OWNER case_result
static const model_member case_members[] = {
    MODEL_MEMBER(id, model_bytes, REQUIRED),
    MODEL_MEMBER(rule, model_bytes, OMIT_DEFAULT),
    MODEL_MEMBER(family, model_bytes, OMIT_DEFAULT),
    MODEL_MEMBER(result, outcome_type, REQUIRED),
    MODEL_MEMBER(failure, failure_type, OMIT_DEFAULT),
    MODEL_MEMBER(shows, model_bytes, OMIT_DEFAULT),
    MODEL_MEMBER(detail, model_bytes, OMIT_DEFAULT),
    MODEL_MEMBER(said, model_bytes, OMIT_DEFAULT),
    MODEL_LIST_MEMBER_AS("stderr", errors, model_texts, OMIT_DEFAULT),
    MODEL_MEMBER(reproduce, model_bytes, OMIT_DEFAULT),
};
static DESCRIBE_OBJECT(case_type, case_members, MODEL_ONE_LINE);
#undef MODEL_OWNER
static DESCRIBE_LIST(cases_type, case_type, MODEL_INDENTED);

#define MODEL_OWNER tally
static const model_member tally_members[] = {
    MODEL_MEMBER(rule, model_bytes, OMIT_DEFAULT),
    MODEL_MEMBER(cases, model_u64, REQUIRED),
    MODEL_MEMBER(passed, model_u64, REQUIRED),
    MODEL_MEMBER(failed, model_u64, REQUIRED),
    MODEL_MEMBER(known_failures, model_u64, REQUIRED),
    MODEL_MEMBER(unexpected_passes, model_u64, REQUIRED),
};
static DESCRIBE_OBJECT(tally_type, tally_members, MODEL_ONE_LINE);
#undef MODEL_OWNER
static DESCRIBE_LIST(tallies_type, tally_type, MODEL_INDENTED);

#define MODEL_OWNER results
static const model_member results_members[] = {
    MODEL_MEMBER(name, model_bytes, REQUIRED),
    MODEL_MEMBER(format, model_bytes, REQUIRED),
    MODEL_MEMBER(dialect, model_bytes, REQUIRED),
    MODEL_MEMBER(level, model_bytes, REQUIRED),
    MODEL_MEMBER(mode, model_bytes, OPTIONAL),
    MODEL_MEMBER(suite_version, model_bytes, OPTIONAL),
    MODEL_MEMBER(suite_digest, model_bytes, OPTIONAL),
    MODEL_MEMBER(not_run, model_u64, OMIT_DEFAULT),
    MODEL_MEMBER(total, tally_type, REQUIRED),
    MODEL_ITEMS_MEMBER(rules, rule_count, tallies_type, REQUIRED),
    MODEL_ITEMS_MEMBER(cases, case_count, cases_type, REQUIRED),
};
DESCRIBE_OBJECT(results_type, results_members, MODEL_INDENTED);
#undef MODEL_OWNER

int read_results(const arguments *args, const char *path, results *saved)
{
    pgoref_input json = args->settings;
    json.name = input_name(path);
    const int code = read_file_into(path, args->memory, &json.bytes);
    if (code != EXIT_OK) {
        return code;
    }
    return exit_code(json_read(&json, &results_type, args->memory, saved));
}

void visit_said_lines(const case_result *test, line_writer *put_line, void *context)
{
    const size_t count = test->errors.count;
    for (size_t i = 0; i < count; i++) {
        put_line(context, i, test->errors.items[i]);
    }
    if (test->said.size > 0 &&
        (count == 0 || !bytes_equal(test->said, test->errors.items[count - 1]))) {
        put_line(context, count, test->said);
    }
}

size_t count_in_family(names *seen, const case_result *test)
{
    if (test->family.size == 0) {
        return 0;
    }
    size_t *count = NAMES_VALUE(seen, size_t, names_add(seen, test->family));
    return count ? (*count)++ : 0;
}

bool belongs_to_row(const case_result *test, const tally *row)
{
    return bytes_equal(test->rule.size > 0 ? test->rule : bytes_of("valid"), row->rule);
}

const char *rule_sentence(pgoref_bytes rule)
{
    const pgoref_rule *named = rule.size > 0 ? pgoref_rule_named((const char *)rule.data) : NULL;
    return named ? named->sentence : "";
}

static void add_to_tally(tally *sum, const case_result *test)
{
    sum->cases++;
    switch (test->result) {
    case PASSED:
        sum->passed++;
        break;
    case FAILED:
        sum->failed++;
        break;
    case KNOWN_FAILURE:
        sum->known_failures++;
        break;
    case UNEXPECTED_PASS:
        sum->unexpected_passes++;
        break;
    }
}

static void add_row(results *all, const char *rule, pgoref_buffer *rows)
{
    tally row = {.rule = bytes_of(rule)};
    for (size_t i = 0; i < all->case_count; i++) {
        if (belongs_to_row(&all->cases[i], &row)) {
            add_to_tally(&row, &all->cases[i]);
            add_to_tally(&all->total, &all->cases[i]);
        }
    }
    if (row.cases > 0) {
        buffer_append(rows, &row, sizeof row);
    }
}

void sum_results(results *all, const pgoref_format *format, arena *memory)
{
    pgoref_buffer rows = {0};
    add_row(all, "valid", &rows);
    const pgoref_rule *rule = NULL;
    for (size_t i = 0; (rule = pgoref_format_any_rule(format, i)); i++) {
        add_row(all, rule->id, &rows);
    }
    for (size_t i = 0; (rule = pgoref_format_any_rule(NULL, i)); i++) {
        add_row(all, rule->id, &rows); /* a writer's input can violate the JSON form */
    }
    KEEP_ITEMS(all->rules, all->rule_count, memory, &rows);
}

/* ---- Text ---- */

enum { SHOWN_FAMILIES = 10 };

void put_labelled_line(output *out, const char *label, pgoref_bytes text)
{
    if (text.size > 0) {
        put_style(out, DIM);
        put_format(&out->buffer, "  %-7s", label);
        put_style(out, PLAIN);
        put_printable(&out->buffer, text);
        put_char(&out->buffer, '\n');
    }
}

static void put_said_line(void *context, size_t number, pgoref_bytes line)
{
    put_labelled_line(context, number == 0 ? "said" : "", line);
}

static void put_case(output *out, const case_result *test)
{
    put_style(out, test->result == FAILED ? RED : YELLOW);
    put_format(&out->buffer, "%s %s", test->result == FAILED ? "FAIL" : "UNEXPECTED PASS",
               test->id.data);
    put_style(out, PLAIN);
    if (test->result == UNEXPECTED_PASS) {
        put_text(&out->buffer, ": take it off the list of known failures\n\n");
        return;
    }
    put_format(&out->buffer, ": %s\n", model_word_for(&failure_type, &test->failure));
    put_labelled_line(out, "case", test->shows);
    if (test->rule.size > 0) {
        pgoref_buffer rule = {0};
        put_format(&rule, "%s: %s", test->rule.data, rule_sentence(test->rule));
        put_labelled_line(out, "rule", buffer_bytes(&rule));
        buffer_clear(&rule);
        buffer_move(&out->buffer, &rule); /* passes on a failure to allocate */
    }
    put_labelled_line(out, "fault", test->detail);
    visit_said_lines(test, put_said_line, out);
    put_labelled_line(out, "rerun", test->reproduce);
    put_char(&out->buffer, '\n');
}

/* Shows the row's cases with this outcome. Returns the number that were not shown. */
static size_t put_failures(output *out, const results *all, const tally *row, outcome result,
                           verbosity level)
{
    names families = {.borrows = true};
    size_t shown = 0;
    size_t left_out = 0;
    for (const case_result *test = all->cases; test < all->cases + all->case_count; test++) {
        if (test->result != result || !belongs_to_row(test, row)) {
            continue;
        }
        const size_t relatives = count_in_family(&families, test);
        bool is_shown = level == EVERY_FAILURE || relatives < SHOWN_PER_FAMILY;
        if (level == FEW_PER_RULE && result == FAILED) {
            is_shown = shown < SHOWN_PER_RULE && relatives == 0;
        }
        if (is_shown) {
            put_case(out, test);
            shown++;
        } else {
            left_out++;
        }
    }
    out->buffer.status = first_failure(out->buffer.status, families.status);
    names_free(&families);
    return left_out;
}

/* A family's name says what kind of mistake its failures have in common. */
static void put_families(output *out, const results *all, verbosity level)
{
    names families = {.borrows = true};
    for (const case_result *test = all->cases; test < all->cases + all->case_count; test++) {
        tally *sum = NULL;
        if (test->family.size > 0) {
            sum = NAMES_VALUE(&families, tally, names_add(&families, test->family));
        }
        if (sum) {
            add_to_tally(sum, test);
        }
    }
    size_t failing = 0;
    for (uint32_t i = 0; i < BUFFER_COUNT(&families.values, tally); i++) {
        const tally *sum = &BUFFER_ITEMS(&families.values, tally)[i];
        if (sum->failed > 0 && (++failing <= SHOWN_FAMILIES || level == EVERY_FAILURE)) {
            put_format(&out->buffer, "family %s: %" PRIu64 " of %" PRIu64 " fail\n",
                       names_at(&families, i).data, sum->failed, sum->cases);
        }
    }
    if (failing > SHOWN_FAMILIES && level != EVERY_FAILURE) {
        put_format(&out->buffer, "%zu more families have failures.\n", failing - SHOWN_FAMILIES);
    }
    put_text(&out->buffer, failing > 0 ? "\n" : "");
    out->buffer.status = first_failure(out->buffer.status, families.status);
    names_free(&families);
}

void put_failure_counts(pgoref_buffer *out, const results *all, const tally *row)
{
    size_t counts[FAILURES] = {0};
    for (size_t i = 0; i < all->case_count; i++) {
        if (belongs_to_row(&all->cases[i], row)) {
            counts[all->cases[i].failure]++;
        }
    }
    for (uint32_t kind = NO_FAILURE + 1; kind < FAILURES; kind++) {
        if (counts[kind] > 0) {
            put_format(out, "; %s %zu", model_word_for(&failure_type, &kind), counts[kind]);
        }
    }
}

static void put_row(output *out, const results *all, const tally *row)
{
    put_format(&out->buffer, "%-26s %4" PRIu64 " of %4" PRIu64 " pass", row->rule.data,
               row->passed + row->unexpected_passes, row->cases);
    put_failure_counts(&out->buffer, all, row);
    put_char(&out->buffer, '\n');
}

void put_text_report(output *out, const results *all, verbosity level)
{
    const tally *total = &all->total;
    size_t left_out = 0;
    for (size_t i = 0; i < all->rule_count; i++) {
        left_out += put_failures(out, all, &all->rules[i], FAILED, level);
        left_out += put_failures(out, all, &all->rules[i], UNEXPECTED_PASS, level);
    }
    if (left_out > 0) {
        put_format(&out->buffer, "%zu more failures; --verbose shows them.\n\n", left_out);
    }
    put_families(out, all, level);
    for (const tally *row = all->rules; row < all->rules + all->rule_count; row++) {
        if (level != FEW_PER_RULE || row->passed < row->cases) {
            put_row(out, all, row);
        }
    }
    put_format(&out->buffer, "suite %s, digest %s\n", all->suite_version.data,
               all->suite_digest.data);
    put_style(out, total->failed + total->unexpected_passes > 0 ? RED : GREEN);
    put_format(&out->buffer, "%s (%s, %s): %" PRIu64 " of %" PRIu64 " cases pass, %" PRIu64 " fail",
               all->format.data, all->dialect.data, all->level.data,
               total->passed + total->unexpected_passes, total->cases,
               total->failed + total->known_failures);
    if (total->known_failures + total->unexpected_passes > 0) {
        put_format(&out->buffer, "; %" PRIu64 " failures are known, %" PRIu64 " passes unexpected",
                   total->known_failures, total->unexpected_passes);
    }
    if (all->not_run > 0) {
        put_format(&out->buffer, "; %" PRIu64 " more were not run", all->not_run);
    }
    put_style(out, PLAIN);
    put_char(&out->buffer, '\n');
}
