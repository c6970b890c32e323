#include "list.h"

extern const golden_format ap_golden, art_golden, fdata_golden, trace_golden;

static const golden_format *const golden_formats[] = {&ap_golden, &art_golden, &fdata_golden,
                                                      &trace_golden};

const golden_format *golden_format_of(const pgoref_format *format)
{
    for (size_t i = 0; i < COUNT_OF(golden_formats); i++) {
        if (golden_formats[i]->format == format) {
            return golden_formats[i];
        }
    }
    return NULL;
}
