/* Building cases from the recipes of corpus/README.md. The recipes alone give the verdicts. */
#include "cases.h"

#include "../cli/folders.h"
#include "../cli/input.h"
#include "../report/hints.h"
#include "recipe.h"

#include <pgoref/support/model_edit.h>
#include <pgoref/support/names.h>
#include <pgoref/support/number.h>
#include <pgoref/support/report.h>

#include <unistd.h>

typedef struct builder {
    const char *corpus;
    const pgoref_format *format;
    arena *memory;
    names ids;
    pgoref_buffer cases;       /* pointers, by the number of the ID */
    pgoref_input input;        /* its name is "FILE: ID", for errors */
    const char *path, *family; /* of the recipe that is being built */
    bool is_built_in;
    struct builder *built_in; /* pgoref's own cases, once a recipe starts from one */
} builder;

static int build_all(builder *b);

static const char *text_at(bytes_list texts, size_t i)
{
    return (const char *)texts.items[i].data;
}

static pgoref_status refuse(const builder *b, const char *key, const char *found,
                            const char *expected)
{
    return report(&b->input, (pgoref_error){.path = key}, "is \"%s\", must be %s", found, expected);
}

/* NULL if there is none yet. */
static const test_case *case_named(const builder *b, const char *id)
{
    const uint32_t number = names_find(&b->ids, bytes_of(id));
    if (number >= BUFFER_COUNT(&b->cases, test_case *)) {
        return NULL;
    }
    return BUFFER_ITEMS(&b->cases, test_case *)[number];
}

static pgoref_status load_built_in_cases(builder *b)
{
    const char *corpus = built_in_corpus(b->memory);
    if (b->is_built_in || b->built_in || !corpus) {
        return PGOREF_OK;
    }
    b->built_in = ARENA_NEW(b->memory, builder, 1);
    if (!b->built_in) {
        return PGOREF_NO_MEMORY;
    }
    *b->built_in = (builder){corpus, b->format, b->memory, .is_built_in = true};
    return build_all(b->built_in) == EXIT_OK ? PGOREF_OK : PGOREF_UNSUPPORTED;
}

/* Finds the case that a recipe starts from: an earlier one, or else one of pgoref's own. */
static pgoref_status find_base(builder *b, const recipe *r, const test_case **base)
{
    const char *id = r->from.data ? (const char *)r->from.data : "";
    *base = case_named(b, id);
    if (*base) {
        return PGOREF_OK;
    }
    const pgoref_status status = load_built_in_cases(b);
    if (status != PGOREF_OK) {
        return status;
    }
    *base = b->built_in ? case_named(b->built_in, id) : NULL;
    return *base ? PGOREF_OK
                 : refuse(b, "from", id, "the ID of an earlier case, or of a built-in one");
}

/* ---- The verdict ---- */

static pgoref_status set_verdict(const builder *b, const recipe *r, test_case *test)
{
    unsigned dialects = 0;
    for (size_t i = 0; i < r->dialects.count; i++) {
        unsigned dialect = 0;
        if (pgoref_format_with_dialect(text_at(r->dialects, i), &dialect) != b->format) {
            return refuse(b, "dialects", text_at(r->dialects, i), "one of the format's");
        }
        dialects |= 1U << dialect;
    }
    test->rule = r->rule.size > 0 ? pgoref_rule_named((const char *)r->rule.data) : NULL;
    const bool is_json_rule = r->source.data && bytes_start_with(r->rule, rule_prefix(NULL));
    const bool is_own_rule = bytes_start_with(r->rule, rule_prefix(b->format));
    if (r->rule.data && (r->rule.size > 0 || !b->family) &&
        !(test->rule && (is_own_rule || is_json_rule))) {
        return refuse(b, "rule", (const char *)r->rule.data,
                      "one of the format's in `pgoref rules --all`");
    }
    for (unsigned d = 0; pgoref_format_dialect(b->format, d); d++) {
        const bool is_listed = dialects == 0 || (dialects >> d & 1);
        if (!is_listed) {
            continue;
        }
        if (test->rule && pgoref_rule_applies(test->rule, d)) {
            test->invalid_in |= 1U << d;
        } else {
            test->valid_in |= 1U << d;
        }
    }
    return PGOREF_OK;
}

static pgoref_status set_fault_place(const builder *b, const recipe *r, test_case *test)
{
    if (!r->at.data || (b->family && (r->at.size == 0 || !test->rule))) {
        return PGOREF_OK;
    }
    if (pgoref_format_is_text(b->format)) {
        pgoref_bytes column = r->at;
        const pgoref_bytes line = bytes_take_until(&column, ':');
        if (parse_digits(line, 10, &test->line) != NUMBER_OK ||
            parse_digits(column, 10, &test->column) != NUMBER_OK) {
            return refuse(b, "at", (const char *)r->at.data, "LINE:COLUMN");
        }
        return PGOREF_OK;
    }
    size_t offset = 0;
    const pgoref_status status = pgoref_find_place(&b->input, r->at, &offset);
    test->offset = offset;
    return status;
}

