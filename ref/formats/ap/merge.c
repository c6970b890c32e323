/* Merging as `ark_aptool merge` does (spec/ap-merge.md), but one input at a time. */
#include "merge_records.h"
#include "pairing.h"

#include <pgoref/support/names.h>
#include <pgoref/support/number.h>
#include <pgoref/support/report.h>

#include <inttypes.h>
#include <stdlib.h>

/* An `origin` is the name of the first input that had the item. Conflict messages quote it. */
typedef struct {
    pgoref_bytes checksum;
    const char *origin;
} merged_entry;

typedef struct {
    uint32_t file, method_idx;
} method_key;

typedef struct {
    method_key key;
    uint32_t class_idx;
    const char *origin;
    ap_method_records records;
} merged_method;

typedef struct {
    names paths;           /* of the context */
    pgoref_buffer entries; /* of merged_entry, by path */
    names files;
    /* The first `sorted_count` methods are sorted like those of an input, so the next method is
     * usually just after the last one found. The other methods are found through `keys`. */
    pgoref_buffer methods; /* of merged_method */
    size_t sorted_count;
    names keys;
    uint64_t dropped_slots;
    arena memory;
} merge_state;

/* This also compares merged_method values, which start with their keys. */
static int compare_keys(const void *left, const void *right)
{
    const method_key *a = left;
    const method_key *b = right;
    return a->file != b->file ? COMPARE(a->file, b->file) : COMPARE(a->method_idx, b->method_idx);
}

static pgoref_status state_status(const merge_state *m)
{
    const bool is_ok = m->paths.status == PGOREF_OK && m->entries.status == PGOREF_OK &&
                       m->files.status == PGOREF_OK && m->keys.status == PGOREF_OK &&
                       m->methods.status == PGOREF_OK && m->memory.status == PGOREF_OK;
    return is_ok ? PGOREF_OK : PGOREF_NO_MEMORY;
}

/* ---- Adding ---- */

typedef struct {
    merge_state *merge;
    const pgoref_input *input;
    arena memory;
    pgoref_ap_view view;
    ap_source source;
    const char *origin;
    size_t next_method; /* where the next search of the sorted methods starts */
} addition;

/* The name is copied only if the input adds something, so memory grows only with the result. */
static const char *origin_of(addition *a)
{
    if (!a->origin) {
        a->origin = (const char *)arena_copy(&a->merge->memory, name_of(a->input)).data;
    }
    return a->origin;
}

static pgoref_error entry_error(const addition *a, size_t rule, ap_entry entry)
{
    return (pgoref_error){.rule = &ap_rules[rule],
                          .has_offset = true,
                          .offset = (size_t)(entry.path.data - a->input->bytes.data),
                          .size = entry.path.size,
                          .path = "header.context"};
}

static pgoref_status check_context(const addition *a)
{
    ap_entry entry;
    for (pgoref_bytes rest = a->view.context; ap_next_entry(&rest, &entry);) {
        if (entry.checksum.size == 0) {
            return report(a->input, entry_error(a, AP_RULE_MERGE_ENTRY, entry),
                          "has the entry \"%.*s\", must have path*checksum", QUOTED(entry.path));
        }
    }
    return PGOREF_OK;
}

static pgoref_status add_context(addition *a)
{
    merge_state *m = a->merge;
    ap_entry entry;
    for (pgoref_bytes rest = a->view.context; ap_next_entry(&rest, &entry);) {
        const uint32_t number = names_add(&m->paths, entry.path);
        if (number == BUFFER_COUNT(&m->entries, merged_entry)) {
            const merged_entry added = {arena_copy(&m->memory, entry.checksum), origin_of(a)};
            buffer_append(&m->entries, &added, sizeof added);
        }
        if (state_status(m) != PGOREF_OK) {
            return PGOREF_NO_MEMORY;
        }
        const merged_entry *known = &BUFFER_ITEMS(&m->entries, merged_entry)[number];
        if (!bytes_equal(known->checksum, entry.checksum)) {
            report(a->input, entry_error(a, AP_RULE_MERGE_CHECKSUM, entry),
                   "%.*s has the checksum %.*s, but %.*s in %s: these are two builds of it",
                   QUOTED(entry.path), QUOTED(entry.checksum), QUOTED(known->checksum),
                   known->origin);
            return PGOREF_CONFLICT;
        }
    }
    return PGOREF_OK;
}

