/* Making the files on which a command fails smaller, while it fails in the same way. */
#ifndef CONFORM_SHRINKER_H
#define CONFORM_SHRINKER_H

#include "oracle.h"

/* Set the members up to `deadline`, and zero the rest. */
typedef struct shrinker {
    const test_protocol *protocol;
    launcher *launcher;
    bool keeps_subject; /* the behaviour's subject must stay the same too */
    /* May be NULL. Refuses a case, with any status except PGOREF_OK. */
    pgoref_status (*check_case)(const test_protocol *protocol, const test_case *test);
    uint64_t deadline; /* by now_in_milliseconds(); 0 for none */

    pgoref_bytes *files; /* the smallest so far */
    size_t count;
    pgoref_buffer *owners; /* of each file's bytes, once it has shrunk */
    size_t current;        /* the file that is being shrunk */
    pgoref_input input;    /* that file; it reports nothing */
    behaviour wanted;
    pgoref_buffer detail; /* what went wrong on `files` */
    size_t runs;
    int code;
    arena memory;
} shrinker;

/* ---- shrinker.c ---- */

/* Returns EXIT_FINDING, and prints nothing, if the command does not fail on these files. They must
 * outlive the shrinker. After any result, `files` and `count` are the smallest so far. */
int shrink_files(shrinker *s, const pgoref_bytes *files, size_t count);
void free_shrinker(shrinker *s);

/* ---- shrink_profile.c and shrink_json.c: one pass over the current file ---- */

void shrink_profile(shrinker *s);
void shrink_json(shrinker *s);

/* ---- shrink_step.c ---- */

/* False after an error, and after the deadline. */
bool is_shrinking(const shrinker *s);

size_t total_size(const pgoref_bytes *files, size_t count);

/* True if the command fails on these files as wanted. The first call sets what is wanted. */
bool fails_in_same_way(shrinker *s, const pgoref_bytes *files, size_t count);

/* Replaces the current file and returns true if `status` is success, the file is smaller, and the
 * command fails on it in the same way. Always frees `file`. */
bool keep_if_same_failure(shrinker *s, pgoref_status status, pgoref_buffer *file);

/* Tries to remove `count` elements of the list at `path`, from `first` on. True if that worked. */
typedef bool removal(shrinker *s, void *context, const char *path, size_t first, size_t count);

/* Halves the stride down to one. Returns how many of the `length` elements are left. */
size_t reduce(shrinker *s, removal *try_remove, void *context, const char *path, size_t length);

#endif
