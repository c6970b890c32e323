/* A profile's content: a struct with all that the file means, which a model_type describes.
 * With the helpers in support/, a program can compare, edit and print the content of any format.
 * The headers in content/ give each format's own view of it. */
#ifndef PGOREF_CONTENT_H
#define PGOREF_CONTENT_H

#include "golden.h"
#include "support/model.h"

PGOREF_BEGIN_PUBLIC

const model_type *pgoref_content_type(const pgoref_format *format);

/* Identifies `input`, and reads it. The content may point into the input and into `memory`. */
pgoref_status pgoref_read_content(pgoref_input *input, arena *memory, void **content);

/* `output` gives the format, the dialect, the name and the reporter. Content that is out of order
 * is sorted. Nothing is written for invalid content. */
pgoref_status pgoref_write_content(const pgoref_input *output, const void *content,
                                   pgoref_buffer *out);

/* As pgoref_write_content(), for tests: nothing is sorted, and bytes that break a rule stay in
 * `out`, which must be empty and have no drain. */
pgoref_status pgoref_write_content_as_given(const pgoref_input *output, const void *content,
                                            pgoref_buffer *out);

/* As pgoref_generate(), into an empty buffer. A valid file's content is left in `memory`.
 * For a broken file, `fault`, unless NULL, receives the rule and the place that were aimed at. */
pgoref_status pgoref_generate_content(const pgoref_request *request, arena *memory,
                                      pgoref_buffer *file, const void **content,
                                      pgoref_error *fault);

PGOREF_END_PUBLIC
#endif
