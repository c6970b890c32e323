/* A borrowed run of bytes: the one type that every other header shares. */
#ifndef PGOREF_BYTES_H
#define PGOREF_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Public declarations go between these two, which give them C linkage and export them. */
#ifdef __cplusplus
#define PGOREF_BEGIN_PUBLIC                                                                        \
    _Pragma("GCC visibility push(default)") extern "C"                                             \
    {
#define PGOREF_END_PUBLIC                                                                          \
    }                                                                                              \
    _Pragma("GCC visibility pop")
#else
#define PGOREF_BEGIN_PUBLIC _Pragma("GCC visibility push(default)")
#define PGOREF_END_PUBLIC _Pragma("GCC visibility pop")
#endif

/* Not NUL-terminated, and not necessarily UTF-8. `data` may be NULL when `size` is 0. */
typedef struct pgoref_bytes {
    const uint8_t *data;
    size_t size;
} pgoref_bytes;

#endif
