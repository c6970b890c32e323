#include "options.h"

#include "../report/rule_names.h"

#include <pgoref/support/number.h>

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

const option_spec option_format = {
    "format", "NAME", "overrides the format that the content shows; `pgoref --help` lists them", 0};
const option_spec option_dialect = {"dialect", "NAME",
                                    "whose limits or reader apply; `pgoref --help` lists them", 0};
const option_spec option_output = {
    "output", "OUT", "the file to write, whole or not at all; - is standard output", 'o'};
const option_spec option_json = {"json", NULL, "report in JSON", 0};
const option_spec option_abc = {"abc", "FILE|DIR",
                                "the bytecode of an .ap file, also within a .hap; repeatable", 0};
const option_spec option_salvage = {
    "salvage", NULL, "keep the whole records of a damaged text, and list each loss", 0};
const option_spec option_no_notes = {"quiet", NULL, "print only errors, and notes of a loss", 'q'};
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
    {"exclude", "PATTERN", "art: drop rules that the wildcard pattern covers; repeatable", 0},
};

int usage_error(const arguments *args, const char *format, ...)
{
    char message[1024];
    va_list list;
    va_start(list, format);
    vsnprintf(message, sizeof message, format, list);
    va_end(list);
    return tool_error("%s: %s; see `pgoref %s --help`", args->command->name, message,
                      args->command->name);
}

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
    for (const given_option *known = args->latest; known->spec; known++) {
        if (known->spec == spec) {
            return known->value;
        }
    }
    return NULL;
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
    size_t shift = 0;
    if (digits.size > 0) {
        const size_t unit = bytes_index(units, (uint8_t)toupper(digits.data[digits.size - 1]));
        if (unit < units.size) {
            shift = 10 * (unit + 1);
            digits.size--;
        }
    }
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
    if (args->settings.format) {
        return args->settings.format;
    }
    for (size_t i = 0; rule && pgoref_format_at(i); i++) {
        if (bytes_start_with(bytes_of(rule), rule_prefix(pgoref_format_at(i)))) {
            return pgoref_format_at(i);
        }
    }
    return pgoref_format_at(0);
}
