#include "place.h"

#include <pgoref/support/text.h>
#include <stdio.h>

static size_t offset_of(const pgoref_input *input, pgoref_bytes piece)
{
    return input->bytes.size > 0 ? (size_t)(piece.data - input->bytes.data) : 0;
}

pgoref_error error_in_text(const pgoref_input *input, line_counter *counted,
                           const pgoref_rule *rule, pgoref_bytes piece)
{
    const size_t offset = offset_of(input, piece);
    const line_counter from = offset >= counted->offset ? *counted : (line_counter){0};
    pgoref_error error = {
        .rule = rule, .has_offset = true, .offset = offset - from.offset, .size = piece.size};
    locate_in_text(&error, bytes_after(input->bytes, from.offset));
    if (error.line == 1) {
        error.column += from.column;
    }
    error.line += from.lines;
    error.offset = offset;
    *counted = (line_counter){offset, error.line - 1, error.column - 1};
    return error;
}

void visit_text(const field_sink *sink, pgoref_bytes piece, const char *meaning, const char *path,
                ...)
{
    char full_path[80];
    va_list arguments;
    va_start(arguments, path);
    vsnprintf(full_path, sizeof full_path, path, arguments);
    va_end(arguments);
    sink->visit(sink->context, &(pgoref_field){.path = full_path,
                                               .offset = offset_of(sink->input, piece),
                                               .size = piece.size,
                                               .type = PGOREF_FIELD_TEXT,
                                               .meaning = meaning});
}
