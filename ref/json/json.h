/* JSON to and from C structs, as spec/json.md has it. A table of json_type describes a struct
 * once; reading, writing and comparing all follow that table. */
#ifndef JSON_JSON_H
#define JSON_JSON_H

#include "support/arena.h"

typedef enum json_kind {
    JSON_BOOL,   /* bool */
    JSON_U32,    /* uint32_t */
    JSON_I32,    /* int32_t */
    JSON_U64,    /* uint64_t */
    JSON_I64,    /* int64_t */
    JSON_DOUBLE, /* double, finite */
    JSON_BYTES,  /* pgoref_bytes. Once read, a NUL follows them */
    JSON_OBJECT, /* a struct, of at most 32 members */
    JSON_LIST,   /* a pointer and then a size_t, as in json_list */
    JSON_ARRAY   /* a C array; elements at its end are left out while they are the default */
} json_kind;

typedef struct json_list {
    const void *items;
    size_t count;
} json_list;

typedef enum json_presence {
    JSON_REQUIRED,
    JSON_OPTIONAL, /* may be left out, and is always written */
    JSON_QUIET     /* may be left out, and is while it has its default */
} json_presence;

typedef struct json_type json_type;

typedef struct json_member {
    pgoref_bytes key;
    size_t offset;
    const json_type *type;
    json_presence presence;
} json_member;

/* A string that stands for a whole value. */
typedef struct json_word {
    const char *word;
    const void *value;
} json_word;

struct json_type {
    json_kind kind;
    bool only_words; /* no other value is allowed */
    bool notes_keys; /* its first field, a uint64_t, gets bit i set if member i was given */
    bool one_line;   /* layout, for an object, list or array */
    size_t size;
    const void *fallback;       /* the default; NULL for zeros. A member's is its object's */
    const json_word *words;     /* NULL, or they end in a NULL word */
    const json_member *members; /* of an object */
    size_t member_count;
    const char *format;       /* of a document: it has a member "format", with this value */
    const json_type *element; /* of a list or an array */
};

#define JSON_MEMBER_AS(key, owner, field, type, presence)                                          \
    {                                                                                              \
        {(const uint8_t *)(key), sizeof(key) - 1}, offsetof(owner, field), &(type), presence       \
    }
#define JSON_MEMBER(owner, field, type, presence)                                                  \
    JSON_MEMBER_AS(#field, owner, field, type, presence)

/* The start of a json_type's initialiser. */
#define JSON_OBJECT_OF(owner, table)                                                               \
    .kind = JSON_OBJECT, .size = sizeof(owner), .members = (table), .member_count = COUNT_OF(table)
#define JSON_LIST_OF(type) .kind = JSON_LIST, .size = sizeof(json_list), .element = &(type)

/* json_share is a double from 0 to 1, which a text report shows as a percentage, with a bar.
 * json_texts is a list of json_bytes on one line. */
extern const json_type json_bool, json_u32, json_i32, json_u64, json_i64, json_double, json_share,
    json_bytes, json_texts;

/* Fills `value` from the JSON in `input`. All that it points to is in `memory`. */
pgoref_status json_read(const pgoref_input *input, const json_type *type, arena *memory,
                        void *value);

/* The string under the top-level key "format", if there is one before any fault. */
pgoref_bytes json_peek_format(pgoref_bytes json, arena *memory);

/* `depth` is the indentation of the lines after the first. A document also gets a last newline. */
void json_write(pgoref_buffer *out, const json_type *type, const void *value, size_t depth);
void json_write_document(pgoref_buffer *out, const json_type *type, const void *value);

/* Compares by value. Where they differ, `difference`, unless NULL, is given the first place:
 * "PATH: is FOUND, expected EXPECTED". */
bool json_equal(const json_type *type, const void *found, const void *expected,
                pgoref_buffer *difference);

/* ---- Values, by their type ---- */

void json_set_default(const json_type *type, void *value);

/* A value with its default. NULL without memory. */
void *json_new(const json_type *type, arena *memory);

/* The elements of a list or an array, and the reverse for a list. */
json_list json_elements(const json_type *type, const void *value);
void json_set_list(void *value, json_list list);

/* Moves a buffer of items into the arena, and frees it. Empty after a failure. */
json_list json_keep_list(arena *memory, pgoref_buffer *items, size_t item_size);

/* The word for this value, or NULL. */
const char *json_word_for(const json_type *type, const void *value);

/* Whether a writer leaves this member of `object` out. */
bool json_is_left_out(const json_type *type, const json_member *member, const void *object);

static inline const void *json_at(const void *base, size_t offset)
{
    return (const uint8_t *)base + offset;
}

/* ---- Rules ---- */

enum {
    JSON_RULE_SYNTAX,
    JSON_RULE_TEXT,
    JSON_RULE_KEY_UNKNOWN,
    JSON_RULE_KEY_REPEATED,
    JSON_RULE_KEY_MISSING,
    JSON_RULE_TYPE,
    JSON_RULE_RANGE,
    JSON_RULES
};
extern const pgoref_rule json_rules[JSON_RULES];

#endif
