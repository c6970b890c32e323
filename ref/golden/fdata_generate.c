/* Realistic profiles from a seed: functions of skewed sizes with the names that compilers give
 * them, mostly local branches, and counts of every magnitude. Edge cases are mixed in. */
#include "fdata_generate.h"

#include "edges.h"

#include <pgoref/support/number.h>

const pgoref_knob fdata_knobs[FDATA_KNOBS] = {
    [FDATA_KNOB_RECORDS] = {"records", "records in a function, on average", 12, 1, 1000000},
    [FDATA_KNOB_MEMORY] = {"memory", "percent of records that are memory records", 5, 0, 100},
    [FDATA_KNOB_NO_LBR] = {"no_lbr", "1 for samples instead of branches", 0, 0, 1},
    [FDATA_KNOB_BOLTED] = {"bolted", "1 for the boltedcollection line", 0, 0, 1},
    [FDATA_KNOB_EDGES] = EDGES_KNOB,
};

enum { LONGEST_LINE = 200, LONGEST_STEP = 40 };

typedef struct {
    generator *g;
    pgoref_buffer names; /* of pgoref_bytes: the functions so far */
    pgoref_buffer records[FDATA_TYPES];
    pgoref_buffer line;
    size_t size; /* of the file so far */
} builder;

static pgoref_bytes new_function(builder *b)
{
    static const char *const stems[] = {"parse_",       "hash_insert", "_ZN4core3fmt5writeE",
                                        "net/http.get", "größe_",      "eq.interface {}",
                                        "drop\\glue"};
    static const char *const endings[] = {
        "", "", "", "/1", "/1", "/util.c/1", ".lto_priv.0/1", ".constprop.2/1", ".llvm.8312004417"};
    const char *stem = RANDOM_ITEM(&b->g->random, stems);
    const char *ending = RANDOM_ITEM(&b->g->random, endings);
    const pgoref_bytes name =
        arena_format(b->g->memory, "%s%zu%s", stem, BUFFER_COUNT(&b->names, pgoref_bytes), ending);
    buffer_append(&b->names, &name, sizeof name);
    return name;
}

static fdata_location random_target(builder *b, fdata_type type, fdata_location from)
{
    rng *random = &b->g->random;
    const uint32_t choice = random_below(random, 100);
    const uint32_t known = (uint32_t)BUFFER_COUNT(&b->names, pgoref_bytes);
    if (type == FDATA_MEMORY) {
        const uint64_t offset = 8 * (uint64_t)choice;
        if (choice < 50) {
            return (fdata_location){bytes_of("[heap]"), offset, FDATA_OTHER, false};
        }
        return (fdata_location){bytes_of("table/1"), offset, FDATA_SYMBOL, false};
    }
    if (choice < 2) {
        return (fdata_location){.name = bytes_of("[unknown]")};
    }
    if (choice < 25 && known > 0) {
        from.name = BUFFER_ITEMS(&b->names, pgoref_bytes)[random_below(random, known)];
        from.offset = 0;
    } else {
        from.offset = 1 + random_below(random, (uint32_t)from.offset + LONGEST_STEP);
    }
    return from;
}

static size_t line_size(builder *b, fdata_type type, const fdata_record *record)
{
    buffer_clear(&b->line);
    fdata_put_record(&b->line, type, record);
    return b->line.size;
}

static void add_record(builder *b, fdata_type type, const fdata_record *record)
{
    b->size += line_size(b, type, record);
    buffer_append(&b->records[type], record, sizeof *record);
}

static bool has_room(const builder *b)
{
    return b->size + LONGEST_LINE < b->g->size && b->line.status == PGOREF_OK;
}

/* The most negative count is reached as -1 less the largest one. */
static int64_t edge_count(rng *random)
{
    const int64_t count = (int64_t)edge_number(random, INT64_MAX);
    return random_chance(random, 25) ? -1 - count : count;
}

