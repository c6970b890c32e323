/* The system's libraries are not built with MSan, which so takes what they write for uninitialised.
 * These calls vouch for it. In other builds they do nothing. */
#include "sandbox.h"

#ifdef __has_feature
#if __has_feature(memory_sanitizer)
#define HAS_MSAN
#endif
#endif

#ifndef HAS_MSAN

int vouch_for_stat(int result, struct stat *info)
{
    (void)info;
    return result;
}

void vouch_for_string(const char *text)
{
    (void)text;
}

#else

#include <capstone/capstone.h>
#include <dlfcn.h>
#include <libdeflate.h>
#include <sanitizer/msan_interface.h>
#include <setjmp.h>
#include <sha2.h>
#include <yajl/yajl_parse.h>

int vouch_for_stat(int result, struct stat *info)
{
    if (result == 0) {
        __msan_unpoison(info, sizeof *info);
    }
    return result;
}

void vouch_for_string(const char *text)
{
    __msan_unpoison_string(text);
}

REPLACES(SHA256Data);
char *sandboxed_SHA256Data(const uint8_t *data, size_t size, char *digest)
{
    __msan_check_mem_is_initialized(data, size);
    vouch_for_string(SHA256Data(data, size, digest));
    return digest;
}

REPLACES(libdeflate_deflate_decompress);
enum libdeflate_result
sandboxed_libdeflate_deflate_decompress(struct libdeflate_decompressor *decompressor,
                                        const void *in, size_t in_size, void *out, size_t out_size,
                                        size_t *written)
{
    const enum libdeflate_result result =
        libdeflate_deflate_decompress(decompressor, in, in_size, out, out_size, written);
    if (result == LIBDEFLATE_SUCCESS) {
        __msan_unpoison(out, out_size);
    }
    return result;
}

/* ---- Capstone, which spells each instruction on its own stack ---- */

static __typeof__(cs_disasm_iter) *real_disasm_iter;

static bool disasm_iter(csh handle, const uint8_t **code, size_t *size, uint64_t *address,
                        cs_insn *instruction)
{
    __msan_scoped_disable_interceptor_checks();
    const bool is_known = real_disasm_iter(handle, code, size, address, instruction);
    __msan_scoped_enable_interceptor_checks();
    __msan_unpoison(instruction, sizeof *instruction);
    __msan_unpoison(instruction->detail, sizeof *instruction->detail);
    return is_known;
}

REPLACES(dlsym);
void *sandboxed_dlsym(void *library, const char *name)
{
    void *found = dlsym(library, name);
    if (!found || strcmp(name, "cs_disasm_iter") != 0) {
        return found;
    }
    real_disasm_iter = __extension__(__typeof__(cs_disasm_iter) *) found;
    return __extension__(void *) disasm_iter;
}

/* ---- YAJL, which unescapes strings on its own stack ---- */

static yajl_callbacks callers, ours; /* only one document is parsed at a time */

/* While YAJL runs, MSan does not check the arguments of the C library's functions. */
static void set_in_yajl(bool is_in_yajl)
{
    static bool was_in_yajl;
    if (is_in_yajl && !was_in_yajl) {
        __msan_scoped_disable_interceptor_checks();
    } else if (!is_in_yajl && was_in_yajl) {
        __msan_scoped_enable_interceptor_checks();
    }
    was_in_yajl = is_in_yajl;
}

static int pass_string(void *context, const unsigned char *text, size_t size)
{
    __msan_unpoison(text, size);
    return callers.yajl_string(context, text, size);
}

static int pass_key(void *context, const unsigned char *text, size_t size)
{
    __msan_unpoison(text, size);
    return callers.yajl_map_key(context, text, size);
}

REPLACES(yajl_alloc);
yajl_handle sandboxed_yajl_alloc(const yajl_callbacks *callbacks, yajl_alloc_funcs *allocator,
                                 void *context)
{
    callers = ours = *callbacks;
    ours.yajl_string = callers.yajl_string ? pass_string : NULL;
    ours.yajl_map_key = callers.yajl_map_key ? pass_key : NULL;
    return yajl_alloc(&ours, allocator, context);
}

REPLACES(yajl_parse);
yajl_status sandboxed_yajl_parse(yajl_handle parser, const unsigned char *text, size_t size)
{
    __msan_check_mem_is_initialized(text, size);
    set_in_yajl(true);
    const yajl_status status = yajl_parse(parser, text, size);
    set_in_yajl(false);
    return status;
}

/* The library leaves YAJL in this way when memory runs out. */
REPLACES(longjmp);
void sandboxed_longjmp(jmp_buf target, int value)
{
    set_in_yajl(false);
    longjmp(target, value);
}

#endif
