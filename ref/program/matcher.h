/* What is needed to compare the profiles of one format with a program. */
#ifndef PROGRAM_MATCHER_H
#define PROGRAM_MATCHER_H

#include <pgoref/program.h>

typedef struct matcher {
    const char *format;
    size_t state_size; /* the state starts as zeros */
    bool takes_archives;

    /* True if a file of this path may hold code, or be an archive that does. `archive` is the name
     * of the one that it is in, and empty for a folder. */
    bool (*wants)(pgoref_bytes archive, pgoref_bytes path);
    /* May be NULL. Decides on such a file by its content, where the path cannot tell. */
    bool (*has_code)(pgoref_bytes content);

    /* Checks a file of code, and copies what is needed of it. */
    pgoref_status (*add)(void *state, const pgoref_input *file);
    /* May be NULL. It may run before or after `add`. */
    pgoref_status (*add_mapping)(void *state, const pgoref_input *file);

    /* Runs after at least one `add`, any number of times. The profile is identified, and not yet
     * checked. Sets `fit->weight` and `fit->unchecked_weight`, calls pgoref_fit_add(), and writes
     * `fit->kept` if it is set. That is empty, has no drain, and is discarded on failure. */
    pgoref_status (*match)(void *state, const pgoref_input *profile, pgoref_fit *fit);
    void (*release)(void *state);

    /* Returns rule `i` of its files and of fitting them, or NULL. May be NULL. */
    const pgoref_rule *(*rule)(size_t i);
} matcher;

/* ---- android/matcher.c ---- */

extern const matcher android_matcher;

/* ---- ark.c ---- */

extern const matcher ark_matcher;
pgoref_bytecode *ark_bytecode(const void *state);

/* ---- elf/matcher.c ---- */

extern const matcher elf_matcher;

#endif
