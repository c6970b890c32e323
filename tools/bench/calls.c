#include "calls.h"

#include <pgoref/art.h>
#include <pgoref/content/ap.h>
#include <pgoref/diff.h>
#include <pgoref/merge.h>
#include <pgoref/trace.h>

#include <libdeflate.h>

/* Results go here, so that the compiler cannot drop the work. */
static volatile uint64_t sink;

static bool discard(void *context, pgoref_bytes bytes)
{
    (void)context;
    sink = bytes.size;
    return true;
}

static void see_field(void *context, const pgoref_field *field)
{
    (void)context;
    sink = field->value;
}

static void see_record(void *context, size_t function, const pgoref_record *record)
{
    (void)context;
    sink = function + record->count;
}

static void see_change(void *context, const pgoref_change *change)
{
    (void)context;
    sink = change->kind;
}

static void see_rule(void *context, const pgoref_art_rule *rule)
{
    (void)context;
    sink = rule->flags;
}

static pgoref_status free_output(pgoref_status status, pgoref_buffer *out)
{
    pgoref_buffer_free(out);
    return status;
}

/* ---- Any format ---- */

static pgoref_status checksum(const workload *work)
{
    sink = libdeflate_adler32(1, work->input.bytes.data, work->input.bytes.size);
    return PGOREF_OK;
}

static pgoref_status check(const workload *work)
{
    return pgoref_check(&work->input);
}

static pgoref_status explain(const workload *work)
{
    return pgoref_explain(&work->input, see_field, NULL);
}

static pgoref_status decode(const workload *work)
{
    pgoref_buffer out = {.drain = discard};
    return free_output(pgoref_decode(&work->input, &out), &out);
}

static pgoref_status encode(const workload *work)
{
    pgoref_buffer out = {0};
    pgoref_input source = work->input;
    source.bytes = work->json;
    return free_output(pgoref_encode(&source, &out), &out);
}

static pgoref_status patch(const workload *work)
{
    pgoref_buffer out = {0};
    return free_output(pgoref_patch(&work->input, (const char *[]){"flip end-1"}, 1, true, &out),
                       &out);
}

static pgoref_status generate(const workload *work)
{
    pgoref_buffer out = {0};
    const pgoref_request request = {.format = work->input.format, .size = work->input.bytes.size};
    return free_output(pgoref_generate(&request, &out, NULL), &out);
}

static pgoref_status merge(const workload *work)
{
    pgoref_buffer out = {0};
    pgoref_merge *sum = pgoref_merge_new(&work->input);
    if (!sum) {
        return PGOREF_NO_MEMORY;
    }
    pgoref_status status = pgoref_merge_add(sum, &work->input, 1);
    if (status == PGOREF_OK) {
        status = pgoref_merge_finish(sum, &out);
    }
    pgoref_merge_free(sum);
    return free_output(status, &out);
}

static pgoref_status with_reader(const workload *work, pgoref_status (*use)(pgoref_reader *reader))
{
    pgoref_reader *reader = NULL;
    pgoref_status status = pgoref_reader_open(&work->input, &reader);
    if (status == PGOREF_OK && use) {
        status = use(reader);
    }
    pgoref_reader_close(reader);
    return status;
}

static pgoref_status visit_records(pgoref_reader *reader)
{
    return pgoref_reader_read_all(reader, see_record, NULL);
}

static pgoref_status find_each_name(pgoref_reader *reader)
{
    for (size_t i = 0; i < pgoref_reader_function_count(reader); i++) {
        sink = pgoref_reader_may_have_data(reader, pgoref_reader_function(reader, i).name);
    }
    return PGOREF_OK;
}

static pgoref_status compare_with_itself(pgoref_reader *reader)
{
    return pgoref_diff(reader, reader, see_change, NULL, &(double){0});
}

static pgoref_status open_reader(const workload *work)
{
    return with_reader(work, NULL);
}

static pgoref_status read_all(const workload *work)
{
    return with_reader(work, visit_records);
}

static pgoref_status find_all(const workload *work)
{
    return with_reader(work, find_each_name);
}

static pgoref_status diff(const workload *work)
{
    return with_reader(work, compare_with_itself);
}

/* ---- One format ---- */

static pgoref_ap_options core_options(const workload *work)
{
    return (pgoref_ap_options){pgoref_ap_dialect_caps(work->input.dialect), (void *)work->scratch,
                               PGOREF_AP_SCRATCH_WORDS(work->input.bytes.size), NULL, NULL};
}

static pgoref_status core_decode(const workload *work)
{
    const pgoref_ap_options options = core_options(work);
    const pgoref_ap_status status =
        pgoref_ap_decode(work->input.bytes, &options, &(pgoref_ap_view){0}, &(pgoref_ap_fault){0});
    return status == PGOREF_AP_OK ? PGOREF_OK : PGOREF_INVALID;
}

static pgoref_status core_encode(const workload *work)
{
    const pgoref_ap_options options = core_options(work);
    uint8_t *out = (uint8_t *)(options.scratch + options.scratch_words);
    const pgoref_ap_status status =
        pgoref_ap_encode(work->model, &options, out, work->input.bytes.size, &(pgoref_ap_fault){0});
    return status == PGOREF_AP_OK ? PGOREF_OK : PGOREF_INVALID;
}

static pgoref_status parse_rules(const workload *work)
{
    return pgoref_art_parse(&work->input,
                            &(pgoref_art_builder){.add_class = see_rule, .add_method = see_rule});
}

/* Records and prints a table about as long as the input. */
static pgoref_status record_trace(const workload *work)
{
    enum { ROW_SIZE = 169 };
    pgoref_buffer out = {.drain = discard};
    pgoref_trace *trace = pgoref_trace_new();
    if (!trace) {
        return PGOREF_NO_MEMORY;
    }
    pgoref_trace_enable(trace, true);
    for (uint32_t id = 0; id < work->input.bytes.size / ROW_SIZE; id++) {
        pgoref_trace_set_method(trace, id, bytes_of("method"), id, true);
        pgoref_trace_add_time(trace, id, 0.25F);
    }
    const pgoref_status status = pgoref_trace_print(trace, NULL, &out);
    pgoref_trace_free(trace);
    return free_output(status, &out);
}

const call calls[] = {
    {"limit", NULL, checksum},
    {"pgoref_ap_decode", "ap", core_decode},
    {"pgoref_ap_encode", "ap", core_encode},
    {"pgoref_art_parse", "art", parse_rules},
    {"pgoref_trace_print", "trace", record_trace},
    {"pgoref_check", NULL, check},
    {"pgoref_explain", NULL, explain},
    {"pgoref_decode", NULL, decode},
    {"pgoref_encode", NULL, encode},
    {"pgoref_patch", NULL, patch},
    {"pgoref_generate", NULL, generate},
    {"pgoref_merge", NULL, merge},
    {"pgoref_reader_open", NULL, open_reader},
    {"pgoref_reader_read_all", NULL, read_all},
    {"pgoref_reader_find", NULL, find_all},
    {"pgoref_diff", NULL, diff},
    {0},
};

pgoref_status prepare_workload(workload *work)
{
    pgoref_buffer json = {0};
    pgoref_status status = pgoref_read_content(&work->input, &work->memory, &work->model);
    if (status == PGOREF_OK) {
        status = pgoref_decode(&work->input, &json);
    }
    work->json = arena_keep(&work->memory, &json);
    work->scratch = arena_zeroed(&work->memory, work->input.bytes.size + 4, 2);
    return first_failure(status, work->memory.status);
}
