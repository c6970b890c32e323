/* The rules of spec/art.md, word for word, and the advice for a line that a tool loses. */
#include "art.h"

#define CORRUPTION true
#define FORM false

enum {
    ALL = 0,
    R8 = 1 << PGOREF_ART_R8,
    PROFGEN = 1 << PGOREF_ART_PROFGEN,
    PROFMAN = 1 << PGOREF_ART_PROFMAN,
    PORTABLE = 1 << PGOREF_ART_PORTABLE
};

const pgoref_rule art_rules[ART_RULES] = {
    [ART_NOT_PROFILE] = {"ART-NOT-PROFILE",
                         "A file with a bad line MUST look like a profile, as 3.1 defines it.",
                         CORRUPTION, ALL},
    [ART_ANNOTATION_END] = {"ART-ANNOTATION-END", "An annotation MUST end in `}` on its line.",
                            CORRUPTION, ALL},
    [ART_TYPE] =
        {"ART-TYPE",
         "Where a type is due, there MUST be a primitive, a class, an array or a wildcard.",
         CORRUPTION, ALL},
    [ART_VOID] = {"ART-VOID", "`V` MUST NOT be a parameter or the element of an array.", FORM, ALL},
    [ART_NAME_EMPTY] = {"ART-NAME-EMPTY",
                        "The name of a package, a class or a method MUST NOT be empty.", FORM, ALL},
    [ART_NAME_CHARACTER] = {"ART-NAME-CHARACTER",
                            "A name MUST consist of name characters, and a method's that starts "
                            "with `<` MUST end in `>`.",
                            FORM, ALL},
    [ART_CLASS_END] = {"ART-CLASS-END", "A class without a wildcard MUST end in `;`.", CORRUPTION,
                       ALL},
    [ART_SIGNATURE] = {"ART-SIGNATURE",
                       "A method's name MUST be followed by parameters in parentheses.", CORRUPTION,
                       ALL},
    [ART_CACHE_TYPE] = {"ART-CACHE-TYPE",
                        "An inline cache MUST name classes or arrays, or have one of the two "
                        "markers as all that was seen.",
                        FORM, ALL},
    [ART_TRAILING_TEXT] = {"ART-TRAILING-TEXT",
                           "A rule MUST NOT be followed by anything but blanks and a comment.",
                           CORRUPTION, ALL},
    [ART_FLAG_CLASS] = {"ART-FLAG-CLASS", "A class rule MUST NOT have flags.", CORRUPTION, ALL},
    [ART_BOM] = {"ART-BOM", "A line MUST NOT start with a byte order mark.", FORM, ALL},
    [ART_INDENT] = {"ART-INDENT", "A rule MUST NOT be indented.", FORM, ALL},
    [ART_COMMENT_INDENT] = {"ART-COMMENT-INDENT",
                            "A comment that has a line to itself MUST NOT be indented.", FORM,
                            PROFGEN | PROFMAN | PORTABLE},
    [ART_BLANK_LINE] = {"ART-BLANK-LINE", "A line MUST NOT consist of blanks.", FORM,
                        PROFMAN | PORTABLE},
    [ART_ANNOTATION] = {"ART-ANNOTATION", "A rule MUST NOT have an annotation.", FORM,
                        R8 | PROFGEN | PORTABLE},
    [ART_FLAG_REPEATED] = {"ART-FLAG-REPEATED", "A rule MUST NOT repeat a flag.", FORM,
                           R8 | PORTABLE},
    [ART_ARRAY_METHOD] = {"ART-ARRAY-METHOD", "A method's class MUST NOT be an array.", FORM,
                          R8 | PROFGEN | PROFMAN | PORTABLE},
    [ART_PRIMITIVE] = {"ART-PRIMITIVE", "A class rule MUST NOT name a primitive or `V`.", FORM,
                       R8 | PROFGEN | PORTABLE},
    [ART_ALL_METHODS] = {"ART-ALL-METHODS", "A rule MUST NOT have `*` for its whole method.", FORM,
                         R8 | PROFGEN | PORTABLE},
    [ART_TRAILING_SPACE] = {"ART-TRAILING-SPACE",
                            "A rule without a comment MUST NOT be followed by blanks.", FORM,
                            R8 | PROFMAN | PORTABLE},
    [ART_WILDCARD] = {"ART-WILDCARD", "A rule MUST NOT have a wildcard.", FORM,
                      R8 | PROFMAN | PORTABLE},
    [ART_WILDCARD_END] = {"ART-WILDCARD-END", "A rule MUST NOT end in an odd number of `*`.", FORM,
                          PROFGEN},
    [ART_WILDCARD_SPACE] =
        {"ART-WILDCARD-SPACE",
         "A class rule that ends without `;` MUST NOT be followed by blanks alone.", FORM, PROFGEN},
    [ART_RETURN_SPACE] = {"ART-RETURN-SPACE", "A return type MUST NOT hold white space.", FORM,
                          PROFGEN | PORTABLE},
    [ART_ARRAY] = {"ART-ARRAY", "A class rule MUST NOT name an array.", FORM,
                   R8 | PROFGEN | PORTABLE},
    [ART_CACHE] = {"ART-CACHE", "A rule MUST NOT have inline caches.", FORM,
                   R8 | PROFGEN | PORTABLE},
    [ART_COMMENT_AFTER] = {"ART-COMMENT-AFTER",
                           "A rule MUST NOT be followed by a comment, unless the tool is profgen, "
                           "the rule is a class that ends in `;` and a blank comes between.",
                           FORM, PROFGEN | PROFMAN | PORTABLE},
    [ART_CARRIAGE_RETURN] = {"ART-CARRIAGE-RETURN",
                             "A line MUST NOT end in CR, nor in CRLF unless it is a comment.", FORM,
                             PROFMAN | PORTABLE},
    [ART_DIMENSIONS] = {"ART-DIMENSIONS", "An array MUST have at most 255 dimensions.", FORM,
                        PROFMAN | PORTABLE},
    [ART_FLAG_MISSING] = {"ART-FLAG-MISSING", "A method rule MUST have a flag.", FORM,
                          PROFGEN | PROFMAN | PORTABLE},
    [ART_CACHE_COLD] = {"ART-CACHE-COLD", "A rule with inline caches MUST have the flag `H`.", FORM,
                        PROFMAN},
};

