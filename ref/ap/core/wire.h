/* What the decoder, the view and the encoder share: the layout's constants (spec/ap.md).
 *
 * Comments that start with @ are ACSL contracts, which `make prove` checks: see fuzz/proof/. */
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

/*@ requires \valid_read(p + (0 .. 3)); assigns \nothing; */
static inline uint32_t load_u32(const uint8_t *p)
{
    return (uint32_t)p[0] | (uint32_t)p[1] << 8 | (uint32_t)p[2] << 16 | (uint32_t)p[3] << 24;
}

/*@ requires \valid_read(p + (0 .. 7)); assigns \nothing; */
static inline uint64_t load_u64(const uint8_t *p)
{
    return (uint64_t)load_u32(p) | (uint64_t)load_u32(p + 4) << 32;
}

/*@ requires \valid_read(section + (0 .. size - 1)); assigns \nothing; */
static inline uint32_t checksum_of(const uint8_t *section, uint32_t size)
{
    return libdeflate_adler32(1, section, size);
}

/*@ predicate string_at(uint8_t *data, integer offset) =
        \exists integer nul; offset <= nul < UINT32_MAX && data[nul] == 0 &&
                             \valid_read(data + (0 .. nul));
    predicate strings_at(uint8_t *data, uint32_t *offsets, integer count) =
        \forall integer i; 0 <= i < count ==> string_at(data, offsets[i]); */

/* Of `count` offsets of strings in `data`, the lowest whose string also stands at a lower one,
 * or UINT32_MAX. Reorders the offsets. */
/*@ requires \valid(offsets + (0 .. count - 1)) && strings_at(data, offsets, count);
    assigns offsets[0 .. count - 1]; */
uint32_t pgoref_ap_first_repeat(const uint8_t *data, uint32_t *offsets, uint32_t count);

#endif
