/* One case put to the command under test, as spec/conformance.md has it. */
#ifndef CONFORM_TRIAL_H
#define CONFORM_TRIAL_H

#include "cases.h"
#include "process.h"

extern const option_spec option_level, option_verdict_only, option_encoder, option_merger,
    option_form;

typedef enum trial_mode { TRY_READER, TRY_ENCODER, TRY_MERGER } trial_mode;

typedef struct protocol {
    char **program;
    trial_mode mode;
    unsigned dialect;
    bool is_lenient;
    bool ignores_output;
    const char *form; /* of a reader's output, if not JSON */
} protocol;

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

/* Of a uint32_t that holds a failure. */
DECLARE_TYPE(failure_type, uint32_t);

int read_protocol(const arguments *args, const pgoref_format *format, protocol *terms);

/* Whether the protocol has a use for this case. */
pgoref_status is_for_protocol(const protocol *terms, const test_case *one, bool *is_for_it);

/* Writes the case's files into `folder`, and fills in the run. */
int begin_trial(const protocol *terms, const test_case *one, const char *folder, run *current);

void remove_files_of(const run *finished);

/* Appends to `detail` what went wrong, if anything did. */
pgoref_status judge_trial(const protocol *terms, const test_case *one, run *finished,
                          failure *verdict, pgoref_buffer *detail);

#endif
