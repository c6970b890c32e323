/* Finds repeated file names. Heapsort needs no memory, and no input makes it quadratic.
 *
 * A string is given by its offset in `data`, which is that of its size. */
#include "wire.h"

#ifdef __FRAMAC__
#include "contracts/repeats.acsl"
#endif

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

uint32_t pgoref_ap_first_repeat(const uint8_t *data, uint32_t *heap, uint32_t count)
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
