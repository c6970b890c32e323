/* Fuzzes the comparison of ART profiles with their programs. The input of `dex` and `class` is such
 * a file and a profile. That of `mapping` is a mapping, a profile and a file of code. */
#include "harness.h"

#include "program/android/android.h"

#include <pgoref/content/art.h>
#include <pgoref/program.h>
#include <pgoref/support/number.h>

#include <libdeflate.h>

enum { MOST_PAIRS = 1 << 24 }; /* of bytes in names and in rules, to try them all */

typedef struct {
    pgoref_bytes code, mapping, profile;
    bool has_mapping;
} files;

typedef struct {
    pgoref_fit fit;
    pgoref_bytes kept;
    names misfits;
} outcome;

/* ---- Through the public interface ---- */

static void add_misfit(void *context, const pgoref_misfit *misfit)
{
    REQUIRE(is_listed_rule(misfit->rule) && misfit->weight == 1 && misfit->reason.size > 0);
    names_add(context, misfit->name);
}

static pgoref_input profile_input(trial *t, pgoref_bytes bytes)
{
    pgoref_input profile = watched(t, bytes, pgoref_format_named("art"));
    profile.salvage = true;
    return profile;
}

/* False if a file is refused. Otherwise the caller frees `result->misfits`. */
static bool compare(trial *t, const files *given, outcome *result)
{
    const pgoref_input code = watched(t, given->code, NULL);
    const pgoref_input mapping = watched(t, given->mapping, NULL);
    const pgoref_input profile = profile_input(t, given->profile);
    pgoref_program *program = NULL;
    REQUIRE(pgoref_program_new(&profile, &program) == PGOREF_OK);
    pgoref_buffer kept = {0};
    *result = (outcome){.fit = {.visit = add_misfit, .context = &result->misfits, .kept = &kept}};
    const bool is_compared =
        succeeds(t, pgoref_program_add(program, &code)) &&
        (!given->has_mapping || succeeds(t, pgoref_program_add_mapping(program, &mapping))) &&
        succeeds(t, pgoref_program_match(program, &profile, &result->fit));
    result->kept = keep(t, &kept);
    result->fit.kept = NULL;
    pgoref_program_free(program);
    return is_compared;
}

static void require_kept_to_fit(trial *t, files given, const outcome *first)
{
    const pgoref_input kept = profile_input(t, first->kept);
    REQUIRE(succeeds(t, pgoref_check(&kept)));
    given.profile = first->kept;
    outcome again;
    REQUIRE(compare(t, &given, &again));
    REQUIRE(again.fit.misfit_count == 0 && bytes_equal(again.kept, first->kept));
    REQUIRE(again.fit.weight == first->fit.weight - first->fit.stale_weight);
    REQUIRE(again.fit.unchecked_weight == first->fit.unchecked_weight);
}

static void require_same_from_windows(trial *t, files given, const outcome *first)
{
    pgoref_buffer text = {0};
    put_text(&text, "\xEF\xBB\xBF\r\n");
    for (pgoref_bytes rest = given.mapping; rest.size > 0;) {
        put_bytes(&text, bytes_take_until(&rest, '\n'));
        put_text(&text, " \t\r\n\r\n");
    }
    given.mapping = keep(t, &text);
    outcome again;
    REQUIRE(compare(t, &given, &again) && bytes_equal(again.kept, first->kept));
    names_free(&again.misfits);
}

/* ---- By trying every rule on every name ---- */

static void add_rule(void *context, pgoref_bytes text, const pgoref_art_rule *rule)
{
    (void)text;
    if (rule->name.size > 0) {
        names_add(context, rule->name);
    }
}

/* Marks the rules that apply to the name. The index must find the same patterns. */
static void try_rules(const names *rules, pgoref_art_patterns *index, pgoref_bytes name,
                      bool *applies)
{
    const uint32_t *found = NULL;
    const size_t found_count = pgoref_art_find_patterns(index, name, false, &found);
    size_t count = 0;
    for (uint32_t i = 0; i < names_count(rules); i++) {
        const pgoref_bytes rule = names_at(rules, i);
        if (!pgoref_art_is_pattern(rule)) {
            applies[i] |= bytes_equal(rule, name);
        } else if (pgoref_art_covers(rule, name)) {
            REQUIRE(count < found_count && found[count] == i);
            count++;
            applies[i] = true;
        }
    }
    REQUIRE(count == found_count);
}

