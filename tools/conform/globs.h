/* A list of globs, indexed so that a text is tried against few of them. */
#ifndef CONFORM_GLOBS_H
#define CONFORM_GLOBS_H

#include <pgoref/support/literals.h>
#include <pgoref/support/model.h>

/* Set the first two, and call index_globs(). */
typedef struct glob_list {
    bytes_list globs; /* each with a NUL after it */
    int flags;        /* for fnmatch() */
    literal_index *index;
} glob_list;

/* `to_case` is tolower() or toupper(), as all letters of the texts will be. `memory` holds any
 * failure. */
void index_globs(glob_list *list, int (*to_case)(int), arena *memory);

/* Returns how many globs match, and points `found` at their positions until the next call. */
size_t match_globs(const glob_list *list, const char *text, uint32_t **found);

static inline const char *glob_at(const glob_list *list, size_t i)
{
    return (const char *)list->globs.items[i].data;
}

#endif
