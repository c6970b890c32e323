/* Merging (spec/fdata.md, 7). A record's key is its locations in their one canonical spelling,
 * which is also how its line starts and what the lines are sorted by. */
#include "fdata.h"

#include "totals.h"

#include <pgoref/support/report.h>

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
    fdata_totals totals;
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
    return first_failure(first_failure(m->events.status, m->totals.status),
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

/* True if the locations that were just parsed are spelled as their key. Any extra space or leading
 * zero would make them longer than it. */
static bool is_key(const fdata_parser *p)
{
    const fdata_record *record = &p->record;
    const size_t size = fdata_location_size(&record->from) +
                        (p->type == FDATA_SAMPLE ? 0 : fdata_location_size(&record->to));
    return p->locations.size == size && p->has_plain_offsets && record->from.kind != FDATA_LOCAL &&
           record->to.kind != FDATA_LOCAL;
}

/* Returns the total of the record that was just parsed, or NO_TOTAL if memory ran out. */
static uint32_t find_total(merge_state *m, const fdata_parser *p)
{
    if (p->lists_symbols) {
        return totals_find_or_add(&m->totals, p->record.from.name, bytes_of(""));
    }
    const bool was_parsed = is_key(p);
    pgoref_bytes key = p->locations;
    if (!was_parsed) {
        const fdata_record locations = {.from = canonical(p->record.from),
                                        .to = canonical(p->record.to)};
        buffer_clear(&m->scratch);
        fdata_put_locations(&m->scratch, p->type, &locations);
        key = buffer_bytes(&m->scratch);
    }
    if (m->scratch.status != PGOREF_OK) {
        return NO_TOTAL;
    }
    const pgoref_bytes head = {key.data, strlen("1 ") + p->record.from.name.size + 1};
    const uint32_t number = totals_find_or_add(&m->totals, head, bytes_after(key, head.size));
    if (number != NO_TOTAL && was_parsed) {
        total_at(&m->totals, number)->is_predictable = true;
    }
    return number;
}

/* True if the next line starts with the total's key. The parser then skips its locations. */
static bool starts_next_line(const fdata_totals *totals, fdata_parser *p, uint32_t number)
{
    if (number >= totals_end(totals)) {
        return false;
    }
    const fdata_total *total = total_at(totals, number);
    return total->is_predictable &&
           fdata_expect_locations(p, total_head(totals, total), total_rest(total));
}

/* Returns the total of the next line, or NO_TOTAL. Profiles of one program share most of their
 * keys, often in the same order. */
static uint32_t predict_total(const fdata_totals *totals, fdata_parser *p, uint32_t previous)
{
    const uint32_t likely[] = {total_at(totals, previous)->successor,
                               total_after(totals, previous)};
    for (size_t i = 0; i < COUNT_OF(likely); i++) {
        if (starts_next_line(totals, p, likely[i])) {
            return likely[i];
        }
    }
    return NO_TOTAL;
}

/* `sign` is 1 to add the term, and -1 to subtract it again. */
static inline void accumulate(merge_state *m, exact_sum *to, int64_t count, uint64_t weight,
                              int sign)
{
    uint64_t term = 0;
    if (__builtin_mul_overflow(count < 0 ? 0 - (uint64_t)count : (uint64_t)count, weight, &term)) {
        term = UINT64_MAX;
        m->saturated_terms += sign;
    }
    if ((count < 0) == (sign < 0)) {
        add_exactly(to, (exact_sum){term, 0});
    } else if (term > 0) {
        add_exactly(to, (exact_sum){0 - term, -1});
    }
}

static void add_records(merge_state *m, fdata_parser *p, uint64_t weight, int sign)
{
    uint32_t previous = NO_TOTAL; /* the latest total that was not new */
    uint32_t predicted = NO_TOTAL;
    const uint8_t *predicted_line = NULL; /* salvage may leave that line out */
    while (fdata_next(p)) {
        if (m->inputs > 0 &&
            (p->no_lbr != m->mode.no_lbr || p->lists_symbols != m->mode.lists_symbols)) {
            continue; /* a conflict, unless the input proves invalid */
        }
        const uint32_t first_new = totals_end(&m->totals);
        uint32_t number = predicted;
        if (predicted == NO_TOTAL || p->line != predicted_line) {
            number = find_total(m, p);
        }
        if (number == NO_TOTAL) {
            return;
        }
        fdata_total *total = total_at(&m->totals, number);
        accumulate(m, &total->mispredicts, p->record.mispredicts, weight, sign);
        accumulate(m, &total->count, p->record.count, weight, sign);
        total->lines += sign;
        if (number < first_new && total->is_predictable) {
            if (previous != NO_TOTAL) {
                total_at(&m->totals, previous)->successor = number;
            }
            previous = number;
        }
        if (previous != NO_TOTAL) {
            predicted_line = p->at;
            predicted = predict_total(&m->totals, p, previous);
        }
    }
}

/* An invalid input must add nothing. This is rare, so it is read again and subtracted. */
static void undo_input(merge_state *m, pgoref_input input, uint64_t weight)
{
    input.reporter = (pgoref_reporter){0};
    fdata_parser p = fdata_start(&input);
    add_records(m, &p, weight, -1);
    if (m->inputs == 0 && status_of(m) == PGOREF_OK) {
        totals_free(&m->totals); /* the keys may be of another mode than the next input's */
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
    totals_end_round(&m->totals);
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

static int64_t clamp(exact_sum s, size_t *saturated)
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

typedef struct {
    pgoref_buffer *out;
    mode mode;
    size_t saturated;
} writer;

static void put_total(void *context, pgoref_bytes head, const fdata_total *total)
{
    writer *w = context;
    put_bytes(w->out, head);
    put_bytes(w->out, total_rest(total));
    const fdata_type type =
        w->mode.lists_symbols ? FDATA_LISTED : fdata_type_of(head.data[0], w->mode.no_lbr);
    const int64_t mispredicts = clamp(total->mispredicts, &w->saturated);
    fdata_put_counts(w->out, type, mispredicts, clamp(total->count, &w->saturated));
}

static pgoref_status finish(void *state, const pgoref_input *result, pgoref_buffer *out)
{
    merge_state *m = state;
    const uint32_t *groups = totals_prepare_visit(&m->totals, &m->memory);
    if (groups) {
        put_header(m, out);
    }
    if (status_of(m) != PGOREF_OK) {
        return status_of(m);
    }
    writer w = {.out = out, .mode = m->mode};
    totals_visit(&m->totals, groups, put_total, &w);
    size_t saturated = w.saturated;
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
    totals_free(&m->totals);
    pgoref_buffer_free(&m->scratch);
    arena_free(&m->memory);
}

const merger fdata_merger = {.state_size = sizeof(merge_state),
                             .add = add,
                             .finish = finish,
                             .release = release,
                             .streams = true};
