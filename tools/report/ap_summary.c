/* What `show` says of an .ap file. Filters apply to everything except the buffers. */
#include "ap_filters.h"
#include "long_names.h"
#include "ranking.h"
#include "summary.h"

#include <pgoref/support/number.h>

/* A branch is biased if it goes its rarer way at most once in this many runs. */
enum { BIAS = 10 };

enum { IDLE, MONOMORPHIC, POLYMORPHIC, MEGAMORPHIC, SITE_KINDS };

/* ---- The report ---- */

typedef struct {
    pgoref_bytes buffer;
    uint64_t size, cap;
    double used;
} buffer_row;

typedef struct {
    pgoref_bytes kind;
    uint64_t sites;
    double share;
} kind_row;

/* A method or one of its sites. Each table has its own choice of the members. */
typedef struct {
    uint64_t count, taken, not_taken;
    double share;
    pgoref_bytes file, name;
    uint32_t method, pc;
} place_row;

typedef LIST_OF(buffer_row) buffer_rows;
typedef LIST_OF(kind_row) kind_rows;
typedef LIST_OF(place_row) place_rows;

typedef struct {
    uint64_t files, methods, caches, branches, throws, branch_runs, throw_runs;
    buffer_rows buffers;
    kind_rows call_sites;
    place_rows hottest_methods, biased_branches, throw_sites;
} summary;

#define PC MODEL_MEMBER(pc, model_u32, REQUIRED)
#define METHOD                                                                                     \
    MODEL_MEMBER(method, model_u32, REQUIRED), MODEL_MEMBER(name, model_bytes, OMIT_DEFAULT),      \
        MODEL_MEMBER(file, model_bytes, REQUIRED)

#define MODEL_OWNER buffer_row
DESCRIBE_TABLE(buffers, COUNTER(size), COUNTER(cap), SHARE("used", used),
               MODEL_MEMBER(buffer, model_bytes, REQUIRED));
#undef MODEL_OWNER

#define MODEL_OWNER kind_row
DESCRIBE_TABLE(kinds, MODEL_MEMBER(kind, model_bytes, REQUIRED), COUNTER(sites),
               SHARE("share", share));
#undef MODEL_OWNER

#define MODEL_OWNER place_row
DESCRIBE_TABLE(methods, COUNTER(count), SHARE("share", share), METHOD);
#undef MODEL_OWNER

#define MODEL_OWNER place_row
DESCRIBE_TABLE(branches, COUNTER(taken), COUNTER(not_taken), SHARE("bias", share), PC, METHOD);
#undef MODEL_OWNER

#define MODEL_OWNER place_row
DESCRIBE_TABLE(throws, COUNTER(count), SHARE("share", share), PC, METHOD);
#undef MODEL_OWNER

#define MODEL_OWNER summary
static const model_member summary_members[] = {
    COUNTER(files),
    COUNTER(methods),
    COUNTER(caches),
    COUNTER(branches),
    COUNTER(throws),
    COUNTER(branch_runs),
    COUNTER(throw_runs),
    MODEL_LIST_MEMBER(buffers, buffers_table, REQUIRED),
    MODEL_LIST_MEMBER(call_sites, kinds_table, REQUIRED),
    MODEL_LIST_MEMBER(hottest_methods, methods_table, REQUIRED),
    MODEL_LIST_MEMBER(biased_branches, branches_table, REQUIRED),
    MODEL_LIST_MEMBER(throw_sites, throws_table, REQUIRED),
};
static DESCRIBE_OBJECT(summary_type, summary_members, MODEL_INDENTED, .format = "ap");
#undef MODEL_OWNER

/* ---- Counting ---- */

typedef struct {
    uint32_t file;
    const pgoref_ap_method *method;
} kept_method;

typedef struct {
    const pgoref_input *input;
    arena *memory;
    summary *totals;
    pgoref_ap_profile profile;
    ap_naming naming;
    ap_filters filters;
    long_names file_names;
    pgoref_buffer scratch;
    pgoref_buffer kept; /* of kept_method */
    uint64_t sites[SITE_KINDS];
    uint64_t header_size, files_size, table_size;
    ranking sections;
    /* An item is a position in `kept`, times 2^32, plus that of the record. */
    ranking methods, branches, throws;
} counter;

