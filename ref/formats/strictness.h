/* Deciding which rules a parser enforces. */
#ifndef FORMATS_STRICTNESS_H
#define FORMATS_STRICTNESS_H

#include <pgoref/pgoref.h>

/* Each check of a rule asks this, with the rule's position in its format's table.
 * Only `make mutants` defines it, to show that the suite misses no check. */
#ifndef RULE_IS_ENFORCED
#define RULE_IS_ENFORCED(rule) true
#endif

static inline bool is_strict(const pgoref_input *input)
{
    return input->strict || !(input->lenient || input->salvage);
}

#endif
