/* Standard error, and exit codes. */
#ifndef CLI_MESSAGES_H
#define CLI_MESSAGES_H

#include <pgoref/pgoref.h>

enum { EXIT_OK = 0, EXIT_FINDING = 1, EXIT_ERROR = 2 };

/* Prints "pgoref: MESSAGE" on standard error. Returns EXIT_ERROR. */
__attribute__((format(printf, 1, 2))) int tool_error(const char *format, ...);

/* A reporter's function that prints on standard error. */
void print_error(void *context, const pgoref_error *error);

/* As print_error(), but ignores notes. */
void print_unless_note(void *context, const pgoref_error *error);

/* Prints a line that replaces the last one, if standard error is a terminal. "" clears it. */
__attribute__((format(printf, 1, 2))) void show_progress(const char *format, ...);

/* Returns the exit code for a status. Also prints an error if memory ran out. */
int exit_code(pgoref_status status);

static inline int worse_code(int a, int b)
{
    return a > b ? a : b;
}

#endif
