/* The .ap format outside the core: what its files share. */
#ifndef AP_AP_H
#define AP_AP_H

#include "format.h"
#include "support/number.h"

#include <pgoref/ap.h>

enum { AP_OHOS6, AP_OHOS7 };

extern const pgoref_format ap_format;

/* ---- rules.c ---- */

extern const pgoref_rule ap_rules[PGOREF_AP_RULES];

/* What was found and what was expected, in words. `file` holds the refused bytes. */
void ap_put_fault(pgoref_buffer *out, const pgoref_ap_fault *fault, pgoref_bytes file);

/* ---- other_rules.c ---- */

enum {
    AP_RULE_MERGE_ENTRY,
    AP_RULE_MERGE_CHECKSUM,
    AP_RULE_MERGE_CLASS,
    AP_RULE_ABC_MAGIC,
    AP_RULE_ABC_SIZE,
    AP_RULE_ABC_HEADER,
    AP_RULE_ABC_REGION,
    AP_RULE_ABC_INDEX,
    AP_RULE_ABC_CHECKSUM,
    AP_RULE_ABC_AMBIGUOUS,
    AP_RULE_ABC_STALE,
    AP_RULE_ABC_UNMATCHED,
    AP_RULE_ABC_METHOD,
    AP_OTHER_RULES
};
extern const pgoref_rule ap_other_rules[AP_OTHER_RULES];

/* ---- fields.c ---- */

void ap_put_path(pgoref_buffer *out, pgoref_ap_field_id id, const pgoref_ap_place *place);
bool ap_field_is_signed(pgoref_ap_field_id id);
const char *ap_file_type_name(uint64_t type);
pgoref_status ap_check(const pgoref_input *input, pgoref_field_visitor *visit, void *context);
pgoref_status ap_reseal(pgoref_buffer *file);

/* ---- read.c ---- */

pgoref_ap_caps ap_caps(unsigned dialect);

/* The dialect's caps, and scratch in `memory` for a file of `size` bytes; NULL without memory. */
pgoref_ap_options ap_options(unsigned dialect, size_t size, arena *memory);

/* Decodes with the core, and reports a fault. `observer` may be NULL. */
pgoref_status ap_open(const pgoref_input *input, arena *memory, pgoref_ap_observer *observer,
                      void *context, pgoref_ap_view *view);

/* The model is a pgoref_ap_profile. */
pgoref_status ap_read(const pgoref_input *input, arena *memory, void *model);
pgoref_status ap_copy_view(const pgoref_ap_view *view, arena *memory, pgoref_ap_profile *profile);

/* ---- json.c, write.c ---- */

extern const json_type ap_profile_type;
extern const pgoref_ap_cache ap_idle_cache; /* every slot unused */

pgoref_status ap_write(const pgoref_input *output, const void *model, bool as_given,
                       pgoref_buffer *out);

/* ---- generate.c, break.c ---- */

enum { AP_KNOB_FILES, AP_KNOB_CACHES, AP_KNOB_BRANCHES, AP_KNOB_THROWS, AP_KNOB_IDLE, AP_KNOBS };
extern const pgoref_knob ap_knobs[AP_KNOBS];

pgoref_status ap_generate(generator *g, void *model);
pgoref_status ap_generate_broken(generator *g, size_t rule, pgoref_buffer *out);

/* ---- meaning.c ---- */

static inline bool ap_same_slot(pgoref_ap_slot a, pgoref_ap_slot b)
{
    return a.class_idx == b.class_idx && a.file == b.file;
}

static inline uint64_t ap_branch_runs(const pgoref_ap_branch *branch)
{
    return saturating_add(branch->taken, branch->not_taken);
}

/* The distinct slots that are not unused, at most PGOREF_AP_SLOTS. Returns how many. */
size_t ap_receivers(const pgoref_ap_cache *cache, pgoref_ap_slot *receivers);

/* The sum of its counters, saturating. */
uint64_t ap_method_weight(const pgoref_ap_method *method);

/* ---- merge.c, index.c, summary.c, aptool.c ---- */

extern const merger ap_merger;
extern const indexer ap_indexer;
extern const summariser ap_summariser;
extern const dumper ap_dumper;

#endif
