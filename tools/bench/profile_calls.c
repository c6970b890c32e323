/* The calls that take a profile of any format. */
#include "calls.h"

#include <pgoref/diff.h>
#include <pgoref/merge.h>
#include <pgoref/mutate.h>

#include <libdeflate.h>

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

static void see_match(void *context, pgoref_match match)
{
    (void)context;
    sink = match.function;
}

/* ---- Checking and reading ---- */

static pgoref_status checksum(const workload *work)
{
    sink = libdeflate_adler32(1, work->input.bytes.data, work->input.bytes.size);
    return PGOREF_OK;
}

static pgoref_status identify(const workload *work)
{
    return pgoref_identify(&(pgoref_input){.bytes = work->input.bytes});
}

static pgoref_status widen_dialect(const workload *work)
{
    return pgoref_widen_dialect(&(pgoref_input){.bytes = work->input.bytes});
}

static pgoref_status describe_foreign(const workload *work)
{
    sink = pgoref_describe_foreign(work->input.bytes) != NULL;
    return PGOREF_OK;
}

static pgoref_status check_prefix(const workload *work)
{
    sink = pgoref_prefix_is_invalid(&work->input);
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

static pgoref_status walk_fields(const workload *work)
{
    return pgoref_walk_fields(&work->input, see_field, NULL);
}

static pgoref_status read_content(const workload *work)
{
    arena memory = {0};
    pgoref_input input = work->input;
    const pgoref_status status = pgoref_read_content(&input, &memory, &(void *){NULL});
    arena_free(&memory);
    return status;
}

static pgoref_status decode(const workload *work)
{
    pgoref_buffer out = {.drain = discard};
    return free_output(pgoref_decode(&work->input, &out), &out);
}

/* ---- Writing ---- */

static pgoref_status write_content(const workload *work)
{
    pgoref_buffer out = {0};
    return free_output(pgoref_write_content(&work->input, work->model, &out), &out);
}

static pgoref_status write_as_given(const workload *work)
{
    pgoref_buffer out = {0};
    return free_output(pgoref_write_content_as_given(&work->input, work->model, &out), &out);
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

static pgoref_status find_place(const workload *work)
{
    return pgoref_find_place(&work->input, buffer_bytes(&work->last_path), &(size_t){0});
}

static pgoref_status mutate(const workload *work)
{
    const pgoref_bytes file = work->input.bytes;
    memcpy(work->scratch, file.data, file.size);
    sink = pgoref_mutate(work->scratch, file.size, 2 * file.size, 1, NULL);
    return PGOREF_OK;
}

static pgoref_request request_like(const pgoref_input *input)
{
    return (pgoref_request){
        .format = input->format, .dialect = input->dialect, .size = input->bytes.size};
}

static pgoref_status generate(const workload *work)
{
    pgoref_buffer out = {0};
    const pgoref_request request = request_like(&work->input);
    return free_output(pgoref_generate(&request, &out, NULL), &out);
}

static pgoref_status generate_content(const workload *work)
{
    arena memory = {0};
    pgoref_buffer out = {0};
    const pgoref_request request = request_like(&work->input);
    const pgoref_status status =
        pgoref_generate_content(&request, &memory, &out, &(const void *){NULL}, NULL);
    arena_free(&memory);
    return free_output(status, &out);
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
        status = pgoref_merge_add(sum, &work->rerun, 1);
    }
    if (status == PGOREF_OK) {
        status = pgoref_merge_finish(sum, &out);
    }
    pgoref_merge_free(sum);
    return free_output(status, &out);
}

/* ---- The reader. Each time includes opening it. ---- */

typedef pgoref_status reader_use(pgoref_reader *reader, size_t function);

/* Calls `use` on each of the profile's functions. */
static pgoref_status with_each_function(const workload *work, reader_use *use)
{
    pgoref_reader *reader = NULL;
    pgoref_status status = pgoref_reader_open(&work->input, &reader);
    for (size_t i = 0; status == PGOREF_OK && i < pgoref_reader_function_count(reader); i++) {
        status = use(reader, i);
    }
    pgoref_reader_close(reader);
    return status;
}

static pgoref_status see_function(pgoref_reader *reader, size_t function)
{
    sink = pgoref_reader_function(reader, function).weight;
    return PGOREF_OK;
}

static pgoref_status read_function(pgoref_reader *reader, size_t function)
{
    return pgoref_reader_read(reader, function, see_record, NULL);
}

static pgoref_status find_best(pgoref_reader *reader, size_t function)
{
    const pgoref_bytes name = pgoref_reader_function(reader, function).name;
    return pgoref_reader_find(reader, name, NULL, NULL, &(pgoref_match){0});
}

static pgoref_status find_every_match(pgoref_reader *reader, size_t function)
{
    const pgoref_bytes name = pgoref_reader_function(reader, function).name;
    return pgoref_reader_find_all(reader, name, see_match, NULL);
}

static pgoref_status ask_for_data(pgoref_reader *reader, size_t function)
{
    sink = pgoref_reader_may_have_data(reader, pgoref_reader_function(reader, function).name);
    return PGOREF_OK;
}

static pgoref_status open_reader(const workload *work)
{
    return with_each_function(work, see_function);
}

static pgoref_status read_each(const workload *work)
{
    return with_each_function(work, read_function);
}

static pgoref_status find_each(const workload *work)
{
    return with_each_function(work, find_best);
}

static pgoref_status find_all_of_each(const workload *work)
{
    return with_each_function(work, find_every_match);
}

static pgoref_status ask_for_each(const workload *work)
{
    return with_each_function(work, ask_for_data);
}

static pgoref_status read_all(const workload *work)
{
    pgoref_reader *reader = NULL;
    pgoref_status status = pgoref_reader_open(&work->input, &reader);
    if (status == PGOREF_OK) {
        status = pgoref_reader_read_facts(reader, see_record, NULL);
    }
    if (status == PGOREF_OK) {
        status = pgoref_reader_read_all(reader, see_record, NULL);
    }
    pgoref_reader_close(reader);
    return status;
}

static pgoref_status diff(const workload *work)
{
    pgoref_reader *before = NULL;
    pgoref_reader *after = NULL;
    pgoref_status status = pgoref_reader_open(&work->input, &before);
    if (status == PGOREF_OK) {
        status = pgoref_reader_open(&work->rerun, &after);
    }
    if (status == PGOREF_OK) {
        status = pgoref_diff(before, after, see_change, NULL, &(double){0});
    }
    pgoref_reader_close(before);
    pgoref_reader_close(after);
    return status;
}

const call profile_calls[] = {
    {"limit", NULL, checksum},
    {"pgoref_identify", NULL, identify},
    {"pgoref_widen_dialect", NULL, widen_dialect},
    {"pgoref_describe_foreign", NULL, describe_foreign},
    {"pgoref_prefix_is_invalid", NULL, check_prefix},
    {"pgoref_check", NULL, check},
    {"pgoref_explain", NULL, explain},
    {"pgoref_walk_fields", NULL, walk_fields},
    {"pgoref_read_content", NULL, read_content},
    {"pgoref_decode", NULL, decode},
    {"pgoref_write_content", NULL, write_content},
    {"pgoref_write_content_as_given", NULL, write_as_given},
    {"pgoref_encode", NULL, encode},
    {"pgoref_patch", NULL, patch},
    {"pgoref_find_place", NULL, find_place},
    {"pgoref_mutate", NULL, mutate},
    {"pgoref_generate", NULL, generate},
    {"pgoref_generate_content", NULL, generate_content},
    {"pgoref_merge", NULL, merge},
    {"pgoref_reader_open", NULL, open_reader},
    {"pgoref_reader_read", NULL, read_each},
    {"pgoref_reader_read_all", NULL, read_all},
    {"pgoref_reader_find", NULL, find_each},
    {"pgoref_reader_find_all", NULL, find_all_of_each},
    {"pgoref_reader_may_have_data", NULL, ask_for_each},
    {"pgoref_diff", NULL, diff},
    {0},
};
