/* The name of a class or method: its parts, wildcards (spec/art.md, 5) and family. */
#include "art.h"

#include <pgoref/support/number.h>

/* ---- Parts ---- */

const char *pgoref_art_flag_letters(unsigned flags)
{
    static const char *const letters[ART_FLAG_SETS] = {"", "H", "S", "HS", "P", "HP", "SP", "HSP"};
    return letters[flags % ART_FLAG_SETS];
}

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
    if (bytes_start_with(element, bytes_of("L"))) {
        size += bytes_index(element, ';');
    }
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

/* Each wildcard matches every character that the one before it matches. */
typedef enum { QUESTION_MARK, STAR, TWO_STARS, NO_WILDCARD } wildcard_kind;

/* No name has these bytes. In a text to match, they stand for a rule's own ? and **. */
enum { ANY_CHARACTER = '\r', ANY_PATH = '\n' };

static bool is_digit(uint8_t c)
{
    return c >= '0' && c <= '9';
}

static bool is_word_character(uint8_t c)
{
    return (unsigned)(c | 0x20) - 'a' < 26 || is_digit(c) || c == '_';
}

/* Returns the weakest wildcard that matches the character. */
static wildcard_kind wildcard_needed(uint8_t c, bool is_filter)
{
    if (is_filter && (c == ANY_CHARACTER || c == ANY_PATH)) {
        return c == ANY_PATH ? TWO_STARS : QUESTION_MARK;
    }
    if (is_word_character(c) || c == '<' || c == '>' || c == '[' || c == ']') {
        return QUESTION_MARK;
    }
    if (c == '/' || c == ';') {
        return TWO_STARS;
    }
    return c == '$' || c == '-' || is_filter ? STAR : NO_WILDCARD;
}

/* Where matching resumes if the latest wildcard of a kind must match one more character. */
typedef struct {
    bool is_set;
    size_t pattern, text;
} retry;

/* `symbol` is a "?" or a literal character of a pattern. */
static bool matches_character(uint8_t symbol, uint8_t c, bool is_filter)
{
    return symbol == '?' ? wildcard_needed(c, is_filter) == QUESTION_MARK : symbol == c;
}

/* Reaching a wildcard early allows every match that reaching it later does, so only the latest *
 * and the latest ** are retried. That bounds the time by the product of the sizes. */
static bool matches(pgoref_bytes pattern, pgoref_bytes text, bool is_filter)
{
    retry star = {0};
    retry stars = {0};
    size_t p = 0;
    size_t t = 0;
    while (p < pattern.size || t < text.size) {
        if (bytes_start_with(bytes_after(pattern, p), bytes_of("**"))) {
            p += 2;
            stars = (retry){true, p, t};
            star.is_set = false;
        } else if (p < pattern.size && pattern.data[p] == '*') {
            p++;
            star = (retry){true, p, t};
        } else if (p < pattern.size && t < text.size &&
                   matches_character(pattern.data[p], text.data[t], is_filter)) {
            p++;
            t++;
        } else if (star.is_set && star.text < text.size &&
                   wildcard_needed(text.data[star.text], is_filter) <= STAR) {
            p = star.pattern;
            t = ++star.text;
        } else {
            /* A * that has failed would fail again from anywhere before the next separator. */
            while (star.is_set && stars.text < text.size &&
                   wildcard_needed(text.data[stars.text], is_filter) <= STAR) {
                stars.text++;
            }
            if (!stars.is_set || stars.text == text.size ||
                wildcard_needed(text.data[stars.text], is_filter) == NO_WILDCARD) {
                return false;
            }
            star.is_set = false;
            p = stars.pattern;
            t = ++stars.text;
        }
    }
    return true;
}

static bool covers(pgoref_bytes pattern, pgoref_bytes name, bool is_filter)
{
    const pgoref_art_parts wanted = pgoref_art_split(pattern);
    const pgoref_art_parts found = pgoref_art_split(name);
    if (!matches(wanted.type, found.type, is_filter)) {
        return false;
    }
    if (art_is_all_methods(wanted) || (is_filter && wanted.method.size == 0)) {
        return true;
    }
    if (wanted.method.size == 0 || found.method.size == 0) {
        return wanted.method.size == found.method.size;
    }
    return matches(wanted.method_name, found.method_name, is_filter) &&
           matches(wanted.parameters, found.parameters, is_filter) &&
           matches(wanted.returns, found.returns, is_filter);
}

