/* `pgoref match`: tells which function names a profile may have data for. match/fit.c has the form
 * with --program. */
#include "cli/input.h"
#include "cli/program.h"
#include "cli/report.h"
#include "match/fit.h"
#include "report/long_names.h"
#include "report/ranking.h"

#include <pgoref/reader.h>
#include <pgoref/support/names.h>
#include <pgoref/support/number.h>
#include <pgoref/support/text.h>

enum { ROWS_ON_A_SCREEN = 12 };

typedef struct {
    uint32_t match;
    uint64_t weight;
    pgoref_bytes name, function;
} row;

typedef struct {
    uint64_t counts[PGOREF_MATCH_FAMILY + 1];
    double unmatched_weight;
    uint64_t more_rows_if_piped;
    LIST_OF(row) names;
} matches;

static const model_word kind_words[] = {MODEL_WORD("none", PGOREF_MATCH_NONE),
                                        MODEL_WORD("exact", PGOREF_MATCH_EXACT),
                                        MODEL_WORD("pattern", PGOREF_MATCH_PATTERN),
                                        MODEL_WORD("family", PGOREF_MATCH_FAMILY),
                                        {0}};
static DESCRIBE_ENUM(kind_type, kind_words, .only_words = true);
#define MODEL_OWNER row
static const model_member row_members[] = {
    MODEL_MEMBER(match, kind_type, REQUIRED),
    MODEL_MEMBER(weight, model_u64, REQUIRED),
    MODEL_MEMBER(name, model_bytes, REQUIRED),
    MODEL_MEMBER(function, model_bytes, OMIT_DEFAULT),
};
static DESCRIBE_OBJECT(row_type, row_members, MODEL_ONE_LINE);
#undef MODEL_OWNER
static DESCRIBE_LIST(rows_type, row_type, MODEL_INDENTED);
#define MODEL_OWNER matches
static const model_member matches_members[] = {
    MODEL_MEMBER_AS("exact", counts[PGOREF_MATCH_EXACT], model_u64, REQUIRED),
    MODEL_MEMBER_AS("pattern", counts[PGOREF_MATCH_PATTERN], model_u64, REQUIRED),
    MODEL_MEMBER_AS("family", counts[PGOREF_MATCH_FAMILY], model_u64, REQUIRED),
    MODEL_MEMBER_AS("none", counts[PGOREF_MATCH_NONE], model_u64, REQUIRED),
    MODEL_MEMBER(unmatched_weight, model_share, REQUIRED),
    MODEL_MEMBER(more_rows_if_piped, model_u64, OMIT_DEFAULT),
    MODEL_LIST_MEMBER(names, rows_type, REQUIRED),
};
static DESCRIBE_OBJECT(matches_type, matches_members, MODEL_INDENTED);
#undef MODEL_OWNER

typedef struct {
    pgoref_reader *reader;
    bool *is_matched, *is_family_marked; /* by function */
    names asked;                         /* the names so far, each with its pgoref_match */
    long_names functions;
    matches found;
    pgoref_buffer rows;
} matcher;

static void mark_function(void *context, pgoref_match match)
{
    matcher *m = context;
    m->is_matched[match.function] = true;
}

/* Marks every function that may have the name's data. Many names can share a long list of
 * functions, so each family is marked only once. */
static pgoref_status mark_functions(matcher *m, pgoref_bytes name, pgoref_match best)
{
    if (best.kind == PGOREF_MATCH_FAMILY) {
        if (m->is_family_marked[best.function]) {
            return PGOREF_OK;
        }
        m->is_family_marked[best.function] = true;
    }
    return pgoref_reader_find_all(m->reader, name, mark_function, m);
}

/* A name may be listed very often, as a local's is by nm, so it is looked up only once. */
static pgoref_status look_up(matcher *m, pgoref_bytes name, pgoref_match *match)
{
    const uint32_t known = names_count(&m->asked);
    const uint32_t number = names_add(&m->asked, name);
    pgoref_match *kept = NAMES_VALUE(&m->asked, pgoref_match, number);
    if (!kept) {
        return PGOREF_NO_MEMORY;
    }
    pgoref_status status = PGOREF_OK;
    if (number == known) {
        status = pgoref_reader_find(m->reader, name, NULL, NULL, kept);
        if (kept->kind != PGOREF_MATCH_NONE) {
            status = mark_functions(m, name, *kept);
        }
    }
    *match = *kept;
    return status;
}

static int match_name(matcher *m, pgoref_bytes name)
{
    pgoref_match match;
    const pgoref_status status = look_up(m, name, &match);
    if (status != PGOREF_OK) {
        return exit_code(status);
    }
    const pgoref_function function = pgoref_reader_function(m->reader, match.function);
    row added = {.match = match.kind, .weight = function.weight, .name = name};
    if (!bytes_equal(function.name, name)) {
        added.function = name_for_row(&m->functions, function.name);
    }
    buffer_append(&m->rows, &added, sizeof added);
    m->found.counts[match.kind]++;
    return EXIT_OK;
}

static bool is_address(pgoref_bytes word, size_t least_digits)
{
    const pgoref_bytes digits = bytes_after_last(word, ':');
    return digits.size >= least_digits && parse_digits(digits, 16, &(uint64_t){0}) == NUMBER_OK;
}

/* Returns `name` if nm's type letter means defined code, or else empty bytes. */
static pgoref_bytes name_if_code(pgoref_bytes letter, pgoref_bytes name)
{
    return strchr("TtWwi", letter.data[0]) ? name : (pgoref_bytes){0};
}

/* nm prints "ADDRESS T name", with -S a size too, and with -A "FILE:" first; with -P,
 * "name T ADDRESS SIZE". Undefined symbols have no address, and "FILE:" heads an archive's member.
 * Returns the name of defined code, or nothing for nm's other lines. A line that is not from nm is
 * returned whole. */
