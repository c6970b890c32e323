#include "job.h"

#include "procfs.h"

#include <pgoref/support/number.h>
#include <pgoref/support/text.h>

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { KEPT_ERRORS = 64 << 10, READ_STEP = 64 << 10 };

uint64_t now_in_milliseconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000 + (uint64_t)time.tv_nsec / 1000000;
}

static void close_end(int *descriptor)
{
    if (*descriptor >= 0) {
        close(*descriptor);
    }
    *descriptor = -1;
}

/* ---- Starting ---- */

/* Returns 0 or an errno. */
static int spawn(job *j, const int write_ends[2])
{
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t none;
    sigset_t all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    posix_spawn_file_actions_init(&files);
    int error = 0;
    if (j->input[0] >= 0) {
        error = posix_spawn_file_actions_adddup2(&files, j->input[0], STDIN_FILENO);
    } else {
        error = posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    }
    if (error == 0) {
        error = posix_spawn_file_actions_adddup2(&files, write_ends[0], STDOUT_FILENO);
    }
    if (error == 0) {
        error = posix_spawn_file_actions_adddup2(&files, write_ends[1], STDERR_FILENO);
    }
    if (error == 0) {
        error = posix_spawnp(&j->pid, j->current.argv[0], &files, &attributes, j->current.argv,
                             environ);
    }
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return error;
}

/* Only our own end does not block. Returns 0 or an errno. */
static int open_pipe(int ends[2], size_t our_end)
{
    if (pipe2(ends, O_CLOEXEC) != 0 || fcntl(ends[our_end], F_SETFL, O_NONBLOCK) != 0) {
        return errno;
    }
    return 0;
}

static int start_process(job *j, bool is_persistent)
{
    int write_ends[2] = {-1, -1};
    int error = is_persistent ? open_pipe(j->input, 1) : 0;
    for (size_t i = 0; i < 2 && error == 0; i++) {
        int ends[2] = {-1, -1};
        error = open_pipe(ends, 0);
        j->pipes[i] = ends[0];
        write_ends[i] = ends[1];
    }
    if (error == 0) {
        error = spawn(j, write_ends);
    }
    close_end(&write_ends[0]);
    close_end(&write_ends[1]);
    if (error != 0) {
        return tool_error("%s: cannot be run: %s", j->current.argv[0], strerror(error));
    }
    return EXIT_OK;
}

static int make_request(job *j)
{
    run *r = &j->current;
    pgoref_buffer line = {0};
    put_text(&line, r->output_path);
    for (const char *const *path = r->files; *path; path++) {
        put_char(&line, '\t');
        put_text(&line, *path);
    }
    put_char(&line, '\n');
    j->unsent = arena_keep(&r->memory, &line);
    if (strpbrk(r->output_path, "\t\r\n")) { /* the inputs are in the same folder */
        return tool_error("%s: has a tab or a line break, so --persistent cannot send it; "
                          "change --keep or TMPDIR",
                          r->output_path);
    }
    return exit_code(r->memory.status);
}

/* A request with many inputs may not fit in the pipe at once. */
static void send_request(job *j)
{
    const ssize_t size =
        j->unsent.size > 0 ? write(j->input[1], j->unsent.data, j->unsent.size) : 0;
    if (size > 0) {
        j->unsent = bytes_after(j->unsent, (size_t)size);
    }
}

int begin_run(const launcher *limits, job *j)
{
    int code = limits->is_persistent ? make_request(j) : EXIT_OK;
    if (code == EXIT_OK && j->pid == 0) {
        code = start_process(j, limits->is_persistent);
    }
    if (code == EXIT_OK) {
        send_request(j);
        j->is_busy = true;
        j->started = now_in_milliseconds();
    }
    return code;
}

void begin_last_run(job *j)
{
    close_end(&j->input[0]);
    close_end(&j->input[1]);
    j->current = (run){.output_limit = 16 << 20, .timeout_factor = 1};
    j->is_busy = true;
    j->started = now_in_milliseconds();
}

/* ---- Ending ---- */

void free_run(job *j)
{
    pgoref_buffer_free(&j->current.output);
    pgoref_buffer_free(&j->current.errors);
    arena_free(&j->current.memory);
    j->current = (run){0};
    j->unsent = (pgoref_bytes){0};
    j->received = 0;
    j->is_busy = false;
}

static void forget_process(job *j)
{
    for (size_t i = 0; i < 2; i++) {
        close_end(&j->pipes[i]);
        close_end(&j->input[i]);
    }
    j->pid = 0;
    j->resident = 0;
}

void kill_job(job *j)
{
    if (j->pid > 0) {
        kill(-j->pid, SIGKILL);
    }
    forget_process(j);
    free_run(j);
}

/* Drops the middle of a long text. The start may name a rule, and the end says why it crashed. */
static void keep_errors(pgoref_buffer *errors, pgoref_bytes more)
{
    put_bytes(errors, more);
    if (errors->size <= (size_t)3 * KEPT_ERRORS || errors->status != PGOREF_OK) {
        return;
    }
    errors->data[KEPT_ERRORS] = '\n';
    memmove(errors->data + KEPT_ERRORS + 1, errors->data + errors->size - KEPT_ERRORS, KEPT_ERRORS);
    buffer_truncate(errors, (size_t)2 * KEPT_ERRORS + 1);
}

