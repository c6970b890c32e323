/* What the calls share. */
#include "calls.h"

volatile uint64_t sink;

bool discard(void *context, pgoref_bytes bytes)
{
    (void)context;
    sink = bytes.size;
    return true;
}

pgoref_status free_output(pgoref_status status, pgoref_buffer *out)
{
    pgoref_buffer_free(out);
    return status;
}

pgoref_status load_program(const workload *work, pgoref_program **program)
{
    pgoref_status status = pgoref_program_new(&work->input, program);
    if (status == PGOREF_OK) {
        status = pgoref_program_add(*program, &work->code);
    }
    if (status == PGOREF_OK && work->mapping.name) {
        status = pgoref_program_add_mapping(*program, &work->mapping);
    }
    return status;
}

static void keep_path(void *context, const pgoref_field *field)
{
    buffer_clear(context);
    put_text(context, field->path);
}

pgoref_status prepare_workload(workload *work)
{
    pgoref_buffer json = {0};
    pgoref_status status = pgoref_read_content(&work->input, &work->memory, &work->model);
    if (status == PGOREF_OK) {
        status = pgoref_decode(&work->input, &json);
    }
    if (status == PGOREF_OK) {
        status = pgoref_walk_fields(&work->input, keep_path, &work->last_path);
    }
    if (status == PGOREF_OK && work->code.name) {
        status = load_program(work, &work->program);
    }
    work->json = arena_keep(&work->memory, &json);
    work->scratch = arena_zeroed(&work->memory, work->input.bytes.size + 4, 2);
    return first_failure(status, first_failure(work->last_path.status, work->memory.status));
}
