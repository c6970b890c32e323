/* Making the fuzzer's inputs. */
#include "fuzz.h"
#include "json_spans.h"

#include <pgoref/mutate.h>
#include <pgoref/support/number.h>

#include <ctype.h>

enum { LARGEST_START = 8 << 10, LARGEST_MUTANT = 64 << 10, TRIES = 32 };

typedef struct {
    const test_protocol *protocol;
    uint64_t state;
    arena *memory;
} mutation;

static size_t draw(mutation *m, size_t bound)
{
    m->state = digest_number(m->state, 0);
    return (size_t)(m->state % max_size(bound, 1));
}

static bool chance(mutation *m, size_t percent)
{
    return draw(m, 100) < percent;
}

/* Returns true for success. A lack of memory is kept in the arena. */
static bool succeeded(const mutation *m, pgoref_status status)
{
    if (status == PGOREF_NO_MEMORY) {
        m->memory->status = status;
    }
    return status == PGOREF_OK;
}

/* ---- Profiles ---- */

/* This reaches bytes that are no field, and the high bits of a string's bytes. */
static pgoref_bytes change_byte(mutation *m, pgoref_bytes file)
{
    const size_t offset = draw(m, file.size);
    const size_t byte = draw(m, 256);
    const char *verb = chance(m, 80) ? "put" : "insert";
    const char *edit =
        (const char *)arena_format(m->memory, "%s %zu=%02zx", verb, offset, byte).data;
    const pgoref_input input = protocol_input(m->protocol, file);
    pgoref_buffer result = {0};
    const bool is_changed = succeeded(m, pgoref_patch(&input, &edit, 1, chance(m, 90), &result));
    const pgoref_bytes changed = arena_keep(m->memory, &result);
    return is_changed ? changed : file;
}

static pgoref_bytes mutate_profile(mutation *m, pgoref_bytes file)
{
    if (chance(m, 15)) {
        return change_byte(m, file);
    }
    uint8_t data[LARGEST_MUTANT];
    const size_t size = min_size(file.size, sizeof data);
    if (file.data) {
        memcpy(data, file.data, size);
    }
    m->state = digest_number(m->state, 1);
    return arena_copy(m->memory,
                      (pgoref_bytes){data, pgoref_mutate(data, size, sizeof data, m->state, NULL)});
}

/* Most mutants fail an early check. These ones reach the code that handles content. */
static pgoref_bytes mutate_while_valid(mutation *m, pgoref_bytes file)
{
    size_t wanted = 1 + draw(m, 3);
    for (size_t i = 0; i < TRIES && wanted > 0; i++) {
        const pgoref_input next = protocol_input(m->protocol, mutate_profile(m, file));
        if (!bytes_equal(next.bytes, file) && succeeded(m, pgoref_check(&next))) {
            file = next.bytes;
            wanted--;
        }
    }
    return file;
}

/* ---- JSON documents ---- */

static pgoref_bytes new_number(mutation *m, pgoref_bytes old)
{
    static const char *const edges[] = {"0",
                                        "-0",
                                        "-1",
                                        "-2",
                                        "255",
                                        "65536",
                                        "2147483647",
                                        "2147483648",
                                        "-2147483649",
                                        "4294967295",
                                        "4294967296",
                                        "9007199254740993",
                                        "9223372036854775808",
                                        "18446744073709551615",
                                        "18446744073709551616",
                                        "0.5",
                                        "1e2",
                                        "\"0xFfFf\"",
                                        "\"\"",
                                        "null",
                                        "true"};
    static const char *const spellings[][2] = {
        {"\"", "\""}, {"\"0x", "\""}, {"", ".0"}, {"", "0e-1"}};
    if (chance(m, 70)) {
        return bytes_of(edges[draw(m, COUNT_OF(edges))]);
    }
    const char *const *around = spellings[draw(m, COUNT_OF(spellings))];
    return arena_format(m->memory, "%s%.*s%s", around[0], QUOTED(old), around[1]);
}

