/* What `show` says of an .ap file. Filters apply to all but the buffers. */
#include "naming.h"

#include "support/number.h"
#include "support/ranking.h"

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

typedef struct {
    uint64_t files, methods, caches, branches, throws, branch_runs, throw_runs;
    json_list buffers, call_sites, hottest_methods, biased_branches, throw_sites;
} summary;

#define PC JSON_MEMBER(place_row, pc, json_u32, JSON_REQUIRED)
#define METHOD                                                                                     \
    JSON_MEMBER(place_row, method, json_u32, JSON_REQUIRED),                                       \
        JSON_MEMBER(place_row, name, json_bytes, JSON_QUIET),                                      \
        JSON_MEMBER(place_row, file, json_bytes, JSON_REQUIRED)

TABLE_OF(buffers, buffer_row, COUNTER(buffer_row, size), COUNTER(buffer_row, cap),
         SHARE("used", buffer_row, used),
         JSON_MEMBER(buffer_row, buffer, json_bytes, JSON_REQUIRED));
TABLE_OF(kinds, kind_row, JSON_MEMBER(kind_row, kind, json_bytes, JSON_REQUIRED),
         COUNTER(kind_row, sites), SHARE("share", kind_row, share));
TABLE_OF(methods, place_row, COUNTER(place_row, count), SHARE("share", place_row, share), METHOD);
TABLE_OF(branches, place_row, COUNTER(place_row, taken), COUNTER(place_row, not_taken),
         SHARE("bias", place_row, share), PC, METHOD);
TABLE_OF(throws, place_row, COUNTER(place_row, count), SHARE("share", place_row, share), PC,
         METHOD);

static const json_member summary_members[] = {
    COUNTER(summary, files),
    COUNTER(summary, methods),
    COUNTER(summary, caches),
    COUNTER(summary, branches),
    COUNTER(summary, throws),
    COUNTER(summary, branch_runs),
    COUNTER(summary, throw_runs),
    JSON_MEMBER(summary, buffers, buffers_table, JSON_REQUIRED),
    JSON_MEMBER(summary, call_sites, kinds_table, JSON_REQUIRED),
    JSON_MEMBER(summary, hottest_methods, methods_table, JSON_REQUIRED),
    JSON_MEMBER(summary, biased_branches, branches_table, JSON_REQUIRED),
    JSON_MEMBER(summary, throw_sites, throws_table, JSON_REQUIRED),
};
static const json_type summary_type = {JSON_OBJECT_OF(summary, summary_members), .format = "ap"};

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
    pgoref_buffer room;
    pgoref_buffer kept; /* of kept_method */
    uint64_t sites[SITE_KINDS];
    uint64_t header_size, files_size, table_size;
    ranking sections;
    /* An item is a position in `kept`, times 2^32, plus that of the record. */
    ranking methods, branches, throws;
} survey;

static void note_size(void *context, pgoref_ap_place place, pgoref_ap_field field)
{
    survey *s = context;
    if (field.id == PGOREF_AP_FIELD_HEADER_SIZE) {
        s->header_size = field.value;
    } else if (field.id == PGOREF_AP_FIELD_FILES_SIZE) {
        s->files_size = field.value;
    } else if (field.id == PGOREF_AP_FIELD_TABLE_SIZE) {
        s->table_size = field.value;
    } else if (field.id == PGOREF_AP_FIELD_ROW_SIZE) {
        ranking_offer(&s->sections, field.value, place.item);
    }
}

