/* The mutator knows no layout. It picks fields from the format's walk, and writes an edit for
 * pgoref_patch(). */
#include <pgoref/mutate.h>

#include "formats/format.h"
#include "golden/locate.h"
#include "support/random.h"

#include <pgoref/support/number.h>
#include <stdio.h>

enum { CALLS_PER_EDIT = 32, AGAIN_PERCENT = 60, RESEAL_PERCENT = 95, PATH_SIZE = 96 };

/* ---- Drawing fields ---- */

typedef struct {
    pgoref_field field; /* without its strings */
    char path[PATH_SIZE];
} choice;

typedef struct {
    rng *random;
    size_t fault; /* its offset, or SIZE_MAX */
    uint32_t count, weights;
    choice any, other;
    choice culprit; /* the field at the fault; editing it may fix the file */
} draw;

static void note_fault(void *context, const pgoref_error *error)
{
    draw *d = context;
    if (error->has_offset) {
        d->fault = min_size(d->fault, error->offset);
    }
}

static void choose(choice *chosen, const pgoref_field *field)
{
    chosen->field = *field;
    snprintf(chosen->path, sizeof chosen->path, "%s", field->path);
}

static void sample_field(void *context, const pgoref_field *field)
{
    draw *d = context;
    /* Sizes, counts and fields outside any list affect more of the file than a record's values. */
    const uint32_t weight = field->role != PGOREF_FIELD_VALUE || !strchr(field->path, '[') ? 3 : 1;
    d->weights += weight;
    d->count++;
    if (random_below(d->random, d->weights) < weight) {
        choose(&d->any, field);
    }
    if (random_below(d->random, d->count) == 0) {
        choose(&d->other, field);
    }
    if (field->offset == d->fault) {
        choose(&d->culprit, field);
    }
}

/* Returns the field's path or that of a part around it. With `is_element`, prefers a path that
 * ends in "[N]". */
static pgoref_bytes random_part(rng *random, pgoref_bytes path, bool is_element)
{
    pgoref_bytes chosen = path;
    uint32_t count = 0;
    for (; path.size > 0; path = path_parent(path)) {
        if (is_element && path.data[path.size - 1] != ']') {
            continue;
        }
        count++;
        if (random_below(random, count) == 0) {
            chosen = path;
        }
    }
    return chosen;
}

/* ---- Writing an edit ---- */

static uint64_t random_number(rng *random, const pgoref_field *field, uint64_t other)
{
    const uint32_t bits = (uint32_t)field->size * 8;
    const uint64_t power = (uint64_t)1 << random_below(random, bits);
    /* A high bit, which is lost when a count is multiplied by a record size. */
    const uint64_t wrap = (uint64_t)1 << (bits - 1 - random_below(random, 4));
    const uint64_t nudge = (uint64_t)random_below(random, 3) - 1;
    const uint64_t small = random_count(random, 6);
    const uint64_t numbers[] = {field->value + 1,
                                field->value - 1,
                                field->value + small,
                                field->value - small,
                                field->value ^ power,
                                other + nudge,
                                power + nudge,
                                nudge,
                                small,
                                0 - small,
                                field->value + wrap,
                                UINT64_MAX};
    return RANDOM_ITEM(random, numbers) & UINT64_MAX >> (64 - bits);
}

static void put_noise(rng *random, pgoref_buffer *edit)
{
    for (uint64_t left = random_count(random, 6) + 1; left > 0; left--) {
        uint32_t byte = 0;
        if (!random_chance(random, 10)) {
            byte = random_below(random, 128);
        }
        put_hex(edit, byte, 2);
    }
}

static void put_value(rng *random, pgoref_bytes file, const pgoref_field *field,
                      const pgoref_field *other, pgoref_buffer *edit)
{
    static const char *const limits[] = {"0", "-1", "4294967296", "9223372036854775807",
                                         "18446744073709551615"};
    if (field->type == PGOREF_FIELD_UNSIGNED || field->type == PGOREF_FIELD_SIGNED) {
        put_decimal(edit, random_number(random, field, other->value));
    } else if (field->type == PGOREF_FIELD_TEXT && random_chance(random, 25)) {
        put_text(edit, RANDOM_ITEM(random, limits));
    } else {
        const pgoref_field *source = random_chance(random, 50) ? other : field;
        uint32_t size = (uint32_t)source->size;
        if (source->type == PGOREF_FIELD_STRING) {
            size--; /* without the NUL */
        }
        uint32_t kept = size;
        if (!random_chance(random, 75)) {
            kept = random_below(random, size);
        }
        put_text(edit, "hex:");
        put_hex_bytes(edit, (pgoref_bytes){file.data + source->offset, kept});
        if (source == field && kept == size) {
            put_noise(random, edit);
        }
    }
}

