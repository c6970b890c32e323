/* Fuzzes `patch` and `explain`. The input is a file of any format, then one edit on each line. */
#include "harness.h"

enum { MOST_EDITS = 8 };

void fuzz_patch(trial *t)
{
    pgoref_bytes rest = t->bytes;
    pgoref_input input = watched(t, next_file(t, &rest), NULL);
    const char *edits[MOST_EDITS];
    size_t count = 0;
    while (rest.size > 0 && count < MOST_EDITS) {
        edits[count++] = take_line(t, &rest);
    }
    const bool is_valid = explains(t, &input);
    const bool reseals = random_chance(&t->random, 75);

    pgoref_buffer out = {0};
    const bool is_patched = succeeds(t, pgoref_patch(&input, edits, count, reseals, &out));
    const pgoref_input result = watched(t, keep(t, &out), NULL);
    if (!is_patched) {
        REQUIRE(result.bytes.size == 0);
    } else if (count == 0 && (is_valid || !reseals)) {
        REQUIRE(bytes_equal(result.bytes, input.bytes));
    } else {
        explains(t, &result);
    }
}
