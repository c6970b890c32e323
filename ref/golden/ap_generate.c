/* Realistic profiles from a seed: a few bytecode files, methods of skewed sizes, many sites that
 * never ran, counters of every magnitude, and mostly monomorphic calls. */
#include "ap_generate.h"

#include "ap/core/wire.h"

#include <pgoref/support/number.h>

const pgoref_knob ap_knobs[AP_KNOBS] = {
    [AP_KNOB_FILES] = {"files",
                       "bytecode files; more if the caps need them, fewer if the size does", 3, 1,
                       10000},
    [AP_KNOB_CACHES] = {"caches", "inline caches in a method, on average", 2, 0, 1000000},
    [AP_KNOB_BRANCHES] = {"branches", "branches in a method, on average", 5, 0, 1000000},
    [AP_KNOB_THROWS] = {"throws", "throw sites in a method, on average", 1, 0, 1000000},
    [AP_KNOB_IDLE] = {"idle", "percent of sites that never ran", 30, 0, 100},
};

enum {
    EMPTY_PROFILE = FILE_HEAD + 1 + 2 * PART_HEAD,
    SMALLEST_SECTION = ROW_SIZE + PART_HEAD + METHOD_HEAD,
    FILE_WITH_SECTION = 200, /* enough for its entry, its context and the smallest section */
    METHOD_STEP = 20,
    CLASS_STEP = 200, /* in the bytecode */
    HEADROOM = 512,   /* below a section's cap, for the methods that ap_break.c inserts */
    LONGEST_STEP = 24 /* between two profiled instructions */
};

static uint64_t random_counter(generator *g)
{
    const uint32_t bits = random_chance(&g->random, 1) ? 64 : 24;
    return random_count(&g->random, bits);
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
            branches[i].taken = random_counter(g);
            branches[i].not_taken = random_counter(g);
        }
    }
    pc = 0;
    for (size_t i = 0; throws && i < method->throw_count; i++) {
        throws[i].pc = next_pc(g, &pc);
        if (!is_idle(g)) {
            throws[i].taken = random_count(&g->random, 12);
        }
    }
    method->caches = caches;
    method->branches = branches;
    method->throws = throws;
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
        /* The class depends only on the offset, so that profiles of different seeds merge. */
        method.class_idx = method.method_idx - method.method_idx % CLASS_STEP - METHOD_STEP / 2;
        make_records(g, file_count, &room, &method);
        buffer_append(&methods, &method, sizeof method);
    }
    KEEP_ITEMS(section->methods, section->method_count, g->memory, &methods);
    return room;
}

static void make_files(generator *g, size_t count, pgoref_ap_profile *profile)
{
    static const char *const modules[] = {"entry", "feed", "player", "store", "maps", "camera"};
    pgoref_ap_file *files = ARENA_NEW(g->memory, pgoref_ap_file, count);
    pgoref_buffer context = {0};
    for (size_t i = 0; files && i < count; i++) {
        const char *module = RANDOM_ITEM(&g->random, modules);
        files[i].type = PGOREF_AP_BOOT;
        files[i].name = arena_format(g->memory, "/data/app/%s%zu.abc", module, i);
        if (i > 0) {
            put_char(&context, ':');
        }
        put_bytes(&context, files[i].name);
        /* The checksum depends only on the name, so that profiles of different seeds agree. */
        put_format(&context, "*%08x",
                   (unsigned)checksum_of(files[i].name.data, (uint32_t)files[i].name.size));
    }
    profile->files = files;
    profile->file_count = files ? count : 0;
    profile->context = arena_keep(g->memory, &context);
}

/* Fills the last few bytes with empty entries, because no record is small enough. */
static void pad_context(generator *g, size_t missing, pgoref_ap_profile *profile)
{
    pgoref_buffer context = {0};
    put_bytes(&context, profile->context);
    put_repeated(&context, ':', missing);
    profile->context = arena_keep(g->memory, &context);
}

pgoref_status ap_generate(generator *g, void *model)
{
    pgoref_ap_profile *profile = model;
    const pgoref_ap_caps caps = pgoref_ap_dialect_caps(g->output.dialect);
    const size_t size = max_size(min_size(g->size, caps.file), EMPTY_PROFILE);
    const size_t wanted = max_size(g->knobs[AP_KNOB_FILES], size / (caps.buffer - HEADROOM) + 1);
    const size_t count = min_size(wanted, size / FILE_WITH_SECTION);
    make_files(g, count, profile);

    pgoref_ap_section *sections = ARENA_NEW(g->memory, pgoref_ap_section, count);
    size_t room = size - pgoref_ap_encoded_size(profile);
    for (size_t i = 0; sections && i < count; i++) {
        const size_t share = max_size(room / (count - i), SMALLEST_SECTION);
        sections[i].file = (uint32_t)i;
        const size_t unused =
            make_methods(g, (uint32_t)count, share - ROW_SIZE - PART_HEAD, &sections[i]);
        room -= share - unused;
    }
    profile->sections = sections;
    profile->section_count = count;
    if (room > size / 20) {
        pad_context(g, room, profile);
    }
    return g->memory->status;
}
