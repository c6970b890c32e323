/* Reading a profile without knowing its format, in stages: open it for an index of the
 * functions, then read the records of one function, or of all. One thread per reader.
 * A callback may use the reader that calls it. */
#ifndef PGOREF_READER_H
#define PGOREF_READER_H

#include "pgoref.h"

PGOREF_BEGIN_PUBLIC

typedef struct pgoref_reader pgoref_reader;

/* Validates and indexes. All that `input` points to must outlive the reader. ART's filters apply;
 * any other filter is PGOREF_UNSUPPORTED. */
pgoref_status pgoref_reader_open(const pgoref_input *input, pgoref_reader **reader);

/* `reader` may be NULL. */
void pgoref_reader_close(pgoref_reader *reader);

/* ---- The profile as a whole ---- */

typedef struct pgoref_traits {
    const char *reader_name; /* the format's */
    const char *file_name;
    const pgoref_bytes *events; /* the events that were sampled, if the profile names them */
    size_t event_count;
    bool locals_have_file_names; /* some local function's name includes its source file */
    bool ignores_families;       /* its consumer matches this data by exact name alone */
    bool is_trusted; /* the format ties the data to the exact code that ran, as by a checksum */
} pgoref_traits;

const pgoref_traits *pgoref_reader_traits(const pgoref_reader *reader);

/* ---- The index ---- */

/* Valid until the reader is closed. */
typedef struct pgoref_function {
    pgoref_bytes name;
    uint64_t weight; /* the sum of its records' counts, saturating */
} pgoref_function;

/* Functions are numbered from 0, in order of first mention. Any other number gives zeros. */
size_t pgoref_reader_function_count(const pgoref_reader *reader);
pgoref_function pgoref_reader_function(const pgoref_reader *reader, size_t function);

/* ---- Lookup by name ---- */

/* Returns the name up to and including the marker of its link-time family, as BOLT does:
 * "f.lto_priv.3/1" gives "f.lto_priv.". The result is empty if there is no marker. */
pgoref_bytes pgoref_lto_common_name(pgoref_bytes name);

typedef enum pgoref_match_kind {
    PGOREF_MATCH_NONE,
    PGOREF_MATCH_EXACT,   /* the name, or the name without the profile's own decoration */
    PGOREF_MATCH_PATTERN, /* a wildcard rule covers it */
    PGOREF_MATCH_FAMILY   /* the names differ only in a number that changes between builds */
} pgoref_match_kind;

typedef struct pgoref_match {
    pgoref_match_kind kind;
    size_t function; /* SIZE_MAX if there is none */
} pgoref_match;

/* Scores how well a candidate fits what the caller knows of the code. Higher is better. */
typedef double pgoref_score(void *context, size_t function);

/* Finds the candidates of the best kind, in the order above, and calls `score` on each. The
 * first with the highest score wins. Without `score`, the weight is the score. */
pgoref_status pgoref_reader_find(pgoref_reader *reader, pgoref_bytes name, pgoref_score *score,
                                 void *context, pgoref_match *match);

typedef void pgoref_match_visitor(void *context, pgoref_match match);

/* Visits every function that has data for the name: all exact matches and all patterns, or else
 * the name's family. */
pgoref_status pgoref_reader_find_all(pgoref_reader *reader, pgoref_bytes name,
                                     pgoref_match_visitor *visit, void *context);

/* False only if the profile certainly has no data for the name. */
bool pgoref_reader_may_have_data(pgoref_reader *reader, pgoref_bytes name);

/* ---- Records ---- */

/* Valid only during the visitor's call. ref/README.md lists each format's kinds. */
typedef struct pgoref_record {
    const char *kind;
    bool has_offset;
    uint64_t offset;     /* within the function */
    pgoref_bytes target; /* where it leads or what it is about; may be empty */
    bool has_target_offset;
    uint64_t target_offset;
    uint64_t count;
    const char *extra_name; /* of a second number, which carries no weight; or NULL */
    uint64_t extra;
    pgoref_bytes detail; /* the rest of its meaning, as text; may be empty */
} pgoref_record;

typedef void pgoref_record_visitor(void *context, size_t function, const pgoref_record *record);

/* Maps an offset in the profiled binary's function to the offset that the caller knows. */
typedef uint64_t pgoref_translation(void *context, pgoref_bytes function, uint64_t offset);

/* Applies to both offsets of each record, from the next function on. NULL turns it off. */
void pgoref_reader_translate(pgoref_reader *reader, pgoref_translation *translate, void *context);

/* Reads one function's records. Returns PGOREF_UNSUPPORTED if there is no such function. */
pgoref_status pgoref_reader_read(pgoref_reader *reader, size_t function,
                                 pgoref_record_visitor *visit, void *context);
pgoref_status pgoref_reader_read_all(pgoref_reader *reader, pgoref_record_visitor *visit,
                                     void *context);

/* Reads the records that belong to no function, such as header lines. The visitor gets SIZE_MAX. */
pgoref_status pgoref_reader_read_facts(pgoref_reader *reader, pgoref_record_visitor *visit,
                                       void *context);

PGOREF_END_PUBLIC

#endif
