/* What the decoder, the view and the encoder share: the layout's constants (spec/ap.md).
 *
 * Comments that start with @, in all of the core, name steps of its proof: see fuzz/proof/. */
#ifndef PGOREF_AP_WIRE_H
#define PGOREF_AP_WIRE_H

#include <libdeflate.h>
#include <pgoref/ap.h>

enum {
    MAGIC = 0x0070612E,   /* ".ap\0" */
    VERSION = 0x00313030, /* "001\0" */
    METHODS_SECTION = 4,

    /* The sizes of the fixed parts. */
    FILE_HEAD = 24,
    PART_HEAD = 8, /* of the files, the table and a section */
    ENTRY_HEAD = 8,
    ROW_SIZE = 20,
    METHOD_HEAD = 16,
    CHUNK_HEAD = 12,
    CACHE_SIZE = 36,
    BRANCH_SIZE = 20,
    THROW_SIZE = 12,

    /* The decoder leaves an index in the scratch, for the view: the offset of each file entry,
     * then these words for each section, then the offset of each method. */
    SECTION_OFFSET = 0,
    SECTION_SIZE = 1,
    SECTION_FIRST_WORD = 2,
    SECTION_WORDS = 3
};

#define NO_FAULT ((pgoref_ap_fault){.rule = PGOREF_AP_RULES})

static inline uint32_t load_u32(const uint8_t *p)
{
    return p[0] + ((uint32_t)p[1] << 8) + ((uint32_t)p[2] << 16) + ((uint32_t)p[3] << 24);
}

static inline uint64_t load_u64(const uint8_t *p)
{
    return load_u32(p) + ((uint64_t)load_u32(p + 4) << 32);
}

static inline bool has_kind(uint32_t types, uint32_t kind)
{
    return (types & kind) != 0;
}

static inline uint32_t checksum_of(const uint8_t *start, uint32_t size)
{
    return libdeflate_adler32(1, start, size);
}

/* Of `count` offsets of strings in `data`, the lowest whose string also stands at a lower one,
 * or UINT32_MAX. Reorders the offsets, and may overwrite `spare` words after them, to be faster. */
uint32_t pgoref_ap_first_repeat(const uint8_t *data, uint32_t *strings, uint32_t count,
                                uint32_t spare);

#endif
