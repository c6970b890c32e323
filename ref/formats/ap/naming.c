/* Matching bytecode to a profile's files (spec/abc.md, 5), and naming offsets by it. */
#include "naming.h"

#include <pgoref/support/names.h>
#include <pgoref/support/number.h>
#include <pgoref/support/report.h>

bool ap_next_entry(pgoref_bytes *rest, ap_entry *entry)
{
    *entry = (ap_entry){0};
    while (entry->path.size == 0 && rest->size > 0) {
        entry->path = bytes_take_until(rest, ':');
    }
    const pgoref_bytes checksum = bytes_after_last(entry->path, '*');
    if (checksum.size > 0 && checksum.size + 1 < entry->path.size) {
        entry->checksum = checksum;
        entry->path.size -= checksum.size + 1;
    }
    return entry->path.size > 0;
}

/* ---- Matching ---- */

typedef struct {
    const pgoref_input *input;
    const pgoref_ap_profile *profile;
    bool is_strict;
    names paths;                      /* of the profile's files, which are distinct */
    const abc_file **bytecode;        /* by file */
    bool *is_listed, *is_stale;       /* by file */
    names matched;                    /* the checksums of the given files that some entry has */
    names unmatched_names;            /* the base names of the others */
    pgoref_buffer unmatched_bytecode; /* of abc_file, by base name */
    bool is_refused;
} matching;

/* Returns an error if the matching is strict, and otherwise a note. */
static pgoref_error violation(matching *m, size_t rule)
{
    m->is_refused = m->is_strict;
    return (pgoref_error){.rule = &abc_rules[rule], .is_note = !m->is_strict};
}

static const abc_file *bytecode_of(const matching *m, ap_entry entry)
{
    uint64_t checksum = 0;
    const bool is_number = parse_digits(entry.checksum, 16, &checksum) == NUMBER_OK;
    if (!is_number || checksum > UINT32_MAX) {
        return NULL;
    }
    return abc_file_with(m->input->bytecode, (uint32_t)checksum);
}

static void match_entries(matching *m)
{
    ap_entry entry;
    for (pgoref_bytes rest = m->profile->context; ap_next_entry(&rest, &entry);) {
        const abc_file *found = bytecode_of(m, entry);
        if (found) {
            names_add(&m->matched, BYTES_OF_VALUE(found->checksum));
        }
        const uint32_t file = names_find(&m->paths, entry.path);
        if (file != NO_NAME) {
            /* If one path has two checksums, it is unknown which file the offsets refer to. */
            const bool is_ambiguous = m->is_listed[file] && m->bytecode[file] != found;
            m->bytecode[file] = is_ambiguous ? NULL : found;
            m->is_listed[file] = true;
        }
    }
}

/* Keeps one file for each base name, of the given files whose checksum no entry has. */
static void collect_unmatched_bytecode(matching *m)
{
    const abc_file *given = NULL;
    for (size_t i = 0; (given = abc_file_at(m->input->bytecode, i)); i++) {
        if (names_find(&m->matched, BYTES_OF_VALUE(given->checksum)) != NO_NAME) {
            continue;
        }
        const uint32_t number = names_add(&m->unmatched_names, base_name(bytes_of(given->name)));
        if (number == BUFFER_COUNT(&m->unmatched_bytecode, abc_file)) {
            buffer_append(&m->unmatched_bytecode, given, sizeof *given);
        }
    }
}

static void find_stale_entries(matching *m)
{
    ap_entry entry;
    for (pgoref_bytes rest = m->profile->context; ap_next_entry(&rest, &entry);) {
        const uint32_t number = names_find(&m->unmatched_names, base_name(entry.path));
        if (number < BUFFER_COUNT(&m->unmatched_bytecode, abc_file) && !bytecode_of(m, entry)) {
            const abc_file *given = &BUFFER_ITEMS(&m->unmatched_bytecode, abc_file)[number];
            report(m->input, violation(m, ABC_RULE_STALE),
                   "is stale: it was made with %.*s of checksum %.*s, but %s has %08x",
                   QUOTED(entry.path), QUOTED(entry.checksum), given->name,
                   (unsigned)given->checksum);
            const uint32_t file = names_find(&m->paths, entry.path);
            if (file != NO_NAME) {
                m->is_stale[file] = true;
            }
        }
    }
}

