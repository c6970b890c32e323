/* Which classes extend which, across the files of a program (spec/abc-fit.md, 3). */
#include "abc.h"

#include <pgoref/support/cursor.h>

enum { MOST_ANCESTORS = 256 }; /* that one search visits, which also ends a cycle */

/* ---- Finding a class by its descriptor ---- */

/* A file to look in first has a lower rank. All other files have the highest. */
static uint32_t rank_of(abc_hierarchy *program, uint32_t checksum)
{
    for (size_t i = 0; !program->is_ranked && i < program->file_count; i++) {
        if (program->files[i]) {
            names_add(&program->ranks, BYTES_OF_VALUE(program->files[i]->checksum));
        }
    }
    program->is_ranked = true;
    return names_find(&program->ranks, BYTES_OF_VALUE(checksum));
}

/* Returns the earliest definition among those of the lowest rank. */
static abc_class_ref choose_definition(abc_hierarchy *program, pgoref_bytes descriptor)
{
    const abc_definition *best = abc_last_definition(program->set, descriptor);
    if (!best) {
        return (abc_class_ref){0};
    }
    for (const abc_definition *next = best; (next = abc_earlier_definition(program->set, next));) {
        if (rank_of(program, next->checksum) <= rank_of(program, best->checksum)) {
            best = next;
        }
    }
    return (abc_class_ref){abc_file_with(program->set, best->checksum), best->offset};
}

/* Many files may define one class, so the choice is kept. */
abc_class_ref abc_find_class(abc_hierarchy *program, pgoref_bytes descriptor)
{
    program->classes.borrows = true;
    abc_class_ref *class =
        NAMES_VALUE(&program->classes, abc_class_ref, names_add(&program->classes, descriptor));
    if (!class) {
        return (abc_class_ref){0};
    }
    if (!class->file) {
        *class = choose_definition(program, descriptor);
    }
    return *class;
}

pgoref_status abc_free_hierarchy(abc_hierarchy *program)
{
    const pgoref_status status = first_failure(program->ranks.status, program->classes.status);
    names_free(&program->ranks);
    names_free(&program->classes);
    return status;
}

/* ---- Subtypes ---- */

/* The root classes of the core VM and of ArkTS. */
static bool is_root(pgoref_bytes descriptor)
{
    return bytes_equal(descriptor, bytes_of("Lpanda/Object;")) ||
           bytes_equal(descriptor, bytes_of("Lstd/core/Object;"));
}

typedef struct {
    abc_hierarchy *program;
    pgoref_bytes wanted;
    size_t visited;
} search;

static abc_answer search_from(search *s, abc_class_ref class);

static abc_answer search_parents(search *s, abc_class_ref class)
{
    const abc_class_head head = abc_read_class(class.file, class.offset);
    abc_answer best = ABC_NO;
    if (head.superclass != 0) {
        best = search_from(s, (abc_class_ref){class.file, head.superclass});
    }
    for (cursor c = {head.interfaces, false}; best != ABC_YES && c.rest.size > 0;) {
        if (s->visited > MOST_ANCESTORS) {
            return ABC_UNKNOWN;
        }
        const uint32_t interface =
            abc_resolve(class.file, class.offset, ABC_CLASS_INDEX, cursor_number(&c, 2));
        const abc_answer answer = search_from(s, (abc_class_ref){class.file, interface});
        best = answer > best ? answer : best;
    }
    return best;
}

/* The class may be one that its file only names. */
static abc_answer search_from(search *s, abc_class_ref class)
{
    if (++s->visited > MOST_ANCESTORS) {
        return ABC_UNKNOWN;
    }
    const pgoref_bytes descriptor = abc_string(class.file, class.offset);
    if (bytes_equal(descriptor, s->wanted)) {
        return ABC_YES;
    }
    if (is_root(descriptor)) {
        return ABC_NO;
    }
    if (!abc_has_bit(class.file, class.file->defined_classes, class.offset)) {
        class = abc_find_class(s->program, descriptor);
    }
    return class.file ? search_parents(s, class) : ABC_UNKNOWN;
}

abc_answer abc_is_subtype(abc_hierarchy *program, abc_class_ref class, pgoref_bytes ancestor)
{
    if (ancestor.size == 0) {
        return ABC_UNKNOWN;
    }
    return is_root(ancestor) ? ABC_YES : search_from(&(search){program, ancestor, 0}, class);
}
