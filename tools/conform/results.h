/* The results of a suite, and the reports made from them. */
#ifndef CONFORM_RESULTS_H
#define CONFORM_RESULTS_H

#include "../cli/report.h"
#include "trial.h"

#include <pgoref/support/names.h>

typedef enum outcome { PASSED, FAILED, KNOWN_FAILURE, UNEXPECTED_PASS } outcome;

typedef struct case_result {
    pgoref_bytes id, rule; /* no rule for a valid case */
    pgoref_bytes family;
    uint32_t result; /* an outcome */
    uint32_t failure;
    pgoref_bytes shows, detail, said, reproduce; /* of a failure */
    bytes_list errors; /* its lines of standard error, unless `said` is the only one */
} case_result;

typedef struct tally {
    pgoref_bytes rule; /* "valid" for the valid cases */
    uint64_t cases, passed, failed, known_failures, unexpected_passes;
} tally;

typedef struct results {
    pgoref_bytes name, format, dialect, level;
    pgoref_bytes mode, suite_version, suite_digest; /* an older report has none of these */
    uint64_t not_run;                               /* because of --fail-fast */
    tally total;
    const tally *rules;
    size_t rule_count;
    const case_result *cases;
    size_t case_count;
} results;

DECLARE_TYPE(results_type, results);

static inline bool fails_the_run(const case_result *test)
{
    return test->result == FAILED || test->result == UNEXPECTED_PASS;
}

/* Reads a saved --json report. */
int read_results(const arguments *args, const char *path, results *saved);

/* Calls `put_line` for each line that the command said about a failure. */
typedef void line_writer(void *context, size_t number, pgoref_bytes line);
void visit_said_lines(const case_result *test, line_writer *put_line, void *context);

/* Returns how often it was called before with this case's family; 0 for a case without one.
 * `seen` starts as zeros, and is the caller's to free. */
size_t count_in_family(names *seen, const case_result *test);

/* Fills in the tallies from the cases: the valid ones first, then in the order of the spec. */
void sum_results(results *all, const pgoref_format *format, arena *memory);

/* True if the case counts towards this row. */
bool belongs_to_row(const case_result *test, const tally *row);

/* Returns the rule's sentence from the spec, or "" for a valid case. */
const char *rule_sentence(pgoref_bytes rule);

/* Appends the row's failures by kind, as in "; accepted 3; crash 1". */
void put_failure_counts(pgoref_buffer *out, const results *all, const tally *row);

typedef enum verbosity {
    FEW_PER_RULE,
    FEW_PER_FAMILY, /* and all cases that have no family */
    EVERY_FAILURE
} verbosity;

enum { SHOWN_PER_RULE = 2, SHOWN_PER_FAMILY = 3 };

/* Appends an indented line of a failure, unless `text` is empty. */
void put_labelled_line(output *out, const char *label, pgoref_bytes text);

void put_text_report(output *out, const results *all, verbosity level);
void put_junit_report(pgoref_buffer *out, const results *all);

/* The page has a column for each of `count` implementations. */
void put_html_report(pgoref_buffer *out, const results *columns, size_t count);

/* Appends `text`, escaped for the content or an attribute of XML or HTML. */
void put_xml_escaped(pgoref_buffer *out, pgoref_bytes text);

#endif
