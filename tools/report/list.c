#include "list.h"

extern const summariser ap_summariser, art_summariser, fdata_summariser, trace_summariser;
extern const summariser function_summariser;
extern const dumper ap_dumper;

typedef struct {
    const char *format;
    const summariser *summariser;
    const dumper *dumper;
} format_reports;

static const format_reports reports[] = {
    {"ap", &ap_summariser, &ap_dumper},
    {"art", &art_summariser, NULL},
    {"fdata", &fdata_summariser, NULL},
    {"trace", &trace_summariser, NULL},
};

static format_reports reports_of(const pgoref_format *format)
{
    for (size_t i = 0; i < COUNT_OF(reports); i++) {
        if (strcmp(reports[i].format, pgoref_format_name(format)) == 0) {
            return reports[i];
        }
    }
    return (format_reports){.summariser = &function_summariser};
}

const summariser *summariser_of(const pgoref_format *format)
{
    return reports_of(format).summariser;
}

const dumper *dumper_of(const pgoref_format *format)
{
    return reports_of(format).dumper;
}
