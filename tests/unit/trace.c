/* The recorder against upstream's printer, and the reader interface over a log. */
#include "helpers.h"

#include <pgoref/support/number.h>

#include <math.h>
#include <pgoref/trace.h>

static pgoref_bytes recorded(const char *name, const char *extension)
{
    return load_file(
        (const char *)arena_format(&test_memory, "corpus/recorded/trace/%s.%s", name, extension)
            .data);
}

static pgoref_trace *new_enabled(void)
{
    pgoref_trace *trace = pgoref_trace_new();
    pgoref_trace_enable(trace, true);
    return trace;
}

/* Frees the recorder. */
static outcome printed(pgoref_trace *trace, const pgoref_trace_style *style)
{
    pgoref_buffer out = {0};
    const pgoref_status status = pgoref_trace_print(trace, style, &out);
    pgoref_trace_free(trace);
    return outcome_of(status, &out);
}

enum { TABLE, KIND, NAME, ID, CODE_SIZE, HOTNESS, COUNT, AVG, TOTAL, PRINTED, COLUMNS };

/* Records a table of the TSV. Returns how many lines upstream printed for it. */
static size_t replay(pgoref_trace *trace, pgoref_bytes tsv, unsigned table)
{
    size_t lines = 6;
    pgoref_trace_footer footer = PGOREF_TRACE_MERGE_BEFORE_SAVE;
    while (tsv.size > 0) {
        pgoref_bytes line = bytes_take_until(&tsv, '\n');
        pgoref_bytes cells[COLUMNS];
        double values[COLUMNS] = {0};
        for (size_t i = 0; i < COLUMNS; i++) {
            cells[i] = bytes_take_until(&line, '\t');
            parse_double(cells[i], &values[i]);
        }
        if (values[TABLE] != table) {
            continue;
        }
        lines += values[PRINTED] == 1;
        if (bytes_equal(cells[KIND], bytes_of("footer"))) {
            pgoref_trace_set_footer(trace, footer++, (float)values[TOTAL]);
            continue;
        }
        const uint32_t id = (uint32_t)values[ID];
        pgoref_trace_set_method(trace, id, cells[NAME], (uint32_t)values[CODE_SIZE],
                                values[HOTNESS] == 1);
        for (uint32_t i = 0; i < (uint32_t)values[COUNT]; i++) { /* a TSV has only their sum */
            pgoref_trace_add_time(trace, id, i == 0 ? (float)values[TOTAL] : 0);
        }
    }
    return lines;
}

Test(trace, recorder_prints_each_line_as_upstream_did)
{
    const struct {
        const char *name;
        unsigned table;
        pgoref_trace_style style;
    } samples[] = {{"host", 1, {0}},
                   {"awkward", 1, {0}},
                   {"bare", 1, {.prefix = ""}},
                   {"hilog", 1, {.device_threshold = true}},
                   {"hilog", 2, {.device_threshold = true}}};
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        const pgoref_bytes log = recorded(samples[i].name, "log");
        pgoref_trace *trace = new_enabled();
        size_t lines = replay(trace, recorded(samples[i].name, "tsv"), samples[i].table);
        for (pgoref_bytes rest = printed(trace, &samples[i].style).output; rest.size > 0; lines--) {
            pgoref_bytes line = bytes_take_until(&rest, '\n');
            line.size++;
            cr_expect_lt(bytes_find(log, line), log.size, "%.*s", QUOTED(line));
        }
        cr_expect_eq(lines, 0, "%s", samples[i].name);
    }
}

Test(trace, recorder_rounds_as_printf_does)
{
    rng random = {1};
    for (uint32_t i = 0; i < 300; i++) {
        pgoref_trace *trace = new_enabled();
        pgoref_trace_set_method(trace, 1, bytes_of("f"), 0, false);
        const uint32_t count = i < 2 ? 1000005 + 10 * i : 1 + random_below(&random, 4);
        double sum = 0;
        for (uint32_t n = 0; n < count; n++) {
            const float ms =
                (float)random_count(&random, i < 2 ? 4 : 30) / 16; /* ties are common */
            pgoref_trace_add_time(trace, 1, ms);
            sum += ms;
        }
        const float total = (float)sum;
        const float average = total / (float)count;
        const pgoref_bytes cells =
            arena_format(&test_memory, "%20g%20.3f%20.3f\n", (double)count, average, total);
        const char *table = printed(trace, NULL).text;
        expect_contains(table, (const char *)cells.data);
    }
}

