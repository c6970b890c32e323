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
    bool has_comments, has_rule;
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
    /* A blank line ends the header. It also keeps a rule's comments from being read as a header. */
    if (rule->name.size > 0 && !w->has_rule) {
        if (w->has_comments || art_closes_header(rule->comments)) {
            put_char(w->out, '\n');
        }
        w->has_rule = true;
    }
    put_bytes(w->out, rule->comments);
    w->has_comments |= rule->comments.size > 0;
    if (rule->name.size > 0) {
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
}

static pgoref_status finish(void *state, const pgoref_input *result, pgoref_buffer *out)
{
    writer w = {.out = out};
    const pgoref_status status = art_set_visit(state, result, true, write_joined, &w);
    if (status == PGOREF_OK && has_filters(result) &&
        !w.has_rule) { /* the output may be an input */
        return report(result, (pgoref_error){0}, "is not written, since the filters keep no rule");
    }
    return first_failure(status, out->status);
}

static void release(void *state)
{
    art_set_free(state);
}

const merger art_merger = {.state_size = sizeof(art_set),
                           .add = add,
                           .finish = finish,
                           .release = release,
                           .filters = ART_FILTERS,
                           .streams = true};
