/* `pgoref merge --program`: leaves out what does not fit the program. */
#ifndef MERGE_FIT_H
#define MERGE_FIT_H

#include "../cli/program.h"

/* Start with zeros. */
typedef struct misfit_filter {
    pgoref_program *program; /* loaded for the first profile */
    const pgoref_format *format;
    pgoref_buffer kept;
    bool has_failed; /* in a way that is no fault of the profile */
} misfit_filter;

/* With --program, replaces the profile's bytes by what fits, until the next call. Notes any loss.
 * Refuses to leave out nearly all of a profile that the result will replace. */
int drop_misfits(const arguments *args, misfit_filter *filter, pgoref_input *profile,
                 bool is_replaced);

void free_misfit_filter(misfit_filter *filter);

#endif
