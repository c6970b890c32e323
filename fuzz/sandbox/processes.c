/* Starting, watching and killing processes. None is real: each is the stand-in at the other end of
 * the runner's pipes. They act, and time passes, only while the runner waits in poll(). */
#include "stand_in.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { FIRST_PID = 100, MOST_PROCESSES = 1024, MOST_RUNNING = 8, TICK_MILLISECONDS = 25 };

typedef struct {
    stand_in_process acts;
    char *const *argv; /* until it has replied */
    int streams[3];    /* its ends of the runner's pipes, or -1 */
    bool is_running, is_reaped;
    bool has_stopped_reading;
} process;

static struct {
    process all[MOST_PROCESSES];
    size_t count, running;
    size_t most_runs;
    int next_streams[3]; /* of the process that is being started; 0 for none */
    uint64_t milliseconds, idle_milliseconds;
} table;

void open_processes(size_t most_runs)
{
    table.count = 0;
    table.most_runs = most_runs;
    table.milliseconds = 0;
    table.idle_milliseconds = TICK_MILLISECONDS;
}

void close_processes(void)
{
    REQUIRE(table.running == 0);
}

bool was_interrupted(void)
{
    return stand_in.runs >= table.most_runs;
}

static process *process_of(pid_t pid)
{
    const size_t i = (size_t)pid - FIRST_PID;
    return i < table.count && !table.all[i].is_reaped ? &table.all[i] : NULL;
}

/* ---- Starting and ending ---- */

REPLACES(posix_spawn_file_actions_adddup2);
int sandboxed_posix_spawn_file_actions_adddup2(posix_spawn_file_actions_t *actions, int descriptor,
                                               int stream)
{
    (void)actions;
    table.next_streams[stream] = descriptor;
    return 0;
}

/* The program's name is never looked at. */
REPLACES(posix_spawnp);
int sandboxed_posix_spawnp(pid_t *pid, const char *program,
                           const posix_spawn_file_actions_t *actions,
                           const posix_spawnattr_t *attributes, char *const argv[],
                           char *const environment[])
{
    (void)program, (void)actions, (void)attributes, (void)environment;
    int given[3];
    memcpy(given, table.next_streams, sizeof given);
    memset(table.next_streams, 0, sizeof given);
    if (table.count == MOST_PROCESSES || table.running == MOST_RUNNING) {
        return EAGAIN;
    }
    *pid = FIRST_PID + (pid_t)table.count;
    process *p = &table.all[table.count++];
    *p = (process){.acts = {.pid = *pid, .is_persistent = given[STDIN_FILENO] != 0},
                   .argv = argv,
                   .is_running = true};
    for (size_t i = 0; i < COUNT_OF(given); i++) {
        p->streams[i] = given[i] != 0 ? dup(given[i]) : -1;
        fcntl(p->streams[i], F_SETFL, O_NONBLOCK);
    }
    table.running++;
    return 0;
}

static void stop(process *p)
{
    for (size_t i = 0; i < COUNT_OF(p->streams); i++) {
        if (p->streams[i] >= 0) {
            close(p->streams[i]);
        }
    }
    pgoref_buffer_free(&p->acts.unsent[0]);
    pgoref_buffer_free(&p->acts.unsent[1]);
    p->is_running = false;
    table.running--;
    table.idle_milliseconds = TICK_MILLISECONDS;
}

REPLACES(kill);
int sandboxed_kill(pid_t pid, int number)
{
    REQUIRE(pid != 0 && pid != -1); /* a whole group of others, or every process */
    process *p = process_of(pid < 0 ? -pid : pid);
    if (!p) {
        errno = ESRCH;
        return -1;
    }
    if (p->is_running) {
        p->acts.status = W_EXITCODE(0, number);
        stop(p);
    }
    return 0;
}

REPLACES(waitid);
int sandboxed_waitid(idtype_t kind, id_t id, siginfo_t *info, int options)
{
    (void)options;
    int result = -1;
    for (const process *p = table.all; p < table.all + table.count; p++) {
        if (!p->is_reaped && (kind == P_ALL || p->acts.pid == (pid_t)id)) {
            result = 0;
            if (!p->is_running) {
                info->si_pid = p->acts.pid;
            }
        }
    }
    return result;
}

