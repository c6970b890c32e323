#include "oracle.h"

#include <pgoref/support/report.h>

#include <ctype.h>
#include <stdio.h>

static pgoref_status read_as_case(pgoref_input input, arena *memory, test_case *test)
{
    void *model = NULL;
    const pgoref_status status = pgoref_read_content(&input, memory, &model);
    test->file = input.bytes;
    test->model = status == PGOREF_OK ? model : NULL;
    return status;
}

static pgoref_status encode_as_case(pgoref_input input, arena *memory, test_case *test)
{
    pgoref_buffer file = {0};
    const pgoref_status status = pgoref_encode(&input, &file);
    test->source = input.bytes.data ? input.bytes : bytes_of("");
    test->file = arena_keep(memory, &file);
    return status;
}

static pgoref_status merge_as_case(pgoref_input input, const pgoref_bytes *files, size_t count,
                                   arena *memory, test_case *test)
{
    test_case *cases = ARENA_NEW(memory, test_case, count);
    const test_case **inputs = ARENA_NEW(memory, const test_case *, count);
    if (!cases || !inputs) {
        return PGOREF_NO_MEMORY;
    }
    for (size_t i = 0; i < count; i++) {
        const pgoref_status status = pgoref_check(
            &(pgoref_input){.bytes = files[i], .format = input.format, .dialect = input.dialect});
        if (status != PGOREF_OK) {
            return status;
        }
        cases[i] = (test_case){.format = input.format, .id = "input", .file = files[i]};
        inputs[i] = &cases[i];
    }
    test->inputs = inputs;
    test->input_count = count;
    pgoref_buffer file = {0};
    const pgoref_status status = merge_case_inputs(test, input, &file);
    test->file = arena_keep(memory, &file);
    return status;
}

pgoref_status derive_case(const test_protocol *protocol, const pgoref_bytes *files, size_t count,
                          arena *memory, test_case *test)
{
    first_error fault = {0};
    const pgoref_input input = {.bytes = files[0],
                                .format = protocol->format,
                                .dialect = protocol->dialect,
                                .reporter = keep_first_error(&fault)};
    *test = (test_case){.format = protocol->format, .id = "shrunk"};
    pgoref_status status = PGOREF_OK;
    if (protocol->mode == TRY_READER) {
        status = read_as_case(input, memory, test);
    } else if (protocol->mode == TRY_ENCODER) {
        status = encode_as_case(input, memory, test);
    } else {
        status = merge_as_case(input, files, count, memory, test);
    }
    pgoref_buffer_free(&fault.line);
    if (status == PGOREF_OK) {
        test->valid_in = 1U << protocol->dialect;
    } else if (status != PGOREF_NO_MEMORY && fault.error.rule) {
        test->invalid_in = 1U << protocol->dialect;
        test->rule = fault.error.rule;
        status = PGOREF_OK;
    }
    return first_failure(memory->status, status);
}

/* A description of wrong output has parts with ": " after each: a place, a path or both. */
static pgoref_bytes path_in(pgoref_bytes detail)
{
    for (size_t part = 0; part < 2; part++) {
        const pgoref_bytes head = {detail.data, bytes_find(detail, bytes_of(": "))};
        if (head.size == detail.size) {
            break;
        }
        if (bytes_index(head, ' ') == head.size) {
            return head;
        }
        detail = bytes_after(detail, head.size + 2);
    }
    return (pgoref_bytes){0};
}

/* The path may come from the command's output, so only plain characters are kept. */
static void set_subject_to_field(behaviour *seen, pgoref_bytes path)
{
    size_t size = 0;
    for (size_t i = 0; i < path.size && size + 1 < sizeof seen->subject; i++) {
        const uint8_t character = path.data[i];
        if (islower(character) || character == '_' || character == '.') {
            seen->subject[size++] = (char)character;
        }
    }
}

pgoref_status observe_behaviour(const test_protocol *protocol, const test_case *test, run *finished,
                                behaviour *seen, pgoref_buffer *detail)
{
    *seen = (behaviour){.rule = test->rule, .code = finished->code};
    const pgoref_status status = judge_trial(protocol, test, finished, &seen->failure, detail);
    if (seen->failure == FAILURE_WRONG_OUTPUT) {
        set_subject_to_field(seen, path_in(buffer_bytes(detail)));
    } else if (seen->failure == FAILURE_REJECTED && !protocol->ignores_output) {
        const pgoref_bytes named = rule_named_by(finished, test->format);
        char id[sizeof seen->subject];
        snprintf(id, sizeof id, "%.*s", QUOTED(named));
        if (pgoref_rule_named(id)) {
            memcpy(seen->subject, id, strlen(id));
        }
    }
    return status;
}
