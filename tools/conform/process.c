/* Each run is a session and a process group, killed when its leader ends. Processes that leave
 * their group become our children when orphaned, and are killed at the end. Memory is watched, not
 * capped: a cap would break sanitizers and virtual machines, and a failed allocation could look
 * like a rejection. */
#include "process.h"

#include <pgoref/support/number.h>

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

const option_spec option_jobs = {"jobs", "N", "runs at once; by default, one for each processor",
                                 'j'};
const option_spec option_timeout = {
    "timeout", "SECONDS",
    "for each run, and as much again for each 4 MiB of the case; 10 by default", 0};
const option_spec option_memory = {"memory", "BYTES",
                                   "resident in each run, with its children; 2G by default", 0};

enum { MAX_JOBS = 256, TICK_MILLISECONDS = 25, KEPT_ERRORS = 64 << 10, READ_STEP = 64 << 10 };

typedef struct {
    run current;
    size_t number;
    pid_t pid;    /* 0 in a free slot */
    int pipes[2]; /* standard output and error; -1 once closed */
    uint64_t started, received, resident;
} slot;

static uint64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000 + (uint64_t)time.tv_nsec / 1000000;
}

/* ---- Other processes, by /proc ---- */

typedef struct {
    pid_t pid, parent, group, session;
    uint64_t resident;
} process;

/* Reads /proc/NAME/stat. Returns false if `name` is not a process. */
static bool read_process(DIR *all, const char *name, process *found)
{
    if (digit_value((uint8_t)name[0]) >= 10) {
        return false;
    }
    char text[1024] = {0};
    snprintf(text, sizeof text, "%s/stat", name);
    const int file = openat(dirfd(all), text, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return false;
    }
    const ssize_t size = read(file, text, sizeof text - 1);
    close(file);
    const char *name_end = size > 0 ? memrchr(text, ')', (size_t)size) : NULL;
    if (!name_end) {
        return false;
    }
    uint64_t fields[25] = {0}; /* numbered as in proc(5) */
    pgoref_bytes rest = bytes_of(name_end);
    for (size_t i = 2; i < COUNT_OF(fields); i++) {
        parse_digits(bytes_take_until(&rest, ' '), 10, &fields[i]);
    }
    parse_digits(bytes_of(name), 10, &fields[1]);
    *found = (process){(pid_t)fields[1], (pid_t)fields[4], (pid_t)fields[5], (pid_t)fields[6],
                       fields[24] * (uint64_t)getpagesize()};
    return true;
}

static bool next_process(DIR *all, process *found)
{
    for (const struct dirent *entry; all && (entry = readdir(all));) {
        if (read_process(all, entry->d_name, found)) {
            return true;
        }
    }
    return false;
}

static void measure_memory(slot *slots, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        slots[i].resident = 0;
    }
    DIR *all = opendir("/proc");
    for (process p; next_process(all, &p);) {
        for (size_t i = 0; i < count; i++) {
            if (slots[i].pid == p.group) {
                slots[i].resident += p.resident;
            }
        }
    }
    if (all) {
        closedir(all);
    }
}

static bool has_children(void)
{
    return waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0;
}

/* We can inherit children from the shell that started us, as with `> >(tee log)`. */
static void list_inherited_children(pgoref_buffer *pids)
{
    if (!has_children()) {
        return;
    }
    DIR *all = opendir("/proc");
    for (process p; next_process(all, &p);) {
        if (p.parent == getpid()) {
            buffer_append(pids, &p.pid, sizeof p.pid);
        }
    }
    if (all) {
        closedir(all);
    }
}

/* Nothing that a run starts can be in our session, or in that of an inherited child. */
static bool is_from_a_run(const launcher *self, process p)
{
    for (size_t i = 0; i < BUFFER_COUNT(&self->inherited, pid_t); i++) {
        if (BUFFER_ITEMS(&self->inherited, pid_t)[i] == p.session) {
            return false;
        }
    }
    return p.parent == getpid() && p.session != getsid(0);
}

static void kill_orphans(const launcher *self)
{
    for (bool found = true; found && has_children();) {
        DIR *all = opendir("/proc");
        found = false;
        for (process p; next_process(all, &p);) {
            if (is_from_a_run(self, p) && kill(p.pid, SIGKILL) == 0) {
                found = waitpid(p.pid, NULL, 0) > 0;
            }
        }
        if (all) {
            closedir(all);
        }
    }
}

/* ---- Opening and closing ---- */

static sigset_t fatal_signals(void)
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction action;
        if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN) {
            sigaddset(&set, numbers[i]);
        }
    }
    return set;
}

