/* Paths and meanings for the fields that the core reports. */
#ifndef FORMATS_AP_FIELDS_H
#define FORMATS_AP_FIELDS_H

#include <pgoref/ap.h>
#include <pgoref/support/buffer.h>

void ap_put_path(pgoref_buffer *out, pgoref_ap_field_id id, const pgoref_ap_place *place);

/* The path of the part that a size, a count or a checksum is about. Nothing for other fields. */
void ap_put_subject(pgoref_buffer *out, pgoref_ap_field_id id, const pgoref_ap_place *place);

void ap_put_meaning(pgoref_buffer *out, pgoref_ap_field field);
pgoref_field_type ap_field_type(pgoref_ap_field_id id);
pgoref_field_role ap_field_role(pgoref_ap_field_id id);
const char *ap_file_type_name(uint64_t type);

#endif
