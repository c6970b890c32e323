/* Choosing the cases that the options ask for, and running them. */
#ifndef CONFORM_SUITE_H
#define CONFORM_SUITE_H

#include "results.h"

extern const option_spec option_case, option_rule, option_generated, option_keep;

/* Sets the results' cases, each as passed or failed, and their format, dialect and level. */
int run_suite(const arguments *args, const pgoref_format *format, results *all,
              case_result **cases);

/* The words as a shell would need them, with a space before each. */
void put_shell_words(pgoref_buffer *out, char *const *words);

#endif