static void note_size(void *context, pgoref_ap_place place, pgoref_ap_field field)
{
    counter *c = context;
    if (field.id == PGOREF_AP_FIELD_HEADER_SIZE) {
        c->header_size = field.value;
    } else if (field.id == PGOREF_AP_FIELD_FILES_SIZE) {
        c->files_size = field.value;
    } else if (field.id == PGOREF_AP_FIELD_TABLE_SIZE) {
        c->table_size = field.value;
    } else if (field.id == PGOREF_AP_FIELD_ROW_SIZE) {
        ranking_add(&c->sections, field.value, place.item);
    }
}

static size_t site_kind(const pgoref_ap_cache *cache)
{
    pgoref_ap_slot receivers[PGOREF_AP_SLOTS];
    const size_t count = pgoref_ap_receivers(cache, receivers);
    for (size_t i = 0; i < count; i++) {
        if (receivers[i].class_idx == PGOREF_AP_MEGAMORPHIC) {
            return MEGAMORPHIC;
        }
    }
    return min_size(count, POLYMORPHIC);
}

static uint64_t rarer_way(const pgoref_ap_branch *branch)
{
    return branch->taken < branch->not_taken ? branch->taken : branch->not_taken;
}

static void count_method(counter *c, uint32_t file, const pgoref_ap_method *method)
{
    summary *totals = c->totals;
    const uint64_t item = totals->methods << 32;
    totals->methods++;
    buffer_append(&c->kept, &(kept_method){file, method}, sizeof(kept_method));
    totals->caches += method->cache_count;
    totals->branches += method->branch_count;
    totals->throws += method->throw_count;
    for (size_t i = 0; i < method->cache_count; i++) {
        c->sites[site_kind(&method->caches[i])]++;
    }
    for (size_t i = 0; i < method->branch_count; i++) {
        const uint64_t runs = ap_branch_runs(&method->branches[i]);
        totals->branch_runs = saturating_add(totals->branch_runs, runs);
        if (rarer_way(&method->branches[i]) <= runs / BIAS) {
            ranking_add(&c->branches, runs, item + i);
        }
    }
    for (size_t i = 0; i < method->throw_count; i++) {
        totals->throw_runs = saturating_add(totals->throw_runs, method->throws[i].taken);
        ranking_add(&c->throws, method->throws[i].taken, item + i);
    }
    ranking_add(&c->methods, pgoref_ap_method_weight(method), item);
}

static void count_profile(counter *c)
{
    const pgoref_ap_profile *profile = &c->profile;
    for (size_t i = 0; i < profile->file_count; i++) {
        if (ap_keeps_file(&c->filters, profile->files[i].name)) {
            c->totals->files++;
        }
    }
    for (size_t at = 0; at < profile->section_count; at++) {
        const pgoref_ap_section *section = &profile->sections[at];
        if (!ap_keeps_file(&c->filters, profile->files[section->file].name)) {
            continue;
        }
        for (size_t i = 0; i < section->method_count; i++) {
            const pgoref_ap_method *method = &section->methods[i];
            const ap_method_name name =
                pgoref_ap_name_method(&c->naming, section->file, method, &c->scratch);
            if (ap_keeps_method(&c->filters, &name)) {
                count_method(c, section->file, method);
            }
        }
    }
}

/* ---- Tables ---- */

static void add_buffer(pgoref_buffer *rows, pgoref_bytes name, uint64_t size, uint32_t cap)
{
    if (cap < UINT32_MAX) {
        const buffer_row row = {name, size, cap, share_of((double)size, cap)};
        buffer_append(rows, &row, sizeof row);
    }
}

/* Lists the buffers that the dialect caps. Only the largest sections are listed. */
static buffer_rows list_buffers(counter *c)
{
    const pgoref_ap_caps caps = pgoref_ap_dialect_caps(c->input->dialect);
    pgoref_buffer rows = {0};
    add_buffer(&rows, bytes_of("whole file"), c->input->bytes.size, caps.file);
    add_buffer(&rows, bytes_of("header"), c->header_size, caps.buffer);
    add_buffer(&rows, bytes_of("file list"), c->files_size, caps.buffer);
    add_buffer(&rows, bytes_of("section table"), c->table_size, caps.buffer);
    const size_t count = ranking_finish(&c->sections);
    for (size_t i = 0; i < count; i++) {
        const ranked section = BUFFER_ITEMS(&c->sections.kept, ranked)[i];
        pgoref_buffer name = {0};
        put_text(&name, "methods of ");
        put_bytes(&name, c->profile.files[c->profile.sections[section.item].file].name);
        add_buffer(&rows, arena_keep(c->memory, &name), section.score, caps.buffer);
    }
    buffer_rows kept;
    KEEP_LIST(kept, c->memory, &rows);
    return kept;
}

