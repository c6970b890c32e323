#include "long_names.h"

#include <pgoref/support/report.h>
#include <pgoref/support/text.h>

enum { ROOM_PER_INPUT_BYTE = 16, LEAST_ROOM = 1 << 20 };

/* Shortening reads the whole name, so it is done only once for each. */
static pgoref_bytes shorten(long_names *all, pgoref_bytes name)
{
    const uint32_t number = names_add(&all->shortened, BYTES_OF_VALUE(name));
    pgoref_bytes *kept = NAMES_VALUE(&all->shortened, pgoref_bytes, number);
    if (!kept) {
        all->memory->status = PGOREF_NO_MEMORY;
        return (pgoref_bytes){0};
    }
    if (kept->size == 0) {
        pgoref_buffer text = {0};
        put_shortened(&text, name);
        *kept = arena_keep(all->memory, &text);
    }
    return *kept;
}

pgoref_bytes name_for_row(long_names *all, pgoref_bytes name)
{
    if (name.size <= LONGEST_REPEATED) {
        return name;
    }
    all->total_size += name.size;
    if (all->total_size <= LEAST_ROOM + ROOM_PER_INPUT_BYTE * all->input_size) {
        return name;
    }
    return shorten(all, name);
}

void finish_long_names(long_names *all, pgoref_reporter reporter)
{
    if (names_count(&all->shortened) > 0) {
        report(&(pgoref_input){.reporter = reporter}, (pgoref_error){.is_note = true},
               "some names of over %d bytes are shortened, since very many rows repeat them",
               LONGEST_REPEATED);
    }
    names_free(&all->shortened);
}
