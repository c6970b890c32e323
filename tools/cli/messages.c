#include "messages.h"

#include "../report/hints.h"

#include <pgoref/support/report.h>
#include <pgoref/support/text.h>

#include <stdio.h>
#include <unistd.h>

static void print_line(pgoref_buffer *line)
{
    put_char(line, '\n');
    const char *text = buffer_string(line);
    fputs(line->status == PGOREF_OK ? text : "pgoref: out of memory\n", stderr);
    pgoref_buffer_free(line);
}

void print_error(void *context, const pgoref_error *error)
{
    (void)context;
    hinted_error hinted;
    pgoref_error named = *add_hint(error, &hinted);
    named.file = error->file ? error->file : "pgoref";
    pgoref_buffer line = {0};
    put_error(&line, &named);
    print_line(&line);
}

void print_unless_note(void *context, const pgoref_error *error)
{
    if (!error->is_note) {
        print_error(context, error);
    }
}

static const pgoref_input tool_input = {.reporter = {print_error, NULL}};

int tool_error(const char *format, ...)
{
    va_list list;
    va_start(list, format);
    report_list(&tool_input, (pgoref_error){0}, format, list);
    va_end(list);
    return EXIT_ERROR;
}

void show_progress(const char *format, ...)
{
    if (isatty(STDERR_FILENO)) {
        va_list list;
        va_start(list, format);
        fputs("\r\033[K", stderr);
        vfprintf(stderr, format, list);
        va_end(list);
    }
}

int exit_code(pgoref_status status)
{
    switch (status) {
    case PGOREF_OK:
        return EXIT_OK;
    case PGOREF_INVALID:
    case PGOREF_CONFLICT:
        return EXIT_FINDING;
    case PGOREF_NO_MEMORY:
        fputs("pgoref: out of memory\n", stderr);
        return EXIT_ERROR;
    default:
        return EXIT_ERROR;
    }
}
