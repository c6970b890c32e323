/* Running the chosen cases. */
#ifndef CONFORM_SUITE_H
#define CONFORM_SUITE_H

#include "selection.h"

extern const option_spec option_keep, option_fail_fast;

/* Fills in the results, except their name and their tallies. Returns EXIT_FINDING if a persistent
 * command failed after its last case; the results are then complete too. */
int run_suite(const selection *chosen, results *all);

/* Writes a `pgoref conform` command that tests the program in the same way. `choice` has the
 * options that choose the cases, and ends in NULL. `line` must be empty. */
void put_conform_command(pgoref_buffer *line, const arguments *args, const test_protocol *protocol,
                         const char *const *choice);

#endif
