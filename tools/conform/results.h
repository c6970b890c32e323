/* The results of a suite, and the reports made from them. */
#ifndef CONFORM_RESULTS_H
#define CONFORM_RESULTS_H

#include "../cli/report.h"
#include "trial.h"

typedef enum standing { PASSED, FAILED, KNOWN_FAILURE, UNEXPECTED_PASS } standing;

typedef struct case_result {
    pgoref_bytes id, rule; /* no rule for a valid case */
    uint32_t result;       /* a standing */
    uint32_t failure;
    pgoref_bytes shows, detail, said, reproduce; /* of a failure */
} case_result;

typedef struct tally {
    pgoref_bytes rule; /* "valid" for the valid cases */
    uint64_t cases, passed, failed, known_failures, unexpected_passes;
} tally;

typedef struct results {
    pgoref_bytes name, format, dialect, level;
    tally total;
    const tally *rules;
    size_t rule_count;
    const case_result *cases;
    size_t case_count;
} results;

DECLARE_TYPE(results_type, results);

/* Fills in the tallies from the cases: the valid ones first, then in the order of the spec. */
void sum_results(results *all, const pgoref_format *format, arena *memory);

/* Whether the case counts towards this row. */
bool is_under(const case_result *one, const tally *row);

/* "" for a valid case. */
const char *sentence_of(pgoref_bytes rule);

/* "; accepted 3; crash 1" */
void put_failure_counts(pgoref_buffer *out, const results *all, const tally *row);

void put_text_report(output *out, const results *all, bool every_failure);
void put_junit_report(pgoref_buffer *out, const results *all);

/* A column for each of `count` implementations. */
void put_html_report(pgoref_buffer *out, const results *columns, size_t count);

/* For the text and the attributes of XML and HTML. */
void put_markup(pgoref_buffer *out, pgoref_bytes text);

#endif
