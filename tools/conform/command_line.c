/* Replacing the placeholders {} and {out} in the command under test. */
#include "process.h"

bool has_placeholder(char *const *program, const char *placeholder)
{
    while (*program && !strstr(*program, placeholder)) {
        program++;
    }
    return *program != NULL;
}

static char *expand_argument(const char *argument, const char *file, const char *out, arena *memory)
{
    pgoref_buffer filled = {0};
    for (pgoref_bytes rest = bytes_of(argument); rest.size > 0;) {
        if (bytes_start_with(rest, bytes_of("{}"))) {
            put_text(&filled, file);
            rest = bytes_after(rest, strlen("{}"));
        } else if (bytes_start_with(rest, bytes_of("{out}"))) {
            put_text(&filled, out);
            rest = bytes_after(rest, strlen("{out}"));
        } else {
            put_char(&filled, rest.data[0]);
            rest = bytes_after(rest, 1);
        }
    }
    char *kept = arena_take(memory, &filled);
    pgoref_buffer_free(&filled);
    return kept;
}

char **expand_command(char *const *program, const char *const *files, size_t file_count,
                      const char *out, arena *memory)
{
    pgoref_buffer list = {0};
    for (; *program; program++) {
        const size_t copies = strstr(*program, "{}") ? file_count : 1;
        for (size_t i = 0; i < copies; i++) {
            char *argument = expand_argument(*program, files[i], out, memory);
            buffer_append(&list, &argument, sizeof argument);
        }
    }
    put_repeated(&list, 0, sizeof(char *)); /* the final NULL */
    char **argv = arena_take(memory, &list);
    pgoref_buffer_free(&list);
    return argv;
}
