/* What `show` and `decode --to` print for a format. */
#ifndef REPORT_SUMMARY_H
#define REPORT_SUMMARY_H

#include <pgoref/support/model.h>

/* The summary is a struct, which `show` prints as JSON or as text. */
typedef struct summariser {
    const model_type *type;
    /* `summary` starts as zeros. Rankings stop at `top` rows. */
    pgoref_status (*summarise)(const pgoref_input *input, size_t top, arena *memory, void *summary);
    unsigned filters; /* bit i: takes filter i */
} summariser;

/* Members of a summary. */
#define COUNTER(field) MODEL_MEMBER(field, model_u64, REQUIRED)
#define SHARE(key, field) MODEL_MEMBER_AS(key, field, model_share, REQUIRED)

/* Defines NAME_table: a list of MODEL_OWNER, with the given members as its columns. */
#define DESCRIBE_TABLE(name, ...)                                                                  \
    static const model_member name##_members[] = {__VA_ARGS__};                                    \
    static DESCRIBE_OBJECT(name##_row_type, name##_members, MODEL_ONE_LINE);                       \
    static DESCRIBE_LIST(name##_table, name##_row_type, MODEL_INDENTED)

/* Another tool's text form. */
typedef struct dumper {
    const char *name;
    /* `input` gives the filters and the bytecode. */
    pgoref_status (*dump)(const pgoref_input *input, const void *content, pgoref_buffer *out);
    unsigned filters;
} dumper;

#endif
