/* Check, explain, decode and encode, for any format. */
#include "formats/format.h"
#include "spec/json_rules.h"

#include <pgoref/content.h>
#include <pgoref/support/json.h>
#include <pgoref/support/report.h>

const char *pgoref_version(void)
{
    return PGOREF_VERSION;
}

pgoref_status pgoref_explain(const pgoref_input *input, pgoref_field_visitor *visit, void *context)
{
    pgoref_input strict = *input;
    strict.strict = true;
    strict.salvage = false;
    const pgoref_status status = pgoref_identify(&strict);
    if (status != PGOREF_OK) {
        return status;
    }
    return strict.format->check(&strict, visit, context);
}

pgoref_status pgoref_walk_fields(const pgoref_input *input, pgoref_field_visitor *visit,
                                 void *context)
{
    pgoref_input silent = *input;
    silent.reporter.report = NULL;
    const pgoref_status status = pgoref_explain(&silent, visit, context);
    return status == PGOREF_NO_MEMORY ? status : PGOREF_OK;
}

pgoref_status pgoref_check(const pgoref_input *input)
{
    return pgoref_explain(input, NULL, NULL);
}

pgoref_status pgoref_read_content(pgoref_input *input, arena *memory, void **content)
{
    const pgoref_status status = pgoref_identify(input);
    if (status != PGOREF_OK) {
        return status;
    }
    *content = model_new(input->format->model, memory);
    if (!*content) {
        return PGOREF_NO_MEMORY;
    }
    const pgoref_status outcome = input->format->read(input, memory, *content);
    return first_failure(memory->status, outcome);
}

static pgoref_status write_whole(const pgoref_input *output, const void *content,
                                 pgoref_buffer *out)
{
    pgoref_buffer whole = {0};
    pgoref_status status = output->format->write(output, content, false, &whole);
    if (status == PGOREF_OK) {
        status = buffer_move(out, &whole);
    }
    pgoref_buffer_free(&whole);
    return status;
}

/* Never holds the whole file. What is drained cannot be taken back, so the checks come first. */
static pgoref_status check_and_print(const pgoref_input *output, const void *content,
                                     pgoref_buffer *out)
{
    const pgoref_status status = output->format->write(output, content, false, NULL);
    if (status != PGOREF_OK) {
        return status;
    }
    output->format->print(content, out);
    return out->status;
}

pgoref_status pgoref_write_content(const pgoref_input *output, const void *content,
                                   pgoref_buffer *out)
{
    pgoref_input bare = *output;
    bare.bytes = (pgoref_bytes){0};
    if (out->drain && bare.format->print) {
        return check_and_print(&bare, content, out);
    }
    return write_whole(&bare, content, out);
}

pgoref_status pgoref_write_content_as_given(const pgoref_input *output, const void *content,
                                            pgoref_buffer *out)
{
    pgoref_input bare = *output;
    bare.bytes = (pgoref_bytes){0};
    return bare.format->write(&bare, content, true, out);
}

pgoref_status pgoref_decode(const pgoref_input *input, pgoref_buffer *out)
{
    pgoref_input known = *input;
    arena memory = {0};
    void *model = NULL;
    pgoref_status status = pgoref_read_content(&known, &memory, &model);
    if (status == PGOREF_OK) {
        status = pgoref_require_filters(&known, 0);
    }
    if (status == PGOREF_OK) {
        json_write_document(out, known.format->model, model);
        status = out->status;
    }
    arena_free(&memory);
    return status;
}

/* Takes the format from the JSON key "format". Without that key, uses the first format. */
static pgoref_status identify_source(pgoref_input *source, arena *memory)
{
    if (source->format) {
        return pgoref_identify(source);
    }
    const pgoref_bytes name = json_peek_format(source->bytes, memory);
    if (memory->status != PGOREF_OK) {
        return memory->status;
    }
    source->format = name.data ? pgoref_format_named((const char *)name.data) : pgoref_format_at(0);
    if (!source->format) {
        return report(source,
                      (pgoref_error){.rule = &json_rules[JSON_RULE_RANGE], .path = "format"},
                      "is \"%.*s\", must be the name of a format", QUOTED(name));
    }
    return pgoref_identify(source);
}

static pgoref_status encode(pgoref_input *source, arena *memory, pgoref_buffer *out)
{
    pgoref_status status = identify_source(source, memory);
    if (status != PGOREF_OK) {
        return status;
    }
    status = pgoref_require_filters(source, 0);
    if (status != PGOREF_OK) {
        return status;
    }
    const model_type *type = source->format->model;
    void *model = arena_allocate(memory, 1, type->size);
    if (!model) {
        return PGOREF_NO_MEMORY;
    }
    status = json_read_borrowing(source, type, memory, model);
    if (status != PGOREF_OK) {
        return status;
    }
    return pgoref_write_content(source, model, out);
}

pgoref_status pgoref_encode(const pgoref_input *input, pgoref_buffer *out)
{
    pgoref_input source = *input;
    arena memory = {0};
    const pgoref_status status = encode(&source, &memory, out);
    arena_free(&memory);
    return status;
}
