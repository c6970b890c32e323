/* Files that break one rule: a generated profile, with a bad line in it. */
#include "fdata_generate.h"

typedef enum { AMONG_BRANCHES, BEFORE_BRANCHES, BEFORE_SAMPLES, AFTER_BRANCHES, ALONE } place;

static const struct {
    place place;
    const char *text;
} breakers[FDATA_RULES] = {
    [FDATA_RULE_TRUNCATED] = {AFTER_BRANCHES, "1 main 8 1 exit 0 0 12"},
    [FDATA_RULE_BOM] = {BEFORE_BRANCHES, "\xEF\xBB\xBF"},
    [FDATA_RULE_BLANK_LINE] = {AMONG_BRANCHES, "\n"},
    [FDATA_RULE_INDENT] = {AMONG_BRANCHES, " "},
    [FDATA_RULE_LINE_END] = {AMONG_BRANCHES, "1 main 8 1 exit 0 0 1\r\n"},
    [FDATA_RULE_HEADER_PLACE] = {AFTER_BRANCHES, "boltedcollection\n"},
    [FDATA_RULE_HEADER_ORDER] = {BEFORE_SAMPLES, "boltedcollection\nno_lbr cycles:u\n"},
    [FDATA_RULE_HEADER_SPACE] = {BEFORE_SAMPLES, "no_lbr  cycles:u\n"},
    [FDATA_RULE_EVENT] = {BEFORE_SAMPLES, "no_lbr cycles:u\\\n"},
    [FDATA_RULE_KIND] = {AMONG_BRANCHES, "6 main 8 1 exit 0 0 1\n"},
    [FDATA_RULE_KIND_MIX] = {AMONG_BRANCHES, "1 main 8 4 exit 0 0 1\n"},
    [FDATA_RULE_MEMORY_LAST] = {AMONG_BRANCHES, "4 main 8 4 table 0 1\n"},
    [FDATA_RULE_FIELD_MISSING] = {AMONG_BRANCHES, "1 main 8 1 exit 0 1\n"},
    [FDATA_RULE_FIELD_EXTRA] = {AMONG_BRANCHES, "1 main 8 1 exit 0 0 1 1\n"},
    [FDATA_RULE_OFFSET] = {AMONG_BRANCHES, "1 main 0x8 1 exit 0 0 1\n"},
    [FDATA_RULE_OFFSET_RANGE] = {AMONG_BRANCHES, "1 main 10000000000000000 1 exit 0 0 1\n"},
    [FDATA_RULE_COUNT] = {AMONG_BRANCHES, "1 main 8 1 exit 0 0 +1\n"},
    [FDATA_RULE_COUNT_RANGE] = {AMONG_BRANCHES, "1 main 8 1 exit 0 0 9223372036854775808\n"},
    [FDATA_RULE_EMPTY] = {ALONE, "boltedcollection\n"},
};

static bool can_break(size_t rule)
{
    return breakers[rule].text != NULL;
}

static pgoref_status generate_broken(generator *g, size_t rule, pgoref_buffer *out)
{
    const place where = breakers[rule].place;
    fdata_profile profile = {0};
    g->knobs[FDATA_KNOB_NO_LBR] = where == BEFORE_SAMPLES;
    g->knobs[FDATA_KNOB_MEMORY] = 0;
    pgoref_status status = PGOREF_OK;
    if (where != ALONE) {
        status = fdata_generate(g, &profile);
    }
    const fdata_type type = profile.no_lbr ? FDATA_SAMPLE : FDATA_BRANCH;
    const fdata_record *records = profile.records[type].items;
    const size_t count = profile.records[type].count;
    size_t fault = 0;
    if (where == AMONG_BRANCHES) {
        fault = random_below(&g->random, (uint32_t)count);
    } else if (where == AFTER_BRANCHES) {
        fault = count;
    }
    for (size_t i = 0; i <= count; i++) {
        if (i == fault) {
            put_text(out, breakers[rule].text);
        }
        if (i < count) {
            fdata_put_record(out, type, &records[i]);
        }
    }
    return first_failure(status, out->status);
}

const golden_format fdata_golden = {
    .format = &fdata_format,
    .knobs = fdata_knobs,
    .knob_count = FDATA_KNOBS,
    .generate = fdata_generate,
    .can_break = can_break,
    .generate_broken = generate_broken,
};
