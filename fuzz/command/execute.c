/* Calls the command's main() in the sandbox, and watches the subcommand that it picks. */
#include "session.h"

#include "../../tools/cli/command.h"
#include "../sandbox/stand_in.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>

/* tools/main.c, under the names that ../sandbox/confine gives it. */
int command_main(int argc, char **argv);
__typeof__(run_command) watch_command;

static struct {
    trial *t;
    const session *session;
    const command *subcommand;
    ending_state *end;
} now;

/* ---- Watching ---- */

static bool is_above(const arguments *args, const char *name, unsigned long long most)
{
    const char *text = given(args, name);
    char *unit = NULL;
    const unsigned long long number = text ? strtoull(text, &unit, 0) : 0;
    return number > most || (unit && *unit && (number > most >> 10 || !strchr("Kk", *unit)));
}

static bool asks_too_much(const arguments *args)
{
    return is_above(args, "size", 16 << 10) || is_above(args, "count", 4) ||
           is_above(args, "generated", 16);
}

static int run_watched(const arguments *args, pgoref_input *input)
{
    meter.is_on = false;
    now.end->allowed = allowance_of(now.t, now.session, args);
    now.end->is_refused = asks_too_much(args) || now.end->allowed.is_too_slow;
    if (now.end->is_refused) {
        return EXIT_OK;
    }
    now.end->expected = make_forecast(now.t, now.session, args);
    meter.step_limit = now.end->allowed.steps;
    if (now.subcommand->runs_a_program) {
        prepare_stand_in(now.session, args);
    }
    meter.is_on = true;
    const int code =
        input ? now.subcommand->run_on_profile(args, input) : now.subcommand->run(args);
    if (stand_in.runs > 0) {
        require_fair_verdict(args, code);
    }
    return code;
}

static int run_without_profile(const arguments *args)
{
    return run_watched(args, NULL);
}

int watch_command(const command *which, int argc, char **argv)
{
    command watched_copy = *which;
    watched_copy.run = which->run ? run_without_profile : NULL;
    watched_copy.run_on_profile = run_watched;
    now.subcommand = which;
    return run_command(&watched_copy, argc, argv);
}

/* ---- Running ---- */

static void put_files(trial *t, const session *s)
{
    for (const stored_file *file = s->files; file < s->files + s->file_count; file++) {
        pgoref_bytes target = bytes_of(file->path);
        const pgoref_bytes link = bytes_take_until(&target, '>');
        if (target.size > 0) {
            put_link((const char *)arena_copy(&t->memory, link).data, (const char *)target.data);
        } else if (strcmp(file->path, "-") != 0) {
            put_file(file->path, file->content);
        }
    }
}

static int call_main(trial *t, const session *s, usage_meter limits)
{
    static char name[] = "pgoref";
    char **argv = ARENA_NEW(&t->memory, char *, s->words.count + 2);
    argv[0] = name;
    for (size_t i = 0; i < s->words.count; i++) {
        const pgoref_bytes word = s->words.items[i];
        argv[i + 1] = (char *)exact_copy(t, (pgoref_bytes){word.data, word.size + 1});
    }
    optind = 0; /* so that getopt_long() starts afresh */
    meter = limits;
    meter.is_on = true;
    const int code = command_main((int)s->words.count + 1, argv);
    meter.is_on = false;
    return code;
}

/* With FUZZ_SHOW=1, prints what the command did, before any of it is judged. */
static void show(const ending_state *end)
{
    if (getenv("FUZZ_SHOW")) {
        fwrite(end->streams.output.data, 1, end->streams.output.size, stderr);
        fwrite(end->streams.errors.data, 1, end->streams.errors.size, stderr);
        fprintf(stderr,
                "== exit %d; %" PRIu64 " of %" PRIu64 " steps, peak %" PRId64 " of %" PRIu64 "\n",
                end->code, end->used.steps, end->allowed.steps, end->used.peak, end->allowed.bytes);
    }
}

static ending_state execute(trial *t, const session *s, usage_meter limits)
{
    ending_state end = {.streams = {.is_terminal = s->is_terminal,
                                    .has_colour = s->has_colour,
                                    .input = session_file(s, "-")},
                        .expected.code = ANY_CODE};
    now.t = t;
    now.session = s;
    now.end = &end;
    stand_in = (stand_in_state){0};
    create_sandbox();
    put_files(t, s);
    end.before = list_files(&t->memory);
    open_console(&end.streams);
    open_processes(s->most_runs);

    end.code = call_main(t, s, limits);

    end.used = meter;
    close_processes();
    close_console(&t->memory);
    end.after = list_files(&t->memory);
    show(&end);
    require_good_conduct(&end);
    if (!end.is_refused && !end.used.has_injected && !end.used.is_over_budget) {
        require_forecast(t, &end);
        require_proportion(&end);
        require_consistent_report(t, &end);
    }
    remove_sandbox();
    now.end = NULL;
    return end;
}

ending_state check_session(trial *t, const session *s)
{
    const ending_state clean = execute(t, s, (usage_meter){.budget = s->budget});
    /* Any number names one of the calls that the run makes. */
    usage_meter limits = {.budget = s->budget};
    if (s->failing_allocation > 0 && clean.used.allocations > 0) {
        limits.failing_allocation = (s->failing_allocation - 1) % clean.used.allocations + 1;
    } else if (s->failing_write > 0 && clean.used.writes > 0) {
        limits.failing_write = (s->failing_write - 1) % clean.used.writes + 1;
    } else {
        return clean;
    }
    if (!clean.is_refused && !clean.used.is_over_budget) {
        const ending_state failed = execute(t, s, limits);
        require_same_or_error(&clean, &failed);
    }
    return clean;
}
