/* The rules of spec/ap-merge.md and spec/abc.md, word for word. */
#include "ap.h"

#define RULE(name) [AP_RULE_##name]

const pgoref_rule ap_other_rules[AP_OTHER_RULES] = {
    RULE(MERGE_ENTRY) = {"AP-MERGE-ENTRY",
                         "Each entry of an input's context MUST have a `*`, and something on both "
                         "sides of the last one.",
                         CORRUPTION, 0},
    RULE(MERGE_CHECKSUM) = {"AP-MERGE-CHECKSUM",
                            "All context entries with one path MUST have the same checksum.",
                            CORRUPTION, 0},
    RULE(MERGE_CLASS) = {"AP-MERGE-CLASS",
                         "All methods with one file name and `method_idx` MUST have the same "
                         "`class_idx`.",
                         CORRUPTION, 0},
    RULE(ABC_MAGIC) = {"ABC-MAGIC", "Bytecode MUST start with the bytes `50 41 4e 44 41 00 00 00`.",
                       CORRUPTION, 0},
    RULE(ABC_SIZE) = {"ABC-SIZE", "`file_size` MUST equal the size of the file.", CORRUPTION, 0},
    RULE(ABC_HEADER) = {"ABC-HEADER",
                        "`class_idx_off` MUST be 64 or 72, and at most the size of the file.",
                        CORRUPTION, 0},
    RULE(ABC_REGION) = {"ABC-REGION",
                        "The regions and their list MUST lie within the file, and each region MUST "
                        "start at or after the end of the one before.",
                        CORRUPTION, 0},
    RULE(ABC_INDEX) = {"ABC-INDEX",
                       "Each class index and prototype index MUST lie within the file, and the "
                       "class indexes together MUST NOT be larger than it.",
                       CORRUPTION, 0},
    RULE(ABC_CHECKSUM) = {"ABC-CHECKSUM",
                          "`checksum` MUST be the Adler-32 of all the bytes after it.", CORRUPTION,
                          0},
    RULE(ABC_AMBIGUOUS) = {"ABC-AMBIGUOUS", "Given files with one checksum MUST be equal.", FORM,
                           0},
    RULE(ABC_STALE) = {"ABC-STALE",
                       "A context entry that nothing matches MUST NOT have the base name of a "
                       "given file that matches nothing.",
                       FORM, 0},
    RULE(ABC_UNMATCHED) = {"ABC-UNMATCHED",
                           "If a profile has sections, the file of at least one MUST be matched.",
                           FORM, 0},
    RULE(ABC_METHOD) = {"ABC-METHOD",
                        "In a matched file, each `method_idx` MUST be the offset of a method of "
                        "the class at `class_idx`.",
                        FORM, 0},
};
