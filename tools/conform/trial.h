/* Testing a command on one case, by the protocol of spec/conformance.md. */
#ifndef CONFORM_TRIAL_H
#define CONFORM_TRIAL_H

#include "cases.h"
#include "process.h"

extern const option_spec option_level, option_verdict_only, option_encoder, option_merger,
    option_form;

typedef enum trial_mode { TRY_READER, TRY_ENCODER, TRY_MERGER } trial_mode;

typedef struct test_protocol {
    char **program;
    trial_mode mode;
    unsigned dialect;
    bool is_lenient;
    bool ignores_output;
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
    FAILURES
} failure;

/* Describes a uint32_t that holds a failure. */
DECLARE_TYPE(failure_type, uint32_t);

int read_protocol(const arguments *args, const pgoref_format *format, test_protocol *protocol);

/* Sets `applies` to true if the case can be run in the protocol's mode and dialect. */
bool case_applies(const test_protocol *protocol, const test_case *test);

/* Writes the case's files into `folder`, and fills in the run. */
int begin_trial(const test_protocol *protocol, const test_case *test, const char *folder,
                run *current);

void remove_files_of(const run *finished);

/* Appends to `detail` what went wrong, if anything did. */
pgoref_status judge_trial(const test_protocol *protocol, const test_case *test, run *finished,
                          failure *verdict, pgoref_buffer *detail);

#endif
