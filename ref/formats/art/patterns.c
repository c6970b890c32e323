/* Indexes of wildcard patterns, so that a name is tried against few of them (spec/art.md, 5). */
#include "art.h"

#include <pgoref/support/number.h>

#include <stdlib.h>

/* ---- Outlines ---- */

enum { MOST_PIECES = 9, MOST_ADDED = 6 };

/* A name in pieces, with any missing parentheses, and with marks that tie a literal to an end. */
typedef struct {
    pgoref_bytes pieces[MOST_PIECES];
} outline;

static outline outline_of(pgoref_art_parts parts)
{
    if (parts.method.size == 0) {
        return (outline){{BYTES_LITERAL("\n"), parts.type, BYTES_LITERAL("\r")}};
    }
    return (outline){{BYTES_LITERAL("\n"), parts.type, BYTES_LITERAL("->"), parts.method_name,
                      BYTES_LITERAL("("), parts.parameters, BYTES_LITERAL(")"), parts.returns,
                      BYTES_LITERAL("\n")}};
}

/* In a filter, a class also stands for its methods. */
static void add_pattern(literal_index *index, uint32_t number, pgoref_bytes text, bool is_filter)
{
    const pgoref_art_parts parts = pgoref_art_split(text);
    outline pattern = outline_of(parts);
    if (art_is_all_methods(parts) || (is_filter && parts.method.size == 0)) {
        pattern = (outline){{BYTES_LITERAL("\n"), parts.type}};
    }
    literals_add(index, number, pattern.pieces, MOST_PIECES, "*?");
}

size_t art_find_candidates(literal_index *index, pgoref_bytes name, uint32_t **found)
{
    const outline text = outline_of(pgoref_art_split(name));
    return literals_find(index, text.pieces, MOST_PIECES, found);
}

/* ---- The patterns of a filter ---- */

literal_index *art_index_filter(const char *const *values, arena *memory)
{
    size_t count = 0;
    size_t size = 0;
    for (; values[count]; count++) {
        size += strlen(values[count]) + MOST_ADDED;
    }
    literal_index *index = literals_new(count, size, memory);
    if (!index) {
        return NULL;
    }
    for (uint32_t i = 0; i < count; i++) {
        add_pattern(index, i, bytes_of(values[i]), true);
    }
    literals_finish(index);
    return index;
}

/* ---- The wildcard rules of a profile ---- */

struct pgoref_art_patterns {
    literal_index *literals;
    pgoref_bytes *texts; /* by the position of the rule */
};

pgoref_art_patterns *pgoref_art_index_patterns(const pgoref_bytes *rules, size_t count,
                                               arena *memory)
{
    size_t pattern_end = 0;
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        if (pgoref_art_is_pattern(rules[i])) {
            size += rules[i].size + MOST_ADDED;
            pattern_end = i + 1;
        }
    }
    pgoref_art_patterns *index = ARENA_NEW(memory, pgoref_art_patterns, 1);
    literal_index *literals = literals_new(pattern_end, size, memory);
    pgoref_bytes *texts = arena_allocate(memory, pattern_end, sizeof *texts);
    if (memory->status != PGOREF_OK) {
        return NULL;
    }
    for (uint32_t i = 0; i < pattern_end; i++) {
        if (pgoref_art_is_pattern(rules[i])) {
            texts[i] = rules[i];
            add_pattern(literals, i, rules[i], false);
        }
    }
    literals_finish(literals);
    *index = (pgoref_art_patterns){literals, texts};
    return index;
}

size_t pgoref_art_find_patterns(pgoref_art_patterns *index, pgoref_bytes name, bool removes,
                                const uint32_t **found)
{
    uint32_t *numbers = NULL;
    const size_t candidates = art_find_candidates(index->literals, name, &numbers);
    size_t count = 0;
    for (size_t i = 0; i < candidates; i++) {
        if (pgoref_art_covers(index->texts[numbers[i]], name)) {
            numbers[count++] = numbers[i];
        }
    }
    for (size_t i = 0; removes && i < count; i++) {
        literals_remove(index->literals, numbers[i]);
    }
    if (count > 1) {
        qsort(numbers, count, sizeof *numbers, compare_first_u32);
    }
    *found = numbers;
    return count;
}
