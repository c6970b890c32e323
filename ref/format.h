/* What a format provides. Every command and every format-independent call goes through this
 * table, so a new format is a folder, a line in formats.c, a spec and a file of recipes.
 *
 * A "model" is a struct with all that a file means. `model_type` describes it, which gives
 * decode, encode, comparison, recipes and shrinking without further code. Models are allocated
 * by the caller and may point into the input and the arena. */
#ifndef FORMAT_H
#define FORMAT_H

#include "support/random.h"
#include "json/json.h"

#include <pgoref/golden.h>
#include <pgoref/reader.h>

/* The classes of rule, for a table of pgoref_rule. */
#define CORRUPTION true
#define FORM false

/* ---- Generating ---- */

typedef struct generator {
    pgoref_input output; /* its format, dialect, name and reporter; no bytes */
    dice random;
    size_t size;                  /* never 0. Come within 5%, or as near as the format can */
    uint32_t knobs[PGOREF_KNOBS]; /* within their ranges */
    arena *memory;
} generator;

/* ---- Merging ---- */

typedef struct merger {
    size_t state_size; /* the state starts as zeros */
    /* `result` is as for pgoref_merge_new(). On PGOREF_INVALID the state must be as before. */
    pgoref_status (*add)(void *state, const pgoref_input *result, const pgoref_input *input,
                         uint64_t weight);
    /* After at least one add. `out` is empty, has no drain, and is discarded on failure. */
    pgoref_status (*finish)(void *state, const pgoref_input *result, pgoref_buffer *out);
    void (*release)(void *state);
    unsigned filters; /* bit i: takes filter i */
} merger;

/* ---- The reader interface ---- */

#define NO_LOCATOR UINT64_MAX

/* While indexing: `name` (which is copied) has data at `locator`, a number that the format
 * understands, such as the offset of a line. NO_LOCATOR only makes the name known. */
void reader_index(pgoref_reader *reader, pgoref_bytes name, uint64_t locator, uint64_t weight);

/* The key of the name's family, in `key`; false if it has none. */
bool reader_family_key(const pgoref_reader *reader, pgoref_bytes name, pgoref_buffer *key);

/* The same for the name without its source file, if the format can spell a name both ways. */
bool reader_local_key(const pgoref_reader *reader, pgoref_bytes name, pgoref_buffer *key,
                      bool *has_file);

/* The function of exactly this name, or SIZE_MAX. */
size_t reader_function_named(const pgoref_reader *reader, pgoref_bytes name);

/* Where one read sends its records. */
typedef struct record_sink record_sink;

void reader_emit(const record_sink *sink, const pgoref_record *record);

typedef struct indexer {
    size_t state_size; /* the state starts as zeros; it and `memory` last as long as the reader */
    /* Validates, calls reader_index(), and sets the traits other than the two names. */
    pgoref_status (*index)(void *state, const pgoref_input *input, arena *memory,
                           pgoref_reader *reader, pgoref_traits *traits);
    /* Emits the records of one function, given its locators in the order of indexing.
     * `diff` adds up records that agree in kind, target and offsets. */
    pgoref_status (*read)(void *state, const record_sink *sink, const uint64_t *locators,
                          size_t count);
    /* All of the following may be NULL. */
    pgoref_status (*read_facts)(void *state, const record_sink *sink);
    /* Append to `key` the name as a symbol table has it, and the name of its family;
     * or nothing if there is none. Where several plain names are possible, a NUL parts them. */
    void (*plain_name)(pgoref_bytes name, pgoref_buffer *key);
    void (*family_name)(pgoref_bytes name, pgoref_buffer *key);
    /* For a local function: appends its symbol, and returns its source file if the name has one. */
    pgoref_bytes (*local_name)(pgoref_bytes name, pgoref_buffer *key);
    /* The function's name within a text that is looked up, such as a line of a profile. */
    pgoref_bytes (*name_within)(pgoref_bytes text);
    /* For formats whose functions can be wildcards. */
    const char *wildcards; /* a name with one of these characters is a pattern */
    bool (*pattern_covers)(pgoref_bytes pattern, pgoref_bytes name);

    unsigned filters; /* bit i: takes filter i */
} indexer;

/* ---- Summaries ---- */

/* `show` prints the summary struct as JSON or as text. In text, a scalar member is a line, an
 * object is a block of lines and a list of objects is a table; keys are the headings. */
