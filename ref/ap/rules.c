/* The rules of spec/ap.md, word for word, and how a breach of each is put. */
#include "ap.h"

#include "support/number.h"

#define RULE(name) [PGOREF_AP_RULE_##name]
#define OVER_A_CAP "is #, must be at most @; --dialect ohos7 lifts this cap"

const pgoref_rule ap_rules[PGOREF_AP_RULES] = {
    RULE(FILE_CAP) = {"AP-FILE-CAP", "A file MUST be at most 15,728,640 bytes long.", FORM,
                      1 << AP_OHOS7},
    RULE(TRUNCATED) =
        {"AP-TRUNCATED",
         "A file MUST hold all of each field, and all of each part whose size it gives.",
         CORRUPTION, 0},
    RULE(STRING_EMPTY) = {"AP-STRING-EMPTY", "A string's size MUST be at least 1.", CORRUPTION, 0},
    RULE(STRING_END) = {"AP-STRING-END", "A string's last byte MUST be NUL.", CORRUPTION, 0},
    RULE(STRING_NUL) = {"AP-STRING-NUL", "A string MUST NOT hold a NUL before its last byte.", FORM,
                        0},
    RULE(MAGIC) = {"AP-MAGIC", "`header.magic` MUST be the bytes `2e 61 70 00`.", CORRUPTION, 0},
    RULE(VERSION) = {"AP-VERSION", "`header.version` MUST be the bytes `30 30 31 00`.", CORRUPTION,
                     0},
    RULE(VERSION_TYPES) = {"AP-VERSION-TYPES", "`header.version_types` MUST be at most 7.", FORM,
                           0},
    RULE(SAVED_TYPES_ALLOWED) =
        {"AP-SAVED-TYPES-ALLOWED",
         "`header.saved_types` MUST have no bit that `header.version_types` lacks.", FORM, 0},
    RULE(HEADER_SIZE) = {"AP-HEADER-SIZE",
                         "`header.size` MUST equal 24 plus `header.context_size`.", FORM, 0},
    RULE(HEADER_CAP) = {"AP-HEADER-CAP", "`header.size` MUST be at most 1,048,576.", FORM,
                        1 << AP_OHOS6},
    RULE(FILES_SIZE) = {"AP-FILES-SIZE", "`files.size` MUST be at least 8.", FORM, 0},
    RULE(FILES_CAP) = {"AP-FILES-CAP", "`files.size` MUST be at most 1,048,576.", FORM,
                       1 << AP_OHOS6},
    RULE(FILES_OVERRUN) = {"AP-FILES-OVERRUN", "Each file entry MUST end within `files.size`.",
                           FORM, 0},
    RULE(FILE_TYPE) = {"AP-FILE-TYPE", "A file entry's `type` MUST be at most 2.", FORM, 0},
    RULE(FILES_COUNT) = {"AP-FILES-COUNT",
                         "`files.count` MUST equal the number of entries within `files.size`.",
                         FORM, 0},
    RULE(NAME_REPEATED) = {"AP-NAME-REPEATED",
                           "A file entry's name MUST differ from every earlier one.", FORM, 0},
    RULE(TABLE_SIZE) = {"AP-TABLE-SIZE", "`table.size` MUST equal 8 plus 20 times `table.count`.",
                        FORM, 0},
    RULE(TABLE_CAP) = {"AP-TABLE-CAP", "`table.size` MUST be at most 1,048,576.", FORM,
                       1 << AP_OHOS6},
    RULE(SECTION_ZIPPED) = {"AP-SECTION-ZIPPED", "A row's `zipped_size` MUST be 0.", FORM, 0},
    RULE(SECTION_SIZE) = {"AP-SECTION-SIZE", "A row's `size` MUST be at least 8.", FORM, 0},
    RULE(SECTION_CAP) = {"AP-SECTION-CAP", "A row's `size` MUST be at most 1,048,576.", FORM,
                         1 << AP_OHOS6},
    RULE(SECTION_TYPE) = {"AP-SECTION-TYPE", "A row's `type` MUST be 4.", FORM, 0},
    RULE(SECTION_FILE) = {"AP-SECTION-FILE", "A row's `file` MUST be from 0 to `files.count` - 1.",
                          CORRUPTION, 0},
    RULE(SECTION_ORDER) = {"AP-SECTION-ORDER",
                           "A row's `file` MUST be greater than that of the row before it.", FORM,
                           0},
    RULE(CHECKSUM) = {"AP-CHECKSUM", "A row's `checksum` MUST equal the Adler-32 of its section.",
                      CORRUPTION, 0},
    RULE(SECTION_EMPTY) = {"AP-SECTION-EMPTY", "A section's `method_count` MUST be at least 1.",
                           FORM, 0},
    RULE(SECTION_MISMATCH) = {"AP-SECTION-MISMATCH",
                              "A section's `file` MUST equal that of its row.", FORM, 0},
    RULE(SECTION_OVERRUN) = {"AP-SECTION-OVERRUN", "Each method MUST end within its section.",
                             CORRUPTION, 0},
    RULE(METHOD_COUNT) =
        {"AP-METHOD-COUNT",
         "A section's `method_count` MUST equal the number of methods within its size.", CORRUPTION,
         0},
    RULE(METHOD_ORDER) = {"AP-METHOD-ORDER",
                          "A method's `method_idx` MUST be greater than that of the method before "
                          "it in the section.",
                          FORM, 0},
    RULE(METHOD_TYPES) = {"AP-METHOD-TYPES", "A method's `saved_type` MUST be at most 7.", FORM, 0},
    RULE(METHOD_SIZE) = {"AP-METHOD-SIZE", "A method's `chunk_size` MUST be at least 16.",
                         CORRUPTION, 0},
    RULE(METHOD_OVERRUN) =
        {"AP-METHOD-OVERRUN",
         "Each chunk that `saved_type` announces MUST end within the method's `chunk_size`.",
         CORRUPTION, 0},
    RULE(METHOD_LEFTOVER) =
        {"AP-METHOD-LEFTOVER",
         "A method MUST hold nothing after the chunks that `saved_type` announces.", FORM, 0},
    RULE(CHUNK_TYPE) =
        {"AP-CHUNK-TYPE",
         "The types of a method's chunks MUST be the bits of its `saved_type`, from the lowest up.",
         FORM, 0},
    RULE(CHUNK_EMPTY) = {"AP-CHUNK-EMPTY", "A chunk's `count` MUST be at least 1.", FORM, 0},
    RULE(CHUNK_SIZE) =
        {"AP-CHUNK-SIZE",
         "A chunk's `size` MUST equal 12 plus its `count` times the size of a record.", FORM, 0},
    RULE(PC_ORDER) =
        {"AP-PC-ORDER",
         "A record's `pc` MUST be greater than that of the record before it in the chunk.", FORM,
         0},
    RULE(SLOT_FILE) = {"AP-SLOT-FILE", "A slot's `file` MUST be from -1 to `files.count` - 1.",
                       CORRUPTION, 0},
    RULE(TRAILING) =
        {"AP-TRAILING",
         "A file MUST end where its last section does, or its table if it has no section.", FORM,
         0},
    RULE(SAVED_TYPES) =
        {"AP-SAVED-TYPES",
         "`header.saved_types` MUST equal the bitwise OR of every method's `saved_type`.", FORM, 0},
};

