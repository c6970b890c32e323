/* Reading the mapping.txt of R8 or ProGuard (spec/mapping.md). */
#include "android.h"
#include "spec/mapping_rules.h"

#include <pgoref/support/json.h>
#include <pgoref/support/number.h>
#include <pgoref/support/text.h>

const pgoref_rule mapping_rules[] = MAPPING_RULE_TABLE;

/* A method's line, in Java's notation: 1:5:void a.B.m(int,long):10:14 -> c */
typedef struct {
    pgoref_bytes range;         /* 1:5: */
    pgoref_bytes declaration;   /* void a.B.m(int,long) */
    pgoref_bytes returns;       /* void */
    pgoref_bytes holder;        /* a.B, or empty for the class that the line is under */
    pgoref_bytes name;          /* m */
    pgoref_bytes parameters;    /* int,long */
    pgoref_bytes source_lines;  /* :10:14 */
    pgoref_bytes residual_name; /* c */
    pgoref_bytes signature;     /* the residual one, if a comment after the line gives it */
    bool is_synthesized;        /* says another comment */
} frame;

typedef struct {
    const pgoref_input *file;
    name_writer *writer;
    android_mapping *mapping;
    pgoref_bytes original_class, residual_class; /* empty before the first class */
    bool is_synthetic;                           /* the class */
    frame pending; /* the latest line; the next one tells whether it is inlined */
    frame inner;   /* the line that is inlined into that one. Either has no name if absent */
    frame previous, previous_inner; /* the latest of each that this class has added */
    mapped_method method;           /* of `previous` */
    bool has_id;
} mapping_reader;

static pgoref_status refuse(const mapping_reader *r, size_t rule, pgoref_bytes found,
                            const char *expected)
{
    pgoref_error error = {.rule = &mapping_rules[rule],
                          .offset = (size_t)(found.data - r->file->bytes.data),
                          .size = found.size,
                          .has_offset = true};
    locate_in_text(&error, r->file->bytes);
    return report(r->file, error, "found \"%.*s\", expected %s", QUOTED(found), expected);
}

/* ---- From Java's notation to descriptors ---- */

static void put_class(name_writer *writer, pgoref_bytes name)
{
    const size_t start = writer->text.size;
    put_part(writer, bytes_of("L"));
    put_part(writer, name);
    put_part(writer, bytes_of(";"));
    uint8_t *text = writer->text.data;
    for (size_t i = start, end = writer->text.size; i < end; i++) {
        text[i] = text[i] == '.' ? '/' : text[i];
    }
}

static void put_type(name_writer *writer, pgoref_bytes type)
{
    static const pgoref_bytes primitives[] = {
        BYTES_LITERAL("void"), BYTES_LITERAL("boolean"), BYTES_LITERAL("byte"),
        BYTES_LITERAL("char"), BYTES_LITERAL("short"),   BYTES_LITERAL("int"),
        BYTES_LITERAL("long"), BYTES_LITERAL("float"),   BYTES_LITERAL("double")};
    static const uint8_t letters[] = "VZBCSIJFD";
    type = trim_start(trim_end(type));
    for (; bytes_end_with(type, bytes_of("[]")); type.size -= 2) {
        put_part(writer, bytes_of("["));
    }
    for (size_t i = 0; i < COUNT_OF(primitives); i++) {
        if (bytes_equal(type, primitives[i])) {
            put_part(writer, (pgoref_bytes){&letters[i], 1});
            return;
        }
    }
    put_class(writer, type);
}

static pgoref_bytes original_name(const mapping_reader *r, const frame *method)
{
    name_writer *writer = r->writer;
    buffer_clear(&writer->text);
    /* R8's internal name for a class that it made is in no profile. */
    if (bytes_find(method->holder, bytes_of("$$InternalSynthetic")) == method->holder.size &&
        method->holder.size > 0) {
        put_class(writer, method->holder);
    } else {
        put_part(writer, r->original_class);
    }
    put_part(writer, bytes_of("->"));
    put_part(writer, method->name);
    put_part(writer, bytes_of("("));
    for (pgoref_bytes rest = method->parameters; rest.size > 0;) {
        put_type(writer, bytes_take_until(&rest, ','));
    }
    put_part(writer, bytes_of(")"));
    put_type(writer, method->returns);
    return buffer_bytes(&writer->text);
}

/* ---- Methods ---- */

/* A method has a line for each range, and only the first has the comment with its signature. */
static bool continues(const frame *method, const frame *previous)
{
    return bytes_equal(method->declaration, previous->declaration) &&
           bytes_equal(method->residual_name, previous->residual_name) &&
           method->signature.size == 0;
}

static void add_method(mapping_reader *r, const frame *line)
{
    arena *memory = &r->mapping->memory;
    const pgoref_bytes original = arena_copy(memory, original_name(r, line));
    r->method = (mapped_method){.original = original,
                                .residual_class = r->residual_class,
                                .residual_name = arena_copy(memory, line->residual_name),
                                .residual_signature = line->signature,
                                .declared = original,
                                .is_lambda_body = r->is_synthetic && line->holder.size > 0};
    buffer_append(&r->mapping->methods, &r->method, sizeof r->method);
    r->previous = *line;
    r->previous_inner = (frame){0};
}

