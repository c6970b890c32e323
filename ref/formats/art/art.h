/* What the files of the ART format share. */
#ifndef FORMATS_ART_ART_H
#define FORMATS_ART_ART_H

#include "formats/format.h"
#include "formats/indexer.h"
#include "formats/merger.h"
#include "spec/art_rules.h"

#include <pgoref/content/art.h>
#include <pgoref/support/literals.h>

#define ART_DIALECT(name) PGOREF_ART_##name

extern const pgoref_format art_format;

/* ---- Rules ---- */

/* The rules are in the spec's order. A line that breaks a syntax rule is outside the union. The
 * rules of the tools start at ART_RULE_BOM; the first of those that a line breaks is reported. */

/* Returns what is wrong with a line that breaks this rule of the tools, and how to fix it. */
const char *art_advice(unsigned rule);

enum { ART_MOST_DIMENSIONS = 255 };

#define ART_MISSING "missing_types"
#define ART_MEGAMORPHIC "megamorphic_types"

/* Returns 0 if the letter is not a flag. */
static inline unsigned art_flag(uint8_t letter)
{
    static const uint8_t flags[256] = {
        ['H'] = PGOREF_ART_HOT, ['S'] = PGOREF_ART_STARTUP, ['P'] = PGOREF_ART_POST_STARTUP};
    return flags[letter];
}

/* Takes the flags off the start of `text`. */
unsigned art_take_flags(pgoref_bytes *text);

/* ---- One line, by the union's grammar: scan.c ---- */

typedef struct art_line {
    pgoref_bytes text;
    pgoref_bytes ending;  /* LF, CRLF, CR or nothing */
    pgoref_art_rule rule; /* without a name if the line is blank or a comment */
    pgoref_bytes letters; /* of the flags */

    const char *expected; /* NULL, or the line breaks the rule of syntax `fault` */
    unsigned fault;
    uint64_t marks;                   /* bit i: the line breaks the tools' rule i */
    const uint8_t *places[ART_RULES]; /* of the fault and of each mark */
} art_line;

_Static_assert(ART_RULES <= 64, "art_line.marks has a bit for each rule");

/* Fills in the line from its text and ending. False if it is outside the union. */
bool art_scan(art_line *line);

/* The size of the character of a name at the start of `text`, which is not empty; or 0. */
size_t art_name_character(pgoref_bytes text);

/* True if all of `text` is one type or V, without wildcards. */
bool art_is_type(pgoref_bytes text);

/* Returns the size of the white space character at the start of `text`, or 0. White space is as
 * Java defines it, or as Kotlin does if `includes_no_break` is set. */
size_t art_space_size(pgoref_bytes text, bool includes_no_break);

/* ---- What each tool does with a line: tools.c ---- */

typedef enum { ART_KEPT, ART_REJECTED, ART_CRASHED, ART_DROPPED, ART_MISREAD } art_outcome;

typedef struct art_reading {
    art_outcome outcome;
    pgoref_bytes rule; /* the part of the line that is kept, or that it is read as */
    const char *how;   /* of a misreading: words that follow the rule */
} art_reading;

/* `tool` is the dialect of R8, profgen or profman. The line must have been scanned. */
art_reading art_read_as(unsigned tool, const art_line *line);

/* ---- Lines: lines.c ---- */

/* To start, set `text` and leave the other members zero. */
typedef struct art_lines {
    pgoref_bytes text;
    size_t at, next_cr, next_lf;
} art_lines;

/* Sets the line's text and ending. False at the end. */
bool art_next_line(art_lines *lines, art_line *line);

/* ---- Verdicts: parse.c ---- */

typedef struct art_parser art_parser;
typedef void art_consumer(const art_parser *parser, const art_line *line);

struct art_parser {
    const pgoref_input *input;
    art_consumer *consume; /* gets each good line, blank ones too; may be NULL */
    void *context;
    pgoref_status status;
    size_t line;          /* the number of the latest line */
    size_t offset;        /* where in the file the latest line starts */
    const uint8_t *start; /* and where in memory */
    bool looks_ahead;     /* a whole file is given, and not yet tested for being a profile */
    bool has_stopped;
};

typedef struct art_diagnostic {
    const pgoref_rule *rule;
    const uint8_t *place;
    char message[1024];
} art_diagnostic;

