/* Reads an ELF file with libelf, and checks the rules of spec/elf.md, 1. */
#include "file.h"

#include <pgoref/support/report.h>

#include <errno.h>
#include <gelf.h>

const pgoref_rule elf_rules[] = ELF_RULE_TABLE;

enum { NAME_BYTES_PER_BYTE = 16, FREE_NAME_BYTES = 1 << 20 };

typedef struct {
    const pgoref_input *input;
    Elf *elf;
    GElf_Ehdr header;
    elf_file *file;
    uint64_t name_bytes; /* so far */
} reader;

static pgoref_error at(unsigned rule, uint64_t offset)
{
    return (pgoref_error){.rule = &elf_rules[rule], .has_offset = true, .offset = (size_t)offset};
}

/* libelf's error codes are private, so only errno tells that it ran out of memory. */
static pgoref_status libelf_failed(const reader *r, pgoref_error error, const char *what)
{
    if (errno == ENOMEM) {
        return PGOREF_NO_MEMORY;
    }
    return report(r->input, error, "%s cannot be read: %s", what, elf_errmsg(-1));
}

/* ---- The header ---- */

static bool is_elf(pgoref_bytes bytes)
{
    return bytes_start_with(bytes, bytes_of(ELFMAG));
}

bool is_linked_elf(pgoref_bytes bytes)
{
    if (!is_elf(bytes) || bytes.size < sizeof(Elf32_Ehdr)) {
        return false;
    }
    const uint8_t type = bytes.data[EI_NIDENT + (bytes.data[EI_DATA] == ELFDATA2MSB)];
    return type == ET_EXEC || type == ET_DYN;
}

static pgoref_status check_identity(const pgoref_input *input)
{
    const pgoref_bytes bytes = input->bytes;
    if (!is_elf(bytes)) {
        return report(input, at(ELF_RULE_HEADER, 0),
                      "is not an ELF file, must be the executable or library that was profiled");
    }
    if (bytes.size < sizeof(Elf64_Ehdr) || bytes.size > PGOREF_INPUT_LIMIT) {
        return report(input, at(ELF_RULE_HEADER, 0), "has %zu bytes, must have from %zu to %zu",
                      bytes.size, sizeof(Elf64_Ehdr), PGOREF_INPUT_LIMIT);
    }
    if (bytes.data[EI_CLASS] != ELFCLASS64 || bytes.data[EI_DATA] != ELFDATA2LSB) {
        return report(input, at(ELF_RULE_MACHINE, EI_CLASS),
                      "has class %u and byte order %u, must be 64-bit (2) and little-endian (1)",
                      bytes.data[EI_CLASS], bytes.data[EI_DATA]);
    }
    return PGOREF_OK;
}

static pgoref_status read_header(reader *r)
{
    const GElf_Ehdr *header = &r->header;
    if (!r->elf || !gelf_getehdr(r->elf, &r->header)) {
        return libelf_failed(r, at(ELF_RULE_HEADER, 0), "the ELF header");
    }
    if (header->e_machine != EM_X86_64 && header->e_machine != EM_AARCH64) {
        return report(r->input, at(ELF_RULE_MACHINE, offsetof(Elf64_Ehdr, e_machine)),
                      "is for machine %u, must be for x86-64 (%d) or AArch64 (%d)",
                      header->e_machine, EM_X86_64, EM_AARCH64);
    }
    if (header->e_type != ET_EXEC && header->e_type != ET_DYN) {
        return report(r->input, at(ELF_RULE_TYPE, offsetof(Elf64_Ehdr, e_type)),
                      "has type %u%s, must be an executable (%d) or a shared library (%d)",
                      header->e_type, header->e_type == ET_REL ? ", an object file" : "", ET_EXEC,
                      ET_DYN);
    }
    r->file->is_aarch64 = header->e_machine == EM_AARCH64;
    return PGOREF_OK;
}

/* ---- Names ---- */

static size_t section_count(const reader *r)
{
    return BUFFER_COUNT(&r->file->sections, file_section);
}

