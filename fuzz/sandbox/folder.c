/* The private folder. No path leads out of it: ".." is resolved before the system sees the path,
 * and a link can only point downwards. */
#include "sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* With these limits even a path through 40 links fits in PATH_MAX, so that it can be removed. */
enum { LONGEST_ROOT = 512, LONGEST_PATH = 512, LONGEST_TARGET = 64, OPEN_FOLDERS = 16 };

static char root[LONGEST_ROOT];
static size_t root_size;

bool real_path(const char *path, char real[PATH_MAX])
{
    REQUIRE(root_size > 0);
    pgoref_bytes rest = bytes_of(path);
    if (rest.size == 0 || rest.size > root_size + LONGEST_PATH) {
        errno = rest.size == 0 ? ENOENT : ENAMETOOLONG;
        return false;
    }
    /* realpath() and nftw() give the command real paths, which it passes back. */
    if (bytes_start_with(rest, bytes_of(root))) {
        rest = bytes_after(rest, root_size);
    }
    size_t size = root_size;
    memcpy(real, root, size);
    while (rest.size > 0) {
        const pgoref_bytes step = bytes_take_until(&rest, '/');
        if (bytes_equal(step, bytes_of(".."))) {
            while (size > root_size && real[--size] != '/') {
            }
        } else if (step.size > 0 && !bytes_equal(step, bytes_of("."))) {
            real[size++] = '/';
            memcpy(real + size, step.data, step.size);
            size += step.size;
        }
    }
    real[size] = 0;
    return true;
}

static tree_visitor *visitor;

static int visit_entry(const char *path, const struct stat *info, int kind, struct FTW *place)
{
    vouch_for_string(path);
    return visitor(path, info, kind, place);
}

int walk_tree(const char *real, tree_visitor *visit, int flags)
{
    visitor = visit;
    return nftw(real, visit_entry, OPEN_FOLDERS, flags);
}

/* ---- Creating and removing ---- */

void create_sandbox(void)
{
    const char *temporary = getenv("TMPDIR");
    char name[PATH_MAX];
    char real[PATH_MAX];
    snprintf(name, sizeof name, "%s/pgoref-fuzz-XXXXXX", temporary ? temporary : "/tmp");
    REQUIRE(mkdtemp(name) && realpath(name, real) && strlen(real) < sizeof root);
    root_size = strlen(real);
    memcpy(root, real, root_size + 1);
    REQUIRE(real_path("/tmp", real) && mkdir(real, 0700) == 0);
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place)
{
    (void)info, (void)kind, (void)place;
    return remove(path);
}

void remove_sandbox(void)
{
    REQUIRE(walk_tree(root, remove_entry, FTW_DEPTH | FTW_PHYS) == 0);
    root_size = 0;
}

/* ---- Files ---- */

static bool make_way_for(const char *path, char real[PATH_MAX])
{
    if (!real_path(path, real) || real[root_size] == 0) {
        return false;
    }
    for (char *slash = real + root_size; (slash = strchr(slash + 1, '/'));) {
        *slash = 0;
        mkdir(real, 0700);
        *slash = '/';
    }
    return true;
}

void put_file(const char *path, pgoref_bytes content)
{
    char real[PATH_MAX];
    const int file = make_way_for(path, real) ? open(real, O_WRONLY | O_CREAT | O_TRUNC, 0600) : -1;
    if (file >= 0) {
        REQUIRE(content.size == 0 ||
                write(file, content.data, content.size) == (ssize_t)content.size);
        close(file);
    }
}

void put_link(const char *path, const char *target)
{
    char real[PATH_MAX];
    const bool points_down = target[0] != '/' && !strstr(target, "..");
    if (points_down && strlen(target) <= LONGEST_TARGET && make_way_for(path, real)) {
        (void)!symlink(target, real);
    }
}

pgoref_bytes get_file(const char *path, arena *memory)
{
    char real[PATH_MAX];
    struct stat info;
    if (!real_path(path, real) || vouch_for_stat(stat(real, &info), &info) != 0 ||
        !S_ISREG(info.st_mode)) {
        return (pgoref_bytes){0};
    }
    const size_t size = (size_t)info.st_size;
    uint8_t *content = arena_allocate(memory, size, 1);
    const int file = open(real, O_RDONLY);
    REQUIRE(content && read(file, content, size) == (ssize_t)size);
    close(file);
    return (pgoref_bytes){content, size};
}

/* nftw() passes no context. */
static struct {
    arena *memory;
    pgoref_buffer files;
} listing;

static int list_entry(const char *real, const struct stat *info, int kind, struct FTW *place)
{
    (void)info, (void)place;
    const pgoref_bytes path = bytes_of(real + root_size);
    if (kind == FTW_F && !bytes_start_with(path, bytes_of("/proc/"))) {
        const stored_file file = {(const char *)arena_copy(listing.memory, path).data,
                                  get_file(real, listing.memory)};
        buffer_append(&listing.files, &file, sizeof file);
    }
    return 0;
}

file_list list_files(arena *memory)
{
    listing.memory = memory;
    REQUIRE(walk_tree(root, list_entry, FTW_PHYS) == 0);
    file_list list;
    list.files = arena_keep_items(memory, &listing.files, sizeof(stored_file), &list.count);
    return list;
}
