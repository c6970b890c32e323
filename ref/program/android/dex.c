/* The classes and methods of a DEX file (spec/dex.md). */
#include "android.h"
#include "spec/dex_rules.h"

#include <pgoref/support/cursor.h>

#include <libdeflate.h>

const pgoref_rule dex_rules[] = DEX_RULE_TABLE;

enum { OLDEST_VERSION = 35, CONTAINER_VERSION = 41, NEWEST_VERSION = 41 };
enum { HEADER_SIZE = 0x70, CONTAINER_HEADER_SIZE = 0x78, LITTLE_ENDIAN_TAG = 0x12345678 };

/* Offsets in a header. */
enum {
    VERSION_AT = 4,
    CHECKSUM_AT = 8,
    CHECKSUM_END = 12,
    FILE_SIZE_AT = 0x20,
    HEADER_SIZE_AT = 0x24,
    ENDIAN_TAG_AT = 0x28,
    CONTAINER_SIZE_AT = 0x70,
    HEADER_OFFSET_AT = 0x74
};

/* Offsets in the entries of the tables. */
enum { PROTO_RETURN_AT = 4, PROTO_PARAMETERS_AT = 8 };
enum { METHOD_PROTO_AT = 2, METHOD_NAME_AT = 4, CLASS_DATA_AT = 24 };

typedef enum { STRINGS, TYPES, PROTOS, METHODS, CLASSES, TABLES } table_kind;

static const struct {
    const char *name;
    size_t count_at; /* in the header; the table's offset follows */
    size_t entry_size;
} layouts[TABLES] = {{"string_ids", 0x38, 4},
                     {"type_ids", 0x40, 4},
                     {"proto_ids", 0x48, 12},
                     {"method_ids", 0x58, 8},
                     {"class_defs", 0x60, 32}};

typedef struct {
    const pgoref_input *file;
    name_writer *writer;
    android_code *code;
    size_t header; /* its offset, since a container has several */
    size_t size;   /* from that header to the next, or to the end */
    struct {
        size_t offset;
        uint32_t count;
    } tables[TABLES];
    pgoref_buffer is_defined; /* a byte for each of the method_ids */
    pgoref_status status;     /* the first failure sticks */
} dex_reader;

/* Reports a fault at `offset` unless the condition holds. False after any fault. */
__attribute__((format(printf, 5, 6))) static bool
require(dex_reader *r, bool condition, size_t rule, size_t offset, const char *format, ...)
{
    if (!condition && r->status == PGOREF_OK) {
        const pgoref_error error = {.rule = &dex_rules[rule], .offset = offset, .has_offset = true};
        va_list arguments;
        va_start(arguments, format);
        r->status = report_list(r->file, error, format, arguments);
        va_end(arguments);
    }
    return r->status == PGOREF_OK;
}

static bool can_continue(const dex_reader *r)
{
    return r->status == PGOREF_OK && can_write(r->writer);
}

/* Returns 0 past the end of the file. */
static uint32_t number_at(const dex_reader *r, size_t offset, size_t size)
{
    cursor c = cursor_at(r->file->bytes, offset);
    return cursor_number(&c, size);
}

static size_t offset_of(const dex_reader *r, const cursor *c)
{
    return r->file->bytes.size - c->rest.size;
}

/* ---- The header ---- */

/* Returns 0 if the bytes do not start as a DEX file does. */
static uint64_t version_of(pgoref_bytes bytes)
{
    cursor c = {bytes, false};
    const pgoref_bytes magic = cursor_take(&c, VERSION_AT);
    const pgoref_bytes digits = cursor_take(&c, 3);
    uint64_t version = 0;
    if (!bytes_equal(magic, bytes_of("dex\n")) || cursor_number(&c, 1) != 0 || c.failed ||
        parse_digits(digits, 10, &version) != NUMBER_OK) {
        return 0;
    }
    return version;
}

static bool require_field(dex_reader *r, size_t rule, const char *name, size_t at, size_t expected)
{
    const uint32_t found = number_at(r, r->header + at, 4);
    return require(r, found == expected, rule, r->header + at, "%s is 0x%x, must be 0x%zx", name,
                   (unsigned)found, expected);
}

static bool check_container(dex_reader *r)
{
    const size_t room = r->file->bytes.size - r->header;
    return require_field(r, DEX_RULE_SIZE, "container_size", CONTAINER_SIZE_AT,
                         r->file->bytes.size) &&
           require_field(r, DEX_RULE_HEADER, "header_offset", HEADER_OFFSET_AT, r->header) &&
           require(r, r->size >= CONTAINER_HEADER_SIZE && r->size <= room, DEX_RULE_SIZE,
                   r->header + FILE_SIZE_AT, "file_size is 0x%zx, must be from 0x%x to 0x%zx",
                   r->size, (unsigned)CONTAINER_HEADER_SIZE, room);
}