int open_launcher(launcher *self, const arguments *args)
{
    const char *timeout = option_value(args, &option_timeout);
    const char *temporary = getenv("TMPDIR");
    double seconds = 10;
    *self = (launcher){.jobs = min_size((size_t)sysconf(_SC_NPROCESSORS_ONLN), MAX_JOBS),
                       .memory_bytes = UINT64_C(2) << 30};
    if (timeout && (parse_double(bytes_of(timeout), &seconds) != NUMBER_OK || seconds < 0.001 ||
                    seconds > 1e6)) {
        return usage_error(args, "--timeout is \"%s\", must be a number of seconds", timeout);
    }
    self->milliseconds = (uint64_t)(seconds * 1000);
    if (!option_number(args, &option_jobs, 1, MAX_JOBS, &self->jobs) ||
        !option_number(args, &option_memory, 1 << 20, UINT64_MAX, &self->memory_bytes)) {
        return EXIT_ERROR;
    }
    list_inherited_children(&self->inherited);
    if (self->inherited.status != PGOREF_OK) {
        pgoref_buffer_free(&self->inherited);
        return exit_code(PGOREF_NO_MEMORY);
    }
    snprintf(self->folder, sizeof self->folder, "%s/pgoref-XXXXXX",
             temporary && *temporary ? temporary : "/tmp");
    if (!mkdtemp(self->folder)) {
        const int error = errno;
        pgoref_buffer_free(&self->inherited);
        return tool_error("%s: cannot be made a folder: %s", self->folder, strerror(error));
    }
    sigset_t held = fatal_signals();
    sigaddset(&held, SIGCHLD);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &held, NULL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    return EXIT_OK;
}

bool is_interrupted(void)
{
    sigset_t waiting;
    sigpending(&waiting);
    return sigismember(&waiting, SIGHUP) || sigismember(&waiting, SIGINT) ||
           sigismember(&waiting, SIGQUIT) || sigismember(&waiting, SIGTERM);
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place)
{
    (void)info, (void)kind, (void)place;
    remove(path);
    return 0;
}

void close_launcher(launcher *self)
{
    const sigset_t held = fatal_signals();
    show_progress("%s", "");
    kill_orphans(self);
    pgoref_buffer_free(&self->inherited);
    nftw(self->folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    sigprocmask(SIG_UNBLOCK, &held, NULL);
}

/* ---- One run ---- */

/* Returns 0 or an errno. */
static int spawn(slot *s, const int write_ends[2])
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
    int error = posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (error == 0) {
        error = posix_spawn_file_actions_adddup2(&files, write_ends[0], STDOUT_FILENO);
    }
    if (error == 0) {
        error = posix_spawn_file_actions_adddup2(&files, write_ends[1], STDERR_FILENO);
    }
    if (error == 0) {
        error = posix_spawnp(&s->pid, s->current.argv[0], &files, &attributes, s->current.argv,
                             environ);
    }
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return error;
}

static int start(slot *s)
{
    int write_ends[2] = {-1, -1};
    int error = 0;
    for (size_t i = 0; i < 2 && error == 0; i++) {
        int ends[2] = {-1, -1};
        if (pipe2(ends, O_CLOEXEC) != 0 || fcntl(ends[0], F_SETFL, O_NONBLOCK) != 0) {
            error = errno;
        }
        s->pipes[i] = ends[0];
        write_ends[i] = ends[1];
    }
    if (error == 0) {
        error = spawn(s, write_ends);
    }
    close(write_ends[0]);
    close(write_ends[1]);
    s->started = now();
    if (error != 0) {
        return tool_error("%s: cannot be run: %s", s->current.argv[0], strerror(error));
    }
    return EXIT_OK;
}

static void release(slot *s)
{
    if (s->pid > 0) {
        kill(-s->pid, SIGKILL);
    }
    close(s->pipes[0]);
    close(s->pipes[1]);
    pgoref_buffer_free(&s->current.output);
    pgoref_buffer_free(&s->current.errors);
    arena_free(&s->current.memory);
    *s = (slot){.pipes = {-1, -1}};
}

/* Reads the output that is waiting in the pipes, up to the run's limit. */
static void read_pipes(slot *s)
{
    uint8_t block[READ_STEP];
    for (size_t i = 0; i < 2; i++) {
        ssize_t size = -1;
        while (s->pipes[i] >= 0 && s->received <= s->current.output_limit &&
               (size = read(s->pipes[i], block, sizeof block)) > 0) {
            if (i == 0) {
                buffer_append(&s->current.output, block, (size_t)size);
            } else if (s->current.errors.size < KEPT_ERRORS) {
                buffer_append(&s->current.errors, block, (size_t)size);
            }
            s->received += (size_t)size;
        }
        if (size == 0) {
            close(s->pipes[i]);
            s->pipes[i] = -1;
        }
    }
}

