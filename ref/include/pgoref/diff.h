/* Comparing two profiles of one format by meaning: order and spelling do not count. */
#ifndef PGOREF_DIFF_H
#define PGOREF_DIFF_H

#include "reader.h"

PGOREF_BEGIN_PUBLIC

typedef enum pgoref_change_kind {
    PGOREF_FUNCTION_ADDED,
    PGOREF_FUNCTION_REMOVED,
    PGOREF_FUNCTION_RENUMBERED, /* paired with another of its family; its records may differ too */
    PGOREF_RECORD_CHANGED       /* added, removed or changed, in a function that both have */
} pgoref_change_kind;

/* Valid only during the visitor's call. A side that a profile lacks is empty, or NULL. */
typedef struct pgoref_change {
    pgoref_change_kind kind;
    pgoref_function before, after; /* both empty for a record that belongs to no function */
    const pgoref_record *record_before, *record_after;
} pgoref_change;

typedef void pgoref_change_visitor(void *context, const pgoref_change *change);

/* Visits every difference. `overlap` becomes the sum, over all records, of the lesser of the two
 * shares that a record has of its profile's weight: 1 for the same distribution, 0 for nothing
 * in common. Two profiles without weight overlap fully. After a failure it is 0. */
pgoref_status pgoref_diff(pgoref_reader *before, pgoref_reader *after, pgoref_change_visitor *visit,
                          void *context, double *overlap);

PGOREF_END_PUBLIC

#endif
