/* Holds the verdict of `conform` and `shrink` against what the stand-in knows that it did. */
#include "session.h"

#include "../../tools/conform/results.h"
#include "../sandbox/stand_in.h"

void prepare_stand_in(const session *s, const arguments *args)
{
    const char *form = given(args, "to");
    stand_in = (stand_in_state){
        .script = session_file(s, "replies"),
        .last = session_file(s, "last"),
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

static bool must_be_noticed(const arguments *args)
{
    const bool is_compared_by_byte = stand_in.role != AS_READER || stand_in.prints_other_form;
    return (stand_in.wrong_verdicts > 0 && !given(args, "level")) ||
           (stand_in.wrong_outputs > 0 && is_compared_by_byte && !given(args, "verdict-only"));
}

void require_fair_verdict(const arguments *args, int code)
{
    const bool was_right =
        could_answer(args) && stand_in.right_answers == stand_in.runs && stand_in.last.size == 0;
    if (strcmp(args->command->name, "shrink") == 0) {
        const bool knew_format = stand_in.role != AS_ENCODER || stand_in.settings.format;
        REQUIRE(!(was_right && knew_format && code == EXIT_OK));
        return;
    }
    REQUIRE(!was_interrupted() || code == EXIT_ERROR);
    if (code == EXIT_ERROR || given(args, "known-failures")) {
        return;
    }
    REQUIRE(stand_in.crashes == 0 || code == EXIT_FINDING);
    if (given(args, "corpus")) { /* only then are the recipes known to be right */
        REQUIRE(!was_right || code == EXIT_OK);
        REQUIRE(!(could_answer(args) && must_be_noticed(args)) || code == EXIT_FINDING);
    }
}

void require_consistent_report(trial *t, const ending_state *end)
{
    results saved;
    const pgoref_input json = {.bytes = end->streams.output};
    if (!end->expected.prints_results || end->code == EXIT_ERROR || end->streams.is_terminal) {
        return;
    }
    REQUIRE(json_read(&json, &results_type, &t->memory, &saved) == PGOREF_OK);
    size_t counts[UNEXPECTED_PASS + 1] = {0};
    for (size_t i = 0; i < saved.case_count; i++) {
        counts[saved.cases[i].result]++;
    }
    const tally total = saved.total;
    REQUIRE(total.cases == saved.case_count && saved.case_count <= stand_in.runs);
    REQUIRE(total.passed == counts[PASSED] && total.failed == counts[FAILED]);
    REQUIRE(total.known_failures == counts[KNOWN_FAILURE]);
    REQUIRE(total.failed + total.unexpected_passes == 0 || end->code == EXIT_FINDING);
}
