/* Building cases from the recipes of corpus/README.md. The recipes alone give the verdicts.
 * Every recipe becomes a case with an ID and a verdict. Its file is made only if it is wanted. */
#include "cases.h"

#include "../cli/folders.h"
#include "../cli/input.h"
#include "case_file.h"

#include <pgoref/support/names.h>

typedef struct planned_case {
    test_case test;
    const char *corpus;
    recipe recipe;
    struct planned_case *base;
    struct planned_case **inputs;
    bool has_file;
} planned_case;

typedef struct builder {
    const char *corpus;
    const pgoref_format *format;
    arena *memory;
    names ids;
    pgoref_buffer cases;       /* of planned_case *, by the number of the ID */
    pgoref_input input;        /* its name is "FILE: ID", for errors */
    const char *path, *family; /* of the recipe that is being read */
    bool is_built_in;
    struct builder *built_in; /* pgoref's own cases, once a recipe starts from one */
} builder;

static int plan_all(builder *b);

/* ---- Earlier cases ---- */

/* NULL if there is none yet. */
static planned_case *case_named(const builder *b, const char *id)
{
    const uint32_t number = names_find(&b->ids, bytes_of(id));
    if (number >= BUFFER_COUNT(&b->cases, planned_case *)) {
        return NULL;
    }
    return BUFFER_ITEMS(&b->cases, planned_case *)[number];
}

static pgoref_status plan_built_in_cases(builder *b)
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
    return plan_all(b->built_in) == EXIT_OK ? PGOREF_OK : PGOREF_UNSUPPORTED;
}

/* Finds the case that a recipe starts from: an earlier one, or else one of pgoref's own. */
static pgoref_status find_base(builder *b, const recipe *r, planned_case **base)
{
    const char *id = r->from.data ? (const char *)r->from.data : "";
    *base = case_named(b, id);
    if (*base) {
        return PGOREF_OK;
    }
    const pgoref_status status = plan_built_in_cases(b);
    if (status != PGOREF_OK) {
        return status;
    }
    *base = b->built_in ? case_named(b->built_in, id) : NULL;
    if (!*base) {
        return refuse_recipe(&b->input, "from", id,
                             "the ID of an earlier case, or of a built-in one");
    }
    return PGOREF_OK;
}

/* Makes the files of the case and of all that it depends on, unless it has them. */
static pgoref_status make_files(planned_case *c, arena *memory)
{
    if (c->has_file) {
        return PGOREF_OK;
    }
    pgoref_status status = c->base ? make_files(c->base, memory) : PGOREF_OK;
    for (size_t i = 0; status == PGOREF_OK && i < c->test.input_count; i++) {
        status = make_files(c->inputs[i], memory);
    }
    if (status == PGOREF_OK) {
        status = make_case_file(c->corpus, &c->recipe, c->base ? &c->base->test : NULL, memory,
                                &c->test);
    }
    c->has_file = status == PGOREF_OK;
    return status;
}

/* ---- The verdict ---- */

