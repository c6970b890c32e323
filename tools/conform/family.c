/* Expanding a family into a recipe for each row, field and value (corpus/README.md). */
#include "recipe.h"

#include <pgoref/support/names.h>
#include <pgoref/support/number.h>

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

/* ---- Placeholders ---- */

static pgoref_bytes replaced(pgoref_bytes text, const char *placeholder, pgoref_bytes value,
                             arena *memory)
{
    const pgoref_bytes needle = bytes_of(placeholder);
    size_t at = bytes_find(text, needle);
    if (at == text.size) {
        return text;
    }
    pgoref_buffer result = {0};
    for (; at < text.size; at = bytes_find(text, needle)) {
        buffer_append(&result, text.data, at);
        put_bytes(&result, value);
        text = bytes_after(text, at + needle.size);
    }
    put_bytes(&result, text);
    return arena_keep(memory, &result);
}

static void fill_in(recipe *r, const char *placeholder, pgoref_bytes value, arena *memory)
{
    pgoref_bytes *const texts[] = {&r->shows, &r->text, &r->from, &r->source, &r->rule, &r->at};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        *texts[i] = replaced(*texts[i], placeholder, value, memory);
    }
    bytes_list *const lists[] = {&r->grow, &r->set, &r->edits, &r->merge, &r->fields, &r->values};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        pgoref_bytes *items = ARENA_NEW(memory, pgoref_bytes, lists[i]->count);
        if (!items) {
            return;
        }
        for (size_t k = 0; k < lists[i]->count; k++) {
            items[k] = replaced(lists[i]->items[k], placeholder, value, memory);
        }
        lists[i]->items = items;
    }
}

/* Appends `unit`, with each <n> replaced by the number. */
static void put_numbered(pgoref_buffer *out, pgoref_bytes unit, uint64_t number, int digits)
{
    const pgoref_bytes mark = bytes_of("<n>");
    for (size_t at; (at = bytes_find(unit, mark)) < unit.size;) {
        buffer_append(out, unit.data, at);
        put_format(out, "%0*" PRIu64, digits, number);
        unit = bytes_after(unit, at + mark.size);
    }
    put_bytes(out, unit);
}

/* Appends the run that `inside` stands for, if it is "xN" or "TEXT*N". */
static bool put_run(pgoref_buffer *out, pgoref_bytes inside)
{
    enum { LONGEST_RUN = 16 << 20 };
    pgoref_bytes unit = bytes_through_last(inside, '*');
    pgoref_bytes number = bytes_after(inside, unit.size);
    if (unit.size > 1) {
        unit.size--;
    } else if (bytes_start_with(inside, bytes_of("x"))) {
        unit = bytes_of("x");
        number = bytes_after(inside, 1);
    } else {
        return false;
    }
    uint64_t count = 0;
    if (parse_integer(number, 0, LONGEST_RUN / unit.size, &count) != NUMBER_OK) {
        return false;
    }
    for (uint64_t i = 0; i < count; i++) {
        put_numbered(out, unit, i, (int)number.size);
    }
    return true;
}

/* Returns the position of the brace that closes one just before `text`, or its size. */
static size_t closing_brace(pgoref_bytes text)
{
    size_t depth = 1;
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '{') {
            depth++;
        } else if (text.data[i] == '}' && --depth == 0) {
            return i;
        }
    }
    return text.size;
}

pgoref_bytes expand_runs(pgoref_bytes text, arena *memory)
{
    pgoref_buffer result = {0};
    for (size_t at; (at = bytes_index(text, '{')) < text.size;) {
        buffer_append(&result, text.data, at);
        text = bytes_after(text, at + 1);
        const size_t end = closing_brace(text);
        if (end < text.size && put_run(&result, (pgoref_bytes){text.data, end})) {
            text = bytes_after(text, end + 1);
        } else {
            put_char(&result, '{');
        }
    }
    put_bytes(&result, text);
    return arena_keep(memory, &result);
}

/* ---- IDs ---- */

/* Appends each run of letters and digits, after a hyphen. */
static void extend_id(recipe *r, pgoref_bytes words, arena *memory)
{
    pgoref_buffer id = {0};
    put_bytes(&id, r->id);
    for (size_t i = 0; i < words.size; i++) {
        if (!isalnum(words.data[i])) {
            continue;
        }
        if (i == 0 || !isalnum(words.data[i - 1])) {
            put_char(&id, '-');
        }
        put_char(&id, tolower(words.data[i]));
    }
    r->id = arena_keep(memory, &id);
}

static const char *sign_of(pgoref_bytes value)
{
    if (bytes_start_with(value, bytes_of("+-"))) {
        return "less";
    }
    if (bytes_start_with(value, bytes_of("+"))) {
        return "plus";
    }
    return bytes_start_with(value, bytes_of("-")) ? "minus" : "";
}

/* ---- Values ---- */

static pgoref_status add_member(const family_builder *b, const recipe *member)
{
    if (b->memory->status != PGOREF_OK) {
        return b->memory->status;
    }
    return b->add_member(b->context, member);
}

static pgoref_status expand_values(const family_builder *b, const recipe *r)
{
    if (r->values.count == 0) {
        return add_member(b, r);
    }
    pgoref_status status = PGOREF_OK;
    for (size_t i = 0; status == PGOREF_OK && i < r->values.count; i++) {
        const pgoref_bytes value = r->values.items[i];
        recipe member = *r;
        member.values.count = 0;
        fill_in(&member, "{value}", value, b->memory);
        extend_id(&member, bytes_of(sign_of(value)), b->memory);
        extend_id(&member, value, b->memory);
        status = add_member(b, &member);
    }
    return status;
}

