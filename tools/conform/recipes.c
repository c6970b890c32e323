/* Building cases from the recipes of corpus/README.md. The recipes alone give the verdicts. */
#include "cases.h"

#include "../cli/folders.h"
#include "../cli/input.h"
#include "../report/hints.h"

#include <pgoref/support/model_edit.h>
#include <pgoref/support/names.h>
#include <pgoref/support/number.h>
#include <pgoref/support/report.h>

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const option_spec option_corpus = {
    "corpus", "DIR", "the folder with recipes/ and recorded/, instead of pgoref's own", 0};

enum { LARGEST_MODEL = 256 };

typedef struct {
    uint64_t given;
    _Alignas(uint64_t) uint8_t profile[LARGEST_MODEL];
    pgoref_bytes id, shows, text, recorded, from, rule, at;
    bytes_list grow, edits, dialects, merge;
    bool reseal;
} recipe;

enum { GIVEN_PROFILE = 1 };

typedef LIST_OF(recipe) recipe_list;

#define MODEL_OWNER recipe
static const model_member recipe_members[] = {
    {BYTES_LITERAL("profile"), offsetof(recipe, profile), NULL, MODEL_OPTIONAL}, /* see below */
    MODEL_MEMBER(id, model_bytes, REQUIRED),
    MODEL_MEMBER(shows, model_bytes, REQUIRED),
    MODEL_MEMBER(text, model_bytes, OPTIONAL),
    MODEL_MEMBER(recorded, model_bytes, OPTIONAL),
    MODEL_MEMBER(from, model_bytes, OPTIONAL),
    MODEL_LIST_MEMBER(grow, model_texts, OPTIONAL),
    MODEL_LIST_MEMBER(edits, model_texts, OPTIONAL),
    MODEL_MEMBER(reseal, model_bool, OPTIONAL),
    MODEL_LIST_MEMBER(dialects, model_texts, OPTIONAL),
    MODEL_MEMBER(rule, model_bytes, OPTIONAL),
    MODEL_MEMBER(at, model_bytes, OPTIONAL),
    MODEL_LIST_MEMBER(merge, model_texts, OPTIONAL),
};
static DESCRIBE_OBJECT(any_recipe_type, recipe_members, MODEL_INDENTED, .notes_keys = true);
#undef MODEL_OWNER

typedef struct {
    const char *corpus;
    const pgoref_format *format;
    arena *memory;
    names ids;
    pgoref_buffer cases; /* pointers, by the number of the ID */
    pgoref_input input;  /* its name is "FILE: ID", for errors */
} builder;

static const char *text_at(bytes_list texts, size_t i)
{
    return (const char *)texts.items[i].data;
}

static pgoref_status refuse(const builder *b, const char *key, const char *found,
                            const char *expected)
{
    return report(&b->input, (pgoref_error){.path = key}, "is \"%s\", must be %s", found, expected);
}

static pgoref_status find_case(const builder *b, const char *key, const char *id,
                               const test_case **found)
{
    const uint32_t number = names_find(&b->ids, bytes_of(id));
    *found = number < BUFFER_COUNT(&b->cases, test_case *)
                 ? BUFFER_ITEMS(&b->cases, test_case *)[number]
                 : NULL;
    return *found ? PGOREF_OK : refuse(b, key, id, "the ID of an earlier case");
}

/* ---- The verdict ---- */

static pgoref_status take_verdict(const builder *b, const recipe *r, test_case *made)
{
    unsigned dialects = 0;
    for (size_t i = 0; i < r->dialects.count; i++) {
        unsigned dialect = 0;
        if (pgoref_format_with_dialect(text_at(r->dialects, i), &dialect) != b->format) {
            return refuse(b, "dialects", text_at(r->dialects, i), "one of the format's");
        }
        dialects |= 1U << dialect;
    }
    made->rule = r->rule.data ? pgoref_rule_named((const char *)r->rule.data) : NULL;
    if (r->rule.data && !(made->rule && bytes_start_with(r->rule, rule_prefix(b->format)))) {
        return refuse(b, "rule", (const char *)r->rule.data,
                      "one of the format's in `pgoref rules --all`");
    }
    for (unsigned d = 0; pgoref_format_dialect(b->format, d); d++) {
        const bool is_broken = made->rule && pgoref_rule_applies(made->rule, d);
        *(is_broken ? &made->invalid_in : &made->valid_in) |=
            (dialects == 0 || (dialects >> d & 1)) ? 1U << d : 0;
    }
    return PGOREF_OK;
}

