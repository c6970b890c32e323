/* An index of wildcard patterns, so that a name is tried against few of them (spec/art.md, 5).
 *
 * A pattern's literals are the texts between its wildcards. It can cover a name only if the name
 * contains them all, and an Aho-Corasick automaton finds the literals of a name in one pass.
 *
 * Each pattern waits on one of its literals. If a name has that one but lacks another, the pattern
 * moves on to the missing one. So it spends its time on the literal that is rarest in the names. */
#include "art.h"

#include <pgoref/support/number.h>

#include <stdlib.h>

/* Nodes and patterns are linked by number. The root is no node's child, and is no literal. */
enum { ROOT = 0 };
#define NO_PATTERN UINT32_MAX

/* Stands for the text on the path from the root. */
typedef struct {
    uint32_t first_child, next_sibling;
    uint32_t suffix;        /* the node of the longest proper suffix */
    uint32_t literal;       /* the longest suffix that is a literal, which may be the node itself */
    uint32_t first_waiting; /* of the patterns that wait on this literal */
    uint8_t character;
    bool is_present; /* in the name that is being looked up */
} node;

typedef struct {
    pgoref_bytes text;
    uint32_t *literals;
    uint32_t literal_count;
    uint32_t awaited; /* a position in `literals` */
    uint32_t next_waiting;
} pattern;

struct pgoref_art_patterns {
    node *nodes;
    uint32_t node_count;
    uint32_t root_children[256];
    pattern *patterns; /* by the position of the name */
    uint32_t *present; /* room for a list of all nodes */
    uint32_t present_count;
    uint32_t *found; /* room for a list of all patterns */
    size_t found_count;
};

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

static outline outline_of_pattern(pgoref_bytes text)
{
    const pgoref_art_parts parts = pgoref_art_split(text);
    if (art_is_all_methods(parts)) {
        return (outline){{BYTES_LITERAL("\n"), parts.type}};
    }
    return outline_of(parts);
}

/* ---- The automaton ---- */

/* Returns ROOT if there is no such child. */
static uint32_t child_of(const pgoref_art_patterns *index, uint32_t parent, uint8_t character)
{
    if (parent == ROOT) {
        return index->root_children[character];
    }
    uint32_t child = index->nodes[parent].first_child;
    while (child != ROOT && index->nodes[child].character != character) {
        child = index->nodes[child].next_sibling;
    }
    return child;
}

static uint32_t add_child(pgoref_art_patterns *index, uint32_t parent, uint8_t character)
{
    uint32_t child = child_of(index, parent, character);
    if (child != ROOT) {
        return child;
    }
    child = index->node_count++;
    index->nodes[child] = (node){.next_sibling = index->nodes[parent].first_child,
                                 .first_waiting = NO_PATTERN,
                                 .character = character};
    index->nodes[parent].first_child = child;
    if (parent == ROOT) {
        index->root_children[character] = child;
    }
    return child;
}

/* Returns the node of the longest suffix of the text at `at` followed by `character`. */
static uint32_t step(const pgoref_art_patterns *index, uint32_t at, uint8_t character)
{
    for (; at != ROOT; at = index->nodes[at].suffix) {
        const uint32_t child = child_of(index, at, character);
        if (child != ROOT) {
            return child;
        }
    }
    return index->root_children[character];
}

/* Goes breadth first, since a node's links depend on those of shorter texts. */
static void link_suffixes(pgoref_art_patterns *index)
{
    node *nodes = index->nodes;
    uint32_t *queue = index->present;
    size_t end = 0;
    queue[end++] = ROOT;
    for (size_t next = 0; next < end; next++) {
        const uint32_t parent = queue[next];
        for (uint32_t i = nodes[parent].first_child; i != ROOT; i = nodes[i].next_sibling) {
            if (parent != ROOT) {
                nodes[i].suffix = step(index, nodes[parent].suffix, nodes[i].character);
            }
            if (nodes[i].literal == ROOT) {
                nodes[i].literal = nodes[nodes[i].suffix].literal;
            }
            queue[end++] = i;
        }
    }
}

/* Lists each literal of the name once. */
static void find_literals(pgoref_art_patterns *index, pgoref_bytes name)
{
    node *nodes = index->nodes;
    const outline text = outline_of(pgoref_art_split(name));
    uint32_t at = ROOT;
    for (const pgoref_bytes *piece = text.pieces; piece < text.pieces + MOST_PIECES; piece++) {
        for (size_t i = 0; i < piece->size; i++) {
            if (at == ROOT && index->root_children[piece->data[i]] == ROOT) {
                continue; /* the usual case, which need not wait for the step before it */
            }
            at = step(index, at, piece->data[i]);
            uint32_t literal = nodes[at].literal;
            while (literal != ROOT && !nodes[literal].is_present) {
                nodes[literal].is_present = true;
                index->present[index->present_count++] = literal;
                literal = nodes[nodes[literal].suffix].literal;
            }
        }
    }
}

