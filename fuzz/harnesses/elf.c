/* The input is an .fdata profile and then its ELF file. */
#include "harness.h"

#include "formats/fdata/fdata.h"

#include <pgoref/program.h>

/* Below this, a sum of weights in a double is exact. */
#define EXACT 0x1p53

typedef struct {
    pgoref_fit fit;
    uint64_t visits;
    double visited_weight;
} outcome;

static void check_misfit(void *context, const pgoref_misfit *misfit)
{
    outcome *o = context;
    REQUIRE(is_listed_rule(misfit->rule) && !misfit->rule->is_corruption);
    REQUIRE(misfit->name.size > 0 && misfit->reason.size > 0);
    note_rule(misfit->rule);
    o->visits++;
    o->visited_weight += (double)misfit->weight;
}

static bool matches(trial *t, pgoref_program *program, pgoref_bytes profile, pgoref_buffer *kept,
                    outcome *o)
{
    const pgoref_input input = watched(t, profile, &fdata_format);
    *o = (outcome){.fit = {.visit = check_misfit, .context = o, .kept = kept}};
    if (!succeeds(t, pgoref_program_match(program, &input, &o->fit))) {
        return false;
    }
    const pgoref_fit *fit = &o->fit;
    REQUIRE(fit->misfit_count == o->visits && fit->stale_weight == o->visited_weight);
    REQUIRE(fit->weight >= EXACT || fit->stale_weight + fit->unchecked_weight <= fit->weight);
    return true;
}

/* Returns NULL if the profile is invalid. */
static fdata_profile *content_of(trial *t, pgoref_bytes profile, bool is_strict)
{
    pgoref_input input = watched(t, profile, &fdata_format);
    input.strict = is_strict;
    void *content = NULL;
    return succeeds(t, pgoref_read_content(&input, &t->memory, &content)) ? content : NULL;
}

/* ---- What is kept ---- */

static bool is_same_location(const fdata_location *a, const fdata_location *b)
{
    return bytes_equal(a->name, b->name) && a->offset == b->offset && a->kind == b->kind &&
           a->verbatim == b->verbatim;
}

static bool is_same_record(const fdata_record *a, const fdata_record *b)
{
    return is_same_location(&a->from, &b->from) && is_same_location(&a->to, &b->to) &&
           a->mispredicts == b->mispredicts && a->count == b->count;
}

static bool may_be_placeholder(fdata_type type, const fdata_record *record)
{
    return type != FDATA_LISTED && record->count == 0 && !fdata_owner(type, record);
}

/* The kept records are the given ones in order, without at least one for each misfit. */
static void require_only_misfits_lost(const fdata_profile *given, const fdata_profile *kept,
                                      const pgoref_fit *fit)
{
    REQUIRE(kept->no_lbr == given->no_lbr && kept->bolted == given->bolted);
    REQUIRE(kept->lists_symbols == given->lists_symbols);
    REQUIRE(kept->events.count == given->events.count);
    size_t found = 0;
    size_t added = 0;
    size_t lost = 0;
    double weight = 0;
    double lost_weight = 0;
    for (fdata_type type = 0; type < FDATA_TYPES; type++) {
        const fdata_records rest = kept->records[type];
        size_t next = 0;
        for (size_t i = 0; i < given->records[type].count; i++) {
            const fdata_record *record = &given->records[type].items[i];
            weight += (double)fdata_weight(record->count);
            if (next < rest.count && is_same_record(record, &rest.items[next])) {
                next++;
            } else if (!may_be_placeholder(type, record)) {
                lost++;
                lost_weight += (double)fdata_weight(record->count);
            }
        }
        found += next;
        added += rest.count - next;
        REQUIRE(next == rest.count || may_be_placeholder(type, &rest.items[next]));
    }
    REQUIRE(added == (found == 0 && !given->lists_symbols));
    REQUIRE(lost >= fit->misfit_count && (lost == 0) == (fit->misfit_count == 0));
    REQUIRE(weight >= EXACT || (weight == fit->weight && lost_weight == fit->stale_weight));
}