static pgoref_status set_merge_inputs(const builder *b, const recipe *r, test_case *test)
{
    const test_case **inputs = ARENA_NEW(b->memory, const test_case *, r->merge.count);
    if (!inputs) {
        return PGOREF_NO_MEMORY;
    }
    for (size_t i = 0; i < r->merge.count; i++) {
        inputs[i] = case_named(b, text_at(r->merge, i));
        if (!inputs[i] || inputs[i]->source.data || !inputs[i]->file.data) {
            return refuse(b, "merge", text_at(r->merge, i),
                          "the ID of an earlier case for readers");
        }
        if (!test->family) {
            test->family = inputs[i]->family; /* it is exported only when its inputs are */
        }
    }
    test->inputs = inputs;
    test->input_count = r->merge.count;
    return PGOREF_OK;
}

/* ---- The file ---- */

static pgoref_status load(const builder *b, const char *path, pgoref_bytes *bytes)
{
    return read_file_into(path, b->memory, bytes) == EXIT_OK ? PGOREF_OK : PGOREF_UNSUPPORTED;
}

static pgoref_status load_recorded(const builder *b, const recipe *r, test_case *test)
{
    const char *path =
        (const char *)arena_format(b->memory, "%s/recorded/%s", b->corpus, r->recorded.data).data;
    const pgoref_status status = load(b, path, &test->file);
    pgoref_input json = {.name = (const char *)arena_format(b->memory, "%s.json", path).data,
                         .reporter = b->input.reporter};
    if (status != PGOREF_OK || test->model || access(json.name, F_OK) != 0) {
        return status;
    }
    void *model = arena_allocate(b->memory, 1, pgoref_content_type(b->format)->size);
    test->model = model;
    const pgoref_status loaded = load(b, json.name, &json.bytes);
    if (loaded != PGOREF_OK) {
        return loaded;
    }
    return json_read(&json, pgoref_content_type(b->format), b->memory, model);
}

/* `step` is PATH=N. */
static pgoref_status grow(const builder *b, model_place root, const char *step)
{
    pgoref_bytes number = bytes_of(step);
    const model_place place = model_find_for_edit(root, bytes_take_until(&number, '='), b->memory);
    uint64_t count = 0;
    if (place.value && parse_integer(number, 0, PGOREF_INPUT_LIMIT, &count) == NUMBER_OK &&
        model_grow(place, (size_t)count, b->memory)) {
        return PGOREF_OK;
    }
    if (b->memory->status != PGOREF_OK) {
        return b->memory->status;
    }
    return refuse(b, "grow", step, "PATH=N, for a shorter string or list, and no empty list");
}

/* `step` is PATH=JSON. */
static pgoref_status set_value(const builder *b, model_place root, const char *step)
{
    pgoref_bytes value = bytes_of(step);
    const model_place place = model_find_for_edit(root, bytes_take_until(&value, '='), b->memory);
    /* A JSON document is an object or an array, so the value is read as a list of one. */
    pgoref_input json = b->input;
    json.bytes = expand_runs(arena_format(b->memory, "[%s]", (const char *)value.data), b->memory);
    if (b->memory->status != PGOREF_OK) {
        return b->memory->status;
    }
    model_list one = {0};
    if (place.value) {
        const model_type list = {.kind = MODEL_LIST, .size = sizeof one, .element = place.type};
        const pgoref_status status = json_read(&json, &list, b->memory, &one);
        if (status != PGOREF_OK) {
            return status;
        }
    }
    if (one.count != 1) {
        return refuse(b, "set", step, "PATH=JSON, for a path that the content has");
    }
    memcpy(place.value, one.items, place.type->size);
    return PGOREF_OK;
}

static pgoref_status change_content(const builder *b, const recipe *r, test_case *test)
{
    const model_type *type = pgoref_content_type(b->format);
    const model_place root = {type, model_new(type, b->memory)};
    if (!root.value) {
        return PGOREF_NO_MEMORY;
    }
    if (test->model) {
        memcpy(root.value, test->model, type->size);
    }
    test->model = root.value;
    pgoref_status status = PGOREF_OK;
    for (size_t i = 0; status == PGOREF_OK && i < r->grow.count; i++) {
        status = grow(b, root, text_at(r->grow, i));
    }
    for (size_t i = 0; status == PGOREF_OK && i < r->set.count; i++) {
        status = set_value(b, root, text_at(r->set, i));
    }
    return status;
}

