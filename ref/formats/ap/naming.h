/* Naming a profile's offsets from bytecode. The public calls are in pgoref/content/ap.h. */
#ifndef FORMATS_AP_NAMING_H
#define FORMATS_AP_NAMING_H

#include "ap.h"
#include "abc/abc.h"

/* "path*checksum". If it is malformed, all of it is the path and the checksum is empty. */
typedef struct ap_entry {
    pgoref_bytes path, checksum;
} ap_entry;

/* Takes the next entry that is not empty off a class context. False at the end. */
bool ap_next_entry(pgoref_bytes *rest, ap_entry *entry);

/* Works like pgoref_ap_start_naming(), but breaking a rule of spec/abc.md, 5, is an error. */
pgoref_status ap_check_naming(const pgoref_input *input, const pgoref_ap_profile *profile,
                              arena *memory, ap_naming *naming);

#endif
