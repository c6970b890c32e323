#include "stand_in.h"

#include "../../tools/report/list.h"

#include <pgoref/content.h>
#include <pgoref/merge.h>
#include <pgoref/support/number.h>
#include <pgoref/support/report.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OUTPUT, ERRORS };
enum { NOISE_LINES = 200, NOISE_LINE_SIZE = 1000, FLOOD_SIZE = 20 << 20 };

stand_in_state stand_in;

typedef struct {
    stand_in_process *process;
    char *const *paths;
    const char *out; /* NULL: standard output */
    arena memory;
} request;

static bool is_output_path(const char *path)
{
    return bytes_end_with(bytes_of(path), bytes_of(".out"));
}

/* A file anywhere else would look like the runner's doing. */
static bool is_in_runners_folder(const char *path)
{
    return bytes_start_with(bytes_of(path), bytes_of(stand_in.folder)) && !strstr(path, "..");
}

/* ---- What pgoref would do ---- */

static pgoref_input read_input(request *r, const char *path, first_error *fault)
{
    pgoref_input input = stand_in.settings;
    input.name = path;
    input.bytes = get_file(path, &r->memory);
    input.reporter = keep_first_error(fault);
    for (size_t i = 0; !input.format && pgoref_format_at(i); i++) {
        const pgoref_format *format = pgoref_format_at(i);
        if (bytes_end_with(bytes_of(path), bytes_of(pgoref_format_extension(format)))) {
            input.format = format;
        }
    }
    return input;
}

static pgoref_status merge_inputs(request *r, pgoref_input input, first_error *fault,
                                  pgoref_buffer *result)
{
    input.bytes = (pgoref_bytes){0};
    pgoref_merge *merge = pgoref_merge_new(&input);
    pgoref_status status = PGOREF_OK;
    for (char *const *path = r->paths; *path && status == PGOREF_OK; path++) {
        if (!is_output_path(*path)) {
            input = read_input(r, *path, fault);
            input.lenient = true;
            status = pgoref_merge_add(merge, &input, 1);
        }
    }
    if (status == PGOREF_OK) {
        status = pgoref_merge_finish(merge, result);
    }
    pgoref_merge_free(merge);
    return status;
}

static pgoref_status work_out(request *r, first_error *fault, pgoref_buffer *result)
{
    char *const *path = r->paths;
    while (*path && is_output_path(*path)) {
        path++;
    }
    pgoref_input input = read_input(r, *path ? *path : "", fault);
    if (stand_in.role == AS_MERGER) {
        return merge_inputs(r, input, fault, result);
    }
    if (stand_in.role == AS_ENCODER) {
        return pgoref_encode(&input, result);
    }
    if (!stand_in.prints_other_form) {
        return pgoref_decode(&input, result);
    }
    void *content = NULL;
    const pgoref_status status = pgoref_read_content(&input, &r->memory, &content);
    if (status != PGOREF_OK || !dumper_of(input.format)) {
        return status;
    }
    return dumper_of(input.format)->dump(&input, content, result);
}

/* ---- Steps ---- */

static void put_result(request *r, pgoref_bytes result)
{
    if (r->out) {
        put_file(r->out, result);
    } else {
        put_bytes(&r->process->unsent[OUTPUT], result);
    }
}

static void end_process(stand_in_process *process, int status)
{
    process->is_ending = true;
    process->status = status;
    stand_in.crashes += WIFSIGNALED(status) || WEXITSTATUS(status) > 1;
}

static void give_verdict(stand_in_process *process, bool accepts, const pgoref_rule *rule)
{
    const char *id = rule ? rule->id : "";
    if (process->is_persistent) {
        put_format(&process->unsent[OUTPUT], "%d %s\n", accepts ? 0 : 1, id);
    } else {
        put_format(&process->unsent[ERRORS], "%s\n", id);
        end_process(process, W_EXITCODE(accepts ? 0 : 1, 0));
    }
}

typedef enum { RIGHTLY, WITH_OTHER_VERDICT, WITH_OTHER_BYTE } manner;

static void answer(request *r, manner how, uint64_t position)
{
    first_error fault = {0};
    pgoref_buffer result = {0};
    const bool is_valid = work_out(r, &fault, &result) == PGOREF_OK;
    if (how == WITH_OTHER_BYTE && is_valid && result.size > 0) {
        result.data[position % result.size] ^= 1;
        stand_in.wrong_outputs++;
    }
    /* Text that is already on the line could make the verdict right again. */
    stand_in.wrong_verdicts += how == WITH_OTHER_VERDICT && r->process->unsent[OUTPUT].size == 0;
    if (is_valid) {
        put_result(r, buffer_bytes(&result));
    }
    give_verdict(r->process, is_valid != (how == WITH_OTHER_VERDICT), fault.error.rule);
    pgoref_buffer_free(&result);
    pgoref_buffer_free(&fault.line);
}

