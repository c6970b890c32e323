#include "helpers.h"

#include "../../tools/report/hints.h"

#include <stdio.h>

arena test_memory;

static pgoref_buffer said;
static pgoref_error first;

pgoref_bytes load_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    cr_assert(file, "cannot open %s", path);
    pgoref_buffer content = {0};
    uint8_t block[4096];
    for (size_t size; (size = fread(block, 1, sizeof block, file)) > 0;) {
        buffer_append(&content, block, size);
    }
    fclose(file);
    return arena_keep(&test_memory, &content);
}

static void hear(void *context, const pgoref_error *error)
{
    (void)context;
    if (!first.rule && !error->is_note) {
        first = *error;
    }
    hinted_error hinted;
    put_error(&said, add_hint(error, &hinted));
    put_char(&said, '\n');
}

pgoref_input input_of(const char *format, const char *dialect, pgoref_bytes bytes)
{
    pgoref_input input = {.name = "in", .bytes = bytes, .lenient = true, .reporter = {hear, NULL}};
    input.format = dialect  ? pgoref_format_with_dialect(dialect, &input.dialect)
                   : format ? pgoref_format_named(format)
                            : NULL;
    cr_assert(input.format || !(format || dialect), "no such format or dialect");
    return input;
}

outcome outcome_of(pgoref_status status, pgoref_buffer *out)
{
    outcome result = {
        .status = status, .rule = first.rule ? first.rule->id : "", .offset = first.offset};
    result.output = arena_keep(&test_memory, out ? out : &(pgoref_buffer){0});
    result.text = (const char *)result.output.data;
    result.errors = (const char *)arena_keep(&test_memory, &said).data;
    first = (pgoref_error){0};
    return result;
}

outcome checked(pgoref_input input)
{
    return outcome_of(pgoref_check(&input), NULL);
}

outcome decoded(pgoref_input input)
{
    pgoref_buffer out = {0};
    return outcome_of(pgoref_decode(&input, &out), &out);
}

outcome encoded(pgoref_input json)
{
    pgoref_buffer out = {0};
    return outcome_of(pgoref_encode(&json, &out), &out);
}

pgoref_bytes json_of(const char *text)
{
    pgoref_buffer json = {0};
    for (; *text; text++) {
        put_char(&json, *text == '\'' ? '"' : *text);
    }
    return arena_keep(&test_memory, &json);
}

pgoref_bytes file_from(const char *text)
{
    const outcome result = encoded(input_of(NULL, NULL, json_of(text)));
    cr_assert_eq(result.status, PGOREF_OK, "%s", result.errors);
    return result.output;
}
