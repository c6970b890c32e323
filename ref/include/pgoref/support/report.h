/* Telling the caller's reporter. */
#ifndef PGOREF_SUPPORT_REPORT_H
#define PGOREF_SUPPORT_REPORT_H

#include "bytes.h"

#include <pgoref/pgoref.h>
#include <stdarg.h>

/* For a message that speaks of another input than its own. */
static inline pgoref_bytes name_of(const pgoref_input *input)
{
    return bytes_of(input->name ? input->name : "an unnamed input");
}

/* Fills in the error's message, and its file unless set. Returns PGOREF_INVALID. */
__attribute__((format(printf, 3, 4))) pgoref_status
report(const pgoref_input *input, pgoref_error error, const char *format, ...);
__attribute__((format(printf, 3, 0))) pgoref_status
report_list(const pgoref_input *input, pgoref_error error, const char *format, va_list arguments);

/* The same with a path and a message that were built in buffers, which it frees. */
pgoref_status report_built(const pgoref_input *input, pgoref_error error, pgoref_buffer *path,
                           pgoref_buffer *message);

/* A request that cannot be met, whatever the input. Returns PGOREF_UNSUPPORTED. */
__attribute__((format(printf, 2, 3))) pgoref_status report_unsupported(const pgoref_input *input,
                                                                       const char *format, ...);

/* "app.ap: offset 0x1c4: PATH: MESSAGE [RULE]" or "a.txt:3:7: MESSAGE [RULE]", safe to print. */
void put_error(pgoref_buffer *out, const pgoref_error *error);

/* Keeps the first error that is no note. All zeros before use; free the line. */
typedef struct first_error {
    bool found;
    pgoref_error error; /* without its strings */
    pgoref_buffer line; /* as put_error() writes it */
} first_error;

pgoref_reporter keep_first_error(first_error *kept);

/* That reporter's function. `context` is the first_error. */
void keep_if_first(void *context, const pgoref_error *error);

#endif
