#include "cli/report.h"

#include "support/names.h"
#include "support/number.h"
#include "support/ranking.h"
#include "support/text.h"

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
    json_list names;
} matches;

static const uint32_t kinds[] = {PGOREF_MATCH_NONE, PGOREF_MATCH_EXACT, PGOREF_MATCH_PATTERN,
                                 PGOREF_MATCH_FAMILY};
static const json_word kind_words[] = {
    {"none", &kinds[0]}, {"exact", &kinds[1]}, {"pattern", &kinds[2]}, {"family", &kinds[3]}, {0}};
static const json_type kind_type = {
    .kind = JSON_U32, .size = sizeof(uint32_t), .words = kind_words};
static const json_member row_members[] = {
    JSON_MEMBER(row, match, kind_type, JSON_REQUIRED),
    JSON_MEMBER(row, weight, json_u64, JSON_REQUIRED),
    JSON_MEMBER(row, name, json_bytes, JSON_REQUIRED),
    JSON_MEMBER(row, function, json_bytes, JSON_QUIET),
};
static const json_type row_type = {JSON_OBJECT_OF(row, row_members), .one_line = true};
static const json_type rows_type = {JSON_LIST_OF(row_type)};
static const json_member matches_members[] = {
    JSON_MEMBER_AS("exact", matches, counts[PGOREF_MATCH_EXACT], json_u64, JSON_REQUIRED),
    JSON_MEMBER_AS("pattern", matches, counts[PGOREF_MATCH_PATTERN], json_u64, JSON_REQUIRED),
    JSON_MEMBER_AS("family", matches, counts[PGOREF_MATCH_FAMILY], json_u64, JSON_REQUIRED),
    JSON_MEMBER_AS("none", matches, counts[PGOREF_MATCH_NONE], json_u64, JSON_REQUIRED),
    JSON_MEMBER(matches, unmatched_weight, json_share, JSON_REQUIRED),
    JSON_MEMBER(matches, more_rows_if_piped, json_u64, JSON_QUIET),
    JSON_MEMBER(matches, names, rows_type, JSON_REQUIRED),
};
static const json_type matches_type = {JSON_OBJECT_OF(matches, matches_members)};

typedef struct {
    pgoref_reader *reader;
    bool *is_matched, *stands_for_family; /* by function */
    names marked;                         /* the names whose functions are marked */
    matches found;
    pgoref_buffer rows;
} matcher;

/* Every candidate may be the name's data. */
static void mark_function(void *context, pgoref_match match)
{
    matcher *m = context;
    m->is_matched[match.function] = true;
}

/* Marks every function that may have the name's data. Many names can share a long list of
 * functions, so each name and each family is marked only once. */
static pgoref_status mark_functions(matcher *m, pgoref_bytes name, pgoref_match best)
{
    if (best.kind == PGOREF_MATCH_FAMILY) {
        if (m->stands_for_family[best.function]) {
            return PGOREF_OK;
        }
        m->stands_for_family[best.function] = true;
    }
    const uint32_t known = names_count(&m->marked);
    if (names_add(&m->marked, name) != known) {
        return m->marked.status;
    }
    return pgoref_reader_find_all(m->reader, name, mark_function, m);
}

static int match_name(matcher *m, pgoref_bytes name)
{
    pgoref_match match;
    pgoref_status status = pgoref_reader_find(m->reader, name, NULL, NULL, &match);
    if (match.kind != PGOREF_MATCH_NONE) {
        status = mark_functions(m, name, match);
    }
    const pgoref_function function = pgoref_reader_function(m->reader, match.function);
    const row added = {match.kind, function.weight, name,
                       bytes_equal(function.name, name) ? (pgoref_bytes){0} : function.name};
    buffer_append(&m->rows, &added, sizeof added);
    m->found.counts[match.kind]++;
    return exit_code(status);
}

static bool is_address(pgoref_bytes word, size_t least_digits)
{
    const uint8_t *colon = word.size > 0 ? memrchr(word.data, ':', word.size) : NULL;
    const pgoref_bytes digits = colon ? bytes_between(colon + 1, word.data + word.size) : word;
    return digits.size >= least_digits && parse_digits(digits, 16, &(uint64_t){0}) == NUMBER_OK;
}

static pgoref_bytes if_code(pgoref_bytes letter, pgoref_bytes name)
{
    return strchr("TtWwi", letter.data[0]) ? name : (pgoref_bytes){0};
}

