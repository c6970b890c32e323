/* Reading and writing files. Functions that return an exit code have said what went wrong. */
#ifndef CLI_FILES_H
#define CLI_FILES_H

#include "cli.h"

#include <limits.h>

/* What tells files apart, whatever their paths. It has no padding, so it serves as a key. */
typedef struct file_identity {
    uint64_t device, inode;
} file_identity;

/* Zeros if there is no such file. "-" is the open file `standard`. */
file_identity identify_file(const char *path, int standard);

static inline bool is_same_file(file_identity a, file_identity b)
{
    return a.inode != 0 && a.device == b.device && a.inode == b.inode;
}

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

/* The same for a file that will be replaced. It is never salvaged, as that would lose data. */
int read_old_output(const arguments *args, const char *path, pgoref_buffer *content,
                    pgoref_input *input);

/* Reads the command's first operand as a profile, and passes it on. Returns what `use` does. */
int with_profile(const arguments *args, int (*use)(const arguments *args, pgoref_input *input));

/* "standard input" for "-". */
const char *input_name(const char *path);

/* Calls `visit` for a file, or for each file below a folder in bytewise order, leaving out those
 * whose names start with a dot. Each folder is entered once, however many links lead to it. Stops
 * at the first code other than EXIT_FINE, and returns it. */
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
    bool escapes; /* bytes that could steer the terminal */
    char path[PATH_MAX], temporary[PATH_MAX];
} output;

/* For a report, whose writer makes its text safe for a terminal. */
void open_standard_output(output *out);

/* For data. NULL and "-" are standard output. On failure there is nothing to close. */
int open_output(output *out, const char *path);

/* A file is kept only if `code` is EXIT_FINE. Returns `code`, or EXIT_TROUBLE if writing failed. */
int close_output(output *out, int code);

int write_file(const char *path, pgoref_bytes content);
int write_json_file(const char *path, const json_type *type, const void *value);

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

/* ---- lock.c ---- */

typedef struct file_lock {
    char path[PATH_MAX];
    int descriptor;
} file_lock;

/* Waits until no other pgoref holds the lock for the file at `path`, which need not exist. */
int lock_file(const char *path, file_lock *lock);
void unlock_file(file_lock *lock);

#endif
