/* Realistic profiles from a seed: a few bytecode files, methods of skewed sizes, many sites that
 * never ran, counters of every magnitude, and mostly monomorphic calls. Edge cases are mixed in. */
#include "ap_generate.h"

#include "edges.h"

#include <pgoref/support/number.h>

const pgoref_knob ap_knobs[AP_KNOBS] = {
    [AP_KNOB_FILES] = {"files",
                       "bytecode files; more if the caps need them, fewer if the size does", 3, 1,
                       10000},
    [AP_KNOB_CACHES] = {"caches", "inline caches in a method, on average", 2, 0, 1000000},
    [AP_KNOB_BRANCHES] = {"branches", "branches in a method, on average", 5, 0, 1000000},
    [AP_KNOB_THROWS] = {"throws", "throw sites in a method, on average", 1, 0, 1000000},
    [AP_KNOB_IDLE] = {"idle", "percent of sites that never ran", 30, 0, 100},
    [AP_KNOB_EDGES] = EDGES_KNOB,
};

enum {
    SMALLEST_SECTION = ROW_SIZE + PART_HEAD + METHOD_HEAD,
    FILE_WITH_SECTION = 200, /* enough for its entry, its context and the smallest section */
    METHOD_STEP = 20,
    CLASS_STEP = 200,         /* in the bytecode */
    HEADROOM = 512,           /* below a section's cap, for the records that ap_target.c adds */
    LONGEST_IN_CONTEXT = 100, /* of a name */
    MOST_NAME_BYTES = 300000, /* that edge cases add, which keeps the file list below its cap */
    LONGEST_STEP = 24         /* between two profiled instructions */
};

static uint64_t random_counter(generator *g)
{
    const uint32_t bits = random_chance(&g->random, 1) ? 64 : 24;
    return random_count(&g->random, bits);
}

static void make_counters(generator *g, pgoref_ap_branch *branch)
{
    if (is_edge(g)) {
        branch->taken = edge_number(&g->random, UINT64_MAX);
        branch->not_taken = edge_number(&g->random, UINT64_MAX);
    } else {
        branch->taken = random_counter(g);
        branch->not_taken = random_counter(g);
    }
}

static uint64_t throw_counter(generator *g)
{
    return is_edge(g) ? edge_number(&g->random, UINT64_MAX) : random_count(&g->random, 12);
}

/* The ascending keys of an array of structs, each of which starts with its key. */
typedef struct {
    void *items;
    size_t count, item_size;
} key_list;

static uint32_t *key_at(key_list keys, size_t i)
{
    return (uint32_t *)(void *)((uint8_t *)keys.items + i * keys.item_size);
}

/* Moves one key to an edge value, and the later keys with it. The keys still ascend. */
static void move_keys_to_edge(generator *g, key_list keys)
{
    const uint32_t edge = (uint32_t)edge_number(&g->random, UINT32_MAX);
    size_t at = edge_position(&g->random, keys.count);
    if (*key_at(keys, keys.count - 1) - *key_at(keys, at) > UINT32_MAX - edge) {
        at = keys.count - 1;
    }
    if (at > 0 && edge <= *key_at(keys, at - 1)) {
        if (edge < *key_at(keys, 0)) {
            *key_at(keys, 0) = edge;
        }
        return;
    }
    const uint32_t shift = edge - *key_at(keys, at);
    for (size_t i = at; i < keys.count; i++) {
        *key_at(keys, i) += shift;
    }
    if (at > 0 && random_chance(&g->random, 50)) {
        *key_at(keys, at - 1) = edge - 1;
    }
}

static inline void add_edge_keys(generator *g, key_list keys)
{
    if (keys.items && keys.count > 0 && is_edge(g)) {
        move_keys_to_edge(g, keys);
    }
}

static bool is_idle(generator *g)
{
    return random_chance(&g->random, g->knobs[AP_KNOB_IDLE]);
}

static uint32_t next_pc(generator *g, uint32_t *pc)
{
    return *pc += 1 + random_below(&g->random, LONGEST_STEP);
}

/* Returns a number of records, mostly small, whose mean is the knob's value. Subtracts the size
 * of their chunk from `room`. */