static void find_unmatched_sections(matching *m)
{
    const pgoref_ap_profile *profile = m->profile;
    size_t unmatched = 0;
    uint32_t first = 0;
    for (size_t i = profile->section_count; i > 0; i--) {
        const uint32_t file = profile->sections[i - 1].file;
        if (!m->bytecode[file] && !m->is_stale[file]) {
            unmatched++;
            first = file;
        }
    }
    if (unmatched > 0 && unmatched == profile->section_count) {
        report(m->input, violation(m, ABC_RULE_UNMATCHED),
               "is stale for the given bytecode, or of another program: none has the checksum that "
               "the context gives for %.*s%s",
               QUOTED(profile->files[first].name),
               unmatched > 1 ? " or any other file with methods" : "");
    } else if (unmatched > 0) {
        report(m->input, (pgoref_error){.is_note = true},
               "no given bytecode matches %zu of the %zu files with methods, such as %.*s",
               unmatched, profile->section_count, QUOTED(profile->files[first].name));
    }
}

static pgoref_status match(const pgoref_input *input, const pgoref_ap_profile *profile,
                           bool is_strict, arena *memory, ap_naming *naming)
{
    matching m = {input, profile, is_strict, .paths.borrows = true,
                  .unmatched_names.borrows = true};
    m.bytecode = ARENA_NEW(memory, const abc_file *, profile->file_count);
    *naming = (ap_naming){profile, m.bytecode};
    if (!input->bytecode) {
        return memory->status;
    }
    m.is_listed = ARENA_NEW(memory, bool, profile->file_count);
    m.is_stale = ARENA_NEW(memory, bool, profile->file_count);
    for (size_t i = 0; i < profile->file_count; i++) {
        names_add(&m.paths, profile->files[i].name);
    }
    pgoref_status status = first_failure(memory->status, m.paths.status);
    if (status == PGOREF_OK) {
        match_entries(&m);
        collect_unmatched_bytecode(&m);
        find_stale_entries(&m);
        find_unmatched_sections(&m);
        status = first_failure(first_failure(m.matched.status, m.unmatched_names.status),
                               m.unmatched_bytecode.status);
    }
    names_free(&m.paths);
    names_free(&m.matched);
    names_free(&m.unmatched_names);
    pgoref_buffer_free(&m.unmatched_bytecode);
    return first_failure(status, m.is_refused ? PGOREF_INVALID : PGOREF_OK);
}

pgoref_status pgoref_ap_start_naming(const pgoref_input *input, const pgoref_ap_profile *profile,
                                     arena *memory, ap_naming *naming)
{
    return match(input, profile, false, memory, naming);
}

static pgoref_status check_methods(const pgoref_input *input, const ap_naming *naming,
                                   const pgoref_ap_section *section, pgoref_buffer *scratch)
{
    const abc_file *bytecode = naming->bytecode[section->file];
    for (size_t i = 0; bytecode && i < section->method_count; i++) {
        const pgoref_ap_method *method = &section->methods[i];
        if (pgoref_ap_name_method(naming, section->file, method, scratch).signature.size == 0) {
            if (scratch->status != PGOREF_OK) {
                return scratch->status;
            }
            return report(input, (pgoref_error){.rule = &abc_rules[ABC_RULE_METHOD]},
                          "has method %u of class %u, but %s has no such method",
                          (unsigned)method->method_idx, (unsigned)method->class_idx,
                          bytecode->name);
        }
    }
    return PGOREF_OK;
}

pgoref_status ap_check_naming(const pgoref_input *input, const pgoref_ap_profile *profile,
                              arena *memory, ap_naming *naming)
{
    pgoref_buffer scratch = {0};
    pgoref_status status = match(input, profile, true, memory, naming);
    for (size_t i = 0; status == PGOREF_OK && i < profile->section_count; i++) {
        status = check_methods(input, naming, &profile->sections[i], &scratch);
    }
    pgoref_buffer_free(&scratch);
    return status;
}

/* ---- Names ---- */

pgoref_bytes pgoref_ap_class_name(const ap_naming *naming, pgoref_ap_slot class)
{
    const abc_file *bytecode = class.file >= 0 ? naming->bytecode[class.file] : NULL;
    return bytecode ? abc_class(bytecode, class.class_idx) : (pgoref_bytes){0};
}

ap_method_name pgoref_ap_name_method(const ap_naming *naming, uint32_t file,
                                     const pgoref_ap_method *method, pgoref_buffer *scratch)
{
    const abc_file *bytecode = naming->bytecode[file];
    if (!bytecode || scratch->status != PGOREF_OK) {
        return (ap_method_name){0};
    }
    ap_method_name name = {.class = abc_class(bytecode, method->class_idx)};
    buffer_clear(scratch);
    put_bytes(scratch, name.class);
    put_char(scratch, '.');
    const size_t start = scratch->size;
    abc_method found;
    if (name.class.size > 0 && abc_read_method(bytecode, method->method_idx, &found, scratch) &&
        found.class_offset == method->class_idx) {
        name.signature = (pgoref_bytes){scratch->data + start, found.signature_size};
        name.whole = (pgoref_bytes){scratch->data, start + found.signature_size};
        name.unique = buffer_bytes(scratch);
    }
    return name;
}