static bool check_header(dex_reader *r)
{
    const pgoref_bytes rest = bytes_after(r->file->bytes, r->header);
    const uint64_t version = version_of(rest);
    const uint64_t oldest = r->header == 0 ? OLDEST_VERSION : CONTAINER_VERSION;
    const bool is_container = version >= CONTAINER_VERSION;
    const size_t header_size = is_container ? CONTAINER_HEADER_SIZE : HEADER_SIZE;
    r->size = number_at(r, r->header + FILE_SIZE_AT, 4);
    return require(r, version > 0, DEX_RULE_VERSION, r->header,
                   "has no version, must start with \"dex\", LF, three digits and NUL") &&
           require(r, version >= oldest && version <= NEWEST_VERSION, DEX_RULE_VERSION,
                   r->header + VERSION_AT, "the version is %03ju, must be from %03ju to %03d",
                   (uintmax_t)version, (uintmax_t)oldest, NEWEST_VERSION) &&
           require(r, rest.size >= header_size, DEX_RULE_SIZE, r->header,
                   "the header has %zu bytes, must have %zu", rest.size, header_size) &&
           require_field(r, DEX_RULE_HEADER, "endian_tag", ENDIAN_TAG_AT, LITTLE_ENDIAN_TAG) &&
           require_field(r, DEX_RULE_HEADER, "header_size", HEADER_SIZE_AT, header_size) &&
           (is_container ? check_container(r)
                         : require_field(r, DEX_RULE_SIZE, "file_size", FILE_SIZE_AT, rest.size)) &&
           require_field(r, DEX_RULE_CHECKSUM, "checksum", CHECKSUM_AT,
                         libdeflate_adler32(1, rest.data + CHECKSUM_END, r->size - CHECKSUM_END));
}

static bool find_tables(dex_reader *r)
{
    for (size_t i = 0; i < TABLES; i++) {
        const size_t at = r->header + layouts[i].count_at;
        r->tables[i].count = number_at(r, at, 4);
        r->tables[i].offset = number_at(r, at + 4, 4);
        const uint64_t size = (uint64_t)r->tables[i].count * layouts[i].entry_size;
        const uint64_t end = r->tables[i].offset + size;
        require(r, end <= r->file->bytes.size, DEX_RULE_TABLE_END, at,
                "%s ends at 0x%jx, must end by 0x%zx", layouts[i].name, (uintmax_t)end,
                r->file->bytes.size);
        count_work(r->writer, size);
    }
    return can_continue(r);
}

/* ---- Names. Each is found through the offset of a field that holds its index. ---- */

static size_t entry_at(const dex_reader *r, table_kind table, uint32_t index)
{
    return r->tables[table].offset + index * layouts[table].entry_size;
}

static bool require_index(dex_reader *r, table_kind table, uint64_t index, size_t field)
{
    if (index < r->tables[table].count) {
        return true;
    }
    return require(r, false, DEX_RULE_INDEX, field, "an index into %s is %ju, must be below %u",
                   layouts[table].name, (uintmax_t)index, (unsigned)r->tables[table].count);
}

/* Returns the offset of the entry that the field's index picks, or 0 after a fault. */
static size_t follow(dex_reader *r, table_kind table, size_t field, size_t field_size)
{
    const uint32_t index = number_at(r, field, field_size);
    return require_index(r, table, index, field) ? entry_at(r, table, index) : 0;
}

/* Returns the file from the first character of the string on. */
static pgoref_bytes string_start(const dex_reader *r, size_t entry)
{
    cursor c = cursor_at(r->file->bytes, number_at(r, entry, 4));
    cursor_leb128(&c); /* the length in UTF-16 */
    return cursor_take(&c, c.rest.size);
}

static void put_string(dex_reader *r, size_t field)
{
    const size_t entry = follow(r, STRINGS, field, 4);
    if (!can_continue(r)) {
        return;
    }
    const pgoref_bytes rest = string_start(r, entry);
    const pgoref_bytes text = {rest.data, bytes_index(rest, 0)};
    if (require(r, text.size < rest.size, DEX_RULE_STRING, entry,
                "the string at 0x%x has no end, must have a NUL before 0x%zx",
                (unsigned)number_at(r, entry, 4), r->file->bytes.size)) {
        put_part(r->writer, text);
    }
}

static void put_type(dex_reader *r, size_t field, size_t field_size)
{
    put_string(r, follow(r, TYPES, field, field_size));
}

static void put_parameters(dex_reader *r, size_t field)
{
    const uint32_t list = number_at(r, field, 4);
    if (list == 0) {
        return;
    }
    cursor c = cursor_at(r->file->bytes, list);
    const uint32_t count = cursor_number(&c, 4);
    const size_t first = offset_of(r, &c);
    cursor_take(&c, (uint64_t)count * 2);
    require(r, !c.failed, DEX_RULE_PARAMETERS, field,
            "the list of parameters at 0x%x is cut off, must end by 0x%zx", (unsigned)list,
            r->file->bytes.size);
    for (size_t i = 0; i < count && can_continue(r); i++) {
        put_type(r, first + 2 * i, 2);
    }
}

