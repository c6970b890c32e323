/* Locking the running total of `merge --update`. */
#ifndef CLI_LOCK_H
#define CLI_LOCK_H

#include <limits.h>

typedef struct file_lock {
    char path[PATH_MAX];
    int descriptor;
} file_lock;

/* Waits until no other pgoref holds the lock for the file at `path`, which need not exist. */
int lock_file(const char *path, file_lock *lock);
void unlock_file(file_lock *lock);

#endif
