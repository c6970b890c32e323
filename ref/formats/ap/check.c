/* Checking a file strictly, and visiting its fields. */
#include "fields.h"
#include "fit.h"

#include <pgoref/support/report.h>
#include <pgoref/support/text.h>

typedef struct {
    pgoref_field_visitor *visit;
    void *context;
    pgoref_buffer text;      /* the path, the subject and the meaning, each with its NUL */
    const ap_naming *naming; /* NULL unless the file is valid and bytecode is given */
    pgoref_buffer name;
} walk;

/* Adds to a meaning the name of the method or class that the field locates. */
static void put_name(walk *w, pgoref_ap_place place, pgoref_ap_field_id id)
{
    if (id != PGOREF_AP_FIELD_METHOD_IDX && id != PGOREF_AP_FIELD_CLASS_IDX &&
        id != PGOREF_AP_FIELD_SLOT_CLASS) {
        return;
    }
    const pgoref_ap_section *section = &w->naming->profile->sections[place.item];
    const pgoref_ap_method *method = &section->methods[place.method];
    pgoref_bytes name;
    if (id == PGOREF_AP_FIELD_SLOT_CLASS) {
        name = pgoref_ap_class_name(w->naming, method->caches[place.record].slots[place.slot]);
    } else {
        const ap_method_name both =
            pgoref_ap_name_method(w->naming, section->file, method, &w->name);
        name = id == PGOREF_AP_FIELD_METHOD_IDX ? both.signature : both.class;
    }
    if (name.size > 0) {
        put_text(&w->text, ": ");
        put_printable(&w->text, name);
    }
}

static void describe(void *context, pgoref_ap_place place, pgoref_ap_field field)
{
    walk *w = context;
    const pgoref_field_role role = ap_field_role(field.id);
    if (w->text.status != PGOREF_OK) {
        return;
    }
    buffer_clear(&w->text);
    ap_put_path(&w->text, field.id, &place);
    put_char(&w->text, 0);
    const size_t subject = w->text.size;
    ap_put_subject(&w->text, field.id, &place);
    put_char(&w->text, 0);
    const size_t meaning = w->text.size;
    ap_put_meaning(&w->text, field);
    if (w->naming) {
        put_name(w, place, field.id);
    }
    const char *text = buffer_string(&w->text);
    if (w->text.status == PGOREF_OK) {
        w->visit(w->context, &(pgoref_field){text, field.offset, field.size,
                                             ap_field_type(field.id), field.value, role,
                                             role != PGOREF_FIELD_VALUE ? text + subject : NULL,
                                             text + meaning});
    }
}

/* ---- The first misfit, as an error ---- */

typedef struct {
    ap_comparison comparison;
    pgoref_error error; /* its rule is NULL while there is no misfit */
    ap_spot spot;
    pgoref_buffer path, message, other_path;
} first_misfit;

static void keep_first_misfit(void *context, const pgoref_misfit *misfit)
{
    first_misfit *first = context;
    if (!first->error.rule) {
        first->error.rule = misfit->rule;
        first->spot = first->comparison.spot;
        ap_put_path(&first->path, first->spot.field, &first->spot.place);
        put_bytes(&first->message, misfit->reason);
    }
}

/* A place has indices that mean nothing for its field, so places are compared by their paths. */
static void locate_misfit(void *context, pgoref_ap_place place, pgoref_ap_field field)
{
    first_misfit *first = context;
    if (field.id != first->spot.field || first->error.has_offset) {
        return;
    }
    buffer_clear(&first->other_path);
    ap_put_path(&first->other_path, field.id, &place);
    if (bytes_equal(buffer_bytes(&first->other_path), buffer_bytes(&first->path))) {
        first->error.has_offset = true;
        first->error.offset = field.offset;
        first->error.size = field.size;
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
        status = ap_open(input, memory, locate_misfit, &first, &(pgoref_ap_view){0});
        status = first_failure(status, first.other_path.status);
    }
    if (status == PGOREF_OK && first.error.rule) {
        status = report_built(input, first.error, &first.path, &first.message);
    }
    pgoref_buffer_free(&first.path);
    pgoref_buffer_free(&first.message);
    pgoref_buffer_free(&first.other_path);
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
    pgoref_ap_view view;
    status = first_failure(status, ap_open(input, &memory, visit ? describe : NULL, &w, &view));
    status = first_failure(first_failure(memory.status, w.name.status),
                           first_failure(w.text.status, status));
    pgoref_buffer_free(&w.name);
    pgoref_buffer_free(&w.text);
    arena_free(&memory);
    return status;
}
