/* Generating cases from seeds. */
#include "cases.h"

#include <ctype.h>
#include <inttypes.h>

const option_spec option_seed = {"seed", "N",
                                 "the same seed gives the same bytes everywhere; 0 by default", 0};

test_case plan_case(const pgoref_request *request, arena *memory)
{
    test_case planned = {.format = request->format, .rule = request->breaks, .offset = UINT64_MAX};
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

pgoref_status generate_case(const pgoref_request *request, arena *memory, test_case *planned)
{
    pgoref_buffer file = {0};
    const pgoref_status status = pgoref_generate_content(request, memory, &file, &planned->model);
    planned->file = arena_keep(memory, &file);
    return first_failure(status, memory->status);
}
