/* Fuzzes one format: its calls must agree, and its content must survive writing and JSON. */
#include "harness.h"

static void require_round_trips(trial *t, const pgoref_input *input, const void *model,
                                bool is_valid)
{
    const model_type *type = input->format->model;
    pgoref_buffer out = {0};
    json_write_document(&out, type, model);
    const pgoref_input json = watched(t, keep(t, &out), input->format);
    void *again = arena_allocate(&t->memory, 1, type->size);
    REQUIRE(succeeds(t, json_read(&json, type, &t->memory, again)));
    REQUIRE(model_equal(type, again, model, NULL));

    if (succeeds(t, pgoref_write_content(input, model, &out))) {
        require_content(t, input, keep(t, &out), model);
    } else {
        REQUIRE(!is_valid && out.size == 0);
    }
}

/* True if a random prefix of the input is invalid, so that the command would stop reading. */
static bool random_prefix_is_invalid(trial *t, pgoref_input input)
{
    input.bytes.size = random_below(&t->random, (uint32_t)input.bytes.size + 1);
    input.bytes.data = exact_copy(t, input.bytes);
    input.reporter.report = NULL;
    return input.format->prefix_is_invalid && input.format->prefix_is_invalid(&input);
}

void fuzz_profile(trial *t)
{
    pgoref_input input = watched(t, t->bytes, NULL);
    succeeds(t, pgoref_identify(&input));
    input.format = t->format;
    input.dialect = random_dialect(t, t->format);

    const bool is_valid = succeeds(t, pgoref_check(&input));
    REQUIRE(explains(t, &input) == is_valid);

    input.strict = random_chance(&t->random, 30);
    if (!input.strict) {
        input.salvage = random_chance(&t->random, 30);
    }
    void *model = NULL;
    const bool is_read = succeeds(t, pgoref_read_content(&input, &t->memory, &model));
    REQUIRE(input.strict ? is_read == is_valid : is_read >= is_valid);
    if (is_read) {
        REQUIRE(!random_prefix_is_invalid(t, input));
        REQUIRE(shows(t, &input));
        require_round_trips(t, &input, model, is_valid);
    }
}
