/* A text, line by line: the dialect's verdict on each line, and the message for it. */
#include "art.h"

#include "support/place.h"

#include <pgoref/support/number.h>
#include <pgoref/support/text.h>

#include <stdio.h>

/* ---- Messages ---- */

__attribute__((format(printf, 2, 3))) static void append(art_diagnostic *diagnostic,
                                                         const char *format, ...)
{
    const size_t used = strlen(diagnostic->message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(diagnostic->message + used, sizeof diagnostic->message - used, format, arguments);
    va_end(arguments);
}

static void append_outcome(art_diagnostic *diagnostic, unsigned tool, art_reading reading)
{
    static const char *const tools[] = {
        [PGOREF_ART_R8] = "R8", [PGOREF_ART_PROFGEN] = "profgen", [PGOREF_ART_PROFMAN] = "profman"};
    static const char *const outcomes[] = {[ART_KEPT] = "keeps this line, though it is malformed",
                                           [ART_REJECTED] = "rejects this line",
                                           [ART_CRASHED] = "rejects this line by crashing",
                                           [ART_DROPPED] = "silently drops this line",
                                           [ART_MISREAD] = "reads this line as something else"};
    append(diagnostic, "%s%s %s", diagnostic->message[0] ? "; " : "", tools[tool],
           outcomes[reading.outcome]);
    if (reading.outcome == ART_MISREAD) {
        append(diagnostic, " (\"%.*s\"%s)", QUOTED(reading.rule), reading.how);
    }
}

/* Returns the text that a message quotes. `rest` is the line from the fault on. */
static pgoref_bytes text_at_fault(const art_line *line, pgoref_bytes rest)
{
    switch (line->fault) {
    case ART_RULE_FLAG_CLASS:
        return line->letters;
    case ART_RULE_TRAILING_TEXT:
        return rest;
    default:
        return (pgoref_bytes){rest.data, 1};
    }
}

static void append_fault(art_diagnostic *diagnostic, const art_line *line)
{
    const pgoref_bytes rest = bytes_between(diagnostic->place, line->text.data + line->text.size);
    uint32_t character = 0;
    if (rest.size == 0) {
        append(diagnostic, "found the end of the line");
    } else if (next_character(rest, &character) == 0) {
        append(diagnostic, "found the byte 0x%02x, which is not UTF-8", rest.data[0]);
    } else if (character < ' ' || character > '~') {
        append(diagnostic, "found U+%04X", (unsigned)character);
    } else {
        const pgoref_bytes found = text_at_fault(line, rest);
        append(diagnostic, "found \"%.*s\"", QUOTED(found));
    }
    append(diagnostic, ", expected %s", line->expected);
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

/* Gives a malformed line the rule that the tool reads from it. */
static void set_kept_rule(art_line *line, pgoref_bytes kept)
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

/* Says what the dialect's tools do with a line that breaks a rule. True if the line is kept. */
static bool explain_tools(unsigned dialect, art_line *line, art_diagnostic *diagnostic)
{
    if (dialect == PGOREF_ART_UNION) {
        return false;
    }
    if (dialect == PGOREF_ART_PORTABLE) {
        for (unsigned tool = PGOREF_ART_R8; tool <= PGOREF_ART_PROFMAN; tool++) {
            const art_reading reading = art_read_as(tool, line);
            if (reading.outcome != ART_KEPT) {
                append_outcome(diagnostic, tool, reading);
            }
        }
        return false;
    }
    const art_reading reading = art_read_as(dialect, line);
    append_outcome(diagnostic, dialect, reading);
    if (reading.outcome == ART_KEPT && line->expected) {
        set_kept_rule(line, reading.rule);
    }
    return reading.outcome == ART_KEPT;
}

__attribute__((noinline)) static bool check_violation(unsigned dialect, unsigned rule,
                                                      art_line *line, art_diagnostic *diagnostic)
{
    diagnostic->place = line->places[rule];
    diagnostic->message[0] = 0;
    const bool is_good = explain_tools(dialect, line, diagnostic);
    diagnostic->rule = is_good && !line->expected ? NULL : &art_rules[rule];
    if (diagnostic->message[0]) {
        append(diagnostic, ": ");
    }
    if (line->expected) {
        append_fault(diagnostic, line);
    } else {
        append(diagnostic, "%s", art_advice(rule));
    }
    return is_good;
}

bool art_check_line(const pgoref_input *input, art_line *line, art_diagnostic *diagnostic)
{
    if (!is_strict(input)) {
        line->text = trim_start(trim_end(bytes_after(line->text, bom_size(line->text))));
        line->ending.size = 0;
    }
    art_scan(line);
    const unsigned rule = first_broken(line, input->dialect);
    diagnostic->rule = NULL;
    if (rule == ART_RULES || !RULE_IS_ENFORCED(rule)) {
        return true;
    }
    return check_violation(input->dialect, rule, line, diagnostic);
}

/* ---- Texts ---- */

static void report_line(art_parser *parser, const art_line *line, const art_diagnostic *diagnostic,
                        bool is_good)
{
    const pgoref_input *input = parser->input;
    if (!is_good && parser->looks_ahead) {
        parser->looks_ahead = false;
        parser->has_stopped =
            RULE_IS_ENFORCED(ART_RULE_NOT_PROFILE) && art_is_no_profile(input->bytes);
    }
    if (parser->has_stopped) {
        const pgoref_error error = {
            .rule = &art_rules[ART_RULE_NOT_PROFILE], .has_offset = true, .line = 1, .column = 1};
        parser->status = report(input, error,
                                "is not an ART profile: hardly a line looks like a rule, such as "
                                "Ljava/io/File; or HSPLjava/io/File;->exists()Z");
        return;
    }
    const size_t column = (size_t)(diagnostic->place - parser->start);
    const bool is_at_a_byte = diagnostic->place < line->ending.data + line->ending.size;
    const pgoref_error error = {.rule = diagnostic->rule,
                                .offset = parser->offset + column,
                                .size = is_at_a_byte ? 1 : 0,
                                .line = parser->line,
                                .column = column + 1,
                                .has_offset = true,
                                .is_note = is_good || input->salvage};
    report(input, error, "%s%s", !is_good && input->salvage ? LINE_LEFT_OUT : "",
           diagnostic->message);
    if (!error.is_note) {
        parser->status = PGOREF_INVALID;
    }
}

/* Calls are inlined, since they would take much of the time spent on a short line. */
__attribute__((flatten)) void art_parse_lines(art_parser *parser, pgoref_bytes text)
{
    art_lines lines = {.text = text};
    art_line line;
    art_diagnostic diagnostic;
    while (!parser->has_stopped && art_next_line(&lines, &line)) {
        const size_t size = line.text.size + line.ending.size;
        parser->line++;
        parser->start = line.text.data;
        const bool is_good = art_check_line(parser->input, &line, &diagnostic);
        if (diagnostic.rule) {
            report_line(parser, &line, &diagnostic, is_good);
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
