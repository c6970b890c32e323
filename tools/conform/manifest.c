/* Writing cases and their manifest, as corpus/README.md describes it. */
#include "cases.h"

#include "../cli/input.h"

#include <pgoref/support/names.h>

#include <sha2.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGE = 48 << 10 };

typedef struct manifest_entry {
    pgoref_bytes id, format, family, shows, source;
    bytes_list merge;
    pgoref_bytes file;
    uint64_t size;
    pgoref_bytes sha256;
    bool is_large;
    bytes_list valid_in;
    pgoref_bytes json;
    bytes_list invalid_in, other_fault_in, writer_in;
    pgoref_bytes rule, class;
    uint64_t offset, line, column;
} entry;

static const entry blank = {.size = UINT64_MAX, .offset = UINT64_MAX};
#define TEXTS(field) MODEL_LIST_MEMBER(field, model_texts, OMIT_DEFAULT)
#define MEMBER(field, type) MODEL_MEMBER(field, type, OMIT_DEFAULT)
#define MODEL_OWNER entry
static const model_member entry_members[] = {
    MEMBER(id, model_bytes),
    MEMBER(format, model_bytes),
    MEMBER(family, model_bytes),
    MEMBER(shows, model_bytes),
    MEMBER(source, model_bytes),
    TEXTS(merge),
    MEMBER(file, model_bytes),
    MEMBER(size, model_u64),
    MEMBER(sha256, model_bytes),
    MEMBER(is_large, model_bool),
    TEXTS(valid_in),
    MEMBER(json, model_bytes),
    TEXTS(invalid_in),
    MEMBER(rule, model_bytes),
    MEMBER(class, model_bytes),
    MEMBER(offset, model_u64),
    MEMBER(line, model_u64),
    MEMBER(column, model_u64),
    TEXTS(other_fault_in),
    TEXTS(writer_in),
};
static DESCRIBE_OBJECT(entry_type, entry_members, MODEL_ONE_LINE, MODEL_DEFAULT(blank));
#undef MODEL_OWNER

static DESCRIBE_LIST(entries_type, entry_type, MODEL_INDENTED);

const char *case_file_name(const test_case *test, bool by_format, const char *extension,
                           arena *memory)
{
    if (!extension) {
        extension = pgoref_format_extension(test->format);
    }
    if (!by_format) {
        return (const char *)arena_format(memory, "%s%s", test->id, extension).data;
    }
    const char *format = pgoref_format_name(test->format);
    return (const char *)arena_format(memory, "cases/%s/%s%s", format, test->id, extension).data;
}

static bool is_large(const test_case *test)
{
    for (size_t i = 0; i < test->input_count; i++) {
        if (is_large(test->inputs[i])) {
            return true;
        }
    }
    return test->file.size > LARGE || test->source.size > LARGE;
}

static entry describe(const case_writer *writer, const test_case *test, arena *memory)
{
    entry e = blank;
    e.id = bytes_of(test->id);
    e.format = bytes_of(pgoref_format_name(test->format));
    e.shows = bytes_of(test->shows);
    e.valid_in = dialect_names(test->format, test->valid_in, memory);
    e.invalid_in = dialect_names(test->format, test->invalid_in, memory);
    e.other_fault_in = dialect_names(test->format, test->other_fault_in, memory);
    e.family = bytes_of(test->family ? test->family : "");
    if (test->source.data) {
        e.source = bytes_of(case_file_name(test, writer->by_format, ".source.json", memory));
    } else if (writer->by_format) {
        e.writer_in = dialect_names(test->format, test->writer_in, memory);
    }
    pgoref_bytes *inputs = ARENA_NEW(memory, pgoref_bytes, test->input_count);
    for (; inputs && e.merge.count < test->input_count; e.merge.count++) {
        inputs[e.merge.count] =
            bytes_of(case_file_name(test->inputs[e.merge.count], writer->by_format, NULL, memory));
    }
    e.merge.items = inputs;
    if (test->valid_in || (test->input_count == 0 && !test->source.data)) {
        char digest[SHA256_DIGEST_STRING_LENGTH];
        e.file = bytes_of(case_file_name(test, writer->by_format, NULL, memory));
        e.size = test->file.size;
        e.sha256 =
            arena_copy(memory, bytes_of(SHA256Data(test->file.data, test->file.size, digest)));
    }
    e.is_large = writer->by_format && is_large(test);
    if ((test->valid_in || test->writer_in) && test->model && !test->source.data) {
        e.json = bytes_of(case_file_name(test, writer->by_format, ".json", memory));
    }
    if (test->invalid_in) {
        e.rule = bytes_of(test->rule->id);
        e.class = rule_class(test->rule);
        e.offset = test->offset;
        e.line = test->line;
        e.column = test->column;
    }
    return e;
}