/* # is what was found, and @ what was expected. */
static const char *const messages[PGOREF_AP_RULES] = {
    RULE(FILE_CAP) = "the file is longer, must be at most @ bytes",
    RULE(TRUNCATED) = "needs # bytes, but the file has only @ left",
    RULE(STRING_EMPTY) = "is #, must be at least @, for the NUL",
    RULE(STRING_END) = "ends in the byte #, must end in NUL",
    RULE(STRING_NUL) = "has a NUL at index #, must have its only one at index @",
    RULE(MAGIC) = "is #, must be @",
    RULE(VERSION) = "is #, must be @",
    RULE(VERSION_TYPES) = "is #, must be at most @",
    RULE(SAVED_TYPES_ALLOWED) = "is #, must have only bits of version_types, @",
    RULE(HEADER_SIZE) = "is #, must be @",
    RULE(HEADER_CAP) = OVER_A_CAP,
    RULE(FILES_SIZE) = "is #, must be at least @",
    RULE(FILES_CAP) = OVER_A_CAP,
    RULE(FILES_OVERRUN) = "needs # bytes, but files.size leaves only @",
    RULE(FILE_TYPE) = "is #, must be at most @",
    RULE(FILES_COUNT) = "is #, must be @, the number of entries",
    RULE(NAME_REPEATED) = "is the name of an earlier entry, must differ",
    RULE(TABLE_SIZE) = "is #, must be @, for table.count rows",
    RULE(TABLE_CAP) = OVER_A_CAP,
    RULE(SECTION_ZIPPED) = "is #, must be @",
    RULE(SECTION_SIZE) = "is #, must be at least @",
    RULE(SECTION_CAP) = OVER_A_CAP,
    RULE(SECTION_TYPE) = "is #, must be @, for methods",
    RULE(SECTION_FILE) = "is #, must be the index of one of the @ files",
    RULE(SECTION_ORDER) = "is #, must be at least @, to ascend",
    RULE(CHECKSUM) = "is #, must be @, the Adler-32 of the section",
    RULE(SECTION_EMPTY) = "is #, must be at least @",
    RULE(SECTION_MISMATCH) = "is #, must be @, as in the table",
    RULE(SECTION_OVERRUN) = "needs # bytes, but the section has only @ left",
    RULE(METHOD_COUNT) = "is #, must be @, the number of methods",
    RULE(METHOD_ORDER) = "is #, must be at least @, to ascend",
    RULE(METHOD_TYPES) = "is #, must be at most @",
    RULE(METHOD_SIZE) = "is #, must be at least @",
    RULE(METHOD_OVERRUN) = "needs # bytes, but the method has only @ left",
    RULE(METHOD_LEFTOVER) = "is #, must be @, where the announced chunks end",
    RULE(CHUNK_TYPE) = "is #, must be @, the next bit of saved_type",
    RULE(CHUNK_EMPTY) = "is #, must be at least @",
    RULE(CHUNK_SIZE) = "is #, must be @, for its count of records",
    RULE(PC_ORDER) = "is #, must be at least @, to ascend",
    RULE(SLOT_FILE) = "is #, must be -1 or the index of one of the @ files",
    RULE(TRAILING) = "the file goes on, must end here",
    RULE(SAVED_TYPES) = "is #, must be @, the types that the methods have",
};

