/* The system as the command sees it while it is fuzzed: a private folder, standard streams in
 * memory, a clock of its own, and no real process. `confine` sends its calls here. */
#ifndef FUZZ_SANDBOX_H
#define FUZZ_SANDBOX_H

#include "../require.h"

#include <ftw.h>
#include <limits.h>
#include <pgoref/support/arena.h>
#include <stdio.h>

/* Declares the function that the library and the command call in place of `name`. */
#define REPLACES(name) __typeof__(name) sandboxed_##name

/* ---- meter.c ---- */

/* Counts what the library and the command use, and makes their calls fail. A limit of 0 is none. */
typedef struct usage_meter {
    bool is_on;
    uint64_t failing_allocation, failing_write; /* from 1 */
    uint64_t budget;                            /* once `allocated` is over it, allocations fail */
    uint64_t step_limit;                        /* a step beyond it is a finding */

    uint64_t allocations, writes, allocated;
    uint64_t steps; /* basic blocks, if the build counts them, and searched or copied bytes */
    int64_t held, peak;
    bool has_injected, is_over_budget;
} usage_meter;

extern usage_meter meter;

/* Counts a step of writing a file. True, with errno set, if it must fail. */
bool write_must_fail(void);

/* ---- folder.c ---- */

void create_sandbox(void);
void remove_sandbox(void);

/* Sets `real` to the place in the sandbox that `path` names, as if the sandbox were both the root
 * and the working folder. Returns false and sets errno if there is none. */
bool real_path(const char *path, char real[PATH_MAX]);

/* As nftw(), for a real path. */
typedef int tree_visitor(const char *path, const struct stat *info, int kind, struct FTW *place);
int walk_tree(const char *real, tree_visitor *visit, int flags);

/* These make the folders above `path` too. They do nothing if the path cannot be used. */
void put_file(const char *path, pgoref_bytes content);
void put_link(const char *path, const char *target);

/* The result has no data unless the path leads to a regular file. */
pgoref_bytes get_file(const char *path, arena *memory);

typedef struct stored_file {
    const char *path;
    pgoref_bytes content;
} stored_file;

typedef struct file_list {
    const stored_file *files;
    size_t count;
} file_list;

/* Returns the regular files, except those in /proc. */
file_list list_files(arena *memory);

/* ---- descriptors.c ---- */

typedef struct console {
    bool is_terminal, has_colour;
    pgoref_bytes input;
    pgoref_bytes output, errors; /* set by close_console() */
} console;

void open_console(console *streams);

/* Requires that the command has closed all that it opened. */
void close_console(arena *memory);

/* Counts a descriptor that the command is given, unless it is -1. Returns it. */
int hand_out(int descriptor);

/* ---- processes.c ---- */

/* After `most_runs`, the command gets a SIGINT. */
void open_processes(size_t most_runs);

/* Requires that the command has left no process running. */
void close_processes(void);

bool was_interrupted(void);

/* ---- uninstrumented.c ---- */

/* These tell MSan, if this build has it, that a result from the C library is initialised. */
int vouch_for_stat(int result, struct stat *info);
void vouch_for_string(const char *text);

#endif
