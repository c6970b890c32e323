/* Fuzzes the recorder of trace.h. The input is a list of calls. A second account of them, by
 * spec/trace.md, 8, must match what the parser reads from the printed table. */
#include "harness.h"

#include <ctype.h>
#include <math.h>
#include <pgoref/content/trace.h>
#include <pgoref/support/number.h>

enum { MOST_METHODS = 64, MOST_PRINTS = 4 };
enum { ENABLE, SET_METHOD, ADD_TIME, ADD_TIMES, SET_FOOTER, PRINT, CALLS };

typedef struct {
    trace_row row;
    double total_ms;
} account;

typedef struct {
    trial *t;
    pgoref_bytes calls;
    pgoref_trace *recorder;
    bool is_on, may_add_many;
    account methods[MOST_METHODS];
    size_t count, prints;
    float footers[PGOREF_TRACE_FOOTERS];
} books;

static account *account_of(books *b, uint32_t id)
{
    for (size_t i = 0; i < b->count; i++) {
        if (b->methods[i].row.id == id) {
            return &b->methods[i];
        }
    }
    return NULL;
}

/* Few IDs, so that calls meet, but of every width. */
static uint32_t take_id(books *b)
{
    const uint32_t id = (uint32_t)take_number(&b->calls, 1) % MOST_METHODS;
    return id % 2 ? UINT32_MAX >> id / 2 : id * 2;
}

static float take_time(books *b)
{
    const uint32_t bits = (uint32_t)take_number(&b->calls, sizeof bits);
    float ms;
    memcpy(&ms, &bits, sizeof ms);
    return ms;
}

static bool is_a_time(float ms)
{
    return ms >= 0 && ms <= 1e12;
}

/* Returns true if the call must have taken effect. */
static bool require_status(const books *b, pgoref_status status, bool is_right)
{
    REQUIRE(status == (is_right || !b->is_on ? PGOREF_OK : PGOREF_INVALID));
    return is_right && b->is_on;
}

static void set_method(books *b)
{
    trace_row row = {.id = take_id(b)};
    row.code_size = (uint32_t)take_number(&b->calls, 4);
    row.hotness = take_number(&b->calls, 1) % 2;
    row.name = bytes_take_until(&b->calls, 0);
    account *known = account_of(b, row.id);
    const pgoref_status status =
        pgoref_trace_set_method(b->recorder, row.id, row.name, row.code_size, row.hotness);
    if (!require_status(b, status, known || bytes_index(row.name, '\n') == row.name.size)) {
        return;
    }
    if (known) {
        known->row.hotness = row.hotness;
    } else {
        b->methods[b->count++].row = row;
    }
}

static void add_times(books *b, uint64_t count)
{
    const uint32_t id = take_id(b);
    const float ms = take_time(b);
    account *known = account_of(b, id);
    for (; count > 0; count--) {
        const pgoref_status status = pgoref_trace_add_time(b->recorder, id, ms);
        if (!require_status(b, status, known && is_a_time(ms))) {
            return;
        }
        known->row.count++;
        known->total_ms += ms;
    }
}

/* A count that is printed rounded takes long to reach, so an input has at most one. */
static uint64_t take_count(books *b)
{
    const uint64_t count = take_number(&b->calls, 1);
    if (!b->may_add_many) {
        return count % 16;
    }
    b->may_add_many = false;
    return TRACE_ROUNDED_COUNT + count;
}

static void set_footer(books *b)
{
    const uint64_t footer = take_number(&b->calls, 1) % (PGOREF_TRACE_FOOTERS + 1);
    const float ms = take_time(b);
    const pgoref_status status =
        pgoref_trace_set_footer(b->recorder, (pgoref_trace_footer)footer, ms);
    if (require_status(b, status, footer < PGOREF_TRACE_FOOTERS && is_a_time(ms))) {
        b->footers[footer] = ms;
    }
}

/* ---- Printing ---- */

