/* Fuzzes the calls of art.h. The input is a text, then a pattern and a name on a line each. */
#include "harness.h"

#include <ctype.h>
#include <pgoref/art.h>
#include <pgoref/support/number.h>
#include <pgoref/support/report.h>

enum { LONGEST_COMPARED = 200 };

/* ---- The parts of a rule ---- */

static bool is_joined(pgoref_bytes whole, pgoref_bytes start, const char *middle, pgoref_bytes end)
{
    return whole.size == start.size + strlen(middle) + end.size && bytes_start_with(whole, start) &&
           bytes_start_with(bytes_after(whole, start.size), bytes_of(middle)) &&
           bytes_end_with(whole, end);
}

/* Any text can be taken apart. Each step must take some of it, and nothing else. */
static void require_steps(pgoref_bytes parameters, pgoref_bytes caches)
{
    pgoref_bytes rest = parameters;
    for (pgoref_bytes type; pgoref_art_next_parameter(&rest, &type); parameters = rest) {
        REQUIRE(type.size > 0 && is_joined(parameters, type, "", rest));
    }
    REQUIRE(rest.size == 0);
    rest = caches;
    for (pgoref_art_site site; pgoref_art_next_site(&rest, &site); caches = rest) {
        const size_t mark = caches.data[0] == ']';
        REQUIRE(rest.size < caches.size);
        REQUIRE(mark + site.receiver.size + site.seen.size + rest.size == caches.size);
    }
}

static void require_parts(const pgoref_art_rule *rule)
{
    const pgoref_art_parts parts = pgoref_art_split(rule->name);
    REQUIRE(bytes_equal(parts.type, rule->type) && bytes_equal(parts.method, rule->method));
    REQUIRE(rule->method.size == 0 || is_joined(rule->name, rule->type, "->", rule->method));
    REQUIRE(rule->is_pattern == pgoref_art_is_pattern(rule->name));
    require_steps(parts.parameters, rule->caches);
}

/* ---- A transcript of all that a parse reports and builds ---- */

typedef struct {
    pgoref_buffer text;
    unsigned wanted_flags; /* for the predicate */
    bool is_no_profile;
    size_t rules, refused;
} transcript;

static void note_error(void *context, const pgoref_error *error)
{
    transcript *log = context;
    log->is_no_profile |= error->rule == pgoref_rule_named("ART-NOT-PROFILE");
    put_error(&log->text, error);
    put_format(&log->text, " %zu\n", error->offset);
}

static bool is_wanted(void *context, const pgoref_art_rule *rule)
{
    transcript *log = context;
    const bool wanted = (rule->flags & log->wanted_flags) == log->wanted_flags;
    log->refused += !wanted;
    return wanted;
}

static void note_text(void *context, pgoref_bytes text)
{
    transcript *log = context;
    put_bytes(&log->text, text);
    put_char(&log->text, '\n');
}

static void note_rule_parts(transcript *log, const pgoref_art_rule *rule)
{
    REQUIRE((rule->flags & log->wanted_flags) == log->wanted_flags);
    require_parts(rule);
    log->rules++;
    put_format(&log->text, "%zu %s\n", rule->line, pgoref_art_flag_letters(rule->flags));
    note_text(log, rule->annotation);
    note_text(log, rule->name);
    note_text(log, rule->caches);
    note_text(log, rule->comment);
}

static void note_class(void *context, const pgoref_art_rule *rule)
{
    REQUIRE(rule->method.size == 0);
    note_rule_parts(context, rule);
}

static void note_method(void *context, const pgoref_art_rule *rule)
{
    REQUIRE(rule->method.size > 0);
    note_rule_parts(context, rule);
}

static pgoref_art_builder record_in(transcript *log, pgoref_input *input)
{
    input->reporter = (pgoref_reporter){note_error, log};
    return (pgoref_art_builder){note_class, note_method, note_text, is_wanted, is_wanted, log};
}

/* ---- Parsing ---- */

static pgoref_status parse_in_pieces(trial *t, pgoref_input input, transcript *log)
{
    const pgoref_art_builder builder = record_in(log, &input);
    pgoref_art_stream *stream = pgoref_art_stream_new(&input, &builder);
    REQUIRE(stream);
    for (pgoref_bytes rest = input.bytes; rest.size > 0;) {
        pgoref_bytes piece = {rest.data, min_size(rest.size, random_count(&t->random, 8))};
        rest = bytes_after(rest, piece.size);
        piece.data = exact_copy(t, piece);
        pgoref_art_stream_feed(stream, piece);
    }
    return pgoref_art_stream_finish(stream);
}