/* Makes the process look as if it had 4 GiB resident. */
static void swell(request *r)
{
    const int pid = r->process->pid;
    put_file((const char *)arena_format(&r->memory, "/proc/%d/stat", pid).data,
             arena_format(&r->memory, "%d (a) b) R 1 %d %d 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 1048576",
                          pid, pid, pid));
    put_file((const char *)arena_format(&r->memory, "/proc/%d/status", pid).data,
             bytes_of("Name: a\nVmHWM:\t 4194304 kB\n"));
}

static void flood(const request *r)
{
    char real[PATH_MAX];
    if (r->out && real_path(r->out, real)) {
        put_file(r->out, (pgoref_bytes){0});
        (void)!truncate(real, FLOOD_SIZE);
    }
}

static bool is(pgoref_bytes word, const char *name)
{
    return bytes_equal(word, bytes_of(name));
}

/* Returns true if the step ends the reply. */
static bool take_step(request *r, pgoref_bytes text)
{
    stand_in_process *process = r->process;
    const pgoref_bytes verb = bytes_take_until(&text, ' ');
    uint64_t number = 0;
    parse_digits(text, 10, &number);
    if (is(verb, "answer")) {
        answer(r, RIGHTLY, 0);
        return true;
    }
    if (is(verb, "contradict") || is(verb, "garble")) {
        answer(r, is(verb, "garble") ? WITH_OTHER_BYTE : WITH_OTHER_VERDICT, number);
        return true;
    }
    if (is(verb, "exit")) {
        end_process(process, W_EXITCODE((int)(number % 256), 0));
    } else if (is(verb, "signal")) {
        end_process(process, W_EXITCODE(0, (int)(number % SIGSYS) + 1));
    } else if (is(verb, "print") || is(verb, "error")) {
        pgoref_buffer *stream = &process->unsent[is(verb, "print") ? OUTPUT : ERRORS];
        put_bytes(stream, text);
        put_char(stream, '\n');
    } else if (is(verb, "begin")) {
        put_bytes(&process->unsent[OUTPUT], text);
    } else if (is(verb, "write")) {
        put_result(r, text);
    } else if (is(verb, "noise") && process->unsent[ERRORS].size < NOISE_LINE_SIZE) {
        for (size_t i = 0; i < NOISE_LINES; i++) {
            put_repeated(&process->unsent[ERRORS], 'x', NOISE_LINE_SIZE);
            put_char(&process->unsent[ERRORS], '\n');
        }
    } else if (is(verb, "swell")) {
        swell(r);
    } else if (is(verb, "flood")) {
        flood(r);
    }
    return process->is_ending;
}

static void take_steps(stand_in_process *process, char *const *paths, pgoref_bytes steps)
{
    request r = {.process = process, .paths = paths};
    for (; *paths; paths++) {
        if (is_output_path(*paths) && is_in_runners_folder(*paths)) {
            r.out = *paths;
        }
    }
    while (steps.size > 0 && !take_step(&r, bytes_take_until(&steps, '\n'))) {
    }
    arena_free(&r.memory);
}

/* ---- Replies ---- */

/* After the last reply, the script starts again. */
static pgoref_bytes remaining_replies(void)
{
    return stand_in.next_replies.size > 0 ? stand_in.next_replies : stand_in.script;
}

bool stand_in_is_deaf(void)
{
    return bytes_start_with(remaining_replies(), bytes_of("deaf"));
}

void stand_in_reply(stand_in_process *process, char *const *paths)
{
    const pgoref_bytes replies = remaining_replies();
    const pgoref_bytes steps = {replies.data, bytes_find(replies, bytes_of("\n\n"))};
    stand_in.next_replies = bytes_after(replies, min_size(steps.size + 2, replies.size));
    stand_in.runs++;
    stand_in.right_answers += is(steps, "answer");
    take_steps(process, paths, steps);
}

void stand_in_reach_end_of_input(stand_in_process *process)
{
    take_steps(process, (char *[]){NULL},
               stand_in.last.size > 0 ? stand_in.last : bytes_of("exit"));
}
