/* `conform --list`. */
#include "selection.h"

typedef struct listed_case {
    pgoref_bytes id, rule, family, shows;
} listed_case;

#define MODEL_OWNER listed_case
static const model_member listed_members[] = {
    MODEL_MEMBER(id, model_bytes, REQUIRED),
    MODEL_MEMBER(rule, model_bytes, OMIT_DEFAULT),
    MODEL_MEMBER(family, model_bytes, OMIT_DEFAULT),
    MODEL_MEMBER(shows, model_bytes, REQUIRED),
};
static DESCRIBE_OBJECT(listed_type, listed_members, MODEL_ONE_LINE);
#undef MODEL_OWNER
static DESCRIBE_LIST(listing_type, listed_type, MODEL_INDENTED);

int list_cases(const selection *s)
{
    const size_t count = chosen_count(s);
    listed_case *listed = ARENA_NEW(s->args->memory, listed_case, count);
    if (!listed) {
        return exit_code(PGOREF_NO_MEMORY);
    }
    for (size_t i = 0; i < count; i++) {
        const test_case *test = &chosen_cases(s)[i].plan;
        const pgoref_rule *rule = expected_rule(s->protocol, test);
        listed[i] =
            (listed_case){bytes_of(test->id), bytes_of(rule ? rule->id : ""),
                          bytes_of(test->family ? test->family : ""), bytes_of(test->shows)};
    }
    output out;
    open_report(s->args, &out);
    if (option_value(s->args, &option_json)) {
        json_write_document(&out.buffer, &listing_type, &(model_list){listed, count});
        return close_output(&out, EXIT_OK);
    }
    for (size_t i = 0; i < count; i++) {
        put_bytes(&out.buffer, listed[i].id);
        put_char(&out.buffer, '\n');
    }
    return close_output(&out, EXIT_OK);
}
