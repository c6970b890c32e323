/* One line by the union's grammar (spec/art.md, 2), in one pass from left to right. On the way it
 * marks each rule of the tools that the line breaks, whatever the dialect. */
#include "art.h"

#include <pgoref/support/text.h>

typedef struct {
    const uint8_t *at, *end;
    art_line *line;
    const uint8_t *space; /* the first white space in a name since this was cleared */
} scanner;

typedef enum { OWNER, PARAMETER, RETURN, CACHED } role;

/* ---- Characters ---- */

enum { PLAIN = 1, SLASH = 2, WILD = 4, ANGLE = 8, LIST = 16, PRIMITIVE = 32, DELIMITER = 64 };

#define IS_IN(c, first, last) ((c) >= (first) && (c) <= (last))
#define KIND(c)                                                                                    \
    ((IS_IN((c) | 0x20, 'a', 'z') || IS_IN(c, '0', '9') || (c) == '$' || (c) == '_') * PLAIN |     \
     ((c) == '/') * SLASH | ((c) == ';' || (c) == '(' || (c) == '>') * DELIMITER |                 \
     ((c) == '*' || (c) == '?') * WILD | ((c) == '<' || (c) == '>') * ANGLE |                      \
     ((c) == '[' || (c) == ';') * LIST |                                                           \
     (IS_IN(c, 'B', 'D') || (c) == 'F' || IS_IN(c, 'I', 'J') || (c) == 'S' || (c) == 'Z') *        \
         PRIMITIVE)
#define KINDS_4(c) KIND(c), KIND((c) + 1), KIND((c) + 2), KIND((c) + 3)
#define KINDS_16(c) KINDS_4(c), KINDS_4((c) + 4), KINDS_4((c) + 8), KINDS_4((c) + 12)

static const uint8_t kinds[256] = {[0x20] = KINDS_16(0x20), KINDS_16(0x30), KINDS_16(0x40),
                                   KINDS_16(0x50),          KINDS_16(0x60), KINDS_16(0x70)};

size_t art_name_character(pgoref_bytes text)
{
    uint32_t c = text.data[0];
    if (c < 0x80) {
        return (kinds[c] & PLAIN) || c == ' ' || c == '-';
    }
    const size_t size = next_character(text, &c);
    const bool is_forbidden = c < 0xA0 || IS_IN(c, 0x200B, 0x200F) || IS_IN(c, 0x2028, 0x202E) ||
                              c == 0xFEFF || IS_IN(c, 0xFFF0, 0xFFFF);
    return is_forbidden ? 0 : size;
}

size_t art_space_size(pgoref_bytes text, bool includes_no_break)
{
    uint32_t c = 0;
    const size_t size = text.size > 0 ? next_character(text, &c) : 0;
    if (c == 0xA0 || c == 0x2007 || c == 0x202F) {
        return includes_no_break ? size : 0;
    }
    const bool is_space = IS_IN(c, '\t', '\r') || IS_IN(c, 0x1C, ' ') || c == 0x1680 ||
                          IS_IN(c, 0x2000, 0x200A) || IS_IN(c, 0x2028, 0x2029) || c == 0x205F ||
                          c == 0x3000;
    return is_space ? size : 0;
}

/* ---- Steps ---- */

static inline pgoref_bytes rest_of(const scanner *s)
{
    return bytes_between(s->at, s->end);
}

/* Returns LF at the end, since no line holds an LF. */
static inline uint8_t peek(const scanner *s)
{
    return s->at < s->end ? *s->at : '\n';
}

static inline bool take(scanner *s, uint8_t character)
{
    if (s->at == s->end || *s->at != character) {
        return false;
    }
    s->at++;
    return true;
}

static inline bool take_text(scanner *s, const char *text)
{
    if (!bytes_start_with(rest_of(s), bytes_of(text))) {
        return false;
    }
    s->at += strlen(text);
    return true;
}

static inline bool is_at_arrow(const scanner *s)
{
    return bytes_start_with(rest_of(s), bytes_of("->"));
}

/* True if only blanks or a comment are left. */
static bool is_at_end_of_rule(const scanner *s)
{
    const pgoref_bytes rest = trim_start(rest_of(s));
    return rest.size == 0 || rest.data[0] == '#';
}

