/* Every call of the command that takes a path. Each acts on that path within the sandbox. */
#include "sandbox.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* Defines a function with the parameter `path`, as a `call` on `real`. */
#define CONFINE(type, name, parameters, call, failure)                                             \
    REPLACES(name);                                                                                \
    type sandboxed_##name parameters                                                               \
    {                                                                                              \
        char real[PATH_MAX];                                                                       \
        return real_path(path, real) ? (call) : (failure);                                         \
    }

typedef int entry_filter(const struct dirent *entry);
typedef int entry_order(const struct dirent **a, const struct dirent **b);

CONFINE(int, access, (const char *path, int mode), access(real, mode), -1)
CONFINE(int, stat, (const char *path, struct stat *info), vouch_for_stat(stat(real, info), info),
        -1)
CONFINE(int, lstat, (const char *path, struct stat *info), vouch_for_stat(lstat(real, info), info),
        -1)
CONFINE(int, mkdir, (const char *path, mode_t mode), mkdir(real, mode), -1)
CONFINE(ssize_t, readlink, (const char *path, char *target, size_t size),
        readlink(real, target, size), -1)
CONFINE(char *, realpath, (const char *path, char *resolved), realpath(real, resolved), NULL)
CONFINE(DIR *, opendir, (const char *path), opendir(real), NULL)
CONFINE(int, unlink, (const char *path), unlink(real), -1)
CONFINE(int, remove, (const char *path), remove(real), -1)
CONFINE(int, rmdir, (const char *path), rmdir(real), -1)
CONFINE(ssize_t, getxattr, (const char *path, const char *name, void *value, size_t size),
        getxattr(real, name, value, size), -1)
CONFINE(int, scandir,
        (const char *path, struct dirent ***entries, entry_filter *keep, entry_order *order),
        scandir(real, entries, keep, order), -1)

REPLACES(nftw);
int sandboxed_nftw(const char *path, tree_visitor *visit, int most_open, int flags)
{
    char real[PATH_MAX];
    (void)most_open;
    return real_path(path, real) ? walk_tree(real, visit, flags) : -1;
}

REPLACES(open);
int sandboxed_open(const char *path, int flags, ...)
{
    char real[PATH_MAX];
    if ((flags & O_CREAT) && write_must_fail()) {
        return -1;
    }
    return real_path(path, real) ? hand_out(open(real, flags, 0600)) : -1;
}

REPLACES(rename);
int sandboxed_rename(const char *from, const char *to)
{
    char real_from[PATH_MAX];
    char real_to[PATH_MAX];
    if (write_must_fail() || !real_path(from, real_from) || !real_path(to, real_to)) {
        return -1;
    }
    return rename(real_from, real_to);
}

/* These keep the name's Xs. So a run can be repeated exactly, and what it leaves behind is seen. */

REPLACES(mkostemp);
int sandboxed_mkostemp(char *name, int flags)
{
    return sandboxed_open(name, flags | O_RDWR | O_CREAT | O_EXCL);
}

REPLACES(mkdtemp);
char *sandboxed_mkdtemp(char *name)
{
    return !write_must_fail() && sandboxed_mkdir(name, 0700) == 0 ? name : NULL;
}
