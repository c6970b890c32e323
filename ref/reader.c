/* The reader interface, for any format: the index, lookup by name, and reading in stages. */
#include "format.h"

#include "support/names.h"
#include "support/number.h"

#include <stdlib.h>

#define NO_LINK UINT32_MAX

enum { LONGEST_START = 128 };

/* Many lists in one array, each in order of arrival. */
typedef struct {
    uint64_t value;
    uint32_t next;
} link;

typedef struct {
    uint32_t first, last;
    uint64_t weight; /* of a function, or of the heaviest in a list of functions */
    uint32_t heaviest;
} chain;

/* For each name, a list of numbers. */
typedef struct {
    names keys;
    pgoref_buffer chains; /* by key */
    pgoref_buffer links;
} multimap;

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

    /* During a read. */
    size_t function;
    pgoref_record_visitor *visit;
    void *visitor_context;
};

/* ---- Multimaps ---- */

static pgoref_status multimap_status(const multimap *map)
{
    return first_failure(map->keys.status, first_failure(map->chains.status, map->links.status));
}

/* `key` is what names_add() gave. NULL without memory. */
static chain *multimap_add(multimap *map, uint32_t key, uint64_t value)
{
    if (key == BUFFER_COUNT(&map->chains, chain)) {
        buffer_append(&map->chains, &(chain){NO_LINK, NO_LINK, 0, 0}, sizeof(chain));
    }
    const uint32_t added = (uint32_t)BUFFER_COUNT(&map->links, link);
    if (value != NO_LOCATOR) {
        buffer_append(&map->links, &(link){value, NO_LINK}, sizeof(link));
    }
    if (multimap_status(map) != PGOREF_OK) {
        return NULL;
    }
    chain *list = &BUFFER_ITEMS(&map->chains, chain)[key];
    if (value != NO_LOCATOR) {
        *(list->first == NO_LINK ? &list->first
                                 : &BUFFER_ITEMS(&map->links, link)[list->last].next) = added;
        list->last = added;
    }
    return list;
}

/* Appends the key's values, as uint64_t. */
static void multimap_get(const multimap *map, uint32_t key, pgoref_buffer *values)
{
    const link *links = BUFFER_ITEMS(&map->links, link);
    uint32_t at = key == NO_NAME ? NO_LINK : BUFFER_ITEMS(&map->chains, chain)[key].first;
    for (; at != NO_LINK; at = links[at].next) {
        buffer_append(values, &links[at].value, sizeof links[at].value);
    }
}

static void multimap_free(multimap *map)
{
    names_free(&map->keys);
    pgoref_buffer_free(&map->chains);
    pgoref_buffer_free(&map->links);
}

/* ---- The index ---- */

void reader_index(pgoref_reader *reader, pgoref_bytes name, uint64_t locator, uint64_t weight)
{
    names *known = &reader->functions.keys;
    if (reader->latest == NO_NAME || !bytes_equal(names_at(known, reader->latest), name)) {
        reader->latest = names_add(known, name);
    }
    chain *function = multimap_add(&reader->functions, reader->latest, locator);
    if (function) {
        function->weight = saturating_add(function->weight, weight);
    }
}

static pgoref_status build_index(pgoref_reader *reader)
{
    pgoref_status status = pgoref_identify(&reader->input);
    if (status != PGOREF_OK) {
        return status;
    }
    reader->indexer = reader->input.format->indexer;
    reader->traits.reader_name = reader->input.format->name;
    reader->traits.file_name = reader->input.name;
    reader->state = arena_zeroed(&reader->memory, 1, reader->indexer->state_size);
    if (reader->state) {
        status = reader->indexer->index(reader->state, &reader->input, &reader->memory, reader,
                                        &reader->traits);
    }
    return first_failure(first_failure(reader->memory.status, status),
                         multimap_status(&reader->functions));
}

pgoref_status pgoref_reader_open(const pgoref_input *input, pgoref_reader **reader)
{
    *reader = malloc(sizeof **reader);
    if (!*reader) {
        return PGOREF_NO_MEMORY;
    }
    **reader = (pgoref_reader){.input = *input, .latest = NO_NAME};
    const pgoref_status status = build_index(*reader);
    if (status != PGOREF_OK) {
        pgoref_reader_close(*reader);
        *reader = NULL;
    }
    return status;
}

void pgoref_reader_close(pgoref_reader *reader)
{
    if (reader) {
        multimap_free(&reader->functions);
        multimap_free(&reader->plain_names);
        multimap_free(&reader->families);
        multimap_free(&reader->patterns);
        arena_free(&reader->memory);
        free(reader);
    }
}

const pgoref_traits *pgoref_reader_traits(const pgoref_reader *reader)
{
    return &reader->traits;
}

