/* The generator of valid art files, which art_break.c starts from. */
#ifndef GOLDEN_ART_GENERATE_H
#define GOLDEN_ART_GENERATE_H

#include "formats/art/art.h"
#include "generator.h"

enum {
    ART_KNOB_METHODS,
    ART_KNOB_CACHES,
    ART_KNOB_WILDCARDS,
    ART_KNOB_COMMENTS,
    ART_KNOB_EDGES,
    ART_KNOBS
};
extern const pgoref_knob art_knobs[ART_KNOBS];

pgoref_status art_generate(generator *g, void *model);

/* Appends a random class descriptor, without its semicolon. */
void art_put_random_class(generator *g, pgoref_buffer *out);

#endif
