/* The benchmark's stopwatch. Times are in seconds.
 *
 *   timer once COMMAND...       one line: wall time, processor time, peak KiB, exit code
 *   timer run COMMAND...        the same, with the best times of several runs
 *   timer limit FILE DIALECT    only reads and checksums, as the floor for a command
 *   timer calls FILE DIALECT    a line for each library call: name, best time of several runs
 *       -c NAME                 only this call
 *       -r RERUN                merge and compare with this file, instead of with FILE itself
 *       -p PROGRAM, -m MAPPING  time the calls that need a program, instead of the others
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

enum { LEAST_RUNS = 3, FAILED = 2 };
static const double least_seconds = 0.02;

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

static bool needs_more_runs(int runs, double begun)
{
    return runs < LEAST_RUNS || now() - begun < least_seconds;
}

/* ---- Commands ---- */

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static int time_command(char **argv, bool repeats)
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
    for (int runs = 0; runs == 0 || (repeats && needs_more_runs(runs, begun)); runs++) {
        pid_t child = 0;
        const double start = now();
        if (posix_spawnp(&child, argv[0], &files, NULL, argv, environ) != 0 ||
            wait4(child, &status, 0, &used) < 0) {
            return FAILED;
        }
        wall = lesser(wall, now() - start);
        processor = lesser(processor, seconds_of(used.ru_utime) + seconds_of(used.ru_stime));
    }
    printf("%.9f %.9f %ld %d\n", wall, processor, used.ru_maxrss,
           WIFEXITED(status) ? WEXITSTATUS(status) : 128);
    return 0;
}

/* ---- Library calls ---- */

static bool time_call(const call *c, const workload *work)
{
    double best = 1e9;
    const double begun = now();
    for (int runs = 0; needs_more_runs(runs, begun); runs++) {
        const double start = now();
        if (c->run(work) != PGOREF_OK) {
            fprintf(stderr, "timer: %s fails on %s\n", c->name, work->input.name);
            return false;
        }
        best = lesser(best, now() - start);
    }
    printf("%s %.9f\n", c->name, best);
    return true;
}

/* `only` is the name of one call, or NULL. */
static bool time_calls(const call *list, const char *only, const workload *work)
{
    const char *format = pgoref_format_name(work->input.format);
    for (const call *c = list; c->name; c++) {
        const bool applies = !c->format || strcmp(c->format, format) == 0;
        const bool is_wanted = !only || strcmp(c->name, only) == 0;
        if (applies && is_wanted && !time_call(c, work)) {
            return false;
        }
    }
    return true;
}

/* Reads the file that `input` names, if it names one. */
static bool read_input(pgoref_input *input, arena *memory)
{
    if (!input->name) {
        return true;
    }
    struct stat info;
    const int file = open(input->name, O_RDONLY);
    if (file < 0 || fstat(file, &info) != 0) {
        return false;
    }
    uint8_t *data = arena_allocate(memory, (size_t)info.st_size, 1);
    input->bytes = (pgoref_bytes){data, (size_t)info.st_size};
    return data && read(file, data, (size_t)info.st_size) == info.st_size;
}

/* `operands` are FILE and DIALECT. */
static bool read_profile(char **operands, workload *work)
{
    work->input.name = operands[0];
    work->input.format = pgoref_format_with_dialect(operands[1], &work->input.dialect);
    return work->input.format && read_input(&work->input, &work->memory);
}

static bool run_calls(int argc, char **argv)
{
    workload work = {0};
    const char *only = NULL;
    const char *rerun = NULL;
    for (int option; (option = getopt(argc, argv, "c:r:p:m:")) != -1;) {
        if (option == 'c') {
            only = optarg;
        } else if (option == 'r') {
            rerun = optarg;
        } else if (option == 'p') {
            work.code.name = optarg;
        } else if (option == 'm') {
            work.mapping.name = optarg;
        } else {
            return false;
        }
    }
    if (argc - optind != 2 || !read_profile(argv + optind, &work)) {
        return false;
    }
    work.rerun = work.input;
    work.rerun.name = rerun;
    if (!read_input(&work.rerun, &work.memory) || !read_input(&work.code, &work.memory) ||
        !read_input(&work.mapping, &work.memory) || prepare_workload(&work) != PGOREF_OK) {
        return false;
    }
    if (work.program) {
        return time_calls(program_calls, only, &work);
    }
    return time_calls(profile_calls, only, &work) && time_calls(format_calls, only, &work);
}

int main(int argc, char **argv)
{
    const char *mode = argc >= 3 ? argv[1] : "";
    if (strcmp(mode, "once") == 0 || strcmp(mode, "run") == 0) {
        return time_command(argv + 2, strcmp(mode, "run") == 0);
    }
    if (strcmp(mode, "calls") == 0) {
        return run_calls(argc - 1, argv + 1) ? 0 : FAILED;
    }
    workload work = {0};
    if (strcmp(mode, "limit") == 0 && argc == 4 && read_profile(argv + 2, &work)) {
        return (int)profile_calls[0].run(&work);
    }
    return FAILED;
}
