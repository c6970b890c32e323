/* Finds repeated file names. A hash rules out most names, and the rest are sorted. Heapsort needs
 * no memory, and no input makes it quadratic, so names made to collide cost O(n log n).
 *
 * A string is given by its offset in `data`, which is that of its size. */
#include "wire.h"

#ifdef __FRAMAC__
#include "contracts/repeats.acsl"
#endif

/* ---- Sorting ---- */

static int compare_strings(const uint8_t *data, uint32_t a, uint32_t b)
{
    const uint8_t *text_a = data + a + 4;
    const uint8_t *text_b = data + b + 4;
    size_t i = 0;
    /*@ COMPARE_LOOP; */
    while (text_a[i] == text_b[i] && text_a[i] != 0) {
        i++;
    }
    return text_a[i] - text_b[i];
}

static bool sorts_before(const uint8_t *data, uint32_t a, uint32_t b)
{
    const int order = compare_strings(data, a, b);
    return order < 0 || (order == 0 && a < b);
}

static void swap(uint32_t *heap, uint32_t a, uint32_t b)
{
    const uint32_t moved = heap[a];
    heap[a] = heap[b];
    heap[b] = moved;
}

/* Moves the string at `node` down, until no child of it sorts after it. */
static void sift_down(const uint8_t *data, uint32_t *heap, uint32_t count, uint32_t node)
{
    /*@ SIFT_LOOP; */
    while (node < count / 2) {
        uint32_t child = 2 * node + 1;
        if (child + 1 < count && sorts_before(data, heap[child], heap[child + 1])) {
            child++;
        }
        if (!sorts_before(data, heap[node], heap[child])) {
            break;
        }
        swap(heap, node, child);
        node = child;
    }
}

static uint32_t pop(const uint8_t *data, uint32_t *heap, uint32_t count)
{
    const uint32_t top = heap[0];
    /*@ ghost prove_root_is_last(heap, count); */
    heap[0] = heap[count - 1];
    sift_down(data, heap, count - 1, 0);
    /*@ ghost prove_root_is_last(heap, count - 1); */
    return top;
}

static uint32_t sort_for_repeat(const uint8_t *data, uint32_t *heap, uint32_t count)
{
    /*@ HEAP_LOOP; */
    for (uint32_t i = count / 2; i > 0; i--) {
        sift_down(data, heap, count, i - 1);
    }
    /* Equal strings leave the heap one after the other, from the highest offset down. */
    uint32_t first = UINT32_MAX;
    /*@ POP_LOOP; */
    for (uint32_t left = count; left > 1; left--) {
        const uint32_t top = pop(data, heap, left);
        if (top < first && compare_strings(data, top, heap[0]) == 0) {
            first = top;
        }
    }
    return first;
}

/* ---- Hashing ---- */

/* With so many, about one string in 16 shares its bucket by chance. */
enum { BUCKETS_PER_STRING = 16 };

/* Takes four bytes at a time, from the end. The last four may reach into the size. */
static uint32_t bucket_of(const uint8_t *data, uint32_t string, uint32_t buckets)
{
    uint64_t hash = 0;
    /*@ HASH_LOOP; */
    for (int64_t at = load_u32(data + string); at > 0; at -= 4) {
        hash = (hash + load_u32(data + string + at)) * 0x61C88647 / 0x10000 % 0x100000000;
    }
    return (uint32_t)hash % buckets;
}

static void count_buckets(const uint8_t *data, const uint32_t *strings, uint32_t count,
                          uint32_t *sizes, uint32_t buckets)
{
    /*@ CLEAR_LOOP; */
    for (uint32_t i = 0; i < buckets; i++) {
        sizes[i] = 0;
    }
    /*@ ghost prove_buckets_equal(buckets); */
    /*@ COUNT_LOOP; */
    for (uint32_t i = 0; i < count; i++) {
        sizes[bucket_of(data, strings[i], buckets)]++;
    }
}

/* Moves the strings that share a bucket to the front, and returns their number. */
static uint32_t gather_suspects(const uint8_t *data, uint32_t *strings, uint32_t count,
                                uint32_t buckets)
{
    uint32_t *sizes = strings + count;
    count_buckets(data, strings, count, sizes, buckets);
    uint32_t suspects = 0;
    /*@ GATHER_LOOP; */
    for (uint32_t i = 0; i < count; i++) {
        if (sizes[bucket_of(data, strings[i], buckets)] > 1) {
            swap(strings, suspects, i);
            suspects++;
        }
    }
    return suspects;
}

uint32_t pgoref_ap_first_repeat(const uint8_t *data, uint32_t *strings, uint32_t count,
                                uint32_t spare)
{
    const uint32_t buckets =
        count < spare / BUCKETS_PER_STRING ? count * BUCKETS_PER_STRING : spare;
    const uint32_t suspects = buckets > 0 ? gather_suspects(data, strings, count, buckets) : count;
    return sort_for_repeat(data, strings, suspects);
}
