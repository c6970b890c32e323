/* Merging (spec/fdata.md, 7). A record's key is its locations in their one canonical spelling,
 * which is also how its line starts and what the lines are sorted by. */
#include "fdata.h"

#include <pgoref/support/names.h>
#include <pgoref/support/report.h>

/* The value is high * 2^64 + low. It is exact, so the order of the terms does not matter, and a
 * term can be subtracted again. */
typedef struct {
    uint64_t low;
    int64_t high;
} sum;

typedef struct {
    sum mispredicts, count;
    /* The keys that last followed this one, the latest first. They are only hints. */
    uint32_t successors[2];
    uint32_t first_input; /* the first valid input that had the key, counted from 1; or 0 */
    bool was_parsed;      /* the parser has accepted a line that starts with exactly this key */
} total;

enum { BY_LENGTH = 1, BY_CALLS = 2 };

typedef struct {
    bool no_lbr, bolted, lists_symbols, has_events;
    unsigned scaling;
} mode;

typedef struct {
    uint32_t inputs; /* the valid ones so far */
    const char *first_name, *first_with_events;
    mode mode;
    names events;
    names keys; /* each with a total */
    int64_t saturated_terms;
    pgoref_buffer scratch;
    arena memory;
} merge_state;

/* ---- Headers ---- */

static bool mentions(pgoref_bytes events, const char *word)
{
    return bytes_find(events, bytes_of(word)) < events.size;
}

static mode mode_of(const fdata_parser *p)
{
    const bool by_length = mentions(p->events, "cycles") || mentions(p->events, "instructions");
    const bool by_calls = mentions(p->events, "branches");
    return (mode){p->no_lbr, p->bolted, p->lists_symbols, p->events.size > 0,
                  (by_length ? BY_LENGTH : 0U) | (by_calls ? BY_CALLS : 0U)};
}

static pgoref_status refuse_header(const merge_state *m, const pgoref_input *input, int rule,
                                   const char *line, bool has_line)
{
    report(input, (pgoref_error){.rule = &fdata_rules[rule]}, "%s the %s line, but %s %s it",
           has_line ? "has" : "lacks", line, m->first_name, has_line ? "lacks" : "has");
    return PGOREF_CONFLICT;
}

static pgoref_status check_mode(const merge_state *m, const pgoref_input *input, mode own)
{
    static const char *const scalings[] = {"not at all", "by block length", "by calls",
                                           "by block length and calls"};
    if (own.lists_symbols != m->mode.lists_symbols) {
        return refuse_header(m, input, FDATA_RULE_MERGE_MODE, FDATA_SYMBOLS, own.lists_symbols);
    }
    if (own.no_lbr != m->mode.no_lbr) {
        return refuse_header(m, input, FDATA_RULE_MERGE_MODE, FDATA_NO_LBR, own.no_lbr);
    }
    if (own.bolted != m->mode.bolted) {
        return refuse_header(m, input, FDATA_RULE_MERGE_BOLTED, FDATA_BOLTED, own.bolted);
    }
    if (own.has_events && own.scaling != m->mode.scaling) {
        report(input, (pgoref_error){.rule = &fdata_rules[FDATA_RULE_MERGE_EVENTS]},
               "has events whose samples llvm-bolt scales %s, but it scales those of %s %s",
               scalings[own.scaling], m->first_with_events, scalings[m->mode.scaling]);
        return PGOREF_CONFLICT;
    }
    return PGOREF_OK;
}

/* ---- Adding ---- */

static pgoref_status status_of(const merge_state *m)
{
    return first_failure(first_failure(m->events.status, m->keys.status),
                         first_failure(m->scratch.status, m->memory.status));
}

static fdata_location canonical(fdata_location location)
{
    if (location.kind == FDATA_LOCAL) {
        location.kind = FDATA_SYMBOL;
    }
    location.verbatim = true;
    return location;
}

/* Returns the key of the record that was just parsed, or NO_NAME if memory ran out. */
static uint32_t key_of(merge_state *m, const fdata_parser *p)
{
    const fdata_record locations = {.from = canonical(p->record.from),
                                    .to = canonical(p->record.to)};
    buffer_clear(&m->scratch);
    fdata_put_locations(&m->scratch, p->type, &locations);
    if (m->scratch.status != PGOREF_OK) {
        return NO_NAME;
    }
    const pgoref_bytes key_text = buffer_bytes(&m->scratch);
    const uint32_t key = names_add(&m->keys, key_text);
    total *sums = NAMES_VALUE(&m->keys, total, key);
    if (sums && !sums->was_parsed) {
        sums->was_parsed = bytes_start_with(bytes_between(p->line, p->at), key_text);
    }
    return key;
}

