/* How reports name a rule's format, class and dialects. */
#ifndef REPORT_RULE_NAMES_H
#define REPORT_RULE_NAMES_H

#include <pgoref/support/model.h>

/* Returns the start of the format's rule IDs, such as "AP-". */
pgoref_bytes rule_prefix(const pgoref_format *format);

/* Returns "corruption" or "form". */
pgoref_bytes rule_class(const pgoref_rule *rule);

/* Returns the names of the dialects whose bits are set in `mask`. */
bytes_list dialect_names(const pgoref_format *format, unsigned mask, arena *memory);

#endif
