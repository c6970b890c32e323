/* Running another program many times, in parallel and within limits, with no shell. */
#ifndef CONFORM_PROCESS_H
#define CONFORM_PROCESS_H

#include "../cli/output.h"

extern const option_spec option_jobs, option_timeout, option_memory, option_persistent;

typedef enum ending {
    ENDED_BY_EXIT,
    ENDED_BY_SIGNAL,
    ENDED_BY_TIME,
    ENDED_BY_OUTPUT,
    ENDED_BY_MEMORY,
    ENDED_BY_REPLY, /* this and the next are only for a persistent command */
    ENDED_BY_BAD_REPLY
} ending;

/* One run. `prepare` fills in the members down to `item`. */
typedef struct run {
    char **argv;
    const char *const *files; /* the input files; the list ends in NULL */
    const char *output_path;  /* the output file, or NULL */
    size_t output_limit;
    uint64_t timeout_factor; /* how many times --timeout it may take */
    void *item;              /* for the caller's use */
    arena memory;            /* freed after `finish` */

    uint64_t milliseconds; /* the time limit that applied */
    ending ending;
    int code;             /* the exit status, the status in the reply, or the signal */
    bool is_unread;       /* a persistent command did not read the request */
    pgoref_bytes reply;   /* the text after the status; or all of a bad reply */
    pgoref_buffer output; /* standard output */
    pgoref_buffer errors; /* standard error; only its start and its end if it is long */
} run;

typedef struct launcher {
    uint64_t job_count, milliseconds, memory_bytes;
    bool is_persistent;
    bool has_replied;        /* a persistent command has, at least once */
    bool is_stopping;        /* `finish` sets it so that launch() starts no more runs */
    bool has_hinted;         /* that it must flush its output */
    uint64_t measured;       /* when memory was last measured */
    struct job *jobs;        /* their persistent processes stay between calls of launch() */
    int child_events;        /* a signalfd */
    pgoref_buffer inherited; /* of pid_t: children that were there before any run */
    char folder[PATH_MAX];   /* for the runs' files; temporary */
} launcher;

uint64_t now_in_milliseconds(void);

/* As option_number(), for an option that gives seconds. */
bool option_milliseconds(const arguments *args, const option_spec *spec, uint64_t *milliseconds);

/* Takes the limits from the options. From now until close_launcher(), a fatal signal is delayed
 * until no child is left and the folder is gone. */
int open_launcher(launcher *self, const arguments *args);
/* `code` is the caller's result so far. Unless it is EXIT_ERROR, persistent processes get the end
 * of their input and time to exit. Returns `code`, or EXIT_FINDING if one of them then failed. */
int close_launcher(launcher *self, int code);

/* True if a fatal signal is pending. */
bool is_interrupted(void);

/* Makes the runs with numbers from `first` up to `end`. Calls `prepare` before each run and
 * `finish` after it. Both return an exit code. Any code except EXIT_OK stops all runs. */
typedef int run_step(void *context, size_t number, run *current);
typedef struct run_steps {
    run_step *prepare, *finish;
    void *context;
} run_steps;
int launch(launcher *self, size_t first, size_t end, run_steps steps);

/* Returns the lines of standard error that are not blank. Of many, it keeps the first and the last
 * ones, with "[...]" between them. */
bytes_list error_lines(const run *finished, arena *memory);

/* Prints those lines on our own standard error. */
void print_errors_of(const run *finished);

/* Returns the command with {} and {out} replaced. An argument with {} is repeated for each file. */
char **expand_command(char *const *program, const char *const *files, size_t file_count,
                      const char *out, arena *memory);

bool has_placeholder(char *const *program, const char *placeholder);

#endif
