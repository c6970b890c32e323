/* Each job is a session and a process group, killed when its leader ends. Processes that leave
 * their group become our children when orphaned, and are killed at the end. Memory is watched, not
 * capped: a cap would break sanitizers and virtual machines, and a failed allocation could look
 * like a rejection. */
#include "job.h"
#include "procfs.h"

#include <pgoref/support/number.h>
#include <pgoref/support/text.h>

#include <errno.h>
#include <ftw.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

const option_spec option_jobs = {
    "jobs", "N", "runs at once; by default, one for each processor that pgoref may use", 'j'};
const option_spec option_timeout = {
    "timeout", "SECONDS",
    "for each run, and as much again for each 4 MiB of the case; 10 by default", 0};
const option_spec option_memory = {"memory", "BYTES",
                                   "resident in each run, with its children; 2G by default", 0};

const option_spec option_persistent = {
    "persistent", NULL,
    "start COMMAND once for each job, and send it a line of paths for each case", 0};

enum { MAX_JOBS = 256, TICK_MILLISECONDS = 25, HINT_MILLISECONDS = 3000 };

/* ---- Opening ---- */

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

bool option_milliseconds(const arguments *args, const option_spec *spec, uint64_t *milliseconds)
{
    const char *text = option_value(args, spec);
    double seconds = 0;
    if (!text) {
        return true;
    }
    if (parse_double(bytes_of(text), &seconds) != NUMBER_OK || seconds < 0.001 || seconds > 1e6) {
        usage_error(args, "--%s is \"%s\", must be a number of seconds", spec->name, text);
        return false;
    }
    *milliseconds = (uint64_t)(seconds * 1000);
    return true;
}

/* `taskset` or a container may allow only some of the machine's processors. */
static size_t usable_processors(void)
{
    cpu_set_t allowed[8]; /* one holds 1,024, and Linux may have 8,192 */
    if (sched_getaffinity(0, sizeof allowed, allowed) != 0) {
        return 1;
    }
    return (size_t)CPU_COUNT_S(sizeof allowed, allowed);
}

