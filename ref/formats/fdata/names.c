/* Names, their escapes, and events (spec/fdata.md, 2 and 3). */
#include "fdata.h"

#include <pgoref/support/number.h>
#include <pgoref/support/text.h>

pgoref_bytes fdata_next_word(pgoref_bytes *rest)
{
    while (rest->size > 0 && rest->data[0] == ' ') {
        *rest = bytes_after(*rest, 1);
    }
    const pgoref_bytes word = {rest->data, fdata_name_size(*rest, ' ')};
    *rest = bytes_after(*rest, word.size);
    return word;
}

static bool needs_escape(uint8_t byte)
{
    return byte == ' ' || byte == '\\';
}

bool fdata_has_unusual_escape(pgoref_bytes escaped)
{
    for (size_t i = bytes_index(escaped, '\\'); i + 1 < escaped.size; i++) {
        if (escaped.data[i] == '\\') {
            i++;
            if (!needs_escape(escaped.data[i])) {
                return true;
            }
        }
    }
    return false;
}

pgoref_bytes pgoref_fdata_unescape(pgoref_bytes escaped, pgoref_buffer *scratch)
{
    if (bytes_index(escaped, '\\') == escaped.size || fdata_has_unusual_escape(escaped)) {
        return escaped;
    }
    buffer_clear(scratch);
    for (size_t i = 0; i < escaped.size; i++) {
        if (escaped.data[i] == '\\') {
            i++;
        }
        put_char(scratch, escaped.data[i]);
    }
    return buffer_bytes(scratch);
}

void fdata_put_escaped(pgoref_buffer *out, pgoref_bytes name)
{
    /* A long name goes in pieces, so that a buffer with a drain need not grow. */
    enum { PIECE = 4096 };
    while (name.size > 0) {
        const size_t taken = min_size(name.size, PIECE);
        uint8_t *escaped = buffer_room(out, 2 * taken);
        size_t size = 0;
        for (size_t i = 0; escaped && i < taken; i++) {
            if (needs_escape(name.data[i])) {
                escaped[size++] = '\\';
            }
            escaped[size++] = name.data[i];
        }
        buffer_use_room(out, size);
        name = bytes_after(name, taken);
    }
}

bool fdata_is_event(pgoref_bytes text)
{
    for (size_t i = 0; i < text.size; i++) {
        if (is_blank(text.data[i]) || text.data[i] == '\\' || text.data[i] == '\n') {
            return false;
        }
    }
    return text.size > 0;
}

pgoref_bytes pgoref_lto_common_name(pgoref_bytes name)
{
    /* The first marker in this list wins, wherever it is in the name. */
    static const char *const markers[] = {".__uniq.", ".lto_priv.", ".constprop.", ".llvm."};
    for (size_t i = 0; i < COUNT_OF(markers); i++) {
        const size_t at = bytes_find(name, bytes_of(markers[i]));
        if (at < name.size) {
            return (pgoref_bytes){name.data, at + strlen(markers[i])};
        }
    }
    return (pgoref_bytes){0};
}
