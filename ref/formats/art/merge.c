/* Merging (spec/art.md, 6): the joined rules, written in order. */
#include "join.h"

#include <pgoref/support/report.h>

static pgoref_status add(void *state, const pgoref_input *result, const pgoref_input *input,
                         uint64_t weight)
{
    pgoref_input source = *input;
    source.dialect = result->dialect;
    pgoref_status status = art_check_filters(result);
    if (status != PGOREF_OK) {
        return status;
    }
    status = art_set_add(state, &source);
    if (status == PGOREF_OK && weight > 1) {
        report(input, (pgoref_error){.is_note = true},
               "its weight changes nothing, since ART rules have no counts");
    }
    return status;
}

typedef struct {
    pgoref_buffer *out;
    pgoref_buffer frame; /* the header or the footer, held back in case the filters keep no rule */
    bool has_rule;
} writer;

static void put_rule(pgoref_buffer *out, const art_joined *rule, pgoref_bytes caches)
{
    art_put_entry(out, &(art_entry){.annotation = rule->annotation,
                                    .flags = rule->tally.flags,
                                    .type = rule->name});
    if (caches.size > 0) {
        put_char(out, '+');
        put_bytes(out, caches);
    }
    put_char(out, '\n');
}

static void write_joined(void *context, const art_joined *rule)
{
    writer *w = context;
    if (rule->name.size == 0) {
        put_bytes(&w->frame, rule->comments);
        return;
    }
    if (!w->has_rule) {
        /* A blank line ends the header. It also keeps a rule's comments from being read as one. */
        if (w->frame.size > 0 || art_closes_header(rule->comments)) {
            put_char(&w->frame, '\n');
        }
        buffer_move(w->out, &w->frame);
        w->has_rule = true;
    }
    put_bytes(w->out, rule->comments);
    /* No line can hold both forms of inline cache. */
    const pgoref_bytes bare = {rule->caches.data, bytes_index(rule->caches, ']')};
    const pgoref_bytes sites = bytes_after(rule->caches, bare.size);
    if (bare.size > 0 || sites.size == 0) {
        put_rule(w->out, rule, bare);
    }
    if (sites.size > 0) {
        put_rule(w->out, rule, sites);
    }
}

static pgoref_status finish(void *state, const pgoref_input *result, pgoref_buffer *out)
{
    writer w = {.out = out};
    pgoref_status status = art_set_visit(state, result, true, write_joined, &w);
    const bool has_filter = result->filters[PGOREF_FILTER_FLAGS] ||
                            result->filters[PGOREF_FILTER_PATTERN] ||
                            result->filters[PGOREF_FILTER_EXCLUDE];
    if (status == PGOREF_OK && has_filter && !w.has_rule) { /* the output may be an input */
        status =
            report(result, (pgoref_error){0}, "is not written, since the filters keep no rule");
    }
    if (status == PGOREF_OK) {
        status = buffer_move(out, &w.frame);
    }
    pgoref_buffer_free(&w.frame);
    return status;
}

static void release(void *state)
{
    art_set_free(state);
}

const merger art_merger = {sizeof(art_set), add, finish, release, ART_FILTERS};
