/* A caller that is proved from promises.acsl alone, to show that the promises fit together. */
#include <pgoref/ap.h>

#define GIVEN profile->sections[i].methods[j].branches[k]

/* Reads a branch of a file that has `profile`, which encoding ensures. Every call succeeds, and
 * the branch is the profile's. */
/*@ requires valid_input(bytes) && is_file(bytes) && valid_file && has_profile(profile);
    requires \valid_read(options) && valid_options(*options) && are_caps(options->caps);
    requires options->scratch_words >= PGOREF_AP_SCRATCH_WORDS(bytes.size);
    requires i < profile->section_count && j < profile->sections[i].method_count;
    requires k < profile->sections[i].methods[j].branch_count;
    ensures \result.pc == \old(GIVEN.pc) && \result.taken == \old(GIVEN.taken) &&
            \result.not_taken == \old(GIVEN.not_taken); */
pgoref_ap_branch read_back(const pgoref_ap_profile *profile, pgoref_bytes bytes,
                           const pgoref_ap_options *options, uint32_t i, uint32_t j, uint32_t k);

pgoref_ap_branch read_back(const pgoref_ap_profile *profile, pgoref_bytes bytes,
                           const pgoref_ap_options *options, uint32_t i, uint32_t j, uint32_t k)
{
    pgoref_ap_view view;
    pgoref_ap_fault fault;
    pgoref_ap_section_view section;
    pgoref_ap_method_view found;
    pgoref_ap_branch branch;
    (void)profile;
    /*@ assert has_method(method(i, j), profile->sections[i].methods + j); */
    /*@ assert is_branch(GIVEN, record(method(i, j), 2, k)); */

    pgoref_ap_decode(bytes, options, &view, &fault);
    /*@ assert is_view(view) && is_row(i) && is_method(i, j) && is_record(i, j, 2, k); */
    pgoref_ap_get_section(&view, i, &section);
    /*@ assert is_view(view) && is_section_view(section, i); */
    pgoref_ap_get_method(&view, &section, j, &found);
    /*@ assert is_records(found.branches, i, j, 2); */
    pgoref_ap_get_branch(&found, k, &branch);
    /*@ assert is_branch(branch, record(method(i, j), 2, k)); */
    return branch;
}