int open_launcher(launcher *self, const arguments *args)
{
    const char *temporary = getenv("TMPDIR");
    *self = (launcher){.job_count = min_size(usable_processors(), MAX_JOBS),
                       .milliseconds = 10000,
                       .is_persistent = option_value(args, &option_persistent),
                       .memory_bytes = UINT64_C(2) << 30};
    if (!option_milliseconds(args, &option_timeout, &self->milliseconds) ||
        !option_number(args, &option_jobs, 1, MAX_JOBS, &self->job_count) ||
        !option_number(args, &option_memory, 1 << 20, UINT64_MAX, &self->memory_bytes)) {
        return EXIT_ERROR;
    }
    self->jobs = ARENA_NEW(args->memory, job, (size_t)self->job_count);
    if (!self->jobs) {
        return exit_code(PGOREF_NO_MEMORY);
    }
    for (size_t i = 0; i < self->job_count; i++) {
        self->jobs[i] = IDLE_JOB;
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
    sigset_t child_signal;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    self->child_events = signalfd(-1, &child_signal, SFD_NONBLOCK | SFD_CLOEXEC);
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

/* ---- Running ---- */

/* Waits until a busy job has output, a child ends, or one tick has passed. */
static void wait_for_event(const launcher *self)
{
    struct pollfd watched[3 * MAX_JOBS + 1];
    size_t count = 0;
    watched[count++] = (struct pollfd){self->child_events, POLLIN, 0};
    for (const job *j = self->jobs; j < self->jobs + self->job_count; j++) {
        if (j->is_busy) {
            watched[count++] = (struct pollfd){j->pipes[0], POLLIN, 0};
            watched[count++] = (struct pollfd){j->pipes[1], POLLIN, 0};
        }
        if (j->unsent.size > 0) {
            watched[count++] = (struct pollfd){j->input[1], POLLOUT, 0};
        }
    }
    poll(watched, count, TICK_MILLISECONDS);
    struct signalfd_siginfo event;
    while (watched[0].revents && read(self->child_events, &event, sizeof event) > 0) {
    }
}

/* What the commands leave behind becomes our children. A long run must not collect them all. */
static void reap_orphans(const launcher *self)
{
    for (;;) {
        siginfo_t ended = {0};
        if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid == 0) {
            return;
        }
        for (size_t i = 0; i < self->job_count; i++) {
            if (self->jobs[i].pid == ended.si_pid) {
                return;
            }
        }
        waitpid(ended.si_pid, NULL, 0);
    }
}

static void measure_memory(launcher *self)
{
    const uint64_t now = now_in_milliseconds();
    if (now - self->measured < TICK_MILLISECONDS) {
        return;
    }
    pid_t groups[MAX_JOBS];
    uint64_t resident[MAX_JOBS];
    for (size_t i = 0; i < self->job_count; i++) {
        groups[i] = self->jobs[i].pid;
    }
    measure_groups(groups, resident, (size_t)self->job_count);
    for (size_t i = 0; i < self->job_count; i++) {
        self->jobs[i].resident = resident[i];
    }
    self->measured = now;
}

/* The usual mistake is buffered output, and the user need not wait for the timeout to learn it. */
static void hint_if_silent(launcher *self)
{
    const job *first = self->jobs;
    if (self->is_persistent && !self->has_replied && !self->has_hinted && first->is_busy &&
        now_in_milliseconds() - first->started > HINT_MILLISECONDS) {
        tool_error("%s has not replied yet; it must flush its standard output after each line",
                   first->current.argv[0]);
        self->has_hinted = true;
    }
}

static int finish_run(launcher *self, job *j, run_steps steps)
{
    const run *r = &j->current;
    self->has_replied |= r->ending == ENDED_BY_REPLY;
    int code = exit_code(
        first_failure(r->memory.status, first_failure(r->output.status, r->errors.status)));
    if (code == EXIT_OK) {
        code = steps.finish(steps.context, j->number, &j->current);
    }
    free_run(j);
    return code;
}

static int start_run(launcher *self, job *j, size_t number, run_steps steps)
{
    j->number = number;
    const int code = steps.prepare(steps.context, number, &j->current);
    return code == EXIT_OK ? begin_run(self, j) : code;
}

int launch(launcher *self, size_t first, size_t end, run_steps steps)
{
    job *const jobs_end = self->jobs + self->job_count;
    int code = EXIT_OK;
    size_t busy = 0;
    do {
        for (job *j = self->jobs; code == EXIT_OK && j < jobs_end; j++) {
            if (j->is_busy && end_run_if_done(self, j)) {
                code = finish_run(self, j, steps);
                busy--;
            }
            if (code == EXIT_OK && !j->is_busy && first < end && !self->is_stopping) {
                code = start_run(self, j, first++, steps);
                busy++;
            }
        }
        if (code == EXIT_OK && busy > 0) {
            reap_orphans(self);
            wait_for_event(self);
            measure_memory(self);
            hint_if_silent(self);
        }
        if (is_interrupted()) {
            code = EXIT_ERROR;
        }
    } while (code == EXIT_OK && busy > 0);
    for (job *j = self->jobs; code != EXIT_OK && j < jobs_end; j++) {
        kill_job(j);
    }
    return code;
}

/* ---- Closing ---- */

/* A crash after the last reply, or a sanitizer's report at the exit, must not go unnoticed. */
static int judge_last_run(const run *last)
{
    pgoref_bytes rest = buffer_bytes(&last->output);
    pgoref_bytes line;
    const char *when = "at the end of its input, the command";
    if (next_list_item(&rest, &line)) {
        tool_error("%s printed one line too many: \"%.*s\"", when, QUOTED(line));
    } else if (last->ending == ENDED_BY_EXIT && last->code == 0) {
        return EXIT_OK;
    } else if (last->ending == ENDED_BY_EXIT) {
        tool_error("%s exited with %d, expected 0", when, last->code);
    } else if (last->ending == ENDED_BY_SIGNAL) {
        tool_error("%s was ended by signal %d (%s)", when, last->code, strsignal(last->code));
    } else {
        tool_error("%s did not exit, so it was killed", when);
    }
    print_errors_of(last);
    return EXIT_FINDING;
}

static int end_persistent_processes(launcher *self)
{
    int code = EXIT_OK;
    for (job *j = self->jobs; j < self->jobs + self->job_count; j++) {
        if (j->pid != 0) {
            begin_last_run(j);
        }
    }
    for (bool is_waiting = true; is_waiting && !is_interrupted();) {
        is_waiting = false;
        for (job *j = self->jobs; j < self->jobs + self->job_count; j++) {
            if (j->is_busy && end_run_if_done(self, j)) {
                code = code == EXIT_OK ? judge_last_run(&j->current) : code;
                free_run(j);
            }
            is_waiting |= j->is_busy;
        }
        if (is_waiting) {
            wait_for_event(self);
        }
    }
    return code;
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place)
{
    (void)info, (void)kind, (void)place;
    remove(path);
    return 0;
}

int close_launcher(launcher *self, int code)
{
    const sigset_t held = fatal_signals();
    show_progress("%s", "");
    if (code != EXIT_ERROR) {
        code = worse_code(code, end_persistent_processes(self));
    }
    for (size_t i = 0; i < self->job_count; i++) {
        kill_job(&self->jobs[i]);
    }
    kill_orphans(&self->inherited);
    close(self->child_events);
    pgoref_buffer_free(&self->inherited);
    nftw(self->folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    sigprocmask(SIG_UNBLOCK, &held, NULL);
    return code;
}
