#include <pgoref/support/text.h>

#include <pgoref/support/names.h>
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

/* Adds instead of using ||, so that is_simple_block() has no branches. */
static uint8_t is_special(uint8_t byte)
{
    return (uint8_t)((byte < ' ') + (byte > '~') + (byte == '"') + (byte == '\\'));
}

enum { BLOCK = 16 };

/* The loop has a fixed count and no early exit, so that compilers vectorise it. */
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

/* Returns the size of the printable text at the start, and adds its width to `columns`.
 * Returns 0 if the first byte must be escaped. */
static size_t measure_printable(pgoref_bytes text, size_t *columns)
{
    const size_t simple = simple_size(text);
    if (simple > 0) {
        *columns += simple;
        return simple;
    }
    uint32_t code_point = 0;
    const size_t size = next_character(text, &code_point);
    if (size == 0 || !is_printable(code_point)) {
        return 0;
    }
    *columns += (size_t)uc_width(code_point, "UTF-8");
    return size;
}

size_t put_printable(pgoref_buffer *out, pgoref_bytes text)
{
    size_t columns = 0;
    while (text.size > 0) {
        const size_t size = measure_printable(text, &columns);
        if (size == 0) {
            columns += strlen("\\xNN");
            if (out) {
                put_text(out, "\\x");
                put_hex(out, text.data[0], 2);
            }
        } else if (out) {
            buffer_append(out, text.data, size);
        }
        text = bytes_after(text, max_size(size, 1));
    }
    return columns;
}

void put_shortened(pgoref_buffer *out, pgoref_bytes text)
{
    buffer_append(out, text.data, min_size(text.size, LONGEST_REPEATED));
    if (text.size > LONGEST_REPEATED) {
        put_text(out, "...");
        put_hex(out, hash_bytes(text, 0), 16);
    }
}
