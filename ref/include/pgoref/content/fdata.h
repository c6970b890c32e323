/* The content of an .fdata file (spec/fdata.md), whole or record by record. */
#ifndef PGOREF_CONTENT_FDATA_H
#define PGOREF_CONTENT_FDATA_H

#include "../support/model.h"

PGOREF_BEGIN_PUBLIC

/* The digit in the file, minus 3 in a memory record. */
enum { FDATA_OTHER, FDATA_SYMBOL, FDATA_LOCAL, FDATA_KINDS };

typedef struct fdata_location {
    pgoref_bytes name; /* from the parser, still escaped */
    uint64_t offset;
    uint32_t kind;
    bool verbatim; /* in a profile: the name is still escaped, since unescaping would change it */
} fdata_location;

/* A sample has no `to`, and only a branch has mispredicts. */
typedef struct fdata_record {
    fdata_location from, to;
    int64_t mispredicts, count;
} fdata_record;

typedef LIST_OF(fdata_record) fdata_records;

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
    bytes_list events;
    fdata_records records[FDATA_TYPES];
} fdata_profile;

typedef void fdata_visitor(void *context, fdata_type type, const fdata_record *record);

/* Visits each record of an input that is identified as fdata, up to the first fault, and sets all
 * of `header` except its records. Names point into the input. */
pgoref_status pgoref_fdata_parse(const pgoref_input *input, fdata_visitor *visit, void *context,
                                 arena *memory, fdata_profile *header);

/* Returns the name as a symbol table has it: `escaped` itself, or the new content of `scratch`.
 * A name that escapes any byte other than a space or a backslash stays as it is. */
pgoref_bytes pgoref_fdata_unescape(pgoref_bytes escaped, pgoref_buffer *scratch);

/* BOLT reads a negative count, but it stands for no execution. */
static inline uint64_t fdata_weight(int64_t count)
{
    return count > 0 ? (uint64_t)count : 0;
}

/* True if the record's second location is code in a known function. */
static inline bool fdata_has_callee(fdata_type type, const fdata_record *record)
{
    return type == FDATA_BRANCH && record->to.kind != FDATA_OTHER;
}

/* Returns the location whose function the record counts for. NULL if there is none; BOLT drops such
 * a record. */
static inline const fdata_location *fdata_owner(fdata_type type, const fdata_record *record)
{
    if (record->from.kind != FDATA_OTHER) {
        return &record->from;
    }
    return fdata_has_callee(type, record) ? &record->to : NULL;
}

PGOREF_END_PUBLIC
#endif