static bool has_exited(const slot *s)
{
    siginfo_t info = {0};
    /* The child is not reaped yet, so that its PID still names its group. */
    return waitid(P_PID, (id_t)s->pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid != 0;
}

static bool has_written_too_much(const slot *s)
{
    struct stat info;
    const run *r = &s->current;
    if (s->received > r->output_limit) {
        return true;
    }
    return r->output_path && stat(r->output_path, &info) == 0 &&
           (uint64_t)info.st_size > r->output_limit;
}

/* If the run has exited or passed a limit, kills it, records how it ended and returns true. */
static bool end_if_done(const launcher *self, slot *s)
{
    const bool exited = has_exited(s);
    read_pipes(s);
    s->current.milliseconds = self->milliseconds * s->current.timeout_factor;
    const bool is_late = !exited && now() - s->started > s->current.milliseconds;
    const bool is_runaway = has_written_too_much(s);
    if (!exited && !is_late && !is_runaway && s->resident <= self->memory_bytes) {
        return false;
    }
    int status = 0;
    struct rusage used = {0};
    struct rusage own = {0};
    kill(-s->pid, SIGKILL);
    kill(s->pid, SIGKILL);
    wait4(s->pid, &status, 0, &used);
    getrusage(RUSAGE_SELF, &own);
    s->pid = 0;
    /* A child inherits our peak memory use, so only a higher peak is its own. */
    const bool peaked =
        used.ru_maxrss > own.ru_maxrss && (uint64_t)used.ru_maxrss * 1024 > self->memory_bytes;
    s->current.code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
    if (is_runaway) {
        s->current.ending = ENDED_BY_OUTPUT;
    } else if (peaked || s->resident > self->memory_bytes) {
        s->current.ending = ENDED_BY_MEMORY;
    } else if (is_late) {
        s->current.ending = ENDED_BY_TIME;
    } else if (WIFSIGNALED(status)) {
        s->current.ending = ENDED_BY_SIGNAL;
    } else {
        s->current.ending = ENDED_BY_EXIT;
    }
    return true;
}

/* ---- Many runs ---- */

/* Waits until there is output, a child ends, or one tick has passed. */
static void wait_for_event(const slot *slots, size_t count, int child_events)
{
    struct pollfd watched[2 * MAX_JOBS + 1];
    for (size_t i = 0; i < 2 * count; i++) {
        watched[i] = (struct pollfd){slots[i / 2].pipes[i % 2], POLLIN, 0};
    }
    watched[2 * count] = (struct pollfd){child_events, POLLIN, 0};
    poll(watched, 2 * count + 1, TICK_MILLISECONDS);
    struct signalfd_siginfo event;
    while (read(child_events, &event, sizeof event) > 0) {
    }
}

int launch(launcher *self, size_t count, run_step *prepare, run_step *finish, void *context)
{
    slot slots[MAX_JOBS];
    const size_t slot_count = min_size((size_t)self->jobs, count);
    for (size_t i = 0; i < slot_count; i++) {
        slots[i] = (slot){.pipes = {-1, -1}};
    }
    sigset_t child_signal;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    const int child_events = signalfd(-1, &child_signal, SFD_NONBLOCK | SFD_CLOEXEC);
    int code = EXIT_OK;
    uint64_t measured = now();
    for (size_t begun = 0, ended = 0; code == EXIT_OK && ended < count;) {
        for (slot *s = slots; code == EXIT_OK && s < slots + slot_count; s++) {
            if (s->pid != 0 && end_if_done(self, s)) {
                code = exit_code(first_failure(s->current.output.status, s->current.errors.status));
                if (code == EXIT_OK) {
                    code = finish(context, s->number, &s->current);
                }
                release(s);
                ended++;
            }
            if (code == EXIT_OK && s->pid == 0 && begun < count) {
                s->number = begun++;
                code = prepare(context, s->number, &s->current);
                if (code == EXIT_OK) {
                    code = start(s);
                }
            }
        }
        if (code == EXIT_OK && ended < count) {
            wait_for_event(slots, slot_count, child_events);
            if (is_interrupted()) {
                code = EXIT_ERROR;
            }
        }
        if (now() - measured >= TICK_MILLISECONDS) {
            measure_memory(slots, slot_count);
            measured = now();
        }
    }
    for (size_t i = 0; i < slot_count; i++) {
        release(&slots[i]);
    }
    close(child_events);
    return code;
}
