/* How reports name a rule's format, class and dialects. */
#ifndef REPORT_RULE_NAMES_H
#define REPORT_RULE_NAMES_H

#include <pgoref/support/model.h>

/* "AP-" */
pgoref_bytes rule_prefix(const pgoref_format *format);

/* "corruption" or "form". */
pgoref_bytes rule_class(const pgoref_rule *rule);

/* The names of those in the mask. */
bytes_list dialect_names(const pgoref_format *format, unsigned mask, arena *memory);

#endif
