#include "identify.h"

#include "formats/format.h"

#include <pgoref/support/report.h>
#include <pgoref/support/text.h>

enum { END_SIZE = 2048 };

/* Returns the whole lines near the start and near the end, copied into `scratch`. */
static pgoref_bytes ends_of(pgoref_bytes text, uint8_t scratch[2 * END_SIZE])
{
    if (text.size <= (size_t)2 * END_SIZE) {
        return text;
    }
    const pgoref_bytes head = bytes_through_last((pgoref_bytes){text.data, END_SIZE}, '\n');
    pgoref_bytes tail = bytes_through_last(bytes_after(text, text.size - END_SIZE), '\n');
    bytes_take_until(&tail, '\n');
    memcpy(scratch, head.data, head.size);
    memcpy(scratch + head.size, tail.data, tail.size);
    return (pgoref_bytes){scratch, head.size + tail.size};
}

/* If both ends of a text are valid in a format, it is that format. This test comes first because
 * recognising an embedded format takes a search of the whole file. */
static const pgoref_format *recognise(pgoref_bytes bytes)
{
    uint8_t scratch[2 * END_SIZE];
    const pgoref_input ends = {.bytes = ends_of(bytes, scratch), .lenient = true};
    const pgoref_format *format = NULL;
    for (size_t i = 0; ends.bytes.size > 0 && (format = pgoref_format_at(i)); i++) {
        if (format->is_text && !format->is_embedded && format->recognise(ends.bytes) &&
            format->check(&ends, NULL, NULL) == PGOREF_OK) {
            return format;
        }
    }
    for (size_t i = 0; (format = pgoref_format_at(i)); i++) {
        if (format->recognise(bytes)) {
            return format;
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

static pgoref_status find_format_by_name(pgoref_input *input)
{
    const pgoref_format *format = NULL;
    for (size_t i = 0; input->name && (format = pgoref_format_at(i)); i++) {
        if (bytes_end_with(bytes_of(input->name), bytes_of(format->extension))) {
            input->format = format;
            return PGOREF_OK;
        }
    }
    return report(input, (pgoref_error){.remedy = PGOREF_REMEDY_NAME_FORMAT},
                  "is empty, and its name does not tell the format");
}

static pgoref_status find_format(pgoref_input *input)
{
    if (is_blank_file(input->bytes)) {
        return find_format_by_name(input);
    }
    const pgoref_input found = {
        .bytes = input->bytes, .format = recognise(input->bytes), .lenient = true};
    const char *foreign = pgoref_describe_foreign(input->bytes);
    /* An archive can hold enough plain text to look like a damaged profile. */
    if (foreign && (!found.format || (found.format->is_text &&
                                      found.format->check(&found, NULL, NULL) == PGOREF_INVALID))) {
        return report(input, (pgoref_error){0}, "is %s", foreign);
    }
    if (found.format) {
        input->format = found.format;
        return PGOREF_OK;
    }
    const pgoref_bytes text = trim_start(bytes_after(input->bytes, bom_size(input->bytes)));
    const bool may_be_json = bytes_start_with(text, bytes_of("{"));
    const pgoref_error error = {.remedy = may_be_json ? PGOREF_REMEDY_ENCODE
                                                      : PGOREF_REMEDY_FORCE_FORMAT};
    return report(input, error, "is not a profile in any known format");
}

pgoref_status pgoref_identify(pgoref_input *input)
{
    const pgoref_status status = admit_input(input);
    if (status != PGOREF_OK || input->format) {
        return status;
    }
    if (find_format(input) != PGOREF_OK) {
        return PGOREF_INVALID;
    }
    return admit_input(input); /* now that the format is known, this checks the dialect */
}

pgoref_status pgoref_widen_dialect(pgoref_input *input)
{
    const pgoref_status status = pgoref_identify(input);
    if (status == PGOREF_OK && input->format->needed_dialect) {
        input->dialect = input->format->needed_dialect(input);
    }
    return status;
}

bool pgoref_prefix_is_invalid(const pgoref_input *prefix)
{
    pgoref_input silent = *prefix;
    silent.reporter.report = NULL;
    if (pgoref_identify(&silent) != PGOREF_OK || !silent.format->prefix_is_invalid) {
        return false;
    }
    return silent.format->prefix_is_invalid(&silent);
}
