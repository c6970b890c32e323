#include <pgoref/support/arena.h>

#include <pgoref/support/number.h>
#include <stdlib.h>

/* An allocation of OWN_BLOCK bytes or more gets a block of its own. Smaller ones share blocks,
 * whose size doubles up to DOUBLINGS times. */
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
enum { OWN_BLOCK = 16, DOUBLINGS = 0 }; /* so that any allocation can be made to fail */
#else
enum { OWN_BLOCK = 16 << 10, DOUBLINGS = 11 };
#endif

enum { ALIGNMENT = 8 };

/* The bytes between two allocations, where ASan sees an overflow. */
#ifdef PGOREF_POISON
enum { GAP = ALIGNMENT };
#else
enum { GAP = 0 };
#endif

/* Takes over the buffer's memory. */
static void *adopt(arena *memory, pgoref_buffer *block)
{
    void *data = block->data;
    buffer_append(&memory->blocks, &data, sizeof data);
    if (memory->blocks.status != PGOREF_OK) {
        memory->status = PGOREF_NO_MEMORY;
        free(data);
        data = NULL;
    }
    *block = (pgoref_buffer){0};
    return data;
}

static void *new_block(arena *memory, size_t size)
{
    pgoref_buffer block = {0};
    if (!buffer_room(&block, size)) {
        memory->status = PGOREF_NO_MEMORY;
        return NULL;
    }
    return adopt(memory, &block);
}

static void *share_block(arena *memory, size_t size)
{
    const size_t padded = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT + GAP;
    if (padded >= memory->free_size) {
        const size_t blocks = BUFFER_COUNT(&memory->blocks, void *);
        const size_t block_size = (size_t)(OWN_BLOCK + ALIGNMENT) << min_size(blocks, DOUBLINGS);
        uint8_t *block = new_block(memory, block_size);
        if (!block) {
            return NULL;
        }
        POISON(block, block_size);
        memory->free = block;
        memory->free_size = block_size;
    }
    uint8_t *start = memory->free;
    memory->free += padded;
    memory->free_size -= padded;
    UNPOISON(start, size);
    return start;
}

void *arena_allocate(arena *memory, size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total)) {
        total = SIZE_MAX;
    }
    return total >= OWN_BLOCK ? new_block(memory, total) : share_block(memory, total);
}

void *arena_zeroed(arena *memory, size_t count, size_t size)
{
    void *items = arena_allocate(memory, count, size);
    if (items) {
        memset(items, 0, count * size);
    }
    return items;
}

static uint8_t *duplicate(arena *memory, pgoref_bytes bytes)
{
    uint8_t *copy = arena_allocate(memory, bytes.size + 1, 1);
    if (!copy) {
        return NULL;
    }
    if (bytes.size > 0) {
        memcpy(copy, bytes.data, bytes.size);
    }
    copy[bytes.size] = 0;
    return copy;
}

pgoref_bytes arena_copy(arena *memory, pgoref_bytes bytes)
{
    const uint8_t *copy = duplicate(memory, bytes);
    return copy ? (pgoref_bytes){copy, bytes.size} : bytes_of("");
}

pgoref_bytes arena_format(arena *memory, const char *format, ...)
{
    pgoref_buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    put_format_list(&text, format, arguments);
    va_end(arguments);
    return arena_keep(memory, &text);
}

void *arena_take(arena *memory, pgoref_buffer *buffer)
{
    buffer_string(buffer);
    if (buffer->status != PGOREF_OK) {
        memory->status = buffer->status;
        pgoref_buffer_free(buffer);
        return NULL;
    }
    if (buffer->size >= OWN_BLOCK) {
        return adopt(memory, buffer);
    }
    void *copy = duplicate(memory, buffer_bytes(buffer));
    buffer_clear(buffer);
    return copy;
}

pgoref_bytes arena_keep(arena *memory, pgoref_buffer *buffer)
{
    const size_t size = buffer->size;
    const uint8_t *kept = arena_take(memory, buffer);
    pgoref_buffer_free(buffer);
    return kept ? (pgoref_bytes){kept, size} : bytes_of("");
}

const void *arena_keep_items(arena *memory, pgoref_buffer *buffer, size_t item_size, size_t *count)
{
    const pgoref_bytes kept = arena_keep(memory, buffer);
    *count = kept.size / item_size;
    return kept.size > 0 ? kept.data : NULL;
}

void arena_free(arena *memory)
{
    for (size_t i = 0; i < BUFFER_COUNT(&memory->blocks, void *); i++) {
        free(BUFFER_ITEMS(&memory->blocks, void *)[i]);
    }
    pgoref_buffer_free(&memory->blocks);
    *memory = (arena){0};
}