/* Many symbols can share one long string, so the file's size alone does not bound the work. */
static pgoref_status count_name(reader *r, pgoref_bytes name, uint64_t place)
{
    const uint64_t limit = (uint64_t)r->input->bytes.size * NAME_BYTES_PER_BYTE + FREE_NAME_BYTES;
    r->name_bytes += name.size;
    if (r->name_bytes > limit) {
        return report(r->input, at(ELF_RULE_NAMES_SIZE, place),
                      "the names so far have %ju bytes, must have at most %ju",
                      (uintmax_t)r->name_bytes, (uintmax_t)limit);
    }
    return PGOREF_OK;
}

/* `place` is the offset of the entry that has the name. */
static pgoref_status read_name(reader *r, size_t table, uint32_t start, uint64_t place,
                               pgoref_bytes *name)
{
    pgoref_bytes rest = {0};
    if (table < section_count(r) && start < section_at(r->file, table)->content.size) {
        rest = bytes_after(section_at(r->file, table)->content, start);
    }
    *name = (pgoref_bytes){rest.data, bytes_index(rest, 0)};
    if (name->size == rest.size) {
        return report(r->input, at(ELF_RULE_NAME, place),
                      "the name at %u of section %zu must end in a NUL within that section", start,
                      table);
    }
    return count_name(r, *name, place);
}

/* ---- Sections ---- */

static uint64_t place_of_section(const reader *r, size_t index)
{
    return r->header.e_shoff + index * sizeof(Elf64_Shdr);
}

/* libelf has the header of each section that it counted, so this cannot fail. */
static GElf_Shdr section_header(const reader *r, size_t index)
{
    GElf_Shdr header = {0};
    gelf_getshdr(elf_getscn(r->elf, index), &header);
    return header;
}

/* `total` is the size of the contents so far. */
static pgoref_status read_section(reader *r, size_t index, uint64_t *total)
{
    const pgoref_bytes bytes = r->input->bytes;
    const GElf_Shdr header = section_header(r, index);
    const pgoref_error error = at(ELF_RULE_SECTION, place_of_section(r, index));
    file_section section = {.address = header.sh_addr, .is_loaded = header.sh_flags & SHF_ALLOC};
    if (index > 0 && header.sh_type != SHT_NOBITS && header.sh_size > 0) {
        if (header.sh_offset > bytes.size || header.sh_size > bytes.size - header.sh_offset) {
            return report(r->input, error,
                          "section %zu has %ju bytes at %#jx, must end within the file's %zu bytes",
                          index, (uintmax_t)header.sh_size, (uintmax_t)header.sh_offset,
                          bytes.size);
        }
        section.content = (pgoref_bytes){bytes.data + header.sh_offset, (size_t)header.sh_size};
        section.is_code = section.is_loaded && (header.sh_flags & SHF_EXECINSTR);
    }
    *total += section.content.size;
    if (*total > bytes.size) {
        return report(r->input, error,
                      "the sections so far have %ju bytes, must have at most the file's %zu",
                      (uintmax_t)*total, bytes.size);
    }
    buffer_append(&r->file->sections, &section, sizeof section);
    return r->file->sections.status;
}

static pgoref_status read_sections(reader *r)
{
    size_t count = 0;
    const pgoref_error error = at(ELF_RULE_SECTION_TABLE, offsetof(Elf64_Ehdr, e_shoff));
    if (r->header.e_shoff == 0) {
        return report(r->input, error,
                      "has no section table, must be a build that is not stripped");
    }
    /* libelf counts no sections if their table is cut short. */
    if (elf_getshdrnum(r->elf, &count) != 0 || count == 0) {
        return report(r->input, error,
                      "the section table at %#jx must be whole, within the file's %zu bytes",
                      (uintmax_t)r->header.e_shoff, r->input->bytes.size);
    }
    pgoref_status status = PGOREF_OK;
    uint64_t total = 0;
    for (size_t i = 0; status == PGOREF_OK && i < count; i++) {
        status = read_section(r, i, &total);
    }
    return status;
}

