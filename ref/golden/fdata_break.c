/* Files that break one rule: a generated profile, with a bad line in it. */
#include "edges.h"
#include "fdata_generate.h"

#include <pgoref/support/number.h>

typedef enum {
    AMONG_BRANCHES,
    AMONG_SAMPLES,
    AMONG_MEMORY,
    BEFORE_BRANCHES,
    BEFORE_SAMPLES,
    AFTER_BRANCHES,
    ALONE
} place;

/* One way to break a rule. In the text, | marks where the spec reports the error. */
typedef struct {
    size_t rule;
    place place;
    const char *text;
} way;

#define RULE(name) FDATA_RULE_##name
static const way ways[] = {
    {RULE(TRUNCATED), AFTER_BRANCHES, "1 main 8 1 exit 0 0 12|"},
    {RULE(TRUNCATED), AFTER_BRANCHES, "1|"},
    {RULE(BOM), BEFORE_BRANCHES, "|\xEF\xBB\xBF"},
    {RULE(BOM), AMONG_BRANCHES,
     "|\xEF\xBB\xBF"
     "1 main 8 1 exit 0 0 1\n"},
    {RULE(BLANK_LINE), AMONG_BRANCHES, "|\n"},
    {RULE(BLANK_LINE), AMONG_SAMPLES, "| \n"},
    {RULE(BLANK_LINE), AMONG_MEMORY, "|\t\n"},
    {RULE(INDENT), AMONG_BRANCHES, "| 1 main 8 1 exit 0 0 1\n"},
    {RULE(INDENT), AMONG_SAMPLES, "|\t1 main 8 1\n"},
    {RULE(INDENT), AMONG_MEMORY, "|\r4 main 8 4 table 0 1\n"},
    {RULE(LINE_END), AMONG_BRANCHES, "1 main 8 1 exit 0 0 1|\r\n"},
    {RULE(LINE_END), AMONG_SAMPLES, "1 main 8 1|\t\n"},
    {RULE(LINE_END), AMONG_MEMORY, "4 main 8 4 table 0 1 |\r\n"},
    {RULE(HEADER_PLACE), AMONG_BRANCHES, "1 main 8 1 exit 0 0 1\n|boltedcollection\n"},
    {RULE(HEADER_PLACE), AMONG_SAMPLES, "|no_lbr\n"},
    {RULE(HEADER_PLACE), BEFORE_BRANCHES, "boltedcollection\n|boltedcollection\n"},
    {RULE(HEADER_ORDER), BEFORE_SAMPLES, "boltedcollection\n|no_lbr cycles:u\n"},
    {RULE(HEADER_SPACE), BEFORE_SAMPLES, "no_lbr | cycles:u\n"},
    {RULE(HEADER_SPACE), BEFORE_SAMPLES, "no_lbr cycles:u | branches\n"},
    {RULE(HEADER_SPACE), BEFORE_BRANCHES, "boltedcollection| \n"},
    {RULE(EVENT), BEFORE_SAMPLES, "no_lbr |cycles:u\\\n"},
    {RULE(EVENT), BEFORE_SAMPLES, "no_lbr cycles:u |a\tb branches\n"},
    {RULE(EVENT), BEFORE_SAMPLES, "no_lbr cycles:u branches |\\a\n"},
    {RULE(KIND), AMONG_BRANCHES, "|6 main 8 1 exit 0 0 1\n"},
    {RULE(KIND), AMONG_BRANCHES, "1 main 8 |257 exit 0 0 1\n"},
    {RULE(KIND), AMONG_SAMPLES, "|01 main 8 1\n"},
    {RULE(KIND), AMONG_SAMPLES, "|/ main 8 1\n"},
    {RULE(KIND), AMONG_MEMORY, "4 main 8 |6 table 0 1\n"},
    {RULE(KIND_MIX), AMONG_BRANCHES, "2 main 8 |3 exit 0 0 1\n"},
    {RULE(KIND_MIX), AMONG_BRANCHES, "0 main 8 |5 exit 0 0 1\n"},
    {RULE(KIND_MIX), AMONG_MEMORY, "3 main 8 |2 table 0 1\n"},
    {RULE(MEMORY_LAST), AMONG_BRANCHES, "3 main 8 4 table 0 1\n|2 main 8 1 exit 0 0 1\n"},
    {RULE(MEMORY_LAST), AMONG_SAMPLES, "5 main 8 4 table 0 1\n|0 main 8 1\n"},
    {RULE(FIELD_MISSING), AMONG_BRANCHES, "1 main 8 1 exit 0 1|\n"},
    {RULE(FIELD_MISSING), AMONG_SAMPLES, "1 main 8|\n"},
    {RULE(FIELD_MISSING), AMONG_MEMORY, "4 main 8 4 table 0|\n"},
    {RULE(FIELD_EXTRA), AMONG_BRANCHES, "1 main 8 1 exit 0 0 1 |1\n"},
    {RULE(FIELD_EXTRA), AMONG_SAMPLES, "1 main 8 1 |0\n"},
    {RULE(FIELD_EXTRA), AMONG_MEMORY, "4 main 8 4 table 0 0 |1\n"},
    {RULE(OFFSET), AMONG_BRANCHES, "1 main |0x8 1 exit 0 0 1\n"},
    {RULE(OFFSET), AMONG_BRANCHES, "1 main 8 1 exit |fg 0 1\n"},
    {RULE(OFFSET), AMONG_SAMPLES, "1 main |-8 1\n"},
    {RULE(OFFSET), AMONG_MEMORY, "4 main 8 4 table |+0 1\n"},
    {RULE(OFFSET_RANGE), AMONG_BRANCHES, "1 main |10000000000000000 1 exit 0 0 1\n"},
    {RULE(OFFSET_RANGE), AMONG_BRANCHES, "1 main 8 1 exit |1ffffffffffffffff 0 1\n"},
    {RULE(OFFSET_RANGE), AMONG_SAMPLES, "1 main |100000000000000008 1\n"},
    {RULE(OFFSET_RANGE), AMONG_MEMORY, "4 main 8 4 table |10000000000000000 1\n"},
    {RULE(COUNT), AMONG_BRANCHES, "1 main 8 1 exit 0 0 |+1\n"},
    {RULE(COUNT), AMONG_BRANCHES, "1 main 8 1 exit 0 |- 1\n"},
    {RULE(COUNT), AMONG_SAMPLES, "1 main 8 |1a\n"},
    {RULE(COUNT), AMONG_MEMORY, "4 main 8 4 table 0 |1.0\n"},
    {RULE(COUNT_RANGE), AMONG_BRANCHES, "1 main 8 1 exit 0 0 |9223372036854775808\n"},
    {RULE(COUNT_RANGE), AMONG_BRANCHES, "1 main 8 1 exit 0 |-9223372036854775809 1\n"},
    {RULE(COUNT_RANGE), AMONG_SAMPLES, "1 main 8 |18446744073709551617\n"},
    {RULE(COUNT_RANGE), AMONG_MEMORY, "4 main 8 4 table 0 |18446744073709551615\n"},
    {RULE(EMPTY), ALONE, "boltedcollection\n|"},
    {RULE(EMPTY), ALONE, "no_lbr cycles:u\n|"},
};

