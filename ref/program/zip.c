/* minizip finds the entries, and libdeflate, which is faster than its zlib, unpacks them. */
#include "zip.h"

#include <pgoref/support/buffer.h>
#include <pgoref/support/number.h>
#include <pgoref/support/report.h>

#include <libdeflate.h>
#include <minizip/unzip.h>

const pgoref_rule zip_rules[] = ZIP_RULE_TABLE;

#define LOCAL_HEADER "PK\3\4"
#define END_RECORD "PK\5\6"

enum { STORED = 0, DEFLATED = 8, IS_ENCRYPTED = 1, LONGEST_PATH = UINT16_MAX };
enum { MOST_GROWTH = 100, FREE_GROWTH = 1 << 20, SMALLEST_DIRECTORY_ENTRY = 46 };

bool is_zip(pgoref_bytes bytes)
{
    return bytes_start_with(bytes, bytes_of(LOCAL_HEADER)) ||
           bytes_start_with(bytes, bytes_of(END_RECORD));
}

uint64_t zip_allowance(size_t archive_size)
{
    const uint64_t allowance = (uint64_t)archive_size * MOST_GROWTH + FREE_GROWTH;
    return allowance < PGOREF_INPUT_LIMIT ? allowance : PGOREF_INPUT_LIMIT;
}

/* ---- Bytes in memory, as a file for minizip ---- */

typedef struct {
    pgoref_bytes bytes;
    size_t position;
} memory_file;

static void *open_memory(void *opaque, const void *name, int mode)
{
    (void)name;
    (void)mode;
    return opaque;
}

static uLong read_memory(void *opaque, void *stream, void *out, uLong size)
{
    (void)opaque;
    memory_file *file = stream;
    const size_t count = min_size(size, file->bytes.size - file->position);
    memcpy(out, file->bytes.data + file->position, count);
    file->position += count;
    return count;
}

static ZPOS64_T tell_memory(void *opaque, void *stream)
{
    (void)opaque;
    return ((memory_file *)stream)->position;
}

static long seek_memory(void *opaque, void *stream, ZPOS64_T offset, int origin)
{
    (void)opaque;
    memory_file *file = stream;
    size_t start = 0;
    if (origin != ZLIB_FILEFUNC_SEEK_SET) {
        start = origin == ZLIB_FILEFUNC_SEEK_CUR ? file->position : file->bytes.size;
    }
    if (offset > file->bytes.size - start) {
        return -1;
    }
    file->position = start + (size_t)offset;
    return 0;
}

static int close_memory(void *opaque, void *stream)
{
    (void)opaque;
    (void)stream;
    return 0;
}

/* minizip reads a number past the end as 0 unless this says that the read failed. */
static int is_at_end(void *opaque, void *stream)
{
    (void)opaque;
    const memory_file *file = stream;
    return file->position == file->bytes.size;
}

/* ---- Entries ---- */

typedef struct {
    const pgoref_input *archive;
    const zip_visitor *visitor;
    uint64_t *allowance;
    unzFile zip;
    struct libdeflate_decompressor *decompressor;
    pgoref_buffer path, name, unpacked;
} unpacker;

static pgoref_error fault(size_t rule)
{
    return (pgoref_error){.rule = &zip_rules[rule]};
}

/* Finds the current entry's bytes as they are stored. False if they are not within the archive. */
static bool find_packed(const unpacker *u, const unz_file_info64 *info, pgoref_bytes *packed)
{
    if (unzOpenCurrentFile2(u->zip, &(int){0}, NULL, true) != UNZ_OK) {
        return false;
    }
    const uint64_t start = unzGetCurrentFileZStreamPos64(u->zip);
    unzCloseCurrentFile(u->zip);
    const pgoref_bytes all = u->archive->bytes;
    if (start > all.size || info->compressed_size > all.size - start) {
        return false;
    }
    *packed = (pgoref_bytes){all.data + start, (size_t)info->compressed_size};
    return true;
}

/* Replaces the entry's packed bytes. They stay as they are if they cannot be unpacked. */
static pgoref_status inflate_entry(unpacker *u, size_t size, pgoref_input *entry)
{
    buffer_clear(&u->unpacked);
    uint8_t *out = buffer_extend(&u->unpacked, size);
    if (!out) {
        return PGOREF_NO_MEMORY;
    }
    if (libdeflate_deflate_decompress(u->decompressor, entry->bytes.data, entry->bytes.size, out,
                                      size, NULL) != LIBDEFLATE_SUCCESS) {
        return report(entry, fault(ZIP_RULE_CONTENT), "does not unpack to its stated %zu bytes",
                      size);
    }
    entry->bytes = buffer_bytes(&u->unpacked);
    return PGOREF_OK;
}

