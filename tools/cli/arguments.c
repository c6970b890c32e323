/* Parsing a subcommand's command line, and its help. */
#include "cli.h"
#include "files.h"

#include "support/number.h"

#include <ctype.h>
#include <getopt.h>
#include <inttypes.h>
#include <pgoref/bytecode.h>

const option_spec option_format = {
    "format", "NAME", "ap, art, fdata or trace; a file's own is told from its content", 0};
const option_spec option_dialect = {"dialect", "NAME",
                                    "whose limits or reader apply; `pgoref --help` lists them", 0};
const option_spec option_output = {
    "output", "OUT", "the file to write, whole or not at all; - is standard output", 'o'};
const option_spec option_json = {"json", NULL, "report in JSON", 0};
const option_spec option_abc = {
    "abc", "FILE|DIR", "bytecode that gives names to the offsets in an .ap file; repeatable", 0};
const option_spec option_salvage = {
    "salvage", NULL, "keep the whole records of a damaged text, and list each loss", 0};
const option_spec option_tables = {
    "tables", "KIND", "trace: tables without a process ID are cumulative saves, or separate runs",
    0};
const option_spec option_top = {"top", "N", "the most rows in each table", 0};
const option_spec option_filters[PGOREF_FILTERS] = {
    {"file", "NAME", "ap: keep the bytecode file with this path or base name; repeatable", 0},
    {"class", "DESCRIPTOR", "ap: keep this class; needs --abc; repeatable", 0},
    {"method", "TEXT", "ap: keep methods whose signature holds the text; needs --abc; repeatable",
     0},
    {"flags", "HSP", "art: keep methods that have all of these flags; repeatable", 0},
    {"pattern", "PATTERN", "art: keep rules that the wildcard pattern covers; repeatable", 0},
};
static const option_spec option_help = {"help", NULL, "print this", 'h'};

enum { MOST_OPTIONS = 40, FIRST_CODE = 256, HELP_COLUMN = 26 };

const char *next_option_value(const arguments *args, const option_spec *spec, size_t *position)
{
    while (*position < args->option_count) {
        const given_option *given = &args->options[(*position)++];
        if (given->spec == spec) {
            return given->value;
        }
    }
    return NULL;
}

const char *option_value(const arguments *args, const option_spec *spec)
{
    const char *last = NULL;
    size_t position = 0;
    for (const char *value; (value = next_option_value(args, spec, &position));) {
        last = value;
    }
    return last;
}

bool option_number(const arguments *args, const option_spec *spec, uint64_t least, uint64_t most,
                   uint64_t *value)
{
    const char *text = option_value(args, spec);
    if (!text) {
        return true;
    }
    const pgoref_bytes units = bytes_of("KMG");
    pgoref_bytes digits = bytes_of(text);
    const size_t unit = digits.size > 0
                            ? bytes_index(units, (uint8_t)toupper(digits.data[digits.size - 1]))
                            : units.size;
    const size_t shift = unit < units.size ? 10 * (unit + 1) : 0;
    digits.size -= shift > 0;
    if (parse_integer(digits, 0, most >> shift, value) != NUMBER_OK || *value << shift < least) {
        usage_error(args,
                    "--%s is \"%s\", must be a whole number from %" PRIu64 " to %" PRIu64
                    ", with K, M or G after it or not",
                    spec->name, text, least, most);
        return false;
    }
    *value <<= shift;
    return true;
}

const pgoref_format *format_or_default(const arguments *args, const char *rule)
{
    const pgoref_format *format = args->settings.format;
    for (size_t i = 0; !format && rule && pgoref_format_at(i); i++) {
        format = bytes_start_with(bytes_of(rule), rule_prefix(pgoref_format_at(i)))
                     ? pgoref_format_at(i)
                     : NULL;
    }
    return format ? format : pgoref_format_at(0);
}

static void put_option_help(pgoref_buffer *out, const option_spec *spec)
{
    pgoref_buffer name = {0};
    if (spec->letter) {
        put_format(&name, "-%c, ", spec->letter);
    }
    put_format(&name, "--%s %s", spec->name, spec->value ? spec->value : "");
    put_format(out, "  %-*s %s\n", HELP_COLUMN - 3, buffer_string(&name), spec->help);
    pgoref_buffer_free(&name);
}

void put_command_help(pgoref_buffer *out, const command *which)
{
    put_format(out, "Usage: pgoref %s %s\n\n%s\n\n%s\nOptions:\n", which->name, which->usage,
               which->summary, which->details);
    for (const option_spec *const *spec = which->options; *spec; spec++) {
        put_option_help(out, *spec);
    }
    put_option_help(out, &option_help);
    if (which->put_more_help) {
        which->put_more_help(out);
    }
}

/* ---- Parsing ---- */

typedef struct {
    const option_spec *specs[MOST_OPTIONS];
    struct option long_forms[MOST_OPTIONS + 1];
    char short_forms[2 * MOST_OPTIONS + 2];
    size_t count;
} option_table;

static void add_option(option_table *table, const option_spec *spec)
{
    const int code = spec->letter ? spec->letter : FIRST_CODE + (int)table->count;
    table->specs[table->count] = spec;
    table->long_forms[table->count++] =
        (struct option){spec->name, spec->value != NULL, NULL, code};
    if (spec->letter) {
        char *end = strchr(table->short_forms, 0);
        end[0] = spec->letter;
        end[1] = spec->value ? ':' : '\0';
    }
}

