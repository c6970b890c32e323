/* Running the whole command in this process, from its arguments to its output. */
#ifndef FUZZ_SESSION_H
#define FUZZ_SESSION_H

#include "../../tools/cli/options.h"
#include "../harnesses/harness.h"
#include "../sandbox/sandbox.h"

#define RUNNERS_FOLDER "/tmp/pgoref-XXXXXX/" /* in the sandbox */

enum { MOST_FILES = 12, ANY_CODE = -1 };

/* What an input asks for. ../harnesses/README.md describes its form. */
typedef struct session {
    bytes_list words; /* the arguments, each with a NUL after it */
    stored_file files[MOST_FILES];
    size_t file_count;
    bool is_terminal, has_colour;
    uint64_t failing_allocation, failing_write, most_runs, copies;
    uint64_t budget; /* of bytes to allocate; 0 for no limit */
} session;

/* What a run may use. 0 is no limit. */
typedef struct allowance {
    uint64_t steps;
    uint64_t bytes;   /* of memory, and of output */
    bool is_too_slow; /* for a fuzzer */
} allowance;

/* What must come of some arguments. It is worked out just before the subcommand runs. */
typedef struct forecast {
    int code;           /* or ANY_CODE */
    const char *output; /* the one file that may change, or NULL; "-" is standard output */
    pgoref_bytes data;  /* of the output, if that is known */
    bool prints_json, prints_results, writes_many_files, writes_markup;
    bool writes_in_steps; /* so after a failure, a file may be neither the old nor the new one */
    bool mutates; /* the mutator skips an edit that it has no memory for, so other cases are run */

    /* If `judge` has a format, the output's first fault in it must be `rule`, or none. */
    pgoref_input judge;
    const pgoref_rule *rule;
    size_t largest_output; /* 0 for no limit */
} forecast;

typedef struct ending_state {
    int code;
    console streams;
    file_list before, after;
    usage_meter used;
    allowance allowed;
    forecast expected;
    bool is_refused; /* the arguments ask for more work than a fuzzer has time for */
} ending_state;

/* ---- session.c ---- */

/* False if the input names something that the sandbox keeps for itself. */
bool read_session(trial *t, pgoref_bytes input, session *s);

/* Returns the content of the session's file with this name, or empty bytes. */
pgoref_bytes session_file(const session *s, const char *name);

/* Returns the last value of the option with this long name, or NULL. */
const char *given(const arguments *args, const char *name);

bool has_filter(const arguments *args);

/* ---- execute.c ---- */

/* Runs the session and requires all that must hold of it. If it asks for a failure, runs it again
 * with that. Returns how the first run ended. */
ending_state check_session(trial *t, const session *s);

/* ---- forecast.c ---- */

forecast make_forecast(trial *t, const session *s, const arguments *args);

/* ---- conduct.c ---- */

/* What must hold however the command ends. */
void require_good_conduct(const ending_state *end);

void require_forecast(trial *t, const ending_state *end);

/* A failed allocation or write either changes nothing, or is an error that damages no file. */
void require_same_or_error(const ending_state *clean, const ending_state *failed);

/* ---- proportion.c ---- */

allowance allowance_of(trial *t, const session *s, const arguments *args);
void require_proportion(const ending_state *end);

/* ---- runner.c ---- */

void prepare_stand_in(const session *s, const arguments *args);

/* The verdict of `conform` or `shrink` must fit what the stand-in did. */
void require_fair_verdict(const arguments *args, int code);

/* A report that `conform --json` printed must add up, and fit the exit code. */
void require_consistent_report(trial *t, const ending_state *end);

#endif
