/* A valid .ap profile with a chosen place in it, and the changes that prepare it for a fault. */
#ifndef GOLDEN_AP_TARGET_H
#define GOLDEN_AP_TARGET_H

#include "ap_generate.h"

/* The profile has a context, and two sections or more. Each index is the first, the last or any
 * other. */
typedef struct ap_target {
    generator *g;
    pgoref_ap_profile profile;
    size_t size; /* that the file should have */
    size_t file, section, method, record, slot;
    unsigned kind;  /* of the chunk: 0 for caches, 1 for branches and 2 for throws */
    uint32_t wrong; /* added to a field: 1, -1, or one bit */
    uint32_t high;  /* a bit above the low byte, which is also above the number of files */
} ap_target;

/* Returns false if memory ran out. */
bool ap_choose_target(generator *g, ap_target *target);

/* Lengthens a string, so that the changed profile has the requested size. */
void ap_fill_to_size(ap_target *target);

/* Returns the pattern, with these letters replaced:
 *
 *   F, S, R, L  the index of the file, section, record and slot
 *   Y, Z        the index of the last file and of the last section
 *   M, Q, C     the path of the method, of its section's last method, and of the chunk
 *   K, J, W     the chunk's type, another type, and the size of the chunk's records
 *   D, H, N     `wrong`, `high`, and the number of files
 *   P, X        a position in the file's name, and one in the context
 *   <8          a number below 8, or below any other number */
const char *ap_expand(ap_target *target, const char *pattern);

/* ---- Changes that keep the profile valid ---- */

void ap_with_records(ap_target *target); /* two or more in the chunk */
void ap_with_caches(ap_target *target);
void ap_with_one_record(ap_target *target);
void ap_with_chunk_last(ap_target *target);
void ap_with_empty_method(ap_target *target);
void ap_with_two_methods(ap_target *target);
void ap_with_empty_context(ap_target *target);
void ap_with_empty_name(ap_target *target);
void ap_with_no_files(ap_target *target);
void ap_with_all_kinds(ap_target *target);

/* ---- Changes that break a rule at the target ---- */

void ap_forbid_kind(ap_target *target);
void ap_exceed_header_cap(ap_target *target);
void ap_exceed_files_cap(ap_target *target);
void ap_exceed_table_cap(ap_target *target);
void ap_exceed_section_cap(ap_target *target);
void ap_repeat_name(ap_target *target);
void ap_insert_empty_section(ap_target *target);
void ap_misorder_sections(ap_target *target);
void ap_misorder_methods(ap_target *target);
void ap_misorder_records(ap_target *target);

#endif
