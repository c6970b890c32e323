#include "case_file.h"

#include "../cli/input.h"
#include "../report/hints.h"

#include <pgoref/support/model_edit.h>
#include <pgoref/support/number.h>

#include <unistd.h>

typedef struct {
    const char *corpus;
    const pgoref_format *format;
    arena *memory;
    pgoref_input input;    /* its name is "FILE: ID", for errors */
    bool content_is_valid; /* the encoder has accepted it */
} maker;

static pgoref_status set_fault_place(const maker *m, const recipe *r, test_case *test)
{
    if (!r->at.data || (test->family && (r->at.size == 0 || !test->rule))) {
        return PGOREF_OK;
    }
    if (pgoref_format_is_text(m->format)) {
        pgoref_bytes column = r->at;
        const pgoref_bytes line = bytes_take_until(&column, ':');
        if (parse_digits(line, 10, &test->line) != NUMBER_OK ||
            parse_digits(column, 10, &test->column) != NUMBER_OK) {
            return refuse_recipe(&m->input, "at", (const char *)r->at.data, "LINE:COLUMN");
        }
        return PGOREF_OK;
    }
    size_t offset = 0;
    const pgoref_status status = pgoref_find_place(&m->input, r->at, &offset);
    test->offset = offset;
    return status;
}

static pgoref_status load(const maker *m, const char *path, pgoref_bytes *bytes)
{
    return read_file_into(path, m->memory, bytes) == EXIT_OK ? PGOREF_OK : PGOREF_UNSUPPORTED;
}

static pgoref_status load_recorded(const maker *m, const recipe *r, test_case *test)
{
    const char *path =
        (const char *)arena_format(m->memory, "%s/recorded/%s", m->corpus, r->recorded.data).data;
    const pgoref_status status = load(m, path, &test->file);
    pgoref_input json = {.name = (const char *)arena_format(m->memory, "%s.json", path).data,
                         .reporter = m->input.reporter};
    if (status != PGOREF_OK || test->model || access(json.name, F_OK) != 0) {
        return status;
    }
    void *model = arena_allocate(m->memory, 1, pgoref_content_type(m->format)->size);
    test->model = model;
    const pgoref_status loaded = load(m, json.name, &json.bytes);
    if (loaded != PGOREF_OK) {
        return loaded;
    }
    return json_read(&json, pgoref_content_type(m->format), m->memory, model);
}

/* `step` is PATH=N. */
static pgoref_status grow(const maker *m, model_place root, const char *step)
{
    pgoref_bytes number = bytes_of(step);
    const model_place place = model_find_for_edit(root, bytes_take_until(&number, '='), m->memory);
    uint64_t count = 0;
    if (place.value && parse_integer(number, 0, PGOREF_INPUT_LIMIT, &count) == NUMBER_OK &&
        model_grow(place, (size_t)count, m->memory)) {
        return PGOREF_OK;
    }
    if (m->memory->status != PGOREF_OK) {
        return m->memory->status;
    }
    return refuse_recipe(&m->input, "grow", step,
                         "PATH=N, for a shorter string or list, and no empty list");
}

/* `step` is PATH=JSON. */
static pgoref_status set_value(const maker *m, model_place root, const char *step)
{
    pgoref_bytes value = bytes_of(step);
    const model_place place = model_find_for_edit(root, bytes_take_until(&value, '='), m->memory);
    /* A JSON document is an object or an array, so the value is read as a list of one. */
    pgoref_input json = m->input;
    json.bytes = expand_runs(arena_format(m->memory, "[%s]", (const char *)value.data), m->memory);
    if (m->memory->status != PGOREF_OK) {
        return m->memory->status;
    }
    model_list one = {0};
    if (place.value) {
        const model_type list = {.kind = MODEL_LIST, .size = sizeof one, .element = place.type};
        const pgoref_status status = json_read(&json, &list, m->memory, &one);
        if (status != PGOREF_OK) {
            return status;
        }
    }
    if (one.count != 1) {
        return refuse_recipe(&m->input, "set", step, "PATH=JSON, for a path that the content has");
    }
    memcpy(place.value, one.items, place.type->size);
    return PGOREF_OK;
}

static pgoref_status change_content(const maker *m, const recipe *r, test_case *test)
{
    const model_type *type = pgoref_content_type(m->format);
    const model_place root = {type, model_new(type, m->memory)};
    if (!root.value) {
        return PGOREF_NO_MEMORY;
    }
    if (test->model) {
        memcpy(root.value, test->model, type->size);
    }
    test->model = root.value;
    pgoref_status status = PGOREF_OK;
    for (size_t i = 0; status == PGOREF_OK && i < r->grow.count; i++) {
        status = grow(m, root, text_at(r->grow, i));
    }
    for (size_t i = 0; status == PGOREF_OK && i < r->set.count; i++) {
        status = set_value(m, root, text_at(r->set, i));
    }
    return status;
}