static size_t random_record_count(generator *g, int knob, size_t record_size, size_t *room)
{
    const uint32_t most = random_below(&g->random, 4 * g->knobs[knob] + 1);
    const size_t fitting = *room > CHUNK_HEAD ? (*room - CHUNK_HEAD) / record_size : 0;
    const size_t count = min_size(random_below(&g->random, most + 1), fitting);
    if (count > 0) {
        *room -= CHUNK_HEAD + count * record_size;
    }
    return count;
}

/* Any slot may be unused, megamorphic, unresolvable or repeated, and have any class. */
static void make_edge_slots(generator *g, uint32_t file_count, pgoref_ap_slot *slots)
{
    for (uint32_t i = 0; i < PGOREF_AP_SLOTS; i++) {
        const uint32_t class_idx = (uint32_t)edge_number(&g->random, UINT32_MAX);
        const int32_t file = (int32_t)edge_position(&g->random, file_count);
        const pgoref_ap_slot choices[] = {{PGOREF_AP_UNUSED, PGOREF_AP_NO_FILE},
                                          {PGOREF_AP_MEGAMORPHIC, PGOREF_AP_NO_FILE},
                                          {class_idx, PGOREF_AP_NO_FILE},
                                          {PGOREF_AP_UNUSED, file},
                                          {PGOREF_AP_MEGAMORPHIC, file},
                                          {class_idx, file},
                                          {class_idx, file},
                                          slots[0]};
        slots[i] = RANDOM_ITEM(&g->random, choices);
    }
}

static void make_slots(generator *g, uint32_t file_count, pgoref_ap_slot *slots)
{
    static const uint32_t receivers[] = {1, 1, 1, 1, 1, 1, 2, 2, 3, 4, 5};
    uint32_t seen = 0;
    if (!is_idle(g)) {
        seen = RANDOM_ITEM(&g->random, receivers);
    }
    uint32_t class_idx = 100;
    for (uint32_t i = 0; i < PGOREF_AP_SLOTS; i++) {
        slots[i] = (pgoref_ap_slot){PGOREF_AP_UNUSED, PGOREF_AP_NO_FILE};
        if (i < seen && seen <= PGOREF_AP_SLOTS) {
            class_idx += 1 + random_below(&g->random, 20000);
            slots[i].class_idx = class_idx;
            slots[i].file = (int32_t)random_below(&g->random, file_count);
        }
    }
    if (seen > PGOREF_AP_SLOTS) {
        slots[0].class_idx = PGOREF_AP_MEGAMORPHIC;
    }
    if (is_edge(g)) {
        make_edge_slots(g, file_count, slots);
    }
}

static void make_records(generator *g, uint32_t file_count, size_t *room, pgoref_ap_method *method)
{
    method->branch_count = random_record_count(g, AP_KNOB_BRANCHES, BRANCH_SIZE, room);
    method->cache_count = random_record_count(g, AP_KNOB_CACHES, CACHE_SIZE, room);
    method->throw_count = random_record_count(g, AP_KNOB_THROWS, THROW_SIZE, room);
    pgoref_ap_cache *caches = ARENA_NEW(g->memory, pgoref_ap_cache, method->cache_count);
    pgoref_ap_branch *branches = ARENA_NEW(g->memory, pgoref_ap_branch, method->branch_count);
    pgoref_ap_throw *throws = ARENA_NEW(g->memory, pgoref_ap_throw, method->throw_count);
    uint32_t pc = 0;
    for (size_t i = 0; caches && i < method->cache_count; i++) {
        caches[i].pc = next_pc(g, &pc);
        make_slots(g, file_count, caches[i].slots);
    }
    pc = 0;
    for (size_t i = 0; branches && i < method->branch_count; i++) {
        branches[i].pc = next_pc(g, &pc);
        if (!is_idle(g)) {
            make_counters(g, &branches[i]);
        }
    }
    pc = 0;
    for (size_t i = 0; throws && i < method->throw_count; i++) {
        throws[i].pc = next_pc(g, &pc);
        if (!is_idle(g)) {
            throws[i].taken = throw_counter(g);
        }
    }
    add_edge_keys(g, (key_list){caches, method->cache_count, sizeof *caches});
    add_edge_keys(g, (key_list){branches, method->branch_count, sizeof *branches});
    add_edge_keys(g, (key_list){throws, method->throw_count, sizeof *throws});
    method->caches = caches;
    method->branches = branches;
    method->throws = throws;
}

