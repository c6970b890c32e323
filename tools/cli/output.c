#include "output.h"

#include <pgoref/support/text.h>

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* Files are written one at a time. */
static const char *volatile unfinished;

void remove_unfinished_output(void)
{
    const char *path = unfinished;
    if (path) {
        unlink(path);
    }
}

static bool write_all(output *out, pgoref_bytes bytes)
{
    while (bytes.size > 0 && out->error == 0) {
        const ssize_t written = write(out->descriptor, bytes.data, bytes.size);
        if (written > 0) {
            bytes = bytes_after(bytes, (size_t)written);
        } else if (written < 0 && errno != EINTR) {
            out->error = errno;
        }
    }
    return out->error == 0;
}

static bool write_escaped(output *out, pgoref_bytes bytes)
{
    pgoref_buffer text = {0};
    while (bytes.size > 0) {
        const size_t left = bytes.size;
        const pgoref_bytes line = bytes_take_until(&bytes, '\n');
        put_printable(&text, line);
        if (line.size < left) {
            put_char(&text, '\n');
        }
    }
    if (text.status != PGOREF_OK) {
        out->error = ENOMEM;
    }
    write_all(out, buffer_bytes(&text));
    pgoref_buffer_free(&text);
    return out->error == 0;
}

static bool drain(void *context, pgoref_bytes bytes)
{
    output *out = context;
    if (out->escapes) {
        return write_escaped(out, bytes);
    }
    return write_all(out, bytes);
}

static void begin(output *out, const char *name, int descriptor)
{
    const char *no_colour = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    out->buffer = (pgoref_buffer){.drain = drain, .context = out};
    out->name = name;
    out->descriptor = descriptor;
    out->error = 0;
    out->skips_sync = false;
    out->is_terminal = isatty(descriptor);
    out->escapes = false;
    out->has_colour = out->is_terminal && !(no_colour && *no_colour) &&
                      !(terminal && strcmp(terminal, "dumb") == 0);
}

void open_standard_output(output *out)
{
    out->temporary[0] = 0;
    begin(out, "standard output", STDOUT_FILENO);
}

static int cannot_write(const char *name, int error)
{
    const bool is_full = error == ENOSPC || error == EDQUOT;
    tool_error("%s: cannot be written: %s", name, is_full ? "the disk is full" : strerror(error));
    return EXIT_ERROR;
}

