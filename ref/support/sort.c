/* A radix sort. Names share long prefixes and are scattered in memory, so qsort() mostly waits for
 * memory. */
#include "sort.h"

#include <endian.h>
#include <pgoref/support/names.h>
#include <pgoref/support/number.h>

enum { CHUNK = 7, BUCKETS = 256, FEW = 32, AHEAD = 8, FAR_AHEAD = 16, BLOCK = 256 };

typedef struct {
    uint64_t chunk; /* the text's next CHUNK bytes, big-endian; the lowest byte counts them */
    uint32_t number;
} item;

/* Items that agree in the `depth` bytes before their chunks, and are not yet in order. */
typedef struct {
    item *items;
    size_t count, depth;
} range;

static uint64_t chunk_at(pgoref_bytes text, size_t depth)
{
    const size_t left = text.size - depth;
    uint64_t word = 0;
    if (left >= sizeof word) {
        memcpy(&word, text.data + depth, sizeof word);
        return (be64toh(word) & ~UINT64_C(0xFF)) | CHUNK;
    }
    for (size_t i = 0; i < left; i++) {
        word |= (uint64_t)text.data[depth + i] << (56 - 8 * i);
    }
    return word | left;
}

static void queue_with_chunks(const pgoref_bytes *texts, range r, pgoref_buffer *ranges)
{
    for (size_t i = 0; i < r.count; i++) {
        if (i + FAR_AHEAD < r.count) {
            __builtin_prefetch(&texts[r.items[i + FAR_AHEAD].number]);
            __builtin_prefetch(bytes_after(texts[r.items[i + AHEAD].number], r.depth).data);
        }
        r.items[i].chunk = chunk_at(texts[r.items[i].number], r.depth);
    }
    buffer_append(ranges, &r, sizeof r);
}

static bool share_next_block(const pgoref_bytes *texts, range r)
{
    const pgoref_bytes first = bytes_after(texts[r.items[0].number], r.depth);
    bool is_shared = first.size >= BLOCK;
    for (size_t i = 1; i < r.count && is_shared; i++) {
        is_shared = bytes_start_with(bytes_after(texts[r.items[i].number], r.depth),
                                     (pgoref_bytes){first.data, BLOCK});
    }
    return is_shared;
}

/* Queues items whose chunks are all equal, to be sorted by what follows, unless the texts end. */
static void queue_next_chunks(const pgoref_bytes *texts, range r, pgoref_buffer *ranges)
{
    if ((r.items[0].chunk & 0xFF) < CHUNK) {
        return;
    }
    r.depth += CHUNK;
    while (r.depth >= BLOCK && share_next_block(texts, r)) {
        r.depth += BLOCK;
    }
    queue_with_chunks(texts, r, ranges);
}

/* Sorts the items by their chunks, and queues each run of equal chunks in `ranges`. */
static void insertion_sort(const pgoref_bytes *texts, range r, pgoref_buffer *ranges)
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
                queue_next_chunks(texts, (range){r.items + start, end - start, r.depth}, ranges);
            }
            start = end;
        }
    }
}

/* Sorts the items into buckets by the first eight bits in which their chunks differ, and queues
 * each bucket of two or more in `ranges`. */
static void split_into_buckets(const pgoref_bytes *texts, range r, item *scratch,
                               pgoref_buffer *ranges)
{
    uint64_t differing = 0;
    for (size_t i = 1; i < r.count; i++) {
        differing |= r.items[i].chunk ^ r.items[0].chunk;
    }
    if (differing == 0) {
        queue_next_chunks(texts, r, ranges);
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

pgoref_status sort_texts(sorter *s, const pgoref_bytes *texts, uint32_t count, uint32_t *order)
{
    buffer_clear(&s->items);
    item *items = buffer_extend(&s->items, 2 * sizeof(item) * count);
    if (!items) {
        return s->items.status;
    }
    for (uint32_t i = 0; i < count; i++) {
        items[i].number = i;
    }
    pgoref_buffer *ranges = &s->ranges;
    queue_with_chunks(texts, (range){items, count, 0}, ranges);
    while (ranges->size > 0 && ranges->status == PGOREF_OK) {
        const range next = BUFFER_ITEMS(ranges, range)[BUFFER_COUNT(ranges, range) - 1];
        buffer_truncate(ranges, ranges->size - sizeof next);
        if (next.count <= FEW) {
            insertion_sort(texts, next, ranges);
        } else {
            split_into_buckets(texts, next, items + count, ranges);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        order[i] = items[i].number;
    }
    return ranges->status;
}

pgoref_status sorter_reserve(sorter *s, uint32_t count)
{
    buffer_clear(&s->items);
    buffer_reserve(&s->items, 2 * sizeof(item) * count);
    /* The queued ranges do not overlap, and only the first can have fewer than two items. */
    buffer_reserve(&s->ranges, sizeof(range) * (count / 2 + 1));
    return first_failure(s->items.status, s->ranges.status);
}

void sorter_free(sorter *s)
{
    pgoref_buffer_free(&s->items);
    pgoref_buffer_free(&s->ranges);
}

uint32_t *names_sorted(const names *set, arena *memory)
{
    uint32_t *order = arena_allocate(memory, names_count(set), sizeof *order);
    if (order) {
        sorter s = {0};
        const pgoref_status status =
            sort_texts(&s, BUFFER_ITEMS(&set->list, pgoref_bytes), names_count(set), order);
        memory->status = first_failure(memory->status, status);
        sorter_free(&s);
    }
    return memory->status == PGOREF_OK ? order : NULL;
}
