/* The program that `conform` and `shrink` test, whatever they are told to run. It is a function in
 * this process, and a script says how it replies. ../harnesses/README.md lists the steps. */
#ifndef FUZZ_STAND_IN_H
#define FUZZ_STAND_IN_H

#include "sandbox.h"

#include <sys/types.h>

typedef enum stand_in_role { AS_READER, AS_ENCODER, AS_MERGER } stand_in_role;

typedef struct stand_in_state {
    /* Set these before the first run, and zero the rest. */
    pgoref_bytes script; /* the replies, with a blank line between them */
    pgoref_bytes last;   /* for the end of a persistent process's input */
    const char *folder;  /* where the runner puts its files */
    stand_in_role role;
    pgoref_input settings; /* without a format, each file's extension gives it */
    bool prints_other_form;

    pgoref_bytes next_replies;
    size_t runs;
    size_t right_answers; /* runs in which it did just what pgoref does */
    size_t crashes;       /* runs that it ended by a signal, or with a status above 1 */
    size_t wrong_verdicts, wrong_outputs;
} stand_in_state;

extern stand_in_state stand_in;

/* What a process of the stand-in has done, and the runner has yet to see. */
typedef struct stand_in_process {
    pid_t pid;
    bool is_persistent;
    pgoref_buffer unsent[2]; /* standard output and error */
    bool is_ending;
    int status; /* as from wait() */
} stand_in_process;

/* True if the next reply comes without a look at the request. */
bool stand_in_is_deaf(void);

/* Makes the next reply. `paths` has the inputs and any output, and ends in NULL. */
void stand_in_reply(stand_in_process *process, char *const *paths);

void stand_in_reach_end_of_input(stand_in_process *process);

#endif