Test(trace, recorder_does_nothing_while_off)
{
    pgoref_trace *trace = pgoref_trace_new();
    cr_expect_not(pgoref_trace_is_enabled(trace));
    cr_expect_eq(pgoref_trace_set_method(trace, 1, bytes_of("f"), 0, false), PGOREF_OK);
    cr_expect_eq(pgoref_trace_add_time(trace, 1, 5), PGOREF_OK);
    cr_expect_eq(pgoref_trace_set_footer(trace, PGOREF_TRACE_SAVE_AND_RENAME, 5), PGOREF_OK);
    pgoref_trace_enable(trace, true);
    cr_expect(pgoref_trace_is_enabled(trace));
    cr_expect(bytes_equal(printed(trace, &(pgoref_trace_style){.two_footers = true}).output,
                          file_from("{'format': 'trace', 'tables': [{}]}")));
    cr_expect_eq(printed(pgoref_trace_new(), NULL).output.size, 0);
}

Test(trace, recorder_keys_on_the_id_and_refuses_what_cannot_be_printed)
{
    pgoref_trace *trace = new_enabled();
    pgoref_trace_set_method(trace, 1, bytes_of("first"), 8, false);
    pgoref_trace_set_method(trace, 1, bytes_of("second"), 9, true);
    pgoref_trace_add_time(trace, 1, 1e12F);
    pgoref_trace_add_time(trace, 1, 1e12F);
    cr_expect_eq(pgoref_trace_set_method(trace, 2, bytes_of("a\nb"), 0, false), PGOREF_INVALID);
    cr_expect_eq(pgoref_trace_add_time(trace, 2, 1), PGOREF_INVALID);
    cr_expect_eq(pgoref_trace_add_time(trace, 1, -1), PGOREF_INVALID);
    cr_expect_eq(pgoref_trace_add_time(trace, 1, NAN), PGOREF_INVALID);
    cr_expect_eq(pgoref_trace_set_footer(trace, PGOREF_TRACE_FOOTERS, 1), PGOREF_INVALID);
    cr_expect_eq(pgoref_trace_set_footer(trace, 0, INFINITY), PGOREF_INVALID);
    cr_expect_eq(pgoref_trace_set_footer(trace, 0, -0.0F), PGOREF_OK);
    const char *json = decoded(input_of(NULL, NULL, printed(trace, NULL).output)).text;
    expect_contains(json, "\"first\", \"code_size\": 8, \"hotness\": true, \"count\": 2,");
    expect_contains(json, "\"total_us\": 1000000000000000}");
}

Test(trace, a_cut_log_is_refused_or_has_only_whole_tables)
{
    const pgoref_bytes log = recorded("host", "log");
    const size_t end = bytes_find(log, bytes_of("\nprogram output"));
    for (size_t size = 1; size <= log.size; size++) {
        const pgoref_input input = input_of("trace", NULL, (pgoref_bytes){log.data, size});
        cr_assert_eq(checked(input).status, size < end ? PGOREF_INVALID : PGOREF_OK, "%zu", size);
    }
}

static void put_record(void *context, size_t function, const pgoref_record *record)
{
    (void)function;
    put_format(context, "%s %u %u %.*s;", record->kind, (unsigned)record->count,
               (unsigned)record->extra, QUOTED(record->detail));
}

Test(trace, reader_gives_the_last_table_of_a_process)
{
    const pgoref_input input = input_of(NULL, NULL, recorded("hilog", "log"));
    pgoref_reader *reader = NULL;
    cr_assert_eq(pgoref_reader_open(&input, &reader), PGOREF_OK);
    cr_expect_eq(pgoref_reader_function_count(reader), 6);
    pgoref_match match;
    pgoref_reader_find(reader, bytes_of("#*#render@1"), NULL, NULL, &match);
    cr_expect_eq(match.kind, PGOREF_MATCH_FAMILY);
    pgoref_reader_find(reader, bytes_of("#*#render"), NULL, NULL, &match);
    cr_expect_eq(match.kind, PGOREF_MATCH_EXACT);
    cr_expect_not(pgoref_reader_may_have_data(reader, bytes_of("func_main_0")));
    pgoref_buffer text = {0};
    pgoref_reader_read(reader, match.function, put_record, &text);
    const pgoref_status status = pgoref_reader_read_facts(reader, put_record, &text);
    cr_expect_str_eq(outcome_of(status, &text).text,
                     "total_us 6838 20 188 bytes, hot;merge_before_save_us 388 0 ;"
                     "merge_with_exist_ap_us 4011 0 ;save_and_rename_us 9875 0 ;");
    pgoref_reader_close(reader);
}
