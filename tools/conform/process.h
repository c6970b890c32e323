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
    const char *const *files; /* that it is to read; they end in NULL */
    const char *output_path;  /* a file that it is to write, or NULL */
    size_t output_limit;
    uint64_t timeout_factor; /* how many times --timeout it may take */
    void *item;              /* the caller's */
    arena memory;            /* freed after `finish` */

    uint64_t milliseconds; /* that it was allowed */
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

/* Takes the limits from the options. From now until close_launcher(), a fatal signal is put off
 * until no child is left and the folder is gone. */
int open_launcher(launcher *self, const arguments *args);
void close_launcher(launcher *self);

/* Is a fatal signal being put off? */
bool is_interrupted(void);

/* Both return an exit code; anything but EXIT_OK stops all runs. */
typedef int run_step(void *context, size_t number, run *current);
int launch(launcher *self, size_t count, run_step *prepare, run_step *finish, void *context);

/* The command with {} and {out} filled in. An argument with {} is given once for each file. */
char **fill_in(char *const *program, const char *const *files, size_t file_count, const char *out,
               arena *memory);

bool mentions(char *const *program, const char *placeholder);

#endif
