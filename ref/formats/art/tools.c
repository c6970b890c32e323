/* What R8, profgen and profman do with a line, inside the union or not (spec/art.md, 4). */
#include "art.h"

#include <pgoref/support/text.h>

static const art_reading rejected = {.outcome = ART_REJECTED};
static const art_reading crashed = {.outcome = ART_CRASHED};
static const art_reading dropped = {.outcome = ART_DROPPED};

static art_reading kept(pgoref_bytes rule)
{
    return (art_reading){ART_KEPT, rule, ""};
}

static art_reading misread(pgoref_bytes rule, const char *how)
{
    return (art_reading){ART_MISREAD, rule, how};
}

static bool starts_with(pgoref_bytes text, const char *start)
{
    return bytes_start_with(text, bytes_of(start));
}

/* Returns the text before the first `needle`, or all of it if there is none. */
static pgoref_bytes before(pgoref_bytes text, const char *needle)
{
    return (pgoref_bytes){text.data, bytes_find(text, bytes_of(needle))};
}

static pgoref_bytes element_of(pgoref_bytes type)
{
    while (starts_with(type, "[")) {
        type = bytes_after(type, 1);
    }
    return type;
}

static pgoref_bytes strip_trailing_space(pgoref_bytes text, bool includes_no_break)
{
    size_t size = 0;
    for (size_t at = 0; at < text.size;) {
        const size_t space = art_space_size(bytes_after(text, at), includes_no_break);
        if (space > 0) {
            at += space;
        } else {
            at++;
            size = at;
        }
    }
    return (pgoref_bytes){text.data, size};
}

/* ---- R8 ---- */

/* Unlike the union, R8 allows an empty package name, except as the first. */
static bool r8_is_class(pgoref_bytes type)
{
    if (type.size < 3 || !starts_with(type, "L") || !bytes_end_with(type, bytes_of(";")) ||
        starts_with(type, "L/") || bytes_end_with(type, bytes_of("/;"))) {
        return false;
    }
    pgoref_bytes rest = {type.data + 1, type.size - 2};
    for (size_t size = 1; rest.size > 0 && size > 0; rest = bytes_after(rest, size)) {
        size = rest.data[0] == '/' ? 1 : art_name_character(rest);
    }
    return rest.size == 0;
}

static bool r8_is_value_type(pgoref_bytes type)
{
    const pgoref_bytes element = element_of(type);
    return element.size == 1 ? element.data[0] != 'V' && art_is_type(element)
                             : r8_is_class(element);
}

static bool r8_is_method(pgoref_art_parts parts)
{
    bool is_good = r8_is_class(parts.type) && before(parts.type, "//").size == parts.type.size &&
                   parts.method_name.size > 0 &&
                   (bytes_equal(parts.returns, bytes_of("V")) || r8_is_value_type(parts.returns));
    for (pgoref_bytes type; is_good && pgoref_art_next_parameter(&parts.parameters, &type);) {
        is_good = r8_is_value_type(type);
    }
    return is_good;
}

static art_reading read_as_r8(pgoref_bytes line)
{
    const pgoref_bytes uncommented = before(line, "#");
    const pgoref_bytes stripped = strip_trailing_space(uncommented, false);
    if (stripped.size == 0) {
        return kept(stripped);
    }
    const pgoref_bytes rule = uncommented.size < line.size ? stripped : line;
    pgoref_bytes name = rule;
    const size_t distinct_flags = strlen(pgoref_art_flag_letters(art_take_flags(&name)));
    const size_t arrow = before(name, "->").size;
    if (arrow == name.size) {
        const pgoref_bytes element = element_of(rule);
        if (!r8_is_class(element)) {
            return rejected;
        }
        return element.size < rule.size ? misread(element, "") : kept(rule);
    }
    const pgoref_bytes method = {name.data, arrow + before(bytes_after(name, arrow), "+").size};
    if (rule.size - name.size > distinct_flags || !r8_is_method(pgoref_art_split(method))) {
        return rejected;
    }
    const pgoref_bytes read = bytes_between(rule.data, method.data + method.size);
    if (pgoref_art_is_pattern(method)) {
        return misread(read, ", its wildcards taken literally");
    }
    if (method.size < name.size) {
        return misread(read, ", without the inline caches");
    }
    return kept(rule);
}

/* ---- profgen ---- */

static bool is_one_of(pgoref_bytes text, const char *characters)
{
    return text.size > 0 && text.data[0] != 0 && strchr(characters, text.data[0]);
}

/* Takes a part of a rule off `rest`: up to a character in `stops`, an arrow, a parenthesis or a
 * "#". False if profgen would look for a second character past the end of the line. */
static bool profgen_take_part(pgoref_bytes *rest, const char *stops, bool stops_at_space)
{
    while (rest->size > 0 && !is_one_of(*rest, stops) && !is_one_of(*rest, "()#") &&
           !starts_with(*rest, "->") && !(stops_at_space && art_space_size(*rest, true) > 0)) {
        const bool is_pair = starts_with(*rest, "**");
        const bool looks_ahead = !is_pair && is_one_of(*rest, "*-");
        *rest = bytes_after(*rest, is_pair ? 2 : 1);
        if (looks_ahead && rest->size == 0) {
            return false;
        }
    }
    return true;
}

