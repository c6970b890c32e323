/* The rules of spec/ap.md and spec/ap-merge.md, and the message for each fault. */
#include "ap.h"

#include "fields.h"

const pgoref_rule ap_rules[] = AP_RULE_TABLE;

/* In a message, # is what was found, and @ what was expected. */
#define USUAL_MESSAGE "is #, must be @"
#define OVER_A_CAP "is #, must be at most @"
#define RULE(name) [PGOREF_AP_RULE_##name]

/* A rule that is not listed here has USUAL_MESSAGE. */
static const char *const messages[PGOREF_AP_RULES] = {
    RULE(FILE_CAP) = "the file is longer, must be at most @ bytes",
    RULE(TRUNCATED) = "needs # bytes, but the file has only @ left",
    RULE(STRING_EMPTY) = "is #, must be at least @, for the NUL",
    RULE(STRING_END) = "ends in the byte #, must end in NUL",
    RULE(STRING_NUL) = "has a NUL at index #, must have its only one at index @",
    RULE(VERSION_TYPES) = "is #, must be at most @",
    RULE(SAVED_TYPES_ALLOWED) = "is #, must have only bits of version_types, @",
    RULE(HEADER_CAP) = OVER_A_CAP,
    RULE(FILES_SIZE) = "is #, must be at least @",
    RULE(FILES_CAP) = OVER_A_CAP,
    RULE(FILES_OVERRUN) = "needs # bytes, but files.size leaves only @",
    RULE(FILE_TYPE) = "is #, must be at most @",
    RULE(FILES_COUNT) = "is #, must be @, the number of entries",
    RULE(NAME_REPEATED) = "is the name of an earlier entry, must differ",
    RULE(TABLE_SIZE) = "is #, must be @, for table.count rows",
    RULE(TABLE_CAP) = OVER_A_CAP,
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
            if (byte > 0) {
                put_char(out, ' ');
            }
            put_hex(out, number >> 8 * byte & 0xFF, 2);
        }
    } else if (fault->rule == PGOREF_AP_RULE_CHECKSUM || fault->rule == PGOREF_AP_RULE_STRING_END) {
        put_text(out, "0x");
        put_hex(out, number, 2);
    } else if (ap_field_type(fault->field.id) == PGOREF_FIELD_SIGNED) {
        put_signed(out, (int32_t)(uint32_t)number);
    } else {
        put_decimal(out, number);
    }
}

pgoref_error ap_error_of(const pgoref_ap_fault *fault)
{
    const pgoref_rule *rule = &ap_rules[fault->rule];
    const bool is_valid_in_ohos7 = !pgoref_rule_applies(rule, AP_OHOS7);
    return (pgoref_error){.rule = rule,
                          .remedy =
                              is_valid_in_ohos7 ? PGOREF_REMEDY_WIDEN_DIALECT : PGOREF_REMEDY_NONE};
}

void ap_put_fault(pgoref_buffer *out, const pgoref_ap_fault *fault, pgoref_bytes file)
{
    const char *message = messages[fault->rule] ? messages[fault->rule] : USUAL_MESSAGE;
    for (const char *c = message; *c; c++) {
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
    if (file.size == 0) {
        put_text(out, ": it is empty");
    }
}