static pgoref_status take_place(const builder *b, const recipe *r, test_case *made)
{
    if (!r->at.data) {
        return PGOREF_OK;
    }
    if (pgoref_format_is_text(b->format)) {
        pgoref_bytes column = r->at;
        const pgoref_bytes line = bytes_take_until(&column, ':');
        return parse_digits(line, 10, &made->line) == NUMBER_OK &&
                       parse_digits(column, 10, &made->column) == NUMBER_OK
                   ? PGOREF_OK
                   : refuse(b, "at", (const char *)r->at.data, "LINE:COLUMN");
    }
    size_t offset = 0;
    const pgoref_status status = pgoref_find_place(&b->input, r->at, &offset);
    made->offset = offset;
    return status;
}

static pgoref_status take_inputs(const builder *b, const recipe *r, test_case *made)
{
    const test_case **inputs = ARENA_NEW(b->memory, const test_case *, r->merge.count);
    pgoref_status status = inputs ? PGOREF_OK : PGOREF_NO_MEMORY;
    for (size_t i = 0; status == PGOREF_OK && i < r->merge.count; i++) {
        status = find_case(b, "merge", text_at(r->merge, i), &inputs[i]);
    }
    made->inputs = inputs;
    made->input_count = r->merge.count;
    return status;
}

/* ---- The file ---- */

static pgoref_status load(const builder *b, const char *path, pgoref_bytes *bytes)
{
    return read_file_into(path, b->memory, bytes) == EXIT_OK ? PGOREF_OK : PGOREF_UNSUPPORTED;
}

static pgoref_status take_recorded(const builder *b, const recipe *r, test_case *made)
{
    const char *path =
        (const char *)arena_format(b->memory, "%s/recorded/%s", b->corpus, r->recorded.data).data;
    const pgoref_status status = load(b, path, &made->file);
    pgoref_input json = {.name = (const char *)arena_format(b->memory, "%s.json", path).data,
                         .reporter = b->input.reporter};
    if (status != PGOREF_OK || made->model || access(json.name, F_OK) != 0) {
        return status;
    }
    void *model = arena_allocate(b->memory, 1, pgoref_content_type(b->format)->size);
    made->model = model;
    const pgoref_status loaded = load(b, json.name, &json.bytes);
    if (loaded != PGOREF_OK) {
        return loaded;
    }
    return json_read(&json, pgoref_content_type(b->format), b->memory, model);
}

static pgoref_status grow(const builder *b, const recipe *r, test_case *made)
{
    const model_type *type = pgoref_content_type(b->format);
    void *model = model_new(type, b->memory);
    if (!model) {
        return PGOREF_NO_MEMORY;
    }
    made->model = made->model ? memcpy(model, made->model, type->size) : model;
    for (size_t i = 0; i < r->grow.count; i++) {
        pgoref_bytes number = bytes_of(text_at(r->grow, i));
        const model_place place = model_find_for_edit((model_place){type, model},
                                                      bytes_take_until(&number, '='), b->memory);
        uint64_t count = 0;
        if (!place.value || parse_integer(number, 0, PGOREF_INPUT_LIMIT, &count) != NUMBER_OK ||
            !model_grow(place, (size_t)count, b->memory)) {
            return b->memory->status != PGOREF_OK
                       ? b->memory->status
                       : refuse(b, "grow", text_at(r->grow, i),
                                "PATH=N, for a shorter string or list, and no empty list");
        }
    }
    return PGOREF_OK;
}