static pgoref_bytes name_in(pgoref_bytes line)
{
    pgoref_bytes rest = line;
    const pgoref_bytes first = bytes_take_until(&rest, ' ');
    pgoref_bytes letter = bytes_take_until(&rest, ' ');
    if (is_address(first, 8)) {
        if (is_address(letter, 8)) { /* that was the size */
            letter = bytes_take_until(&rest, ' ');
        }
        return letter.size == 1 ? name_if_code(letter, rest) : line;
    }
    if (letter.size == 1 && is_address(bytes_take_until(&rest, ' '), 1)) {
        return name_if_code(letter, first);
    }
    const bool is_undefined =
        (first.size == 1 && letter.size > 0) || (letter.size == 1 && strchr("Uwv", letter.data[0]));
    return is_undefined || bytes_end_with(first, bytes_of(":")) ? (pgoref_bytes){0} : line;
}

static int match_standard_input(const arguments *args, matcher *m)
{
    if (strcmp(args->operands[0], "-") == 0) {
        return usage_error(args, "cannot take both the profile and the names from standard input");
    }
    pgoref_bytes list = {0};
    int code = read_list("-", args->memory, &list);
    for (pgoref_bytes line; code == EXIT_OK && next_list_item(&list, &line);) {
        const pgoref_bytes name = name_in(line);
        if (name.size > 0) {
            code = match_name(m, name);
        }
    }
    return code;
}

static int match_names(const arguments *args, matcher *m)
{
    if (args->operand_count == 1 ||
        (args->operand_count == 2 && strcmp(args->operands[1], "-") == 0)) {
        return match_standard_input(args, m);
    }
    int code = EXIT_OK;
    for (size_t i = 1; code == EXIT_OK && i < args->operand_count; i++) {
        code = match_name(m, bytes_of(args->operands[i]));
    }
    return code;
}

static uint64_t weight_of(const void *found)
{
    return ((const row *)found)->weight;
}

static double unmatched_share(const matcher *m, size_t function_count)
{
    double matched = 0;
    double unmatched = 0;
    for (size_t i = 0; i < function_count; i++) {
        const double weight = (double)pgoref_reader_function(m->reader, i).weight;
        if (m->is_matched[i]) {
            matched += weight;
        } else {
            unmatched += weight;
        }
    }
    return share_of(unmatched, unmatched + matched);
}

static int match_by_name(const arguments *args, pgoref_input *input)
{
    matcher m = {.asked.borrows = true,
                 .functions = {.memory = args->memory, .input_size = input->bytes.size}};
    int code = exit_code(pgoref_reader_open(input, &m.reader));
    if (code != EXIT_OK) {
        return code;
    }
    const size_t count = pgoref_reader_function_count(m.reader);
    m.is_matched = ARENA_NEW(args->memory, bool, count);
    m.is_family_marked = ARENA_NEW(args->memory, bool, count);
    if (m.is_matched && m.is_family_marked) {
        code = match_names(args, &m);
    }
    KEEP_LIST(m.found.names, args->memory, &m.rows);
    const size_t asked = m.found.names.count;
    if (asked > ROWS_ON_A_SCREEN && is_for_a_screen(args)) {
        m.found.names.items = best_rows(m.found.names.items, &m.found.names.count, sizeof(row),
                                        weight_of, ROWS_ON_A_SCREEN, args->memory);
        m.found.more_rows_if_piped = asked - ROWS_ON_A_SCREEN;
    }
    if (code == EXIT_OK) {
        code = exit_code(args->memory->status);
    }
    if (code == EXIT_OK && m.is_matched) {
        m.found.unmatched_weight = unmatched_share(&m, count);
        const bool none_matched = m.found.counts[PGOREF_MATCH_NONE] == asked;
        code = print_report(args, &matches_type, &m.found, none_matched ? EXIT_FINDING : EXIT_OK);
    }
    finish_long_names(&m.functions, input->reporter);
    names_free(&m.asked);
    pgoref_reader_close(m.reader);
    return code;
}

static int match(const arguments *args, pgoref_input *input)
{
    if (option_value(args, &option_program)) {
        return match_program(args, input);
    }
    if (option_value(args, &option_max_stale) || option_value(args, &option_top)) {
        return usage_error(args, "--max-stale and --top need --program");
    }
    return match_by_name(args, input);
}

const command match_command = {
    .name = "match",
    .usage = "[OPTION...] PROFILE [NAME... | --program FILE|DIR...]",
    .summary = "Tell whether a profile fits its program, or which functions it has data for.",
    .details = "With --program, prints the share of the profile's weight that no longer fits the "
               "code, and\n"
               "the largest misfits. Exits 1 if that is over --max-stale. The code is .abc, .hap "
               "or .hsp for\n"
               "ap; an ELF file for fdata; and DEX, APK, AAB, AAR, JAR or class files for art.\n\n"
               "Otherwise only names are compared. Without NAME, they come from standard input, "
               "one on each\n"
               "line, or as nm prints them. A match is exact, by a wildcard pattern, or by family: "
               "the same\n"
               "name except for a number that changes between builds. The unmatched weight is the "
               "share that\n"
               "no name found. Exits 1 if none matched.\n\n"
               "Examples:\n"
               "  pgoref match app.ap --program app.abc --max-stale 5\n"
               "  pgoref match lua.fdata luaV_execute main\n",
    .options =
        (const option_spec *const[]){&option_program, &option_mapping, &option_max_stale,
                                     &option_top, &option_json, &option_format, &option_dialect,
                                     &option_abc, &option_salvage, &option_tables, NULL},
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .takes_any_dialect = true,
    .run_on_profile = match,
};
