/* Building a field's path, step by step. A walk keeps the steps that its fields share. */
#ifndef SUPPORT_PATH_H
#define SUPPORT_PATH_H

#include <pgoref/support/bytes.h>
#include <pgoref/support/number.h>

/* No field's path is as long. What might not fit is left out. */
enum { PATH_CAPACITY = 96 };

/* All zeros is the empty path. */
typedef struct field_path {
    size_t size;
    char text[PATH_CAPACITY]; /* ends in a NUL */
} field_path;

/* Goes back to the first `size` bytes. */
static inline void path_truncate(field_path *path, size_t size)
{
    path->size = size;
    path->text[size] = 0;
}

/* Adds steps that are spelled out, with their dots. */
static inline void path_append(field_path *path, pgoref_bytes steps)
{
    const size_t size = path->size;
    if (steps.size < PATH_CAPACITY - size) {
        memcpy(path->text + size, steps.data, steps.size);
        path_truncate(path, size + steps.size);
    }
}

/* Adds ".NAME", without the dot if it is the first step. An empty name adds nothing. */
static inline void path_add_member(field_path *path, const char *name)
{
    size_t size = path->size;
    if (*name && size > 0 && size < PATH_CAPACITY - 1) {
        path->text[size++] = '.';
    }
    while (*name && size < PATH_CAPACITY - 1) {
        path->text[size++] = *name++;
    }
    path_truncate(path, size);
}

/* Adds "[INDEX]". */
static inline void path_add_index(field_path *path, size_t index)
{
    size_t size = path->size;
    if (size + DECIMAL_DIGITS + sizeof "[]" <= PATH_CAPACITY) {
        path->text[size++] = '[';
        size += format_decimal((uint8_t *)path->text + size, index);
        path->text[size++] = ']';
        path_truncate(path, size);
    }
}

#endif
