/* Fuzzes the generators. The input is a request, as numbers. Its file must be valid and hold the
 * stated content, or break the chosen rule at the stated place. */
#include "harness.h"

#include <pgoref/support/number.h>

enum { LARGEST_SIZE = 12 << 10 };

static size_t format_count(void)
{
    size_t count = 1;
    while (pgoref_format_at(count)) {
        count++;
    }
    return count;
}

static pgoref_request read_request(trial *t)
{
    pgoref_bytes rest = t->bytes;
    pgoref_request request = {.format = pgoref_format_at(take_number(&rest, 1) % format_count())};
    request.dialect = (unsigned)take_number(&rest, 1);
    request.breaks = pgoref_format_any_rule(request.format, take_number(&rest, 1));
    request.size = take_number(&rest, 2) % LARGEST_SIZE;
    request.seed = take_number(&rest, 8);
    for (size_t i = 0; i < PGOREF_KNOBS && rest.size > 0; i++) {
        request.knobs[i].is_set = take_number(&rest, 1) % 2;
        request.knobs[i].value = (uint32_t)take_number(&rest, 2);
    }
    request.reporter = watched(t, (pgoref_bytes){0}, NULL).reporter;
    return request;
}

typedef struct {
    const pgoref_error *aimed_at;
    size_t count;
} fault_check;

static void check_fault(void *context, const pgoref_error *error)
{
    fault_check *faults = context;
    const pgoref_error *aim = faults->aimed_at;
    if (!error->is_note) {
        REQUIRE(error->rule == aim->rule && error->offset == aim->offset);
        REQUIRE(error->line == aim->line && error->column == aim->column);
        faults->count++;
    }
}

/* The ART parser goes on after a fault, so there a second one would show. */
static void require_only_fault(pgoref_input input, const pgoref_error *aimed_at)
{
    fault_check faults = {aimed_at, 0};
    input.reporter = (pgoref_reporter){check_fault, &faults};
    REQUIRE(pgoref_check(&input) == PGOREF_INVALID && faults.count == 1);
}

/* A wrong checksum behind the fault would let a reader that lacks the rule refuse the file too. */
static void require_right_checksums(trial *t, const pgoref_input *input, const pgoref_rule *rule)
{
    pgoref_buffer resealed = {0};
    REQUIRE(succeeds(t, pgoref_patch(input, NULL, 0, true, &resealed)));
    REQUIRE(bytes_equal(keep(t, &resealed), input->bytes) !=
            (strstr(rule->id, "CHECKSUM") != NULL));
}

void fuzz_generate(trial *t)
{
    const pgoref_request request = read_request(t);
    const bool is_huge = request.breaks && strstr(request.breaks->id, "-CAP");
    if (is_huge && !is_rare(t)) {
        return;
    }
    pgoref_buffer out = {0};
    const void *content = NULL;
    pgoref_error fault = {0};
    const pgoref_status status =
        pgoref_generate_content(&request, &t->memory, &out, &content, &fault);
    pgoref_input input = watched(t, keep(t, &out), request.format);
    input.dialect = request.dialect;
    REQUIRE(status != PGOREF_INVALID); /* the writer refused what the generator made */
    if (!succeeds(t, status)) {
        return;
    }
    REQUIRE(succeeds(t, pgoref_generate(&request, &out, NULL)));
    REQUIRE(bytes_equal(keep(t, &out), input.bytes));
    if (request.breaks) {
        REQUIRE(fault.rule == request.breaks);
        require_only_fault(input, &fault);
        require_right_checksums(t, &input, request.breaks);
        return;
    }
    require_content(t, &input, input.bytes, content);
    const size_t size = input.bytes.size;
    const size_t miss = max_size(size, request.size) - min_size(size, request.size);
    REQUIRE(request.size == 0 || miss * 20 <= request.size);
}
