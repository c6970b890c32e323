#include "known.h"

#include "../cli/input.h"

#include <pgoref/support/text.h>

#include <fnmatch.h>

/* FAILURES if the word names none. */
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
    for (pgoref_bytes line; code == EXIT_OK && next_list_item(&text, &line);) {
        const pgoref_bytes entry = trim_end(bytes_take_until(&line, '#'));
        pgoref_bytes glob = {entry.data, 0};
        while (glob.size < entry.size && !is_blank(entry.data[glob.size])) {
            glob.size++;
        }
        const pgoref_bytes kind = trim_start(bytes_after(entry, glob.size));
        const known_failure known = {(const char *)arena_copy(memory, glob).data,
                                     kind.size > 0 ? failure_named(kind) : NO_FAILURE};
        if (known.kind == FAILURES) {
            return complain("%s: \"%.*s\" is no kind of failure; spec/conformance.md lists them",
                            input_name(path), QUOTED(kind));
        }
        if (glob.size > 0) {
            buffer_append(list, &known, sizeof known);
        }
    }
    return code == EXIT_OK ? exit_code(first_failure(memory->status, list->status)) : code;
}

void mark_known_failures(const pgoref_buffer *list, case_result *one)
{
    for (size_t i = 0; i < BUFFER_COUNT(list, known_failure); i++) {
        const known_failure *known = &BUFFER_ITEMS(list, known_failure)[i];
        if (fnmatch(known->glob, (const char *)one->id.data, 0) != 0) {
            continue;
        }
        if (one->failure == NO_FAILURE) {
            one->result = UNEXPECTED_PASS;
        } else if (known->kind == NO_FAILURE || known->kind == one->failure) {
            one->result = KNOWN_FAILURE;
        }
    }
}

void put_known_failures(pgoref_buffer *out, const results *all)
{
    for (const case_result *one = all->cases; one < all->cases + all->case_count; one++) {
        if (one->failure != NO_FAILURE) {
            put_format(out, "%s %s  # %s\n", one->id.data,
                       model_word_for(&failure_type, &one->failure),
                       one->rule.size > 0 ? (const char *)one->rule.data : "valid");
        }
    }
}
