/* `pgoref explain`: prints each field of a file, and marks the fault. */
#include "cli/report.h"
#include "report/error_log.h"
#include "report/hints.h"

#include <pgoref/support/number.h>
#include <pgoref/support/report.h>
#include <pgoref/support/text.h>

enum { BYTES_PER_LINE = 8, HEX_WIDTH = 3 * BYTES_PER_LINE, PATH_WIDTH = 52, MAX_FAULT_BYTES = 32 };

/* Enough for the mark, the offset, the bytes and a short path, with their spaces and styles. */
enum {
    COLUMNS_ROOM =
        sizeof ">00000000 " + HEX_WIDTH + 2 + PATH_WIDTH + 1 + sizeof(RED DIM CYAN RED PLAIN PLAIN)
};

typedef struct {
    pgoref_bytes path;
    uint64_t offset, size;
    pgoref_bytes bytes, value, meaning;
} field_record;

#define MODEL_OWNER field_record
static const model_member field_members[] = {
    MODEL_MEMBER(path, model_bytes, REQUIRED),  MODEL_MEMBER(offset, model_u64, REQUIRED),
    MODEL_MEMBER(size, model_u64, REQUIRED),    MODEL_MEMBER(bytes, model_bytes, REQUIRED),
    MODEL_MEMBER(value, model_bytes, REQUIRED), MODEL_MEMBER(meaning, model_bytes, REQUIRED),
};
static DESCRIBE_OBJECT(field_type, field_members, MODEL_ONE_LINE);
#undef MODEL_OWNER

typedef struct {
    output out;
    pgoref_bytes file;
    first_error fault; /* from a first pass, so that its bytes can be marked as they go by */
    bool fault_is_marked;
    size_t field_count;
    pgoref_buffer text;
} explainer;

static pgoref_bytes bytes_at(const explainer *e, size_t offset, size_t size)
{
    const pgoref_bytes rest = bytes_after(e->file, min_size(offset, e->file.size));
    return (pgoref_bytes){rest.data, min_size(size, rest.size)};
}

static bool is_number(const pgoref_field *field)
{
    return field->type == PGOREF_FIELD_UNSIGNED || field->type == PGOREF_FIELD_SIGNED;
}

static void put_number(pgoref_buffer *out, const pgoref_field *field)
{
    if (field->type == PGOREF_FIELD_SIGNED) {
        const uint64_t sign = UINT64_C(1) << (8 * field->size - 1);
        put_signed(out, (int64_t)((field->value ^ sign) - sign));
    } else {
        put_decimal(out, field->value);
    }
}

/* Returns the value of a field that is not a number. */
static pgoref_bytes text_in(const pgoref_field *field, pgoref_bytes bytes)
{
    if (field->type == PGOREF_FIELD_STRING && bytes.data[bytes.size - 1] == 0) {
        bytes.size--;
    }
    return bytes;
}

/* ---- Text ---- */

/* The columns up to the value are written straight into room that is reserved once. A write_
 * function returns the end of what it wrote. */

static inline uint8_t *write_style(uint8_t *at, const explainer *e, const char *style)
{
    return e->out.has_colour ? mempcpy(at, style, strlen(style)) : at;
}

#define PAIRS(h)                                                                                   \
    h "0", h "1", h "2", h "3", h "4", h "5", h "6", h "7", h "8", h "9", h "a", h "b", h "c",     \
        h "d", h "e", h "f"
static const char hex_pairs[256][4] = {
    PAIRS("0"), PAIRS("1"), PAIRS("2"), PAIRS("3"), PAIRS("4"), PAIRS("5"), PAIRS("6"), PAIRS("7"),
    PAIRS("8"), PAIRS("9"), PAIRS("a"), PAIRS("b"), PAIRS("c"), PAIRS("d"), PAIRS("e"), PAIRS("f")};

static inline uint8_t *write_hex(uint8_t *at, uint8_t byte)
{
    memcpy(at, hex_pairs[byte], 2);
    return at + 2;
}

