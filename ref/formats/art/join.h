/* Rules with their repeats joined (spec/art.md, 6): what merge, show and the index work on. */
#ifndef FORMATS_ART_JOIN_H
#define FORMATS_ART_JOIN_H

#include "art.h"

#include <pgoref/support/names.h>

/* A set of texts for each of many numbered owners. A member is the owner's number, most significant
 * byte first, and then the text. */
typedef struct art_groups {
    names members;
    uint32_t *order; /* once sorted: the members, by owner and text */
} art_groups;

/* All zeros is an empty set. */
typedef struct art_set {
    names rules;       /* the name, then any annotation after an LF */
    art_groups extras; /* of a rule, the header or the footer: comments, and "]" + receiver */
    art_groups seen;   /* of such a receiver */
    bool borrows;      /* the inputs outlast the set, so their names need no copies */
    size_t comment_lines;
    pgoref_buffer key;
    arena memory;
} art_set;

/* An invalid input adds no rule, flag, cache or comment, but can stay in the counts of lines. */
pgoref_status art_set_add(art_set *set, const pgoref_input *input);

/* Visits the header, the rules that the input's filters keep, and the footer. Nothing can be
 * added afterwards. Unless sorted, the rules come in order of first mention. If sorted and
 * without filters, it fails only before the first visit. */
pgoref_status art_set_visit(art_set *set, const pgoref_input *input, bool is_sorted,
                            art_visitor *visit, void *context);

void art_set_free(art_set *set);

/* True if the first comments of a file are its header even without a blank line after them. */
static inline bool art_closes_header(pgoref_bytes comments)
{
    return bytes_end_with(comments, bytes_of("\n#\n"));
}

#endif
