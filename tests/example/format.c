/* A small format to copy from: folded stacks, as folded.md describes them. It is not part of the
 * library. tests/cli/test_layout.py adds it to a copy of the tree, as ref/README.md says. */
#include "formats/format.h"
#include "formats/indexer.h"
#include "spec/folded_rules.h"
#include "support/place.h"

#include <pgoref/support/number.h>
#include <pgoref/support/text.h>

const pgoref_rule folded_rules[] = FOLDED_RULE_TABLE;

typedef struct {
    bytes_list frames;
    uint64_t count;
} folded_stack;

typedef struct {
    LIST_OF(folded_stack) stacks;
} folded_profile;

#define MODEL_OWNER folded_stack
static const model_member stack_members[] = {
    MODEL_LIST_MEMBER(frames, model_texts, REQUIRED),
    MODEL_MEMBER(count, model_u64, REQUIRED),
};
static DESCRIBE_OBJECT(stack_type, stack_members, MODEL_ONE_LINE);
#undef MODEL_OWNER
static DESCRIBE_LIST(stacks_type, stack_type, MODEL_INDENTED);

#define MODEL_OWNER folded_profile
static const model_member profile_members[] = {
    MODEL_LIST_MEMBER(stacks, stacks_type, OPTIONAL),
};
static DESCRIBE_OBJECT(profile_type, profile_members, MODEL_INDENTED, .format = "folded");
#undef MODEL_OWNER

static pgoref_status refuse(const pgoref_input *input, int rule, pgoref_bytes where,
                            const char *message)
{
    if (!RULE_IS_ENFORCED(rule)) {
        return PGOREF_OK;
    }
    line_counter counted = {0};
    return report(input, error_in_text(input, &counted, &folded_rules[rule], where), "%s", message);
}

/* `frames` may be NULL. */
static pgoref_status parse_line(const field_sink *sink, pgoref_bytes line, size_t index,
                                pgoref_buffer *frames, uint64_t *count)
{
    const size_t head = bytes_through_last(line, ' ').size;
    pgoref_bytes rest = {line.data, head > 0 ? head - 1 : line.size};
    const pgoref_bytes digits = bytes_after(line, head > 0 ? head : line.size);
    bool more = true;
    for (size_t i = 0; more; i++) {
        more = bytes_index(rest, ';') < rest.size;
        const pgoref_bytes frame = bytes_take_until(&rest, ';');
        if (frame.size == 0 &&
            refuse(sink->input, FOLDED_RULE_FRAME, frame, "the frame is empty") != PGOREF_OK) {
            return PGOREF_INVALID;
        }
        if (sink->visit) {
            visit_text(sink, frame, "a function", "stacks[%zu].frames[%zu]", index, i);
        }
        if (frames) {
            buffer_append(frames, &frame, sizeof frame);
        }
    }
    if (sink->visit && digits.size > 0) {
        visit_text(sink, digits, "times it was seen", "stacks[%zu].count", index);
    }
    if (parse_digits(digits, 10, count) != NUMBER_OK) {
        return refuse(sink->input, FOLDED_RULE_COUNT, digits,
                      "the line must end in a decimal count below 2^64");
    }
    return PGOREF_OK;
}

/* Without `memory`, only checks. */
static pgoref_status parse(const field_sink *sink, arena *memory, folded_profile *profile)
{
    pgoref_bytes rest = sink->input->bytes;
    pgoref_buffer stacks = {0};
    pgoref_status status = PGOREF_OK;
    for (size_t i = 0; status == PGOREF_OK && rest.size > 0; i++) {
        if (bytes_index(rest, '\n') == rest.size) {
            status = refuse(sink->input, FOLDED_RULE_TRUNCATED, bytes_after(rest, rest.size),
                            "the last line has no newline");
            break;
        }
        pgoref_buffer frames = {0};
        folded_stack stack = {0};
        status = parse_line(sink, bytes_take_until(&rest, '\n'), i, memory ? &frames : NULL,
                            &stack.count);
        if (memory) {
            KEEP_LIST(stack.frames, memory, &frames);
            buffer_append(&stacks, &stack, sizeof stack);
        }
    }
    if (!memory) {
        return status;
    }
    KEEP_LIST(profile->stacks, memory, &stacks);
    return first_failure(status, memory->status);
}

