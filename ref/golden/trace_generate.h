/* The generator of valid trace files, which trace_break.c starts from. */
#ifndef GOLDEN_TRACE_GENERATE_H
#define GOLDEN_TRACE_GENERATE_H

#include "formats/trace/trace.h"
#include "generator.h"

enum { TRACE_KNOB_RUNS, TRACE_KNOB_SAVES, TRACE_KNOB_DEVICE, TRACE_KNOB_EDGES, TRACE_KNOBS };
extern const pgoref_knob trace_knobs[TRACE_KNOBS];

pgoref_status trace_generate(generator *g, void *model);

#endif
