/* PLT entries have no symbols. Each is named after the slot of the GOT that it jumps through. */
#include "binary.h"
#include "search.h"

#include <elf.h>

enum { WORD = 4, SHORT_ENTRY = 8, USUAL_ENTRY = 16 };

typedef struct {
    size_t start, size; /* within the section */
    uint64_t slot;
} plt_entry;

static void add_entry(elf_file *file, binary *program, size_t section, plt_entry entry)
{
    got_slot *slot = item_at(&file->slots, sizeof *slot, entry.slot);
    if (!slot) {
        return;
    }
    /* An IFUNC's entry is only a label: BOLT 19 lets a symbol without a size run across it. */
    file_symbol symbol = {.address = section_at(file, section)->address + entry.start,
                          .section = (uint32_t)section,
                          .order = UINT32_MAX,
                          .type = STT_NOTYPE};
    if (slot->name.size > 0) {
        symbol.size = entry.size;
        symbol.type = STT_FUNC;
        symbol.is_global = true;
        put_bytes(&program->scratch, slot->name);
        put_text(&program->scratch, "@PLT");
        symbol.name = arena_copy(&program->memory, buffer_bytes(&program->scratch));
        buffer_clear(&program->scratch);
        slot->name.size = 0; /* ELF-NAMES-SIZE counted it once */
    }
    buffer_append(&file->symbols, &symbol, sizeof symbol);
    if (slot->target != 0) {
        buffer_append(&program->links, &(plt_link){slot->target, symbol.address}, sizeof(plt_link));
    }
}

/* An entry has `jmp *DISTANCE(%rip)`. Those of .plt.got and .plt.sec are short, unless they have
 * `endbr64` before it. */
static void add_x86_entries(elf_file *file, binary *program, size_t index)
{
    const pgoref_bytes jump = bytes_of("\xFF\x25");
    const file_section *section = section_at(file, index);
    const bool is_short = bytes_start_with(section->name, bytes_of(".plt.")) &&
                          bytes_find(section->content, jump) < WORD;
    const size_t size = is_short ? SHORT_ENTRY : USUAL_ENTRY;
    for (size_t start = 0; start + size <= section->content.size; start += size) {
        const pgoref_bytes code = {section->content.data + start, size};
        const size_t end = bytes_find(code, jump) + jump.size + WORD;
        if (end <= size) {
            const int32_t distance = (int32_t)load_little_endian(code.data + end - WORD, WORD);
            const uint64_t slot = section->address + start + end + (uint64_t)distance;
            add_entry(file, program, index, (plt_entry){start, size, slot});
        }
    }
}

/* Returns 0 past the end. */
static uint32_t word_at(pgoref_bytes code, size_t offset)
{
    return offset + WORD <= code.size ? (uint32_t)load_little_endian(code.data + offset, WORD) : 0;
}

/* An entry is `adrp x16, PAGE; ldr x17, [x16, OFFSET]`, up to `br x17`. `bti c` may come first. */
static void add_aarch64_entries(elf_file *file, binary *program, size_t index)
{
    const uint32_t bti_c = 0xD503245F;
    const uint32_t br_x17 = 0xD61F0220;
    const file_section *section = section_at(file, index);
    plt_entry entry = {0};
    for (size_t at = 0; at < section->content.size; at += WORD) {
        const uint32_t word = word_at(section->content, at);
        const uint32_t next = word_at(section->content, at + WORD);
        if ((word & 0x9F00001F) == 0x90000010 && (next & 0xFFC003FF) == 0xF9400211) {
            const uint64_t pages = (word >> 5 & 0x7FFFF) << 2 | (word >> 29 & 3);
            const uint64_t sign = 1 << 20;
            const uint64_t page = ((section->address + at) >> 12) + (pages ^ sign) - sign;
            entry.slot = (page << 12) + (uint64_t)(next >> 10 & 0xFFF) * 8;
            entry.start = at > 0 && word_at(section->content, at - WORD) == bti_c ? at - WORD : at;
        } else if (word == br_x17 && entry.slot != 0) {
            entry.size = at + WORD - entry.start;
            add_entry(file, program, index, entry);
            entry.slot = 0;
        }
    }
}

void add_plt_symbols(elf_file *file, binary *program)
{
    buffer_sort(&file->slots, sizeof(got_slot), compare_addresses);
    for (size_t i = 0; i < BUFFER_COUNT(&file->sections, file_section); i++) {
        if (!section_at(file, i)->is_plt) {
            continue;
        }
        if (file->is_aarch64) {
            add_aarch64_entries(file, program, i);
        } else {
            add_x86_entries(file, program, i);
        }
    }
    buffer_sort(&program->links, sizeof(plt_link), compare_addresses);
}
