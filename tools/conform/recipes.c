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
    /* read_recipes() sets the type of this member. */
    {BYTES_LITERAL("profile"), offsetof(recipe, profile), NULL, MODEL_OPTIONAL},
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
    if (number >= BUFFER_COUNT(&b->cases, test_case *)) {
        return refuse(b, key, id, "the ID of an earlier case");
    }
    *found = BUFFER_ITEMS(&b->cases, test_case *)[number];
    return PGOREF_OK;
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
    test->rule = r->rule.data ? pgoref_rule_named((const char *)r->rule.data) : NULL;
    if (r->rule.data && !(test->rule && bytes_start_with(r->rule, rule_prefix(b->format)))) {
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
    if (!r->at.data) {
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
    pgoref_status status = inputs ? PGOREF_OK : PGOREF_NO_MEMORY;
    for (size_t i = 0; status == PGOREF_OK && i < r->merge.count; i++) {
        status = find_case(b, "merge", text_at(r->merge, i), &inputs[i]);
    }
    test->inputs = inputs;
    test->input_count = r->merge.count;
    return status;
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

static pgoref_status grow(const builder *b, const recipe *r, test_case *test)
{
    const model_type *type = pgoref_content_type(b->format);
    void *model = model_new(type, b->memory);
    if (!model) {
        return PGOREF_NO_MEMORY;
    }
    if (test->model) {
        memcpy(model, test->model, type->size);
    }
    test->model = model;
    for (size_t i = 0; i < r->grow.count; i++) {
        pgoref_bytes number = bytes_of(text_at(r->grow, i));
        const model_place place = model_find_for_edit((model_place){type, model},
                                                      bytes_take_until(&number, '='), b->memory);
        uint64_t count = 0;
        if (!place.value || parse_integer(number, 0, PGOREF_INPUT_LIMIT, &count) != NUMBER_OK ||
            !model_grow(place, (size_t)count, b->memory)) {
            if (b->memory->status != PGOREF_OK) {
                return b->memory->status;
            }
            return refuse(b, "grow", text_at(r->grow, i),
                          "PATH=N, for a shorter string or list, and no empty list");
        }
    }
    return PGOREF_OK;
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

static pgoref_status make_file(const builder *b, const recipe *r, test_case *test)
{
    if (r->from.data) {
        const test_case *base = NULL;
        const pgoref_status status = find_case(b, "from", (const char *)r->from.data, &base);
        if (!base) {
            return status;
        }
        test->file = base->file;
        test->model = base->model;
    }
    if (r->text.data) {
        test->file = r->text;
    }
    if (r->given & GIVEN_PROFILE) {
        test->model = r->profile;
    }
    if (r->recorded.data) {
        const pgoref_status status = load_recorded(b, r, test);
        if (status != PGOREF_OK) {
            return status;
        }
    }
    if (r->grow.count > 0) {
        const pgoref_status status = grow(b, r, test);
        if (status != PGOREF_OK) {
            return status;
        }
    }
    const bool has_new_content = (r->given & GIVEN_PROFILE) && !r->text.data && !r->recorded.data;
    if (has_new_content || r->grow.count > 0) {
        return write_content(b, test);
    }
    return PGOREF_OK;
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

static pgoref_status build_case(builder *b, const recipe *r, test_case *test)
{
    *test = (test_case){.format = b->format,
                        .id = (const char *)r->id.data,
                        .shows = (const char *)r->shows.data,
                        .source = b->input.name,
                        .offset = UINT64_MAX};
    if (r->id.size == 0 ||
        strspn(test->id, "abcdefghijklmnopqrstuvwxyz0123456789-") != r->id.size ||
        names_add(&b->ids, r->id) < BUFFER_COUNT(&b->cases, test_case *)) {
        return refuse(b, "id", test->id, "new, and of lower-case letters, digits and -");
    }
    pgoref_status status = first_failure(b->ids.status, set_verdict(b, r, test));
    /* Paths are looked up in a dialect where the file is valid, so that the walk reaches them. */
    b->input.dialect = test->valid_in ? (unsigned)__builtin_ctz(test->valid_in) : 0;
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
    return first_failure(b->memory->status, status);
}

/* The type of a recipe's profile is that of the format, so these types are made at run time. */
static pgoref_status read_recipes(builder *b, const char *path, recipe_list *recipes)
{
    assert(pgoref_content_type(b->format)->size <= LARGEST_MODEL);
    recipe defaults = {.reseal = true};
    model_set_default(pgoref_content_type(b->format), defaults.profile);
    model_member members[COUNT_OF(recipe_members)];
    memcpy(members, recipe_members, sizeof members);
    members[0].type = pgoref_content_type(b->format);
    model_type recipe_type = any_recipe_type;
    recipe_type.members = members;
    recipe_type.fallback = &defaults;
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
    if (!is_in_folder || !bytes_end_with(bytes_of(path), bytes_of(".json"))) {
        return EXIT_OK;
    }
    pgoref_status status = read_recipes(b, path, &recipes);
    for (size_t i = 0; status == PGOREF_OK && i < recipes.count; i++) {
        const recipe *r = &recipes.items[i];
        test_case *test = ARENA_NEW(b->memory, test_case, 1);
        b->input.name = (const char *)arena_format(b->memory, "%s: %s", path, r->id.data).data;
        if (!test) {
            return exit_code(PGOREF_NO_MEMORY);
        }
        status = build_case(b, r, test);
        buffer_append(&b->cases, &test, sizeof(test_case *));
        status = first_failure(status, b->cases.status);
    }
    /* A bad recipe is an error of the suite, not a finding about the program under test. */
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

static bool has_recipes(const char *folder)
{
    char path[PATH_MAX + 80];
    char real[PATH_MAX];
    snprintf(path, sizeof path, "%s/recipes", folder);
    return realpath(path, real) != NULL;
}

static const char *no_corpus_in(const char *place)
{
    tool_error("%s has no folder recipes/; --corpus takes the recipes' folder, not an export",
               place);
    return NULL;
}

const char *find_corpus(const arguments *args)
{
    const char *given = option_value(args, &option_corpus);
    if (given) {
        if (!has_recipes(given)) {
            return no_corpus_in(given);
        }
        return given;
    }
    char self[PATH_MAX] = {0};
    if (readlink("/proc/self/exe", self, sizeof self - 1) > 0) {
        *strrchr(self, '/') = 0;
    }
    /* The program may be installed, in build/, or in a subfolder of build/. */
    static const char *const places[] = {"/../share/pgoref/corpus", "/../corpus", "/../../corpus"};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        char path[PATH_MAX + 64];
        char real[PATH_MAX];
        snprintf(path, sizeof path, "%s%s", self, places[i]);
        if (has_recipes(path)) {
            const char *folder = realpath(path, real) ? real : path;
            return (const char *)arena_copy(args->memory, bytes_of(folder)).data;
        }
    }
    return no_corpus_in("this installation");
}
