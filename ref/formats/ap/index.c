/* The reader interface. Nothing in a name or a record depends on the order of files or slots.
 *
 * A method is "PATH:238" or, with bytecode, "PATH:LApp;.ask:(Animal):i32 static".
 * A class is "PATH:289" or "PATH:LBird;", and "?:289" if it is in no listed file. */
#include "fields.h"
#include "pairing.h"

#include <pgoref/support/names.h>
#include <pgoref/support/number.h>

#include <pgoref/support/text.h>

typedef struct {
    pgoref_ap_view view;
    pgoref_ap_profile profile; /* without methods, which are copied one at a time */
    ap_naming naming;
    pgoref_bytes *paths; /* by file */
} index_state;

/* Every name repeats its path. */
static pgoref_bytes shortened(pgoref_bytes path, arena *memory)
{
    if (path.size <= LONGEST_REPEATED) {
        return path;
    }
    pgoref_buffer text = {0};
    put_shortened(&text, path);
    return arena_keep(memory, &text);
}

/* Sets `scratch` to "PATH:". */
static inline void start_name(const index_state *s, int32_t file, pgoref_buffer *scratch)
{
    if (scratch->status == PGOREF_OK) {
        buffer_clear(scratch);
    }
    put_bytes(scratch, file < 0 ? bytes_of("?") : s->paths[file]);
    put_char(scratch, ':');
}

/* Returns "PATH:name", or "PATH:offset" if the name is empty. The result points into `scratch`. */
static inline pgoref_bytes qualified(const index_state *s, int32_t file, uint32_t offset,
                                     pgoref_bytes name, pgoref_buffer *scratch)
{
    start_name(s, file, scratch);
    put_bytes(scratch, name);
    if (name.size == 0) {
        put_decimal(scratch, offset);
    }
    return buffer_bytes(scratch);
}

static pgoref_bytes class_target(const index_state *s, pgoref_ap_slot class, pgoref_buffer *scratch)
{
    const pgoref_bytes name = pgoref_ap_class_name(&s->naming, class);
    if (name.size == 0) {
        return qualified(s, class.file, class.class_idx, name, scratch);
    }
    start_name(s, class.file, scratch);
    put_shortened(scratch, name);
    return buffer_bytes(scratch);
}

/* A locator is the position of a section, and that of a method in it. */
static pgoref_ap_method_view method_at(const index_state *s, uint64_t locator)
{
    pgoref_ap_section_view section;
    pgoref_ap_method_view method;
    pgoref_ap_get_section(&s->view, (uint32_t)(locator >> 32), &section);
    pgoref_ap_get_method(&s->view, &section, (uint32_t)locator, &method);
    return method;
}

static int32_t file_at(const index_state *s, uint64_t locator)
{
    return (int32_t)s->profile.sections[locator >> 32].file;
}

/* The method's records are in `room`. False without memory. */
static bool copy_method(const index_state *s, uint64_t locator, pgoref_buffer *room,
                        pgoref_ap_method *method)
{
    const pgoref_ap_method_view found = method_at(s, locator);
    buffer_clear(room);
    if (!buffer_extend(room, ap_records_size(&found))) {
        return false;
    }
    ap_copy_method(&found, room->data, method);
    return true;
}

static pgoref_status index_methods(const index_state *s, const index_sink *functions)
{
    pgoref_buffer room = {0};
    pgoref_buffer name_scratch = {0};
    pgoref_buffer qualified_scratch = {0};
    pgoref_ap_section_view section;
    for (uint32_t at = 0; pgoref_ap_get_section(&s->view, at, &section); at++) {
        const uint64_t first = (uint64_t)at << 32;
        pgoref_ap_method method;
        for (uint32_t i = 0; i < section.method_count && copy_method(s, first + i, &room, &method);
             i++) {
            const pgoref_bytes name =
                pgoref_ap_name_method(&s->naming, section.file, &method, &name_scratch).unique;
            index_function(
                functions,
                qualified(s, (int32_t)section.file, method.method_idx, name, &qualified_scratch),
                first + i, pgoref_ap_method_weight(&method));
        }
    }
    const pgoref_status status =
        first_failure(room.status, first_failure(name_scratch.status, qualified_scratch.status));
    pgoref_buffer_free(&room);
    pgoref_buffer_free(&name_scratch);
    pgoref_buffer_free(&qualified_scratch);
    return status;
}

static pgoref_status build_index(void *state, const pgoref_input *input, arena *memory,
                                 const index_sink *functions, pgoref_traits *traits)
{
    index_state *s = state;
    pgoref_status status = ap_open(input, memory, NULL, NULL, &s->view);
    if (status == PGOREF_OK) {
        status = ap_copy_outline(&s->view, memory, &s->profile);
    }
    if (status != PGOREF_OK) {
        return status;
    }
    status = pgoref_ap_start_naming(input, &s->profile, memory, &s->naming);
    if (status != PGOREF_OK) {
        return status;
    }
    s->paths = ARENA_NEW(memory, pgoref_bytes, s->profile.file_count);
    for (size_t i = 0; s->paths && i < s->profile.file_count; i++) {
        s->paths[i] = shortened(s->profile.files[i].name, memory);
    }
    ap_entry entry;
    pgoref_bytes context = s->profile.context;
    traits->is_trusted = ap_next_entry(&context, &entry) && entry.checksum.size > 0;
    traits->ignores_families = true;
    if (!s->paths) {
        return PGOREF_NO_MEMORY;
    }
    return index_methods(s, functions);
}