static bool fail(scanner *s, unsigned rule, const char *expected)
{
    s->line->fault = rule;
    s->line->expected = expected;
    s->line->places[rule] = s->at;
    return false;
}

static inline void mark(scanner *s, bool is_broken, unsigned rule, const uint8_t *place)
{
    if (is_broken && !(s->line->marks >> rule & 1)) {
        s->line->marks |= UINT64_C(1) << rule;
        s->line->places[rule] = place;
    }
}

/* ---- Names ---- */

/* Takes a name character that `kinds` does not cover: a space, a hyphen or one beyond ASCII. */
static inline bool take_rare_character(scanner *s)
{
    const size_t size = is_at_arrow(s) ? 0 : art_name_character(rest_of(s));
    if (size > 0 && !s->space && art_space_size(rest_of(s), true) > 0) {
        s->space = s->at;
    }
    s->at += size;
    return size > 0;
}

/* Skips name characters and those of the `other` kinds, except a slash that is first or follows a
 * slash. Most of a file's bytes go through the inner loop, which therefore has one exit. */
static inline void skip_name(scanner *s, unsigned other)
{
    const unsigned allowed = PLAIN | other;
    unsigned wanted = allowed & ~(unsigned)SLASH;
    for (;; wanted = allowed) {
        const uint8_t *at = s->at;
        for (; at < s->end && (kinds[*at] & wanted); at++) {
            wanted = allowed ^ (kinds[*at] & SLASH);
        }
        s->at = at;
        if ((kinds[peek(s)] & DELIMITER) || at == s->end || !take_rare_character(s)) {
            return;
        }
    }
}

/* Skips from a wildcard to the end of its part. Only the characters can be checked there. */
static void skip_pattern(scanner *s, unsigned other)
{
    mark(s, true, ART_RULE_WILDCARD, s->at);
    s->line->rule.is_pattern = true;
    skip_name(s, WILD | other);
}

static bool scan_type_pattern(scanner *s, role where)
{
    skip_pattern(s, where == PARAMETER ? SLASH | LIST : SLASH);
    if (where != PARAMETER && !take(s, ';')) {
        while (s->at[-1] == ' ') {
            s->at--;
        }
        mark(s, where == OWNER && is_blank(peek(s)) && trim_start(rest_of(s)).size == 0,
             ART_RULE_WILDCARD_SPACE, s->at);
    }
    return true;
}

/* ---- Types ---- */

static bool fail_in_class(scanner *s)
{
    static const char delimiters[] = "\n\t#)+,]";
    if (peek(s) == ';' || peek(s) == '/') {
        return fail(s, ART_RULE_NAME_EMPTY, "the name of a package or class");
    }
    if (is_at_arrow(s) || memchr(delimiters, peek(s), sizeof delimiters - 1)) {
        return fail(s, ART_RULE_CLASS_END, "\";\" to end the class");
    }
    return fail(s, ART_RULE_NAME_CHARACTER, "a character of a name, \"/\" or \";\"");
}

static inline bool scan_type(scanner *s, role where)
{
    const uint8_t *start = s->at;
    while (take(s, '[')) {
        mark(s, s->at - start > ART_MOST_DIMENSIONS, ART_RULE_DIMENSIONS, start);
    }
    const bool is_array = s->at > start;
    if (take(s, 'L')) {
        const uint8_t *name = s->at;
        skip_name(s, SLASH);
        if (s->at > name && s->at[-1] != '/' && take(s, ';')) {
            return true;
        }
    } else if (where == CACHED && !is_array) {
        return fail(s, ART_RULE_CACHE_TYPE,
                    "a class, an array or, for all that was seen, " ART_MISSING
                    " or " ART_MEGAMORPHIC);
    } else if (peek(s) == 'V' && (is_array || where == PARAMETER)) {
        return fail(s, ART_RULE_VOID, "a type other than void");
    } else if ((kinds[peek(s)] & PRIMITIVE) || peek(s) == 'V') {
        s->at++;
        return true;
    }
    if ((kinds[peek(s)] & WILD) && where != CACHED && !(where == OWNER && is_array)) {
        return scan_type_pattern(s, where);
    }
    if (s->at > start && s->at[-1] != '[') {
        return fail_in_class(s);
    }
    return fail(s, ART_RULE_TYPE,
                where == OWNER && !is_array ? "a flag (H, S or P) or a class, as in Ljava/io/File;"
                                            : "a type, such as I, [B or Ljava/io/File;");
}

