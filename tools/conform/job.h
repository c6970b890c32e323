/* A job makes one run at a time: in a new process, or as a request to its persistent process. */
#ifndef CONFORM_JOB_H
#define CONFORM_JOB_H

#include "process.h"

#include <sys/types.h>

typedef struct job {
    run current;
    size_t number;
    bool is_busy;
    pid_t pid;    /* 0 if it has no process */
    int pipes[2]; /* standard output and error; -1 once closed */
    /* Both ends of a persistent process's input. Keeping the reading end avoids SIGPIPE, and shows
     * whether a request was read. */
    int input[2];
    pgoref_bytes unsent; /* of the request */
    uint64_t started, received, resident;
} job;

#define IDLE_JOB ((job){.pipes = {-1, -1}, .input = {-1, -1}})

/* Starts the run that is in `current`. */
int begin_run(const launcher *limits, job *j);

/* If the run is over or has passed a limit, records how it ended and returns true. The process is
 * killed, unless it is persistent and has replied. */
bool end_run_if_done(const launcher *limits, job *j);

/* Closes a persistent process's input. Its exit is then watched like a run without a request. */
void begin_last_run(job *j);

void free_run(job *j);
void kill_job(job *j);

#endif
