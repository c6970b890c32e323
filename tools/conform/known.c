#include "known.h"

#include "../cli/input.h"

#include <pgoref/support/text.h>

#include <ctype.h>

/* Returns the kind of failure that `word` names, or FAILURES if it names none. */
static uint32_t failure_named(pgoref_bytes word)
{
    uint32_t kind = NO_FAILURE + 1;
    while (kind < FAILURES && !bytes_equal(word, bytes_of(model_word_for(&failure_type, &kind)))) {
        kind++;
    }
    return kind;
}

/* NO_FAILURE stands for any kind. */
static void add_pattern(known_failures *list, pgoref_bytes pattern, uint32_t kind)
{
    const uint32_t number = names_add(&list->patterns, pattern);
    uint32_t *kinds = NAMES_VALUE(&list->patterns, uint32_t, number);
    if (!kinds) {
        return;
    }
    *kinds |= kind == NO_FAILURE ? UINT32_MAX : 1U << kind;
}

int read_known_failures(const char *path, arena *memory, known_failures *list)
{
    list->patterns.borrows = true;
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
        const uint32_t expected = kind.size > 0 ? failure_named(kind) : NO_FAILURE;
        if (expected == FAILURES) {
            return tool_error("%s: \"%.*s\" is no kind of failure; spec/conformance.md lists them",
                              input_name(path), QUOTED(kind));
        }
        if (glob.size > 0) {
            add_pattern(list, arena_copy(memory, glob), expected);
        }
    }
    list->globs.globs = (bytes_list){BUFFER_ITEMS(&list->patterns.list, pgoref_bytes),
                                     names_count(&list->patterns)};
    index_globs(&list->globs, tolower, memory);
    return exit_code(first_failure(memory->status, list->patterns.status));
}

void free_known_failures(known_failures *list)
{
    names_free(&list->patterns);
}

void mark_known_failures(const known_failures *list, case_result *test)
{
    const uint32_t *kinds = BUFFER_ITEMS(&list->patterns.values, uint32_t);
    uint32_t *found = NULL;
    const size_t count = match_globs(&list->globs, (const char *)test->id.data, &found);
    uint32_t expected = 0;
    for (size_t i = 0; i < count; i++) {
        expected |= kinds[found[i]];
    }
    if (expected != 0 && test->failure == NO_FAILURE) {
        test->result = UNEXPECTED_PASS;
    } else if (expected >> test->failure & 1) {
        test->result = KNOWN_FAILURE;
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
