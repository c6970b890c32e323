/* Whether a profile fits its bytecode (spec/abc-fit.md). */
#ifndef FORMATS_AP_FIT_H
#define FORMATS_AP_FIT_H

#include "pairing.h"

/* The field at which a misfit is reported. */
typedef struct ap_spot {
    pgoref_ap_field_id field;
    pgoref_ap_place place;
} ap_spot;

/* One comparison. The caller sets the first three. */
typedef struct ap_comparison {
    const pgoref_input *input; /* which has bytecode */
    const pgoref_ap_profile *profile;
    pgoref_fit *fit; /* its `kept` is not used */

    ap_spot spot;           /* of the misfit that is being visited */
    ap_naming naming;       /* set unless memory ran out */
    pgoref_ap_profile kept; /* without the misfits */
    size_t unchecked_receivers;
} ap_comparison;

pgoref_status ap_compare(ap_comparison *comparison, arena *memory);

#endif
