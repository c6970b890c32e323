/* The YAML of `ark_aptool dump`, byte for byte. */
#include "ap_filters.h"
#include "summary.h"

/* The indentation of a method's keys, and of those below them. */
#define IN_METHOD "        "
#define IN_CACHE IN_METHOD "    "
#define IN_ENTRY IN_CACHE "  "

static void put_quoted(pgoref_buffer *out, pgoref_bytes text)
{
    put_char(out, '"');
    for (size_t i = 0; i < text.size; i++) {
        const uint8_t byte = text.data[i];
        if (byte == '\n' || byte == '\t') {
            put_text(out, byte == '\n' ? "\\n" : "\\t");
        } else if (byte < ' ') {
            put_text(out, "\\x");
            put_hex(out, byte, 2);
        } else {
            if (byte == '\\' || byte == '"') {
                put_char(out, '\\');
            }
            put_char(out, byte);
        }
    }
    put_text(out, "\"\n");
}

/* Writes the line only if `text` is not empty. */
static void put_if_present(pgoref_buffer *out, const char *key, pgoref_bytes text)
{
    if (text.size > 0) {
        put_text(out, key);
        put_quoted(out, text);
    }
}

static inline void put_number(pgoref_buffer *out, const char *key, uint64_t value)
{
    put_text(out, key);
    put_decimal(out, value);
    put_char(out, '\n');
}

static inline void put_pc(pgoref_buffer *out, const char *key, uint32_t pc)
{
    enum { DIGITS = 8 };
    put_text(out, key);
    uint8_t *line = buffer_extend(out, DIGITS + 1);
    if (line) {
        for (size_t i = DIGITS; i > 0; i--, pc >>= 4) {
            line[i - 1] = (uint8_t) "0123456789ABCDEF"[pc & 15];
        }
        line[DIGITS] = '\n';
    }
}

static void put_slot(pgoref_buffer *out, const ap_naming *naming, pgoref_ap_slot slot)
{
    if (slot.class_idx == PGOREF_AP_MEGAMORPHIC) {
        put_text(out, IN_ENTRY "- megamorphic: true\n");
    } else if (slot.file < 0) {
        put_text(out, IN_ENTRY "- unused: true\n");
    } else {
        put_number(out, IN_ENTRY "- class_index: ", slot.class_idx);
        put_number(out, IN_ENTRY "  panda_file_index: ", (uint32_t)slot.file);
        put_if_present(out, IN_ENTRY "  class_descriptor: ", pgoref_ap_class_name(naming, slot));
    }
}

/* What is needed to spell the instructions of one method. */
typedef struct {
    const ap_naming *naming;
    uint32_t file;
    const pgoref_ap_method *method;
    pgoref_buffer *scratch;
} disassembler;

static void put_instruction(pgoref_buffer *out, const char *key, const disassembler *d, uint32_t pc)
{
    if (d->naming->bytecode[d->file]) {
        buffer_clear(d->scratch);
        pgoref_ap_put_instruction(d->scratch, d->naming, d->file, d->method, pc);
        put_if_present(out, key, buffer_bytes(d->scratch));
    }
}

