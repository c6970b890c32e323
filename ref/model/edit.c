#include <pgoref/support/model_edit.h>

#include <pgoref/support/number.h>

/* A string is a list of bytes here: both are a pointer and a count. */
static model_list items_of(model_place place)
{
    model_list list = {0};
    if (place.value && (place.type->kind == MODEL_LIST || place.type->kind == MODEL_BYTES)) {
        memcpy(&list, place.value, sizeof list);
    }
    return list;
}

static size_t item_size(model_place place)
{
    return place.type->element ? place.type->element->size : 1;
}

size_t model_length(model_place place)
{
    return items_of(place).count;
}

/* Gives the list new memory for `count` items and a NUL, and copies the first `kept` items there.
 * Returns that memory, or NULL. */
static uint8_t *reallocate(model_place place, size_t kept, size_t count, arena *memory)
{
    const model_list old = items_of(place);
    uint8_t *items = arena_zeroed(memory, count + 1, item_size(place));
    if (!items) {
        return NULL;
    }
    model_set_list(place.value, (model_list){items, count});
    if (old.items) {
        memcpy(items, old.items, kept * item_size(place));
    }
    return items;
}

static model_place find_member(model_place object, pgoref_bytes key)
{
    for (size_t i = 0; i < object.type->member_count; i++) {
        const model_member *member = &object.type->members[i];
        if (bytes_equal(member->key, key)) {
            return (model_place){member->type, (uint8_t *)object.value + member->offset};
        }
    }
    return (model_place){0};
}

static model_place find_element(model_place list, pgoref_bytes digits, arena *memory)
{
    uint64_t index = 0;
    if (!list.type->element || parse_digits(digits, 10, &index) != NUMBER_OK) {
        return (model_place){0};
    }
    const size_t count = model_elements(list.type, list.value).count;
    if (index >= count) {
        return (model_place){0};
    }
    /* An array is part of its struct, which is a copy already. */
    uint8_t *items =
        list.type->kind == MODEL_ARRAY ? list.value : reallocate(list, count, count, memory);
    return (model_place){list.type->element, items ? items + index * item_size(list) : NULL};
}

model_place model_find_for_edit(model_place root, pgoref_bytes path, arena *memory)
{
    model_place at = root;
    while (at.value && path.size > 0) {
        pgoref_bytes indices = bytes_take_until(&path, '.');
        at = find_member(at, bytes_take_until(&indices, '['));
        while (at.value && indices.size > 0) {
            at = find_element(at, bytes_take_until(&indices, ']'), memory);
            bytes_take_until(&indices, '[');
        }
    }
    return at;
}

/* Makes a copy differ from its original: adds `step` to a number, or appends it to a string.
 * In an object, the first member changes. */
static void make_distinct(const model_type *type, uint8_t *value, size_t step, arena *memory)
{
    if (type->kind == MODEL_OBJECT) {
        make_distinct(type->members[0].type, value + type->members[0].offset, step, memory);
    } else if (type->kind == MODEL_BYTES) {
        pgoref_bytes *text = (void *)value;
        *text = arena_format(memory, "%.*s%zu", QUOTED(*text), step);
    } else if (type->kind == MODEL_U32 && !type->only_words) {
        *(uint32_t *)(void *)value += (uint32_t)step;
    } else if (type->kind == MODEL_U64) {
        *(uint64_t *)(void *)value += step;
    }
}

bool model_grow(model_place place, size_t count, arena *memory)
{
    const size_t old = model_length(place);
    const size_t size = item_size(place);
    const bool is_string = place.type->kind == MODEL_BYTES;
    if (count < old || (!is_string && old == 0)) {
        return false;
    }
    uint8_t *items = reallocate(place, old, count, memory);
    if (!items) {
        return false;
    }
    if (is_string) {
        memset(items + old, 'x', count - old);
        return true;
    }
    for (size_t i = old; i < count; i++) {
        memcpy(items + i * size, items + (old - 1) * size, size);
        make_distinct(place.type->element, items + i * size, i - old + 1, memory);
    }
    return true;
}

void model_remove(model_place place, size_t first, size_t count, arena *memory)
{
    const model_list old = items_of(place);
    const size_t size = item_size(place);
    uint8_t *items = reallocate(place, first, old.count - count, memory);
    if (items) {
        memcpy(items + first * size, model_at(old.items, (first + count) * size),
               (old.count - first - count) * size);
    }
}