/* ---- Patterns ---- */

static void start_waiting(pgoref_art_patterns *index, uint32_t number)
{
    pattern *p = &index->patterns[number];
    node *literal = &index->nodes[p->literals[p->awaited]];
    p->next_waiting = literal->first_waiting;
    literal->first_waiting = number;
}

static void end_literal(pgoref_art_patterns *index, pattern *p, uint32_t end)
{
    if (end != ROOT) {
        index->nodes[end].literal = end;
        p->literals[p->literal_count++] = end;
    }
}

/* The outline's first mark gives every pattern a literal. */
static void add_literals(pgoref_art_patterns *index, pattern *p)
{
    const outline text = outline_of_pattern(p->text);
    uint32_t at = ROOT;
    for (const pgoref_bytes *piece = text.pieces; piece < text.pieces + MOST_PIECES; piece++) {
        for (size_t i = 0; i < piece->size; i++) {
            if (piece->data[i] == '*' || piece->data[i] == '?') {
                end_literal(index, p, at);
                at = ROOT;
            } else {
                at = add_child(index, at, piece->data[i]);
            }
        }
    }
    end_literal(index, p, at);
}

pgoref_art_patterns *pgoref_art_index_patterns(const pgoref_bytes *rules, size_t count,
                                               arena *memory)
{
    size_t pattern_end = 0;
    size_t size = 1;
    for (size_t i = 0; i < count; i++) {
        if (pgoref_art_is_pattern(rules[i])) {
            size += rules[i].size + MOST_ADDED;
            pattern_end = i + 1;
        }
    }
    pgoref_art_patterns *index = ARENA_NEW(memory, pgoref_art_patterns, 1);
    node *nodes = arena_allocate(memory, size, sizeof(node));
    uint32_t *present = arena_allocate(memory, size, sizeof(uint32_t));
    uint32_t *literals = arena_allocate(memory, size, sizeof(uint32_t));
    pattern *patterns = arena_allocate(memory, pattern_end, sizeof(pattern));
    uint32_t *found = arena_allocate(memory, pattern_end, sizeof(uint32_t));
    if (memory->status != PGOREF_OK || size > UINT32_MAX) {
        return NULL;
    }
    *index = (pgoref_art_patterns){
        .nodes = nodes, .node_count = 1, .patterns = patterns, .present = present, .found = found};
    nodes[ROOT] = (node){0};
    for (uint32_t i = 0; i < pattern_end; i++) {
        if (pgoref_art_is_pattern(rules[i])) {
            patterns[i] = (pattern){.text = rules[i], .literals = literals};
            add_literals(index, &patterns[i]);
            literals += patterns[i].literal_count;
            start_waiting(index, i);
        }
    }
    link_suffixes(index);
    return index;
}

/* Moves the pattern on to its next literal that the name lacks. False if it lacks none. */
static bool await_missing_literal(const pgoref_art_patterns *index, pattern *p)
{
    for (uint32_t i = 0; i < p->literal_count; i++) {
        p->awaited = (p->awaited + 1) % p->literal_count;
        if (!index->nodes[p->literals[p->awaited]].is_present) {
            return true;
        }
    }
    return false;
}

static void try_waiting(pgoref_art_patterns *index, node *literal, pgoref_bytes name, bool removes)
{
    uint32_t next = literal->first_waiting;
    literal->first_waiting = NO_PATTERN;
    while (next != NO_PATTERN) {
        const uint32_t number = next;
        pattern *p = &index->patterns[number];
        next = p->next_waiting;
        const bool covers = !await_missing_literal(index, p) && pgoref_art_covers(p->text, name);
        if (covers) {
            index->found[index->found_count++] = number;
        }
        if (!covers || !removes) {
            start_waiting(index, number);
        }
    }
}

size_t pgoref_art_find_patterns(pgoref_art_patterns *index, pgoref_bytes name, bool removes,
                                const uint32_t **found)
{
    index->present_count = 0;
    index->found_count = 0;
    find_literals(index, name);
    for (uint32_t i = 0; i < index->present_count; i++) {
        try_waiting(index, &index->nodes[index->present[i]], name, removes);
    }
    for (uint32_t i = 0; i < index->present_count; i++) {
        index->nodes[index->present[i]].is_present = false;
    }
    if (index->found_count > 1) {
        qsort(index->found, index->found_count, sizeof(uint32_t), compare_first_u32);
    }
    *found = index->found;
    return index->found_count;
}
