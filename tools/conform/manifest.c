/* Writing cases and their manifest, as corpus/README.md describes it. */
#include "cases.h"

#include <sha2.h>

enum { LARGE = 64 << 10 };

typedef struct {
    pgoref_bytes id, format, shows;
    json_list merge;
    pgoref_bytes file;
    uint64_t size;
    pgoref_bytes sha256;
    bool is_large;
    json_list valid_in;
    pgoref_bytes json;
    json_list invalid_in;
    pgoref_bytes rule, class;
    uint64_t offset, line, column;
} entry;

static const entry blank = {.size = UINT64_MAX, .offset = UINT64_MAX};
#define MEMBER(field, type) JSON_MEMBER(entry, field, type, JSON_QUIET)
static const json_member entry_members[] = {
    MEMBER(id, json_bytes),     MEMBER(format, json_bytes),     MEMBER(shows, json_bytes),
    MEMBER(merge, json_texts),  MEMBER(file, json_bytes),       MEMBER(size, json_u64),
    MEMBER(sha256, json_bytes), MEMBER(is_large, json_bool),    MEMBER(valid_in, json_texts),
    MEMBER(json, json_bytes),   MEMBER(invalid_in, json_texts), MEMBER(rule, json_bytes),
    MEMBER(class, json_bytes),  MEMBER(offset, json_u64),       MEMBER(line, json_u64),
    MEMBER(column, json_u64),
};
static const json_type entry_type = {JSON_OBJECT_OF(entry, entry_members), .fallback = &blank,
                                     .one_line = true};

const char *case_file_name(const test_case *one, bool by_format, const char *extension,
                           arena *memory)
{
    extension = extension ? extension : one->format->extension;
    return (const char *)(by_format ? arena_format(memory, "cases/%s/%s%s", one->format->name,
                                                   one->id, extension)
                                    : arena_format(memory, "%s%s", one->id, extension))
        .data;
}

static entry describe(const case_writer *writer, const test_case *one, arena *memory)
{
    entry e = blank;
    e.id = bytes_of(one->id);
    e.format = bytes_of(one->format->name);
    e.shows = bytes_of(one->shows);
    e.valid_in = dialect_names(one->format, one->valid_in, memory);
    e.invalid_in = dialect_names(one->format, one->invalid_in, memory);
    pgoref_bytes *inputs = ARENA_NEW(memory, pgoref_bytes, one->input_count);
    for (; inputs && e.merge.count < one->input_count; e.merge.count++) {
        inputs[e.merge.count] =
            bytes_of(case_file_name(one->inputs[e.merge.count], writer->by_format, NULL, memory));
    }
    e.merge.items = inputs;
    if (one->valid_in || one->input_count == 0) {
        char digest[SHA256_DIGEST_STRING_LENGTH];
        e.file = bytes_of(case_file_name(one, writer->by_format, NULL, memory));
        e.size = one->file.size;
        e.sha256 = arena_copy(memory, bytes_of(SHA256Data(one->file.data, one->file.size, digest)));
        e.is_large = writer->by_format && one->file.size > LARGE;
    }
    if (one->valid_in && one->model) {
        e.json = bytes_of(case_file_name(one, writer->by_format, ".json", memory));
    }
    if (one->invalid_in) {
        e.rule = bytes_of(one->rule->id);
        e.class = rule_class(one->rule);
        e.offset = one->offset;
        e.line = one->line;
        e.column = one->column;
    }
    return e;
}

static int write_files(const case_writer *writer, const test_case *one, const entry *e,
                       arena *memory)
{
    const char *folder =
        (const char *)arena_format(memory, "%s/cases/%s", writer->folder, one->format->name).data;
    const char *file =
        (const char *)arena_format(memory, "%s/%.*s", writer->folder, QUOTED(e->file)).data;
    const char *json =
        (const char *)arena_format(memory, "%s/%.*s", writer->folder, QUOTED(e->json)).data;
    int code = exit_code(memory->status);
    code = code != EXIT_FINE ? code : make_folder(writer->by_format ? folder : writer->folder);
    code = code != EXIT_FINE || e->file.size == 0 ? code : write_file(file, one->file);
    return code != EXIT_FINE || e->json.size == 0
               ? code
               : write_json_file(json, one->format->model_type, one->model);
}

int write_case(case_writer *writer, const test_case *one)
{
    arena memory = {0};
    const entry e = describe(writer, one, &memory);
    put_text(&writer->manifest, writer->manifest.size == 0 ? "[\n  " : ",\n  ");
    json_write(&writer->manifest, &entry_type, &e, 1);
    const int code = e.is_large && writer->small_only ? exit_code(memory.status)
                                                      : write_files(writer, one, &e, &memory);
    arena_free(&memory);
    return code;
}

int finish_cases(case_writer *writer, int code)
{
    pgoref_buffer path = {0};
    put_format(&path, "%s/manifest.json", writer->folder);
    put_text(&writer->manifest, writer->manifest.size == 0 ? "[]\n" : "\n]\n");
    code =
        code != EXIT_FINE ? code : exit_code(first_failure(path.status, writer->manifest.status));
    code = code != EXIT_FINE ? code : make_folder(writer->folder);
    code = code != EXIT_FINE ? code
                             : write_file(buffer_string(&path), buffer_bytes(&writer->manifest));
    pgoref_buffer_free(&path);
    pgoref_buffer_free(&writer->manifest);
    return code;
}
