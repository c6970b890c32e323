/* Other kinds of file that are often taken for a profile, and how to get a profile from each. */
#include <pgoref/support/number.h>
#include <pgoref/support/text.h>

static const struct {
    pgoref_bytes magic;
    const char *description;
} binary_kinds[] = {
    {BYTES_LITERAL("PANDA\0\0\0\0\0\0"),
     "the JS runtime's .ap, a different format from the static ArkTS VM's; read it with that "
     "runtime's profdump"},
    {BYTES_LITERAL("PANDA\0\0\0"),
     "bytecode (.abc), not a profile; give the .ap file that the VM wrote"},
    {BYTES_LITERAL("pro\0"), "a binary ART profile; `profgen dumpProfile` or `profman "
                             "--dump-classes-and-methods` makes the text from it and its APK"},
    {BYTES_LITERAL("prm\0"),
     "the metadata of a binary ART profile (.profm), which holds no rules; give "
     "the baseline-prof.txt that it was made from"},
    {BYTES_LITERAL("PERFILE2"), "a perf.data file; perf2bolt makes an .fdata file from it"},
    {BYTES_LITERAL("\x1F\x8B"), "compressed with gzip; unpack it first, as with `gzip -dc`"},
    {BYTES_LITERAL("\x28\xB5\x2F\xFD"),
     "compressed with zstd; unpack it first, as with `zstd -dc`"},
    {BYTES_LITERAL("\xFD\x37zXZ\0"), "compressed with xz; unpack it first, as with `xz -dc`"},
    {BYTES_LITERAL("PK\3\4"), "a ZIP archive; unpack the profile first, as with `unzip -p`"},
};

enum { SEARCHED = 4096 };

static bool is_bolt_yaml(pgoref_bytes text)
{
    pgoref_bytes line;
    while (next_list_item(&text, &line) && bytes_equal(line, bytes_of("---"))) {
        /* Skip the document markers. */
    }
    return bytes_equal(line, bytes_of("header:")) &&
           bytes_find(text, bytes_of("profile-version:")) < text.size;
}

/* True if the first record is like "B 4a0 4f2 1 0": a letter for its kind, an address that may
 * follow a build ID, and more fields. Event lines ("E ...") may come before it. */
static bool is_bolt_preaggregated(pgoref_bytes text)
{
    pgoref_bytes line;
    while (next_list_item(&text, &line) && bytes_start_with(line, bytes_of("E "))) {
        /* Skip the event lines. */
    }
    const pgoref_bytes kind = bytes_take_until(&line, ' ');
    pgoref_bytes address = bytes_take_until(&line, ' ');
    address = bytes_after_last(address, ':');
    return kind.size == 1 && kind.data[0] != 0 && strchr("BFfTRrS", kind.data[0]) &&
           parse_digits(address, 16, &(uint64_t){0}) == NUMBER_OK && line.size > 0;
}

const char *pgoref_describe_foreign(pgoref_bytes bytes)
{
    for (size_t i = 0; i < COUNT_OF(binary_kinds); i++) {
        if (bytes_start_with(bytes, binary_kinds[i].magic)) {
            return binary_kinds[i].description;
        }
    }
    const pgoref_bytes start = {bytes.data, min_size(bytes.size, SEARCHED)};
    if (is_bolt_yaml(start)) {
        return "BOLT's YAML profile; have perf2bolt write .fdata instead, with "
               "--profile-format=fdata";
    }
    if (is_bolt_preaggregated(start)) {
        return "BOLT's pre-aggregated profile; `perf2bolt --pa -p FILE BINARY -o OUT` makes an "
               ".fdata file from it";
    }
    return NULL;
}
