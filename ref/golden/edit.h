/* The syntax of the edits of corpus/README.md. */
#ifndef GOLDEN_EDIT_H
#define GOLDEN_EDIT_H

#include "locate.h"

typedef enum {
    EDIT_FLIP,
    EDIT_CUT,
    EDIT_PUT,
    EDIT_INSERT, /* also for `append` */
    EDIT_SET,
    EDIT_PAD,
    EDIT_TRIM,
    EDIT_REMOVE,
    EDIT_REPEAT
} edit_verb;

typedef struct edit {
    const pgoref_input *input;
    const char *text;
    edit_verb verb;
    position where;     /* from `set` on, only a path */
    size_t first, last; /* the elements to remove or repeat; the path is that of their list */
    pgoref_bytes value; /* its syntax depends on the file, so it is not parsed yet */
} edit;

pgoref_status parse_edit(const pgoref_input *input, const char *text, edit *parsed);

/* Reports why the edit cannot be made. Returns PGOREF_UNSUPPORTED. */
pgoref_status refuse_edit(const edit *e, const char *expected);

/* Parses a number of the edit, from 0 to `most`. */
pgoref_status parse_amount(const edit *e, pgoref_bytes text, size_t most, size_t *amount);

#endif