static void put_edit(const draw *d, pgoref_bytes file, pgoref_buffer *edit)
{
    rng *random = d->random;
    const choice *chosen = &d->any;
    if (d->culprit.path[0] && random_chance(random, 60)) {
        chosen = &d->culprit;
    }
    const pgoref_bytes path = bytes_of(chosen->path);
    const uint32_t kind = random_below(random, 100);
    const pgoref_bytes around = random_part(random, path, kind < 85);
    if (kind < 55) {
        put_format(edit, "set %s=", chosen->path);
        put_value(random, file, &chosen->field, &d->other.field, edit);
    } else if (kind < 85) {
        put_format(edit, "%s %.*s", kind < 75 ? "repeat" : "remove", QUOTED(around));
    } else if (kind < 90) {
        put_format(edit, "cut $%.*s", QUOTED(around));
    } else if (kind < 95) {
        put_format(edit, "pad %.*s=", QUOTED(around));
        put_noise(random, edit);
    } else {
        put_format(edit, "trim %.*s=%u", QUOTED(around), (unsigned)random_count(random, 4) + 1);
    }
}

/* ---- One file ---- */

/* False if there is no field, the edit does not apply, or the result does not fit. */
static bool edit_field(rng *random, uint8_t *data, size_t *size, size_t capacity)
{
    const pgoref_input input = {.bytes = {data, *size}};
    draw d = {.random = random, .fault = SIZE_MAX};
    pgoref_check(&(pgoref_input){.bytes = input.bytes, .reporter = {note_fault, &d}});
    if (pgoref_walk_fields(&input, sample_field, &d) != PGOREF_OK || d.count == 0) {
        return false;
    }
    pgoref_buffer edit = {0};
    pgoref_buffer result = {0};
    put_edit(&d, input.bytes, &edit);
    const char *text = buffer_string(&edit);
    const bool reseals = random_chance(random, RESEAL_PERCENT);
    const bool is_edited = pgoref_patch(&input, &text, 1, reseals, &result) == PGOREF_OK &&
                           result.size > 0 && result.size <= capacity;
    if (is_edited) {
        memcpy(data, result.data, result.size);
        *size = result.size;
    }
    pgoref_buffer_free(&edit);
    pgoref_buffer_free(&result);
    return is_edited;
}

static size_t mutate_file(rng *random, uint8_t *data, size_t size, size_t capacity,
                          pgoref_byte_mutator *mutate_bytes)
{
    bool is_edited = false;
    if (!mutate_bytes || random_below(random, CALLS_PER_EDIT) == 0) {
        do {
            if (edit_field(random, data, &size, capacity)) {
                is_edited = true;
            }
        } while (random_chance(random, AGAIN_PERCENT));
    }
    if (is_edited || !mutate_bytes || capacity == 0) {
        return size;
    }
    size = mutate_bytes(data, size, capacity);
    const pgoref_format *format = NULL;
    for (size_t i = 0; size > 0 && (format = pgoref_format_at(i)); i++) {
        if (format->reseal && format->recognise((pgoref_bytes){data, size}) &&
            random_chance(random, RESEAL_PERCENT)) {
            format->reseal(&(pgoref_buffer){.data = data, .size = size, .capacity = size});
        }
    }
    return size;
}

size_t pgoref_mutate(uint8_t *data, size_t size, size_t capacity, uint64_t seed,
                     pgoref_byte_mutator *mutate_bytes)
{
    const pgoref_bytes separator = bytes_of(PGOREF_MUTATOR_SEPARATOR);
    const pgoref_bytes all = {data, min_size(size, capacity)};
    rng random = {seed};
    size_t start = 0;
    size_t end = 0;
    uint32_t count = 0;
    for (size_t at = 0; at <= all.size; at += separator.size) {
        const size_t file_size = bytes_find(bytes_after(all, at), separator);
        if (random_below(&random, ++count) == 0) {
            start = at;
            end = at + file_size;
        }
        at += file_size;
    }
    /* Move the later files to the end of the buffer, so that the chosen file can grow. */
    const size_t tail = all.size - end;
    memmove(data + capacity - tail, data + end, tail);
    end = start +
          mutate_file(&random, data + start, end - start, capacity - tail - start, mutate_bytes);
    memmove(data + end, data + capacity - tail, tail);
    return end + tail;
}
