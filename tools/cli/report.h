/* Printing a report: a struct that a model_type describes. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include "../report/colours.h"
#include "output.h"

/* Does nothing where there is no colour. */
void put_style(output *out, const char *style);

/* True if a report goes as text to a terminal, where a long table would scroll its totals away. */
bool is_for_a_screen(const arguments *args);

/* Opens standard output. On a terminal, JSON is escaped as data is. */
void open_report(const arguments *args, output *out);

/* Prints JSON with --json, and text otherwise. Returns `code`, unless writing fails. */
int print_report(const arguments *args, const model_type *type, const void *report, int code);

#endif
