/* The benchmark's stopwatch. Each time is the best of several runs, in seconds.
 *
 *   timer calls FILE DIALECT    a line for each library call: name, time
 *   timer run COMMAND...        one line: wall time, processor time, peak KiB, exit code
 *   timer limit FILE DIALECT    only reads and checksums, as the floor for a command
 *
 * Commands are started from here because a child's peak memory starts at its parent's. */
#include "calls.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { LEAST_RUNS = 3 };
static const double least_seconds = 0.05;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double lesser(double a, double b)
{
    return a < b ? a : b;
}

static int time_command(char **argv)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    double wall = 1e9;
    double processor = 1e9;
    struct rusage used = {0};
    int status = 0;
    const double begun = now();
    for (int runs = 0; runs < LEAST_RUNS || now() - begun < least_seconds; runs++) {
        pid_t child = 0;
        const double start = now();
        if (posix_spawnp(&child, argv[0], &files, NULL, argv, environ) != 0 ||
            wait4(child, &status, 0, &used) < 0) {
            return 2;
        }
        wall = lesser(wall, now() - start);
        processor =
            lesser(processor, (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
                                  (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6);
    }
    printf("%.9f %.9f %ld %d\n", wall, processor, used.ru_maxrss,
           WIFEXITED(status) ? WEXITSTATUS(status) : 128);
    return 0;
}

static int time_calls(workload *work)
{
    pgoref_status status = prepare_workload(work);
    for (const call *c = calls; c->name && status == PGOREF_OK; c++) {
        if (c->format && strcmp(c->format, pgoref_format_name(work->input.format)) != 0) {
            continue;
        }
        double best = 1e9;
        const double begun = now();
        for (int runs = 0; runs < LEAST_RUNS || now() - begun < least_seconds; runs++) {
            const double start = now();
            status = first_failure(status, c->run(work));
            best = lesser(best, now() - start);
        }
        printf("%s %.9f\n", c->name, best);
    }
    return status == PGOREF_OK ? 0 : 2;
}

static bool read_input(const char *path, workload *work)
{
    struct stat info;
    const int file = open(path, O_RDONLY);
    if (file < 0 || fstat(file, &info) != 0) {
        return false;
    }
    uint8_t *data = arena_allocate(&work->memory, (size_t)info.st_size, 1);
    if (!data || read(file, data, (size_t)info.st_size) != info.st_size) {
        return false;
    }
    work->input.bytes = (pgoref_bytes){data, (size_t)info.st_size};
    return true;
}

int main(int argc, char **argv)
{
    if (argc >= 3 && strcmp(argv[1], "run") == 0) {
        return time_command(argv + 2);
    }
    workload work = {0};
    if (argc != 4 || !read_input(argv[2], &work)) {
        return 2;
    }
    work.input.format = pgoref_format_with_dialect(argv[3], &work.input.dialect);
    if (strcmp(argv[1], "limit") == 0) {
        return (int)calls[0].run(&work);
    }
    return time_calls(&work);
}
