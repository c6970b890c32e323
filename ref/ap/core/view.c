/* Zero-copy access to a decoded file.
 *
 * Every load checks its own bounds, so safety here does not rest on what the decoder checked. */
#include "wire.h"

/* The `size` bytes at `offset`, or none if they are not all there. */
/*@ requires readable(bytes);
    ensures readable(\result);
    ensures \result.size == size || (\result.size == 0 && \result.data == \null);
    assigns \nothing; */
static pgoref_bytes slice(pgoref_bytes bytes, uint64_t offset, uint64_t size)
{
    if (offset >= bytes.size || size > bytes.size - offset) {
        return (pgoref_bytes){NULL, 0};
    }
    return (pgoref_bytes){bytes.data + offset, (size_t)size};
}

/*@ requires readable(bytes); assigns \nothing; */
static uint32_t u32_at(pgoref_bytes bytes, uint64_t offset)
{
    const pgoref_bytes number = slice(bytes, offset, 4);
    return number.size == 4 ? load_u32(number.data) : 0;
}

/*@ requires valid_view(view); assigns \nothing; */
static uint32_t word_at(const pgoref_ap_view *view, uint64_t word)
{
    return word < view->index_words ? view->index[word] : 0;
}

/*@ requires valid_view(view) && \valid(file) && \separated(view, file);
    ensures \result ==> readable(file->name);
    assigns *file; */
bool pgoref_ap_get_file(const pgoref_ap_view *view, uint32_t i, pgoref_ap_file *file)
{
    const uint64_t entry = word_at(view, i);
    const uint32_t name_size = u32_at(view->bytes, entry + 4);
    if (i >= view->file_count || name_size == 0) {
        *file = (pgoref_ap_file){0};
        return false;
    }
    file->type = u32_at(view->bytes, entry);
    file->name = slice(view->bytes, entry + ENTRY_HEAD, name_size - 1);
    return true;
}

/*@ requires valid_view(view) && \valid(section) && \separated(view, section);
    assigns *section; */
bool pgoref_ap_get_section(const pgoref_ap_view *view, uint32_t i, pgoref_ap_section_view *section)
{
    if (i >= view->section_count) {
        *section = (pgoref_ap_section_view){0};
        return false;
    }
    const uint64_t word = view->file_count + (uint64_t)i * SECTION_WORDS;
    const uint64_t head = word_at(view, word + SECTION_OFFSET);
    section->method_count = u32_at(view->bytes, head);
    section->file = u32_at(view->bytes, head + 4);
    section->size = word_at(view, word + SECTION_SIZE);
    section->first_word = word_at(view, word + SECTION_FIRST_WORD);
    return true;
}

/* Takes the chunk at `offset`, if `present`. Returns the offset after it. */
/*@ requires readable(bytes) && \valid(records) && offset < 1 << 40 && stride <= CACHE_SIZE;
    ensures readable(records->bytes) && \result < offset + (1 << 38);
    assigns *records; */
static uint64_t take_chunk(pgoref_bytes bytes, uint64_t offset, bool present, uint32_t stride,
                           pgoref_ap_records *records)
{
    const uint32_t count = present ? u32_at(bytes, offset + 4) : 0;
    const uint64_t size = (uint64_t)count * stride;
    *records = (pgoref_ap_records){count, stride, slice(bytes, offset + CHUNK_HEAD, size)};
    return present ? offset + CHUNK_HEAD + size : offset;
}

/*@ requires valid_view(view) && \valid_read(section) && \valid(method);
    ensures valid_method_view(method);
    assigns *method; */
bool pgoref_ap_get_method(const pgoref_ap_view *view, const pgoref_ap_section_view *section,
                          uint32_t i, pgoref_ap_method_view *method)
{
    if (i >= section->method_count) {
        *method = (pgoref_ap_method_view){0};
        return false;
    }
    const pgoref_bytes bytes = view->bytes;
    const uint64_t head = word_at(view, (uint64_t)section->first_word + i);
    const uint32_t types = u32_at(bytes, head + 8);
    method->method_idx = u32_at(bytes, head);
    method->class_idx = u32_at(bytes, head + 4);
    uint64_t at = head + METHOD_HEAD;
    at = take_chunk(bytes, at, types & PGOREF_AP_CACHES, CACHE_SIZE, &method->caches);
    at = take_chunk(bytes, at, types & PGOREF_AP_BRANCHES, BRANCH_SIZE, &method->branches);
    take_chunk(bytes, at, types & PGOREF_AP_THROWS, THROW_SIZE, &method->throws);
    return true;
}

