/* The mutator's entry points for AFL++, which has no header that declares them. */
#include "mutator.h"

#include "support/random.h"

#include <pgoref/support/buffer.h>
#include <pgoref/support/number.h>
#include <stdlib.h>

typedef struct {
    rng random;
    pgoref_buffer result;
} mutator;

PGOREF_BEGIN_PUBLIC
mutator *afl_custom_init(void *afl, unsigned seed);
unsigned afl_custom_fuzz_count(mutator *m, const uint8_t *data, size_t size);
size_t afl_custom_fuzz(mutator *m, const uint8_t *data, size_t size, uint8_t **result,
                       const uint8_t *other, size_t other_size, size_t capacity);
void afl_custom_deinit(mutator *m);
PGOREF_END_PUBLIC

mutator *afl_custom_init(void *afl, unsigned seed)
{
    (void)afl;
    mutator *m = malloc(sizeof *m);
    if (m) {
        *m = (mutator){.random = {seed}};
    }
    return m;
}

/* Returns how many mutations to try each time AFL++ picks this input. An invalid input gets
 * fewer, because most of its mutations are invalid too. */
unsigned afl_custom_fuzz_count(mutator *m, const uint8_t *data, size_t size)
{
    (void)m;
    return pgoref_check(&(pgoref_input){.bytes = {data, size}}) == PGOREF_OK ? 1024 : 128;
}

/* AFL++ mutates bytes in stages of its own. It skips a result of size 0. */
size_t afl_custom_fuzz(mutator *m, const uint8_t *data, size_t size, uint8_t **result,
                       const uint8_t *other, size_t other_size, size_t capacity)
{
    (void)other, (void)other_size;
    const pgoref_bytes given = {data, min_size(size, capacity)};
    *result = buffer_room(&m->result, capacity);
    if (!*result) {
        return 0;
    }
    memcpy(*result, data, given.size);
    size = pgoref_mutate(*result, size, capacity, random_u64(&m->random), NULL);
    return bytes_equal((pgoref_bytes){*result, size}, given) ? 0 : size;
}

void afl_custom_deinit(mutator *m)
{
    pgoref_buffer_free(&m->result);
    free(m);
}
