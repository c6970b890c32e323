/* The content of a log with PGO Trace tables (spec/trace.md), and its runs. */
#ifndef PGOREF_CONTENT_TRACE_H
#define PGOREF_CONTENT_TRACE_H

#include "../support/model.h"
#include "../trace.h"

PGOREF_BEGIN_PUBLIC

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

/* Returns the saturating sum of the rows' times. */
uint64_t pgoref_trace_total_us(const trace_table *table);

/* ---- Runs ---- */

#define TRACE_NO_PROCESS UINT32_MAX

/* What one process measured, from its start to its last table. */
typedef struct trace_run {
    trace_table table; /* partial if all of its tables are */
    trace_table first; /* only the rows of its first table, and only if it names a process */
    uint32_t process;
    uint64_t start, end; /* the times of its first and last table */
    uint64_t table_count, weight;
    uint64_t total_us;  /* of `table` */
    pgoref_bytes input; /* the name; each input has a copy of its own */
} trace_run;

typedef LIST_OF(trace_run) trace_runs;

/* Finds the runs in an input that is identified as trace, and sums them in one table, whose rows
 * are in order of Id. Both results point into `memory`. */
pgoref_status pgoref_trace_sum_log(const pgoref_input *input, arena *memory, trace_runs *runs,
                                   trace_table *sum);

PGOREF_END_PUBLIC
#endif
