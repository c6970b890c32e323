/* Why a stale rule does not fit: its rule of fit, and what the program has instead. */
#include "android.h"

#include <pgoref/art.h>

/* The program's methods of one class and name. */
typedef struct {
    pgoref_bytes first; /* its signature */
    size_t count;
} overloads;

typedef struct {
    const android_view *program;
    names wanted; /* La/B;->m of the stale rules, each with its overloads */
} explainer;

static pgoref_bytes without_signature(pgoref_bytes name)
{
    return bytes_take_until(&name, '(');
}

static pgoref_status find_overloads(explainer *e, const stale_rule *rules, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const pgoref_bytes start = without_signature(rules[i].name);
        if (start.size < rules[i].name.size) {
            NAMES_VALUE(&e->wanted, overloads, names_add(&e->wanted, start));
        }
    }
    if (e->wanted.status != PGOREF_OK || names_count(&e->wanted) == 0) {
        return e->wanted.status;
    }
    const names *members = e->program->members;
    for (uint32_t i = 0; i < names_count(members); i++) {
        const pgoref_bytes name = names_at(members, i);
        const pgoref_bytes start = without_signature(name);
        overloads *found = NAMES_FIND_VALUE(&e->wanted, overloads, start);
        if (found && (facts_at(members, i) & IS_DEFINED)) {
            if (found->count++ == 0) {
                found->first = bytes_after(name, start.size);
            }
        }
    }
    return PGOREF_OK;
}

/* Each of these appends the reason, and returns the rule of fit. */

static size_t explain_class(const android_view *program, pgoref_bytes type, pgoref_buffer *reason)
{
    if (facts_of(&program->code->members, type) & IS_DEFINED) {
        put_text(reason, "R8 gave the class this name, so the profile needs no mapping");
    } else if (names_find(&program->mapping->to_residual, type) != NO_NAME) {
        put_text(reason, "the class is in the mapping, but not in the program");
    } else {
        put_text(reason, "the program has no such class");
    }
    return ANDROID_RULE_CLASS;
}

static size_t explain_method(const explainer *e, pgoref_bytes name, pgoref_buffer *reason)
{
    const overloads *found = NAMES_FIND_VALUE(&e->wanted, overloads, without_signature(name));
    if (!found || found->count == 0) {
        put_text(reason, "the class has no method of this name");
        return ANDROID_RULE_METHOD;
    }
    put_format(reason, "the class has this method only as %.*s", QUOTED(found->first));
    if (found->count > 1) {
        put_format(reason, " and %zu more", found->count - 1);
    }
    return ANDROID_RULE_SIGNATURE;
}

static size_t explain(const explainer *e, pgoref_bytes name, pgoref_buffer *reason)
{
    const names *members = e->program->members;
    const pgoref_bytes type = pgoref_art_split(name).type;
    const bool has_class = facts_of(members, type) & IS_DEFINED;
    if (!has_class && !pgoref_art_is_pattern(type) && pgoref_art_is_pattern(name)) {
        return explain_class(e->program, type, reason);
    }
    if (pgoref_art_is_pattern(name)) {
        put_text(reason, "it covers nothing that the program defines");
        return ANDROID_RULE_WILDCARD;
    }
    if (names_find(&e->program->mapping->inlined, name) != NO_NAME) {
        put_text(reason, "R8 inlined the method, and left no copy of its own");
        return ANDROID_RULE_INLINED;
    }
    if (facts_of(members, name) & IS_CALLED) {
        put_text(reason, has_class ? "the program calls it, but this class does not define it"
                                   : "the program calls it, but does not define its class");
        return ANDROID_RULE_DEFINED;
    }
    return has_class ? explain_method(e, name, reason) : explain_class(e->program, type, reason);
}

pgoref_status add_misfits(const android_view *program, const stale_rule *rules, size_t count,
                          pgoref_fit *fit)
{
    explainer e = {.program = program, .wanted.borrows = true};
    pgoref_buffer reason = {0};
    /* This reads all of the program's names, which is in vain if no visitor gets the reasons. */
    pgoref_status status = fit->visit ? find_overloads(&e, rules, count) : PGOREF_OK;
    for (size_t i = 0; i < count && status == PGOREF_OK; i++) {
        buffer_clear(&reason);
        put_format(&reason, "line %zu: ", rules[i].line);
        const size_t rule = explain(&e, rules[i].name, &reason);
        status = reason.status;
        pgoref_fit_add(fit, &(pgoref_misfit){.rule = &android_rules[rule],
                                             .weight = 1,
                                             .name = rules[i].name,
                                             .reason = buffer_bytes(&reason)});
    }
    names_free(&e.wanted);
    pgoref_buffer_free(&reason);
    return status;
}
