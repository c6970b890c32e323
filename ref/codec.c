/* Check, explain, decode and encode, for any format. */
#include "format.h"

#include "support/report.h"

const char *const filter_names[PGOREF_FILTERS] = {"file", "class", "method", "flags", "pattern"};

pgoref_status require_filters(const pgoref_input *input, unsigned allowed)
{
    for (unsigned i = 0; i < PGOREF_FILTERS; i++) {
        if (input->filters[i] && !(allowed >> i & 1)) {
            return report_unsupported(input, "--%s does not apply %s%s", filter_names[i],
                                      allowed ? "to " : "to this output of ", input->format->name);
        }
    }
    return PGOREF_OK;
}

pgoref_status pgoref_explain(const pgoref_input *input, pgoref_field_visitor *visit, void *context)
{
    pgoref_input strict = *input;
    strict.strict = true;
    strict.salvage = false;
    const pgoref_status status = pgoref_identify(&strict);
    return status != PGOREF_OK ? status : strict.format->check(&strict, visit, context);
}

pgoref_status pgoref_check(const pgoref_input *input)
{
    return pgoref_explain(input, NULL, NULL);
}

pgoref_status read_model(pgoref_input *input, arena *memory, void **model)
{
    const pgoref_status status = pgoref_identify(input);
    if (status != PGOREF_OK) {
        return status;
    }
    *model = json_new(input->format->model_type, memory);
    if (!*model) {
        return PGOREF_NO_MEMORY;
    }
    const pgoref_status outcome = input->format->read(input, memory, *model);
    return first_failure(memory->status, outcome);
}

pgoref_status write_model(const pgoref_input *output, const void *model, pgoref_buffer *out)
{
    pgoref_input bare = *output;
    bare.bytes = (pgoref_bytes){0};
    pgoref_buffer whole = {0};
    pgoref_status status = bare.format->write(&bare, model, false, &whole);
    status = status != PGOREF_OK ? status : buffer_move(out, &whole);
    pgoref_buffer_free(&whole);
    return status;
}

pgoref_status pgoref_decode(const pgoref_input *input, pgoref_buffer *out)
{
    pgoref_input known = *input;
    arena memory = {0};
    void *model = NULL;
    pgoref_status status = read_model(&known, &memory, &model);
    status = status != PGOREF_OK ? status : require_filters(&known, 0);
    if (status == PGOREF_OK) {
        json_write_document(out, known.format->model_type, model);
        status = out->status;
    }
    arena_free(&memory);
    return status;
}

/* From the key "format"; without it, the first format. */
static pgoref_status identify_source(pgoref_input *source, arena *memory)
{
    if (!source->format) {
        const pgoref_bytes name = json_peek_format(source->bytes, memory);
        source->format =
            name.data ? pgoref_format_named((const char *)name.data) : pgoref_format_at(0);
        if (!source->format && memory->status == PGOREF_OK) {
            return report(source,
                          (pgoref_error){.rule = &json_rules[JSON_RULE_RANGE], .path = "format"},
                          "is \"%.*s\", must be the name of a format", QUOTED(name));
        }
    }
    return memory->status != PGOREF_OK ? memory->status : pgoref_identify(source);
}

pgoref_status pgoref_encode(const pgoref_input *input, pgoref_buffer *out)
{
    pgoref_input source = *input;
    arena memory = {0};
    pgoref_status status = identify_source(&source, &memory);
    if (status == PGOREF_OK) {
        status = require_filters(&source, 0);
    }
    if (status == PGOREF_OK) {
        const json_type *type = source.format->model_type;
        void *model = arena_allocate(&memory, 1, type->size);
        status = model ? json_read(&source, type, &memory, model) : PGOREF_NO_MEMORY;
        status = status != PGOREF_OK ? status : write_model(&source, model, out);
    }
    arena_free(&memory);
    return status;
}
