/* A report as text. A scalar member is a line, an object is a block of lines, and a list of
 * objects is a table. The members' keys are the headings. */
#ifndef REPORT_TABLE_H
#define REPORT_TABLE_H

#include <pgoref/support/model.h>

typedef struct screen {
    pgoref_buffer *buffer;
    bool is_terminal, has_colour;
} screen;

pgoref_status put_report_text(screen out, const model_type *type, const void *report);

#endif
