/* Finding a reader's functions by name: exactly, by a wildcard pattern, or by family. */
#include "reader.h"

/* Fills `key` by calling `put_key`, which may be NULL. False if the key is empty. */
static bool make_key(void (*put_key)(pgoref_bytes, pgoref_buffer *), pgoref_bytes name,
                     pgoref_buffer *key)
{
    buffer_clear(key);
    if (put_key) {
        put_key(name, key);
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
    buffer_clear(key);
    *has_file = false;
    if (reader->indexer->local_name) {
        *has_file = reader->indexer->local_name(name, key).size > 0;
    }
    return key->size > 0;
}

static void add_to_map(const pgoref_reader *reader, multimap *map, pgoref_bytes key,
                       uint32_t function)
{
    const uint32_t known = names_count(&map->keys);
    const uint32_t number = names_add(&map->keys, key);
    multimap_add(map, number, function);
    uint64_t *heaviest = NAMES_VALUE(&map->keys, uint64_t, number);
    if (heaviest &&
        (number == known || pgoref_reader_function(reader, function).weight >
                                pgoref_reader_function(reader, (size_t)*heaviest).weight)) {
        *heaviest = function;
    }
}

static void add_to_lookup_maps(pgoref_reader *reader, uint32_t function, pgoref_buffer *key)
{
    const indexer *format = reader->indexer;
    const pgoref_bytes name = names_at(&reader->functions.keys, function);
    make_key(format->plain_name, name, key);
    for (pgoref_bytes rest = buffer_bytes(key); rest.size > 0;) {
        add_to_map(reader, &reader->plain_names, bytes_take_until(&rest, 0), function);
    }
    if (!reader->traits.ignores_families && make_key(format->family_name, name, key)) {
        add_to_map(reader, &reader->families, buffer_bytes(key), function);
    }
}

static pgoref_status index_patterns(const pgoref_reader *reader)
{
    if (!reader->indexer->index_patterns) {
        return PGOREF_OK;
    }
    const names *functions = &reader->functions.keys;
    return reader->indexer->index_patterns(
        reader->state, BUFFER_ITEMS(&functions->list, pgoref_bytes), names_count(functions));
}

static pgoref_status prepare_lookup(pgoref_reader *reader, pgoref_buffer *key)
{
    if (!reader->can_look_up) {
        reader->lookup_status = index_patterns(reader);
        for (uint32_t i = 0; i < names_count(&reader->functions.keys); i++) {
            add_to_lookup_maps(reader, i, key);
        }
        reader->lookup_status = first_failure(reader->lookup_status,
                                              first_failure(multimap_finish(&reader->plain_names),
                                                            multimap_finish(&reader->families)));
        reader->can_look_up = true;
    }
    reader->lookup_status = first_failure(reader->lookup_status, key->status);
    return reader->lookup_status;
}

static void get_functions(const multimap *map, pgoref_bytes key, bool only_heaviest,
                          pgoref_buffer *functions)
{
    const uint32_t number = names_find(&map->keys, key);
    multimap_list found = multimap_at(map, number);
    if (only_heaviest && found.count > 0) {
        found = (multimap_list){&BUFFER_ITEMS(&map->keys.values, uint64_t)[number], 1};
    }
    buffer_append(functions, found.items, found.count * sizeof *found.items);
}

static void get_patterns(const pgoref_reader *reader, pgoref_bytes name, pgoref_buffer *functions)
{
    const uint32_t *found = NULL;
    const size_t count = reader->indexer->find_patterns(reader->state, name, &found);
    for (size_t i = 0; i < count; i++) {
        const uint64_t function = found[i];
        if (!bytes_equal(names_at(&reader->functions.keys, found[i]), name)) {
            buffer_append(functions, &function, sizeof function);
        }
    }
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
    if (reader->indexer->find_patterns && (functions->size == 0 || scope == FIND_ALL)) {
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
        if (reader->indexer->name_within) {
            name = reader->indexer->name_within(name);
        }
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
