/* The name of a class or method: its parts, wildcards (spec/art.md, 5) and family. */
#include "art.h"

#include "support/number.h"

/* ---- Parts ---- */

const char *const art_flag_names[ART_FLAG_SETS] = {"", "H", "S", "HS", "P", "HP", "SP", "HSP"};

unsigned art_take_flags(pgoref_bytes *text)
{
    unsigned flags = 0;
    for (; text->size > 0 && art_flag(text->data[0]); *text = bytes_after(*text, 1)) {
        flags |= art_flag(text->data[0]);
    }
    return flags;
}

pgoref_art_parts pgoref_art_split(pgoref_bytes name)
{
    pgoref_art_parts parts = {.type = {name.data, bytes_find(name, bytes_of("->"))}};
    parts.method = parts.returns = bytes_after(name, min_size(parts.type.size + 2, name.size));
    parts.method_name = bytes_take_until(&parts.returns, '(');
    parts.parameters = bytes_take_until(&parts.returns, ')');
    return parts;
}

bool pgoref_art_next_parameter(pgoref_bytes *parameters, pgoref_bytes *type)
{
    size_t size = 0;
    while (size < parameters->size && parameters->data[size] == '[') {
        size++;
    }
    const pgoref_bytes element = bytes_after(*parameters, size);
    size += bytes_start_with(element, bytes_of("L")) ? bytes_index(element, ';') : 0;
    *type = (pgoref_bytes){parameters->data, min_size(size + 1, parameters->size)};
    *parameters = bytes_after(*parameters, type->size);
    return type->size > 0;
}

bool pgoref_art_next_site(pgoref_bytes *caches, pgoref_art_site *site)
{
    const pgoref_bytes all = *caches;
    *site = (pgoref_art_site){0};
    if (bytes_start_with(all, bytes_of("]"))) {
        *caches = bytes_after(all, 1);
        pgoref_art_next_parameter(caches, &site->receiver);
    }
    site->seen = (pgoref_bytes){caches->data, bytes_index(*caches, ']')};
    *caches = bytes_after(*caches, site->seen.size);
    return all.size > 0;
}

/* ---- Wildcards ---- */

/* The least wildcard that matches a character. Each matches all that the one before it does. */
typedef enum { QUESTION_MARK, STAR, TWO_STARS, NO_WILDCARD } reach;

static bool is_digit(uint8_t c)
{
    return digit_value(c) < 10;
}

static bool is_word_character(uint8_t c)
{
    return (unsigned)(c | 0x20) - 'a' < 26 || is_digit(c) || c == '_';
}

static reach reach_needed(uint8_t c, bool is_generous)
{
    if (is_word_character(c) || c == '<' || c == '>' || c == '[' || c == ']') {
        return QUESTION_MARK;
    }
    if (c == '/' || c == ';') {
        return TWO_STARS;
    }
    return c == '$' || c == '-' || is_generous ? STAR : NO_WILDCARD;
}

/* Where to go on if the latest wildcard of a kind is to match more. */
typedef struct {
    bool is_set;
    size_t pattern, text;
} retry;

/* The earliest arrival at a wildcard can do all that a later one can, so only the latest * and
 * the latest ** are ever retried. That bounds the time by the product of the sizes. */
static bool matches(pgoref_bytes pattern, pgoref_bytes text, bool is_generous)
{
    retry star = {0};
    retry stars = {0};
    size_t p = 0;
    size_t t = 0;
    while (p < pattern.size || t < text.size) {
        if (bytes_start_with(bytes_after(pattern, p), bytes_of("**"))) {
            stars = (retry){true, p += 2, t};
            star.is_set = false;
        } else if (p < pattern.size && pattern.data[p] == '*') {
            star = (retry){true, ++p, t};
        } else if (p < pattern.size && t < text.size &&
                   (pattern.data[p] == '?' ? reach_needed(text.data[t], false) == QUESTION_MARK
                                           : pattern.data[p] == text.data[t])) {
            p++;
            t++;
        } else if (star.is_set && star.text < text.size &&
                   reach_needed(text.data[star.text], is_generous) <= STAR) {
            p = star.pattern;
            t = ++star.text;
        } else {
            /* A * that has failed would fail again from anywhere before the next separator. */
            while (star.is_set && stars.text < text.size &&
                   reach_needed(text.data[stars.text], is_generous) <= STAR) {
                stars.text++;
            }
            if (!stars.is_set || stars.text == text.size ||
                reach_needed(text.data[stars.text], is_generous) == NO_WILDCARD) {
                return false;
            }
            star.is_set = false;
            p = stars.pattern;
            t = ++stars.text;
        }
    }
    return true;
}

