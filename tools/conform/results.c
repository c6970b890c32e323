/* Results as JSON, their sums, and the text report. */
#include "results.h"

#include <pgoref/support/text.h>

#include <inttypes.h>

static const model_word standing_words[] = {MODEL_WORD("pass", PASSED),
                                            MODEL_WORD("fail", FAILED),
                                            MODEL_WORD("known-failure", KNOWN_FAILURE),
                                            MODEL_WORD("unexpected-pass", UNEXPECTED_PASS),
                                            {0}};
static DESCRIBE_ENUM(standing_type, standing_words, .only_words = true);

#define MODEL_OWNER case_result
static const model_member case_members[] = {
    MODEL_MEMBER(id, model_bytes, REQUIRED),
    MODEL_MEMBER(rule, model_bytes, OMIT_DEFAULT),
    MODEL_MEMBER(result, standing_type, REQUIRED),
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

bool is_under(const case_result *one, const tally *row)
{
    return bytes_equal(one->rule.size > 0 ? one->rule : bytes_of("valid"), row->rule);
}

const char *sentence_of(pgoref_bytes rule)
{
    const pgoref_rule *named = rule.size > 0 ? pgoref_rule_named((const char *)rule.data) : NULL;
    return named ? named->sentence : "";
}

static void count_in(tally *sum, const case_result *one)
{
    sum->cases++;
    sum->passed += one->result == PASSED;
    sum->failed += one->result == FAILED;
    sum->known_failures += one->result == KNOWN_FAILURE;
    sum->unexpected_passes += one->result == UNEXPECTED_PASS;
}

static void add_row(results *all, const char *rule, pgoref_buffer *rows)
{
    tally row = {.rule = bytes_of(rule)};
    for (size_t i = 0; i < all->case_count; i++) {
        if (is_under(&all->cases[i], &row)) {
            count_in(&row, &all->cases[i]);
            count_in(&all->total, &all->cases[i]);
        }
    }
    buffer_append(rows, &row, row.cases > 0 ? sizeof row : 0);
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

enum { SHOWN_FOR_A_RULE = 2 };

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

static void put_case(output *out, const case_result *one)
{
    put_style(out, one->result == FAILED ? RED : YELLOW);
    put_format(&out->buffer, "%s %s", one->result == FAILED ? "FAIL" : "UNEXPECTED PASS",
               one->id.data);
    put_style(out, PLAIN);
    if (one->result == UNEXPECTED_PASS) {
        put_text(&out->buffer, ": take it off the list of known failures\n\n");
        return;
    }
    put_format(&out->buffer, ": %s\n", model_word_for(&failure_type, &one->failure));
    put_line(out, "case", one->shows);
    if (one->rule.size > 0) {
        pgoref_buffer rule = {0};
        put_format(&rule, "%s: %s", one->rule.data, sentence_of(one->rule));
        put_line(out, "rule", buffer_bytes(&rule));
        pgoref_buffer_free(&rule);
    }
    put_line(out, "fault", one->detail);
    put_line(out, "said", one->said);
    put_line(out, "rerun", one->reproduce);
    put_char(&out->buffer, '\n');
}

/* Returns how many it left out. */
static size_t put_failures(output *out, const results *all, const tally *row, bool every_failure)
{
    size_t seen = 0;
    size_t left_out = 0;
    for (const case_result *one = all->cases; one < all->cases + all->case_count; one++) {
        if (is_under(one, row) && one->result == FAILED && ++seen > SHOWN_FOR_A_RULE &&
            !every_failure) {
            left_out++;
        } else if (is_under(one, row) &&
                   (one->result == FAILED || one->result == UNEXPECTED_PASS)) {
            put_case(out, one);
        }
    }
    return left_out;
}

void put_failure_counts(pgoref_buffer *out, const results *all, const tally *row)
{
    size_t counts[FAILURES] = {0};
    for (size_t i = 0; i < all->case_count; i++) {
        counts[all->cases[i].failure] += is_under(&all->cases[i], row);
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
