/* The inside of a reader: reader.c indexes and reads, and lookup.c finds functions by name. */
#ifndef PROFILE_READER_H
#define PROFILE_READER_H

#include "formats/indexer.h"
#include "multimap.h"

struct pgoref_reader {
    pgoref_input input;
    const indexer *indexer;
    void *state;
    arena memory;
    pgoref_traits traits;

    multimap functions; /* from each name to its locators; a name's value is its uint64_t weight */

    /* These map keys to functions, and a key's value is the heaviest. The first lookup builds them.
     */
    bool can_look_up;
    multimap plain_names, families;
    pgoref_status lookup_status;

    pgoref_translation *translate;
    void *translation_context;
};

/* Sets `key` to the key of the name's family. False if it has none. */
bool reader_family_key(const pgoref_reader *reader, pgoref_bytes name, pgoref_buffer *key);

/* Sets `key` to a local function's name without its source file. False if the name is not that of
 * a local, or the format has no such names. */
bool reader_local_key(const pgoref_reader *reader, pgoref_bytes name, pgoref_buffer *key,
                      bool *has_file);

/* Returns the function of exactly this name, or NO_NAME. */
static inline uint32_t reader_function_named(const pgoref_reader *reader, pgoref_bytes name)
{
    return names_find(&reader->functions.keys, name);
}

static inline pgoref_bytes reader_function_name(const pgoref_reader *reader, uint32_t function)
{
    return names_at(&reader->functions.keys, function);
}

#endif