/* Invalid content is not an error here, if the writer still gives bytes for it. */
static pgoref_status write_content(maker *m, test_case *test)
{
    first_error refusal = {0};
    pgoref_input target = m->input;
    target.reporter = keep_first_error_with_hint(&refusal);
    pgoref_buffer file = {0};
    pgoref_status status = pgoref_write_content_as_given(&target, test->model, &file);
    m->content_is_valid = status == PGOREF_OK;
    if (status == PGOREF_INVALID && file.size == 0) {
        tool_error("%s", buffer_string(&refusal.line));
    } else if (status == PGOREF_INVALID) {
        status = PGOREF_OK;
    }
    pgoref_buffer_free(&refusal.line);
    test->file = arena_keep(m->memory, &file);
    return status;
}

/* Plain text may have braces of its own, so runs in it must be asked for. */
static pgoref_bytes literal_or_runs(const maker *m, const recipe *r, const test_case *test,
                                    pgoref_bytes text)
{
    return r->runs || test->family ? expand_runs(text, m->memory) : text;
}

static pgoref_status make_file(maker *m, const recipe *r, test_case *test)
{
    if (r->text.data) {
        test->file = literal_or_runs(m, r, test, r->text);
    }
    if (has_profile(r)) {
        test->model = arena_copy(m->memory, (pgoref_bytes){r->profile, sizeof r->profile}).data;
    }
    pgoref_status status = m->memory->status;
    if (status == PGOREF_OK && r->recorded.data) {
        status = load_recorded(m, r, test);
    }
    if (status == PGOREF_OK && changes_content(r)) {
        status = change_content(m, r, test);
    }
    if (status == PGOREF_OK && is_written_from_content(r)) {
        status = write_content(m, test);
    }
    return status;
}

static pgoref_status make_edits(const maker *m, const recipe *r, test_case *test)
{
    const char **edits = ARENA_NEW(m->memory, const char *, r->edits.count);
    if (!edits) {
        return PGOREF_NO_MEMORY;
    }
    for (size_t i = 0; i < r->edits.count; i++) {
        edits[i] = (const char *)literal_or_runs(m, r, test, r->edits.items[i]).data;
    }
    pgoref_buffer file = {0};
    const pgoref_status status = pgoref_patch(&m->input, edits, r->edits.count, r->reseal, &file);
    test->file = arena_keep(m->memory, &file);
    return status;
}

unsigned dialect_for_paths(const test_case *test)
{
    const unsigned dialects = test->valid_in ? test->valid_in : test->invalid_in;
    return dialects ? (unsigned)__builtin_ctz(dialects) : 0;
}

/* A valid case needs an expected result: valid content, or the output of a merge. */
static pgoref_status require_content(const maker *m, const test_case *test)
{
    if (!test->model) {
        if (test->input_count > 0 && test->file.data) {
            return PGOREF_OK;
        }
        return report(&m->input, (pgoref_error){0},
                      "is valid in a dialect, so must have a \"profile\", or else \"dialects\"");
    }
    pgoref_buffer file = {0};
    const pgoref_status status = pgoref_write_content_as_given(&m->input, test->model, &file);
    pgoref_buffer_free(&file);
    return status;
}

pgoref_status make_case_file(const char *corpus, const recipe *r, const test_case *base,
                             arena *memory, test_case *test)
{
    maker m = {corpus, test->format, memory,
               .input = {.name = test->recipe,
                         .format = test->format,
                         .dialect = dialect_for_paths(test),
                         .reporter.report = print_error}};
    if (base) {
        test->file = base->file;
        test->model = base->model;
    }
    if (r->source.data) {
        test->source = expand_runs(r->source, memory);
    }
    pgoref_status status = make_file(&m, r, test);
    m.input.bytes = test->file;
    if (status == PGOREF_OK) {
        status = set_fault_place(&m, r, test);
    }
    if (status == PGOREF_OK && r->edits.count > 0) {
        status = make_edits(&m, r, test);
    }
    if (status == PGOREF_OK && test->valid_in && !m.content_is_valid) {
        status = require_content(&m, test);
    }
    if (status == PGOREF_OK && r->writer && !r->source.data && !test->model) {
        status = refuse_recipe(&m.input, "writer", "true", "false for a case without content");
    }
    return first_failure(memory->status, status);
}
