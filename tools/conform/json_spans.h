/* Finding the parts of a JSON text, to edit it without changing how the rest is spelt. The text
 * need not be valid. */
#ifndef CONFORM_JSON_SPANS_H
#define CONFORM_JSON_SPANS_H

#include <pgoref/support/buffer.h>

/* Offsets of a member, an element or a string's character. `value` is after any key and blanks. */
typedef struct json_span {
    size_t start, value, end;
} json_span;

/* Returns the offset of the document's value. */
size_t json_root(pgoref_bytes text);

/* True if the value at this offset is an object or an array. */
bool is_json_container(pgoref_bytes text, size_t at);

/* Replaces `spans` with the parts of the object, array or string at this offset. */
void find_json_parts(pgoref_bytes text, size_t at, pgoref_buffer *spans);

/* Appends the text without `count` of those parts, from `first` on. */
void put_json_without(pgoref_buffer *out, pgoref_bytes text, const pgoref_buffer *spans,
                      size_t first, size_t count);

/* Appends the text without the white space between its tokens. */
void put_compact_json(pgoref_buffer *out, pgoref_bytes text);

/* Appends the text with `replacement` in place of the bytes from `start` up to `end`. */
void put_replaced(pgoref_buffer *out, pgoref_bytes text, size_t start, size_t end,
                  pgoref_bytes replacement);

#endif
