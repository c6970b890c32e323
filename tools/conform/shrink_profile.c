/* Shrinking a profile. It removes content from a valid file, elements that the field walk shows
 * from an invalid one, and then bytes. */
#include "shrinker.h"

#include <pgoref/support/model_edit.h>
#include <pgoref/support/number.h>

#include <stdio.h>

/* ---- By content ---- */

typedef struct {
    model_place root;
    arena *memory;
} content;

static model_place copy_of(model_place root, arena *memory)
{
    void *copy = arena_allocate(memory, 1, root.type->size);
    if (copy) {
        memcpy(copy, root.value, root.type->size);
    }
    return (model_place){root.type, copy};
}

static void remove_from(model_place root, const char *path, size_t first, size_t count,
                        arena *memory)
{
    const model_place list = model_find_for_edit(root, bytes_of(path), memory);
    if (list.value) {
        model_remove(list, first, count, memory);
    }
}

static bool try_remove_content(shrinker *s, void *context, const char *path, size_t first,
                               size_t count)
{
    const content *c = context;
    arena scratch = {0};
    pgoref_buffer file = {0};
    const model_place copy = copy_of(c->root, &scratch);
    remove_from(copy, path, first, count, &scratch);
    pgoref_status status = scratch.status;
    if (status == PGOREF_OK) {
        status = pgoref_write_content(&s->input, copy.value, &file);
    }
    const bool is_removed = keep_if_same_failure(s, status, &file);
    if (is_removed) {
        remove_from(c->root, path, first, count, c->memory);
    }
    arena_free(&scratch);
    return is_removed;
}

static void reduce_content(shrinker *s, content *c, const char *path, const model_type *type)
{
    /* Start at the last member, since later ones refer to earlier ones. */
    for (size_t i = type->member_count; i > 0; i--) {
        const model_member *member = &type->members[i - 1];
        const pgoref_bytes inner =
            arena_format(c->memory, "%s%s%.*s", path, *path ? "." : "", QUOTED(member->key));
        reduce_content(s, c, (const char *)inner.data, member->type);
    }
    arena scratch = {0};
    size_t length = 0;
    if (type->kind == MODEL_LIST || type->kind == MODEL_BYTES) {
        const model_place copy = copy_of(c->root, &scratch);
        length = model_length(model_find_for_edit(copy, bytes_of(path), &scratch));
    }
    s->code = worse_code(s->code, exit_code(scratch.status));
    arena_free(&scratch);
    length = reduce(s, try_remove_content, c, path, length);
    for (size_t i = 0; type->element && i < length && is_shrinking(s); i++) {
        reduce_content(s, c, (const char *)arena_format(c->memory, "%s[%zu]", path, i).data,
                       type->element);
    }
}

static void shrink_content(shrinker *s, arena *memory)
{
    pgoref_input input = s->input;
    input.bytes = arena_copy(memory, input.bytes); /* the model points into them */
    content c = {{pgoref_content_type(input.format), NULL}, memory};
    const pgoref_status status = pgoref_read_content(&input, memory, &c.root.value);
    if (status == PGOREF_OK) {
        reduce_content(s, &c, "", c.root.type);
    } else if (status == PGOREF_NO_MEMORY) {
        s->code = exit_code(status);
    }
}

/* ---- By edits ---- */

static bool try_patch(shrinker *s, const char **edits, size_t count, bool reseal)
{
    pgoref_buffer file = {0};
    const pgoref_status status = pgoref_patch(&s->input, edits, count, reseal, &file);
    return keep_if_same_failure(s, status, &file);
}

/* The text is one edit, or two with a tab between them. */
__attribute__((format(printf, 2, 3))) static bool try_edits(shrinker *s, const char *format, ...)
{
    char text[512];
    va_list list;
    va_start(list, format);
    vsnprintf(text, sizeof text, format, list);
    va_end(list);
    char *second = text;
    const char *edits[] = {strsep(&second, "\t"), NULL};
    edits[1] = second;
    const size_t count = second ? 2 : 1;
    if (pgoref_format_has_checksums(s->input.format) && try_patch(s, edits, count, true)) {
        return true;
    }
    /* Resealing would fix a file whose fault is its checksum, so also try without it. */
    return try_patch(s, edits, count, false);
}

static bool try_remove_elements(shrinker *s, void *context, const char *path, size_t first,
                                size_t count)
{
    (void)context;
    return try_edits(s, "remove %s[%zu..%zu]", path, first, first + count - 1);
}

