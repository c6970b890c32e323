/* Reading names from an .abc file. Every read goes through a cursor, which checks the bounds. */
#include "abc.h"

#include <pgoref/support/cursor.h>
#include <pgoref/support/report.h>

const pgoref_rule abc_rules[] = ABC_RULE_TABLE;

enum { SIZE_AT = 16, HEADER_SIZE_AT = 36 };
enum { SHORT_HEADER = 64, LONG_HEADER = 72, REGION_SIZE = 40, WORD = 4 };

/* The first words of a region. Each of its indexes is a count and then an offset. */
enum { REGION_START = 0, REGION_END = 1 };

enum { SHORTY_END = 0, SHORTY_REFERENCE = 14, ACCESS_STATIC = 8 };

/* ---- Words, arrays and strings ---- */

/* Returns word `i` of the bytes, or 0 if it is past their end. */
static uint32_t word_at(pgoref_bytes bytes, uint64_t i)
{
    cursor c = cursor_at(bytes, i * WORD);
    return cursor_number(&c, WORD);
}

/* Finds the array whose count is word `i` of `owner`, and whose offset is the next word.
 * False if the array does not fit in the file. */
static bool find_array(pgoref_bytes file, pgoref_bytes owner, size_t i, size_t item_size,
                       pgoref_bytes *array)
{
    const uint64_t count = word_at(owner, i);
    cursor c = cursor_at(file, count > 0 ? word_at(owner, i + 1) : 0);
    *array = cursor_take(&c, count * item_size);
    return !c.failed;
}

pgoref_bytes abc_string(const abc_file *file, uint32_t offset)
{
    cursor c = cursor_at(file->bytes, offset);
    cursor_leb128(&c); /* the length in UTF-16 */
    const pgoref_bytes window = cursor_take(&c, min_size(c.rest.size, ABC_LONGEST_NAME + 1));
    const size_t size = bytes_index(window, 0);
    const bool is_string = offset >= SHORT_HEADER && size < window.size;
    return (pgoref_bytes){window.data, is_string ? size : 0};
}

/* ---- The header and the regions (2, 3) ---- */

static pgoref_error fault_at(const pgoref_input *input, size_t rule, size_t offset)
{
    return (pgoref_error){.rule = &abc_rules[rule],
                          .has_offset = true,
                          .offset = min_size(offset, input->bytes.size)};
}

/* The class index follows the header, so its offset is the size of the header. */
static pgoref_status find_regions(const pgoref_input *input, abc_file *file)
{
    const uint32_t size = word_at(file->bytes, HEADER_SIZE_AT / WORD);
    if ((size != SHORT_HEADER && size != LONG_HEADER) || size > file->bytes.size) {
        return report(input, fault_at(input, ABC_RULE_HEADER, HEADER_SIZE_AT),
                      "class_idx_off is %u, must be the size of a whole header, 64 or 72; only "
                      "static ArkTS bytecode is read",
                      (unsigned)size);
    }
    const size_t last_words = size / WORD - 2;
    if (!find_array(file->bytes, file->bytes, last_words, REGION_SIZE, &file->regions)) {
        return report(input, fault_at(input, ABC_RULE_REGION, last_words * WORD),
                      "the list of regions must end within the file");
    }
    return PGOREF_OK;
}

static pgoref_status read_regions(const pgoref_input *input, const abc_file *file,
                                  uint8_t *class_starts)
{
    uint32_t last_end = 0;
    size_t indexed = 0; /* bounding this keeps the time linear, however the indexes overlap */
    for (pgoref_bytes region = file->regions; region.size > 0;
         region = bytes_after(region, REGION_SIZE)) {
        const size_t at = (size_t)(region.data - file->bytes.data);
        const uint32_t start = word_at(region, REGION_START);
        const uint32_t end = word_at(region, REGION_END);
        if (start < last_end || end < start || end > file->bytes.size) {
            return report(input, fault_at(input, ABC_RULE_REGION, at),
                          "the region runs from %u to %u, must lie between %u and %zu",
                          (unsigned)start, (unsigned)end, (unsigned)last_end, file->bytes.size);
        }
        last_end = end;
        pgoref_bytes classes;
        pgoref_bytes protos;
        if (!find_array(file->bytes, region, ABC_CLASS_INDEX, WORD, &classes) ||
            !find_array(file->bytes, region, ABC_PROTO_INDEX, WORD, &protos) ||
            classes.size > file->bytes.size - indexed) {
            return report(input, fault_at(input, ABC_RULE_INDEX, at),
                          "the region's indexes must fit in the file");
        }
        indexed += classes.size;
        for (size_t i = 0; i < classes.size / WORD; i++) {
            const uint32_t class = word_at(classes, i);
            if (class >= start && class < end) {
                abc_set_bit(class_starts, class);
            }
        }
    }
    return PGOREF_OK;
}

