/* Naming a profile's offsets from bytecode. */
#include "pairing.h"

#include <pgoref/support/report.h>

static pgoref_status note(const pgoref_input *input, size_t rule, pgoref_buffer *message)
{
    const pgoref_error error = {.rule = &abc_rules[rule], .is_note = true};
    const pgoref_status status = message->status;
    if (status == PGOREF_OK) {
        report(input, error, "%s", buffer_string(message));
    }
    pgoref_buffer_free(message);
    return status;
}

pgoref_status pgoref_ap_start_naming(const pgoref_input *input, const pgoref_ap_profile *profile,
                                     arena *memory, ap_naming *naming)
{
    ap_pairing pairing;
    pgoref_status status = ap_pair(input, profile, memory, &pairing);
    *naming = (ap_naming){profile, pairing.bytecode};
    pgoref_buffer message = {0};
    for (size_t i = 0; status == PGOREF_OK && i < pairing.stale.count; i++) {
        ap_put_stale(&message, &pairing.stale.items[i]);
        status = note(input, ABC_RULE_STALE, &message);
    }
    if (status == PGOREF_OK && pairing.is_unmatched) {
        ap_put_unmatched(&message, profile->files[profile->sections[0].file].name);
        status = note(input, ABC_RULE_UNMATCHED, &message);
    }
    return status;
}

pgoref_bytes pgoref_ap_class_name(const ap_naming *naming, pgoref_ap_slot class)
{
    const abc_file *bytecode = class.file >= 0 ? naming->bytecode[class.file] : NULL;
    return bytecode ? abc_class(bytecode, class.class_idx) : (pgoref_bytes){0};
}

ap_method_name pgoref_ap_name_method(const ap_naming *naming, uint32_t file,
                                     const pgoref_ap_method *method, pgoref_buffer *scratch)
{
    const abc_file *bytecode = naming->bytecode[file];
    if (!bytecode || scratch->status != PGOREF_OK) {
        return (ap_method_name){0};
    }
    ap_method_name name = {.class = abc_class(bytecode, method->class_idx)};
    buffer_clear(scratch);
    put_bytes(scratch, name.class);
    put_char(scratch, '.');
    const size_t start = scratch->size;
    abc_method found;
    if (name.class.size > 0 && abc_read_method(bytecode, method->method_idx, &found, scratch) &&
        found.class_offset == method->class_idx) {
        name.signature = (pgoref_bytes){scratch->data + start, found.signature_size};
        name.whole = (pgoref_bytes){scratch->data, start + found.signature_size};
        name.unique = buffer_bytes(scratch);
    }
    return name;
}

void pgoref_ap_put_instruction(pgoref_buffer *out, const ap_naming *naming, uint32_t file,
                               const pgoref_ap_method *method, uint32_t pc)
{
    const abc_file *bytecode = naming->bytecode[file];
    pgoref_bytes code;
    if (bytecode && bytecode->isa &&
        abc_has_bit(bytecode, bytecode->listed_methods, method->method_idx) &&
        abc_find_code(bytecode, method->method_idx, &code) && pc < code.size) {
        abc_put_instruction(out, bytecode->isa, bytes_after(code, pc));
    }
}
