/* What a format provides so that files can be generated for it. */
#ifndef GOLDEN_GENERATOR_H
#define GOLDEN_GENERATOR_H

#include "formats/format.h"
#include "support/random.h"

#include <pgoref/golden.h>

/* The state of one request. */
typedef struct generator {
    pgoref_input output; /* its format, dialect, name and reporter; no bytes */
    rng random;
    size_t size;                  /* never 0. Come within 5%, or as near as the format can */
    bool is_size_free;            /* the request gave no size, so `size` is only the usual one */
    uint32_t knobs[PGOREF_KNOBS]; /* within their ranges */
    uint32_t edges;               /* the value of the last knob; see edges.h */
    size_t long_name_bytes;       /* that edge_names() has added so far */
    arena *memory;
    size_t fault; /* set by generate_broken(): the offset at which the spec reports the error */
} generator;

typedef struct golden_format {
    const pgoref_format *format;
    const pgoref_knob *knobs; /* at most PGOREF_KNOBS, of which the last is EDGES_KNOB */
    size_t knob_count;
    /* Makes a mostly realistic model that is valid in the dialect and reads back as itself. */
    pgoref_status (*generate)(generator *g, void *model);

    /* True if generate_broken() knows how to break rule number `rule`. */
    bool (*can_break)(size_t rule);
    /* Writes a file whose first fault is that rule, which applies in the dialect. It breaks no
     * other rule where the format allows. `out` is empty and has no drain. */
    pgoref_status (*generate_broken)(generator *g, size_t rule, pgoref_buffer *out);
    /* These two may be left out. They serve a request with bytecode, which is in `g->output`. */
    bool (*can_misfit)(const pgoref_rule *rule);
    pgoref_status (*generate_fitted)(generator *g, const pgoref_rule *breaks, pgoref_buffer *out,
                                     const void **content);
} golden_format;

#endif