/* Sets `is_same` if the file at `path`, which exists, has this content. */
static int compare_with_stored(const char *path, pgoref_bytes content, bool *is_same)
{
    pgoref_buffer stored = {0};
    const int code = read_file(path, &stored);
    *is_same = code == EXIT_OK && bytes_equal(buffer_bytes(&stored), content);
    pgoref_buffer_free(&stored);
    return code;
}

/* `name` is relative to the writer's folder. An empty name stands for no file. */
static int store(case_writer *writer, pgoref_bytes name, pgoref_bytes content)
{
    if (name.size == 0) {
        return EXIT_OK;
    }
    char path[PATH_MAX];
    char folder[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/%s", writer->folder, (const char *)name.data) >= PATH_MAX ||
        !path_beside(path, ".", folder)) {
        return tool_error("%s: the path is too long", writer->folder);
    }
    struct stat facts;
    const bool exists = lstat(path, &facts) == 0;
    bool is_same = false;
    if (exists && stat(path, &facts) == 0 && S_ISREG(facts.st_mode) &&
        compare_with_stored(path, content, &is_same) != EXIT_OK) {
        return EXIT_ERROR;
    }
    if (is_same) {
        return EXIT_OK;
    }
    if (writer->only_checks) {
        tool_error("%s: %s", path, exists ? "differs from what the recipes make" : "is missing");
        writer->differences++;
        return EXIT_OK;
    }
    if (access(folder, F_OK) != 0 && make_folder(folder) != EXIT_OK) {
        return EXIT_ERROR;
    }
    /* Syncing thousands of files one by one takes minutes. A new one replaces nothing, so it can
     * wait. */
    writer->has_unsynced_files |= !exists;
    return exists ? write_file(path, content) : write_file_without_sync(path, content);
}

static int store_json(case_writer *writer, pgoref_bytes name, const model_type *type,
                      const void *value)
{
    if (name.size == 0) {
        return EXIT_OK;
    }
    pgoref_buffer json = {0};
    json_write_document(&json, type, value);
    int code = exit_code(json.status);
    if (code == EXIT_OK) {
        code = store(writer, name, buffer_bytes(&json));
    }
    pgoref_buffer_free(&json);
    return code;
}

static int write_files(case_writer *writer, const test_case *test, const entry *e)
{
    if (store(writer, e->file, test->file) != EXIT_OK ||
        store(writer, e->source, test->source) != EXIT_OK) {
        return EXIT_ERROR;
    }
    return store_json(writer, e->json, pgoref_content_type(test->format), test->model);
}

int write_case(case_writer *writer, const test_case *test)
{
    if (test->family && writer->small_only) {
        return EXIT_OK;
    }
    entry e = describe(writer, test, &writer->memory);
    e.id = arena_copy(&writer->memory, e.id);
    e.shows = arena_copy(&writer->memory, e.shows);
    buffer_append(&writer->entries, &e, sizeof e);
    if (e.is_large && writer->small_only) {
        return EXIT_OK;
    }
    if (writer->memory.status != PGOREF_OK) {
        return exit_code(writer->memory.status);
    }
    return write_files(writer, test, &e);
}

