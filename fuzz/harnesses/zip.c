/* The input is a ZIP archive. */
#include "harness.h"

#include "formats/ap/ap.h"
#include "program/zip.h"

#include <libdeflate.h>
#include <pgoref/program.h>

typedef struct {
    uint64_t size;
    uint32_t checksum;
} contents;

static bool wants_all(void *context, pgoref_bytes path)
{
    contents *all = context;
    all->checksum = libdeflate_crc32(all->checksum, path.data, path.size);
    return true;
}

static pgoref_status read_entry(void *context, const pgoref_input *entry)
{
    contents *all = context;
    all->size += entry->bytes.size;
    all->checksum = libdeflate_crc32(all->checksum, entry->bytes.data, entry->bytes.size);
    return PGOREF_OK;
}

void fuzz_zip(trial *t)
{
    const pgoref_input archive = watched(t, t->bytes, &ap_format);
    const uint64_t limit = zip_allowance(t->bytes.size);
    uint64_t allowance = limit;
    contents all = {0};
    succeeds(t, zip_visit(&archive, &(zip_visitor){wants_all, read_entry, &all}, &allowance));
    REQUIRE(allowance <= limit && all.size <= limit - allowance);

    pgoref_program *program = NULL;
    REQUIRE(pgoref_program_new(&archive, &program) == PGOREF_OK);
    succeeds(t, pgoref_program_add(program, &archive));
    pgoref_program_free(program);
}
