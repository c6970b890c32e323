/* BOLT's .fdata text, as spec/fdata.md has it. One parser serves every command. */
#ifndef FDATA_FDATA_H
#define FDATA_FDATA_H

#include "format.h"
#include "support/place.h"

/* ---- The model ---- */

/* The digit in the file, less 3 in a memory record. */
enum { FDATA_OTHER, FDATA_SYMBOL, FDATA_LOCAL, FDATA_KINDS };

typedef struct fdata_location {
    pgoref_bytes name; /* from the parser, still escaped */
    uint64_t offset;
    uint32_t kind;
    bool verbatim; /* in a model: the name is still escaped, since unescaping would change it */
} fdata_location;

/* A sample has no `to`, and only a branch has mispredicts. */
typedef struct fdata_record {
    fdata_location from, to;
    int64_t mispredicts, count;
} fdata_record;

/* A listed symbol has only `from.name`, which is never escaped, and the count 1. */
typedef enum fdata_type {
    FDATA_BRANCH,
    FDATA_SAMPLE,
    FDATA_MEMORY,
    FDATA_LISTED,
    FDATA_TYPES
} fdata_type;

typedef struct fdata_profile {
    bool no_lbr, bolted, lists_symbols;
    json_list events;               /* of pgoref_bytes */
    json_list records[FDATA_TYPES]; /* of fdata_record */
} fdata_profile;

extern const json_type fdata_profile_type;

/* By the first byte of its line. */
static inline fdata_type fdata_type_of(uint8_t kind, bool no_lbr)
{
    return kind >= '3' && kind <= '5' ? FDATA_MEMORY : no_lbr ? FDATA_SAMPLE : FDATA_BRANCH;
}

/* What a type of record and its parts are called, in paths and messages. */
typedef struct fdata_terms {
    const char *record, *list, *from, *to, *layout;
} fdata_terms;

extern const fdata_terms fdata_terms_of[FDATA_TYPES];

#define FDATA_NO_LBR "no_lbr"
#define FDATA_BOLTED "boltedcollection"
#define FDATA_SYMBOLS "symbols"

/* ---- Rules ---- */

enum {
    FDATA_RULE_TRUNCATED,
    FDATA_RULE_BOM,
    FDATA_RULE_BLANK_LINE,
    FDATA_RULE_INDENT,
    FDATA_RULE_LINE_END,
    FDATA_RULE_HEADER_PLACE,
    FDATA_RULE_HEADER_ORDER,
    FDATA_RULE_HEADER_SPACE,
    FDATA_RULE_EVENT,
    FDATA_RULE_KIND,
    FDATA_RULE_KIND_MIX,
    FDATA_RULE_MEMORY_LAST,
    FDATA_RULE_FIELD_MISSING,
    FDATA_RULE_FIELD_EXTRA,
    FDATA_RULE_OFFSET,
    FDATA_RULE_OFFSET_RANGE,
    FDATA_RULE_COUNT,
    FDATA_RULE_COUNT_RANGE,
    FDATA_RULE_EMPTY,
    FDATA_RULES
};
extern const pgoref_rule fdata_rules[FDATA_RULES];

enum {
    FDATA_JSON_MODE,
    FDATA_JSON_NAME,
    FDATA_MERGE_MODE,
    FDATA_MERGE_BOLTED,
    FDATA_MERGE_EVENTS,
    FDATA_OTHER_RULES
};
extern const pgoref_rule fdata_other_rules[FDATA_OTHER_RULES];

/* ---- parse.c ---- */

typedef struct fdata_parser {
    /* The header, complete once there is a record. fdata_next_word() takes `events` apart. */
    bool no_lbr, bolted, lists_symbols;
    pgoref_bytes events;

    /* The latest record. */
    fdata_type type;
    fdata_record record;
    const uint8_t *line;

    /* The caller may set this to the size of the next line's locations, if it has seen those very
     * bytes in a valid record of this mode. They are then not parsed again, `record` has only the
     * counts, and the size stays set. */
    size_t known_size;

    size_t counts[FDATA_TYPES]; /* of the records so far */
    pgoref_status status;

    const pgoref_input *input;
    field_sink fields;       /* may be set before the first record */
    const uint8_t *at, *end; /* the text is cut after its last LF, which so stops every scan */
    line_counter counted;
} fdata_parser;

