/* Finding fields and parts in a file by their paths, through the format's own walk. One walk finds
 * any number of them, and nothing is kept of the other fields. */
#ifndef GOLDEN_LOCATE_H
#define GOLDEN_LOCATE_H

#include <pgoref/golden.h>
#include <pgoref/support/names.h>

/* Returns the path without its last step: "a.b[1]" gives "a.b", which gives "a". */
pgoref_bytes path_parent(pgoref_bytes path);

/* ---- Parts ---- */

/* A field that holds a part's size or count. Its `size` is 0 if there is none. */
typedef struct measure {
    uint32_t offset, size;
} measure;

typedef struct part {
    size_t start, end;
    bool found;
    bool is_field; /* one field, not a group; only then does `type` apply */
    pgoref_field_type type;
    measure size, count;
    pgoref_bytes companion; /* the list that describes this one, element for element; or empty */
    uint32_t outer;         /* private: the number of the parent's path, or NO_NAME */
} part;

/* Set `input`, whose format must be set too, and leave the rest zero. */
typedef struct locator {
    const pgoref_input *input;
    names paths;     /* the wanted ones and those around them, each with a part */
    uint32_t sought; /* how many of them the latest walk looked for */
    arena memory;
} locator;

/* Adds a path for the next walk. Its bytes must last as long as the locator. */
void want_part(locator *l, pgoref_bytes path);

/* Walks the file, unless no path was added since the last time. */
pgoref_status seek_parts(locator *l);

/* These return NULL if no such part was found. A part is valid until the next path is added. */
const part *part_at(const locator *l, pgoref_bytes path);
const part *outer_part(const locator *l, const part *inner);

/* As part_at(), but a path that the file lacks is reported, as PGOREF_UNSUPPORTED. */
pgoref_status require_part(const locator *l, pgoref_bytes path, const part **found);

void locator_free(locator *l);

/* ---- Places ---- */

/* A parsed PLACE of corpus/README.md. */
typedef struct position {
    bool has_path, is_after;
    pgoref_bytes path;
    uint64_t offset; /* from the part or else the file's start, modulo 2^64 */
} position;

pgoref_status parse_place(const pgoref_input *input, pgoref_bytes text, position *parsed);

/* The place's path must have been sought. */
pgoref_status resolve_place(const locator *l, const position *where, size_t *offset);

#endif
