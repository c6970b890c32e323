/* The rules of an ART profile: joined (spec/art.md, 6), line by line, and indexed by wildcard. */
#ifndef PGOREF_CONTENT_ART_H
#define PGOREF_CONTENT_ART_H

#include "../art.h"
#include "../support/arena.h"

PGOREF_BEGIN_PUBLIC

enum {
    ART_FLAG_SETS = 8,
    ART_FILTERS = 1 << PGOREF_FILTER_FLAGS | 1 << PGOREF_FILTER_PATTERN | 1 << PGOREF_FILTER_EXCLUDE
};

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

/* Valid only during the call. The rule has no name if the line is blank or a comment. */
typedef void art_line_visitor(void *context, pgoref_bytes text, const pgoref_art_rule *rule);

/* As pgoref_art_parse(), but visits each good line, with its text as a strict reader accepts it. */
pgoref_status pgoref_art_visit_lines(const pgoref_input *input, art_line_visitor *visit,
                                     void *context);

typedef struct pgoref_art_patterns pgoref_art_patterns;

/* Indexes those of the rules' names that have a wildcard. Their bytes must outlast the index, which
 * is in `memory`. Returns NULL without memory. */
pgoref_art_patterns *pgoref_art_index_patterns(const pgoref_bytes *rules, size_t count,
                                               arena *memory);

/* Returns how many of the patterns cover `name`, and points `found` at their positions among the
 * rules, in ascending order, until the next call. With `removes`, they are not found again. */
size_t pgoref_art_find_patterns(pgoref_art_patterns *index, pgoref_bytes name, bool removes,
                                const uint32_t **found);

PGOREF_END_PUBLIC
#endif
