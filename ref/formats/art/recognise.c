/* Telling a profile, damaged or not, from other text (spec/art.md, 3.1). */
#include "art.h"

#include <pgoref/support/text.h>

enum { SAMPLE = 1000, ONE_IN = 10 };

/* Counts over the first lines. A statement is a line that is neither blank nor a comment. */
typedef struct {
    size_t comments, statements, malformed, rule_like;
    bool has_more_text; /* after those lines */
} line_counts;

/* Only the first word is tested, since a name may hold spaces and prose could look like one. */
static bool resembles_a_rule(const art_line *line)
{
    const pgoref_bytes text = trim_start(bytes_after(line->text, bom_size(line->text)));
    pgoref_bytes word = {text.data, bytes_index(text, ' ')};
    if (bytes_find(word, bytes_of(";->")) < word.size) {
        return true;
    }
    if (!line->expected) {
        return bytes_index(line->rule.type, ' ') == line->rule.type.size;
    }
    art_take_flags(&word);
    while (bytes_start_with(word, bytes_of("["))) {
        word = bytes_after(word, 1);
    }
    return bytes_start_with(word, bytes_of("L")) &&
           (bytes_index(word, ';') < word.size || bytes_index(word, '/') < word.size);
}

static line_counts sample_lines(pgoref_bytes text)
{
    line_counts counts = {0};
    art_lines lines = {.text = text};
    art_line line;
    while (counts.statements < SAMPLE && art_next_line(&lines, &line)) {
        if (art_scan(&line) && line.rule.name.size == 0) {
            if (line.rule.comment.size > 0) {
                counts.comments++;
            }
            continue;
        }
        counts.statements++;
        if (line.expected) {
            counts.malformed++;
        }
        if (resembles_a_rule(&line)) {
            counts.rule_like++;
        }
    }
    counts.has_more_text = lines.at < text.size;
    return counts;
}

static bool is_foreign(line_counts counts)
{
    return counts.malformed > 0 && counts.rule_like * ONE_IN < counts.statements;
}

/* A single bad line gets one message anyway, and a more exact one. */
bool art_is_no_profile(pgoref_bytes text)
{
    const line_counts counts = sample_lines(text);
    return is_foreign(counts) && counts.statements > 1;
}

bool art_recognise(pgoref_bytes text)
{
    const line_counts counts = sample_lines(text);
    return !is_foreign(counts) && counts.statements + counts.comments > 0;
}

/* R8 and profgen keep some malformed lines, so for them a bad one may never come. */
bool art_prefix_is_invalid(const pgoref_input *start)
{
    const line_counts counts = sample_lines(start->bytes);
    return is_foreign(counts) && counts.has_more_text && start->dialect != PGOREF_ART_R8 &&
           start->dialect != PGOREF_ART_PROFGEN;
}
