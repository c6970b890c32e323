/* A text, line by line: the dialect's verdict on each line, and the message for it. */
#include "art.h"

#include "support/place.h"
#include <pgoref/support/number.h>
#include <pgoref/support/text.h>

#include <stdio.h>

/* ---- Messages ---- */

__attribute__((format(printf, 2, 3))) static void say(art_complaint *complaint, const char *format,
                                                      ...)
{
    const size_t used = strlen(complaint->message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(complaint->message + used, sizeof complaint->message - used, format, arguments);
    va_end(arguments);
}

static void say_fate(art_complaint *complaint, unsigned tool, art_reading reading)
{
    static const char *const tools[] = {
        [PGOREF_ART_R8] = "R8", [PGOREF_ART_PROFGEN] = "profgen", [PGOREF_ART_PROFMAN] = "profman"};
    static const char *const fates[] = {[ART_KEPT] = "keeps this line, though it is malformed",
                                        [ART_REJECTED] = "rejects this line",
                                        [ART_CRASHED] = "rejects this line by crashing",
                                        [ART_DROPPED] = "silently drops this line",
                                        [ART_MISREAD] = "reads this line as something else"};
    say(complaint, "%s%s %s", complaint->message[0] ? "; " : "", tools[tool], fates[reading.fate]);
    if (reading.fate == ART_MISREAD) {
        say(complaint, " (\"%.*s\"%s)", QUOTED(reading.rule), reading.how);
    }
}

static void say_fault(art_complaint *complaint, const art_line *line)
{
    const pgoref_bytes rest = bytes_between(complaint->place, line->text.data + line->text.size);
    uint32_t character = 0;
    if (rest.size == 0) {
        say(complaint, "found the end of the line");
    } else if (next_character(rest, &character) == 0) {
        say(complaint, "found the byte 0x%02x, which is not UTF-8", rest.data[0]);
    } else if (character < ' ' || character > '~') {
        say(complaint, "found U+%04X", (unsigned)character);
    } else {
        const pgoref_bytes found = line->fault == ART_RULE_FLAG_CLASS ? line->letters
                                   : line->fault == ART_RULE_TRAILING_TEXT
                                       ? rest
                                       : (pgoref_bytes){rest.data, 1};
        say(complaint, "found \"%.*s\"", QUOTED(found));
    }
    say(complaint, ", expected %s", line->expected);
}

/* ---- Verdicts ---- */

/* The first rule that the line breaks in the dialect, or ART_RULES. */
static unsigned first_broken(const art_line *line, unsigned dialect)
{
    if (line->expected) {
        return line->fault;
    }
    for (uint64_t marks = line->marks; marks != 0; marks &= marks - 1) {
        const unsigned rule = (unsigned)__builtin_ctzll(marks);
        if (pgoref_rule_applies(&art_rules[rule], dialect)) {
            return rule;
        }
    }
    return ART_RULES;
}

/* A malformed line that the tool keeps is the rule that the tool makes of it. */
static void adopt(art_line *line, pgoref_bytes kept)
{
    pgoref_bytes name = kept;
    const unsigned flags = art_take_flags(&name);
    const pgoref_art_parts parts = pgoref_art_split(name);
    line->letters = (pgoref_bytes){kept.data, kept.size - name.size};
    line->rule = (pgoref_art_rule){
        .flags = flags,
        .name = name,
        .type = parts.type,
        .method = parts.method,
        .comment = trim_end(bytes_after(line->text, bytes_index(line->text, '#'))),
        .is_pattern = pgoref_art_is_pattern(name)};
}

/* Says what the dialect's tools do with a line that breaks a rule. True if it comes to no harm. */
static bool is_kept(unsigned dialect, art_line *line, art_complaint *complaint)
{
    if (dialect == PGOREF_ART_UNION) {
        return false;
    }
    if (dialect == PGOREF_ART_PORTABLE) {
        for (unsigned tool = PGOREF_ART_R8; tool <= PGOREF_ART_PROFMAN; tool++) {
            const art_reading reading = art_read_as(tool, line);
            if (reading.fate != ART_KEPT) {
                say_fate(complaint, tool, reading);
            }
        }
        return false;
    }
    const art_reading reading = art_read_as(dialect, line);
    say_fate(complaint, dialect, reading);
    if (reading.fate == ART_KEPT && line->expected) {
        adopt(line, reading.rule);
    }
    return reading.fate == ART_KEPT;
}

__attribute__((noinline)) static bool judge_breach(unsigned dialect, unsigned rule, art_line *line,
                                                   art_complaint *complaint)
{
    complaint->place = line->places[rule];
    complaint->message[0] = 0;
    const bool is_good = is_kept(dialect, line, complaint);
    complaint->rule = is_good && !line->expected ? NULL : &art_rules[rule];
    say(complaint, "%s", complaint->message[0] ? ": " : "");
    if (line->expected) {
        say_fault(complaint, line);
    } else {
        say(complaint, "%s", art_advice(rule));
    }
    return is_good;
}

bool art_judge(const pgoref_input *input, art_line *line, art_complaint *complaint)
{
    if (!is_strict(input)) {
        line->text = trim_start(trim_end(bytes_after(line->text, bom_size(line->text))));
        line->ending.size = 0;
    }
    art_scan(line);
    const unsigned rule = first_broken(line, input->dialect);
    complaint->rule = NULL;
    return rule == ART_RULES || !RULE_IS_ENFORCED(rule) ||
           judge_breach(input->dialect, rule, line, complaint);
}

/* ---- Texts ---- */

static void complain(art_parser *parser, const art_line *line, const art_complaint *complaint,
                     bool is_good)
{
    const pgoref_input *input = parser->input;
    if (!is_good && parser->looks_ahead) {
        parser->looks_ahead = false;
        parser->has_given_up =
            RULE_IS_ENFORCED(ART_RULE_NOT_PROFILE) && art_is_no_profile(input->bytes);
    }
    if (parser->has_given_up) {
        const pgoref_error error = {
            .rule = &art_rules[ART_RULE_NOT_PROFILE], .has_offset = true, .line = 1, .column = 1};
        parser->status = report(input, error,
                                "is not an ART profile: hardly a line looks like a rule, such as "
                                "Ljava/io/File; or HSPLjava/io/File;->exists()Z");
        return;
    }
    const size_t column = (size_t)(complaint->place - parser->start);
    const pgoref_error error = {.rule = complaint->rule,
                                .offset = parser->offset + column,
                                .size = complaint->place < line->ending.data + line->ending.size,
                                .line = parser->line,
                                .column = column + 1,
                                .has_offset = true,
                                .is_note = is_good || input->salvage};
    report(input, error, "%s%s", !is_good && input->salvage ? LINE_LEFT_OUT : "",
           complaint->message);
    parser->status = error.is_note ? parser->status : PGOREF_INVALID;
}

/* Function calls would be much of the time that a short line takes. */
__attribute__((flatten)) void art_parse_lines(art_parser *parser, pgoref_bytes text)
{
    art_lines lines = {.text = text};
    art_line line;
    art_complaint complaint;
    while (!parser->has_given_up && art_next_line(&lines, &line)) {
        const size_t size = line.text.size + line.ending.size;
        parser->line++;
        parser->start = line.text.data;
        const bool is_good = art_judge(parser->input, &line, &complaint);
        if (complaint.rule) {
            complain(parser, &line, &complaint, is_good);
        }
        if (is_good && parser->consume) {
            line.rule.line = parser->line;
            parser->consume(parser, &line);
        }
        parser->offset += size;
    }
}

pgoref_status art_parse(const pgoref_input *input, art_consumer *consume, void *context)
{
    art_parser parser = {
        .input = input, .consume = consume, .context = context, .looks_ahead = true};
    art_parse_lines(&parser, input->bytes);
    return parser.status;
}
