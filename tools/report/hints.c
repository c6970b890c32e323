#include "hints.h"

#include <stdio.h>

/* Returns the text to append to the error's message. */
static const char *hint_for(pgoref_remedy remedy)
{
    switch (remedy) {
    case PGOREF_REMEDY_NAME_FORMAT:
        return "; name one with --format";
    case PGOREF_REMEDY_FORCE_FORMAT:
        return "; name one with --format to see which rule it breaks";
    case PGOREF_REMEDY_PICK_FORMAT:
        return "; --format with --skip-invalid picks one";
    case PGOREF_REMEDY_WIDEN_DIALECT:
        return "; --dialect ohos7 lifts this cap";
    case PGOREF_REMEDY_ENCODE:
        return "; if it is a profile's JSON, `pgoref encode` makes the profile";
    case PGOREF_REMEDY_NORMALISE:
        return "; `pgoref merge FILE -o FILE` fixes this";
    case PGOREF_REMEDY_MERGE:
        return "; join profiles with `pgoref merge`";
    case PGOREF_REMEDY_SALVAGE_LINES:
        return ", or --salvage keeps the lines before it";
    case PGOREF_REMEDY_SALVAGE_ROWS:
        return "; --salvage keeps the whole rows";
    case PGOREF_REMEDY_CHOOSE_TABLES:
        return "; say which with --tables cumulative or --tables separate";
    case PGOREF_REMEDY_SEPARATE_TABLES:
        return "; if each is a run of its own, give --tables separate";
    case PGOREF_REMEDY_LIST_PATHS:
        return "; `pgoref explain` shows the paths";
    case PGOREF_REMEDY_LIST_RULES:
        return "; `pgoref rules` shows where each rule applies";
    case PGOREF_REMEDY_CHANGE_FILTER:
    case PGOREF_REMEDY_NONE:
        break;
    }
    return "";
}

const pgoref_error *add_hint(const pgoref_error *error, hinted_error *copy)
{
    if (error->remedy == PGOREF_REMEDY_NONE) {
        return error;
    }
    copy->error = *error;
    copy->error.message = copy->message;
    if (error->remedy == PGOREF_REMEDY_CHANGE_FILTER) {
        /* Each filter's option has the filter's name. */
        snprintf(copy->message, sizeof copy->message, "--%s %s", error->path, error->message);
        copy->error.path = NULL;
    } else {
        snprintf(copy->message, sizeof copy->message, "%s%s", error->message,
                 hint_for(error->remedy));
    }
    return &copy->error;
}

static void keep_with_hint(void *context, const pgoref_error *error)
{
    hinted_error hinted;
    keep_if_first(context, add_hint(error, &hinted));
}

pgoref_reporter keep_first_error_with_hint(first_error *kept)
{
    return (pgoref_reporter){keep_with_hint, kept};
}
