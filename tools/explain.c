/* `pgoref explain`: prints each field of a file, and marks the fault. */
#include "cli/report.h"
#include "report/error_log.h"
#include "report/hints.h"

#include <pgoref/support/number.h>
#include <pgoref/support/report.h>
#include <pgoref/support/text.h>

enum { BYTES_PER_LINE = 8, HEX_WIDTH = 3 * BYTES_PER_LINE, PATH_WIDTH = 52, MAX_FAULT_BYTES = 32 };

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

static void put_field_value(pgoref_buffer *out, const pgoref_field *field, pgoref_bytes bytes)
{
    if (field->type == PGOREF_FIELD_UNSIGNED) {
        put_decimal(out, field->value);
    } else if (field->type == PGOREF_FIELD_SIGNED) {
        const uint64_t sign = UINT64_C(1) << (8 * field->size - 1);
        put_signed(out, (int64_t)((field->value ^ sign) - sign));
    } else {
        if (field->type == PGOREF_FIELD_STRING && bytes.data[bytes.size - 1] == 0) {
            bytes.size--;
        }
        put_bytes(out, bytes);
    }
}

/* ---- Text ---- */

static void put_hex_line(explainer *e, size_t offset, pgoref_bytes bytes, bool is_at_fault)
{
    pgoref_buffer *out = &e->out.buffer;
    put_style(&e->out, is_at_fault ? RED : DIM);
    put_char(out, is_at_fault ? '>' : ' ');
    put_hex(out, offset, 8);
    if (!is_at_fault) {
        put_style(&e->out, PLAIN);
    }
    put_char(out, ' ');
    for (size_t i = 0; i < min_size(bytes.size, BYTES_PER_LINE); i++) {
        put_char(out, ' ');
        put_hex(out, bytes.data[i], 2);
    }
    if (is_at_fault) {
        put_style(&e->out, PLAIN);
    }
}

static void put_further_lines(explainer *e, size_t offset, pgoref_bytes bytes, bool is_at_fault)
{
    for (size_t at = BYTES_PER_LINE; at < bytes.size; at += BYTES_PER_LINE) {
        put_hex_line(e, offset + at, bytes_after(bytes, at), is_at_fault);
        put_char(&e->out.buffer, '\n');
    }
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

    put_hex_line(e, field->offset, bytes, is_at_fault);
    put_repeated(out, ' ', HEX_WIDTH + 2 - 3 * min_size(bytes.size, BYTES_PER_LINE));
    put_style(&e->out, is_at_fault ? RED : CYAN);
    const size_t width = put_printable(out, bytes_of(field->path));
    put_style(&e->out, PLAIN);
    put_repeated(out, ' ', PATH_WIDTH + 1 - min_size(width, PATH_WIDTH));

    const char *quote = field->type >= PGOREF_FIELD_STRING ? "\"" : "";
    buffer_clear(&e->text);
    put_field_value(&e->text, field, bytes);
    put_text(out, quote);
    put_printable(out, buffer_bytes(&e->text));
    put_text(out, quote);
    put_style(&e->out, DIM);
    put_text(out, "  ");
    put_printable(out, bytes_of(field->meaning));
    put_style(&e->out, PLAIN);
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
    const size_t hex_size = e->text.size;
    put_field_value(&e->text, field, bytes);
    const field_record record = {bytes_of(field->path),
                                 field->offset,
                                 field->size,
                                 {e->text.data, hex_size},
                                 bytes_after(buffer_bytes(&e->text), hex_size),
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