/* Returns the line without its counts. If the line is canonical, this is its key. */
static pgoref_bytes before_counts(const fdata_parser *p, pgoref_bytes rest)
{
    size_t size = bytes_index(rest, '\n');
    int counts = fdata_type_of(rest.data[0], p->no_lbr) == FDATA_BRANCH ? 2 : 1;
    while (size > 0 && counts > 0) {
        size--;
        if (rest.data[size] == ' ') {
            counts--;
        }
    }
    return (pgoref_bytes){rest.data, size + 1};
}

/* True if the next line starts with `key`. The parser then skips that line's locations. */
static bool starts_next_line(const merge_state *m, fdata_parser *p, uint32_t key)
{
    return BUFFER_ITEMS(&m->keys.values, total)[key].was_parsed &&
           fdata_expect_locations(p, names_at(&m->keys, key));
}

/* The known key that the next line starts with, or NO_NAME. Profiles of one program share most of
 * their keys, often in the same order, so the keys in `likely` are tried before the hash table. */
static uint32_t predict_key(const merge_state *m, fdata_parser *p, const uint32_t *likely,
                            size_t likely_count)
{
    for (size_t i = 0; i < likely_count; i++) {
        if (starts_next_line(m, p, likely[i])) {
            return likely[i];
        }
    }
    if (m->inputs == 0 || p->at == p->end) {
        return NO_NAME;
    }
    const uint32_t key = names_find(&m->keys, before_counts(p, bytes_between(p->at, p->end)));
    return key != NO_NAME && starts_next_line(m, p, key) ? key : NO_NAME;
}

/* `sign` is 1 to add the term, and -1 to subtract it again. */
static inline void accumulate(merge_state *m, sum *to, int64_t count, uint64_t weight, int sign)
{
    uint64_t term = 0;
    if (__builtin_mul_overflow(count < 0 ? 0 - (uint64_t)count : (uint64_t)count, weight, &term)) {
        term = UINT64_MAX;
        m->saturated_terms += sign;
    }
    /* Each builtin returns its carry or borrow, 0 or 1. */
    if ((count < 0) == (sign < 0)) {
        to->high += __builtin_add_overflow(to->low, term, &to->low);
    } else {
        to->high -= __builtin_sub_overflow(to->low, term, &to->low);
    }
}

/* Notes that `key` came after `previous`. True if that was expected. */
static bool note_successor(merge_state *m, uint32_t previous, uint32_t key)
{
    uint32_t *successors = BUFFER_ITEMS(&m->keys.values, total)[previous].successors;
    if (successors[0] == key) {
        return true;
    }
    const bool was_expected = successors[1] == key;
    successors[1] = successors[0];
    successors[0] = key;
    return was_expected;
}

static inline void add_record(merge_state *m, total *sums, const fdata_record *record,
                              uint64_t weight, int sign)
{
    const uint32_t input = m->inputs + 1;
    if (record->mispredicts != 0) {
        accumulate(m, &sums->mispredicts, record->mispredicts, weight, sign);
    }
    accumulate(m, &sums->count, record->count, weight, sign);
    if (sign > 0 && sums->first_input == 0) {
        sums->first_input = input;
    } else if (sign < 0 && sums->first_input == input) {
        sums->first_input = 0;
    }
}

static void add_records(merge_state *m, fdata_parser *p, uint64_t weight, int sign)
{
    uint32_t previous = 0;
    uint32_t predicted = NO_NAME;
    const uint8_t *predicted_line = NULL; /* salvage may leave that line out */
    size_t misses = 0;                    /* in a row */
    while (fdata_next(p)) {
        if (m->inputs > 0 &&
            (p->no_lbr != m->mode.no_lbr || p->lists_symbols != m->mode.lists_symbols)) {
            continue; /* a conflict, unless the input proves invalid */
        }
        uint32_t key = predicted;
        if (predicted == NO_NAME || p->line != predicted_line) {
            key = key_of(m, p);
        }
        total *sums = NAMES_VALUE(&m->keys, total, key);
        if (!sums) {
            return;
        }
        add_record(m, sums, &p->record, weight, sign);
        if (p->lists_symbols) {
            continue;
        }
        if (note_successor(m, previous, key)) {
            misses = 0;
        } else {
            misses++;
        }
        previous = key;
        predicted_line = p->at;
        predicted =
            predict_key(m, p, sums->successors, misses < 2 ? COUNT_OF(sums->successors) : 0);
    }
}

