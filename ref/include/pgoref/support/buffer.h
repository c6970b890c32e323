/* Appending to a pgoref_buffer: for output, and as a growing array.
 * A failure sticks in `status` and later appends do nothing, so callers check once, at the end. */
#ifndef PGOREF_SUPPORT_BUFFER_H
#define PGOREF_SUPPORT_BUFFER_H

#include "bytes.h"

#include <pgoref/pgoref.h>
#include <stdarg.h>

/* With PGOREF_POISON, ASan reports any use of the memory that a buffer or an arena holds in
 * reserve. All code that touches them must then be built with both. */
#ifdef PGOREF_POISON
#include <sanitizer/asan_interface.h>
#define POISON(start, size) ASAN_POISON_MEMORY_REGION(start, size)
#define UNPOISON(start, size) ASAN_UNPOISON_MEMORY_REGION(start, size)
#else
#define POISON(start, size) ((void)(start), (void)(size))
#define UNPOISON(start, size) ((void)(start), (void)(size))
#endif

#define BUFFER_ITEMS(buffer, type) ((type *)(void *)(buffer)->data)
#define BUFFER_COUNT(buffer, type) ((buffer)->size / sizeof(type))

/* Stops at the first byte that is poisoned already, since all after it are too. */
static inline void buffer_poison_spare(const pgoref_buffer *buffer)
{
#ifdef PGOREF_POISON
    if (buffer->size < buffer->capacity) {
        uint8_t *spare = buffer->data + buffer->size;
        const uint8_t *end = __asan_region_is_poisoned(spare, buffer->capacity - buffer->size);
        POISON(spare, end ? (size_t)(end - spare) : buffer->capacity - buffer->size);
    }
#else
    (void)buffer;
#endif
}

uint8_t *buffer_make_room(pgoref_buffer *buffer, size_t size);

/* Makes sure that `size` more bytes, and one after them, fit without a drain or an allocation.
 * Returns where they will go, or NULL. */
static inline uint8_t *buffer_reserve(pgoref_buffer *buffer, size_t size)
{
    return size < buffer->capacity - buffer->size ? buffer->data + buffer->size
                                                  : buffer_make_room(buffer, size);
}

/* Returns room for `size` more bytes, or NULL. The caller adds what it used to `buffer->size`, as
 * buffer_use_room() does. */
static inline uint8_t *buffer_room(pgoref_buffer *buffer, size_t size)
{
    uint8_t *room = buffer_reserve(buffer, size);
    if (room) {
        UNPOISON(room, size);
    }
    return room;
}

/* Appends the first `used` bytes of the room, and gives up the rest. */
static inline void buffer_use_room(pgoref_buffer *buffer, size_t used)
{
    buffer->size += used;
    buffer_poison_spare(buffer);
}

/* Appends `size` bytes for the caller to fill. NULL on failure. */
static inline void *buffer_extend(pgoref_buffer *buffer, size_t size)
{
    uint8_t *room = buffer_room(buffer, size);
    if (room) {
        buffer->size += size;
    }
    return room;
}

/* Keeps at most the first `size` bytes, and all of the memory. */
static inline void buffer_truncate(pgoref_buffer *buffer, size_t size)
{
    if (size < buffer->size) {
        buffer->size = size;
        buffer_poison_spare(buffer);
    }
}

static inline void buffer_clear(pgoref_buffer *buffer)
{
    buffer_truncate(buffer, 0);
}

/* For bytes that do not fit. A drain gets them directly if they are many. */
void buffer_append_beyond(pgoref_buffer *buffer, const void *data, size_t size);

static inline void buffer_append(pgoref_buffer *buffer, const void *data, size_t size)
{
    if (size == 0) {
        return;
    }
    if (size >= buffer->capacity - buffer->size) {
        buffer_append_beyond(buffer, data, size);
        return;
    }
    void *room = buffer_extend(buffer, size);
    if (room) {
        memcpy(room, data, size);
    }
}

static inline void put_bytes(pgoref_buffer *buffer, pgoref_bytes bytes)
{
    buffer_append(buffer, bytes.data, bytes.size);
}

static inline void put_text(pgoref_buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

static inline void put_char(pgoref_buffer *buffer, int character)
{
    const uint8_t byte = (uint8_t)character;
    buffer_append(buffer, &byte, 1);
}

static inline pgoref_bytes buffer_bytes(const pgoref_buffer *buffer)
{
    return (pgoref_bytes){buffer->data, buffer->size};
}

void put_repeated(pgoref_buffer *buffer, int character, size_t count);
void put_decimal(pgoref_buffer *buffer, uint64_t value);
void put_signed(pgoref_buffer *buffer, int64_t value);

/* Appends lower-case hex, without a prefix, in at least `digits` digits. */
void put_hex(pgoref_buffer *buffer, uint64_t value, size_t digits);

/* Appends two hex digits for each byte. */
void put_hex_bytes(pgoref_buffer *buffer, pgoref_bytes bytes);

/* As printf in the C locale. Slower than the calls above. */
__attribute__((format(printf, 2, 3))) void put_format(pgoref_buffer *buffer, const char *format,
                                                      ...);
__attribute__((format(printf, 2, 0))) void put_format_list(pgoref_buffer *buffer,
                                                           const char *format, va_list arguments);

/* Returns the content as a C string, valid until the next append. "" after a failure. */
const char *buffer_string(pgoref_buffer *buffer);

/* Appends `from` to `to` and frees it. An empty `to` takes its memory instead of a copy. */
pgoref_status buffer_move(pgoref_buffer *to, pgoref_buffer *from);

/* Sorts the buffer's items as qsort() does, unless they are in order already. */
void buffer_sort(pgoref_buffer *buffer, size_t item_size,
                 int (*compare)(const void *, const void *));

/* Returns `first` if it is a failure, and otherwise `second`. */
static inline pgoref_status first_failure(pgoref_status first, pgoref_status second)
{
    return first != PGOREF_OK ? first : second;
}

#endif
