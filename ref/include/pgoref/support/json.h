/* JSON to and from a struct that a model_type describes (spec/json.md). */
#ifndef PGOREF_SUPPORT_JSON_H
#define PGOREF_SUPPORT_JSON_H

#include "model.h"

/* Fills `value` from the JSON in `input`. All that it points to is in `memory`. */
pgoref_status json_read(const pgoref_input *input, const model_type *type, arena *memory,
                        void *value);

/* As json_read(), in less memory: bytes may point into the input, and then no NUL follows them. */
pgoref_status json_read_borrowing(const pgoref_input *input, const model_type *type, arena *memory,
                                  void *value);

/* Returns the string under the top-level key "format", if there is one before any fault. */
pgoref_bytes json_peek_format(pgoref_bytes json, arena *memory);

/* `depth` is the indentation of the lines after the first. A document also gets a last newline. */
void json_write(pgoref_buffer *out, const model_type *type, const void *value, size_t depth);
void json_write_document(pgoref_buffer *out, const model_type *type, const void *value);

/* As model_equal(), but appends the first difference: "PATH: is FOUND, expected EXPECTED". */
bool json_equal(const model_type *type, const void *found, const void *expected,
                pgoref_buffer *difference);

#endif
