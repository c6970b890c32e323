/* Telling a persistent command that fails on its first case from one that never replies. */
#include "trial.h"

#include <pgoref/support/number.h>

enum { PROBES = 2, PROBE_MILLISECONDS = 3000 };

typedef struct {
    const test_protocol *protocol;
    launcher *launcher;
    run_steps steps;
} handshake;

static int refuse_command(const handshake *h, const run *finished)
{
    pgoref_buffer detail = {0};
    judge_ending(h->protocol, finished, &detail);
    tool_error("%s does not follow the protocol of --persistent: it %s", h->protocol->program[0],
               buffer_string(&detail));
    pgoref_buffer_free(&detail);
    print_errors_of(finished);
    return tool_error("for each line of standard input, it must print and flush one line that "
                      "starts with a status; see spec/conformance.md");
}

static int prepare_first(void *context, size_t number, run *current)
{
    const handshake *h = context;
    return h->steps.prepare(h->steps.context, number, current);
}

static int finish_first(void *context, size_t number, run *finished)
{
    const handshake *h = context;
    if (finished->is_unread) { /* so the case is not the cause */
        return refuse_command(h, finished);
    }
    return h->steps.finish(h->steps.context, number, finished);
}

/* The probes are an empty file and a plain valid one. Any reply will do. */
static int prepare_probe(void *context, size_t number, run *current)
{
    const handshake *h = context;
    const pgoref_request request = {.format = h->protocol->format, .dialect = h->protocol->dialect};
    test_case probe = {.format = request.format, .id = "probe", .source = bytes_of("")};
    if (number > 0 && pgoref_can_generate(request.format, NULL)) {
        probe.source.data = NULL;
        const pgoref_status status = generate_case(&request, &current->memory, &probe);
        if (status != PGOREF_OK) {
            return exit_code(status);
        }
    }
    return begin_trial(h->protocol, &probe, h->launcher->folder, current);
}

static int finish_probe(void *context, size_t number, run *finished)
{
    const handshake *h = context;
    if (number + 1 == PROBES && !h->launcher->has_replied) {
        return refuse_command(h, finished);
    }
    return EXIT_OK;
}

static int send_probes(handshake *h)
{
    launcher *self = h->launcher;
    const uint64_t milliseconds = self->milliseconds;
    const bool was_stopping = self->is_stopping;
    self->milliseconds = min_size((size_t)milliseconds, PROBE_MILLISECONDS);
    self->is_stopping = false;
    int code = EXIT_OK;
    for (size_t i = 0; code == EXIT_OK && !self->has_replied && i < PROBES; i++) {
        code = launch(self, i, i + 1, (run_steps){prepare_probe, finish_probe, h});
    }
    self->milliseconds = milliseconds;
    self->is_stopping = was_stopping;
    return code;
}

int launch_trials(launcher *self, const test_protocol *protocol, size_t count, run_steps steps)
{
    self->is_stopping = false;
    if (!self->is_persistent || self->has_replied || count == 0) {
        return launch(self, 0, count, steps);
    }
    handshake h = {protocol, self, steps};
    int code = launch(self, 0, 1, (run_steps){prepare_first, finish_first, &h});
    if (code == EXIT_OK) {
        code = send_probes(&h);
    }
    return code == EXIT_OK ? launch(self, 1, count, steps) : code;
}
