/* Reading an input: a line of conditions, a line of file names, and a line for each argument. The
 * files' contents follow, each after a separator. */
#include "session.h"

#include <pgoref/support/number.h>

enum { MOST_RUNS = 200 };

static bool holds(pgoref_bytes text, const char *word)
{
    return bytes_find(text, bytes_of(word)) < text.size;
}

/* Returns the number after `key`, or 0. */
static uint64_t number_after(pgoref_bytes conditions, const char *key)
{
    pgoref_bytes rest = bytes_after(conditions, bytes_find(conditions, bytes_of(key)));
    bytes_take_until(&rest, '=');
    uint64_t number = 0;
    return parse_digits(bytes_take_until(&rest, ' '), 10, &number) == NUMBER_OK ? number : 0;
}

static void read_conditions(pgoref_bytes conditions, session *s)
{
    const uint64_t signal = number_after(conditions, "signal=");
    s->has_colour = holds(conditions, "colour");
    s->is_terminal = s->has_colour || holds(conditions, "terminal");
    s->failing_allocation = number_after(conditions, "memory=");
    s->failing_write = number_after(conditions, "disk=");
    s->most_runs = signal > 0 && signal < MOST_RUNS ? signal : MOST_RUNS;
    s->copies = number_after(conditions, "copies=");
}

bool read_session(trial *t, pgoref_bytes input, session *s)
{
    *s = (session){0};
    pgoref_bytes head = next_file(t, &input);
    if (holds(head, "XXXXXX")) { /* a temporary file's name */
        return false;
    }
    read_conditions(bytes_take_until(&head, '\n'), s);
    pgoref_bytes file_names = bytes_take_until(&head, '\n');
    if (holds(file_names, "dev") || holds(file_names, "proc") || holds(file_names, ".lock")) {
        return false;
    }
    while (file_names.size > 0 && s->file_count < MOST_FILES) {
        const pgoref_bytes name = arena_copy(&t->memory, bytes_take_until(&file_names, ' '));
        s->files[s->file_count++] = (stored_file){(const char *)name.data, next_file(t, &input)};
    }
    pgoref_buffer words = {0};
    while (head.size > 0) {
        const pgoref_bytes word = bytes_of(take_line(t, &head));
        buffer_append(&words, &word, sizeof word);
    }
    KEEP_LIST(s->words, &t->memory, &words);
    return true;
}

pgoref_bytes session_file(const session *s, const char *name)
{
    for (size_t i = 0; i < s->file_count; i++) {
        if (strcmp(s->files[i].path, name) == 0) {
            return s->files[i].content;
        }
    }
    return bytes_of("");
}

const char *given(const arguments *args, const char *name)
{
    for (size_t i = args->option_count; i > 0; i--) {
        if (strcmp(args->options[i - 1].spec->name, name) == 0) {
            return args->options[i - 1].value;
        }
    }
    return NULL;
}

bool has_filter(const arguments *args)
{
    for (size_t i = 0; i < PGOREF_FILTERS; i++) {
        if (args->settings.filters[i]) {
            return true;
        }
    }
    return false;
}
