/* The reader interface, for any format: the index of functions, and reading their records. */
#include "reader.h"

#include "formats/format.h"

#include <pgoref/support/number.h>
#include <pgoref/support/report.h>
#include <stdlib.h>

/* ---- The index ---- */

static void add_to_index(void *context, pgoref_bytes name, uint64_t locator, uint64_t weight)
{
    pgoref_reader *reader = context;
    names *known = &reader->functions.keys;
    if (reader->latest == NO_NAME || !bytes_equal(names_at(known, reader->latest), name)) {
        reader->latest = names_add(known, name);
    }
    multimap_list *function;
    if (locator == NO_LOCATOR) {
        function = multimap_open(&reader->functions, reader->latest);
    } else {
        function = multimap_add(&reader->functions, reader->latest, locator);
    }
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
    if (reader->state) {
        status = reader->indexer->index(reader->state, &reader->input, &reader->memory,
                                        &(index_sink){add_to_index, reader}, &reader->traits);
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
                             multimap_at(&reader->functions, function)->weight};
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
    size_t function;
    pgoref_record_visitor *visit;
    void *context;
} record_walk;

static void visit_record(void *context, const pgoref_record *record)
{
    const record_walk *walk = context;
    const pgoref_reader *reader = walk->reader;
    pgoref_record seen = *record;
    if (reader->translate && seen.has_offset) {
        const pgoref_bytes name = pgoref_reader_function(reader, walk->function).name;
        seen.offset = reader->translate(reader->translation_context, name, seen.offset);
    }
    if (reader->translate && seen.has_target_offset) {
        seen.target_offset =
            reader->translate(reader->translation_context, seen.target, seen.target_offset);
    }
    walk->visit(walk->context, walk->function, &seen);
}

static pgoref_status read_functions(pgoref_reader *reader, size_t first, size_t end,
                                    pgoref_record_visitor *visit, void *context)
{
    pgoref_buffer locators = {0};
    pgoref_status status = PGOREF_OK;
    record_walk walk = {reader, first, visit, context};
    const record_sink sink = {visit_record, &walk};
    for (; walk.function < end && status == PGOREF_OK; walk.function++) {
        buffer_clear(&locators);
        multimap_get(&reader->functions, (uint32_t)walk.function, &locators);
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
    if (!reader->indexer->read_facts) {
        return PGOREF_OK;
    }
    record_walk walk = {reader, SIZE_MAX, visit, context};
    const record_sink sink = {visit_record, &walk};
    return reader->indexer->read_facts(reader->state, &sink);
}
