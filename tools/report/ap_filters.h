/* Keeping some files, classes or methods of an .ap file, as `ark_aptool dump` does. */
#ifndef REPORT_AP_FILTERS_H
#define REPORT_AP_FILTERS_H

#include <pgoref/content/ap.h>

enum {
    AP_FILTERS = 1 << PGOREF_FILTER_FILE | 1 << PGOREF_FILTER_CLASS | 1 << PGOREF_FILTER_METHOD
};

/* As pgoref_ap_start_naming(), and refuses filters that need bytecode if there is none. */
pgoref_status ap_start_filtering(const pgoref_input *input, const pgoref_ap_profile *profile,
                                 arena *memory, ap_naming *naming);

bool ap_keeps_file(const pgoref_input *input, pgoref_bytes path);
bool ap_keeps_method(const pgoref_input *input, const ap_method_name *name);

#endif