static pgoref_status name_sections(reader *r)
{
    const size_t table =
        r->header.e_shstrndx == SHN_XINDEX ? section_header(r, 0).sh_link : r->header.e_shstrndx;
    bool has_code = false;
    for (size_t i = 1; i < section_count(r); i++) {
        file_section *section = &BUFFER_ITEMS(&r->file->sections, file_section)[i];
        const uint64_t place = place_of_section(r, i);
        const pgoref_status status =
            read_name(r, table, section_header(r, i).sh_name, place, &section->name);
        if (status != PGOREF_OK) {
            return status;
        }
        if (bytes_equal(section->name, bytes_of(".note.bolt_info"))) {
            return report(r->input, at(ELF_RULE_BOLTED, place),
                          "was written by BOLT, must be the program that BOLT was given");
        }
        section->is_plt = bytes_start_with(section->name, bytes_of(".plt")) ||
                          bytes_equal(section->name, bytes_of(".iplt"));
        has_code |= section->is_code;
    }
    if (!has_code) {
        return report(r->input, (pgoref_error){.rule = &elf_rules[ELF_RULE_CODE]},
                      "has no code, must be the program and not only its debugging information");
    }
    return PGOREF_OK;
}

/* Returns 0 if there is none. */
static size_t find_section(const reader *r, uint32_t type)
{
    for (size_t i = 1; i < section_count(r); i++) {
        if (section_header(r, i).sh_type == type) {
            return i;
        }
    }
    return 0;
}

/* ---- Tables of symbols and relocations ---- */

typedef struct {
    Elf_Data *data;
    size_t count;
    uint64_t offset;
    uint32_t link;
} table;

/* Section 0 gives an empty table. */
static pgoref_status open_table(const reader *r, size_t index, size_t entry_size, table *t)
{
    *t = (table){.count = section_at(r->file, index)->content.size / entry_size};
    if (t->count == 0) {
        return PGOREF_OK;
    }
    const GElf_Shdr header = section_header(r, index);
    t->offset = header.sh_offset;
    t->link = header.sh_link;
    t->data = elf_getdata(elf_getscn(r->elf, index), NULL);
    if (!t->data) {
        return libelf_failed(r, at(ELF_RULE_ENTRY, place_of_section(r, index)), "the table");
    }
    return PGOREF_OK;
}

/* `extended` has the numbers of sections that do not fit in a symbol. It may be empty. */
static pgoref_status read_symbol(reader *r, const table *symbols, const table *extended,
                                 size_t index, file_symbol *symbol)
{
    const uint64_t place = symbols->offset + index * sizeof(Elf64_Sym);
    GElf_Sym raw = {0};
    Elf32_Word section = 0;
    if (!gelf_getsymshndx(symbols->data, extended->data, (int)index, &raw, &section)) {
        return libelf_failed(r, at(ELF_RULE_ENTRY, place), "the symbol");
    }
    if (raw.st_shndx != SHN_XINDEX) {
        section = raw.st_shndx < SHN_LORESERVE ? raw.st_shndx : 0;
    }
    if (section >= section_count(r)) {
        return report(r->input, at(ELF_RULE_ENTRY, place),
                      "symbol %zu is in section %u, must be in one below %zu", index, section,
                      section_count(r));
    }
    const bool has_address = raw.st_shndx == SHN_ABS || section_at(r->file, section)->is_loaded;
    *symbol = (file_symbol){.address = has_address ? raw.st_value : 0,
                            .size = raw.st_size,
                            .section = section,
                            .order = (uint32_t)index,
                            .type = GELF_ST_TYPE(raw.st_info),
                            .is_global = GELF_ST_BIND(raw.st_info) != STB_LOCAL};
    if (symbol->type == STT_SECTION && raw.st_name == 0) {
        symbol->name = section_at(r->file, section)->name;
        return count_name(r, symbol->name, place);
    }
    return read_name(r, symbols->link, raw.st_name, place, &symbol->name);
}

