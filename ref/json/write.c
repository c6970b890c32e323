/* Writing a struct as JSON. */
#include <pgoref/support/json.h>

#include <pgoref/support/number.h>
#include <pgoref/support/text.h>

/* Larger integers are quoted, because readers that hold numbers as doubles would round them. */
#define LARGEST_BARE ((UINT64_C(1) << 53) - 1)

static void write_escape(pgoref_buffer *out, uint8_t code_point)
{
    put_char(out, '\\');
    switch (code_point) {
    case '"':
    case '\\':
        put_char(out, code_point);
        break;
    case '\n':
        put_char(out, 'n');
        break;
    case '\t':
        put_char(out, 't');
        break;
    default:
        put_char(out, 'u');
        put_hex(out, code_point, 4);
        break;
    }
}

/* The first `simple` bytes are known to need no escape. */
static void write_string(pgoref_buffer *out, pgoref_bytes text, size_t simple)
{
    put_char(out, '"');
    size_t plain = 0;
    for (size_t i = simple; i < text.size; i++) {
        const uint8_t byte = text.data[i];
        /* U+0080 to U+009F, like the controls below a space, could control a terminal. */
        const bool is_c1 = byte == 0xC2 && text.data[i + 1] < 0xA0;
        if (byte >= ' ' && byte != '"' && byte != '\\' && byte != 0x7F && !is_c1) {
            continue;
        }
        buffer_append(out, text.data + plain, i - plain);
        if (is_c1) {
            i++; /* the second byte equals the code point */
        }
        write_escape(out, text.data[i]);
        plain = i + 1;
    }
    put_bytes(out, bytes_after(text, plain));
    put_char(out, '"');
}

static void write_bytes(pgoref_buffer *out, pgoref_bytes bytes)
{
    const size_t simple = simple_size(bytes);
    if (simple == bytes.size || is_utf8(bytes_after(bytes, simple))) {
        write_string(out, bytes, simple);
    } else {
        put_text(out, "{\"hex\": \"");
        put_hex_bytes(out, bytes);
        put_text(out, "\"}");
    }
}

static void write_integer(pgoref_buffer *out, bool negative, uint64_t magnitude)
{
    if (!negative && magnitude <= LARGEST_BARE) {
        put_decimal(out, magnitude);
        return;
    }
    const char *quote = magnitude > LARGEST_BARE ? "\"" : "";
    put_text(out, quote);
    if (negative) {
        put_char(out, '-');
    }
    put_decimal(out, magnitude);
    put_text(out, quote);
}

static void write_signed(pgoref_buffer *out, int64_t value)
{
    write_integer(out, value < 0, value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
}

/* Writes the fewest digits, from 15 up, that read back as the same number. */
static void write_double(pgoref_buffer *out, double value)
{
    if (!buffer_reserve(out, 32)) { /* so that the buffer is not drained between attempts */
        return;
    }
    const size_t start = out->size;
    double read_back = 0;
    for (int digits = 15; digits <= 17; digits++) {
        buffer_truncate(out, start);
        put_format(out, "%.*g", digits, value);
        parse_double(bytes_after(buffer_bytes(out), start), &read_back);
        if (read_back == value) {
            return;
        }
    }
}

static void new_line(pgoref_buffer *out, size_t depth)
{
    uint8_t *room = buffer_extend(out, 1 + 2 * depth);
    if (room) {
        room[0] = '\n';
        memset(room + 1, ' ', 2 * depth);
    }
}

static size_t item_depth(const model_type *type, size_t depth)
{
    return type->one_line ? depth : depth + 1;
}

static inline void begin_item(pgoref_buffer *out, const model_type *type, size_t position,
                              size_t depth)
{
    if (position > 0) {
        put_char(out, ',');
    }
    if (!type->one_line) {
        new_line(out, depth + 1);
    } else if (position > 0) {
        put_char(out, ' ');
    }
}

static void end_items(pgoref_buffer *out, const model_type *type, size_t count, size_t depth)
{
    if (!type->one_line && count > 0) {
        new_line(out, depth);
    }
    put_char(out, type->kind == MODEL_OBJECT ? '}' : ']');
}

static void write_object(pgoref_buffer *out, const model_type *type, const void *value,
                         size_t depth)
{
    size_t written = 0;
    put_char(out, '{');
    if (type->format) {
        begin_item(out, type, written++, depth);
        put_text(out, "\"format\": ");
        write_bytes(out, bytes_of(type->format));
    }
    for (size_t i = 0; i < type->member_count; i++) {
        const model_member *member = &type->members[i];
        if (member->presence == MODEL_OMIT_DEFAULT && model_is_omitted(type, member, value)) {
            continue;
        }
        begin_item(out, type, written++, depth);
        uint8_t *room = buffer_extend(out, member->key.size + 4);
        if (room) {
            room[0] = '"';
            memcpy(room + 1, member->key.data, member->key.size);
            memcpy(room + 1 + member->key.size, (uint8_t[]){'"', ':', ' '}, 3);
        }
        json_write(out, member->type, model_at(value, member->offset), item_depth(type, depth));
    }
    end_items(out, type, written, depth);
}

static void write_elements(pgoref_buffer *out, const model_type *type, const void *value,
                           size_t depth)
{
    const model_type *element = type->element;
    model_list list = model_elements(type, value);
    while (type->kind == MODEL_ARRAY && list.count > 0 &&
           model_equal(element, model_at(list.items, (list.count - 1) * element->size),
                       element->fallback, NULL)) {
        list.count--;
    }
    put_char(out, '[');
    for (size_t i = 0; i < list.count && out->status == PGOREF_OK; i++) {
        begin_item(out, type, i, depth);
        json_write(out, element, model_at(list.items, i * element->size), item_depth(type, depth));
    }
    end_items(out, type, list.count, depth);
}

void json_write(pgoref_buffer *out, const model_type *type, const void *value, size_t depth)
{
    const char *word = type->words ? model_word_for(type, value) : NULL;
    if (word) {
        write_bytes(out, bytes_of(word));
        return;
    }
    switch (type->kind) {
    case MODEL_BOOL:
        put_text(out, *(const bool *)value ? "true" : "false");
        break;
    case MODEL_U32:
        put_decimal(out, *(const uint32_t *)value);
        break;
    case MODEL_I32:
        write_signed(out, *(const int32_t *)value);
        break;
    case MODEL_U64:
        write_integer(out, false, *(const uint64_t *)value);
        break;
    case MODEL_I64:
        write_signed(out, *(const int64_t *)value);
        break;
    case MODEL_DOUBLE:
        write_double(out, *(const double *)value);
        break;
    case MODEL_BYTES:
        write_bytes(out, *(const pgoref_bytes *)value);
        break;
    case MODEL_OBJECT:
        write_object(out, type, value, depth);
        break;
    case MODEL_LIST:
    case MODEL_ARRAY:
        write_elements(out, type, value, depth);
        break;
    }
}

void json_write_document(pgoref_buffer *out, const model_type *type, const void *value)
{
    json_write(out, type, value, 0);
    put_char(out, '\n');
}
