/* What a format provides for the reader interface: its functions, and their records. */
#ifndef FORMATS_INDEXER_H
#define FORMATS_INDEXER_H

#include <pgoref/reader.h>
#include <pgoref/support/arena.h>

#define NO_LOCATOR UINT64_MAX

typedef struct index_sink {
    void (*add)(void *context, pgoref_bytes name, uint64_t locator, uint64_t weight);
    void *context;
} index_sink;

/* Says that the function `name`, which is copied, has data at `locator`. A locator is a number that
 * the format understands, such as the offset of a line. NO_LOCATOR only makes the name known. */
static inline void index_function(const index_sink *index, pgoref_bytes name, uint64_t locator,
                                  uint64_t weight)
{
    index->add(index->context, name, locator, weight);
}

typedef struct record_sink {
    pgoref_record_visitor *visit;
    void *context;
    size_t function;
} record_sink;

/* A profile may spell a text once for many records. If so, the record gives it put_shortened(). */
static inline void emit_record(const record_sink *sink, const pgoref_record *record)
{
    sink->visit(sink->context, sink->function, record);
}

typedef struct indexer {
    size_t state_size; /* the state starts as zeros; it and `memory` last as long as the reader */
    /* Validates, calls index_function(), and sets the traits other than the two names. */
    pgoref_status (*index)(void *state, const pgoref_input *input, arena *memory,
                           const index_sink *functions, pgoref_traits *traits);
    /* Calls emit_record() for the records of one function, given its locators in the order of
     * indexing. `diff` adds up records that agree in kind, target and offsets. */
    pgoref_status (*read)(void *state, const record_sink *sink, const uint64_t *locators,
                          size_t count);

    /* ---- All of the following may be left out. ---- */

    /* Emits the records that belong to no function. */
    pgoref_status (*read_facts)(void *state, const record_sink *sink);
    /* For a format without families. True only if the two locators, of two profiles, certainly
     * have the same records. `diff` then reads neither. */
    bool (*is_same)(const void *state, uint64_t locator, const void *other, uint64_t other_locator);
    /* Append to `key` the name as a symbol table has it, and the name of its family; or nothing
     * if there is none. Where several plain names are possible, a NUL separates them. */
    void (*plain_name)(pgoref_bytes name, pgoref_buffer *key);
    void (*family_name)(pgoref_bytes name, pgoref_buffer *key);
    /* For a local function: appends its symbol, and returns its source file if the name has one. */
    pgoref_bytes (*local_name)(pgoref_bytes name, pgoref_buffer *key);
    /* Returns the function's name within a text that is looked up, such as a line of a profile. */
    pgoref_bytes (*name_within)(pgoref_bytes text);
    /* For formats whose functions can be wildcards. The first runs once, with the names of all
     * functions. The second returns how many of those cover `name`, and their numbers. */
    pgoref_status (*index_patterns)(void *state, const pgoref_bytes *functions, size_t count);
    size_t (*find_patterns)(void *state, pgoref_bytes name, const uint32_t **functions);

    unsigned filters; /* bit i: takes filter i */
} indexer;

#endif
