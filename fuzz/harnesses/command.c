/* Fuzzes the command. The subcommands are in three groups, each with a corpus of its own. */
#include "../command/session.h"

/* A recipe can ask for any amount of work. It then meets a lack of memory. */
enum { BUDGET = 8 << 20 };

typedef enum { ON_PROFILES, ON_RECIPES, ON_PROGRAMS } group;

static group group_of(const session *s)
{
    const char *name = s->words.count > 0 ? (const char *)s->words.items[0].data : "";
    if (strcmp(name, "corpus") == 0) {
        return ON_RECIPES;
    }
    return strcmp(name, "conform") == 0 || strcmp(name, "shrink") == 0 ? ON_PROGRAMS : ON_PROFILES;
}

static void fuzz_group(trial *t, group wanted)
{
    session s;
    if (read_session(t, t->bytes, &s) && group_of(&s) == wanted) {
        s.budget = BUDGET;
        check_session(t, &s);
    }
}

void fuzz_command(trial *t)
{
    fuzz_group(t, ON_PROFILES);
}

void fuzz_recipes(trial *t)
{
    fuzz_group(t, ON_RECIPES);
}

void fuzz_runner(trial *t)
{
    fuzz_group(t, ON_PROGRAMS);
}
