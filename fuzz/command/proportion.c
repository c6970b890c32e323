/* Time, memory and output must stay within a fixed multiple of the input's size. Where the work is
 * known to be the product of two sizes, it must stay within a multiple of that. */
#include "session.h"

#include <pgoref/support/number.h>

enum { STEPS_PER_BYTE = 1000, BYTES_PER_BYTE = 400, FREE_BYTES = 4096 };
enum { STEPS_PER_PAIR = 50, MOST_PAIRS = 40 << 20 };

static bool is_command(const arguments *args, const char *name)
{
    return strcmp(args->command->name, name) == 0;
}

static uint64_t size_of_words(const session *s)
{
    uint64_t size = 0;
    for (size_t i = 0; i < s->words.count; i++) {
        size += s->words.items[i].size + 1;
    }
    return size;
}

static uint64_t size_of_files(trial *t, const session *s, const arguments *args)
{
    uint64_t size = 0;
    for (size_t i = 0; i < s->file_count; i++) {
        size += s->files[i].content.size;
    }
    /* `check` reads a file again each time that it is named. */
    for (size_t i = 1; is_command(args, "check") && i < args->operand_count; i++) {
        size += get_file(args->operands[i], &t->memory).size;
    }
    return size;
}

static pgoref_bytes first_operand(trial *t, const session *s, const arguments *args)
{
    const char *path = args->operands[0];
    return strcmp(path, "-") == 0 ? session_file(s, path) : get_file(path, &t->memory);
}

/* ---- The exceptions ---- */

static bool is_art(pgoref_bytes profile, const arguments *args)
{
    pgoref_input input = {.bytes = profile, .format = args->settings.format};
    return pgoref_identify(&input) == PGOREF_OK && input.format == pgoref_format_named("art");
}

static bool has_wildcard(pgoref_bytes profile)
{
    return bytes_index(profile, '*') < profile.size || bytes_index(profile, '?') < profile.size;
}

static uint64_t longest_line(pgoref_bytes text)
{
    size_t longest = 0;
    while (text.size > 0) {
        longest = max_size(longest, bytes_take_until(&text, '\n').size);
    }
    return longest;
}

/* Each filter is tried on each name. Trying one wildcard rule on one name costs the product of
 * their sizes. */
static uint64_t pairs_to_try(trial *t, const session *s, const arguments *args)
{
    if (has_filter(args)) {
        return size_of_words(s) * size_of_files(t, s, args);
    }
    if (!is_command(args, "match")) {
        return 0;
    }
    const pgoref_bytes profile = first_operand(t, s, args);
    if (!is_art(profile, args) || !has_wildcard(profile)) {
        return 0;
    }
    const pgoref_bytes list = session_file(s, "-");
    return longest_line(profile) * (size_of_words(s) + list.size) +
           profile.size * (size_of_words(s) + longest_line(list));
}

static uint64_t pairs_to_print(trial *t, const session *s, const arguments *args)
{
    if (!is_command(args, "encode")) {
        return 0;
    }
    /* Each row of a trace table starts with the table's prefix. A row's JSON has over 32 bytes. */
    const pgoref_bytes json = first_operand(t, s, args);
    const bool has_prefix = bytes_find(json, bytes_of("\"prefix\"")) < json.size;
    return has_prefix ? (uint64_t)json.size * json.size / 32 : 0;
}

/* Each --repeat of `patch` can make the result longer by the whole file. */
static uint64_t size_of_repeats(trial *t, const session *s, const arguments *args)
{
    uint64_t size = 0;
    for (size_t i = 0; is_command(args, "patch") && i < args->option_count; i++) {
        if (strcmp(args->options[i].spec->name, "repeat") == 0) {
            size += size_of_files(t, s, args);
        }
    }
    return size;
}

allowance allowance_of(trial *t, const session *s, const arguments *args)
{
    /* These make as much as their options and recipes ask for. */
    if (args->command->runs_a_program || is_command(args, "gen") || is_command(args, "corpus")) {
        return (allowance){0};
    }
    const uint64_t repeats = size_of_repeats(t, s, args);
    const uint64_t size = FREE_BYTES + size_of_words(s) + size_of_files(t, s, args) + repeats;
    const uint64_t printed = pairs_to_print(t, s, args);
    const uint64_t pairs = pairs_to_try(t, s, args) + printed;
    return (allowance){.steps = size * STEPS_PER_BYTE + pairs * STEPS_PER_PAIR,
                       .bytes = size * BYTES_PER_BYTE + printed,
                       .is_too_slow = pairs + repeats > MOST_PAIRS};
}

void require_proportion(const ending_state *end)
{
    const allowance *allowed = &end->allowed;
    uint64_t written = end->streams.output.size + end->streams.errors.size;
    for (size_t i = 0; i < end->after.count; i++) {
        written += end->after.files[i].content.size;
    }
    REQUIRE(allowed->bytes == 0 || (uint64_t)end->used.peak <= allowed->bytes);
    REQUIRE(allowed->bytes == 0 || written <= allowed->bytes);
}
