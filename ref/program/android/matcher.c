/* An ART profile's program: DEX and class files, and the mapping with which R8 renamed them. */
#include "../matcher.h"
#include "android.h"
#include "spec/class_rules.h"
#include "spec/dex_rules.h"
#include "spec/mapping_rules.h"

typedef struct {
    android_code code;
    android_mapping mapping;
    name_writer writer;
    names originals; /* the code's members under their names before the mapping */
    bool has_originals;
    names tried_patterns;
} android_program;

static void start_file(android_program *program, const pgoref_input *file)
{
    program->writer.file_bytes += file->bytes.size;
    program->has_originals = false;
    names_free(&program->tried_patterns);
}

static pgoref_status read_code(android_program *program, const pgoref_input *file)
{
    if (bytes_start_with(file->bytes, bytes_of("dex\n"))) {
        return read_dex(file, &program->writer, &program->code);
    }
    if (bytes_start_with(file->bytes, bytes_of("\xCA\xFE\xBA\xBE"))) {
        return read_class(file, &program->writer, &program->code);
    }
    const pgoref_error error = {.rule = &android_rules[ANDROID_RULE_FILE_KIND], .has_offset = true};
    return report(file, error,
                  "is no code for an ART profile, must be a DEX file, a class file or a ZIP "
                  "archive of those, such as an APK or a JAR");
}

static pgoref_status add(void *state, const pgoref_input *file)
{
    android_program *program = state;
    start_file(program, file);
    pgoref_status status = read_code(program, file);
    if (status == PGOREF_OK) {
        status = writer_status(&program->writer, file);
    }
    return first_failure(
        status, first_failure(program->code.members.status, program->code.mapping_ids.status));
}

static pgoref_status add_mapping(void *state, const pgoref_input *file)
{
    android_program *program = state;
    start_file(program, file);
    const pgoref_status status = read_mapping(file, &program->writer, &program->mapping);
    return status != PGOREF_OK ? status : writer_status(&program->writer, file);
}

static pgoref_status match(void *state, const pgoref_input *profile, pgoref_fit *fit)
{
    android_program *program = state;
    const bool is_renamed = program->mapping.is_given;
    if (is_renamed && !program->has_originals) {
        names_free(&program->originals);
        const pgoref_status status = undo_renaming(&program->code, &program->mapping,
                                                   &program->writer, profile, &program->originals);
        if (status != PGOREF_OK) {
            return status;
        }
        program->has_originals = true;
    }
    const android_view view = {is_renamed ? &program->originals : &program->code.members,
                               &program->code, &program->mapping, &program->tried_patterns};
    const pgoref_status status = android_fit(&view, profile, fit);
    if (status == PGOREF_OK && fit->misfit_count > 0 && !is_renamed &&
        names_count(&program->code.mapping_ids) > 0) {
        report(profile, (pgoref_error){.is_note = true},
               "R8 made the program; if these rules have the source's names, give its mapping");
    }
    return status;
}

static void release(void *state)
{
    android_program *program = state;
    names_free(&program->code.members);
    names_free(&program->code.mapping_ids);
    free_mapping(&program->mapping);
    pgoref_buffer_free(&program->writer.text);
    names_free(&program->originals);
    names_free(&program->tried_patterns);
}

static const pgoref_rule *rule(size_t i)
{
    static const struct {
        const pgoref_rule *rules;
        size_t count;
    } tables[] = {{android_rules, ANDROID_ALL_RULES},
                  {dex_rules, DEX_ALL_RULES},
                  {class_rules, CLASS_ALL_RULES},
                  {mapping_rules, MAPPING_ALL_RULES}};
    for (size_t k = 0; k < COUNT_OF(tables); k++) {
        if (i < tables[k].count) {
            return &tables[k].rules[i];
        }
        i -= tables[k].count;
    }
    return NULL;
}

const matcher android_matcher = {
    .format = "art",
    .state_size = sizeof(android_program),
    .takes_archives = true,
    .wants = android_wants,
    .add = add,
    .add_mapping = add_mapping,
    .match = match,
    .release = release,
    .rule = rule,
};