/* Returns the length of the folder part of `path`, with its last slash. */
static int folder_size(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

/* Sets `path` to the first `size` bytes of `start`, and then `end`. */
static bool join_path(char path[PATH_MAX], const char *start, int size, const char *end)
{
    char joined[PATH_MAX];
    if (snprintf(joined, sizeof joined, "%.*s%s", size, start, end) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return false;
    }
    memcpy(path, joined, strlen(joined) + 1);
    return true;
}

bool path_beside(const char *path, const char *name, char beside[PATH_MAX])
{
    return join_path(beside, path, folder_size(path), name);
}

bool follow_links(const char *path, char target[PATH_MAX])
{
    enum { MAX_LINKS = 40 };
    bool fits = join_path(target, "", 0, path);
    for (int links = 0; fits && links < MAX_LINKS; links++) {
        char next[PATH_MAX] = {0};
        if (readlink(target, next, sizeof next - 1) < 0) {
            return true;
        }
        fits = join_path(target, target, next[0] == '/' ? 0 : folder_size(target), next);
    }
    if (fits) {
        errno = ELOOP;
    }
    return false;
}

/* Only root can change a file's owner, so other users may keep only the group. */
static void copy_permissions(const char *path, const struct stat *old, int descriptor)
{
    static const char acl_name[] = "system.posix_acl_access";
    const bool has_group = fchown(descriptor, old->st_uid, old->st_gid) == 0 ||
                           fchown(descriptor, (uid_t)-1, old->st_gid) == 0;
    char acl[4096];
    const ssize_t acl_size = getxattr(path, acl_name, acl, sizeof acl);
    if (acl_size > 0) {
        fsetxattr(descriptor, acl_name, acl, (size_t)acl_size, 0);
    }
    /* The new group must not get rights that only the old one had. */
    const mode_t lost = has_group ? 0 : S_IRWXG & ~(old->st_mode << 3);
    fchmod(descriptor, old->st_mode & 0777 & ~lost);
}

/* Creates a file beside the one that `path` leads to. It gets the owner and permissions of `old`,
 * unless that is NULL. Returns the descriptor, or -1 with errno. */
static int create_temporary(output *out, const char *path, const struct stat *old)
{
    if ((old && access(path, W_OK) != 0) || !follow_links(path, out->path) ||
        !path_beside(out->path, ".pgoref-XXXXXX", out->temporary)) {
        return -1;
    }
    const int descriptor = mkostemp(out->temporary, O_CLOEXEC);
    if (descriptor < 0) {
        return -1;
    }
    unfinished = out->temporary;
    if (old) {
        copy_permissions(path, old, descriptor);
    } else {
        const mode_t mask = umask(0);
        umask(mask);
        fchmod(descriptor, 0666 & ~mask);
    }
    return descriptor;
}

static bool is_descriptor(const char *path)
{
    return fnmatch("/dev/std*", path, 0) == 0 || fnmatch("/dev/fd/*", path, 0) == 0 ||
           fnmatch("/proc/*/fd/*", path, 0) == 0;
}

int open_output(output *out, const char *path)
{
    if (!path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0) {
        open_standard_output(out);
        out->escapes = out->is_terminal;
        return EXIT_OK;
    }
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    out->temporary[0] = 0;
    /* A device or a pipe must not be replaced by a file, nor must what /dev/stderr leads to. */
    const bool is_stream = exists && (!S_ISREG(old.st_mode) || is_descriptor(path));
    int descriptor;
    if (is_stream) {
        descriptor = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    } else {
        descriptor = create_temporary(out, path, exists ? &old : NULL);
    }
    if (descriptor < 0) {
        return cannot_write(path, errno);
    }
    begin(out, path, descriptor);
    out->escapes = out->is_terminal;
    return EXIT_OK;
}

/* The file is whole either way, so a folder that cannot be synced is no failure. */
static void sync_folder_of(const char *path)
{
    char folder[PATH_MAX];
    if (!path_beside(path, ".", folder)) {
        return;
    }
    const int descriptor = open(folder, O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0) {
        fsync(descriptor);
        close(descriptor);
    }
}

static void close_file(output *out)
{
    if (close(out->descriptor) != 0 && out->error == 0) {
        out->error = errno;
    }
}

/* The content reaches the disk before the name does, so a crash leaves the old file or the new. */
static void close_temporary(output *out, bool is_whole)
{
    if (is_whole && out->error == 0 && !out->skips_sync && fsync(out->descriptor) != 0 &&
        errno != EINVAL) {
        out->error = errno;
    }
    close_file(out);
    if (is_whole && out->error == 0 && rename(out->temporary, out->path) != 0) {
        out->error = errno;
    }
    if (!is_whole || out->error != 0) {
        unlink(out->temporary);
    } else if (!out->skips_sync) {
        sync_folder_of(out->path);
    }
    unfinished = NULL;
}

int close_output(output *out, int code)
{
    const pgoref_status status = pgoref_buffer_flush(&out->buffer);
    pgoref_buffer_free(&out->buffer);
    if (out->temporary[0]) {
        close_temporary(out, code == EXIT_OK && status == PGOREF_OK);
    } else if (out->descriptor != STDOUT_FILENO) {
        close_file(out);
    }
    if (out->error != 0) {
        return cannot_write(out->name, out->error);
    }
    if (code == EXIT_ERROR) {
        return code; /* the error is already printed */
    }
    return worse_code(code, exit_code(status));
}

int write_scratch_file(const char *path, pgoref_bytes content)
{
    remove(path);
    output out = {.descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)};
    if (out.descriptor < 0) {
        return cannot_write(path, errno);
    }
    write_all(&out, content);
    close_file(&out);
    if (out.error != 0) {
        return cannot_write(path, out.error);
    }
    return EXIT_OK;
}

static int write_whole(const char *path, pgoref_bytes content, bool skips_sync)
{
    output out;
    const int code = open_output(&out, path);
    if (code != EXIT_OK) {
        return code;
    }
    out.skips_sync = skips_sync;
    drain(&out, content);
    return close_output(&out, EXIT_OK);
}

int write_file(const char *path, pgoref_bytes content)
{
    return write_whole(path, content, false);
}

int write_file_without_sync(const char *path, pgoref_bytes content)
{
    return write_whole(path, content, true);
}

int sync_folder(const char *path)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    const int error = descriptor >= 0 && syncfs(descriptor) == 0 ? 0 : errno;
    if (descriptor >= 0) {
        close(descriptor);
    }
    return error == 0 ? EXIT_OK : cannot_write(path, error);
}

int write_result(const arguments *args, pgoref_status status, pgoref_buffer *content)
{
    int code = exit_code(first_failure(status, content->status));
    if (code == EXIT_OK) {
        code = write_file(option_value(args, &option_output), buffer_bytes(content));
    }
    pgoref_buffer_free(content);
    return code;
}

int make_folder(const char *path)
{
    char partial[PATH_MAX];
    snprintf(partial, sizeof partial, "%s", path);
    for (char *slash = partial; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = 0;
        mkdir(partial, 0777); /* a failure that matters shows in the last step */
        *slash = '/';
    }
    struct stat info;
    if (mkdir(path, 0777) != 0 &&
        !(errno == EEXIST && stat(path, &info) == 0 && S_ISDIR(info.st_mode))) {
        return tool_error("%s: cannot be made a folder: %s", path, strerror(errno));
    }
    return EXIT_OK;
}