/* A refusal is no failure: the format leaves the bytes that it refused. */
static pgoref_status write_content(const builder *b, test_case *made)
{
    first_error refusal = {0};
    pgoref_input target = b->input;
    target.reporter = keep_first_error_with_hint(&refusal);
    pgoref_buffer file = {0};
    pgoref_status status = pgoref_write_content_as_given(&target, made->model, &file);
    if (status == PGOREF_INVALID && file.size == 0) {
        complain("%s", buffer_string(&refusal.line));
    } else if (status == PGOREF_INVALID) {
        status = PGOREF_OK;
    }
    pgoref_buffer_free(&refusal.line);
    made->file = arena_keep(b->memory, &file);
    return status;
}

static pgoref_status make_file(const builder *b, const recipe *r, test_case *made)
{
    const test_case *base = NULL;
    pgoref_status status =
        r->from.data ? find_case(b, "from", (const char *)r->from.data, &base) : PGOREF_OK;
    made->file = r->text.data ? r->text : base ? base->file : made->file;
    made->model = r->given & GIVEN_PROFILE ? r->profile : base ? base->model : NULL;
    if (status == PGOREF_OK && r->recorded.data) {
        status = take_recorded(b, r, made);
    }
    if (status == PGOREF_OK && r->grow.count > 0) {
        status = grow(b, r, made);
    }
    const bool has_new_content = (r->given & GIVEN_PROFILE) && !r->text.data && !r->recorded.data;
    return status == PGOREF_OK && (has_new_content || r->grow.count > 0) ? write_content(b, made)
                                                                         : status;
}

static pgoref_status make_edits(const builder *b, const recipe *r, test_case *made)
{
    const char **edits = ARENA_NEW(b->memory, const char *, r->edits.count);
    for (size_t i = 0; edits && i < r->edits.count; i++) {
        edits[i] = text_at(r->edits, i);
    }
    pgoref_buffer file = {0};
    const pgoref_status status =
        edits ? pgoref_patch(&b->input, edits, r->edits.count, r->reseal, &file) : PGOREF_NO_MEMORY;
    made->file = arena_keep(b->memory, &file);
    return status;
}

/* ---- Cases ---- */

/* A valid case needs something to compare with, and that must itself be valid. */
static pgoref_status require_content(const builder *b, const test_case *made)
{
    if (!made->model) {
        return made->input_count > 0 && made->file.data
                   ? PGOREF_OK
                   : report(
                         &b->input, (pgoref_error){0},
                         "is valid in a dialect, so must have a \"profile\", or else \"dialects\"");
    }
    pgoref_buffer file = {0};
    const pgoref_status status = pgoref_write_content_as_given(&b->input, made->model, &file);
    pgoref_buffer_free(&file);
    return status;
}

static pgoref_status build_case(builder *b, const recipe *r, test_case *made)
{
    *made = (test_case){.format = b->format,
                        .id = (const char *)r->id.data,
                        .shows = (const char *)r->shows.data,
                        .source = b->input.name,
                        .offset = UINT64_MAX};
    if (r->id.size == 0 ||
        strspn(made->id, "abcdefghijklmnopqrstuvwxyz0123456789-") != r->id.size ||
        names_add(&b->ids, r->id) < BUFFER_COUNT(&b->cases, test_case *)) {
        return refuse(b, "id", made->id, "new, and of lower-case letters, digits and -");
    }
    pgoref_status status = first_failure(b->ids.status, take_verdict(b, r, made));
    /* Paths are looked up in a dialect where the walk gets far. */
    b->input.dialect = made->valid_in ? (unsigned)__builtin_ctz(made->valid_in) : 0;
    if (status == PGOREF_OK) {
        status = take_inputs(b, r, made);
    }
    if (status == PGOREF_OK) {
        status = make_file(b, r, made);
    }
    b->input.bytes = made->file;
    if (status == PGOREF_OK) {
        status = take_place(b, r, made);
    }
    status = status != PGOREF_OK || r->edits.count == 0 ? status : make_edits(b, r, made);
    b->input.bytes = (pgoref_bytes){0};
    status = status != PGOREF_OK || !made->valid_in ? status : require_content(b, made);
    return first_failure(b->memory->status, status);
}

