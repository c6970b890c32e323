/* Checking a file strictly, and visiting its fields. */
#include "fields.h"
#include "fit.h"

#include <pgoref/support/report.h>
#include <pgoref/support/text.h>

/* ---- Fields ---- */

typedef struct {
    pgoref_field_visitor *visit;
    void *context;
    const ap_naming *naming; /* NULL unless the file is valid and bytecode is given */
    ap_describer describer;
    pgoref_buffer name, named_meaning;
} walk;

/* Returns the name of the method or class that the field locates. Empty if there is none. */
static pgoref_bytes name_at(walk *w, pgoref_ap_place place, pgoref_ap_field_id id)
{
    if (id != PGOREF_AP_FIELD_METHOD_IDX && id != PGOREF_AP_FIELD_CLASS_IDX &&
        id != PGOREF_AP_FIELD_SLOT_CLASS) {
        return (pgoref_bytes){0};
    }
    const pgoref_ap_section *section = &w->naming->profile->sections[place.item];
    const pgoref_ap_method *method = &section->methods[place.method];
    if (id == PGOREF_AP_FIELD_SLOT_CLASS) {
        return pgoref_ap_class_name(w->naming, method->caches[place.record].slots[place.slot]);
    }
    const ap_method_name both = pgoref_ap_name_method(w->naming, section->file, method, &w->name);
    return id == PGOREF_AP_FIELD_METHOD_IDX ? both.signature : both.class;
}

static const char *with_name(walk *w, const char *meaning, pgoref_bytes name)
{
    if (name.size == 0) {
        return meaning;
    }
    buffer_clear(&w->named_meaning);
    put_text(&w->named_meaning, meaning);
    put_text(&w->named_meaning, ": ");
    put_printable(&w->named_meaning, name);
    return buffer_string(&w->named_meaning);
}

static pgoref_status status_of_meanings(const walk *w)
{
    return first_failure(w->describer.meaning.status, w->named_meaning.status);
}

static void visit_field(void *context, pgoref_ap_place place, pgoref_ap_field field)
{
    walk *w = context;
    pgoref_field described = ap_describe(&w->describer, &place, &field);
    if (w->naming) {
        described.meaning = with_name(w, described.meaning, name_at(w, place, field.id));
    }
    if (status_of_meanings(w) == PGOREF_OK) {
        w->visit(w->context, &described);
    }
}

/* Checks the file. The caller sets the first three members of `w`. */
static pgoref_status run_walk(const pgoref_input *input, arena *memory, walk *w)
{
    pgoref_ap_view view;
    pgoref_status status = ap_open(input, memory, w->visit ? visit_field : NULL, w, &view);
    status = first_failure(w->name.status, first_failure(status_of_meanings(w), status));
    pgoref_buffer_free(&w->describer.meaning);
    pgoref_buffer_free(&w->name);
    pgoref_buffer_free(&w->named_meaning);
    return status;
}

/* ---- The first misfit, as an error ---- */

typedef struct {
    ap_comparison comparison;
    pgoref_error error; /* its rule is NULL while there is no misfit */
    pgoref_buffer path, message;
} first_misfit;

static void keep_first_misfit(void *context, const pgoref_misfit *misfit)
{
    first_misfit *first = context;
    if (!first->error.rule) {
        const ap_spot *spot = &first->comparison.spot;
        first->error.rule = misfit->rule;
        ap_put_path(&first->path, spot->field, &spot->place);
        put_bytes(&first->message, misfit->reason);
    }
}

static void locate_misfit(void *context, const pgoref_field *field)
{
    first_misfit *first = context;
    if (bytes_equal(bytes_of(field->path), buffer_bytes(&first->path))) {
        first->error.has_offset = true;
        first->error.offset = field->offset;
        first->error.size = field->size;
    }
}

static pgoref_status check_fit(const pgoref_input *input, const pgoref_ap_profile *profile,
                               arena *memory, ap_naming *naming)
{
    first_misfit first = {.comparison = {.input = input, .profile = profile}};
    first.comparison.fit = &(pgoref_fit){.visit = keep_first_misfit, .context = &first};
    pgoref_status status = ap_compare(&first.comparison, memory);
    *naming = first.comparison.naming;
    if (status == PGOREF_OK && first.error.rule) {
        status = run_walk(input, memory, &(walk){.visit = locate_misfit, .context = &first});
    }
    if (status == PGOREF_OK && first.error.rule) {
        status = report_built(input, first.error, &first.path, &first.message);
    }
    pgoref_buffer_free(&first.path);
    pgoref_buffer_free(&first.message);
    return status;
}

pgoref_status ap_check(const pgoref_input *input, pgoref_field_visitor *visit, void *context)
{
    arena memory = {0};
    walk w = {.visit = visit, .context = context};
    pgoref_ap_profile profile;
    ap_naming naming;
    pgoref_status status = PGOREF_OK;
    /* Fields are visited before they are checked, so the names come from a separate pass. */
    pgoref_input quiet = *input;
    quiet.reporter.report = NULL;
    if (input->bytecode && ap_read(&quiet, &memory, &profile) == PGOREF_OK) {
        status = check_fit(input, &profile, &memory, &naming);
        if (status != PGOREF_NO_MEMORY) {
            w.naming = &naming;
        }
    }
    const pgoref_status walked = run_walk(input, &memory, &w);
    if (memory.status != PGOREF_OK || walked == PGOREF_NO_MEMORY) {
        status = PGOREF_NO_MEMORY;
    }
    arena_free(&memory);
    return first_failure(status, walked);
}
