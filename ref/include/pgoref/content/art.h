/* The rules of an ART profile, with their repeats joined (spec/art.md, 6). */
#ifndef PGOREF_CONTENT_ART_H
#define PGOREF_CONTENT_ART_H

#include "../art.h"

PGOREF_BEGIN_PUBLIC

enum { ART_FLAG_SETS = 8, ART_FILTERS = 1 << PGOREF_FILTER_FLAGS | 1 << PGOREF_FILTER_PATTERN };

/* Totals over the lines that were joined into one rule. */
typedef struct art_tally {
    unsigned flags;
    uint32_t lines, lines_with_caches;
} art_tally;

/* Valid only during the visitor's call. */
typedef struct art_joined {
    pgoref_bytes comments; /* whole lines */
    pgoref_bytes annotation;
    art_tally tally;
    pgoref_bytes name;   /* empty for the header and the footer, which are only comments */
    pgoref_bytes caches; /* a cache without a receiver comes first, and may have others after it */
} art_joined;

typedef void art_visitor(void *context, const art_joined *rule);

/* Visits the header, the rules that the input's filters keep, in order of first mention, and the
 * footer. The input is identified as art. Also counts the lines that hold only a comment. */
pgoref_status pgoref_art_visit_joined(const pgoref_input *input, art_visitor *visit, void *context,
                                      uint64_t *comment_lines);

PGOREF_END_PUBLIC
#endif
