/* Memory that is freed all at once. All zeros is an empty arena.
 * A failure returns NULL or empty bytes, and sticks in `status`. */
#ifndef PGOREF_SUPPORT_ARENA_H
#define PGOREF_SUPPORT_ARENA_H

#include "buffer.h"

typedef struct arena {
    pgoref_buffer blocks; /* of void * */
    uint8_t *free;        /* the unused end of the newest shared block */
    size_t free_size;
    pgoref_status status;
} arena;

#define ARENA_NEW(memory, type, count) ((type *)arena_zeroed(memory, count, sizeof(type)))

/* The memory is not initialised. */
void *arena_allocate(arena *memory, size_t count, size_t size);
void *arena_zeroed(arena *memory, size_t count, size_t size);

/* Copies the bytes, and puts a NUL after the copy. */
pgoref_bytes arena_copy(arena *memory, pgoref_bytes bytes);

__attribute__((format(printf, 2, 3))) pgoref_bytes arena_format(arena *memory, const char *format,
                                                                ...);

/* Moves a buffer's content, or its failure, into the arena, with a NUL after it.
 * The buffer is then empty, and still the caller's to reuse and free. */
void *arena_take(arena *memory, pgoref_buffer *buffer);

/* As arena_take(), and also frees the buffer. */
pgoref_bytes arena_keep(arena *memory, pgoref_buffer *buffer);

/* As arena_keep(), for an array. NULL, and a count of 0, if it is empty or on failure. */
const void *arena_keep_items(arena *memory, pgoref_buffer *buffer, size_t item_size, size_t *count);

void arena_free(arena *memory);

#endif
