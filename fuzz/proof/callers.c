/* Callers that are proved with the core, to show that its promises fit together. */
#include <pgoref/ap.h>

/* The two dialects of <pgoref/ap.h> are those of the spec. */
/*@ ensures (are_caps(\result) <==> (ohos7 ? is_ohos7 : is_ohos6)); */
pgoref_ap_caps caps_of(bool ohos7);

pgoref_ap_caps caps_of(bool ohos7)
{
    const pgoref_ap_caps older = PGOREF_AP_OHOS6;
    const pgoref_ap_caps newer = PGOREF_AP_OHOS7;
    return ohos7 ? newer : older;
}

#define GIVEN profile->sections[i].methods[j].branches[k]
#define RECORD record(method(i, j), 2, k)
#define WANTED \at(is_file(bytes) && are_caps(options->caps) && is_record(i, j, 2, k), Pre)
#define IS_OUT (file_size == size && file_in_memory)

/* Decodes a valid file, and reads branch `k` of method `j` of section `i`. No call fails. */
/*@ requires valid_input(bytes) && \valid_read(options) && valid_options(*options);
    assigns SCRATCH(*options), OWN_BYTES, OWN_WORDS;
    ensures WANTED && valid_file && \old(options->scratch_words) >=
   PGOREF_AP_SCRATCH_WORDS(file_size)
            ==> is_branch(\result, RECORD); */
static pgoref_ap_branch read_back(pgoref_bytes bytes, const pgoref_ap_options *options, uint32_t i,
                                  uint32_t j, uint32_t k)
{
    pgoref_ap_view view;
    pgoref_ap_fault fault;
    pgoref_ap_section_view section;
    pgoref_ap_method_view found;
    pgoref_ap_branch branch = {0, 0, 0};
    if (pgoref_ap_decode(bytes, options, &view, &fault) == PGOREF_AP_OK) {
        pgoref_ap_get_section(&view, i, &section);
        /*@ assert WANTED ==> is_view(view) && is_section_view(section, i); */
        pgoref_ap_get_method(&view, &section, j, &found);
        /*@ assert WANTED ==> is_records(found.branches, i, j, 2); */
        pgoref_ap_get_branch(&found, k, &branch);
    }
    return branch;
}

/* Encodes a profile. If that succeeds, any one of its branches reads back the same. */
/*@ requires out == file_start && \valid(out + (0 .. size - 1)) && size == profile_size(profile);
    requires readable_profile(profile, out, size) && \separated(out + (0 .. size - 1), &OWN_BYTES);
    requires \valid_read(options) && valid_options(*options) && are_caps(options->caps);
    requires \separated(options, &SCRATCH(*options)) && \separated(options, &OWN_WORDS);
    requires options->scratch_words >= PGOREF_AP_SCRATCH_WORDS(size);
    requires i < profile->section_count && j < profile->sections[i].method_count;
    requires k < profile->sections[i].methods[j].branch_count && \valid(branch);
    ensures \result && IS_OUT ==> branch->pc == \old(GIVEN.pc) &&
            branch->taken == \old(GIVEN.taken) && branch->not_taken == \old(GIVEN.not_taken); */
bool round_trip(const pgoref_ap_profile *profile, const pgoref_ap_options *options, uint8_t *out,
                size_t size, uint32_t i, uint32_t j, uint32_t k, pgoref_ap_branch *branch);

bool round_trip(const pgoref_ap_profile *profile, const pgoref_ap_options *options, uint8_t *out,
                size_t size, uint32_t i, uint32_t j, uint32_t k, pgoref_ap_branch *branch)
{
    pgoref_ap_fault fault;
    /*@ assert has_profile(profile) ==> has_method(method(i, j), profile->sections[i].methods + j); */
    /*@ assert has_profile(profile) ==> is_branch(GIVEN, RECORD); */
    if (pgoref_ap_encode(profile, options, out, size, &fault) != PGOREF_AP_OK) {
        return false;
    }
    /*@ assert IS_OUT ==> holds(PGOREF_AP_RULE_METHOD_COUNT, i, 0, 0, 0, 0) && is_record(i, j, 2, k); */
    *branch = read_back((pgoref_bytes){out, size}, options, i, j, k);
    return true;
}
