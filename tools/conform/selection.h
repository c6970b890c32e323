/* Choosing the cases that the options ask for. */
#ifndef CONFORM_SELECTION_H
#define CONFORM_SELECTION_H

#include "known.h"

extern const option_spec option_case, option_rule, option_skip_case, option_rerun, option_generated,
    option_known;

typedef struct chosen_case {
    test_case plan;
    pgoref_request request; /* has a format if the case is yet to be generated */
} chosen_case;

/* Set the first two members, and zero the rest. */
typedef struct selection {
    const arguments *args;
    const test_protocol *protocol;
    const char *corpus;
    pgoref_buffer corpus_cases;        /* pointers to all cases of the format */
    glob_list by_id, by_rule, skipped; /* the values of --case, --rule and --skip */
    known_failures known;
    pgoref_buffer cases; /* of chosen_case */
} selection;

/* It is an error if no case is left, unless --rerun's report has no failure. */
int choose_cases(selection *s);
void free_selection(selection *s);

/* Prints the chosen cases. In list.c. */
int list_cases(const selection *s);

static inline const chosen_case *chosen_cases(const selection *s)
{
    return BUFFER_ITEMS(&s->cases, chosen_case);
}

static inline size_t chosen_count(const selection *s)
{
    return BUFFER_COUNT(&s->cases, chosen_case);
}

#endif
