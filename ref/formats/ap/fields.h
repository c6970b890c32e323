/* Paths and meanings for the fields that the core reports. */
#ifndef FORMATS_AP_FIELDS_H
#define FORMATS_AP_FIELDS_H

#include "support/path.h"

#include <pgoref/ap.h>
#include <pgoref/support/buffer.h>

void ap_put_path(pgoref_buffer *out, pgoref_ap_field_id id, const pgoref_ap_place *place);
pgoref_field_type ap_field_type(pgoref_ap_field_id id);
const char *ap_file_type_name(uint64_t type);

enum { AP_PARTS = 8 };

/* Holds the strings of the latest field. Zeros at first; the caller checks and frees `meaning`. */
typedef struct ap_describer {
    field_path path, subject;
    size_t part_sizes[AP_PARTS]; /* how much of `path` names each part around the field */
    pgoref_buffer meaning;
} ap_describer;

/* Must be given every field that the core reports, in order. The result is valid until the next. */
pgoref_field ap_describe(ap_describer *d, const pgoref_ap_place *place,
                         const pgoref_ap_field *field);

#endif
