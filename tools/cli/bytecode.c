#include "bytecode.h"

#include "folders.h"
#include "input.h"

#include <pgoref/bytecode.h>

typedef struct {
    pgoref_bytecode *set;
    pgoref_buffer content;
    size_t found;
} loading;

static int load_file(void *context, const char *path, bool is_in_folder)
{
    loading *l = context;
    if (is_in_folder && !bytes_end_with(bytes_of(path), bytes_of(".abc"))) {
        return EXIT_OK;
    }
    l->found++;
    const int code = read_file(path, &l->content);
    const pgoref_input file = {.name = input_name(path),
                               .bytes = buffer_bytes(&l->content),
                               .reporter.report = print_error};
    if (code != EXIT_OK) {
        return code;
    }
    return exit_code(pgoref_bytecode_add(l->set, &file));
}

int load_bytecode(const arguments *args, pgoref_bytecode **set)
{
    if (!option_value(args, &option_abc)) {
        return EXIT_OK;
    }
    loading l = {.set = *set = pgoref_bytecode_new()};
    int code = exit_code(l.set ? PGOREF_OK : PGOREF_NO_MEMORY);
    const char *path = NULL;
    for (size_t at = 0; code == EXIT_OK && (path = next_option_value(args, &option_abc, &at));) {
        l.found = 0;
        code = visit_files(path, load_file, &l);
        if (code == EXIT_OK && l.found == 0) {
            code = tool_error("%s: holds no .abc file", path);
        }
    }
    pgoref_buffer_free(&l.content);
    return code;
}