/* nm prints "ADDRESS T name", with -S a size too, and with -A "FILE:" first; with -P,
 * "name T ADDRESS SIZE". Undefined symbols have no address, and "FILE:" heads an archive's member.
 * Gives the name of defined code, nothing for nm's other lines, and the whole of any other. */
static pgoref_bytes name_in(pgoref_bytes line)
{
    pgoref_bytes rest = line;
    const pgoref_bytes first = bytes_take_until(&rest, ' ');
    pgoref_bytes letter = bytes_take_until(&rest, ' ');
    if (is_address(first, 8)) {
        letter = is_address(letter, 8) ? bytes_take_until(&rest, ' ') : letter;
        return letter.size == 1 ? if_code(letter, rest) : line;
    }
    if (letter.size == 1 && is_address(bytes_take_until(&rest, ' '), 1)) {
        return if_code(letter, first);
    }
    const bool is_undefined =
        (first.size == 1 && letter.size > 0) || (letter.size == 1 && strchr("Uwv", letter.data[0]));
    return is_undefined || bytes_end_with(first, bytes_of(":")) ? (pgoref_bytes){0} : line;
}

static int match_names(const arguments *args, matcher *m)
{
    pgoref_bytes list = {0};
    const bool reads_list = args->operand_count == 1 ||
                            (args->operand_count == 2 && strcmp(args->operands[1], "-") == 0);
    if (reads_list && strcmp(args->operands[0], "-") == 0) {
        return usage_error(args, "cannot take both the profile and the names from standard input");
    }
    int code = reads_list ? read_list("-", args->memory, &list) : EXIT_FINE;
    for (pgoref_bytes line; code == EXIT_FINE && next_list_item(&list, &line);) {
        const pgoref_bytes name = name_in(line);
        code = name.size > 0 ? match_name(m, name) : EXIT_FINE;
    }
    for (size_t i = 1; !reads_list && code == EXIT_FINE && i < args->operand_count; i++) {
        code = match_name(m, bytes_of(args->operands[i]));
    }
    return code;
}

static uint64_t weight_of(const void *found)
{
    return ((const row *)found)->weight;
}

static int match(const arguments *args, pgoref_input *input)
{
    matcher m = {.marked.borrows = true};
    int code = exit_code(pgoref_reader_open(input, &m.reader));
    if (code != EXIT_FINE) {
        return code;
    }
    const size_t count = pgoref_reader_function_count(m.reader);
    m.is_matched = ARENA_NEW(args->memory, bool, count);
    m.stands_for_family = ARENA_NEW(args->memory, bool, count);
    code = m.is_matched && m.stands_for_family ? match_names(args, &m) : EXIT_FINE;
    m.found.names = json_keep_list(args->memory, &m.rows, sizeof(row));
    const size_t asked = m.found.names.count;
    if (asked > ROWS_ON_A_SCREEN && is_for_a_screen(args)) {
        m.found.names.items = best_rows(m.found.names.items, &m.found.names.count, sizeof(row),
                                        weight_of, ROWS_ON_A_SCREEN, args->memory);
        m.found.more_rows_if_piped = asked - ROWS_ON_A_SCREEN;
    }
    code = code != EXIT_FINE ? code : exit_code(args->memory->status);
    if (code == EXIT_FINE && m.is_matched) {
        double weights[2] = {0};
        for (size_t i = 0; i < count; i++) {
            weights[m.is_matched[i]] += (double)pgoref_reader_function(m.reader, i).weight;
        }
        m.found.unmatched_weight = share_of(weights[false], weights[false] + weights[true]);
        code =
            print_report(args, &matches_type, &m.found, m.found.counts[PGOREF_MATCH_NONE] == asked);
    }
    names_free(&m.marked);
    pgoref_reader_close(m.reader);
    return code;
}

const command match_command = {
    .name = "match",
    .usage = "[OPTION...] PROFILE [NAME...]",
    .summary = "Tell which functions a profile may have data for.",
    .details = "Without NAME, names come from standard input, one on each line, or as nm prints "
               "them. A match\n"
               "is exact, by a wildcard pattern, or by family: the same name but for a number that "
               "changes\n"
               "between builds. The unmatched weight is the share that no name found. Exits 1 if "
               "none matched.\n\n"
               "Examples:\n"
               "  pgoref match lua.fdata luaV_execute main\n",
    .options = (const option_spec *const[]){&option_json, &option_format, &option_dialect,
                                            &option_abc, &option_salvage, &option_tables, NULL},
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .takes_any_dialect = true,
    .run_on_profile = match,
};
