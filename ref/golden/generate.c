/* Generating valid and broken files, for any format. */
#include "list.h"

#include <inttypes.h>
#include <pgoref/content.h>
#include <pgoref/support/json.h>
#include <pgoref/support/number.h>
#include <pgoref/support/report.h>
#include <pgoref/support/text.h>

enum { USUAL_SIZE = 4096, TOLERANCE = 20 /* a twentieth */ };

const pgoref_knob *pgoref_format_knob(const pgoref_format *format, size_t i)
{
    const golden_format *golden = golden_format_of(format);
    return golden && i < golden->knob_count ? &golden->knobs[i] : NULL;
}

/* Returns the rule's position, or `rule_count` if the format's files cannot break it. */
static size_t rule_number(const pgoref_format *format, const pgoref_rule *rule)
{
    size_t number = 0;
    while (number < format->rule_count && &format->rules[number] != rule) {
        number++;
    }
    return number;
}

bool pgoref_can_generate(const pgoref_format *format, const pgoref_rule *breaks)
{
    const golden_format *golden = golden_format_of(format);
    if (!golden || !breaks) {
        return golden != NULL;
    }
    const size_t rule = rule_number(format, breaks);
    return rule < format->rule_count && golden->can_break(rule);
}

bool pgoref_can_misfit(const pgoref_format *format, const pgoref_rule *rule)
{
    const golden_format *golden = golden_format_of(format);
    return golden && golden->can_misfit && golden->can_misfit(rule);
}

static pgoref_status set_knobs(const pgoref_request *request, generator *g)
{
    const pgoref_knob *knob = NULL;
    for (size_t i = 0; (knob = pgoref_format_knob(request->format, i)); i++) {
        g->knobs[i] = request->knobs[i].is_set ? request->knobs[i].value : knob->usual;
        if (g->knobs[i] < knob->least || g->knobs[i] > knob->most) {
            return report_unsupported(
                &g->output, "the shape's %s is %" PRIu32 ", must be from %" PRIu32 " to %" PRIu32,
                knob->name, g->knobs[i], knob->least, knob->most);
        }
        g->edges = g->knobs[i]; /* the last one stays */
    }
    return PGOREF_OK;
}

static pgoref_status make_broken(const pgoref_request *request, generator *g, pgoref_buffer *file)
{
    const pgoref_format *format = request->format;
    const size_t rule = rule_number(format, request->breaks);
    if (pgoref_can_misfit(format, request->breaks)) {
        return report_unsupported(&g->output, "only a profile for given bytecode can break %s",
                                  request->breaks->id);
    }
    if (rule == format->rule_count || !pgoref_rule_applies(request->breaks, request->dialect)) {
        report(&g->output, (pgoref_error){.remedy = PGOREF_REMEDY_LIST_RULES},
               "no %s file breaks %s in the dialect %s", format->name, request->breaks->id,
               format->dialects[request->dialect]);
        return PGOREF_UNSUPPORTED;
    }
    if (!pgoref_can_generate(format, request->breaks)) {
        return report_unsupported(&g->output,
                                  "the generator cannot break %s; the corpus has cases that do",
                                  request->breaks->id);
    }
    return golden_format_of(format)->generate_broken(g, rule, file);
}

static pgoref_status make_valid(generator *g, pgoref_buffer *file, const void **made)
{
    const pgoref_format *format = g->output.format;
    void *model = model_new(format->model, g->memory);
    if (!model) {
        return PGOREF_NO_MEMORY;
    }
    const pgoref_status status = golden_format_of(format)->generate(g, model);
    if (g->memory->status != PGOREF_OK || status != PGOREF_OK) {
        return first_failure(g->memory->status, status);
    }
    *made = model;
    return format->write(&g->output, model, true, file);
}

static pgoref_status make_fitted(const pgoref_request *request, generator *g, pgoref_buffer *file,
                                 const void **made)
{
    const golden_format *golden = golden_format_of(request->format);
    if (!golden->generate_fitted) {
        return report_unsupported(&g->output, "%s profiles are not made for bytecode",
                                  request->format->name);
    }
    if (request->breaks && !golden->can_misfit(request->breaks)) {
        return report_unsupported(&g->output, "%s is not a rule of fitting bytecode",
                                  request->breaks->id);
    }
    return golden->generate_fitted(g, request->breaks, file, made);
}

static pgoref_status check_request(const pgoref_request *request, generator *g)
{
    if (!pgoref_can_generate(request->format, NULL)) {
        return report_unsupported(&g->output, "%s has no generator", request->format->name);
    }
    if (g->size > PGOREF_INPUT_LIMIT) {
        return report_unsupported(&g->output, "the size is over the limit of 1 GiB");
    }
    const pgoref_status status = set_knobs(request, g);
    if (status != PGOREF_OK) {
        return status;
    }
    return admit_input(&g->output);
}

/* Some rules can only be broken at a certain size, so a broken file of another size gets a note
 * instead of an error. */
static pgoref_status check_size(const pgoref_request *request, const pgoref_input *output,
                                size_t size)
{
    const size_t miss = max_size(size, request->size) - min_size(size, request->size);
    if (request->size == 0 || miss <= request->size / TOLERANCE) {
        return PGOREF_OK;
    }
    report(output, (pgoref_error){.is_note = request->breaks != NULL},
           "no such file is within 5%% of %zu bytes; the nearest has %zu", request->size, size);
    return request->breaks ? PGOREF_OK : PGOREF_UNSUPPORTED;
}

static pgoref_error fault_at(const pgoref_request *request, pgoref_bytes file, size_t offset)
{
    pgoref_error fault = {.rule = request->breaks, .has_offset = true, .offset = offset};
    if (request->format->is_text) {
        locate_in_text(&fault, file);
    }
    return fault;
}

pgoref_status pgoref_generate_content(const pgoref_request *request, arena *memory,
                                      pgoref_buffer *file, const void **content,
                                      pgoref_error *fault)
{
    pgoref_request complete = *request;
    if (!complete.format) {
        complete.format = pgoref_format_at(0);
    }
    request = &complete;
    generator g = {.output = {.format = request->format,
                              .dialect = request->dialect,
                              .reporter = request->reporter,
                              .bytecode = request->bytecode},
                   .random = {request->seed},
                   .size = request->size > 0 ? request->size : USUAL_SIZE,
                   .is_size_free = request->size == 0,
                   .memory = memory};
    pgoref_status status = check_request(request, &g);
    if (status == PGOREF_OK) {
        if (request->bytecode) {
            status = make_fitted(request, &g, file, content);
        } else if (request->breaks) {
            status = make_broken(request, &g, file);
        } else {
            status = make_valid(&g, file, content);
        }
    }
    status = first_failure(memory->status, first_failure(status, file->status));
    if (status != PGOREF_OK) {
        return status;
    }
    if (request->breaks && fault) {
        *fault = fault_at(request, buffer_bytes(file), g.fault);
    }
    return check_size(request, &g.output, file->size);
}

pgoref_status pgoref_generate(const pgoref_request *request, pgoref_buffer *out,
                              pgoref_buffer *json)
{
    arena memory = {0};
    pgoref_buffer file = {0};
    const void *model = NULL;
    pgoref_status status = pgoref_generate_content(request, &memory, &file, &model, NULL);
    if (status == PGOREF_OK && model && json) {
        const pgoref_format *format = request->format ? request->format : pgoref_format_at(0);
        json_write_document(json, format->model, model);
        status = json->status;
    }
    if (status == PGOREF_OK) {
        status = buffer_move(out, &file);
    }
    pgoref_buffer_free(&file);
    arena_free(&memory);
    return status;
}
