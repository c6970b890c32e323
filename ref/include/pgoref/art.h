/* Android's ART text profiles (spec/art.md), rule by rule.
 *
 * Rules go to the caller's builder, through an optional predicate. Each bad line goes to the
 * input's reporter, with its file, line and column, and parsing carries on. Only the input's
 * name, bytes, dialect, strict, lenient, salvage and reporter are used. */
#ifndef PGOREF_ART_H
#define PGOREF_ART_H

#include "pgoref.h"

PGOREF_BEGIN_PUBLIC

/* For pgoref_input's `dialect`. */
enum {
    PGOREF_ART_UNION,
    PGOREF_ART_R8,
    PGOREF_ART_PROFGEN,
    PGOREF_ART_PROFMAN,
    PGOREF_ART_PORTABLE
};

enum { PGOREF_ART_HOT = 1, PGOREF_ART_STARTUP = 2, PGOREF_ART_POST_STARTUP = 4 };

/* Valid only during the call that gets it. Parts that a rule lacks are empty.
 * The examples are from: {boot}HSLa/B;->m(IJ)V+La/C; # why */
typedef struct pgoref_art_rule {
    size_t line;             /* from 1 */
    pgoref_bytes annotation; /* boot */
    unsigned flags;          /* PGOREF_ART_HOT | PGOREF_ART_STARTUP */
    pgoref_bytes name;       /* La/B;->m(IJ)V */
    pgoref_bytes type;       /* La/B; */
    pgoref_bytes method;     /* m(IJ)V, or * for all of the class's methods */
    pgoref_bytes caches;     /* La/C; */
    pgoref_bytes comment;    /* # why */
    bool is_pattern;         /* the name has a wildcard */
} pgoref_art_rule;

/* Any function may be NULL. */
typedef struct pgoref_art_builder {
    void (*add_class)(void *context, const pgoref_art_rule *rule);
    void (*add_method)(void *context, const pgoref_art_rule *rule);
    void (*add_comment)(void *context, pgoref_bytes comment); /* on a line by itself */

    /* The predicate: a rule is added only if its test returns true. */
    bool (*test_class)(void *context, const pgoref_art_rule *rule);
    bool (*test_method)(void *context, const pgoref_art_rule *rule);

    void *context;
} pgoref_art_builder;

/* ---- Parsing ---- */

/* Parses a whole file, without allocating. Returns PGOREF_INVALID if any line was bad. */
pgoref_status pgoref_art_parse(const pgoref_input *input, const pgoref_art_builder *builder);

/* As pgoref_art_parse(), for bytes that must be exactly one rule. */
pgoref_status pgoref_art_parse_rule(const pgoref_input *input, const pgoref_art_builder *builder);

/* Parses a file in pieces that may be cut anywhere, and needs memory for only one piece and one
 * line. It cannot look ahead, so it reports each bad line even if the file is not a profile. */
typedef struct pgoref_art_stream pgoref_art_stream;

/* Copies both structs, and ignores the input's bytes. Returns NULL without memory. */
pgoref_art_stream *pgoref_art_stream_new(const pgoref_input *input,
                                         const pgoref_art_builder *builder);

/* Returns the status so far. Feeding may go on after PGOREF_INVALID. */
pgoref_status pgoref_art_stream_feed(pgoref_art_stream *stream, pgoref_bytes piece);

/* Parses the last line, frees the stream, and returns the status of the whole file. */
pgoref_status pgoref_art_stream_finish(pgoref_art_stream *stream);

/* ---- The parts of a rule ---- */

typedef struct pgoref_art_parts {
    pgoref_bytes type, method;                     /* as in a rule */
    pgoref_bytes method_name, parameters, returns; /* m, IJ and V */
} pgoref_art_parts;

pgoref_art_parts pgoref_art_split(pgoref_bytes name);

/* Takes the first of a rule's parameters off `parameters`, which have no wildcard. */
bool pgoref_art_next_parameter(pgoref_bytes *parameters, pgoref_bytes *type);

typedef struct pgoref_art_site {
    pgoref_bytes receiver; /* the declared type; empty for the method's only call */
    pgoref_bytes seen;     /* missing_types, megamorphic_types, or types with commas between */
} pgoref_art_site;

/* Takes the first inline cache off a rule's `caches`. False at the end. */
bool pgoref_art_next_site(pgoref_bytes *caches, pgoref_art_site *site);

/* True if the name has a wildcard. */
bool pgoref_art_is_pattern(pgoref_bytes name);

/* Returns a set of flags as it is written: "", "H", "S", "HS" and so on. */
const char *pgoref_art_flag_letters(unsigned flags);

/* True if a rule named `pattern` applies to the class or method `name`, by profgen's wildcards.
 * The time is at most proportional to the product of the two sizes. */
bool pgoref_art_covers(pgoref_bytes pattern, pgoref_bytes name);

PGOREF_END_PUBLIC

#endif