static pgoref_status set_verdict(const builder *b, const recipe *r, test_case *test)
{
    unsigned dialects = 0;
    for (size_t i = 0; i < r->dialects.count; i++) {
        unsigned dialect = 0;
        if (pgoref_format_with_dialect(text_at(r->dialects, i), &dialect) != b->format) {
            return refuse_recipe(&b->input, "dialects", text_at(r->dialects, i),
                                 "one of the format's");
        }
        dialects |= 1U << dialect;
    }
    test->rule = r->rule.size > 0 ? pgoref_rule_named((const char *)r->rule.data) : NULL;
    const bool is_json_rule = r->source.data && bytes_start_with(r->rule, rule_prefix(NULL));
    const bool is_own_rule = bytes_start_with(r->rule, rule_prefix(b->format));
    if (r->rule.data && (r->rule.size > 0 || !b->family) &&
        !(test->rule && (is_own_rule || is_json_rule))) {
        return refuse_recipe(&b->input, "rule", (const char *)r->rule.data,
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

/* ---- Cases ---- */

static pgoref_status set_merge_inputs(const builder *b, planned_case *c)
{
    const bytes_list ids = c->recipe.merge;
    const test_case **inputs = ARENA_NEW(b->memory, const test_case *, ids.count);
    c->inputs = ARENA_NEW(b->memory, planned_case *, ids.count);
    if (!inputs || !c->inputs) {
        return PGOREF_NO_MEMORY;
    }
    for (size_t i = 0; i < ids.count; i++) {
        c->inputs[i] = case_named(b, text_at(ids, i));
        if (!c->inputs[i] || c->inputs[i]->test.source.data) {
            return refuse_recipe(&b->input, "merge", text_at(ids, i),
                                 "the ID of an earlier case, and not of one only for writers");
        }
        inputs[i] = &c->inputs[i]->test;
        if (!c->test.family) {
            c->test.family = inputs[i]->family; /* it can be exported only with its inputs */
        }
    }
    c->test.inputs = inputs;
    c->test.input_count = ids.count;
    return PGOREF_OK;
}

static unsigned dialects_for_writers(const recipe *r, const test_case *test)
{
    if (r->source.data || r->writer) {
        return test->valid_in | test->invalid_in;
    }
    const bool is_plain = is_written_from_content(r) && r->edits.count == 0 && r->merge.count == 0;
    return is_plain ? test->valid_in : 0;
}

static pgoref_status plan(builder *b, const recipe *r, planned_case *c)
{
    *c = (planned_case){.corpus = b->corpus, .recipe = *r};
    c->test = (test_case){.format = b->format,
                          .id = (const char *)r->id.data,
                          .shows = (const char *)r->shows.data,
                          .recipe = b->input.name,
                          .family = b->family,
                          .source = r->source,
                          .offset = UINT64_MAX};
    if (r->id.size == 0 ||
        strspn(c->test.id, "abcdefghijklmnopqrstuvwxyz0123456789-") != r->id.size ||
        names_add(&b->ids, r->id) < BUFFER_COUNT(&b->cases, planned_case *)) {
        return refuse_recipe(&b->input, "id", c->test.id,
                             "new, and of lower-case letters, digits and -");
    }
    pgoref_status status = first_failure(b->ids.status, set_verdict(b, r, &c->test));
    c->test.writer_in = dialects_for_writers(r, &c->test);
    if (status == PGOREF_OK) {
        status = set_merge_inputs(b, c);
    }
    if (status == PGOREF_OK && r->from.data) {
        status = find_base(b, r, &c->base);
    }
    return status;
}

/* ---- Recipes ---- */

static void name_recipe(builder *b, const recipe *r)
{
    b->input.name = (const char *)arena_format(b->memory, "%s: %s", b->path, r->id.data).data;
}

static pgoref_status add_case(builder *b, const recipe *r)
{
    planned_case *c = ARENA_NEW(b->memory, planned_case, 1);
    name_recipe(b, r);
    if (!c || b->memory->status != PGOREF_OK) {
        return PGOREF_NO_MEMORY;
    }
    const pgoref_status status = plan(b, r, c);
    buffer_append(&b->cases, &c, sizeof(planned_case *));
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
    planned_case *base = NULL;
    name_recipe(b, r);
    const pgoref_status status = find_base(b, r, &base);
    if (!base) {
        return status;
    }
    const pgoref_status made = make_files(base, b->memory);
    *file = (pgoref_input){
        .bytes = base->test.file, .format = b->format, .dialect = dialect_for_paths(&base->test)};
    return made;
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

/* A bad recipe is an error of the suite, not a finding about the program under test. */
static int suite_exit_code(pgoref_status status)
{
    return exit_code(status) == EXIT_OK ? EXIT_OK : EXIT_ERROR;
}

static int plan_file(void *context, const char *path, bool is_in_folder)
{
    builder *b = context;
    if (!is_in_folder || !bytes_end_with(bytes_of(path), bytes_of(".json"))) {
        return EXIT_OK;
    }
    pgoref_input json = {.name = path, .format = b->format, .reporter = b->input.reporter};
    recipe_list recipes = {0};
    if (read_file_into(path, b->memory, &json.bytes) != EXIT_OK) {
        return EXIT_ERROR;
    }
    pgoref_status status = read_recipes(&json, b->memory, &recipes);
    b->path = path;
    for (size_t i = 0; status == PGOREF_OK && i < recipes.count; i++) {
        status = add_recipe(b, &recipes.items[i]);
    }
    return suite_exit_code(status);
}

static int plan_all(builder *b)
{
    b->input = (pgoref_input){.format = b->format, .reporter.report = print_error};
    const pgoref_bytes folder =
        arena_format(b->memory, "%s/recipes/%s", b->corpus, pgoref_format_name(b->format));
    return visit_files((const char *)folder.data, plan_file, b);
}

int build_cases(const char *corpus, const pgoref_format *format, case_filter wanted, arena *memory,
                pgoref_buffer *cases)
{
    const char *built_in = built_in_corpus(memory);
    builder b = {.corpus = corpus, .format = format, .memory = memory};
    b.is_built_in =
        built_in && is_same_file(identify_file(corpus, -1), identify_file(built_in, -1));
    int code = plan_all(&b);
    for (size_t i = 0; code == EXIT_OK && i < BUFFER_COUNT(&b.cases, planned_case *); i++) {
        planned_case *c = BUFFER_ITEMS(&b.cases, planned_case *)[i];
        const test_case *test = &c->test;
        if (wanted.accepts) {
            c->recipe.at = (pgoref_bytes){0}; /* finding it takes a walk of the whole file */
        }
        if (!wanted.accepts || wanted.accepts(wanted.context, test)) {
            code = suite_exit_code(make_files(c, memory));
        }
        buffer_append(cases, &test, sizeof(test_case *));
    }
    names_free(&b.ids);
    pgoref_buffer_free(&b.cases);
    if (b.built_in) {
        names_free(&b.built_in->ids);
        pgoref_buffer_free(&b.built_in->cases);
    }
    if (code != EXIT_OK) {
        return code;
    }
    return exit_code(first_failure(cases->status, memory->status));
}