/* Removes the end of the part at `path`, since the walk shows nothing after the fault. `context` is
 * the path of the part's size field. A part that the walk never entered may end the file, so the
 * end of the file is tried too. */
static bool try_remove_tail(shrinker *s, void *context, const char *path, size_t first,
                            size_t count)
{
    if (first != 0) {
        return false;
    }
    if (try_edits(s, "trim %s=%zu", path, count)) {
        return true;
    }
    return try_edits(s, "cut end-%zu\tset %s=+-%zu", count, (const char *)context, count);
}

static bool try_remove_bytes(shrinker *s, void *context, const char *path, size_t first,
                             size_t count)
{
    (void)context, (void)path;
    return try_edits(s, "cut %zu:%zu", first, count);
}

/* Something in the file that might be removed or shortened. */
typedef struct {
    enum { LIST, SIZED_PART, STRING } kind;
    char path[128], size_path[128];
    size_t length;
} target;

typedef struct {
    size_t depth; /* how deeply the wanted lists are nested in other lists */
    pgoref_buffer targets;
} target_search;

static void add_target(target_search *found, target next, pgoref_bytes path)
{
    snprintf(next.path, sizeof next.path, "%.*s", QUOTED(path));
    const size_t count = BUFFER_COUNT(&found->targets, target);
    target *targets = BUFFER_ITEMS(&found->targets, target);
    if (count > 0 && next.kind == LIST && strcmp(targets[count - 1].path, next.path) == 0) {
        targets[count - 1] = next;
    } else {
        buffer_append(&found->targets, &next, sizeof next);
    }
}

static void note_list(void *context, const pgoref_field *field)
{
    target_search *found = context;
    pgoref_bytes rest = bytes_of(field->path);
    for (size_t depth = 0; depth <= found->depth; depth++) {
        bytes_take_until(&rest, '[');
    }
    const pgoref_bytes list = bytes_between((const uint8_t *)field->path, rest.data - 1);
    uint64_t index = 0;
    if (parse_digits(bytes_take_until(&rest, ']'), 10, &index) == NUMBER_OK) {
        add_target(found, (target){LIST, .length = (size_t)index + 1}, list);
    }
}

static void note_part(void *context, const pgoref_field *field)
{
    if (field->role == PGOREF_FIELD_SIZE) {
        target part_of_size = {SIZED_PART, .length = (size_t)field->value};
        snprintf(part_of_size.size_path, sizeof part_of_size.size_path, "%s", field->path);
        add_target(context, part_of_size, bytes_of(field->subject));
    } else if (field->type == PGOREF_FIELD_STRING) {
        add_target(context, (target){.kind = STRING}, bytes_of(field->path));
    }
}

/* Starts at the last target, so that the paths of the others stay correct. Returns false if there
 * was no target. */
static bool reduce_targets(shrinker *s, pgoref_field_visitor *note, size_t depth)
{
    target_search found = {.depth = depth};
    const pgoref_status status = pgoref_walk_fields(&s->input, note, &found);
    s->code = worse_code(s->code, exit_code(first_failure(status, found.targets.status)));
    const size_t count = BUFFER_COUNT(&found.targets, target);
    for (size_t i = count; i > 0 && is_shrinking(s); i--) {
        target *t = &BUFFER_ITEMS(&found.targets, target)[i - 1];
        if (t->kind != STRING) {
            reduce(s, t->kind == LIST ? try_remove_elements : try_remove_tail, t->size_path,
                   t->path, min_size(t->length, s->input.bytes.size));
        } else if (!try_edits(s, "set %s=", t->path)) {
            try_edits(s, "set %s=%zu", t->path, i); /* for strings that must be distinct */
        }
    }
    pgoref_buffer_free(&found.targets);
    return count > 0;
}

static void shrink_by_edits(shrinker *s)
{
    size_t depth = 0;
    while (is_shrinking(s) && reduce_targets(s, note_list, depth)) {
        depth++;
    }
    reduce_targets(s, note_part, 0);
    reduce(s, try_remove_bytes, NULL, NULL, s->input.bytes.size);
}

void shrink_profile(shrinker *s)
{
    if (s->protocol->mode == TRY_READER && s->wanted.rule) {
        shrink_by_edits(s);
        return;
    }
    arena memory = {0};
    shrink_content(s, &memory);
    s->code = worse_code(s->code, exit_code(memory.status));
    arena_free(&memory);
    if (pgoref_format_is_text(s->input.format)) {
        reduce(s, try_remove_bytes, NULL, NULL, s->input.bytes.size);
    }
}
