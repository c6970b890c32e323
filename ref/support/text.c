#include <pgoref/support/text.h>

#include <pgoref/support/number.h>

#include <unistr.h>
#include <uniwidth.h>

bool next_list_item(pgoref_bytes *rest, pgoref_bytes *item)
{
    *item = (pgoref_bytes){0};
    while (item->size == 0 && rest->size > 0) {
        const pgoref_bytes line = bytes_take_until(rest, '\n');
        *item = trim_start(trim_end(bytes_after(line, bom_size(line))));
    }
    return item->size > 0;
}

void locate_in_text(pgoref_error *error, pgoref_bytes text)
{
    pgoref_bytes before = {text.data, min_size(error->offset, text.size)};
    error->line = 1;
    for (size_t end; (end = bytes_index(before, '\n')) < before.size; error->line++) {
        before = bytes_after(before, end + 1);
    }
    error->column = before.size + 1;
}

static uint8_t is_special(uint8_t byte)
{
    return (uint8_t)((byte < ' ') + (byte > '~') + (byte == '"') + (byte == '\\'));
}

enum { BLOCK = 16 };

/* A fixed count and no early exit, which compilers vectorise. */
static inline bool is_simple_block(const uint8_t *block)
{
    uint8_t marks[BLOCK];
    for (size_t i = 0; i < BLOCK; i++) {
        marks[i] = is_special(block[i]);
    }
    return memcmp(marks, (const uint8_t[BLOCK]){0}, BLOCK) == 0;
}

size_t simple_size(pgoref_bytes text)
{
    size_t size = 0;
    while (text.size - size >= BLOCK && is_simple_block(text.data + size)) {
        size += BLOCK;
    }
    if (size > 0 && text.size - size < BLOCK && is_simple_block(text.data + text.size - BLOCK)) {
        return text.size;
    }
    while (size < text.size && !is_special(text.data[size])) {
        size++;
    }
    return size;
}

bool is_utf8(pgoref_bytes text)
{
    text = bytes_after(text, simple_size(text));
    return text.size == 0 || u8_check(text.data, text.size) == NULL;
}

size_t next_character(pgoref_bytes text, uint32_t *code_point)
{
    const int size = u8_mbtoucr(code_point, text.data, text.size);
    return size > 0 ? (size_t)size : 0;
}

static bool is_printable(uint32_t c)
{
    const bool controls = c < 0x20 || (c >= 0x7F && c < 0xA0);
    const bool reorders = (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
    return !controls && !reorders && c != 0xFEFF && c != 0xFFFE && c != 0xFFFF;
}

size_t put_printable(pgoref_buffer *out, pgoref_bytes text)
{
    size_t columns = 0;
    while (text.size > 0) {
        size_t size = simple_size(text);
        columns += size;
        if (size == 0) {
            uint32_t code_point = 0;
            size = next_character(text, &code_point);
            size = is_printable(code_point) ? size : 0;
            columns += size > 0 ? (size_t)uc_width(code_point, "UTF-8") : 4;
        }
        if (out && size > 0) {
            buffer_append(out, text.data, size);
        } else if (out) {
            put_text(out, "\\x");
            put_hex(out, text.data[0], 2);
        }
        text = bytes_after(text, max_size(size, 1));
    }
    return columns;
}
