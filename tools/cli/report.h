/* Printing a report: a struct that a json_type describes. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include "files.h"

#define BOLD "\033[1m"
#define DIM "\033[2m"
#define RED "\033[1;31m"
#define GREEN "\033[32m"
#define YELLOW "\033[33m"
#define CYAN "\033[36m"
#define PLAIN "\033[0m"

/* Does nothing where there is no colour. */
void put_style(output *out, const char *style);

/* Whether a report goes as text to a terminal, where a long table would scroll its totals away. */
bool is_for_a_screen(const arguments *args);

/* Standard output. On a terminal, JSON is escaped as data is. */
void open_report(const arguments *args, output *out);

/* As JSON under --json. Otherwise as text: a scalar member is a line, an object a block of lines,
 * and a list of objects a table. Returns `code`, unless writing fails. */
int print_report(const arguments *args, const json_type *type, const void *report, int code);

#endif
