/* The results of a suite, and the reports made from them. */
#ifndef CONFORM_RESULTS_H
#define CONFORM_RESULTS_H

#include "../cli/report.h"
#include "trial.h"

typedef enum outcome { PASSED, FAILED, KNOWN_FAILURE, UNEXPECTED_PASS } outcome;

typedef struct case_result {
    pgoref_bytes id, rule; /* no rule for a valid case */
    uint32_t result;       /* an outcome */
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

/* True if the case counts towards this row. */
bool belongs_to_row(const case_result *test, const tally *row);

/* Returns the rule's sentence from the spec, or "" for a valid case. */
const char *rule_sentence(pgoref_bytes rule);

/* Appends the row's failures by kind, as in "; accepted 3; crash 1". */
void put_failure_counts(pgoref_buffer *out, const results *all, const tally *row);

void put_text_report(output *out, const results *all, bool every_failure);
void put_junit_report(pgoref_buffer *out, const results *all);

/* The page has a column for each of `count` implementations. */
void put_html_report(pgoref_buffer *out, const results *columns, size_t count);

/* Appends `text`, escaped for the content or an attribute of XML or HTML. */
void put_xml_escaped(pgoref_buffer *out, pgoref_bytes text);

#endif
