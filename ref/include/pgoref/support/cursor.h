/* Reading a binary file within its bounds. Every read goes through cursor_take(). */
#ifndef PGOREF_SUPPORT_CURSOR_H
#define PGOREF_SUPPORT_CURSOR_H

#include "bytes.h"
#include "number.h"

/* A failure sticks. After it, every number is 0 and all bytes are empty. */
typedef struct cursor {
    pgoref_bytes rest;
    bool failed;
} cursor;

static inline pgoref_bytes cursor_take(cursor *c, uint64_t size)
{
    if (size > c->rest.size) {
        c->failed = true;
    }
    const pgoref_bytes taken = {c->rest.data, c->failed ? 0 : (size_t)size};
    c->rest = bytes_after(c->rest, taken.size);
    return taken;
}

static inline cursor cursor_at(pgoref_bytes bytes, uint64_t offset)
{
    cursor c = {bytes, false};
    cursor_take(&c, offset);
    return c;
}

/* Takes a little-endian number of at most 4 bytes. */
static inline uint32_t cursor_number(cursor *c, size_t size)
{
    const pgoref_bytes number = cursor_take(c, size);
    return c->failed ? 0 : (uint32_t)load_little_endian(number.data, size);
}

/* Takes an unsigned LEB128 number of at most 5 bytes. */
static inline uint32_t cursor_leb128(cursor *c)
{
    uint32_t value = 0;
    for (unsigned i = 0; i < 5; i++) {
        const uint32_t byte = cursor_number(c, 1);
        value |= (uint32_t)((uint64_t)(byte & 0x7F) << 7 * i);
        if (byte < 0x80) {
            return value;
        }
    }
    c->failed = true;
    return 0;
}

#endif
