/* Reporting a piece of a text input to the caller, as an error or as a field. */
#ifndef SUPPORT_PLACE_H
#define SUPPORT_PLACE_H

#include "path.h"

#include <pgoref/support/report.h>

/* Starts the note for a line that salvage drops. */
#define LINE_LEFT_OUT "line left out: "

/* How far the lines have been counted, so that many faults take one pass. Zeros at first. */
typedef struct line_counter {
    size_t offset, lines, column;
} line_counter;

/* Returns an error at `piece`, which must lie within the input unless the input is empty. */
pgoref_error error_in_text(const pgoref_input *input, line_counter *counted,
                           const pgoref_rule *rule, pgoref_bytes piece);

typedef struct field_sink {
    const pgoref_input *input;
    pgoref_field_visitor *visit;
    void *context;
    field_path part; /* for visit_member() */
} field_sink;

/* Visits `piece` as a field. It must lie within the input, and `sink->visit` must not be NULL. */
__attribute__((cold, format(printf, 4, 5))) void
visit_text(const field_sink *sink, pgoref_bytes piece, const char *meaning, const char *path, ...);

/* The next two do the same without printf(), for the records of which a file has many. */

/* Makes LIST[INDEX] the sink's part. */
void enter_element(field_sink *sink, const char *list, size_t index);

/* Visits `piece` as PART.GROUP.MEMBER. Either name may be empty. */
void visit_member(field_sink *sink, pgoref_bytes piece, const char *meaning, const char *group,
                  const char *member);

#endif
