/* Trying one smaller set of files, and choosing what to remove next. */
#include "shrinker.h"

#include <pgoref/support/number.h>

/* A long list that must stay long, as in a file over a cap, is not tried element by element. */
enum { LONG_LIST = 16 << 10, MISSES_IN_LONG_LIST = 64 };

typedef struct {
    const shrinker *shrinker;
    test_case test;
    behaviour seen;
    pgoref_buffer detail;
} attempt;

bool is_shrinking(const shrinker *s)
{
    return s->code == EXIT_OK && !is_interrupted() &&
           (s->deadline == 0 || now_in_milliseconds() < s->deadline);
}

size_t total_size(const pgoref_bytes *files, size_t count)
{
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        size += files[i].size;
    }
    return size;
}

static int prepare(void *context, size_t number, run *current)
{
    const attempt *a = context;
    (void)number;
    return begin_trial(a->shrinker->protocol, &a->test, a->shrinker->launcher->folder, current);
}

static int finish(void *context, size_t number, run *finished)
{
    attempt *a = context;
    (void)number;
    return exit_code(
        observe_behaviour(a->shrinker->protocol, &a->test, finished, &a->seen, &a->detail));
}

static bool is_wanted(const shrinker *s, const behaviour *seen)
{
    return seen->failure != NO_FAILURE && seen->failure == s->wanted.failure &&
           seen->code == s->wanted.code &&
           (!s->keeps_subject || strcmp(seen->subject, s->wanted.subject) == 0);
}

bool fails_in_same_way(shrinker *s, const pgoref_bytes *files, size_t count)
{
    arena memory = {0};
    attempt a = {.shrinker = s};
    const bool is_first = s->runs == 0;
    pgoref_status status = derive_case(s->protocol, files, count, &memory, &a.test);
    if (status == PGOREF_OK && s->check_case) {
        status = s->check_case(s->protocol, &a.test);
    }
    if (status == PGOREF_NO_MEMORY) {
        s->code = exit_code(status);
    }
    if (s->code == EXIT_OK && status == PGOREF_OK && (is_first || a.test.rule == s->wanted.rule)) {
        s->code = launch_trials(s->launcher, s->protocol, 1, (run_steps){prepare, finish, &a});
        s->runs++;
        show_progress("%zu bytes, after %zu runs", total_size(s->files, s->count), s->runs);
    }
    if (is_first) {
        s->wanted = a.seen;
    }
    const bool is_same = is_wanted(s, &a.seen);
    if (is_same) {
        buffer_clear(&s->detail);
        buffer_move(&s->detail, &a.detail);
    }
    pgoref_buffer_free(&a.detail);
    arena_free(&memory);
    return is_same;
}

bool keep_if_same_failure(shrinker *s, pgoref_status status, pgoref_buffer *file)
{
    status = first_failure(status, file->status);
    if (status == PGOREF_NO_MEMORY) {
        s->code = exit_code(status);
    }
    bool is_same = false;
    if (status == PGOREF_OK && file->size < s->input.bytes.size && is_shrinking(s)) {
        s->files[s->current] = buffer_bytes(file);
        is_same = fails_in_same_way(s, s->files, s->count);
    }
    if (is_same) {
        pgoref_buffer_free(&s->owners[s->current]);
        s->owners[s->current] = *file;
        s->input.bytes = buffer_bytes(file);
        *file = (pgoref_buffer){0};
    }
    s->files[s->current] = s->input.bytes;
    pgoref_buffer_free(file);
    return is_same;
}

size_t reduce(shrinker *s, removal *try_remove, void *context, const char *path, size_t length)
{
    for (size_t stride = length; stride > 0 && is_shrinking(s); stride /= 2) {
        const size_t most_misses = length > LONG_LIST ? MISSES_IN_LONG_LIST : SIZE_MAX;
        for (size_t first = 0, misses = 0;
             first < length && misses < most_misses && is_shrinking(s);) {
            const size_t count = min_size(stride, length - first);
            if (try_remove(s, context, path, first, count)) {
                length -= count;
            } else {
                first += count;
                misses++;
            }
        }
    }
    return length;
}
