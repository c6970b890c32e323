/* The command's own process, which is also the engine's. Its settings stay as they are. */
#include "sandbox.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

const char *sandboxed_program_invocation_name = "pgoref";

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

#define ALWAYS(result, type, name, parameters)                                                     \
    REPLACES(name);                                                                                \
    type sandboxed_##name parameters                                                               \
    {                                                                                              \
        return result;                                                                             \
    }

ALWAYS(SIG_DFL, sighandler_t, signal, (int number, sighandler_t handler))
ALWAYS(0, int, sigprocmask, (int how, const sigset_t *set, sigset_t *old))
ALWAYS(0, int, raise, (int number))
ALWAYS(0, int, prctl, (int option, ...))
ALWAYS(0, int, setrlimit, (__rlimit_resource_t resource, const struct rlimit *limit))
ALWAYS(0, int, getrusage, (__rusage_who_t who, struct rusage *used))
ALWAYS(022, mode_t, umask, (mode_t mask))
ALWAYS(1, pid_t, getpid, (void))
ALWAYS(1, pid_t, getsid, (pid_t pid))
ALWAYS(pid, pid_t, getpgid, (pid_t pid))

/* Two processors, so that an input does the same on every machine. */
REPLACES(sched_getaffinity);
int sandboxed_sched_getaffinity(pid_t pid, size_t size, cpu_set_t *allowed)
{
    CPU_ZERO_S(size, allowed);
    CPU_SET_S(0, size, allowed);
    CPU_SET_S(1, size, allowed);
    return 0;
}

REPLACES(sigaction);
int sandboxed_sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    *old = (struct sigaction){.sa_handler = SIG_DFL};
    return 0;
}

/* NOLINTEND(misc-unused-parameters) */
