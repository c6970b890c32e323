/* --abc, for any command that takes it. */
#ifndef CLI_BYTECODE_H
#define CLI_BYTECODE_H

#include "options.h"

/* What --abc gives. Leaves `*set` alone without that option; the caller frees it in any case. */
int load_bytecode(const arguments *args, pgoref_bytecode **set);

#endif
