/* The rules of spec/fdata.md, and the words that messages use for records. */
#include "fdata.h"

const pgoref_rule fdata_rules[] = FDATA_RULE_TABLE;

const fdata_terms fdata_terms_of[FDATA_TYPES] = {
    [FDATA_BRANCH] = {"branch", "branches", "from", "to",
                      "without the no_lbr line, a branch is KIND NAME OFFSET KIND NAME OFFSET "
                      "MISPREDICTS COUNT"},
    [FDATA_SAMPLE] = {"sample", "samples", "at", NULL,
                      "after the no_lbr line, a sample is KIND NAME OFFSET COUNT"},
    [FDATA_MEMORY] = {"memory", "memory", "at", "data",
                      "a memory record is KIND NAME OFFSET KIND NAME OFFSET COUNT"},
    [FDATA_LISTED] = {"symbol", "symbols", NULL, NULL, "a backslash joins it to the next line"},
};
