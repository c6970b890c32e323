#include "draft.h"

#include "formats/format.h"

#include <pgoref/support/number.h>
#include <pgoref/support/report.h>

typedef struct {
    splice change;
    size_t order;
    size_t result_end; /* where its inserted bytes end in the result */
} listed_splice;

typedef struct {
    size_t start, end;
} range;

pgoref_status draft_open(draft *d, const pgoref_input *input)
{
    *d = (draft){.input = input};
    if (buffer_reserve(&d->copy, input->bytes.size)) {
        put_bytes(&d->copy, input->bytes);
    }
    return d->copy.status;
}

pgoref_status draft_overwrite(draft *d, size_t offset, pgoref_bytes bytes)
{
    memcpy(d->copy.data + offset, bytes.data, bytes.size);
    buffer_append(&d->overwritten, &(range){offset, offset + bytes.size}, sizeof(range));
    return d->overwritten.status;
}

pgoref_status draft_splice(draft *d, splice change)
{
    const listed_splice listed = {.change = change, .order = d->splices.size};
    buffer_append(&d->splices, &listed, sizeof listed);
    return d->splices.status;
}

static int compare_splices(const void *left, const void *right)
{
    const listed_splice *a = left;
    const listed_splice *b = right;
    if (a->change.offset != b->change.offset) {
        return COMPARE(a->change.offset, b->change.offset);
    }
    if (a->change.removed != b->change.removed) {
        return COMPARE(a->change.removed, b->change.removed);
    }
    return COMPARE(a->order, b->order);
}

static pgoref_status apply_splices(draft *d, pgoref_buffer *result)
{
    buffer_sort(&d->splices, sizeof(listed_splice), compare_splices);
    size_t at = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&d->splices, listed_splice); i++) {
        listed_splice *listed = &BUFFER_ITEMS(&d->splices, listed_splice)[i];
        const splice *change = &listed->change;
        if (change->offset < at) {
            return report_unsupported(d->input,
                                      "two edits overlap at offset 0x%zx; make them in two steps",
                                      change->offset);
        }
        buffer_append(result, d->copy.data + at, change->offset - at);
        put_bytes(result, change->inserted);
        listed->result_end = result->size;
        at = change->offset + change->removed;
    }
    put_bytes(result, bytes_after(buffer_bytes(&d->copy), at));
    return result->status;
}

/* Returns the last of the sorted splices that starts at or before `offset`, or NULL. */
static const listed_splice *last_splice_up_to(const draft *d, size_t offset)
{
    const listed_splice *splices = BUFFER_ITEMS(&d->splices, listed_splice);
    size_t low = 0;
    size_t high = BUFFER_COUNT(&d->splices, listed_splice);
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (splices[middle].change.offset <= offset) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low > 0 ? &splices[low - 1] : NULL;
}

/* Puts back an overwritten byte, wherever the splices have moved it. */
static void restore(const draft *d, size_t offset, pgoref_buffer *result)
{
    size_t moved = offset;
    const listed_splice *before = last_splice_up_to(d, offset);
    if (before) {
        const size_t removed_end = before->change.offset + before->change.removed;
        if (offset < removed_end) {
            return;
        }
        moved = before->result_end + (offset - removed_end);
    }
    result->data[moved] = d->copy.data[offset];
}

static pgoref_status reseal_around_overwritten(const draft *d, pgoref_buffer *result)
{
    const pgoref_status status = d->input->format->reseal(result);
    for (size_t i = 0; i < BUFFER_COUNT(&d->overwritten, range); i++) {
        const range kept = BUFFER_ITEMS(&d->overwritten, range)[i];
        for (size_t offset = kept.start; offset < kept.end; offset++) {
            restore(d, offset, result);
        }
    }
    return status;
}

pgoref_status draft_finish(draft *d, bool reseal, pgoref_buffer *out)
{
    pgoref_buffer result = {0};
    pgoref_status status = apply_splices(d, &result);
    if (status == PGOREF_OK && reseal && d->input->format->reseal) {
        status = reseal_around_overwritten(d, &result);
    }
    if (status == PGOREF_OK) {
        status = buffer_move(out, &result);
    }
    pgoref_buffer_free(&result);
    return status;
}

void draft_free(draft *d)
{
    pgoref_buffer_free(&d->copy);
    pgoref_buffer_free(&d->splices);
    pgoref_buffer_free(&d->overwritten);
}
