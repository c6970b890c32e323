/* The PGO Trace format (spec/trace.md): what its files share. */
#ifndef FORMATS_TRACE_TRACE_H
#define FORMATS_TRACE_TRACE_H

#include "formats/format.h"
#include "formats/indexer.h"
#include "formats/merger.h"
#include "spec/trace_rules.h"

#include <pgoref/content/trace.h>
#include <pgoref/support/names.h>

extern const pgoref_format trace_format;

/* ---- model.c ---- */

DECLARE_TYPE(trace_row_type, trace_row);
DECLARE_TYPE(trace_log_type, trace_log);
extern const trace_table trace_empty_table;

/* ---- lines.c ---- */

enum { TRACE_NAME_WIDTH = 40, TRACE_CELL = 20, TRACE_CELLS = 6, TRACE_TITLE_BAR = 75 };

/* The kinds are in the order that they have in a table. */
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

/* Never returns TRACE_END, which looks like the separator. */
trace_line_kind trace_classify(pgoref_bytes message);

/* ---- values.c ---- */

void trace_put_count(pgoref_buffer *out, uint64_t count);
void trace_put_time(pgoref_buffer *out, uint64_t us);

/* Each parser accepts only the spelling that the writer uses. `scratch` is overwritten. */
bool trace_parse_whole(pgoref_bytes text, uint64_t max, uint64_t *value);
bool trace_parse_count(pgoref_bytes text, pgoref_buffer *scratch, uint64_t *count);
bool trace_parse_time(pgoref_bytes text, uint64_t *us);
bool trace_parse_footer(pgoref_bytes text, pgoref_buffer *scratch, double *ms);

/* Rounds as printf does, to even, and saturates. `ms` is not negative. */
uint64_t trace_microseconds(double ms);

pgoref_bytes trace_unpadded(pgoref_bytes name);

/* Compares two rows for qsort(), by Id, CodeSize and name. */
int trace_compare_methods(const void *left, const void *right);

/* Methods, numbered from 0 in order of arrival. All zeros is an empty set. */
typedef struct trace_methods {
    names keys; /* its status records any failure */
    pgoref_buffer key;
    uint32_t next;
} trace_methods;

/* Returns the number of the row's method within `scope`. Returns NO_NAME if memory ran out, or if
 * the method is new and `may_add` is false. */
uint32_t trace_method_number(trace_methods *set, uint32_t scope, const trace_row *row,
                             bool may_add);
void trace_methods_free(trace_methods *set);

/* ---- read.c ---- */

pgoref_status trace_check(const pgoref_input *input, pgoref_field_visitor *visit, void *context);
pgoref_status trace_read(const pgoref_input *input, arena *memory, void *model);

/* For a log that comes in pieces, which are not kept. Each piece is whole lines, in `input->bytes`.
 * Rows are only visited: the tables have their number, and nothing that points into a piece. */
typedef struct trace_parser trace_parser;
typedef void trace_row_visitor(void *context, size_t table, size_t index, const trace_row *row);

/* Returns NULL without memory. Any other parser must be given a last piece. */
trace_parser *trace_new_parser(const pgoref_input *input, arena *memory, trace_row_visitor *visit,
                               void *context);
void trace_read_piece(trace_parser *p);

/* Also sets `tables` to a buffer of trace_table, which the caller must free. */
pgoref_status trace_read_last_piece(trace_parser *p, pgoref_buffer *tables);

/* ---- print.c and write.c ---- */

void trace_print(pgoref_buffer *out, const trace_table *table);

/* Prints what must come before the log's first table. */
void trace_print_start(pgoref_buffer *out, const trace_log *log);

void trace_print_log(const void *model, pgoref_buffer *out);
pgoref_status trace_write(const pgoref_input *output, const void *model, bool as_given,
                          pgoref_buffer *out);

/* ---- runs.c ---- */

/* Appends the log's runs to `runs`. They point into `memory`, and not into the input. */
pgoref_status trace_read_runs(const pgoref_input *input, uint64_t weight, arena *memory,
                              pgoref_buffer *runs);

/* Joins the runs that are parts of one, as when logs are rotated. */
pgoref_status trace_join_runs(const pgoref_input *result, pgoref_buffer *runs, arena *memory);

/* ---- merge.c and index.c ---- */

extern const merger trace_merger;
extern const indexer trace_indexer;

#endif
