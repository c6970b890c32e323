/* Merging (spec/fdata.md, 7). A record's key is its locations in their one canonical spelling,
 * which is also how its line starts and what the lines are sorted by. */
#include "fdata.h"

#include "support/names.h"
#include "support/number.h"
#include "support/report.h"

/* Gains and losses saturate apart, so that the order of the inputs cannot matter. */
typedef struct {
    uint64_t gains, losses;
} sum;

typedef struct {
    sum mispredicts, count;
    uint8_t type;
    bool is_present; /* false if only an invalid input had it */
} total;

/* A record of the current input, which counts once the whole of that is valid. */
typedef struct {
    int64_t mispredicts, count;
    uint32_t key;
} addend;

enum { BY_LENGTH = 1, BY_CALLS = 2 };

typedef struct {
    bool no_lbr, bolted;
    unsigned scaling;
} mode;

typedef struct {
    const char *first_name; /* NULL until an input is valid */
    mode mode;
    names events, keys;
    pgoref_buffer totals;     /* by key */
    pgoref_buffer successors; /* by key: the key that last came after it */
    pgoref_buffer addends, spelling;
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
    return (mode){p->no_lbr, p->bolted, (by_length ? BY_LENGTH : 0U) | (by_calls ? BY_CALLS : 0U)};
}

static pgoref_status check_mode(const merge_state *m, const pgoref_input *input, mode own)
{
    static const char *const scalings[] = {"not at all", "by block length", "by calls",
                                           "by block length and calls"};
    const bool differs_in_mode = own.no_lbr != m->mode.no_lbr;
    if (differs_in_mode || own.bolted != m->mode.bolted) {
        const bool has_line = differs_in_mode ? own.no_lbr : own.bolted;
        const int rule = differs_in_mode ? FDATA_MERGE_MODE : FDATA_MERGE_BOLTED;
        report(input, (pgoref_error){.rule = &fdata_other_rules[rule]},
               "%s the %s line, but %s %s it", has_line ? "has" : "lacks",
               differs_in_mode ? FDATA_NO_LBR : FDATA_BOLTED, m->first_name,
               has_line ? "lacks" : "has");
        return PGOREF_CONFLICT;
    }
    if (own.scaling != m->mode.scaling) {
        report(input, (pgoref_error){.rule = &fdata_other_rules[FDATA_MERGE_EVENTS]},
               "has events whose samples llvm-bolt scales %s, but it scales those of %s %s",
               scalings[own.scaling], m->first_name, scalings[m->mode.scaling]);
        return PGOREF_CONFLICT;
    }
    return PGOREF_OK;
}

/* ---- Adding ---- */

static pgoref_status status_of(const merge_state *m)
{
    const pgoref_status parts[] = {m->events.status,     m->keys.status,    m->totals.status,
                                   m->successors.status, m->addends.status, m->spelling.status,
                                   m->memory.status};
    pgoref_status status = PGOREF_OK;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        status = first_failure(status, parts[i]);
    }
    return status;
}

static fdata_location canonical(fdata_location location)
{
    location.kind = location.kind == FDATA_LOCAL ? FDATA_SYMBOL : location.kind;
    location.verbatim = true;
    return location;
}

/* NO_NAME without memory. */
static uint32_t key_of(merge_state *m, const fdata_parser *p)
{
    m->spelling.size = 0;
    fdata_put_locations(
        &m->spelling, p->type,
        &(fdata_record){.from = canonical(p->record.from), .to = canonical(p->record.to)});
    const uint32_t key = names_add(&m->keys, buffer_bytes(&m->spelling));
    if (key == BUFFER_COUNT(&m->totals, total)) {
        buffer_append(&m->totals, &(total){.type = (uint8_t)p->type}, sizeof(total));
        buffer_append(&m->successors, &(uint32_t){NO_NAME}, sizeof(uint32_t));
    }
    return status_of(m) == PGOREF_OK ? key : NO_NAME;
}

/* What the locations are if the line is spelt canonically. */
static pgoref_bytes before_counts(const fdata_parser *p, pgoref_bytes rest)
{
    size_t size = bytes_index(rest, '\n');
    for (int counts = p->no_lbr || rest.data[0] > '2' ? 1 : 2; size > 0 && counts > 0;) {
        counts -= rest.data[--size] == ' ';
    }
    return (pgoref_bytes){rest.data, size + 1};
}

/* The key that the next line starts with, or NO_NAME. Profiles of one program share most of their
 * keys, often in one order, so a comparison or a lookup can mostly stand for parsing them. */