static bool can_break(size_t rule)
{
    return PICK_WAY(&(rng){0}, ways, rule) != NULL;
}

/* Returns the number of records before the bad text. */
static size_t choose_position(generator *g, place where, size_t count)
{
    if (where == BEFORE_BRANCHES || where == BEFORE_SAMPLES) {
        return 0;
    }
    return where == AFTER_BRANCHES ? count : edge_position(&g->random, count + 1);
}

static pgoref_status generate_broken(generator *g, size_t rule, pgoref_buffer *out)
{
    const way *chosen = PICK_WAY(&g->random, ways, rule);
    const place where = chosen->place;
    fdata_profile profile = {0};
    g->knobs[FDATA_KNOB_NO_LBR] = where == BEFORE_SAMPLES || where == AMONG_SAMPLES;
    g->knobs[FDATA_KNOB_MEMORY] = where == AMONG_MEMORY ? 100 : 0;
    g->knobs[FDATA_KNOB_BOLTED] = 0;
    g->size -= min_size(g->size - 1, strlen(chosen->text));
    pgoref_status status = PGOREF_OK;
    if (where != ALONE) {
        status = fdata_generate(g, &profile);
    }
    if (where == AMONG_SAMPLES) {
        fdata_put_header(out, &profile);
    }
    fdata_type type = profile.no_lbr ? FDATA_SAMPLE : FDATA_BRANCH;
    if (where == AMONG_MEMORY) {
        type = FDATA_MEMORY;
    }
    const size_t count = profile.records[type].count;
    const size_t position = choose_position(g, where, count);
    for (size_t i = 0; i <= count; i++) {
        if (i == position) {
            put_marked(g, bytes_of(chosen->text), out);
        }
        if (i < count) {
            fdata_put_record(out, type, &profile.records[type].items[i]);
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