bool art_is_type(pgoref_bytes text)
{
    art_line line = {0};
    scanner s = {text.data, bytes_after(text, text.size).data, &line, NULL};
    return scan_type(&s, RETURN) && s.at == s.end && line.marks == 0;
}

/* ---- Methods ---- */

static bool scan_method_name(scanner *s)
{
    const bool is_special = take(s, '<');
    const uint8_t *start = s->at;
    skip_name(s, 0);
    if (kinds[peek(s)] & WILD) {
        skip_pattern(s, ANGLE);
    } else if (s->at == start && (peek(s) == (is_special ? '>' : '(') || is_at_end_of_rule(s))) {
        return fail(s, ART_RULE_NAME_EMPTY, "the name of a method");
    } else if (is_special && !take(s, '>')) {
        return fail(s, ART_RULE_NAME_CHARACTER, "a character of a name or \">\"");
    }
    if (take(s, '(')) {
        return true;
    }
    if (is_at_end_of_rule(s)) {
        return fail(s, ART_RULE_SIGNATURE, "\"(\" and the parameters");
    }
    return fail(s, ART_RULE_NAME_CHARACTER, "a character of a name or \"(\"");
}

static bool scan_signature(scanner *s)
{
    while (!take(s, ')')) {
        if (peek(s) < '*' && is_at_end_of_rule(s)) {
            return fail(s, ART_RULE_SIGNATURE, "\")\" and the return type");
        }
        if (!scan_type(s, PARAMETER)) {
            return false;
        }
    }
    s->space = NULL;
    const bool is_good = scan_type(s, RETURN);
    mark(s, s->space && s->space < s->at, ART_RULE_RETURN_SPACE, s->space);
    return is_good;
}

static bool scan_seen(scanner *s)
{
    if (take_text(s, ART_MISSING) || take_text(s, ART_MEGAMORPHIC)) {
        return true;
    }
    while (scan_type(s, CACHED)) {
        if (!take(s, ',')) {
            return true;
        }
    }
    return false;
}

static bool scan_caches(scanner *s)
{
    const uint8_t *start = s->at;
    mark(s, true, ART_RULE_CACHE, start - 1);
    mark(s, !(s->line->rule.flags & PGOREF_ART_HOT), ART_RULE_CACHE_COLD, start - 1);
    const bool has_sites = peek(s) == ']';
    bool is_good = has_sites || scan_seen(s);
    while (has_sites && is_good && take(s, ']')) {
        is_good = scan_type(s, CACHED) && scan_seen(s);
    }
    s->line->rule.caches = bytes_between(start, s->at);
    return is_good;
}

static bool scan_method(scanner *s)
{
    pgoref_art_rule *rule = &s->line->rule;
    const uint8_t *start = s->at;
    mark(s, rule->type.data[0] == '[', ART_RULE_ARRAY_METHOD, rule->type.data);
    mark(s, rule->flags == 0, ART_RULE_FLAG_MISSING, rule->type.data);
    if (take(s, '*') && is_at_end_of_rule(s)) {
        mark(s, true, ART_RULE_ALL_METHODS, start);
        rule->is_pattern = true;
    } else {
        s->at = start;
        if (!scan_method_name(s) || !scan_signature(s)) {
            return false;
        }
    }
    rule->method = bytes_between(start, s->at);
    rule->name = bytes_between(rule->type.data, s->at);
    return !take(s, '+') || scan_caches(s);
}

/* ---- Lines ---- */

static bool scan_annotation(scanner *s)
{
    mark(s, true, ART_RULE_ANNOTATION, s->at - 1);
    s->line->rule.annotation = (pgoref_bytes){s->at, bytes_index(rest_of(s), '}')};
    s->at += s->line->rule.annotation.size;
    return take(s, '}') || fail(s, ART_RULE_ANNOTATION_END, "\"}\" to end the annotation");
}

