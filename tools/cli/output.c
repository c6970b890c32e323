#include "files.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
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

static bool drain(void *context, pgoref_bytes bytes)
{
    output *out = context;
    while (bytes.size > 0 && out->error == 0) {
        const ssize_t written = write(out->descriptor, bytes.data, bytes.size);
        out->error = written < 0 && errno != EINTR ? errno : 0;
        bytes = bytes_after(bytes, written > 0 ? (size_t)written : 0);
    }
    return out->error == 0;
}

static void begin(output *out, const char *name, int descriptor)
{
    const char *no_colour = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    out->buffer = (pgoref_buffer){.drain = drain, .context = out};
    out->name = name;
    out->descriptor = descriptor;
    out->error = 0;
    out->is_terminal = isatty(descriptor);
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
    complain("%s: cannot be written: %s", name, is_full ? "the disk is full" : strerror(error));
    return EXIT_TROUBLE;
}

/* Beside the file that `path` leads to, with that file's permissions if it is there. */
static int create_temporary(output *out, const char *path, const struct stat *old)
{
    if (old ? access(path, W_OK) != 0 || !realpath(path, out->path)
            : snprintf(out->path, PATH_MAX, "%s", path) >= PATH_MAX) {
        errno = old ? errno : ENAMETOOLONG;
        return -1;
    }
    const char *slash = strrchr(out->path, '/');
    snprintf(out->temporary, PATH_MAX, "%.*s.pgoref-XXXXXX",
             slash ? (int)(slash + 1 - out->path) : 0, out->path);
    const int descriptor = mkostemp(out->temporary, O_CLOEXEC);
    if (descriptor >= 0) {
        unfinished = out->temporary;
        const mode_t mask = umask(0);
        umask(mask);
        fchmod(descriptor, old ? old->st_mode & 0777 : 0666 & ~mask);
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
        return EXIT_FINE;
    }
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    out->temporary[0] = 0;
    /* A device or a pipe must not be replaced by a file, nor must what /dev/stderr leads to. */
    const bool is_stream = exists && (!S_ISREG(old.st_mode) || is_descriptor(path));
    const int descriptor = is_stream ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC)
                                     : create_temporary(out, path, exists ? &old : NULL);
    if (descriptor < 0) {
        return cannot_write(path, errno);
    }
    begin(out, path, descriptor);
    return EXIT_FINE;
}

int close_output(output *out, int code)
{
    const pgoref_status status = pgoref_buffer_flush(&out->buffer);
    pgoref_buffer_free(&out->buffer);
    if (out->descriptor != STDOUT_FILENO && close(out->descriptor) != 0 && out->error == 0) {
        out->error = errno;
    }
    if (out->temporary[0]) {
        const bool is_whole = code == EXIT_FINE && status == PGOREF_OK && out->error == 0;
        if (is_whole && rename(out->temporary, out->path) != 0) {
            out->error = errno;
        }
        if (!is_whole || out->error != 0) {
            unlink(out->temporary);
        }
        unfinished = NULL;
    }
    if (out->error != 0) {
        return cannot_write(out->name, out->error);
    }
    return code == EXIT_TROUBLE ? code : worse(code, exit_code(status));
}

int write_file(const char *path, pgoref_bytes content)
{
    output out;
    const int code = open_output(&out, path);
    if (code != EXIT_FINE) {
        return code;
    }
    drain(&out, content);
    return close_output(&out, EXIT_FINE);
}

int write_json_file(const char *path, const json_type *type, const void *value)
{
    output out;
    if (open_output(&out, path) != EXIT_FINE) {
        return EXIT_TROUBLE;
    }
    json_write_document(&out.buffer, type, value);
    return close_output(&out, EXIT_FINE);
}

int deliver(const arguments *args, pgoref_status status, pgoref_buffer *made)
{
    int code = exit_code(first_failure(status, made->status));
    code = code != EXIT_FINE ? code
                             : write_file(option_value(args, &option_output), buffer_bytes(made));
    pgoref_buffer_free(made);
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
    struct stat facts;
    if (mkdir(path, 0777) != 0 &&
        !(errno == EEXIST && stat(path, &facts) == 0 && S_ISDIR(facts.st_mode))) {
        return complain("%s: cannot be made a folder: %s", path, strerror(errno));
    }
    return EXIT_FINE;
}
