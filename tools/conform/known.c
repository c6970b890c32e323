#include "known.h"

#include "../cli/input.h"

#include <pgoref/support/text.h>

#include <fnmatch.h>

/* Returns the kind of failure that `word` names, or FAILURES if it names none. */
static uint32_t failure_named(pgoref_bytes word)
{
    uint32_t kind = NO_FAILURE + 1;
    while (kind < FAILURES && !bytes_equal(word, bytes_of(model_word_for(&failure_type, &kind)))) {
        kind++;
    }
    return kind;
}

int read_known_failures(const char *path, arena *memory, pgoref_buffer *list)
{
    pgoref_bytes text;
    const int code = read_list(path, memory, &text);
    if (code != EXIT_OK) {
        return code;
    }
    for (pgoref_bytes line; next_list_item(&text, &line);) {
        const pgoref_bytes entry = trim_end(bytes_take_until(&line, '#'));
        pgoref_bytes glob = {entry.data, 0};
        while (glob.size < entry.size && !is_blank(entry.data[glob.size])) {
            glob.size++;
        }
        const pgoref_bytes kind = trim_start(bytes_after(entry, glob.size));
        const known_failure known = {(const char *)arena_copy(memory, glob).data,
                                     kind.size > 0 ? failure_named(kind) : NO_FAILURE};
        if (known.kind == FAILURES) {
            return tool_error("%s: \"%.*s\" is no kind of failure; spec/conformance.md lists them",
                              input_name(path), QUOTED(kind));
        }
        if (glob.size > 0) {
            buffer_append(list, &known, sizeof known);
        }
    }
    return exit_code(first_failure(memory->status, list->status));
}

void mark_known_failures(const pgoref_buffer *list, case_result *test)
{
    for (size_t i = 0; i < BUFFER_COUNT(list, known_failure); i++) {
        const known_failure *known = &BUFFER_ITEMS(list, known_failure)[i];
        if (fnmatch(known->glob, (const char *)test->id.data, 0) != 0) {
            continue;
        }
        if (test->failure == NO_FAILURE) {
            test->result = UNEXPECTED_PASS;
        } else if (known->kind == NO_FAILURE || known->kind == test->failure) {
            test->result = KNOWN_FAILURE;
        }
    }
}

void put_known_failures(pgoref_buffer *out, const results *all)
{
    for (const case_result *test = all->cases; test < all->cases + all->case_count; test++) {
        if (test->failure != NO_FAILURE) {
            put_format(out, "%s %s  # %s\n", test->id.data,
                       model_word_for(&failure_type, &test->failure),
                       test->rule.size > 0 ? (const char *)test->rule.data : "valid");
        }
    }
}