/* Invalid content is not an error here, if the writer still gives bytes for it. */
static pgoref_status write_content(const builder *b, test_case *test)
{
    first_error refusal = {0};
    pgoref_input target = b->input;
    target.reporter = keep_first_error_with_hint(&refusal);
    pgoref_buffer file = {0};
    pgoref_status status = pgoref_write_content_as_given(&target, test->model, &file);
    if (status == PGOREF_INVALID && file.size == 0) {
        tool_error("%s", buffer_string(&refusal.line));
    } else if (status == PGOREF_INVALID) {
        status = PGOREF_OK;
    }
    pgoref_buffer_free(&refusal.line);
    test->file = arena_keep(b->memory, &file);
    return status;
}

static bool changes_content(const recipe *r)
{
    return r->grow.count > 0 || r->set.count > 0;
}

static bool is_written_from_content(const recipe *r)
{
    return changes_content(r) || (has_profile(r) && !r->text.data && !r->recorded.data);
}

static pgoref_status make_file(builder *b, const recipe *r, test_case *test)
{
    if (r->from.data) {
        const test_case *base = NULL;
        const pgoref_status status = find_base(b, r, &base);
        if (!base) {
            return status;
        }
        test->file = base->file;
        test->model = base->model;
    }
    if (r->text.data) {
        test->file = r->text;
    }
    if (has_profile(r)) {
        test->model = arena_copy(b->memory, (pgoref_bytes){r->profile, sizeof r->profile}).data;
    }
    pgoref_status status = b->memory->status;
    if (status == PGOREF_OK && r->recorded.data) {
        status = load_recorded(b, r, test);
    }
    if (status == PGOREF_OK && changes_content(r)) {
        status = change_content(b, r, test);
    }
    if (status == PGOREF_OK && is_written_from_content(r)) {
        status = write_content(b, test);
    }
    return status;
}

static pgoref_status make_edits(const builder *b, const recipe *r, test_case *test)
{
    const char **edits = ARENA_NEW(b->memory, const char *, r->edits.count);
    if (!edits) {
        return PGOREF_NO_MEMORY;
    }
    for (size_t i = 0; i < r->edits.count; i++) {
        edits[i] = text_at(r->edits, i);
    }
    pgoref_buffer file = {0};
    const pgoref_status status = pgoref_patch(&b->input, edits, r->edits.count, r->reseal, &file);
    test->file = arena_keep(b->memory, &file);
    return status;
}

/* ---- Cases ---- */

/* Paths are looked up in a dialect where the file is valid, so that the walk reaches them. */
static unsigned dialect_for_paths(const test_case *test)
{
    return test->valid_in ? (unsigned)__builtin_ctz(test->valid_in) : 0;
}

/* A valid case needs an expected result: valid content, or the output of a merge. */
static pgoref_status require_content(const builder *b, const test_case *test)
{
    if (!test->model) {
        if (test->input_count > 0 && test->file.data) {
            return PGOREF_OK;
        }
        return report(&b->input, (pgoref_error){0},
                      "is valid in a dialect, so must have a \"profile\", or else \"dialects\"");
    }
    pgoref_buffer file = {0};
    const pgoref_status status = pgoref_write_content_as_given(&b->input, test->model, &file);
    pgoref_buffer_free(&file);
    return status;
}

static pgoref_status choose_for_writers(const builder *b, const recipe *r, test_case *test)
{
    if (r->source.data) {
        test->source = expand_runs(r->source, b->memory);
    } else if (r->writer && !test->model) {
        return refuse(b, "writer", "true", "false for a case without content");
    }
    if (r->source.data || r->writer) {
        test->writer_in = test->valid_in | test->invalid_in;
    } else if (is_written_from_content(r) && r->edits.count == 0 && r->merge.count == 0) {
        test->writer_in = test->valid_in;
    }
    return PGOREF_OK;
}

static pgoref_status build_case(builder *b, const recipe *r, test_case *test)
{
    *test = (test_case){.format = b->format,
                        .id = (const char *)r->id.data,
                        .shows = (const char *)r->shows.data,
                        .recipe = b->input.name,
                        .family = b->family,
                        .offset = UINT64_MAX};
    if (r->id.size == 0 ||
        strspn(test->id, "abcdefghijklmnopqrstuvwxyz0123456789-") != r->id.size ||
        names_add(&b->ids, r->id) < BUFFER_COUNT(&b->cases, test_case *)) {
        return refuse(b, "id", test->id, "new, and of lower-case letters, digits and -");
    }
    pgoref_status status = first_failure(b->ids.status, set_verdict(b, r, test));
    b->input.dialect = dialect_for_paths(test);
    if (status == PGOREF_OK) {
        status = set_merge_inputs(b, r, test);
    }
    if (status == PGOREF_OK) {
        status = make_file(b, r, test);
    }
    b->input.bytes = test->file;
    if (status == PGOREF_OK) {
        status = set_fault_place(b, r, test);
    }
    if (status == PGOREF_OK && r->edits.count > 0) {
        status = make_edits(b, r, test);
    }
    b->input.bytes = (pgoref_bytes){0};
    if (status == PGOREF_OK && test->valid_in) {
        status = require_content(b, test);
    }
    if (status == PGOREF_OK) {
        status = choose_for_writers(b, r, test);
    }
    return first_failure(b->memory->status, status);
}

