#include "edges.h"

#include <pgoref/support/number.h>

/* Returns the number of bits that `value` needs. */
static uint32_t width_of(uint64_t value)
{
    return value == 0 ? 0 : 64 - (uint32_t)__builtin_clzll(value);
}

uint64_t edge_number(rng *random, uint64_t most)
{
    /* Where signed and unsigned integers end, and where floats and doubles stop being exact. */
    static const uint32_t widths[] = {7, 8, 15, 16, 24, 31, 32, 53, 63};
    const uint32_t any_power = random_below(random, width_of(most));
    const uint32_t usual_power = RANDOM_ITEM(random, widths);
    const uint64_t step = random_below(random, 3);
    const uint64_t any = (UINT64_C(1) << any_power) - 1 + step;
    const uint64_t usual = (UINT64_C(1) << usual_power) - 1 + step;
    const uint64_t choices[] = {0, most - step / 2, any, usual, usual, usual, usual, usual};
    const uint64_t value = RANDOM_ITEM(random, choices);
    const uint64_t fallback = any < most ? any : most;
    return value <= most ? value : fallback;
}

size_t edge_position(rng *random, size_t count)
{
    const uint32_t choice = random_below(random, 4);
    if (choice == 0 || count == 0) {
        return 0;
    }
    if (choice == 1) {
        return count - 1;
    }
    return random_below(random, (uint32_t)count);
}

/* The nth text replaces the pick with a chance of 1 in n, so all are equally likely. */
static const char *random_text(rng *random, const char *const *texts)
{
    const char *picked = "";
    for (uint32_t i = 0; texts[i]; i++) {
        if (random_below(random, i + 1) == 0) {
            picked = texts[i];
        }
    }
    return picked;
}

/* Returns a power of two from 64 to 65,536, or a neighbour. Returns 0 if none fits. Once long names
 * fill a twentieth of the file, the rest stay near 256, so that they do not crowd out the records.
 */
static size_t long_length(generator *g, size_t longest)
{
    const size_t limit = g->long_name_bytes > g->size / 20 ? 256 : 65536;
    const uint32_t powers = width_of(min_size(longest, limit) / 64);
    const size_t power = (size_t)64 << random_below(&g->random, powers);
    const size_t step = random_below(&g->random, 3);
    if (powers == 0) {
        return 0;
    }
    g->long_name_bytes += 2 * power;
    return power - 1 + step;
}

static pgoref_bytes with_ending(generator *g, const pgoref_buffer *start, const char *ending)
{
    pgoref_buffer name = {.status = start->status};
    put_bytes(&name, buffer_bytes(start));
    put_text(&name, ending);
    return arena_keep(g->memory, &name);
}

name_pair edge_names(generator *g, pgoref_bytes stem, const char *const *odd, size_t longest)
{
    static const char *const endings[][2] = {
        {"", "0"},                 /* a prefix */
        {"1", "2"},                /* the last byte */
        {"q", "Q"},                /* letter case */
        {"", " "},                 /* a trailing space */
        {"\xC3\xA9", "e\xCC\x81"}, /* the normal forms NFC and NFD */
        {"fi", "\xEF\xAC\x81"},    /* the same in NFKC */
        {"Aa", "BB"},              /* the same hash with the factor 31, as in Java */
        {"ab", "bA"},              /* the same hash with the factor 33, as in djb2 */
    };
    const char *const *pair = RANDOM_ITEM(&g->random, endings);
    const uint32_t first = random_below(&g->random, 2);
    pgoref_buffer start = {0};
    put_bytes(&start, stem);
    if (random_chance(&g->random, 40)) {
        put_text(&start, random_text(&g->random, odd));
    }
    if (random_chance(&g->random, 40)) {
        const size_t length = long_length(g, longest);
        put_repeated(&start, 'n', length - min_size(length, start.size + strlen(pair[first])));
    }
    name_pair made;
    made.first = with_ending(g, &start, pair[first]);
    made.second = with_ending(g, &start, pair[1 - first]);
    pgoref_buffer_free(&start);
    return made;
}

void put_marked(generator *g, pgoref_bytes text, pgoref_buffer *out)
{
    const size_t mark = bytes_index(text, '|');
    if (mark < text.size) {
        g->fault = out->size + mark;
    }
    put_bytes(out, bytes_take_until(&text, '|'));
    put_bytes(out, text);
}

const void *pick_way(rng *random, const void *table, size_t count, size_t entry_size, size_t rule)
{
    const void *picked = NULL;
    uint32_t seen = 0;
    for (size_t i = 0; i < count; i++) {
        const void *entry = (const uint8_t *)table + i * entry_size;
        /* As in random_text(). */
        if (*(const size_t *)entry == rule && random_below(random, ++seen) == 0) {
            picked = entry;
        }
    }
    return picked;
}
