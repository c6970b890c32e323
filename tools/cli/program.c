#include "program.h"

#include "folders.h"
#include "input.h"

#include <limits.h>
#include <stdlib.h>

const option_spec option_program = {"program", "FILE|DIR",
                                    "the code that the profile must fit; repeatable", 0};
const option_spec option_mapping = {"mapping", "FILE", "R8's mapping.txt, if it renamed that code",
                                    0};

typedef pgoref_status file_adder(pgoref_program *program, const pgoref_input *file);

typedef struct {
    pgoref_program *program;
    pgoref_reporter reporter;
    pgoref_buffer content;
    pgoref_bytes folder; /* that is being searched */
} loader;

static int load_file(loader *l, const char *path, file_adder *add)
{
    const int code = read_file(path, &l->content);
    if (code != EXIT_OK) {
        return code;
    }
    const pgoref_input file = {.name = input_name(path),
                               .bytes = buffer_bytes(&l->content),
                               .lenient = true,
                               .reporter = l->reporter};
    return exit_code(add(l->program, &file));
}

/* The folders above the one that the user names say nothing about the file. */
static pgoref_bytes path_within(pgoref_bytes folder, pgoref_bytes path)
{
    return bytes_start_with(path, folder) ? bytes_after(path, folder.size) : path;
}

/* An .ap profile names its bytecode by absolute paths. */
static int add_real_path(const loader *l, const char *path)
{
    char real[PATH_MAX];
    if (!pgoref_program_bytecode(l->program) || !realpath(path, real)) {
        return EXIT_OK;
    }
    return exit_code(pgoref_program_add_alias(l->program, path, real));
}

static int load_if_wanted(void *context, const char *path, bool is_in_folder)
{
    loader *l = context;
    if (is_in_folder && !pgoref_program_wants(l->program, path_within(l->folder, bytes_of(path)))) {
        return EXIT_OK;
    }
    const int code =
        load_file(l, path, is_in_folder ? pgoref_program_add_if_code : pgoref_program_add);
    return code == EXIT_OK ? add_real_path(l, path) : code;
}

/* `wanted` says what the path must hold. */
static int load_path(loader *l, const char *path, const char *wanted)
{
    const size_t before = pgoref_program_file_count(l->program);
    l->folder = bytes_of(path);
    const int code = visit_files(path, load_if_wanted, l);
    if (code == EXIT_OK && pgoref_program_file_count(l->program) == before) {
        return tool_error("%s: holds no %s", path, wanted);
    }
    return code;
}

static int load_option(const arguments *args, const option_spec *option, const char *wanted,
                       loader *l)
{
    int code = EXIT_OK;
    const char *path = NULL;
    for (size_t at = 0; code == EXIT_OK && (path = next_option_value(args, option, &at));) {
        code = load_path(l, path, wanted);
    }
    return code;
}

int load_bytecode(const arguments *args, pgoref_program **program)
{
    if (!option_value(args, &option_abc)) {
        return EXIT_OK;
    }
    const pgoref_input any_profile = {.format = pgoref_format_named("ap")};
    int code = exit_code(pgoref_program_new(&any_profile, program));
    loader l = {.program = *program, .reporter = args->settings.reporter};
    if (code == EXIT_OK) {
        code = load_option(args, &option_abc, ".abc file", &l);
    }
    pgoref_buffer_free(&l.content);
    return code;
}

int load_program(const arguments *args, const pgoref_input *profile, char *const *more,
                 size_t more_count, pgoref_program **program)
{
    int code = exit_code(pgoref_program_new(profile, program));
    loader l = {.program = *program, .reporter = args->settings.reporter};
    const char *wanted =
        (const char *)arena_format(args->memory, "code for a profile of the format %s",
                                   pgoref_format_name(profile->format))
            .data;
    code = worse_code(code, exit_code(args->memory->status));
    if (code == EXIT_OK) {
        code = load_option(args, &option_program, wanted, &l);
    }
    for (size_t i = 0; code == EXIT_OK && i < more_count; i++) {
        code = load_path(&l, more[i], wanted);
    }
    const char *path = NULL;
    for (size_t at = 0;
         code == EXIT_OK && (path = next_option_value(args, &option_mapping, &at));) {
        code = load_file(&l, path, pgoref_program_add_mapping);
    }
    pgoref_buffer_free(&l.content);
    return code;
}
