/* The calls that need a profile's program. */
#include "calls.h"

#include <pgoref/content/ap.h>

static pgoref_status add(const workload *work)
{
    pgoref_program *program = NULL;
    const pgoref_status status = load_program(work, &program);
    pgoref_program_free(program);
    return status;
}

/* A program keeps what its first match works out, so this is the cost of each further profile. */
static pgoref_status match(const workload *work)
{
    return pgoref_program_match(work->program, &work->input, &(pgoref_fit){0});
}

static pgoref_input with_bytecode(const workload *work)
{
    pgoref_input input = work->input;
    input.bytecode = pgoref_program_bytecode(work->program);
    return input;
}

static pgoref_status check(const workload *work)
{
    const pgoref_input input = with_bytecode(work);
    return pgoref_check(&input);
}

static pgoref_status generate(const workload *work)
{
    const pgoref_request request = {.dialect = work->input.dialect,
                                    .size = work->input.bytes.size,
                                    .bytecode = pgoref_program_bytecode(work->program)};
    pgoref_buffer out = {0};
    return free_output(pgoref_generate(&request, &out, NULL), &out);
}

static pgoref_status name_methods(const workload *work)
{
    const pgoref_input input = with_bytecode(work);
    const pgoref_ap_profile *profile = work->model;
    arena memory = {0};
    pgoref_buffer scratch = {0};
    ap_naming naming;
    const pgoref_status status = pgoref_ap_start_naming(&input, profile, &memory, &naming);
    for (size_t s = 0; status == PGOREF_OK && s < profile->section_count; s++) {
        const pgoref_ap_section *section = &profile->sections[s];
        for (size_t i = 0; i < section->method_count; i++) {
            sink = pgoref_ap_name_method(&naming, section->file, &section->methods[i], &scratch)
                       .whole.size;
        }
    }
    arena_free(&memory);
    return free_output(first_failure(status, scratch.status), &scratch);
}

const call program_calls[] = {
    {"pgoref_program_add", NULL, add},
    {"pgoref_program_match", NULL, match},
    {"pgoref_check", "ap", check},
    {"pgoref_generate", "ap", generate},
    {"pgoref_ap_name_method", "ap", name_methods},
    {0},
};
