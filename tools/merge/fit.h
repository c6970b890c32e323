/* `pgoref merge --program`: leaves out what does not fit the program. */
#ifndef MERGE_FIT_H
#define MERGE_FIT_H

#include "../cli/program.h"

/* Start with zeros. */
typedef struct misfit_filter {
    pgoref_program *program; /* loaded for the first profile */
    const pgoref_format *format;
    pgoref_buffer kept;
    bool has_failed; /* to load the program, which is no fault of a profile */
    bool has_dropped;
} misfit_filter;

/* With --program, replaces the profile's bytes by what fits, until the next call. Notes any loss.
 */
int drop_misfits(const arguments *args, misfit_filter *filter, pgoref_input *profile);

/* Refuses a result that is to replace an input, if leaving out the misfits has emptied it. */
int refuse_total_loss(const misfit_filter *filter, const pgoref_input *result);

void free_misfit_filter(misfit_filter *filter);

#endif
