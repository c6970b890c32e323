/* BOLT's .fdata text, as spec/fdata.md has it. One parser serves every command. */
#ifndef FORMATS_FDATA_FDATA_H
#define FORMATS_FDATA_FDATA_H

#include "formats/format.h"
#include "formats/indexer.h"
#include "formats/merger.h"
#include "spec/fdata_rules.h"
#include "support/place.h"

#include <pgoref/content/fdata.h>

extern const pgoref_format fdata_format;

DECLARE_TYPE(fdata_profile_type, fdata_profile);

/* Returns the type of a record from the first byte of its line. */
static inline fdata_type fdata_type_of(uint8_t kind, bool no_lbr)
{
    if (kind >= '3' && kind <= '5') {
        return FDATA_MEMORY;
    }
    return no_lbr ? FDATA_SAMPLE : FDATA_BRANCH;
}

/* What a type of record and its parts are called, in paths and messages. */
typedef struct fdata_terms {
    const char *record, *list, *from, *to, *layout;
} fdata_terms;

extern const fdata_terms fdata_terms_of[FDATA_TYPES];

#define FDATA_NO_LBR "no_lbr"
#define FDATA_BOLTED "boltedcollection"
#define FDATA_SYMBOLS "symbols"

/* ---- parse.c ---- */

typedef struct fdata_parser {
    /* The header, complete once there is a record. fdata_next_word() takes `events` apart. */
    bool no_lbr, bolted, lists_symbols;
    pgoref_bytes events;

    /* The latest record. */
    fdata_type type;
    fdata_record record;
    const uint8_t *line;
    pgoref_bytes locations; /* their text, and the space after it; not for a listed symbol */
    bool has_plain_offsets; /* they have no capital letter */

    size_t repeated_size; /* private; see fdata_expect_locations() */

    size_t counts[FDATA_TYPES]; /* of the records so far */
    pgoref_status status;

    const pgoref_input *input;
    field_sink fields;       /* may be set before the first record */
    const uint8_t *at, *end; /* `end` follows the last LF, so an LF stops every scan */
    line_counter counted;
} fdata_parser;

fdata_parser fdata_start(const pgoref_input *input);

/* Reads up to the end of the next record. False when there is none; `status` is then final. */
bool fdata_next(fdata_parser *p);

/* A cache of the parser's own results, which nearly halves the time of merging reruns.
 * `head` and then `rest` must be the exact bytes of a record's locations, through the space after
 * them, that fdata_next() has accepted in the same mode. True if the next line starts with those
 * bytes. fdata_next() then checks the line's place, counts and end as always, but does not parse
 * the same locations again, so `record` has only the counts. */
bool fdata_expect_locations(fdata_parser *p, pgoref_bytes head, pgoref_bytes rest);

/* Reads again the record at this offset, after a parse that succeeded. */
void fdata_reread(fdata_parser *p, size_t offset);

/* ---- names.c ---- */

/* True if a backslash at the end of the text escapes the byte after it. */
static inline bool fdata_ends_in_escape(pgoref_bytes text)
{
    size_t backslashes = 0;
    while (backslashes < text.size && text.data[text.size - 1 - backslashes] == '\\') {
        backslashes++;
    }
    return backslashes % 2 == 1;
}

/* The offset of the first `end` that is not escaped, or the size. */
static inline size_t fdata_name_size(pgoref_bytes text, uint8_t end)
{
    for (size_t size = 0;; size++) {
        size += bytes_index(bytes_after(text, size), end);
        if (size == text.size || !fdata_ends_in_escape((pgoref_bytes){text.data, size})) {
            return size;
        }
    }
}

/* Skips spaces, and takes the bytes up to the next unescaped space. Empty at the end. */
pgoref_bytes fdata_next_word(pgoref_bytes *rest);

/* True if the name escapes a byte that writers do not. BOLT then reads it as another name. */
bool fdata_has_unusual_escape(pgoref_bytes escaped);

void fdata_put_escaped(pgoref_buffer *out, pgoref_bytes name);

bool fdata_is_event(pgoref_bytes text);

/* ---- read.c ---- */

pgoref_status fdata_check(const pgoref_input *input, pgoref_field_visitor *visit, void *context);
pgoref_status fdata_read(const pgoref_input *input, arena *memory, void *model);

/* The items point into `events`. */
bytes_list fdata_list_events(pgoref_bytes events, arena *memory);

/* ---- write.c ---- */

void fdata_put_header(pgoref_buffer *out, const fdata_profile *profile);

/* Returns how many bytes fdata_put_locations() writes for a location with a verbatim name. */
size_t fdata_location_size(const fdata_location *location);

/* These write the first half of a record's line, the second half, and the whole line. */
void fdata_put_locations(pgoref_buffer *out, fdata_type type, const fdata_record *record);
void fdata_put_counts(pgoref_buffer *out, fdata_type type, int64_t mispredicts, int64_t count);
void fdata_put_record(pgoref_buffer *out, fdata_type type, const fdata_record *record);

void fdata_print(const void *model, pgoref_buffer *out);
pgoref_status fdata_write(const pgoref_input *output, const void *model, bool as_given,
                          pgoref_buffer *out);

/* ---- merge.c and index.c ---- */

extern const merger fdata_merger;
extern const indexer fdata_indexer;

#endif
