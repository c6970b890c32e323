/* Generating, for any format. */
#include "format.h"

#include "support/number.h"
#include "support/report.h"

#include <inttypes.h>

enum { USUAL_SIZE = 4096, TOLERANCE = 20 /* a twentieth */ };

const pgoref_knob *pgoref_format_knob(const pgoref_format *format, size_t i)
{
    return i < format->knob_count ? &format->knobs[i] : NULL;
}

static pgoref_status set_knobs(const pgoref_request *request, generator *g)
{
    for (size_t i = 0; i < request->format->knob_count; i++) {
        const pgoref_knob *knob = &request->format->knobs[i];
        g->knobs[i] = request->knobs[i].is_set ? request->knobs[i].value : knob->usual;
        if (g->knobs[i] < knob->least || g->knobs[i] > knob->most) {
            return report_unsupported(
                &g->output, "the shape's %s is %" PRIu32 ", must be from %" PRIu32 " to %" PRIu32,
                knob->name, g->knobs[i], knob->least, knob->most);
        }
    }
    return PGOREF_OK;
}

static pgoref_status make_broken(const pgoref_request *request, generator *g, pgoref_buffer *file)
{
    const pgoref_format *format = request->format;
    size_t rule = 0;
    while (rule < format->rule_count && &format->rules[rule] != request->breaks) {
        rule++;
    }
    if (rule == format->rule_count || !pgoref_rule_applies(request->breaks, request->dialect)) {
        return report_unsupported(&g->output,
                                  "no %s file breaks %s in the dialect %s; see `pgoref rules %s`",
                                  format->name, request->breaks->id,
                                  format->dialects[request->dialect], request->breaks->id);
    }
    return format->generate_broken(g, rule, file);
}

static pgoref_status make_valid(generator *g, pgoref_buffer *file, const void **made)
{
    const pgoref_format *format = g->output.format;
    void *model = json_new(format->model_type, g->memory);
    if (!model) {
        return PGOREF_NO_MEMORY;
    }
    pgoref_status status = format->generate(g, model);
    status = first_failure(g->memory->status, status);
    status = status != PGOREF_OK ? status : format->write(&g->output, model, true, file);
    *made = model;
    return status;
}

/* Breaking a rule can take a size of its own, so there a miss is only noted. */
static pgoref_status judge_size(const pgoref_request *request, const pgoref_input *output,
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

pgoref_status generate_file(const pgoref_request *request, arena *memory, pgoref_buffer *file,
                            const void **model)
{
    pgoref_request complete = *request;
    complete.format = request->format ? request->format : pgoref_format_at(0);
    request = &complete;
    generator g = {.output = {.format = request->format,
                              .dialect = request->dialect,
                              .reporter = request->reporter},
                   .random = {request->seed},
                   .size = request->size > 0 ? request->size : USUAL_SIZE,
                   .memory = memory};
    pgoref_status status =
        g.size > PGOREF_INPUT_LIMIT
            ? report_unsupported(&g.output, "the size is over the limit of 1 GiB")
            : set_knobs(request, &g);
    status = status != PGOREF_OK ? status : pgoref_identify(&g.output);
    if (status == PGOREF_OK) {
        status = request->breaks ? make_broken(request, &g, file) : make_valid(&g, file, model);
    }
    status = first_failure(memory->status, first_failure(status, file->status));
    return status != PGOREF_OK ? status : judge_size(request, &g.output, file->size);
}

pgoref_status pgoref_generate(const pgoref_request *request, pgoref_buffer *out,
                              pgoref_buffer *json)
{
    arena memory = {0};
    pgoref_buffer file = {0};
    const void *model = NULL;
    pgoref_status status = generate_file(request, &memory, &file, &model);
    if (status == PGOREF_OK && model && json) {
        const pgoref_format *format = request->format ? request->format : pgoref_format_at(0);
        json_write_document(json, format->model_type, model);
        status = json->status;
    }
    status = status != PGOREF_OK ? status : buffer_move(out, &file);
    pgoref_buffer_free(&file);
    arena_free(&memory);
    return status;
}