static bool covers(pgoref_bytes pattern, pgoref_bytes name, bool is_generous)
{
    const pgoref_art_parts wanted = pgoref_art_split(pattern);
    const pgoref_art_parts found = pgoref_art_split(name);
    if (!matches(wanted.type, found.type, is_generous)) {
        return false;
    }
    if (bytes_equal(wanted.method, bytes_of("*")) || (is_generous && wanted.method.size == 0)) {
        return true;
    }
    if (wanted.method.size == 0 || found.method.size == 0) {
        return wanted.method.size == found.method.size;
    }
    return matches(wanted.method_name, found.method_name, is_generous) &&
           matches(wanted.parameters, found.parameters, is_generous) &&
           matches(wanted.returns, found.returns, is_generous);
}

bool pgoref_art_covers(pgoref_bytes pattern, pgoref_bytes name)
{
    return covers(pattern, name, false);
}

bool art_selects(pgoref_bytes pattern, pgoref_bytes name)
{
    return covers(pattern, name, true);
}

bool art_is_pattern(pgoref_bytes name)
{
    return bytes_index(name, '*') < name.size || bytes_index(name, '?') < name.size;
}

/* ---- Families ---- */

static size_t word_size(pgoref_bytes text)
{
    size_t size = 0;
    while (size < text.size && is_word_character(text.data[size])) {
        size++;
    }
    return size;
}

/* Whether a compiler numbers this word, given the words before it, the nearest first. */
static bool is_numbered(pgoref_bytes word, size_t stem, const pgoref_bytes *earlier)
{
    if (stem > 0) { /* D8 and R8: A$$ExternalSyntheticLambda3 */
        return bytes_start_with(word, bytes_of("ExternalSynthetic"));
    }
    /* Kotlin's f$lambda$3 and f$lambda-3, javac's lambda$f$3, and the old A$$Lambda$3 */
    return bytes_equal(earlier[0], bytes_of("lambda")) ||
           bytes_equal(earlier[1], bytes_of("lambda")) ||
           bytes_equal(earlier[0], bytes_of("Lambda"));
}

void art_family_name(pgoref_bytes name, pgoref_buffer *key)
{
    pgoref_bytes earlier[2] = {{0}};
    const uint8_t *uncopied = name.data;
    for (pgoref_bytes rest = name; rest.size > 0;) {
        const pgoref_bytes word = {rest.data, word_size(rest)};
        size_t stem = word.size;
        while (stem > 0 && is_digit(word.data[stem - 1])) {
            stem--;
        }
        if (stem < word.size && is_numbered(word, stem, earlier)) {
            put_bytes(key, bytes_between(uncopied, word.data + stem));
            put_char(key, '#');
            uncopied = word.data + word.size;
        }
        rest = bytes_after(rest, word.size);
        const bool goes_on = rest.size > 0 && (rest.data[0] == '$' || rest.data[0] == '-');
        earlier[1] = goes_on && stem > 0 ? earlier[0] : (pgoref_bytes){0};
        earlier[0] = goes_on ? word : (pgoref_bytes){0};
        rest = bytes_after(rest, rest.size > 0);
    }
    if (uncopied != name.data) {
        put_bytes(key, bytes_between(uncopied, name.data + name.size));
    }
}
