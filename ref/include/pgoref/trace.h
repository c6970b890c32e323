/* Recording what profiling costs, and printing it as the Ark runtime's PGO Trace table
 * (spec/trace.md). The arithmetic is upstream's, in float. One thread at a time per recorder. */
#ifndef PGOREF_TRACE_H
#define PGOREF_TRACE_H

#include "pgoref.h"

PGOREF_BEGIN_PUBLIC

typedef struct pgoref_trace pgoref_trace;

typedef enum pgoref_trace_footer {
    PGOREF_TRACE_MERGE_BEFORE_SAVE,
    PGOREF_TRACE_MERGE_WITH_EXIST_AP,
    PGOREF_TRACE_SAVE_AND_RENAME,
    PGOREF_TRACE_FOOTERS
} pgoref_trace_footer;

/* Zero is the default for every member. */
typedef struct pgoref_trace_style {
    const char *prefix;    /* of each line; NULL for the host's, "[trace] " */
    bool device_threshold; /* leave out methods with under 10 ms and under 10 timings */
    bool two_footers;      /* leave out MergeBeforeSave, as upstream does since December 2024 */
} pgoref_trace_style;

/* A new recorder is off. Returns NULL without memory. */
pgoref_trace *pgoref_trace_new(void);

/* `trace` may be NULL. */
void pgoref_trace_free(pgoref_trace *trace);

/* While a recorder is off, the calls below succeed and do nothing. It keeps what it has. */
void pgoref_trace_enable(pgoref_trace *trace, bool enable);
bool pgoref_trace_is_enabled(const pgoref_trace *trace);

/* Makes a method known, copying its name. For a known `id`, only the hotness changes.
 * PGOREF_INVALID: the name holds a line feed, which would split its row. */
pgoref_status pgoref_trace_set_method(pgoref_trace *trace, uint32_t id, pgoref_bytes name,
                                      uint32_t code_size, bool hotness);

/* Adds a timing to a method, or replaces a footer's, which starts as 0. PGOREF_INVALID: there is
 * no such method or footer, or the time is not from 0 to 10^12 ms. */
pgoref_status pgoref_trace_add_time(pgoref_trace *trace, uint32_t id, float ms);
pgoref_status pgoref_trace_set_footer(pgoref_trace *trace, pgoref_trace_footer footer, float ms);

/* Appends the table of all that was recorded so far, with the timed methods in the order in
 * which they became known. `style` may be NULL. Fails if the recorder ever ran out of memory. */
pgoref_status pgoref_trace_print(const pgoref_trace *trace, const pgoref_trace_style *style,
                                 pgoref_buffer *out);

PGOREF_END_PUBLIC

#endif
