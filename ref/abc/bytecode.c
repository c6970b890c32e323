/* A set of .abc files, known by their checksums. */
#include "abc.h"

#include <pgoref/bytecode.h>
#include <pgoref/support/names.h>
#include <pgoref/support/report.h>

#include <libdeflate.h>
#include <stdlib.h>

struct pgoref_bytecode {
    names checksums;
    pgoref_buffer files;       /* of abc_file, by the checksum's number */
    names paths;               /* each with the uint32_t checksum of its file */
    pgoref_buffer definitions; /* of abc_definition */
    names classes; /* descriptors, each with the uint32_t position of its last definition */
    arena memory;
};

pgoref_bytecode *pgoref_bytecode_new(void)
{
    return calloc(1, sizeof(pgoref_bytecode));
}

const abc_file *abc_file_at(const pgoref_bytecode *set, size_t i)
{
    return i < BUFFER_COUNT(&set->files, abc_file) ? &BUFFER_ITEMS(&set->files, abc_file)[i] : NULL;
}

const abc_file *abc_file_with(const pgoref_bytecode *set, uint32_t checksum)
{
    return abc_file_at(set, names_find(&set->checksums, BYTES_OF_VALUE(checksum)));
}

/* ---- Classes. They are indexed here, so that no profile pays for the whole program. ---- */

static const abc_definition *definition_at(const pgoref_bytecode *set, uint32_t position)
{
    return position == NO_NAME ? NULL : &BUFFER_ITEMS(&set->definitions, abc_definition)[position];
}

const abc_definition *abc_last_definition(const pgoref_bytecode *set, pgoref_bytes descriptor)
{
    const uint32_t *last = NAMES_FIND_VALUE(&set->classes, uint32_t, descriptor);
    return last ? definition_at(set, *last) : NULL;
}

const abc_definition *abc_earlier_definition(const pgoref_bytecode *set,
                                             const abc_definition *later)
{
    return definition_at(set, later->earlier);
}

static pgoref_status add_definitions(pgoref_bytecode *set, const abc_file *file)
{
    set->classes.borrows = true;
    for (size_t i = 0; i < file->classes.count; i++) {
        const uint32_t offset = file->classes.items[i];
        const uint32_t position = (uint32_t)BUFFER_COUNT(&set->definitions, abc_definition);
        abc_definition *added = buffer_extend(&set->definitions, sizeof *added);
        if (!added) {
            return PGOREF_NO_MEMORY;
        }
        const uint32_t known = names_count(&set->classes);
        const uint32_t number = names_add(&set->classes, abc_read_class(file, offset).descriptor);
        uint32_t *last = NAMES_VALUE(&set->classes, uint32_t, number);
        if (!last) {
            return PGOREF_NO_MEMORY;
        }
        *added = (abc_definition){file->checksum, offset, number < known ? *last : NO_NAME};
        *last = position;
    }
    return PGOREF_OK;
}

/* ---- Paths ---- */

const abc_file *abc_file_at_path(const pgoref_bytecode *set, pgoref_bytes path)
{
    const uint32_t *checksum = NAMES_FIND_VALUE(&set->paths, uint32_t, path);
    return checksum ? abc_file_with(set, *checksum) : NULL;
}

static pgoref_status add_path(pgoref_bytecode *set, pgoref_bytes path, const abc_file *file)
{
    uint32_t *checksum = NAMES_VALUE(&set->paths, uint32_t, names_add(&set->paths, path));
    if (checksum) {
        *checksum = file->checksum;
    }
    return set->paths.status;
}

pgoref_status pgoref_bytecode_add_alias(pgoref_bytecode *set, const char *name, const char *path)
{
    const abc_file *file = abc_file_at_path(set, bytes_of(name));
    return file ? add_path(set, bytes_of(path), file) : PGOREF_OK;
}

/* ---- Adding and freeing ---- */

pgoref_status pgoref_bytecode_add(pgoref_bytecode *set, const pgoref_input *file)
{
    pgoref_input copy = *file;
    copy.name = (const char *)arena_copy(&set->memory, name_of(file)).data;
    copy.bytes = arena_copy(&set->memory, file->bytes);
    if (set->memory.status != PGOREF_OK) {
        return set->memory.status;
    }
    abc_file added;
    const pgoref_status status = abc_open(&copy, &set->memory, &added);
    if (status != PGOREF_OK) {
        return status;
    }
    const pgoref_bytes covered = bytes_after(added.bytes, ABC_CHECKSUM_AT + sizeof added.checksum);
    const uint32_t actual = libdeflate_adler32(1, covered.data, covered.size);
    pgoref_error error = {.has_offset = true, .offset = ABC_CHECKSUM_AT, .size = sizeof actual};
    if (added.checksum != actual) {
        error.rule = &abc_rules[ABC_RULE_CHECKSUM];
        return report(file, error, "the checksum is %08x, must be %08x", (unsigned)added.checksum,
                      (unsigned)actual);
    }
    const abc_file *existing = abc_file_with(set, actual);
    if (existing && !bytes_equal(existing->bytes, added.bytes)) {
        error.rule = &abc_rules[ABC_RULE_AMBIGUOUS];
        report(file, error, "differs from %s, but has its checksum; give only one of them",
               existing->name);
        return PGOREF_CONFLICT;
    }
    if (existing) {
        return add_path(set, name_of(file), existing);
    }
    set->memory.status = abc_index_classes(&added, &set->memory);
    if (set->memory.status == PGOREF_OK) {
        names_add(&set->checksums, BYTES_OF_VALUE(actual));
        buffer_append(&set->files, &added, sizeof added);
        set->memory.status = first_failure(set->checksums.status, set->files.status);
    }
    if (set->memory.status == PGOREF_OK) {
        set->memory.status = add_definitions(set, &added);
    }
    return first_failure(set->memory.status, add_path(set, name_of(file), &added));
}

void pgoref_bytecode_free(pgoref_bytecode *set)
{
    if (set) {
        names_free(&set->checksums);
        names_free(&set->paths);
        pgoref_buffer_free(&set->files);
        pgoref_buffer_free(&set->definitions);
        names_free(&set->classes);
        arena_free(&set->memory);
        free(set);
    }
}
