/* Turning an error's remedy into the option or the command that gives it. */
#ifndef REPORT_HINTS_H
#define REPORT_HINTS_H

#include <pgoref/support/report.h>

typedef struct hinted_error {
    pgoref_error error;
    char message[2200];
} hinted_error;

/* Returns `error`, or a copy in `copy` whose message has the hint. */
const pgoref_error *add_hint(const pgoref_error *error, hinted_error *copy);

/* As keep_first_error(), with the hint. */
pgoref_reporter keep_first_error_with_hint(first_error *kept);

#endif
