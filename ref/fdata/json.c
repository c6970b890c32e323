/* The JSON form of an .fdata file (spec/fdata.md, 6). */
#include "fdata.h"

static const uint32_t kinds[] = {FDATA_SYMBOL, FDATA_LOCAL, FDATA_OTHER};
static const json_word kind_words[] = {
    {"symbol", &kinds[0]}, {"local", &kinds[1]}, {"other", &kinds[2]}, {0}};
static const json_type kind_type = {
    .kind = JSON_U32, .size = sizeof(uint32_t), .words = kind_words, .only_words = true};

static const fdata_record branch = {.from.kind = FDATA_SYMBOL, .to.kind = FDATA_SYMBOL};
static const json_member location_members[] = {
    JSON_MEMBER(fdata_location, name, json_bytes, JSON_REQUIRED),
    JSON_MEMBER(fdata_location, offset, json_u64, JSON_OPTIONAL),
    JSON_MEMBER(fdata_location, kind, kind_type, JSON_QUIET),
    JSON_MEMBER(fdata_location, verbatim, json_bool, JSON_QUIET),
};
static const json_type location_type = {JSON_OBJECT_OF(fdata_location, location_members),
                                        .fallback = &branch.from, .one_line = true};

static const json_member branch_members[] = {
    JSON_MEMBER(fdata_record, from, location_type, JSON_REQUIRED),
    JSON_MEMBER(fdata_record, to, location_type, JSON_REQUIRED),
    JSON_MEMBER(fdata_record, mispredicts, json_i64, JSON_OPTIONAL),
    JSON_MEMBER(fdata_record, count, json_i64, JSON_REQUIRED),
};
static const json_type branch_type = {JSON_OBJECT_OF(fdata_record, branch_members),
                                      .fallback = &branch, .one_line = true};
static const json_type branches_type = {JSON_LIST_OF(branch_type)};

static const json_member sample_members[] = {
    JSON_MEMBER_AS("at", fdata_record, from, location_type, JSON_REQUIRED),
    JSON_MEMBER(fdata_record, count, json_i64, JSON_REQUIRED),
};
static const json_type sample_type = {JSON_OBJECT_OF(fdata_record, sample_members),
                                      .fallback = &branch, .one_line = true};
static const json_type samples_type = {JSON_LIST_OF(sample_type)};

static const json_member access_members[] = {
    JSON_MEMBER_AS("at", fdata_record, from, location_type, JSON_REQUIRED),
    JSON_MEMBER_AS("data", fdata_record, to, location_type, JSON_REQUIRED),
    JSON_MEMBER(fdata_record, count, json_i64, JSON_REQUIRED),
};
static const json_type access_type = {JSON_OBJECT_OF(fdata_record, access_members),
                                      .fallback = &branch, .one_line = true};
static const json_type accesses_type = {JSON_LIST_OF(access_type)};

static const fdata_record listed = {.from = {.kind = FDATA_SYMBOL, .verbatim = true}, .count = 1};
static const json_member listed_members[] = {
    JSON_MEMBER_AS("name", fdata_record, from.name, json_bytes, JSON_REQUIRED),
};
static const json_type listed_type = {JSON_OBJECT_OF(fdata_record, listed_members),
                                      .fallback = &listed, .one_line = true};
static const json_type symbols_type = {JSON_LIST_OF(listed_type)};

static const json_member profile_members[] = {
    JSON_MEMBER(fdata_profile, no_lbr, json_bool, JSON_OPTIONAL),
    JSON_MEMBER(fdata_profile, events, json_texts, JSON_OPTIONAL),
    JSON_MEMBER(fdata_profile, bolted, json_bool, JSON_OPTIONAL),
    JSON_MEMBER_AS("branches", fdata_profile, records[FDATA_BRANCH], branches_type, JSON_OPTIONAL),
    JSON_MEMBER_AS("samples", fdata_profile, records[FDATA_SAMPLE], samples_type, JSON_OPTIONAL),
    JSON_MEMBER_AS("memory", fdata_profile, records[FDATA_MEMORY], accesses_type, JSON_OPTIONAL),
    JSON_MEMBER(fdata_profile, lists_symbols, json_bool, JSON_QUIET),
    JSON_MEMBER_AS("symbols", fdata_profile, records[FDATA_LISTED], symbols_type, JSON_QUIET),
};
const json_type fdata_profile_type = {JSON_OBJECT_OF(fdata_profile, profile_members),
                                      .format = "fdata"};
