"""Making programs of any size, each with a profile that fits it."""

import struct
import zipfile
import zlib
from pathlib import Path

from elf_files import TEXT, Symbol, elf, text, words
from stopwatch import Bench

METHODS = 10  # of each class
CLASSES_IN_DEX = 5000


def archive(path: str, entries: dict[str, bytes]) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as files:
        for name, content in entries.items():
            files.writestr(name, content)


def sealed(magic: bytes, rest: bytes) -> bytes:
    """Both .abc and DEX files have the Adler-32 of the rest after their magic."""
    return magic + words(zlib.adler32(rest)) + rest


class Heap:
    """The end of a file, where items are known by their offsets."""

    def __init__(self, start: int) -> None:
        self.start, self.content = start, bytearray()

    def add(self, item: bytes) -> int:
        self.content += item
        return self.start + len(self.content) - len(item)

    def add_string(self, string: str) -> int:
        """It is shorter than 128 bytes."""
        return self.add(bytes([len(string)]) + string.encode() + b"\0")


# ---- .abc (spec/abc.md) ----

JUMP, VIRTUAL_CALL, NOP = b"\x22\x02", b"\x9b\0\0\0", b"\0"
ABC_CODE = 2 * JUMP + VIRTUAL_CALL + 40 * NOP


def abc_file(count: int, package: str = "app") -> bytes:
    """The classes extend LView;, which the file also has as a foreign class, and that extends
    LBase;. Each method calls one of LBase;. `count` is at most 65,536."""
    heap = Heap(72 + 4 * count)
    foreign = heap.add_string("LView;")
    names = [heap.add_string(f"run{m}") for m in range(METHODS)]
    prototype = heap.add(b"\x71\0")
    classes: list[int] = []
    for c in range(count):
        code = [heap.add(bytes([1, 1, len(ABC_CODE), 0]) + ABC_CODE) for _ in names]
        classes.append(heap.add_string(("LBase;", "LView;", f"L{package}/C{c};")[min(c, 2)]))
        heap.add(words((0, classes[0], foreign)[min(c, 2)]) + bytes([1, 0, METHODS, 0]))
        heads = [struct.pack("<HHIBBIB", c, 0, name, 1, 1, at, 0) for name, at in zip(names, code)]
        first_method = heap.add(b"".join(heads))
        if c == 0:
            called = first_method
    indexes = heap.add(words(called, prototype))
    size = heap.start + len(heap.content) + 40
    regions = heap.add(words(0, size, count, 72, 1, indexes, 0, 0, 1, indexes + 4))
    header = b"\0\0\0\6" + words(size, foreign, names[0] - foreign, 0, count, 72)
    header += bytes(24) + words(1, regions)
    return sealed(b"PANDA\0\0\0", header + words(*classes) + heap.content)


def ark_program(bench: Bench, classes: int, profile_size: int = 0) -> None:
    """Makes app.abc, and the profile app.ap. Without a size, that has every method."""
    Path("app.abc").write_bytes(abc_file(classes))
    size = f"--size {profile_size}" if profile_size else ""
    options = f"--dialect=ohos7 --seed {bench.seed} {size} --shape edges=0"
    bench.run(f"gen --abc app.abc {options} -o app.ap")


# ---- ELF (spec/elf.md) ----

FUNCTION_SIZE = 64


def elf_file(names: list[str], is_global: bool = True) -> bytes:
    """Each function has a jump from 0 to 4, and at 4 a call of the first function."""
    starts = range(0, len(names) * FUNCTION_SIZE, FUNCTION_SIZE)
    code = b"".join(
        b"\x74\x02\x90\x90\xe8" + struct.pack("<i", -start - 9) + b"\x48\x01\xd8" * 18 + b"\xc3"
        for start in starts
    )
    symbols = [
        Symbol(name, TEXT + start, FUNCTION_SIZE, is_global=is_global)
        for name, start in zip(names, starts)
    ]
    return elf([text(code)], symbols)


def fdata_for(names: list[str]) -> str:
    """The names start with the first function."""
    return "".join(
        f"1 {name} 0 1 {name} 4 1 90\n1 {name} 4 1 {names[0]} 0 0 90\n" for name in names
    )


# ---- Android (spec/dex.md, spec/class.md and spec/mapping.md) ----


def dex_file(numbers: range) -> bytes:
    count = len(numbers)
    strings = [*(f"La/C{c};" for c in numbers), "V", *(f"m{m}" for m in range(METHODS))]
    heap = Heap(0x70)
    string_ids = [words(heap.add_string(string)) for string in strings]
    methods = [
        struct.pack("<HHI", c, 0, count + 1 + m) for c in range(count) for m in range(METHODS)
    ]
    classes = []
    for c in range(count):
        first = c * METHODS  # as a LEB128 of three bytes
        index = bytes([first & 127 | 128, first >> 7 & 127 | 128, first >> 14])
        data = heap.add(bytes([0, 0, METHODS, 0]) + index + b"\1\0" + b"\1\1\0" * (METHODS - 1))
        classes.append(words(c, 1, 0, 0, 0, 0, data, 0))
    types = [words(string) for string in range(count + 1)]
    protos, fields = [words(count, count, 0)], list[bytes]()
    tables = b"".join(
        words(len(table), heap.add(b"".join(table)))
        for table in (string_ids, types, protos, fields, methods, classes)
    )
    header = bytes(20) + words(0x70 + len(heap.content), 0x70, 0x12345678, 0, 0, 0)
    return sealed(b"dex\n035\0", header + tables + words(0, 0) + heap.content)


def class_file(number: int) -> bytes:
    texts = [f"a/C{number}", "()V", *(f"m{m}" for m in range(METHODS))]
    pool = b"".join(struct.pack(">BH", 1, len(each)) + each.encode() for each in texts) + b"\7\0\1"
    head = struct.pack(">IHHH", 0xCAFEBABE, 0, 55, len(texts) + 2)
    methods = b"".join(struct.pack(">4H", 1, 3 + m, 2, 0) for m in range(METHODS))
    return head + pool + struct.pack(">6H", 1, len(texts) + 1, 0, 0, 0, METHODS) + methods + b"\0\0"


def apk(path: str, classes: int) -> None:
    parts = [range(classes)[at : at + CLASSES_IN_DEX] for at in range(0, classes, CLASSES_IN_DEX)]
    archive(path, {f"classes{n + 1 if n else ''}.dex": dex_file(p) for n, p in enumerate(parts)})


def jar(path: str, classes: int) -> None:
    archive(path, {f"a/C{c}.class": class_file(c) for c in range(classes)})


def mapping(classes: int) -> str:
    """Renames com.app.Screen7 to a.C7."""
    methods = "".join(f"    1:5:void m{m}():10:14 -> m{m}\n" for m in range(METHODS))
    return "".join(f"com.app.Screen{c} -> a.C{c}:\n{methods}" for c in range(classes))


def rules_for(classes: int, stem: str = "a/C") -> str:
    """A rule for each class, and for one of its methods."""
    return "".join(f"L{stem}{c};\nHSPL{stem}{c};->m{c % METHODS}()V\n" for c in range(classes))