static bool profgen_take(pgoref_bytes *rest, const char *token)
{
    if (!starts_with(*rest, token)) {
        return false;
    }
    *rest = bytes_after(*rest, strlen(token));
    return true;
}

/* `rest` follows the arrow, and `line` ends in no blank. */
static art_reading profgen_read_method(pgoref_bytes line, pgoref_bytes type, pgoref_bytes rest)
{
    const bool has_name = !starts_with(rest, "(");
    static const char *const stops[] = {";", "", ";+"};
    static const char *const closers[] = {"(", ")", ""};
    for (size_t part = 0; part < COUNT_OF(stops); part++) {
        if (!profgen_take_part(&rest, stops[part], part == 2)) {
            return crashed;
        }
        if (!profgen_take(&rest, closers[part])) {
            return rejected;
        }
    }
    profgen_take(&rest, ";");
    if (starts_with(rest, "+")) {
        return dropped;
    }
    if (strip_trailing_space(rest, true).size > 0 || type.data == line.data) {
        return rejected;
    }
    return has_name ? kept((pgoref_bytes){line.data, line.size - rest.size}) : misread(type, "");
}

static art_reading read_as_profgen(pgoref_bytes whole)
{
    if (strip_trailing_space(whole, true).size == 0 || starts_with(whole, "#")) {
        return kept((pgoref_bytes){0});
    }
    if (starts_with(whole, "[")) {
        return dropped;
    }
    const pgoref_bytes line = trim_end(whole);
    pgoref_bytes rest = line;
    const bool has_flags = art_take_flags(&rest) != 0;
    const uint8_t *start = rest.data;
    if (!is_one_of(rest, "L*?")) {
        return rejected;
    }
    if (!profgen_take_part(&rest, ";", false)) {
        return crashed;
    }
    const bool is_closed = profgen_take(&rest, ";");
    const pgoref_bytes type = bytes_between(start, rest.data);
    if (profgen_take(&rest, "->")) {
        return profgen_read_method(line, type, rest);
    }
    if (has_flags || (rest.size > 0 && art_space_size(rest, true) == 0)) {
        return rejected;
    }
    if (!is_closed && line.size < whole.size) {
        return misread(whole, ", the blanks being part of the name");
    }
    return strip_trailing_space(before(rest, "#"), true).size > 0 ? misread(type, "") : kept(type);
}

/* ---- profman ---- */

/* profman skips empty items, and whatever follows a marker. */
static bool profman_takes_caches(pgoref_bytes caches)
{
    bool is_good = bytes_index(caches, '+') == caches.size;
    for (pgoref_art_site site; is_good && pgoref_art_next_site(&caches, &site);) {
        for (bool is_first = true; is_good && site.seen.size > 0; is_first = false) {
            const pgoref_bytes type = bytes_take_until(&site.seen, ',');
            if (is_first && (bytes_equal(type, bytes_of(ART_MISSING)) ||
                             bytes_equal(type, bytes_of(ART_MEGAMORPHIC)))) {
                break;
            }
            is_good = type.size == 0 || art_is_type(type);
        }
    }
    return is_good;
}

static bool has_mark(const art_line *line, unsigned rule)
{
    return line->marks >> rule & 1;
}

/* profman accepts the union's grammar without the marked lines. It also accepts two syntax faults:
 * some malformed inline caches, and a line that ends in an arrow. */
static art_reading read_as_profman(const art_line *line)
{
    const pgoref_art_rule *rule = &line->rule;
    const pgoref_bytes whole = line->text;
    if (starts_with(whole, "#")) {
        return has_mark(line, ART_RULE_CARRIAGE_RETURN)
                   ? misread(rule->comment, ", a comment that goes on over the next line")
                   : kept(rule->name);
    }
    for (unsigned i = ART_RULE_BOM; i < ART_RULE_FLAG_MISSING; i++) {
        if (has_mark(line, i) && pgoref_rule_applies(&art_rules[i], PGOREF_ART_PROFMAN)) {
            return rejected;
        }
    }
    const uint8_t *end = whole.data + whole.size;
    if (line->expected && has_mark(line, ART_RULE_CACHE)) {
        return profman_takes_caches(bytes_between(rule->caches.data, end))
                   ? misread(rule->name, ", with those of the inline caches that it can make out")
                   : rejected;
    }
    if (line->expected) {
        const bool ends_in_arrow = line->fault == ART_RULE_NAME_EMPTY && rule->type.size > 0 &&
                                   bytes_between(rule->type.data, end).size == rule->type.size + 2;
        return ends_in_arrow ? misread(rule->type, "") : rejected;
    }
    if (has_mark(line, ART_RULE_FLAG_MISSING)) {
        return has_mark(line, ART_RULE_ALL_METHODS) ? misread(rule->type, "") : dropped;
    }
    return has_mark(line, ART_RULE_CACHE_COLD)
               ? misread(bytes_between(whole.data, rule->caches.data - 1),
                         ", without the inline caches")
               : kept(whole);
}

art_reading art_read_as(unsigned tool, const art_line *line)
{
    switch (tool) {
    case PGOREF_ART_R8:
        return read_as_r8(line->text);
    case PGOREF_ART_PROFGEN:
        return read_as_profgen(line->text);
    default:
        return read_as_profman(line);
    }
}