static pgoref_bytes new_character(mutation *m)
{
    static const char *const characters[] = {
        "\\u0000", "\\u0041", "\\u00e9", "e\\u0301", "\\ud83d\\ude00", "\\ud800",
        "\\udc00", "\\ufeff", "\\/",     "\\\\",     "\\\"",           "\\b",
        "\\n",     "\\t",     " ",       "A",        "\xC3\xA9",       "\xF0\x9F\x98\x80",
        "\xFF"};
    return bytes_of(characters[draw(m, COUNT_OF(characters))]);
}

static pgoref_bytes text_of(pgoref_bytes text, size_t start, size_t end)
{
    return (pgoref_bytes){text.data + start, end - start};
}

/* Removes, repeats or swaps parts of an object or an array. */
static void rearrange(mutation *m, pgoref_bytes text, const pgoref_buffer *spans,
                      pgoref_buffer *out)
{
    const size_t count = BUFFER_COUNT(spans, json_span);
    const size_t i = draw(m, count);
    const json_span part = BUFFER_ITEMS(spans, json_span)[i];
    const json_span last = BUFFER_ITEMS(spans, json_span)[count - 1];
    if (i + 1 < count && chance(m, 60)) {
        put_bytes(out, text_of(text, 0, part.start));
        put_bytes(out, text_of(text, last.start, last.end));
        put_bytes(out, text_of(text, part.end, last.start));
        put_bytes(out, text_of(text, part.start, part.end));
        put_bytes(out, bytes_after(text, last.end));
    } else if (chance(m, 50)) {
        put_json_without(out, text, spans, i, 1);
    } else {
        put_bytes(out, text_of(text, 0, last.end));
        put_char(out, ',');
        put_replaced(out, bytes_after(text, part.start), part.end - part.start,
                     last.end - part.start, bytes_of(""));
    }
}

/* Makes one change, so that the document has at most one fault of the JSON form. */
static pgoref_bytes mutate_json(mutation *m, pgoref_bytes text)
{
    pgoref_buffer spans = {0};
    json_span at = {0, json_root(text), text.size};
    find_json_parts(text, at.value, &spans);
    for (size_t stop = 5; is_json_container(text, at.value) && spans.size > 0 && !chance(m, stop);
         stop = 15) {
        at = BUFFER_ITEMS(&spans, json_span)[draw(m, BUFFER_COUNT(&spans, json_span))];
        find_json_parts(text, at.value, &spans);
    }
    const size_t count = BUFFER_COUNT(&spans, json_span);
    const uint8_t first = at.value < text.size ? text.data[at.value] : 0;
    pgoref_buffer out = {0};
    if (first == '"') {
        const size_t after = draw(m, count + 1);
        const size_t place =
            after > 0 ? BUFFER_ITEMS(&spans, json_span)[after - 1].end : at.value + 1;
        put_replaced(&out, text, place, place, new_character(m));
    } else if (count > 0) {
        rearrange(m, text, &spans, &out);
    } else if (isdigit(first) || first == '-') {
        size_t end = at.value;
        while (end < at.end && text.data[end] > ' ') {
            end++;
        }
        put_replaced(&out, text, at.value, end, new_number(m, text_of(text, at.value, end)));
    } else {
        put_bytes(&out, text);
    }
    succeeded(m, spans.status);
    pgoref_buffer_free(&spans);
    return arena_keep(m->memory, &out);
}

static pgoref_bytes mutate_document(mutation *m, const test_case *start)
{
    if (start->source.data && chance(m, 50)) {
        return mutate_json(m, start->source);
    }
    const pgoref_input profile = protocol_input(m->protocol, mutate_while_valid(m, start->file));
    pgoref_buffer json = {0};
    succeeded(m, pgoref_decode(&profile, &json));
    const pgoref_bytes text = arena_keep(m->memory, &json);
    return chance(m, 80) ? mutate_json(m, text) : text;
}

/* ---- Merges ---- */

