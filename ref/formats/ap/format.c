/* Recognising an .ap file, and the format's entry in the table of formats. */
#include "abc/abc.h"
#include "ap.h"

#include <pgoref/support/number.h>

/* Either the magic or the version is enough, since the other may be damaged. A PANDA file is
 * accepted too, so that the message of AP-MAGIC can say what it is. */
static bool recognise(pgoref_bytes bytes)
{
    const pgoref_bytes magic = {bytes.data, min_size(bytes.size, 4)};
    return bytes_start_with((pgoref_bytes){(const uint8_t *)".ap", 4}, magic) ||
           bytes_start_with(bytes, bytes_of("PANDA")) ||
           bytes_start_with(bytes_after(bytes, magic.size),
                            (pgoref_bytes){(const uint8_t *)"001", 4});
}

/* Returns PGOREF_AP_RULES if the input breaks no rule, or if memory ran out. */
static pgoref_ap_rule first_broken_rule(const pgoref_input *input)
{
    arena memory = {0};
    const pgoref_ap_options options = ap_options(input->dialect, input->bytes.size, &memory);
    pgoref_ap_view view;
    pgoref_ap_fault fault;
    pgoref_ap_decode(input->bytes, &options, &view, &fault);
    arena_free(&memory);
    return fault.rule;
}

static bool prefix_is_invalid(const pgoref_input *start)
{
    const pgoref_ap_rule rule = first_broken_rule(start);
    return rule != PGOREF_AP_RULES && rule != PGOREF_AP_RULE_TRUNCATED &&
           rule != PGOREF_AP_RULE_SAVED_TYPES;
}

static unsigned needed_dialect(const pgoref_input *input)
{
    const size_t size = input->bytes.size;
    if (size <= pgoref_ap_dialect_caps(AP_OHOS6).buffer ||
        size > pgoref_ap_dialect_caps(AP_OHOS7).file) {
        return input->dialect;
    }
    const pgoref_ap_rule rule = first_broken_rule(input);
    const bool is_over_a_cap =
        rule != PGOREF_AP_RULES && !pgoref_rule_applies(&ap_rules[rule], AP_OHOS7);
    return is_over_a_cap ? AP_OHOS7 : input->dialect;
}

const pgoref_format ap_format = {
    .name = "ap",
    .extension = ".ap",
    .dialects = (const char *const[]){[AP_OHOS6] = "ohos6", [AP_OHOS7] = "ohos7", NULL},
    .rules = ap_rules,
    .rule_count = PGOREF_AP_RULES,
    .all_rule_count = AP_ALL_RULES,
    .program_rules = abc_rules,
    .program_rule_count = ABC_ALL_RULES,
    .recognise = recognise,
    .prefix_is_invalid = prefix_is_invalid,
    .needed_dialect = needed_dialect,
    .check = ap_check,
    .model = &ap_profile_type,
    .read = ap_read,
    .write = ap_write,
    .reseal = ap_reseal,
    .merger = &ap_merger,
    .indexer = &ap_indexer,
};
