/* Which classes extend which, across the files of a program (spec/abc-fit.md, 3). */
#include "abc.h"

#include <pgoref/support/cursor.h>

enum { MOST_ANCESTORS = 256 }; /* that one search visits, which also ends a cycle */

static void index_file(abc_hierarchy *program, const abc_file *file)
{
    for (size_t i = 0; i < file->classes.count; i++) {
        const uint32_t offset = file->classes.items[i];
        const uint32_t number =
            names_add(&program->classes, abc_read_class(file, offset).descriptor);
        abc_class_ref *class = NAMES_VALUE(&program->classes, abc_class_ref, number);
        if (class && !class->file) {
            *class = (abc_class_ref){file, offset};
        }
    }
}

static void index_program(abc_hierarchy *program)
{
    program->is_indexed = true;
    program->classes.borrows = true;
    names done = {0};
    for (size_t i = 0; i < program->file_count; i++) {
        const abc_file *file = program->files[i];
        const uint32_t known = names_count(&done);
        if (file && names_add(&done, BYTES_OF_VALUE(file->checksum)) == known) {
            index_file(program, file);
        }
    }
    program->classes.status = first_failure(program->classes.status, done.status);
    names_free(&done);
}

abc_class_ref abc_find_class(abc_hierarchy *program, pgoref_bytes descriptor)
{
    if (!program->is_indexed) {
        index_program(program);
    }
    const abc_class_ref *found = NAMES_FIND_VALUE(&program->classes, abc_class_ref, descriptor);
    return found ? *found : (abc_class_ref){0};
}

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
