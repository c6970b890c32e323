/* The scalar types, defaults, and comparison by value. */
#include "json.h"

#include "support/number.h"

const json_type json_bool = {.kind = JSON_BOOL, .size = sizeof(bool)};
const json_type json_u32 = {.kind = JSON_U32, .size = sizeof(uint32_t)};
const json_type json_i32 = {.kind = JSON_I32, .size = sizeof(int32_t)};
const json_type json_u64 = {.kind = JSON_U64, .size = sizeof(uint64_t)};
const json_type json_i64 = {.kind = JSON_I64, .size = sizeof(int64_t)};
const json_type json_double = {.kind = JSON_DOUBLE, .size = sizeof(double)};
const json_type json_share = {.kind = JSON_DOUBLE, .size = sizeof(double)};
const json_type json_bytes = {.kind = JSON_BYTES, .size = sizeof(pgoref_bytes)};
const json_type json_texts = {JSON_LIST_OF(json_bytes), .one_line = true};

void json_set_default(const json_type *type, void *value)
{
    if (type->fallback) {
        memcpy(value, type->fallback, type->size);
    } else {
        memset(value, 0, type->size);
    }
}

void *json_new(const json_type *type, arena *memory)
{
    void *value = arena_allocate(memory, 1, type->size);
    if (value) {
        json_set_default(type, value);
    }
    return value;
}

json_list json_elements(const json_type *type, const void *value)
{
    json_list list = {value, 0};
    if (type->kind == JSON_LIST) {
        memcpy(&list, value, sizeof list);
    } else {
        list.count = type->size / type->element->size;
    }
    return list;
}

void json_set_list(void *value, json_list list)
{
    memcpy(value, &list, sizeof list);
}

json_list json_keep_list(arena *memory, pgoref_buffer *items, size_t item_size)
{
    const pgoref_bytes kept = arena_keep(memory, items);
    return (json_list){kept.size > 0 ? kept.data : NULL, kept.size / item_size};
}

const char *json_word_for(const json_type *type, const void *value)
{
    for (const json_word *word = type->words; word && word->word; word++) {
        if (json_equal(type, value, word->value, NULL)) {
            return word->word;
        }
    }
    return NULL;
}

bool json_is_left_out(const json_type *type, const json_member *member, const void *object)
{
    static const max_align_t zeros[16]; /* larger than any quiet member */
    return member->presence == JSON_QUIET &&
           json_equal(member->type, json_at(object, member->offset),
                      type->fallback ? json_at(type->fallback, member->offset) : zeros, NULL);
}

/* A step of the path from the document down. It is only spelled out for a difference. */
typedef struct step {
    const struct step *outer;
    const json_member *member; /* or NULL, for the element at `index` */
    size_t index;
} step;

static void put_path(pgoref_buffer *out, const step *at)
{
    if (!at) {
        return;
    }
    put_path(out, at->outer);
    if (at->member) {
        put_text(out, at->outer ? "." : "");
        put_bytes(out, at->member->key);
    } else {
        put_format(out, "[%zu]", at->index);
    }
}

static void put_briefly(pgoref_buffer *out, const json_type *type, const void *value)
{
    enum { LONGEST = 120 };
    const size_t start = out->size;
    json_write(out, type, value, 0);
    if (out->size > start + LONGEST && out->status == PGOREF_OK) {
        out->size = start + LONGEST;
        put_text(out, "...");
    }
}

static bool equal(const json_type *type, const void *found, const void *expected, const step *at,
                  pgoref_buffer *difference);

static bool equal_elements(const json_type *type, const void *found, const void *expected,
                           const step *at, pgoref_buffer *difference)
{
    const json_list a = json_elements(type, found);
    const json_list b = json_elements(type, expected);
    for (size_t i = 0; i < min_size(a.count, b.count); i++) {
        const size_t offset = i * type->element->size;
        if (!equal(type->element, json_at(a.items, offset), json_at(b.items, offset),
                   &(step){at, NULL, i}, difference)) {
            return false;
        }
    }
    if (a.count != b.count && difference) {
        put_path(difference, at);
        put_format(difference, ": has %zu elements, expected %zu", a.count, b.count);
    }
    return a.count == b.count;
}

static bool equal(const json_type *type, const void *found, const void *expected, const step *at,
                  pgoref_buffer *difference)
{
    if (type->element) {
        return equal_elements(type, found, expected, at, difference);
    }
    if (type->kind == JSON_OBJECT) {
        for (size_t i = 0; i < type->member_count; i++) {
            const json_member *member = &type->members[i];
            if (!equal(member->type, json_at(found, member->offset),
                       json_at(expected, member->offset), &(step){at, member, 0}, difference)) {
                return false;
            }
        }
        return true;
    }
    const bool same = type->kind == JSON_BYTES ? bytes_equal(*(const pgoref_bytes *)found,
                                                             *(const pgoref_bytes *)expected)
                                               : memcmp(found, expected, type->size) == 0;
    if (!same && difference) {
        put_path(difference, at);
        put_text(difference, ": is ");
        put_briefly(difference, type, found);
        put_text(difference, ", expected ");
        put_briefly(difference, type, expected);
    }
    return same;
}

bool json_equal(const json_type *type, const void *found, const void *expected,
                pgoref_buffer *difference)
{
    return equal(type, found, expected, NULL, difference);
}