/* NULL when `i` is past the end. */
/*@ requires valid_records(records) && size <= CACHE_SIZE;
    ensures \result == \null || \valid_read(\result + (0 .. size - 1));
    assigns \nothing; */
static const uint8_t *record_at(const pgoref_ap_records *records, uint32_t i, uint32_t size)
{
    return slice(records->bytes, (uint64_t)i * size, size).data;
}

/*@ requires valid_method_view(method) && \valid(cache); assigns *cache; */
bool pgoref_ap_get_cache(const pgoref_ap_method_view *method, uint32_t i, pgoref_ap_cache *cache)
{
    const uint8_t *record = record_at(&method->caches, i, CACHE_SIZE);
    if (record == NULL) {
        *cache = (pgoref_ap_cache){0};
        return false;
    }
    cache->pc = load_u32(record);
    /*@ loop assigns slot, cache->slots[0 .. 3]; loop variant PGOREF_AP_SLOTS - slot; */
    for (size_t slot = 0; slot < PGOREF_AP_SLOTS; slot++) {
        const uint32_t file = load_u32(record + 8 + 8 * slot);
        cache->slots[slot].class_idx = load_u32(record + 4 + 8 * slot);
        cache->slots[slot].file = file <= INT32_MAX ? (int32_t)file : PGOREF_AP_NO_FILE;
    }
    return true;
}

/*@ requires valid_method_view(method) && \valid(branch); assigns *branch; */
bool pgoref_ap_get_branch(const pgoref_ap_method_view *method, uint32_t i, pgoref_ap_branch *branch)
{
    const uint8_t *record = record_at(&method->branches, i, BRANCH_SIZE);
    if (record == NULL) {
        *branch = (pgoref_ap_branch){0};
        return false;
    }
    *branch = (pgoref_ap_branch){load_u32(record), load_u64(record + 4), load_u64(record + 12)};
    return true;
}

/*@ requires valid_method_view(method) && \valid(site); assigns *site; */
bool pgoref_ap_get_throw(const pgoref_ap_method_view *method, uint32_t i, pgoref_ap_throw *site)
{
    const uint8_t *record = record_at(&method->throws, i, THROW_SIZE);
    if (record == NULL) {
        *site = (pgoref_ap_throw){0};
        return false;
    }
    *site = (pgoref_ap_throw){load_u32(record), load_u64(record + 4)};
    return true;
}

/* Ascending keys. Key i is at position `first + i * step`: of the bytes, or, given a view, of
 * its index, whose word plus `skip` is then the key's offset. */
typedef struct {
    pgoref_bytes bytes;
    const pgoref_ap_view *view;
    uint32_t count, first, step, skip;
} keys;

/* The position of `wanted`, or the count. */
/*@ requires readable(k.bytes) && (k.view == \null || valid_view(k.view)); assigns \nothing; */
static uint32_t search(keys k, uint32_t wanted)
{
    uint32_t low = 0;
    uint32_t high = k.count;
    /*@ loop assigns low, high; loop variant high - low; */
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        const uint64_t at = k.first + (uint64_t)middle * k.step;
        const uint32_t key = u32_at(k.bytes, k.view ? (uint64_t)word_at(k.view, at) + k.skip : at);
        if (key == wanted) {
            return middle;
        }
        if (key < wanted) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return k.count;
}

/*@ requires valid_view(view) && \valid(section) && \separated(view, section);
    assigns *section; */
bool pgoref_ap_find_section(const pgoref_ap_view *view, uint32_t file,
                            pgoref_ap_section_view *section)
{
    const keys files = {view->bytes, view, view->section_count, view->file_count, SECTION_WORDS, 4};
    return pgoref_ap_get_section(view, search(files, file), section);
}

/*@ requires valid_view(view) && \valid_read(section) && \valid(method);
    ensures valid_method_view(method);
    assigns *method; */
bool pgoref_ap_find_method(const pgoref_ap_view *view, const pgoref_ap_section_view *section,
                           uint32_t method_idx, pgoref_ap_method_view *method)
{
    const keys methods = {view->bytes, view, section->method_count, section->first_word, 1, 0};
    return pgoref_ap_get_method(view, section, search(methods, method_idx), method);
}

/*@ requires valid_records(records); assigns \nothing; */
uint32_t pgoref_ap_find_pc(const pgoref_ap_records *records, uint32_t pc)
{
    const keys pcs = {records->bytes, NULL, records->count, 0, records->stride, 0};
    return search(pcs, pc);
}
