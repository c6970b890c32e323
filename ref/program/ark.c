/* An .ap profile's program: static ArkTS bytecode. libpgoref reads it, as it also gives names. */
#include "matcher.h"

#include <pgoref/bytecode.h>
#include <pgoref/support/bytes.h>

typedef struct {
    pgoref_bytecode *files;
} ark_program;

static bool is_code(pgoref_bytes path)
{
    return bytes_end_with(path, bytes_of(".abc"));
}

static pgoref_status add(void *state, const pgoref_input *file)
{
    ark_program *program = state;
    if (!program->files) {
        program->files = pgoref_bytecode_new();
    }
    return program->files ? pgoref_bytecode_add(program->files, file) : PGOREF_NO_MEMORY;
}

const pgoref_bytecode *ark_bytecode(const void *state)
{
    return ((const ark_program *)state)->files;
}

static pgoref_status match(void *state, const pgoref_input *profile, pgoref_fit *fit)
{
    (void)state, (void)profile, (void)fit;
    return PGOREF_OK;
}

static void release(void *state)
{
    pgoref_bytecode_free(((ark_program *)state)->files);
}

const matcher ark_matcher = {
    .format = "ap",
    .state_size = sizeof(ark_program),
    .is_code = is_code,
    .archives = (const char *const[]){".hap", ".hsp", ".app", ".zip", NULL},
    .add = add,
    .match = match,
    .release = release,
};
