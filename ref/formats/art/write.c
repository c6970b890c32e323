/* From a model to the text (spec/art.md, 7). */
#include "art.h"

#include "spec/json_rules.h"

#include <pgoref/support/json.h>
#include <pgoref/support/report.h>

#include <stdio.h>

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
    put_text(out, pgoref_art_flag_letters(entry->flags));
    put_bytes(out, entry->type);
    put_part(out, "->", entry->method, "");
    for (size_t i = 0; i < entry->caches.count; i++) {
        const art_cache *cache = &entry->caches.items[i];
        if (i == 0) {
            put_char(out, '+');
        }
        put_part(out, "]", cache->receiver, "");
        for (size_t k = 0; k < cache->seen.count; k++) {
            if (k > 0) {
                put_char(out, ',');
            }
            put_bytes(out, cache->seen.items[k]);
        }
    }
    put_part(out, entry->type.size > 0 ? " " : "", entry->comment, "");
}

void art_print(const void *model, pgoref_buffer *out)
{
    const art_profile *profile = model;
    for (size_t i = 0; i < profile->lines.count; i++) {
        art_put_entry(out, &profile->lines.items[i]);
        put_char(out, '\n');
    }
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
    art_diagnostic diagnostic;
    line.text = text;
    line.ending = (pgoref_bytes){0};
    if (!art_check_line(output, &line, &diagnostic)) {
        return refuse(output, number, diagnostic.rule, text, diagnostic.message);
    }
    arena memory = {0};
    pgoref_buffer difference = {0};
    pgoref_status status = PGOREF_OK;
    const art_entry found = art_entry_of(&line.rule, &memory);
    if (memory.status == PGOREF_OK && !model_equal(&art_entry_type, &found, entry, NULL)) {
        put_text(&difference, "when read back, ");
        json_equal(&art_entry_type, &found, entry, &difference);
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
    const art_profile *profile = model;
    pgoref_input strict = *output;
    strict.strict = true;
    pgoref_status status = PGOREF_OK;
    pgoref_buffer line = {0};
    for (size_t i = 0; i < profile->lines.count && line.status == PGOREF_OK; i++) {
        const art_entry *entry = &profile->lines.items[i];
        buffer_clear(&line);
        art_put_entry(&line, entry);
        if (line.status == PGOREF_OK) {
            status = first_failure(status, verify(&strict, i, entry, buffer_bytes(&line)));
        }
        if (out) {
            put_bytes(out, buffer_bytes(&line));
            put_char(out, '\n');
        }
    }
    status = first_failure(line.status, status);
    pgoref_buffer_free(&line);
    return out ? first_failure(out->status, status) : status;
}
