/* The rules of spec/trace.md. */
#include "trace.h"

const pgoref_rule trace_rules[] = TRACE_RULE_TABLE;
