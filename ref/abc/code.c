/* Reading a method's instructions, or saying why that cannot be done (spec/abc.md, 6). */
#include "abc.h"

#include <pgoref/support/report.h>

enum { CODE_PER_BYTECODE = 4, CODE_PER_PROFILE = 256 };

uint64_t abc_code_allowance(const pgoref_bytecode *set, size_t profile_size)
{
    uint64_t allowance = CODE_PER_PROFILE * (uint64_t)profile_size;
    for (size_t i = 0; abc_file_at(set, i); i++) {
        allowance += CODE_PER_BYTECODE * (uint64_t)abc_file_at(set, i)->bytes.size;
    }
    return allowance;
}

/* The place is in the message, as an error's own offset would be taken for one in the profile. */
__attribute__((format(printf, 5, 6))) static pgoref_status refuse(const abc_code_reader *reader,
                                                                  const abc_file *file, size_t rule,
                                                                  size_t offset, const char *format,
                                                                  ...)
{
    pgoref_buffer message = {0};
    put_format(&message, "cannot use %s, offset 0x%zx: ", file->name, offset);
    va_list arguments;
    va_start(arguments, format);
    put_format_list(&message, format, arguments);
    va_end(arguments);
    return report_built(reader->profile, (pgoref_error){.rule = &abc_rules[rule]},
                        &(pgoref_buffer){0}, &message);
}

pgoref_status abc_require_readable(const abc_code_reader *reader, const abc_file *file)
{
    if (!file->isa) {
        const uint8_t *version = file->bytes.data + ABC_VERSION_AT;
        return refuse(reader, file, ABC_RULE_VERSION, ABC_VERSION_AT,
                      "has the version %u.%u.%u.%u, whose instructions are unknown; must be "
                      "0.0.0.5, 0.0.0.6 or 0.1.0.7",
                      version[0], version[1], version[2], version[3]);
    }
    if (file->has_damaged_class) {
        return refuse(reader, file, ABC_RULE_CLASS, file->damaged_class,
                      "the list of classes, or the class here, cannot be read");
    }
    return PGOREF_OK;
}

pgoref_status abc_read_code(abc_code_reader *reader, const abc_file *file, uint32_t method)
{
    if (!abc_find_code(file, method, &reader->code)) {
        return refuse(reader, file, ABC_RULE_CODE, method,
                      "this method's code must lie within the file");
    }
    const pgoref_bytes code = reader->code;
    if (code.size > reader->allowance) {
        return refuse(reader, file, ABC_RULE_CODE_SIZE, method,
                      "this method has %zu bytes of code, but only %ju more may be read", code.size,
                      (uintmax_t)reader->allowance);
    }
    reader->allowance -= code.size;
    buffer_clear(&reader->sites);
    uint8_t *sites = buffer_extend(&reader->sites, code.size);
    if (!sites) {
        return PGOREF_NO_MEMORY;
    }
    const size_t known = abc_find_sites(file->isa, code, sites);
    if (known < code.size) {
        return refuse(reader, file, ABC_RULE_CODE, (size_t)(code.data - file->bytes.data) + known,
                      "0x%02x starts no whole instruction of the file's version; the file may be "
                      "from a beta, or of another language",
                      code.data[known]);
    }
    return PGOREF_OK;
}

pgoref_bytes abc_called_class(const abc_code_reader *reader, const abc_file *file, uint32_t method,
                              uint32_t pc)
{
    const uint32_t id = abc_method_id(file->isa, bytes_after(reader->code, pc));
    const uint32_t called = abc_resolve(file, method, ABC_METHOD_INDEX, id);
    return abc_string(file, abc_class_of(file, called));
}
