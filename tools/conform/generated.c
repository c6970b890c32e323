/* Cases from seeds. */
#include "cases.h"

#include <ctype.h>
#include <inttypes.h>

const option_spec option_seed = {"seed", "N",
                                 "the same seed gives the same bytes everywhere; 0 by default", 0};

test_case plan_case(const pgoref_request *request, arena *memory)
{
    pgoref_buffer id = {0};
    put_format(&id, "seed-%" PRIu64 "%s", request->seed, request->breaks ? "-" : "");
    for (const char *c = request->breaks ? request->breaks->id : ""; *c; c++) {
        put_char(&id, tolower(*c));
    }
    const unsigned dialect = 1U << request->dialect;
    return (test_case){.format = request->format,
                       .id = (const char *)arena_keep(memory, &id).data,
                       .shows = request->breaks ? "A generated file, broken in one way."
                                                : "A generated file.",
                       .valid_in = request->breaks ? 0 : dialect,
                       .invalid_in = request->breaks ? dialect : 0,
                       .rule = request->breaks,
                       .offset = UINT64_MAX};
}

pgoref_status generate_case(const pgoref_request *request, arena *memory, test_case *planned)
{
    pgoref_buffer file = {0};
    const pgoref_status status = pgoref_generate_content(request, memory, &file, &planned->model);
    planned->file = arena_keep(memory, &file);
    return first_failure(status, memory->status);
}
