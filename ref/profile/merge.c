/* Merging, for any format. */
#include "formats/format.h"
#include "formats/merger.h"
#include "identify.h"

#include <pgoref/content.h>
#include <pgoref/merge.h>
#include <pgoref/support/report.h>
#include <stdlib.h>

struct pgoref_merge {
    pgoref_input result;
    bool format_is_given;
    void *state;
    size_t added;
    const pgoref_format *empty_format; /* of a valid empty input, which does not set the format */
    pgoref_status failure;
};

pgoref_merge *pgoref_merge_new(const pgoref_input *result)
{
    pgoref_merge *merge = malloc(sizeof *merge);
    if (merge) {
        *merge = (pgoref_merge){.result = *result, .format_is_given = result->format != NULL};
    }
    return merge;
}

static void release_state(pgoref_merge *merge)
{
    if (merge->state) {
        merge->result.format->merger->release(merge->state);
        free(merge->state);
        merge->state = NULL;
    }
}

/* Until an input is valid, each one may set the format. */
static pgoref_status begin(pgoref_merge *merge, const pgoref_format *format)
{
    release_state(merge);
    if (!merge->format_is_given) {
        merge->result.format = format;
    }
    const pgoref_status status = pgoref_identify(&merge->result); /* checks the dialect */
    if (status != PGOREF_OK) {
        return status;
    }
    const merger *kind = merge->result.format->merger;
    if (!kind) {
        return report_unsupported(&merge->result, "%s profiles cannot be merged",
                                  merge->result.format->name);
    }
    merge->state = calloc(1, kind->state_size);
    if (!merge->state) {
        return PGOREF_NO_MEMORY;
    }
    return pgoref_require_filters(&merge->result, kind->filters);
}

/* Unlike pgoref_check(), this follows the input's `lenient` and `salvage`. */
static pgoref_status validate(pgoref_input *input)
{
    arena memory = {0};
    void *content = NULL;
    const pgoref_status status = pgoref_read_content(input, &memory, &content);
    arena_free(&memory);
    return status;
}

/* A valid input of another format is a conflict. If it were skipped instead, the order of the
 * inputs would choose the format. */
static pgoref_status refuse_other_format(const pgoref_merge *merge, pgoref_input *input)
{
    const pgoref_status status = validate(input);
    if (status != PGOREF_OK) {
        return status;
    }
    report(input, (pgoref_error){.remedy = PGOREF_REMEDY_PICK_FORMAT},
           "is %s, but the merge is of %s", input->format->name, merge->result.format->name);
    return PGOREF_CONFLICT;
}

static pgoref_status add_identified(pgoref_merge *merge, pgoref_input *input, uint64_t weight)
{
    if (merge->added == 0) {
        const pgoref_status status = begin(merge, input->format);
        if (status != PGOREF_OK) {
            return status;
        }
    }
    if (input->format != merge->result.format) {
        return refuse_other_format(merge, input);
    }
    const pgoref_status status =
        input->format->merger->add(merge->state, &merge->result, input, weight);
    if (status == PGOREF_OK) {
        merge->added++;
    }
    return status;
}

/* An empty file's format is known only from its name, so it must not set that of the merge. */
static pgoref_status add_empty(pgoref_merge *merge, pgoref_input *input)
{
    const pgoref_status status = validate(input);
    if (status == PGOREF_OK) {
        merge->empty_format = input->format;
    }
    return status;
}

static pgoref_status add(pgoref_merge *merge, pgoref_input *input, uint64_t weight)
{
    if (is_blank_file(input->bytes)) {
        return add_empty(merge, input);
    }
    const pgoref_status status = pgoref_identify(input);
    if (status != PGOREF_OK) {
        return status;
    }
    return add_identified(merge, input, weight);
}

/* Turns an error that has an offset into a note: under salvage it is a loss, not a failure. */
static void report_as_loss(void *context, const pgoref_error *error)
{
    const pgoref_reporter *reporter = context;
    pgoref_error loss = *error;
    if (error->has_offset) {
        loss.is_note = true;
    }
    if (reporter->report) {
        reporter->report(reporter->context, &loss);
    }
}

