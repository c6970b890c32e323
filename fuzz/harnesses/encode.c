/* Fuzzes the .ap encoder: it must accept only valid content, which must then decode unchanged. */
#include "harness.h"

#include "formats/ap/ap.h"

/* The input is used up from its start, and gives zeros after its end. */
static pgoref_bytes take_bytes(trial *t, size_t size)
{
    const pgoref_bytes taken = {t->bytes.data, min_size(size, t->bytes.size)};
    t->bytes = bytes_after(t->bytes, taken.size);
    return taken;
}

static uint64_t take(trial *t, size_t size)
{
    const pgoref_bytes taken = take_bytes(t, size);
    return load_little_endian(taken.data, taken.size);
}

/* Can return any number, but mostly one a little above `base`, where the valid values are. */
static uint32_t take_near(trial *t, uint32_t base, uint32_t spread)
{
    const uint32_t choice = (uint32_t)take(t, 1);
    switch (choice) {
    case 0xFF:
        return (uint32_t)take(t, 4);
    case 0xFE:
        return base - 1;
    case 0xFD:
        return base + spread;
    default:
        return spread > 0 ? base + choice % spread : base;
    }
}

static uint32_t take_key(trial *t, uint32_t *least)
{
    const uint32_t key = take_near(t, *least, 2);
    *least = key + 1;
    return key;
}

static pgoref_bytes take_string(trial *t)
{
    const pgoref_bytes text = take_bytes(t, take(t, 1) % 8);
    if (text.size == 0) {
        return (pgoref_bytes){0};
    }
    return (pgoref_bytes){exact_copy(t, text), text.size};
}

/* Returns NULL for an empty list, because a caller of the encoder may pass that too. */
static void *take_list(trial *t, size_t *count, size_t item_size)
{
    *count = take(t, 1) % 8;
    if (*count == 0) {
        return NULL;
    }
    return arena_allocate(&t->memory, *count, item_size);
}

static void take_method(trial *t, uint32_t file_count, pgoref_ap_method *method)
{
    method->class_idx = (uint32_t)take(t, 4);
    uint32_t least[3] = {0};
    pgoref_ap_cache *caches = take_list(t, &method->cache_count, sizeof *caches);
    for (size_t i = 0; i < method->cache_count; i++) {
        caches[i].pc = take_key(t, &least[0]);
        for (size_t slot = 0; slot < PGOREF_AP_SLOTS; slot++) {
            caches[i].slots[slot].class_idx = take_near(t, 0, 200);
            caches[i].slots[slot].file = (int32_t)take_near(t, UINT32_MAX, file_count + 1);
        }
    }
    pgoref_ap_branch *branches = take_list(t, &method->branch_count, sizeof *branches);
    for (size_t i = 0; i < method->branch_count; i++) {
        branches[i].pc = take_key(t, &least[1]);
        branches[i].taken = take(t, 8);
        branches[i].not_taken = take(t, 8);
    }
    pgoref_ap_throw *throws = take_list(t, &method->throw_count, sizeof *throws);
    for (size_t i = 0; i < method->throw_count; i++) {
        throws[i].pc = take_key(t, &least[2]);
        throws[i].taken = take(t, 8);
    }
    method->caches = caches;
    method->branches = branches;
    method->throws = throws;
}

static void take_profile(trial *t, pgoref_ap_profile *profile)
{
    profile->version_types = take_near(t, PGOREF_AP_ALL, 1);
    profile->context = take_string(t);
    pgoref_ap_file *files = take_list(t, &profile->file_count, sizeof *files);
    for (size_t i = 0; i < profile->file_count; i++) {
        files[i].type = take_near(t, 0, PGOREF_AP_APP + 1);
        files[i].name = take_string(t);
    }
    uint32_t least_file = 0;
    pgoref_ap_section *sections = take_list(t, &profile->section_count, sizeof *sections);
    for (size_t s = 0; s < profile->section_count; s++) {
        sections[s].file = take_key(t, &least_file);
        uint32_t least_idx = 0;
        pgoref_ap_method *methods = take_list(t, &sections[s].method_count, sizeof *methods);
        for (size_t i = 0; i < sections[s].method_count; i++) {
            methods[i].method_idx = take_key(t, &least_idx);
            take_method(t, (uint32_t)profile->file_count, &methods[i]);
        }
        sections[s].methods = methods;
    }
    profile->files = files;
    profile->sections = sections;
}

static pgoref_ap_status expected_status(const pgoref_ap_profile *profile, bool fits)
{
    if (!fits) {
        return PGOREF_AP_NO_ROOM;
    }
    return is_valid_content(profile) ? PGOREF_AP_OK : PGOREF_AP_INVALID;
}

void fuzz_encode(trial *t)
{
    pgoref_ap_profile profile;
    take_profile(t, &profile);
    const uint32_t size = pgoref_ap_encoded_size(&profile);
    uint32_t capacity = size;
    if (random_chance(&t->random, 25)) {
        capacity = random_below(&t->random, size);
    }
    pgoref_input output = {.format = &ap_format, .dialect = random_dialect(t, &ap_format)};
    const pgoref_ap_options options = ap_options(output.dialect, size, &t->memory);
    uint8_t *out = arena_allocate(&t->memory, capacity, 1);

    pgoref_ap_fault fault;
    const pgoref_ap_status status = pgoref_ap_encode(&profile, &options, out, capacity, &fault);
    REQUIRE(status == expected_status(&profile, capacity >= size));
    if (status == PGOREF_AP_OK) {
        require_content(t, &output, (pgoref_bytes){out, size}, &profile);
    } else if (status == PGOREF_AP_INVALID) {
        REQUIRE(fault.rule < PGOREF_AP_RULES && fault.field.offset <= size);
    }
}
