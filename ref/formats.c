/* The list of formats, their rules, and telling which one a file is in. */
#include "format.h"

#include "support/report.h"
#include "support/text.h"

extern const pgoref_format ap_format;
extern const pgoref_format art_format;
extern const pgoref_format fdata_format;
extern const pgoref_format trace_format;

enum { END_SIZE = 2048 };

/* In the order in which they are asked to recognise a file. A log may hold any text besides its
 * tables, so it comes before the other texts. */
static const pgoref_format *const formats[] = {
    &ap_format,
    &trace_format,
    &fdata_format,
    &art_format,
};

const char *pgoref_version(void)
{
    return PGOREF_VERSION;
}

const pgoref_format *pgoref_format_at(size_t i)
{
    return i < COUNT_OF(formats) ? formats[i] : NULL;
}

const pgoref_format *pgoref_format_named(const char *name)
{
    size_t i = 0;
    while (i < COUNT_OF(formats) && strcmp(formats[i]->name, name) != 0) {
        i++;
    }
    return pgoref_format_at(i);
}

const char *pgoref_format_name(const pgoref_format *format)
{
    return format->name;
}

const char *pgoref_format_dialect(const pgoref_format *format, unsigned i)
{
    const char *const *dialect = format->dialects;
    for (; *dialect && i > 0; i--) {
        dialect++;
    }
    return *dialect;
}

const pgoref_format *format_of_dialect(const char *name, unsigned *dialect)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        for (*dialect = 0; formats[i]->dialects[*dialect]; ++*dialect) {
            if (strcmp(formats[i]->dialects[*dialect], name) == 0) {
                return formats[i];
            }
        }
    }
    return NULL;
}

const pgoref_rule *pgoref_format_rule(const pgoref_format *format, size_t i)
{
    return i < format->rule_count ? &format->rules[i] : NULL;
}

static const pgoref_rule *find_rule(const pgoref_rule *rules, size_t count, const char *id)
{
    for (size_t i = 0; i < count; i++) {
        if (strcmp(rules[i].id, id) == 0) {
            return &rules[i];
        }
    }
    return NULL;
}

const pgoref_rule *pgoref_rule_named(const char *id)
{
    const pgoref_rule *rule = find_rule(json_rules, JSON_RULES, id);
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        rule = rule ? rule : find_rule(formats[i]->rules, formats[i]->rule_count, id);
        rule = rule ? rule : find_rule(formats[i]->other_rules, formats[i]->other_rule_count, id);
    }
    return rule;
}

bool pgoref_rule_applies(const pgoref_rule *rule, unsigned dialect)
{
    return rule->dialects == 0 || (rule->dialects >> dialect & 1);
}

/* The whole lines near the start and near the end, copied into `room`. */
static pgoref_bytes ends_of(pgoref_bytes text, uint8_t room[2 * END_SIZE])
{
    if (text.size <= (size_t)2 * END_SIZE) {
        return text;
    }
    const pgoref_bytes head = bytes_through_last((pgoref_bytes){text.data, END_SIZE}, '\n');
    pgoref_bytes tail = bytes_through_last(bytes_after(text, text.size - END_SIZE), '\n');
    bytes_take_until(&tail, '\n');
    memcpy(room, head.data, head.size);
    memcpy(room + head.size, tail.data, tail.size);
    return (pgoref_bytes){room, head.size + tail.size};
}

/* A text whose two ends are valid in a format is that, which spares a search of all of it for a
 * trace table. What is left is binary, a log or damaged. */
static const pgoref_format *recognise(pgoref_bytes bytes)
{
    uint8_t room[2 * END_SIZE];
    const pgoref_input ends = {.bytes = ends_of(bytes, room), .lenient = true};
    for (size_t i = 0; ends.bytes.size > 0 && i < COUNT_OF(formats); i++) {
        if (formats[i]->is_text && formats[i] != &trace_format &&
            formats[i]->recognise(ends.bytes) &&
            formats[i]->check(&ends, NULL, NULL) == PGOREF_OK) {
            return formats[i];
        }
    }
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (formats[i]->recognise(bytes)) {
            return formats[i];
        }
    }
    return NULL;
}

bool is_blank_file(pgoref_bytes bytes)
{
    pgoref_bytes rest = bytes_after(bytes, bom_size(bytes));
    while (rest.size > 0 && (is_blank(rest.data[0]) || rest.data[0] == '\n')) {
        rest = bytes_after(rest, 1);
    }
    return rest.size == 0;
}

static const pgoref_format *format_of_extension(const char *name)
{
    for (size_t i = 0; name && i < COUNT_OF(formats); i++) {
        if (bytes_end_with(bytes_of(name), bytes_of(formats[i]->extension))) {
            return formats[i];
        }
    }
    return NULL;
}

static pgoref_status find_format(pgoref_input *input)
{
    const pgoref_error whole_file = {0};
    if (is_blank_file(input->bytes)) {
        input->format = format_of_extension(input->name);
        return input->format ? PGOREF_OK
                             : report(input, whole_file,
                                      "is empty, and its name does not tell the format; name one "
                                      "with --format");
    }
    const pgoref_input found = {
        .bytes = input->bytes, .format = recognise(input->bytes), .lenient = true};
    const char *foreign = pgoref_describe_foreign(input->bytes);
    /* An archive can hold enough plain text to look like a damaged profile. */
    if (foreign && (!found.format || (found.format->is_text &&
                                      found.format->check(&found, NULL, NULL) == PGOREF_INVALID))) {
        return report(input, whole_file, "is %s", foreign);
    }
    if (found.format) {
        input->format = found.format;
        return PGOREF_OK;
    }
    const pgoref_bytes text = trim_start(bytes_after(input->bytes, bom_size(input->bytes)));
    return report(input, whole_file, "is not a profile in any known format; %s",
                  bytes_start_with(text, bytes_of("{"))
                      ? "if it is a profile's JSON, `pgoref encode` makes the profile"
                      : "name one with --format to see which rule it breaks");
}

pgoref_status pgoref_identify(pgoref_input *input)
{
    const pgoref_error whole_file = {0};
    if (input->bytes.size > PGOREF_INPUT_LIMIT) {
        return report(input, whole_file, "is larger than the limit of 1 GiB");
    }
    if ((!input->format || input->format->is_text) && is_utf16(input->bytes)) {
        return report(input, whole_file, UTF16_ADVICE);
    }
    if (!input->format && (find_format(input) != PGOREF_OK || !input->format)) {
        return PGOREF_INVALID;
    }
    if (!pgoref_format_dialect(input->format, input->dialect)) {
        return report_unsupported(input, "%s has no dialect %u", input->format->name,
                                  input->dialect);
    }
    return PGOREF_OK;
}

pgoref_status pgoref_widen_dialect(pgoref_input *input)
{
    const pgoref_status status = pgoref_identify(input);
    if (status == PGOREF_OK && input->format->needed_dialect) {
        input->dialect = input->format->needed_dialect(input);
    }
    return status;
}
