/* A profile beside its bytecode: the class context, names for offsets, and filters. */
#ifndef AP_NAMING_H
#define AP_NAMING_H

#include "abc.h"

/* ---- naming.c ---- */

/* "path*checksum". If it is malformed, all of it is the path and the checksum is empty. */
typedef struct ap_entry {
    pgoref_bytes path, checksum;
} ap_entry;

/* Takes the next entry of a context that is not empty. False at the end. */
bool ap_next_entry(pgoref_bytes *rest, ap_entry *entry);

/* What follows the last slash. */
pgoref_bytes ap_base_name(pgoref_bytes path);

typedef struct ap_naming {
    const pgoref_ap_profile *profile;
    const abc_file **bytecode; /* for each of the profile's files; NULL where none matches */
} ap_naming;

/* Matches the input's bytecode, if it has any, and notes what is stale or unmatched. */
pgoref_status ap_start_naming(const pgoref_input *input, const pgoref_ap_profile *profile,
                              arena *memory, ap_naming *naming);

/* The same, but a breach of spec/abc.md, 5, is an error. */
pgoref_status ap_check_naming(const pgoref_input *input, const pgoref_ap_profile *profile,
                              arena *memory, ap_naming *naming);

/* Empty if it is unknown. */
pgoref_bytes ap_class_name(const ap_naming *naming, pgoref_ap_slot class);

/* Each is empty if it is unknown. */
typedef struct ap_method_name {
    pgoref_bytes class;     /* LApp; */
    pgoref_bytes signature; /* ask:(Animal) */
    pgoref_bytes whole;     /* LApp;.ask:(Animal) */
    pgoref_bytes unique;    /* LApp;.ask:(Animal):i32 static */
} ap_method_name;

/* The name is valid until `room`, which the caller checks and frees, is used again. */
ap_method_name ap_name_method(const ap_naming *naming, uint32_t file,
                              const pgoref_ap_method *method, pgoref_buffer *room);

/* ---- filters.c ---- */

enum {
    AP_FILTERS = 1 << PGOREF_FILTER_FILE | 1 << PGOREF_FILTER_CLASS | 1 << PGOREF_FILTER_METHOD
};

/* As ap_start_naming(), and refuses filters that need bytecode if there is none. */
pgoref_status ap_start_filtering(const pgoref_input *input, const pgoref_ap_profile *profile,
                                 arena *memory, ap_naming *naming);

bool ap_keeps_file(const pgoref_input *input, pgoref_bytes path);
bool ap_keeps_method(const pgoref_input *input, const ap_method_name *name);

#endif
