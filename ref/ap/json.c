/* The JSON form of an .ap file (spec/ap.md, 6). */
#include "ap.h"

#define UNUSED_SLOT                                                                                \
    {                                                                                              \
        PGOREF_AP_UNUSED, PGOREF_AP_NO_FILE                                                        \
    }

static const pgoref_ap_slot unused = UNUSED_SLOT;
static const pgoref_ap_slot megamorphic = {PGOREF_AP_MEGAMORPHIC, PGOREF_AP_NO_FILE};
static const json_word slot_words[] = {{"unused", &unused}, {"megamorphic", &megamorphic}, {0}};
static const json_member slot_members[] = {
    JSON_MEMBER(pgoref_ap_slot, class_idx, json_u32, JSON_REQUIRED),
    JSON_MEMBER(pgoref_ap_slot, file, json_i32, JSON_REQUIRED),
};
static const json_type slot_type = {JSON_OBJECT_OF(pgoref_ap_slot, slot_members),
                                    .fallback = &unused, .words = slot_words, .one_line = true};
static const json_type slots_type = {.kind = JSON_ARRAY,
                                     .size = PGOREF_AP_SLOTS * sizeof(pgoref_ap_slot),
                                     .element = &slot_type,
                                     .one_line = true};

const pgoref_ap_cache ap_idle_cache = {0, {UNUSED_SLOT, UNUSED_SLOT, UNUSED_SLOT, UNUSED_SLOT}};
static const json_member cache_members[] = {
    JSON_MEMBER(pgoref_ap_cache, pc, json_u32, JSON_REQUIRED),
    JSON_MEMBER(pgoref_ap_cache, slots, slots_type, JSON_OPTIONAL),
};
static const json_type cache_type = {JSON_OBJECT_OF(pgoref_ap_cache, cache_members),
                                     .fallback = &ap_idle_cache, .one_line = true};
static const json_type caches_type = {JSON_LIST_OF(cache_type)};

static const json_member branch_members[] = {
    JSON_MEMBER(pgoref_ap_branch, pc, json_u32, JSON_REQUIRED),
    JSON_MEMBER(pgoref_ap_branch, taken, json_u64, JSON_OPTIONAL),
    JSON_MEMBER(pgoref_ap_branch, not_taken, json_u64, JSON_OPTIONAL),
};
static const json_type branch_type = {JSON_OBJECT_OF(pgoref_ap_branch, branch_members),
                                      .one_line = true};
static const json_type branches_type = {JSON_LIST_OF(branch_type)};

static const json_member throw_members[] = {
    JSON_MEMBER(pgoref_ap_throw, pc, json_u32, JSON_REQUIRED),
    JSON_MEMBER(pgoref_ap_throw, taken, json_u64, JSON_OPTIONAL),
};
static const json_type throw_type = {JSON_OBJECT_OF(pgoref_ap_throw, throw_members),
                                     .one_line = true};
static const json_type throws_type = {JSON_LIST_OF(throw_type)};

static const json_member method_members[] = {
    JSON_MEMBER(pgoref_ap_method, method_idx, json_u32, JSON_REQUIRED),
    JSON_MEMBER(pgoref_ap_method, class_idx, json_u32, JSON_OPTIONAL),
    JSON_MEMBER(pgoref_ap_method, caches, caches_type, JSON_OPTIONAL),
    JSON_MEMBER(pgoref_ap_method, branches, branches_type, JSON_OPTIONAL),
    JSON_MEMBER(pgoref_ap_method, throws, throws_type, JSON_OPTIONAL),
};
static const json_type method_type = {JSON_OBJECT_OF(pgoref_ap_method, method_members)};
static const json_type methods_type = {JSON_LIST_OF(method_type)};

static const json_member section_members[] = {
    JSON_MEMBER(pgoref_ap_section, file, json_u32, JSON_OPTIONAL),
    JSON_MEMBER(pgoref_ap_section, methods, methods_type, JSON_REQUIRED),
};
static const json_type section_type = {JSON_OBJECT_OF(pgoref_ap_section, section_members)};
static const json_type sections_type = {JSON_LIST_OF(section_type)};

static const uint32_t file_types[] = {PGOREF_AP_PFILE, PGOREF_AP_BOOT, PGOREF_AP_APP};
static const json_word file_type_words[] = {
    {"pfile", &file_types[0]}, {"boot", &file_types[1]}, {"app", &file_types[2]}, {0}};
static const json_type file_type_type = {
    .kind = JSON_U32, .size = sizeof(uint32_t), .words = file_type_words};

static const pgoref_ap_file boot_file = {.type = PGOREF_AP_BOOT};
static const json_member file_members[] = {
    JSON_MEMBER(pgoref_ap_file, name, json_bytes, JSON_REQUIRED),
    JSON_MEMBER(pgoref_ap_file, type, file_type_type, JSON_OPTIONAL),
};
static const json_type file_type = {JSON_OBJECT_OF(pgoref_ap_file, file_members),
                                    .fallback = &boot_file, .one_line = true};
static const json_type files_type = {JSON_LIST_OF(file_type)};

static const pgoref_ap_profile empty_profile = {.version_types = PGOREF_AP_ALL};
static const json_member profile_members[] = {
    JSON_MEMBER(pgoref_ap_profile, version_types, json_u32, JSON_OPTIONAL),
    JSON_MEMBER(pgoref_ap_profile, context, json_bytes, JSON_OPTIONAL),
    JSON_MEMBER(pgoref_ap_profile, files, files_type, JSON_OPTIONAL),
    JSON_MEMBER(pgoref_ap_profile, sections, sections_type, JSON_OPTIONAL),
};
const json_type ap_profile_type = {JSON_OBJECT_OF(pgoref_ap_profile, profile_members),
                                   .fallback = &empty_profile, .format = "ap"};
