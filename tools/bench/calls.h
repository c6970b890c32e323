/* The library's entry points, each as something to time. */
#ifndef BENCH_CALLS_H
#define BENCH_CALLS_H

#include <pgoref/content.h>

typedef struct workload {
    pgoref_input input;
    pgoref_bytes json;
    void *model;
    arena memory;
    uint8_t *scratch; /* twice the input's size: for an encoder's output, and scratch */
} workload;

typedef struct call {
    const char *name;
    const char *format; /* NULL: any */
    pgoref_status (*run)(const workload *work);
} call;

/* The list ends in a NULL name. */
extern const call calls[];

/* Sets the other members from `work->input`. */
pgoref_status prepare_workload(workload *work);

#endif