static uint32_t next_known_key(const merge_state *m, const fdata_parser *p, uint32_t likely)
{
    const pgoref_bytes rest = bytes_between(p->at, p->end);
    if (likely != NO_NAME && bytes_start_with(rest, names_at(&m->keys, likely))) {
        return likely;
    }
    return m->first_name && rest.size > 0 ? names_find(&m->keys, before_counts(p, rest)) : NO_NAME;
}

static void gather(merge_state *m, fdata_parser *p)
{
    uint32_t last = NO_NAME;
    uint32_t key = NO_NAME;
    size_t surprises = 0; /* in a row */
    m->addends.size = 0;
    while (fdata_next(p)) {
        if (m->first_name && p->no_lbr != m->mode.no_lbr) {
            continue; /* a conflict, unless the input proves invalid */
        }
        key = p->known_size > 0 ? key : key_of(m, p);
        addend *next = buffer_extend(&m->addends, sizeof *next);
        if (key == NO_NAME || !next) {
            return;
        }
        *next = (addend){p->record.mispredicts, p->record.count, key};
        uint32_t *successors = BUFFER_ITEMS(&m->successors, uint32_t);
        if (last != NO_NAME) {
            surprises = successors[last] == key ? 0 : surprises + 1;
            successors[last] = key;
        }
        last = key;
        key = next_known_key(m, p, surprises < 2 ? successors[last] : NO_NAME);
        p->known_size = key != NO_NAME ? names_at(&m->keys, key).size : 0;
    }
}

static inline void accumulate(sum *to, int64_t count, uint64_t weight)
{
    if (count >= 0) {
        to->gains = saturating_add(to->gains, saturating_multiply((uint64_t)count, weight));
    } else {
        to->losses = saturating_add(to->losses, saturating_multiply(0 - (uint64_t)count, weight));
    }
}

static pgoref_status add(void *state, const pgoref_input *result, const pgoref_input *input,
                         uint64_t weight)
{
    (void)result;
    merge_state *m = state;
    fdata_parser p = fdata_start(input);
    gather(m, &p);
    pgoref_status status = first_failure(status_of(m), p.status);
    if (status == PGOREF_OK && !m->first_name) {
        const pgoref_bytes name = bytes_of(input->name ? input->name : "the first input");
        m->first_name = (const char *)arena_copy(&m->memory, name).data;
        m->mode = mode_of(&p);
    }
    status = status != PGOREF_OK ? status : check_mode(m, input, mode_of(&p));
    if (status != PGOREF_OK) {
        return status;
    }
    for (pgoref_bytes event; (event = fdata_next_word(&p.events)).size > 0;) {
        names_add(&m->events, event);
    }
    const addend *addends = BUFFER_ITEMS(&m->addends, addend);
    for (size_t i = 0; i < BUFFER_COUNT(&m->addends, addend); i++) {
        total *to = &BUFFER_ITEMS(&m->totals, total)[addends[i].key];
        accumulate(&to->mispredicts, addends[i].mispredicts, weight);
        accumulate(&to->count, addends[i].count, weight);
        to->is_present = true;
    }
    return status_of(m);
}

/* ---- Finishing ---- */

static int64_t settle(sum s, size_t *saturated)
{
    const bool negative = s.losses > s.gains;
    const uint64_t magnitude = negative ? s.losses - s.gains : s.gains - s.losses;
    const uint64_t most = (uint64_t)INT64_MAX + negative;
    const uint64_t kept = magnitude < most ? magnitude : most;
    *saturated += magnitude > most || s.gains == UINT64_MAX || s.losses == UINT64_MAX;
    return (int64_t)(negative ? 0 - kept : kept);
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
                                               .events = {events, count}});
    }
}

static pgoref_status finish(void *state, const pgoref_input *result, pgoref_buffer *out)
{
    merge_state *m = state;
    pgoref_buffer_free(&m->addends);
    put_header(m, out);
    size_t saturated = 0;
    const uint32_t *order = names_sorted(&m->keys, &m->memory);
    for (uint32_t i = 0; order && i < names_count(&m->keys); i++) {
        const total *sums = &BUFFER_ITEMS(&m->totals, total)[order[i]];
        if (sums->is_present) {
            fdata_record record = {.mispredicts = settle(sums->mispredicts, &saturated)};
            record.count = settle(sums->count, &saturated);
            put_bytes(out, names_at(&m->keys, order[i]));
            fdata_put_counts(out, sums->type, &record);
        }
    }
    if (saturated > 0) {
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
    pgoref_buffer_free(&m->totals);
    pgoref_buffer_free(&m->successors);
    pgoref_buffer_free(&m->addends);
    pgoref_buffer_free(&m->spelling);
    arena_free(&m->memory);
}

const merger fdata_merger = {
    .state_size = sizeof(merge_state), .add = add, .finish = finish, .release = release};
