#include "ap.h"

#include "support/number.h"

/* By the magic or by the version, as the other may be damaged. AP-MAGIC names a PANDA file. */
static bool recognise(pgoref_bytes bytes)
{
    const pgoref_bytes magic = {bytes.data, min_size(bytes.size, 4)};
    return bytes_start_with((pgoref_bytes){(const uint8_t *)".ap", 4}, magic) ||
           bytes_start_with(bytes, bytes_of("PANDA")) ||
           bytes_start_with(bytes_after(bytes, magic.size),
                            (pgoref_bytes){(const uint8_t *)"001", 4});
}

/* PGOREF_AP_RULES if it breaks none, or memory ran out. */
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

static bool is_hopeless(const pgoref_input *start)
{
    const pgoref_ap_rule rule = first_broken_rule(start);
    return rule != PGOREF_AP_RULES && rule != PGOREF_AP_RULE_TRUNCATED &&
           rule != PGOREF_AP_RULE_SAVED_TYPES;
}

static unsigned needed_dialect(const pgoref_input *input)
{
    const size_t size = input->bytes.size;
    if (size <= ap_caps(AP_OHOS6).buffer || size > ap_caps(AP_OHOS7).file) {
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
    .other_rules = ap_other_rules,
    .other_rule_count = AP_OTHER_RULES,
    .recognise = recognise,
    .is_hopeless = is_hopeless,
    .needed_dialect = needed_dialect,
    .check = ap_check,
    .model_type = &ap_profile_type,
    .read = ap_read,
    .write = ap_write,
    .reseal = ap_reseal,
    .knobs = ap_knobs,
    .knob_count = AP_KNOBS,
    .generate = ap_generate,
    .generate_broken = ap_generate_broken,
    .merger = &ap_merger,
    .indexer = &ap_indexer,
    .summariser = &ap_summariser,
    .dumper = &ap_dumper,
};