/* The value that getopt_long() has just found in `word`. It leaves the "=" in that of -o=X. */
static const char *value_of_option(const char *word)
{
    if (!optarg) {
        return "";
    }
    const bool is_joined_to_letter = optarg != word && word[1] != '-';
    return is_joined_to_letter && optarg[0] == '=' ? optarg + 1 : optarg;
}

static int parse_options(arguments *args, int argc, char **argv)
{
    option_table table = {.short_forms = ":"};
    for (const option_spec *const *spec = args->command->options; *spec; spec++) {
        add_option(&table, *spec);
    }
    add_option(&table, &option_help);

    /* Short options can share an argument, so count characters. */
    size_t most = 0;
    for (int i = 1; i < argc; i++) {
        most += argv[i][0] == '-' ? strlen(argv[i]) : 0;
    }
    given_option *given = ARENA_NEW(args->memory, given_option, most);
    args->options = given;
    if (!given) {
        return exit_code(PGOREF_NO_MEMORY);
    }
    for (int code;
         (code = getopt_long(argc, argv, table.short_forms, table.long_forms, NULL)) != -1;) {
        size_t i = 0;
        while (i < table.count && table.long_forms[i].val != code) {
            i++;
        }
        if (i == table.count) {
            const bool is_short = optopt > 0 && optopt < FIRST_CODE && code == '?';
            return usage_error(args,
                               code == ':' ? "%s needs a value" : "%s is not one of its options",
                               is_short ? (char[]){'-', (char)optopt, 0} : argv[optind - 1]);
        }
        given[args->option_count++] =
            (given_option){table.specs[i], value_of_option(argv[optind - 1])};
    }
    args->operands = argv + optind;
    args->operand_count = (size_t)(argc - optind);
    return EXIT_FINE;
}

static int choose_format(arguments *args)
{
    const char *format = option_value(args, &option_format);
    const char *dialect = option_value(args, &option_dialect);
    const pgoref_format *named = format ? pgoref_format_named(format) : NULL;
    const pgoref_format *implied =
        dialect ? format_of_dialect(dialect, &args->settings.dialect) : named;
    if (format && !named) {
        return complain("there is no format \"%s\"; `pgoref --help` lists them", format);
    }
    if (dialect && (!implied || (named && named != implied))) {
        return complain("%s has no dialect \"%s\"; `pgoref --help` lists them",
                        named ? named->name : "pgoref", dialect);
    }
    args->settings.format = implied;
    return EXIT_FINE;
}

static int choose_tables(arguments *args)
{
    const char *kind = option_value(args, &option_tables);
    if (!kind) {
        return EXIT_FINE;
    }
    if (strcmp(kind, "cumulative") == 0) {
        args->settings.tables = PGOREF_TABLES_CUMULATIVE;
    } else if (strcmp(kind, "separate") == 0) {
        args->settings.tables = PGOREF_TABLES_SEPARATE;
    } else {
        return usage_error(args, "--tables is \"%s\", must be cumulative or separate", kind);
    }
    return EXIT_FINE;
}

static int choose_settings(arguments *args)
{
    args->settings.lenient = true;
    args->settings.reporter.report = print_error;
    args->settings.salvage = option_value(args, &option_salvage) != NULL;
    for (size_t f = 0; f < PGOREF_FILTERS; f++) {
        if (option_value(args, &option_filters[f])) {
            const char **values = ARENA_NEW(args->memory, const char *, args->option_count + 1);
            if (!values) {
                return exit_code(PGOREF_NO_MEMORY);
            }
            args->settings.filters[f] = values;
            for (size_t position = 0;
                 (*values = next_option_value(args, &option_filters[f], &position));) {
                values++;
            }
        }
    }
    const int code = choose_tables(args);
    return code == EXIT_FINE ? choose_format(args) : code;
}

static int check_operands(const arguments *args)
{
    const command *which = args->command;
    if (which->runs_a_program && !(args->program && args->program[0])) {
        return usage_error(args, "needs a command to run, after --");
    }
    if (args->operand_count < which->least_operands) {
        return usage_error(args, "needs more arguments: %s", which->usage);
    }
    if (which->needs_output && !option_value(args, &option_output)) {
        return usage_error(args, "needs -o OUT, where - is standard output");
    }
    if (args->operand_count > which->most_operands) {
        return usage_error(args, "\"%s\" is an argument too many",
                           args->operands[which->most_operands]);
    }
    return EXIT_FINE;
}

static int print_help(const command *which)
{
    output out;
    open_standard_output(&out);
    put_command_help(&out.buffer, which);
    return close_output(&out, EXIT_FINE);
}

int run_command(const command *which, int argc, char **argv)
{
    arena memory = {0};
    pgoref_bytecode *bytecode = NULL;
    arguments args = {.command = which, .memory = &memory};
    for (int i = 1; which->runs_a_program && i < argc; i++) {
        if (strcmp(argv[i], "--") == 0) {
            args.program = argv + i + 1;
            argc = i;
        }
    }
    int code = parse_options(&args, argc, argv);
    if (code == EXIT_FINE && option_value(&args, &option_help)) {
        code = print_help(which);
    } else {
        code = code != EXIT_FINE ? code : check_operands(&args);
        code = code != EXIT_FINE ? code : choose_settings(&args);
        code = code != EXIT_FINE ? code : load_bytecode(&args, &bytecode);
        args.settings.bytecode = bytecode;
        code = code != EXIT_FINE ? code
               : which->run      ? which->run(&args)
                                 : with_profile(&args, which->run_on_profile);
    }
    pgoref_bytecode_free(bytecode);
    arena_free(&memory);
    return code;
}
