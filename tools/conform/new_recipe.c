/* Writing a case as a recipe of corpus/README.md. It holds all its bytes, and needs no other case.
 */
#include "fuzz.h"
#include "recipe.h"

#include <ctype.h>
#include <inttypes.h>
#include <unistd.h>

/* A recipe for a valid file needs content that can be written again. */
static pgoref_status read_writable(const test_protocol *protocol, pgoref_bytes file, arena *memory,
                                   void **content)
{
    pgoref_input input = protocol_input(protocol, file);
    pgoref_buffer again = {0};
    pgoref_status status = pgoref_read_content(&input, memory, content);
    input.bytes = (pgoref_bytes){0};
    if (status == PGOREF_OK) {
        status = pgoref_write_content_as_given(&input, *content, &again);
    }
    pgoref_buffer_free(&again);
    return status;
}

pgoref_status check_recipe(const test_protocol *protocol, const test_case *test)
{
    arena memory = {0};
    void *content = NULL;
    pgoref_status status = PGOREF_OK;
    if (!test->rule && test->input_count == 0) {
        status = read_writable(protocol, test->file, &memory, &content);
    }
    for (size_t i = 0; status == PGOREF_OK && i < test->input_count; i++) {
        status = read_writable(protocol, test->inputs[i]->file, &memory, &content);
    }
    if (status == PGOREF_OK && test->source.data &&
        !bytes_equal(expand_runs(test->source, &memory), test->source)) {
        status = PGOREF_UNSUPPORTED;
    }
    status = first_failure(memory.status, status);
    arena_free(&memory);
    return status;
}

typedef struct {
    const test_protocol *protocol;
    pgoref_buffer json;
    arena *memory;
} recipe_file;

static void put_member(recipe_file *f, const char *key, const model_type *type, const void *value)
{
    put_format(&f->json, ",\n   \"%s\": ", key);
    json_write(&f->json, type, value, 2);
}

static void put_string(recipe_file *f, const char *key, pgoref_bytes value)
{
    put_member(f, key, &model_bytes, &value);
}

static void begin_recipe(recipe_file *f, pgoref_bytes id, const char *shows)
{
    const pgoref_bytes dialect =
        bytes_of(pgoref_format_dialect(f->protocol->format, f->protocol->dialect));
    put_format(&f->json, "  {\"id\": \"%s\"", id.data);
    put_string(f, "shows", bytes_of(shows));
    put_format(&f->json, ",\n   \"dialects\": [\"%s\"]", dialect.data);
}

static void put_file(recipe_file *f, pgoref_bytes file)
{
    if (pgoref_format_is_text(f->protocol->format)) {
        put_string(f, "text", file);
        return;
    }
    put_text(&f->json, ",\n   \"text\": {\"hex\": \"");
    put_hex_bytes(&f->json, file);
    put_text(&f->json, "\"}");
}

static void put_content(recipe_file *f, pgoref_bytes file)
{
    void *content = NULL;
    const pgoref_status status = read_writable(f->protocol, file, f->memory, &content);
    if (status == PGOREF_OK) {
        put_member(f, "profile", pgoref_content_type(f->protocol->format), content);
    }
    f->json.status = first_failure(f->json.status, status);
}

static void put_recipes(recipe_file *f, const test_case *test)
{
    pgoref_bytes inputs[MOST_FUZZED_FILES];
    put_text(&f->json, "{\"cases\": [\n");
    for (size_t i = 0; i < test->input_count; i++) {
        inputs[i] = arena_format(f->memory, "%s-input-%zu", test->id, i + 1);
        begin_recipe(f, inputs[i], "An input of a merge.");
        put_file(f, test->inputs[i]->file);
        put_content(f, test->inputs[i]->file);
        put_text(&f->json, "},\n");
    }
    begin_recipe(f, bytes_of(test->id), test->shows);
    if (test->input_count > 0) {
        put_member(f, "merge", &model_texts, &(bytes_list){inputs, test->input_count});
    }
    if (test->source.data) {
        put_string(f, "source", test->source);
    }
    if (test->rule) {
        put_string(f, "rule", bytes_of(test->rule->id));
    }
    if (!test->rule || f->protocol->mode == TRY_READER) {
        put_file(f, test->file);
    }
    if (!test->rule && test->input_count == 0) {
        put_content(f, test->file);
    }
    put_text(&f->json, "}\n]}\n");
}

static const char *new_id(const test_protocol *protocol, const test_case *test, const char *name,
                          arena *memory)
{
    pgoref_buffer id = {0};
    put_text(&id, "fuzz-");
    for (; *name; name++) {
        put_char(&id, isalnum(*name) ? tolower(*name) : '-');
    }
    const uint64_t digest = digest_number(digest_case(protocol, test), protocol->dialect);
    put_format(&id, "-%010" PRIx64, digest >> 24);
    return (const char *)arena_keep(memory, &id).data;
}

int save_recipe(const test_protocol *protocol, test_case *test, const char *name,
                const char *folder, arena *memory, pgoref_bytes *path)
{
    test->id = new_id(protocol, test, name, memory);
    const char *recipes = (const char *)arena_format(memory, "%s/recipes/%s", folder,
                                                     pgoref_format_name(protocol->format))
                              .data;
    *path = arena_format(memory, "%s/%s.json", recipes, test->id);
    recipe_file f = {.protocol = protocol, .memory = memory};
    put_recipes(&f, test);
    int code = exit_code(first_failure(memory->status, f.json.status));
    /* An earlier run found the same case, and the user may have edited its recipe since. */
    const bool exists = access((const char *)path->data, F_OK) == 0;
    if (code == EXIT_OK && !exists) {
        code = make_folder(recipes);
    }
    if (code == EXIT_OK && !exists) {
        code = write_file((const char *)path->data, buffer_bytes(&f.json));
    }
    pgoref_buffer_free(&f.json);
    return code;
}
