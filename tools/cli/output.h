/* Writing files. A function that returns an exit code has printed any error. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "options.h"

#include <limits.h>
#include <pgoref/support/json.h>

/* Write to `buffer`. A regular file is replaced in one step, on closing. Do not move an open one.
 */
typedef struct output {
    pgoref_buffer buffer;
    const char *name;
    int descriptor;
    int error; /* errno of the first failure */
    bool is_terminal, has_colour;
    bool escapes; /* bytes that could steer the terminal */
    char path[PATH_MAX], temporary[PATH_MAX];
} output;

/* For a report, whose writer makes its text safe for a terminal. */
void open_standard_output(output *out);

/* For data. NULL and "-" are standard output. On failure there is nothing to close. */
int open_output(output *out, const char *path);

/* A file is kept only if `code` is EXIT_OK. Returns `code`, or EXIT_ERROR if writing failed. */
int close_output(output *out, int code);

int write_file(const char *path, pgoref_bytes content);
int write_json_file(const char *path, const model_type *type, const void *value);

/* For a file that need not outlast a crash. Replaces whatever is at `path`, a FIFO too. */
int write_scratch_file(const char *path, pgoref_bytes content);

/* Where `path` leads after any links, even if nothing is there yet. False, with errno, on failure.
 */
bool follow_links(const char *path, char target[PATH_MAX]);

/* The path of `name` in the folder of `path`. False, with errno, if that is too long. */
bool path_beside(const char *path, const char *name, char beside[PATH_MAX]);

/* Writes `made` to where -o says, if `status` is success, and frees it. */
int deliver(const arguments *args, pgoref_status status, pgoref_buffer *made);

/* Makes the folder, with its parents, unless it is there. */
int make_folder(const char *path);

/* For the handler of a fatal signal. */
void remove_unfinished_output(void);

#endif
