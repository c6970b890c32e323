/* A radix sort for a set of names. Names share long prefixes and are scattered in memory, so
 * qsort() mostly waits for memory: with it, merging large text profiles takes about 20% longer. */
#include <pgoref/support/names.h>

#include <endian.h>
#include <pgoref/support/number.h>

enum { CHUNK = 7, BUCKETS = 256, FEW = 24, AHEAD = 8, FAR_AHEAD = 16 };

typedef struct {
    uint64_t chunk; /* the name's next CHUNK bytes, big-endian; the lowest byte counts them */
    uint32_t number;
} item;

/* Items that agree in the `depth` bytes before their chunks, and are not yet in order. */
typedef struct {
    item *items;
    size_t count, depth;
} range;

static void load_chunks(const names *set, range r)
{
    for (size_t i = 0; i < r.count; i++) {
        if (i + FAR_AHEAD < r.count) {
            __builtin_prefetch(BUFFER_ITEMS(&set->list, pgoref_bytes) +
                               r.items[i + FAR_AHEAD].number);
            __builtin_prefetch(bytes_after(names_at(set, r.items[i + AHEAD].number), r.depth).data);
        }
        const pgoref_bytes rest = bytes_after(names_at(set, r.items[i].number), r.depth);
        uint64_t chunk = 0;
        if (rest.size > CHUNK) {
            memcpy(&chunk, rest.data, sizeof chunk);
        } else if (rest.size > 0) {
            memcpy(&chunk, rest.data, rest.size);
        }
        r.items[i].chunk = (be64toh(chunk) & ~UINT64_C(0xFF)) | min_size(rest.size, CHUNK);
    }
}

/* Queues items whose chunks are all equal, to be sorted by their next chunks. No two names are
 * equal, so each of them has a full chunk here. */
static void queue_next_chunks(const names *set, range r, pgoref_buffer *ranges)
{
    r.depth += CHUNK;
    load_chunks(set, r);
    buffer_append(ranges, &r, sizeof r);
}

/* Sorts the items by their chunks, and queues each run of equal chunks in `ranges`. */
static void insertion_sort(const names *set, range r, pgoref_buffer *ranges)
{
    for (size_t i = 1; i < r.count; i++) {
        const item next = r.items[i];
        size_t at = i;
        for (; at > 0 && next.chunk < r.items[at - 1].chunk; at--) {
            r.items[at] = r.items[at - 1];
        }
        r.items[at] = next;
    }
    for (size_t start = 0, end = 1; end <= r.count; end++) {
        if (end == r.count || r.items[end].chunk != r.items[start].chunk) {
            if (end - start > 1) {
                queue_next_chunks(set, (range){r.items + start, end - start, r.depth}, ranges);
            }
            start = end;
        }
    }
}

/* Sorts the items into buckets by the first eight bits in which their chunks differ, and queues
 * each bucket of two or more in `ranges`. */
static void split_into_buckets(const names *set, range r, item *scratch, pgoref_buffer *ranges)
{
    uint64_t differing = 0;
    for (size_t i = 1; i < r.count; i++) {
        differing |= r.items[i].chunk ^ r.items[0].chunk;
    }
    if (differing == 0) {
        queue_next_chunks(set, r, ranges);
        return;
    }
    const int shift = 56 - __builtin_clzll(differing | (BUCKETS - 1));
    uint32_t starts[BUCKETS + 1] = {0};
    for (size_t i = 0; i < r.count; i++) {
        starts[(r.items[i].chunk >> shift) % BUCKETS + 1]++;
    }
    for (size_t b = 0; b < BUCKETS; b++) {
        if (starts[b + 1] > 1) {
            const range bucket = {r.items + starts[b], starts[b + 1], r.depth};
            buffer_append(ranges, &bucket, sizeof bucket);
        }
        starts[b + 1] += starts[b];
    }
    for (size_t i = 0; i < r.count; i++) {
        scratch[starts[(r.items[i].chunk >> shift) % BUCKETS]++] = r.items[i];
    }
    memcpy(r.items, scratch, r.count * sizeof *scratch);
}

uint32_t *names_sorted(const names *set, arena *memory)
{
    const uint32_t count = names_count(set);
    arena scratch = {0};
    pgoref_buffer ranges = {0};
    uint32_t *order = arena_allocate(memory, count, sizeof *order);
    item *items = arena_allocate(&scratch, count, 2 * sizeof *items);
    if (order && items) {
        for (uint32_t i = 0; i < count; i++) {
            items[i].number = i;
        }
        const range all = {items, count, 0};
        load_chunks(set, all);
        buffer_append(&ranges, &all, sizeof all);
        while (ranges.size > 0 && ranges.status == PGOREF_OK) {
            const range next = BUFFER_ITEMS(&ranges, range)[BUFFER_COUNT(&ranges, range) - 1];
            buffer_truncate(&ranges, ranges.size - sizeof next);
            if (next.count <= FEW) {
                insertion_sort(set, next, &ranges);
            } else {
                split_into_buckets(set, next, items + count, &ranges);
            }
        }
        for (uint32_t i = 0; i < count; i++) {
            order[i] = items[i].number;
        }
    }
    memory->status = first_failure(memory->status, first_failure(scratch.status, ranges.status));
    pgoref_buffer_free(&ranges);
    arena_free(&scratch);
    return memory->status == PGOREF_OK ? order : NULL;
}
