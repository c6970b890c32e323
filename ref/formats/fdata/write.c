/* From a model to the text (spec/fdata.md, 5). */
#include "fdata.h"

#include <pgoref/support/number.h>
#include <pgoref/support/report.h>
#include <pgoref/support/text.h>

#include <stdio.h>

void fdata_put_header(pgoref_buffer *out, const fdata_profile *profile)
{
    const pgoref_bytes *events = profile->events.items;
    if (profile->no_lbr) {
        put_text(out, FDATA_NO_LBR);
        for (size_t i = 0; i < profile->events.count; i++) {
            put_char(out, ' ');
            put_bytes(out, events[i]);
        }
        put_char(out, '\n');
    }
    if (profile->bolted) {
        put_text(out, FDATA_BOLTED "\n");
    }
    if (profile->lists_symbols) {
        put_text(out, FDATA_SYMBOLS "\n");
    }
}

static void put_location(pgoref_buffer *out, fdata_type type, const fdata_location *location)
{
    put_char(out, (type == FDATA_MEMORY ? '3' : '0') + (int)location->kind);
    put_char(out, ' ');
    if (location->verbatim) {
        put_bytes(out, location->name);
    } else {
        fdata_put_escaped(out, location->name);
    }
    put_char(out, ' ');
    put_hex(out, location->offset, 1);
    put_char(out, ' ');
}

size_t fdata_location_size(const fdata_location *location)
{
    return strlen("1 ") + location->name.size + 1 + hex_size(location->offset) + 1;
}

void fdata_put_locations(pgoref_buffer *out, fdata_type type, const fdata_record *record)
{
    if (type == FDATA_LISTED) {
        put_bytes(out, record->from.name);
        return;
    }
    put_location(out, type, &record->from);
    if (type != FDATA_SAMPLE) {
        put_location(out, type, &record->to);
    }
}

void fdata_put_counts(pgoref_buffer *out, fdata_type type, int64_t mispredicts, int64_t count)
{
    if (type == FDATA_BRANCH) {
        put_signed(out, mispredicts);
        put_char(out, ' ');
    }
    if (type != FDATA_LISTED) {
        put_signed(out, count);
    }
    put_char(out, '\n');
}

void fdata_put_record(pgoref_buffer *out, fdata_type type, const fdata_record *record)
{
    fdata_put_locations(out, type, record);
    fdata_put_counts(out, type, record->mispredicts, record->count);
}

void fdata_print(const void *model, pgoref_buffer *out)
{
    const fdata_profile *profile = model;
    fdata_put_header(out, profile);
    for (fdata_type type = 0; type < FDATA_TYPES; type++) {
        for (size_t i = 0; i < profile->records[type].count; i++) {
            fdata_put_record(out, type, &profile->records[type].items[i]);
        }
    }
}

/* ---- What would not read back ---- */

/* Returns NULL if the name is valid. */
static const char *fault_of_listed_name(pgoref_bytes name)
{
    const bool has_outer_blank =
        name.size > 0 && (is_blank(name.data[0]) ||
                          (is_blank(name.data[name.size - 1]) &&
                           !fdata_ends_in_escape((pgoref_bytes){name.data, name.size - 1})));
    const bool is_line = name.size > 0 && bom_size(name) == 0 && !has_outer_blank &&
                         fdata_name_size(name, '\n') == name.size && !fdata_ends_in_escape(name);
    return is_line ? NULL : "must be one whole line, with no blanks around it";
}

/* Returns NULL if the name is valid. */
static const char *fault_of_name(fdata_type type, const fdata_location *location)
{
    const pgoref_bytes name = location->name;
    if (type == FDATA_LISTED) {
        return fault_of_listed_name(name);
    }
    if (!location->verbatim) {
        return name.size > 0 ? NULL : "must not be empty; BOLT writes [unknown]";
    }
    size_t i = 0;
    while (i < name.size && name.data[i] != ' ') {
        i += name.data[i] == '\\' ? 2 : 1;
    }
    if (i != name.size) {
        return "must, being verbatim, have each space escaped and no escape left open";
    }
    if (!fdata_has_unusual_escape(name)) {
        return "must be given unescaped, without \"verbatim\"";
    }
    return NULL;
}