static void check_parsers(trial *t, pgoref_input input)
{
    transcript whole = {.wanted_flags = (unsigned)random_count(&t->random, 2)};
    transcript streamed = whole;
    transcript single = whole;
    pgoref_art_builder builder = record_in(&whole, &input);
    const pgoref_status status = pgoref_art_parse(&input, &builder);
    const pgoref_bytes expected = keep(t, &whole.text);

    const pgoref_status stream_status = parse_in_pieces(t, input, &streamed);
    const pgoref_bytes found = keep(t, &streamed.text);
    REQUIRE(whole.is_no_profile || (stream_status == status && bytes_equal(found, expected)));

    builder = record_in(&single, &input);
    const bool is_one_rule = pgoref_art_parse_rule(&input, &builder) == PGOREF_OK;
    const pgoref_bytes found_alone = keep(t, &single.text);
    REQUIRE(!is_one_rule || (status == PGOREF_OK && bytes_equal(found_alone, expected)));
    REQUIRE(!is_one_rule || input.salvage || single.rules + single.refused == 1);

    input.format = pgoref_format_named("art");
    input.reporter.report = NULL;
    REQUIRE(pgoref_art_parse(&input, &(pgoref_art_builder){0}) == status);
    REQUIRE(pgoref_read_content(&input, &t->memory, &(void *){NULL}) == status);
}

/* ---- Wildcards: spec/art.md, 5, without the library's shortcuts ---- */

static bool wildcard_takes(size_t stars, uint8_t character)
{
    static const char *const others[] = {"_<>[]", "_<>[]$-", "_<>[]$-/;"};
    return isalnum(character) || (character != 0 && strchr(others[stars], character));
}

static bool part_matches(pgoref_bytes pattern, pgoref_bytes text)
{
    /* ends[i]: the pattern so far can match the first i bytes. */
    bool ends[LONGEST_COMPARED + 1] = {true};
    while (pattern.size > 0) {
        const uint8_t symbol = pattern.data[0];
        const size_t stars = bytes_start_with(pattern, bytes_of("**")) ? 2 : symbol == '*';
        pattern = bytes_after(pattern, max_size(stars, 1));
        for (size_t i = 0; stars > 0 && i < text.size; i++) {
            ends[i + 1] |= ends[i] && wildcard_takes(stars, text.data[i]);
        }
        for (size_t i = text.size; stars == 0 && i > 0; i--) {
            const uint8_t character = text.data[i - 1];
            ends[i] =
                ends[i - 1] && (symbol == '?' ? wildcard_takes(0, character) : symbol == character);
        }
        ends[0] &= stars > 0;
    }
    return ends[text.size];
}

static bool should_cover(pgoref_bytes pattern, pgoref_bytes name)
{
    const pgoref_art_parts a = pgoref_art_split(pattern);
    const pgoref_art_parts b = pgoref_art_split(name);
    if (bytes_equal(a.method, bytes_of("*"))) {
        return part_matches(a.type, b.type);
    }
    return (a.method.size == 0) == (b.method.size == 0) && part_matches(a.type, b.type) &&
           part_matches(a.method_name, b.method_name) && part_matches(a.parameters, b.parameters) &&
           part_matches(a.returns, b.returns);
}

static pgoref_bytes take_name(trial *t, pgoref_bytes *rest)
{
    pgoref_bytes name = bytes_take_until(rest, '\n');
    name.size = min_size(name.size, LONGEST_COMPARED);
    return (pgoref_bytes){exact_copy(t, name), name.size};
}

void fuzz_art_calls(trial *t)
{
    pgoref_bytes rest = t->bytes;
    pgoref_input input = {.name = "input", .bytes = next_file(t, &rest)};
    input.dialect = random_dialect(t, pgoref_format_named("art"));
    input.lenient = random_chance(&t->random, 50);
    input.salvage = random_chance(&t->random, 20);
    check_parsers(t, input);

    const pgoref_bytes pattern = take_name(t, &rest);
    const pgoref_bytes name = take_name(t, &rest);
    REQUIRE(pgoref_art_covers(pattern, name) == should_cover(pattern, name));
    require_steps(pattern, name);
}