/* Emits a record for each distinct receiver, or one without a target if a site never ran. */
static void emit_caches(const index_state *s, const record_sink *sink,
                        const pgoref_ap_method *method, pgoref_buffer *scratch)
{
    pgoref_record record = {.kind = "cache", .has_offset = true};
    for (size_t site = 0; site < method->cache_count; site++) {
        record.offset = method->caches[site].pc;
        pgoref_ap_slot receivers[PGOREF_AP_SLOTS];
        const size_t count = pgoref_ap_receivers(&method->caches[site], receivers);
        for (size_t i = 0; i < count; i++) {
            record.target = receivers[i].class_idx == PGOREF_AP_MEGAMORPHIC
                                ? bytes_of("megamorphic")
                                : class_target(s, receivers[i], scratch);
            emit_record(sink, &record);
        }
        if (count == 0) {
            record.target = (pgoref_bytes){0};
            emit_record(sink, &record);
        }
    }
}

static void emit_count(const record_sink *sink, pgoref_record *record, const char *kind,
                       uint64_t count)
{
    record->kind = kind;
    record->count = count;
    emit_record(sink, record);
}

static void emit_counts(const record_sink *sink, const pgoref_ap_method *method)
{
    pgoref_record record = {.has_offset = true};
    for (size_t i = 0; i < method->branch_count; i++) {
        record.offset = method->branches[i].pc;
        emit_count(sink, &record, "taken", method->branches[i].taken);
        emit_count(sink, &record, "not_taken", method->branches[i].not_taken);
    }
    for (size_t i = 0; i < method->throw_count; i++) {
        record.offset = method->throws[i].pc;
        emit_count(sink, &record, "throw", method->throws[i].taken);
    }
}

static pgoref_status read_method(void *state, const record_sink *sink, const uint64_t *locators,
                                 size_t count)
{
    const index_state *s = state;
    pgoref_buffer scratch = {0};
    pgoref_buffer room = {0};
    pgoref_ap_method method;
    for (size_t i = 0; i < count && copy_method(s, locators[i], &room, &method); i++) {
        const pgoref_ap_slot class = {method.class_idx, file_at(s, locators[i])};
        emit_record(sink,
                    &(pgoref_record){.kind = "class", .target = class_target(s, class, &scratch)});
        emit_caches(s, sink, &method, &scratch);
        emit_counts(sink, &method);
    }
    const pgoref_status status = first_failure(room.status, scratch.status);
    pgoref_buffer_free(&room);
    pgoref_buffer_free(&scratch);
    return status;
}

/* True if an offset in this file has the same name in both profiles. */
static bool name_alike(const index_state *a, const index_state *b, int32_t file)
{
    return file < 0 || (bytes_equal(a->paths[file], b->paths[file]) &&
                        a->naming.bytecode[file] == b->naming.bytecode[file]);
}

static bool is_same_method(const void *state, uint64_t locator, const void *other,
                           uint64_t other_locator)
{
    const pgoref_ap_method_view a = method_at(state, locator);
    const pgoref_ap_method_view b = method_at(other, other_locator);
    const int32_t file = file_at(state, locator);
    bool is_same =
        a.class_idx == b.class_idx && file == file_at(other, other_locator) &&
        name_alike(state, other, file) && bytes_equal(a.branches.bytes, b.branches.bytes) &&
        bytes_equal(a.throws.bytes, b.throws.bytes) && bytes_equal(a.caches.bytes, b.caches.bytes);
    pgoref_ap_cache cache;
    for (uint32_t i = 0; is_same && pgoref_ap_get_cache(&a, i, &cache); i++) {
        for (size_t slot = 0; slot < PGOREF_AP_SLOTS; slot++) {
            is_same = is_same && name_alike(state, other, cache.slots[slot].file);
        }
    }
    return is_same;
}

static pgoref_status read_facts(void *state, const record_sink *sink)
{
    const pgoref_ap_profile *profile = &((const index_state *)state)->profile;
    names seen = {.borrows = true};
    ap_entry entry;
    for (pgoref_bytes rest = profile->context; ap_next_entry(&rest, &entry);) {
        size_t size = entry.path.size;
        if (entry.checksum.size > 0) {
            size += strlen("*") + entry.checksum.size;
        }
        const uint32_t known = names_count(&seen);
        if (names_add(&seen, (pgoref_bytes){entry.path.data, size}) == known) {
            emit_record(sink, &(pgoref_record){.kind = "context",
                                               .target = entry.path,
                                               .detail = entry.checksum});
        }
    }
    for (size_t i = 0; i < profile->file_count; i++) {
        const pgoref_ap_file *file = &profile->files[i];
        emit_record(sink, &(pgoref_record){.kind = "file",
                                           .target = file->name,
                                           .detail = bytes_of(ap_file_type_name(file->type))});
    }
    const uint8_t known_types = (uint8_t)('0' + profile->version_types);
    emit_record(sink, &(pgoref_record){.kind = "version_types", .detail = {&known_types, 1}});
    const pgoref_status status = seen.status;
    names_free(&seen);
    return status;
}

/* Keeps only a part like "LApp;.ask:(Animal)". A path in the context cannot hold a colon, so the
 * first colon ends the path. */
static void plain_name(pgoref_bytes name, pgoref_buffer *key)
{
    bytes_take_until(&name, ':');
    while (name.size > 0 && name.data[name.size - 1] != ')') {
        name.size--;
    }
    put_bytes(key, name);
}

const indexer ap_indexer = {.state_size = sizeof(index_state),
                            .index = build_index,
                            .read = read_method,
                            .read_facts = read_facts,
                            .is_same = is_same_method,
                            .plain_name = plain_name};
