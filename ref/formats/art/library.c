/* The public parser of pgoref/art.h. It calls a builder, and takes a whole text or a stream. */
#include "art.h"

#include <pgoref/support/report.h>
#include <pgoref/support/text.h>

#include <stdlib.h>

struct pgoref_art_stream {
    pgoref_input input;
    pgoref_art_builder builder;
    art_parser parser;
    pgoref_buffer pending; /* the start of a line */
};

static void build(const art_parser *parser, const art_line *line)
{
    const pgoref_art_builder *builder = parser->context;
    const pgoref_art_rule *rule = &line->rule;
    if (rule->name.size > 0) {
        const bool is_method = rule->method.size > 0;
        bool (*test)(void *, const pgoref_art_rule *) =
            is_method ? builder->test_method : builder->test_class;
        void (*add)(void *, const pgoref_art_rule *) =
            is_method ? builder->add_method : builder->add_class;
        if ((!test || test(builder->context, rule)) && add) {
            add(builder->context, rule);
        }
    } else if (rule->comment.size > 0 && builder->add_comment) {
        builder->add_comment(builder->context, rule->comment);
    }
}

/* Refuses an unknown dialect, UTF-16 and too large an input, as every other call does. */
static pgoref_status check_input(pgoref_input *input)
{
    input->format = &art_format;
    return admit_input(input);
}

pgoref_status pgoref_art_parse(const pgoref_input *input, const pgoref_art_builder *builder)
{
    pgoref_input known = *input;
    pgoref_art_builder copy = *builder;
    const pgoref_status status = check_input(&known);
    if (status != PGOREF_OK) {
        return status;
    }
    return art_parse(&known, build, &copy);
}

typedef struct {
    art_line_visitor *visit;
    void *context;
} line_sink;

static void visit_line(const art_parser *parser, const art_line *line)
{
    const line_sink *sink = parser->context;
    sink->visit(sink->context, line->text, &line->rule);
}

pgoref_status pgoref_art_visit_lines(const pgoref_input *input, art_line_visitor *visit,
                                     void *context)
{
    pgoref_input known = *input;
    const pgoref_status status = check_input(&known);
    if (status != PGOREF_OK) {
        return status;
    }
    return art_parse(&known, visit_line, &(line_sink){visit, context});
}

pgoref_status pgoref_art_parse_rule(const pgoref_input *input, const pgoref_art_builder *builder)
{
    pgoref_input known = *input;
    const pgoref_status status = check_input(&known);
    if (status != PGOREF_OK) {
        return status;
    }
    art_lines lines = {.text = input->bytes};
    art_line line;
    art_diagnostic diagnostic;
    const bool is_empty = !art_next_line(&lines, &line);
    const bool has_more_lines = lines.at < input->bytes.size;
    if (is_empty || has_more_lines ||
        (art_check_line(&known, &line, &diagnostic) && line.rule.name.size == 0)) {
        return report(input, (pgoref_error){.has_offset = true, .line = 1, .column = 1},
                      "is %s, must be one rule", has_more_lines ? "several lines" : "no rule");
    }
    return pgoref_art_parse(input, builder);
}

pgoref_art_stream *pgoref_art_stream_new(const pgoref_input *input,
                                         const pgoref_art_builder *builder)
{
    pgoref_art_stream *stream = malloc(sizeof *stream);
    if (stream) {
        *stream = (pgoref_art_stream){
            .input = *input,
            .builder = *builder,
            .parser = {.input = &stream->input, .consume = build, .context = &stream->builder}};
    }
    return stream;
}

/* Parses the first `size` pending bytes, and removes them. */
static pgoref_status parse_pending(pgoref_art_stream *stream, size_t size)
{
    art_parser *parser = &stream->parser;
    pgoref_buffer *pending = &stream->pending;
    if (size > 0 && pending->status == PGOREF_OK) {
        stream->input.bytes = (pgoref_bytes){pending->data, size};
        if (parser->line == 0 && !parser->has_stopped) {
            parser->status = check_input(&stream->input);
            parser->has_stopped = parser->status != PGOREF_OK;
        }
        art_parse_lines(parser, stream->input.bytes);
        memmove(pending->data, pending->data + size, pending->size - size);
        buffer_truncate(pending, pending->size - size);
    }
    return first_failure(pending->status, parser->status);
}

pgoref_status pgoref_art_stream_feed(pgoref_art_stream *stream, pgoref_bytes piece)
{
    pgoref_buffer *pending = &stream->pending;
    /* The old bytes hold no line ending, except perhaps a last CR, which an LF may follow. */
    const size_t searched = pending->size > 0 ? pending->size - 1 : 0;
    put_bytes(pending, piece);
    size_t size = pending->size;
    while (size > searched && pending->data[size - 1] != '\n' &&
           (pending->data[size - 1] != '\r' || size == pending->size)) {
        size--;
    }
    return parse_pending(stream, size > searched ? size : 0);
}

pgoref_status pgoref_art_stream_finish(pgoref_art_stream *stream)
{
    const pgoref_status status = parse_pending(stream, stream->pending.size);
    pgoref_buffer_free(&stream->pending);
    free(stream);
    return status;
}
