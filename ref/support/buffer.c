#include <pgoref/support/buffer.h>

#include <locale.h>
#include <pgoref/support/number.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { FIRST_CAPACITY = 240, DRAIN_CAPACITY = 128 << 10, PAGE = 4096, HUGE_PAGE = 2 << 20 };

static uint8_t *fail(pgoref_buffer *buffer, pgoref_status status)
{
    buffer->status = first_failure(buffer->status, status);
    buffer->capacity = buffer->size; /* so that every later buffer_room() fails */
    return NULL;
}

/* Without huge pages, page faults add about 45% to the time of checking a large .ap file. */
static void prefer_huge_pages(uint8_t *data, size_t size)
{
    const size_t into_page = (uintptr_t)data % PAGE;
    if (size >= HUGE_PAGE) {
        (void)madvise(data - into_page, size + into_page, MADV_HUGEPAGE);
    }
}

uint8_t *buffer_make_room(pgoref_buffer *buffer, size_t size)
{
    if (pgoref_buffer_flush(buffer) != PGOREF_OK) {
        return NULL;
    }
    /* buffer_move() can leave a buffer with a drain too small for efficient writes. */
    const size_t least = buffer->drain ? DRAIN_CAPACITY : FIRST_CAPACITY;
    if (size < buffer->capacity - buffer->size && buffer->capacity >= least) {
        return buffer->data + buffer->size;
    }
    if (size >= SIZE_MAX / 2 - buffer->size) {
        return fail(buffer, PGOREF_NO_MEMORY);
    }
    size_t capacity = max_size(least, buffer->capacity * 2);
    capacity = max_size(capacity, buffer->size + size + 1);
    uint8_t *data = realloc(buffer->data, capacity);
    if (!data) {
        return fail(buffer, PGOREF_NO_MEMORY);
    }
    prefer_huge_pages(data, capacity);
    POISON(data + buffer->size, capacity - buffer->size);
    buffer->data = data;
    buffer->capacity = capacity;
    return data + buffer->size;
}

void buffer_append_beyond(pgoref_buffer *buffer, const void *data, size_t size)
{
    const bool passes_on = buffer->drain && size >= DRAIN_CAPACITY;
    /* The buffer gets its memory either way, so that it never allocates after its first drain. */
    uint8_t *room = buffer_room(buffer, passes_on ? 0 : size);
    if (room && !passes_on) {
        memcpy(room, data, size);
        buffer->size += size;
    } else if (room && pgoref_buffer_flush(buffer) == PGOREF_OK &&
               !buffer->drain(buffer->context, (pgoref_bytes){data, size})) {
        fail(buffer, PGOREF_WRITE_FAILED);
    }
}

pgoref_status pgoref_buffer_flush(pgoref_buffer *buffer)
{
    if (buffer->drain && buffer->status == PGOREF_OK && buffer->size > 0) {
        if (buffer->drain(buffer->context, buffer_bytes(buffer))) {
            buffer_clear(buffer);
        } else {
            fail(buffer, PGOREF_WRITE_FAILED);
        }
    }
    return buffer->status;
}

void pgoref_buffer_free(pgoref_buffer *buffer)
{
    free(buffer->data);
    *buffer = (pgoref_buffer){0};
}

pgoref_status buffer_move(pgoref_buffer *to, pgoref_buffer *from)
{
    if (from->status != PGOREF_OK) {
        fail(to, from->status);
    } else if (to->size == 0 && to->status == PGOREF_OK) {
        uint8_t *old = to->data;
        to->data = from->data;
        to->size = from->size;
        to->capacity = from->capacity;
        from->data = old;
    } else {
        put_bytes(to, buffer_bytes(from));
    }
    pgoref_buffer_free(from);
    return to->status;
}

void buffer_sort(pgoref_buffer *buffer, size_t item_size,
                 int (*compare)(const void *, const void *))
{
    for (size_t at = item_size; at < buffer->size; at += item_size) {
        if (compare(buffer->data + at - item_size, buffer->data + at) > 0) {
            qsort(buffer->data, buffer->size / item_size, item_size, compare);
            return;
        }
    }
}

const char *buffer_string(pgoref_buffer *buffer)
{
    uint8_t *end = buffer_room(buffer, 1);
    if (!end) {
        return "";
    }
    *end = 0;
    return (const char *)buffer->data;
}

void put_repeated(pgoref_buffer *buffer, int character, size_t count)
{
    void *room = buffer_extend(buffer, count);
    if (room) {
        memset(room, character, count);
    }
}

void put_decimal(pgoref_buffer *buffer, uint64_t value)
{
    uint8_t *room = buffer_room(buffer, DECIMAL_DIGITS);
    if (room) {
        buffer_use_room(buffer, format_decimal(room, value));
    }
}

void put_signed(pgoref_buffer *buffer, int64_t value)
{
    if (value < 0) {
        put_char(buffer, '-');
    }
    put_decimal(buffer, value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
}

void put_hex(pgoref_buffer *buffer, uint64_t value, size_t digits)
{
    const size_t count = max_size(digits, hex_size(value));
    uint8_t *room = buffer_extend(buffer, count);
    if (!room) {
        return;
    }
    for (size_t i = count; i > 0; i--, value >>= 4) {
        room[i - 1] = (uint8_t) "0123456789abcdef"[value & 15];
    }
}

void put_hex_bytes(pgoref_buffer *buffer, pgoref_bytes bytes)
{
    for (size_t i = 0; i < bytes.size; i++) {
        put_hex(buffer, bytes.data[i], 2);
    }
}

void put_format_list(pgoref_buffer *buffer, const char *format, va_list arguments)
{
    const locale_t callers = use_c_locale();
    va_list again;
    va_copy(again, arguments);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    char *room = (char *)buffer_reserve(buffer, size);
    if (room) { /* the one more byte takes the NUL */
        UNPOISON(room, size + 1);
        buffer_use_room(buffer, (size_t)vsnprintf(room, size + 1, format, again));
    }
    va_end(again);
    restore_locale(callers);
}

void put_format(pgoref_buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    put_format_list(buffer, format, arguments);
    va_end(arguments);
}
