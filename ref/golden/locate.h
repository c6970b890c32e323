/* Finding fields and parts in a file by their paths, through the format's own walk. */
#ifndef GOLDEN_LOCATE_H
#define GOLDEN_LOCATE_H

#include <pgoref/golden.h>

typedef struct part {
    bool found;
    size_t start, end;
    bool is_field; /* one field, not a group; only then do `type` and `role` apply */
    pgoref_field_type type;
    pgoref_field_role role;
} part;

/* True if `path` is `whole`, or the path of something inside it. */
bool path_is_within(pgoref_bytes path, pgoref_bytes whole);

/* Returns the path without its last step: "a.b[1]" gives "a.b", which gives "a". */
pgoref_bytes path_parent(pgoref_bytes path);

/* A path that the file lacks is reported, as PGOREF_UNSUPPORTED. */
pgoref_status locate_part(const pgoref_input *input, pgoref_bytes path, part *found);

#endif