static void require_verdicts(trial *t, const names *members, pgoref_bytes text,
                             const outcome *result)
{
    names rules = {0};
    const pgoref_input profile = profile_input(t, text);
    REQUIRE(succeeds(t, pgoref_art_visit_lines(&profile, add_rule, &rules)));
    const uint32_t count = names_count(&rules);
    pgoref_art_patterns *index =
        pgoref_art_index_patterns(BUFFER_ITEMS(&rules.list, pgoref_bytes), count, &t->memory);
    bool *is_defined = ARENA_NEW(&t->memory, bool, count);
    bool *ignored = ARENA_NEW(&t->memory, bool, count);
    for (uint32_t i = 0; i < names_count(members); i++) {
        try_rules(&rules, index, names_at(members, i),
                  facts_at(members, i) & IS_DEFINED ? is_defined : ignored);
    }
    double unexplained = 0;
    for (uint32_t i = 0; i < count; i++) {
        const pgoref_bytes rule = names_at(&rules, i);
        const bool is_misfit = names_find(&result->misfits, rule) != NO_NAME;
        const bool names_a_class = rule.size > 1 && rule.data[0] != '[';
        REQUIRE(!is_defined[i] || !is_misfit);
        unexplained += names_a_class && !is_defined[i] && !is_misfit;
        try_rules(&rules, index, rule, ignored); /* more names, which are close to the patterns */
    }
    REQUIRE(unexplained <= result->fit.unchecked_weight);
    names_free(&rules);
}

static void check_by_trying_all(trial *t, const files *given, const outcome *result)
{
    android_code code = {0};
    android_mapping mapping = {0};
    names originals = {0};
    name_writer writer = {.file_bytes = given->code.size + given->mapping.size};
    const pgoref_input file = {.bytes = given->code};
    const bool is_dex = given->code.data[0] == 'd';
    REQUIRE((is_dex ? read_dex : read_class)(&file, &writer, &code) == PGOREF_OK);
    if (given->has_mapping) {
        REQUIRE(read_mapping(&(pgoref_input){.bytes = given->mapping}, &writer, &mapping) ==
                PGOREF_OK);
        REQUIRE(undo_renaming(&code, &mapping, &writer, &file, &originals) == PGOREF_OK);
    }
    if (writer.used * given->profile.size <= MOST_PAIRS) {
        require_verdicts(t, given->has_mapping ? &originals : &code.members, given->profile,
                         result);
    }
    names_free(&code.members);
    names_free(&code.mapping_ids);
    free_mapping(&mapping);
    names_free(&originals);
    pgoref_buffer_free(&writer.text);
}

/* ---- The harnesses ---- */

/* Gives each header of a DEX file the right checksum, and the last one the right size. */
static pgoref_bytes sealed(trial *t, pgoref_bytes file)
{
    enum { CHECKSUM_AT = 8, CHECKSUM_END = 12, FILE_SIZE_AT = 0x20, HEADER_SIZE = 0x70 };
    uint8_t *copy = exact_copy(t, file);
    const bool is_dex = bytes_start_with(file, bytes_of("dex\n"));
    for (size_t at = 0, size; is_dex && file.size - at >= HEADER_SIZE; at += size) {
        uint8_t *header = copy + at;
        size = (size_t)load_little_endian(header + FILE_SIZE_AT, 4);
        if (size < HEADER_SIZE || size > file.size - at - HEADER_SIZE) {
            size = file.size - at;
        }
        store_little_endian(header + FILE_SIZE_AT, size, 4);
        store_little_endian(header + CHECKSUM_AT,
                            libdeflate_adler32(1, header + CHECKSUM_END, size - CHECKSUM_END), 4);
    }
    return (pgoref_bytes){copy, file.size};
}

static void check_files(trial *t, files given)
{
    if (!is_rare(t)) {
        given.code = sealed(t, given.code);
    }
    outcome result;
    if (bytes_start_with(given.code, bytes_of("PK")) || !compare(t, &given, &result)) {
        return;
    }
    REQUIRE(result.fit.stale_weight + result.fit.unchecked_weight <= result.fit.weight);
    require_kept_to_fit(t, given, &result);
    check_by_trying_all(t, &given, &result);
    if (given.has_mapping) {
        require_same_from_windows(t, given, &result);
    }
    names_free(&result.misfits);
}

void fuzz_android_code(trial *t)
{
    pgoref_bytes rest = t->bytes;
    files given = {.code = next_file(t, &rest)};
    given.profile = next_file(t, &rest);
    check_files(t, given);
}

void fuzz_mapping(trial *t)
{
    pgoref_bytes rest = t->bytes;
    files given = {.mapping = next_file(t, &rest), .has_mapping = true};
    given.profile = next_file(t, &rest);
    given.code = next_file(t, &rest);
    check_files(t, given);
}