/* Reads the output that is waiting in the pipes, up to the run's limit. Standard error is read
 * last, so that all that was written before a reply comes with it. */
static void read_pipes(job *j)
{
    uint8_t block[READ_STEP];
    for (size_t i = 0; i < 2; i++) {
        ssize_t size = -1;
        bool is_due = i == 1; /* a flood of output must not hide what the command said before it */
        while (j->pipes[i] >= 0 && (is_due || j->received <= j->current.output_limit) &&
               (size = read(j->pipes[i], block, sizeof block)) > 0) {
            is_due = false;
            if (i == 0) {
                buffer_append(&j->current.output, block, (size_t)size);
            } else {
                keep_errors(&j->current.errors, (pgoref_bytes){block, (size_t)size});
            }
            j->received += (size_t)size;
        }
        if (size == 0) {
            close_end(&j->pipes[i]);
        }
    }
}

static bool has_exited(const job *j)
{
    siginfo_t info = {0};
    /* The child is not reaped yet, so that its PID still names its group. */
    return waitid(P_PID, (id_t)j->pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid != 0;
}

static bool has_written_too_much(const job *j)
{
    struct stat info;
    const run *r = &j->current;
    if (j->received > r->output_limit) {
        return true;
    }
    return r->output_path && stat(r->output_path, &info) == 0 &&
           (uint64_t)info.st_size > r->output_limit;
}

static bool is_request_unread(const job *j)
{
    int waiting = 0;
    /* A reader may leave the newline for later. */
    return j->input[0] >= 0 && ioctl(j->input[0], FIONREAD, &waiting) == 0 &&
           (size_t)waiting + j->unsent.size > 1;
}

/* Returns false if no whole line has come yet. Otherwise sets the run's ending and reply. */
static bool take_reply(job *j)
{
    run *r = &j->current;
    const pgoref_bytes all = buffer_bytes(&r->output);
    pgoref_bytes lines = bytes_through_last(all, '\n');
    pgoref_bytes line;
    if (j->input[0] < 0 || !next_list_item(&lines, &line)) {
        return false;
    }
    pgoref_bytes rest = bytes_after(all, (size_t)(line.data - all.data) + line.size);
    pgoref_bytes extra;
    const bool is_alone = !next_list_item(&rest, &extra);
    pgoref_bytes word = bytes_take_until(&line, ' ');
    const bool is_negative = bytes_start_with(word, bytes_of("-"));
    uint64_t status = 0;
    const bool has_status =
        parse_digits(bytes_after(word, is_negative), 10, &status) == NUMBER_OK && status <= INT_MAX;
    if (has_status && is_alone && !is_request_unread(j)) {
        r->ending = ENDED_BY_REPLY;
        r->code = is_negative ? -(int)status : (int)status;
        r->reply = arena_copy(&r->memory, line);
    } else {
        r->ending = ENDED_BY_BAD_REPLY;
        r->reply = arena_copy(&r->memory, (pgoref_bytes){all.data, min_size(all.size, 200)});
    }
    return true;
}

/* Kills the process, and records its status. Returns its peak memory use, or 0 if not known. */
static uint64_t reap(job *j)
{
    int status = 0;
    struct rusage used = {0};
    struct rusage own = {0};
    j->current.is_unread = is_request_unread(j);
    kill(-j->pid, SIGKILL);
    kill(j->pid, SIGKILL);
    wait4(j->pid, &status, 0, &used);
    getrusage(RUSAGE_SELF, &own);
    forget_process(j);
    j->current.ending = WIFSIGNALED(status) ? ENDED_BY_SIGNAL : ENDED_BY_EXIT;
    j->current.code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
    /* A child inherits our peak memory use, so only a higher peak is its own. */
    return used.ru_maxrss > own.ru_maxrss ? (uint64_t)used.ru_maxrss * 1024 : 0;
}

bool end_run_if_done(const launcher *limits, job *j)
{
    run *r = &j->current;
    const bool exited = has_exited(j);
    send_request(j);
    read_pipes(j);
    const bool has_reply = take_reply(j);
    const bool is_bad_reply = has_reply && r->ending == ENDED_BY_BAD_REPLY;
    r->milliseconds = limits->milliseconds * r->timeout_factor;
    const bool is_late =
        !exited && !has_reply && now_in_milliseconds() - j->started > r->milliseconds;
    const bool is_runaway = has_written_too_much(j);
    const bool is_too_large = j->resident > limits->memory_bytes ||
                              (has_reply && peak_memory(j->pid) > limits->memory_bytes);
    const bool must_be_killed = is_late || is_runaway || is_too_large || is_bad_reply;
    if (!must_be_killed && (has_reply || !exited)) {
        return has_reply;
    }
    const uint64_t peak = reap(j);
    if (is_runaway) {
        r->ending = ENDED_BY_OUTPUT;
    } else if (is_too_large || peak > limits->memory_bytes) {
        r->ending = ENDED_BY_MEMORY;
    } else if (is_late) {
        r->ending = ENDED_BY_TIME;
    } else if (is_bad_reply) {
        r->ending = ENDED_BY_BAD_REPLY;
        r->code = 0;
    }
    return true;
}
