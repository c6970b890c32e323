/* Identifying files, and finding the files in a folder. */
#ifndef CLI_FOLDERS_H
#define CLI_FOLDERS_H

#include "messages.h"

/* Identifies a file, whatever its path. It has no padding, so it can be used as a key. */
typedef struct file_identity {
    uint64_t device, inode;
} file_identity;

/* Returns zeros if there is no such file. The path "-" means the descriptor `standard`. */
file_identity identify_file(const char *path, int standard);

static inline bool is_same_file(file_identity a, file_identity b)
{
    return a.inode != 0 && a.device == b.device && a.inode == b.inode;
}

/* Calls `visit` for a file, or for each file below a folder in bytewise order, except hidden files.
 * Each folder is entered once, however many links lead to it. Stops at the first code other than
 * EXIT_OK, and returns it. */
typedef int file_visitor(void *context, const char *path, bool is_in_folder);
int visit_files(const char *path, file_visitor *visit, void *context);

/* As visit_files(), but leaves nothing out: it visits hidden files, and refuses a second way into a
 * folder. */
int visit_all_files(const char *path, file_visitor *visit, void *context);

#endif