size_t pgoref_reader_function_count(const pgoref_reader *reader)
{
    return names_count(&reader->functions.keys);
}

pgoref_function pgoref_reader_function(const pgoref_reader *reader, size_t function)
{
    return (pgoref_function){names_at(&reader->functions.keys, (uint32_t)function),
                             BUFFER_ITEMS(&reader->functions.chains, chain)[function].weight};
}

/* ---- Lookup ---- */

pgoref_bytes pgoref_lto_common_name(pgoref_bytes name)
{
    /* By priority, not by position. */
    static const char *const markers[] = {".__uniq.", ".lto_priv.", ".constprop.", ".llvm."};
    for (size_t i = 0; i < COUNT_OF(markers); i++) {
        const size_t at = bytes_find(name, bytes_of(markers[i]));
        if (at < name.size) {
            return (pgoref_bytes){name.data, at + strlen(markers[i])};
        }
    }
    return (pgoref_bytes){0};
}

static bool make_key(void (*spell)(pgoref_bytes, pgoref_buffer *), pgoref_bytes name,
                     pgoref_buffer *key)
{
    key->size = 0;
    if (spell) {
        spell(name, key);
    }
    return key->size > 0;
}

bool reader_family_key(const pgoref_reader *reader, pgoref_bytes name, pgoref_buffer *key)
{
    return make_key(reader->indexer->family_name, name, key);
}

size_t reader_function_named(const pgoref_reader *reader, pgoref_bytes name)
{
    const uint32_t function = names_find(&reader->functions.keys, name);
    return function == NO_NAME ? SIZE_MAX : function;
}

static void list_under(pgoref_reader *reader, multimap *map, pgoref_bytes key, uint32_t function)
{
    const uint64_t weight = pgoref_reader_function(reader, function).weight;
    chain *list = multimap_add(map, names_add(&map->keys, key), function);
    if (list && (list->first == list->last || weight > list->weight)) {
        list->weight = weight;
        list->heaviest = function;
    }
    reader->lookup_status = first_failure(reader->lookup_status, multimap_status(map));
}

static pgoref_status prepare_lookup(pgoref_reader *reader, pgoref_buffer *key)
{
    const indexer *format = reader->indexer;
    for (uint32_t i = 0; !reader->can_look_up && i < names_count(&reader->functions.keys); i++) {
        const pgoref_bytes name = names_at(&reader->functions.keys, i);
        make_key(format->plain_name, name, key);
        for (pgoref_bytes rest = buffer_bytes(key); rest.size > 0;) {
            list_under(reader, &reader->plain_names, bytes_take_until(&rest, 0), i);
        }
        if (!reader->traits.ignores_families && make_key(format->family_name, name, key)) {
            list_under(reader, &reader->families, buffer_bytes(key), i);
        }
        const size_t literal =
            format->wildcards ? strcspn((const char *)name.data, format->wildcards) : name.size;
        if (literal < name.size) {
            const pgoref_bytes start = {name.data, min_size(literal, LONGEST_START)};
            list_under(reader, &reader->patterns, start, i);
            reader->has_start_of_size[start.size] = true;
        }
    }
    reader->can_look_up = true;
    reader->lookup_status = first_failure(reader->lookup_status, key->status);
    return reader->lookup_status;
}

static void get_functions(const multimap *map, pgoref_bytes key, bool only_heaviest,
                          pgoref_buffer *functions)
{
    const uint32_t number = names_find(&map->keys, key);
    if (only_heaviest && number != NO_NAME) {
        const uint64_t heaviest = BUFFER_ITEMS(&map->chains, chain)[number].heaviest;
        buffer_append(functions, &heaviest, sizeof heaviest);
    } else {
        multimap_get(map, number, functions);
    }
}

static void get_patterns(const pgoref_reader *reader, pgoref_bytes name, pgoref_buffer *functions)
{
    for (size_t size = 0; size <= min_size(name.size, LONGEST_START); size++) {
        if (reader->has_start_of_size[size]) {
            get_functions(&reader->patterns, (pgoref_bytes){name.data, size}, false, functions);
        }
    }
    uint64_t *tried = BUFFER_ITEMS(functions, uint64_t);
    size_t kept = 0;
    for (size_t i = 0; i < BUFFER_COUNT(functions, uint64_t); i++) {
        tried[kept] = tried[i];
        kept += reader->indexer->pattern_covers(
            pgoref_reader_function(reader, (size_t)tried[i]).name, name);
    }
    functions->size = kept * sizeof *tried;
}