/* The class depends only on the offset, so that profiles of different seeds and shapes merge. Only
 * an offset that an edge case has moved can have an edge case as its class. */
static uint32_t class_of(uint32_t method_idx)
{
    rng random = {method_idx};
    if (method_idx % METHOD_STEP != 0 && random_chance(&random, 25)) {
        return (uint32_t)edge_number(&random, UINT32_MAX);
    }
    return method_idx - method_idx % CLASS_STEP - METHOD_STEP / 2;
}

/* Fills `room` with at least one method. Returns the bytes that were left. */
static size_t make_methods(generator *g, uint32_t file_count, size_t room,
                           pgoref_ap_section *section)
{
    pgoref_buffer methods = {0};
    pgoref_ap_method method = {.method_idx = 200};
    while (room >= METHOD_HEAD) {
        room -= METHOD_HEAD;
        method.method_idx += METHOD_STEP * (1 + random_below(&g->random, 3));
        method.class_idx = class_of(method.method_idx);
        make_records(g, file_count, &room, &method);
        buffer_append(&methods, &method, sizeof method);
    }
    const key_list keys = {methods.data, BUFFER_COUNT(&methods, pgoref_ap_method), sizeof method};
    if (keys.count > 0 && is_rare_edge(g)) {
        move_keys_to_edge(g, keys);
        move_keys_to_edge(g, keys);
        pgoref_ap_method *moved = keys.items;
        for (size_t i = 0; i < keys.count; i++) {
            moved[i].class_idx = class_of(moved[i].method_idx);
        }
    }
    KEEP_ITEMS(section->methods, section->method_count, g->memory, &methods);
    return room;
}

/* A merge needs each entry of the context to have a path, and splits the context at colons. */
static bool is_in_context(pgoref_bytes name)
{
    return name.size > 0 && name.size <= LONGEST_IN_CONTEXT && bytes_index(name, ':') == name.size;
}

static size_t bytes_for_name(pgoref_bytes name)
{
    return is_in_context(name) ? 2 * name.size : name.size;
}

/* Gives pairs of files nearly the same name. Each stem has its file's number, so all differ. */
static void add_edge_files(generator *g, pgoref_ap_file *files, size_t count)
{
    static const char *const odd[] = {
        "\xFF", "\xC0\x80", "\xED\xA0\x80", "\x01",         "\x7F",
        "\n",   "\t",       "\"",           "\\",           ":",
        "*",    "%s",       "/../",         "\xEF\xBB\xBF", "\xF0\x9F\x98\x80",
        NULL};
    size_t room = min_size(g->size / 4, MOST_NAME_BYTES);
    for (size_t i = 0; i < count; i++) {
        if (is_rare_edge(g)) {
            files[i].type = random_below(&g->random, PGOREF_AP_APP + 1);
        }
    }
    /* A file takes its partner from those before it, so no name is used as a stem twice. */
    for (size_t i = 0; i < count; i++) {
        if (!is_rare_edge(g)) {
            continue;
        }
        const name_pair pair = edge_names(g, files[i].name, odd, room / 2);
        const size_t needed = bytes_for_name(pair.first) + bytes_for_name(pair.second);
        const size_t other = edge_position(&g->random, i);
        if (needed <= room && g->memory->status == PGOREF_OK) {
            room -= needed;
            files[other].name = pair.second;
            files[i].name = pair.first;
        }
    }
}

static pgoref_bytes make_context(generator *g, const pgoref_ap_file *files, size_t count)
{
    pgoref_buffer context = {0};
    for (size_t i = 0; i < count; i++) {
        if (!is_in_context(files[i].name)) {
            continue;
        }
        if (context.size > 0) {
            put_char(&context, ':');
        }
        put_bytes(&context, files[i].name);
        /* The checksum depends only on the name, so that profiles of different seeds agree. */
        put_format(&context, "*%08x",
                   (unsigned)checksum_of(files[i].name.data, (uint32_t)files[i].name.size));
    }
    return arena_keep(g->memory, &context);
}

