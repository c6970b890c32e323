/* Pairing each function of one profile with the same function in another. */
#ifndef PROFILE_PAIR_H
#define PROFILE_PAIR_H

#include "reader.h"

#define UNPAIRED NO_NAME

/* Sets `partners[side][function]`, in `memory`, to the other side's function or UNPAIRED. */
pgoref_status pair_functions(pgoref_reader *const readers[2], arena *memory, uint32_t *partners[2]);

#endif