static size_t site_kind(const pgoref_ap_cache *cache)
{
    pgoref_ap_slot receivers[PGOREF_AP_SLOTS];
    const size_t count = ap_receivers(cache, receivers);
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

static void count_method(survey *s, uint32_t file, const pgoref_ap_method *method)
{
    summary *totals = s->totals;
    const uint64_t item = totals->methods++ << 32;
    buffer_append(&s->kept, &(kept_method){file, method}, sizeof(kept_method));
    totals->caches += method->cache_count;
    totals->branches += method->branch_count;
    totals->throws += method->throw_count;
    for (size_t i = 0; i < method->cache_count; i++) {
        s->sites[site_kind(&method->caches[i])]++;
    }
    for (size_t i = 0; i < method->branch_count; i++) {
        const uint64_t runs = ap_branch_runs(&method->branches[i]);
        totals->branch_runs = saturating_add(totals->branch_runs, runs);
        if (rarer_way(&method->branches[i]) <= runs / BIAS) {
            ranking_offer(&s->branches, runs, item + i);
        }
    }
    for (size_t i = 0; i < method->throw_count; i++) {
        totals->throw_runs = saturating_add(totals->throw_runs, method->throws[i].taken);
        ranking_offer(&s->throws, method->throws[i].taken, item + i);
    }
    ranking_offer(&s->methods, ap_method_weight(method), item);
}

static void count_profile(survey *s)
{
    const pgoref_ap_profile *profile = &s->profile;
    for (size_t i = 0; i < profile->file_count; i++) {
        s->totals->files += ap_keeps_file(s->input, profile->files[i].name);
    }
    for (size_t at = 0; at < profile->section_count; at++) {
        const pgoref_ap_section *section = &profile->sections[at];
        const bool is_kept = ap_keeps_file(s->input, profile->files[section->file].name);
        for (size_t i = 0; is_kept && i < section->method_count; i++) {
            const pgoref_ap_method *method = &section->methods[i];
            const ap_method_name name = ap_name_method(&s->naming, section->file, method, &s->room);
            if (ap_keeps_method(s->input, &name)) {
                count_method(s, section->file, method);
            }
        }
    }
}

/* ---- Tables ---- */

static void add_buffer(pgoref_buffer *rows, pgoref_bytes name, uint64_t size, uint32_t cap)
{
    const buffer_row row = {name, size, cap, share_of((double)size, cap)};
    buffer_append(rows, &row, cap < UINT32_MAX ? sizeof row : 0);
}

/* Those that the dialect caps; of the sections, the largest. */
static json_list list_buffers(survey *s)
{
    const pgoref_ap_caps caps = ap_caps(s->input->dialect);
    pgoref_buffer rows = {0};
    add_buffer(&rows, bytes_of("whole file"), s->input->bytes.size, caps.file);
    add_buffer(&rows, bytes_of("header"), s->header_size, caps.buffer);
    add_buffer(&rows, bytes_of("file list"), s->files_size, caps.buffer);
    add_buffer(&rows, bytes_of("section table"), s->table_size, caps.buffer);
    const size_t count = ranking_finish(&s->sections);
    for (size_t i = 0; i < count; i++) {
        const ranked section = BUFFER_ITEMS(&s->sections.kept, ranked)[i];
        pgoref_buffer name = {0};
        put_text(&name, "methods of ");
        put_bytes(&name, s->profile.files[s->profile.sections[section.item].file].name);
        add_buffer(&rows, arena_keep(s->memory, &name), section.score, caps.buffer);
    }
    return json_keep_list(s->memory, &rows, sizeof(buffer_row));
}

static json_list list_site_kinds(const survey *s)
{
    static const char *const kinds[] = {"idle", "monomorphic", "polymorphic", "megamorphic"};
    pgoref_buffer rows = {0};
    for (size_t i = 0; s->totals->caches > 0 && i < SITE_KINDS; i++) {
        const kind_row row = {bytes_of(kinds[i]), s->sites[i],
                              share_of((double)s->sites[i], (double)s->totals->caches)};
        buffer_append(&rows, &row, sizeof row);
    }
    return json_keep_list(s->memory, &rows, sizeof(kind_row));
}

/* What never ran is left out. Shares are of `total`, but for a branch. */
static json_list list_places(survey *s, ranking *list, double total)
{
    pgoref_buffer rows = {0};
    const size_t count = ranking_finish(list);
    const ranked *best = BUFFER_ITEMS(&list->kept, ranked);
    for (size_t i = 0; i < count && best[i].score > 0; i++) {
        const kept_method kept = BUFFER_ITEMS(&s->kept, kept_method)[best[i].item >> 32];
        const ap_method_name name = ap_name_method(&s->naming, kept.file, kept.method, &s->room);
        place_row row = {.count = best[i].score,
                         .share = share_of((double)best[i].score, total),
                         .file = s->profile.files[kept.file].name,
                         .name = arena_copy(s->memory, name.whole),
                         .method = kept.method->method_idx};
        if (list == &s->branches) {
            const pgoref_ap_branch *branch = &kept.method->branches[best[i].item & UINT32_MAX];
            row.pc = branch->pc;
            row.taken = branch->taken;
            row.not_taken = branch->not_taken;
            row.share = 1 - (double)rarer_way(branch) / ((double)row.taken + (double)row.not_taken);
        } else if (list == &s->throws) {
            row.pc = kept.method->throws[best[i].item & UINT32_MAX].pc;
        }
        buffer_append(&rows, &row, sizeof row);
    }
    return json_keep_list(s->memory, &rows, sizeof(place_row));
}

static void make_tables(survey *s)
{
    summary *totals = s->totals;
    const double throw_runs = (double)totals->throw_runs;
    totals->buffers = list_buffers(s);
    totals->call_sites = list_site_kinds(s);
    totals->hottest_methods = list_places(s, &s->methods, (double)totals->branch_runs + throw_runs);
    totals->biased_branches = list_places(s, &s->branches, 0);
    totals->throw_sites = list_places(s, &s->throws, throw_runs);
}

static pgoref_status summarise(const pgoref_input *input, size_t top, arena *memory, void *result)
{
    survey s = {.input = input, .memory = memory, .totals = result};
    s.sections.limit = s.methods.limit = s.branches.limit = s.throws.limit = top;
    pgoref_ap_view view;
    pgoref_status status = ap_open(input, memory, note_size, &s, &view);
    status = status != PGOREF_OK ? status : ap_copy_view(&view, memory, &s.profile);
    status =
        status != PGOREF_OK ? status : ap_start_filtering(input, &s.profile, memory, &s.naming);
    if (status == PGOREF_OK) {
        count_profile(&s);
        status = s.kept.status;
    }
    if (status == PGOREF_OK) {
        make_tables(&s);
    }
    pgoref_buffer *const used[] = {&s.room,         &s.kept,          &s.sections.kept,
                                   &s.methods.kept, &s.branches.kept, &s.throws.kept};
    for (size_t i = 0; i < COUNT_OF(used); i++) {
        status = first_failure(status, used[i]->status);
        pgoref_buffer_free(used[i]);
    }
    return first_failure(status, memory->status);
}

const summariser ap_summariser = {&summary_type, summarise, AP_FILTERS};
