/* The JSON form of a profile (spec/art.md, 7). */
#include "art.h"

static const model_word flag_words[] = {
    MODEL_WORD("HSP", 7), MODEL_WORD("P", 4),  MODEL_WORD("SP", 6),
    MODEL_WORD("HP", 5),  MODEL_WORD("HS", 3), MODEL_WORD("S", 2),
    MODEL_WORD("H", 1),   MODEL_WORD("", 0),   {0}};
static DESCRIBE_ENUM(flags_type, flag_words, .only_words = true);

#define MODEL_OWNER art_cache
static const model_member cache_members[] = {
    MODEL_MEMBER(receiver, model_bytes, OMIT_DEFAULT),
    MODEL_LIST_MEMBER(seen, model_texts, REQUIRED),
};
static DESCRIBE_OBJECT(cache_type, cache_members, MODEL_ONE_LINE);
#undef MODEL_OWNER
static DESCRIBE_LIST(caches_type, cache_type, MODEL_ONE_LINE);

#define MODEL_OWNER art_entry
static const model_member entry_members[] = {
    MODEL_MEMBER(annotation, model_bytes, OMIT_DEFAULT),
    MODEL_MEMBER(flags, flags_type, OMIT_DEFAULT),
    MODEL_MEMBER_AS("class", type, model_bytes, OMIT_DEFAULT),
    MODEL_MEMBER(method, model_bytes, OMIT_DEFAULT),
    MODEL_LIST_MEMBER(caches, caches_type, OMIT_DEFAULT),
    MODEL_MEMBER(comment, model_bytes, OMIT_DEFAULT),
};
DESCRIBE_OBJECT(art_entry_type, entry_members, MODEL_ONE_LINE);
#undef MODEL_OWNER
static DESCRIBE_LIST(entries_type, art_entry_type, MODEL_INDENTED);

#define MODEL_OWNER art_profile
static const model_member profile_members[] = {
    MODEL_LIST_MEMBER(lines, entries_type, OPTIONAL),
};
DESCRIBE_OBJECT(art_profile_type, profile_members, MODEL_INDENTED, .format = "art");
#undef MODEL_OWNER
