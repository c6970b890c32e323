/* Where AArch64 code enters a function after its start. Hand-written functions share code so, and
 * BOLT starts a block there. This reads the whole program, so it does without Capstone. */
#include "listing.h"
#include "search.h"

enum { WORD = 4, ADR = 0x10000000 };

/* The instructions that have a distance in words, from bit `shift` on. */
static const struct {
    uint32_t mask, pattern;
    unsigned shift, bits;
} relative_forms[] = {
    {0x7C000000, 0x14000000, 0, 26}, /* b, bl */
    {0xFF000000, 0x54000000, 5, 19}, /* b.cond */
    {0x7E000000, 0x34000000, 5, 19}, /* cbz, cbnz */
    {0x7E000000, 0x36000000, 5, 14}, /* tbz, tbnz */
    {0xFF000000, ADR, 5, 19},
};

/* Returns 0 for any other instruction. */
static uint64_t distance_in(uint32_t word)
{
    for (size_t i = 0; i < COUNT_OF(relative_forms); i++) {
        if ((word & relative_forms[i].mask) == relative_forms[i].pattern) {
            const uint64_t sign = (uint64_t)1 << (relative_forms[i].bits - 1);
            const uint64_t field = word >> relative_forms[i].shift & (2 * sign - 1);
            return ((field ^ sign) - sign) * WORD;
        }
    }
    return 0;
}

static void add_targets(listings *all, const binary_function *function)
{
    const pgoref_buffer *functions = &all->program->functions;
    for (size_t at = 0; at + WORD <= function->code.size; at += WORD) {
        const uint32_t word = (uint32_t)load_little_endian(function->code.data + at, WORD);
        const uint64_t target = function->address + at + distance_in(word);
        const bool is_within = target - function->address < function->code.size;
        /* A listing has the targets of a function's own branches, but not those of `adr`. */
        const bool is_listed_label = is_within && word >> 24 != ADR >> 24;
        if (!is_listed_label && !item_at(functions, sizeof *function, target)) {
            put_bytes(&all->entered, BYTES_OF_VALUE(target));
        }
    }
}

bool is_entered(listings *all, uint64_t first, uint64_t last)
{
    pgoref_buffer *entered = &all->entered;
    if (!all->has_entered) {
        all->has_entered = true;
        put_bytes(entered, buffer_bytes(&all->program->entries));
        for (uint32_t i = 0; i < function_count(all->program); i++) {
            add_targets(all, function_at(all->program, i));
        }
        buffer_sort(entered, sizeof(uint64_t), compare_addresses);
        all->memory.status = first_failure(all->memory.status, entered->status);
    }
    const uint64_t *nearest = item_up_to(entered, sizeof *nearest, last);
    return nearest && *nearest >= first;
}
