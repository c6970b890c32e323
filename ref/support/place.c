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

static void visit_piece(const field_sink *sink, pgoref_bytes piece, const char *meaning,
                        const char *path)
{
    sink->visit(sink->context, &(pgoref_field){.path = path,
                                               .offset = offset_of(sink->input, piece),
                                               .size = piece.size,
                                               .type = PGOREF_FIELD_TEXT,
                                               .meaning = meaning});
}

void visit_text(const field_sink *sink, pgoref_bytes piece, const char *meaning, const char *path,
                ...)
{
    char full_path[PATH_CAPACITY];
    va_list arguments;
    va_start(arguments, path);
    vsnprintf(full_path, sizeof full_path, path, arguments);
    va_end(arguments);
    visit_piece(sink, piece, meaning, full_path);
}

void enter_element(field_sink *sink, const char *list, size_t index)
{
    path_truncate(&sink->part, 0);
    path_add_member(&sink->part, list);
    path_add_index(&sink->part, index);
}

void visit_member(field_sink *sink, pgoref_bytes piece, const char *meaning, const char *group,
                  const char *member)
{
    const size_t part_size = sink->part.size;
    path_add_member(&sink->part, group);
    path_add_member(&sink->part, member);
    visit_piece(sink, piece, meaning, sink->part.text);
    path_truncate(&sink->part, part_size);
}
