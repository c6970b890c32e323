/* Describing a struct once, so that generic code can walk, default, compare and edit it, and read
 * and write it as JSON. The compiler checks each description against its struct.
 *
 *     typedef struct { uint32_t line; bytes_list words; } sentence;
 *
 *     #define MODEL_OWNER sentence
 *     static const model_member sentence_members[] = {
 *         MODEL_MEMBER(line, model_u32, REQUIRED),
 *         MODEL_LIST_MEMBER(words, model_texts, OPTIONAL),
 *     };
 *     static DESCRIBE_OBJECT(sentence_type, sentence_members, MODEL_ONE_LINE);
 *     #undef MODEL_OWNER
 *
 * A member of another type than its description says fails to compile, in a _Generic selection. */
#ifndef PGOREF_SUPPORT_MODEL_H
#define PGOREF_SUPPORT_MODEL_H

#include "arena.h"

/* ---- Lists ---- */

#define LIST_OF(type)                                                                              \
    struct {                                                                                       \
        const type *items;                                                                         \
        size_t count;                                                                              \
    }

typedef LIST_OF(pgoref_bytes) bytes_list;

/* Any list, for code that has its type's description. */
typedef LIST_OF(void) model_list;

/* Moves a buffer of items into the arena, frees it, and makes them the list. Empty on failure. */
#define KEEP_LIST(list, memory, buffer) KEEP_ITEMS((list).items, (list).count, memory, buffer)
#define KEEP_ITEMS(items, count, memory, buffer)                                                   \
    ((items) = arena_keep_items(memory, buffer, sizeof *(items), &(count)))

/* ---- Descriptions ---- */

typedef enum model_kind {
    MODEL_BOOL,   /* bool */
    MODEL_U32,    /* uint32_t */
    MODEL_I32,    /* int32_t */
    MODEL_U64,    /* uint64_t */
    MODEL_I64,    /* int64_t */
    MODEL_DOUBLE, /* double, finite */
    MODEL_BYTES,  /* pgoref_bytes. From json_read(), a NUL follows them */
    MODEL_OBJECT, /* a struct */
    MODEL_LIST,   /* a pointer, and then a size_t that counts the items */
    MODEL_ARRAY   /* a C array; JSON omits the elements at its end that have the default value */
} model_kind;

enum { MODEL_MOST_MEMBERS = 32 };

typedef enum model_presence {
    MODEL_REQUIRED,
    MODEL_OPTIONAL,    /* may be omitted, and is always written */
    MODEL_OMIT_DEFAULT /* may be omitted, and is written only if it differs from its default */
} model_presence;

typedef struct model_type model_type;

typedef struct model_member {
    pgoref_bytes key;
    size_t offset;
    const model_type *type;
    model_presence presence;
} model_member;

/* A string that stands for a whole value. */
typedef struct model_word {
    const char *word;
    const void *value;
} model_word;

struct model_type {
    model_kind kind;
    bool only_words; /* no other value is allowed */
    bool notes_keys; /* its first field, a uint64_t, gets bit i set if member i was given */
    bool one_line;   /* the layout of an object, a list or an array */
    bool is_share;   /* a double from 0 to 1 */
    size_t size;
    const void *fallback;    /* the default; NULL for zeros. A member's is in that of its object */
    const model_word *words; /* NULL, or they end in a NULL word */

    const model_member *members; /* of an object */
    size_t member_count;
    const char *format; /* of a document: it has a member "format", with this value */

    const model_type *element; /* of a list or an array */
};

/* ---- Declaring types. NAME_value is the C type of a value, and NAME_item of a list's item. */

#define DECLARE_TYPE(name, c_type)                                                                 \
    extern const model_type name;                                                                  \
    typedef c_type name##_value
#define DECLARE_LIST(name, c_type)                                                                 \
    extern const model_type name;                                                                  \
    typedef c_type name##_item

DECLARE_TYPE(model_bool, bool);
DECLARE_TYPE(model_u32, uint32_t);
DECLARE_TYPE(model_i32, int32_t);
DECLARE_TYPE(model_u64, uint64_t);
DECLARE_TYPE(model_i64, int64_t);
DECLARE_TYPE(model_double, double);
DECLARE_TYPE(model_share, double);
DECLARE_TYPE(model_bytes, pgoref_bytes);
DECLARE_LIST(model_texts, pgoref_bytes);

/* ---- Defining types. `...` is one of the two layouts, and then any other model_type fields. */

#define MODEL_ONE_LINE .one_line = true
#define MODEL_INDENTED .one_line = false

