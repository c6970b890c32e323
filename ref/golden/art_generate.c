/* Profiles from a seed, shaped like an app's: class by class, with synthetic classes, and with
 * whatever else the dialect allows. Edge cases are mixed in. */
#include "art_generate.h"

#include "edges.h"

#include <pgoref/support/number.h>

const pgoref_knob art_knobs[ART_KNOBS] = {
    [ART_KNOB_METHODS] = {"methods", "method rules of a class, on average", 3, 0, 10000},
    [ART_KNOB_CACHES] = {"caches", "percent of hot methods with inline caches, where allowed", 10,
                         0, 100},
    [ART_KNOB_WILDCARDS] = {"wildcards", "percent of classes given by a wildcard, where allowed", 5,
                            0, 100},
    [ART_KNOB_COMMENTS] = {"comments", "percent of classes with a comment", 5, 0, 100},
    [ART_KNOB_EDGES] = EDGES_KNOB,
};

static const char *const nouns[] = {"Feed",  "Image", "Layout", "Player", "Query", "Route",
                                    "State", "Store", "Theme",  "Token",  "Größe", "Window"};

typedef struct {
    generator *g;
    pgoref_buffer entries;
    pgoref_buffer line;
    size_t room; /* the bytes left in the file */
    bool is_full;
} builder;

static bool allows(const generator *g, unsigned rule)
{
    return !pgoref_rule_applies(&art_rules[rule], g->output.dialect);
}

static void add(builder *b, art_entry entry)
{
    buffer_clear(&b->line);
    art_put_entry(&b->line, &entry);
    if (b->line.size >= b->room || b->line.status != PGOREF_OK) {
        b->is_full = true;
    }
    if (!b->is_full) {
        b->room -= b->line.size + 1;
        buffer_append(&b->entries, &entry, sizeof entry);
    }
}

/* Larger files draw from more modules, so that few rules repeat. */
void art_put_random_class(generator *g, pgoref_buffer *out)
{
    static const char *const roots[] = {"Lcom/example/", "Landroidx/compose/", "Lkotlinx/", "Lio/"};
    static const char *const modules[] = {"ui", "data", "net", "runtime"};
    static const char *const endings[] = {"",   "",           "",   "",
                                          "Kt", "$Companion", "$1", "$$ExternalSyntheticLambda0"};
    put_text(out, RANDOM_ITEM(&g->random, roots));
    put_text(out, RANDOM_ITEM(&g->random, modules));
    put_decimal(out, random_below(&g->random, (uint32_t)(g->size >> 14) + 1));
    put_char(out, '/');
    put_text(out, RANDOM_ITEM(&g->random, nouns));
    put_text(out, RANDOM_ITEM(&g->random, nouns));
    put_text(out, RANDOM_ITEM(&g->random, endings));
}

static pgoref_bytes make_class(generator *g, const char *before, const char *after)
{
    pgoref_buffer text = {0};
    put_text(&text, before);
    art_put_random_class(g, &text);
    put_text(&text, after);
    return arena_keep(g->memory, &text);
}

static void put_type(generator *g, pgoref_buffer *out)
{
    static const char *const common[] = {
        "I", "I", "Z", "J", "F", "[B", "[[D", "Ljava/lang/Object;", "Ljava/lang/String;"};
    if (random_chance(&g->random, 75)) {
        put_text(out, RANDOM_ITEM(&g->random, common));
    } else {
        art_put_random_class(g, out);
        put_char(out, ';');
    }
}

static pgoref_bytes make_method(generator *g)
{
    static const char *const verbs[] = {"get", "set", "on", "update", "access$get", "draw-"};
    pgoref_buffer text = {0};
    const bool is_constructor = random_chance(&g->random, 20);
    if (is_constructor) {
        put_text(&text, "<init>");
    } else {
        put_text(&text, RANDOM_ITEM(&g->random, verbs));
        put_text(&text, RANDOM_ITEM(&g->random, nouns));
    }
    put_char(&text, '(');
    while (random_chance(&g->random, 50)) {
        put_type(g, &text);
    }
    put_char(&text, ')');
    if (is_constructor || random_chance(&g->random, 40)) {
        put_char(&text, 'V');
    } else {
        put_type(g, &text);
    }
    return arena_keep(g->memory, &text);
}

static bytes_list make_seen(generator *g)
{
    static const char *const markers[] = {ART_MISSING, ART_MEGAMORPHIC};
    const size_t count = random_below(&g->random, 4);
    pgoref_bytes *seen = ARENA_NEW(g->memory, pgoref_bytes, count + 1);
    if (!seen) {
        return (bytes_list){0};
    }
    seen[0] = bytes_of(RANDOM_ITEM(&g->random, markers));
    for (size_t i = 0; i < count; i++) {
        seen[i] = make_class(g, "", ";");
    }
    return (bytes_list){seen, max_size(count, 1)};
}

static art_caches make_caches(generator *g)
{
    const size_t receivers = random_below(&g->random, 4);
    const size_t count = max_size(receivers, 1);
    art_cache *caches = ARENA_NEW(g->memory, art_cache, count);
    for (size_t i = 0; caches && i < count; i++) {
        if (receivers > 0) {
            caches[i].receiver = make_class(g, "", ";");
        }
        caches[i].seen = make_seen(g);
    }
    return (art_caches){caches, caches ? count : 0};
}

