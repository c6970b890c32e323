/* Reading JSON into a struct, in one pass and without a tree. The types bound the nesting. */
#include "parse.h"
#include "spec/json_rules.h"

#include <pgoref/support/number.h>
#include <pgoref/support/report.h>
#include <pgoref/support/text.h>

const pgoref_rule json_rules[] = JSON_RULE_TABLE;

enum { DEEPEST = 16, FORMAT_BIT = 63 };

/* An object, list or array that is open. */
typedef struct {
    const model_type *type;
    uint8_t *value;
    const model_member *member; /* whose value comes next, or is being read */
    uint64_t seen;              /* a bit for each member, and FORMAT_BIT for "format" */
    size_t count;               /* of the members or elements begun */
    bool is_hex;                /* {"hex": ...}, standing for bytes */
    pgoref_buffer items;        /* of a list, until it closes */
} frame;

/* Where the next value goes. */
typedef struct {
    const model_type *type;
    void *value;
} target;

typedef struct {
    const pgoref_input *input;
    arena *memory;
    bool borrows; /* strings may point into the input */
    json_parser parser;
    target document;
    frame frames[DEEPEST];
    size_t depth;
    size_t end; /* of the document, once it has closed */
} binder;

static const model_member format_member = {BYTES_LITERAL("format"), 0, &model_bytes,
                                           MODEL_REQUIRED};

/* An object whose one member is the whole value. */
static const model_member hex_member = {BYTES_LITERAL("hex"), 0, &model_bytes, MODEL_REQUIRED};
static const model_type hex_type = {
    .kind = MODEL_OBJECT, .size = sizeof(pgoref_bytes), .members = &hex_member, .member_count = 1};

/* ---- Errors ---- */

/* Reports an error at the path of the outermost `depth` frames. Returns 0, which stops YAJL. */
__attribute__((format(printf, 4, 5))) static int refuse(binder *b, int rule, size_t depth,
                                                        const char *format, ...)
{
    pgoref_buffer path = {0};
    for (const frame *f = b->frames; f < b->frames + depth; f++) {
        if (f->member) {
            if (path.size > 0) {
                put_char(&path, '.');
            }
            put_bytes(&path, f->member->key);
        } else if (f->type->element && f->count > 0) {
            put_format(&path, "[%zu]", f->count - 1);
        }
    }
    const size_t end = rule == JSON_RULE_SYNTAX ? b->parser.stop : json_token_end(&b->parser);
    pgoref_error error = {.rule = &json_rules[rule],
                          .path = buffer_string(&path),
                          .has_offset = true,
                          .offset = end > 0 ? end - 1 : 0};
    locate_in_text(&error, b->input->bytes);
    va_list arguments;
    va_start(arguments, format);
    report_list(b->input, error, format, arguments);
    va_end(arguments);
    pgoref_buffer_free(&path);
    return 0;
}

static void put_expectation(pgoref_buffer *out, const model_type *type)
{
    static const char *const kinds[] = {
        [MODEL_BOOL] = "true or false",
        [MODEL_U32] = "an integer from 0 to 4294967295",
        [MODEL_I32] = "an integer from -2147483648 to 2147483647",
        [MODEL_U64] = "an integer from 0 to 18446744073709551615",
        [MODEL_I64] = "an integer from -9223372036854775808 to 9223372036854775807",
        [MODEL_DOUBLE] = "a finite number",
        [MODEL_BYTES] = "a string, or {\"hex\": \"...\"}",
        [MODEL_OBJECT] = "an object",
        [MODEL_LIST] = "an array",
        [MODEL_ARRAY] = "an array"};
    if (!type->only_words) {
        put_text(out, kinds[type->kind]);
    }
    for (const model_word *word = type->words; word && word->word; word++) {
        if (out->size > 0) {
            const bool is_last = word[1].word == NULL;
            put_text(out, is_last ? " or " : ", ");
        }
        put_format(out, "\"%s\"", word->word);
    }
}

static int refuse_value(binder *b, int rule, target t, const char *quote, pgoref_bytes found)
{
    pgoref_buffer expected = {0};
    put_expectation(&expected, t.type);
    refuse(b, rule, b->depth, "is %s%.*s%s, must be %s", quote, QUOTED(found), quote,
           buffer_string(&expected));
    pgoref_buffer_free(&expected);
    return 0;
}

static int refuse_type(binder *b, target t, const char *found)
{
    if (!t.type) { /* next_target() has already failed */
        return 0;
    }
    return refuse_value(b, JSON_RULE_TYPE, t, "", bytes_of(found));
}

/* ---- Scalars ---- */

/* Returns the innermost open frame. At the top level it returns the first, which is all zeros. */
static const frame *innermost_frame(const binder *b)
{
    return &b->frames[b->depth > 0 ? b->depth - 1 : 0];
}

