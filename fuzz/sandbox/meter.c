/* Work is counted, not timed, so that a finding is the same on every machine. */
#include "sandbox.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

/* Searching or copying this many bytes costs about as much as a basic block. */
enum { BYTES_PER_STEP = 8 };

usage_meter meter;

/* ---- Steps ---- */

static void add_steps(uint64_t count)
{
    if (meter.is_on) {
        meter.steps += count;
        REQUIRE(meter.step_limit == 0 || meter.steps <= meter.step_limit);
    }
}

/* Each basic block calls this, in code that is built with -fsanitize-coverage=trace-pc. */
void sandboxed_trace_pc(void);
void sandboxed_trace_pc(void)
{
    add_steps(1);
}

static void *searched_forward(const void *start, size_t size, void *found)
{
    add_steps((found ? (size_t)((char *)found - (const char *)start) : size) / BYTES_PER_STEP);
    return found;
}

REPLACES(memchr);
void *sandboxed_memchr(const void *start, int byte, size_t size)
{
    return searched_forward(start, size, memchr(start, byte, size));
}

REPLACES(memmem);
void *sandboxed_memmem(const void *start, size_t size, const void *needle, size_t needle_size)
{
    return searched_forward(start, size, memmem(start, size, needle, needle_size));
}

REPLACES(memrchr);
void *sandboxed_memrchr(const void *start, int byte, size_t size)
{
    char *found = memrchr(start, byte, size);
    add_steps((size - (found ? (size_t)(found - (const char *)start) : 0)) / BYTES_PER_STEP);
    return found;
}

REPLACES(memcpy);
void *sandboxed_memcpy(void *to, const void *from, size_t size)
{
    add_steps(size / BYTES_PER_STEP);
    return memcpy(to, from, size);
}

REPLACES(memmove);
void *sandboxed_memmove(void *to, const void *from, size_t size)
{
    add_steps(size / BYTES_PER_STEP);
    return memmove(to, from, size);
}

REPLACES(memset);
void *sandboxed_memset(void *start, int byte, size_t size)
{
    add_steps(size / BYTES_PER_STEP);
    return memset(start, byte, size);
}

REPLACES(strlen);
size_t sandboxed_strlen(const char *text)
{
    const size_t size = strlen(text);
    add_steps(size / BYTES_PER_STEP);
    return size;
}

/* ---- Failures ---- */

static bool is_due(uint64_t *calls, uint64_t failing, int error)
{
    if (!meter.is_on || ++*calls != failing) {
        return false;
    }
    meter.has_injected = true;
    errno = error;
    return true;
}

bool write_must_fail(void)
{
    return is_due(&meter.writes, meter.failing_write, ENOSPC);
}

static bool allocation_must_fail(size_t size)
{
    if (meter.is_on && meter.budget > 0 && size > meter.budget - meter.allocated) {
        meter.is_over_budget = true;
        meter.allocated = meter.budget;
        errno = ENOMEM;
        return true;
    }
    return is_due(&meter.allocations, meter.failing_allocation, ENOMEM);
}

/* ---- Memory ---- */

REPLACES(realloc);
void *sandboxed_realloc(void *old, size_t size)
{
    if (!meter.is_on) {
        return realloc(old, size);
    }
    if (allocation_must_fail(size)) {
        return NULL;
    }
    meter.held -= (int64_t)malloc_usable_size(old);
    void *block = realloc(old, size);
    meter.held += (int64_t)malloc_usable_size(block);
    meter.allocated += size;
    if (meter.held > meter.peak) {
        meter.peak = meter.held;
    }
    return block;
}

REPLACES(malloc);
void *sandboxed_malloc(size_t size)
{
    return sandboxed_realloc(NULL, size);
}

REPLACES(calloc);
void *sandboxed_calloc(size_t count, size_t size)
{
    size_t total;
    REQUIRE(!__builtin_mul_overflow(count, size, &total));
    void *block = sandboxed_malloc(total);
    return block ? memset(block, 0, total) : NULL;
}

REPLACES(free);
void sandboxed_free(void *block)
{
    if (meter.is_on) {
        meter.held -= (int64_t)malloc_usable_size(block);
    }
    free(block);
}
