/* Generating cases from seeds. */
#include "cases.h"

#include <pgoref/support/report.h>

#include <ctype.h>
#include <inttypes.h>

const option_spec option_seed = {"seed", "N",
                                 "the same seed gives the same bytes everywhere; 0 by default", 0};

test_case plan_case(const pgoref_request *request, arena *memory)
{
    test_case planned = {.format = request->format,
                         .rule = request->breaks,
                         .offset = UINT64_MAX,
                         .bytecode = request->bytecode};
    pgoref_buffer id = {0};
    put_format(&id, "seed-%" PRIu64, request->seed);
    if (request->breaks) {
        put_char(&id, '-');
        for (const char *c = request->breaks->id; *c; c++) {
            put_char(&id, tolower(*c));
        }
        planned.shows = "A generated file, broken in one way.";
        planned.invalid_in = 1U << request->dialect;
    } else {
        planned.shows = "A generated file.";
        planned.valid_in = planned.writer_in = 1U << request->dialect;
    }
    planned.id = (const char *)arena_keep(memory, &id).data;
    return planned;
}

static void set_fault(test_case *test, const pgoref_error *fault)
{
    test->rule = fault->rule;
    test->offset = pgoref_format_is_text(test->format) ? UINT64_MAX : fault->offset;
    test->line = fault->line;
    test->column = fault->column;
}

pgoref_status generate_case(const pgoref_request *request, arena *memory, test_case *planned)
{
    pgoref_buffer file = {0};
    pgoref_error fault = {0};
    const pgoref_status status =
        pgoref_generate_content(request, memory, &file, &planned->model, &fault);
    if (fault.rule) {
        set_fault(planned, &fault);
    }
    planned->file = arena_keep(memory, &file);
    return first_failure(status, memory->status);
}

static bool has_fault(const test_case *test, const pgoref_error *fault)
{
    test_case found = *test;
    set_fault(&found, fault);
    return found.rule == test->rule && found.offset == test->offset && found.line == test->line &&
           found.column == test->column;
}

/* Adds the dialect to one of the case's sets, or checks the set that the generator put it in. */
static int add_verdict(test_case *test, unsigned dialect, first_error *first)
{
    const unsigned bit = 1U << dialect;
    if (first->found && !test->rule && !(test->valid_in & bit)) {
        set_fault(test, &first->error);
    }
    const bool is_as_stated = first->found && test->rule && has_fault(test, &first->error);
    if ((test->valid_in & bit && first->found) || (test->invalid_in & bit && !is_as_stated)) {
        return tool_error("%s: the generator and the decoder disagree, which is a bug in pgoref; "
                          "the decoder finds: %s",
                          test->id, first->found ? buffer_string(&first->line) : "no fault");
    }
    if (!first->found) {
        test->valid_in |= bit;
    } else if (is_as_stated) {
        test->invalid_in |= bit;
    } else {
        test->other_fault_in |= bit;
    }
    return EXIT_OK;
}

int add_dialects(test_case *test)
{
    int code = EXIT_OK;
    for (unsigned d = 0; code == EXIT_OK && pgoref_format_dialect(test->format, d); d++) {
        first_error first = {0};
        const pgoref_input input = {.name = test->id,
                                    .bytes = test->file,
                                    .format = test->format,
                                    .dialect = d,
                                    .bytecode = test->bytecode,
                                    .reporter = keep_first_error(&first)};
        const pgoref_status status = pgoref_check(&input);
        if (status == PGOREF_NO_MEMORY || first.line.status != PGOREF_OK) {
            code = exit_code(PGOREF_NO_MEMORY);
        } else {
            code = add_verdict(test, d, &first);
        }
        pgoref_buffer_free(&first.line);
    }
    return code;
}