/* Returns where the next value goes. Its type is NULL after a failure. */
static inline target next_target(binder *b)
{
    if (b->depth == 0) {
        return b->document;
    }
    frame *top = &b->frames[b->depth - 1];
    if (top->member) {
        return (target){top->member->type, top->value + top->member->offset};
    }
    const model_type *element = top->type->element;
    if (top->type->kind == MODEL_ARRAY) {
        if (top->count * element->size == top->type->size) {
            refuse(b, JSON_RULE_RANGE, b->depth - 1, "must have at most %zu elements", top->count);
            return (target){0};
        }
        return (target){element, top->value + top->count++ * element->size};
    }
    void *item = buffer_extend(&top->items, element->size);
    if (!item) {
        b->memory->status = PGOREF_NO_MEMORY;
        return (target){0};
    }
    top->count++;
    model_set_default(element, item);
    return (target){element, item};
}

static number_status store_integer(target t, bool is_quoted, pgoref_bytes text)
{
    uint64_t lowest = 0;
    uint64_t highest = t.type->size == 4 ? UINT32_MAX : UINT64_MAX;
    if (t.type->kind == MODEL_I32 || t.type->kind == MODEL_I64) {
        highest /= 2;
        lowest = highest + 1;
    }
    uint64_t value = 0;
    number_status status;
    if (is_quoted) {
        status = parse_integer(text, lowest, highest, &value);
    } else {
        status = parse_whole_number(text, lowest, highest, &value);
    }
    if (t.type->size == 4) {
        *(uint32_t *)t.value = (uint32_t)value;
    } else {
        *(uint64_t *)t.value = value;
    }
    return status;
}

static int store_number(binder *b, target t, bool is_quoted, pgoref_bytes text)
{
    const model_kind kind = t.type->kind;
    number_status status = NUMBER_MALFORMED;
    if (kind == MODEL_DOUBLE) {
        status = parse_double(text, t.value);
    } else if (kind >= MODEL_U32 && kind <= MODEL_I64 && !t.type->only_words) {
        status = store_integer(t, is_quoted, text);
    }
    if (status == NUMBER_OK) {
        return 1;
    }
    const bool is_range = status == NUMBER_TOO_LARGE || (t.type->words && is_quoted);
    const int rule = is_range ? JSON_RULE_RANGE : JSON_RULE_TYPE;
    return refuse_value(b, rule, t, is_quoted ? "\"" : "", text);
}

static int store_hex(binder *b, pgoref_bytes *bytes, pgoref_bytes text)
{
    uint8_t *data = arena_zeroed(b->memory, text.size / 2 + 1, 1);
    *bytes = (pgoref_bytes){data, text.size / 2};
    if (!data) {
        return 0;
    }
    return parse_hex_bytes(text, data) ||
           refuse(b, JSON_RULE_TYPE, b->depth, "is \"%.*s\", must be pairs of hex digits",
                  QUOTED(text));
}

static int on_null(void *context)
{
    return refuse_type(context, next_target(context), "null");
}

static int on_boolean(void *context, int value)
{
    const target t = next_target(context);
    if (!t.type || t.type->kind != MODEL_BOOL) {
        return refuse_type(context, t, value ? "true" : "false");
    }
    *(bool *)t.value = value;
    return 1;
}

static int on_number(void *context, const char *text, size_t size)
{
    const target t = next_target(context);
    if (!t.type) {
        return 0;
    }
    return store_number(context, t, false, (pgoref_bytes){(const uint8_t *)text, size});
}

static int on_string(void *context, const unsigned char *data, size_t size)
{
    binder *b = context;
    const pgoref_bytes text = {data, size};
    const target t = next_target(b);
    if (!t.type) {
        return 0;
    }
    const frame *top = innermost_frame(b);
    if (top->member == &format_member) {
        return bytes_equal(text, bytes_of(top->type->format)) ||
               refuse(b, JSON_RULE_RANGE, b->depth, "is \"%.*s\", must be \"%s\"", QUOTED(text),
                      top->type->format);
    }
    for (const model_word *word = t.type->words; word && word->word; word++) {
        if (bytes_equal(text, bytes_of(word->word))) {
            memcpy(t.value, word->value, t.type->size);
            return 1;
        }
    }
    if (t.type->kind != MODEL_BYTES) {
        return store_number(b, t, true, text);
    }
    if (top->is_hex) {
        return store_hex(b, t.value, text);
    }
    if (!json_string_is_unicode(&b->parser, text)) {
        return refuse(b, JSON_RULE_TEXT, b->depth,
                      "is not Unicode text; save the file as UTF-8, or give {\"hex\": \"...\"}");
    }
    const bool is_borrowed = b->borrows && json_string_is_in_text(&b->parser, text);
    *(pgoref_bytes *)t.value = is_borrowed ? text : arena_copy(b->memory, text);
    return b->memory->status == PGOREF_OK;
}

/* ---- Objects and arrays ---- */

static int open_frame(binder *b, const model_type *type, void *value)
{
    frame *f = &b->frames[b->depth++];
    f->type = type;
    f->value = value;
    f->member = NULL;
    f->seen = f->count = 0;
    f->is_hex = type == &hex_type;
    return 1;
}

static frame *close_frame(binder *b)
{
    if (--b->depth == 0) {
        b->end = json_token_end(&b->parser);
    }
    return &b->frames[b->depth];
}

