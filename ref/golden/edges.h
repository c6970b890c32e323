/* Drawing the values, names and positions at which readers tend to go wrong. */
#ifndef GOLDEN_EDGES_H
#define GOLDEN_EDGES_H

#include "generator.h"

/* Every format has this as its last knob. */
#define EDGES_KNOB                                                                                 \
    {                                                                                              \
        "edges", "percent of values that are edge cases; 0 for realistic files", 5, 0, 100         \
    }

/* Decides whether a value is an edge case. It draws nothing if `edges` is 0, so that such files
 * do not depend on anything in this header. */
static inline bool is_edge(generator *g)
{
    return g->edges > 0 && random_chance(&g->random, g->edges);
}

/* As is_edge(), but four times as likely: for a choice that a file makes only a few times. */
static inline bool is_rare_edge(generator *g)
{
    return g->edges > 0 && random_chance(&g->random, 4 * g->edges);
}

/* Returns 0, `most`, or a power of two, or a neighbour of one of them. It is at most `most`,
 * which must not be 0. */
uint64_t edge_number(rng *random, uint64_t most);

/* Returns an index below `count`, or 0. The first and the last each have a chance of 1 in 4. */
size_t edge_position(rng *random, size_t count);

typedef struct name_pair {
    pgoref_bytes first, second;
} name_pair;

/* Returns two names that start with `stem`, and differ only slightly, at their ends. They may hold
 * one of the `odd` texts, a list that ends in NULL. They may be lengthened, to about `longest` at
 * most. The rest of what is added is UTF-8 letters, digits and spaces. */
name_pair edge_names(generator *g, pgoref_bytes stem, const char *const *odd, size_t longest);

/* Appends a breaker's text. A | in it is left out, and marks the place of the fault. */
void put_marked(generator *g, pgoref_bytes text, pgoref_buffer *out);

/* Picks one of the entries for `rule` in a table of structs that start with `size_t rule`.
 * Returns NULL if there is none. */
#define PICK_WAY(random, table, rule)                                                              \
    pick_way(random, table, COUNT_OF(table), sizeof(table)[0], rule)
const void *pick_way(rng *random, const void *table, size_t count, size_t entry_size, size_t rule);

#endif
