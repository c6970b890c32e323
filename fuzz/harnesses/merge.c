/* Fuzzes `merge` in any order or grouping, the reader and `diff`, on up to three files. */
#include "harness.h"

#include "formats/trace/trace.h"

#include <pgoref/diff.h>
#include <pgoref/merge.h>
#include <pgoref/support/number.h>

/* ---- Merging ---- */

typedef struct {
    pgoref_input input;
    uint64_t weight;
} term;

typedef struct {
    bool exists;
    term result;
} outcome;

/* Leaves out the invalid terms, as `--skip-invalid` does. */
static outcome merged(trial *t, const term *terms, size_t count)
{
    const pgoref_format *format = terms[0].input.format;
    const pgoref_input result = watched(t, (pgoref_bytes){0}, format);
    pgoref_merge *merge = pgoref_merge_new(&result);
    REQUIRE(merge);
    pgoref_status status = PGOREF_OK;
    for (size_t i = 0; i < count && (status == PGOREF_OK || status == PGOREF_INVALID); i++) {
        status = pgoref_merge_add(merge, &terms[i].input, terms[i].weight);
        if (succeeds(t, status)) { /* a merge must take nothing that the reader refuses */
            pgoref_input added = terms[i].input;
            REQUIRE(succeeds(t, pgoref_read_content(&added, &t->memory, &(void *){NULL})));
        }
    }
    pgoref_buffer out = {0};
    bool exists = false;
    if (status == PGOREF_OK || status == PGOREF_INVALID) {
        exists = succeeds(t, pgoref_merge_finish(merge, &out));
    }
    pgoref_merge_free(merge);
    return (outcome){exists, {watched(t, keep(t, &out), format), 1}};
}

static bool agree(outcome a, outcome b)
{
    return a.exists == b.exists && bytes_equal(a.result.input.bytes, b.result.input.bytes);
}

/* spec/trace.md, 6: a result names no process, so all logs of one must be merged in one step.
 * Only a prefix can name one, and only with digits. */
static bool may_name_process(trial *t, pgoref_input input)
{
    void *model = NULL;
    if (input.format != pgoref_format_named("trace") ||
        !succeeds(t, pgoref_read_content(&input, &t->memory, &model))) {
        return false;
    }
    const trace_log *log = model;
    for (size_t i = 0; i < log->table_count; i++) {
        const pgoref_bytes prefix = log->tables[i].prefix;
        for (size_t k = 0; k < prefix.size; k++) {
            if (digit_value(prefix.data[k]) < 10) {
                return true;
            }
        }
    }
    return false;
}

static void check_merges(trial *t, term a, term b, term c)
{
    t->notes = 0;
    const outcome all = merged(t, (term[]){a, b, c}, 3);
    REQUIRE(agree(all, merged(t, (term[]){c, b, a}, 3)));
    if (!all.exists) {
        return;
    }
    REQUIRE(succeeds(t, pgoref_check(&all.result.input)));
    REQUIRE(agree(all, merged(t, &all.result, 1)));

    const outcome first = merged(t, (term[]){a, b}, 2);
    outcome staged;
    if (first.exists) {
        staged = merged(t, (term[]){c, first.result}, 2);
    } else {
        staged = merged(t, &c, 1);
    }
    /* spec/fdata.md, 7: a sum that saturated, with a note, may later get a count of the opposite
     * sign. The grouping then changes the result. */
    const bool may_have_lost = t->notes > 0 && a.input.format == pgoref_format_named("fdata");
    REQUIRE(agree(all, staged) || may_have_lost || may_name_process(t, c.input));
}

/* ---- The reader and `diff` ---- */

static void add_count(void *context, size_t function, const pgoref_record *record)
{
    uint64_t *weight = context;
    (void)function;
    *weight = saturating_add(*weight, record->count);
}

/* Opens a reader and checks each of its functions. Returns NULL if the input is invalid. */
static pgoref_reader *open_checked_reader(trial *t, const pgoref_input *input)
{
    pgoref_reader *reader = NULL;
    if (!succeeds(t, pgoref_reader_open(input, &reader))) {
        return NULL;
    }
    for (size_t i = 0; i < pgoref_reader_function_count(reader); i++) {
        const pgoref_function function = pgoref_reader_function(reader, i);
        uint64_t weight = 0;
        REQUIRE(succeeds(t, pgoref_reader_read(reader, i, add_count, &weight)));
        REQUIRE(weight == function.weight);
        pgoref_match match;
        REQUIRE(succeeds(t, pgoref_reader_find(reader, function.name, NULL, NULL, &match)));
        REQUIRE(match.kind == PGOREF_MATCH_EXACT);
        REQUIRE(pgoref_reader_may_have_data(reader, function.name));
    }
    return reader;
}

static void count_change(void *context, const pgoref_change *change)
{
    (void)change;
    *(size_t *)context += 1;
}

static uint64_t keep_offset(void *context, pgoref_bytes function, uint64_t offset)
{
    (void)context;
    (void)function;
    return offset;
}

static void check_readers(trial *t, const pgoref_input *a, const pgoref_input *b)
{
    pgoref_reader *before = open_checked_reader(t, a);
    pgoref_reader *after = open_checked_reader(t, b);
    for (size_t i = 0; before && after && i < pgoref_reader_function_count(after); i++) {
        const pgoref_bytes name = pgoref_reader_function(after, i).name;
        pgoref_match match;
        REQUIRE(succeeds(t, pgoref_reader_find(before, name, NULL, NULL, &match)));
        REQUIRE(match.kind == PGOREF_MATCH_NONE || pgoref_reader_may_have_data(before, name));
    }
    if (before && after) {
        size_t forth = 0;
        size_t back = 0;
        double overlap = 0;
        REQUIRE(succeeds(t, pgoref_diff(before, after, count_change, &forth, &overlap)));
        /* With a translation, no function is skipped for having the same bytes. */
        size_t translated = 0;
        pgoref_reader_translate(before, keep_offset, NULL);
        REQUIRE(succeeds(t, pgoref_diff(before, after, count_change, &translated, &overlap)));
        REQUIRE(translated == forth);
        REQUIRE(succeeds(t, pgoref_diff(after, before, count_change, &back, &overlap)));
        REQUIRE((forth == 0) == (back == 0) && overlap >= 0 && overlap < 1.000001);
        REQUIRE(!bytes_equal(a->bytes, b->bytes) || (forth == 0 && overlap > 0.999999));
    }
    pgoref_reader_close(before);
    pgoref_reader_close(after);
}

void fuzz_merge(trial *t)
{
    static const uint64_t weights[] = {1, 1, 1, 1, 2, 1000, UINT64_MAX};
    pgoref_bytes rest = t->bytes;
    term terms[3] = {{watched(t, next_file(t, &rest), NULL), RANDOM_ITEM(&t->random, weights)}};
    if (!succeeds(t, pgoref_identify(&terms[0].input))) {
        return;
    }
    for (size_t i = 1; i < COUNT_OF(terms); i++) {
        pgoref_bytes file = terms[0].input.bytes;
        if (rest.size > 0) {
            file = next_file(t, &rest);
        }
        terms[i] =
            (term){watched(t, file, terms[0].input.format), RANDOM_ITEM(&t->random, weights)};
    }
    check_merges(t, terms[0], terms[1], terms[2]);
    check_readers(t, &terms[0].input, &terms[2].input);
}