/* ---- Fields ---- */

#define ANY_INDEX "[*]"

typedef enum { FIRST, MIDDLE, LAST, POSITIONS } position;

static void collect_path(void *context, const pgoref_field *field)
{
    names_add(context, bytes_of(field->path));
}

/* `list` is a path that ends in "[". */
static size_t list_length(const names *paths, pgoref_bytes list)
{
    size_t length = 0;
    for (uint32_t i = 0; i < names_count(paths); i++) {
        const pgoref_bytes path = names_at(paths, i);
        if (bytes_start_with(path, list)) {
            pgoref_bytes rest = bytes_after(path, list.size);
            uint64_t index = 0;
            parse_digits(bytes_take_until(&rest, ']'), 10, &index);
            length = max_size(length, (size_t)index + 1);
        }
    }
    return length;
}

/* Takes the same position in each list that the pattern leaves open. */
static pgoref_bytes path_at(const names *paths, pgoref_bytes pattern, position where, arena *memory)
{
    pgoref_buffer path = {0};
    for (size_t at; (at = bytes_find(pattern, bytes_of(ANY_INDEX))) < pattern.size;) {
        buffer_append(&path, pattern.data, at + 1);
        if (!path.data) {
            break; /* out of memory, which the buffer's status reports */
        }
        const size_t length = max_size(list_length(paths, buffer_bytes(&path)), 1);
        const size_t indices[POSITIONS] = {0, length / 2, length - 1};
        put_format(&path, "%zu]", indices[where]);
        pattern = bytes_after(pattern, at + strlen(ANY_INDEX));
    }
    put_bytes(&path, pattern);
    return arena_keep(memory, &path);
}

static pgoref_status add_field(const family_builder *b, recipe member, pgoref_bytes path,
                               pgoref_bytes name)
{
    const pgoref_bytes through_dot = bytes_through_last(path, '.');
    pgoref_bytes after_bracket = path;
    bytes_take_until(&after_bracket, '[');

    member.fields.count = 0;
    fill_in(&member, "{field}", path, b->memory);
    fill_in(&member, "{part}", (pgoref_bytes){path.data, max_size(through_dot.size, 1) - 1},
            b->memory);
    fill_in(&member, "{index}", bytes_take_until(&after_bracket, ']'), b->memory);
    extend_id(&member, name, b->memory);
    return expand_values(b, &member);
}

static pgoref_status expand_pattern(const family_builder *b, const recipe *r, const names *paths,
                                    pgoref_bytes pattern)
{
    static const char *const position_names[POSITIONS] = {"first", "middle", "last"};
    pgoref_status status = PGOREF_OK;
    if (bytes_equal(pattern, bytes_of("*"))) {
        for (uint32_t i = 0; status == PGOREF_OK && i < names_count(paths); i++) {
            status = add_field(b, *r, names_at(paths, i), names_at(paths, i));
        }
        return status;
    }
    if (bytes_find(pattern, bytes_of(ANY_INDEX)) == pattern.size) {
        return add_field(b, *r, pattern, pattern);
    }
    /* An ID names a field by its position, and by the last two steps of its path. */
    const pgoref_bytes part = bytes_through_last(pattern, '.');
    const size_t outer_size =
        bytes_through_last((pgoref_bytes){part.data, max_size(part.size, 1) - 1}, '.').size;
    for (position where = FIRST; status == PGOREF_OK && where < POSITIONS; where++) {
        recipe member = *r;
        extend_id(&member, bytes_of(position_names[where]), b->memory);
        status = add_field(b, member, path_at(paths, pattern, where, b->memory),
                           bytes_after(pattern, outer_size));
    }
    return status;
}

static pgoref_status expand_fields(const family_builder *b, recipe r)
{
    static const pgoref_bytes usual_edit = BYTES_LITERAL("set {field}={value}");
    if (r.fields.count == 0) {
        return expand_values(b, &r);
    }
    if (r.edits.count == 0 && r.set.count == 0) {
        r.edits = (bytes_list){&usual_edit, 1};
    }
    if (!r.at.data && r.rule.size > 0) {
        r.at = bytes_of("{field}");
    }
    pgoref_input base;
    names paths = {0};
    pgoref_status status = b->find_base(b->context, &r, &base);
    if (status == PGOREF_OK) {
        status = pgoref_walk_fields(&base, collect_path, &paths);
        status = first_failure(status, paths.status);
    }
    for (size_t i = 0; status == PGOREF_OK && i < r.fields.count; i++) {
        status = expand_pattern(b, &r, &paths, r.fields.items[i]);
    }
    names_free(&paths);
    return status;
}

/* ---- Rows ---- */

pgoref_status expand_family(const family_builder *builder, const recipe *family)
{
    if (family->each.count == 0) {
        return expand_fields(builder, *family);
    }
    pgoref_status status = PGOREF_OK;
    for (size_t i = 0; status == PGOREF_OK && i < family->each.count; i++) {
        const bytes_list row = family->each.items[i];
        recipe member = *family;
        for (size_t column = 0; column < row.count; column++) {
            char placeholder[DECIMAL_DIGITS + sizeof "{}"];
            snprintf(placeholder, sizeof placeholder, "{%zu}", column);
            fill_in(&member, placeholder, row.items[column], builder->memory);
        }
        extend_id(&member, row.count > 0 ? row.items[0] : (pgoref_bytes){0}, builder->memory);
        status = expand_fields(builder, member);
    }
    return status;
}
