#include "pairing.h"

#include <pgoref/support/report.h>

#include <stdio.h>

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

typedef struct {
    bool has_entry, has_section;
    const abc_file *first_match; /* of the entries for its path */
} file_facts;

typedef struct {
    const pgoref_input *input;
    const pgoref_ap_profile *profile;
    ap_pairing *result;
    names paths;       /* of the profile's files, which are distinct */
    file_facts *facts; /* by file */
    names matched;     /* the checksums of the given files that some entry has */
    names by_name;     /* each key has the namesakes of the given files */
    size_t indexed;    /* how many of the given files are in `by_name` */
    pgoref_buffer key;
} pairer;

/* ---- By checksum ---- */

static const abc_file *bytecode_of(const pairer *p, ap_entry entry)
{
    uint64_t checksum = 0;
    const bool is_number = parse_digits(entry.checksum, 16, &checksum) == NUMBER_OK;
    if (!is_number || checksum > UINT32_MAX) {
        return NULL;
    }
    return abc_file_with(p->input->bytecode, (uint32_t)checksum);
}

static void pair_by_checksum(pairer *p)
{
    const abc_file **bytecode = p->result->bytecode;
    ap_entry entry;
    for (pgoref_bytes rest = p->profile->context; ap_next_entry(&rest, &entry);) {
        const abc_file *found = bytecode_of(p, entry);
        if (found) {
            names_add(&p->matched, BYTES_OF_VALUE(found->checksum));
        }
        const uint32_t file = names_find(&p->paths, entry.path);
        if (file != NO_NAME) {
            /* If one path has two checksums, it is unknown which file the offsets refer to. */
            const bool is_ambiguous = p->facts[file].has_entry && bytecode[file] != found;
            bytecode[file] = is_ambiguous ? NULL : found;
            p->facts[file].has_entry = true;
            if (!p->facts[file].first_match) {
                p->facts[file].first_match = found;
            }
        }
    }
}

/* ---- By name ---- */

typedef struct {
    const abc_file *first;
    bool has_several;
    const abc_file *unmatched; /* the first whose checksum no entry has */
} namesakes;

/* Every module's bytecode has one of these names, so only its folder or archive tells it apart. */
static bool is_common_name(pgoref_bytes name)
{
    return bytes_equal(name, bytes_of("modules_static.abc")) ||
           bytes_equal(name, bytes_of("classes.abc"));
}

/* Takes the last folder or archive off `folders`, and returns its name without an archive's
 * extension. The result is empty if there is none that could be a module. */
static pgoref_bytes take_module(pgoref_bytes *folders)
{
    static const char *const endings[] = {"!", ".hap", ".hsp", ".zip"};
    while (folders->size > 0) {
        pgoref_bytes name = base_name((pgoref_bytes){folders->data, folders->size - 1});
        folders->size -= name.size + 1;
        for (size_t i = 0; i < COUNT_OF(endings); i++) {
            if (bytes_end_with(name, bytes_of(endings[i]))) {
                name.size -= strlen(endings[i]);
            }
        }
        if (name.size > 0 && name.data[0] != '.' && !bytes_equal(name, bytes_of("ets"))) {
            return name;
        }
    }
    return (pgoref_bytes){0};
}

/* The module is empty for a file that has none. The key is valid until the next one is made. */
static pgoref_bytes module_key(pairer *p, pgoref_bytes module, pgoref_bytes name)
{
    buffer_clear(&p->key);
    put_bytes(&p->key, module);
    put_char(&p->key, 0); /* which no path has */
    put_bytes(&p->key, name);
    return buffer_bytes(&p->key);
}

static void add_key(pairer *p, pgoref_bytes key, const abc_file *given)
{
    namesakes *known = NAMES_VALUE(&p->by_name, namesakes, names_add(&p->by_name, key));
    if (!known) {
        return;
    }
    if (!known->first) {
        known->first = given;
    }
    known->has_several |= known->first != given;
    if (!known->unmatched && names_find(&p->matched, BYTES_OF_VALUE(given->checksum)) == NO_NAME) {
        known->unmatched = given;
    }
}