static pgoref_status read_symbols(reader *r)
{
    table symbols = {0};
    table extended = {0};
    pgoref_status status = open_table(r, find_section(r, SHT_SYMTAB), sizeof(Elf64_Sym), &symbols);
    if (status == PGOREF_OK && symbols.count == 0) {
        return report(r->input, (pgoref_error){.rule = &elf_rules[ELF_RULE_STRIPPED]},
                      "has no symbol table, must be a build that is not stripped");
    }
    if (status == PGOREF_OK) {
        status = open_table(r, find_section(r, SHT_SYMTAB_SHNDX), sizeof(Elf32_Word), &extended);
    }
    pgoref_bytes source = {0};
    for (size_t i = 1; status == PGOREF_OK && i < symbols.count; i++) {
        file_symbol symbol = {0};
        status = read_symbol(r, &symbols, &extended, i, &symbol);
        if (status != PGOREF_OK) {
            break;
        }
        if (symbol.type == STT_FILE) {
            /* Clang's LTO adds this one only in some builds, and BOLT ignores it. */
            source = bytes_equal(symbol.name, bytes_of("ld-temp.o")) ? source : symbol.name;
        } else if (symbol.address != 0) {
            if (symbol.type == STT_FUNC && !symbol.is_global) {
                symbol.source = source;
                status = count_name(r, source, symbols.offset + i * sizeof(Elf64_Sym));
            }
            buffer_append(&r->file->symbols, &symbol, sizeof symbol);
        }
    }
    return first_failure(status, r->file->symbols.status);
}

static pgoref_status read_slot(reader *r, const table *relocations, const table *symbols,
                               size_t index)
{
    const uint64_t place = relocations->offset + index * sizeof(Elf64_Rela);
    GElf_Rela raw = {0};
    if (!gelf_getrela(relocations->data, (int)index, &raw)) {
        return libelf_failed(r, at(ELF_RULE_ENTRY, place), "the relocation");
    }
    got_slot slot = {.address = raw.r_offset};
    const size_t symbol_index = (size_t)GELF_R_SYM(raw.r_info);
    file_symbol symbol = {0};
    pgoref_status status = PGOREF_OK;
    switch (GELF_R_TYPE(raw.r_info)) {
    case R_X86_64_IRELATIVE:
    case R_AARCH64_IRELATIVE:
        slot.target = (uint64_t)raw.r_addend;
        break;
    case R_X86_64_JUMP_SLOT:
    case R_X86_64_GLOB_DAT:
    case R_AARCH64_JUMP_SLOT:
    case R_AARCH64_GLOB_DAT:
        if (symbol_index >= symbols->count) {
            return report(r->input, at(ELF_RULE_ENTRY, place),
                          "the relocation is for symbol %zu, must be for one below %zu",
                          symbol_index, symbols->count);
        }
        status = read_symbol(r, symbols, &(table){0}, symbol_index, &symbol);
        slot.name = symbol.name;
        slot.target = symbol.address;
        break;
    default:
        return PGOREF_OK;
    }
    buffer_append(&r->file->slots, &slot, sizeof slot);
    return first_failure(status, r->file->slots.status);
}

static pgoref_status read_slots(reader *r)
{
    table symbols = {0};
    pgoref_status status = open_table(r, find_section(r, SHT_DYNSYM), sizeof(Elf64_Sym), &symbols);
    for (size_t i = 1; status == PGOREF_OK && i < section_count(r); i++) {
        table relocations = {0};
        if (section_at(r->file, i)->is_loaded && section_header(r, i).sh_type == SHT_RELA) {
            status = open_table(r, i, sizeof(Elf64_Rela), &relocations);
        }
        for (size_t j = 0; status == PGOREF_OK && j < relocations.count; j++) {
            status = read_slot(r, &relocations, &symbols, j);
        }
    }
    return status;
}

/* ---- The file ---- */

pgoref_status read_elf_file(const pgoref_input *input, elf_file *file)
{
    pgoref_status status = check_identity(input);
    if (status != PGOREF_OK) {
        return status;
    }
    /* libelf writes to the image only when it is asked to edit it. */
    const union {
        const uint8_t *given;
        char *writable;
    } image = {input->bytes.data};
    elf_version(EV_CURRENT);
    errno = 0;
    reader r = {.input = input, .elf = elf_memory(image.writable, input->bytes.size), .file = file};

    pgoref_status (*const steps[])(reader *) = {read_header, read_sections, name_sections,
                                                read_symbols, read_slots};
    for (size_t i = 0; status == PGOREF_OK && i < COUNT_OF(steps); i++) {
        status = steps[i](&r);
    }
    elf_end(r.elf);
    return status;
}

void free_elf_file(elf_file *file)
{
    pgoref_buffer_free(&file->sections);
    pgoref_buffer_free(&file->symbols);
    pgoref_buffer_free(&file->slots);
}
