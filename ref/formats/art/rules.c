/* The rules of spec/art.md, and the advice for a line that a tool loses. */
#include "art.h"

const pgoref_rule art_rules[] = ART_RULE_TABLE;

static const char *const advice[ART_RULES] = {
    [ART_RULE_BOM] =
        "starts with a byte order mark, which no tool takes; save the file as UTF-8 without one",
    [ART_RULE_INDENT] = "is indented, which no tool takes; start the rule in column 1",
    [ART_RULE_COMMENT_INDENT] = "is an indented comment; start it in column 1",
    [ART_RULE_BLANK_LINE] = "holds only blanks; leave it empty",
    [ART_RULE_ANNOTATION] = "has an annotation, which only profman knows",
    [ART_RULE_FLAG_REPEATED] = "repeats a flag; give each once",
    [ART_RULE_ARRAY_METHOD] = "names a method of an array; remove it",
    [ART_RULE_PRIMITIVE] = "names a primitive type, which only profman knows",
    [ART_RULE_ALL_METHODS] =
        "has ->* for all methods, which only profman knows; profgen's spelling is ->**(**)**",
    [ART_RULE_TRAILING_SPACE] = "ends in blanks; remove them",
    [ART_RULE_WILDCARD] =
        "has a wildcard, which only profgen knows; have it expand the wildcards first",
    [ART_RULE_WILDCARD_END] = "ends in a single * or a -; end the pattern in ** or ;",
    [ART_RULE_WILDCARD_SPACE] = "ends in blanks after a wildcard; remove them",
    [ART_RULE_RETURN_SPACE] = "has white space in its return type; rename that class",
    [ART_RULE_ARRAY] = "names an array, which only profman knows",
    [ART_RULE_CACHE] = "has inline caches, which only profman knows; remove them from the + on",
    [ART_RULE_COMMENT_AFTER] = "has a comment after the rule; give the comment its own line",
    [ART_RULE_CARRIAGE_RETURN] = "ends in a carriage return; save the file with LF endings",
    [ART_RULE_DIMENSIONS] = "has an array of more than 255 dimensions",
    [ART_RULE_FLAG_MISSING] = "has no flags; start it with H, S or P",
    [ART_RULE_CACHE_COLD] = "has inline caches, but not the flag H",
};

const char *art_advice(unsigned rule)
{
    return advice[rule] ? advice[rule] : art_rules[rule].sentence;
}
