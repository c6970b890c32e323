/* Running the core's encoder on a model, which is sorted if needed. */
#include "ap.h"

#include "fields.h"

#include <pgoref/support/number.h>
#include <pgoref/support/report.h>

#include <stdlib.h>

/* ---- Order ---- */

/* Sections, methods and records all start with the number that orders them. */
static uint32_t key_at(model_list list, size_t size, size_t i)
{
    return *(const uint32_t *)model_at(list.items, i * size);
}

static void *sorted_copy(const void *items, size_t count, size_t size, arena *memory)
{
    void *copy = arena_allocate(memory, count, size);
    if (copy && count > 0) {
        qsort(memcpy(copy, items, count * size), count, size, compare_first_u32);
    }
    return copy;
}

#define SORTED_COPY(items, count, memory) sorted_copy(items, count, sizeof *(items), memory)

static pgoref_ap_profile sorted_profile(pgoref_ap_profile profile, arena *memory)
{
    pgoref_ap_section *sections = SORTED_COPY(profile.sections, profile.section_count, memory);
    for (size_t s = 0; sections && s < profile.section_count; s++) {
        pgoref_ap_method *methods =
            SORTED_COPY(sections[s].methods, sections[s].method_count, memory);
        for (size_t i = 0; methods && i < sections[s].method_count; i++) {
            pgoref_ap_method *m = &methods[i];
            m->caches = SORTED_COPY(m->caches, m->cache_count, memory);
            m->branches = SORTED_COPY(m->branches, m->branch_count, memory);
            m->throws = SORTED_COPY(m->throws, m->throw_count, memory);
        }
        sections[s].methods = methods;
    }
    profile.sections = sections;
    return profile;
}

static bool is_about_order(pgoref_ap_rule rule)
{
    return rule == PGOREF_AP_RULE_SECTION_ORDER || rule == PGOREF_AP_RULE_METHOD_ORDER ||
           rule == PGOREF_AP_RULE_PC_ORDER;
}

/* ---- Faults ---- */

/* Returns the position in `given` of element `i` of `sorted`. If the element repeats the key before
 * it, returns the position of the second element with that key. */
static uint32_t given_position(model_list given, model_list sorted, size_t size, uint32_t i)
{
    const uint32_t key = key_at(sorted, size, i);
    bool skips_first = i > 0 && key_at(sorted, size, i - 1) == key;
    for (uint32_t position = 0;; position++) {
        if (key_at(given, size, position) == key) {
            if (!skips_first) {
                return position;
            }
            skips_first = false;
        }
    }
}

static model_list records_of(const pgoref_ap_method *method, uint32_t kind, size_t *size)
{
    switch (kind) {
    case PGOREF_AP_CACHES:
        *size = sizeof *method->caches;
        return (model_list){method->caches, method->cache_count};
    case PGOREF_AP_BRANCHES:
        *size = sizeof *method->branches;
        return (model_list){method->branches, method->branch_count};
    default:
        *size = sizeof *method->throws;
        return (model_list){method->throws, method->throw_count};
    }
}

/* Returns the place of a fault in the model as it was given, before sorting. */
static pgoref_ap_place given_place(const pgoref_ap_profile *given, const pgoref_ap_profile *sorted,
                                   const pgoref_ap_fault *fault)
{
    pgoref_ap_place place = fault->place;
    if (fault->field.id < PGOREF_AP_FIELD_ROW_CHECKSUM) {
        return place;
    }
    const pgoref_ap_section *section = &sorted->sections[place.item];
    place.item = given_position((model_list){given->sections, given->section_count},
                                (model_list){sorted->sections, sorted->section_count},
                                sizeof *section, place.item);
    if (fault->field.id < PGOREF_AP_FIELD_METHOD_IDX) {
        return place;
    }
    const pgoref_ap_method *methods = given->sections[place.item].methods;
    const pgoref_ap_method *method = &section->methods[place.method];
    place.method = given_position((model_list){methods, section->method_count},
                                  (model_list){section->methods, section->method_count},
                                  sizeof *method, place.method);
    if (fault->field.id >= PGOREF_AP_FIELD_PC) {
        size_t size = 0;
        const model_list records = records_of(method, place.kind, &size);
        const model_list given_records = records_of(&methods[place.method], place.kind, &size);
        place.record = given_position(given_records, records, size, place.record);
    }
    return place;
}

/* A derived field has no JSON path, so the path names the value that it comes from. */
static void put_json_path(pgoref_buffer *out, pgoref_ap_field_id id, const pgoref_ap_place *place)
{
    switch (id) {
    case PGOREF_AP_FIELD_VERSION_TYPES:
        put_text(out, "version_types");
        break;
    case PGOREF_AP_FIELD_CONTEXT:
        put_text(out, "context");
        break;
    case PGOREF_AP_FIELD_ROW_FILE:
        ap_put_path(out, PGOREF_AP_FIELD_SECTION_FILE, place);
        break;
    case PGOREF_AP_FIELD_ROW_SIZE:
        put_format(out, "the size of sections[%u]", (unsigned)place->item);
        break;
    default:
        ap_put_path(out, id, place);
    }
}

static pgoref_status report_fault(const pgoref_input *output, const pgoref_ap_fault *fault,
                                  bool is_sorted, pgoref_bytes file)
{
    pgoref_buffer path = {0};
    pgoref_buffer message = {0};
    put_json_path(&path, fault->field.id, &fault->place);
    if (is_sorted && is_about_order(fault->rule)) {
        put_format(&message, "is %u for the second time, must not repeat",
                   (unsigned)fault->field.value);
    } else {
        ap_put_fault(&message, fault, file);
    }
    return report_built(output, ap_error_of(fault), &path, &message);
}

/* ---- Writing ---- */

static pgoref_status encode(const pgoref_input *output, const pgoref_ap_profile *profile,
                            bool as_given, arena *memory, pgoref_buffer *out)
{
    const size_t size = pgoref_ap_encoded_size(profile);
    if (size > PGOREF_INPUT_LIMIT) {
        return report(output, (pgoref_error){0}, "would be larger than the limit of 1 GiB");
    }
    const pgoref_ap_options options = ap_options(output->dialect, size, memory);
    uint8_t *bytes = buffer_extend(out, size);
    if (!bytes || !options.scratch) {
        return PGOREF_NO_MEMORY;
    }
    pgoref_ap_fault fault;
    pgoref_ap_status status = pgoref_ap_encode(profile, &options, bytes, size, &fault);

    /* Most models are sorted, so sorting waits for a fault. Sorting may change which is first. */
    const bool must_sort = status != PGOREF_AP_OK && !as_given;
    if (must_sort) {
        const pgoref_ap_profile sorted = sorted_profile(*profile, memory);
        if (memory->status != PGOREF_OK) {
            return memory->status;
        }
        status = pgoref_ap_encode(&sorted, &options, bytes, size, &fault);
        if (status != PGOREF_AP_OK) {
            fault.place = given_place(profile, &sorted, &fault);
        }
    }
    if (status != PGOREF_AP_OK) {
        return report_fault(output, &fault, must_sort, buffer_bytes(out));
    }
    return PGOREF_OK;
}

pgoref_status ap_write(const pgoref_input *output, const void *model, bool as_given,
                       pgoref_buffer *out)
{
    arena memory = {0};
    const pgoref_status status = encode(output, model, as_given, &memory, out);
    arena_free(&memory);
    return status;
}
