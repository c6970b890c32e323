/* What the formats share, where no format's own tests reach all of it. */
#include "helpers.h"

#include <pgoref/support/names.h>

Test(support, names_are_sorted_bytewise)
{
    static const uint8_t letters[] = {0, 1, 'a', 0xFF};
    rng random = {1};
    for (uint32_t round = 0; round < 40; round++) {
        names set = {0};
        for (uint32_t left = round * round * 2; left > 0; left--) {
            uint8_t name[64] = {0};
            const size_t size = round + random_below(&random, 12);
            for (size_t i = round; i < size; i++) {
                name[i] = RANDOM_ITEM(&random, letters);
            }
            names_add(&set, (pgoref_bytes){name, size});
        }
        const uint32_t *order = names_sorted(&set, &test_memory);
        for (uint32_t i = 1; i < names_count(&set); i++) {
            insist(bytes_compare(names_at(&set, order[i - 1]), names_at(&set, order[i])) < 0,
                   "round %u", round);
        }
        names_free(&set);
    }
}