static kind_rows list_site_kinds(const counter *c)
{
    static const char *const kinds[] = {"idle", "monomorphic", "polymorphic", "megamorphic"};
    pgoref_buffer rows = {0};
    for (size_t i = 0; c->totals->caches > 0 && i < SITE_KINDS; i++) {
        const kind_row row = {bytes_of(kinds[i]), c->sites[i],
                              share_of((double)c->sites[i], (double)c->totals->caches)};
        buffer_append(&rows, &row, sizeof row);
    }
    kind_rows kept;
    KEEP_LIST(kept, c->memory, &rows);
    return kept;
}

/* Skips what never ran. A share is a part of `total`, except that a branch shows its bias. */
static place_rows list_places(counter *c, ranking *list, double total)
{
    pgoref_buffer rows = {0};
    const size_t count = ranking_finish(list);
    const ranked *best = BUFFER_ITEMS(&list->kept, ranked);
    for (size_t i = 0; i < count && best[i].score > 0; i++) {
        const kept_method kept = BUFFER_ITEMS(&c->kept, kept_method)[best[i].item >> 32];
        const ap_method_name name =
            pgoref_ap_name_method(&c->naming, kept.file, kept.method, &c->scratch);
        place_row row = {.count = best[i].score,
                         .share = share_of((double)best[i].score, total),
                         .file = name_for_row(&c->file_names, c->profile.files[kept.file].name),
                         .name = arena_copy(c->memory, name.whole),
                         .method = kept.method->method_idx};
        if (list == &c->branches) {
            const pgoref_ap_branch *branch = &kept.method->branches[best[i].item & UINT32_MAX];
            row.pc = branch->pc;
            row.taken = branch->taken;
            row.not_taken = branch->not_taken;
            row.share = 1 - (double)rarer_way(branch) / ((double)row.taken + (double)row.not_taken);
        } else if (list == &c->throws) {
            row.pc = kept.method->throws[best[i].item & UINT32_MAX].pc;
        }
        buffer_append(&rows, &row, sizeof row);
    }
    place_rows table;
    KEEP_LIST(table, c->memory, &rows);
    return table;
}

static void make_tables(counter *c)
{
    summary *totals = c->totals;
    const double throw_runs = (double)totals->throw_runs;
    totals->buffers = list_buffers(c);
    totals->call_sites = list_site_kinds(c);
    totals->hottest_methods = list_places(c, &c->methods, (double)totals->branch_runs + throw_runs);
    totals->biased_branches = list_places(c, &c->branches, 0);
    totals->throw_sites = list_places(c, &c->throws, throw_runs);
}

static pgoref_status summarise(const pgoref_input *input, size_t top, arena *memory, void *result)
{
    counter c = {.input = input, .memory = memory, .totals = result};
    c.file_names = (long_names){.memory = memory, .input_size = input->bytes.size};
    c.sections.limit = c.methods.limit = c.branches.limit = c.throws.limit = top;
    pgoref_status status = pgoref_ap_read(input, memory, note_size, &c, &c.profile);
    if (status == PGOREF_OK) {
        status = ap_start_filtering(input, &c.profile, memory, &c.naming, &c.filters);
    }
    if (status == PGOREF_OK) {
        count_profile(&c);
        status = c.kept.status;
    }
    if (status == PGOREF_OK) {
        make_tables(&c);
    }
    finish_long_names(&c.file_names, input->reporter);
    ap_free_filters(&c.filters);
    pgoref_buffer *const used[] = {&c.scratch,      &c.kept,          &c.sections.kept,
                                   &c.methods.kept, &c.branches.kept, &c.throws.kept};
    for (size_t i = 0; i < COUNT_OF(used); i++) {
        status = first_failure(status, used[i]->status);
        pgoref_buffer_free(used[i]);
    }
    return first_failure(status, memory->status);
}

const summariser ap_summariser = {&summary_type, summarise, AP_FILTERS};