static pgoref_status unpack(unpacker *u, const unz_file_info64 *info, pgoref_input *entry)
{
    if (info->flag & IS_ENCRYPTED) {
        return report(entry, fault(ZIP_RULE_METHOD), "is encrypted, must be stored or deflated");
    }
    if (info->compression_method != STORED && info->compression_method != DEFLATED) {
        return report(entry, fault(ZIP_RULE_METHOD),
                      "has the method %lu, must be stored (0) or deflated (8)",
                      info->compression_method);
    }
    if (!find_packed(u, info, &entry->bytes)) {
        return report(entry, fault(ZIP_RULE_ENTRY),
                      "must lie within the archive, after a header that agrees with the directory");
    }
    /* The packed size counts too, since many entries can share their packed bytes. */
    const uint64_t cost = info->uncompressed_size > info->compressed_size ? info->uncompressed_size
                                                                          : info->compressed_size;
    if (cost > *u->allowance) {
        return report(entry, fault(ZIP_RULE_SIZE),
                      "has %ju bytes, but only %ju more may be unpacked; unpack the archive, and "
                      "give the folder",
                      (uintmax_t)cost, (uintmax_t)*u->allowance);
    }
    *u->allowance -= cost;
    if (info->compression_method == DEFLATED) {
        const pgoref_status status = inflate_entry(u, (size_t)info->uncompressed_size, entry);
        if (status != PGOREF_OK) {
            return status;
        }
    }
    const uint32_t actual = libdeflate_crc32(0, entry->bytes.data, entry->bytes.size);
    if (entry->bytes.size != info->uncompressed_size || actual != info->crc) {
        return report(entry, fault(ZIP_RULE_CONTENT),
                      "has %zu bytes with the CRC-32 %08x, must have %ju with %08lx",
                      entry->bytes.size, (unsigned)actual, (uintmax_t)info->uncompressed_size,
                      info->crc);
    }
    return PGOREF_OK;
}

static pgoref_status refuse_directory(const pgoref_input *archive)
{
    return report(archive, fault(ZIP_RULE_DIRECTORY),
                  "is a damaged or truncated ZIP archive: its directory cannot be read");
}

static pgoref_status visit_current_entry(unpacker *u)
{
    unz_file_info64 info = {0};
    if (unzGetCurrentFileInfo64(u->zip, &info, (char *)u->path.data, LONGEST_PATH, NULL, 0, NULL,
                                0) != UNZ_OK) {
        return refuse_directory(u->archive);
    }
    const pgoref_bytes path = {u->path.data, info.size_filename};
    if (!u->visitor->wants(u->visitor->context, path)) {
        return PGOREF_OK;
    }
    buffer_clear(&u->name);
    put_bytes(&u->name, name_of(u->archive));
    put_text(&u->name, "!/");
    put_bytes(&u->name, path);
    pgoref_input entry = {.name = buffer_string(&u->name), .reporter = u->archive->reporter};
    if (u->name.status != PGOREF_OK) {
        return u->name.status;
    }
    const pgoref_status status = unpack(u, &info, &entry);
    if (status != PGOREF_OK) {
        return status;
    }
    return u->visitor->visit(u->visitor->context, &entry);
}

static pgoref_status visit_entries(unpacker *u)
{
    unz_global_info64 whole = {0};
    if (unzGetGlobalInfo64(u->zip, &whole) != UNZ_OK ||
        whole.number_entry > u->archive->bytes.size / SMALLEST_DIRECTORY_ENTRY) {
        return refuse_directory(u->archive);
    }
    pgoref_status status = PGOREF_OK;
    for (uint64_t i = 0; status == PGOREF_OK && i < whole.number_entry; i++) {
        if ((i == 0 ? unzGoToFirstFile(u->zip) : unzGoToNextFile(u->zip)) != UNZ_OK) {
            return refuse_directory(u->archive);
        }
        status = visit_current_entry(u);
    }
    return status;
}

pgoref_status zip_visit(const pgoref_input *archive, const zip_visitor *visitor,
                        uint64_t *allowance)
{
    if (bytes_start_with(archive->bytes, bytes_of(END_RECORD))) {
        return PGOREF_OK; /* it is empty, which minizip takes for damage */
    }
    memory_file file = {archive->bytes, 0};
    zlib_filefunc64_def calls = {open_memory, read_memory,  NULL,      tell_memory,
                                 seek_memory, close_memory, is_at_end, &file};
    unpacker u = {archive, visitor, .zip = unzOpen2_64("", &calls)};
    if (!u.zip) {
        return refuse_directory(archive);
    }
    u.allowance = allowance;
    u.decompressor = libdeflate_alloc_decompressor();
    pgoref_status status = PGOREF_NO_MEMORY;
    if (u.decompressor && buffer_extend(&u.path, LONGEST_PATH)) {
        status = visit_entries(&u);
    }
    libdeflate_free_decompressor(u.decompressor);
    unzClose(u.zip);
    pgoref_buffer_free(&u.path);
    pgoref_buffer_free(&u.name);
    pgoref_buffer_free(&u.unpacked);
    return status;
}
