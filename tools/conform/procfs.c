#include "procfs.h"

#include <pgoref/support/number.h>
#include <pgoref/support/text.h>

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    pid_t pid, parent, session;
    uint64_t resident;
} process;

/* Reads the start of /proc/NAME/FILE, and puts a NUL after it. Empty if there is no such file. */
static pgoref_bytes read_entry(const char *name, const char *file, char *text, size_t capacity)
{
    snprintf(text, capacity, "/proc/%s/%s", name, file);
    const int descriptor = open(text, O_RDONLY | O_CLOEXEC);
    ssize_t size = 0;
    if (descriptor >= 0) {
        size = read(descriptor, text, capacity - 1);
        close(descriptor);
    }
    const pgoref_bytes content = {(const uint8_t *)text, size > 0 ? (size_t)size : 0};
    text[content.size] = 0;
    return content;
}

/* Reads /proc/NAME/stat. Returns false if `name` is not a process. */
static bool read_process(const char *name, process *found)
{
    if (digit_value((uint8_t)name[0]) >= 10) {
        return false;
    }
    char text[1024];
    const size_t size = read_entry(name, "stat", text, sizeof text).size;
    const char *name_end = memrchr(text, ')', size);
    if (!name_end) {
        return false;
    }
    uint64_t fields[25] = {0}; /* numbered as in proc(5) */
    pgoref_bytes rest = bytes_of(name_end);
    for (size_t i = 2; i < COUNT_OF(fields); i++) {
        parse_digits(bytes_take_until(&rest, ' '), 10, &fields[i]);
    }
    parse_digits(bytes_of(name), 10, &fields[1]);
    *found = (process){(pid_t)fields[1], (pid_t)fields[4], (pid_t)fields[6],
                       fields[24] * (uint64_t)getpagesize()};
    return true;
}

static bool next_process(DIR *all, process *found)
{
    for (const struct dirent *entry; all && (entry = readdir(all));) {
        if (read_process(entry->d_name, found)) {
            return true;
        }
    }
    return false;
}

void measure_groups(const pid_t *groups, uint64_t *resident, size_t count)
{
    memset(resident, 0, count * sizeof *resident);
    DIR *all = opendir("/proc");
    for (const struct dirent *entry; all && (entry = readdir(all));) {
        uint64_t pid = 0;
        if (parse_digits(bytes_of(entry->d_name), 10, &pid) != NUMBER_OK) {
            continue;
        }
        /* This is much cheaper than reading the entry of every process. */
        const pid_t group = getpgid((pid_t)pid);
        for (size_t i = 0; group > 0 && i < count; i++) {
            process p;
            if (groups[i] == group && read_process(entry->d_name, &p)) {
                resident[i] += p.resident;
            }
        }
    }
    if (all) {
        closedir(all);
    }
}

uint64_t peak_memory(pid_t pid)
{
    char name[DECIMAL_DIGITS + 1];
    char text[4096];
    snprintf(name, sizeof name, "%d", (int)pid);
    pgoref_bytes rest = read_entry(name, "status", text, sizeof text);
    rest = bytes_after(rest, bytes_find(rest, bytes_of("\nVmHWM:")));
    bytes_take_until(&rest, ':');
    rest = trim_start(rest);
    uint64_t kibibytes = 0;
    parse_digits(bytes_take_until(&rest, ' '), 10, &kibibytes);
    return kibibytes * 1024;
}

static bool has_children(void)
{
    return waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0;
}

void list_inherited_children(pgoref_buffer *pids)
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
static bool is_from_a_run(const pgoref_buffer *inherited, process p)
{
    for (size_t i = 0; i < BUFFER_COUNT(inherited, pid_t); i++) {
        if (BUFFER_ITEMS(inherited, pid_t)[i] == p.session) {
            return false;
        }
    }
    return p.parent == getpid() && p.session != getsid(0);
}

void kill_orphans(const pgoref_buffer *inherited)
{
    for (bool found = true; found && has_children();) {
        DIR *all = opendir("/proc");
        found = false;
        for (process p; next_process(all, &p);) {
            if (is_from_a_run(inherited, p) && kill(p.pid, SIGKILL) == 0) {
                found = waitpid(p.pid, NULL, 0) > 0;
            }
        }
        if (all) {
            closedir(all);
        }
    }
}
