/* Giving a program's classes and methods their names before R8 (spec/mapping.md, 2). */
#include "android.h"
#include "spec/mapping_rules.h"

#include <pgoref/art.h>

typedef struct {
    names *residuals; /* the program's members */
    names *originals;
    const android_mapping *mapping;
    name_writer *writer;
} renamer;

/* ---- Replacing the classes in a name ---- */

static pgoref_bytes renamed_class(const names *classes, pgoref_bytes name)
{
    const pgoref_bytes *renamed = NAMES_FIND_VALUE(classes, pgoref_bytes, name);
    return renamed ? *renamed : name;
}

static void put_renamed_types(name_writer *writer, const names *classes, pgoref_bytes types)
{
    for (pgoref_bytes type; pgoref_art_next_parameter(&types, &type);) {
        const size_t element = bytes_index(type, 'L');
        if (element == type.size) {
            put_part(writer, type);
        } else {
            put_part(writer, (pgoref_bytes){type.data, element});
            put_part(writer, renamed_class(classes, bytes_after(type, element)));
        }
    }
}

static void put_renamed_signature(name_writer *writer, const names *classes, pgoref_art_parts parts)
{
    put_part(writer, bytes_of("("));
    put_renamed_types(writer, classes, parts.parameters);
    put_part(writer, bytes_of(")"));
    put_renamed_types(writer, classes, parts.returns);
}

/* ---- Members ---- */

/* Adds the original name, unless the program lacks the residual one. */
static bool add_original(const renamer *r, pgoref_bytes residual, pgoref_bytes original)
{
    const unsigned facts = facts_of(r->residuals, residual);
    if (facts != 0) {
        add_member(r->originals, original, facts);
    }
    return facts != 0;
}

static void add_listed_method(const renamer *r, const mapped_method *method)
{
    buffer_clear(&r->writer->text);
    put_part(r->writer, method->residual_class);
    put_part(r->writer, bytes_of("->"));
    put_part(r->writer, method->residual_name);
    if (method->residual_signature.size > 0) {
        put_part(r->writer, method->residual_signature);
    } else {
        put_renamed_signature(r->writer, &r->mapping->to_residual,
                              pgoref_art_split(method->declared));
    }
    const pgoref_bytes residual = buffer_bytes(&r->writer->text);
    if (add_original(r, residual, method->original) && !method->is_lambda_body) {
        add_member(r->residuals, residual, IS_IN_MAPPING);
    }
}

/* A mapping may leave out what keeps its name, although the classes in that name have changed. */
static void add_unlisted(const renamer *r, pgoref_bytes name, unsigned facts)
{
    const pgoref_art_parts parts = pgoref_art_split(name);
    buffer_clear(&r->writer->text);
    put_part(r->writer, renamed_class(&r->mapping->to_original, parts.type));
    if (parts.method.size > 0) {
        put_part(r->writer, bytes_of("->"));
        put_part(r->writer, parts.method_name);
        put_renamed_signature(r->writer, &r->mapping->to_original, parts);
    }
    add_member(r->originals, buffer_bytes(&r->writer->text), facts);
}

static void add_members(const renamer *r)
{
    const names *classes = &r->mapping->to_residual;
    for (uint32_t i = 0; i < names_count(classes); i++) {
        const pgoref_bytes residual = BUFFER_ITEMS(&classes->values, pgoref_bytes)[i];
        add_original(r, residual, names_at(classes, i));
    }
    const pgoref_buffer *methods = &r->mapping->methods;
    for (size_t i = 0; i < BUFFER_COUNT(methods, mapped_method) && can_write(r->writer); i++) {
        add_listed_method(r, &BUFFER_ITEMS(methods, mapped_method)[i]);
    }
    for (uint32_t i = 0; i < names_count(r->residuals) && can_write(r->writer); i++) {
        if (!(facts_at(r->residuals, i) & IS_IN_MAPPING)) {
            add_unlisted(r, names_at(r->residuals, i), facts_at(r->residuals, i));
        }
    }
}

/* ---- The whole program ---- */

/* Every build has a class a.b, so the mapping of another build would give wrong names. */
static pgoref_status check_ids(const names *marked, const names *ids, const pgoref_input *profile)
{
    for (uint32_t i = 0; i < names_count(ids) && names_count(marked) > 0; i++) {
        if (names_find(marked, names_at(ids, i)) == NO_NAME) {
            const pgoref_bytes file = BUFFER_ITEMS(&ids->values, pgoref_bytes)[i];
            const pgoref_error error = {.file = (const char *)file.data,
                                        .rule = &mapping_rules[MAPPING_RULE_ID]};
            return report(profile, error,
                          "is from another build: its pg_map_id is %.*s, must be %.*s as in the "
                          "program",
                          QUOTED(names_at(ids, i)), QUOTED(names_at(marked, 0)));
        }
    }
    return PGOREF_OK;
}

pgoref_status undo_renaming(android_code *code, const android_mapping *mapping, name_writer *writer,
                            const pgoref_input *profile, names *originals)
{
    pgoref_status status = check_ids(&code->mapping_ids, &mapping->ids, profile);
    if (status == PGOREF_OK) {
        const uint64_t used = writer->used; /* this runs again if a file is added */
        add_members(&(renamer){&code->members, originals, mapping, writer});
        status = first_failure(writer_status(writer, profile),
                               first_failure(originals->status, code->members.status));
        writer->used = used;
    }
    /* The fault is not the profile's, nor that of any one file. */
    return status == PGOREF_INVALID ? PGOREF_CONFLICT : status;
}