typedef struct summariser {
    const json_type *type;
    /* `summary` starts as zeros. Rankings stop at `top` rows. */
    pgoref_status (*summarise)(const pgoref_input *input, size_t top, arena *memory, void *summary);
    unsigned filters;
} summariser;

/* Members of a summary, and the type NAME_table of a list of rows with the given members. */
#define COUNTER(owner, field) JSON_MEMBER(owner, field, json_u64, JSON_REQUIRED)
#define SHARE(key, owner, field) JSON_MEMBER_AS(key, owner, field, json_share, JSON_REQUIRED)
#define TABLE_OF(name, row, ...)                                                                   \
    static const json_member name##_members[] = {__VA_ARGS__};                                     \
    static const json_type name##_row = {JSON_OBJECT_OF(row, name##_members), .one_line = true};   \
    static const json_type name##_table = {JSON_LIST_OF(name##_row)}

/* ---- Another tool's text form, for `decode --to` ---- */

typedef struct dumper {
    const char *name;
    /* `input` gives the filters and the bytecode. */
    pgoref_status (*dump)(const pgoref_input *input, const void *model, pgoref_buffer *out);
    unsigned filters;
} dumper;

/* ---- The format ---- */

struct pgoref_format {
    const char *name;
    const char *extension;       /* of its files, with the dot */
    const char *const *dialects; /* at least one; they end in NULL */
    bool is_text;

    const pgoref_rule *rules; /* that a file can break: each has cases, a mutant and a breaker */
    size_t rule_count;
    const pgoref_rule *other_rules; /* of merging, for one */
    size_t other_rule_count;

    /* By the content, damaged or not. It is not empty. formats.c settles rival claims. */
    bool (*recognise)(pgoref_bytes bytes);
    /* May be NULL. Is this start of a file refused, in the same way, whatever follows it? */
    bool (*is_hopeless)(const pgoref_input *start);

    /* May be NULL. The input's dialect, or a wider one if only that allows a file of its size. */
    unsigned (*needed_dialect)(const pgoref_input *input);

    /* The strict verdict. `visit` may be NULL. Errors set their offset, in a text too. */
    pgoref_status (*check)(const pgoref_input *input, pgoref_field_visitor *visit, void *context);

    const json_type *model_type;
    /* Refuses what `check` does if is_strict(). The model starts as the type's default. */
    pgoref_status (*read)(const pgoref_input *input, arena *memory, void *model);
    /* Refuses a model that would not read back as itself, or that `check` would refuse; errors
     * give JSON paths. `output` has no bytes. `out` is empty and has no drain.
     * With `as_given`, nothing is put in order first, and bytes that break a rule stay in `out`. */
    pgoref_status (*write)(const pgoref_input *output, const void *model, bool as_given,
                           pgoref_buffer *out);
    /* May be NULL. Makes the checksums right, as far as they can be found. */
    pgoref_status (*reseal)(pgoref_buffer *file);

    const pgoref_knob *knobs;
    size_t knob_count;
    /* A realistic model that is valid in the dialect and reads back as itself. */
    pgoref_status (*generate)(generator *g, void *model);
    /* A file whose first fault is rule number `rule`, which applies in the dialect, and which
     * breaks no other where the format allows. `out` is empty and has no drain. */
    pgoref_status (*generate_broken)(generator *g, size_t rule, pgoref_buffer *out);

    const merger *merger;
    const indexer *indexer;
    const summariser *summariser;
    const dumper *dumper; /* may be NULL */
};

/* ---- For the commands ---- */

/* Identifies `input`, and reads it into a new model. */
pgoref_status read_model(pgoref_input *input, arena *memory, void **model);

/* As the format's `write`, to any buffer. Writes nothing on failure. */
pgoref_status write_model(const pgoref_input *output, const void *model, pgoref_buffer *out);

/* As pgoref_generate(), into an empty buffer. A valid file's model is left in `memory`. */
pgoref_status generate_file(const pgoref_request *request, arena *memory, pgoref_buffer *file,
                            const void **model);

/* True if the bytes are nothing but white space, after any byte order mark. */
bool is_blank_file(pgoref_bytes bytes);

/* Refuses the input's filters, but for those in the mask. */
pgoref_status require_filters(const pgoref_input *input, unsigned allowed);

/* The format that has a dialect of this name, or NULL. */
const pgoref_format *format_of_dialect(const char *name, unsigned *dialect);

/* The names of the filters, as options: "file", "class" and so on. */
extern const char *const filter_names[PGOREF_FILTERS];

#endif
