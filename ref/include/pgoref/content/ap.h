/* The content of an .ap file is a pgoref_ap_profile. These calls read it and say what it means. */
#ifndef PGOREF_CONTENT_AP_H
#define PGOREF_CONTENT_AP_H

#include "../ap.h"
#include "../misfit.h"
#include "../support/arena.h"
#include "../support/number.h"

PGOREF_BEGIN_PUBLIC

/* `dialect` must be the number of a dialect of the ap format. */
pgoref_ap_caps pgoref_ap_dialect_caps(unsigned dialect);

/* As pgoref_read_content(), for an input that is identified as ap. `observer` may be NULL. */
pgoref_status pgoref_ap_read(const pgoref_input *input, arena *memory, pgoref_ap_observer *observer,
                             void *context, pgoref_ap_profile *profile);

/* ---- Records ---- */

static inline uint64_t ap_branch_runs(const pgoref_ap_branch *branch)
{
    return saturating_add(branch->taken, branch->not_taken);
}

/* Copies the distinct slots in use, at most PGOREF_AP_SLOTS, to `receivers`. Returns how many. */
size_t pgoref_ap_receivers(const pgoref_ap_cache *cache, pgoref_ap_slot *receivers);

/* Returns the saturating sum of the method's counters. */
uint64_t pgoref_ap_method_weight(const pgoref_ap_method *method);

/* ---- Names from bytecode ---- */

typedef struct ap_naming {
    const pgoref_ap_profile *profile;
    const struct abc_file **bytecode; /* for each of the profile's files; NULL if it has none */
} ap_naming;

/* Matches the input's bytecode, if it has any, and notes what is stale or unmatched. */
pgoref_status pgoref_ap_start_naming(const pgoref_input *input, const pgoref_ap_profile *profile,
                                     arena *memory, ap_naming *naming);

/* Returns empty bytes if the class is unknown. */
pgoref_bytes pgoref_ap_class_name(const ap_naming *naming, pgoref_ap_slot class);

/* Each is empty if it is unknown. */
typedef struct ap_method_name {
    pgoref_bytes class;     /* LApp; */
    pgoref_bytes signature; /* ask:(Animal) */
    pgoref_bytes whole;     /* LApp;.ask:(Animal) */
    pgoref_bytes unique;    /* LApp;.ask:(Animal):i32 static */
} ap_method_name;

/* The name is valid until `scratch` is used again. The caller checks and frees `scratch`. */
ap_method_name pgoref_ap_name_method(const ap_naming *naming, uint32_t file,
                                     const pgoref_ap_method *method, pgoref_buffer *scratch);

/* Appends the instruction at `pc` as upstream spells it, if it is a jump, a virtual call or a
 * throw. Like upstream, it does not ask whether an instruction starts there. */
void pgoref_ap_put_instruction(pgoref_buffer *out, const ap_naming *naming, uint32_t file,
                               const pgoref_ap_method *method, uint32_t pc);

/* ---- Fit ---- */

/* Compares an input that is identified as ap with its `bytecode`, which must be set
 * (spec/abc-fit.md). The results in `fit` start as zeros. Misfits are no failure. */
pgoref_status pgoref_ap_match(const pgoref_input *input, pgoref_fit *fit);

PGOREF_END_PUBLIC
#endif
