/* Running the chosen cases. */
#ifndef CONFORM_SUITE_H
#define CONFORM_SUITE_H

#include "selection.h"

extern const option_spec option_keep, option_fail_fast;

/* Fills in the results, except their name and their tallies. Returns EXIT_FINDING if a persistent
 * command failed after its last case; the results are then complete too. */
int run_suite(const selection *chosen, results *all);

#endif
