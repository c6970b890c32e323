"""Writes small ELF files without a linker, for seeds and for tests."""

import struct
from collections.abc import Sequence
from typing import NamedTuple

X86_64, AARCH64 = 62, 183
NOTYPE, OBJECT, FUNC, SECTION, FILE = range(5)
PROGBITS, SYMTAB, STRTAB, RELA, NOBITS, DYNSYM = 1, 2, 3, 4, 8, 11
DATA, CODE = 2, 6  # the flags of a section
TEXT = 0x1000  # the usual address of the code


class Section(NamedTuple):
    name: str
    content: bytes
    address: int = 0
    flags: int = 0
    type: int = PROGBITS
    link: int = 0


class Symbol(NamedTuple):
    name: str
    address: int = 0
    size: int = 0
    type: int = FUNC
    is_global: bool = True
    section: int = 1


class Strings:
    def __init__(self) -> None:
        self.content = bytearray(1)
        self.offsets = {"": 0}

    def add(self, text: str) -> int:
        if text not in self.offsets:
            self.offsets[text] = len(self.content)
            self.content += text.encode() + b"\0"
        return self.offsets[text]


def source_file(name: str) -> Symbol:
    return Symbol(name, type=FILE, is_global=False, section=0xFFF1)


def words(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}I", *values)


def text(code: bytes) -> Section:
    return Section(".text", code, TEXT, CODE)


def symbol_table(symbols: Sequence[Symbol], strings: Strings) -> bytes:
    return bytes(24) + b"".join(
        struct.pack("<IBxHQQ", strings.add(s.name), s.is_global << 4 | s.type, s.section,
                    s.address, s.size)
        for s in symbols
    )


def elf(sections: Sequence[Section], symbols: Sequence[Symbol], machine: int = X86_64,
        slots: Sequence[tuple[int, Symbol | int]] = ()) -> bytes:
    """After `sections` come the symbols and then the strings. A slot has an address in the GOT,
    and a symbol or the address of a resolver."""
    strings = Strings()
    strings_index = len(sections) + 2 + (2 if slots else 0)
    every = list(sections)
    if slots:
        jump_slot, irelative = (7, 37) if machine == X86_64 else (1026, 1032)
        imports = [target for _, target in slots if isinstance(target, Symbol)]
        relocations = b"".join(
            struct.pack("<QIIQ", slot, jump_slot, imports.index(target) + 1, 0)
            if isinstance(target, Symbol) else struct.pack("<QIIQ", slot, irelative, 0, target)
            for slot, target in slots
        )
        dynamic = symbol_table(imports, strings)
        every += [Section(".rela", relocations, 0, DATA, RELA),
                  Section(".dynsym", dynamic, 0, DATA, DYNSYM, strings_index)]
    every.append(Section(".symtab", symbol_table(symbols, strings), 0, 0, SYMTAB, strings_index))
    for name in (*(section.name for section in every), ".strtab"):
        strings.add(name)
    every.append(Section(".strtab", bytes(strings.content), type=STRTAB))

    body, table = b"", bytes(64)
    for s in every:
        entry_size = 24 if s.type in (SYMTAB, DYNSYM, RELA) else 0
        table += struct.pack("<IIQQQQIIQQ", strings.add(s.name), s.type, s.flags, s.address,
                             64 + len(body), len(s.content), s.link, 0, 1, entry_size)
        body += s.content + bytes(-len(s.content) % 8)
    header = struct.pack("<16sHHIQQQIHHHHHH", b"\x7fELF\2\1\1", 3, machine, 1, 0, 0, 64 + len(body),
                         0, 64, 0, 0, 64, len(every) + 1, strings_index)
    return header + body + table