static pgoref_status check_names(const pgoref_input *output, fdata_type type, fdata_records list)
{
    const fdata_terms *terms = &fdata_terms_of[type];
    const fdata_record *records = list.items;
    for (size_t i = 0; i < list.count; i++) {
        const bool is_to = terms->to && !fault_of_name(type, &records[i].from);
        const fdata_location *location = is_to ? &records[i].to : &records[i].from;
        const char *fault = fault_of_name(type, location);
        if (fault) {
            char path[64];
            const char *role = is_to ? terms->to : terms->from;
            snprintf(path, sizeof path, "%s[%zu]%s%s.name", terms->list, i, role ? "." : "",
                     role ? role : "");
            return report(output,
                          (pgoref_error){.rule = &fdata_rules[FDATA_RULE_JSON_NAME], .path = path},
                          "is \"%.*s\", %s", QUOTED(location->name), fault);
        }
    }
    return PGOREF_OK;
}

static pgoref_status check_symbols_mode(const pgoref_input *output, const fdata_profile *profile)
{
    const fdata_records *records = profile->records;
    const pgoref_error error = {.rule = &fdata_rules[FDATA_RULE_JSON_MODE],
                                .path = "lists_symbols"};
    if (!profile->lists_symbols && records[FDATA_LISTED].count > 0) {
        return report(output, error, "is false, must be true for a profile with symbols");
    }
    if (profile->lists_symbols &&
        (profile->no_lbr || profile->bolted || records[FDATA_BRANCH].count > 0 ||
         records[FDATA_MEMORY].count > 0)) {
        return report(output, error, "is true, so the profile must have nothing but symbols");
    }
    return PGOREF_OK;
}

static pgoref_status check_header(const pgoref_input *output, const fdata_profile *profile)
{
    if (check_symbols_mode(output, profile) != PGOREF_OK) {
        return PGOREF_INVALID;
    }
    const fdata_type foreign = profile->no_lbr ? FDATA_BRANCH : FDATA_SAMPLE;
    const bool has_foreign = profile->records[foreign].count > 0;
    if (has_foreign || (!profile->no_lbr && profile->events.count > 0)) {
        return report(output,
                      (pgoref_error){.rule = &fdata_rules[FDATA_RULE_JSON_MODE],
                                     .path = has_foreign ? fdata_terms_of[foreign].list : "events"},
                      "must be empty while no_lbr is %s", profile->no_lbr ? "true" : "false");
    }
    const pgoref_bytes *events = profile->events.items;
    for (size_t i = 0; i < profile->events.count; i++) {
        if (!fdata_is_event(events[i])) {
            char path[32];
            snprintf(path, sizeof path, "events[%zu]", i);
            return report(output,
                          (pgoref_error){.rule = &fdata_rules[FDATA_RULE_EVENT], .path = path},
                          "is \"%.*s\", must be one word without a backslash", QUOTED(events[i]));
        }
    }
    return PGOREF_OK;
}

static pgoref_status check_profile(const pgoref_input *output, const fdata_profile *profile)
{
    pgoref_status status = check_header(output, profile);
    size_t count = 0;
    for (fdata_type type = 0; type < FDATA_TYPES && status == PGOREF_OK; type++) {
        count += profile->records[type].count;
        status = check_names(output, type, profile->records[type]);
    }
    if (status == PGOREF_OK && count == 0 && !profile->lists_symbols) {
        status = report(output, (pgoref_error){.rule = &fdata_rules[FDATA_RULE_EMPTY]},
                        "has no branches, samples or memory, must have at least one record");
    }
    return status;
}

pgoref_status fdata_write(const pgoref_input *output, const void *model, bool as_given,
                          pgoref_buffer *out)
{
    (void)as_given; /* the model's order is always kept */
    const pgoref_status status = check_profile(output, model);
    if (!out) {
        return status;
    }
    fdata_print(model, out);
    return first_failure(out->status, status);
}
