/* The library's entry points, each as something to time. */
#ifndef BENCH_CALLS_H
#define BENCH_CALLS_H

#include <pgoref/content.h>
#include <pgoref/program.h>

typedef struct workload {
    pgoref_input input;
    pgoref_input rerun;         /* for merging and comparing */
    pgoref_input code, mapping; /* the input's program; either has no name if it is absent */

    /* From prepare_workload(). */
    pgoref_bytes json;
    pgoref_buffer last_path; /* that of the last field */
    void *model;
    uint8_t *scratch; /* twice the input's size: for an encoder's output, and scratch */
    pgoref_program *program;
    arena memory;
} workload;

typedef struct call {
    const char *name;
    const char *format; /* NULL: any */
    pgoref_status (*run)(const workload *work);
} call;

/* Each list ends in a NULL name. The first call of all is the floor for the others. */
extern const call profile_calls[], format_calls[], program_calls[];

/* Results go here, so that the compiler cannot drop the work. */
extern volatile uint64_t sink;

/* A drain for output that nobody reads. */
bool discard(void *context, pgoref_bytes bytes);

/* Frees the buffer, and returns `status`. */
pgoref_status free_output(pgoref_status status, pgoref_buffer *out);

pgoref_status prepare_workload(workload *work);

/* The caller frees `*program`, also after a failure. */
pgoref_status load_program(const workload *work, pgoref_program **program);

#endif
