/* The rules of spec/fdata.md, word for word. */
#include "fdata.h"

#define RULE(name, id, sentence, class) [FDATA_RULE_##name] = {"FDATA-" id, sentence, class, 0}

const pgoref_rule fdata_rules[FDATA_RULES] = {
    RULE(TRUNCATED, "TRUNCATED", "The last line that is not blank MUST end in LF.", CORRUPTION),
    RULE(BOM, "BOM", "A line MUST NOT start with a byte order mark.", FORM),
    RULE(BLANK_LINE, "BLANK-LINE", "A line MUST NOT be blank.", FORM),
    RULE(INDENT, "INDENT", "A line MUST NOT start with a space, a tab or a CR.", FORM),
    RULE(LINE_END, "LINE-END",
         "A CR or a tab MUST NOT follow a line's last field, nor a space a listed symbol.", FORM),
    RULE(HEADER_PLACE, "HEADER-PLACE",
         "A header line MUST come before every record, and at most once.", CORRUPTION),
    RULE(HEADER_ORDER, "HEADER-ORDER", "`no_lbr` MUST come before `boltedcollection`.", FORM),
    RULE(HEADER_SPACE, "HEADER-SPACE",
         "The `no_lbr` line MUST NOT hold two spaces in a row, nor another header line any space.",
         FORM),
    RULE(EVENT, "EVENT",
         "An event MUST be one or more bytes other than backslash, space, tab, CR and LF.",
         CORRUPTION),
    RULE(KIND, "KIND", "A location's kind MUST be one digit from 0 to 5.", CORRUPTION),
    RULE(KIND_MIX, "KIND-MIX", "A record's two kinds MUST both be below 3, or both be 3 or more.",
         CORRUPTION),
    RULE(MEMORY_LAST, "MEMORY-LAST", "A branch or a sample MUST NOT follow a memory record.", FORM),
    RULE(FIELD_MISSING, "FIELD-MISSING", "A record MUST have every field of its type.", CORRUPTION),
    RULE(FIELD_EXTRA, "FIELD-EXTRA", "A line MUST end after the last field of its type.",
         CORRUPTION),
    RULE(OFFSET, "OFFSET", "An offset MUST be hex digits, with no prefix or sign.", CORRUPTION),
    RULE(OFFSET_RANGE, "OFFSET-RANGE", "An offset MUST be below 2^64.", CORRUPTION),
    RULE(COUNT, "COUNT", "A count MUST be decimal digits, after at most a minus sign.", CORRUPTION),
    RULE(COUNT_RANGE, "COUNT-RANGE", "A count MUST be from -2^63 to 2^63 - 1.", CORRUPTION),
    RULE(EMPTY, "EMPTY", "A file MUST hold at least one record, or the `symbols` line.",
         CORRUPTION),
};

const pgoref_rule fdata_other_rules[FDATA_OTHER_RULES] = {
    [FDATA_JSON_MODE] =
        {"FDATA-JSON-MODE",
         "A profile MUST have only the header lines and records that its mode allows.", CORRUPTION,
         0},
    [FDATA_JSON_NAME] = {"FDATA-JSON-NAME",
                         "A name MUST NOT be empty, a verbatim one MUST be one whole field with an "
                         "odd escape, and a listed one a whole line.",
                         CORRUPTION, 0},
    [FDATA_MERGE_MODE] =
        {"FDATA-MERGE-MODE",
         "Every input or none MUST have the `no_lbr` line, and likewise the `symbols` line.",
         CORRUPTION, 0},
    [FDATA_MERGE_BOLTED] = {"FDATA-MERGE-BOLTED",
                            "Every input or none MUST have the `boltedcollection` line.",
                            CORRUPTION, 0},
    [FDATA_MERGE_EVENTS] = {"FDATA-MERGE-EVENTS",
                            "All inputs that name events MUST call for the same scaling.",
                            CORRUPTION, 0},
};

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
