/* The .ap encoder, in the order of spec/ap.md.
 *
 * It holds no rule: it lays the profile out and lets the decoder judge the bytes, so the two
 * cannot disagree. With no room to write in, the same walk measures. */
#include "wire.h"

typedef struct {
    uint8_t *data;
    uint32_t capacity; /* below UINT32_MAX */
    uint32_t at;       /* may pass the capacity, and sticks at UINT32_MAX */
} encoder;

/* For the contracts. A function that WRITES stays within the output and never moves back. `p` is
 * the ROOM for the last `size` bytes if it points at them and they fit, or is NULL. */
/* clang-format off */
#ifdef __FRAMAC__
#define OUTPUT e->data[0 .. e->capacity - 1]
#define HAS_OUTPUT (e->capacity < UINT32_MAX && \valid(&OUTPUT))
#define WRITES requires HAS_OUTPUT; ensures e->at >= \old(e->at); assigns e->at, OUTPUT
#define WRITES_EACH(i, count) loop invariant e->at >= \at(e->at, LoopEntry); \
                              loop assigns i, e->at, OUTPUT; loop variant count - i
#define FILLS_EACH(i, count) loop assigns i, OUTPUT; loop variant count - i
#define ROOM(p, size) (p == \null || size <= e->at <= e->capacity && p == e->data + (e->at - size))
#endif
/* clang-format on */

/* The low `size` bytes. Going through an array lets compilers make it one store. */
/*@ requires size <= 8 && \valid(p + (0 .. size - 1)); assigns p[0 .. size - 1]; */
static void store(uint8_t *p, uint64_t value, size_t size)
{
    const uint8_t bytes[8] = {(uint8_t)(value % 256),
                              (uint8_t)(value / 0x100 % 256),
                              (uint8_t)(value / 0x10000 % 256),
                              (uint8_t)(value / 0x1000000 % 256),
                              (uint8_t)(value / 0x100000000 % 256),
                              (uint8_t)(value / 0x10000000000 % 256),
                              (uint8_t)(value / 0x1000000000000 % 256),
                              (uint8_t)(value / 0x100000000000000)};
    /*@ loop invariant i <= size; loop assigns i, p[0 .. size - 1]; loop variant size - i; */
    for (size_t i = 0; i < size; i++) {
        p[i] = bytes[i]; /* NOLINT(clang-analyzer-core.NullDereference): the proof rules it out */
    }
}

/* Advances over `count` items of `size` bytes. Returns where they go, or NULL without room. */
/*@ requires HAS_OUTPUT && size > 0;
    ensures e->at == \min(\old(e->at) + count * size, UINT32_MAX) && ROOM(\result, count * size);
    assigns e->at; */
static uint8_t *claim(encoder *e, size_t count, uint32_t size)
{
    const uint32_t start = e->at;
    e->at = count <= (UINT32_MAX - start) / size ? start + (uint32_t)count * size : UINT32_MAX;
    return e->at <= e->capacity ? e->data + start : NULL;
}

/* Heads are stored after what they describe. A count that does not fit has left no room. */
/*@ requires HAS_OUTPUT; assigns OUTPUT; */
static void put(encoder *e, uint64_t offset, uint64_t value)
{
    if (e->capacity >= 4 && offset <= e->capacity - 4) {
        store(e->data + offset, value, 4);
    }
}

/* Returns the offset of the `size` bytes left for a head. */
/*@ requires HAS_OUTPUT && size > 0; ensures \result == \old(e->at) <= e->at; assigns e->at; */
static uint64_t leave_head(encoder *e, uint32_t size)
{
    const uint32_t start = e->at;
    claim(e, 1, size);
    return start;
}