/* True for a text that was cut too short for its format to be recognised. */
static bool is_fragment(pgoref_bytes bytes)
{
    return bytes.size <= PGOREF_INPUT_LIMIT && !pgoref_describe_foreign(bytes) &&
           bytes_index(bytes, 0) == bytes.size &&
           (bytes_index(bytes, '\n') == bytes.size || is_blank_file(bytes));
}

static pgoref_status leave_out(const pgoref_input *input)
{
    report(input, (pgoref_error){.is_note = true}, "left out: it has no whole record");
    return PGOREF_OK;
}

/* Salvage refuses a text only if no record is left in it. That must not stop the other inputs. */
static pgoref_status add_salvaged(pgoref_merge *merge, pgoref_input *input, uint64_t weight)
{
    pgoref_input source = *input;
    source.reporter.report = NULL;
    const bool is_identified = pgoref_identify(&source) == PGOREF_OK;
    if (!is_identified && is_fragment(input->bytes)) {
        return leave_out(input);
    }
    if (!is_identified || !(source.format->is_text || source.bytes.size == 0)) {
        return add(merge, input, weight);
    }
    source.reporter = (pgoref_reporter){report_as_loss, &input->reporter};
    const pgoref_status status = add(merge, &source, weight);
    if (status == PGOREF_INVALID) {
        return leave_out(input);
    }
    return status;
}

static pgoref_status check_request(const pgoref_merge *merge, const pgoref_input *input,
                                   uint64_t weight)
{
    if (weight == 0) {
        return report_unsupported(input, "has the weight 0, must have at least 1");
    }
    for (size_t i = 0; i < PGOREF_FILTERS; i++) {
        if (input->filters[i] && !merge->result.filters[i]) {
            return report_unsupported(input, "has a filter; a merge takes those of its result");
        }
    }
    return PGOREF_OK;
}

pgoref_status pgoref_merge_add(pgoref_merge *merge, const pgoref_input *input, uint64_t weight)
{
    if (merge->failure != PGOREF_OK) {
        return merge->failure;
    }
    pgoref_input source = *input;
    pgoref_status status = check_request(merge, &source, weight);
    if (status == PGOREF_OK) {
        if (source.salvage) {
            status = add_salvaged(merge, &source, weight);
        } else {
            status = add(merge, &source, weight);
        }
    }
    if (status != PGOREF_INVALID) { /* the merge may go on after an invalid input */
        merge->failure = status;
    }
    return status;
}

void pgoref_merge_set_dialect(pgoref_merge *merge, unsigned dialect)
{
    merge->result.dialect = dialect;
}

/* A part of a text would pass for a profile, so a failure must leave none in `out`. */
static pgoref_status write_result(pgoref_merge *merge, pgoref_buffer *out)
{
    const merger *kind = merge->result.format->merger;
    if (out->drain && kind->streams && !has_filters(&merge->result)) {
        return kind->finish(merge->state, &merge->result, out);
    }
    pgoref_buffer whole = {0};
    pgoref_status status = kind->finish(merge->state, &merge->result, &whole);
    if (status == PGOREF_OK) {
        status = buffer_move(out, &whole);
    }
    pgoref_buffer_free(&whole);
    return status;
}

pgoref_status pgoref_merge_finish(pgoref_merge *merge, pgoref_buffer *out)
{
    if (merge->failure == PGOREF_OK && merge->added == 0 && merge->empty_format) {
        pgoref_input empty = {.name = merge->result.name,
                              .format = merge->empty_format,
                              .reporter = merge->result.reporter};
        merge->failure = add_identified(merge, &empty, 1);
    }
    if (merge->failure != PGOREF_OK) {
        return merge->failure;
    }
    if (merge->added == 0) {
        return report(&merge->result, (pgoref_error){0}, "has no valid input to be merged from");
    }
    merge->failure = PGOREF_UNSUPPORTED; /* a merge finishes once, so later calls fail */
    const pgoref_status status = pgoref_identify(&merge->result);
    return status != PGOREF_OK ? status : write_result(merge, out);
}

void pgoref_merge_free(pgoref_merge *merge)
{
    if (merge) {
        release_state(merge);
        free(merge);
    }
}
