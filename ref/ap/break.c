#include "ap.h"

pgoref_status ap_generate_broken(generator *g, size_t rule, pgoref_buffer *out)
{
    (void)g, (void)rule, (void)out;
    return PGOREF_UNSUPPORTED;
}
