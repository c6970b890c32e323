/* Accessors for a format's table, and the checks on an input that all formats share. */
#include "format.h"

#include "spec/json_rules.h"

#include <pgoref/content.h>
#include <pgoref/support/report.h>
#include <pgoref/support/text.h>

const char *pgoref_format_name(const pgoref_format *format)
{
    return format->name;
}

const char *pgoref_format_extension(const pgoref_format *format)
{
    return format->extension;
}

bool pgoref_format_is_text(const pgoref_format *format)
{
    return format->is_text;
}

bool pgoref_format_has_checksums(const pgoref_format *format)
{
    return format->reseal != NULL;
}

const model_type *pgoref_content_type(const pgoref_format *format)
{
    return format->model;
}

const char *pgoref_format_dialect(const pgoref_format *format, unsigned i)
{
    const char *const *dialect = format->dialects;
    for (; *dialect && i > 0; i--) {
        dialect++;
    }
    return *dialect;
}

/* ---- Rules ---- */

const pgoref_rule *pgoref_format_rule(const pgoref_format *format, size_t i)
{
    return i < format->rule_count ? &format->rules[i] : NULL;
}

const pgoref_rule *pgoref_format_any_rule(const pgoref_format *format, size_t i)
{
    if (!format) {
        return i < JSON_RULES ? &json_rules[i] : NULL;
    }
    if (i < format->all_rule_count) {
        return &format->rules[i];
    }
    i -= format->all_rule_count;
    return i < format->program_rule_count ? &format->program_rules[i] : NULL;
}

bool pgoref_rule_applies(const pgoref_rule *rule, unsigned dialect)
{
    return rule->dialects == 0 || (rule->dialects >> dialect & 1);
}

/* ---- Inputs ---- */

pgoref_status admit_input(const pgoref_input *input)
{
    const pgoref_error whole_file = {0};
    if (input->bytes.size > PGOREF_INPUT_LIMIT) {
        return report(input, whole_file, "is larger than the limit of 1 GiB");
    }
    if ((!input->format || input->format->is_text) && is_utf16(input->bytes)) {
        return report(input, whole_file, UTF16_ADVICE);
    }
    if (input->format && !pgoref_format_dialect(input->format, input->dialect)) {
        return report_unsupported(input, "%s has no dialect %u", input->format->name,
                                  input->dialect);
    }
    return PGOREF_OK;
}

pgoref_status refuse_filter(const pgoref_input *input, pgoref_filter filter, const char *format,
                            ...)
{
    static const char *const names[PGOREF_FILTERS] = {"file",  "class",   "method",
                                                      "flags", "pattern", "exclude"};
    const pgoref_error error = {.path = names[filter], .remedy = PGOREF_REMEDY_CHANGE_FILTER};
    va_list arguments;
    va_start(arguments, format);
    report_list(input, error, format, arguments);
    va_end(arguments);
    return PGOREF_UNSUPPORTED;
}

pgoref_status pgoref_require_filters(const pgoref_input *input, unsigned allowed)
{
    for (pgoref_filter filter = 0; filter < PGOREF_FILTERS; filter++) {
        if (input->filters[filter] && !(allowed >> filter & 1)) {
            return refuse_filter(input, filter, "does not apply to %s%s",
                                 allowed ? "" : "this output of ", input->format->name);
        }
    }
    return PGOREF_OK;
}
