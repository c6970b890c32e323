/* The recorder, with upstream's arithmetic (spec/trace.md, 8). */
#include "trace.h"

#include <stdlib.h>

enum { LEAST_PRINTED_MS = 10, LEAST_PRINTED_COUNT = 10 };

typedef struct {
    trace_row row; /* with the exact count, and no times */
    double total_ms;
} method;

struct pgoref_trace {
    bool is_enabled;
    names ids; /* each with a method */
    arena memory;
    float footers[PGOREF_TRACE_FOOTERS];
};

pgoref_trace *pgoref_trace_new(void)
{
    return calloc(1, sizeof(pgoref_trace));
}

void pgoref_trace_free(pgoref_trace *trace)
{
    if (trace) {
        names_free(&trace->ids);
        arena_free(&trace->memory);
        free(trace);
    }
}

void pgoref_trace_enable(pgoref_trace *trace, bool enable)
{
    trace->is_enabled = enable;
}

bool pgoref_trace_is_enabled(const pgoref_trace *trace)
{
    return trace->is_enabled;
}

static pgoref_status status_of(const pgoref_trace *trace)
{
    return first_failure(trace->ids.status, trace->memory.status);
}

static method *find_method(pgoref_trace *trace, uint32_t id)
{
    return NAMES_VALUE(&trace->ids, method, names_find(&trace->ids, BYTES_OF_VALUE(id)));
}

static bool is_a_time(float ms)
{
    return ms >= 0 && (double)ms * TRACE_US_PER_MS <= (double)TRACE_LARGEST;
}

pgoref_status pgoref_trace_set_method(pgoref_trace *trace, uint32_t id, pgoref_bytes name,
                                      uint32_t code_size, bool hotness)
{
    if (!trace->is_enabled) {
        return PGOREF_OK;
    }
    method *known = find_method(trace, id);
    if (known) {
        known->row.hotness = hotness;
    } else if (bytes_index(name, '\n') < name.size) {
        return PGOREF_INVALID;
    } else if (status_of(trace) == PGOREF_OK) {
        method *added =
            NAMES_VALUE(&trace->ids, method, names_add(&trace->ids, BYTES_OF_VALUE(id)));
        if (added) {
            added->row =
                (trace_row){arena_copy(&trace->memory, name), id, code_size, .hotness = hotness};
        }
    }
    return status_of(trace);
}

pgoref_status pgoref_trace_add_time(pgoref_trace *trace, uint32_t id, float ms)
{
    if (!trace->is_enabled) {
        return PGOREF_OK;
    }
    method *known = find_method(trace, id);
    if (!known || !is_a_time(ms)) {
        return first_failure(status_of(trace), PGOREF_INVALID);
    }
    known->row.count++;
    known->total_ms += ms;
    return PGOREF_OK;
}

pgoref_status pgoref_trace_set_footer(pgoref_trace *trace, pgoref_trace_footer footer, float ms)
{
    if (!trace->is_enabled) {
        return PGOREF_OK;
    }
    if ((unsigned)footer >= PGOREF_TRACE_FOOTERS || !is_a_time(ms)) {
        return PGOREF_INVALID;
    }
    trace->footers[footer] = ms > 0 ? ms : 0; /* not -0 */
    return PGOREF_OK;
}

/* Rounds as %g does: to six digits, with ties to even. */
static uint64_t printed_count(float count)
{
    const uint64_t whole = (uint64_t)count;
    uint64_t unit = 1;
    while (whole / unit >= TRACE_ROUNDED_COUNT) {
        unit *= 10;
    }
    const uint64_t units = whole / unit;
    const uint64_t twice_rest = 2 * (whole % unit);
    const bool rounds_up = twice_rest > unit || (twice_rest == unit && units % 2 == 1);
    return (rounds_up ? units + 1 : units) * unit;
}

pgoref_status pgoref_trace_print(const pgoref_trace *trace, const pgoref_trace_style *style,
                                 pgoref_buffer *out)
{
    if (!trace->is_enabled) {
        return PGOREF_OK;
    }
    const pgoref_trace_style chosen = style ? *style : (pgoref_trace_style){0};
    pgoref_buffer rows = {0};
    for (size_t i = 0; i < BUFFER_COUNT(&trace->ids.values, method); i++) {
        const method *timed = &BUFFER_ITEMS(&trace->ids.values, method)[i];
        trace_row row = timed->row;
        const float total = (float)timed->total_ms;
        const float count = (float)row.count;
        const bool is_small = total < LEAST_PRINTED_MS && count < LEAST_PRINTED_COUNT;
        if (row.count > 0 && !(chosen.device_threshold && is_small)) {
            const float average = total / count;
            row.count = printed_count(count);
            row.avg_us = trace_microseconds(average);
            row.total_us = trace_microseconds(total);
            buffer_append(&rows, &row, sizeof row);
        }
    }
    const trace_table table = {.prefix =
                                   bytes_of(chosen.prefix ? chosen.prefix : TRACE_HOST_PREFIX),
                               .has_notice = true,
                               .rows = BUFFER_ITEMS(&rows, trace_row),
                               .row_count = BUFFER_COUNT(&rows, trace_row),
                               .footers = {chosen.two_footers ? TRACE_NO_FOOTER : trace->footers[0],
                                           trace->footers[1], trace->footers[2]}};
    const pgoref_status status = first_failure(status_of(trace), rows.status);
    if (status == PGOREF_OK) {
        trace_print(out, &table);
    }
    pgoref_buffer_free(&rows);
    return first_failure(status, out->status);
}
