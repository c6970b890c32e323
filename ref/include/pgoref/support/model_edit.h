/* Changing a struct by JSON paths, without touching the lists that it shares with its copies. */
#ifndef PGOREF_SUPPORT_MODEL_EDIT_H
#define PGOREF_SUPPORT_MODEL_EDIT_H

#include "model.h"

typedef struct model_place {
    const model_type *type;
    void *value; /* NULL if there is no such path, or no memory */
} model_place;

/* Follows `path` from `root`, and gives each list on the way a copy of its own in `memory`. */
model_place model_find_for_edit(model_place root, pgoref_bytes path, arena *memory);

/* Lengthens a list or a string to `count`, as corpus/README.md says of "grow".
 * False for any other value, for an empty list, and if it is longer than `count` already. */
bool model_grow(model_place place, size_t count, arena *memory);

/* Removes `count` elements of a list, or bytes of a string, from `first` on. */
void model_remove(model_place place, size_t first, size_t count, arena *memory);

/* Counts a list's elements or a string's bytes. Returns 0 for any other value, or a NULL one. */
size_t model_length(model_place place);

#endif
