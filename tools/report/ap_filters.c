#include "ap_filters.h"

#include <pgoref/support/report.h>

/* ---- Indexing the values ---- */

typedef pgoref_bytes key_maker(pgoref_bytes name);

static pgoref_bytes whole(pgoref_bytes name)
{
    return name;
}

/* Two paths match if their base names do. A path without one matches only itself. */
static pgoref_bytes file_key(pgoref_bytes path)
{
    const pgoref_bytes base = base_name(path);
    return base.size > 0 ? base : path;
}

/* A value counts as a comma-separated list, and whole. A comma inside parentheses does not
 * separate items, so that a whole signature can be given. */
static void add_value(names *set, pgoref_bytes value, key_maker *key_of)
{
    size_t start = 0;
    bool in_parentheses = false;
    for (size_t i = 0; i <= value.size; i++) {
        if (i == value.size || (value.data[i] == ',' && !in_parentheses)) {
            if (i > start) {
                names_add(set, key_of(bytes_between(value.data + start, value.data + i)));
            }
            start = i + 1;
        } else if (value.data[i] == '(') {
            in_parentheses = true;
        } else if (value.data[i] == ')') {
            in_parentheses = false;
        }
    }
    names_add(set, key_of(value));
}

static pgoref_status add_values(names *set, const char *const *values, key_maker *key_of)
{
    set->borrows = true;
    for (; values && *values; values++) {
        add_value(set, bytes_of(*values), key_of);
    }
    return set->status;
}

/* Returns NULL without memory. */
static literal_index *index_texts(const names *texts, arena *memory)
{
    size_t size = 0;
    for (uint32_t i = 0; i < names_count(texts); i++) {
        size += names_at(texts, i).size;
    }
    literal_index *index = literals_new(names_count(texts), size, memory);
    if (!index) {
        return NULL;
    }
    for (uint32_t i = 0; i < names_count(texts); i++) {
        const pgoref_bytes text = names_at(texts, i);
        if (text.size > 0) {
            literals_add(index, i, &text, 1, "");
        }
    }
    literals_finish(index);
    return index;
}

static pgoref_status index_values(const pgoref_input *input, arena *memory, ap_filters *filters)
{
    pgoref_status status =
        add_values(&filters->files, input->filters[PGOREF_FILTER_FILE], file_key);
    if (status == PGOREF_OK) {
        status = add_values(&filters->classes, input->filters[PGOREF_FILTER_CLASS], whole);
    }
    if (status != PGOREF_OK || !input->filters[PGOREF_FILTER_METHOD]) {
        return status;
    }
    names texts = {0};
    status = add_values(&texts, input->filters[PGOREF_FILTER_METHOD], whole);
    filters->methods = index_texts(&texts, memory);
    names_free(&texts);
    return first_failure(status, memory->status);
}

pgoref_status ap_start_filtering(const pgoref_input *input, const pgoref_ap_profile *profile,
                                 arena *memory, ap_naming *naming, ap_filters *filters)
{
    const bool by_class = input->filters[PGOREF_FILTER_CLASS];
    if (!input->bytecode && (by_class || input->filters[PGOREF_FILTER_METHOD])) {
        return report_unsupported(input, "--%s needs --abc, since a profile holds no names",
                                  by_class ? "class" : "method");
    }
    const pgoref_status status = index_values(input, memory, filters);
    if (status != PGOREF_OK) {
        return status;
    }
    return pgoref_ap_start_naming(input, profile, memory, naming);
}

void ap_free_filters(ap_filters *filters)
{
    names_free(&filters->files);
    names_free(&filters->classes);
}

/* ---- Filtering ---- */

static bool passes(const names *wanted, pgoref_bytes key)
{
    return names_count(wanted) == 0 || names_find(wanted, key) != NO_NAME;
}

bool ap_keeps_file(const ap_filters *filters, pgoref_bytes path)
{
    return passes(&filters->files, file_key(path));
}

bool ap_keeps_method(const ap_filters *filters, const ap_method_name *name)
{
    if (!passes(&filters->classes, name->class)) {
        return false;
    }
    return !filters->methods ||
           literals_find(filters->methods, &name->signature, 1, &(uint32_t *){NULL}) > 0;
}
