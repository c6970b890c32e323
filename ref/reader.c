/* The reader interface, for any format: the index, lookup by name, and reading in stages. */
#include "format.h"

#include "support/names.h"
#include "support/number.h"
#include "support/report.h"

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
};

struct record_sink {
    const pgoref_reader *reader;
    size_t function;
    pgoref_record_visitor *visit;
    void *context;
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
    status = require_filters(&reader->input, reader->indexer->filters);
    if (status != PGOREF_OK) {
        return status;
    }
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
    if (function >= pgoref_reader_function_count(reader)) {
        return (pgoref_function){0};
    }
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

bool reader_local_key(const pgoref_reader *reader, pgoref_bytes name, pgoref_buffer *key,
                      bool *has_file)
{
    key->size = 0;
    *has_file = reader->indexer->local_name && reader->indexer->local_name(name, key).size > 0;
    return key->size > 0;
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
    size_t kept = BUFFER_COUNT(functions, uint64_t);
    for (size_t size = 0; size <= min_size(name.size, LONGEST_START); size++) {
        if (reader->has_start_of_size[size]) {
            get_functions(&reader->patterns, (pgoref_bytes){name.data, size}, false, functions);
        }
    }
    uint64_t *tried = BUFFER_ITEMS(functions, uint64_t);
    for (size_t i = kept; i < BUFFER_COUNT(functions, uint64_t); i++) {
        const pgoref_bytes pattern = pgoref_reader_function(reader, (size_t)tried[i]).name;
        if (!bytes_equal(pattern, name) && reader->indexer->pattern_covers(pattern, name)) {
            tried[kept++] = tried[i];
        }
    }
    functions->size = kept * sizeof *tried;
}

/* What a lookup must find. */
typedef enum { FIND_HEAVIEST, FIND_BEST_KIND, FIND_ALL } lookup_scope;

typedef struct {
    pgoref_buffer functions;      /* of uint64_t */
    size_t exact_count;           /* these come first */
    pgoref_match_kind other_kind; /* of the rest */
} candidates;

static pgoref_match candidate_at(const candidates *found, size_t i)
{
    return (pgoref_match){i < found->exact_count ? PGOREF_MATCH_EXACT : found->other_kind,
                          (size_t)BUFFER_ITEMS(&found->functions, uint64_t)[i]};
}

static void add_candidates(const pgoref_reader *reader, pgoref_bytes name, lookup_scope scope,
                           pgoref_buffer *key, candidates *found)
{
    pgoref_buffer *functions = &found->functions;
    const uint64_t exact = names_find(&reader->functions.keys, name);
    if (exact != NO_NAME) {
        buffer_append(functions, &exact, sizeof exact);
    }
    if (functions->size == 0 || scope == FIND_ALL) {
        get_functions(&reader->plain_names, name, scope == FIND_HEAVIEST, functions);
    }
    found->exact_count = BUFFER_COUNT(functions, uint64_t);
    if (reader->indexer->wildcards && (functions->size == 0 || scope == FIND_ALL)) {
        found->other_kind = PGOREF_MATCH_PATTERN;
        get_patterns(reader, name, functions);
    }
    if (functions->size == 0 && make_key(reader->indexer->family_name, name, key)) {
        found->other_kind = PGOREF_MATCH_FAMILY;
        get_functions(&reader->families, buffer_bytes(key), scope == FIND_HEAVIEST, functions);
    }
}

/* Finds none after a failure. The caller frees `found->functions`. */
static pgoref_status find_candidates(pgoref_reader *reader, pgoref_bytes name, lookup_scope scope,
                                     candidates *found)
{
    pgoref_buffer key = {0};
    pgoref_status status = prepare_lookup(reader, &key);
    if (status == PGOREF_OK) {
        name = reader->indexer->name_within ? reader->indexer->name_within(name) : name;
        add_candidates(reader, name, scope, &key, found);
        status = first_failure(key.status, found->functions.status);
    }
    if (status != PGOREF_OK) {
        pgoref_buffer_free(&found->functions);
    }
    pgoref_buffer_free(&key);
    return status;
}

pgoref_status pgoref_reader_find(pgoref_reader *reader, pgoref_bytes name, pgoref_score *score,
                                 void *context, pgoref_match *match)
{
    candidates found = {0};
    const pgoref_status status =
        find_candidates(reader, name, score ? FIND_BEST_KIND : FIND_HEAVIEST, &found);
    *match = (pgoref_match){PGOREF_MATCH_NONE, SIZE_MAX};
    double best = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&found.functions, uint64_t); i++) {
        const pgoref_match next = candidate_at(&found, i);
        const double fit = score ? score(context, next.function)
                                 : (double)pgoref_reader_function(reader, next.function).weight;
        if (i == 0 || fit > best) {
            best = fit;
            *match = next;
        }
    }
    pgoref_buffer_free(&found.functions);
    return status;
}

pgoref_status pgoref_reader_find_all(pgoref_reader *reader, pgoref_bytes name,
                                     pgoref_match_visitor *visit, void *context)
{
    candidates found = {0};
    const pgoref_status status = find_candidates(reader, name, FIND_ALL, &found);
    for (size_t i = 0; i < BUFFER_COUNT(&found.functions, uint64_t); i++) {
        visit(context, candidate_at(&found, i));
    }
    pgoref_buffer_free(&found.functions);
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

void reader_emit(const record_sink *sink, const pgoref_record *record)
{
    const pgoref_reader *reader = sink->reader;
    pgoref_record seen = *record;
    if (reader->translate && seen.has_offset) {
        const pgoref_bytes name = pgoref_reader_function(reader, sink->function).name;
        seen.offset = reader->translate(reader->translation_context, name, seen.offset);
    }
    if (reader->translate && seen.has_target_offset) {
        seen.target_offset =
            reader->translate(reader->translation_context, seen.target, seen.target_offset);
    }
    sink->visit(sink->context, sink->function, &seen);
}

static pgoref_status read_functions(pgoref_reader *reader, size_t first, size_t end,
                                    pgoref_record_visitor *visit, void *context)
{
    pgoref_buffer locators = {0};
    pgoref_status status = PGOREF_OK;
    record_sink sink = {reader, first, visit, context};
    for (; sink.function < end && status == PGOREF_OK; sink.function++) {
        locators.size = 0;
        multimap_get(&reader->functions, (uint32_t)sink.function, &locators);
        status = locators.status;
        if (status == PGOREF_OK && locators.size > 0) {
            status = reader->indexer->read(reader->state, &sink, BUFFER_ITEMS(&locators, uint64_t),
                                           BUFFER_COUNT(&locators, uint64_t));
        }
    }
    pgoref_buffer_free(&locators);
    return status;
}

pgoref_status pgoref_reader_read(pgoref_reader *reader, size_t function,
                                 pgoref_record_visitor *visit, void *context)
{
    const size_t count = pgoref_reader_function_count(reader);
    if (function >= count) {
        return report_unsupported(&reader->input, "has no function %zu; it has %zu", function,
                                  count);
    }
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
    const record_sink sink = {reader, SIZE_MAX, visit, context};
    return reader->indexer->read_facts ? reader->indexer->read_facts(reader->state, &sink)
                                       : PGOREF_OK;
}
