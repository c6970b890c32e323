/* What the formats share, where no format's own tests reach all of it. */
#include "helpers.h"

#include "support/sort.h"

#include <pgoref/support/names.h>
#include <pgoref/support/number.h>

#include <inttypes.h>
#include <stdio.h>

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

Test(support, equal_and_long_texts_are_sorted_and_keep_their_order)
{
    enum { COUNT = 100, LONGEST = 1200 };
    static uint8_t bytes[COUNT][LONGEST];
    rng random = {2};
    sorter s = {0};
    for (uint32_t size = 0; size < LONGEST; size += 1 + size / 16) {
        pgoref_bytes texts[COUNT];
        memset(bytes, 0, sizeof bytes);
        for (size_t i = 0; i < COUNT; i++) {
            texts[i] = (pgoref_bytes){bytes[i], size + random_below(&random, 2)};
            bytes[i][size * random_below(&random, 4) / 3] = (uint8_t)random_below(&random, 3);
        }
        uint32_t order[COUNT];
        cr_assert_eq(sort_texts(&s, texts, COUNT, order), PGOREF_OK);
        for (size_t i = 1; i < COUNT; i++) {
            const int sign = bytes_compare(texts[order[i - 1]], texts[order[i]]);
            insist(sign < 0 || (sign == 0 && order[i - 1] < order[i]), "size %u", size);
        }
    }
    sorter_free(&s);
}

Test(support, a_truncated_set_finds_just_its_first_names)
{
    for (uint32_t count = 1; count < 400; count += 3) {
        names set = {0};
        for (uint32_t i = 0; i < count; i++) {
            *NAMES_VALUE(&set, uint32_t, names_add(&set, BYTES_OF_VALUE(i))) = 1;
        }
        const uint32_t kept = count / 3;
        names_truncate(&set, kept, sizeof(uint32_t));
        for (uint32_t i = 0; i < count; i++) {
            insist(names_find(&set, BYTES_OF_VALUE(i)) == (i < kept ? i : NO_NAME), "%u of %u", i,
                   count);
        }
        cr_assert_eq(names_add(&set, BYTES_OF_VALUE(count)), kept);
        cr_assert_eq(*NAMES_VALUE(&set, uint32_t, kept), 0);
        names_free(&set);
    }
}

static void expect_decimal(uint64_t value)
{
    char expected[DECIMAL_DIGITS + 1];
    char found[DECIMAL_DIGITS + 1] = {0};
    const size_t size = (size_t)snprintf(expected, sizeof expected, "%" PRIu64, value);
    insist(format_decimal((uint8_t *)found, value) == size && strcmp(found, expected) == 0, "%s",
           expected);
}

Test(support, numbers_are_written_as_by_printf_around_each_power_of_two_and_ten)
{
    uint64_t ten = 1;
    for (unsigned i = 0; i < 64; i++, ten *= 10) {
        expect_decimal(UINT64_C(1) << i);
        expect_decimal(UINT64_MAX >> i);
        expect_decimal(ten);
        expect_decimal(ten - 1);
    }
}
