/* An .ap profile's program: static ArkTS bytecode. libpgoref reads it, as it also gives names. */
#include "matcher.h"

#include <pgoref/bytecode.h>
#include <pgoref/content/ap.h>

typedef struct {
    pgoref_bytecode *files;
} ark_program;

/* An archive under a module's resources/ is its data, and none of its code. */
static bool wants(pgoref_bytes archive, pgoref_bytes path)
{
    static const char *const archives[] = {".hap", ".hsp", ".app", ".zip"};
    const bool is_data = archive.size > 0 && bytes_start_with(path, bytes_of("resources/"));
    for (size_t i = 0; i < COUNT_OF(archives); i++) {
        if (bytes_end_with(path, bytes_of(archives[i]))) {
            return !is_data;
        }
    }
    return bytes_end_with(path, bytes_of(".abc"));
}

/* A module also holds bytecode for the JS runtime. It has the same magic, and a version from 1. */
static bool is_not_dynamic(pgoref_bytes content)
{
    enum { MAJOR_VERSION_AT = 12 };
    return !bytes_start_with(content, bytes_of("PANDA")) || content.size <= MAJOR_VERSION_AT ||
           content.data[MAJOR_VERSION_AT] == 0;
}

static pgoref_status add(void *state, const pgoref_input *file)
{
    ark_program *program = state;
    if (!program->files) {
        program->files = pgoref_bytecode_new();
    }
    return program->files ? pgoref_bytecode_add(program->files, file) : PGOREF_NO_MEMORY;
}

pgoref_bytecode *ark_bytecode(const void *state)
{
    return ((const ark_program *)state)->files;
}

static pgoref_status match(void *state, const pgoref_input *profile, pgoref_fit *fit)
{
    pgoref_input input = *profile;
    input.bytecode = ark_bytecode(state);
    return pgoref_ap_match(&input, fit);
}

static void release(void *state)
{
    pgoref_bytecode_free(((ark_program *)state)->files);
}

const matcher ark_matcher = {
    .format = "ap",
    .state_size = sizeof(ark_program),
    .takes_archives = true,
    .wants = wants,
    .has_code = is_not_dynamic,
    .add = add,
    .match = match,
    .release = release,
};
