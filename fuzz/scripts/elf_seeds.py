"""The seeds of the `elf` harness: small programs, each with profiles that fit it in part."""

import struct
from collections.abc import Iterator

from elf_files import (AARCH64, CODE, DATA, NOTYPE, OBJECT, SECTION, TEXT, Section, Symbol, elf,
                       source_file, text, words)
from fixtures import SEPARATOR

PLT, GOT, FRAMES = 0x2000, 0x3000, 0x4000
PUTS = Symbol("puts", section=0)

X86_CODE = bytes.fromhex(
    "85ff 7405 e819000000 90 7502 ebf2 ffd0 e8eb0f0000 f0ff07 e8e3ffffff ffe0 6690 c3"  # main
    "7401 c3 c3"  # init at 0x22, and g.llvm.1 at 0x26
    "90 7401 c3 c3"
    "c5f877 c4e37d18c101 62f17c48580424 0fb94016 eb00 06 c3"  # vector at 0x2b
    "eb01 b8 90909090 c3"  # lost at 0x43
)
X86 = elf(
    [text(X86_CODE),
     Section(".plt", b"".join(b"\xff\x25" + words(GOT + 8 * i - (PLT + 16 * i + 6)) + bytes(10)
                              for i in range(2)), PLT, CODE),
     Section(".data", bytes(16), GOT, DATA),
     Section(".eh_frame", struct.pack("<II8xIIiI", 12, 0, 12, 20, TEXT + 0x2B - (FRAMES + 24), 24),
             FRAMES, DATA)],
    [Symbol("", TEXT, 0, SECTION, False), source_file("a.c"),
     Symbol("init", TEXT + 0x22, 4, is_global=False), source_file("ld-temp.o"),
     Symbol("g.llvm.1", TEXT + 0x26, 5, is_global=False),
     Symbol("g.llvm.2", TEXT + 0x22, 4, is_global=False),
     Symbol(".Lloop", TEXT + 9, 0, NOTYPE, False), Symbol("table", GOT, 8, OBJECT, False, 3),
     Symbol("main", TEXT, 0x22), Symbol("a/b c", TEXT, 0x22), Symbol("vector", TEXT + 0x2B),
     Symbol("lost", TEXT + 0x43)],
    slots=[(GOT, PUTS), (GOT + 8, TEXT + 0x22)],
)
X86_PROFILES = [
    "1 main 2 1 main 9 0 5\n1 main 2 1 main 4 0 5\n1 main 4 1 init/1 0 0 5\n1 main a 1 main 0 0 2\n"
    "1 main c 1 main 0 0 2\n1 main e 1 init/1 2 0 1\n1 main 10 1 puts@PLT 0 0 1\n"
    "1 main 15 1 main 18 0 1\n1 main 18 1 main 0 0 1\n1 main 1d 1 main 9 0 1\n"
    "0 [unknown] 0 1 main 0 0 1\n0 a 0 0 b 0 0 1\n1 main e 1 init/1@PLT 0 0 1\n",
    "1 main 3 1 main 9 0 5\n1 main 0 1 init/1 0 0 1\n1 init/a.c/1 0 1 init/a.c/1 9 0 1\n"
    "1 gone 0 1 a\\b 0 0 1\n1 __BOLT_FDE_FUNCat1 0 1 __BOLT_PSEUDO_.plt 0 0 1\n",
    "1 main 0 1 main 9 0 1\n1 a/b\\ c 2 1 a/b\\ c 15 0 1\n1 PG.Lloop/1 1 1 PG.Lloop/1 5 0 1\n",
    "1 g.llvm.1/1 0 1 g.llvm.1/1 3 0 4\n1 g.llvm.7/1 1 1 g.llvm.7/1 4 0 2\n"
    "1 g.llvm.8/1 9 1 g.llvm.8/1 4 0 2\n1 main 4 1 g.llvm.1/1 0 0 1\n1 main e 1 gone 0 0 1\n",
    "1 vector 14 1 vector 16 0 1\n1 vector 17 1 main 0 0 1\n1 vector 3 1 vector 9 0 1\n"
    "1 lost 0 1 lost 3 0 1\n1 lost 7 1 lost 0 0 1\n",
    "boltedcollection\n1 main 0 1 main 9 0 1\n1 main 0 1 main 4 0 1\n1 main 9 1 main 0 0 1\n"
    "1 main 0 1 init/1 0 0 1\n1 init/1 3 1 init/1 0 0 1\n4 main 1 4 table/1 0 1\n",
    "no_lbr cycles\n1 main 2 7\n1 init/1 1 1\n1 g.llvm.7/1 0 1\n",
    "4 main 15 4 table/1 0 3\n4 main 15 4 gone 0 1\n4 main 0 4 DATAat0x1 0 1\n4 init/1 1 3 a 0 1\n",
    "symbols\nmain\ninit\na\ngone\n",
    "1 gone 0 1 gone 1 0 1\n",
]

# main: cbz, bl far_veneer, b.ne, blr, nop, bl puts@PLT, b, data, bc.eq, br. Then the veneer: retaa.
ARM_CODE = words(0xB4000040, 0x94000009, 0x54FFFFC1, 0xD63F0020, 0xD503201F, 0x940003FB,
                 0x14000002, 0x12345678, 0x54000030, 0xD61F0020, 0xD65F0BFF) + b"\0"
ARM = elf(
    [text(ARM_CODE),
     Section(".plt", words(0xD503245F, 0xB0000010, 0xF9400211, 0x91000210, 0xD61F0220), PLT, CODE)],
    [Symbol("$x", TEXT, 0, NOTYPE, False), Symbol("$d.1", TEXT + 28, 0, NOTYPE, False),
     Symbol("$x.2", TEXT + 32, 0, NOTYPE, False), Symbol("main", TEXT, 40),
     Symbol("far_veneer", TEXT + 40)],
    AARCH64, [(GOT, PUTS)],
)
ARM_PROFILES = [
    "1 main 0 1 main 8 0 1\n1 main 4 1 puts@PLT 0 0 1\n1 main 8 1 main 0 0 1\n"
    "1 main 14 1 puts@PLT 0 0 1\n1 main 20 1 far_veneer 0 0 1\n1 main 20 1 main 8 0 1\n",
    "1 main 18 1 main 1c 0 1\n1 far_veneer 0 1 main 2 0 1\n",
]


def seeds() -> Iterator[bytes]:
    for program, profiles in ((X86, X86_PROFILES), (ARM, ARM_PROFILES)):
        yield from (profile.encode() + SEPARATOR + program for profile in profiles)
    shared = elf([text(words(0x91000400, 0x91000400, 0xD65F03C0, 0x17FFFFFE))],
                 [Symbol("f", TEXT, 12), Symbol("g", TEXT + 12)], AARCH64)
    yield b"1 f 0 1 f 4 0 1\n1 f 4 1 f 8 0 1\n" + SEPARATOR + shared
    translated = b"boltedcollection\n1 f 0 1 f 4 0 1\n1 f 8 1 f 0 0 1\n1 f 0 1 f 8 0 1\n"
    yield translated + SEPARATOR + shared
    profile = ARM_PROFILES[0].encode()
    yield SEPARATOR.join([profile, ARM, ARM])
    yield SEPARATOR.join([profile, ARM, b"another"])
    yield SEPARATOR.join([profile, ARM[:-1]])
    yield SEPARATOR.join([profile, elf([Section(".note.bolt_info", b"")], [])])
    yield SEPARATOR.join([profile, elf([Section(".data", b"")], [])])
