#include "fields.h"

/* In a pattern, I, M, R and S stand for the item, method, record and slot of the place, and K for
 * its kind of record. */
#define ENTRY "files[I]"
#define ROW "table[I]"
#define SECTION "sections[I]"
#define METHOD SECTION ".methods[M]"
#define CHUNK METHOD ".K"
#define RECORD CHUNK "[R]"

#define FIELD(name) [PGOREF_AP_FIELD_##name]
#define SIZE_OF(pattern) .role = PGOREF_FIELD_SIZE, .subject = (pattern)
#define COUNT_IN(pattern) .role = PGOREF_FIELD_COUNT, .subject = (pattern)

typedef struct {
    const char *path;
    const char *meaning;
    pgoref_field_type type;
    pgoref_field_role role;
    const char *subject;
} description;

static const description descriptions[PGOREF_AP_FIELDS] = {
    FIELD(NONE) = {"", .meaning = ""},
    FIELD(MAGIC) = {"header.magic", .meaning = "as text: "},
    FIELD(VERSION) = {"header.version", .meaning = "as text: "},
    FIELD(VERSION_TYPES) = {"header.version_types", .meaning = "known to the writer:"},
    FIELD(SAVED_TYPES) = {"header.saved_types", .meaning = "in this file:"},
    FIELD(HEADER_SIZE) = {"header.size", "bytes, with the context", SIZE_OF("header")},
    FIELD(CONTEXT_SIZE) = {"header.context_size", "bytes, with the NUL", SIZE_OF("header.context")},
    FIELD(CONTEXT) = {"header.context", "class context", .type = PGOREF_FIELD_STRING},
    FIELD(FILES_COUNT) = {"files.count", "bytecode files", COUNT_IN("files")},
    FIELD(FILES_SIZE) = {"files.size", "bytes, from files.count on", SIZE_OF("files")},
    FIELD(FILE_TYPE) = {ENTRY ".type", .meaning = "kind of file:"},
    FIELD(NAME_SIZE) = {ENTRY ".name_size", "bytes, with the NUL", SIZE_OF(ENTRY ".name")},
    FIELD(NAME) = {ENTRY ".name", "bytecode file", .type = PGOREF_FIELD_STRING},
    FIELD(TABLE_COUNT) = {"table.count", "sections", COUNT_IN("table")},
    FIELD(TABLE_SIZE) = {"table.size", "bytes, from table.count on", SIZE_OF("table")},
    FIELD(ROW_CHECKSUM) = {ROW ".checksum", "Adler-32 of the section",
                           .role = PGOREF_FIELD_CHECKSUM, .subject = SECTION},
    FIELD(ROW_ZIPPED_SIZE) = {ROW ".zipped_size", .meaning = "bytes when compressed"},
    FIELD(ROW_SIZE) = {ROW ".size", "bytes in the section", SIZE_OF(SECTION)},
    FIELD(ROW_TYPE) = {ROW ".type", .meaning = "kind of section; 4 is methods"},
    FIELD(ROW_FILE) = {ROW ".file", "index into files", .type = PGOREF_FIELD_SIGNED},
    FIELD(METHOD_COUNT) = {SECTION ".method_count", "methods", COUNT_IN(SECTION ".methods")},
    FIELD(SECTION_FILE) = {SECTION ".file", "index into files", .type = PGOREF_FIELD_SIGNED},
    FIELD(METHOD_IDX) = {METHOD ".method_idx", .meaning = "offset of the method"},
    FIELD(CLASS_IDX) = {METHOD ".class_idx", .meaning = "offset of its class"},
    FIELD(METHOD_TYPES) = {METHOD ".saved_type", .meaning = "chunks:"},
    FIELD(METHOD_SIZE) = {METHOD ".chunk_size", "bytes in the method", SIZE_OF(METHOD)},
    FIELD(CHUNK_TYPE) = {CHUNK ".type", .meaning = "chunk of"},
    FIELD(CHUNK_COUNT) = {CHUNK ".count", "records", COUNT_IN(CHUNK)},
    FIELD(CHUNK_SIZE) = {CHUNK ".size", "bytes in the chunk", SIZE_OF(CHUNK)},
    FIELD(PC) = {RECORD ".pc", .meaning = "offset of the instruction"},
    FIELD(SLOT_CLASS) = {RECORD ".slots[S].class_idx", .meaning = "offset of the receiver's class"},
    FIELD(SLOT_FILE) = {RECORD ".slots[S].file", "index into files", .type = PGOREF_FIELD_SIGNED},
    FIELD(TAKEN) = {RECORD ".taken", .meaning = "times taken"},
    FIELD(NOT_TAKEN) = {RECORD ".not_taken", .meaning = "times not taken"},
};

