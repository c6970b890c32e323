/* A recipe of corpus/README.md, as it stands in its file. */
#ifndef CONFORM_RECIPE_H
#define CONFORM_RECIPE_H

#include <pgoref/content.h>

enum { LARGEST_CONTENT = 256 };

/* Every string ends in NUL. One that was not given has no data. */
typedef struct recipe {
    uint64_t given_keys;
    _Alignas(uint64_t) uint8_t profile[LARGEST_CONTENT];
    model_list inputs; /* of the format's content */
    pgoref_bytes id, shows, text, recorded, from, source, rule, at;
    bytes_list grow, set, edits, dialects, merge;
    bool reseal, writer, runs;

    /* Any of these makes the recipe a family. */
    LIST_OF(bytes_list) each;
    bytes_list fields, values;
} recipe;

typedef LIST_OF(recipe) recipe_list;

static inline const char *text_at(bytes_list texts, size_t i)
{
    return (const char *)texts.items[i].data;
}

/* ---- recipe.c ---- */

bool has_profile(const recipe *r);
void set_profile(recipe *r, const void *content, size_t size);

/* True if the recipe has `grow` or `set`. */
bool changes_content(const recipe *r);

/* True if the case's file, before any edits, is the encoding of its content. */
bool is_written_from_content(const recipe *r);

/* Reports that a key of the recipe that `input` names has a bad value. Returns PGOREF_INVALID. */
pgoref_status refuse_recipe(const pgoref_input *input, const char *key, const char *found,
                            const char *expected);

/* Reads the recipes of one format from the JSON in `input`. */
pgoref_status read_recipes(const pgoref_input *input, arena *memory, recipe_list *recipes);

/* ---- family.c ---- */

static inline bool is_family(const recipe *r)
{
    return r->each.count > 0 || r->fields.count > 0 || r->values.count > 0;
}

typedef struct family_builder {
    /* Sets `base` to the file that the recipe starts from, with its format and dialect. */
    pgoref_status (*find_base)(void *context, const recipe *r, pgoref_input *base);
    pgoref_status (*add_member)(void *context, const recipe *member);
    void *context;
    arena *memory;
} family_builder;

/* Calls add_member() with a plain recipe for each member of the family. */
pgoref_status expand_family(const family_builder *builder, const recipe *family);

/* Returns the text with each {xN} replaced by N letters x, and {TEXT*N} by N times TEXT. */
pgoref_bytes expand_runs(pgoref_bytes text, arena *memory);

#endif
