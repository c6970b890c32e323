/* Results as JSON, their sums, and the text report. */
#include "results.h"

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
    MODEL_MEMBER(result, outcome_type, REQUIRED),
    MODEL_MEMBER(failure, failure_type, OMIT_DEFAULT),
    MODEL_MEMBER(shows, model_bytes, OMIT_DEFAULT),
    MODEL_MEMBER(detail, model_bytes, OMIT_DEFAULT),
    MODEL_MEMBER(said, model_bytes, OMIT_DEFAULT),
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
    MODEL_MEMBER(total, tally_type, REQUIRED),
    MODEL_ITEMS_MEMBER(rules, rule_count, tallies_type, REQUIRED),
    MODEL_ITEMS_MEMBER(cases, case_count, cases_type, REQUIRED),
};
DESCRIBE_OBJECT(results_type, results_members, MODEL_INDENTED);
#undef MODEL_OWNER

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
    KEEP_ITEMS(all->rules, all->rule_count, memory, &rows);
}

/* ---- Text ---- */

enum { SHOWN_PER_RULE = 2 };

static void put_line(output *out, const char *label, pgoref_bytes text)
{
    if (text.size > 0) {
        put_style(out, DIM);
        put_format(&out->buffer, "  %-7s", label);
        put_style(out, PLAIN);
        put_printable(&out->buffer, text);
        put_char(&out->buffer, '\n');
    }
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
    put_line(out, "case", test->shows);
    if (test->rule.size > 0) {
        pgoref_buffer rule = {0};
        put_format(&rule, "%s: %s", test->rule.data, rule_sentence(test->rule));
        put_line(out, "rule", buffer_bytes(&rule));
        pgoref_buffer_free(&rule);
    }
    put_line(out, "fault", test->detail);
    put_line(out, "said", test->said);
    put_line(out, "rerun", test->reproduce);
    put_char(&out->buffer, '\n');
}

/* Returns the number of failures that were not shown. */
static size_t put_failures(output *out, const results *all, const tally *row, bool every_failure)
{
    size_t seen = 0;
    size_t left_out = 0;
    for (const case_result *test = all->cases; test < all->cases + all->case_count; test++) {
        if (!belongs_to_row(test, row)) {
            continue;
        }
        if (test->result == UNEXPECTED_PASS) {
            put_case(out, test);
        } else if (test->result == FAILED) {
            seen++;
            if (every_failure || seen <= SHOWN_PER_RULE) {
                put_case(out, test);
            } else {
                left_out++;
            }
        }
    }
    return left_out;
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

void put_text_report(output *out, const results *all, bool every_failure)
{
    const tally *total = &all->total;
    size_t left_out = 0;
    for (size_t i = 0; i < all->rule_count; i++) {
        left_out += put_failures(out, all, &all->rules[i], every_failure);
    }
    if (left_out > 0) {
        put_format(&out->buffer, "%zu more failures; --verbose or --rule shows them.\n\n",
                   left_out);
    }
    for (const tally *row = all->rules; row < all->rules + all->rule_count; row++) {
        if (every_failure || row->passed < row->cases) {
            put_row(out, all, row);
        }
    }
    put_style(out, total->failed + total->unexpected_passes > 0 ? RED : GREEN);
    put_format(&out->buffer, "%s (%s, %s): %" PRIu64 " of %" PRIu64 " cases pass, %" PRIu64 " fail",
               all->format.data, all->dialect.data, all->level.data,
               total->passed + total->unexpected_passes, total->cases,
               total->failed + total->known_failures);
    if (total->known_failures + total->unexpected_passes > 0) {
        put_format(&out->buffer, "; %" PRIu64 " failures are known, %" PRIu64 " passes unexpected",
                   total->known_failures, total->unexpected_passes);
    }
    put_style(out, PLAIN);
    put_char(&out->buffer, '\n');
}
