/* Comparing each recipe with pgoref's own verdict. The recipe stays the source of truth: a
 * disagreement is an error in one of the two, and no golden file is made from it. */
#include "cases.h"

#include "../report/hints.h"

#include <pgoref/support/report.h>

#include <inttypes.h>
#include <pgoref/merge.h>

static pgoref_status merge_inputs(const test_case *one, pgoref_input input, pgoref_buffer *out)
{
    pgoref_merge *merge = pgoref_merge_new(&input);
    pgoref_status status = merge ? PGOREF_OK : PGOREF_NO_MEMORY;
    input.lenient = true;
    for (size_t i = 0; status == PGOREF_OK && i < one->input_count; i++) {
        input.name = one->inputs[i]->id;
        input.bytes = one->inputs[i]->file;
        status = pgoref_merge_add(merge, &input, 1);
    }
    if (status == PGOREF_OK) {
        status = pgoref_merge_finish(merge, out);
    }
    pgoref_merge_free(merge);
    return status;
}

/* Gives pgoref's verdict. If that is valid, `difference` says where its content is another. */
static pgoref_status run_case(const test_case *one, pgoref_input input, pgoref_buffer *difference)
{
    arena memory = {0};
    pgoref_buffer merged = {0};
    void *model = NULL;
    input.bytes = one->input_count > 0 ? (pgoref_bytes){0} : one->file;
    const pgoref_status status = one->input_count > 0
                                     ? merge_inputs(one, input, &merged)
                                     : pgoref_read_content(&input, &memory, &model);
    if (status == PGOREF_OK && one->input_count > 0) {
        put_text(difference,
                 bytes_equal(buffer_bytes(&merged), one->file) ? "" : "the merge's bytes");
    } else if (status == PGOREF_OK && one->model) {
        json_equal(pgoref_content_type(one->format), model, one->model, difference);
    }
    pgoref_buffer_free(&merged);
    arena_free(&memory);
    return first_failure(difference->status, status);
}

static int compare_fault(const test_case *one, const char *dialect, first_error *fault)
{
    const pgoref_error *found = &fault->error;
    if (!fault->found) {
        return complain("%s: says %s, but in %s pgoref finds no fault", one->source, one->rule->id,
                        dialect);
    }
    const char *line = buffer_string(&fault->line);
    if (found->rule != one->rule) {
        return complain("%s: says %s, but in %s pgoref finds: %s", one->source, one->rule->id,
                        dialect, line);
    }
    if (one->offset != UINT64_MAX && (!found->has_offset || found->offset != one->offset)) {
        return complain("%s: says that the fault is at offset 0x%" PRIx64
                        ", but in %s pgoref finds: %s",
                        one->source, one->offset, dialect, line);
    }
    if (one->line + one->column > 0 && (found->line != one->line || found->column != one->column)) {
        return complain("%s: says that the fault is at %" PRIu64 ":%" PRIu64
                        ", but in %s pgoref finds: %s",
                        one->source, one->line, one->column, dialect, line);
    }
    return EXIT_OK;
}

static int verify_in_dialect(const test_case *one, unsigned dialect)
{
    const char *name = pgoref_format_dialect(one->format, dialect);
    first_error fault = {0};
    pgoref_buffer difference = {0};
    const pgoref_input input = {.name = one->id,
                                .format = one->format,
                                .dialect = dialect,
                                .reporter = keep_first_error_with_hint(&fault)};
    const pgoref_status status = run_case(one, input, &difference);
    int code = EXIT_OK;
    if (status == PGOREF_NO_MEMORY || fault.line.status != PGOREF_OK) {
        code = exit_code(PGOREF_NO_MEMORY);
    } else if (one->invalid_in >> dialect & 1) {
        code = compare_fault(one, name, &fault);
    } else if (status != PGOREF_OK) {
        code = complain("%s: says that it is valid, but in %s pgoref finds: %s", one->source, name,
                        buffer_string(&fault.line));
    } else if (difference.size > 0) {
        code = complain("%s: gives other content than pgoref finds in %s: %s", one->source, name,
                        buffer_string(&difference));
    }
    pgoref_buffer_free(&fault.line);
    pgoref_buffer_free(&difference);
    return code;
}

int verify_cases(const pgoref_buffer *cases)
{
    int worst = EXIT_OK;
    for (size_t i = 0; i < BUFFER_COUNT(cases, test_case *); i++) {
        const test_case *one = BUFFER_ITEMS(cases, test_case *)[i];
        const unsigned dialects = one->valid_in | one->invalid_in;
        int code = EXIT_OK;
        for (unsigned d = 0; code == EXIT_OK && dialects >> d; d++) {
            code = dialects >> d & 1 ? verify_in_dialect(one, d) : EXIT_OK;
        }
        worst = worse(worst, code);
    }
    return worst;
}