/* R8 can write a method that it has changed or merged as a frame within one that it made up. */
static void add_wrapped_method(mapping_reader *r, const frame *inner)
{
    if (r->previous.is_synthesized && bytes_equal(inner->name, r->previous.name) &&
        !continues(inner, &r->previous_inner)) {
        mapped_method method = r->method;
        method.original = arena_copy(&r->mapping->memory, original_name(r, inner));
        buffer_append(&r->mapping->methods, &method, sizeof method);
        r->previous_inner = *inner;
    }
}

/* Adds the pending line, if there is one, as a method of the program. */
static void end_method(mapping_reader *r)
{
    if (r->pending.name.size == 0) {
        return;
    }
    if (!continues(&r->pending, &r->previous)) {
        add_method(r, &r->pending);
    }
    add_wrapped_method(r, &r->inner);
    r->pending.name.size = 0;
    r->inner.name.size = 0;
}

static bool is_inlined_into(const frame *inner, const frame *outer)
{
    return inner->name.size > 0 && inner->range.size > 0 && inner->source_lines.size > 0 &&
           bytes_equal(inner->range, outer->range) &&
           bytes_equal(inner->residual_name, outer->residual_name);
}

/* Takes any digits and colons off the start of `text`. */
static pgoref_bytes take_line_numbers(pgoref_bytes *text)
{
    pgoref_bytes numbers = {text->data, 0};
    while (numbers.size < text->size &&
           (digit_value(text->data[numbers.size]) < 10 || text->data[numbers.size] == ':')) {
        numbers.size++;
    }
    /* A type can start with a digit. */
    if (numbers.size < text->size) {
        numbers = bytes_through_last(numbers, ':');
    }
    *text = bytes_after(*text, numbers.size);
    return numbers;
}

/* `text` is the line before its arrow. */
static bool parse_frame(pgoref_bytes text, frame *method)
{
    method->range = take_line_numbers(&text);
    method->declaration = bytes_through_last(text, ')');
    pgoref_bytes after = bytes_after(text, method->declaration.size);
    method->source_lines = take_line_numbers(&after);
    pgoref_bytes head = bytes_through_last(method->declaration, '(');
    if (head.size == 0 || after.size > 0) {
        return false;
    }
    method->parameters = bytes_after(method->declaration, head.size);
    method->parameters.size--;
    head.size--;
    method->returns = bytes_take_until(&head, ' ');
    method->name = bytes_after_last(head, '.');
    method->holder =
        (pgoref_bytes){head.data, head.size - min_size(head.size, method->name.size + 1)};
    return method->returns.size > 0 && method->name.size > 0;
}

static pgoref_status read_member(mapping_reader *r, pgoref_bytes text, pgoref_bytes residual_name)
{
    if (bytes_index(text, '(') == text.size && bytes_index(text, ' ') < text.size) {
        end_method(r); /* a field */
        return PGOREF_OK;
    }
    frame method = {.residual_name = residual_name};
    if (!parse_frame(text, &method)) {
        return refuse(r, MAPPING_RULE_MEMBER, text,
                      "a field or a method, such as \"int size\" or \"1:5:void run(int):10:14\"");
    }
    if (is_inlined_into(&r->pending, &method)) {
        names_add(&r->mapping->inlined, original_name(r, &r->pending));
        r->inner = r->pending;
    } else {
        end_method(r);
    }
    r->pending = method;
    return PGOREF_OK;
}

/* ---- Classes ---- */

/* Returns the set's number for the class, or NO_NAME without memory. */
static uint32_t add_class(name_writer *writer, names *classes, pgoref_bytes name)
{
    buffer_clear(&writer->text);
    put_class(writer, name);
    return names_add(classes, buffer_bytes(&writer->text));
}

static pgoref_status read_class_line(mapping_reader *r, pgoref_bytes original,
                                     pgoref_bytes residual)
{
    end_method(r);
    r->previous = (frame){0};
    r->is_synthetic = bytes_find(original, bytes_of(SYNTHETIC_MARK)) < original.size;
    names *originals = &r->mapping->to_residual;
    names *residuals = &r->mapping->to_original;
    const uint32_t before = add_class(r->writer, originals, original);
    const uint32_t after = add_class(r->writer, residuals, residual);
    pgoref_bytes *to_residual = NAMES_VALUE(originals, pgoref_bytes, before);
    pgoref_bytes *to_original = NAMES_VALUE(residuals, pgoref_bytes, after);
    if (!to_residual || !to_original) {
        return PGOREF_NO_MEMORY;
    }
    r->original_class = *to_original = names_at(originals, before);
    r->residual_class = *to_residual = names_at(residuals, after);
    return PGOREF_OK;
}

/* ---- Comments ---- */

typedef struct {
    pgoref_bytes id, signature;
} signature_comment;

