#include "command.h"

#include "input.h"
#include "output.h"
#include "program.h"
#include "response_files.h"

#include <getopt.h>

static const option_spec option_help = {"help", NULL, "print this", 'h'};

enum { MAX_OPTIONS = 40, OPERAND_CODE = 1, FIRST_CODE = 256, HELP_COLUMN = 26 };

static void put_option_help(pgoref_buffer *out, const option_spec *spec)
{
    pgoref_buffer name = {0};
    if (spec->letter) {
        put_format(&name, "-%c, ", spec->letter);
    }
    put_format(&name, "--%s %s", spec->name, spec->value ? spec->value : "");
    put_format(out, "  %-*s %s\n", HELP_COLUMN - 3, buffer_string(&name), spec->help);
    buffer_clear(&name);
    buffer_move(out, &name); /* passes on a failure to allocate */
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
    const option_spec *specs[MAX_OPTIONS];
    struct option long_forms[MAX_OPTIONS + 1];
    char short_forms[2 * MAX_OPTIONS + 3];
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

static int next_option(const command *which, const option_table *table, int argc, char **argv)
{
    if (which->has_llvm_syntax) {
        return getopt_long_only(argc, argv, table->short_forms, table->long_forms, NULL);
    }
    return getopt_long(argc, argv, table->short_forms, table->long_forms, NULL);
}

/* Returns the value that getopt_long() just found in `word`, without the "=" of -o=X. */
static const char *value_of_option(const char *word)
{
    if (!optarg) {
        return "";
    }
    const bool is_joined_to_letter = optarg != word && word[1] != '-';
    return is_joined_to_letter && optarg[0] == '=' ? optarg + 1 : optarg;
}

/* Returns the position of the option with this code, or the count. */
static size_t find_option(const option_table *table, int code)
{
    size_t i = 0;
    while (i < table->count && table->long_forms[i].val != code) {
        i++;
    }
    return i;
}

/* `code` is what getopt_long() returned for `word`. */
static int option_error(const arguments *args, const option_table *table, int code,
                        const char *word)
{
    if (code == ':') {
        return usage_error(args, "%s needs a value", word);
    }
    if (find_option(table, optopt) < table->count) {
        return usage_error(args, "%s has a value, but the option takes none", word);
    }
    const bool is_short = optopt > 0 && optopt < FIRST_CODE && code == '?';
    const char short_form[] = {'-', (char)optopt, 0};
    return usage_error(args, "%s is not one of its options", is_short ? short_form : word);
}

/* LLVM's tools take no abbreviations, so -v is not -version, and -only is not -o nly. */
static bool is_spelled_out(const option_spec *spec, const char *word)
{
    pgoref_bytes rest = bytes_of(word + strspn(word, "-"));
    const pgoref_bytes name = bytes_take_until(&rest, '=');
    return bytes_equal(name, bytes_of(spec->name)) ||
           (name.size == 1 && name.data[0] == (uint8_t)spec->letter);
}

/* Short options can share an argument, so this counts characters. */
static size_t most_options(int argc, char **argv)
{
    size_t most = 0;
    for (int i = 1; i < argc; i++) {
        if (argv[i][0] == '-') {
            most += strlen(argv[i]);
        }
    }
    return most;
}

static int parse_options(arguments *args, int argc, char **argv)
{
    /* "-" keeps the order. Moving operands behind each later option would take quadratic time. */
    option_table table = {.short_forms = "-:"};
    for (const option_spec *const *spec = args->command->options; *spec; spec++) {
        add_option(&table, *spec);
    }
    add_option(&table, &option_help);

    given_option *given = ARENA_NEW(args->memory, given_option, most_options(argc, argv));
    given_option *latest = ARENA_NEW(args->memory, given_option, table.count + 1);
    args->operands = ARENA_NEW(args->memory, char *, (size_t)argc);
    if (!given || !latest || !args->operands) {
        return exit_code(PGOREF_NO_MEMORY);
    }
    args->options = given;
    args->latest = latest;
    for (size_t i = 0; i < table.count; i++) {
        latest[i].spec = table.specs[i];
    }
    /* `at` is the word that the option starts in. */
    for (int at = 1, code; (code = next_option(args->command, &table, argc, argv)) != -1;
         at = optind) {
        if (code == OPERAND_CODE) {
            args->operands[args->operand_count++] = optarg;
            continue;
        }
        const size_t i = find_option(&table, code);
        if (i == table.count) {
            return option_error(args, &table, code, argv[at]);
        }
        if (args->command->has_llvm_syntax && !is_spelled_out(table.specs[i], argv[at])) {
            return usage_error(args, "%s is not one of its options", argv[at]);
        }
        latest[i].value = value_of_option(argv[optind - 1]);
        given[args->option_count++] = latest[i];
    }
    while (optind < argc) { /* those after "--" */
        args->operands[args->operand_count++] = argv[optind++];
    }
    return EXIT_OK;
}

static int choose_format(arguments *args)
{
    const char *format = option_value(args, &option_format);
    const char *dialect = option_value(args, &option_dialect);
    const pgoref_format *named = format ? pgoref_format_named(format) : NULL;
    const pgoref_format *implied = named;
    if (dialect) {
        implied = pgoref_format_with_dialect(dialect, &args->settings.dialect);
    }
    if (format && !named) {
        return tool_error("there is no format \"%s\"; `pgoref --help` lists them", format);
    }
    if (dialect && (!implied || (named && named != implied))) {
        return tool_error("%s has no dialect \"%s\"; `pgoref --help` lists them",
                          named ? pgoref_format_name(named) : "pgoref", dialect);
    }
    args->settings.format = implied;
    return EXIT_OK;
}

static int choose_tables(arguments *args)
{
    const char *kind = option_value(args, &option_tables);
    if (!kind) {
        return EXIT_OK;
    }
    if (strcmp(kind, "cumulative") == 0) {
        args->settings.tables = PGOREF_TABLES_CUMULATIVE;
    } else if (strcmp(kind, "separate") == 0) {
        args->settings.tables = PGOREF_TABLES_SEPARATE;
    } else {
        return usage_error(args, "--tables is \"%s\", must be cumulative or separate", kind);
    }
    return EXIT_OK;
}

static int choose_settings(arguments *args)
{
    args->settings.lenient = true;
    args->settings.reporter.report =
        option_value(args, &option_no_notes) ? print_unless_note : print_error;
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
    if (code != EXIT_OK) {
        return code;
    }
    return choose_format(args);
}

static int check_operands(const arguments *args)
{
    const command *which = args->command;
    if (which->runs_a_program && !(args->program && args->program[0]) &&
        !option_value(args, which->needs_no_program)) {
        return usage_error(args, "needs a command to run, after --");
    }
    if (args->operand_count < which->least_operands) {
        return usage_error(args, "needs more arguments: %s", which->usage);
    }
    if (option_value(args, &option_mapping) && !option_value(args, &option_program)) {
        return usage_error(args, "--mapping needs --program");
    }
    if (which->needs_output && !option_value(args, &option_output)) {
        return usage_error(args, "needs -o OUT, where - is standard output");
    }
    if (args->operand_count > which->most_operands) {
        return usage_error(args, "\"%s\" is an argument too many",
                           args->operands[which->most_operands]);
    }
    return EXIT_OK;
}

static int print_help(const command *which)
{
    output out;
    open_standard_output(&out);
    put_command_help(&out.buffer, which);
    return close_output(&out, EXIT_OK);
}

/* The caller frees `*bytecode`. */
static int parse_and_run(arguments *args, int argc, char **argv, pgoref_program **bytecode)
{
    const command *which = args->command;
    int code = which->has_llvm_syntax ? expand_response_files(&argc, &argv, args->memory) : EXIT_OK;
    if (code == EXIT_OK) {
        code = parse_options(args, argc, argv);
    }
    if (code != EXIT_OK) {
        return code;
    }
    if (option_value(args, &option_help)) {
        return print_help(which);
    }
    if (check_operands(args) != EXIT_OK || choose_settings(args) != EXIT_OK) {
        return EXIT_ERROR;
    }
    code = load_bytecode(args, bytecode);
    if (code != EXIT_OK) {
        return code;
    }
    args->settings.bytecode = *bytecode ? pgoref_program_bytecode(*bytecode) : NULL;
    if (which->run) {
        return which->run(args);
    }
    return with_profile(args, which->run_on_profile);
}

int run_command(const command *which, int argc, char **argv)
{
    arena memory = {0};
    pgoref_program *bytecode = NULL;
    arguments args = {.command = which, .memory = &memory};
    for (int i = 1; which->runs_a_program && i < argc; i++) {
        if (strcmp(argv[i], "--") == 0) {
            args.program = argv + i + 1;
            argc = i;
        }
    }
    const int code = parse_and_run(&args, argc, argv, &bytecode);
    pgoref_program_free(bytecode);
    arena_free(&memory);
    return code;
}
