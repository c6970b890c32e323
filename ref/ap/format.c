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

static bool is_hopeless(const pgoref_input *start)
{
    arena memory = {0};
    const pgoref_ap_options options = ap_options(start->dialect, start->bytes.size, &memory);
    pgoref_ap_view view;
    pgoref_ap_fault fault;
    const bool refused =
        pgoref_ap_decode(start->bytes, &options, &view, &fault) == PGOREF_AP_INVALID;
    arena_free(&memory);
    return refused && fault.rule != PGOREF_AP_RULE_TRUNCATED &&
           fault.rule != PGOREF_AP_RULE_SAVED_TYPES;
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
