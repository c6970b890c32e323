/* Holds the verdict of `conform` and `shrink` against what the stand-in knows that it did. */
#include "session.h"

#include "../../tools/conform/results.h"
#include "../sandbox/stand_in.h"

/* The runs that must fail, and those that may. Only recipes from --corpus are known to be right. */
static struct {
    size_t least, most;
} failures;

void prepare_stand_in(const session *s, const arguments *args)
{
    const char *form = given(args, "to");
    failures.least = failures.most = 0;
    stand_in = (stand_in_state){
        .script = session_file(s, "replies"),
        .last = session_file(s, "last"),
        .folder = given(args, "keep") ? given(args, "keep") : RUNNERS_FOLDER,
        .settings = {.format = args->settings.format, .dialect = args->settings.dialect},
        .prints_other_form = form && strcmp(form, "json") != 0};
    if (given(args, "encoder")) {
        stand_in.role = AS_ENCODER;
    } else if (given(args, "merge")) {
        stand_in.role = AS_MERGER;
    }
    if (strcmp(args->command->name, "conform") == 0) {
        stand_in.settings.format = format_or_default(args, given(args, "rule"));
    }
}

/* True if the stand-in was told where its files are, and nothing kept it from them. */
static bool could_answer(const arguments *args)
{
    char *const *words = args->program + 1;
    if (given(args, "keep") || given(args, "timeout")) {
        return false;
    }
    if (given(args, "persistent")) {
        return true;
    }
    return words[0] && strcmp(words[0], "{}") == 0 &&
           (!words[1] || (strcmp(words[1], "{out}") == 0 && !words[2]));
}

static bool was_always_right(const arguments *args)
{
    return could_answer(args) && stand_in.right_answers == stand_in.runs && stand_in.last.size == 0;
}

static void count_failures(const arguments *args)
{
    failures.least = stand_in.crashes;
    failures.most = SIZE_MAX;
    if (!given(args, "corpus") || !could_answer(args)) {
        return;
    }
    if (!given(args, "level")) {
        failures.least += stand_in.wrong_verdicts;
    }
    const bool is_compared_by_byte = stand_in.role != AS_READER || stand_in.prints_other_form;
    if (is_compared_by_byte && !given(args, "verdict-only")) {
        failures.least += stand_in.wrong_outputs;
    }
    if (!given(args, "persistent")) {
        failures.most = stand_in.runs - stand_in.right_answers;
    } else if (was_always_right(args)) {
        failures.most = 0;
    }
}

void require_fair_verdict(const arguments *args, int code)
{
    if (strcmp(args->command->name, "shrink") == 0) {
        const bool knew_format = stand_in.role != AS_ENCODER || stand_in.settings.format;
        REQUIRE(!(was_always_right(args) && knew_format && code == EXIT_OK));
        return;
    }
    REQUIRE(!was_interrupted() || code == EXIT_ERROR);
    count_failures(args);
    if (code != EXIT_ERROR && !given(args, "known-failures")) {
        REQUIRE(code == EXIT_OK ? failures.least == 0 : failures.most > 0);
    }
    if (given(args, "persistent")) {
        failures.least = 0; /* the runner's probes, and the last run, are not in the report */
    }
}

void require_consistent_report(trial *t, const ending_state *end)
{
    results saved;
    const pgoref_input json = {.bytes = end->streams.output};
    if (!end->expected.prints_results || end->code == EXIT_ERROR) {
        return;
    }
    if (json_read(&json, &results_type, &t->memory, &saved) != PGOREF_OK) {
        REQUIRE(end->streams.is_terminal); /* where escapes may have broken it */
        return;
    }
    size_t counts[UNEXPECTED_PASS + 1] = {0};
    for (size_t i = 0; i < saved.case_count; i++) {
        counts[saved.cases[i].result]++;
    }
    const tally total = saved.total;
    REQUIRE(total.cases == saved.case_count && saved.case_count <= stand_in.runs);
    REQUIRE(total.passed == counts[PASSED] && total.failed == counts[FAILED]);
    REQUIRE(total.known_failures == counts[KNOWN_FAILURE]);
    REQUIRE(total.failed + total.known_failures >= failures.least);
    REQUIRE(total.failed + total.known_failures <= failures.most);
    REQUIRE(total.failed + total.unexpected_passes == 0 || end->code == EXIT_FINDING);
}