static void move_to_edge(rng *random, fdata_record *record)
{
    fdata_location *location = random_chance(random, 50) ? &record->from : &record->to;
    switch (random_below(random, 6)) {
    case 0:
        location->kind = random_below(random, FDATA_KINDS);
        break;
    case 1:
    case 2:
        location->offset = edge_number(random, UINT64_MAX);
        break;
    case 3:
        record->mispredicts = edge_count(random);
        break;
    default:
        record->count = edge_count(random);
        break;
    }
}

/* Adds two records that differ only slightly, in their names, if there is room. */
static void add_near_names(builder *b, fdata_type type, fdata_record record)
{
    static const char *const odd[] = {"\xFF", "\xC0\x80", "\x01", "\t",           "\r", "\n",
                                      "\\",   "\\ ",      "  ",   "\xEF\xBB\xBF", "\"", NULL};
    const size_t room = b->g->size - min_size(b->size + LONGEST_LINE, b->g->size);
    const name_pair pair = edge_names(b->g, record.from.name, odd, room / 8);
    record.to = (fdata_location){.name = record.from.name, .kind = FDATA_SYMBOL};
    record.from.name = pair.first;
    if (2 * line_size(b, type, &record) < room) {
        add_record(b, type, &record);
        record.from.name = pair.second;
        add_record(b, type, &record);
    }
}

static void add_function(builder *b, fdata_type code)
{
    generator *g = b->g;
    fdata_record record = {.from = {.name = new_function(b), .kind = FDATA_SYMBOL}};
    const uint32_t most = random_below(&g->random, 4 * g->knobs[FDATA_KNOB_RECORDS] - 3);
    for (uint32_t left = 1 + random_below(&g->random, most + 1); left > 0 && has_room(b); left--) {
        const fdata_type type =
            random_chance(&g->random, g->knobs[FDATA_KNOB_MEMORY]) ? FDATA_MEMORY : code;
        const uint32_t bits = random_chance(&g->random, 1) ? 60 : 24;
        record.from.offset += 1 + random_below(&g->random, LONGEST_STEP);
        record.to = random_target(b, type, record.from);
        record.count = 1 + (int64_t)random_count(&g->random, bits);
        record.mispredicts = record.count / 100 * random_below(&g->random, 10);
        fdata_record added = record;
        if (is_edge(g)) {
            move_to_edge(&g->random, &added);
        }
        add_record(b, type, &added);
    }
    if (is_edge(g)) {
        add_near_names(b, g->knobs[FDATA_KNOB_MEMORY] == 100 ? FDATA_MEMORY : code, record);
    }
}

/* Adds one record, with a name just long enough to reach the requested size. */
static void add_last(builder *b, fdata_type type)
{
    const fdata_location start = {.name = bytes_of("f"), .kind = FDATA_SYMBOL};
    fdata_record record = {.from = start, .to = start, .count = 1};
    const size_t least = b->size + line_size(b, type, &record);
    pgoref_buffer name = {0};
    put_repeated(&name, 'f', 1 + b->g->size - min_size(least, b->g->size));
    record.from.name = arena_keep(b->g->memory, &name);
    add_record(b, type, &record);
}

pgoref_status fdata_generate(generator *g, void *model)
{
    static const pgoref_bytes event = {(const uint8_t *)"cycles:u", 8};
    fdata_profile *profile = model;
    profile->no_lbr = g->knobs[FDATA_KNOB_NO_LBR];
    profile->bolted = g->knobs[FDATA_KNOB_BOLTED];
    profile->events = (bytes_list){&event, profile->no_lbr ? 1 : 0};
    builder b = {.g = g};
    fdata_put_header(&b.line, profile);
    b.size = b.line.size;
    const fdata_type code = profile->no_lbr ? FDATA_SAMPLE : FDATA_BRANCH;
    while (has_room(&b)) {
        add_function(&b, code);
    }
    add_last(&b, g->knobs[FDATA_KNOB_MEMORY] == 100 ? FDATA_MEMORY : code);
    for (fdata_type type = 0; type < FDATA_TYPES; type++) {
        KEEP_LIST(profile->records[type], g->memory, &b.records[type]);
    }
    const pgoref_status status = first_failure(b.names.status, b.line.status);
    pgoref_buffer_free(&b.names);
    pgoref_buffer_free(&b.line);
    return first_failure(g->memory->status, status);
}