/* Returns "238", or "238 (LApp;.ask:(Animal))" if the bytecode knows it. */
static pgoref_bytes describe_method(addition *a, uint32_t file, const merged_method *known,
                                    uint32_t class_idx)
{
    pgoref_input quiet = *a->input;
    quiet.reporter.report = NULL;
    pgoref_ap_profile profile;
    ap_naming naming;
    pgoref_buffer scratch = {0};
    pgoref_bytes name = {0};
    if (ap_copy_view(&a->view, &a->memory, &profile) == PGOREF_OK &&
        pgoref_ap_start_naming(&quiet, &profile, &a->memory, &naming) == PGOREF_OK) {
        pgoref_ap_method method = {.method_idx = known->key.method_idx, .class_idx = class_idx};
        name = pgoref_ap_name_method(&naming, file, &method, &scratch).whole;
        if (name.size == 0) {
            method.class_idx = known->class_idx;
            name = pgoref_ap_name_method(&naming, file, &method, &scratch).whole;
        }
    }
    name = arena_format(&a->memory, "%u%s%.*s%s", (unsigned)known->key.method_idx,
                        name.size > 0 ? " (" : "", QUOTED(name), name.size > 0 ? ")" : "");
    pgoref_buffer_free(&scratch);
    return name;
}

static merged_method *find_sorted(addition *a, method_key key)
{
    enum { NEARBY = 16 };
    merged_method *methods = BUFFER_ITEMS(&a->merge->methods, merged_method);
    const size_t sorted_count = a->merge->sorted_count;
    const size_t end = min_size(a->next_method + NEARBY, sorted_count);
    merged_method *found = NULL;
    for (size_t i = a->next_method; !found && i < end; i++) {
        if (compare_keys(&methods[i], &key) == 0) {
            found = &methods[i];
        }
    }
    if (!found && sorted_count > 0) {
        found = bsearch(&key, methods, sorted_count, sizeof *methods, compare_keys);
    }
    if (found) {
        a->next_method = (size_t)(found - methods) + 1;
    }
    return found;
}

/* Returns NULL if memory ran out. */
static merged_method *find_or_add_unsorted(addition *a, method_key key, uint32_t class_idx)
{
    merge_state *m = a->merge;
    const uint64_t at = (uint64_t)m->sorted_count + names_add(&m->keys, BYTES_OF_VALUE(key));
    if (at >= BUFFER_COUNT(&m->methods, merged_method)) {
        const merged_method added = {key, class_idx, .origin = origin_of(a)};
        buffer_append(&m->methods, &added, sizeof added);
    }
    return state_status(m) == PGOREF_OK ? &BUFFER_ITEMS(&m->methods, merged_method)[at] : NULL;
}

/* Sorts only after the list has grown by an eighth, so the cost per method is logarithmic. */
static void sort_methods(merge_state *m)
{
    if (names_count(&m->keys) > m->sorted_count / 8) {
        buffer_sort(&m->methods, sizeof(merged_method), compare_keys);
        m->sorted_count = BUFFER_COUNT(&m->methods, merged_method);
        names_free(&m->keys);
    }
}

static pgoref_status add_method(addition *a, uint32_t file, const pgoref_ap_method_view *method)
{
    merge_state *m = a->merge;
    const method_key key = {(uint32_t)a->source.files[file], method->method_idx};
    merged_method *known = find_sorted(a, key);
    if (!known) {
        known = find_or_add_unsorted(a, key, method->class_idx);
    }
    if (!known) {
        return PGOREF_NO_MEMORY;
    }
    if (known->class_idx != method->class_idx) {
        const pgoref_bytes name = describe_method(a, file, known, method->class_idx);
        report(a->input, (pgoref_error){.rule = &ap_rules[AP_RULE_MERGE_CLASS]},
               "method %s of %.*s has the class %u, but %u in %s", (const char *)name.data,
               QUOTED(names_at(&m->files, key.file)), (unsigned)method->class_idx,
               (unsigned)known->class_idx, known->origin);
        return first_failure(a->memory.status, PGOREF_CONFLICT);
    }
    ap_add_records(&known->records, method, &a->source, &m->memory);
    return m->memory.status;
}

static pgoref_status add_sections(addition *a)
{
    int32_t *files = ARENA_NEW(&a->memory, int32_t, a->view.file_count + 1);
    if (!files) {
        return PGOREF_NO_MEMORY;
    }
    *files++ = PGOREF_AP_NO_FILE; /* so that files[PGOREF_AP_NO_FILE] is valid */
    pgoref_ap_file file;
    for (uint32_t i = 0; pgoref_ap_get_file(&a->view, i, &file); i++) {
        files[i] = (int32_t)names_add(&a->merge->files, file.name);
    }
    a->source.files = files;
    pgoref_status status = state_status(a->merge);
    pgoref_ap_section_view section;
    pgoref_ap_method_view method;
    for (uint32_t s = 0; pgoref_ap_get_section(&a->view, s, &section); s++) {
        for (uint32_t i = 0;
             status == PGOREF_OK && pgoref_ap_get_method(&a->view, &section, i, &method); i++) {
            status = add_method(a, section.file, &method);
        }
    }
    return status;
}

static pgoref_status add_input(addition *a)
{
    pgoref_status status = ap_open(a->input, &a->memory, NULL, NULL, &a->view);
    if (status != PGOREF_OK) {
        return status;
    }
    status = check_context(a);
    if (status != PGOREF_OK) {
        return status;
    }
    status = add_context(a);
    if (status != PGOREF_OK) {
        return status;
    }
    return add_sections(a);
}