/* True if the two agree to the digits that are printed. */
static bool is_near(double found, double expected, double unit)
{
    return fabs(found - expected) <= unit / 2 + expected * 1e-5;
}

/* A table cannot hold every name, or a total above its largest time. */
static bool can_be_read(const account *method)
{
    const pgoref_bytes name = method->row.name;
    for (size_t i = 0; i < name.size; i++) {
        if (!isgraph(name.data[i]) || name.data[i] == '=') {
            return false;
        }
    }
    return method->total_ms < 9e11;
}

static void require_row(const trace_row *row, const account *method)
{
    REQUIRE(bytes_equal(row->name, method->row.name) && row->id == method->row.id);
    REQUIRE(row->code_size == method->row.code_size && row->hotness == method->row.hotness);
    const double count = (double)method->row.count;
    REQUIRE(is_near((double)row->count, count, 0));
    REQUIRE(is_near((double)row->total_us, method->total_ms * TRACE_US_PER_MS, 1));
    REQUIRE(is_near((double)row->avg_us, method->total_ms * TRACE_US_PER_MS / count, 1));
}

static void require_table(books *b, pgoref_bytes text, pgoref_trace_style style)
{
    const account *printed[MOST_METHODS];
    size_t count = 0;
    for (const account *method = b->methods; method < b->methods + b->count; method++) {
        const bool is_small = (float)method->total_ms < 10 && method->row.count < 10;
        if (method->row.count > 0 && !(style.device_threshold && is_small)) {
            printed[count++] = method;
            if (!can_be_read(method)) {
                return;
            }
        }
    }
    pgoref_input input = watched(b->t, text, pgoref_format_named("trace"));
    input.strict = true;
    void *content = NULL;
    REQUIRE(succeeds(b->t, pgoref_read_content(&input, &b->t->memory, &content)));
    const trace_log *log = content;
    REQUIRE(log->table_count == 1 && log->tables[0].row_count == count);
    for (size_t i = 0; i < count; i++) {
        require_row(&log->tables[0].rows[i], printed[i]);
    }
    for (size_t i = 0; i < PGOREF_TRACE_FOOTERS; i++) {
        const double found = log->tables[0].footers[i];
        REQUIRE(i == 0 && style.two_footers ? found == TRACE_NO_FOOTER
                                            : is_near(found, b->footers[i], 0));
    }
}

static void print(books *b)
{
    static const char *const prefixes[] = {NULL, "", "[default] ",
                                           "01-02 03:04:05.678  100  101 I Ark: [trace] "};
    const uint64_t choices = take_number(&b->calls, 1);
    const pgoref_trace_style style = {prefixes[choices % 4], choices & 4, choices & 8};
    pgoref_buffer out = {0};
    REQUIRE(pgoref_trace_print(b->recorder, choices ? &style : NULL, &out) == PGOREF_OK);
    const pgoref_bytes text = keep(b->t, &out);
    REQUIRE((text.size > 0) == b->is_on);
    if (b->is_on) {
        require_table(b, text, style);
    }
    b->prints++;
}

void fuzz_trace_calls(trial *t)
{
    books b = {
        .t = t, .calls = t->bytes, .recorder = pgoref_trace_new(), .may_add_many = is_rare(t)};
    REQUIRE(b.recorder);
    while (b.calls.size > 0 && b.prints < MOST_PRINTS) {
        REQUIRE(pgoref_trace_is_enabled(b.recorder) == b.is_on);
        switch (take_number(&b.calls, 1) % CALLS) {
        case ENABLE:
            b.is_on = take_number(&b.calls, 1) != 0;
            pgoref_trace_enable(b.recorder, b.is_on);
            break;
        case SET_METHOD:
            set_method(&b);
            break;
        case ADD_TIME:
            add_times(&b, 1);
            break;
        case ADD_TIMES:
            add_times(&b, take_count(&b));
            break;
        case SET_FOOTER:
            set_footer(&b);
            break;
        default:
            print(&b);
        }
    }
    print(&b);
    pgoref_trace_free(b.recorder);
}
