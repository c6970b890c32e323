/* The calls that belong to one format. */
#include "calls.h"

#include <pgoref/content/ap.h>
#include <pgoref/content/art.h>
#include <pgoref/content/fdata.h>
#include <pgoref/content/trace.h>
#include <pgoref/support/number.h>

/* ---- .ap ---- */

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

/* Gets each record by its position, and finds it again by its key. */
static void look_up_records(const pgoref_ap_method_view *method)
{
    pgoref_ap_cache cache;
    for (uint32_t i = 0; pgoref_ap_get_cache(method, i, &cache); i++) {
        sink = pgoref_ap_find_pc(&method->caches, cache.pc);
    }
    pgoref_ap_branch branch;
    for (uint32_t i = 0; pgoref_ap_get_branch(method, i, &branch); i++) {
        sink = pgoref_ap_find_pc(&method->branches, branch.pc);
    }
    pgoref_ap_throw site;
    for (uint32_t i = 0; pgoref_ap_get_throw(method, i, &site); i++) {
        sink = pgoref_ap_find_pc(&method->throws, site.pc);
    }
}

static pgoref_status core_look_up(const workload *work)
{
    const pgoref_ap_options options = core_options(work);
    pgoref_ap_view view;
    if (pgoref_ap_decode(work->input.bytes, &options, &view, &(pgoref_ap_fault){0}) !=
        PGOREF_AP_OK) {
        return PGOREF_INVALID;
    }
    pgoref_ap_file file;
    for (uint32_t f = 0; pgoref_ap_get_file(&view, f, &file); f++) {
        pgoref_ap_section_view section;
        const bool has_section = pgoref_ap_find_section(&view, f, &section);
        pgoref_ap_method_view method;
        for (uint32_t i = 0; has_section && pgoref_ap_get_method(&view, &section, i, &method);
             i++) {
            sink = pgoref_ap_find_method(&view, &section, method.method_idx, &method);
            look_up_records(&method);
        }
    }
    return PGOREF_OK;
}

static pgoref_status core_encoded_size(const workload *work)
{
    sink = pgoref_ap_encoded_size(work->model);
    return PGOREF_OK;
}

static pgoref_status core_encode(const workload *work)
{
    const pgoref_ap_options options = core_options(work);
    uint8_t *out = (uint8_t *)(options.scratch + options.scratch_words);
    const pgoref_ap_status status =
        pgoref_ap_encode(work->model, &options, out, work->input.bytes.size, &(pgoref_ap_fault){0});
    return status == PGOREF_AP_OK ? PGOREF_OK : PGOREF_INVALID;
}

static pgoref_status read_ap(const workload *work)
{
    arena memory = {0};
    const pgoref_status status =
        pgoref_ap_read(&work->input, &memory, NULL, NULL, &(pgoref_ap_profile){0});
    arena_free(&memory);
    return status;
}

/* ---- .fdata ---- */

static void see_record(void *context, fdata_type type, const fdata_record *record)
{
    (void)context;
    sink = type + record->from.offset;
}

static pgoref_status parse_records(const workload *work)
{
    arena memory = {0};
    const pgoref_status status =
        pgoref_fdata_parse(&work->input, see_record, NULL, &memory, &(fdata_profile){0});
    arena_free(&memory);
    return status;
}

/* ---- ART ---- */

static void see_rule(void *context, const pgoref_art_rule *rule)
{
    (void)context;
    sink = rule->flags;
}

static const pgoref_art_builder builder = {.add_class = see_rule, .add_method = see_rule};

static pgoref_status parse_rules(const workload *work)
{
    return pgoref_art_parse(&work->input, &builder);
}

static void parse_again(void *context, pgoref_bytes text, const pgoref_art_rule *rule)
{
    (void)context;
    if (rule->name.size > 0) {
        sink = pgoref_art_parse_rule(&(pgoref_input){.bytes = text}, &builder);
    }
}

static pgoref_status parse_each_rule(const workload *work)
{
    return pgoref_art_visit_lines(&work->input, parse_again, NULL);
}

static pgoref_status stream_rules(const workload *work)
{
    enum { PIECE_SIZE = 64 << 10 };
    pgoref_art_stream *stream = pgoref_art_stream_new(&work->input, &builder);
    if (!stream) {
        return PGOREF_NO_MEMORY;
    }
    for (pgoref_bytes rest = work->input.bytes; rest.size > 0;) {
        const pgoref_bytes piece = {rest.data, min_size(rest.size, PIECE_SIZE)};
        sink = pgoref_art_stream_feed(stream, piece);
        rest = bytes_after(rest, piece.size);
    }
    return pgoref_art_stream_finish(stream);
}

static void try_pattern(void *context, const pgoref_art_rule *rule)
{
    (void)context;
    sink = pgoref_art_covers(bytes_of("L**/ui*/**;->get*(**)**"), rule->name);
}

static pgoref_status cover_each_method(const workload *work)
{
    return pgoref_art_parse(&work->input, &(pgoref_art_builder){.add_method = try_pattern});
}

static void see_joined(void *context, const art_joined *rule)
{
    (void)context;
    sink = rule->tally.lines;
}

static pgoref_status join_rules(const workload *work)
{
    return pgoref_art_visit_joined(&work->input, see_joined, NULL, &(uint64_t){0});
}

/* ---- PGO Trace ---- */

static pgoref_status sum_log(const workload *work)
{
    arena memory = {0};
    const pgoref_status status =
        pgoref_trace_sum_log(&work->input, &memory, &(trace_runs){0}, &(trace_table){0});
    arena_free(&memory);
    return status;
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

const call format_calls[] = {
    {"pgoref_ap_decode", "ap", core_decode},
    {"pgoref_ap_get,find", "ap", core_look_up},
    {"pgoref_ap_encoded_size", "ap", core_encoded_size},
    {"pgoref_ap_encode", "ap", core_encode},
    {"pgoref_ap_read", "ap", read_ap},
    {"pgoref_fdata_parse", "fdata", parse_records},
    {"pgoref_art_parse", "art", parse_rules},
    {"pgoref_art_parse_rule", "art", parse_each_rule},
    {"pgoref_art_stream", "art", stream_rules},
    {"pgoref_art_covers", "art", cover_each_method},
    {"pgoref_art_visit_joined", "art", join_rules},
    {"pgoref_trace_sum_log", "trace", sum_log},
    {"pgoref_trace_print", "trace", record_trace},
    {0},
};
