/* The reader interface, for any format: the index of functions, and reading their records. */
#include "reader.h"

#include "formats/format.h"

#include <pgoref/support/number.h>
#include <pgoref/support/report.h>
#include <stdlib.h>

/* ---- The index ---- */

typedef struct {
    pgoref_bytes name;
    uint64_t locator, weight;
} mention;

/* Mentions wait, so that their places in the hash table are fetched together. */
typedef struct {
    pgoref_reader *reader;
    mention waiting[16];
    size_t waiting_count;
    uint32_t latest; /* the function that last got a locator */
} index_builder;

static void add_mention(index_builder *b, const mention *m)
{
    multimap *functions = &b->reader->functions;
    uint32_t function = b->latest;
    if (function == NO_NAME || !bytes_equal(names_at(&functions->keys, function), m->name)) {
        functions->keys.borrows = bytes_hold(b->reader->input.bytes, m->name);
        function = names_add(&functions->keys, m->name);
    }
    uint64_t *weight = NAMES_VALUE(&functions->keys, uint64_t, function);
    if (weight) {
        *weight = saturating_add(*weight, m->weight);
    }
    if (m->locator != NO_LOCATOR) {
        multimap_add(functions, function, m->locator);
        b->latest = function;
    }
}

static void add_waiting(index_builder *b)
{
    for (size_t i = 0; i < b->waiting_count; i++) {
        add_mention(b, &b->waiting[i]);
    }
    b->waiting_count = 0;
}

static void add_to_index(void *context, pgoref_bytes name, uint64_t locator, uint64_t weight)
{
    index_builder *b = context;
    b->waiting[b->waiting_count++] = (mention){name, locator, weight};
    /* Only a name in the input outlasts this call. */
    if (b->waiting_count < COUNT_OF(b->waiting) && bytes_hold(b->reader->input.bytes, name)) {
        names_expect(&b->reader->functions.keys, name);
    } else {
        add_waiting(b);
    }
}

static pgoref_status build_index(pgoref_reader *reader)
{
    pgoref_status status = pgoref_identify(&reader->input);
    if (status != PGOREF_OK) {
        return status;
    }
    reader->indexer = reader->input.format->indexer;
    if (!reader->indexer) {
        return report_unsupported(&reader->input, "%s profiles cannot be read by function",
                                  reader->input.format->name);
    }
    status = pgoref_require_filters(&reader->input, reader->indexer->filters);
    if (status != PGOREF_OK) {
        return status;
    }
    reader->traits.reader_name = reader->input.format->name;
    reader->traits.file_name = reader->input.name;
    reader->state = arena_zeroed(&reader->memory, 1, reader->indexer->state_size);
    if (!reader->state) {
        return PGOREF_NO_MEMORY;
    }
    index_builder builder = {.reader = reader, .latest = NO_NAME};
    status = reader->indexer->index(reader->state, &reader->input, &reader->memory,
                                    &(index_sink){add_to_index, &builder}, &reader->traits);
    add_waiting(&builder);
    return first_failure(first_failure(reader->memory.status, status),
                         multimap_finish(&reader->functions));
}

pgoref_status pgoref_reader_open(const pgoref_input *input, pgoref_reader **reader)
{
    *reader = malloc(sizeof **reader);
    if (!*reader) {
        return PGOREF_NO_MEMORY;
    }
    **reader = (pgoref_reader){.input = *input};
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
                             BUFFER_ITEMS(&reader->functions.keys.values, uint64_t)[function]};
}

/* ---- Records ---- */

void pgoref_reader_translate(pgoref_reader *reader, pgoref_translation *translate, void *context)
{
    reader->translate = translate;
    reader->translation_context = context;
}

/* One walk over records. A visitor may start another. */
typedef struct {
    const pgoref_reader *reader;
    pgoref_record_visitor *visit;
    void *context;
} record_walk;

static void translate_record(void *context, size_t function, const pgoref_record *record)
{
    const record_walk *walk = context;
    const pgoref_reader *reader = walk->reader;
    pgoref_record seen = *record;
    if (reader->translate && seen.has_offset) {
        const pgoref_bytes name = pgoref_reader_function(reader, function).name;
        seen.offset = reader->translate(reader->translation_context, name, seen.offset);
    }
    if (reader->translate && seen.has_target_offset) {
        seen.target_offset =
            reader->translate(reader->translation_context, seen.target, seen.target_offset);
    }
    walk->visit(walk->context, function, &seen);
}

static record_sink sink_for(record_walk *walk, size_t function)
{
    if (walk->reader->translate) {
        return (record_sink){translate_record, walk, function};
    }
    return (record_sink){walk->visit, walk->context, function};
}

static pgoref_status read_functions(pgoref_reader *reader, size_t first, size_t end,
                                    pgoref_record_visitor *visit, void *context)
{
    pgoref_status status = PGOREF_OK;
    record_walk walk = {reader, visit, context};
    for (size_t function = first; function < end && status == PGOREF_OK; function++) {
        const multimap_list locators = multimap_at(&reader->functions, (uint32_t)function);
        const record_sink sink = sink_for(&walk, function);
        if (locators.count > 0) {
            status = reader->indexer->read(reader->state, &sink, locators.items, locators.count);
        }
    }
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
    if (!reader->indexer->read_facts) {
        return PGOREF_OK;
    }
    record_walk walk = {reader, visit, context};
    const record_sink sink = sink_for(&walk, SIZE_MAX);
    return reader->indexer->read_facts(reader->state, &sink);
}
