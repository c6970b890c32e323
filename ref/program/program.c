/* A program of any kind: its files, which may be in archives, and the matcher for its format. */
#include "matcher.h"
#include "zip.h"

#include <pgoref/bytecode.h>
#include <pgoref/support/buffer.h>
#include <pgoref/support/report.h>

#include <stdlib.h>

enum { DEEPEST_ARCHIVE = 2 };

static const matcher *const matchers[] = {
    &android_matcher,
    &ark_matcher,
    &elf_matcher,
};

struct pgoref_program {
    const matcher *kind;
    void *state;
    size_t file_count;
    pgoref_bytes archive; /* the name of the innermost one being read */
    unsigned depth;       /* of the archives being read */
    uint64_t allowance;   /* of the outermost one */
};

static const matcher *matcher_for(const pgoref_format *format)
{
    for (size_t i = 0; i < COUNT_OF(matchers); i++) {
        if (strcmp(matchers[i]->format, pgoref_format_name(format)) == 0) {
            return matchers[i];
        }
    }
    return NULL;
}

const pgoref_rule *pgoref_program_rule(const pgoref_format *format, size_t i)
{
    if (!format) {
        return i < ZIP_ALL_RULES ? &zip_rules[i] : NULL;
    }
    const matcher *kind = matcher_for(format);
    return kind && kind->rule ? kind->rule(i) : NULL;
}

pgoref_status pgoref_program_new(const pgoref_input *profile, pgoref_program **program)
{
    *program = NULL;
    const matcher *kind = matcher_for(profile->format);
    if (!kind) {
        return report_unsupported(profile,
                                  "is a %s profile, which cannot be compared with a program",
                                  pgoref_format_name(profile->format));
    }
    void *state = calloc(1, kind->state_size);
    *program = state ? malloc(sizeof **program) : NULL;
    if (!*program) {
        free(state);
        return PGOREF_NO_MEMORY;
    }
    **program = (pgoref_program){.kind = kind, .state = state};
    return PGOREF_OK;
}

void pgoref_program_free(pgoref_program *program)
{
    if (program) {
        program->kind->release(program->state);
        free(program->state);
        free(program);
    }
}

/* ---- Files ---- */

bool pgoref_program_wants(const pgoref_program *program, pgoref_bytes path)
{
    return program->kind->wants(program->archive, path);
}

bool pgoref_program_wants_content(const pgoref_program *program, pgoref_bytes content)
{
    return !program->kind->has_code || program->kind->has_code(content);
}

static bool wants_entry(void *context, pgoref_bytes path)
{
    return pgoref_program_wants(context, path);
}

static pgoref_status add_entry(void *context, const pgoref_input *entry)
{
    return pgoref_program_add_if_code(context, entry);
}

static pgoref_status add_archive(pgoref_program *program, const pgoref_input *archive)
{
    if (program->depth == DEEPEST_ARCHIVE) {
        return report(archive, (pgoref_error){.rule = &zip_rules[ZIP_RULE_DEPTH]},
                      "is an archive within %d others, must be within at most %d", DEEPEST_ARCHIVE,
                      DEEPEST_ARCHIVE - 1);
    }
    if (program->depth == 0) {
        program->allowance = zip_allowance(archive->bytes.size);
    }
    const pgoref_bytes outer = program->archive;
    program->archive = name_of(archive);
    program->depth++;
    const pgoref_status status =
        zip_visit(archive, &(zip_visitor){wants_entry, add_entry, program}, &program->allowance);
    program->depth--;
    program->archive = outer;
    return status;
}

pgoref_status pgoref_program_add(pgoref_program *program, const pgoref_input *file)
{
    if (program->kind->takes_archives && is_zip(file->bytes)) {
        return add_archive(program, file);
    }
    program->file_count++;
    return program->kind->add(program->state, file);
}

pgoref_status pgoref_program_add_if_code(pgoref_program *program, const pgoref_input *file)
{
    if (!pgoref_program_wants_content(program, file->bytes)) {
        return PGOREF_OK;
    }
    return pgoref_program_add(program, file);
}

pgoref_status pgoref_program_add_mapping(pgoref_program *program, const pgoref_input *file)
{
    if (!program->kind->add_mapping) {
        return report_unsupported(file, "is a mapping, but %s profiles take none",
                                  program->kind->format);
    }
    return program->kind->add_mapping(program->state, file);
}

size_t pgoref_program_file_count(const pgoref_program *program)
{
    return program->file_count;
}

const pgoref_bytecode *pgoref_program_bytecode(const pgoref_program *program)
{
    return program->kind == &ark_matcher ? ark_bytecode(program->state) : NULL;
}

pgoref_status pgoref_program_add_alias(pgoref_program *program, const char *name, const char *path)
{
    if (!pgoref_program_bytecode(program)) {
        return PGOREF_OK;
    }
    return pgoref_bytecode_add_alias(ark_bytecode(program->state), name, path);
}

/* ---- Matching ---- */

pgoref_status pgoref_program_match(pgoref_program *program, const pgoref_input *profile,
                                   pgoref_fit *fit)
{
    pgoref_input known = *profile;
    pgoref_status status = pgoref_identify(&known);
    if (status != PGOREF_OK) {
        return status;
    }
    if (strcmp(pgoref_format_name(known.format), program->kind->format) != 0) {
        return report_unsupported(&known, "is %s, but the program is for %s profiles",
                                  pgoref_format_name(known.format), program->kind->format);
    }
    if (program->file_count == 0) {
        return report_unsupported(&known, "cannot be compared with a program that has no code");
    }
    pgoref_buffer *destination = fit->kept;
    pgoref_buffer kept = {0};
    *fit = (pgoref_fit){fit->visit, fit->context, .kept = destination ? &kept : NULL};
    status = program->kind->match(program->state, &known, fit);
    fit->kept = destination;
    if (status == PGOREF_OK && destination) {
        status = buffer_move(destination, &kept);
    }
    pgoref_buffer_free(&kept);
    return status;
}
