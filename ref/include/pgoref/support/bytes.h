/* Small operations on borrowed bytes. */
#ifndef PGOREF_SUPPORT_BYTES_H
#define PGOREF_SUPPORT_BYTES_H

#include <pgoref/bytes.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* The initialiser of a pgoref_bytes for a string literal. */
#define BYTES_LITERAL(literal)                                                                     \
    {                                                                                              \
        (const uint8_t *)(literal), sizeof(literal) - 1                                            \
    }

/* The bytes of a variable, for use as a key. Its type must have no padding. */
#define BYTES_OF_VALUE(variable) ((pgoref_bytes){(const uint8_t *)&(variable), sizeof(variable)})

/* The two arguments for printf's "%.*s". Only the start of a long text is printed. */
#define QUOTED(bytes)                                                                              \
    (int)((bytes).size < 200 ? (bytes).size : 200), (bytes).size ? (const char *)(bytes).data : ""

static inline pgoref_bytes bytes_of(const char *text)
{
    return (pgoref_bytes){(const uint8_t *)text, strlen(text)};
}

static inline pgoref_bytes bytes_between(const uint8_t *start, const uint8_t *end)
{
    return (pgoref_bytes){start, (size_t)(end - start)};
}

/* `count` is at most the size. */
static inline pgoref_bytes bytes_after(pgoref_bytes bytes, size_t count)
{
    return count == 0 ? bytes : (pgoref_bytes){bytes.data + count, bytes.size - count};
}

static inline bool bytes_start_with(pgoref_bytes bytes, pgoref_bytes start)
{
    return start.size == 0 ||
           (bytes.size >= start.size && memcmp(bytes.data, start.data, start.size) == 0);
}

static inline bool bytes_end_with(pgoref_bytes bytes, pgoref_bytes end)
{
    return bytes.size >= end.size &&
           bytes_start_with(bytes_after(bytes, bytes.size - end.size), end);
}

static inline bool bytes_equal(pgoref_bytes a, pgoref_bytes b)
{
    return a.size == b.size && bytes_start_with(a, b);
}

/* Compares byte by byte. A prefix sorts before the longer text. */
static inline int bytes_compare(pgoref_bytes a, pgoref_bytes b)
{
    const size_t shared = a.size < b.size ? a.size : b.size;
    const int order = shared > 0 ? memcmp(a.data, b.data, shared) : 0;
    return order != 0 ? order : (a.size > b.size) - (a.size < b.size);
}

/* True if `piece` starts within the memory of `whole`. */
static inline bool bytes_hold(pgoref_bytes whole, pgoref_bytes piece)
{
    return (uintptr_t)piece.data - (uintptr_t)whole.data < whole.size;
}

/* Returns the offset of the first `byte`, or the size if there is none. */
static inline size_t bytes_index(pgoref_bytes bytes, uint8_t byte)
{
    const uint8_t *found = bytes.size > 0 ? memchr(bytes.data, byte, bytes.size) : NULL;
    return found ? (size_t)(found - bytes.data) : bytes.size;
}

/* Returns the offset of the first `needle`, or the size if none. `needle` must not be empty. */
static inline size_t bytes_find(pgoref_bytes bytes, pgoref_bytes needle)
{
    /* memchr() reaches the first candidate several times as fast as memmem(). */
    const pgoref_bytes rest = bytes_after(bytes, bytes_index(bytes, needle.data[0]));
    if (rest.size == 0 || bytes_start_with(rest, needle)) {
        return bytes.size - rest.size;
    }
    const uint8_t *found = memmem(rest.data, rest.size, needle.data, needle.size);
    return found ? (size_t)(found - bytes.data) : bytes.size;
}

/* Returns the bytes up to and including the last `byte`. Empty if there is none. */
static inline pgoref_bytes bytes_through_last(pgoref_bytes bytes, uint8_t byte)
{
    const uint8_t *found = bytes.size > 0 ? memrchr(bytes.data, byte, bytes.size) : NULL;
    return (pgoref_bytes){bytes.data, found ? (size_t)(found + 1 - bytes.data) : 0};
}

/* Returns the bytes after the last `byte`, or all of them if there is none. */
static inline pgoref_bytes bytes_after_last(pgoref_bytes bytes, uint8_t byte)
{
    return bytes_after(bytes, bytes_through_last(bytes, byte).size);
}

/* Returns what follows the last slash. */
static inline pgoref_bytes base_name(pgoref_bytes path)
{
    return bytes_after_last(path, '/');
}

/* Returns the bytes before the first `separator`, and leaves in `rest` what follows it. */
static inline pgoref_bytes bytes_take_until(pgoref_bytes *rest, uint8_t separator)
{
    const pgoref_bytes head = {rest->data, bytes_index(*rest, separator)};
    *rest = bytes_after(*rest, head.size + (head.size < rest->size));
    return head;
}

#endif