static pgoref_status check(const pgoref_input *input, pgoref_field_visitor *visit, void *context)
{
    return parse(&(field_sink){input, visit, .context = context}, NULL, NULL);
}

static pgoref_status read_profile(const pgoref_input *input, arena *memory, void *model)
{
    return parse(&(field_sink){.input = input}, memory, model);
}

static pgoref_status refuse_stack(const pgoref_input *output, size_t index)
{
    pgoref_buffer path = {0};
    pgoref_buffer message = {0};
    put_format(&path, "stacks[%zu].frames", index);
    put_text(&message, "must be one or more frames, none empty or with a ; or an LF");
    return report_built(output, (pgoref_error){.rule = &folded_rules[FOLDED_RULE_FRAME]}, &path,
                        &message);
}

static pgoref_status write_profile(const pgoref_input *output, const void *model, bool as_given,
                                   pgoref_buffer *out)
{
    (void)as_given;
    const folded_profile *profile = model;
    pgoref_status status = PGOREF_OK;
    for (size_t i = 0; i < profile->stacks.count; i++) {
        const folded_stack *stack = &profile->stacks.items[i];
        bool is_good = stack->frames.count > 0;
        for (size_t f = 0; f < stack->frames.count; f++) {
            const pgoref_bytes frame = stack->frames.items[f];
            is_good = is_good && frame.size > 0 && bytes_index(frame, ';') == frame.size &&
                      bytes_index(frame, '\n') == frame.size;
            put_text(out, f > 0 ? ";" : "");
            put_bytes(out, frame);
        }
        put_char(out, ' ');
        put_decimal(out, stack->count);
        put_char(out, '\n');
        if (!is_good && status == PGOREF_OK) {
            status = refuse_stack(output, i);
        }
    }
    return first_failure(out->status, status);
}

/* A function is the last frame of a stack. The other frames are only made known. */
static pgoref_status index_stacks(void *state, const pgoref_input *input, arena *memory,
                                  const index_sink *functions, pgoref_traits *traits)
{
    (void)traits;
    const folded_profile *profile = state;
    const pgoref_status status = read_profile(input, memory, state);
    for (size_t i = 0; status == PGOREF_OK && i < profile->stacks.count; i++) {
        const folded_stack *stack = &profile->stacks.items[i];
        for (size_t f = 0; f < stack->frames.count; f++) {
            const bool is_leaf = f + 1 == stack->frames.count;
            index_function(functions, stack->frames.items[f], is_leaf ? i : NO_LOCATOR,
                           is_leaf ? stack->count : 0);
        }
    }
    return status;
}

static pgoref_status read_function(void *state, const record_sink *sink, const uint64_t *locators,
                                   size_t count)
{
    const folded_profile *profile = state;
    for (size_t i = 0; i < count; i++) {
        const folded_stack *stack = &profile->stacks.items[locators[i]];
        pgoref_record record = {.kind = "sample", .count = stack->count};
        if (stack->frames.count > 1) {
            record.target = stack->frames.items[stack->frames.count - 2];
        }
        emit_record(sink, &record);
    }
    return PGOREF_OK;
}

static const indexer folded_indexer = {
    .state_size = sizeof(folded_profile), .index = index_stacks, .read = read_function};

/* The first line starts with several frames and ends in a count. A count alone would also claim
 * damaged .fdata files. */
static bool recognise(pgoref_bytes bytes)
{
    pgoref_bytes line = bytes_take_until(&bytes, '\n');
    const pgoref_bytes digits = bytes_after_last(line, ' ');
    const pgoref_bytes first_word = bytes_take_until(&line, ' ');
    uint64_t count = 0;
    return bytes_index(first_word, ';') < first_word.size &&
           parse_digits(digits, 10, &count) != NUMBER_MALFORMED;
}

const pgoref_format folded_format = {
    .name = "folded",
    .extension = ".folded",
    .dialects = (const char *const[]){"flamegraph", NULL},
    .is_text = true,
    .rules = folded_rules,
    .rule_count = FOLDED_RULES,
    .all_rule_count = FOLDED_ALL_RULES,
    .recognise = recognise,
    .check = check,
    .model = &profile_type,
    .read = read_profile,
    .write = write_profile,
    .indexer = &folded_indexer,
};
