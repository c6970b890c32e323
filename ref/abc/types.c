/* Type descriptors as upstream's assembler spells them (spec/abc.md, 4). */
#include "abc.h"

#include <pgoref/support/names.h>

enum { MAX_UNION_DEPTH = 8 };

static bool take_type(pgoref_bytes *rest, unsigned depth, pgoref_buffer *out);

static bool take_prefix(pgoref_bytes *rest, const char *prefix)
{
    if (!bytes_start_with(*rest, bytes_of(prefix))) {
        return false;
    }
    *rest = bytes_after(*rest, strlen(prefix));
    return true;
}

/* Writes the members of the union in sorted order, each once. */
static bool take_union(pgoref_bytes *rest, unsigned depth, pgoref_buffer *out)
{
    names members = {0};
    const size_t start = out->size;
    bool is_valid = depth < MAX_UNION_DEPTH;
    do {
        is_valid = is_valid && take_type(rest, depth + 1, out) && out->status == PGOREF_OK;
        if (is_valid) {
            names_add(&members, bytes_after(buffer_bytes(out), start));
            buffer_truncate(out, start);
        }
    } while (is_valid && !take_prefix(rest, "}"));

    const uint32_t *order = names_sorted(&members, &members.copies);
    for (uint32_t i = 0; order && i < names_count(&members); i++) {
        put_text(out, i == 0 ? "{U" : ",");
        put_bytes(out, names_at(&members, order[i]));
    }
    put_char(out, '}');
    buffer_move(out, &(pgoref_buffer){.status = order ? members.status : PGOREF_NO_MEMORY});
    names_free(&members);
    return is_valid;
}

static bool take_component(pgoref_bytes *rest, unsigned depth, pgoref_buffer *out)
{
    static const char *const primitives[][2] = {
        {"Z", "u1"},  {"B", "i8"},   {"H", "u8"},  {"S", "i16"}, {"C", "u16"},
        {"I", "i32"}, {"U", "u32"},  {"F", "f32"}, {"D", "f64"}, {"J", "i64"},
        {"Q", "u64"}, {"V", "void"}, {"A", "any"}, {"Y", "Y"},   {"N", "N"}};
    if (take_prefix(rest, "L")) {
        const size_t available = rest->size;
        const pgoref_bytes name = bytes_take_until(rest, ';');
        put_bytes(out, name);
        return name.size > 0 && name.size < available;
    }
    for (size_t i = 0; i < COUNT_OF(primitives); i++) {
        if (take_prefix(rest, primitives[i][0])) {
            put_text(out, primitives[i][1]);
            return true;
        }
    }
    return take_prefix(rest, "{U") && take_union(rest, depth, out);
}

static bool take_type(pgoref_bytes *rest, unsigned depth, pgoref_buffer *out)
{
    size_t rank = 0;
    while (take_prefix(rest, "[")) {
        rank++;
    }
    const bool is_valid = take_component(rest, depth, out);
    for (; rank > 0; rank--) {
        put_text(out, "[]");
    }
    return is_valid;
}

bool abc_put_type(pgoref_buffer *out, pgoref_bytes descriptor)
{
    const size_t start = out->size;
    const bool is_valid = take_type(&descriptor, 0, out) && descriptor.size == 0;
    for (size_t i = start; i < out->size; i++) {
        if (out->data[i] == '/') {
            out->data[i] = '.';
        }
    }
    return is_valid;
}
