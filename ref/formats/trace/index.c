/* The reader interface: a function is a method of the log's sum, called NAME@ID. */
#include "trace.h"

#include <pgoref/support/number.h>

#include <stdio.h>

static pgoref_status index_log(void *state, const pgoref_input *input, arena *memory,
                               const index_sink *functions, pgoref_traits *traits)
{
    (void)traits;
    trace_table *sum = state;
    trace_runs runs;
    pgoref_buffer name = {0};
    pgoref_status status = pgoref_trace_sum_log(input, memory, &runs, sum);
    for (size_t i = 0; status == PGOREF_OK && i < sum->row_count; i++) {
        buffer_clear(&name);
        put_bytes(&name, sum->rows[i].name);
        put_char(&name, '@');
        put_decimal(&name, sum->rows[i].id);
        index_function(functions, buffer_bytes(&name), i, sum->rows[i].total_us);
        status = name.status;
    }
    pgoref_buffer_free(&name);
    return status;
}

static pgoref_status read_method(void *state, const record_sink *sink, const uint64_t *locators,
                                 size_t count)
{
    const trace_table *sum = state;
    for (size_t i = 0; i < count; i++) {
        const trace_row *row = &sum->rows[locators[i]];
        char detail[sizeof "4294967295 bytes, hot"];
        snprintf(detail, sizeof detail, "%u bytes%s", (unsigned)row->code_size,
                 row->hotness ? ", hot" : "");
        emit_record(sink, &(pgoref_record){.kind = "total_us",
                                           .count = row->total_us,
                                           .extra_name = "count",
                                           .extra = row->count,
                                           .detail = bytes_of(detail)});
    }
    return PGOREF_OK;
}

static pgoref_status read_footers(void *state, const record_sink *sink)
{
    static const char *const kinds[] = {"merge_before_save_us", "merge_with_exist_ap_us",
                                        "save_and_rename_us"};
    const trace_table *sum = state;
    const size_t first = sum->footers[0] == TRACE_NO_FOOTER ? 1 : 0;
    for (size_t i = first; i < PGOREF_TRACE_FOOTERS; i++) {
        emit_record(
            sink, &(pgoref_record){.kind = kinds[i], .count = trace_microseconds(sum->footers[i])});
    }
    return PGOREF_OK;
}

/* An Id is a file offset, which moves from build to build. */
static void name_without_id(pgoref_bytes name, pgoref_buffer *key)
{
    size_t digits = name.size;
    while (digits > 0 && digit_value(name.data[digits - 1]) < 10) {
        digits--;
    }
    if (digits > 0 && digits < name.size && name.data[digits - 1] == '@') {
        buffer_append(key, name.data, digits - 1);
    }
}

const indexer trace_indexer = {.state_size = sizeof(trace_table),
                               .index = index_log,
                               .read = read_method,
                               .read_facts = read_footers,
                               .plain_name = name_without_id,
                               .family_name = name_without_id};
