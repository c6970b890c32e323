/* Locating and reporting the faults that the parser finds. */
#ifndef FORMATS_FDATA_FAULTS_H
#define FORMATS_FDATA_FAULTS_H

#include "fdata.h"

#include <pgoref/support/text.h>

/* The result's data is never NULL, so pointer arithmetic on it is defined. */
static inline pgoref_bytes text_of(const pgoref_input *input)
{
    return input->bytes.size > 0 ? input->bytes : bytes_of("");
}

static inline pgoref_bytes rest_of_line(const fdata_parser *p, const uint8_t *start)
{
    return (pgoref_bytes){start, bytes_index(bytes_between(start, p->end), '\n')};
}

static inline pgoref_bytes point_at(const uint8_t *place)
{
    return (pgoref_bytes){place, 0};
}

/* Returns the text after the last LF. */
static inline pgoref_bytes tail_of(const fdata_parser *p)
{
    const pgoref_bytes all = text_of(p->input);
    return bytes_after(all, (size_t)(p->end - all.data));
}

static inline bool has_lone_cr(const fdata_parser *p)
{
    const pgoref_bytes tail = trim_end(tail_of(p));
    return bytes_index(tail, '\r') < tail.size;
}

/* Handles a violation of `rule`. Returns true if this reading tolerates it, as a lenient one does
 * for rules of form. Otherwise reports it and returns false. */
__attribute__((cold, format(printf, 4, 5))) bool
fdata_tolerates(fdata_parser *p, int rule, pgoref_bytes where, const char *format, ...);

/* Reports that the line ends too soon. Always returns false. */
static inline bool lacks_field(fdata_parser *p)
{
    (void)fdata_tolerates(p, FDATA_RULE_FIELD_MISSING,
                          point_at(p->line + rest_of_line(p, p->line).size),
                          "the line ends too soon; %s", fdata_terms_of[p->type].layout);
    return false;
}

#endif
