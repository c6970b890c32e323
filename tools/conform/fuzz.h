/* `conform --fuzz`: comparing a command with pgoref on mutated cases. */
#ifndef CONFORM_FUZZ_H
#define CONFORM_FUZZ_H

#include "oracle.h"
#include "selection.h"

extern const option_spec option_fuzz, option_save;

enum { MOST_FUZZED_FILES = 8 };

/* A profile, a JSON document, or the inputs of a merge. */
typedef struct file_set {
    pgoref_bytes files[MOST_FUZZED_FILES];
    size_t count;
} file_set;

/* ---- fuzz.c ---- */

int run_fuzzer(const selection *chosen);

/* ---- mutants.c ---- */

/* The cases that mutants are made from. Set the first two members, and zero the rest. */
typedef struct mutant_source {
    const test_protocol *protocol;
    uint64_t seed;
    pgoref_buffer valid, invalid; /* of const test_case * */
    uint64_t digest;              /* of those cases */
} mutant_source;

/* Takes the chosen cases that are small enough. It is an error if there is none. */
int find_starts(mutant_source *source, const selection *chosen);
void free_starts(mutant_source *source);

/* The same seed, starts and number give the same files. */
pgoref_status make_mutant(const mutant_source *source, size_t number, arena *memory,
                          file_set *mutant, test_case *test);

/* ---- new_recipe.c ---- */

/* Fails if no recipe can describe this case from derive_case(). Reports nothing. */
pgoref_status check_recipe(const test_protocol *protocol, const test_case *test);

/* Writes the case as a recipe file in the corpus `folder`, unless that file is there already. The
 * ID is made of `name` and a digest. Sets the case's ID, and `path`. */
int save_recipe(const test_protocol *protocol, test_case *test, const char *name,
                const char *folder, arena *memory, pgoref_bytes *path);

#endif
