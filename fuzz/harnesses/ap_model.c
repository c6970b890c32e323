/* Checks the .ap rules that content can break. The other rules concern what the encoder derives. */
#include "harness.h"

/* True if the items strictly ascend by their member `key`, which is a uint32_t. */
#define IS_ASCENDING(items, count, type, key)                                                      \
    is_ascending(items, count, sizeof(type), offsetof(type, key))

static bool is_ascending(const void *items, size_t count, size_t item_size, size_t key_offset)
{
    for (size_t i = 1; i < count; i++) {
        const uint32_t *previous = model_at(items, (i - 1) * item_size + key_offset);
        const uint32_t *key = model_at(items, i * item_size + key_offset);
        if (*previous >= *key) {
            return false;
        }
    }
    return true;
}

static bool lacks_nul(pgoref_bytes text)
{
    return bytes_index(text, 0) == text.size;
}

static bool is_valid_method(const pgoref_ap_profile *profile, const pgoref_ap_method *method)
{
    if (!IS_ASCENDING(method->caches, method->cache_count, pgoref_ap_cache, pc) ||
        !IS_ASCENDING(method->branches, method->branch_count, pgoref_ap_branch, pc) ||
        !IS_ASCENDING(method->throws, method->throw_count, pgoref_ap_throw, pc)) {
        return false;
    }
    if ((method->cache_count > 0 && !(profile->version_types & PGOREF_AP_CACHES)) ||
        (method->branch_count > 0 && !(profile->version_types & PGOREF_AP_BRANCHES)) ||
        (method->throw_count > 0 && !(profile->version_types & PGOREF_AP_THROWS))) {
        return false;
    }
    for (size_t i = 0; i < method->cache_count * PGOREF_AP_SLOTS; i++) {
        const int64_t file = method->caches[i / PGOREF_AP_SLOTS].slots[i % PGOREF_AP_SLOTS].file;
        if (file < PGOREF_AP_NO_FILE || file >= (int64_t)profile->file_count) {
            return false;
        }
    }
    return true;
}

static bool is_valid_section(const pgoref_ap_profile *profile, const pgoref_ap_section *section)
{
    if (section->file >= profile->file_count || section->method_count == 0) {
        return false;
    }
    for (size_t i = 0; i < section->method_count; i++) {
        if (!is_valid_method(profile, &section->methods[i])) {
            return false;
        }
    }
    return IS_ASCENDING(section->methods, section->method_count, pgoref_ap_method, method_idx);
}

static bool is_valid_file(const pgoref_ap_profile *profile, size_t index)
{
    const pgoref_ap_file *file = &profile->files[index];
    for (size_t earlier = 0; earlier < index; earlier++) {
        if (bytes_equal(profile->files[earlier].name, file->name)) {
            return false;
        }
    }
    return file->type <= PGOREF_AP_APP && lacks_nul(file->name);
}

bool is_valid_content(const pgoref_ap_profile *profile)
{
    if (profile->version_types > PGOREF_AP_ALL || !lacks_nul(profile->context)) {
        return false;
    }
    for (size_t i = 0; i < profile->file_count; i++) {
        if (!is_valid_file(profile, i)) {
            return false;
        }
    }
    for (size_t i = 0; i < profile->section_count; i++) {
        if (!is_valid_section(profile, &profile->sections[i])) {
            return false;
        }
    }
    return IS_ASCENDING(profile->sections, profile->section_count, pgoref_ap_section, file);
}