/* Checks one line in the input's dialect. False if it is bad; `diagnostic` then says why. A good
 * line has a diagnostic too if it is malformed but the tool keeps it. */
bool art_check_line(const pgoref_input *input, art_line *line, art_diagnostic *diagnostic);

/* `text` holds whole lines, and continues any text that the parser was given before. */
void art_parse_lines(art_parser *parser, pgoref_bytes text);

pgoref_status art_parse(const pgoref_input *input, art_consumer *consume, void *context);

/* ---- Telling a profile from other text: recognise.c ---- */

bool art_is_no_profile(pgoref_bytes text);
bool art_recognise(pgoref_bytes text);
bool art_prefix_is_invalid(const pgoref_input *start);

/* ---- Names: names.c ---- */

/* True for `->*`: a class and all of its methods. */
static inline bool art_is_all_methods(pgoref_art_parts parts)
{
    return bytes_equal(parts.method, bytes_of("*"));
}

/* Works like pgoref_art_covers(), but for a filter: a class also selects its methods, and wildcards
 * also match characters that profgen's do not, such as other wildcards. */
bool art_selects(pgoref_bytes pattern, pgoref_bytes name);

/* True if some class or method is covered both by such a filter and by a rule with wildcards.
 * `scratch` is overwritten, and holds any failure. */
bool art_overlaps(pgoref_bytes filter, pgoref_bytes rule, pgoref_buffer *scratch);

/* True if such a filter selects all that the rule covers. It compares the two texts, so it can miss
 * a rule whose wildcards are in another order. `scratch` is as above. */
bool art_includes(pgoref_bytes filter, pgoref_bytes rule, pgoref_buffer *scratch);

void art_family_name(pgoref_bytes name, pgoref_buffer *key);

/* ---- patterns.c ---- */

/* Indexes the patterns of a filter, which end in NULL. Returns NULL without memory. */
literal_index *art_index_filter(const char *const *values, arena *memory);

/* As literals_find(), for the patterns that may cover a name. */
size_t art_find_candidates(literal_index *index, pgoref_bytes name, uint32_t **found);

/* ---- filters.c ---- */

/* Refuses filters with invalid values. */
pgoref_status art_check_filters(const pgoref_input *input);

/* An input's filters, prepared so that a rule is tried against few of their values. */
typedef struct art_filters {
    const pgoref_input *input;
    bool keeps_flags[ART_FLAG_SETS];    /* if flags are given */
    literal_index *patterns, *excluded; /* NULL if the filter is not given */
} art_filters;

/* The filters must be valid. `memory` holds any failure. */
art_filters art_prepare_filters(const pgoref_input *input, arena *memory);

/* `scratch` is overwritten, and holds any failure. */
bool art_is_kept(const art_filters *filters, const art_joined *rule, pgoref_buffer *scratch);

/* ---- The model: model.c ---- */

typedef struct art_cache {
    pgoref_bytes receiver;
    bytes_list seen;
} art_cache;

typedef LIST_OF(art_cache) art_caches;

/* A rule, a comment, or a rule with a comment. */
typedef struct art_entry {
    pgoref_bytes annotation;
    uint32_t flags;
    pgoref_bytes type, method;
    art_caches caches;
    pgoref_bytes comment;
} art_entry;

typedef struct art_profile {
    LIST_OF(art_entry) lines;
} art_profile;

DECLARE_TYPE(art_profile_type, art_profile);
DECLARE_TYPE(art_entry_type, art_entry);

/* ---- read.c ---- */

pgoref_status art_check(const pgoref_input *input, pgoref_field_visitor *visit, void *context);
pgoref_status art_read(const pgoref_input *input, arena *memory, void *model);
art_entry art_entry_of(const pgoref_art_rule *rule, arena *memory);

/* ---- write.c ---- */

void art_print(const void *model, pgoref_buffer *out);
pgoref_status art_write(const pgoref_input *output, const void *model, bool as_given,
                        pgoref_buffer *out);

/* Writes the entry without a line ending. */
void art_put_entry(pgoref_buffer *out, const art_entry *entry);

/* ---- merge.c and index.c ---- */

extern const merger art_merger;
extern const indexer art_indexer;

#endif
