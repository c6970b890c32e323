/* Running the core's decoder on an input, and copying its view into a model. */
#include "ap.h"

#include "fields.h"

#include <pgoref/support/report.h>

pgoref_ap_caps pgoref_ap_dialect_caps(unsigned dialect)
{
    static const pgoref_ap_caps caps[] = {
        [AP_OHOS6] = PGOREF_AP_OHOS6, [AP_OHOS7] = PGOREF_AP_OHOS7};
    return caps[dialect];
}

pgoref_ap_options ap_options(unsigned dialect, size_t size, arena *memory)
{
    const size_t words = PGOREF_AP_SCRATCH_WORDS(size);
    uint32_t *scratch = arena_allocate(memory, words, sizeof *scratch);
    return (pgoref_ap_options){pgoref_ap_dialect_caps(dialect), scratch, scratch ? words : 0, NULL,
                               NULL};
}

static pgoref_status report_fault(const pgoref_input *input, const pgoref_ap_fault *fault)
{
    pgoref_buffer path = {0};
    pgoref_buffer message = {0};
    ap_put_path(&path, fault->field.id, &fault->place);
    ap_put_fault(&message, fault, input->bytes);
    pgoref_error error = ap_error_of(fault);
    error.has_offset = true;
    error.offset = fault->field.offset;
    error.size = fault->field.size;
    return report_built(input, error, &path, &message);
}

pgoref_status ap_open(const pgoref_input *input, arena *memory, pgoref_ap_observer *observer,
                      void *context, pgoref_ap_view *view)
{
    pgoref_ap_options options = ap_options(input->dialect, input->bytes.size, memory);
    if (!options.scratch) {
        return PGOREF_NO_MEMORY;
    }
    options.observer = observer;
    options.context = context;
    pgoref_ap_fault fault;
    if (pgoref_ap_decode(input->bytes, &options, view, &fault) != PGOREF_AP_OK) {
        return report_fault(input, &fault);
    }
    return PGOREF_OK;
}

size_t ap_records_size(const pgoref_ap_method_view *method)
{
    return method->branches.count * sizeof(pgoref_ap_branch) +
           method->throws.count * sizeof(pgoref_ap_throw) +
           method->caches.count * sizeof(pgoref_ap_cache);
}

void ap_copy_method(const pgoref_ap_method_view *from, void *room, pgoref_ap_method *to)
{
    /* The caches need the least alignment, so they come last. */
    pgoref_ap_branch *branches = room;
    pgoref_ap_throw *throws = (void *)(branches + from->branches.count);
    pgoref_ap_cache *caches = (void *)(throws + from->throws.count);
    for (uint32_t i = 0; i < from->caches.count; i++) {
        pgoref_ap_get_cache(from, i, &caches[i]);
    }
    for (uint32_t i = 0; i < from->branches.count; i++) {
        pgoref_ap_get_branch(from, i, &branches[i]);
    }
    for (uint32_t i = 0; i < from->throws.count; i++) {
        pgoref_ap_get_throw(from, i, &throws[i]);
    }
    *to = (pgoref_ap_method){from->method_idx, from->class_idx,      caches, from->caches.count,
                             branches,         from->branches.count, throws, from->throws.count};
}

static void copy_methods(const pgoref_ap_view *view, const pgoref_ap_section_view *from,
                         arena *memory, pgoref_ap_section *to)
{
    pgoref_ap_method *methods = arena_allocate(memory, from->method_count, sizeof *methods);
    pgoref_ap_method_view method;
    for (uint32_t i = 0; methods && pgoref_ap_get_method(view, from, i, &method); i++) {
        void *room = arena_allocate(memory, ap_records_size(&method), 1);
        if (room) {
            ap_copy_method(&method, room, &methods[i]);
        }
    }
    to->methods = methods;
    to->method_count = from->method_count;
}

static pgoref_status copy_view(const pgoref_ap_view *view, bool with_methods, arena *memory,
                               pgoref_ap_profile *profile)
{
    pgoref_ap_file *files = arena_allocate(memory, view->file_count, sizeof *files);
    for (uint32_t i = 0; files && i < view->file_count; i++) {
        pgoref_ap_get_file(view, i, &files[i]);
    }
    pgoref_ap_section *sections = arena_allocate(memory, view->section_count, sizeof *sections);
    pgoref_ap_section_view section;
    for (uint32_t i = 0; sections && pgoref_ap_get_section(view, i, &section); i++) {
        sections[i] = (pgoref_ap_section){.file = section.file};
        if (with_methods) {
            copy_methods(view, &section, memory, &sections[i]);
        }
    }
    *profile = (pgoref_ap_profile){view->version_types, view->context, files,
                                   view->file_count,    sections,      view->section_count};
    return memory->status;
}

pgoref_status ap_copy_view(const pgoref_ap_view *view, arena *memory, pgoref_ap_profile *profile)
{
    return copy_view(view, true, memory, profile);
}

pgoref_status ap_copy_outline(const pgoref_ap_view *view, arena *memory, pgoref_ap_profile *profile)
{
    return copy_view(view, false, memory, profile);
}

pgoref_status pgoref_ap_read(const pgoref_input *input, arena *memory, pgoref_ap_observer *observer,
                             void *context, pgoref_ap_profile *profile)
{
    pgoref_ap_view view;
    const pgoref_status status = ap_open(input, memory, observer, context, &view);
    if (status != PGOREF_OK) {
        return status;
    }
    return ap_copy_view(&view, memory, profile);
}

pgoref_status ap_read(const pgoref_input *input, arena *memory, void *model)
{
    return pgoref_ap_read(input, memory, NULL, NULL, model);
}
