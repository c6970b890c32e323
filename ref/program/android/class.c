/* The class and the methods of a Java class file (spec/class.md). */
#include "android.h"
#include "spec/class_rules.h"

#include <pgoref/support/cursor.h>

const pgoref_rule class_rules[] = CLASS_RULE_TABLE;

enum { VERSION_AT = 6, OLDEST_VERSION = 45 };

/* The tags of constants that need special care. */
enum { UTF8 = 1, LONG = 5, DOUBLE = 6, CLASS = 7 };

/* By tag, the bytes that follow it. Those of UTF8 give the size of more. */
static const uint8_t constant_sizes[] = {
    [UTF8] = 2, [3] = 4,  [4] = 4,  [LONG] = 8, [DOUBLE] = 8, [CLASS] = 2,
    [8] = 2,    [9] = 4,  [10] = 4, [11] = 4,   [12] = 4,     [15] = 3,
    [16] = 2,   [17] = 4, [18] = 4, [19] = 2,   [20] = 2};

typedef struct {
    const pgoref_input *file;
    cursor next;
    pgoref_buffer constants; /* of uint32_t: the offset of each, or 0 for an unusable index */
    pgoref_status status;    /* the first failure sticks */
} class_reader;

static uint32_t take_big_endian(cursor *c, size_t size)
{
    const pgoref_bytes bytes = cursor_take(c, size);
    uint32_t value = 0;
    for (size_t i = 0; i < bytes.size; i++) {
        value = value << 8 | bytes.data[i];
    }
    return value;
}

static size_t offset_of(const class_reader *r, const cursor *c)
{
    return r->file->bytes.size - c->rest.size;
}

static bool can_continue(const class_reader *r)
{
    return r->status == PGOREF_OK && !r->next.failed && r->constants.status == PGOREF_OK;
}

static pgoref_error fault(size_t rule, size_t offset)
{
    return (pgoref_error){.rule = &class_rules[rule], .offset = offset, .has_offset = true};
}

/* ---- The constant pool ---- */

static void add_constant(class_reader *r, size_t offset)
{
    buffer_append(&r->constants, &(uint32_t){(uint32_t)offset}, sizeof(uint32_t));
}

static void read_constant(class_reader *r)
{
    const size_t offset = offset_of(r, &r->next);
    const uint32_t tag = take_big_endian(&r->next, 1);
    if (r->next.failed) {
        return;
    }
    if (tag >= COUNT_OF(constant_sizes) || constant_sizes[tag] == 0) {
        r->status = report(r->file, fault(CLASS_RULE_TAG, offset),
                           "constant %zu has the tag %u, must have 1, 3 to 12 or 15 to 20",
                           BUFFER_COUNT(&r->constants, uint32_t), (unsigned)tag);
        return;
    }
    cursor_take(&r->next, tag == UTF8 ? take_big_endian(&r->next, 2) : constant_sizes[tag]);
    add_constant(r, offset);
    if (tag == LONG || tag == DOUBLE) { /* these take two indexes */
        add_constant(r, 0);
    }
}

static void read_constants(class_reader *r)
{
    const uint32_t count = take_big_endian(&r->next, 2);
    add_constant(r, 0);
    while (BUFFER_COUNT(&r->constants, uint32_t) < count && can_continue(r)) {
        read_constant(r);
    }
}

/* Takes an index off `c`, and returns a cursor after the tag of that constant. */
static cursor take_constant(class_reader *r, cursor *c, uint8_t tag)
{
    const size_t field = offset_of(r, c);
    const uint32_t index = take_big_endian(c, 2);
    const uint32_t offset = index < BUFFER_COUNT(&r->constants, uint32_t)
                                ? BUFFER_ITEMS(&r->constants, uint32_t)[index]
                                : 0;
    if (offset > 0 && r->file->bytes.data[offset] == tag) {
        return cursor_at(r->file->bytes, (uint64_t)offset + 1);
    }
    if (can_continue(r)) {
        r->status = report(r->file, fault(CLASS_RULE_INDEX, field),
                           "an index is %u, must be that of a constant of the kind %s",
                           (unsigned)index, tag == UTF8 ? "Utf8" : "Class");
    }
    return (cursor){.failed = true};
}

static pgoref_bytes take_text(class_reader *r, cursor *c)
{
    cursor text = take_constant(r, c, UTF8);
    return cursor_take(&text, take_big_endian(&text, 2));
}

/* ---- Members ---- */

static void skip_attributes(cursor *c)
{
    for (uint32_t count = take_big_endian(c, 2); count > 0 && !c->failed; count--) {
        cursor_take(c, 2); /* the name */
        cursor_take(c, take_big_endian(c, 4));
    }
}

static void skip_fields(cursor *c)
{
    for (uint32_t count = take_big_endian(c, 2); count > 0 && !c->failed; count--) {
        cursor_take(c, 6); /* the flags, the name and the type */
        skip_attributes(c);
    }
}

static void start_name(name_writer *writer, pgoref_bytes class_name)
{
    buffer_clear(&writer->text);
    put_part(writer, bytes_of("L"));
    put_part(writer, class_name);
    put_part(writer, bytes_of(";"));
}

static void read_members(class_reader *r, name_writer *writer, names *members)
{
    cursor *c = &r->next;
    cursor_take(c, 2); /* the flags */
    cursor this_class = take_constant(r, c, CLASS);
    const pgoref_bytes class_name = take_text(r, &this_class);
    start_name(writer, class_name);
    add_member(members, finish_modified_utf8(writer), IS_DEFINED | IS_UNDEXED);
    cursor_take(c, 2);                                   /* the superclass */
    cursor_take(c, 2 * (uint64_t)take_big_endian(c, 2)); /* the interfaces */
    skip_fields(c);
    for (uint32_t count = take_big_endian(c, 2); count > 0 && can_continue(r); count--) {
        cursor_take(c, 2); /* the flags */
        start_name(writer, class_name);
        put_part(writer, bytes_of("->"));
        put_part(writer, take_text(r, c));
        put_part(writer, take_text(r, c));
        add_member(members, finish_modified_utf8(writer), IS_DEFINED);
        skip_attributes(c);
    }
    skip_attributes(c);
}

static pgoref_status check_end(const class_reader *r)
{
    const size_t offset = offset_of(r, &r->next);
    if (r->next.failed) {
        return report(r->file, fault(CLASS_RULE_END, offset),
                      "is cut off: the part that starts here must end by 0x%zx",
                      r->file->bytes.size);
    }
    if (r->next.rest.size > 0) {
        return report(r->file, fault(CLASS_RULE_END, offset),
                      "has %zu more bytes, must end after its attributes", r->next.rest.size);
    }
    return PGOREF_OK;
}

/* Calls are inlined, since most of them read a single number. */
__attribute__((flatten)) pgoref_status read_class(const pgoref_input *file, name_writer *writer,
                                                  android_code *code)
{
    class_reader r = {.file = file, .next = cursor_at(file->bytes, VERSION_AT)};
    const uint32_t version = take_big_endian(&r.next, 2);
    if (!r.next.failed && version < OLDEST_VERSION) {
        return report(file, fault(CLASS_RULE_VERSION, VERSION_AT),
                      "the version is %u, must be at least %d", (unsigned)version, OLDEST_VERSION);
    }
    read_constants(&r);
    if (can_continue(&r)) {
        read_members(&r, writer, &code->members);
    }
    const pgoref_status status = first_failure(r.status, r.constants.status);
    pgoref_buffer_free(&r.constants);
    return status != PGOREF_OK ? status : check_end(&r);
}
