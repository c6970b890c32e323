/* An .fdata profile's program: one ELF file. See spec/elf.md. */
#include "../matcher.h"
#include "misfits.h"

#include <pgoref/content.h>
#include <pgoref/support/report.h>

enum { PASSES_WITH_FAMILIES = 4 };

typedef struct {
    pgoref_bytes name; /* empty until there is a file */
    size_t size;
    uint64_t hash;
    binary functions;
    listings code;
} elf_program;

/* A program's name may have any form. This only saves reading what a build has most of. */
static bool may_be_code(pgoref_bytes archive, pgoref_bytes path)
{
    (void)archive;
    return !bytes_end_with(path, bytes_of(".o")) && !bytes_end_with(path, bytes_of(".a"));
}

static pgoref_status add(void *state, const pgoref_input *file)
{
    elf_program *program = state;
    const uint64_t hash = hash_bytes(file->bytes, 0);
    if (program->name.data) {
        /* A library usually has links to it in the same folder. */
        if (file->bytes.size == program->size && hash == program->hash) {
            return PGOREF_OK;
        }
        return report(file, (pgoref_error){.rule = &elf_rules[ELF_RULE_SINGLE]},
                      "is a second program, after %.*s; name only the one that was profiled",
                      QUOTED(program->name));
    }
    program->name = arena_copy(&program->functions.memory, name_of(file));
    program->size = file->bytes.size;
    program->hash = hash;
    const pgoref_status status = read_binary(file, &program->functions);
    if (status != PGOREF_OK) {
        return status;
    }
    return open_listings(file, &program->functions, &program->code);
}

/* Without the misfits, a family can pair up differently, and then have new ones. */
static pgoref_status settle_families(sieve *s, fdata_profile *profile)
{
    pgoref_status status = PGOREF_OK;
    uint64_t misfits_before = 0;
    for (unsigned passes = 1;
         status == PGOREF_OK && s->has_adopted && s->fit->misfit_count > misfits_before; passes++) {
        misfits_before = s->fit->misfit_count;
        s->has_adopted = false;
        s->uses_families = passes < PASSES_WITH_FAMILIES;
        s->unchecked_weight = 0;
        status = sift_profile(s, profile);
    }
    return status;
}

static pgoref_status write_kept(const pgoref_input *input, fdata_profile *profile,
                                pgoref_buffer *kept)
{
    fdata_records *records = &profile->records[profile->no_lbr ? FDATA_SAMPLE : FDATA_BRANCH];
    if (!profile->lists_symbols && records->count + profile->records[FDATA_MEMORY].count == 0) {
        *records = (fdata_records){&placeholder_record, 1};
    }
    return pgoref_write_content(input, profile, kept);
}

static pgoref_status compare(sieve *s, fdata_profile *profile)
{
    pgoref_status status = sift_profile(s, profile);
    s->fit->weight = s->weight;
    if (status == PGOREF_OK && s->fit->kept) {
        status = settle_families(s, profile);
    }
    s->fit->unchecked_weight = s->unchecked_weight;
    if (status == PGOREF_OK && s->fit->kept) {
        status = write_kept(s->input, profile, s->fit->kept);
    }
    return status;
}

static pgoref_status match(void *state, const pgoref_input *input, pgoref_fit *fit)
{
    elf_program *program = state;
    pgoref_input known = *input;
    arena memory = {0};
    void *profile = NULL;
    pgoref_status status = pgoref_read_content(&known, &memory, &profile);
    if (status == PGOREF_OK) {
        sieve s = {input, &program->code, fit, &memory, .uses_families = true};
        status = compare(&s, profile);
    }
    arena_free(&memory);
    return status;
}

static void release(void *state)
{
    elf_program *program = state;
    close_listings(&program->code);
    free_binary(&program->functions);
}

static const pgoref_rule *rule(size_t i)
{
    return i < ELF_ALL_RULES ? &elf_rules[i] : NULL;
}

const matcher elf_matcher = {
    .format = "fdata",
    .state_size = sizeof(elf_program),
    .wants = may_be_code,
    .has_code = is_linked_elf,
    .add = add,
    .match = match,
    .release = release,
    .rule = rule,
};