/* The type of a recipe's profile is that of the format, so these types are made at run time. */
static pgoref_status read_recipes(builder *b, const char *path, recipe_list *recipes)
{
    assert(pgoref_content_type(b->format)->size <= LARGEST_MODEL);
    recipe usual = {.reseal = true};
    model_set_default(pgoref_content_type(b->format), usual.profile);
    model_member members[COUNT_OF(recipe_members)];
    memcpy(members, recipe_members, sizeof members);
    members[0].type = pgoref_content_type(b->format);
    model_type recipe_type = any_recipe_type;
    recipe_type.members = members;
    recipe_type.fallback = &usual;
    const model_type list_type = {
        .kind = MODEL_LIST, .size = sizeof *recipes, .element = &recipe_type};
    const model_member cases = {BYTES_LITERAL("cases"), 0, &list_type, MODEL_REQUIRED};
    const model_type file_type = {
        .kind = MODEL_OBJECT, .size = sizeof *recipes, .members = &cases, .member_count = 1};

    pgoref_input json = {.name = path, .reporter = b->input.reporter};
    const pgoref_status status = load(b, path, &json.bytes);
    if (status != PGOREF_OK) {
        return status;
    }
    return json_read(&json, &file_type, b->memory, recipes);
}

static int build_file(void *context, const char *path, bool is_in_folder)
{
    builder *b = context;
    recipe_list recipes = {0};
    const bool is_recipe = is_in_folder && bytes_end_with(bytes_of(path), bytes_of(".json"));
    pgoref_status status = is_recipe ? read_recipes(b, path, &recipes) : PGOREF_OK;
    for (size_t i = 0; status == PGOREF_OK && i < recipes.count; i++) {
        const recipe *r = &recipes.items[i];
        test_case *made = ARENA_NEW(b->memory, test_case, 1);
        b->input.name = (const char *)arena_format(b->memory, "%s: %s", path, r->id.data).data;
        status = made ? build_case(b, r, made) : PGOREF_NO_MEMORY;
        buffer_append(&b->cases, &made, sizeof(test_case *));
        status = first_failure(status, b->cases.status);
    }
    /* A bad recipe is no finding about the program under test. */
    return exit_code(status) == EXIT_OK ? EXIT_OK : EXIT_ERROR;
}

int build_cases(const char *corpus, const pgoref_format *format, arena *memory,
                pgoref_buffer *cases)
{
    builder b = {corpus, format, memory,
                 .input = {.format = format, .reporter.report = print_error}};
    const pgoref_bytes folder =
        arena_format(memory, "%s/recipes/%s", corpus, pgoref_format_name(format));
    const int code = visit_files((const char *)folder.data, build_file, &b);
    names_free(&b.ids);
    const pgoref_status status = first_failure(buffer_move(cases, &b.cases), memory->status);
    if (code != EXIT_OK) {
        return code;
    }
    return exit_code(status);
}

const char *find_corpus(const arguments *args)
{
    /* From the program's folder: installed, in build/, and in a folder of build/. */
    static const char *const places[] = {"/../share/pgoref/corpus", "/../corpus", "/../../corpus"};
    const char *given = option_value(args, &option_corpus);
    char self[PATH_MAX] = {0};
    char path[PATH_MAX + 64];
    if (!given && readlink("/proc/self/exe", self, sizeof self - 1) > 0) {
        *strrchr(self, '/') = 0;
    }
    for (size_t i = 0; i < (given ? 1 : COUNT_OF(places)); i++) {
        snprintf(path, sizeof path, "%s%s/recipes", given ? given : self, given ? "" : places[i]);
        char real[PATH_MAX];
        if (realpath(path, real)) {
            *strrchr(path, '/') = 0;
            return given ? given
                         : (const char *)arena_copy(args->memory,
                                                    bytes_of(realpath(path, real) ? real : path))
                               .data;
        }
    }
    complain("%s has no folder recipes/; --corpus takes the recipes' folder, not an export",
             given ? given : "this installation");
    return NULL;
}
