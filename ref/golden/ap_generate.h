/* The generator of valid ap files, which ap_break.c starts from. */
#ifndef GOLDEN_AP_GENERATE_H
#define GOLDEN_AP_GENERATE_H

#include "formats/ap/ap.h"
#include "generator.h"

enum { AP_KNOB_FILES, AP_KNOB_CACHES, AP_KNOB_BRANCHES, AP_KNOB_THROWS, AP_KNOB_IDLE, AP_KNOBS };
extern const pgoref_knob ap_knobs[AP_KNOBS];

pgoref_status ap_generate(generator *g, void *model);

#endif
