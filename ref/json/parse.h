/* Running the JSON parser, YAJL, and checking what it lets through. */
#ifndef JSON_PARSE_H
#define JSON_PARSE_H

#include <pgoref/support/json.h>
#include <yajl/yajl_parse.h>

typedef struct json_parser {
    yajl_handle handle;
    pgoref_bytes text; /* after any byte order mark */
    size_t skipped;    /* the size of that mark */
    bool at_end;
    char syntax_error[128]; /* the message, or empty */
    size_t stop;            /* where parsing stopped */
} json_parser;

/* Returns PGOREF_INVALID for a syntax error, and when a callback returns 0. */
pgoref_status json_parse(json_parser *parser, pgoref_bytes json, const yajl_callbacks *callbacks,
                         void *context);

/* Refuses two errors that YAJL accepts: an unfinished string after the document, which ends at
 * `end`, and form feeds or vertical tabs used as white space. */
pgoref_status json_check_leftovers(json_parser *parser, pgoref_bytes json, size_t end);

/* Returns the offset just after the current token. Call it from a callback. */
size_t json_token_end(const json_parser *parser);

/* True if the string that a callback got points into the text, as one without escapes does. */
bool json_string_is_in_text(const json_parser *parser, pgoref_bytes string);

/* True if the string that a callback got is valid Unicode. YAJL accepts some malformed UTF-8, and
 * turns half a surrogate pair into another character. */
bool json_string_is_unicode(const json_parser *parser, pgoref_bytes string);

#endif