static int on_object(void *context)
{
    binder *b = context;
    const target t = next_target(b);
    if (t.type && t.type->kind == MODEL_OBJECT) {
        return open_frame(b, t.type, t.value);
    }
    const frame *top = innermost_frame(b);
    if (t.type && t.type->kind == MODEL_BYTES && !top->is_hex && top->member != &format_member) {
        return open_frame(b, &hex_type, t.value);
    }
    return refuse_type(b, t, "an object");
}

static int refuse_key(binder *b, const model_type *type, pgoref_bytes key)
{
    pgoref_buffer known = {0};
    if (type->format) {
        put_text(&known, "format");
    }
    for (size_t i = 0; i < type->member_count; i++) {
        if (known.size > 0) {
            put_text(&known, ", ");
        }
        put_bytes(&known, type->members[i].key);
    }
    refuse(b, JSON_RULE_KEY_UNKNOWN, b->depth - 1, "has the key \"%.*s\", must have only: %s",
           QUOTED(key), buffer_string(&known));
    pgoref_buffer_free(&known);
    return 0;
}

/* Returns the index of the member with this key, or the number of members. Keys mostly come in
 * the table's order, so the index `likely` is tried first. */
static size_t find_member(const model_type *type, pgoref_bytes key, size_t likely)
{
    if (likely < type->member_count && bytes_equal(key, type->members[likely].key)) {
        return likely;
    }
    size_t i = 0;
    while (i < type->member_count && !bytes_equal(key, type->members[i].key)) {
        i++;
    }
    return i;
}

static int on_key(void *context, const unsigned char *data, size_t size)
{
    binder *b = context;
    frame *top = &b->frames[b->depth - 1];
    const model_type *type = top->type;
    const pgoref_bytes key = {data, size};

    size_t index = find_member(type, key, top->count);
    top->count++;
    if (index < type->member_count) {
        top->member = &type->members[index];
    } else if (type->format && bytes_equal(key, format_member.key)) {
        top->member = &format_member;
        index = FORMAT_BIT;
    } else {
        return refuse_key(b, type, key);
    }
    const uint64_t bit = UINT64_C(1) << index;
    if (top->seen & bit) {
        return refuse(b, JSON_RULE_KEY_REPEATED, b->depth, "is given twice, must be given once");
    }
    top->seen |= bit;
    return 1;
}

static int on_object_end(void *context)
{
    binder *b = context;
    const frame *top = close_frame(b);
    if (top->type->notes_keys) {
        memcpy(top->value, &top->seen, sizeof top->seen);
    }
    for (size_t i = 0; i < top->type->member_count; i++) {
        const model_member *member = &top->type->members[i];
        if (member->presence == MODEL_REQUIRED && !(top->seen >> i & 1)) {
            return refuse(b, JSON_RULE_KEY_MISSING, b->depth, "must have the key \"%.*s\"",
                          QUOTED(member->key));
        }
    }
    return 1;
}

static int on_array(void *context)
{
    const target t = next_target(context);
    if (!t.type || !t.type->element) {
        return refuse_type(context, t, "an array");
    }
    return open_frame(context, t.type, t.value);
}

static int on_array_end(void *context)
{
    binder *b = context;
    frame *top = close_frame(b);
    if (top->type->kind == MODEL_LIST) {
        model_list list = {NULL, top->count};
        if (list.count > 0) {
            list.items = arena_take(b->memory, &top->items);
        }
        model_set_list(top->value, list);
    }
    return b->memory->status == PGOREF_OK;
}

static pgoref_status read_document(const pgoref_input *input, target document, bool borrows,
                                   arena *memory)
{
    static const yajl_callbacks callbacks = {on_null,       on_boolean, NULL,        NULL,
                                             on_number,     on_string,  on_object,   on_key,
                                             on_object_end, on_array,   on_array_end};
    if (is_utf16(input->bytes)) {
        return report(input, (pgoref_error){.rule = &json_rules[JSON_RULE_TEXT]}, UTF16_ADVICE);
    }
    binder b = {.input = input, .memory = memory, .borrows = borrows, .document = document};
    model_set_default(document.type, document.value);
    pgoref_status status = json_parse(&b.parser, input->bytes, &callbacks, &b);
    if (status == PGOREF_OK) {
        status = json_check_leftovers(&b.parser, input->bytes, b.end);
    }
    if (b.parser.syntax_error[0]) {
        refuse(&b, JSON_RULE_SYNTAX, b.depth, "is not JSON: %s", b.parser.syntax_error);
    }
    for (size_t i = 0; i < DEEPEST; i++) {
        pgoref_buffer_free(&b.frames[i].items);
    }
    return first_failure(memory->status, status);
}

pgoref_status json_read(const pgoref_input *input, const model_type *type, arena *memory,
                        void *value)
{
    return read_document(input, (target){type, value}, false, memory);
}

pgoref_status json_read_borrowing(const pgoref_input *input, const model_type *type, arena *memory,
                                  void *value)
{
    return read_document(input, (target){type, value}, true, memory);
}
