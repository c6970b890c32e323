/* The list of formats, and searches in it. */
#include "format.h"

/* There is one line for each folder here. Recognition tries the formats in this order, and the
 * first is the default. A log may hold any text, so trace comes before the other text formats. */
/* clang-format off */
#define EACH_FORMAT(X) \
    X(ap) \
    X(trace) \
    X(fdata) \
    X(art)
/* clang-format on */

#define DECLARE(name) extern const pgoref_format name##_format;
#define ADDRESS(name) &name##_format,
EACH_FORMAT(DECLARE)
static const pgoref_format *const formats[] = {EACH_FORMAT(ADDRESS)};

const pgoref_format *pgoref_format_at(size_t i)
{
    return i < COUNT_OF(formats) ? formats[i] : NULL;
}

const pgoref_format *pgoref_format_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (strcmp(formats[i]->name, name) == 0) {
            return formats[i];
        }
    }
    return NULL;
}

const pgoref_format *pgoref_format_with_dialect(const char *name, unsigned *dialect)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        for (unsigned d = 0; formats[i]->dialects[d]; d++) {
            if (strcmp(formats[i]->dialects[d], name) == 0) {
                *dialect = d;
                return formats[i];
            }
        }
    }
    return NULL;
}

static const pgoref_rule *find_rule(const pgoref_format *format, const char *id)
{
    const pgoref_rule *rule = NULL;
    for (size_t i = 0; (rule = pgoref_format_any_rule(format, i)); i++) {
        if (strcmp(rule->id, id) == 0) {
            return rule;
        }
    }
    return NULL;
}

const pgoref_rule *pgoref_rule_named(const char *id)
{
    const pgoref_rule *rule = find_rule(NULL, id);
    for (size_t i = 0; !rule && i < COUNT_OF(formats); i++) {
        rule = find_rule(formats[i], id);
    }
    return rule;
}
