/* The JSON form of an .ap file (spec/ap.md, 6). */
#include "ap.h"

#define UNUSED_SLOT                                                                                \
    {                                                                                              \
        PGOREF_AP_UNUSED, PGOREF_AP_NO_FILE                                                        \
    }

static const pgoref_ap_slot unused = UNUSED_SLOT;
static const pgoref_ap_slot megamorphic = {PGOREF_AP_MEGAMORPHIC, PGOREF_AP_NO_FILE};
#define MODEL_OWNER pgoref_ap_slot
static const model_word slot_words[] = {
    {"unused", MODEL_CONSTANT(unused)}, {"megamorphic", MODEL_CONSTANT(megamorphic)}, {0}};
static const model_member slot_members[] = {
    MODEL_MEMBER(class_idx, model_u32, REQUIRED),
    MODEL_MEMBER(file, model_i32, REQUIRED),
};
static DESCRIBE_OBJECT(slot_type, slot_members, MODEL_ONE_LINE, MODEL_DEFAULT(unused),
                       .words = slot_words);
#undef MODEL_OWNER
static DESCRIBE_ARRAY(slots_type, slot_type, PGOREF_AP_SLOTS, MODEL_ONE_LINE);

const pgoref_ap_cache ap_empty_cache = {0, {UNUSED_SLOT, UNUSED_SLOT, UNUSED_SLOT, UNUSED_SLOT}};
#define MODEL_OWNER pgoref_ap_cache
static const model_member cache_members[] = {
    MODEL_MEMBER(pc, model_u32, REQUIRED),
    MODEL_MEMBER(slots, slots_type, OPTIONAL),
};
static DESCRIBE_OBJECT(cache_type, cache_members, MODEL_ONE_LINE, MODEL_DEFAULT(ap_empty_cache));
#undef MODEL_OWNER
static DESCRIBE_LIST(caches_type, cache_type, MODEL_INDENTED);

#define MODEL_OWNER pgoref_ap_branch
static const model_member branch_members[] = {
    MODEL_MEMBER(pc, model_u32, REQUIRED),
    MODEL_MEMBER(taken, model_u64, OPTIONAL),
    MODEL_MEMBER(not_taken, model_u64, OPTIONAL),
};
static DESCRIBE_OBJECT(branch_type, branch_members, MODEL_ONE_LINE);
#undef MODEL_OWNER
static DESCRIBE_LIST(branches_type, branch_type, MODEL_INDENTED);

#define MODEL_OWNER pgoref_ap_throw
static const model_member throw_members[] = {
    MODEL_MEMBER(pc, model_u32, REQUIRED),
    MODEL_MEMBER(taken, model_u64, OPTIONAL),
};
static DESCRIBE_OBJECT(throw_type, throw_members, MODEL_ONE_LINE);
#undef MODEL_OWNER
static DESCRIBE_LIST(throws_type, throw_type, MODEL_INDENTED);

#define MODEL_OWNER pgoref_ap_method
static const model_member method_members[] = {
    MODEL_MEMBER(method_idx, model_u32, REQUIRED),
    MODEL_MEMBER(class_idx, model_u32, OPTIONAL),
    MODEL_ITEMS_MEMBER(caches, cache_count, caches_type, OPTIONAL),
    MODEL_ITEMS_MEMBER(branches, branch_count, branches_type, OPTIONAL),
    MODEL_ITEMS_MEMBER(throws, throw_count, throws_type, OPTIONAL),
};
static DESCRIBE_OBJECT(method_type, method_members, MODEL_INDENTED);
#undef MODEL_OWNER
static DESCRIBE_LIST(methods_type, method_type, MODEL_INDENTED);

#define MODEL_OWNER pgoref_ap_section
static const model_member section_members[] = {
    MODEL_MEMBER(file, model_u32, OPTIONAL),
    MODEL_ITEMS_MEMBER(methods, method_count, methods_type, REQUIRED),
};
static DESCRIBE_OBJECT(section_type, section_members, MODEL_INDENTED);
#undef MODEL_OWNER
static DESCRIBE_LIST(sections_type, section_type, MODEL_INDENTED);

static const model_word file_type_words[] = {MODEL_WORD("pfile", PGOREF_AP_PFILE),
                                             MODEL_WORD("boot", PGOREF_AP_BOOT),
                                             MODEL_WORD("app", PGOREF_AP_APP),
                                             {0}};
static DESCRIBE_ENUM(file_type_type, file_type_words, .only_words = false);

static const pgoref_ap_file boot_file = {.type = PGOREF_AP_BOOT};
#define MODEL_OWNER pgoref_ap_file
static const model_member file_members[] = {
    MODEL_MEMBER(name, model_bytes, REQUIRED),
    MODEL_MEMBER(type, file_type_type, OPTIONAL),
};
static DESCRIBE_OBJECT(file_type, file_members, MODEL_ONE_LINE, MODEL_DEFAULT(boot_file));
#undef MODEL_OWNER
static DESCRIBE_LIST(files_type, file_type, MODEL_INDENTED);

static const pgoref_ap_profile empty_profile = {.version_types = PGOREF_AP_ALL};
#define MODEL_OWNER pgoref_ap_profile
static const model_member profile_members[] = {
    MODEL_MEMBER(version_types, model_u32, OPTIONAL),
    MODEL_MEMBER(context, model_bytes, OPTIONAL),
    MODEL_ITEMS_MEMBER(files, file_count, files_type, OPTIONAL),
    MODEL_ITEMS_MEMBER(sections, section_count, sections_type, OPTIONAL),
};
DESCRIBE_OBJECT(ap_profile_type, profile_members, MODEL_INDENTED, MODEL_DEFAULT(empty_profile),
                .format = "ap");
#undef MODEL_OWNER