REPLACES(wait4);
pid_t sandboxed_wait4(pid_t pid, int *status, int options, struct rusage *used)
{
    (void)options, (void)used;
    process *p = process_of(pid);
    REQUIRE(p && !p->is_running); /* or the wait would never end */
    p->is_reaped = true;
    if (status) {
        *status = p->acts.status;
    }
    return pid;
}

REPLACES(waitpid);
pid_t sandboxed_waitpid(pid_t pid, int *status, int options)
{
    return sandboxed_wait4(pid, status, options, NULL);
}

/* ---- Acting ---- */

static void serve_request(process *p)
{
    static char line[64 << 10];
    static char *paths[sizeof line / 2 + 1];
    int waiting = 0;
    ioctl(p->streams[STDIN_FILENO], FIONREAD, &waiting);
    if (waiting > 0 && stand_in_is_deaf()) {
        p->has_stopped_reading = true;
        stand_in_reply(&p->acts, (char *[]){NULL});
        return;
    }
    const ssize_t size = read(p->streams[STDIN_FILENO], line, sizeof line - 1);
    if (size == 0) {
        p->has_stopped_reading = true;
        stand_in_reach_end_of_input(&p->acts);
    } else if (size > 0) {
        line[size] = 0;
        char *rest = NULL;
        paths[0] = strtok_r(line, "\t\n", &rest);
        for (size_t i = 0; paths[i]; i++) {
            paths[i + 1] = strtok_r(NULL, "\t\n", &rest);
        }
        stand_in_reply(&p->acts, paths);
    }
}

/* Returns true if it sent anything. */
static bool send_what_fits(pgoref_buffer *unsent, int descriptor)
{
    const ssize_t size = unsent->size > 0 ? write(descriptor, unsent->data, unsent->size) : 0;
    if (size > 0) {
        memmove(unsent->data, unsent->data + size, unsent->size - (size_t)size);
        buffer_truncate(unsent, unsent->size - (size_t)size);
    }
    return size > 0;
}

/* Returns true if the runner has something new to see. */
static bool act(process *p)
{
    if (!p->acts.is_persistent && p->argv) {
        stand_in_reply(&p->acts, p->argv + 1);
        p->argv = NULL;
    } else if (p->acts.is_persistent && !p->has_stopped_reading && !p->acts.is_ending) {
        serve_request(p);
    }
    const bool has_printed = send_what_fits(&p->acts.unsent[0], p->streams[STDOUT_FILENO]);
    const bool has_complained = send_what_fits(&p->acts.unsent[1], p->streams[STDERR_FILENO]);
    if (p->acts.is_ending && p->acts.unsent[0].size + p->acts.unsent[1].size == 0) {
        stop(p);
    }
    return has_printed || has_complained || !p->is_running;
}

/* While nothing happens, each wait is twice as long, so that any timeout soon passes. */
REPLACES(poll);
int sandboxed_poll(struct pollfd *watched, nfds_t count, int milliseconds)
{
    (void)watched, (void)count, (void)milliseconds;
    meter.is_on = false;
    table.idle_milliseconds *= 2;
    for (process *p = table.all; p < table.all + table.count; p++) {
        if (p->is_running && act(p)) {
            table.idle_milliseconds = TICK_MILLISECONDS;
        }
    }
    table.milliseconds += table.idle_milliseconds;
    REQUIRE(table.idle_milliseconds < UINT64_C(1) << 40); /* it would wait forever */
    meter.is_on = true;
    return 0;
}

REPLACES(clock_gettime);
int sandboxed_clock_gettime(clockid_t clock, struct timespec *time)
{
    (void)clock;
    *time = (struct timespec){(time_t)(table.milliseconds / 1000),
                              (long)(table.milliseconds % 1000) * 1000000};
    return 0;
}

/* ---- Signals ---- */

REPLACES(sigpending);
int sandboxed_sigpending(sigset_t *waiting)
{
    sigemptyset(waiting);
    return was_interrupted() ? sigaddset(waiting, SIGINT) : 0;
}

/* poll() never reports an event, so any descriptor will do. */
REPLACES(signalfd);
int sandboxed_signalfd(int descriptor, const sigset_t *signals, int flags)
{
    (void)descriptor, (void)signals, (void)flags;
    return hand_out(dup(STDERR_FILENO));
}
