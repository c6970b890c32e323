/* The colours of reports on a terminal. */
#ifndef REPORT_COLOURS_H
#define REPORT_COLOURS_H

#include <pgoref/support/buffer.h>

#define BOLD "\033[1m"
#define DIM "\033[2m"
#define RED "\033[1;31m"
#define GREEN "\033[32m"
#define YELLOW "\033[33m"
#define CYAN "\033[36m"
#define PLAIN "\033[0m"

static inline void put_colour(pgoref_buffer *out, bool has_colour, const char *colour)
{
    if (has_colour) {
        put_text(out, colour);
    }
}

#endif
