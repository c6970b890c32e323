/* A profile may spell a long name once, and very many rows of a report may repeat it. Such names
 * stay whole only until they take a fixed multiple of the input's size. */
#ifndef REPORT_LONG_NAMES_H
#define REPORT_LONG_NAMES_H

#include <pgoref/support/names.h>

/* Set the first two. */
typedef struct long_names {
    arena *memory; /* for the shortened names, and for any failure */
    uint64_t input_size;
    uint64_t total_size; /* that the long names so far take whole */
    names shortened;     /* the places of names, each with its pgoref_bytes in `memory` */
} long_names;

/* Returns the name, or its short form. A name's bytes must stay in their place, unchanged. */
pgoref_bytes name_for_row(long_names *all, pgoref_bytes name);

/* Notes whether any name was shortened, and frees all but the names. */
void finish_long_names(long_names *all, pgoref_reporter reporter);

#endif
