#include "fields.h"

/* The parts of a file whose paths depend on the place. */
typedef enum { TOP, ENTRY, ROW, SECTION, METHOD, CHUNK, RECORD, SLOT } part;
_Static_assert(SLOT + 1 == AP_PARTS, "a describer has room for each part");

static const struct {
    part outer;
    pgoref_ap_field_id first_field;
} parts[AP_PARTS] = {
    [ENTRY] = {TOP, PGOREF_AP_FIELD_FILE_TYPE},
    [ROW] = {TOP, PGOREF_AP_FIELD_ROW_CHECKSUM},
    [SECTION] = {TOP, PGOREF_AP_FIELD_METHOD_COUNT},
    [METHOD] = {SECTION, PGOREF_AP_FIELD_METHOD_IDX},
    [CHUNK] = {METHOD, PGOREF_AP_FIELD_CHUNK_TYPE},
    [RECORD] = {CHUNK, PGOREF_AP_FIELD_PC},
    [SLOT] = {RECORD, PGOREF_AP_FIELD_SLOT_CLASS},
};

typedef struct {
    part within;
    pgoref_bytes name; /* what follows the part's path */
} member;

#define FIELD(name) [PGOREF_AP_FIELD_##name]
#define IN(within, name)                                                                           \
    {                                                                                              \
        within, BYTES_LITERAL(name)                                                                \
    }
#define SIZE_OF(within, name) .role = PGOREF_FIELD_SIZE, .subject = IN(within, name)
#define COUNT_IN(within, name) .role = PGOREF_FIELD_COUNT, .subject = IN(within, name)

typedef struct {
    member path;
    const char *meaning;
    pgoref_field_type type;
    pgoref_field_role role;
    member subject;
} description;

