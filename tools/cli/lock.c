/* The total is replaced by a rename, so the lock is a hidden file beside it. That file is removed
 * after use, and a process that was waiting for it then starts again with a new one. */
#include "lock.h"

#include "folders.h"
#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static bool find_lock_path(const char *path, char lock_path[PATH_MAX])
{
    char target[PATH_MAX];
    char name[NAME_MAX + 1];
    if (!follow_links(path, target)) {
        return false;
    }
    snprintf(name, sizeof name, ".%.200s.lock", basename(target));
    return path_beside(target, name, lock_path);
}

/* Returns the descriptor, or -1 with errno. */
static int wait_for_lock(const char *lock_path)
{
    const mode_t mask = umask(0); /* other users may add to the same total */
    const int descriptor = open(lock_path, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    umask(mask);
    if (descriptor >= 0 && flock(descriptor, LOCK_EX) != 0) {
        const int error = errno;
        close(descriptor);
        errno = error;
        return -1;
    }
    return descriptor;
}

int lock_file(const char *path, file_lock *lock)
{
    const bool has_path = find_lock_path(path, lock->path);
    while (has_path && (lock->descriptor = wait_for_lock(lock->path)) >= 0) {
        if (is_same_file(identify_file("-", lock->descriptor), identify_file(lock->path, -1))) {
            return EXIT_OK;
        }
        close(lock->descriptor);
    }
    return tool_error("%s: cannot be locked: %s", path, strerror(errno));
}

void unlock_file(file_lock *lock)
{
    unlink(lock->path);
    close(lock->descriptor);
}