#define MODEL_OWNER signature_comment
static const model_member comment_members[] = {MODEL_MEMBER(id, model_bytes, REQUIRED),
                                               MODEL_MEMBER(signature, model_bytes, REQUIRED)};
static DESCRIBE_OBJECT(comment_type, comment_members, MODEL_ONE_LINE);
#undef MODEL_OWNER

static pgoref_status read_signature(mapping_reader *r, pgoref_bytes json)
{
    signature_comment comment = {0};
    const pgoref_status status =
        json_read(&(pgoref_input){.bytes = json}, &comment_type, &r->mapping->memory, &comment);
    if (status == PGOREF_NO_MEMORY) {
        return status;
    }
    if (status != PGOREF_OK || !bytes_start_with(comment.signature, bytes_of("("))) {
        return refuse(r, MAPPING_RULE_SIGNATURE, json,
                      "a JSON object of an \"id\" and a \"signature\", such as \"(I)V\"");
    }
    r->pending.signature = comment.signature;
    return PGOREF_OK;
}

/* A later ID is that of a library's mapping, which the build has appended. */
static void read_id(mapping_reader *r, pgoref_bytes id)
{
    names *ids = &r->mapping->ids;
    if (!r->has_id) {
        pgoref_bytes *file = NAMES_VALUE(ids, pgoref_bytes, names_add(ids, id));
        if (file) {
            *file = arena_copy(&r->mapping->memory, name_of(r->file));
        }
    }
    r->has_id = true;
}

/* `text` follows the "#". */
static pgoref_status read_comment(mapping_reader *r, pgoref_bytes text)
{
    const pgoref_bytes id_key = bytes_of("pg_map_id:");
    if (bytes_start_with(text, id_key)) {
        read_id(r, trim_start(bytes_after(text, id_key.size)));
    }
    if (r->pending.name.size == 0 || !bytes_start_with(text, bytes_of("{"))) {
        return PGOREF_OK;
    }
    if (bytes_find(text, bytes_of("com.android.tools.r8.residualsignature")) < text.size) {
        return read_signature(r, text);
    }
    if (bytes_find(text, bytes_of("com.android.tools.r8.synthesized")) < text.size) {
        r->pending.is_synthesized = true;
    }
    return PGOREF_OK;
}

/* ---- Lines ---- */

static pgoref_status read_line(mapping_reader *r, pgoref_bytes line)
{
    if (line.data[0] == '#') {
        return read_comment(r, trim_start(bytes_after(line, 1)));
    }
    const size_t arrow = bytes_find(line, bytes_of("->"));
    const pgoref_bytes before = trim_end((pgoref_bytes){line.data, arrow});
    pgoref_bytes after = trim_start(bytes_after(line, min_size(arrow + 2, line.size)));
    const bool is_class = bytes_end_with(after, bytes_of(":"));
    if (is_class) {
        after = trim_end((pgoref_bytes){after.data, after.size - 1});
    }
    if (before.size == 0 || after.size == 0) {
        return refuse(r, MAPPING_RULE_LINE, line,
                      "a line of a mapping, such as \"com.app.Main -> a.b:\"");
    }
    if (is_class) {
        return read_class_line(r, before, after);
    }
    if (r->original_class.size == 0) {
        return refuse(r, MAPPING_RULE_CLASS_FIRST, line,
                      "a class first, such as \"com.app.Main -> a.b:\"");
    }
    return read_member(r, before, after);
}

pgoref_status read_mapping(const pgoref_input *file, name_writer *writer, android_mapping *mapping)
{
    if (is_utf16(file->bytes)) {
        return report(file, (pgoref_error){.rule = &mapping_rules[MAPPING_RULE_LINE]},
                      UTF16_ADVICE);
    }
    if (!next_list_item(&(pgoref_bytes){file->bytes.data, file->bytes.size}, &(pgoref_bytes){0})) {
        return report(file, (pgoref_error){.rule = &mapping_rules[MAPPING_RULE_EMPTY]},
                      "is empty, must be a mapping as R8 or ProGuard writes it");
    }
    mapping->is_given = true;
    mapping_reader r = {.file = file, .writer = writer, .mapping = mapping};
    pgoref_status status = PGOREF_OK;
    pgoref_bytes rest = file->bytes;
    for (pgoref_bytes lines; status == PGOREF_OK && next_list_item(&rest, &lines);) {
        /* That takes up to an LF, and a lone CR also ends a line. */
        while (status == PGOREF_OK && lines.size > 0 && can_write(writer)) {
            status = read_line(&r, trim_end(bytes_take_until(&lines, '\r')));
            lines = trim_start(lines);
        }
    }
    end_method(&r);
    status = first_failure(status, first_failure(mapping->methods.status, mapping->memory.status));
    return first_failure(status, first_failure(mapping->inlined.status, mapping->ids.status));
}

void free_mapping(android_mapping *mapping)
{
    names_free(&mapping->to_residual);
    names_free(&mapping->to_original);
    pgoref_buffer_free(&mapping->methods);
    names_free(&mapping->inlined);
    names_free(&mapping->ids);
    arena_free(&mapping->memory);
}
