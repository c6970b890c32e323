/* Reading a file of recipes. */
#include "recipe.h"

#include <pgoref/support/json.h>
#include <pgoref/support/report.h>

#include <assert.h>

/* These two members hold the format's content, so read_recipes() sets their types. */
enum { PROFILE_MEMBER, INPUTS_MEMBER };

typedef bytes_list model_texts_value;
static DESCRIBE_LIST(rows_type, model_texts, MODEL_INDENTED);

#define MODEL_OWNER recipe
static const model_member recipe_members[] = {
    [PROFILE_MEMBER] = {BYTES_LITERAL("profile"), offsetof(recipe, profile), NULL, MODEL_OPTIONAL},
    [INPUTS_MEMBER] = {BYTES_LITERAL("inputs"), offsetof(recipe, inputs), NULL, MODEL_OPTIONAL},
    MODEL_MEMBER(id, model_bytes, REQUIRED),
    MODEL_MEMBER(shows, model_bytes, REQUIRED),
    MODEL_MEMBER(text, model_bytes, OPTIONAL),
    MODEL_MEMBER(recorded, model_bytes, OPTIONAL),
    MODEL_MEMBER(from, model_bytes, OPTIONAL),
    MODEL_LIST_MEMBER(grow, model_texts, OPTIONAL),
    MODEL_LIST_MEMBER(set, model_texts, OPTIONAL),
    MODEL_LIST_MEMBER(edits, model_texts, OPTIONAL),
    MODEL_MEMBER(reseal, model_bool, OPTIONAL),
    MODEL_LIST_MEMBER(dialects, model_texts, OPTIONAL),
    MODEL_MEMBER(rule, model_bytes, OPTIONAL),
    MODEL_MEMBER(at, model_bytes, OPTIONAL),
    MODEL_LIST_MEMBER(merge, model_texts, OPTIONAL),
    MODEL_MEMBER(source, model_bytes, OPTIONAL),
    MODEL_MEMBER(writer, model_bool, OPTIONAL),
    MODEL_MEMBER(runs, model_bool, OPTIONAL),
    MODEL_LIST_MEMBER(each, rows_type, OPTIONAL),
    MODEL_LIST_MEMBER(fields, model_texts, OPTIONAL),
    MODEL_LIST_MEMBER(values, model_texts, OPTIONAL),
};
static DESCRIBE_OBJECT(any_recipe_type, recipe_members, MODEL_INDENTED, .notes_keys = true);
#undef MODEL_OWNER

bool has_profile(const recipe *r)
{
    return r->given_keys >> PROFILE_MEMBER & 1;
}

void set_profile(recipe *r, const void *content, size_t size)
{
    memcpy(r->profile, content, size);
    r->given_keys |= 1U << PROFILE_MEMBER;
}

bool changes_content(const recipe *r)
{
    return r->grow.count > 0 || r->set.count > 0;
}

bool is_written_from_content(const recipe *r)
{
    return !r->text.data && (changes_content(r) || (has_profile(r) && !r->recorded.data));
}

pgoref_status refuse_recipe(const pgoref_input *input, const char *key, const char *found,
                            const char *expected)
{
    return report(input, (pgoref_error){.path = key}, "is \"%s\", must be %s", found, expected);
}

static model_type list_of(const model_type *element)
{
    return (model_type){.kind = MODEL_LIST, .size = sizeof(model_list), .element = element};
}

pgoref_status read_recipes(const pgoref_input *input, arena *memory, recipe_list *recipes)
{
    const model_type *content_type = pgoref_content_type(input->format);
    assert(content_type->size <= LARGEST_CONTENT);
    recipe defaults = {.reseal = true};
    model_set_default(content_type, defaults.profile);

    const model_type inputs_type = list_of(content_type);
    model_member members[COUNT_OF(recipe_members)];
    memcpy(members, recipe_members, sizeof members);
    members[PROFILE_MEMBER].type = content_type;
    members[INPUTS_MEMBER].type = &inputs_type;
    model_type recipe_type = any_recipe_type;
    recipe_type.members = members;
    recipe_type.fallback = &defaults;

    const model_type recipes_type = list_of(&recipe_type);
    const model_member cases = {BYTES_LITERAL("cases"), 0, &recipes_type, MODEL_REQUIRED};
    const model_type file_type = {
        .kind = MODEL_OBJECT, .size = sizeof *recipes, .members = &cases, .member_count = 1};
    return json_read(input, &file_type, memory, recipes);
}
