/* Finds the misfits of a profile, and what remains without them (spec/elf.md, 3). */
#ifndef PROGRAM_ELF_MISFITS_H
#define PROGRAM_ELF_MISFITS_H

#include "listing.h"

#include <pgoref/content/fdata.h>
#include <pgoref/misfit.h>

/* One pass over a profile. */
typedef struct sieve {
    const pgoref_input *input;
    listings *code;
    pgoref_fit *fit; /* receives the misfits */
    arena *memory;
    bool uses_families;

    double weight, unchecked_weight;
    bool has_adopted; /* some function took the records of another member of its family */
} sieve;

/* Stands in a profile that has lost all records, as FDATA-EMPTY asks for one. BOLT drops it. */
extern const fdata_record placeholder_record;

/* If `fit->kept` is set, leaves in `profile` only the records that are in no misfit, and no
 * placeholder. */
pgoref_status sift_profile(sieve *s, fdata_profile *profile);

#endif