/* A string with its size before it. */
/*@ requires readable(text); WRITES; */
static void write_string(encoder *e, pgoref_bytes text)
{
    const uint64_t head = leave_head(e, 4);
    const uint32_t start = e->at;
    uint8_t *out = claim(e, text.size, 1);
    /*@ FILLS_EACH(i, text.size); */
    for (size_t i = 0; out != NULL && i < text.size; i++) {
        out[i] = text.data[i];
    }
    out = claim(e, 1, 1);
    if (out != NULL) {
        *out = 0;
    }
    put(e, head, e->at - start);
}

/*@ requires valid_profile(profile); WRITES; */
static void write_files(encoder *e, const pgoref_ap_profile *profile)
{
    const uint64_t head = leave_head(e, PART_HEAD);
    /*@ WRITES_EACH(i, profile->file_count); */
    for (size_t i = 0; i < profile->file_count; i++) {
        put(e, leave_head(e, 4), profile->files[i].type);
        write_string(e, profile->files[i].name);
    }
    put(e, head, profile->file_count);
    put(e, head + 4, e->at - head);
}

/* Returns where the records go; NULL without room, or without records, which get no chunk. */
/*@ requires record_size > 0; WRITES; ensures ROOM(\result, count * record_size); */
static uint8_t *begin_chunk(encoder *e, uint32_t kind, size_t count, uint32_t record_size)
{
    if (count == 0) {
        return NULL;
    }
    const uint64_t head = leave_head(e, CHUNK_HEAD);
    uint8_t *records = claim(e, count, record_size);
    put(e, head, kind);
    put(e, head + 4, count);
    put(e, head + 8, e->at - head);
    return records;
}

/*@ requires \valid_read(caches + (0 .. count - 1)); WRITES; */
static void write_caches(encoder *e, const pgoref_ap_cache *caches, size_t count)
{
    uint8_t *out = begin_chunk(e, PGOREF_AP_CACHES, count, CACHE_SIZE);
    /*@ FILLS_EACH(i, count); */
    for (size_t i = 0; out != NULL && i < count; i++) {
        uint8_t *record = out + i * CACHE_SIZE;
        store(record, caches[i].pc, 4);
        /*@ FILLS_EACH(s, PGOREF_AP_SLOTS); */
        for (size_t s = 0; s < PGOREF_AP_SLOTS; s++) {
            const int64_t file = caches[i].slots[s].file;
            store(record + 4 + 8 * s, caches[i].slots[s].class_idx, 4);
            store(record + 8 + 8 * s, (uint32_t)(file < 0 ? file + 0x100000000 : file), 4);
        }
    }
}

/*@ requires \valid_read(branches + (0 .. count - 1)); WRITES; */
static void write_branches(encoder *e, const pgoref_ap_branch *branches, size_t count)
{
    uint8_t *out = begin_chunk(e, PGOREF_AP_BRANCHES, count, BRANCH_SIZE);
    /*@ FILLS_EACH(i, count); */
    for (size_t i = 0; out != NULL && i < count; i++) {
        store(out + i * BRANCH_SIZE, branches[i].pc, 4);
        store(out + i * BRANCH_SIZE + 4, branches[i].taken, 8);
        store(out + i * BRANCH_SIZE + 12, branches[i].not_taken, 8);
    }
}

/*@ requires \valid_read(throws + (0 .. count - 1)); WRITES; */
static void write_throws(encoder *e, const pgoref_ap_throw *throws, size_t count)
{
    uint8_t *out = begin_chunk(e, PGOREF_AP_THROWS, count, THROW_SIZE);
    /*@ FILLS_EACH(i, count); */
    for (size_t i = 0; out != NULL && i < count; i++) {
        store(out + i * THROW_SIZE, throws[i].pc, 4);
        store(out + i * THROW_SIZE + 4, throws[i].taken, 8);
    }
}

