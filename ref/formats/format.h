/* What a format provides. All generic code reaches a format through this table.
 *
 * A "model" is a struct with all that a file means. Its description gives decode, encode,
 * comparison, recipes and shrinking without further code. The caller allocates a model, and it may
 * point into the input and the arena. */
#ifndef FORMATS_FORMAT_H
#define FORMATS_FORMAT_H

#include "strictness.h"

#include <pgoref/support/model.h>

struct pgoref_format {
    const char *name;
    const char *extension;       /* of its files, with the dot */
    const char *const *dialects; /* at least one; they end in NULL */
    bool is_text;
    bool is_embedded; /* other text may surround its data, as in a log */

    /* From "spec/NAME_rules.h": NAME_rules, NAME_RULES and NAME_ALL_RULES. */
    const pgoref_rule *rules;
    size_t rule_count;     /* those that a file can break, which come first */
    size_t all_rule_count; /* with those of writing and merging */

    /* True if the bytes, which are not empty, look like this format, damaged or not.
     * A text format that also finds them valid wins. Otherwise the first in list.c does. */
    bool (*recognise)(pgoref_bytes bytes);

    /* Checks every rule. `visit` may be NULL. Errors set their offset, in a text too. */
    pgoref_status (*check)(const pgoref_input *input, pgoref_field_visitor *visit, void *context);

    const model_type *model;
    /* Refuses what `check` does if is_strict(). The model starts as the type's default. */
    pgoref_status (*read)(const pgoref_input *input, arena *memory, void *model);
    /* Refuses a model that would not read back as itself, or that `check` would refuse; errors
     * give JSON paths. `output` has no bytes. `out` is empty and has no drain.
     * With `as_given`, nothing is sorted first, and bytes that break a rule stay in `out`. */
    pgoref_status (*write)(const pgoref_input *output, const void *model, bool as_given,
                           pgoref_buffer *out);

    /* ---- All of the following may be left out. ---- */

    /* Appends the file of a model that `write` accepts. `out` may have a drain, so nothing may fail
     * after the first byte. With this, `write` must also take an `out` of NULL, and then only
     * checks. It saves `encode` memory. */
    void (*print)(const void *model, pgoref_buffer *out);

    const struct merger *merger;   /* merger.h: for `merge` */
    const struct indexer *indexer; /* indexer.h: for the reader, `show`, `diff` and `match` */

    /* The rules of the program files that its profiles are matched against. */
    const pgoref_rule *program_rules;
    size_t program_rule_count;

    /* True if the first bytes alone make the file invalid, so the rest need not be read. */
    bool (*prefix_is_invalid)(const pgoref_input *prefix);
    /* Returns the input's dialect, or a wider one if only that allows a file of its size. */
    unsigned (*needed_dialect)(const pgoref_input *input);
    /* Recomputes all the checksums that it can find. */
    pgoref_status (*reseal)(pgoref_buffer *file);
};

/* Refuses an input that is too large, UTF-16 text, and a dialect that the format lacks.
 * The format may be NULL. */
pgoref_status admit_input(const pgoref_input *input);

/* Reports that a filter is at fault. Returns PGOREF_UNSUPPORTED. */
__attribute__((format(printf, 3, 4))) pgoref_status
refuse_filter(const pgoref_input *input, pgoref_filter filter, const char *format, ...);

#endif
