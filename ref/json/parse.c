#include "parse.h"

#include <pgoref/support/number.h>
#include <pgoref/support/text.h>
#include <setjmp.h>
#include <stdio.h>

/* YAJL does not check its allocations, so a failed one must longjmp() out of it. */
typedef struct {
    arena memory;
    jmp_buf no_memory;
} heap;

static void *heap_resize(void *context, void *old, size_t size)
{
    heap *owner = context;
    size_t *block = arena_zeroed(&owner->memory, size / sizeof *block + 2, sizeof *block);
    if (!block) {
        longjmp(owner->no_memory, 1);
    }
    block[0] = size; /* each block starts with its size */
    if (old) {
        memcpy(block + 1, old, min_size(((size_t *)old)[-1], size));
    }
    return block + 1;
}

static void *heap_allocate(void *context, size_t size)
{
    return heap_resize(context, NULL, size);
}

static void heap_release(void *context, void *block)
{
    (void)context;
    (void)block;
}

static pgoref_status run(json_parser *parser, heap *owner, const yajl_callbacks *callbacks,
                         void *context)
{
    if (setjmp(owner->no_memory)) {
        return PGOREF_NO_MEMORY;
    }
    yajl_alloc_funcs allocator = {heap_allocate, heap_resize, heap_release, owner};
    parser->handle = yajl_alloc(callbacks, &allocator, context);
    yajl_config(parser->handle, yajl_dont_validate_strings, 1);
    yajl_status status = yajl_parse(parser->handle, parser->text.data, parser->text.size);
    if (status == yajl_status_ok) {
        parser->at_end = true;
        status = yajl_complete_parse(parser->handle);
    }
    parser->stop = json_token_end(parser);
    if (status == yajl_status_error) {
        pgoref_bytes message = bytes_of((const char *)yajl_get_error(parser->handle, 0, NULL, 0));
        bytes_take_until(&message, ':'); /* "lexical error" or "parse error" */
        message = trim_start(bytes_take_until(&message, '\n'));
        snprintf(parser->syntax_error, sizeof parser->syntax_error, "%.*s", QUOTED(message));
    }
    return status == yajl_status_ok ? PGOREF_OK : PGOREF_INVALID;
}

pgoref_status json_parse(json_parser *parser, pgoref_bytes json, const yajl_callbacks *callbacks,
                         void *context)
{
    heap owner = {0};
    const size_t skipped = bom_size(json);
    *parser = (json_parser){.text = bytes_after(json, skipped), .skipped = skipped};
    const pgoref_status status = run(parser, &owner, callbacks, context);
    arena_free(&owner.memory);
    return status;
}

pgoref_status json_check_leftovers(json_parser *parser, pgoref_bytes json, size_t end)
{
    const size_t quote = end + bytes_index(bytes_after(json, end), '"');
    const size_t stray =
        min_size(quote, min_size(bytes_index(json, '\f'), bytes_index(json, '\v')));
    if (stray == json.size) {
        return PGOREF_OK;
    }
    parser->stop = stray + 1;
    snprintf(parser->syntax_error, sizeof parser->syntax_error,
             stray == quote ? "trailing garbage" : "invalid white space");
    return PGOREF_INVALID;
}

size_t json_token_end(const json_parser *parser)
{
    return parser->skipped +
           (parser->at_end ? parser->text.size : yajl_get_bytes_consumed(parser->handle));
}

/* Returns 0xD800 if the text starts with an escaped high surrogate, and 0xDC00 for a low one. */
static uint64_t surrogate_half(pgoref_bytes text)
{
    uint64_t unit = 0;
    if (bytes_start_with(text, bytes_of("\\u"))) {
        parse_digits((pgoref_bytes){text.data + 2, 4}, 16, &unit);
    }
    return unit & 0xFC00;
}

/* Returns the string just read as it is written between its quotes, still escaped. */
static pgoref_bytes raw_string(const json_parser *parser)
{
    const uint8_t *end = parser->text.data + json_token_end(parser) - parser->skipped - 1;
    const uint8_t *quote = end - 1;
    /* A quote inside follows a backslash; the opening one never does. */
    while (*quote != '"' || (quote > parser->text.data && quote[-1] == '\\')) {
        quote--;
    }
    return bytes_between(quote + 1, end);
}

bool json_string_is_in_text(const json_parser *parser, pgoref_bytes string)
{
    return bytes_hold(parser->text, string);
}

bool json_string_is_unicode(const json_parser *parser, pgoref_bytes string)
{
    pgoref_bytes rest =
        json_string_is_in_text(parser, string) ? (pgoref_bytes){0} : raw_string(parser);
    while ((rest = bytes_after(rest, bytes_index(rest, '\\'))).size > 0) {
        if (surrogate_half(rest) == 0xD800 && surrogate_half(bytes_after(rest, 6)) != 0xDC00) {
            return false;
        }
        rest = bytes_after(rest, 2);
    }
    return is_utf8(string); /* YAJL turns a lone low surrogate into malformed UTF-8 */
}

/* ---- Finding the format ---- */

typedef struct {
    arena *memory;
    size_t depth;
    bool is_next; /* the next value is that of "format" */
    pgoref_bytes format;
} peek;

enum { DEEPEST_PEEK = 16 };

static int peek_open(void *context)
{
    peek *p = context;
    if (p->is_next) {
        return 0;
    }
    p->depth++;
    return p->depth < DEEPEST_PEEK;
}

static int peek_close(void *context)
{
    ((peek *)context)->depth--;
    return 1;
}

static int peek_key(void *context, const unsigned char *key, size_t size)
{
    peek *p = context;
    p->is_next = p->depth == 1 && bytes_equal((pgoref_bytes){key, size}, bytes_of("format"));
    return 1;
}

static int peek_string(void *context, const unsigned char *text, size_t size)
{
    peek *p = context;
    if (p->is_next) {
        p->format = arena_copy(p->memory, (pgoref_bytes){text, size});
    }
    return !p->is_next;
}

pgoref_bytes json_peek_format(pgoref_bytes json, arena *memory)
{
    static const yajl_callbacks callbacks = {.yajl_string = peek_string,
                                             .yajl_start_map = peek_open,
                                             .yajl_map_key = peek_key,
                                             .yajl_end_map = peek_close,
                                             .yajl_start_array = peek_open,
                                             .yajl_end_array = peek_close};
    /* This avoids parsing a whole document that lacks the key. An escape could hide the key. */
    const bool may_have_key = bytes_find(json, bytes_of("\"format\"")) < json.size ||
                              bytes_find(json, bytes_of("\\u00")) < json.size;
    if (!may_have_key) {
        return (pgoref_bytes){0};
    }
    peek p = {.memory = memory};
    json_parser parser;
    if (json_parse(&parser, json, &callbacks, &p) == PGOREF_NO_MEMORY) {
        memory->status = PGOREF_NO_MEMORY;
    }
    return p.format;
}
