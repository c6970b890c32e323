/* Zero-copy access to a decoded file.
 *
 * Every load checks its own bounds, so safety here does not rest on what the decoder checked. */
#include "wire.h"

/* Ascending keys. Key i is at position `first + i * step`: of the bytes, or, given a view, of
 * its index, whose word plus `skip` is then the key's offset. */
typedef struct {
    pgoref_bytes bytes;
    const pgoref_ap_view *view;
    uint32_t count, first, step, skip;
} keys;

#ifdef __FRAMAC__
#include "contracts/view.acsl"
#endif

/* The `size` bytes at `offset`, or none if they are not all there. */
static pgoref_bytes slice(pgoref_bytes bytes, uint64_t offset, uint64_t size)
{
    if (offset >= bytes.size || size > bytes.size - offset) {
        return (pgoref_bytes){NULL, 0};
    }
    return (pgoref_bytes){bytes.data + offset, (size_t)size};
}

static uint32_t u32_at(pgoref_bytes bytes, uint64_t offset)
{
    const pgoref_bytes number = slice(bytes, offset, 4);
    return number.size == 4 ? load_u32(number.data) : 0;
}

static uint32_t word_at(const pgoref_ap_view *view, uint64_t word)
{
    return word < view->index_words ? view->index[word] : 0;
}

bool pgoref_ap_get_file(const pgoref_ap_view *view, uint32_t i, pgoref_ap_file *file)
{
    const uint64_t entry = word_at(view, i);
    const uint32_t name_size = u32_at(view->bytes, entry + 4);
    if (i >= view->file_count || name_size == 0) {
        *file = (pgoref_ap_file){0};
        return false;
    }
    const pgoref_bytes text = slice(view->bytes, entry + ENTRY_HEAD, name_size - 1);
    *file = (pgoref_ap_file){text, u32_at(view->bytes, entry)};
    return true;
}

bool pgoref_ap_get_section(const pgoref_ap_view *view, uint32_t i, pgoref_ap_section_view *section)
{
    if (i >= view->section_count) {
        *section = (pgoref_ap_section_view){0};
        return false;
    }
    const uint64_t word = view->file_count + (uint64_t)i * SECTION_WORDS;
    const uint64_t head = word_at(view, word + SECTION_OFFSET);
    *section = (pgoref_ap_section_view){
        .file = u32_at(view->bytes, head + 4),
        .method_count = u32_at(view->bytes, head),
        .size = word_at(view, word + SECTION_SIZE),
        .first_word = word_at(view, word + SECTION_FIRST_WORD),
    };
    return true;
}

/* The records of the chunk at `offset`, or none unless it is `present`. */
static pgoref_ap_records records_at(pgoref_bytes bytes, uint64_t offset, bool present,
                                    uint32_t stride)
{
    const uint32_t count = present ? u32_at(bytes, offset + 4) : 0;
    return (pgoref_ap_records){count, stride,
                               slice(bytes, offset + CHUNK_HEAD, (uint64_t)count * stride)};
}

/* The offset after the chunk at `offset`. A kind without records has no chunk. */
static uint64_t skip_chunk(uint64_t offset, pgoref_ap_records records)
{
    return records.count > 0 ? offset + CHUNK_HEAD + records.bytes.size : offset;
}

static pgoref_ap_method_view method_at(pgoref_bytes bytes, uint64_t head)
{
    const uint32_t types = u32_at(bytes, head + 8);
    pgoref_ap_method_view found = {.method_idx = u32_at(bytes, head),
                                   .class_idx = u32_at(bytes, head + 4)};
    uint64_t at = head + METHOD_HEAD;
    found.caches = records_at(bytes, at, has_kind(types, PGOREF_AP_CACHES), CACHE_SIZE);
    at = skip_chunk(at, found.caches);
    found.branches = records_at(bytes, at, has_kind(types, PGOREF_AP_BRANCHES), BRANCH_SIZE);
    at = skip_chunk(at, found.branches);
    found.throws = records_at(bytes, at, has_kind(types, PGOREF_AP_THROWS), THROW_SIZE);
    return found;
}

bool pgoref_ap_get_method(const pgoref_ap_view *view, const pgoref_ap_section_view *section,
                          uint32_t i, pgoref_ap_method_view *method)
{
    if (i >= section->method_count) {
        *method = (pgoref_ap_method_view){0};
        return false;
    }
    *method = method_at(view->bytes, word_at(view, (uint64_t)section->first_word + i));
    return true;
}

/* NULL when `i` is past the end. */
static const uint8_t *record_at(const pgoref_ap_records *records, uint32_t i, uint32_t size)
{
    return slice(records->bytes, (uint64_t)i * size, size).data;
}

static inline pgoref_ap_slot slot_at(const uint8_t *p)
{
    const uint32_t file = load_u32(p + 4);
    return (pgoref_ap_slot){load_u32(p), file <= INT32_MAX ? (int32_t)file : PGOREF_AP_NO_FILE};
}

bool pgoref_ap_get_cache(const pgoref_ap_method_view *method, uint32_t i, pgoref_ap_cache *cache)
{
    const uint8_t *record = record_at(&method->caches, i, CACHE_SIZE);
    if (record == NULL) {
        *cache = (pgoref_ap_cache){0};
        return false;
    }
    *cache = (pgoref_ap_cache){
        load_u32(record),
        {slot_at(record + 4), slot_at(record + 12), slot_at(record + 20), slot_at(record + 28)}};
    return true;
}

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

static uint32_t key_at(keys k, uint32_t i)
{
    const uint64_t at = k.first + (uint64_t)i * k.step;
    return u32_at(k.bytes, k.view ? (uint64_t)word_at(k.view, at) + k.skip : at);
}

/* The position of `wanted`, or the count. */
static uint32_t search(keys k, uint32_t wanted)
{
    uint32_t low = 0;
    uint32_t high = k.count;
    /*@ ghost prove_keys_ascend(); */
    /*@ SEARCH_LOOP; */
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        const uint32_t key = key_at(k, middle);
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

bool pgoref_ap_find_section(const pgoref_ap_view *view, uint32_t file,
                            pgoref_ap_section_view *section)
{
    const keys files = {view->bytes, view, view->section_count, view->file_count, SECTION_WORDS, 4};
    return pgoref_ap_get_section(view, search(files, file), section);
}

bool pgoref_ap_find_method(const pgoref_ap_view *view, const pgoref_ap_section_view *section,
                           uint32_t method_idx, pgoref_ap_method_view *method)
{
    const keys methods = {view->bytes, view, section->method_count, section->first_word, 1, 0};
    return pgoref_ap_get_method(view, section, search(methods, method_idx), method);
}

uint32_t pgoref_ap_find_pc(const pgoref_ap_records *records, uint32_t pc)
{
    const keys pcs = {records->bytes, NULL, records->count, 0, records->stride, 0};
    return search(pcs, pc);
}