const char *const art_advice[ART_RULES] = {
    [ART_BOM] = "starts with a byte order mark, which R8, profgen and profman all refuse; save the "
                "file as UTF-8 without one",
    [ART_INDENT] =
        "is indented, which R8, profgen and profman all refuse; start the rule in column 1",
    [ART_COMMENT_INDENT] = "is an indented comment; start it in column 1",
    [ART_BLANK_LINE] = "holds only blanks; leave it empty",
    [ART_ANNOTATION] = "has an annotation, which only profman knows",
    [ART_FLAG_REPEATED] = "repeats a flag; give each once",
    [ART_ARRAY_METHOD] = "names a method of an array; remove it",
    [ART_PRIMITIVE] = "names a primitive type, which only profman knows",
    [ART_ALL_METHODS] =
        "has ->* for all methods, which only profman knows; profgen's spelling is ->**(**)**",
    [ART_TRAILING_SPACE] = "ends in blanks; remove them",
    [ART_WILDCARD] = "has a wildcard, which only profgen knows; have it expand the wildcards first",
    [ART_WILDCARD_END] = "ends in a single *; write ** instead",
    [ART_WILDCARD_SPACE] = "ends in blanks after a wildcard; remove them",
    [ART_RETURN_SPACE] = "has white space in its return type; rename that class",
    [ART_ARRAY] = "names an array, which only profman knows",
    [ART_CACHE] = "has inline caches, which only profman knows; remove them from the + on",
    [ART_COMMENT_AFTER] = "has a comment after the rule; give the comment its own line",
    [ART_CARRIAGE_RETURN] = "ends in a carriage return; save the file with LF endings",
    [ART_DIMENSIONS] = "has an array of more than 255 dimensions",
    [ART_FLAG_MISSING] = "has no flags; start it with H, S or P",
    [ART_CACHE_COLD] = "has inline caches, but not the flag H",
};
