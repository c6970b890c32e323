/* Writing a command line that any POSIX shell runs as it was given. */
#ifndef CONFORM_SHELL_H
#define CONFORM_SHELL_H

#include <pgoref/support/buffer.h>

/* Each word gets a space before it, unless it is the first in `out`. The line is all printable. */
void put_shell_word(pgoref_buffer *out, const char *word);
void put_shell_words(pgoref_buffer *out, char *const *words);

#endif
