/* The names of a program's classes and methods: writing them within a limit, and keeping them. */
#include "android.h"

const pgoref_rule android_rules[] = ANDROID_RULE_TABLE;

void add_member(names *members, pgoref_bytes name, unsigned facts)
{
    uint8_t *known = NAMES_VALUE(members, uint8_t, names_add(members, name));
    if (known) {
        *known |= (uint8_t)facts;
    }
}

unsigned facts_of(const names *members, pgoref_bytes name)
{
    const uint8_t *facts = NAMES_FIND_VALUE(members, uint8_t, name);
    return facts ? *facts : 0;
}

/* ---- ANDROID-NAME-TOTAL ---- */

enum { FREE_BYTES = 256 << 10, BYTES_PER_FILE_BYTE = 16 };
enum { COST_OF_PART = 8 }; /* even an empty one takes time */
#define MOST_BYTES ((uint64_t)4 << 30)

static uint64_t limit_of(const name_writer *writer)
{
    const uint64_t limit = FREE_BYTES + BYTES_PER_FILE_BYTE * writer->file_bytes;
    return limit < MOST_BYTES ? limit : MOST_BYTES;
}

bool can_write(const name_writer *writer)
{
    return writer->used <= limit_of(writer) && writer->text.status == PGOREF_OK;
}

pgoref_status writer_status(const name_writer *writer, const pgoref_input *file)
{
    if (writer->used <= limit_of(writer)) {
        return writer->text.status;
    }
    return report(file, (pgoref_error){.rule = &android_rules[ANDROID_RULE_NAME_TOTAL]},
                  "the program's names take over %ju bytes, which is the most for files of %ju",
                  (uintmax_t)limit_of(writer), (uintmax_t)writer->file_bytes);
}

void put_part(name_writer *writer, pgoref_bytes part)
{
    count_work(writer, part.size + COST_OF_PART);
    if (can_write(writer)) {
        put_bytes(&writer->text, part);
    }
}

/* ---- Modified UTF-8 ---- */

/* It writes a character above U+FFFF as two surrogates, each as 0xED, 0xAx or 0xBx, and a byte. */
enum { SURROGATE_START = 0xED, PAIR_SIZE = 6 };

static bool starts_with_pair(pgoref_bytes text)
{
    const uint8_t *c = text.data;
    return text.size >= PAIR_SIZE && c[0] == SURROGATE_START && c[1] >> 4 == 0xA &&
           c[3] == SURROGATE_START && c[4] >> 4 == 0xB;
}

static uint32_t surrogate_bits(const uint8_t *c)
{
    return (c[1] & 0x0FU) << 6 | (c[2] & 0x3FU);
}

/* The other difference is NUL, which is left as it is, since no rule can name it. */
pgoref_bytes finish_modified_utf8(name_writer *writer)
{
    const pgoref_bytes text = buffer_bytes(&writer->text);
    uint8_t *out = writer->text.data;
    size_t size = bytes_index(text, SURROGATE_START);
    for (size_t at = size; at < text.size;) {
        if (!starts_with_pair(bytes_after(text, at))) {
            out[size++] = text.data[at++];
            continue;
        }
        const uint32_t character =
            0x10000 + (surrogate_bits(text.data + at) << 10 | surrogate_bits(text.data + at + 3));
        out[size++] = (uint8_t)(0xF0 | character >> 18);
        out[size++] = (uint8_t)(0x80 | (character >> 12 & 0x3F));
        out[size++] = (uint8_t)(0x80 | (character >> 6 & 0x3F));
        out[size++] = (uint8_t)(0x80 | (character & 0x3F));
        at += PAIR_SIZE;
    }
    buffer_truncate(&writer->text, size);
    return buffer_bytes(&writer->text);
}
