/* Recomputing the checksums of a damaged file. */
#include "ap.h"

#include "ap/core/wire.h"

typedef struct {
    uint32_t checksum_offset, section_size;
} row;

typedef struct {
    pgoref_buffer rows;
    uint32_t checksum_offset;
    uint64_t table_end;
} table;

static void note_row(void *context, pgoref_ap_place place, pgoref_ap_field field)
{
    table *t = context;
    (void)place;
    if (field.id == PGOREF_AP_FIELD_TABLE_SIZE) {
        t->table_end = field.offset + field.size - PART_HEAD + field.value;
    } else if (field.id == PGOREF_AP_FIELD_ROW_CHECKSUM) {
        t->checksum_offset = field.offset;
    } else if (field.id == PGOREF_AP_FIELD_ROW_SIZE) {
        buffer_append(&t->rows, &(row){t->checksum_offset, (uint32_t)field.value}, sizeof(row));
    }
}

/* Uses the sizes in the table even if they are wrong, because a reader uses them too. */
pgoref_status ap_reseal(pgoref_buffer *file)
{
    arena memory = {0};
    table t = {0};
    pgoref_ap_options options = ap_options(AP_OHOS6, file->size, &memory);
    options.caps.buffer = UINT32_MAX;
    options.observer = note_row;
    options.context = &t;
    pgoref_ap_decode(buffer_bytes(file), &options, &(pgoref_ap_view){0}, &(pgoref_ap_fault){0});

    uint64_t start = t.table_end;
    for (size_t i = 0; i < BUFFER_COUNT(&t.rows, row); i++) {
        const row r = BUFFER_ITEMS(&t.rows, row)[i];
        if (start + r.section_size <= file->size) {
            const uint32_t checksum = checksum_of(file->data + start, r.section_size);
            store_little_endian(file->data + r.checksum_offset, checksum, sizeof checksum);
        }
        start += r.section_size;
    }
    const pgoref_status status = first_failure(memory.status, t.rows.status);
    pgoref_buffer_free(&t.rows);
    arena_free(&memory);
    return status;
}
