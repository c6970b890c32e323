/* Seeded numbers (SplitMix64), the same on every platform. C leaves open the order in which
 * arguments, operands and initialisers are evaluated, so draw once per statement. */
#ifndef SUPPORT_RANDOM_H
#define SUPPORT_RANDOM_H

#include <pgoref/bytes.h>

typedef struct rng {
    uint64_t state; /* the seed, at first */
} rng;

static inline uint64_t random_u64(rng *random)
{
    uint64_t z = random->state += 0x9E3779B97F4A7C15U;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9U;
    z = (z ^ z >> 27) * 0x94D049BB133111EBU;
    return z ^ z >> 31;
}

/* Returns a number from 0 to `bound` - 1, or 0 if `bound` is 0. */
static inline uint32_t random_below(rng *random, uint32_t bound)
{
    return (uint32_t)((random_u64(random) >> 32) * bound >> 32);
}

static inline bool random_chance(rng *random, uint32_t percent)
{
    return random_below(random, 100) < percent;
}

/* Returns a number below 2^`bits`, where `bits` is 1 to 64. As with real counters, all orders of
 * magnitude are about equally likely. */
static inline uint64_t random_count(rng *random, uint32_t bits)
{
    const uint32_t shift = 63 - random_below(random, bits);
    return random_u64(random) >> shift;
}

#define RANDOM_ITEM(random, array)                                                                 \
    ((array)[random_below(random, sizeof(array) / sizeof((array)[0]))])

#endif
