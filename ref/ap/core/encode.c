/* The .ap encoder, in the order of spec/ap.md.
 *
 * It holds no rule: it lays the profile out and lets the decoder judge the bytes, so the two
 * cannot disagree. With no room to write in, the same walk measures. */
#include "wire.h"

typedef struct {
    uint8_t *data;
    uint32_t capacity; /* below UINT32_MAX */
    uint32_t at;       /* may pass the capacity, and sticks at UINT32_MAX */
    uint32_t types_seen;
} encoder;

#ifdef __FRAMAC__
#include "contracts/encode.acsl"
#endif

/* ---- Storing into room that is known to be there ---- */

/* The low `size` bytes. Going through an array lets compilers make it one store. */
static inline void store(uint8_t *p, uint64_t value, size_t size)
{
    const uint8_t bytes[8] = {(uint8_t)(value % 256),
                              (uint8_t)(value / 0x100 % 256),
                              (uint8_t)(value / 0x10000 % 256),
                              (uint8_t)(value / 0x1000000 % 256),
                              (uint8_t)(value / 0x100000000 % 256),
                              (uint8_t)(value / 0x10000000000 % 256),
                              (uint8_t)(value / 0x1000000000000 % 256),
                              (uint8_t)(value / 0x100000000000000)};
    /*@ BYTES_LOOP; */
    for (size_t i = 0; i < size; i++) {
        p[i] = bytes[i];
    }
}

static void store_u32(uint8_t *p, uint32_t value)
{
    store(p, value, 4);
}

static void store_slot(uint8_t *p, const pgoref_ap_slot *slot)
{
    store_u32(p, slot->class_idx);
    store_u32(p + 4, (uint32_t)(slot->file < 0 ? slot->file + INT64_C(0x100000000) : slot->file));
}

static void store_cache(uint8_t *p, const pgoref_ap_cache *cache)
{
    store_u32(p, cache->pc);
    store_slot(p + 4, &cache->slots[0]);
    store_slot(p + 12, &cache->slots[1]);
    store_slot(p + 20, &cache->slots[2]);
    store_slot(p + 28, &cache->slots[3]);
}

static void store_branch(uint8_t *p, const pgoref_ap_branch *branch)
{
    store_u32(p, branch->pc);
    store(p + 4, branch->taken, 8);
    store(p + 12, branch->not_taken, 8);
}

static void store_throw(uint8_t *p, const pgoref_ap_throw *site)
{
    store_u32(p, site->pc);
    store(p + 4, site->taken, 8);
}

static void store_row(uint8_t *p, uint32_t checksum, uint32_t size, uint32_t file)
{
    store_u32(p, checksum);
    store_u32(p + 4, 0);
    store_u32(p + 8, size);
    store_u32(p + 12, METHODS_SECTION);
    store_u32(p + 16, file);
}

/* ---- Writing within bounds ---- */

/* Advances over `count` items of `size` bytes. Returns where they start. */
static uint32_t claim(encoder *e, size_t count, uint32_t size)
{
    const uint32_t start = e->at;
    const uint64_t end = count < UINT32_MAX ? start + (uint64_t)count * size : UINT32_MAX;
    e->at = end < UINT32_MAX ? (uint32_t)end : UINT32_MAX;
    return start;
}

/* Is there room for all that was claimed? Then every size and count so far fits 32 bits. */
static bool has_room(const encoder *e)
{
    return e->at <= e->capacity;
}

/* Stores the two fields that start the file list, the table and a section. Like every head, they
 * are stored after what they describe. */
static void put_head(encoder *e, uint32_t head, size_t count, uint32_t second)
{
    if (has_room(e)) {
        store_u32(e->data + head, (uint32_t)count);
        store_u32(e->data + head + 4, second);
    }
}

/* ---- Strings (3.1) and the files (3.3) ---- */

static void write_string(encoder *e, pgoref_bytes text)
{
    const uint32_t head = claim(e, 1, 4);
    const uint32_t start = claim(e, text.size, 1);
    const uint32_t nul = claim(e, 1, 1);
    if (!has_room(e)) {
        return;
    }
    uint8_t *out = e->data;
    /*@ TEXT_LOOP; */
    for (size_t i = 0; i < text.size; i++) {
        out[start + i] = text.data[i];
    }
    out[nul] = 0;
    store_u32(out + head, e->at - start);
}

static void write_entry(encoder *e, pgoref_ap_file file)
{
    const uint32_t head = claim(e, 1, 4);
    write_string(e, file.name);
    if (has_room(e)) {
        store_u32(e->data + head, file.type);
    }
}

static void write_files(encoder *e, const pgoref_ap_profile *profile)
{
    const uint32_t head = claim(e, 1, PART_HEAD);
    /*@ ENTRIES_LOOP; */
    for (size_t i = 0; i < profile->file_count; i++) {
        write_entry(e, profile->files[i]);
    }
    put_head(e, head, profile->file_count, e->at - head);
}

/* ---- Chunks (3.7) and methods (3.6) ---- */

/* Returns where the records go; NULL without room, or without records, which get no chunk. */
static uint8_t *begin_chunk(encoder *e, uint32_t kind, size_t count, uint32_t record_size)
{
    if (count == 0) {
        return NULL;
    }
    const uint32_t head = claim(e, 1, CHUNK_HEAD);
    const uint32_t records = claim(e, count, record_size);
    if (!has_room(e)) {
        return NULL;
    }
    store_u32(e->data + head, kind);
    store_u32(e->data + head + 4, (uint32_t)count);
    store_u32(e->data + head + 8, e->at - head);
    return e->data + records;
}

