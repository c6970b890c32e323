#include "json_spans.h"

#include <pgoref/support/number.h>
#include <pgoref/support/text.h>

static bool is_white(uint8_t character)
{
    return is_blank(character) || character == '\n';
}

static size_t skip_white(pgoref_bytes text, size_t at)
{
    while (at < text.size && is_white(text.data[at])) {
        at++;
    }
    return at;
}

size_t json_root(pgoref_bytes text)
{
    return skip_white(text, bom_size(text));
}

bool is_json_container(pgoref_bytes text, size_t at)
{
    return at < text.size && (text.data[at] == '{' || text.data[at] == '[');
}

/* An escape counts as one character, and so does a pair of surrogates. */
static size_t character_size(pgoref_bytes rest)
{
    uint32_t code_point = 0;
    if (rest.data[0] != '\\') {
        return max_size(next_character(rest, &code_point), 1);
    }
    uint64_t unit = 0;
    if (rest.size < 6 || rest.data[1] != 'u' ||
        parse_digits((pgoref_bytes){rest.data + 2, 4}, 16, &unit) != NUMBER_OK) {
        return min_size(rest.size, 2);
    }
    const bool is_pair = unit >> 10 == 0xD800 >> 10 && rest.size >= 12 &&
                         bytes_start_with(bytes_after(rest, 6), bytes_of("\\u"));
    return is_pair ? 12 : 6;
}

/* Returns the offset after the string at `at`, or after the one byte there. */
static size_t skip_token(pgoref_bytes text, size_t at)
{
    if (text.data[at++] != '"') {
        return at;
    }
    while (at < text.size && text.data[at] != '"') {
        at += text.data[at] == '\\' ? 2 : 1;
    }
    return min_size(at + 1, text.size);
}

static void find_characters(pgoref_bytes text, size_t at, pgoref_buffer *spans)
{
    while (at < text.size && text.data[at] != '"') {
        const json_span next = {at, at, at + character_size(bytes_after(text, at))};
        buffer_append(spans, &next, sizeof next);
        at = next.end;
    }
}

static void find_items(pgoref_bytes text, size_t at, pgoref_buffer *spans)
{
    json_span next = {at, skip_white(text, at), 0};
    for (size_t depth = 1; depth > 0 && at < text.size; at = skip_token(text, at)) {
        const uint8_t character = text.data[at];
        depth += is_json_container(text, at);
        depth -= character == '}' || character == ']';
        if (depth == 1 && character == ':') {
            next.value = skip_white(text, at + 1);
        } else if ((depth == 1 && character == ',') || (depth == 0 && next.value < at)) {
            next.end = at;
            buffer_append(spans, &next, sizeof next);
            next = (json_span){at + 1, skip_white(text, at + 1), 0};
        }
    }
}

void find_json_parts(pgoref_bytes text, size_t at, pgoref_buffer *spans)
{
    buffer_clear(spans);
    if (is_json_container(text, at)) {
        find_items(text, at + 1, spans);
    } else if (at < text.size && text.data[at] == '"') {
        find_characters(text, at + 1, spans);
    }
}

void put_replaced(pgoref_buffer *out, pgoref_bytes text, size_t start, size_t end,
                  pgoref_bytes replacement)
{
    buffer_append(out, text.data, start);
    put_bytes(out, replacement);
    put_bytes(out, bytes_after(text, end));
}

void put_json_without(pgoref_buffer *out, pgoref_bytes text, const pgoref_buffer *spans,
                      size_t first, size_t count)
{
    const json_span *parts = BUFFER_ITEMS(spans, json_span);
    size_t start = parts[first].start;
    size_t end = parts[first + count - 1].end;
    /* One comma goes too: the next one, or else the one before. */
    if (first + count < BUFFER_COUNT(spans, json_span)) {
        end = parts[first + count].start;
    } else if (first > 0) {
        start = parts[first - 1].end;
    }
    put_replaced(out, text, start, end, bytes_of(""));
}

void put_compact_json(pgoref_buffer *out, pgoref_bytes text)
{
    for (size_t at = skip_white(text, 0); at < text.size;) {
        const size_t end = skip_token(text, at);
        buffer_append(out, text.data + at, end - at);
        at = skip_white(text, end);
    }
}
