/* Shrinking a writer's input. It edits the text, since a writer may fail on how a value is spelt.
 */
#include "json_spans.h"
#include "shrinker.h"

#include <pgoref/support/json.h>

enum { DEEPEST = 16 };

/* A command may go by the key "format", so that must not change. */
static bool try_document(shrinker *s, pgoref_buffer *text)
{
    arena memory = {0};
    const pgoref_bytes before = json_peek_format(s->input.bytes, &memory);
    const bool is_default = bytes_equal(before, bytes_of(pgoref_format_name(pgoref_format_at(0))));
    pgoref_status status = PGOREF_OK;
    if (before.size > 0 && !is_default &&
        !bytes_equal(before, json_peek_format(buffer_bytes(text), &memory))) {
        status = PGOREF_INVALID;
    }
    status = first_failure(memory.status, status);
    arena_free(&memory);
    return keep_if_same_failure(s, status, text);
}

typedef struct {
    size_t at;
    pgoref_buffer spans;
} parts;

static size_t find_parts(shrinker *s, parts *value)
{
    find_json_parts(s->input.bytes, value->at, &value->spans);
    s->code = worse_code(s->code, exit_code(value->spans.status));
    return BUFFER_COUNT(&value->spans, json_span);
}

static bool try_remove_parts(shrinker *s, void *context, const char *path, size_t first,
                             size_t count)
{
    parts *value = context;
    (void)path;
    /* In invalid text, a removal can change how the rest divides into parts. */
    if (first + count > BUFFER_COUNT(&value->spans, json_span)) {
        return false;
    }
    pgoref_buffer text = {0};
    put_json_without(&text, s->input.bytes, &value->spans, first, count);
    if (!try_document(s, &text)) {
        return false;
    }
    find_parts(s, value);
    return true;
}

static void reduce_value(shrinker *s, size_t at, size_t depth)
{
    parts value = {.at = at};
    reduce(s, try_remove_parts, &value, NULL, find_parts(s, &value));
    if (depth < DEEPEST && is_json_container(s->input.bytes, at)) {
        /* Start at the last part, so that the offsets of the others stay correct. */
        for (size_t i = BUFFER_COUNT(&value.spans, json_span); i > 0 && is_shrinking(s); i--) {
            reduce_value(s, BUFFER_ITEMS(&value.spans, json_span)[i - 1].value, depth + 1);
        }
    }
    pgoref_buffer_free(&value.spans);
}

static bool try_remove_bytes(shrinker *s, void *context, const char *path, size_t first,
                             size_t count)
{
    (void)context, (void)path;
    pgoref_buffer text = {0};
    put_replaced(&text, s->input.bytes, first, first + count, bytes_of(""));
    return try_document(s, &text);
}

void shrink_json(shrinker *s)
{
    pgoref_buffer compact = {0};
    put_compact_json(&compact, s->input.bytes);
    try_document(s, &compact);
    reduce_value(s, json_root(s->input.bytes), 0);
    reduce(s, try_remove_bytes, NULL, NULL, s->input.bytes.size);
}
