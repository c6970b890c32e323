/* The inside of a reader: reader.c indexes and reads, and lookup.c finds functions by name. */
#ifndef PROFILE_READER_H
#define PROFILE_READER_H

#include "formats/indexer.h"
#include "multimap.h"

enum { LONGEST_START = 128 };

struct pgoref_reader {
    pgoref_input input;
    const indexer *indexer;
    void *state;
    arena memory;
    pgoref_traits traits;

    multimap functions; /* to locators */
    uint32_t latest;    /* the function last indexed */

    /* To functions. Built by the first lookup. */
    bool can_look_up;
    multimap plain_names, families;
    multimap patterns; /* by the text before the first wildcard, so that few need be tried */
    bool has_start_of_size[LONGEST_START + 1];
    pgoref_status lookup_status;

    pgoref_translation *translate;
    void *translation_context;
};

/* Sets `key` to the key of the name's family. False if it has none. */
bool reader_family_key(const pgoref_reader *reader, pgoref_bytes name, pgoref_buffer *key);

/* The same for the name without its source file, if the format can spell a name both ways. */
bool reader_local_key(const pgoref_reader *reader, pgoref_bytes name, pgoref_buffer *key,
                      bool *has_file);

/* The function of exactly this name, or SIZE_MAX. */
size_t reader_function_named(const pgoref_reader *reader, pgoref_bytes name);

#endif
