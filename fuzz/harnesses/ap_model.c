/* The rules that content can break. All others are about what the encoder derives. */
#include "harness.h"

#define RETURN_UNLESS_ASCENDING(items, count, key)                                                 \
    for (size_t i = 1; i < (count); i++) {                                                         \
        if ((items)[i - 1].key >= (items)[i].key) {                                                \
            return false;                                                                          \
        }                                                                                          \
    }

static bool lacks_nul(pgoref_bytes text)
{
    return bytes_index(text, 0) == text.size;
}

static bool is_valid_method(const pgoref_ap_profile *profile, const pgoref_ap_method *method)
{
    RETURN_UNLESS_ASCENDING(method->caches, method->cache_count, pc)
    RETURN_UNLESS_ASCENDING(method->branches, method->branch_count, pc)
    RETURN_UNLESS_ASCENDING(method->throws, method->throw_count, pc)
    bool is_valid = (method->cache_count == 0 || profile->version_types & PGOREF_AP_CACHES) &&
                    (method->branch_count == 0 || profile->version_types & PGOREF_AP_BRANCHES) &&
                    (method->throw_count == 0 || profile->version_types & PGOREF_AP_THROWS);
    for (size_t i = 0; i < method->cache_count * PGOREF_AP_SLOTS; i++) {
        const int64_t file = method->caches[i / PGOREF_AP_SLOTS].slots[i % PGOREF_AP_SLOTS].file;
        is_valid = is_valid && file >= PGOREF_AP_NO_FILE && file < (int64_t)profile->file_count;
    }
    return is_valid;
}

static bool is_valid_section(const pgoref_ap_profile *profile, const pgoref_ap_section *section)
{
    RETURN_UNLESS_ASCENDING(section->methods, section->method_count, method_idx)
    bool is_valid = section->file < profile->file_count && section->method_count > 0;
    for (size_t i = 0; i < section->method_count; i++) {
        is_valid = is_valid && is_valid_method(profile, &section->methods[i]);
    }
    return is_valid;
}

bool is_valid_content(const pgoref_ap_profile *profile)
{
    RETURN_UNLESS_ASCENDING(profile->sections, profile->section_count, file)
    bool is_valid = profile->version_types <= PGOREF_AP_ALL && lacks_nul(profile->context);
    for (size_t i = 0; i < profile->file_count; i++) {
        const pgoref_ap_file *file = &profile->files[i];
        is_valid = is_valid && file->type <= PGOREF_AP_APP && lacks_nul(file->name);
        for (size_t earlier = 0; earlier < i; earlier++) {
            is_valid = is_valid && !bytes_equal(profile->files[earlier].name, file->name);
        }
    }
    for (size_t i = 0; i < profile->section_count; i++) {
        is_valid = is_valid && is_valid_section(profile, &profile->sections[i]);
    }
    return is_valid;
}