static void check_kept(trial *t, pgoref_program *program, pgoref_bytes profile,
                       const fdata_profile *content, const pgoref_fit *first)
{
    pgoref_buffer buffer = {0};
    outcome sifted;
    REQUIRE(matches(t, program, profile, &buffer, &sifted));
    REQUIRE(sifted.fit.misfit_count >= first->misfit_count);
    REQUIRE((sifted.fit.misfit_count == 0) == (first->misfit_count == 0));
    const pgoref_bytes kept = keep(t, &buffer);
    const fdata_profile *kept_content = content_of(t, kept, true);
    REQUIRE(kept_content);
    require_only_misfits_lost(content, kept_content, &sifted.fit);
    outcome again;
    REQUIRE(matches(t, program, kept, NULL, &again) && again.fit.misfit_count == 0);
}

/* ---- The order of records, and so of decoding, does not matter ---- */

static pgoref_bytes reversed(trial *t, fdata_profile content)
{
    for (fdata_type type = 0; type < FDATA_TYPES; type++) {
        fdata_records *records = &content.records[type];
        fdata_record *items = ARENA_NEW(&t->memory, fdata_record, records->count);
        REQUIRE(items);
        for (size_t i = 0; i < records->count; i++) {
            items[i] = records->items[records->count - 1 - i];
        }
        records->items = items;
    }
    pgoref_buffer text = {0};
    const pgoref_input output = watched(t, (pgoref_bytes){0}, &fdata_format);
    REQUIRE(succeeds(t, pgoref_write_content(&output, &content, &text)));
    return keep(t, &text);
}

/* Returns NULL if the file is refused. */
static pgoref_program *load(trial *t, pgoref_bytes elf)
{
    pgoref_program *program = NULL;
    REQUIRE(pgoref_program_new(&(pgoref_input){.format = &fdata_format}, &program) == PGOREF_OK);
    pgoref_buffer copy = {0};
    put_bytes(&copy, elf);
    const pgoref_input file = watched(t, buffer_bytes(&copy), NULL);
    const bool is_added = succeeds(t, pgoref_program_add(program, &file));
    REQUIRE(bytes_equal(file.bytes, elf));
    pgoref_buffer_free(&copy); /* the program must not need it any more */
    if (!is_added) {
        pgoref_program_free(program);
        return NULL;
    }
    REQUIRE(pgoref_program_wants_content(program, elf));
    return program;
}

static void check_order(trial *t, pgoref_bytes elf, const fdata_profile *content,
                        const pgoref_fit *first)
{
    pgoref_program *program = load(t, elf);
    outcome o;
    REQUIRE(program && matches(t, program, reversed(t, *content), NULL, &o));
    REQUIRE(o.fit.misfit_count == first->misfit_count);
    REQUIRE(first->weight >= EXACT || (o.fit.stale_weight == first->stale_weight &&
                                       o.fit.unchecked_weight == first->unchecked_weight));
    pgoref_program_free(program);
}

void fuzz_elf(trial *t)
{
    pgoref_bytes rest = t->bytes;
    const pgoref_bytes profile = next_file(t, &rest);
    const pgoref_bytes elf = next_file(t, &rest);
    pgoref_program *program = load(t, elf);
    if (!program) {
        return;
    }
    const fdata_profile *content = content_of(t, profile, false);
    outcome first;
    REQUIRE(matches(t, program, profile, NULL, &first) == (content != NULL));
    if (content) {
        check_kept(t, program, profile, content, &first.fit);
        check_order(t, elf, content, &first.fit);
    }
    if (rest.size > 0) {
        const pgoref_input second = watched(t, rest, NULL);
        REQUIRE(succeeds(t, pgoref_program_add(program, &second)) == bytes_equal(rest, elf));
    }
    pgoref_program_free(program);
}
