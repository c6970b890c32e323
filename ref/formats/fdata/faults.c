#include "faults.h"

#include <stdio.h>

static pgoref_remedy remedy_for(const fdata_parser *p, int rule)
{
    switch (rule) {
    case FDATA_RULE_TRUNCATED:
        return has_lone_cr(p) ? PGOREF_REMEDY_NONE : PGOREF_REMEDY_SALVAGE_LINES;
    case FDATA_RULE_HEADER_PLACE:
        return PGOREF_REMEDY_MERGE;
    case FDATA_RULE_BOM:
    case FDATA_RULE_BLANK_LINE:
    case FDATA_RULE_INDENT:
    case FDATA_RULE_LINE_END:
    case FDATA_RULE_HEADER_ORDER:
    case FDATA_RULE_HEADER_SPACE:
    case FDATA_RULE_MEMORY_LAST:
        return PGOREF_REMEDY_NORMALISE;
    default:
        return PGOREF_REMEDY_NONE;
    }
}

bool fdata_tolerates(fdata_parser *p, int rule, pgoref_bytes where, const char *format, ...)
{
    const bool is_corruption = fdata_rules[rule].is_corruption;
    const bool checks_form = is_strict(p->input) && !p->input->salvage;
    if (!RULE_IS_ENFORCED(rule) || !(is_corruption || checks_form)) {
        return true;
    }
    /* A name may hold an LF. If the record fails after that LF, its first line was cut short. */
    if (is_corruption && p->line < p->end && where.data > p->line + rest_of_line(p, p->line).size) {
        return lacks_field(p);
    }
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    pgoref_error error = error_in_text(p->input, &p->counted, &fdata_rules[rule], where);
    error.remedy = remedy_for(p, rule);
    error.is_note = p->input->salvage && rule != FDATA_RULE_EMPTY;
    report(p->input, error, "%s%s", error.is_note ? LINE_LEFT_OUT : "", message);
    p->status = error.is_note ? PGOREF_OK : PGOREF_INVALID;
    return false;
}
