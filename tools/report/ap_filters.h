/* Keeping some files, classes or methods of an .ap file, as `ark_aptool dump` does. */
#ifndef REPORT_AP_FILTERS_H
#define REPORT_AP_FILTERS_H

#include <pgoref/content/ap.h>
#include <pgoref/support/literals.h>
#include <pgoref/support/names.h>

enum {
    AP_FILTERS = 1 << PGOREF_FILTER_FILE | 1 << PGOREF_FILTER_CLASS | 1 << PGOREF_FILTER_METHOD
};

/* The values of the input's filters, indexed. All zeros keeps everything. */
typedef struct ap_filters {
    names files, classes;
    literal_index *methods;
} ap_filters;

/* As pgoref_ap_start_naming(), and refuses filters that need bytecode if there is none.
 * `filters` starts as zeros, and the caller frees it, also after a failure. */
pgoref_status ap_start_filtering(const pgoref_input *input, const pgoref_ap_profile *profile,
                                 arena *memory, ap_naming *naming, ap_filters *filters);
void ap_free_filters(ap_filters *filters);

bool ap_keeps_file(const ap_filters *filters, pgoref_bytes path);
bool ap_keeps_method(const ap_filters *filters, const ap_method_name *name);

#endif
