/* Finds repeated file names. Heapsort needs no memory, and no input makes it quadratic. */
#include "wire.h"

/*@ requires string_at(data, a) && string_at(data, b); assigns \nothing; */
static int compare_strings(const uint8_t *data, uint32_t a, uint32_t b)
{
    /*@ loop invariant string_at(data, a) && string_at(data, b);
        loop assigns a, b; loop variant UINT32_MAX - a; */
    while (data[a] == data[b] && data[a] != 0) {
        a++;
        b++;
    }
    return data[a] - data[b];
}

/*@ requires string_at(data, a) && string_at(data, b); assigns \nothing; */
static bool sorts_before(const uint8_t *data, uint32_t a, uint32_t b)
{
    const int order = compare_strings(data, a, b);
    return order < 0 || (order == 0 && a < b);
}

/* Puts `offset` into the heap of `count`, at `hole` or below it. */
/*@ requires \valid(heap + (0 .. count - 1)) && hole < count;
    requires strings_at(data, heap, count) && string_at(data, offset);
    ensures strings_at(data, heap, count);
    assigns heap[0 .. count - 1]; */
static void sift_down(const uint8_t *data, uint32_t *heap, uint32_t count, uint32_t hole,
                      uint32_t offset)
{
    /*@ loop invariant hole < count && strings_at(data, heap, count);
        loop assigns hole, heap[0 .. count - 1]; loop variant count - hole; */
    while (hole < count / 2) {
        uint32_t child = 2 * hole + 1;
        if (child + 1 < count && sorts_before(data, heap[child], heap[child + 1])) {
            child++;
        }
        if (!sorts_before(data, offset, heap[child])) {
            break;
        }
        heap[hole] = heap[child];
        hole = child;
    }
    heap[hole] = offset;
}

uint32_t pgoref_ap_first_repeat(const uint8_t *data, uint32_t *offsets, uint32_t count)
{
    uint32_t first = UINT32_MAX;
    /*@ loop invariant i <= count / 2 && strings_at(data, offsets, count);
        loop assigns i, offsets[0 .. count - 1]; loop variant i; */
    for (uint32_t i = count / 2; i > 0; i--) {
        sift_down(data, offsets, count, i - 1, offsets[i - 1]);
    }
    /* Equal strings leave the heap one after the other, from the highest offset down. */
    /*@ loop invariant left <= count && strings_at(data, offsets, left);
        loop assigns left, first, offsets[0 .. count - 1]; loop variant left; */
    for (uint32_t left = count; left > 1; left--) {
        const uint32_t top = offsets[0];
        sift_down(data, offsets, left - 1, 0, offsets[left - 1]);
        if (top < first && compare_strings(data, top, offsets[0]) == 0) {
            first = top;
        }
    }
    return first;
}
