/* The parts of a profile that do not fit its program. See spec/program.md. */
#ifndef PGOREF_MISFIT_H
#define PGOREF_MISFIT_H

#include "pgoref.h"

PGOREF_BEGIN_PUBLIC

/* Valid only during the visitor's call. No part of a profile is in two misfits. */
typedef struct pgoref_misfit {
    const pgoref_rule *rule;
    uint64_t weight;     /* saturating; it may be 0 */
    pgoref_bytes name;   /* of the function, file or ART rule */
    pgoref_bytes reason; /* what was found and expected */
    bool is_fatal;       /* it can crash the compiler, or make it refuse the whole profile */
} pgoref_misfit;

/* One comparison of a profile with a program. The caller sets the first three, or leaves them NULL.
 */
typedef struct pgoref_fit {
    void (*visit)(void *context, const pgoref_misfit *misfit);
    void *context;
    pgoref_buffer *kept; /* receives the profile without the misfits */

    uint64_t misfit_count;
    double weight;           /* of the whole profile */
    double stale_weight;     /* of the misfits */
    double unchecked_weight; /* of the parts that could not be compared */
} pgoref_fit;

/* For code that compares: counts a misfit, and visits it. */
static inline void pgoref_fit_add(pgoref_fit *fit, const pgoref_misfit *misfit)
{
    fit->misfit_count++;
    fit->stale_weight += (double)misfit->weight;
    if (fit->visit) {
        fit->visit(fit->context, misfit);
    }
}

PGOREF_END_PUBLIC

#endif