/* Adds two classes or two methods whose names differ only slightly, if there is room. */
static void add_near_names(builder *b, art_entry entry)
{
    /* The ends of the ranges of name characters, and texts that look like syntax. */
    static const char *const odd[] = {"$",
                                      "-",
                                      "_",
                                      "\xC2\xA1",
                                      "\xE2\x80\x90",
                                      "\xEF\xBF\xAF",
                                      "HSPL",
                                      "\xF0\x90\x80\x80",
                                      "\xF4\x8F\xBF\xBF",
                                      NULL};
    generator *g = b->g;
    const bool is_method = random_chance(&g->random, 50);
    const pgoref_bytes stem = is_method ? bytes_of("get") : make_class(g, "", "");
    const name_pair pair = edge_names(g, stem, odd, b->room / 8);
    const pgoref_bytes twins[] = {pair.first, pair.second};
    for (size_t i = 0; i < COUNT_OF(twins); i++) {
        pgoref_buffer text = {0};
        put_bytes(&text, twins[i]);
        put_text(&text, is_method ? "()V" : ";");
        if (is_method) {
            entry.flags = PGOREF_ART_HOT;
            entry.method = arena_keep(g->memory, &text);
        } else {
            entry.type = arena_keep(g->memory, &text);
        }
        add(b, entry);
    }
}

/* Adds a method with very many parameters, or with an array of very many dimensions. */
static void add_long_signature(builder *b, art_entry entry)
{
    generator *g = b->g;
    const char repeated = random_chance(&g->random, 50) ? '[' : 'J';
    pgoref_buffer text = {0};
    put_text(&text, "wide(");
    put_repeated(&text, repeated, (size_t)edge_number(&g->random, ART_MOST_DIMENSIONS));
    put_text(&text, "I)V");
    entry.flags = 1 + random_below(&g->random, ART_FLAG_SETS - 1);
    entry.method = arena_keep(g->memory, &text);
    add(b, entry);
}

static void add_edge_rules(builder *b, art_entry class)
{
    enum { LEAST_ROOM = 500 }; /* so that a long rule does not end the file early */
    if (b->room > LEAST_ROOM && is_edge(b->g)) {
        add_near_names(b, class);
    }
    if (b->room > LEAST_ROOM && is_edge(b->g)) {
        add_long_signature(b, class);
    }
}

static void add_class(builder *b)
{
    static const uint32_t flag_sets[] = {7, 7, 7, 7, 4, 4, 6, 5, 3, 2, 1};
    generator *g = b->g;
    if (random_chance(&g->random, g->knobs[ART_KNOB_COMMENTS])) {
        add(b, (art_entry){.comment =
                               arena_format(g->memory, "# %s", RANDOM_ITEM(&g->random, nouns))});
    }
    if (allows(g, ART_RULE_WILDCARD) && random_chance(&g->random, g->knobs[ART_KNOB_WILDCARDS])) {
        add(b, (art_entry){.flags = flag_sets[0],
                           .type = make_class(g, "", "**"),
                           .method = bytes_of("**(**)**")});
        return;
    }
    if (allows(g, ART_RULE_ARRAY) && random_chance(&g->random, 3)) {
        add(b, (art_entry){.type = make_class(g, "[", ";")});
    }
    art_entry entry = {.type = make_class(g, "", ";")};
    if (allows(g, ART_RULE_ANNOTATION) && random_chance(&g->random, 3)) {
        entry.annotation = bytes_of("com.example");
    }
    add(b, entry);
    add_edge_rules(b, entry);
    for (uint32_t left = random_below(&g->random, 2 * g->knobs[ART_KNOB_METHODS] + 1);
         left > 0 && !b->is_full; left--) {
        entry.flags = RANDOM_ITEM(&g->random, flag_sets);
        entry.method = make_method(g);
        entry.caches = (art_caches){0};
        if (allows(g, ART_RULE_CACHE) && (entry.flags & PGOREF_ART_HOT) &&
            random_chance(&g->random, g->knobs[ART_KNOB_CACHES])) {
            entry.caches = make_caches(g);
        }
        add(b, entry);
    }
}

pgoref_status art_generate(generator *g, void *model)
{
    builder b = {.g = g, .room = g->size};
    while (!b.is_full && g->memory->status == PGOREF_OK) {
        add_class(&b);
    }
    /* A comment fills the last bytes. */
    if (b.room > 1) {
        buffer_clear(&b.line);
        put_repeated(&b.line, '#', b.room - 1);
        const art_entry filler = {.comment = arena_copy(g->memory, buffer_bytes(&b.line))};
        buffer_append(&b.entries, &filler, sizeof filler);
    }
    art_profile *profile = model;
    KEEP_LIST(profile->lines, g->memory, &b.entries);
    const pgoref_status status = first_failure(b.line.status, g->memory->status);
    pgoref_buffer_free(&b.line);
    return status;
}
