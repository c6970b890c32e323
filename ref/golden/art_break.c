/* Files that break one rule: a generated profile, with a bad line in it. */
#include "art_generate.h"

/* Every tool to which a rule applies drops or refuses that rule's line. In a line, @ stands for a
 * class without its semicolon, and ^ for one array dimension too many. */
static const char *const bad_lines[ART_RULES] = {
    [ART_RULE_NOT_PROFILE] = "This is a log,\nand not a profile.\n",
    [ART_RULE_ANNOTATION_END] = "{boot H@;->run()V\n",
    [ART_RULE_TYPE] = "HX@;->run()V\n",
    [ART_RULE_VOID] = "[V\n",
    [ART_RULE_NAME_EMPTY] = "H@;->()V\n",
    [ART_RULE_NAME_CHARACTER] = "@(1);\n",
    [ART_RULE_CLASS_END] = "H@;->run(@\n",
    [ART_RULE_SIGNATURE] = "H@;->run\n",
    [ART_RULE_CACHE_TYPE] = "H@;->run()V+unknown_types\n",
    [ART_RULE_TRAILING_TEXT] = "@; @;\n",
    [ART_RULE_FLAG_CLASS] = "HSP@;\n",
    [ART_RULE_BOM] = "\xEF\xBB\xBF@;\n",
    [ART_RULE_INDENT] = "  @;\n",
    [ART_RULE_COMMENT_INDENT] = "  # @;\n",
    [ART_RULE_BLANK_LINE] = " \t\n",
    [ART_RULE_ANNOTATION] = "{boot}H@;->run()V\n",
    [ART_RULE_FLAG_REPEATED] = "HSH@;->run()V\n",
    [ART_RULE_ARRAY_METHOD] = "H[@;->clone()Ljava/lang/Object;\n",
    [ART_RULE_PRIMITIVE] = "I\n",
    [ART_RULE_ALL_METHODS] = "H@;->*\n",
    [ART_RULE_TRAILING_SPACE] = "@; \n",
    [ART_RULE_WILDCARD] = "H@**->**(**)**\n",
    [ART_RULE_WILDCARD_END] = "H@;->run()*\n",
    [ART_RULE_WILDCARD_SPACE] = "@** \n",
    [ART_RULE_RETURN_SPACE] = "H@;->run()@ Two;\n",
    [ART_RULE_ARRAY] = "[@;\n",
    [ART_RULE_CACHE] = "H@;->run()V+@;\n",
    [ART_RULE_COMMENT_AFTER] = "H@;->run()V # why\n",
    [ART_RULE_CARRIAGE_RETURN] = "@;\r\n",
    [ART_RULE_DIMENSIONS] = "H@;->run(^I)V\n",
    [ART_RULE_FLAG_MISSING] = "@;->run()V\n",
    [ART_RULE_CACHE_COLD] = "S@;->run()V+@;\n",
};

static void put_bad_line(generator *g, size_t rule, pgoref_buffer *out)
{
    for (const char *at = bad_lines[rule]; *at; at++) {
        if (*at == '@') {
            art_put_random_class(g, out);
        } else if (*at == '^') {
            put_repeated(out, '[', ART_MOST_DIMENSIONS + 1);
        } else {
            put_char(out, *at);
        }
    }
}

static bool can_break(size_t rule)
{
    return bad_lines[rule] != NULL;
}

static pgoref_status generate_broken(generator *g, size_t rule, pgoref_buffer *out)
{
    if (rule == ART_RULE_NOT_PROFILE) {
        do {
            put_bad_line(g, rule, out);
        } while (out->size < g->size && out->status == PGOREF_OK);
        return out->status;
    }
    art_profile profile = {0};
    const pgoref_status status = art_generate(g, &profile);
    const size_t count = status == PGOREF_OK ? profile.lines.count : 0;
    size_t place = 0;
    if (rule != ART_RULE_BOM) {
        place = random_below(&g->random, (uint32_t)count + 1);
    }
    for (size_t i = 0; i <= count; i++) {
        if (i == place) {
            put_bad_line(g, rule, out);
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
