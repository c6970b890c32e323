/* Forced into every file of the mutant build, and of no other: PGOREF_MUTANT=N switches off the
 * check of rule number N. */
#ifndef MUTANTS_SWITCH_H
#define MUTANTS_SWITCH_H

#include <stdbool.h>
#include <stdlib.h>

static inline bool rule_is_enforced(long rule)
{
    const char *mutant = getenv("PGOREF_MUTANT");
    return !mutant || strtol(mutant, NULL, 10) != rule;
}

#define RULE_IS_ENFORCED(rule) rule_is_enforced((long)(rule))

#endif