static void write_caches(encoder *e, const pgoref_ap_cache *caches, size_t count)
{
    uint8_t *out = begin_chunk(e, PGOREF_AP_CACHES, count, CACHE_SIZE);
    /*@ RECORDS_LOOP(caches, CACHE_SIZE); */
    for (size_t i = 0; out != NULL && i < count; i++) {
        store_cache(out + i * CACHE_SIZE, &caches[i]);
    }
}

static void write_branches(encoder *e, const pgoref_ap_branch *branches, size_t count)
{
    uint8_t *out = begin_chunk(e, PGOREF_AP_BRANCHES, count, BRANCH_SIZE);
    /*@ RECORDS_LOOP(branches, BRANCH_SIZE); */
    for (size_t i = 0; out != NULL && i < count; i++) {
        store_branch(out + i * BRANCH_SIZE, &branches[i]);
    }
}

static void write_throws(encoder *e, const pgoref_ap_throw *throws, size_t count)
{
    uint8_t *out = begin_chunk(e, PGOREF_AP_THROWS, count, THROW_SIZE);
    /*@ RECORDS_LOOP(throws, THROW_SIZE); */
    for (size_t i = 0; out != NULL && i < count; i++) {
        store_throw(out + i * THROW_SIZE, &throws[i]);
    }
}

static uint32_t types_of(const pgoref_ap_method *m)
{
    return (m->cache_count > 0 ? PGOREF_AP_CACHES : 0U) +
           (m->branch_count > 0 ? PGOREF_AP_BRANCHES : 0U) +
           (m->throw_count > 0 ? PGOREF_AP_THROWS : 0U);
}

static void write_chunks(encoder *e, const pgoref_ap_method *m)
{
    write_caches(e, m->caches, m->cache_count);
    write_branches(e, m->branches, m->branch_count);
    write_throws(e, m->throws, m->throw_count);
}

static void write_method(encoder *e, const pgoref_ap_method *m)
{
    const uint32_t types = types_of(m);
    const uint32_t head = claim(e, 1, METHOD_HEAD);
    write_chunks(e, m);
    if (has_room(e)) {
        store_u32(e->data + head, m->method_idx);
        store_u32(e->data + head + 4, m->class_idx);
        store_u32(e->data + head + 8, types);
        store_u32(e->data + head + 12, e->at - head);
    }
    e->types_seen |= types;
}

/* ---- Sections (3.5) and the table (3.4) ---- */

static void write_section(encoder *e, const pgoref_ap_section *s)
{
    const uint32_t head = claim(e, 1, PART_HEAD);
    /*@ METHODS_LOOP; */
    for (size_t i = 0; i < s->method_count; i++) {
        write_method(e, &s->methods[i]);
    }
    put_head(e, head, s->method_count, s->file);
}

/* Writes section `i`, and its row among those that start at `rows`. */
static void write_section_and_row(encoder *e, const pgoref_ap_section *s, uint32_t rows, size_t i)
{
    const uint32_t start = e->at;
    write_section(e, s);
    if (has_room(e)) {
        const uint32_t size = e->at - start;
        store_row(e->data + rows + i * ROW_SIZE, checksum_of(e->data + start, size), size, s->file);
    }
}

static void write_sections(encoder *e, const pgoref_ap_profile *profile)
{
    const uint32_t head = claim(e, 1, PART_HEAD);
    const uint32_t rows = claim(e, profile->section_count, ROW_SIZE);
    const uint32_t table_size = e->at - head;
    /*@ SECTIONS_LOOP; */
    for (size_t i = 0; i < profile->section_count; i++) {
        write_section_and_row(e, &profile->sections[i], rows, i);
    }
    put_head(e, head, profile->section_count, table_size);
}

/* ---- The whole file (3), and the header (3.2) ---- */

static void put_header(encoder *e, uint32_t version_types, uint32_t size)
{
    if (has_room(e)) {
        store_u32(e->data, MAGIC);
        store_u32(e->data + 4, VERSION);
        store_u32(e->data + 8, version_types);
        store_u32(e->data + 12, e->types_seen);
        store_u32(e->data + 16, size);
    }
}

static void write_profile(encoder *e, const pgoref_ap_profile *profile)
{
    claim(e, 1, FILE_HEAD - 4); /* the last field is the context's size */
    write_string(e, profile->context);
    const uint32_t header_size = e->at;
    write_files(e, profile);
    write_sections(e, profile);
    put_header(e, profile->version_types, header_size);
}

__attribute__((flatten)) uint32_t pgoref_ap_encoded_size(const pgoref_ap_profile *profile)
{
    encoder state = {NULL, 0, 0, 0};
    write_profile(&state, profile);
    return state.at;
}

__attribute__((flatten)) pgoref_ap_status pgoref_ap_encode(const pgoref_ap_profile *profile,
                                                           const pgoref_ap_options *options,
                                                           uint8_t *out, size_t capacity,
                                                           pgoref_ap_fault *fault)
{
    encoder state = {out, capacity < UINT32_MAX ? (uint32_t)capacity : UINT32_MAX - 1, 0, 0};
    /*@ ghost prove_values_suffice(profile); */
    write_profile(&state, profile);
    if (!has_room(&state)) {
        *fault = NO_FAULT;
        return PGOREF_AP_NO_ROOM;
    }
    pgoref_ap_view view;
    return pgoref_ap_decode((pgoref_bytes){out, state.at}, options, &view, fault);
}
