/* Making a case's file and content from its recipe. */
#ifndef CONFORM_CASE_FILE_H
#define CONFORM_CASE_FILE_H

#include "cases.h"
#include "recipe.h"

/* Paths are looked up in a dialect where the file is valid, so that the walk reaches them. */
unsigned dialect_for_paths(const test_case *test);

/* Sets the file, the content, the source and the place of the fault. The case has its verdict.
 * `base` is the case of the recipe's `from`, with its file; or NULL. */
pgoref_status make_case_file(const char *corpus, const recipe *r, const test_case *base,
                             arena *memory, test_case *test);

#endif
