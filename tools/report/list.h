/* The formats that have reports of their own. */
#ifndef REPORT_LIST_H
#define REPORT_LIST_H

#include "summary.h"

/* Returns the format's own summariser, or else one that lists the heaviest functions. */
const summariser *summariser_of(const pgoref_format *format);

/* Returns NULL if the format has none. */
const dumper *dumper_of(const pgoref_format *format);

#endif
