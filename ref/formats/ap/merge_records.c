/* Joining records on their pc (spec/ap-merge.md, 4). */
#include "merge_records.h"

#include <pgoref/support/number.h>

#include <stdlib.h>

static const pgoref_ap_slot unused = {PGOREF_AP_UNUSED, PGOREF_AP_NO_FILE};

/* ---- Two records with one pc ---- */

static void join_branches(void *into, const void *from)
{
    pgoref_ap_branch *sum = into;
    const pgoref_ap_branch *branch = from;
    sum->taken = saturating_add(sum->taken, branch->taken);
    sum->not_taken = saturating_add(sum->not_taken, branch->not_taken);
}

static void join_throws(void *into, const void *from)
{
    pgoref_ap_throw *sum = into;
    sum->taken = saturating_add(sum->taken, ((const pgoref_ap_throw *)from)->taken);
}

/* `set` is megamorphic, or holds its members first and each once. */
static void add_slot(pgoref_ap_slot *set, pgoref_ap_slot slot)
{
    size_t i = 0;
    while (i < PGOREF_AP_SLOTS && set[i].file != PGOREF_AP_NO_FILE && !ap_same_slot(set[i], slot)) {
        i++;
    }
    if (i == PGOREF_AP_SLOTS || slot.class_idx == PGOREF_AP_MEGAMORPHIC) {
        set[0] = (pgoref_ap_slot){PGOREF_AP_MEGAMORPHIC, PGOREF_AP_NO_FILE};
        set[1] = set[2] = set[3] = unused;
    } else if (set[0].class_idx != PGOREF_AP_MEGAMORPHIC) {
        set[i] = slot;
    }
}

static void join_caches(void *into, const void *from)
{
    if (memcmp(into, from, sizeof(pgoref_ap_cache)) == 0) {
        return; /* the usual case when a program is run again */
    }
    const pgoref_ap_slot *slots = ((const pgoref_ap_cache *)from)->slots;
    for (size_t i = 0; i < PGOREF_AP_SLOTS; i++) {
        if (slots[i].file != PGOREF_AP_NO_FILE || slots[i].class_idx == PGOREF_AP_MEGAMORPHIC) {
            add_slot(((pgoref_ap_cache *)into)->slots, slots[i]);
        }
    }
}

/* ---- Lists of any kind. Every record starts with its pc. ---- */

typedef struct {
    size_t size;
    void (*join)(void *into, const void *from);
    const void *empty; /* a record that never ran */
} record_kind;

static const record_kind caches = {sizeof ap_empty_cache, join_caches, &ap_empty_cache};
static const record_kind branches = {sizeof(pgoref_ap_branch), join_branches,
                                     &(const pgoref_ap_branch){0}};
static const record_kind throws = {sizeof(pgoref_ap_throw), join_throws,
                                   &(const pgoref_ap_throw){0}};

static uint32_t *record_at(const ap_records *list, const record_kind *kind, size_t i)
{
    return (void *)((uint8_t *)list->items + i * kind->size);
}

static void sort_and_join(ap_records *list, const record_kind *kind)
{
    if (list->sorted_count == list->count) {
        return;
    }
    qsort(list->items, list->count, kind->size, compare_first_u32);
    uint32_t last = 0;
    for (uint32_t i = 1; i < list->count; i++) {
        const uint32_t *record = record_at(list, kind, i);
        if (*record == *record_at(list, kind, last)) {
            kind->join(record_at(list, kind, last), record);
        } else {
            memmove(record_at(list, kind, ++last), record, kind->size);
        }
    }
    list->count = list->sorted_count = last + 1;
}

/* A full list is sorted, and then left at most half full. So the cost of sorting per record is
 * logarithmic, and memory grows only with the number of distinct pcs. */
static bool reserve(ap_records *list, const record_kind *kind, uint32_t input_count, arena *memory)
{
    sort_and_join(list, kind);
    const size_t capacity = max_size(2 * (size_t)list->count, input_count);
    if (capacity > list->capacity) {
        const size_t grown = max_size(capacity, 2 * (size_t)list->capacity);
        void *items = arena_allocate(memory, grown <= INT32_MAX ? grown : SIZE_MAX, kind->size);
        if (!items) {
            return false;
        }
        if (list->count > 0) {
            memcpy(items, list->items, list->count * kind->size);
        }
        list->items = items;
        list->capacity = (uint32_t)grown;
    }
    return true;
}

/* The state of adding one input's records to a list. */
typedef struct {
    ap_records *list;
    const record_kind *kind;
    uint32_t input_count; /* of the records to add */
    arena *memory;
    uint32_t next; /* where the next record is, if the input has the list's pcs */
} walk;