/* Returns the method's mask of types, as the next two return their methods'. */
/*@ requires valid_method(method); WRITES; */
static uint32_t write_method(encoder *e, const pgoref_ap_method *method)
{
    const uint32_t types = (method->cache_count > 0 ? PGOREF_AP_CACHES : 0U) +
                           (method->branch_count > 0 ? PGOREF_AP_BRANCHES : 0U) +
                           (method->throw_count > 0 ? PGOREF_AP_THROWS : 0U);
    const uint64_t head = leave_head(e, METHOD_HEAD);
    write_caches(e, method->caches, method->cache_count);
    write_branches(e, method->branches, method->branch_count);
    write_throws(e, method->throws, method->throw_count);
    put(e, head, method->method_idx);
    put(e, head + 4, method->class_idx);
    put(e, head + 8, types);
    put(e, head + 12, e->at - head);
    return types;
}

/*@ requires valid_section(section) && row < 1 << 39; WRITES; */
static uint32_t write_section(encoder *e, const pgoref_ap_section *section, uint64_t row)
{
    uint32_t types = 0;
    const uint64_t head = leave_head(e, PART_HEAD);
    /*@ loop assigns types; WRITES_EACH(i, section->method_count); */
    for (size_t i = 0; i < section->method_count; i++) {
        types |= write_method(e, &section->methods[i]);
    }
    put(e, head, section->method_count);
    put(e, head + 4, section->file);

    const uint32_t size = e->at - (uint32_t)head;
    put(e, row, e->at <= e->capacity ? checksum_of(e->data + head, size) : 0);
    put(e, row + 4, 0);
    put(e, row + 8, size);
    put(e, row + 12, METHODS_SECTION);
    put(e, row + 16, section->file);
    return types;
}

/*@ requires valid_profile(profile); WRITES; */
static uint32_t write_sections(encoder *e, const pgoref_ap_profile *profile)
{
    const uint64_t head = leave_head(e, PART_HEAD);
    claim(e, profile->section_count, ROW_SIZE);
    put(e, head, profile->section_count);
    put(e, head + 4, e->at - head);

    uint32_t types = 0;
    /*@ loop assigns types; WRITES_EACH(i, profile->section_count); */
    for (size_t i = 0; i < profile->section_count && e->at < UINT32_MAX; i++) {
        types |= write_section(e, &profile->sections[i], head + PART_HEAD + (uint64_t)i * ROW_SIZE);
    }
    return types;
}

/*@ requires valid_profile(profile); WRITES; */
static void write_profile(encoder *e, const pgoref_ap_profile *profile)
{
    leave_head(e, FILE_HEAD - 4); /* the last field is the context's size */
    write_string(e, profile->context);
    put(e, 0, MAGIC);
    put(e, 4, VERSION);
    put(e, 8, profile->version_types);
    put(e, 16, e->at);
    write_files(e, profile);
    put(e, 12, write_sections(e, profile));
}

/*@ requires valid_profile(profile); assigns \nothing; */
__attribute__((flatten)) uint32_t pgoref_ap_encoded_size(const pgoref_ap_profile *profile)
{
    encoder state = {NULL, 0, 0};
    write_profile(&state, profile);
    return state.at;
}

/*@ requires valid_profile(profile) && \valid_read(options) && valid_options(*options);
    requires \valid(out + (0 .. capacity - 1)) && valid_fault(fault, *options);
    assigns out[0 .. capacity - 1], options->scratch[0 .. options->scratch_words - 1], *fault; */
__attribute__((flatten)) pgoref_ap_status pgoref_ap_encode(const pgoref_ap_profile *profile,
                                                           const pgoref_ap_options *options,
                                                           uint8_t *out, size_t capacity,
                                                           pgoref_ap_fault *fault)
{
    encoder state = {out, capacity < UINT32_MAX ? (uint32_t)capacity : UINT32_MAX - 1, 0};
    write_profile(&state, profile);
    if (state.at > state.capacity) {
        *fault = NO_FAULT;
        return PGOREF_AP_NO_ROOM;
    }
    pgoref_ap_view view;
    return pgoref_ap_decode((pgoref_bytes){out, state.at}, options, &view, fault);
}
