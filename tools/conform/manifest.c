/* Writing cases and their manifest, as corpus/README.md describes it. */
#include "cases.h"

#include "../cli/input.h"

#include <pgoref/support/names.h>

#include <sha2.h>
#include <unistd.h>

enum { LARGE = 64 << 10 };

typedef struct manifest_entry {
    pgoref_bytes id, format, shows;
    bytes_list merge;
    pgoref_bytes file;
    uint64_t size;
    pgoref_bytes sha256;
    bool is_large;
    bytes_list valid_in;
    pgoref_bytes json;
    bytes_list invalid_in;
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
    MEMBER(shows, model_bytes),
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

static entry describe(const case_writer *writer, const test_case *test, arena *memory)
{
    entry e = blank;
    e.id = bytes_of(test->id);
    e.format = bytes_of(pgoref_format_name(test->format));
    e.shows = bytes_of(test->shows);
    e.valid_in = dialect_names(test->format, test->valid_in, memory);
    e.invalid_in = dialect_names(test->format, test->invalid_in, memory);
    pgoref_bytes *inputs = ARENA_NEW(memory, pgoref_bytes, test->input_count);
    for (; inputs && e.merge.count < test->input_count; e.merge.count++) {
        inputs[e.merge.count] =
            bytes_of(case_file_name(test->inputs[e.merge.count], writer->by_format, NULL, memory));
    }
    e.merge.items = inputs;
    if (test->valid_in || test->input_count == 0) {
        char digest[SHA256_DIGEST_STRING_LENGTH];
        e.file = bytes_of(case_file_name(test, writer->by_format, NULL, memory));
        e.size = test->file.size;
        e.sha256 =
            arena_copy(memory, bytes_of(SHA256Data(test->file.data, test->file.size, digest)));
        e.is_large = writer->by_format && test->file.size > LARGE;
    }
    if (test->valid_in && test->model) {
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

static int write_files(const case_writer *writer, const test_case *test, const entry *e,
                       arena *memory)
{
    const char *folder = (const char *)arena_format(memory, "%s/cases/%s", writer->folder,
                                                    pgoref_format_name(test->format))
                             .data;
    const char *file =
        (const char *)arena_format(memory, "%s/%.*s", writer->folder, QUOTED(e->file)).data;
    const char *json =
        (const char *)arena_format(memory, "%s/%.*s", writer->folder, QUOTED(e->json)).data;
    if (memory->status != PGOREF_OK) {
        return exit_code(memory->status);
    }
    if (make_folder(writer->by_format ? folder : writer->folder) != EXIT_OK) {
        return EXIT_ERROR;
    }
    if (e->file.size > 0) {
        const int code = write_file(file, test->file);
        if (code != EXIT_OK) {
            return code;
        }
    }
    if (e->json.size > 0) {
        return write_json_file(json, pgoref_content_type(test->format), test->model);
    }
    return EXIT_OK;
}

int write_case(case_writer *writer, const test_case *test)
{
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
    arena memory = {0};
    const int code = write_files(writer, test, &e, &memory);
    arena_free(&memory);
    return code;
}

static const char *manifest_path(case_writer *writer)
{
    return (const char *)arena_format(&writer->memory, "%s/manifest.json", writer->folder).data;
}

/* True if this command wrote the entry. `corpus` puts every file below cases/, and `gen` never
 * does. A merge case may have no file. */
static bool is_own_entry(const case_writer *writer, const entry *e)
{
    const bool is_from_corpus = e->merge.count > 0 || bytes_start_with(e->file, bytes_of("cases/"));
    return e->id.size > 0 && e->format.size > 0 && e->sha256.size + e->merge.count > 0 &&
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
    const char *path = manifest_path(writer);
    const pgoref_status status = first_failure(new_ids.status, writer->memory.status);
    names_free(&new_ids);
    if (status != PGOREF_OK) {
        return exit_code(status);
    }
    if (make_folder(writer->folder) != EXIT_OK) {
        return EXIT_ERROR;
    }
    return write_json_file(path, &entries_type, &entries);
}

int finish_cases(case_writer *writer, int code)
{
    if (code == EXIT_OK) {
        code = write_manifest(writer);
    }
    pgoref_buffer_free(&writer->entries);
    arena_free(&writer->memory);
    return code;
}