static void put_method(dex_reader *r, size_t entry)
{
    put_type(r, entry, 2);
    put_part(r->writer, bytes_of("->"));
    put_string(r, entry + METHOD_NAME_AT);
    const size_t proto = follow(r, PROTOS, entry + METHOD_PROTO_AT, 2);
    put_part(r->writer, bytes_of("("));
    put_parameters(r, proto + PROTO_PARAMETERS_AT);
    put_part(r->writer, bytes_of(")"));
    put_type(r, proto + PROTO_RETURN_AT, 4);
}

/* ---- Classes and methods ---- */

/* The list gives each index as its distance from the one before. */
static void mark_methods(dex_reader *r, cursor *c, uint32_t count, uint32_t class_type)
{
    uint64_t index = 0;
    for (uint32_t i = 0; i < count; i++) {
        const size_t field = offset_of(r, c);
        index += cursor_leb128(c);
        cursor_leb128(c); /* access_flags */
        cursor_leb128(c); /* code_off */
        if (c->failed || !require_index(r, METHODS, index, field)) {
            return;
        }
        const uint32_t owner = number_at(r, entry_at(r, METHODS, (uint32_t)index), 2);
        require(r, owner == class_type, DEX_RULE_OWNER, field,
                "method %ju belongs to type %u, must belong to its class, type %u",
                (uintmax_t)index, (unsigned)owner, (unsigned)class_type);
        r->is_defined.data[index] = true;
    }
}

static void read_class_data(dex_reader *r, size_t entry)
{
    const uint32_t start = number_at(r, entry + CLASS_DATA_AT, 4);
    if (start == 0) {
        return;
    }
    cursor c = cursor_at(r->file->bytes, start);
    const size_t room = c.rest.size;
    const uint64_t static_fields = cursor_leb128(&c);
    const uint64_t instance_fields = cursor_leb128(&c);
    const uint32_t direct_methods = cursor_leb128(&c);
    const uint32_t virtual_methods = cursor_leb128(&c);
    for (uint64_t i = 0; i < static_fields + instance_fields && !c.failed; i++) {
        cursor_leb128(&c); /* field_idx_diff */
        cursor_leb128(&c); /* access_flags */
    }
    mark_methods(r, &c, direct_methods, number_at(r, entry, 4));
    mark_methods(r, &c, virtual_methods, number_at(r, entry, 4));
    count_work(r->writer, room - c.rest.size);
    require(r, !c.failed, DEX_RULE_CLASS_DATA, entry + CLASS_DATA_AT,
            "the class data at 0x%x is cut off or malformed, must be LEB128 numbers up to 0x%zx",
            (unsigned)start, r->file->bytes.size);
}

static pgoref_status read_members(dex_reader *r)
{
    buffer_clear(&r->is_defined);
    put_repeated(&r->is_defined, false, r->tables[METHODS].count);
    if (r->is_defined.status != PGOREF_OK) {
        return r->is_defined.status;
    }
    for (uint32_t i = 0; i < r->tables[CLASSES].count && can_continue(r); i++) {
        buffer_clear(&r->writer->text);
        put_type(r, entry_at(r, CLASSES, i), 4);
        add_member(&r->code->members, finish_modified_utf8(r->writer), IS_DEFINED);
        read_class_data(r, entry_at(r, CLASSES, i));
    }
    for (uint32_t i = 0; i < r->tables[METHODS].count && can_continue(r); i++) {
        buffer_clear(&r->writer->text);
        put_method(r, entry_at(r, METHODS, i));
        add_member(&r->code->members, finish_modified_utf8(r->writer),
                   r->is_defined.data[i] ? IS_DEFINED : IS_CALLED);
    }
    return r->status;
}

/* ---- R8's marker, a string such as ~~R8{"backend":"dex","pg-map-id":"66678a1"} ---- */

enum { LONGEST_MARKER = 1024 };

static void read_markers(dex_reader *r)
{
    const pgoref_bytes key = bytes_of("\"pg-map-id\":\"");
    for (uint32_t i = 0; i < r->tables[STRINGS].count && can_continue(r); i++) {
        pgoref_bytes rest = string_start(r, entry_at(r, STRINGS, i));
        if (!bytes_start_with(rest, bytes_of("~~R8{"))) {
            continue;
        }
        rest.size = min_size(rest.size, LONGEST_MARKER);
        const pgoref_bytes marker = bytes_take_until(&rest, 0);
        count_work(r->writer, marker.size);
        const size_t at = bytes_find(marker, key);
        if (at < marker.size) {
            pgoref_bytes value = bytes_after(marker, at + key.size);
            names_add(&r->code->mapping_ids, bytes_take_until(&value, '"'));
        }
    }
}

/* Calls are inlined, since most of them read a single number. */
__attribute__((flatten)) pgoref_status read_dex(const pgoref_input *file, name_writer *writer,
                                                android_code *code)
{
    dex_reader r = {.file = file, .writer = writer, .code = code};
    while (r.header < file->bytes.size && can_continue(&r) && check_header(&r) && find_tables(&r)) {
        r.status = read_members(&r);
        read_markers(&r);
        r.header += r.size;
    }
    pgoref_buffer_free(&r.is_defined);
    return r.status;
}
