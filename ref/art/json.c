/* The JSON form of a profile (spec/art.md, 7). */
#include "art.h"

static const uint32_t flag_sets[ART_FLAG_SETS] = {0, 1, 2, 3, 4, 5, 6, 7};
static const json_word flag_words[] = {
    {"HSP", &flag_sets[7]}, {"P", &flag_sets[4]},  {"SP", &flag_sets[6]},
    {"HP", &flag_sets[5]},  {"HS", &flag_sets[3]}, {"S", &flag_sets[2]},
    {"H", &flag_sets[1]},   {"", &flag_sets[0]},   {0}};
static const json_type flags_type = {
    .kind = JSON_U32, .size = sizeof(uint32_t), .words = flag_words, .only_words = true};

static const json_member cache_members[] = {
    JSON_MEMBER(art_cache, receiver, json_bytes, JSON_QUIET),
    JSON_MEMBER(art_cache, seen, json_texts, JSON_REQUIRED),
};
static const json_type cache_type = {JSON_OBJECT_OF(art_cache, cache_members), .one_line = true};
static const json_type caches_type = {JSON_LIST_OF(cache_type), .one_line = true};

static const json_member entry_members[] = {
    JSON_MEMBER(art_entry, annotation, json_bytes, JSON_QUIET),
    JSON_MEMBER(art_entry, flags, flags_type, JSON_QUIET),
    JSON_MEMBER_AS("class", art_entry, type, json_bytes, JSON_QUIET),
    JSON_MEMBER(art_entry, method, json_bytes, JSON_QUIET),
    JSON_MEMBER(art_entry, caches, caches_type, JSON_QUIET),
    JSON_MEMBER(art_entry, comment, json_bytes, JSON_QUIET),
};
const json_type art_entry_type = {JSON_OBJECT_OF(art_entry, entry_members), .one_line = true};
static const json_type entries_type = {JSON_LIST_OF(art_entry_type)};

static const json_member profile_members[] = {
    JSON_MEMBER(art_profile, lines, entries_type, JSON_OPTIONAL),
};
const json_type art_profile_type = {JSON_OBJECT_OF(art_profile, profile_members), .format = "art"};
