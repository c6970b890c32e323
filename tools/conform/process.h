/* Running another program many times, in parallel and within limits, with no shell. */
#ifndef CONFORM_PROCESS_H
#define CONFORM_PROCESS_H

#include "../cli/output.h"

extern const option_spec option_jobs, option_timeout, option_memory;

typedef enum ending {
    ENDED_BY_EXIT,
    ENDED_BY_SIGNAL,
    ENDED_BY_TIME,
    ENDED_BY_OUTPUT,
    ENDED_BY_MEMORY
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
    int code;             /* the exit status or the signal */
    pgoref_buffer output; /* standard output */
    pgoref_buffer errors; /* the start of standard error */
} run;

typedef struct launcher {
    uint64_t jobs, milliseconds, memory_bytes;
    pgoref_buffer inherited; /* of pid_t: children that were there before any run */
    char folder[PATH_MAX];   /* for the runs' files; temporary */
} launcher;

/* Takes the limits from the options. From now until close_launcher(), a fatal signal is delayed
 * until no child is left and the folder is gone. */
int open_launcher(launcher *self, const arguments *args);
void close_launcher(launcher *self);

/* True if a fatal signal is pending. */
bool is_interrupted(void);

/* Runs a program `count` times, calling `prepare` before each run and `finish` after it. Both
 * return an exit code. Any code except EXIT_OK stops all runs. */
typedef int run_step(void *context, size_t number, run *current);
int launch(launcher *self, size_t count, run_step *prepare, run_step *finish, void *context);

/* Returns the command with {} and {out} replaced. An argument with {} is repeated for each file. */
char **expand_command(char *const *program, const char *const *files, size_t file_count,
                      const char *out, arena *memory);

bool has_placeholder(char *const *program, const char *placeholder);

#endif
