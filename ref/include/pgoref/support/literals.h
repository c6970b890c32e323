/* An index of patterns, so that a text is tried against few of them. A pattern's literals are the
 * texts between its wildcards, and it can match only a text that contains them all. */
#ifndef PGOREF_SUPPORT_LITERALS_H
#define PGOREF_SUPPORT_LITERALS_H

#include "arena.h"

typedef struct literal_index literal_index;

/* Makes room in `memory` for patterns of `size` bytes in all, with numbers below `count`.
 * Returns NULL without memory. */
literal_index *literals_new(size_t count, size_t size, arena *memory);

/* The pattern is the pieces in a row, and has a literal. Each byte of `wildcards` ends one. */
void literals_add(literal_index *index, uint32_t number, const pgoref_bytes *pieces,
                  size_t piece_count, const char *wildcards);

/* Call this once, between adding and finding. */
void literals_finish(literal_index *index);

/* Returns how many patterns have all their literals in the text, which is the pieces in a row.
 * Points `found` at their numbers, in any order. The caller may change that list, which is valid
 * until the next call. */
size_t literals_find(literal_index *index, const pgoref_bytes *pieces, size_t piece_count,
                     uint32_t **found);

/* The pattern is not found again. */
void literals_remove(literal_index *index, uint32_t number);

#endif
