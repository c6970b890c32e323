/* Testing a command on one case, by the protocol of spec/conformance.md. */
#ifndef CONFORM_TRIAL_H
#define CONFORM_TRIAL_H

#include "cases.h"
#include "process.h"

extern const option_spec option_level, option_verdict_only, option_encoder, option_merger,
    option_form, option_require_rule;

typedef enum trial_mode { TRY_READER, TRY_ENCODER, TRY_MERGER } trial_mode;

typedef struct test_protocol {
    char **program;
    trial_mode mode;
    const pgoref_format *format;
    unsigned dialect;
    bool is_lenient;
    bool ignores_output;
    bool requires_rule;
    bool is_persistent;
    const char *form; /* of a reader's output, if not JSON */
} test_protocol;

/* How a case can fail. */
typedef enum failure {
    NO_FAILURE,
    FAILURE_ACCEPTED,
    FAILURE_REJECTED,
    FAILURE_WRONG_RULE,
    FAILURE_WRONG_OUTPUT,
    FAILURE_CRASH,
    FAILURE_STATUS,
    FAILURE_TIMEOUT,
    FAILURE_RUNAWAY,
    FAILURE_MEMORY,
    FAILURE_REPLY,
    FAILURE_NO_RULE,
    FAILURES
} failure;

/* Describes a uint32_t that holds a failure. */
DECLARE_TYPE(failure_type, uint32_t);

int read_protocol(const arguments *args, const pgoref_format *format, test_protocol *protocol);

/* Returns "reader", "encoder" or "merger". */
const char *mode_name(const test_protocol *protocol);

/* Returns `file` as an input in the protocol's format and dialect. */
static inline pgoref_input protocol_input(const test_protocol *protocol, pgoref_bytes file)
{
    return (pgoref_input){.bytes = file, .format = protocol->format, .dialect = protocol->dialect};
}

/* Returns the rule that the case violates in the protocol's dialect, or NULL. */
static inline const pgoref_rule *expected_rule(const test_protocol *protocol, const test_case *test)
{
    return test->invalid_in >> protocol->dialect & 1 ? test->rule : NULL;
}

/* True if the case can be run in the protocol's mode and dialect. */
bool case_applies(const test_protocol *protocol, const test_case *test);

/* Writes the case's files into `folder`, and fills in the run. */
int begin_trial(const test_protocol *protocol, const test_case *test, const char *folder,
                run *current);

void remove_files_of(const run *finished);

/* Returns the rule ID of this format that the command gave, or empty bytes. For a NULL format, the
 * ID is one of the JSON form. */
pgoref_bytes rule_named_by(const run *finished, const pgoref_format *format);

/* Says how a run failed, if it did not end with the status 0 or 1. */
failure judge_ending(const test_protocol *protocol, const run *finished, pgoref_buffer *detail);

/* Appends to `detail` what went wrong, if anything did. */
pgoref_status judge_trial(const test_protocol *protocol, const test_case *test, run *finished,
                          failure *verdict, pgoref_buffer *detail);

/* ---- digest.c ---- */

/* Hashes what the command is given and what it must do. It is the same on every platform. */
uint64_t digest_case(const test_protocol *protocol, const test_case *test);

/* Returns a digest that covers `before` and then `number`. */
uint64_t digest_number(uint64_t before, uint64_t number);

/* ---- handshake.c ---- */

/* As launch(), for the runs from 0 up to `count`. Prints an error and returns EXIT_ERROR if a
 * persistent command does not follow the protocol at all. */
int launch_trials(launcher *self, const test_protocol *protocol, size_t count, run_steps steps);

#endif
