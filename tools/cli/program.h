/* Loading the program that --program or --abc names. */
#ifndef CLI_PROGRAM_H
#define CLI_PROGRAM_H

#include "options.h"

#include <pgoref/program.h>

extern const option_spec option_program, option_mapping;

/* The caller frees `*program` after either call, also after a failure. */

/* Loads what --abc names. Leaves `*program` unchanged if there is no --abc. */
int load_bytecode(const arguments *args, pgoref_program **program);

/* Loads what --program and --mapping name, and `more_count` more paths, for an identified profile.
 */
int load_program(const arguments *args, const pgoref_input *profile, char *const *more,
                 size_t more_count, pgoref_program **program);

#endif
