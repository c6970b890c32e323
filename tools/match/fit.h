/* `pgoref match --program`: tells whether a profile still fits its program. */
#ifndef MATCH_FIT_H
#define MATCH_FIT_H

#include "../cli/options.h"

extern const option_spec option_max_stale;

int match_program(const arguments *args, pgoref_input *profile);

#endif