pgoref_status abc_open(const pgoref_input *input, arena *memory, abc_file *file)
{
    const pgoref_bytes bytes = input->bytes;
    *file = (abc_file){
        .name = input->name, .bytes = bytes, .checksum = word_at(bytes, ABC_CHECKSUM_AT / WORD)};
    if (!bytes_start_with(bytes, (pgoref_bytes){(const uint8_t *)"PANDA\0\0", 8})) {
        return report(input, fault_at(input, ABC_RULE_MAGIC, 0),
                      "is not bytecode, which starts with \"PANDA\"");
    }
    const uint32_t stated = word_at(bytes, SIZE_AT / WORD);
    if (stated != bytes.size) {
        return report(input, fault_at(input, ABC_RULE_SIZE, SIZE_AT),
                      "file_size is %u, must be the file's size, %zu", (unsigned)stated,
                      bytes.size);
    }
    if (find_regions(input, file) != PGOREF_OK) {
        return PGOREF_INVALID;
    }
    uint8_t *class_starts = arena_zeroed(memory, bytes.size / 8 + 1, 1);
    file->class_starts = class_starts;
    if (!class_starts) {
        return PGOREF_NO_MEMORY;
    }
    file->isa = abc_isa_of((pgoref_bytes){bytes.data + ABC_VERSION_AT, ABC_VERSION_SIZE});
    return read_regions(input, file, class_starts);
}

/* ---- Names (4) ---- */

pgoref_bytes abc_class(const abc_file *file, uint32_t offset)
{
    return abc_has_bit(file, file->class_starts, offset) ? abc_string(file, offset)
                                                         : (pgoref_bytes){0};
}

uint32_t abc_resolve(const abc_file *file, uint32_t owner, abc_index index, uint32_t i)
{
    size_t low = 0;
    size_t high = file->regions.size / REGION_SIZE;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        const pgoref_bytes region = bytes_after(file->regions, middle * REGION_SIZE);
        if (owner < word_at(region, REGION_START)) {
            high = middle;
        } else if (owner >= word_at(region, REGION_END)) {
            low = middle + 1;
        } else {
            pgoref_bytes entries;
            find_array(file->bytes, region, index, WORD, &entries);
            return word_at(entries, i);
        }
    }
    return 0;
}

typedef struct {
    const abc_file *file;
    uint32_t offset;
    pgoref_bytes shorty; /* two types in each byte, the low half first */
    cursor references;
} prototype;

static unsigned shorty_at(pgoref_bytes shorty, size_t i)
{
    cursor c = cursor_at(shorty, i / 2);
    return cursor_number(&c, 1) >> i % 2 * 4 & 15;
}

/* Takes the next reference if type `i` is one. */
static bool put_type(prototype *proto, size_t i, pgoref_buffer *out)
{
    static const char codes[] = "?VZBHSCIUFDJQA??"; /* the descriptors, by their shorty codes */
    const unsigned code = shorty_at(proto->shorty, i);
    pgoref_bytes descriptor = {(const uint8_t *)&codes[code], 1};
    if (code == SHORTY_REFERENCE) {
        const uint32_t entry = cursor_number(&proto->references, 2);
        descriptor = abc_string(proto->file,
                                abc_resolve(proto->file, proto->offset, ABC_CLASS_INDEX, entry));
    }
    return !proto->references.failed && abc_put_type(out, descriptor);
}

static bool put_prototype(const abc_file *file, uint32_t offset, size_t start, abc_method *method,
                          pgoref_buffer *out)
{
    prototype proto = {file, offset, cursor_at(file->bytes, offset).rest, {{0}, false}};
    size_t count = 0;
    while (count < ABC_LONGEST_NAME && shorty_at(proto.shorty, count) != SHORTY_END) {
        count++;
    }
    proto.references = cursor_at(file->bytes, (uint64_t)offset + (count / 4 + 1) * 2);

    /* The return type comes first in the file, and last in the name. */
    prototype first = proto;
    if (shorty_at(proto.shorty, 0) == SHORTY_REFERENCE) {
        cursor_take(&proto.references, 2);
    }
    bool is_valid = offset >= SHORT_HEADER;
    put_text(out, ":(");
    for (size_t i = 1; is_valid && i < count; i++) {
        if (i > 1) {
            put_char(out, ',');
        }
        is_valid = put_type(&proto, i, out) && out->size - start < ABC_LONGEST_NAME;
    }
    put_char(out, ')');
    method->signature_size = out->size - start;
    put_char(out, ':');
    return is_valid && put_type(&first, 0, out);
}

bool abc_read_method(const abc_file *file, uint32_t offset, abc_method *method, pgoref_buffer *out)
{
    cursor c = cursor_at(file->bytes, offset);
    method->class_offset = abc_resolve(file, offset, ABC_CLASS_INDEX, cursor_number(&c, 2));
    method->class = abc_string(file, method->class_offset);
    const uint32_t proto = abc_resolve(file, offset, ABC_PROTO_INDEX, cursor_number(&c, 2));
    const pgoref_bytes name = abc_string(file, cursor_number(&c, WORD));
    const uint32_t access = cursor_leb128(&c);

    const size_t start = out->size;
    put_bytes(out, name);
    const bool is_method = !c.failed && method->class.size > 0 && name.size > 0 &&
                           put_prototype(file, proto, start, method, out);
    if (access & ACCESS_STATIC) {
        put_text(out, " static");
    }
    return is_method && out->status == PGOREF_OK;
}
