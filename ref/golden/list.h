/* The formats that have a generator. */
#ifndef GOLDEN_LIST_H
#define GOLDEN_LIST_H

#include "generator.h"

/* NULL if the format has none. */
const golden_format *golden_format_of(const pgoref_format *format);

#endif
