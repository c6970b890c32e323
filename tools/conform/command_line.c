/* The placeholders in the command under test. */
#include "process.h"

bool mentions(char *const *program, const char *placeholder)
{
    while (*program && !strstr(*program, placeholder)) {
        program++;
    }
    return *program != NULL;
}

static char *fill_in_argument(const char *argument, const char *file, const char *out,
                              arena *memory)
{
    pgoref_buffer filled = {0};
    for (pgoref_bytes rest = bytes_of(argument); rest.size > 0;) {
        const bool is_file = bytes_start_with(rest, bytes_of("{}"));
        const bool is_out = bytes_start_with(rest, bytes_of("{out}"));
        put_bytes(&filled, is_file  ? bytes_of(file)
                           : is_out ? bytes_of(out)
                                    : (pgoref_bytes){rest.data, 1});
        rest = bytes_after(rest, is_file ? strlen("{}") : is_out ? strlen("{out}") : 1);
    }
    char *kept = arena_take(memory, &filled);
    pgoref_buffer_free(&filled);
    return kept;
}

char **fill_in(char *const *program, const char *const *files, size_t file_count, const char *out,
               arena *memory)
{
    pgoref_buffer list = {0};
    for (; *program; program++) {
        for (size_t i = 0; i < (strstr(*program, "{}") ? file_count : 1); i++) {
            char *argument = fill_in_argument(*program, files[i], out, memory);
            buffer_append(&list, &argument, sizeof argument);
        }
    }
    put_repeated(&list, 0, sizeof(char *));
    char **argv = arena_take(memory, &list);
    pgoref_buffer_free(&list);
    return argv;
}
