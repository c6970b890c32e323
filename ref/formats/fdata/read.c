/* From the text to a verdict, or to a model. */
#include "fdata.h"

pgoref_status fdata_check(const pgoref_input *input, pgoref_field_visitor *visit, void *context)
{
    fdata_parser p = fdata_start(input);
    p.fields = (field_sink){input, visit, .context = context};
    while (fdata_next(&p)) {
    }
    return p.status;
}

bytes_list fdata_list_events(pgoref_bytes events, arena *memory)
{
    pgoref_buffer list = {0};
    for (pgoref_bytes event; (event = fdata_next_word(&events)).size > 0;) {
        buffer_append(&list, &event, sizeof event);
    }
    bytes_list kept;
    KEEP_LIST(kept, memory, &list);
    return kept;
}

static fdata_profile header_of(const fdata_parser *p, arena *memory)
{
    return (fdata_profile){.no_lbr = p->no_lbr,
                           .bolted = p->bolted,
                           .lists_symbols = p->lists_symbols,
                           .events = fdata_list_events(p->events, memory)};
}

pgoref_status pgoref_fdata_parse(const pgoref_input *input, fdata_visitor *visit, void *context,
                                 arena *memory, fdata_profile *header)
{
    fdata_parser p = fdata_start(input);
    while (fdata_next(&p)) {
        visit(context, p.type, &p.record);
    }
    *header = header_of(&p, memory);
    return first_failure(memory->status, p.status);
}

/* A name mostly repeats the one before it, and then shares its copy. */
typedef struct {
    pgoref_bytes escaped, name;
    bool verbatim;
    pgoref_buffer scratch;
} latest_name;

static void unescape(fdata_location *location, latest_name *latest, arena *memory)
{
    if (bytes_index(location->name, '\\') == location->name.size) {
        return;
    }
    if (!bytes_equal(location->name, latest->escaped)) {
        latest->escaped = location->name;
        latest->verbatim = fdata_has_unusual_escape(location->name);
        latest->name = arena_copy(memory, pgoref_fdata_unescape(location->name, &latest->scratch));
    }
    location->name = latest->name;
    location->verbatim = latest->verbatim;
}

pgoref_status fdata_read(const pgoref_input *input, arena *memory, void *model)
{
    pgoref_buffer records[FDATA_TYPES] = {0};
    latest_name latest = {0};
    fdata_parser p = fdata_start(input);
    while (fdata_next(&p)) {
        if (!p.lists_symbols) {
            unescape(&p.record.from, &latest, memory);
            unescape(&p.record.to, &latest, memory);
        }
        buffer_append(&records[p.type], &p.record, sizeof p.record);
    }
    fdata_profile *profile = model;
    *profile = header_of(&p, memory);
    for (fdata_type type = 0; type < FDATA_TYPES; type++) {
        KEEP_LIST(profile->records[type], memory, &records[type]);
    }
    const pgoref_status status = first_failure(latest.scratch.status, p.status);
    pgoref_buffer_free(&latest.scratch);
    return status;
}
