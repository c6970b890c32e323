/* The classes that an .abc file defines, their lists of methods, and where a method's code is
 * (spec/abc.md, 5). */
#include "abc.h"

#include <pgoref/support/cursor.h>

enum { FOREIGN_AT = 20, CLASS_COUNT_AT = 32, WORD = 4, INDEX = 2 };
enum { ACCESS_INTERFACE = 0x200, ACCESS_ABSTRACT = 0x400 };

/* ---- Tagged values, which end each class, field and method ---- */

/* The first tag of each has a value of its own kind. These give the sizes of the later tags. */
enum { END_TAG, FIRST_TAG };
static const uint8_t class_tags[] = {[2] = 1, 4, 4, 4, 4, 4};
static const uint8_t field_tags[] = {[2] = 4, 4, 4, 4, 4};
static const uint8_t method_tags[] = {[2] = 1, 4, 4, 4, 4, 4, 4, 4, 2};

static bool take_first_tag(cursor *c)
{
    cursor after = *c;
    if (cursor_number(&after, 1) != FIRST_TAG) {
        return false;
    }
    *c = after;
    return true;
}

static void skip_later_tags(cursor *c, pgoref_bytes sizes)
{
    for (uint32_t tag; (tag = cursor_number(c, 1)) != END_TAG;) {
        c->failed |= tag == FIRST_TAG || tag >= sizes.size;
        cursor_take(c, c->failed ? 0 : sizes.data[tag]);
    }
}

/* ---- Members ---- */

/* Skips the class, the type or prototype, the name and the flags. */
static void skip_member_head(cursor *c)
{
    cursor_take(c, INDEX + INDEX + WORD);
    cursor_leb128(c);
}

static void skip_field(cursor *c)
{
    skip_member_head(c);
    if (take_first_tag(c)) {
        cursor_leb128(c);
    }
    skip_later_tags(c, BYTES_OF_VALUE(field_tags));
}

/* Returns the offset of the method's code, or 0 if it has none. */
static uint32_t take_method_head(cursor *c)
{
    skip_member_head(c);
    return take_first_tag(c) ? cursor_number(c, WORD) : 0;
}

uint32_t abc_class_of(const abc_file *file, uint32_t offset)
{
    cursor c = cursor_at(file->bytes, offset);
    return abc_resolve(file, offset, ABC_CLASS_INDEX, cursor_number(&c, INDEX));
}

bool abc_find_code(const abc_file *file, uint32_t method, pgoref_bytes *code)
{
    cursor c = cursor_at(file->bytes, method);
    const uint32_t offset = take_method_head(&c);
    *code = (pgoref_bytes){0};
    if (offset == 0) {
        return true;
    }
    c = cursor_at(file->bytes, offset);
    cursor_leb128(&c); /* the number of registers */
    cursor_leb128(&c); /* of arguments */
    const uint32_t size = cursor_leb128(&c);
    cursor_leb128(&c); /* of try blocks */
    *code = cursor_take(&c, size);
    return !c.failed;
}

/* ---- Classes ---- */

typedef struct {
    abc_class_head head;
    uint32_t field_count, method_count;
} class_start;

/* Leaves the cursor at the later tags. */
static class_start take_class_start(cursor *c)
{
    class_start start = {0};
    cursor_leb128(c);
    start.head.descriptor = cursor_take(c, bytes_index(c->rest, 0));
    cursor_take(c, 1);
    c->failed |= start.head.descriptor.size > ABC_LONGEST_NAME;
    start.head.superclass = cursor_number(c, WORD);
    const uint32_t flags = cursor_leb128(c);
    start.head.is_interface = flags & ACCESS_INTERFACE;
    start.head.is_abstract = flags & ACCESS_ABSTRACT;
    start.field_count = cursor_leb128(c);
    start.method_count = cursor_leb128(c);
    if (take_first_tag(c)) {
        start.head.interfaces = cursor_take(c, (uint64_t)cursor_leb128(c) * INDEX);
    }
    return start;
}

abc_class_head abc_read_class(const abc_file *file, uint32_t offset)
{
    cursor c = cursor_at(file->bytes, offset);
    return take_class_start(&c).head;
}

/* Marks the class's methods. Returns its size, or 0 if it is damaged. */
static size_t walk_class(const abc_file *file, uint32_t offset, uint8_t *listed_methods)
{
    cursor c = cursor_at(file->bytes, offset);
    const class_start start = take_class_start(&c);
    skip_later_tags(&c, BYTES_OF_VALUE(class_tags));
    for (uint32_t i = 0; i < start.field_count && !c.failed; i++) {
        skip_field(&c);
    }
    for (uint32_t i = 0; i < start.method_count && !c.failed; i++) {
        const uint32_t method = (uint32_t)(file->bytes.size - c.rest.size);
        take_method_head(&c);
        skip_later_tags(&c, BYTES_OF_VALUE(method_tags));
        c.failed |= abc_class_of(file, method) != offset;
        if (!c.failed) {
            abc_set_bit(listed_methods, method);
        }
    }
    return c.failed ? 0 : file->bytes.size - c.rest.size - offset;
}

static void mark_damaged(abc_file *file, uint32_t offset)
{
    file->has_damaged_class = true;
    file->damaged_class = offset;
}

pgoref_status abc_index_classes(abc_file *file, arena *memory)
{
    uint8_t *defined = arena_zeroed(memory, file->bytes.size / 8 + 1, 1);
    uint8_t *listed = arena_zeroed(memory, file->bytes.size / 8 + 1, 1);
    file->defined_classes = defined;
    file->listed_methods = listed;
    if (!defined || !listed) {
        return PGOREF_NO_MEMORY;
    }
    cursor header = cursor_at(file->bytes, FOREIGN_AT);
    const uint32_t foreign_start = cursor_number(&header, WORD);
    const uint32_t foreign_size = cursor_number(&header, WORD);
    header = cursor_at(file->bytes, CLASS_COUNT_AT);
    const uint32_t count = cursor_number(&header, WORD);
    cursor index = cursor_at(file->bytes, cursor_number(&header, WORD));
    if (count > index.rest.size / WORD) {
        mark_damaged(file, CLASS_COUNT_AT);
    }
    pgoref_buffer classes = {0};
    size_t walked = 0; /* bounding this keeps the time linear, however the classes overlap */
    for (uint32_t i = 0; i < count && !file->has_damaged_class; i++) {
        const uint32_t offset = cursor_number(&index, WORD);
        if (offset >= foreign_start && offset - foreign_start < foreign_size) {
            continue;
        }
        const size_t size = walk_class(file, offset, listed);
        walked += size;
        if (size == 0 || walked > file->bytes.size) {
            mark_damaged(file, offset);
        } else {
            abc_set_bit(defined, offset);
            buffer_append(&classes, &offset, sizeof offset);
        }
    }
    KEEP_LIST(file->classes, memory, &classes);
    return memory->status;
}
