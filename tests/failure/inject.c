/* Linked with --wrap, this makes one call fail. PGOREF_FAIL=memory:N is the Nth allocation, and
 * PGOREF_FAIL=disk:N the Nth step of writing a file, and sync:N the Nth fsync(). It says so on
 * standard error. */
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_due(const char *kind, int error)
{
    static long calls;
    const char *plan = getenv("PGOREF_FAIL");
    if (!plan || strncmp(plan, kind, strlen(kind)) != 0 ||
        ++calls != strtol(plan + strlen(kind), NULL, 10)) {
        return false;
    }
    fputs("injected\n", stderr);
    errno = error;
    return true;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)
 */
#define WRAP(type, name, parameters, arguments, kind, error, failure)                              \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters;                                                                 \
    type __wrap_##name parameters                                                                  \
    {                                                                                              \
        return is_due(kind, error) ? failure : __real_##name arguments;                            \
    }

WRAP(void *, malloc, (size_t size), (size), "memory:", ENOMEM, NULL)
WRAP(void *, calloc, (size_t count, size_t size), (count, size), "memory:", ENOMEM, NULL)
WRAP(void *, realloc, (void *old, size_t size), (old, size), "memory:", ENOMEM, NULL)
WRAP(int, mkostemp64, (char *name, int flags), (name, flags), "disk:", ENOSPC, -1)
WRAP(ssize_t, write, (int file, const void *data, size_t size), (file, data, size), "disk:", ENOSPC,
     -1)
WRAP(int, fsync, (int file), (file), "sync:", EIO, -1)
WRAP(int, rename, (const char *from, const char *to), (from, to), "disk:", ENOSPC, -1)
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses) */