static const char *manifest_name(const case_writer *writer)
{
    return writer->manifest ? writer->manifest : "manifest.json";
}

static const char *manifest_path(case_writer *writer)
{
    return (const char *)arena_format(&writer->memory, "%s/%s", writer->folder,
                                      manifest_name(writer))
        .data;
}

/* True if this command wrote the entry. `corpus` puts every file below cases/, and `gen` never
 * does. A case for mergers or writers may have no file. */
static bool is_own_entry(const case_writer *writer, const entry *e)
{
    const bool may_lack_file = e->merge.count > 0 || e->source.size > 0;
    const bool is_from_corpus = may_lack_file || bytes_start_with(e->file, bytes_of("cases/"));
    return e->id.size > 0 && e->format.size > 0 && (e->sha256.size > 0 || may_lack_file) &&
           is_from_corpus == writer->by_format;
}

int begin_cases(case_writer *writer)
{
    pgoref_input json = {.name = manifest_path(writer)};
    if (writer->memory.status != PGOREF_OK || access(json.name, F_OK) != 0) {
        return exit_code(writer->memory.status);
    }
    if (read_file_into(json.name, &writer->memory, &json.bytes) != EXIT_OK) {
        return EXIT_ERROR;
    }
    const pgoref_status status =
        json_read(&json, &entries_type, &writer->memory, &writer->old_entries);
    if (status == PGOREF_NO_MEMORY) {
        return exit_code(status);
    }
    bool is_own = status == PGOREF_OK;
    for (size_t i = 0; is_own && i < writer->old_entries.count; i++) {
        is_own = is_own_entry(writer, &writer->old_entries.items[i]);
    }
    if (!is_own) {
        return tool_error(
            "%s: was not written by `pgoref %s`, so it is not replaced; choose another "
            "folder",
            json.name, writer->by_format ? "corpus" : "gen --count");
    }
    return EXIT_OK;
}

static bool is_replaced(const case_writer *writer, const names *new_ids, const entry *old)
{
    if (writer->by_format) {
        return !writer->format ||
               bytes_equal(old->format, bytes_of(pgoref_format_name(writer->format)));
    }
    return names_find(new_ids, old->id) != NO_NAME;
}

static int write_manifest(case_writer *writer)
{
    names new_ids = {.borrows = true};
    for (size_t i = 0; i < BUFFER_COUNT(&writer->entries, entry); i++) {
        names_add(&new_ids, BUFFER_ITEMS(&writer->entries, entry)[i].id);
    }
    pgoref_buffer all = {0};
    for (size_t i = 0; i < writer->old_entries.count; i++) {
        const entry *old = &writer->old_entries.items[i];
        if (!is_replaced(writer, &new_ids, old)) {
            buffer_append(&all, old, sizeof *old);
        }
    }
    buffer_move(&all, &writer->entries);
    LIST_OF(entry) entries;
    KEEP_LIST(entries, &writer->memory, &all);
    const pgoref_status status = first_failure(new_ids.status, writer->memory.status);
    names_free(&new_ids);
    if (status != PGOREF_OK) {
        return exit_code(status);
    }
    if (writer->manifest && entries.count + writer->old_entries.count == 0) {
        return EXIT_OK; /* only the main manifest is always there */
    }
    return store_json(writer, bytes_of(manifest_name(writer)), &entries_type, &entries);
}

/* The manifest must not reach the disk before the files that it lists. */
static int sync_new_files(case_writer *writer)
{
    const bool is_needed = writer->has_unsynced_files;
    writer->has_unsynced_files = false;
    return is_needed ? sync_folder(writer->folder) : EXIT_OK;
}

int finish_cases(case_writer *writer, int code)
{
    if (code == EXIT_OK) {
        code = sync_new_files(writer);
    }
    if (code == EXIT_OK) {
        code = write_manifest(writer);
    }
    if (code == EXIT_OK) {
        code = sync_new_files(writer);
    }
    pgoref_buffer_free(&writer->entries);
    arena_free(&writer->memory);
    return code;
}