bool pgoref_art_covers(pgoref_bytes pattern, pgoref_bytes name)
{
    return covers(pattern, name, false);
}

bool art_selects(pgoref_bytes pattern, pgoref_bytes name)
{
    return covers(pattern, name, true);
}

/* A literal character or a wildcard. */
typedef struct {
    size_t size; /* 0 at the end */
    uint8_t character;
    wildcard_kind wildcard;
} token;

static token token_at(pgoref_bytes pattern, size_t at)
{
    if (at == pattern.size) {
        return (token){0, 0, NO_WILDCARD};
    }
    const uint8_t c = pattern.data[at];
    if (bytes_start_with(bytes_after(pattern, at), bytes_of("**"))) {
        return (token){2, c, TWO_STARS};
    }
    if (c == '*') {
        return (token){1, c, STAR};
    }
    return (token){1, c, c == '?' ? QUESTION_MARK : NO_WILDCARD};
}

static bool repeats(token t)
{
    return t.wildcard == STAR || t.wildcard == TWO_STARS;
}

static bool share_a_character(token filter, token rule)
{
    if (filter.size == 0 || rule.size == 0) {
        return false;
    }
    if (filter.wildcard == NO_WILDCARD) {
        return rule.wildcard == NO_WILDCARD
                   ? filter.character == rule.character
                   : wildcard_needed(filter.character, false) <= rule.wildcard;
    }
    return rule.wildcard != NO_WILDCARD || wildcard_needed(rule.character, true) <= filter.wildcard;
}

/* True if some text matches both. For each position in the rule in turn, `now` tells which
 * positions in the filter the same text can reach. */
static bool parts_overlap(pgoref_bytes filter, pgoref_bytes rule, pgoref_buffer *scratch)
{
    const size_t width = filter.size + 1;
    buffer_clear(scratch);
    put_repeated(scratch, 0, 2 * width);
    if (scratch->status != PGOREF_OK) {
        return false;
    }
    uint8_t *now = scratch->data;
    uint8_t *next = now + width;
    now[0] = true;
    for (size_t r = 0;; r += token_at(rule, r).size) {
        const token theirs = token_at(rule, r);
        for (size_t f = 0; f < width; f++) {
            if (!now[f]) {
                continue;
            }
            const token ours = token_at(filter, f);
            const bool is_shared = share_a_character(ours, theirs);
            now[f + ours.size] |= repeats(ours) || (is_shared && repeats(theirs));
            next[f] |= repeats(theirs) || (is_shared && repeats(ours));
            next[f + ours.size] |= is_shared;
        }
        if (theirs.size == 0) {
            return now[filter.size];
        }
        memcpy(now, next, width);
        memset(next, 0, width);
    }
}

bool art_overlaps(pgoref_bytes filter, pgoref_bytes rule, pgoref_buffer *scratch)
{
    const pgoref_art_parts ours = pgoref_art_split(filter);
    const pgoref_art_parts theirs = pgoref_art_split(rule);
    if (!parts_overlap(ours.type, theirs.type, scratch)) {
        return false;
    }
    if (ours.method.size == 0 || art_is_all_methods(ours) || art_is_all_methods(theirs)) {
        return true;
    }
    return theirs.method.size > 0 && parts_overlap(ours.method_name, theirs.method_name, scratch) &&
           parts_overlap(ours.parameters, theirs.parameters, scratch) &&
           parts_overlap(ours.returns, theirs.returns, scratch);
}

bool art_includes(pgoref_bytes filter, pgoref_bytes rule, pgoref_buffer *scratch)
{
    if (!pgoref_art_is_pattern(rule)) {
        return art_selects(filter, rule);
    }
    const pgoref_art_parts ours = pgoref_art_split(filter);
    const bool selects_classes = ours.method.size == 0 || art_is_all_methods(ours);
    if (art_is_all_methods(pgoref_art_split(rule)) && !selects_classes) {
        return false;
    }
    buffer_clear(scratch);
    for (size_t at = 0; at < rule.size;) {
        const token next = token_at(rule, at);
        if (next.wildcard == TWO_STARS) {
            put_char(scratch, ANY_PATH);
        } else {
            put_char(scratch, next.wildcard == QUESTION_MARK ? ANY_CHARACTER : next.character);
        }
        at += next.size;
    }
    return art_selects(filter, buffer_bytes(scratch));
}