/* An invalid input must add nothing. This is rare, so it is read again and subtracted. */
static void undo_input(merge_state *m, pgoref_input input, uint64_t weight)
{
    input.reporter = (pgoref_reporter){0};
    fdata_parser p = fdata_start(&input);
    add_records(m, &p, weight, -1);
    if (m->inputs == 0 && status_of(m) == PGOREF_OK) {
        names_free(&m->keys); /* they may be of another mode than the next input's */
    }
}

static pgoref_status add(void *state, const pgoref_input *result, const pgoref_input *input,
                         uint64_t weight)
{
    (void)result;
    merge_state *m = state;
    fdata_parser p = fdata_start(input);
    add_records(m, &p, weight, 1);
    if (p.status == PGOREF_OK && p.lists_symbols && weight > 1) {
        report(input, (pgoref_error){.is_note = true},
               "its weight changes nothing, since a list of symbols has no counts");
    }
    if (p.status == PGOREF_INVALID) {
        undo_input(m, *input, weight);
    }
    const pgoref_status status = first_failure(status_of(m), p.status);
    if (status != PGOREF_OK) {
        return status;
    }
    if (m->inputs++ == 0) {
        m->first_name = (const char *)arena_copy(&m->memory, name_of(input)).data;
        m->mode = mode_of(&p);
    }
    /* merge-fdata 22 drops the events, so a header without any says nothing of the scaling. */
    if (!m->first_with_events && p.events.size > 0) {
        m->first_with_events = (const char *)arena_copy(&m->memory, name_of(input)).data;
        m->mode.scaling = mode_of(&p).scaling;
    }
    const pgoref_status verdict = check_mode(m, input, mode_of(&p));
    for (pgoref_bytes event; (event = fdata_next_word(&p.events)).size > 0;) {
        names_add(&m->events, event);
    }
    return first_failure(status_of(m), verdict);
}

/* ---- Finishing ---- */

static int64_t clamp(sum s, size_t *saturated)
{
    const bool fits = s.high == (s.low > INT64_MAX ? -1 : 0);
    if (fits) {
        return (int64_t)s.low;
    }
    (*saturated)++;
    return s.high < 0 ? INT64_MIN : INT64_MAX;
}

static void put_header(merge_state *m, pgoref_buffer *out)
{
    const uint32_t count = names_count(&m->events);
    const uint32_t *order = names_sorted(&m->events, &m->memory);
    pgoref_bytes *events = ARENA_NEW(&m->memory, pgoref_bytes, count);
    if (order && events) {
        for (uint32_t i = 0; i < count; i++) {
            events[i] = names_at(&m->events, order[i]);
        }
        fdata_put_header(out, &(fdata_profile){.no_lbr = m->mode.no_lbr,
                                               .bolted = m->mode.bolted,
                                               .lists_symbols = m->mode.lists_symbols,
                                               .events = {events, count}});
    }
}

static pgoref_status finish(void *state, const pgoref_input *result, pgoref_buffer *out)
{
    merge_state *m = state;
    put_header(m, out);
    size_t saturated = 0;
    const uint32_t *order = names_sorted(&m->keys, &m->memory);
    for (uint32_t i = 0; order && i < names_count(&m->keys); i++) {
        const total *sums = &BUFFER_ITEMS(&m->keys.values, total)[order[i]];
        if (sums->first_input > 0) {
            const pgoref_bytes key = names_at(&m->keys, order[i]);
            fdata_record record = {.mispredicts = clamp(sums->mispredicts, &saturated)};
            record.count = clamp(sums->count, &saturated);
            put_bytes(out, key);
            fdata_put_counts(out,
                             m->mode.lists_symbols ? FDATA_LISTED
                                                   : fdata_type_of(key.data[0], m->mode.no_lbr),
                             &record);
        }
    }
    if (saturated == 0 && m->saturated_terms > 0) {
        saturated = 1;
    }
    if (saturated > 0 && !m->mode.lists_symbols) {
        report(result, (pgoref_error){.is_note = true},
               "%zu %s saturated at the end of the range that llvm-bolt reads", saturated,
               saturated == 1 ? "count" : "counts");
    }
    return first_failure(status_of(m), out->status);
}

static void release(void *state)
{
    merge_state *m = state;
    names_free(&m->events);
    names_free(&m->keys);
    pgoref_buffer_free(&m->scratch);
    arena_free(&m->memory);
}

const merger fdata_merger = {
    .state_size = sizeof(merge_state), .add = add, .finish = finish, .release = release};
