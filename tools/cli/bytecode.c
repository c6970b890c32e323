#include "bytecode.h"

#include "folders.h"
#include "input.h"

#include <pgoref/bytecode.h>

typedef struct {
    pgoref_bytecode *set;
    pgoref_buffer content;
    size_t found;
} loader;

static int load_file(void *context, const char *path, bool is_in_folder)
{
    loader *state = context;
    if (is_in_folder && !bytes_end_with(bytes_of(path), bytes_of(".abc"))) {
        return EXIT_OK;
    }
    state->found++;
    const int code = read_file(path, &state->content);
    if (code != EXIT_OK) {
        return code;
    }
    const pgoref_input file = {.name = input_name(path),
                               .bytes = buffer_bytes(&state->content),
                               .reporter.report = print_error};
    return exit_code(pgoref_bytecode_add(state->set, &file));
}

int load_bytecode(const arguments *args, pgoref_bytecode **set)
{
    if (!option_value(args, &option_abc)) {
        return EXIT_OK;
    }
    *set = pgoref_bytecode_new();
    if (!*set) {
        return exit_code(PGOREF_NO_MEMORY);
    }
    loader state = {.set = *set};
    int code = EXIT_OK;
    const char *path = NULL;
    for (size_t at = 0; code == EXIT_OK && (path = next_option_value(args, &option_abc, &at));) {
        state.found = 0;
        code = visit_files(path, load_file, &state);
        if (code == EXIT_OK && state.found == 0) {
            code = tool_error("%s: holds no .abc file", path);
        }
    }
    pgoref_buffer_free(&state.content);
    return code;
}
