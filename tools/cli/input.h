/* Reading files. A function that returns an exit code has printed any error. */
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include "options.h"

/* Replaces the buffer's content with the file's. "-" is standard input. */
int read_file(const char *path, pgoref_buffer *content);

/* As read_file(), but into an arena. */
int read_file_into(const char *path, arena *memory, pgoref_bytes *bytes);

/* Reads a text for next_list_item(). Refuses one that holds a NUL. */
int read_list(const char *path, arena *memory, pgoref_bytes *text);

/* As read_file() for a profile: `input` becomes the command's settings, with the name and the
 * bytes. A long file is not read to its end if its first bytes make it invalid. */
int read_profile(const arguments *args, const char *path, pgoref_buffer *content,
                 pgoref_input *input);

/* As read_profile(), for a file that will be replaced. It is never salvaged, since that would lose
 * data. */
int read_old_output(const arguments *args, const char *path, pgoref_buffer *content,
                    pgoref_input *input);

/* Reads the command's first operand as a profile, and passes it on. Returns what `use` does. */
int with_profile(const arguments *args, int (*use)(const arguments *args, pgoref_input *input));

/* Returns `path`, or "standard input" for "-". */
const char *input_name(const char *path);

#endif
