/* Telling a profile, damaged or not, from other text (spec/art.md, 3.1). */
#include "art.h"

#include <pgoref/support/text.h>

enum { SAMPLE = 1000, ONE_IN = 10 };

/* Of the first lines. Those that are neither blank nor a comment are its statements. */
typedef struct {
    size_t comments, statements, malformed, like_rules;
    bool is_followed; /* by more of the text */
} survey;

/* By the first word alone, since a name may hold spaces and prose would pass for one. */
static bool is_like_rule(const art_line *line)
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

static survey take_survey(pgoref_bytes text)
{
    survey seen = {0};
    art_lines lines = {.text = text};
    art_line line;
    while (seen.statements < SAMPLE && art_next_line(&lines, &line)) {
        if (art_scan(&line) && line.rule.name.size == 0) {
            seen.comments += line.rule.comment.size > 0;
        } else {
            seen.statements++;
            seen.malformed += line.expected != NULL;
            seen.like_rules += is_like_rule(&line);
        }
    }
    seen.is_followed = lines.at < text.size;
    return seen;
}

static bool is_foreign(survey seen)
{
    return seen.malformed > 0 && seen.like_rules * ONE_IN < seen.statements;
}

/* A single bad line gets one message anyway, and a more exact one. */
bool art_is_no_profile(pgoref_bytes text)
{
    const survey seen = take_survey(text);
    return is_foreign(seen) && seen.statements > 1;
}

bool art_recognise(pgoref_bytes text)
{
    const survey seen = take_survey(text);
    return !is_foreign(seen) && seen.statements + seen.comments > 0;
}

/* R8 and profgen keep some malformed lines, so for them a bad one may never come. */
bool art_prefix_is_invalid(const pgoref_input *start)
{
    const survey seen = take_survey(start->bytes);
    return is_foreign(seen) && seen.is_followed && start->dialect != PGOREF_ART_R8 &&
           start->dialect != PGOREF_ART_PROFGEN;
}
