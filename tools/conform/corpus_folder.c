/* Finding the folder that holds the recipes. */
#include "cases.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const option_spec option_corpus = {
    "corpus", "DIR", "the folder with recipes/ and recorded/, instead of pgoref's own", 0};

static bool has_recipes(const char *folder)
{
    char path[PATH_MAX + 80];
    char real[PATH_MAX];
    snprintf(path, sizeof path, "%s/recipes", folder);
    return realpath(path, real) != NULL;
}

static const char *no_corpus_in(const char *place)
{
    tool_error("%s has no folder recipes/; --corpus takes the recipes' folder, not an export",
               place);
    return NULL;
}

const char *built_in_corpus(arena *memory)
{
    char self[PATH_MAX] = {0};
    if (readlink("/proc/self/exe", self, sizeof self - 1) > 0) {
        *strrchr(self, '/') = 0;
    }
    /* The program may be installed, in build/, or in a subfolder of build/. */
    static const char *const places[] = {"/../share/pgoref/corpus", "/../corpus", "/../../corpus"};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        char path[PATH_MAX + 64];
        char real[PATH_MAX];
        snprintf(path, sizeof path, "%s%s", self, places[i]);
        if (has_recipes(path)) {
            const char *folder = realpath(path, real) ? real : path;
            return (const char *)arena_copy(memory, bytes_of(folder)).data;
        }
    }
    return NULL;
}

const char *find_corpus(const arguments *args)
{
    const char *given = option_value(args, &option_corpus);
    if (given) {
        return has_recipes(given) ? given : no_corpus_in(given);
    }
    const char *built_in = built_in_corpus(args->memory);
    return built_in ? built_in : no_corpus_in("this installation");
}
