/* Drops inputs and shrinks each file in turn, until nothing gets smaller. */
#include "shrinker.h"

static bool try_remove_files(shrinker *s, void *context, const char *path, size_t first,
                             size_t count)
{
    pgoref_bytes *kept = context;
    (void)path;
    const size_t after = s->count - first - count;
    memcpy(kept, s->files, first * sizeof *kept);
    memcpy(kept + first, s->files + first + count, after * sizeof *kept);
    if (count == s->count || !fails_in_same_way(s, kept, first + after)) {
        return false;
    }
    for (size_t i = first; i < first + count; i++) {
        pgoref_buffer_free(&s->owners[i]);
    }
    memmove(s->owners + first, s->owners + first + count, after * sizeof *s->owners);
    s->count -= count;
    memcpy(s->files, kept, s->count * sizeof *kept);
    return true;
}

static void shrink_each_file(shrinker *s)
{
    for (s->current = 0; s->current < s->count && is_shrinking(s); s->current++) {
        s->input = (pgoref_input){.bytes = s->files[s->current],
                                  .format = s->protocol->format,
                                  .dialect = s->protocol->dialect,
                                  .lenient = true};
        if (s->protocol->mode == TRY_ENCODER) {
            shrink_json(s);
        } else {
            shrink_profile(s);
        }
    }
}

int shrink_files(shrinker *s, const pgoref_bytes *files, size_t count)
{
    s->files = ARENA_NEW(&s->memory, pgoref_bytes, count);
    s->owners = ARENA_NEW(&s->memory, pgoref_buffer, count);
    pgoref_bytes *scratch = ARENA_NEW(&s->memory, pgoref_bytes, count);
    if (s->memory.status != PGOREF_OK) {
        return exit_code(s->memory.status);
    }
    memcpy(s->files, files, count * sizeof *files);
    s->count = count;
    if (!fails_in_same_way(s, files, count)) {
        return worse_code(s->code, EXIT_FINDING);
    }
    for (size_t before = SIZE_MAX; is_shrinking(s) && total_size(s->files, s->count) < before;) {
        before = total_size(s->files, s->count);
        reduce(s, try_remove_files, scratch, NULL, s->count);
        shrink_each_file(s);
    }
    return is_interrupted() ? EXIT_ERROR : worse_code(s->code, exit_code(s->detail.status));
}

void free_shrinker(shrinker *s)
{
    for (size_t i = 0; i < s->count; i++) {
        pgoref_buffer_free(&s->owners[i]);
    }
    pgoref_buffer_free(&s->detail);
    arena_free(&s->memory);
}