bool pgoref_art_is_pattern(pgoref_bytes name)
{
    return bytes_index(name, '*') < name.size || bytes_index(name, '?') < name.size;
}

/* ---- Families ---- */

enum { HASH_SIZE = 27 }; /* of SHA-1 in base 64 */

static size_t run_size(pgoref_bytes text, bool (*belongs)(uint8_t c))
{
    size_t size = 0;
    while (size < text.size && belongs(text.data[size])) {
        size++;
    }
    return size;
}

static bool is_hash_character(uint8_t c)
{
    return is_word_character(c) || c == '-';
}

/* True after the stem of A$$ExternalSyntheticLambda3, or of any other kind of synthetic. */
static bool ends_in_synthetic(pgoref_bytes text)
{
    size_t start = text.size;
    while (start > 0 && is_word_character(text.data[start - 1])) {
        start--;
    }
    return bytes_start_with(bytes_after(text, start), bytes_of("ExternalSynthetic"));
}

/* Returns the size of a compiler-generated number or hash at `at`, or 0. */
static size_t serial_size(pgoref_bytes name, size_t at, bool is_old_lambda)
{
    /* Shop$4, access$100 and lambda$3; Kotlin's lambda-3; Compose's getLambda-3 and lambda_3. */
    static const pgoref_bytes stems[] = {BYTES_LITERAL("$"), BYTES_LITERAL("lambda-"),
                                         BYTES_LITERAL("Lambda-"), BYTES_LITERAL("lambda_")};
    const pgoref_bytes before = {name.data, at};
    const pgoref_bytes rest = bytes_after(name, at);
    const bool follows_dollar = name.data[at - 1] == '$';
    if (follows_dollar && (is_old_lambda || bytes_end_with(before, bytes_of("$r8$lambda$"))) &&
        run_size(rest, is_hash_character) == HASH_SIZE) {
        return HASH_SIZE;
    }
    if (is_digit(name.data[at - 1])) {
        return 0;
    }
    /* Compose's numbers are hashes, and may be negative. */
    const size_t sign = rest.data[0] == '-' || rest.data[0] == '_' ? 1 : 0;
    const size_t size = sign + run_size(bytes_after(rest, sign), is_digit);
    if (size == sign || (size < rest.size && is_word_character(rest.data[size]))) {
        return 0;
    }
    for (size_t i = 0; i < COUNT_OF(stems); i++) {
        if (bytes_end_with(before, stems[i])) {
            return size;
        }
    }
    return ends_in_synthetic(before) ? size : 0;
}

/* A quick test that most places fail. */
static bool contains(pgoref_bytes text, const char *word)
{
    return bytes_find(text, bytes_of(word)) < text.size;
}

/* Returns the first place from `at` on where a serial could start, or the size. Most names have no
 * stem other than a dollar. */
static size_t next_serial_place(pgoref_bytes name, size_t at, bool has_other_stems)
{
    if (!has_other_stems) {
        return at + bytes_index(bytes_after(name, at - 1), '$');
    }
    while (at < name.size && name.data[at - 1] != '$' && !is_digit(name.data[at]) &&
           name.data[at] != '-' && name.data[at] != '_') {
        at++;
    }
    return at;
}

void art_family_name(pgoref_bytes name, pgoref_buffer *key)
{
    if (bytes_index(name, '$') == name.size) {
        return;
    }
    const bool has_other_stems = contains(name, "ExternalSynthetic") || contains(name, "bda");
    const bool is_old_lambda = has_other_stems && contains(name, "-$$Lambda$");
    size_t copied = 0;
    for (size_t at = 1; at < name.size; at++) {
        at = next_serial_place(name, at, has_other_stems);
        const size_t size = at < name.size ? serial_size(name, at, is_old_lambda) : 0;
        if (size > 0) {
            buffer_append(key, name.data + copied, at - copied);
            put_char(key, '#');
            at += size;
            copied = at;
        }
    }
    if (copied > 0) {
        put_bytes(key, bytes_after(name, copied));
    }
}
