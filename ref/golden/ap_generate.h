/* The generator of valid ap files, which ap_break.c starts from. */
#ifndef GOLDEN_AP_GENERATE_H
#define GOLDEN_AP_GENERATE_H

#include "ap/core/wire.h"
#include "formats/ap/ap.h"
#include "generator.h"

enum { EMPTY_PROFILE = FILE_HEAD + 1 + 2 * PART_HEAD };

enum {
    AP_KNOB_FILES,
    AP_KNOB_CACHES,
    AP_KNOB_BRANCHES,
    AP_KNOB_THROWS,
    AP_KNOB_IDLE,
    AP_KNOB_EDGES,
    AP_KNOBS
};
extern const pgoref_knob ap_knobs[AP_KNOBS];

pgoref_status ap_generate(generator *g, void *model);

/* As ap_generate(), with two sections or more if the size and the `files` knob allow, and with no
 * empty name. */
pgoref_status ap_generate_base(generator *g, pgoref_ap_profile *profile);

#endif