fdata_parser fdata_start(const pgoref_input *input);

/* Reads up to the end of the next record. False when there is none; `status` is then final. */
bool fdata_next(fdata_parser *p);

/* Reads again the record at this offset, after a parse that succeeded. */
void fdata_reread(fdata_parser *p, size_t offset);

/* ---- names.c ---- */

/* True if a backslash at the end of the text escapes the byte after it. */
bool fdata_ends_in_escape(pgoref_bytes text);

/* The offset of the first `end` that is not escaped, or the size. */
size_t fdata_name_size(pgoref_bytes text, uint8_t end);

/* Takes the next such run of `rest`, and the spaces before it. Empty at the end. */
pgoref_bytes fdata_next_word(pgoref_bytes *rest);

/* Does the name escape a byte that writers do not? BOLT then takes it for another name. */
bool fdata_has_odd_escape(pgoref_bytes escaped);

/* The name as a symbol table has it: `escaped` itself, or the new content of `scratch`.
 * One with an odd escape stays as it is. */
pgoref_bytes fdata_unescape(pgoref_bytes escaped, pgoref_buffer *scratch);

void fdata_put_escaped(pgoref_buffer *out, pgoref_bytes name);

bool fdata_is_event(pgoref_bytes text);

/* ---- read.c ---- */

pgoref_status fdata_check(const pgoref_input *input, pgoref_field_visitor *visit, void *context);
pgoref_status fdata_read(const pgoref_input *input, arena *memory, void *model);

/* Of pgoref_bytes, which point into `events`. */
json_list fdata_list_events(pgoref_bytes events, arena *memory);

/* ---- write.c ---- */

void fdata_put_header(pgoref_buffer *out, const fdata_profile *profile);

/* The two halves of a record's line, and both. */
void fdata_put_locations(pgoref_buffer *out, fdata_type type, const fdata_record *record);
void fdata_put_counts(pgoref_buffer *out, fdata_type type, const fdata_record *record);
void fdata_put_record(pgoref_buffer *out, fdata_type type, const fdata_record *record);

pgoref_status fdata_write(const pgoref_input *output, const void *model, bool as_given,
                          pgoref_buffer *out);

/* ---- generate.c and break.c ---- */

enum { FDATA_KNOB_RECORDS, FDATA_KNOB_MEMORY, FDATA_KNOB_NO_LBR, FDATA_KNOB_BOLTED, FDATA_KNOBS };
extern const pgoref_knob fdata_knobs[FDATA_KNOBS];

pgoref_status fdata_generate(generator *g, void *model);
pgoref_status fdata_generate_broken(generator *g, size_t rule, pgoref_buffer *out);

/* ---- merge.c, index.c and summary.c ---- */

extern const merger fdata_merger;
extern const indexer fdata_indexer;
extern const summariser fdata_summariser;

/* BOLT reads a negative count, but no execution stands behind it. */
static inline uint64_t fdata_weight(int64_t count)
{
    return count > 0 ? (uint64_t)count : 0;
}

/* As fdata_unescape(), for any name in the parser's file. */
static inline pgoref_bytes fdata_symbol(const fdata_parser *p, pgoref_bytes name,
                                        pgoref_buffer *scratch)
{
    return p->lists_symbols ? name : fdata_unescape(name, scratch);
}

/* Is the record's second location code in a known function? */
static inline bool fdata_has_callee(const fdata_parser *p)
{
    return p->type == FDATA_BRANCH && p->record.to.kind != FDATA_OTHER;
}

/* The location whose function the record counts for. NULL if none: BOLT drops such a record. */
static inline const fdata_location *fdata_owner(const fdata_parser *p)
{
    return p->record.from.kind != FDATA_OTHER ? &p->record.from
           : fdata_has_callee(p)              ? &p->record.to
                                              : NULL;
}

#endif
