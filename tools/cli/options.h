/* What the subcommands share: their description, their options and their arguments. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "messages.h"

#include <pgoref/support/arena.h>

typedef struct option_spec {
    const char *name;
    const char *value; /* what --help calls its value; NULL if it takes none */
    const char *help;
    char letter; /* of its short form, or 0 */
} option_spec;

/* Options that mean the same wherever they are taken. */
extern const option_spec option_format, option_dialect, option_output, option_json, option_abc,
    option_salvage, option_no_notes, option_tables, option_top, option_filters[PGOREF_FILTERS];

#define FILTER_OPTIONS                                                                             \
    &option_filters[0], &option_filters[1], &option_filters[2], &option_filters[3],                \
        &option_filters[4], &option_filters[5]

typedef struct given_option {
    const option_spec *spec;
    const char *value;
} given_option;

typedef struct arguments {
    const struct command *command;
    const given_option *options;
    size_t option_count;
    const given_option
        *latest; /* one for each option that the command takes; ends in a NULL spec */
    char **operands;
    size_t operand_count;
    char **program; /* what follows "--", ending in NULL, for a command that runs one */
    /* From the shared options. The format may be NULL, and errors go to standard error. */
    pgoref_input settings;
    arena *memory; /* freed when the command returns */
} arguments;

typedef struct command {
    const char *name;
    const char *usage; /* after the name */
    const char *summary;
    const char *details;                       /* paragraphs and examples */
    const option_spec *const *options;         /* the list ends in NULL */
    void (*put_more_help)(pgoref_buffer *out); /* may be NULL */
    size_t least_operands, most_operands;
    bool needs_whole_file; /* even if its first bytes make it invalid */
    bool needs_output;     /* -o is required, since the output may be binary */
    bool runs_a_program;
    const option_spec *needs_no_program; /* with this option; may be NULL */
    bool takes_any_dialect;              /* unless --dialect names one */
    bool has_llvm_syntax;                /* @FILE, and long options with one dash */
    /* Set one of the two. The second is given the first operand, read but not yet checked. */
    int (*run)(const arguments *args);
    int (*run_on_profile)(const arguments *args, pgoref_input *input);
} command;

/* Returns the last value given: "" for an option that takes none, NULL if it was not given. */
const char *option_value(const arguments *args, const option_spec *spec);

/* For a repeatable option: start `position` at 0, and call until NULL. */
const char *next_option_value(const arguments *args, const option_spec *spec, size_t *position);

/* Leaves `value` alone if the option was not given. K, M and G multiply by powers of 1024.
 * Prints an error and returns false unless it is a number from `least` to `most`. */
bool option_number(const arguments *args, const option_spec *spec, uint64_t least, uint64_t most,
                   uint64_t *value);

/* Returns the format that the options give, or else the format of `rule`, or else the first format.
 * `rule` is an ID, a glob or NULL. */
const pgoref_format *format_or_default(const arguments *args, const char *rule);

/* As tool_error(), and points to the command's help. */
__attribute__((format(printf, 2, 3))) int usage_error(const arguments *args, const char *format,
                                                      ...);

#endif
