/* Inputs, and the properties that more than one harness asks for. */
#include "harness.h"

#include "../../tools/report/list.h"
#include "../mutator/mutator.h"

#include <pgoref/program.h>
#include <pgoref/support/number.h>
#include <pgoref/support/report.h>
#include <stdio.h>
#include <stdlib.h>

static char latest_error[256] = "none"; /* it often explains a broken property */

void broken(const char *file, int line, const char *property)
{
    fprintf(stderr, "the latest error: %s\n", latest_error);
    fprintf(stderr, "%s:%d: broken property: %s\n", file, line, property);
    abort();
}

/* ---- Bytes ---- */

uint8_t *exact_copy(trial *t, pgoref_bytes bytes)
{
    uint8_t *copy = arena_allocate(&t->memory, bytes.size, 1);
    REQUIRE(copy);
    if (bytes.size > 0) {
        memcpy(copy, bytes.data, bytes.size);
    }
    return copy;
}

pgoref_bytes keep(trial *t, pgoref_buffer *buffer)
{
    REQUIRE(buffer->status == PGOREF_OK);
    const pgoref_bytes kept = {exact_copy(t, buffer_bytes(buffer)), buffer->size};
    pgoref_buffer_free(buffer);
    return kept;
}

pgoref_bytes next_file(trial *t, pgoref_bytes *rest)
{
    const pgoref_bytes separator = bytes_of(PGOREF_MUTATOR_SEPARATOR);
    const pgoref_bytes file = {rest->data, bytes_find(*rest, separator)};
    *rest = bytes_after(*rest, file.size < rest->size ? file.size + separator.size : file.size);
    return (pgoref_bytes){exact_copy(t, file), file.size};
}

uint64_t take_number(pgoref_bytes *rest, size_t size)
{
    size = min_size(size, rest->size);
    const uint64_t number = size > 0 ? load_little_endian(rest->data, size) : 0;
    *rest = bytes_after(*rest, size);
    return number;
}

const char *take_line(trial *t, pgoref_bytes *rest)
{
    return (const char *)arena_copy(&t->memory, bytes_take_until(rest, '\n')).data;
}

/* ---- Errors ---- */

void note_rule(const pgoref_rule *rule)
{
    static bool is_off;
    static pgoref_buffer seen;
    if (is_off) {
        return;
    }
    const char *folder = getenv("FUZZ_RULES");
    if (!folder) {
        is_off = true;
        return;
    }
    const uintptr_t key = (uintptr_t)rule;
    if (bytes_find(buffer_bytes(&seen), BYTES_OF_VALUE(key)) < seen.size) {
        return;
    }
    put_bytes(&seen, BYTES_OF_VALUE(key));
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", folder, rule->id);
    FILE *mark = fopen(path, "a"); /* appending nothing keeps the time of the first hit */
    REQUIRE(mark && fclose(mark) == 0);
}

typedef struct {
    trial *t;
    size_t size;
} watch;

static bool is_program_rule(const pgoref_format *format, const pgoref_rule *rule)
{
    for (size_t i = 0; pgoref_program_rule(format, i); i++) {
        if (pgoref_program_rule(format, i) == rule) {
            return true;
        }
    }
    return false;
}

bool is_listed_rule(const pgoref_rule *rule)
{
    for (size_t i = 0; pgoref_format_at(i); i++) {
        if (is_program_rule(pgoref_format_at(i), rule)) {
            return true;
        }
    }
    return is_program_rule(NULL, rule) || pgoref_rule_named(rule->id) == rule;
}

static void check_error(void *context, const pgoref_error *error)
{
    const watch *w = context;
    pgoref_buffer line = {0};
    put_error(&line, error);
    for (size_t i = 0; i < line.size; i++) {
        REQUIRE(line.data[i] >= ' ' && line.data[i] != 0x7F); /* safe for a terminal */
    }
    const size_t kept = line.size < sizeof latest_error ? line.size : sizeof latest_error - 1;
    memcpy(latest_error, buffer_string(&line), kept);
    latest_error[kept] = 0;
    pgoref_buffer_free(&line);
    REQUIRE(error->message[0] != 0);
    REQUIRE(!error->has_offset || error->offset <= w->size);
    REQUIRE(error->line <= w->size + 1 && error->column <= w->size + 1);
    if (error->rule) {
        REQUIRE(is_listed_rule(error->rule));
        note_rule(error->rule);
    }
    if (error->is_note) {
        w->t->notes++;
    } else {
        w->t->errors++;
    }
}

pgoref_input watched(trial *t, pgoref_bytes bytes, const pgoref_format *format)
{
    watch *w = ARENA_NEW(&t->memory, watch, 1);
    REQUIRE(w);
    *w = (watch){t, bytes.size};
    return (pgoref_input){.name = "input",
                          .bytes = bytes,
                          .format = format,
                          .lenient = true,
                          .tables = PGOREF_TABLES_CUMULATIVE,
                          .reporter = {check_error, w}};
}

bool is_rare(trial *t)
{
    return random_below(&t->random, 256) == 0;
}

unsigned random_dialect(trial *t, const pgoref_format *format)
{
    unsigned count = 1;
    while (format->dialects[count]) {
        count++;
    }
    return random_below(&t->random, count);
}

bool succeeds(trial *t, pgoref_status status)
{
    REQUIRE(status != PGOREF_NO_MEMORY && status != PGOREF_WRITE_FAILED);
    REQUIRE((status == PGOREF_OK) == (t->errors == 0));
    t->errors = 0;
    return status == PGOREF_OK;
}

/* ---- Properties ---- */

typedef struct {
    size_t at, size;
} walk;

static void check_field(void *context, const pgoref_field *field)
{
    walk *w = context;
    REQUIRE(field->offset >= w->at && field->offset <= w->size);
    REQUIRE(field->size <= w->size - field->offset);
    REQUIRE(strlen(field->path) > 0 && strlen(field->meaning) > 0);
    REQUIRE((field->role == PGOREF_FIELD_VALUE) == (field->subject == NULL));
    w->at = field->offset + field->size;
}

bool explains(trial *t, const pgoref_input *input)
{
    return succeeds(t, pgoref_explain(input, check_field, &(walk){0, input->bytes.size}));
}

bool shows(trial *t, const pgoref_input *input)
{
    const summariser *kind = summariser_of(input->format);
    const dumper *other = dumper_of(input->format);
    pgoref_buffer out = {0};
    void *summary = arena_zeroed(&t->memory, 1, kind->type->size);
    const size_t top = random_below(&t->random, 4);
    const bool is_read = succeeds(t, kind->summarise(input, top, &t->memory, summary));
    if (is_read) {
        json_write_document(&out, kind->type, summary);
    }
    if (is_read && other) {
        pgoref_input known = *input;
        void *model = NULL;
        REQUIRE(succeeds(t, pgoref_read_content(&known, &t->memory, &model)));
        succeeds(t, other->dump(input, model, &out));
    }
    pgoref_buffer_free(&out);
    return is_read;
}

void require_content(trial *t, const pgoref_input *output, pgoref_bytes file, const void *model)
{
    pgoref_input input = watched(t, file, output->format);
    input.dialect = output->dialect;
    input.strict = true;
    void *found = NULL;
    REQUIRE(succeeds(t, pgoref_read_content(&input, &t->memory, &found)));
    REQUIRE(model_equal(input.format->model, found, model, NULL));
}
