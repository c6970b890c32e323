#include "ap_filters.h"

#include <pgoref/support/report.h>

typedef bool fit_test(pgoref_bytes name, pgoref_bytes wanted);

static bool has_base_name(pgoref_bytes path, pgoref_bytes wanted)
{
    const pgoref_bytes base = base_name(wanted);
    return bytes_equal(path, wanted) || (base.size > 0 && bytes_equal(base_name(path), base));
}

static bool holds(pgoref_bytes signature, pgoref_bytes wanted)
{
    return wanted.size > 0 && bytes_find(signature, wanted) < signature.size;
}

/* A value is tried whole, and as a list. A comma after an open parenthesis parts no list, so
 * that a whole signature can be given. */
static bool fits_value(pgoref_bytes name, pgoref_bytes value, fit_test *fits)
{
    size_t start = 0;
    bool is_open = false;
    for (size_t i = 0; i <= value.size; i++) {
        if (i == value.size || (value.data[i] == ',' && !is_open)) {
            if (i > start && fits(name, bytes_between(value.data + start, value.data + i))) {
                return true;
            }
            start = i + 1;
        } else {
            is_open = value.data[i] == '(' || (is_open && value.data[i] != ')');
        }
    }
    return fits(name, value);
}

static bool keeps(const char *const *values, pgoref_bytes name, fit_test *fits)
{
    while (values && *values && !fits_value(name, bytes_of(*values), fits)) {
        values++;
    }
    return !values || *values;
}

bool ap_keeps_file(const pgoref_input *input, pgoref_bytes path)
{
    return keeps(input->filters[PGOREF_FILTER_FILE], path, has_base_name);
}

bool ap_keeps_method(const pgoref_input *input, const ap_method_name *name)
{
    return keeps(input->filters[PGOREF_FILTER_CLASS], name->class, bytes_equal) &&
           keeps(input->filters[PGOREF_FILTER_METHOD], name->signature, holds);
}

pgoref_status ap_start_filtering(const pgoref_input *input, const pgoref_ap_profile *profile,
                                 arena *memory, ap_naming *naming)
{
    const bool by_class = input->filters[PGOREF_FILTER_CLASS];
    if (!input->bytecode && (by_class || input->filters[PGOREF_FILTER_METHOD])) {
        return report_unsupported(input, "--%s needs --abc, since a profile holds no names",
                                  by_class ? "class" : "method");
    }
    return pgoref_ap_start_naming(input, profile, memory, naming);
}