static void scan_flags(scanner *s)
{
    art_line *line = s->line;
    const uint8_t *start = s->at;
    unsigned flags = 0;
    for (unsigned flag; (flag = art_flag(peek(s))) != 0; s->at++) {
        mark(s, flags & flag, ART_RULE_FLAG_REPEATED, s->at);
        flags |= flag;
    }
    if (flags == PGOREF_ART_STARTUP && s->at == start + 1 && is_at_end_of_rule(s)) {
        s->at = start; /* this S is the type short, not a flag */
        flags = 0;
    }
    line->rule.flags = flags;
    line->letters = bytes_between(start, s->at);
}

/* profgen looks past the end of the line for the rest of an arrow, or of a pair of stars. */
static bool ends_in_half_a_token(pgoref_bytes name)
{
    size_t stars = 0;
    while (stars < name.size && name.data[name.size - 1 - stars] == '*') {
        stars++;
    }
    return stars % 2 == 1 || name.data[name.size - 1] == '-';
}

static bool scan_end_of_rule(scanner *s)
{
    pgoref_art_rule *rule = &s->line->rule;
    const uint8_t *end = s->at;
    mark(s, rule->is_pattern && rule->caches.size == 0 && ends_in_half_a_token(rule->name),
         ART_RULE_WILDCARD_END, end - 1);
    if (end == s->end) {
        return true;
    }
    s->at = trim_start(rest_of(s)).data;
    if (!is_at_end_of_rule(s)) {
        return fail(s, ART_RULE_TRAILING_TEXT, "the end of the rule");
    }
    rule->comment = trim_end(rest_of(s));
    mark(s, rule->comment.size == 0, ART_RULE_TRAILING_SPACE, end);
    mark(s, rule->comment.size > 0, ART_RULE_COMMENT_AFTER, s->at);
    return true;
}

static bool scan_rule(scanner *s)
{
    pgoref_art_rule *rule = &s->line->rule;
    if (take(s, '{') && !scan_annotation(s)) {
        return false;
    }
    scan_flags(s);
    const uint8_t *start = s->at;
    if (!scan_type(s, OWNER)) {
        return false;
    }
    rule->type = bytes_between(start, s->at);
    const bool is_primitive = rule->type.size == 1 && !rule->is_pattern;
    if (!is_primitive && take_text(s, "->")) {
        return scan_method(s) && scan_end_of_rule(s);
    }
    rule->name = bytes_between(start, s->at);
    mark(s, is_primitive, ART_RULE_PRIMITIVE, start);
    mark(s, *start == '[', ART_RULE_ARRAY, start);
    if (!scan_end_of_rule(s)) {
        return false;
    }
    s->at = s->line->letters.data;
    return rule->flags == 0 ||
           fail(s, ART_RULE_FLAG_CLASS, "no flags, as the rule names no method");
}

/* With every call inlined, the scanner stays in registers. */
__attribute__((flatten)) bool art_scan(art_line *line)
{
    const pgoref_bytes text = bytes_after(line->text, bom_size(line->text));
    const pgoref_bytes content = trim_start(text);
    scanner s = {content.data, content.data + content.size, line, NULL};
    /* Members are cleared one by one: gcc clears a whole struct with a slow instruction. */
    pgoref_art_rule *rule = &line->rule;
    const pgoref_bytes none = {0};
    rule->annotation = rule->name = rule->type = rule->method = none;
    rule->caches = rule->comment = line->letters = none;
    rule->flags = 0;
    rule->is_pattern = false;
    line->expected = NULL;
    line->marks = 0;
    mark(&s, text.size < line->text.size, ART_RULE_BOM, line->text.data);

    const bool is_indented = content.size < text.size;
    const bool is_comment = peek(&s) == '#';
    /* In a comment, a CR before the LF is part of the comment. */
    mark(&s,
         bytes_start_with(line->ending, bytes_of("\r")) && !(is_comment && line->ending.size > 1),
         ART_RULE_CARRIAGE_RETURN, line->ending.data);
    if (is_comment || content.size == 0) {
        mark(&s, is_indented, is_comment ? ART_RULE_COMMENT_INDENT : ART_RULE_BLANK_LINE,
             text.data);
        rule->comment = trim_end(content);
        return true;
    }
    mark(&s, is_indented, ART_RULE_INDENT, text.data);
    return scan_rule(&s);
}
