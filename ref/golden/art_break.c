/* Files that break one rule: a generated profile, with a bad line in it. */
#include "art_generate.h"
#include "edges.h"

#include <pgoref/support/number.h>

/* One way to break a rule. In the line, @ stands for a class without its semicolon, ^ for one array
 * dimension too many, and | marks where the spec reports the error. */
typedef struct {
    size_t rule;
    const char *line;
    bool may_be_kept; /* by R8 or profgen, in whose dialect it is then valid (spec/art.md, 4.1) */
} way;

#define LOST(name, line)                                                                           \
    {                                                                                              \
        ART_RULE_##name, line, false                                                               \
    }
#define KEPT(name, line)                                                                           \
    {                                                                                              \
        ART_RULE_##name, line, true                                                                \
    }
static const way ways[] = {
    LOST(NOT_PROFILE, "This is a log,\nand not a profile.\n"),
    LOST(ANNOTATION_END, "{boot H@;->run()V|\n"),
    LOST(TYPE, "H|X@;->run()V\n"),
    KEPT(TYPE, "H@;->run(I|K)V\n"),
    KEPT(TYPE, "H@;->run()|v\n"),
    LOST(VOID, "[|V\n"),
    KEPT(VOID, "H@;->run(|VI)V\n"),
    KEPT(VOID, "H@;->run(I|V)V\n"),
    LOST(NAME_EMPTY, "H@;->|()V\n"),
    KEPT(NAME_EMPTY, "@/|;\n"),
    KEPT(NAME_EMPTY, "L|/a;\n"),
    LOST(NAME_CHARACTER, "@|(1);\n"),
    KEPT(NAME_CHARACTER, "H@;->run|;()V\n"),
    KEPT(NAME_CHARACTER, "H@;->run(@|.a;)V\n"),
    KEPT(NAME_CHARACTER, "@|\xE2\x80\x8B;\n"),
    LOST(CLASS_END, "H@;->run(@|\n"),
    KEPT(CLASS_END, "H@;->run(@|)V\n"),
    KEPT(CLASS_END, "@|\n"),
    LOST(SIGNATURE, "H@;->run|\n"),
    LOST(SIGNATURE, "H@;->run(I|\n"),
    LOST(CACHE_TYPE, "H@;->run()V+|unknown_types\n"),
    LOST(CACHE_TYPE, "H@;->run()V+@;,|I\n"),
    LOST(TRAILING_TEXT, "@; |@;\n"),
    LOST(TRAILING_TEXT, "H@;->run()@;|V\n"),
    LOST(FLAG_CLASS, "|HSP@;\n"),
    LOST(FLAG_CLASS, "|P@;\n"),
    LOST(BOM, "|\xEF\xBB\xBF@;\n"),
    LOST(INDENT, "|  @;\n"),
    LOST(INDENT, "|\tH@;->run()V\n"),
    LOST(COMMENT_INDENT, "|  # @;\n"),
    LOST(COMMENT_INDENT, "|\t#\n"),
    LOST(BLANK_LINE, "| \t\n"),
    LOST(BLANK_LINE, "|\t\n"),
    LOST(ANNOTATION, "|{boot}H@;->run()V\n"),
    LOST(ANNOTATION, "|{boot}@;\n"),
    LOST(FLAG_REPEATED, "HS|H@;->run()V\n"),
    LOST(FLAG_REPEATED, "HSP|P@;->run()V\n"),
    LOST(ARRAY_METHOD, "H|[@;->clone()Ljava/lang/Object;\n"),
    LOST(PRIMITIVE, "|I\n"),
    LOST(PRIMITIVE, "|S\n"),
    LOST(PRIMITIVE, "|V\n"),
    LOST(ALL_METHODS, "H@;->|*\n"),
    LOST(TRAILING_SPACE, "@;| \n"),
    LOST(TRAILING_SPACE, "H@;->run()V|\t\n"),
    LOST(WILDCARD, "H@|**->**(**)**\n"),
    LOST(WILDCARD, "@|?;\n"),
    LOST(WILDCARD, "H@;->run(I|**)V\n"),
    LOST(WILDCARD_END, "H@;->run()|*\n"),
    LOST(WILDCARD_END, "@**|*\n"),
    LOST(WILDCARD_SPACE, "@**| \n"),
    LOST(RETURN_SPACE, "H@;->run()@| Two;\n"),
    LOST(RETURN_SPACE, "H@;->run()@|\xC2\xA0;\n"),
    LOST(ARRAY, "|[@;\n"),
    LOST(ARRAY, "|[[I\n"),
    LOST(CACHE, "H@;->run()V|+@;\n"),
    LOST(CACHE, "H@;->run()V|+missing_types\n"),
    LOST(COMMENT_AFTER, "H@;->run()V |# why\n"),
    LOST(COMMENT_AFTER, "@;|#\n"),
    LOST(CARRIAGE_RETURN, "@;|\r\n"),
    LOST(CARRIAGE_RETURN, "H@;->run()V|\r\n"),
    LOST(DIMENSIONS, "H@;->run(|^I)V\n"),
    LOST(DIMENSIONS, "H@;->run([I)|^@;\n"),
    LOST(FLAG_MISSING, "|@;->run()V\n"),
    LOST(CACHE_COLD, "S@;->run()V|+@;\n"),
    LOST(CACHE_COLD, "SP@;->run()V|+megamorphic_types\n"),
};