/* ---- Recipes ---- */

static void name_recipe(builder *b, const recipe *r)
{
    b->input.name = (const char *)arena_format(b->memory, "%s: %s", b->path, r->id.data).data;
}

static pgoref_status add_case(builder *b, const recipe *r)
{
    test_case *test = ARENA_NEW(b->memory, test_case, 1);
    name_recipe(b, r);
    if (b->memory->status != PGOREF_OK) {
        return b->memory->status;
    }
    const pgoref_status status = build_case(b, r, test);
    buffer_append(&b->cases, &test, sizeof(test_case *));
    return first_failure(status, b->cases.status);
}

/* Each of a recipe's `inputs` becomes a case of its own, and is then merged like any other. */
static pgoref_status add_with_inputs(void *context, const recipe *r)
{
    builder *b = context;
    const size_t content_size = pgoref_content_type(b->format)->size;
    const size_t count = r->merge.count + r->inputs.count;
    pgoref_bytes *ids = ARENA_NEW(b->memory, pgoref_bytes, count);
    if (!ids) {
        return PGOREF_NO_MEMORY;
    }
    for (size_t i = 0; i < r->merge.count; i++) {
        ids[i] = r->merge.items[i];
    }
    for (size_t i = 0; i < r->inputs.count; i++) {
        recipe input = {.id = arena_format(b->memory, "%s-input-%zu", r->id.data, i + 1),
                        .shows = bytes_of("An input of a merge."),
                        .dialects = r->dialects};
        set_profile(&input, model_at(r->inputs.items, i * content_size), content_size);
        ids[r->merge.count + i] = input.id;
        const pgoref_status status = add_case(b, &input);
        if (status != PGOREF_OK) {
            return status;
        }
    }
    recipe whole = *r;
    whole.merge = (bytes_list){ids, count};
    return add_case(b, &whole);
}

static pgoref_status find_base_file(void *context, const recipe *r, pgoref_input *file)
{
    builder *b = context;
    const test_case *base = NULL;
    name_recipe(b, r);
    const pgoref_status status = find_base(b, r, &base);
    if (base) {
        *file = (pgoref_input){
            .bytes = base->file, .format = b->format, .dialect = dialect_for_paths(base)};
    }
    return status;
}

static pgoref_status add_recipe(builder *b, const recipe *r)
{
    if (!is_family(r)) {
        b->family = NULL;
        return add_with_inputs(b, r);
    }
    b->family = (const char *)r->id.data;
    return expand_family(&(family_builder){find_base_file, add_with_inputs, b, b->memory}, r);
}

static int build_file(void *context, const char *path, bool is_in_folder)
{
    builder *b = context;
    if (!is_in_folder || !bytes_end_with(bytes_of(path), bytes_of(".json"))) {
        return EXIT_OK;
    }
    pgoref_input json = {.name = path, .format = b->format, .reporter = b->input.reporter};
    recipe_list recipes = {0};
    pgoref_status status = load(b, path, &json.bytes);
    if (status == PGOREF_OK) {
        status = read_recipes(&json, b->memory, &recipes);
    }
    b->path = path;
    for (size_t i = 0; status == PGOREF_OK && i < recipes.count; i++) {
        status = add_recipe(b, &recipes.items[i]);
    }
    /* A bad recipe is an error of the suite, not a finding about the program under test. */
    return exit_code(status) == EXIT_OK ? EXIT_OK : EXIT_ERROR;
}

static int build_all(builder *b)
{
    b->input = (pgoref_input){.format = b->format, .reporter.report = print_error};
    const pgoref_bytes folder =
        arena_format(b->memory, "%s/recipes/%s", b->corpus, pgoref_format_name(b->format));
    return visit_files((const char *)folder.data, build_file, b);
}

int build_cases(const char *corpus, const pgoref_format *format, arena *memory,
                pgoref_buffer *cases)
{
    const char *built_in = built_in_corpus(memory);
    builder b = {.corpus = corpus, .format = format, .memory = memory};
    b.is_built_in =
        built_in && is_same_file(identify_file(corpus, -1), identify_file(built_in, -1));
    const int code = build_all(&b);
    names_free(&b.ids);
    if (b.built_in) {
        names_free(&b.built_in->ids);
        pgoref_buffer_free(&b.built_in->cases);
    }
    const pgoref_status status = first_failure(buffer_move(cases, &b.cases), memory->status);
    if (code != EXIT_OK) {
        return code;
    }
    return exit_code(status);
}
