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
        return; /* as with most sites of a rerun */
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
    const void *idle; /* a record that never ran */
} record_kind;

static const record_kind caches = {sizeof ap_idle_cache, join_caches, &ap_idle_cache};
static const record_kind branches = {sizeof(pgoref_ap_branch), join_branches,
                                     &(const pgoref_ap_branch){0}};
static const record_kind throws = {sizeof(pgoref_ap_throw), join_throws,
                                   &(const pgoref_ap_throw){0}};

static uint32_t *record_at(const ap_records *list, const record_kind *kind, size_t i)
{
    return (void *)((uint8_t *)list->items + i * kind->size);
}

static void settle(ap_records *list, const record_kind *kind)
{
    if (list->settled == list->count) {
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
    list->count = list->settled = last + 1;
}

/* A list is settled when it is full, and then left at most half full. So sorting costs a
 * logarithm for each record, and memory follows the number of distinct pcs. */
static bool make_room(ap_records *list, const record_kind *kind, uint32_t coming, arena *memory)
{
    settle(list, kind);
    const size_t capacity = max_size(2 * (size_t)list->count, coming);
    if (capacity > list->capacity) {
        const size_t grown = max_size(capacity, 2 * (size_t)list->capacity);
        void *items = arena_allocate(memory, grown <= INT32_MAX ? grown : SIZE_MAX, kind->size);
        if (!items) {
            return false;
        }
        list->items =
            list->count > 0 ? memcpy(items, list->items, list->count * kind->size) : items;
        list->capacity = (uint32_t)grown;
    }
    return true;
}

/* One input's records on their way into a list. */
typedef struct {
    ap_records *list;
    const record_kind *kind;
    uint32_t coming; /* how many there are */
    arena *memory;
    uint32_t next; /* where the next one is, if the input is a rerun */
} walk;

/* A record with this pc, new if need be. NULL without memory. */
static uint32_t *find_or_append(walk *w, uint32_t pc)
{
    ap_records *list = w->list;
    uint32_t high = list->settled;
    for (w->next = 0; w->next < high;) {
        const uint32_t middle = w->next + (high - w->next) / 2;
        const bool is_before = *record_at(list, w->kind, middle) < pc;
        w->next = is_before ? middle + 1 : w->next;
        high = is_before ? high : middle;
    }
    if (high < list->settled && *record_at(list, w->kind, high) == pc) {
        return record_at(list, w->kind, w->next++);
    }
    if (list->count == list->capacity) {
        return make_room(list, w->kind, w->coming, w->memory) ? find_or_append(w, pc) : NULL;
    }
    list->settled += high == list->count;
    uint32_t *added = memcpy(record_at(list, w->kind, list->count++), w->kind->idle, w->kind->size);
    *added = pc;
    return added;
}

static inline void *record_for(walk *w, uint32_t pc)
{
    const bool is_next = w->next < w->list->settled && *record_at(w->list, w->kind, w->next) == pc;
    return is_next ? record_at(w->list, w->kind, w->next++) : find_or_append(w, pc);
}

/* ---- A method's three lists ---- */

/* Without a branch, as used and unused slots alternate at random. */
static void renumber_slots(pgoref_ap_slot *slots, ap_source *source)
{
    for (pgoref_ap_slot *slot = slots; slot < slots + PGOREF_AP_SLOTS; slot++) {
        const unsigned has_class =
            slot->class_idx != PGOREF_AP_UNUSED && slot->class_idx != PGOREF_AP_MEGAMORPHIC;
        source->dropped_slots += has_class & (unsigned)(slot->file == PGOREF_AP_NO_FILE);
        slot->file = source->files[slot->file];
    }
}

void ap_add_records(ap_method_records *records, const pgoref_ap_method_view *method,
                    ap_source *source, arena *memory)
{
    void *sum = NULL;
    pgoref_ap_cache cache;
    walk w = {&records->caches, &caches, method->caches.count, memory, 0};
    for (uint32_t i = 0;
         i < w.coming && pgoref_ap_get_cache(method, i, &cache) && (sum = record_for(&w, cache.pc));
         i++) {
        renumber_slots(cache.slots, source);
        join_caches(sum, &cache);
    }
    pgoref_ap_branch branch;
    w = (walk){&records->branches, &branches, method->branches.count, memory, 0};
    for (uint32_t i = 0; i < w.coming && pgoref_ap_get_branch(method, i, &branch) &&
                         (sum = record_for(&w, branch.pc));
         i++) {
        branch.taken = saturating_multiply(branch.taken, source->weight);
        branch.not_taken = saturating_multiply(branch.not_taken, source->weight);
        join_branches(sum, &branch);
    }
    pgoref_ap_throw site;
    w = (walk){&records->throws, &throws, method->throws.count, memory, 0};
    for (uint32_t i = 0;
         i < w.coming && pgoref_ap_get_throw(method, i, &site) && (sum = record_for(&w, site.pc));
         i++) {
        site.taken = saturating_multiply(site.taken, source->weight);
        join_throws(sum, &site);
    }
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
    settle(&records->caches, &caches);
    settle(&records->branches, &branches);
    settle(&records->throws, &throws);
    *method =
        (pgoref_ap_method){method->method_idx,    method->class_idx,       records->caches.items,
                           records->caches.count, records->branches.items, records->branches.count,
                           records->throws.items, records->throws.count};
    for (size_t i = 0; i < method->cache_count; i++) {
        finish_slots(((pgoref_ap_cache *)records->caches.items)[i].slots, files);
    }
    size_t saturated = 0;
    for (size_t i = 0; i < method->branch_count; i++) {
        saturated += method->branches[i].taken == UINT64_MAX;
        saturated += method->branches[i].not_taken == UINT64_MAX;
    }
    for (size_t i = 0; i < method->throw_count; i++) {
        saturated += method->throws[i].taken == UINT64_MAX;
    }
    return saturated;
}