static void put_records(pgoref_buffer *out, const disassembler *d)
{
    const pgoref_ap_method *method = d->method;
    put_text(out, method->cache_count > 0 ? IN_METHOD "inline_caches:\n"
                                          : IN_METHOD "inline_caches: []\n");
    for (size_t i = 0; i < method->cache_count; i++) {
        put_pc(out, IN_METHOD "  - pc: 0x", method->caches[i].pc);
        put_instruction(out, IN_CACHE "bytecode: ", d, method->caches[i].pc);
        put_text(out, IN_CACHE "targets:\n");
        for (size_t slot = 0; slot < PGOREF_AP_SLOTS; slot++) {
            put_slot(out, d->naming, method->caches[i].slots[slot]);
        }
    }
    put_text(out, method->branch_count > 0 ? IN_METHOD "branches:\n" IN_METHOD "  entries:\n"
                                           : IN_METHOD "branches: []\n");
    for (size_t i = 0; i < method->branch_count; i++) {
        put_pc(out, IN_CACHE "- pc: 0x", method->branches[i].pc);
        put_instruction(out, IN_ENTRY "bytecode: ", d, method->branches[i].pc);
        put_number(out, IN_ENTRY "takenCount: ", method->branches[i].taken);
        put_number(out, IN_ENTRY "notTakenCount: ", method->branches[i].not_taken);
    }
    put_text(out, method->throw_count > 0 ? IN_METHOD "throws:\n" IN_METHOD "  entries:\n"
                                          : IN_METHOD "throws: []\n");
    for (size_t i = 0; i < method->throw_count; i++) {
        put_pc(out, IN_CACHE "- pc: 0x", method->throws[i].pc);
        put_instruction(out, IN_ENTRY "bytecode: ", d, method->throws[i].pc);
        put_number(out, IN_ENTRY "takenCount: ", method->throws[i].taken);
    }
}

static void put_section(pgoref_buffer *out, const ap_filters *filters, const ap_naming *naming,
                        const pgoref_ap_section *section, pgoref_buffer *scratch)
{
    put_number(out, "  - panda_file_index: ", section->file);
    put_text(out, "    entries:");
    size_t kept = 0;
    for (size_t i = 0; i < section->method_count; i++) {
        const pgoref_ap_method *method = &section->methods[i];
        const ap_method_name name = pgoref_ap_name_method(naming, section->file, method, scratch);
        if (ap_keeps_method(filters, &name)) {
            if (kept == 0) {
                put_char(out, '\n');
            }
            kept++;
            put_number(out, "      - method_index: ", method->method_idx);
            put_number(out, IN_METHOD "class_index: ", method->class_idx);
            put_if_present(out, IN_METHOD "class_descriptor: ", name.class);
            put_if_present(out, IN_METHOD "method_signature: ", name.signature);
            put_records(out, &(disassembler){naming, section->file, method, scratch});
        }
    }
    if (kept == 0) {
        put_text(out, " []\n");
    }
}

static void put_files(pgoref_buffer *out, const ap_filters *filters,
                      const pgoref_ap_profile *profile)
{
    put_text(out, "PandaFiles:");
    size_t kept = 0;
    for (size_t i = 0; i < profile->file_count; i++) {
        if (ap_keeps_file(filters, profile->files[i].name)) {
            if (kept == 0) {
                put_char(out, '\n');
            }
            kept++;
            put_number(out, "  - index: ", i);
            put_text(out, "    file_name: ");
            put_quoted(out, profile->files[i].name);
        }
    }
    if (kept == 0) {
        put_text(out, " []\n");
    }
}

static pgoref_status dump(const pgoref_input *input, const void *model, pgoref_buffer *out)
{
    const pgoref_ap_profile *profile = model;
    arena memory = {0};
    pgoref_buffer scratch = {0};
    ap_naming naming;
    ap_filters filters = {0};
    pgoref_status status = ap_start_filtering(input, profile, &memory, &naming, &filters);
    if (status == PGOREF_OK) {
        put_if_present(out, "ClassCtxStr: ", profile->context);
        put_files(out, &filters, profile);
        put_text(out, profile->section_count > 0 ? "Methods:\n" : "Methods: []\n");
        for (size_t i = 0; i < profile->section_count; i++) {
            if (ap_keeps_file(&filters, profile->files[profile->sections[i].file].name)) {
                put_section(out, &filters, &naming, &profile->sections[i], &scratch);
            }
        }
        status = first_failure(scratch.status, out->status);
    }
    ap_free_filters(&filters);
    pgoref_buffer_free(&scratch);
    arena_free(&memory);
    return status;
}

const dumper ap_dumper = {"aptool", dump, AP_FILTERS};