/* The struct is MODEL_OWNER. */
#define DESCRIBE_OBJECT(name, table, ...)                                                          \
    const model_type name = {.kind = MODEL_OBJECT,                                                 \
                             .size = sizeof(MODEL_OWNER),                                          \
                             .members = (table),                                                   \
                             .member_count = COUNT_OF(table),                                      \
                             __VA_ARGS__};                                                         \
    _Static_assert(COUNT_OF(table) <= MODEL_MOST_MEMBERS, #name " has too many members");          \
    typedef MODEL_OWNER name##_value

#define DESCRIBE_LIST(name, element_type, ...)                                                     \
    const model_type name = {                                                                      \
        .kind = MODEL_LIST, .size = sizeof(model_list), .element = &(element_type), __VA_ARGS__};  \
    typedef element_type##_value name##_item

#define DESCRIBE_ARRAY(name, element_type, length, ...)                                            \
    const model_type name = {.kind = MODEL_ARRAY,                                                  \
                             .size = (length) * sizeof(element_type##_value),                      \
                             .element = &(element_type),                                           \
                             __VA_ARGS__};                                                         \
    typedef element_type##_value name##_value[length]

/* A uint32_t with a MODEL_WORD for each of its values. `...` sets `.only_words`. */
#define DESCRIBE_ENUM(name, table, ...)                                                            \
    const model_type name = {                                                                      \
        .kind = MODEL_U32, .size = sizeof(uint32_t), .words = (table), __VA_ARGS__};               \
    typedef uint32_t name##_value

#define MODEL_WORD(word, number)                                                                   \
    {                                                                                              \
        word, &(const uint32_t)                                                                    \
        {                                                                                          \
            number                                                                                 \
        }                                                                                          \
    }

/* The address of a constant of the type MODEL_OWNER, for a word or a default. */
#define MODEL_CONSTANT(variable) _Generic(&(variable), const MODEL_OWNER * : &(variable))
#define MODEL_DEFAULT(variable) .fallback = MODEL_CONSTANT(variable)

/* ---- Members of MODEL_OWNER. `presence` is REQUIRED, OPTIONAL or OMIT_DEFAULT. ---- */

/* Each has a form that ends in _AS, for a key that is not the field's name. */
#define MODEL_MEMBER(field, type, presence) MODEL_MEMBER_AS(#field, field, type, presence)

/* A LIST_OF(). */
#define MODEL_LIST_MEMBER(field, type, presence) MODEL_LIST_MEMBER_AS(#field, field, type, presence)

/* A pointer, with its count in the next field. */
#define MODEL_ITEMS_MEMBER(items, count, type, presence)                                           \
    MODEL_ITEMS_MEMBER_AS(#items, items, count, type, presence)

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are types and member names */
#define MODEL_MEMBER_AS(key, field, type, presence)                                                \
    {                                                                                              \
        BYTES_LITERAL(key), MODEL_OFFSET(field, type##_value), &type, MODEL_##presence             \
    }

#define MODEL_LIST_MEMBER_AS(key, field, type, presence)                                           \
    MODEL_ITEMS_MEMBER_AS(key, field.items, field.count, type, presence)

#define MODEL_ITEMS_MEMBER_AS(key, items, count, type, presence)                                   \
    {                                                                                              \
        BYTES_LITERAL(key),                                                                        \
            MODEL_LIST_OFFSET(MODEL_OFFSET(items, const type##_item *),                            \
                              MODEL_OFFSET(count, size_t)),                                        \
            &type, MODEL_##presence                                                                \
    }

#define MODEL_OFFSET(field, c_type)                                                                \
    _Generic(&((MODEL_OWNER *)0)->field, c_type * : offsetof(MODEL_OWNER, field))
/* NOLINTEND(bugprone-macro-parentheses) */

#define MODEL_LIST_OFFSET(items, count)                                                            \
    ((items) + 0 * sizeof(struct {                                                                 \
                   _Static_assert((count) == (items) + sizeof(void *),                             \
                                  "the count must follow the items");                              \
                   char unused;                                                                    \
               }))

/* ---- Values, by their type ---- */

void model_set_default(const model_type *type, void *value);

/* Allocates a value and sets it to its default. Returns NULL without memory. */
void *model_new(const model_type *type, arena *memory);

/* Returns the elements of a list or an array. */
model_list model_elements(const model_type *type, const void *value);

void model_set_list(void *value, model_list list);

/* Returns the word for this value, or NULL. */
const char *model_word_for(const model_type *type, const void *value);

/* True if a writer omits this member of `object`. */
bool model_is_omitted(const model_type *type, const model_member *member, const void *object);

static inline const void *model_at(const void *base, size_t offset)
{
    return (const uint8_t *)base + offset;
}

/* Two scalars that differ, or two lists of different lengths. */
typedef struct model_difference {
    pgoref_buffer *path; /* the caller's; their path is appended */
    const model_type *type;
    const void *found, *expected;
} model_difference;

/* Compares by value. `first` may be NULL; otherwise it is given the first difference. */
bool model_equal(const model_type *type, const void *found, const void *expected,
                 model_difference *first);

#endif
