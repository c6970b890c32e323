/* Sending errors and notes to the caller's reporter. */
#ifndef PGOREF_SUPPORT_REPORT_H
#define PGOREF_SUPPORT_REPORT_H

#include "bytes.h"

#include <pgoref/pgoref.h>
#include <stdarg.h>

/* Returns the input's name, for use in a message about another input. */
static inline pgoref_bytes name_of(const pgoref_input *input)
{
    return bytes_of(input->name ? input->name : "an unnamed input");
}

/* Fills in the error's message, and its file unless set. Returns PGOREF_INVALID. */
__attribute__((format(printf, 3, 4))) pgoref_status
report(const pgoref_input *input, pgoref_error error, const char *format, ...);
__attribute__((format(printf, 3, 0))) pgoref_status
report_list(const pgoref_input *input, pgoref_error error, const char *format, va_list arguments);

/* As report(), with a path and a message that were built in buffers. Frees both buffers. */
pgoref_status report_built(const pgoref_input *input, pgoref_error error, pgoref_buffer *path,
                           pgoref_buffer *message);

/* Reports a request that cannot be met, whatever the input. Returns PGOREF_UNSUPPORTED. */
__attribute__((format(printf, 2, 3))) pgoref_status report_unsupported(const pgoref_input *input,
                                                                       const char *format, ...);

/* Appends the error in a form that is safe to print:
 * "app.ap: offset 0x1c4: PATH: MESSAGE [RULE]" or "a.txt:3:7: MESSAGE [RULE]". */
void put_error(pgoref_buffer *out, const pgoref_error *error);

/* Keeps the first error that is not a note. Start with all zeros, and free `line` afterwards. */
typedef struct first_error {
    bool found;
    pgoref_error error; /* without its strings */
    pgoref_buffer line; /* as put_error() writes it */
} first_error;

pgoref_reporter keep_first_error(first_error *kept);

/* The callback of the reporter that keep_first_error() returns. `context` is the first_error. */
void keep_if_first(void *context, const pgoref_error *error);

#endif
