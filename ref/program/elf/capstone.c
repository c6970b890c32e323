/* Loads Capstone when it is needed. Linking it would more than double the start of each command. */
#include "disassembler.h"

#include <pgoref/support/report.h>

#include <dlfcn.h>

#define TEXT_OF(number) #number
#define SONAME(major) "libcapstone.so." TEXT_OF(major)

/* ISO C has no conversion from dlsym()'s result to a pointer to a function. */
#define LOAD(library, name) (__extension__(__typeof__(name) *) dlsym(library, #name))

pgoref_status open_disassembler(const pgoref_input *input, bool is_aarch64, disassembler *d)
{
    /* It stays loaded, so that only the first program pays for it. */
    d->library = dlopen(SONAME(CS_API_MAJOR), RTLD_NOW | RTLD_NODELETE);
    if (!d->library) {
        return report_unsupported(input, "needs the Capstone library, which cannot be loaded: %s",
                                  dlerror());
    }
    __typeof__(cs_open) *open = LOAD(d->library, cs_open);
    __typeof__(cs_option) *option = LOAD(d->library, cs_option);
    d->disasm_iter = LOAD(d->library, cs_disasm_iter);
    d->close = LOAD(d->library, cs_close);
    cs_err error = CS_ERR_VERSION;
    if (open && option && d->disasm_iter && d->close) {
        error = is_aarch64 ? open(CS_ARCH_ARM64, CS_MODE_LITTLE_ENDIAN, &d->handle)
                           : open(CS_ARCH_X86, CS_MODE_64, &d->handle);
    }
    if (error == CS_ERR_OK) {
        option(d->handle, CS_OPT_DETAIL, CS_OPT_ON);
        return PGOREF_OK;
    }
    return error == CS_ERR_MEM ? PGOREF_NO_MEMORY
                               : report_unsupported(input, "is for a machine that %s cannot decode",
                                                    SONAME(CS_API_MAJOR));
}

void close_disassembler(disassembler *d)
{
    if (d->handle) {
        d->close(&d->handle);
    }
    if (d->library) {
        dlclose(d->library);
    }
}

const cs_insn *disassemble(disassembler *d, pgoref_bytes code, uint64_t address)
{
    d->instruction.detail = &d->detail;
    const bool is_known =
        d->disasm_iter(d->handle, &code.data, &code.size, &address, &d->instruction);
    return is_known ? &d->instruction : NULL;
}
