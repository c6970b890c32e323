/* Comparing each recipe with pgoref's own verdict. The recipe stays the source of truth: a
 * disagreement is an error in one of the two, and no golden file is made from it. */
#include "cases.h"

#include "../report/hints.h"

#include <pgoref/merge.h>
#include <pgoref/support/report.h>

#include <inttypes.h>

pgoref_status merge_case_inputs(const test_case *test, pgoref_input input, pgoref_buffer *out)
{
    pgoref_merge *merge = pgoref_merge_new(&input);
    pgoref_status status = merge ? PGOREF_OK : PGOREF_NO_MEMORY;
    input.lenient = true;
    for (size_t i = 0; status == PGOREF_OK && i < test->input_count; i++) {
        input.name = test->inputs[i]->id;
        input.bytes = test->inputs[i]->file;
        status = pgoref_merge_add(merge, &input, 1);
    }
    if (status == PGOREF_OK) {
        status = pgoref_merge_finish(merge, out);
    }
    pgoref_merge_free(merge);
    return status;
}

static pgoref_status run_merge_case(const test_case *test, pgoref_input input,
                                    pgoref_buffer *difference)
{
    pgoref_buffer merged = {0};
    const pgoref_status status = merge_case_inputs(test, input, &merged);
    if (status == PGOREF_OK && !bytes_equal(buffer_bytes(&merged), test->file)) {
        put_text(difference, "the merge's bytes");
    }
    pgoref_buffer_free(&merged);
    return first_failure(difference->status, status);
}

/* Returns pgoref's verdict. For a valid file, `difference` says where the content is not as
 * expected. */
static pgoref_status run_case(const test_case *test, pgoref_input input, pgoref_buffer *difference)
{
    if (test->input_count > 0) {
        return run_merge_case(test, input, difference);
    }
    arena memory = {0};
    void *model = NULL;
    input.bytes = test->file;
    const pgoref_status status = pgoref_read_content(&input, &memory, &model);
    if (status == PGOREF_OK && test->model) {
        json_equal(pgoref_content_type(test->format), model, test->model, difference);
    }
    arena_free(&memory);
    return first_failure(difference->status, status);
}

/* As run_case(), but pgoref is the writer. */
static pgoref_status run_writer_case(const test_case *test, pgoref_input input,
                                     pgoref_buffer *difference)
{
    pgoref_buffer file = {0};
    input.bytes = test->source;
    const pgoref_status status = test->source.data
                                     ? pgoref_encode(&input, &file)
                                     : pgoref_write_content(&input, test->model, &file);
    if (status == PGOREF_OK && !bytes_equal(buffer_bytes(&file), test->file)) {
        put_text(difference, "the written bytes");
    }
    pgoref_buffer_free(&file);
    return first_failure(difference->status, status);
}

static int compare_fault(const test_case *test, const char *dialect, first_error *fault)
{
    const pgoref_error *found = &fault->error;
    if (!fault->found) {
        return tool_error("%s: says %s, but in %s pgoref finds no fault", test->recipe,
                          test->rule->id, dialect);
    }
    const char *line = buffer_string(&fault->line);
    if (found->rule != test->rule) {
        return tool_error("%s: says %s, but in %s pgoref finds: %s", test->recipe, test->rule->id,
                          dialect, line);
    }
    if (test->offset != UINT64_MAX && (!found->has_offset || found->offset != test->offset)) {
        return tool_error("%s: says that the fault is at offset 0x%" PRIx64
                          ", but in %s pgoref finds: %s",
                          test->recipe, test->offset, dialect, line);
    }
    if (test->line + test->column > 0 &&
        (found->line != test->line || found->column != test->column)) {
        return tool_error("%s: says that the fault is at %" PRIu64 ":%" PRIu64
                          ", but in %s pgoref finds: %s",
                          test->recipe, test->line, test->column, dialect, line);
    }
    return EXIT_OK;
}

typedef pgoref_status case_runner(const test_case *test, pgoref_input input,
                                  pgoref_buffer *difference);

static int verify_with(case_runner *run, const test_case *test, unsigned dialect)
{
    const char *name = pgoref_format_dialect(test->format, dialect);
    first_error fault = {0};
    pgoref_buffer difference = {0};
    const pgoref_input input = {.name = test->id,
                                .format = test->format,
                                .dialect = dialect,
                                .reporter = keep_first_error_with_hint(&fault)};
    const pgoref_status status = run(test, input, &difference);
    int code = EXIT_OK;
    if (status == PGOREF_NO_MEMORY || fault.line.status != PGOREF_OK) {
        code = exit_code(PGOREF_NO_MEMORY);
    } else if (test->invalid_in >> dialect & 1) {
        code = compare_fault(test, name, &fault);
    } else if (status != PGOREF_OK) {
        code = tool_error("%s: says that it is valid, but in %s pgoref finds: %s", test->recipe,
                          name, buffer_string(&fault.line));
    } else if (difference.size > 0) {
        code = tool_error("%s: gives other content than pgoref finds in %s: %s", test->recipe, name,
                          buffer_string(&difference));
    }
    pgoref_buffer_free(&fault.line);
    pgoref_buffer_free(&difference);
    return code;
}

static int verify_in_dialect(const test_case *test, unsigned dialect)
{
    if (!test->source.data && verify_with(run_case, test, dialect) != EXIT_OK) {
        return EXIT_ERROR;
    }
    if (!(test->writer_in >> dialect & 1)) {
        return EXIT_OK;
    }
    test_case without_place = *test; /* a writer has no file in which to place a fault */
    without_place.offset = UINT64_MAX;
    without_place.line = without_place.column = 0;
    return verify_with(run_writer_case, &without_place, dialect);
}

int verify_cases(const pgoref_buffer *cases)
{
    int worst = EXIT_OK;
    for (size_t i = 0; i < BUFFER_COUNT(cases, test_case *); i++) {
        const test_case *test = BUFFER_ITEMS(cases, test_case *)[i];
        const unsigned dialects = test->valid_in | test->invalid_in;
        int code = EXIT_OK;
        for (unsigned d = 0; code == EXIT_OK && dialects >> d; d++) {
            if (dialects >> d & 1) {
                code = verify_in_dialect(test, d);
            }
        }
        worst = worse_code(worst, code);
    }
    return worst;
}
