/* The JSON form of a profile (spec/art.md, 7), from a text and back. */
#include "art.h"

#include "support/report.h"

#include <stdio.h>

static const uint32_t flag_sets[ART_FLAG_SETS] = {0, 1, 2, 3, 4, 5, 6, 7};
static const json_word flag_words[] = {
    {"HSP", &flag_sets[7]}, {"P", &flag_sets[4]},  {"SP", &flag_sets[6]},
    {"HP", &flag_sets[5]},  {"HS", &flag_sets[3]}, {"S", &flag_sets[2]},
    {"H", &flag_sets[1]},   {"", &flag_sets[0]},   {0}};
static const json_type flags_type = {
    .kind = JSON_U32, .size = sizeof(uint32_t), .words = flag_words, .only_words = true};

static const json_member cache_members[] = {
    JSON_MEMBER(art_cache, receiver, json_bytes, JSON_QUIET),
    JSON_MEMBER(art_cache, seen, json_texts, JSON_REQUIRED),
};
static const json_type cache_type = {JSON_OBJECT_OF(art_cache, cache_members), .one_line = true};
static const json_type caches_type = {JSON_LIST_OF(cache_type), .one_line = true};

static const json_member entry_members[] = {
    JSON_MEMBER(art_entry, annotation, json_bytes, JSON_QUIET),
    JSON_MEMBER(art_entry, flags, flags_type, JSON_QUIET),
    JSON_MEMBER_AS("class", art_entry, type, json_bytes, JSON_QUIET),
    JSON_MEMBER(art_entry, method, json_bytes, JSON_QUIET),
    JSON_MEMBER(art_entry, caches, caches_type, JSON_QUIET),
    JSON_MEMBER(art_entry, comment, json_bytes, JSON_QUIET),
};
static const json_type entry_type = {JSON_OBJECT_OF(art_entry, entry_members), .one_line = true};
static const json_type entries_type = {JSON_LIST_OF(entry_type)};

static const json_member profile_members[] = {
    JSON_MEMBER(art_profile, lines, entries_type, JSON_OPTIONAL),
};
const json_type art_profile_type = {JSON_OBJECT_OF(art_profile, profile_members), .format = "art"};

/* ---- Reading ---- */

static size_t count_of(pgoref_bytes text, uint8_t character)
{
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++) {
        count += text.data[i] == character;
    }
    return count;
}

static json_list split_seen(arena *memory, pgoref_bytes seen)
{
    pgoref_bytes *types = ARENA_NEW(memory, pgoref_bytes, count_of(seen, ',') + 1);
    size_t count = 0;
    while (types && seen.size > 0) {
        types[count++] = bytes_take_until(&seen, ',');
    }
    return (json_list){types, count};
}

static json_list split_caches(arena *memory, pgoref_bytes text)
{
    art_cache *caches = text.size > 0
                            ? ARENA_NEW(memory, art_cache, count_of(bytes_after(text, 1), ']') + 1)
                            : NULL;
    size_t count = 0;
    for (pgoref_art_site site; caches && pgoref_art_next_site(&text, &site);) {
        caches[count++] = (art_cache){site.receiver, split_seen(memory, site.seen)};
    }
    return (json_list){caches, count};
}

static art_entry entry_of(const pgoref_art_rule *rule, arena *memory)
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
        const art_entry entry = entry_of(&line->rule, c->memory);
        buffer_append(&c->entries, &entry, sizeof entry);
    }
}

pgoref_status art_read(const pgoref_input *input, arena *memory, void *model)
{
    collector c = {.memory = memory};
    const pgoref_status status = art_parse(input, collect, &c);
    ((art_profile *)model)->lines = json_keep_list(memory, &c.entries, sizeof(art_entry));
    return status;
}

/* ---- Writing ---- */

static void put_part(pgoref_buffer *out, const char *opener, pgoref_bytes part, const char *closer)
{
    if (part.size > 0) {
        put_text(out, opener);
        put_bytes(out, part);
        put_text(out, closer);
    }
}

void art_put_entry(pgoref_buffer *out, const art_entry *entry)
{
    put_part(out, "{", entry->annotation, "}");
    put_text(out, art_flag_names[entry->flags % ART_FLAG_SETS]);
    put_bytes(out, entry->type);
    put_part(out, "->", entry->method, "");
    for (size_t i = 0; i < entry->caches.count; i++) {
        const art_cache *cache = (const art_cache *)entry->caches.items + i;
        put_text(out, i == 0 ? "+" : "");
        put_part(out, "]", cache->receiver, "");
        for (size_t k = 0; k < cache->seen.count; k++) {
            put_text(out, k > 0 ? "," : "");
            put_bytes(out, ((const pgoref_bytes *)cache->seen.items)[k]);
        }
    }
    put_part(out, entry->type.size > 0 ? " " : "", entry->comment, "");
}

static pgoref_status refuse(const pgoref_input *output, size_t number, const pgoref_rule *rule,
                            pgoref_bytes text, const char *reason)
{
    char path[32];
    snprintf(path, sizeof path, "lines[%zu]", number);
    return report(output, (pgoref_error){.rule = rule, .path = path}, "makes the line \"%.*s\": %s",
                  QUOTED(text), reason);
}

/* Reads back the line that entry `number` has become. */
static pgoref_status verify(const pgoref_input *output, size_t number, const art_entry *entry,
                            pgoref_bytes text)
{
    const pgoref_rule *out_of_range = &json_rules[JSON_RULE_RANGE];
    if (text.size == 0 || bytes_index(text, '\n') < text.size ||
        bytes_index(text, '\r') < text.size) {
        return refuse(output, number, out_of_range, text, "must be one rule or comment");
    }
    art_line line;
    art_complaint complaint;
    line.text = text;
    line.ending = (pgoref_bytes){0};
    if (!art_judge(output, &line, &complaint)) {
        return refuse(output, number, complaint.rule, text, complaint.message);
    }
    arena memory = {0};
    pgoref_buffer difference = {0};
    pgoref_status status = PGOREF_OK;
    const art_entry found = entry_of(&line.rule, &memory);
    if (memory.status == PGOREF_OK && !json_equal(&entry_type, &found, entry, NULL)) {
        put_text(&difference, "when read back, ");
        json_equal(&entry_type, &found, entry, &difference);
        status = refuse(output, number, out_of_range, text, buffer_string(&difference));
    }
    status = first_failure(first_failure(memory.status, difference.status), status);
    pgoref_buffer_free(&difference);
    arena_free(&memory);
    return status;
}

pgoref_status art_write(const pgoref_input *output, const void *model, bool as_given,
                        pgoref_buffer *out)
{
    (void)as_given; /* the order of the lines is part of the model */
    const json_list lines = ((const art_profile *)model)->lines;
    pgoref_input strict = *output;
    strict.strict = true;
    pgoref_status status = PGOREF_OK;
    for (size_t i = 0; i < lines.count && out->status == PGOREF_OK; i++) {
        const art_entry *entry = (const art_entry *)lines.items + i;
        const size_t start = out->size;
        art_put_entry(out, entry);
        if (out->status == PGOREF_OK) {
            const pgoref_bytes text = bytes_after(buffer_bytes(out), start);
            status = first_failure(status, verify(&strict, i, entry, text));
        }
        put_char(out, '\n');
    }
    return first_failure(out->status, status);
}
