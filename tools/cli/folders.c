#include "folders.h"

#include <pgoref/support/names.h>

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

file_identity identify_file(const char *path, int standard)
{
    struct stat info;
    const int result = strcmp(path, "-") == 0 ? fstat(standard, &info) : stat(path, &info);
    return result == 0 ? (file_identity){info.st_dev, info.st_ino} : (file_identity){0};
}

typedef struct {
    file_visitor *visit;
    void *context;
    bool takes_all;
    names folders; /* the identities of those entered so far */
} walk;

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static int is_below(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static int visit_path(walk *w, const char *path, bool is_in_folder);

static int visit_entry(walk *w, const char *folder, const char *name)
{
    pgoref_buffer path = {0};
    put_format(&path, "%s%s%s", folder, bytes_end_with(bytes_of(folder), bytes_of("/")) ? "" : "/",
               name);
    int code = exit_code(path.status);
    if (code == EXIT_OK) {
        code = visit_path(w, buffer_string(&path), true);
    }
    pgoref_buffer_free(&path);
    return code;
}

static int visit_folder(walk *w, const char *path)
{
    struct dirent **entries = NULL;
    const int count = scandir(path, &entries, w->takes_all ? is_below : is_visible, alphasort);
    if (count < 0) {
        return tool_error("%s: cannot be read: %s", path, strerror(errno));
    }
    int code = EXIT_OK;
    for (int i = 0; i < count; i++) {
        if (code == EXIT_OK) {
            code = visit_entry(w, path, entries[i]->d_name);
        }
        free(entries[i]);
    }
    free(entries);
    return code;
}

/* Uses the real path, since the system follows only a limited number of links in one path. */
static int visit_linked_folder(walk *w, const char *path)
{
    char *real = realpath(path, NULL);
    if (!real) {
        return tool_error("%s: cannot be read: %s", path, strerror(errno));
    }
    const int code = visit_folder(w, real);
    free(real);
    return code;
}

static int visit_path(walk *w, const char *path, bool is_in_folder)
{
    struct stat info;
    const bool exists = strcmp(path, "-") != 0 && stat(path, &info) == 0;
    if (!exists || !S_ISDIR(info.st_mode)) {
        const bool is_special = is_in_folder && exists && !S_ISREG(info.st_mode);
        if (is_special) {
            return EXIT_OK;
        }
        return w->visit(w->context, path, is_in_folder);
    }
    const file_identity identity = {info.st_dev, info.st_ino};
    const uint32_t known = names_count(&w->folders);
    if (names_add(&w->folders, BYTES_OF_VALUE(identity)) != known) {
        if (w->takes_all && w->folders.status == PGOREF_OK) {
            return tool_error("%s: leads to a folder that was already read", path);
        }
        return exit_code(w->folders.status);
    }
    if (is_in_folder && lstat(path, &info) == 0 && S_ISLNK(info.st_mode)) {
        return visit_linked_folder(w, path);
    }
    return visit_folder(w, path);
}

static int walk_from(const char *path, walk w)
{
    const int code = visit_path(&w, path, false);
    names_free(&w.folders);
    return code;
}

int visit_files(const char *path, file_visitor *visit, void *context)
{
    return walk_from(path, (walk){.visit = visit, .context = context});
}

int visit_all_files(const char *path, file_visitor *visit, void *context)
{
    return walk_from(path, (walk){.visit = visit, .context = context, .takes_all = true});
}
