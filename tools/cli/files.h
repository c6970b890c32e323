/* Reading and writing files. Functions that return an exit code have said what went wrong. */
#ifndef CLI_FILES_H
#define CLI_FILES_H

#include "cli.h"

#include <limits.h>

/* ---- input.c ---- */

/* Replaces the buffer's content with the file's. "-" is standard input. */
int read_file(const char *path, pgoref_buffer *content);

/* The same into an arena; and for text that next_list_item() is to read. */
int read_file_into(const char *path, arena *memory, pgoref_bytes *bytes);
int read_list(const char *path, arena *memory, pgoref_bytes *text);

/* As read_file() for a profile: `input` becomes the command's settings, with the name and the
 * bytes. A long file is not read to its end if its start settles the verdict. */
int read_profile(const arguments *args, const char *path, pgoref_buffer *content,
                 pgoref_input *input);

/* Reads the command's first operand as a profile, and passes it on. Returns what `use` does. */
int with_profile(const arguments *args, int (*use)(const arguments *args, pgoref_input *input));

/* "standard input" for "-". */
const char *input_name(const char *path);

/* Calls `visit` for a file, or for each file below a folder in bytewise order, leaving out those
 * whose names start with a dot. Stops at the first code other than EXIT_FINE, and returns it. */
typedef int file_visitor(void *context, const char *path, bool is_in_folder);
int visit_files(const char *path, file_visitor *visit, void *context);

/* ---- bytecode.c ---- */

/* What --abc gives. Leaves `*set` alone without that option; the caller frees it in any case. */
int load_bytecode(const arguments *args, pgoref_bytecode **set);

/* ---- output.c ---- */

/* Write to `buffer`. A regular file is replaced in one step, on closing. Do not move an open one.
 */
typedef struct output {
    pgoref_buffer buffer;
    const char *name;
    int descriptor;
    int error; /* errno of the first failure */
    bool is_terminal, has_colour;
    char path[PATH_MAX], temporary[PATH_MAX];
} output;

void open_standard_output(output *out);

/* NULL and "-" are standard output. On failure there is nothing to close. */
int open_output(output *out, const char *path);

/* A file is kept only if `code` is EXIT_FINE. Returns `code`, or EXIT_TROUBLE if writing failed. */
int close_output(output *out, int code);

int write_file(const char *path, pgoref_bytes content);
int write_json_file(const char *path, const json_type *type, const void *value);

/* Writes `made` to where -o says, if `status` is success, and frees it. */
int deliver(const arguments *args, pgoref_status status, pgoref_buffer *made);

/* Makes the folder, with its parents, unless it is there. */
int make_folder(const char *path);

/* For the handler of a fatal signal. */
void remove_unfinished_output(void);

#endif
