/* Which files of an archive or a folder hold an app's code (spec/android.md, 1). */
#include "android.h"

#include <pgoref/support/number.h>

static bool has_extension(pgoref_bytes path, const char *extension)
{
    return bytes_end_with(path, bytes_of(extension));
}

/* True for classes.dex, classes2.dex and so on. */
static bool is_loaded_dex(pgoref_bytes name)
{
    const pgoref_bytes stem = bytes_of("classes");
    if (!bytes_start_with(name, stem) || !has_extension(name, ".dex")) {
        return false;
    }
    const pgoref_bytes digits = {name.data + stem.size, name.size - stem.size - strlen(".dex")};
    uint64_t number = 0;
    return digits.size == 0 ||
           (parse_digits(digits, 10, &number) == NUMBER_OK && digits.data[0] != '0' && number >= 2);
}

static bool is_code_of_bundle(pgoref_bytes path)
{
    bytes_take_until(&path, '/'); /* the module */
    return bytes_equal(bytes_take_until(&path, '/'), bytes_of("dex")) && is_loaded_dex(path);
}

static bool is_code_of_library(pgoref_bytes path)
{
    return bytes_equal(path, bytes_of("classes.jar")) ||
           (bytes_start_with(path, bytes_of("libs/")) && has_extension(path, ".jar"));
}

static bool is_under(pgoref_bytes path, const char *folder)
{
    for (pgoref_bytes rest = bytes_through_last(path, '/'); rest.size > 0;) {
        if (bytes_equal(bytes_take_until(&rest, '/'), bytes_of(folder))) {
            return true;
        }
    }
    return false;
}

static bool is_code_elsewhere(pgoref_bytes path)
{
    static const char *const extensions[] = {".dex", ".jar", ".aar", ".apk", ".aab", ".zip"};
    /* A package can be called "assets" or "res". */
    if (has_extension(path, ".class")) {
        return !is_under(path, "META-INF") &&
               !bytes_equal(base_name(path), bytes_of("module-info.class"));
    }
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        if (has_extension(path, extensions[i])) {
            return !is_under(path, "assets") && !is_under(path, "res");
        }
    }
    return false;
}

bool android_wants(pgoref_bytes archive, pgoref_bytes path)
{
    if (has_extension(archive, ".apk")) {
        return is_loaded_dex(path);
    }
    if (has_extension(archive, ".aab")) {
        return is_code_of_bundle(path);
    }
    if (has_extension(archive, ".aar")) {
        return is_code_of_library(path);
    }
    return is_code_elsewhere(path);
}
