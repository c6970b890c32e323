/* The index of patterns by their literals. */
#include "helpers.h"

#include <pgoref/support/literals.h>

enum { PATTERNS = 60, LONGEST_TEXT = 12 };

/* `out` has room for LONGEST_TEXT bytes. The text starts with a letter. */
static pgoref_bytes random_text(rng *random, const char *characters, uint8_t *out)
{
    const size_t size = 1 + random_below(random, LONGEST_TEXT);
    for (size_t i = 0; i < size; i++) {
        out[i] =
            (uint8_t)characters[random_below(random, i == 0 ? 2 : (uint32_t)strlen(characters))];
    }
    return (pgoref_bytes){out, size};
}

static bool has_literals(pgoref_bytes text, pgoref_bytes pattern)
{
    while (pattern.size > 0) {
        const pgoref_bytes literal = bytes_take_until(&pattern, '*');
        if (literal.size > 0 && bytes_find(text, literal) == text.size) {
            return false;
        }
    }
    return true;
}

Test(literals, the_index_finds_what_trying_each_pattern_does)
{
    rng random = {1};
    uint8_t room[PATTERNS + 1][LONGEST_TEXT];
    pgoref_bytes patterns[PATTERNS];
    literal_index *index = literals_new(PATTERNS, sizeof room, &test_memory);
    for (uint32_t i = 0; i < PATTERNS; i++) {
        patterns[i] = random_text(&random, "ab*", room[i]);
        literals_add(index, i, &patterns[i], 1, "*");
    }
    literals_finish(index);
    for (uint32_t round = 0; round < 10 * PATTERNS; round++) {
        const pgoref_bytes text = random_text(&random, "ababc", room[PATTERNS]);
        const pgoref_bytes pieces[] = {{text.data, text.size / 2},
                                       bytes_after(text, text.size / 2)};
        uint32_t *found = NULL;
        unsigned times_found[PATTERNS] = {0};
        for (size_t i = literals_find(index, pieces, 2, &found); i > 0; i--) {
            times_found[found[i - 1]]++;
        }
        const uint32_t removed = round / 10;
        for (uint32_t i = 0; i < PATTERNS; i++) {
            insist(times_found[i] == (i >= removed && has_literals(text, patterns[i])),
                   "%.*s in %.*s", QUOTED(patterns[i]), QUOTED(text));
        }
        if (round % 10 == 9) {
            literals_remove(index, removed);
        }
    }
}
