/* Paths and meanings for the fields that the core reports. */
#include "naming.h"

#include "core/wire.h"
#include "support/number.h"
#include "support/text.h"

/* In a pattern, each capital stands for an index of the place. */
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

static void put_pattern(pgoref_buffer *out, const char *pattern, const pgoref_ap_place *place)
{
    while (*pattern) {
        const size_t plain = strcspn(pattern, "IMKRS");
        const char mark = pattern[plain];
        buffer_append(out, pattern, plain);
        if (mark == 'K') {
            put_text(out, kind_names[place->kind]);
        } else if (mark) {
            put_decimal(out, mark == 'I'   ? place->item
                             : mark == 'M' ? place->method
                             : mark == 'R' ? place->record
                                           : place->slot);
        }
        pattern += plain + (mark != 0);
    }
}

void ap_put_path(pgoref_buffer *out, pgoref_ap_field_id id, const pgoref_ap_place *place)
{
    put_pattern(out, descriptions[id].path, place);
}

bool ap_field_is_signed(pgoref_ap_field_id id)
{
    return descriptions[id].type == PGOREF_FIELD_SIGNED;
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
    put_text(out, mask == 0 ? " none" : mask > PGOREF_AP_ALL ? " unknown" : "");
}

static void put_meaning(pgoref_buffer *out, pgoref_ap_field field)
{
    const bool is_class = field.id == PGOREF_AP_FIELD_SLOT_CLASS;
    const bool is_no_file = field.id == PGOREF_AP_FIELD_SLOT_FILE && field.value == UINT32_MAX;
    put_text(out, is_class && field.value == PGOREF_AP_UNUSED        ? "no class"
                  : is_class && field.value == PGOREF_AP_MEGAMORPHIC ? "megamorphic"
                  : is_no_file                                       ? "no listed file"
                               : descriptions[field.id].meaning);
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

typedef struct {
    pgoref_field_visitor *visit;
    void *context;
    pgoref_buffer text;      /* the path, the subject and the meaning, each with its NUL */
    const ap_naming *naming; /* NULL unless the file is valid and bytecode is given */
    pgoref_buffer name;
} walk;

/* Adds to a meaning the name of the method or class that the field locates. */
static void put_name(walk *w, pgoref_ap_place place, pgoref_ap_field_id id)
{
    if (id != PGOREF_AP_FIELD_METHOD_IDX && id != PGOREF_AP_FIELD_CLASS_IDX &&
        id != PGOREF_AP_FIELD_SLOT_CLASS) {
        return;
    }
    const pgoref_ap_section *section = &w->naming->profile->sections[place.item];
    const pgoref_ap_method *method = &section->methods[place.method];
    pgoref_bytes name;
    if (id == PGOREF_AP_FIELD_SLOT_CLASS) {
        name = ap_class_name(w->naming, method->caches[place.record].slots[place.slot]);
    } else {
        const ap_method_name both = ap_name_method(w->naming, section->file, method, &w->name);
        name = id == PGOREF_AP_FIELD_METHOD_IDX ? both.signature : both.class;
    }
    put_text(&w->text, name.size > 0 ? ": " : "");
    put_printable(&w->text, name);
}

static void describe(void *context, pgoref_ap_place place, pgoref_ap_field field)
{
    walk *w = context;
    const description *about = &descriptions[field.id];
    if (w->text.status != PGOREF_OK) {
        return;
    }
    w->text.size = 0;
    put_pattern(&w->text, about->path, &place);
    put_char(&w->text, 0);
    const size_t subject = w->text.size;
    put_pattern(&w->text, about->subject ? about->subject : "", &place);
    put_char(&w->text, 0);
    const size_t meaning = w->text.size;
    put_meaning(&w->text, field);
    if (w->naming) {
        put_name(w, place, field.id);
    }
    const char *text = buffer_string(&w->text);
    if (w->text.status == PGOREF_OK) {
        w->visit(w->context,
                 &(pgoref_field){text, field.offset, field.size, about->type, field.value,
                                 about->role, about->subject ? text + subject : NULL,
                                 text + meaning});
    }
}

pgoref_status ap_check(const pgoref_input *input, pgoref_field_visitor *visit, void *context)
{
    arena memory = {0};
    walk w = {.visit = visit, .context = context};
    pgoref_ap_profile profile;
    ap_naming naming;
    pgoref_status status = PGOREF_OK;
    /* Names come from a reading of their own, since fields are visited before they are checked. */
    pgoref_input quiet = *input;
    quiet.reporter.report = NULL;
    if (input->bytecode && ap_read(&quiet, &memory, &profile) == PGOREF_OK) {
        status = ap_check_naming(input, &profile, &memory, &naming);
        w.naming = status != PGOREF_NO_MEMORY ? &naming : NULL;
    }
    pgoref_ap_view view;
    status = first_failure(status, ap_open(input, &memory, visit ? describe : NULL, &w, &view));
    status = first_failure(first_failure(memory.status, w.name.status),
                           first_failure(w.text.status, status));
    pgoref_buffer_free(&w.name);
    pgoref_buffer_free(&w.text);
    arena_free(&memory);
    return status;
}

/* ---- Resealing ---- */

typedef struct {
    uint32_t checksum_offset, section_size;
} row;

typedef struct {
    pgoref_buffer rows;
    uint32_t checksum_offset;
    uint64_t table_end;
} table;

static void note_row(void *context, pgoref_ap_place place, pgoref_ap_field field)
{
    table *t = context;
    (void)place;
    if (field.id == PGOREF_AP_FIELD_TABLE_SIZE) {
        t->table_end = field.offset + field.size - PART_HEAD + field.value;
    } else if (field.id == PGOREF_AP_FIELD_ROW_CHECKSUM) {
        t->checksum_offset = field.offset;
    } else if (field.id == PGOREF_AP_FIELD_ROW_SIZE) {
        buffer_append(&t->rows, &(row){t->checksum_offset, (uint32_t)field.value}, sizeof(row));
    }
}

/* By the sizes that the table gives, right or wrong, since a reader goes by those. */
pgoref_status ap_reseal(pgoref_buffer *file)
{
    arena memory = {0};
    table t = {0};
    pgoref_ap_options options = ap_options(AP_OHOS6, file->size, &memory);
    options.caps.buffer = UINT32_MAX;
    options.observer = note_row;
    options.context = &t;
    pgoref_ap_decode(buffer_bytes(file), &options, &(pgoref_ap_view){0}, &(pgoref_ap_fault){0});

    uint64_t start = t.table_end;
    for (size_t i = 0; i < BUFFER_COUNT(&t.rows, row); i++) {
        const row r = BUFFER_ITEMS(&t.rows, row)[i];
        if (start + r.section_size <= file->size) {
            const uint32_t checksum = checksum_of(file->data + start, r.section_size);
            store_little_endian(file->data + r.checksum_offset, checksum, sizeof checksum);
        }
        start += r.section_size;
    }
    const pgoref_status status = first_failure(memory.status, t.rows.status);
    pgoref_buffer_free(&t.rows);
    arena_free(&memory);
    return status;
}
