/* Fuzzes `encode`: it must refuse the JSON, or write a valid file with the same content. */
#include "harness.h"

void fuzz_json(trial *t)
{
    pgoref_input source = watched(t, t->bytes, NULL);
    pgoref_buffer out = {0};
    const bool is_encoded = succeeds(t, pgoref_encode(&source, &out));
    const pgoref_bytes file = keep(t, &out);
    REQUIRE(is_encoded || file.size == 0);

    const pgoref_bytes name = json_peek_format(t->bytes, &t->memory);
    source.format = name.data ? pgoref_format_named((const char *)name.data) : pgoref_format_at(0);
    if (!source.format) {
        REQUIRE(!is_encoded);
        return;
    }
    const pgoref_input encoded = watched(t, file, source.format);
    REQUIRE(!is_encoded || succeeds(t, pgoref_check(&encoded)));

    /* `encode` may put a model in order; written as given, it must come back exactly. */
    const model_type *type = source.format->model;
    void *model = arena_allocate(&t->memory, 1, type->size);
    if (succeeds(t, json_read(&source, type, &t->memory, model))) {
        pgoref_input output = watched(t, (pgoref_bytes){0}, source.format);
        output.dialect = random_dialect(t, source.format);
        if (succeeds(t, source.format->write(&output, model, true, &out))) {
            require_content(t, &output, keep(t, &out), model);
        }
        pgoref_buffer_free(&out);
    }
}
