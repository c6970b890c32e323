/* Choosing the cases that the options ask for, and running them. */
#ifndef CONFORM_SUITE_H
#define CONFORM_SUITE_H

#include "results.h"

extern const option_spec option_case, option_rule, option_generated, option_keep, option_known;

/* Sets the results' cases, each with its outcome, and their format, dialect and level. */
int run_suite(const arguments *args, const pgoref_format *format, results *all);

#endif
