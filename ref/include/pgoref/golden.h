/* Making test files: valid ones from a seed, and ones that are broken on purpose. */
#ifndef PGOREF_GOLDEN_H
#define PGOREF_GOLDEN_H

#include "pgoref.h"

PGOREF_BEGIN_PUBLIC

/* ---- Generating ---- */

enum { PGOREF_KNOBS = 8 };

/* A number that tunes the shape of a format's generated files. */
typedef struct pgoref_knob {
    const char *name, *help;
    uint32_t usual, least, most;
} pgoref_knob;

/* Returns the format's knob number `i`, or NULL past the end. */
const pgoref_knob *pgoref_format_knob(const pgoref_format *format, size_t i);

/* True if pgoref_generate() can make valid files of the format or, given a rule, files that break
 * that rule. */
bool pgoref_can_generate(const pgoref_format *format, const pgoref_rule *breaks);

/* True if pgoref_generate(), given bytecode, can make a profile that breaks this rule of fit. */
bool pgoref_can_misfit(const pgoref_format *format, const pgoref_rule *rule);

typedef struct pgoref_request {
    const pgoref_format *format; /* NULL: ap */
    unsigned dialect;
    uint64_t seed;
    size_t size;               /* in bytes, met within 5%. 0: a few kilobytes */
    const pgoref_rule *breaks; /* one of the format's rules, or NULL for a valid file */
    struct {
        bool is_set;
        uint32_t value;
    } knobs[PGOREF_KNOBS]; /* by position */
    pgoref_reporter reporter;
    /* If set, the profile is for these files, and `breaks` is a rule of fit. The size 0 then means
     * all their methods. The result is PGOREF_CONFLICT if they have no place to break the rule, and
     * the error then has that rule. */
    const pgoref_bytecode *bytecode;
} pgoref_request;

/* The same request gives the same bytes on every platform. For a valid file, `json`, unless
 * NULL, receives its content: from the generator, not from a decoder. */
pgoref_status pgoref_generate(const pgoref_request *request, pgoref_buffer *out,
                              pgoref_buffer *json);

/* ---- Patching ---- */

/* Applies edits such as "set sections[0].method_count=0"; corpus/README.md has them all.
 * Every place refers to the input as given. With `reseal`, checksums are then recomputed,
 * except those that an edit wrote to. A malformed edit is PGOREF_UNSUPPORTED. */
pgoref_status pgoref_patch(const pgoref_input *input, const char *const *edits, size_t edit_count,
                           bool reseal, pgoref_buffer *out);

/* Finds the offset of a PLACE of corpus/README.md, such as "table[0].size+2". It may lie outside
 * the file. The input's format must be set. A path that the file lacks is PGOREF_UNSUPPORTED. */
pgoref_status pgoref_find_place(const pgoref_input *input, pgoref_bytes place, size_t *offset);

PGOREF_END_PUBLIC

#endif
