/* The ART format's entry in the table of formats. */
#include "art.h"

const pgoref_format art_format = {
    .name = "art",
    .extension = ".txt",
    .dialects = (const char *const[]){[PGOREF_ART_UNION] = "union",
                                      [PGOREF_ART_R8] = "r8",
                                      [PGOREF_ART_PROFGEN] = "profgen",
                                      [PGOREF_ART_PROFMAN] = "profman",
                                      [PGOREF_ART_PORTABLE] = "portable",
                                      NULL},
    .is_text = true,
    .rules = art_rules,
    .rule_count = ART_RULES,
    .all_rule_count = ART_ALL_RULES,
    .recognise = art_recognise,
    .prefix_is_invalid = art_prefix_is_invalid,
    .check = art_check,
    .model = &art_profile_type,
    .read = art_read,
    .write = art_write,
    .print = art_print,
    .merger = &art_merger,
    .indexer = &art_indexer,
};
