/* Results as JSON, their sums, and the text report. */
#include "results.h"

#include "support/text.h"

#include <inttypes.h>

static const uint32_t standings[STANDINGS] = {PASSED, FAILED, KNOWN_FAILURE, UNEXPECTED_PASS};
static const json_word standing_words[] = {{"pass", &standings[PASSED]},
                                           {"fail", &standings[FAILED]},
                                           {"known-failure", &standings[KNOWN_FAILURE]},
                                           {"unexpected-pass", &standings[UNEXPECTED_PASS]},
                                           {0}};
static const json_type standing_type = {
    .kind = JSON_U32, .size = sizeof(uint32_t), .words = standing_words, .only_words = true};

static const json_member case_members[] = {
    JSON_MEMBER(case_result, id, json_bytes, JSON_REQUIRED),
    JSON_MEMBER(case_result, rule, json_bytes, JSON_QUIET),
    JSON_MEMBER(case_result, result, standing_type, JSON_REQUIRED),
    JSON_MEMBER(case_result, failure, failure_type, JSON_QUIET),
    JSON_MEMBER(case_result, shows, json_bytes, JSON_QUIET),
    JSON_MEMBER(case_result, detail, json_bytes, JSON_QUIET),
    JSON_MEMBER(case_result, said, json_bytes, JSON_QUIET),
    JSON_MEMBER(case_result, reproduce, json_bytes, JSON_QUIET),
};
static const json_type case_type = {JSON_OBJECT_OF(case_result, case_members), .one_line = true};
static const json_type cases_type = {JSON_LIST_OF(case_type)};

static const json_member tally_members[] = {
    JSON_MEMBER(tally, rule, json_bytes, JSON_QUIET),
    JSON_MEMBER(tally, cases, json_u64, JSON_REQUIRED),
    JSON_MEMBER(tally, passed, json_u64, JSON_REQUIRED),
    JSON_MEMBER(tally, failed, json_u64, JSON_REQUIRED),
    JSON_MEMBER(tally, known_failures, json_u64, JSON_REQUIRED),
    JSON_MEMBER(tally, unexpected_passes, json_u64, JSON_REQUIRED),
};
static const json_type tally_type = {JSON_OBJECT_OF(tally, tally_members), .one_line = true};
static const json_type tallies_type = {JSON_LIST_OF(tally_type)};

static const json_member results_members[] = {
    JSON_MEMBER(results, name, json_bytes, JSON_REQUIRED),
    JSON_MEMBER(results, format, json_bytes, JSON_REQUIRED),
    JSON_MEMBER(results, dialect, json_bytes, JSON_REQUIRED),
    JSON_MEMBER(results, level, json_bytes, JSON_REQUIRED),
    JSON_MEMBER(results, total, tally_type, JSON_REQUIRED),
    JSON_MEMBER(results, rules, tallies_type, JSON_REQUIRED),
    JSON_MEMBER(results, cases, cases_type, JSON_REQUIRED),
};
const json_type results_type = {JSON_OBJECT_OF(results, results_members)};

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
    for (size_t i = 0; i < format->rule_count; i++) {
        add_row(all, format->rules[i].id, &rows);
    }
    for (size_t i = 0; i < format->other_rule_count; i++) {
        add_row(all, format->other_rules[i].id, &rows);
    }
    json_set_list(&all->rules, json_keep_list(memory, &rows, sizeof(tally)));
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
    put_format(&out->buffer, ": %s\n", json_word_for(&failure_type, &one->failure));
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
            put_format(out, "; %s %zu", json_word_for(&failure_type, &kind), counts[kind]);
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
