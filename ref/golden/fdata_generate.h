/* The generator of valid fdata files, which fdata_break.c starts from. */
#ifndef GOLDEN_FDATA_GENERATE_H
#define GOLDEN_FDATA_GENERATE_H

#include "formats/fdata/fdata.h"
#include "generator.h"

enum {
    FDATA_KNOB_RECORDS,
    FDATA_KNOB_MEMORY,
    FDATA_KNOB_NO_LBR,
    FDATA_KNOB_BOLTED,
    FDATA_KNOB_EDGES,
    FDATA_KNOBS
};
extern const pgoref_knob fdata_knobs[FDATA_KNOBS];

pgoref_status fdata_generate(generator *g, void *model);

#endif