static void add_keys(pairer *p, const abc_file *given)
{
    const pgoref_bytes path = bytes_of(given->name);
    const pgoref_bytes name = base_name(path);
    add_key(p, name, given);
    const pgoref_bytes archive = {path.data, bytes_find(path, bytes_of("!/"))};
    if (archive.size < path.size) {
        add_key(p, base_name(archive), given);
    }
    if (!is_common_name(name)) {
        return;
    }
    pgoref_bytes folders = bytes_through_last(path, '/');
    pgoref_bytes module = take_module(&folders);
    if (module.size == 0) {
        add_key(p, module_key(p, module, name), given);
    }
    for (; module.size > 0; module = take_module(&folders)) {
        add_key(p, module_key(p, module, name), given);
        /* A build calls the archive of "entry" entry-default-signed.hap. */
        module.size = bytes_index(module, '-');
        if (module.size > 0) {
            add_key(p, module_key(p, module, name), given);
        }
    }
}

static namesakes find_key(const pairer *p, pgoref_bytes key)
{
    const namesakes *found = NAMES_FIND_VALUE(&p->by_name, namesakes, key);
    return found ? *found : (namesakes){0};
}

/* Checksums pair most profiles wholly, so the given files' names wait until one is needed. */
static void index_names(pairer *p)
{
    for (; abc_file_at(p->input->bytecode, p->indexed); p->indexed++) {
        add_keys(p, abc_file_at(p->input->bytecode, p->indexed));
    }
}

static namesakes find_namesakes(pairer *p, pgoref_bytes path)
{
    index_names(p);
    const pgoref_bytes name = base_name(path);
    pgoref_bytes folders = bytes_through_last(path, '/');
    const pgoref_bytes module = take_module(&folders);
    if (!is_common_name(name) || module.size == 0) {
        return find_key(p, name);
    }
    const namesakes in_module = find_key(p, module_key(p, module, name));
    return in_module.first ? in_module : find_key(p, module_key(p, (pgoref_bytes){0}, name));
}

static void pair_by_name(pairer *p)
{
    for (size_t i = 0; i < p->profile->file_count; i++) {
        const pgoref_bytes path = p->profile->files[i].name;
        const namesakes found = p->facts[i].has_entry ? (namesakes){0} : find_namesakes(p, path);
        if (found.first && !found.has_several) {
            p->result->bytecode[i] = found.first;
            report(p->input, (pgoref_error){.is_note = true},
                   "has no checksum for %.*s, so only its name pairs it with %s", QUOTED(path),
                   found.first->name);
        }
    }
}

/* ---- What is left ---- */

/* Returns the given file that shows the entry to be stale, or NULL. */
static const abc_file *rebuilt_file(pairer *p, ap_entry entry, uint32_t file)
{
    const abc_file *own = bytecode_of(p, entry);
    const abc_file *first_match = file != NO_NAME ? p->facts[file].first_match : NULL;
    if (first_match && first_match != own) {
        return first_match;
    }
    if (own) {
        return NULL;
    }
    /* A file at the very path is the one that the compiler will use, whatever else it matches. */
    const abc_file *at_path = base_name(entry.path).size < entry.path.size
                                  ? abc_file_at_path(p->input->bytecode, entry.path)
                                  : NULL;
    return at_path ? at_path : find_namesakes(p, entry.path).unmatched;
}

/* ark_aot compares checksums as text, so it takes any other spelling for another build. */
static bool is_misspelt(ap_entry entry, const abc_file *own)
{
    char expected[9];
    snprintf(expected, sizeof expected, "%08x", (unsigned)own->checksum);
    return !bytes_equal(entry.checksum, bytes_of(expected));
}

static ap_stale_entry judge_entry(pairer *p, ap_entry entry)
{
    const uint32_t file = names_find(&p->paths, entry.path);
    const abc_file *rebuilt = rebuilt_file(p, entry, file);
    const abc_file *own = bytecode_of(p, entry);
    if (!rebuilt && own && is_misspelt(entry, own)) {
        return (ap_stale_entry){entry, own, NO_NAME, .is_misspelt = true};
    }
    return (ap_stale_entry){entry, rebuilt, file, .is_misspelt = false};
}

static void find_stale_entries(pairer *p, arena *memory)
{
    pgoref_buffer list = {0};
    ap_entry entry;
    for (pgoref_bytes rest = p->profile->context; ap_next_entry(&rest, &entry);) {
        const ap_stale_entry stale = judge_entry(p, entry);
        if (stale.rebuilt) {
            buffer_append(&list, &stale, sizeof stale);
            if (stale.file != NO_NAME) {
                p->result->is_stale[stale.file] = true;
            }
        }
    }
    KEEP_LIST(p->result->stale, memory, &list);
}