static void mutate_merge(mutation *m, const test_case *start, file_set *set)
{
    for (set->count = 0; set->count < start->input_count; set->count++) {
        const pgoref_bytes file = start->inputs[set->count]->file;
        set->files[set->count] = chance(m, 50) ? mutate_while_valid(m, file) : file;
    }
    /* An input and its own mutant share most of their records. */
    if (chance(m, 50)) {
        const pgoref_bytes added = mutate_while_valid(m, set->files[draw(m, set->count)]);
        set->files[set->count++] = added;
    }
    const size_t other = draw(m, set->count);
    const pgoref_bytes first = set->files[0];
    set->files[0] = set->files[other];
    set->files[other] = first;
}

/* ---- Choosing ---- */

static bool is_small(const test_case *test)
{
    for (size_t i = 0; i < test->input_count; i++) {
        if (!is_small(test->inputs[i])) {
            return false;
        }
    }
    return test->file.size <= LARGEST_START && test->source.size <= LARGEST_START &&
           test->input_count < MOST_FUZZED_FILES;
}

/* An encoder's mutants are made from content, and a merger's from the inputs of a merge. */
static bool can_start_from(const test_protocol *protocol, const test_case *test)
{
    if (protocol->mode == TRY_ENCODER) {
        return !expected_rule(protocol, test);
    }
    return protocol->mode == TRY_READER || test->input_count > 0;
}

int find_starts(mutant_source *source, const selection *chosen)
{
    for (size_t i = 0; i < chosen_count(chosen); i++) {
        const test_case *test = &chosen_cases(chosen)[i].plan;
        const bool is_valid = !expected_rule(source->protocol, test);
        if (is_small(test) && can_start_from(source->protocol, test)) {
            buffer_append(is_valid ? &source->valid : &source->invalid, &test, sizeof(test_case *));
            source->digest = digest_number(source->digest, digest_case(source->protocol, test));
        }
    }
    const int code = exit_code(first_failure(source->valid.status, source->invalid.status));
    if (code == EXIT_OK && source->valid.size + source->invalid.size == 0) {
        return tool_error(
            "--fuzz needs a case of at most %d bytes to start from; for --encoder, a valid one",
            LARGEST_START);
    }
    return code;
}

void free_starts(mutant_source *source)
{
    pgoref_buffer_free(&source->valid);
    pgoref_buffer_free(&source->invalid);
}

static file_set draw_mutant(mutation *m, const mutant_source *source)
{
    const bool is_valid = source->invalid.size == 0 || (source->valid.size > 0 && chance(m, 80));
    const pgoref_buffer *starts = is_valid ? &source->valid : &source->invalid;
    const test_case *start =
        BUFFER_ITEMS(starts, const test_case *)[draw(m, BUFFER_COUNT(starts, test_case *))];
    file_set set = {.count = 1};
    if (m->protocol->mode == TRY_MERGER) {
        mutate_merge(m, start, &set);
    } else if (m->protocol->mode == TRY_ENCODER) {
        set.files[0] = mutate_document(m, start);
    } else if (is_valid && chance(m, 25)) {
        set.files[0] = mutate_while_valid(m, start->file);
    } else {
        set.files[0] = mutate_profile(m, start->file);
    }
    return set;
}

pgoref_status make_mutant(const mutant_source *source, size_t number, arena *memory,
                          file_set *mutant, test_case *test)
{
    mutation m = {source->protocol, digest_number(source->seed, number), memory};
    for (size_t i = 0; i < (size_t)TRIES * TRIES; i++) {
        *mutant = draw_mutant(&m, source);
        pgoref_status status = derive_case(m.protocol, mutant->files, mutant->count, memory, test);
        if (status == PGOREF_OK) {
            status = check_recipe(m.protocol, test);
        }
        if (status == PGOREF_OK || status == PGOREF_NO_MEMORY) {
            return status;
        }
    }
    tool_error("--fuzz cannot make a new case from the chosen ones");
    return PGOREF_UNSUPPORTED;
}
