/* Open files, and the standard streams, which are kept in memory. */
#include "sandbox.h"

#include <fcntl.h>
#include <pgoref/support/number.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Reads and writes on the standard streams are short, as on a pipe. */
enum { PIPE_SIZE = 64 << 10 };

typedef struct {
    FILE *stream;
    char *text;
    size_t size;
} capture;

static console *current;
static capture output, errors;
static int open_count;

FILE *sandboxed_stderr;

/* ---- The console ---- */

static void start_capture(capture *c)
{
    c->stream = open_memstream(&c->text, &c->size);
    REQUIRE(c->stream);
}

static pgoref_bytes end_capture(capture *c, arena *memory)
{
    REQUIRE(fclose(c->stream) == 0);
    const pgoref_bytes text = arena_copy(memory, (pgoref_bytes){(uint8_t *)c->text, c->size});
    free(c->text);
    return text;
}

void open_console(console *streams)
{
    current = streams;
    start_capture(&output);
    start_capture(&errors);
    sandboxed_stderr = errors.stream;
}

void close_console(arena *memory)
{
    current->output = end_capture(&output, memory);
    current->errors = end_capture(&errors, memory);
    REQUIRE(open_count == 0);
}

REPLACES(isatty);
int sandboxed_isatty(int descriptor)
{
    return descriptor <= STDERR_FILENO && current->is_terminal;
}

REPLACES(getenv);
char *sandboxed_getenv(const char *name)
{
    static char yes[] = "1";
    return strcmp(name, "NO_COLOR") == 0 && !current->has_colour ? yes : NULL;
}

/* ---- Descriptors ---- */

int hand_out(int descriptor)
{
    open_count += descriptor >= 0;
    return descriptor;
}

REPLACES(pipe2);
int sandboxed_pipe2(int ends[2], int flags)
{
    REQUIRE(pipe2(ends, flags) == 0);
    open_count += 2;
    return 0;
}

REPLACES(close);
int sandboxed_close(int descriptor)
{
    REQUIRE(descriptor > STDERR_FILENO && close(descriptor) == 0);
    open_count--;
    return 0;
}

REPLACES(read);
ssize_t sandboxed_read(int descriptor, void *data, size_t size)
{
    if (descriptor != STDIN_FILENO) {
        return read(descriptor, data, size);
    }
    size = min_size(min_size(size, current->input.size), PIPE_SIZE);
    if (size > 0) {
        memcpy(data, current->input.data, size);
    }
    current->input = bytes_after(current->input, size);
    return (ssize_t)size;
}

REPLACES(write);
ssize_t sandboxed_write(int descriptor, const void *data, size_t size)
{
    const bool is_request =
        descriptor != STDOUT_FILENO && (fcntl(descriptor, F_GETFL) & O_NONBLOCK);
    if (!is_request && write_must_fail()) {
        return -1;
    }
    if (descriptor != STDOUT_FILENO) {
        return write(descriptor, data, size);
    }
    return (ssize_t)fwrite(data, 1, min_size(size, PIPE_SIZE), output.stream);
}

REPLACES(fstat);
int sandboxed_fstat(int descriptor, struct stat *info)
{
    if (descriptor < 0 || descriptor > STDERR_FILENO) {
        return vouch_for_stat(fstat(descriptor, info), info);
    }
    *info = (struct stat){.st_mode = S_IFIFO, .st_ino = (ino_t)descriptor + 1};
    return 0;
}

REPLACES(fsync);
int sandboxed_fsync(int descriptor)
{
    (void)descriptor;
    return write_must_fail() ? -1 : 0;
}

REPLACES(syncfs);
int sandboxed_syncfs(int descriptor)
{
    return sandboxed_fsync(descriptor);
}