static pgoref_bytes expand_line(generator *g, const char *pattern)
{
    pgoref_buffer line = {0};
    for (; *pattern; pattern++) {
        if (*pattern == '@') {
            art_put_random_class(g, &line);
        } else if (*pattern == '^') {
            put_repeated(&line, '[', ART_MOST_DIMENSIONS + 1);
        } else {
            put_char(&line, *pattern);
        }
    }
    return arena_keep(g->memory, &line);
}

static bool can_break(size_t rule)
{
    return PICK_WAY(&(rng){0}, ways, rule) != NULL;
}

/* Each rule has a line that every tool loses. */
static const way *choose_way(generator *g, size_t rule)
{
    const unsigned dialect = g->output.dialect;
    const bool keeps_some = dialect == ART_DIALECT(R8) || dialect == ART_DIALECT(PROFGEN);
    const way *chosen = NULL;
    do {
        chosen = PICK_WAY(&g->random, ways, rule);
    } while (keeps_some && chosen->may_be_kept);
    return chosen;
}

static pgoref_status generate_broken(generator *g, size_t rule, pgoref_buffer *out)
{
    const way *chosen = choose_way(g, rule);
    if (rule == ART_RULE_NOT_PROFILE) { /* which is reported at the start */
        do {
            put_text(out, chosen->line);
        } while (out->size < g->size && out->status == PGOREF_OK);
        return out->status;
    }
    const pgoref_bytes bad_line = expand_line(g, chosen->line);
    g->size -= min_size(g->size - 1, bad_line.size);
    g->output.dialect = ART_DIALECT(PORTABLE); /* so the other lines are valid in every dialect */
    art_profile profile = {0};
    const pgoref_status status = art_generate(g, &profile);
    const size_t count = status == PGOREF_OK ? profile.lines.count : 0;
    const size_t position = edge_position(&g->random, count + 1);
    for (size_t i = 0; i <= count; i++) {
        if (i == position) {
            put_marked(g, bad_line, out);
        }
        if (i < count) {
            art_put_entry(out, &profile.lines.items[i]);
            put_char(out, '\n');
        }
    }
    return first_failure(status, out->status);
}

const golden_format art_golden = {
    .format = &art_format,
    .knobs = art_knobs,
    .knob_count = ART_KNOBS,
    .generate = art_generate,
    .can_break = can_break,
    .generate_broken = generate_broken,
};
