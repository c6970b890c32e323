/* The JSON form of an .fdata file (spec/fdata.md, 6). */
#include "fdata.h"

static const model_word kind_words[] = {MODEL_WORD("symbol", FDATA_SYMBOL),
                                        MODEL_WORD("local", FDATA_LOCAL),
                                        MODEL_WORD("other", FDATA_OTHER),
                                        {0}};
static DESCRIBE_ENUM(kind_type, kind_words, .only_words = true);

static const fdata_record branch = {.from.kind = FDATA_SYMBOL, .to.kind = FDATA_SYMBOL};
#define MODEL_OWNER fdata_location
static const model_member location_members[] = {
    MODEL_MEMBER(name, model_bytes, REQUIRED),
    MODEL_MEMBER(offset, model_u64, OPTIONAL),
    MODEL_MEMBER(kind, kind_type, OMIT_DEFAULT),
    MODEL_MEMBER(verbatim, model_bool, OMIT_DEFAULT),
};
static DESCRIBE_OBJECT(location_type, location_members, MODEL_ONE_LINE, MODEL_DEFAULT(branch.from));
#undef MODEL_OWNER

#define MODEL_OWNER fdata_record
static const model_member branch_members[] = {
    MODEL_MEMBER(from, location_type, REQUIRED),
    MODEL_MEMBER(to, location_type, REQUIRED),
    MODEL_MEMBER(mispredicts, model_i64, OPTIONAL),
    MODEL_MEMBER(count, model_i64, REQUIRED),
};
static DESCRIBE_OBJECT(branch_type, branch_members, MODEL_ONE_LINE, MODEL_DEFAULT(branch));
#undef MODEL_OWNER
static DESCRIBE_LIST(branches_type, branch_type, MODEL_INDENTED);

#define MODEL_OWNER fdata_record
static const model_member sample_members[] = {
    MODEL_MEMBER_AS("at", from, location_type, REQUIRED),
    MODEL_MEMBER(count, model_i64, REQUIRED),
};
static DESCRIBE_OBJECT(sample_type, sample_members, MODEL_ONE_LINE, MODEL_DEFAULT(branch));
#undef MODEL_OWNER
static DESCRIBE_LIST(samples_type, sample_type, MODEL_INDENTED);

#define MODEL_OWNER fdata_record
static const model_member access_members[] = {
    MODEL_MEMBER_AS("at", from, location_type, REQUIRED),
    MODEL_MEMBER_AS("data", to, location_type, REQUIRED),
    MODEL_MEMBER(count, model_i64, REQUIRED),
};
static DESCRIBE_OBJECT(access_type, access_members, MODEL_ONE_LINE, MODEL_DEFAULT(branch));
#undef MODEL_OWNER
static DESCRIBE_LIST(accesses_type, access_type, MODEL_INDENTED);

static const fdata_record listed = {.from = {.kind = FDATA_SYMBOL, .verbatim = true}, .count = 1};
#define MODEL_OWNER fdata_record
static const model_member listed_members[] = {
    MODEL_MEMBER_AS("name", from.name, model_bytes, REQUIRED),
};
static DESCRIBE_OBJECT(listed_type, listed_members, MODEL_ONE_LINE, MODEL_DEFAULT(listed));
#undef MODEL_OWNER
static DESCRIBE_LIST(symbols_type, listed_type, MODEL_INDENTED);

#define MODEL_OWNER fdata_profile
static const model_member profile_members[] = {
    MODEL_MEMBER(no_lbr, model_bool, OPTIONAL),
    MODEL_LIST_MEMBER(events, model_texts, OPTIONAL),
    MODEL_MEMBER(bolted, model_bool, OPTIONAL),
    MODEL_LIST_MEMBER_AS("branches", records[FDATA_BRANCH], branches_type, OPTIONAL),
    MODEL_LIST_MEMBER_AS("samples", records[FDATA_SAMPLE], samples_type, OPTIONAL),
    MODEL_LIST_MEMBER_AS("memory", records[FDATA_MEMORY], accesses_type, OPTIONAL),
    MODEL_MEMBER(lists_symbols, model_bool, OMIT_DEFAULT),
    MODEL_LIST_MEMBER_AS("symbols", records[FDATA_LISTED], symbols_type, OMIT_DEFAULT),
};
DESCRIBE_OBJECT(fdata_profile_type, profile_members, MODEL_INDENTED, .format = "fdata");
#undef MODEL_OWNER
