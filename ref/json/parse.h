/* Running YAJL. */
#ifndef JSON_PARSE_H
#define JSON_PARSE_H

#include <pgoref/support/json.h>

#include <yajl/yajl_parse.h>

typedef struct json_parser {
    yajl_handle handle;
    pgoref_bytes text; /* after any byte order mark */
    size_t skipped;    /* the size of that mark */
    bool at_end;
    char complaint[128]; /* set for a syntax error */
    size_t stop;         /* where parsing stopped */
} json_parser;

/* PGOREF_INVALID for a syntax error, and when a callback returns 0. */
pgoref_status json_parse(json_parser *parser, pgoref_bytes json, const yajl_callbacks *callbacks,
                         void *context);

/* After a parse whose document ended at `end`. YAJL ignores an unfinished string after it, and
 * takes form feeds and vertical tabs for white space. */
pgoref_status json_check_leftovers(json_parser *parser, pgoref_bytes json, size_t end);

/* In a callback: the offset in the JSON just after the token. */
size_t json_token_end(const json_parser *parser);

/* In a callback for a string: is it Unicode? YAJL lets some malformed UTF-8 pass, and turns
 * half a surrogate pair into another character. */
bool json_string_is_sound(const json_parser *parser, pgoref_bytes string);

#endif
