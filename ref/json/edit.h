/* Changing a struct by JSON paths, without touching the lists that it shares with its copies. */
#ifndef JSON_EDIT_H
#define JSON_EDIT_H

#include "json.h"

typedef struct json_place {
    const json_type *type;
    void *value; /* NULL if there is no such path, or no memory */
} json_place;

/* Follows `path` from `root`, and gives each list on the way a copy of its own in `memory`. */
json_place json_reach(json_place root, pgoref_bytes path, arena *memory);

/* Lengthens a list or a string to `count`, as corpus/README.md says of "grow".
 * False for any other value, an empty list, or one that is longer already. */
bool json_grow(json_place place, size_t count, arena *memory);

/* Removes `count` elements of a list, or bytes of a string, from `first` on. */
void json_remove(json_place place, size_t first, size_t count, arena *memory);

/* The elements in a list or the bytes in a string; 0 for any other value, or none. */
size_t json_length(json_place place);

#endif