/* No input is so large that an offset needs more than eight digits. */
static inline uint8_t *write_hex_line(uint8_t *at, const explainer *e, size_t offset,
                                      pgoref_bytes bytes, bool is_at_fault)
{
    at = write_style(at, e, is_at_fault ? RED : DIM);
    *at++ = is_at_fault ? '>' : ' ';
    at = write_hex(at, (uint8_t)(offset >> 24));
    at = write_hex(at, (uint8_t)(offset >> 16));
    at = write_hex(at, (uint8_t)(offset >> 8));
    at = write_hex(at, (uint8_t)offset);
    if (!is_at_fault) {
        at = write_style(at, e, PLAIN);
    }
    *at++ = ' ';
    for (size_t i = 0; i < min_size(bytes.size, BYTES_PER_LINE); i++) {
        *at++ = ' ';
        at = write_hex(at, bytes.data[i]);
    }
    return is_at_fault ? write_style(at, e, PLAIN) : at;
}

static void put_hex_line(explainer *e, size_t offset, pgoref_bytes bytes, bool is_at_fault)
{
    uint8_t *room = buffer_room(&e->out.buffer, COLUMNS_ROOM);
    if (room) {
        const uint8_t *end = write_hex_line(room, e, offset, bytes, is_at_fault);
        buffer_use_room(&e->out.buffer, (size_t)(end - room));
    }
}

static inline void put_further_lines(explainer *e, size_t offset, pgoref_bytes bytes,
                                     bool is_at_fault)
{
    for (size_t at = BYTES_PER_LINE; at < bytes.size; at += BYTES_PER_LINE) {
        put_hex_line(e, offset + at, bytes_after(bytes, at), is_at_fault);
        put_char(&e->out.buffer, '\n');
    }
}

/* A path holds nothing of the input, so it is printable as it is. */
static void put_columns(explainer *e, const pgoref_field *field, pgoref_bytes bytes,
                        bool is_at_fault)
{
    const pgoref_bytes path = bytes_of(field->path);
    uint8_t *room = buffer_room(&e->out.buffer, COLUMNS_ROOM + path.size);
    if (!room) {
        return;
    }
    memset(room, ' ', COLUMNS_ROOM);
    uint8_t *at = write_hex_line(room, e, field->offset, bytes, is_at_fault);
    at += HEX_WIDTH + 2 - 3 * min_size(bytes.size, BYTES_PER_LINE);
    at = write_style(at, e, is_at_fault ? RED : CYAN);
    at = mempcpy(at, path.data, path.size);
    at = write_style(at, e, PLAIN);
    *at++ = ' ';
    at += PATH_WIDTH - min_size(path.size, PATH_WIDTH);
    buffer_use_room(&e->out.buffer, (size_t)(at - room));
}

static void print_field(void *context, const pgoref_field *field)
{
    explainer *e = context;
    pgoref_buffer *out = &e->out.buffer;
    const pgoref_bytes bytes = bytes_at(e, field->offset, field->size);
    const pgoref_error *fault = &e->fault.error;
    const bool is_at_fault = fault->has_offset && fault->offset - field->offset < field->size;
    if (is_at_fault) {
        e->fault_is_marked = true;
    }

    put_columns(e, field, bytes, is_at_fault);
    if (is_number(field)) {
        put_number(out, field);
    } else {
        put_char(out, '"');
        put_printable(out, text_in(field, bytes));
        put_char(out, '"');
    }
    put_colour(out, e->out.has_colour, DIM);
    put_text(out, "  ");
    if (e->fault.found) { /* only then can a meaning quote bytes that are not printable */
        put_printable(out, bytes_of(field->meaning));
    } else {
        put_text(out, field->meaning);
    }
    put_colour(out, e->out.has_colour, PLAIN);
    put_char(out, '\n');
    if (field->type != PGOREF_FIELD_TEXT || is_at_fault) { /* the value shows all of a text */
        put_further_lines(e, field->offset, bytes, is_at_fault);
    }
}