/* Appends the functions that match in the best way, as uint64_t. */
static pgoref_match_kind find_candidates(const pgoref_reader *reader, pgoref_bytes name,
                                         bool only_heaviest, pgoref_buffer *key,
                                         pgoref_buffer *candidates)
{
    const uint64_t exact = names_find(&reader->functions.keys, name);
    if (exact != NO_NAME) {
        buffer_append(candidates, &exact, sizeof exact);
    } else {
        get_functions(&reader->plain_names, name, only_heaviest, candidates);
    }
    if (candidates->size > 0) {
        return PGOREF_MATCH_EXACT;
    }
    if (reader->indexer->wildcards) {
        get_patterns(reader, name, candidates);
    }
    if (candidates->size > 0) {
        return PGOREF_MATCH_PATTERN;
    }
    if (make_key(reader->indexer->family_name, name, key)) {
        get_functions(&reader->families, buffer_bytes(key), only_heaviest, candidates);
    }
    return candidates->size > 0 ? PGOREF_MATCH_FAMILY : PGOREF_MATCH_NONE;
}

pgoref_status pgoref_reader_find(pgoref_reader *reader, pgoref_bytes name, pgoref_score *score,
                                 void *context, pgoref_match *match)
{
    pgoref_buffer key = {0};
    pgoref_buffer candidates = {0};
    *match = (pgoref_match){PGOREF_MATCH_NONE, 0};
    pgoref_status status = prepare_lookup(reader, &key);
    if (status == PGOREF_OK) {
        name = reader->indexer->name_within ? reader->indexer->name_within(name) : name;
        match->kind = find_candidates(reader, name, !score, &key, &candidates);
        status = first_failure(key.status, candidates.status);
    }
    double best = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&candidates, uint64_t); i++) {
        const size_t function = (size_t)BUFFER_ITEMS(&candidates, uint64_t)[i];
        const double fit = score ? score(context, function)
                                 : (double)pgoref_reader_function(reader, function).weight;
        if (i == 0 || fit > best) {
            best = fit;
            match->function = function;
        }
    }
    pgoref_buffer_free(&key);
    pgoref_buffer_free(&candidates);
    return status;
}

bool pgoref_reader_may_have_data(pgoref_reader *reader, pgoref_bytes name)
{
    pgoref_match match;
    return pgoref_reader_find(reader, name, NULL, NULL, &match) != PGOREF_OK ||
           match.kind != PGOREF_MATCH_NONE;
}

/* ---- Records ---- */

void pgoref_reader_translate(pgoref_reader *reader, pgoref_translation *translate, void *context)
{
    reader->translate = translate;
    reader->translation_context = context;
}

void reader_emit(pgoref_reader *reader, const pgoref_record *record)
{
    pgoref_record seen = *record;
    void *context = reader->translation_context;
    if (reader->translate && seen.has_offset) {
        const pgoref_bytes name = pgoref_reader_function(reader, reader->function).name;
        seen.offset = reader->translate(context, name, seen.offset);
    }
    if (reader->translate && seen.has_target_offset) {
        seen.target_offset = reader->translate(context, seen.target, seen.target_offset);
    }
    reader->visit(reader->visitor_context, reader->function, &seen);
}

static pgoref_status read_functions(pgoref_reader *reader, size_t first, size_t end,
                                    pgoref_record_visitor *visit, void *context)
{
    pgoref_buffer locators = {0};
    pgoref_status status = PGOREF_OK;
    reader->visit = visit;
    reader->visitor_context = context;
    for (reader->function = first; reader->function < end && status == PGOREF_OK;
         reader->function++) {
        locators.size = 0;
        multimap_get(&reader->functions, (uint32_t)reader->function, &locators);
        status = locators.status;
        if (status == PGOREF_OK && locators.size > 0) {
            status = reader->indexer->read(reader->state, reader, BUFFER_ITEMS(&locators, uint64_t),
                                           BUFFER_COUNT(&locators, uint64_t));
        }
    }
    pgoref_buffer_free(&locators);
    return status;
}

pgoref_status pgoref_reader_read(pgoref_reader *reader, size_t function,
                                 pgoref_record_visitor *visit, void *context)
{
    return read_functions(reader, function, function + 1, visit, context);
}

pgoref_status pgoref_reader_read_all(pgoref_reader *reader, pgoref_record_visitor *visit,
                                     void *context)
{
    return read_functions(reader, 0, pgoref_reader_function_count(reader), visit, context);
}

pgoref_status pgoref_reader_read_facts(pgoref_reader *reader, pgoref_record_visitor *visit,
                                       void *context)
{
    reader->function = SIZE_MAX;
    reader->visit = visit;
    reader->visitor_context = context;
    return reader->indexer->read_facts ? reader->indexer->read_facts(reader->state, reader)
                                       : PGOREF_OK;
}
