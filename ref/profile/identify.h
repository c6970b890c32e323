/* Telling which format a file is in. The public calls are in pgoref/pgoref.h. */
#ifndef PROFILE_IDENTIFY_H
#define PROFILE_IDENTIFY_H

#include <pgoref/pgoref.h>

/* True if the bytes are only white space, after any byte order mark. */
bool is_blank_file(pgoref_bytes bytes);

#endif