static void find_unpaired_sections(pairer *p)
{
    const pgoref_ap_profile *profile = p->profile;
    size_t unpaired = 0;
    uint32_t first = 0;
    for (size_t i = profile->section_count; i > 0; i--) {
        const uint32_t file = profile->sections[i - 1].file;
        p->facts[file].has_section = true;
        if (!p->result->bytecode[file] && !p->result->is_stale[file]) {
            unpaired++;
            first = file;
        }
    }
    p->result->is_unmatched = unpaired > 0 && unpaired == profile->section_count;
    if (unpaired > 0 && !p->result->is_unmatched) {
        report(p->input, (pgoref_error){.is_note = true},
               "no given bytecode matches %zu of the %zu files with methods, such as %.*s",
               unpaired, profile->section_count, QUOTED(profile->files[first].name));
    }
}

static pgoref_bytes fitting_context(const pairer *p, arena *memory)
{
    const ap_pairing *pairing = p->result;
    if (pairing->stale.count == 0 && !pairing->is_unmatched) {
        return p->profile->context;
    }
    pgoref_buffer kept = {0};
    size_t next = 0; /* of the stale entries */
    ap_entry entry;
    for (pgoref_bytes rest = p->profile->context; ap_next_entry(&rest, &entry);) {
        const uint32_t file = names_find(&p->paths, entry.path);
        const ap_stale_entry *stale = NULL;
        if (next < pairing->stale.count &&
            pairing->stale.items[next].entry.path.data == entry.path.data) {
            stale = &pairing->stale.items[next++];
        }
        const bool is_unmatched =
            pairing->is_unmatched && file != NO_NAME && p->facts[file].has_section;
        if (is_unmatched || (stale && !stale->is_misspelt)) {
            continue;
        }
        put_text(&kept, kept.size > 0 ? ":" : "");
        put_bytes(&kept, entry.path);
        if (stale) {
            put_format(&kept, "*%08x", (unsigned)stale->rebuilt->checksum);
        } else if (entry.checksum.size > 0) {
            put_char(&kept, '*');
            put_bytes(&kept, entry.checksum);
        }
    }
    return arena_keep(memory, &kept);
}

static pgoref_status pairer_status(const pairer *p, const arena *memory)
{
    return first_failure(
        first_failure(memory->status, p->key.status),
        first_failure(p->paths.status, first_failure(p->matched.status, p->by_name.status)));
}

pgoref_status ap_pair(const pgoref_input *input, const pgoref_ap_profile *profile, arena *memory,
                      ap_pairing *pairing)
{
    *pairing = (ap_pairing){.bytecode = ARENA_NEW(memory, const abc_file *, profile->file_count)};
    if (!input->bytecode) {
        return memory->status;
    }
    pairer p = {input, profile, pairing, .paths.borrows = true};
    pairing->is_stale = ARENA_NEW(memory, bool, profile->file_count);
    p.facts = ARENA_NEW(memory, file_facts, profile->file_count);
    for (size_t i = 0; i < profile->file_count; i++) {
        names_add(&p.paths, profile->files[i].name);
    }
    if (pairer_status(&p, memory) == PGOREF_OK) {
        pair_by_checksum(&p);
        pair_by_name(&p);
        find_stale_entries(&p, memory);
        find_unpaired_sections(&p);
        pairing->fitting_context = fitting_context(&p, memory);
    }
    const pgoref_status status = pairer_status(&p, memory);
    names_free(&p.paths);
    names_free(&p.matched);
    names_free(&p.by_name);
    pgoref_buffer_free(&p.key);
    return status;
}

void ap_put_stale(pgoref_buffer *out, const ap_stale_entry *stale)
{
    if (stale->is_misspelt) {
        put_format(out,
                   "has the checksum of %.*s as %.*s, must have %08x: ark_aot compares the text",
                   QUOTED(stale->entry.path), QUOTED(stale->entry.checksum),
                   (unsigned)stale->rebuilt->checksum);
        return;
    }
    put_format(out, "is stale: it was made with %.*s of checksum %.*s, but %s has %08x",
               QUOTED(stale->entry.path), QUOTED(stale->entry.checksum), stale->rebuilt->name,
               (unsigned)stale->rebuilt->checksum);
}

void ap_put_unmatched(pgoref_buffer *out, pgoref_bytes path)
{
    put_format(out,
               "is stale for the given bytecode, or of another program: none has the checksum that "
               "the context gives for %.*s",
               QUOTED(path));
}
