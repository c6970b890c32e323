/* An Aho-Corasick automaton finds the literals of a text in one pass.
 *
 * Each pattern waits on one of its literals. If a text has that one but lacks another, the pattern
 * moves on to the missing one. So it spends its time on the literal that is rarest in the texts. */
#include <pgoref/support/literals.h>

#include <pgoref/support/bytes.h>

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
    bool is_present; /* in the text that is being looked up */
} node;

typedef struct {
    uint32_t *literals;
    uint32_t literal_count;
    uint32_t awaited; /* a position in `literals` */
    uint32_t next_waiting;
    bool is_removed;
} pattern;

struct literal_index {
    node *nodes;
    uint32_t node_count;
    uint32_t root_children[256];
    pattern *patterns;       /* by number */
    uint32_t *free_literals; /* room for the lists of further patterns */
    uint32_t *present;       /* room for a list of all nodes */
    uint32_t present_count;
    uint32_t *found; /* room for a list of all patterns */
    size_t found_count;
};

/* ---- The automaton ---- */

/* Returns ROOT if there is no such child. */
static uint32_t child_of(const literal_index *index, uint32_t parent, uint8_t character)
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

static uint32_t add_child(literal_index *index, uint32_t parent, uint8_t character)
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
static uint32_t step(const literal_index *index, uint32_t at, uint8_t character)
{
    for (; at != ROOT; at = index->nodes[at].suffix) {
        const uint32_t child = child_of(index, at, character);
        if (child != ROOT) {
            return child;
        }
    }
    return index->root_children[character];
}

/* Links the suffixes. It goes breadth first, since a node's links depend on those of shorter texts.
 */
void literals_finish(literal_index *index)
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

/* Lists each literal of the text once. */
static void list_present(literal_index *index, const pgoref_bytes *pieces, size_t piece_count)
{
    node *nodes = index->nodes;
    uint32_t at = ROOT;
    for (const pgoref_bytes *piece = pieces; piece < pieces + piece_count; piece++) {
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

static void start_waiting(literal_index *index, uint32_t number)
{
    pattern *p = &index->patterns[number];
    node *literal = &index->nodes[p->literals[p->awaited]];
    p->next_waiting = literal->first_waiting;
    literal->first_waiting = number;
}

static void end_literal(literal_index *index, pattern *p, uint32_t end)
{
    if (end != ROOT) {
        index->nodes[end].literal = end;
        p->literals[p->literal_count++] = end;
    }
}

void literals_add(literal_index *index, uint32_t number, const pgoref_bytes *pieces,
                  size_t piece_count, const char *wildcards)
{
    const pgoref_bytes ends = bytes_of(wildcards);
    pattern *p = &index->patterns[number];
    *p = (pattern){.literals = index->free_literals};
    uint32_t at = ROOT;
    for (const pgoref_bytes *piece = pieces; piece < pieces + piece_count; piece++) {
        for (size_t i = 0; i < piece->size; i++) {
            if (bytes_index(ends, piece->data[i]) < ends.size) {
                end_literal(index, p, at);
                at = ROOT;
            } else {
                at = add_child(index, at, piece->data[i]);
            }
        }
    }
    end_literal(index, p, at);
    index->free_literals += p->literal_count;
    start_waiting(index, number);
}

literal_index *literals_new(size_t count, size_t size, arena *memory)
{
    const size_t most_nodes = size < UINT32_MAX ? size + 1 : SIZE_MAX;
    literal_index *index = ARENA_NEW(memory, literal_index, 1);
    if (!index) {
        return NULL;
    }
    index->nodes = arena_allocate(memory, most_nodes, sizeof(node));
    index->present = arena_allocate(memory, most_nodes, sizeof(uint32_t));
    index->free_literals = arena_allocate(memory, size, sizeof(uint32_t));
    index->patterns = arena_allocate(memory, count, sizeof(pattern));
    index->found = arena_allocate(memory, count, sizeof(uint32_t));
    if (memory->status != PGOREF_OK) {
        return NULL;
    }
    index->nodes[index->node_count++] = (node){0};
    return index;
}

/* Moves the pattern on to its next literal that the text lacks. False if it lacks none. */
static bool await_missing_literal(const literal_index *index, pattern *p)
{
    for (uint32_t i = 0; i < p->literal_count; i++) {
        p->awaited = (p->awaited + 1) % p->literal_count;
        if (!index->nodes[p->literals[p->awaited]].is_present) {
            return true;
        }
    }
    return false;
}

static void try_waiting(literal_index *index, node *literal)
{
    uint32_t next = literal->first_waiting;
    literal->first_waiting = NO_PATTERN;
    while (next != NO_PATTERN) {
        const uint32_t number = next;
        pattern *p = &index->patterns[number];
        next = p->next_waiting;
        if (p->is_removed) {
            continue;
        }
        if (!await_missing_literal(index, p)) {
            index->found[index->found_count++] = number;
        }
        start_waiting(index, number);
    }
}

size_t literals_find(literal_index *index, const pgoref_bytes *pieces, size_t piece_count,
                     uint32_t **found)
{
    index->present_count = 0;
    index->found_count = 0;
    list_present(index, pieces, piece_count);
    for (uint32_t i = 0; i < index->present_count; i++) {
        try_waiting(index, &index->nodes[index->present[i]]);
    }
    for (uint32_t i = 0; i < index->present_count; i++) {
        index->nodes[index->present[i]].is_present = false;
    }
    *found = index->found;
    return index->found_count;
}

void literals_remove(literal_index *index, uint32_t number)
{
    index->patterns[number].is_removed = true;
}