static const description descriptions[PGOREF_AP_FIELDS] = {
    FIELD(NONE) = {IN(TOP, ""), .meaning = ""},
    FIELD(MAGIC) = {IN(TOP, "header.magic"), .meaning = "as text: "},
    FIELD(VERSION) = {IN(TOP, "header.version"), .meaning = "as text: "},
    FIELD(VERSION_TYPES) = {IN(TOP, "header.version_types"), .meaning = "known to the writer:"},
    FIELD(SAVED_TYPES) = {IN(TOP, "header.saved_types"), .meaning = "in this file:"},
    FIELD(HEADER_SIZE) = {IN(TOP, "header.size"), "bytes, with the context",
                          SIZE_OF(TOP, "header")},
    FIELD(CONTEXT_SIZE) = {IN(TOP, "header.context_size"), "bytes, with the NUL",
                           SIZE_OF(TOP, "header.context")},
    FIELD(CONTEXT) = {IN(TOP, "header.context"), "class context", .type = PGOREF_FIELD_STRING},
    FIELD(FILES_COUNT) = {IN(TOP, "files.count"), "bytecode files", COUNT_IN(TOP, "files")},
    FIELD(FILES_SIZE) = {IN(TOP, "files.size"), "bytes, from files.count on",
                         SIZE_OF(TOP, "files")},
    FIELD(FILE_TYPE) = {IN(ENTRY, ".type"), .meaning = "kind of file:"},
    FIELD(NAME_SIZE) = {IN(ENTRY, ".name_size"), "bytes, with the NUL", SIZE_OF(ENTRY, ".name")},
    FIELD(NAME) = {IN(ENTRY, ".name"), "bytecode file", .type = PGOREF_FIELD_STRING},
    FIELD(TABLE_COUNT) = {IN(TOP, "table.count"), "sections", COUNT_IN(TOP, "table")},
    FIELD(TABLE_SIZE) = {IN(TOP, "table.size"), "bytes, from table.count on",
                         SIZE_OF(TOP, "table")},
    FIELD(ROW_CHECKSUM) = {IN(ROW, ".checksum"), "Adler-32 of the section",
                           .role = PGOREF_FIELD_CHECKSUM, .subject = IN(SECTION, "")},
    FIELD(ROW_ZIPPED_SIZE) = {IN(ROW, ".zipped_size"), .meaning = "bytes when compressed"},
    FIELD(ROW_SIZE) = {IN(ROW, ".size"), "bytes in the section", SIZE_OF(SECTION, "")},
    FIELD(ROW_TYPE) = {IN(ROW, ".type"), .meaning = "kind of section; 4 is methods"},
    FIELD(ROW_FILE) = {IN(ROW, ".file"), "index into files", .type = PGOREF_FIELD_SIGNED},
    FIELD(METHOD_COUNT) = {IN(SECTION, ".method_count"), "methods", COUNT_IN(SECTION, ".methods")},
    FIELD(SECTION_FILE) = {IN(SECTION, ".file"), "index into files", .type = PGOREF_FIELD_SIGNED},
    FIELD(METHOD_IDX) = {IN(METHOD, ".method_idx"), .meaning = "offset of the method"},
    FIELD(CLASS_IDX) = {IN(METHOD, ".class_idx"), .meaning = "offset of its class"},
    FIELD(METHOD_TYPES) = {IN(METHOD, ".saved_type"), .meaning = "chunks:"},
    FIELD(METHOD_SIZE) = {IN(METHOD, ".chunk_size"), "bytes in the method", SIZE_OF(METHOD, "")},
    FIELD(CHUNK_TYPE) = {IN(CHUNK, ".type"), .meaning = "chunk of"},
    FIELD(CHUNK_COUNT) = {IN(CHUNK, ".count"), "records", COUNT_IN(CHUNK, "")},
    FIELD(CHUNK_SIZE) = {IN(CHUNK, ".size"), "bytes in the chunk", SIZE_OF(CHUNK, "")},
    FIELD(PC) = {IN(RECORD, ".pc"), .meaning = "offset of the instruction"},
    FIELD(SLOT_CLASS) = {IN(SLOT, ".class_idx"), .meaning = "offset of the receiver's class"},
    FIELD(SLOT_FILE) = {IN(SLOT, ".file"), "index into files", .type = PGOREF_FIELD_SIGNED},
    FIELD(TAKEN) = {IN(RECORD, ".taken"), .meaning = "times taken"},
    FIELD(NOT_TAKEN) = {IN(RECORD, ".not_taken"), .meaning = "times not taken"},
};

static const char *const kind_names[] = {[PGOREF_AP_CACHES] = "caches",
                                         [PGOREF_AP_BRANCHES] = "branches",
                                         [PGOREF_AP_THROWS] = "throws"};

pgoref_field_type ap_field_type(pgoref_ap_field_id id)
{
    return descriptions[id].type;
}

/* ---- Paths ---- */

static inline void add_element(field_path *path, const char *list, uint32_t index)
{
    path_append(path, bytes_of(list));
    path_add_index(path, index);
}

/* Goes from the path of the outer part to that of `inner`. */
static void add_step(field_path *path, part inner, const pgoref_ap_place *place)
{
    switch (inner) {
    case TOP:
        break;
    case ENTRY:
        add_element(path, "files", place->item);
        break;
    case ROW:
        add_element(path, "table", place->item);
        break;
    case SECTION:
        add_element(path, "sections", place->item);
        break;
    case METHOD:
        add_element(path, ".methods", place->method);
        break;
    case CHUNK:
        path_add_member(path, kind_names[place->kind]);
        break;
    case RECORD:
        path_add_index(path, place->record);
        break;
    case SLOT:
        add_element(path, ".slots", place->slot);
        break;
    }
}

static void add_steps(field_path *path, part inner, const pgoref_ap_place *place)
{
    if (inner != TOP) {
        add_steps(path, parts[inner].outer, place);
        add_step(path, inner, place);
    }
}

static const char *set_path(field_path *path, member which, const pgoref_ap_place *place)
{
    path_truncate(path, 0);
    add_steps(path, which.within, place);
    path_append(path, which.name);
    return path->text;
}

