#include "ap_filters.h"

#include <pgoref/support/report.h>

typedef bool match_test(pgoref_bytes name, pgoref_bytes wanted);

static bool has_base_name(pgoref_bytes path, pgoref_bytes wanted)
{
    const pgoref_bytes base = base_name(wanted);
    return bytes_equal(path, wanted) || (base.size > 0 && bytes_equal(base_name(path), base));
}

static bool contains(pgoref_bytes signature, pgoref_bytes wanted)
{
    return wanted.size > 0 && bytes_find(signature, wanted) < signature.size;
}

/* A value is tried as a comma-separated list, and whole. A comma inside parentheses does not
 * separate items, so that a whole signature can be given. */
static bool matches_value(pgoref_bytes name, pgoref_bytes value, match_test *matches)
{
    size_t start = 0;
    bool in_parentheses = false;
    for (size_t i = 0; i <= value.size; i++) {
        if (i == value.size || (value.data[i] == ',' && !in_parentheses)) {
            if (i > start && matches(name, bytes_between(value.data + start, value.data + i))) {
                return true;
            }
            start = i + 1;
        } else if (value.data[i] == '(') {
            in_parentheses = true;
        } else if (value.data[i] == ')') {
            in_parentheses = false;
        }
    }
    return matches(name, value);
}

/* True if there is no filter, or if one of its values matches. */
static bool passes_filter(const char *const *values, pgoref_bytes name, match_test *matches)
{
    if (!values) {
        return true;
    }
    for (; *values; values++) {
        if (matches_value(name, bytes_of(*values), matches)) {
            return true;
        }
    }
    return false;
}

bool ap_keeps_file(const pgoref_input *input, pgoref_bytes path)
{
    return passes_filter(input->filters[PGOREF_FILTER_FILE], path, has_base_name);
}

bool ap_keeps_method(const pgoref_input *input, const ap_method_name *name)
{
    return passes_filter(input->filters[PGOREF_FILTER_CLASS], name->class, bytes_equal) &&
           passes_filter(input->filters[PGOREF_FILTER_METHOD], name->signature, contains);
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
