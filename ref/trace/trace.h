/* The PGO Trace format (spec/trace.md): what its files share. */
#ifndef TRACE_TRACE_H
#define TRACE_TRACE_H

#include "format.h"
#include "support/names.h"

#include <pgoref/trace.h>

/* ---- The model ---- */

#define TRACE_LARGEST UINT64_C(1000000000000000) /* count, or time in microseconds */
#define TRACE_NO_FOOTER (-1.0)
#define TRACE_HOST_PREFIX "[trace] "

enum { TRACE_US_PER_MS = 1000, TRACE_ROUNDED_COUNT = 1000000 /* the least that %g rounds */ };

typedef struct trace_row {
    pgoref_bytes name;
    uint32_t id, code_size;
    bool hotness;
    uint64_t count, avg_us, total_us;
} trace_row;

typedef struct trace_prefix_change {
    uint32_t line; /* of the table, from 0 */
    pgoref_bytes prefix;
} trace_prefix_change;

typedef struct trace_table {
    pgoref_bytes prefix;
    bool has_notice;
    const trace_row *rows;
    size_t row_count;
    double footers[PGOREF_TRACE_FOOTERS];
    const trace_prefix_change *changes;
    size_t change_count;
    bool is_partial; /* salvaged, so rows may be missing. Not in the JSON form */
} trace_table;

typedef struct trace_log {
    const trace_table *tables;
    size_t table_count;
} trace_log;

/* ---- rules.c and json.c ---- */

typedef enum trace_rule {
    TRACE_RULE_NO_TABLE,
    TRACE_RULE_TITLE,
    TRACE_RULE_STRAY,
    TRACE_RULE_TRUNCATED,
    TRACE_RULE_ORDER,
    TRACE_RULE_COLUMNS,
    TRACE_RULE_NAME_WIDTH,
    TRACE_RULE_ID,
    TRACE_RULE_CODE_SIZE,
    TRACE_RULE_HOTNESS,
    TRACE_RULE_COUNT,
    TRACE_RULE_TIME,
    TRACE_RULE_ROW_REPEATED,
    TRACE_RULE_FOOTER,
    TRACE_RULES
} trace_rule;

enum { TRACE_RULE_WRITABLE, TRACE_RULE_RUN_AMBIGUOUS, TRACE_OTHER_RULES };

extern const pgoref_rule trace_rules[TRACE_RULES], trace_other_rules[TRACE_OTHER_RULES];
extern const json_type trace_log_type;
extern const trace_table trace_empty_table;

/* ---- lines.c ---- */

enum { TRACE_NAME_WIDTH = 40, TRACE_CELL = 20, TRACE_CELLS = 6, TRACE_TITLE_BAR = 75 };

/* In the order of a table. */
typedef enum trace_line_kind {
    TRACE_NOTICE,
    TRACE_TITLE,
    TRACE_CAPTION,
    TRACE_HEADINGS,
    TRACE_ROW,
    TRACE_SEPARATOR,
    TRACE_FOOTER, /* plus a pgoref_trace_footer */
    TRACE_END = TRACE_FOOTER + PGOREF_TRACE_FOOTERS,
    TRACE_OTHER
} trace_line_kind;

typedef struct trace_line_form {
    pgoref_bytes text; /* of a footer, its label */
    const char *field, *description;
} trace_line_form;

extern const trace_line_form trace_lines[TRACE_OTHER];

#define TRACE_NO_PROCESS UINT32_MAX

/* Who wrote a line. It has no padding, so that it serves as a key. */
typedef struct trace_source {
    uint32_t tag; /* 0 for a bare line */
    uint32_t process, thread;
} trace_source;

typedef struct trace_line {
    pgoref_bytes prefix, message;
    trace_source source;
    pgoref_bytes stamp; /* if it names a process: the date and time before that */
} trace_line;

/* `text` has no line feed. */
trace_line trace_split_line(pgoref_bytes text);
trace_line trace_as_bare(trace_line line);

bool trace_has_columns(pgoref_bytes message);

/* Never TRACE_END, which looks like the separator. */
trace_line_kind trace_classify(pgoref_bytes message);

/* ---- values.c ---- */

void trace_put_count(pgoref_buffer *out, uint64_t count);
void trace_put_time(pgoref_buffer *out, uint64_t us);

/* Each takes only the spelling that is written. `scratch` is overwritten. */
bool trace_parse_whole(pgoref_bytes text, uint64_t most, uint64_t *value);
bool trace_parse_count(pgoref_bytes text, pgoref_buffer *scratch, uint64_t *count);
bool trace_parse_time(pgoref_bytes text, uint64_t *us);
bool trace_parse_footer(pgoref_bytes text, pgoref_buffer *scratch, double *ms);

/* Rounds as printf does, to even, and saturates. `ms` is not negative. */
uint64_t trace_microseconds(double ms);

pgoref_bytes trace_unpadded(pgoref_bytes name);

/* For qsort(): two rows, by Id, CodeSize and name. */
int trace_compare_methods(const void *left, const void *right);

uint64_t trace_total_us(const trace_table *table);

/* Methods, numbered from 0 in order of arrival. All zeros is an empty set. */
typedef struct trace_methods {
    names keys; /* whose status tells of any failure */
    pgoref_buffer key;
    uint32_t next;
} trace_methods;

/* The number of the row's method within `scope`. NO_NAME without memory, or if the method is new
 * and is not to be added. */
uint32_t trace_method_number(trace_methods *set, uint32_t scope, const trace_row *row, bool adds);
void trace_methods_free(trace_methods *set);

/* ---- read.c ---- */

pgoref_status trace_check(const pgoref_input *input, pgoref_field_visitor *visit, void *context);
pgoref_status trace_read(const pgoref_input *input, arena *memory, void *model);

/* ---- write.c ---- */

void trace_print(pgoref_buffer *out, const trace_table *table);
pgoref_status trace_write(const pgoref_input *output, const void *model, bool as_given,
                          pgoref_buffer *out);

/* ---- runs.c ---- */

/* What one process measured, from its start to its last table. */
typedef struct trace_run {
    trace_table table; /* partial if all of its tables are */
    trace_table first; /* only the rows of its first table, and only if it names a process */
    uint32_t process;
    uint64_t start, end; /* the times of its first and last table */
    uint64_t table_count, weight;
    pgoref_bytes input; /* the name; each input has a copy of its own */
} trace_run;

/* Appends the log's runs to `runs`. They point into `memory`, and not into the input. */
pgoref_status trace_read_runs(const pgoref_input *input, uint64_t weight, arena *memory,
                              pgoref_buffer *runs);

/* Joins the runs that are parts of one, as when logs are rotated. */
pgoref_status trace_join_runs(const pgoref_input *result, pgoref_buffer *runs, arena *memory);

/* ---- merge.c ---- */

/* Joins the runs, and sums them in one table. */
pgoref_status trace_sum_runs(const pgoref_input *result, pgoref_buffer *runs, arena *memory,
                             trace_table *sum);

extern const merger trace_merger;

/* ---- index.c and summary.c ---- */

extern const indexer trace_indexer;
extern const summariser trace_summariser;

/* ---- generate.c and break.c ---- */

enum { TRACE_KNOB_RUNS, TRACE_KNOB_SAVES, TRACE_KNOB_DEVICE, TRACE_KNOBS };
extern const pgoref_knob trace_knobs[TRACE_KNOBS];

pgoref_status trace_generate(generator *g, void *model);
pgoref_status trace_generate_broken(generator *g, size_t rule, pgoref_buffer *out);

#endif