static void put_number(pgoref_buffer *out, const pgoref_ap_fault *fault, uint64_t number)
{
    if (fault->rule == PGOREF_AP_RULE_MAGIC || fault->rule == PGOREF_AP_RULE_VERSION) {
        for (unsigned byte = 0; byte < 4; byte++) {
            put_text(out, byte > 0 ? " " : "");
            put_hex(out, number >> 8 * byte & 0xFF, 2);
        }
    } else if (fault->rule == PGOREF_AP_RULE_CHECKSUM || fault->rule == PGOREF_AP_RULE_STRING_END) {
        put_text(out, "0x");
        put_hex(out, number, 2);
    } else if (ap_field_is_signed(fault->field.id)) {
        put_signed(out, (int32_t)(uint32_t)number);
    } else {
        put_decimal(out, number);
    }
}

void ap_put_fault(pgoref_buffer *out, const pgoref_ap_fault *fault, pgoref_bytes file)
{
    for (const char *c = messages[fault->rule]; *c; c++) {
        if (*c == '#' || *c == '@') {
            put_number(out, fault, *c == '#' ? fault->field.value : fault->expected);
        } else {
            put_char(out, *c);
        }
    }
    if (fault->rule == PGOREF_AP_RULE_MAGIC && bytes_start_with(file, bytes_of("PANDA"))) {
        const char *foreign = pgoref_describe_foreign(file);
        put_format(out, ": this PANDA file is %s",
                   foreign ? foreign : "the JS runtime's .ap or bytecode (.abc), and damaged");
    }
    put_text(out, file.size == 0 ? ": it is empty" : "");
}