void ap_put_path(pgoref_buffer *out, pgoref_ap_field_id id, const pgoref_ap_place *place)
{
    field_path path;
    put_text(out, set_path(&path, descriptions[id].path, place));
}

/* Keeps the steps that the field shares with the one before it. */
static const char *next_path(ap_describer *d, pgoref_ap_field_id id, const pgoref_ap_place *place)
{
    const part within = descriptions[id].path.within;
    if (id == parts[within].first_field) {
        path_truncate(&d->path, d->part_sizes[parts[within].outer]);
        add_step(&d->path, within, place);
        d->part_sizes[within] = d->path.size;
    }
    path_truncate(&d->path, d->part_sizes[within]);
    path_append(&d->path, descriptions[id].path.name);
    return d->path.text;
}

/* ---- Meanings ---- */

const char *ap_file_type_name(uint64_t type)
{
    static const char *const words[] = {"pfile", "boot", "app"};
    return type < COUNT_OF(words) ? words[type] : "unknown";
}

static void put_kinds(pgoref_buffer *out, uint64_t mask)
{
    for (uint32_t kind = PGOREF_AP_CACHES; kind <= PGOREF_AP_THROWS; kind *= 2) {
        if (mask & kind) {
            put_char(out, ' ');
            put_text(out, kind_names[kind]);
        }
    }
    if (mask == 0) {
        put_text(out, " none");
    } else if (mask > PGOREF_AP_ALL) {
        put_text(out, " unknown");
    }
}

static const char *fixed_meaning(const pgoref_ap_field *field)
{
    if (field->id == PGOREF_AP_FIELD_SLOT_CLASS && field->value == PGOREF_AP_UNUSED) {
        return "no class";
    }
    if (field->id == PGOREF_AP_FIELD_SLOT_CLASS && field->value == PGOREF_AP_MEGAMORPHIC) {
        return "megamorphic";
    }
    if (field->id == PGOREF_AP_FIELD_SLOT_FILE && field->value == UINT32_MAX) {
        return "no listed file";
    }
    return descriptions[field->id].meaning;
}

/* Starts a meaning that ends in words for the value. */
static void start_meaning(pgoref_buffer *text, pgoref_ap_field_id id)
{
    buffer_clear(text);
    put_text(text, descriptions[id].meaning);
}

/* The result may be in `text`. */
static const char *meaning_of(const pgoref_ap_field *field, pgoref_buffer *text)
{
    switch (field->id) {
    case PGOREF_AP_FIELD_MAGIC:
    case PGOREF_AP_FIELD_VERSION:
        start_meaning(text, field->id);
        for (uint64_t rest = field->value; rest % 256 != 0; rest /= 256) {
            put_char(text, (int)(rest % 256));
        }
        return buffer_string(text);
    case PGOREF_AP_FIELD_FILE_TYPE:
        start_meaning(text, field->id);
        put_char(text, ' ');
        put_text(text, ap_file_type_name(field->value));
        return buffer_string(text);
    case PGOREF_AP_FIELD_VERSION_TYPES:
    case PGOREF_AP_FIELD_SAVED_TYPES:
    case PGOREF_AP_FIELD_METHOD_TYPES:
    case PGOREF_AP_FIELD_CHUNK_TYPE:
        start_meaning(text, field->id);
        put_kinds(text, field->value);
        return buffer_string(text);
    default:
        return fixed_meaning(field);
    }
}

pgoref_field ap_describe(ap_describer *d, const pgoref_ap_place *place,
                         const pgoref_ap_field *field)
{
    const description *known = &descriptions[field->id];
    return (pgoref_field){.path = next_path(d, field->id, place),
                          .offset = field->offset,
                          .size = field->size,
                          .type = known->type,
                          .value = field->value,
                          .role = known->role,
                          .subject = known->role != PGOREF_FIELD_VALUE
                                         ? set_path(&d->subject, known->subject, place)
                                         : NULL,
                          .meaning = meaning_of(field, &d->meaning)};
}
