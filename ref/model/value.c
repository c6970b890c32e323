/* The scalar types, defaults, and comparison by value. */
#include <pgoref/support/model.h>

#include <pgoref/support/number.h>

const model_type model_bool = {.kind = MODEL_BOOL, .size = sizeof(bool)};
const model_type model_u32 = {.kind = MODEL_U32, .size = sizeof(uint32_t)};
const model_type model_i32 = {.kind = MODEL_I32, .size = sizeof(int32_t)};
const model_type model_u64 = {.kind = MODEL_U64, .size = sizeof(uint64_t)};
const model_type model_i64 = {.kind = MODEL_I64, .size = sizeof(int64_t)};
const model_type model_double = {.kind = MODEL_DOUBLE, .size = sizeof(double)};
const model_type model_share = {.kind = MODEL_DOUBLE, .size = sizeof(double), .is_share = true};
const model_type model_bytes = {.kind = MODEL_BYTES, .size = sizeof(pgoref_bytes)};
DESCRIBE_LIST(model_texts, model_bytes, MODEL_ONE_LINE);

void model_set_default(const model_type *type, void *value)
{
    if (type->fallback) {
        memcpy(value, type->fallback, type->size);
    } else if (type->kind == MODEL_ARRAY) {
        for (size_t at = 0; at < type->size; at += type->element->size) {
            model_set_default(type->element, (uint8_t *)value + at);
        }
    } else {
        memset(value, 0, type->size);
    }
}

void *model_new(const model_type *type, arena *memory)
{
    void *value = arena_allocate(memory, 1, type->size);
    if (value) {
        model_set_default(type, value);
    }
    return value;
}

model_list model_elements(const model_type *type, const void *value)
{
    model_list list = {value, 0};
    if (type->kind == MODEL_LIST) {
        memcpy(&list, value, sizeof list);
    } else {
        list.count = type->size / type->element->size;
    }
    return list;
}

void model_set_list(void *value, model_list list)
{
    memcpy(value, &list, sizeof list);
}

const char *model_word_for(const model_type *type, const void *value)
{
    for (const model_word *word = type->words; word && word->word; word++) {
        if (model_equal(type, value, word->value, NULL)) {
            return word->word;
        }
    }
    return NULL;
}

bool model_is_omitted(const model_type *type, const model_member *member, const void *object)
{
    static const max_align_t zeros[16]; /* larger than any member that can be omitted */
    if (member->presence != MODEL_OMIT_DEFAULT) {
        return false;
    }
    const void *default_value = type->fallback ? model_at(type->fallback, member->offset) : zeros;
    return model_equal(member->type, model_at(object, member->offset), default_value, NULL);
}

/* A step of the path to a value. The path becomes text only when a difference is found. */
typedef struct step {
    const struct step *outer;
    const model_member *member; /* or NULL, for the element at `index` */
    size_t index;
} step;

static void put_path(pgoref_buffer *out, const step *at)
{
    if (!at) {
        return;
    }
    put_path(out, at->outer);
    if (at->member) {
        if (at->outer) {
            put_char(out, '.');
        }
        put_bytes(out, at->member->key);
    } else {
        put_format(out, "[%zu]", at->index);
    }
}

/* Always returns false, which is the result of the comparison. */
static bool record_difference(const model_type *type, const void *found, const void *expected,
                              const step *at, model_difference *first)
{
    if (first) {
        put_path(first->path, at);
        *first = (model_difference){first->path, type, found, expected};
    }
    return false;
}

static bool equal(const model_type *type, const void *found, const void *expected, const step *at,
                  model_difference *first);

static bool equal_elements(const model_type *type, const void *found, const void *expected,
                           const step *at, model_difference *first)
{
    const model_list a = model_elements(type, found);
    const model_list b = model_elements(type, expected);
    const size_t compared = a.items == b.items ? 0 : min_size(a.count, b.count);
    for (size_t i = 0; i < compared; i++) {
        const size_t offset = i * type->element->size;
        if (!equal(type->element, model_at(a.items, offset), model_at(b.items, offset),
                   &(step){at, NULL, i}, first)) {
            return false;
        }
    }
    return a.count == b.count || record_difference(type, found, expected, at, first);
}

static bool equal_members(const model_type *type, const void *found, const void *expected,
                          const step *at, model_difference *first)
{
    for (size_t i = 0; i < type->member_count; i++) {
        const model_member *member = &type->members[i];
        if (!equal(member->type, model_at(found, member->offset),
                   model_at(expected, member->offset), &(step){at, member, 0}, first)) {
            return false;
        }
    }
    return true;
}

static bool equal_scalars(const model_type *type, const void *found, const void *expected)
{
    if (type->kind == MODEL_BYTES) {
        return bytes_equal(*(const pgoref_bytes *)found, *(const pgoref_bytes *)expected);
    }
    return memcmp(found, expected, type->size) == 0;
}

static bool equal(const model_type *type, const void *found, const void *expected, const step *at,
                  model_difference *first)
{
    if (type->element) {
        return equal_elements(type, found, expected, at, first);
    }
    if (type->kind == MODEL_OBJECT) {
        return equal_members(type, found, expected, at, first);
    }
    return equal_scalars(type, found, expected) ||
           record_difference(type, found, expected, at, first);
}

bool model_equal(const model_type *type, const void *found, const void *expected,
                 model_difference *first)
{
    return equal(type, found, expected, NULL, first);
}