/* Returns a sorted record with this pc, or else a new one. Returns NULL if memory ran out. */
static uint32_t *find_or_append(walk *w, uint32_t pc)
{
    ap_records *list = w->list;
    uint32_t high = list->sorted_count;
    for (w->next = 0; w->next < high;) {
        const uint32_t middle = w->next + (high - w->next) / 2;
        if (*record_at(list, w->kind, middle) < pc) {
            w->next = middle + 1;
        } else {
            high = middle;
        }
    }
    if (high < list->sorted_count && *record_at(list, w->kind, high) == pc) {
        return record_at(list, w->kind, w->next++);
    }
    if (list->count == list->capacity) {
        if (!reserve(list, w->kind, w->input_count, w->memory)) {
            return NULL;
        }
        return find_or_append(w, pc);
    }
    if (high == list->count) {
        list->sorted_count++; /* the new record keeps the whole list sorted */
    }
    uint32_t *added =
        memcpy(record_at(list, w->kind, list->count++), w->kind->empty, w->kind->size);
    *added = pc;
    return added;
}

static inline void *record_for(walk *w, uint32_t pc)
{
    if (w->next < w->list->sorted_count && *record_at(w->list, w->kind, w->next) == pc) {
        return record_at(w->list, w->kind, w->next++);
    }
    return find_or_append(w, pc);
}

/* ---- A method's three lists ---- */

/* This hot loop has no branch, because used and unused slots alternate at random. */
static void renumber_slots(pgoref_ap_slot *slots, ap_source *source)
{
    for (pgoref_ap_slot *slot = slots; slot < slots + PGOREF_AP_SLOTS; slot++) {
        const unsigned has_class =
            slot->class_idx != PGOREF_AP_UNUSED && slot->class_idx != PGOREF_AP_MEGAMORPHIC;
        source->dropped_slots += has_class & (unsigned)(slot->file == PGOREF_AP_NO_FILE);
        slot->file = source->files[slot->file];
    }
}

static void add_caches(ap_records *list, const pgoref_ap_method_view *method, ap_source *source,
                       arena *memory)
{
    walk w = {list, &caches, method->caches.count, memory, 0};
    pgoref_ap_cache cache;
    for (uint32_t i = 0; i < w.input_count && pgoref_ap_get_cache(method, i, &cache); i++) {
        void *sum = record_for(&w, cache.pc);
        if (!sum) {
            return;
        }
        renumber_slots(cache.slots, source);
        join_caches(sum, &cache);
    }
}

static void add_branches(ap_records *list, const pgoref_ap_method_view *method, uint64_t weight,
                         arena *memory)
{
    walk w = {list, &branches, method->branches.count, memory, 0};
    pgoref_ap_branch branch;
    for (uint32_t i = 0; i < w.input_count && pgoref_ap_get_branch(method, i, &branch); i++) {
        void *sum = record_for(&w, branch.pc);
        if (!sum) {
            return;
        }
        branch.taken = saturating_multiply(branch.taken, weight);
        branch.not_taken = saturating_multiply(branch.not_taken, weight);
        join_branches(sum, &branch);
    }
}

static void add_throws(ap_records *list, const pgoref_ap_method_view *method, uint64_t weight,
                       arena *memory)
{
    walk w = {list, &throws, method->throws.count, memory, 0};
    pgoref_ap_throw site;
    for (uint32_t i = 0; i < w.input_count && pgoref_ap_get_throw(method, i, &site); i++) {
        void *sum = record_for(&w, site.pc);
        if (!sum) {
            return;
        }
        site.taken = saturating_multiply(site.taken, weight);
        join_throws(sum, &site);
    }
}

void ap_add_records(ap_method_records *records, const pgoref_ap_method_view *method,
                    ap_source *source, arena *memory)
{
    add_caches(&records->caches, method, source, memory);
    add_branches(&records->branches, method, source->weight, memory);
    add_throws(&records->throws, method, source->weight, memory);
}

static int compare_slots(const void *left, const void *right)
{
    const pgoref_ap_slot *a = left;
    const pgoref_ap_slot *b = right;
    return a->class_idx != b->class_idx ? COMPARE(a->class_idx, b->class_idx)
                                        : COMPARE(a->file, b->file);
}

static void finish_slots(pgoref_ap_slot *set, const uint32_t *files)
{
    size_t count = 0;
    for (; count < PGOREF_AP_SLOTS && set[count].file != PGOREF_AP_NO_FILE; count++) {
        set[count].file = (int32_t)files[set[count].file];
    }
    qsort(set, count, sizeof *set, compare_slots);
}

size_t ap_finish_records(ap_method_records *records, const uint32_t *files,
                         pgoref_ap_method *method)
{
    sort_and_join(&records->caches, &caches);
    sort_and_join(&records->branches, &branches);
    sort_and_join(&records->throws, &throws);
    *method =
        (pgoref_ap_method){method->method_idx,    method->class_idx,       records->caches.items,
                           records->caches.count, records->branches.items, records->branches.count,
                           records->throws.items, records->throws.count};
    for (size_t i = 0; i < method->cache_count; i++) {
        finish_slots(((pgoref_ap_cache *)records->caches.items)[i].slots, files);
    }
    size_t saturated = 0;
    for (size_t i = 0; i < method->branch_count; i++) {
        if (method->branches[i].taken == UINT64_MAX) {
            saturated++;
        }
        if (method->branches[i].not_taken == UINT64_MAX) {
            saturated++;
        }
    }
    for (size_t i = 0; i < method->throw_count; i++) {
        if (method->throws[i].taken == UINT64_MAX) {
            saturated++;
        }
    }
    return saturated;
}