static const char *const kind_names[] = {[PGOREF_AP_CACHES] = "caches",
                                         [PGOREF_AP_BRANCHES] = "branches",
                                         [PGOREF_AP_THROWS] = "throws"};

static void put_placeholder(pgoref_buffer *out, char letter, const pgoref_ap_place *place)
{
    switch (letter) {
    case 'I':
        put_decimal(out, place->item);
        break;
    case 'M':
        put_decimal(out, place->method);
        break;
    case 'K':
        put_text(out, kind_names[place->kind]);
        break;
    case 'R':
        put_decimal(out, place->record);
        break;
    default:
        put_decimal(out, place->slot);
    }
}

static void put_pattern(pgoref_buffer *out, const char *pattern, const pgoref_ap_place *place)
{
    while (*pattern) {
        const size_t plain = strcspn(pattern, "IMKRS");
        buffer_append(out, pattern, plain);
        pattern += plain;
        if (*pattern) {
            put_placeholder(out, *pattern, place);
            pattern++;
        }
    }
}

void ap_put_path(pgoref_buffer *out, pgoref_ap_field_id id, const pgoref_ap_place *place)
{
    put_pattern(out, descriptions[id].path, place);
}

void ap_put_subject(pgoref_buffer *out, pgoref_ap_field_id id, const pgoref_ap_place *place)
{
    if (descriptions[id].subject) {
        put_pattern(out, descriptions[id].subject, place);
    }
}

pgoref_field_type ap_field_type(pgoref_ap_field_id id)
{
    return descriptions[id].type;
}

pgoref_field_role ap_field_role(pgoref_ap_field_id id)
{
    return descriptions[id].role;
}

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

static const char *meaning_of(pgoref_ap_field field)
{
    if (field.id == PGOREF_AP_FIELD_SLOT_CLASS && field.value == PGOREF_AP_UNUSED) {
        return "no class";
    }
    if (field.id == PGOREF_AP_FIELD_SLOT_CLASS && field.value == PGOREF_AP_MEGAMORPHIC) {
        return "megamorphic";
    }
    if (field.id == PGOREF_AP_FIELD_SLOT_FILE && field.value == UINT32_MAX) {
        return "no listed file";
    }
    return descriptions[field.id].meaning;
}

void ap_put_meaning(pgoref_buffer *out, pgoref_ap_field field)
{
    put_text(out, meaning_of(field));
    if (field.id == PGOREF_AP_FIELD_MAGIC || field.id == PGOREF_AP_FIELD_VERSION) {
        for (uint64_t rest = field.value; rest % 256 != 0; rest /= 256) {
            put_char(out, (int)(rest % 256));
        }
    } else if (field.id == PGOREF_AP_FIELD_FILE_TYPE) {
        put_char(out, ' ');
        put_text(out, ap_file_type_name(field.value));
    } else if (field.id == PGOREF_AP_FIELD_VERSION_TYPES ||
               field.id == PGOREF_AP_FIELD_SAVED_TYPES ||
               field.id == PGOREF_AP_FIELD_METHOD_TYPES || field.id == PGOREF_AP_FIELD_CHUNK_TYPE) {
        put_kinds(out, field.value);
    }
}