static void make_files(generator *g, size_t count, bool allows_empty, pgoref_ap_profile *profile)
{
    static const char *const modules[] = {"entry", "feed", "player", "store", "maps", "camera"};
    pgoref_ap_file *files = ARENA_NEW(g->memory, pgoref_ap_file, count);
    if (!files) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const char *module = RANDOM_ITEM(&g->random, modules);
        files[i].type = PGOREF_AP_BOOT;
        files[i].name = arena_format(g->memory, "/data/app/%s%zu.abc", module, i);
    }
    add_edge_files(g, files, count);
    if (allows_empty && count > 0 && is_edge(g)) {
        files[edge_position(&g->random, count)].name.size = 0;
    }
    profile->files = files;
    profile->file_count = count;
    profile->context = make_context(g, files, count);
}

/* Returns `version_types`, and turns off the kinds that it lacks. A kind whose knob was changed
 * stays. */
static uint32_t choose_kinds(generator *g)
{
    static const int knobs[] = {AP_KNOB_CACHES, AP_KNOB_BRANCHES, AP_KNOB_THROWS}; /* by bit */
    uint32_t kinds = PGOREF_AP_ALL;
    if (!is_rare_edge(g)) {
        return kinds;
    }
    for (size_t bit = 0; bit < COUNT_OF(knobs); bit++) {
        const int knob = knobs[bit];
        if (random_chance(&g->random, 40) && g->knobs[knob] == ap_knobs[knob].usual) {
            g->knobs[knob] = 0;
            kinds &= ~(1U << bit);
        }
    }
    return kinds;
}

/* Chooses the files that have a section, at least `least` if there are so many. */
static size_t choose_sections(generator *g, size_t file_count, size_t least,
                              pgoref_ap_section *sections)
{
    size_t count = 0;
    for (size_t file = 0; file < file_count; file++) {
        const bool is_needed = count + (file_count - file) <= least;
        if (is_needed || !is_edge(g)) {
            sections[count++].file = (uint32_t)file;
        }
    }
    return count;
}

/* Fills the last few bytes with empty entries, because no record is small enough. */
static void pad_context(generator *g, size_t missing, pgoref_ap_profile *profile)
{
    pgoref_buffer context = {0};
    put_bytes(&context, profile->context);
    put_repeated(&context, ':', missing);
    profile->context = arena_keep(g->memory, &context);
}

static pgoref_status make_profile(generator *g, bool is_base, pgoref_ap_profile *profile)
{
    const pgoref_ap_caps caps = pgoref_ap_dialect_caps(g->output.dialect);
    const size_t size = max_size(min_size(g->size, caps.file), EMPTY_PROFILE);
    const size_t for_caps = size / (caps.buffer - HEADROOM) + 1;
    const size_t wanted = max_size(g->knobs[AP_KNOB_FILES], for_caps);
    const size_t file_count = min_size(wanted, size / FILE_WITH_SECTION);
    profile->version_types = choose_kinds(g);
    make_files(g, file_count, !is_base, profile);

    pgoref_ap_section *sections = ARENA_NEW(g->memory, pgoref_ap_section, file_count);
    if (g->memory->status != PGOREF_OK) {
        return g->memory->status;
    }
    const size_t least = max_size(for_caps, is_base ? 2 : 1);
    const size_t count = choose_sections(g, file_count, least, sections);
    size_t room = size - pgoref_ap_encoded_size(profile);
    for (size_t i = 0; i < count; i++) {
        const size_t share = max_size(room / (count - i), SMALLEST_SECTION);
        const size_t unused =
            make_methods(g, (uint32_t)file_count, share - ROW_SIZE - PART_HEAD, &sections[i]);
        room -= share - unused;
    }
    profile->sections = sections;
    profile->section_count = count;
    if (room > size / 20) {
        pad_context(g, room, profile);
    }
    return g->memory->status;
}

pgoref_status ap_generate(generator *g, void *model)
{
    return make_profile(g, false, model);
}

pgoref_status ap_generate_base(generator *g, pgoref_ap_profile *profile)
{
    return make_profile(g, true, profile);
}
