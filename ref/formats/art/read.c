/* From the text to a verdict, with its fields, or to a model. */
#include "art.h"

#include "support/place.h"

/* ---- Fields ---- */

typedef struct {
    field_sink fields;
    size_t entry; /* as in the JSON form, which has no blank lines */
} walker;

static void visit_line(const art_parser *parser, const art_line *line)
{
    walker *w = parser->context;
    const pgoref_art_rule *rule = &line->rule;
    if (parser->status != PGOREF_OK || rule->name.size + rule->comment.size == 0) {
        return;
    }
    const struct {
        const char *key;
        pgoref_bytes text;
        const char *meaning;
    } parts[] = {
        {"annotation", rule->annotation, "the package that used it"},
        {"flags", line->letters, "H hot, S used during startup, P used after it"},
        {"class", rule->type, rule->method.size > 0 ? "the method's class" : "a class to load"},
        {"method", rule->method, "name, parameters and return type"},
        {"caches", rule->caches, "the types that its calls met"},
        {"comment", rule->comment, "ignored"},
        {"end", line->ending, "of the line"},
    };
    enter_element(&w->fields, "lines", w->entry);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i].text.size > 0) {
            visit_member(&w->fields, parts[i].text, parts[i].meaning, "", parts[i].key);
        }
    }
    w->entry++;
}

pgoref_status art_check(const pgoref_input *input, pgoref_field_visitor *visit, void *context)
{
    return art_parse(input, visit ? visit_line : NULL,
                     &(walker){.fields = {input, visit, .context = context}});
}

/* ---- The model ---- */

static size_t count_of(pgoref_bytes text, uint8_t character)
{
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == character) {
            count++;
        }
    }
    return count;
}

static bytes_list split_seen(arena *memory, pgoref_bytes seen)
{
    pgoref_bytes *types = ARENA_NEW(memory, pgoref_bytes, count_of(seen, ',') + 1);
    size_t count = 0;
    while (types && seen.size > 0) {
        types[count++] = bytes_take_until(&seen, ',');
    }
    return (bytes_list){types, count};
}

static art_caches split_caches(arena *memory, pgoref_bytes text)
{
    if (text.size == 0) {
        return (art_caches){NULL, 0};
    }
    art_cache *caches = ARENA_NEW(memory, art_cache, count_of(bytes_after(text, 1), ']') + 1);
    size_t count = 0;
    for (pgoref_art_site site; caches && pgoref_art_next_site(&text, &site);) {
        caches[count++] = (art_cache){site.receiver, split_seen(memory, site.seen)};
    }
    return (art_caches){caches, count};
}

art_entry art_entry_of(const pgoref_art_rule *rule, arena *memory)
{
    return (art_entry){.annotation = rule->annotation,
                       .flags = rule->flags,
                       .type = rule->type,
                       .method = rule->method,
                       .caches = split_caches(memory, rule->caches),
                       .comment = rule->comment};
}

typedef struct {
    arena *memory;
    pgoref_buffer entries;
} collector;

static void collect(const art_parser *parser, const art_line *line)
{
    collector *c = parser->context;
    if (line->rule.name.size > 0 || line->rule.comment.size > 0) {
        const art_entry entry = art_entry_of(&line->rule, c->memory);
        buffer_append(&c->entries, &entry, sizeof entry);
    }
}

pgoref_status art_read(const pgoref_input *input, arena *memory, void *model)
{
    collector c = {.memory = memory};
    const pgoref_status status = art_parse(input, collect, &c);
    art_profile *profile = model;
    KEEP_LIST(profile->lines, memory, &c.entries);
    return status;
}
