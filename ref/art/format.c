/* The format's table, and the fields of a line for `explain` and `patch`. */
#include "art.h"

#include <stdio.h>

typedef struct {
    pgoref_field_visitor *visit;
    void *context;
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
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i].text.size > 0) {
            char path[48];
            snprintf(path, sizeof path, "lines[%zu].%s", w->entry, parts[i].key);
            const size_t column = (size_t)(parts[i].text.data - parser->start);
            w->visit(w->context, &(pgoref_field){.path = path,
                                                 .offset = parser->offset + column,
                                                 .size = parts[i].text.size,
                                                 .type = PGOREF_FIELD_TEXT,
                                                 .meaning = parts[i].meaning});
        }
    }
    w->entry++;
}

static pgoref_status check(const pgoref_input *input, pgoref_field_visitor *visit, void *context)
{
    return art_parse(input, visit ? visit_line : NULL, &(walker){visit, context, 0});
}

const pgoref_format art_format = {
    .name = "art",
    .extension = ".txt",
    .dialects = (const char *const[]){[PGOREF_ART_UNION] = "union",
                                      [PGOREF_ART_R8] = "r8",
                                      [PGOREF_ART_PROFGEN] = "profgen",
                                      [PGOREF_ART_PROFMAN] = "profman",
                                      [PGOREF_ART_PORTABLE] = "portable",
                                      NULL},
    .is_text = true,
    .rules = art_rules,
    .rule_count = ART_RULES,
    .recognise = art_recognise,
    .is_hopeless = art_is_hopeless,
    .check = check,
    .model_type = &art_profile_type,
    .read = art_read,
    .write = art_write,
    .knobs = art_knobs,
    .knob_count = ART_KNOBS,
    .generate = art_generate,
    .generate_broken = art_generate_broken,
    .merger = &art_merger,
    .indexer = &art_indexer,
    .summariser = &art_summariser,
};
