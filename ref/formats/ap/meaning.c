/* What records mean, where more than one command must agree on it. */
#include "ap.h"

#include <pgoref/support/number.h>

size_t pgoref_ap_receivers(const pgoref_ap_cache *cache, pgoref_ap_slot *receivers)
{
    size_t count = 0;
    for (size_t i = 0; i < PGOREF_AP_SLOTS; i++) {
        pgoref_ap_slot slot = cache->slots[i];
        if (slot.class_idx == PGOREF_AP_MEGAMORPHIC) {
            slot.file = PGOREF_AP_NO_FILE;
        }
        size_t known = 0;
        while (known < count && !ap_same_slot(receivers[known], slot)) {
            known++;
        }
        receivers[known] = slot;
        const bool is_used = slot.file != PGOREF_AP_NO_FILE || slot.class_idx != PGOREF_AP_UNUSED;
        if (known == count && is_used) {
            count++;
        }
    }
    return count;
}

uint64_t pgoref_ap_method_weight(const pgoref_ap_method *method)
{
    uint64_t weight = 0;
    for (size_t i = 0; i < method->branch_count; i++) {
        weight = saturating_add(weight, ap_branch_runs(&method->branches[i]));
    }
    for (size_t i = 0; i < method->throw_count; i++) {
        weight = saturating_add(weight, method->throws[i].taken);
    }
    return weight;
}
