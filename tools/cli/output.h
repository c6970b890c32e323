/* Writing files. A function that returns an exit code has printed any error. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "options.h"

#include <pgoref/support/json.h>

#include <limits.h>

/* Callers write to `buffer`. A regular file is replaced in one step, on closing. An open output
 * must not be moved in memory. */
typedef struct output {
    pgoref_buffer buffer;
    const char *name;
    int descriptor;
    int error; /* errno of the first failure */
    bool is_terminal, has_colour;
    bool skips_sync;
    bool escapes; /* true if bytes that could control a terminal are escaped */
    char path[PATH_MAX], temporary[PATH_MAX];
} output;

/* Opens an output for a report. The caller must make its text safe for a terminal. */
void open_standard_output(output *out);

/* Opens an output for data. NULL and "-" are standard output. Do not close it after a failure. */
int open_output(output *out, const char *path);

/* A file is kept only if `code` is EXIT_OK. Returns `code`, or EXIT_ERROR if writing failed. */
int close_output(output *out, int code);

int write_file(const char *path, pgoref_bytes content);
/* As write_file(), but after a power failure the file may be incomplete, until sync_folder(). */
int write_file_without_sync(const char *path, pgoref_bytes content);
int sync_folder(const char *path);

/* Writes a file that need not survive a crash. Replaces whatever is at `path`, even a FIFO. */
int write_scratch_file(const char *path, pgoref_bytes content);

/* Sets `target` to where `path` leads after all links, even if nothing is there yet. Returns false
 * and sets errno on failure. */
bool follow_links(const char *path, char target[PATH_MAX]);

/* Sets `beside` to `name` in the folder of `path`. Returns false and sets errno if too long. */
bool path_beside(const char *path, const char *name, char beside[PATH_MAX]);

/* Writes `content` to the -o file if `status` is success. Always frees `content`. */
int write_result(const arguments *args, pgoref_status status, pgoref_buffer *content);

/* Makes the folder, with its parents, unless it is there. */
int make_folder(const char *path);

/* Removes the temporary file that is being written. Safe to call from a signal handler. */
void remove_unfinished_output(void);

#endif
