/* The rules of spec/trace.md, word for word. */
#include "trace.h"

#define RULE(name) [TRACE_RULE_##name]

const pgoref_rule trace_rules[TRACE_RULES] = {
    RULE(NO_TABLE) = {"TRACE-NO-TABLE", "A log MUST hold at least one table.", CORRUPTION, 0},
    RULE(TITLE) = {"TRACE-TITLE",
                   "A message that holds the title, and is no row, MUST hold nothing else.", FORM,
                   0},
    RULE(STRAY) = {"TRACE-STRAY",
                   "A separator, and a message with columns while any table is open, MUST come "
                   "from a source that has a table open.",
                   CORRUPTION, 0},
    RULE(TRUNCATED) = {"TRACE-TRUNCATED",
                       "A table MUST end before its source's next notice or title, and before "
                       "the log does.",
                       CORRUPTION, 0},
    RULE(ORDER) = {"TRACE-ORDER",
                   "A title MUST be followed by the caption, the headings, any rows, a separator, "
                   "the last two footers or all three, and a separator, in that order.",
                   CORRUPTION, 0},
    RULE(COLUMNS) = {"TRACE-COLUMNS",
                     "A row MUST end in six cells of 20 bytes, each starting with a space and "
                     "ending in a digit.",
                     CORRUPTION, 0},
    RULE(NAME_WIDTH) = {"TRACE-NAME-WIDTH", "A row MUST have at least 40 bytes before its cells.",
                        FORM, 0},
    RULE(ID) = {"TRACE-ID", "Id MUST be a whole number of at most 4,294,967,295.", CORRUPTION, 0},
    RULE(CODE_SIZE) = {"TRACE-CODE-SIZE",
                       "CodeSize MUST be a whole number of at most 4,294,967,295.", CORRUPTION, 0},
    RULE(HOTNESS) = {"TRACE-HOTNESS", "Hotness MUST be 0 or 1.", CORRUPTION, 0},
    RULE(COUNT) = {"TRACE-COUNT",
                   "Count MUST be from 1 to 10^15, spelled as by `%g` if that is exact, and "
                   "otherwise as a whole number.",
                   CORRUPTION, 0},
    RULE(TIME) = {"TRACE-TIME",
                  "Avg and Total MUST be a whole number, a point and three digits, and at most "
                  "10^12.",
                  CORRUPTION, 0},
    RULE(ROW_REPEATED) = {"TRACE-ROW-REPEATED",
                          "Two rows of a table MUST NOT agree in all of name, Id and CodeSize.",
                          CORRUPTION, 0},
    RULE(FOOTER) = {"TRACE-FOOTER",
                    "A footer MUST be its label, padded to 40 bytes, and a finite number without "
                    "a sign, spelled as by `%g`.",
                    CORRUPTION, 0},
};

const pgoref_rule trace_other_rules[TRACE_OTHER_RULES] = {
    {"TRACE-WRITABLE", "The tables that a writer is given MUST read back unchanged.", FORM, 0},
    {"TRACE-RUN-AMBIGUOUS",
     "A whole table that names no process and joins a run with rows MUST have a new method, or a "
     "row that has not changed.",
     CORRUPTION, 0},
};