static void print_fault(explainer *e)
{
    pgoref_buffer *out = &e->out.buffer;
    const pgoref_error *fault = &e->fault.error;
    if (fault->has_offset && !e->fault_is_marked) {
        const pgoref_bytes bytes =
            bytes_at(e, fault->offset, min_size(max_size(fault->size, 1), MAX_FAULT_BYTES));
        put_hex_line(e, fault->offset, bytes, true);
        put_text(out, fault->offset + bytes.size >= e->file.size ? " (end of the file)\n" : "\n");
        put_further_lines(e, fault->offset, bytes, true);
    }
    put_style(&e->out, RED);
    put_format(out, "\n%s\n", buffer_string(&e->fault.line));
    put_style(&e->out, PLAIN);
    if (fault->rule) {
        put_format(out, "%s: %s\n", fault->rule->id, fault->rule->sentence);
    }
}

static pgoref_status explain_as_text(explainer *e, pgoref_input *input)
{
    input->reporter = keep_first_error_with_hint(&e->fault);
    if (pgoref_check(input) == PGOREF_NO_MEMORY) {
        return PGOREF_NO_MEMORY;
    }
    const pgoref_status status = pgoref_explain(input, print_field, e);
    if (e->fault.found) {
        print_fault(e);
    }
    return first_failure(e->fault.line.status, status);
}

/* ---- JSON ---- */

static void write_field(void *context, const pgoref_field *field)
{
    explainer *e = context;
    const pgoref_bytes bytes = bytes_at(e, field->offset, field->size);
    buffer_clear(&e->text);
    put_hex_bytes(&e->text, bytes);
    const size_t digits = e->text.size;
    if (is_number(field)) {
        put_number(&e->text, field);
    } else {
        put_bytes(&e->text, text_in(field, bytes));
    }
    const field_record record = {bytes_of(field->path),
                                 field->offset,
                                 field->size,
                                 {e->text.data, digits},
                                 bytes_after(buffer_bytes(&e->text), digits),
                                 bytes_of(field->meaning)};
    put_text(&e->out.buffer, e->field_count > 0 ? ",\n    " : "\n    ");
    e->field_count++;
    json_write(&e->out.buffer, &field_type, &record, 0);
}

/* The fields are written as they come, since they take forty times the file's size. */
static pgoref_status explain_as_json(explainer *e, pgoref_input *input, arena *memory)
{
    error_log log = {.memory = memory};
    input->reporter = (pgoref_reporter){log_error, &log};
    put_text(&e->out.buffer, "{\n  \"fields\": [");
    const pgoref_status status = pgoref_explain(input, write_field, e);
    const error_records errors = finish_error_log(&log);
    put_text(&e->out.buffer, "\n  ],\n  \"errors\": ");
    json_write(&e->out.buffer, &error_records_type, &errors, 1);
    put_text(&e->out.buffer, "\n}\n");
    return first_failure(memory->status, status);
}

static int explain(const arguments *args, pgoref_input *input)
{
    explainer e = {.file = input->bytes};
    open_report(args, &e.out);
    pgoref_status status;
    if (option_value(args, &option_json)) {
        status = explain_as_json(&e, input, args->memory);
    } else {
        status = explain_as_text(&e, input);
    }
    status = first_failure(e.text.status, status);
    pgoref_buffer_free(&e.text);
    pgoref_buffer_free(&e.fault.line);
    return close_output(&e.out, exit_code(status));
}

const command explain_command = {
    .name = "explain",
    .usage = "[OPTION...] FILE",
    .summary = "Print each field's offset, bytes, path and meaning, up to any fault.",
    .details = "The offending bytes are marked with >, and the rule is quoted. `patch` takes the "
               "same paths.\n\n"
               "Examples:\n"
               "  pgoref explain app.ap\n",
    .options = (const option_spec *const[]){&option_format, &option_dialect, &option_abc,
                                            &option_json, NULL},
    .least_operands = 1,
    .most_operands = 1,
    .run_on_profile = explain,
};