static pgoref_status add(void *state, const pgoref_input *result, const pgoref_input *input,
                         uint64_t weight)
{
    (void)result;
    addition a = {.merge = state, .input = input, .source.weight = weight};
    const pgoref_status status = add_input(&a);
    sort_methods(a.merge);
    a.merge->dropped_slots += a.source.dropped_slots;
    arena_free(&a.memory);
    return status;
}

/* ---- Finishing ---- */

static pgoref_bytes finish_context(merge_state *m)
{
    pgoref_buffer context = {0};
    const uint32_t *order = names_sorted(&m->paths, &m->memory);
    for (uint32_t i = 0; order && i < names_count(&m->paths); i++) {
        if (i > 0) {
            put_char(&context, ':');
        }
        put_bytes(&context, names_at(&m->paths, order[i]));
        put_char(&context, '*');
        put_bytes(&context, BUFFER_ITEMS(&m->entries, merged_entry)[order[i]].checksum);
    }
    return arena_keep(&m->memory, &context);
}

/* Returns the final index of each file number, or NULL if memory ran out. */
static const uint32_t *finish_files(merge_state *m, pgoref_ap_profile *profile)
{
    const uint32_t count = names_count(&m->files);
    const uint32_t *order = names_sorted(&m->files, &m->memory);
    uint32_t *indices = ARENA_NEW(&m->memory, uint32_t, count);
    pgoref_ap_file *files = ARENA_NEW(&m->memory, pgoref_ap_file, count);
    if (!order || !indices || !files) {
        return NULL;
    }
    for (uint32_t i = 0; i < count; i++) {
        indices[order[i]] = i;
        files[i] = (pgoref_ap_file){names_at(&m->files, order[i]), PGOREF_AP_BOOT};
    }
    profile->files = files;
    profile->file_count = count;
    return indices;
}

/* Returns how many counters are saturated. */
static size_t finish_sections(merge_state *m, const uint32_t *indices, pgoref_ap_profile *profile)
{
    const size_t count = BUFFER_COUNT(&m->methods, merged_method);
    merged_method *merged = BUFFER_ITEMS(&m->methods, merged_method);
    for (size_t i = 0; i < count; i++) {
        merged[i].key.file = indices[merged[i].key.file];
    }
    buffer_sort(&m->methods, sizeof *merged, compare_keys);

    pgoref_ap_section *sections = ARENA_NEW(&m->memory, pgoref_ap_section, profile->file_count);
    pgoref_ap_method *methods = ARENA_NEW(&m->memory, pgoref_ap_method, count);
    size_t saturated = 0;
    for (size_t i = 0; sections && methods && i < count; i++) {
        if (i == 0 || merged[i].key.file != merged[i - 1].key.file) {
            sections[profile->section_count++] =
                (pgoref_ap_section){merged[i].key.file, &methods[i], 0};
        }
        sections[profile->section_count - 1].method_count++;
        methods[i].method_idx = merged[i].key.method_idx;
        methods[i].class_idx = merged[i].class_idx;
        saturated += ap_finish_records(&merged[i].records, indices, &methods[i]);
    }
    profile->sections = sections;
    return saturated;
}

static void note_losses(const pgoref_input *result, size_t saturated, uint64_t dropped)
{
    const pgoref_error note = {.is_note = true};
    if (saturated > 0) {
        report(result, note, "%zu %s saturated at %" PRIu64, saturated,
               saturated == 1 ? "counter is" : "counters are", UINT64_MAX);
    }
    if (dropped > 0) {
        report(result, note,
               "dropped %" PRIu64 " unresolvable cache %s, whose class is in no listed file",
               dropped, dropped == 1 ? "slot" : "slots");
    }
}

static pgoref_status finish(void *state, const pgoref_input *result, pgoref_buffer *out)
{
    merge_state *m = state;
    names_free(&m->keys);
    pgoref_ap_profile profile = {.version_types = PGOREF_AP_ALL, .context = finish_context(m)};
    const uint32_t *indices = finish_files(m, &profile);
    size_t saturated = 0;
    if (indices) {
        saturated = finish_sections(m, indices, &profile);
    }
    pgoref_buffer_free(&m->methods);

    if (m->memory.status != PGOREF_OK) {
        return m->memory.status;
    }
    const pgoref_status status = ap_write(result, &profile, true, out);
    if (status == PGOREF_OK) {
        note_losses(result, saturated, m->dropped_slots);
    } else if (status == PGOREF_INVALID) {
        report(result, (pgoref_error){.is_note = true},
               "the result is too large for %s; merge fewer inputs, or keep apart the profiles of "
               "different programs",
               result->format->dialects[result->dialect]);
    }
    return status;
}

static void release(void *state)
{
    merge_state *m = state;
    names_free(&m->paths);
    pgoref_buffer_free(&m->entries);
    names_free(&m->files);
    names_free(&m->keys);
    pgoref_buffer_free(&m->methods);
    arena_free(&m->memory);
}

const merger ap_merger = {
    .state_size = sizeof(merge_state), .add = add, .finish = finish, .release = release};
