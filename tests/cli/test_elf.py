"""An .fdata profile against an ELF program (spec/elf.md)."""

import itertools
import os
import re
import shutil
import struct
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest
from common import BUILD, CHECKED, RELEASE, ROOT, pgoref

sys.path.append(str(ROOT / "fuzz" / "scripts"))
import elf_seeds  # noqa: E402
from elf_files import (  # noqa: E402
    AARCH64, CODE, DATA, NOBITS, NOTYPE, TEXT, Section, Symbol, elf, source_file, text, words,
)

MACROS = r"""
.macro function name, binding=globl
  .\binding "\name"; .type "\name", @function; "\name":
.endm
.macro end name
  .size "\name", . - "\name"
.endm
# Has the edges 2 -> 4 and 2 -> 4 + skip.
.macro skipper name, skip, binding=local
  function "\name", \binding; test %edi, %edi; je 1f; .fill \skip, 1, 0xfc; 1: ret; end "\name"
.endm
"""
# The comments give offsets, in hex.
FIRST = """
.file "a.c"
function main
   test %edi, %edi       # 0
   je 1f                 # 2
   call init             # 4
   inc %eax              # 9
   nop                   # b
1: dec %edi              # c
   jne 1b                # e
   call puts@PLT         # 10
   call *%rax            # 15
   js main.cold          # 17
2: call main             # 19
   lock incl (%rdi)      # 1e
3: dec %esi              # 21
   jne 3b                # 23
   jmp 4f                # 25
   cld                   # 27
4: ret                   # 28
end main
function main.cold, local; inc %eax; jmp 2b; end main.cold
skipper init, 1
skipper f.llvm.1, 1
skipper f.llvm.2, 2
skipper g.isra.1, 1
skipper "net/a b", 1, globl
function first; skipper second, 1, globl; end first
function caller; call f.llvm.1; call second@PLT; jmp init; end caller
function outer; cld; function inner; test %edi, %edi; je 1f; cld; 1: ret; end outer
function unsized; test %edi, %edi; label: je 1f; cld; 1: ret
function framed; .cfi_startproc; jmp 1f; cld; .globl within; within: cld; 1: ret; .cfi_endproc
function newer
   vpdpbusd 64(%rax), %zmm2, %zmm3  # 0
   jne newer             # 7
   je 1f                 # 9
   ud1 0x16(%eax), %eax  # b
1: jne 1b                # 10
   rdpkru                # 12, which Capstone 4 lacks
   jne 1b                # 15
   ret                   # 17
end newer
function tabled; test %edi, %edi; je 1f; jmp 1f; .byte 0xb8; 1: jne 1b; cld; cld; ret; end tabled
.data
count: .quad 0
.section .early, "ax"
skipper twin, 3
"""
SECOND = """
.file "b.c"
skipper init, 2
skipper twin, 1
function count, local; ret; end count
"""


def link(name: str, *options: str, sources: tuple[str, ...] = (FIRST, SECOND)) -> Path:
    for number, source in enumerate(sources):
        Path(f"{name}{number}.s").write_text(MACROS + source)
    files = [f"{name}{number}.s" for number in range(len(sources))]
    subprocess.run(["gcc", "-nostdlib", "-shared", *options, *files, "-o", name], check=True)
    return Path(name)


@pytest.fixture(scope="module")
def program(tmp_path_factory: pytest.TempPathFactory) -> Path:
    name = str(tmp_path_factory.mktemp("elf") / "program")
    return link(name, "-Wl,--emit-relocs,-Bsymbolic-functions,--export-dynamic-symbol=second")


def write_profile(records: str) -> str:
    """`f 2 g 0` stands for a branch with the count 1. Other lines stay as they are."""
    short = r"(?m)^((?:\\ |\S)+ [0-9a-f]+) ((?:\\ |\S)+ [0-9a-f]+)$"
    lines = re.sub(short, r"1 \1 1 \2 0 1", records.replace("; ", "\n"))
    Path("p.fdata").write_text(lines + "\n")
    return "p.fdata"


def verdict(program: Path, records: str, fits: bool, command: Path = RELEASE) -> Any:
    arguments = ["match", write_profile(records), "--program", program, "--json"]
    return pgoref(*arguments, code=0 if fits else 1, program=command).json()


def require(program: Path, records: str, expected: str) -> None:
    """`expected` is "fits", "unchecked", or the one misfit's rule and name."""
    fits = expected in ("fits", "unchecked")
    found = verdict(program, records, fits)
    misfits = [f"{misfit['rule']} {misfit['name']}" for misfit in found["largest_misfits"]]
    assert misfits == ([] if fits else [expected])
    assert found["unchecked_weight"] == (expected == "unchecked")


# ---- Misfits ----

# The last column is what llvm-bolt 19.1.7 and 22.1.8 did with the profile: it "used" all names,
# reported a function as "stale", or "ignored" a name. It is empty where they report nothing.
CASES = [
    # Names
    ("main 2 main c", "fits", "used"),
    ("gone 2 gone c", "ELF-FUNCTION gone", "ignored"),
    ("main/1 2 main/1 c", "ELF-FUNCTION main/1", "ignored"),
    ("2 main 2 2 main c 0 1", "fits", "used"),
    ("init 2 init 4", "ELF-FUNCTION init", "ignored"),
    ("init/1 2 init/1 5; init/2 2 init/2 6", "fits", "used"),
    ("init/1 2 init/1 6", "ELF-OFFSET init/1", "stale"),
    ("init/3 2 init/3 4", "ELF-FUNCTION init/3", "ignored"),
    ("init/0 2 init/0 4", "ELF-FUNCTION init/0", "ignored"),
    ("init/01 2 init/01 4", "ELF-FUNCTION init/01", "ignored"),
    ("init/a.c/1 2 init/a.c/1 5; init/b.c/1 2 init/b.c/1 6", "fits", "used"),
    ("init/b.c/2 2 init/b.c/2 4", "ELF-FUNCTION init/b.c/2", "ignored"),
    ("twin/1 2 twin/1 5; twin/2 2 twin/2 7", "fits", "used"),  # by address, not by the table
    ("count/1 0 main 0", "fits", "used"),
    ("count/2 0 main 0", "ELF-FUNCTION count/2", "ignored"),  # a variable
    (r"net/a\ b 2 net/a\ b 5", "fits", "used"),
    (r"m\ain 2 m\ain c", r"ELF-FUNCTION m\ain", "ignored"),
    ("first 2 first 5", "fits", "used"),
    ("second 2 second 5", "fits", "used"),
    ("init/1 2 init/1 5; init/a.c/1 2 init/a.c/1 5", "ELF-ALIAS init/1", "ignored"),
    ("init/1 2 init/1 5; main 4 init/a.c/1 0", "ELF-ALIAS init/1", "ignored"),
    ("init/a.c/1 2 init/a.c/1 5; main 4 init/1 0", "fits", "ignored"),
    ("outer 3 outer 6; inner 2 inner 5", "fits", "used"),
    ("outer 3 outer 6; inner 3 inner 6", "ELF-OFFSET inner", "stale"),
    ("unsized 2 unsized 5", "fits", "used"),
    ("unsized 2 unsized 6", "ELF-OFFSET unsized", "stale"),
    ("framed 0 framed 4", "fits", "used"),
    ("__BOLT_FDE_FUNCat1000 2 main 0", "unchecked", ""),
    ("0 libc.so 5 0 [unknown] 0 0 1", "unchecked", ""),
    # Families
    ("f.llvm.9/1 2 f.llvm.9/1 6", "fits", "used"),
    ("f.llvm.9/1 2 f.llvm.9/1 7", "ELF-FUNCTION f.llvm.9/1", "ignored"),
    ("g.isra.9/1 2 g.isra.9/1 5", "ELF-FUNCTION g.isra.9/1", "ignored"),
    ("f.llvm.0/1 2 f.llvm.0/1 5; f.llvm.1/1 2 f.llvm.1/1 6", "fits", "used"),
    ("f.llvm.2/1 2 f.llvm.2/1 5", "ELF-EDGE f.llvm.2/1", "stale"),  # a stale name stays in use
    ("f.llvm.8/1 2 f.llvm.8/1 5; f.llvm.9/1 2 f.llvm.9/1 5", "ELF-FUNCTION f.llvm.9/1", "ignored"),
    ("f.llvm.1/1 2 f.llvm.1/1 9; f.llvm.9/1 2 f.llvm.9/1 5", "ELF-OFFSET f.llvm.1/1", "ignored"),
    ("caller 0 f.llvm.9/1 0", "fits", "used"),
    ("caller 0 f.llvm.2/1 0", "fits", "used"),
    # Offsets and edges
    ("main 2 main 4; main e main c; main e main 10; main 25 main 28", "fits", "used"),
    ("main 3 main c", "ELF-OFFSET main", "stale"),
    ("main 2 main d", "ELF-OFFSET main", "stale"),
    ("main 2 main 29", "ELF-OFFSET main", "stale"),
    ("main 29 main c", "ELF-OFFSET main", "stale"),
    ("main ffffffffffffffff main c", "ELF-OFFSET main", "stale"),
    ("main 2 main 10", "ELF-EDGE main", "stale"),
    ("main 2 main b", "ELF-EDGE main", "stale"),  # the nop before the target
    ("main 2 main 9", "ELF-EDGE main", "stale"),
    ("main 9 main c", "fits", "used"),
    ("main 0 main c", "ELF-EDGE main", "stale"),
    ("main 23 main 28", "fits", "used"),  # through the jump after it
    ("main 25 main 27", "ELF-EDGE main", "stale"),
    ("main 1f main 21", "fits", ""),  # after `lock`
    ("main 1e main 21", "fits", ""),
    ("main 19 main 0", "fits", "used"),
    ("main 28 main 1e", "fits", "used"),  # a return from recursion
    ("main 9 main 9", "fits", "used"),
    ("main 0 main 2", "unchecked", "stale"),  # another function could jump to 2
    ("caller 0 caller a", "ELF-EDGE caller", "used"),  # BOLT checks no block that ends a function
    # Leaving and entering
    ("main 4 init/1 0; main 15 init/2 0; main 28 caller 5; caller a init/1 0", "fits", "used"),
    ("main 9 init/1 0", "ELF-EXIT main", "stale"),
    ("main 5 init/1 0", "ELF-OFFSET main", "stale"),
    ("1 main 15 0 [unknown] 0 0 1", "fits", "used"),
    ("1 main 9 0 [unknown] 0 0 1", "ELF-EXIT main", "stale"),
    ("main 4 init/2 0", "ELF-CALLEE main", "used"),
    ("main 4 main 0", "ELF-CALLEE main", "used"),
    ("main 15 gone 0", "ELF-CALLEE main", "ignored"),
    ("main 15 init/1 2", "fits", "used"),
    ("main 15 init/1 3", "ELF-CALLEE main", "used"),
    ("main 17 main.cold/1 0; main.cold/1 2 main 19", "fits", "used"),
    ("main.cold/1 2 main 1e", "ELF-CALLEE main.cold/1", "used"),
    ("main 10 puts@PLT 0; caller 5 second@PLT 0", "fits", ""),
    ("caller 5 first@PLT 0", "fits", ""),
    ("main 10 second@PLT 0", "ELF-CALLEE main", ""),
    ("main 10 printf@PLT 0", "ELF-CALLEE main", "ignored"),
    ("main 10 main@PLT 0", "ELF-CALLEE main", "ignored"),
    ("0 [unknown] 0 1 main 19 0 1", "fits", ""),
    ("0 [unknown] 0 1 main 1a 0 1", "ELF-CALLEE main", ""),
    ("0 [unknown] 0 1 gone 0 0 1", "ELF-FUNCTION gone", "ignored"),
    # What Capstone 4 lacks, and data among the code
    ("newer 7 newer 0; newer 9 newer 10; newer 10 newer 10", "fits", "used"),
    ("newer 7 newer b", "ELF-EDGE newer", "stale"),
    ("newer 15 newer 10; newer 10 newer 12; newer 17 main 0", "unchecked", "used"),
    ("newer 18 main 0", "ELF-OFFSET newer", "stale"),
    ("tabled 7 tabled 9", "unchecked", ""),
    ("tabled 2 tabled 4", "fits", ""),
    # Profiles of a program that BOLT wrote
    ("boltedcollection; main 0 main c; main c main 10", "fits", "used"),
    ("boltedcollection; main 0 main 21", "ELF-EDGE main", "stale"),
    ("boltedcollection; main 0 main 9", "unchecked", "stale"),  # 9 starts no known block
    ("boltedcollection; main 1 main c", "ELF-OFFSET main", "stale"),
    ("boltedcollection; main 0 init/2 0", "unchecked", "used"),
    ("boltedcollection; no_lbr; 1 main 1 1", "unchecked", ""),
    ("boltedcollection; no_lbr; 1 gone 1 1", "ELF-FUNCTION gone", ""),
    # Samples, memory records and lists
    ("no_lbr; 1 main 9 1; 1 puts@PLT 0 1", "fits", ""),
    ("no_lbr; 1 main a 1", "ELF-OFFSET main", ""),
    ("no_lbr; 1 f.llvm.9/1 0 1", "ELF-FUNCTION f.llvm.9/1", ""),
    ("4 main 1e 4 count/2 0 1; 4 main 1e 3 [heap] 8 1; 4 f.llvm.9/1 0 3 [heap] 0 1", "fits", ""),
    ("4 main 20 4 count/2 0 1", "ELF-OFFSET main", ""),
    ("4 main 1e 4 count/3 0 1", "ELF-DATA main", ""),
    ("4 main 1e 4 JUMP_TABLE/main.0 0 1", "unchecked", ""),
    ("symbols; main; init; net", "fits", ""),
    ("symbols; init/1", "ELF-FUNCTION init/1", ""),
    ("symbols; label", "ELF-FUNCTION label", ""),
]


@pytest.mark.parametrize("records, expected", [case[:2] for case in CASES])
def test_x86(program: Path, records: str, expected: str) -> None:
    require(program, records, expected)


@pytest.mark.skipif("PGOREF_BOLT" not in os.environ, reason="needs llvm-bolt; see PGOREF_BOLT")
def test_the_cases_record_what_bolt_does(program: Path) -> None:
    def outcome(records: str) -> str:
        command = [os.environ["PGOREF_BOLT"], program, "-data", write_profile(records), "-o"]
        said = subprocess.run([*command, os.devnull], capture_output=True, text=True, check=True)
        if "invalid (possibly stale)" in said.stderr:
            return "stale"
        return "ignored" if "objects was ignored" in said.stdout else "used"

    assert [records for records, _, bolt in CASES if bolt and outcome(records) != bolt] == []


# The offsets are in elf_seeds.py.
AARCH64_CASES = [
    ("main 0 main 8; main 0 main 4; main 8 main 0; main 8 main c; main 18 main 20", "fits"),
    ("main 0 main c", "ELF-EDGE main"),
    ("main 18 main 24", "ELF-EDGE main"),
    ("main 0 main 9", "ELF-OFFSET main"),
    ("main 24 main 10; main c far_veneer 0; far_veneer 0 main 8", "fits"),
    ("main 24 main 1c", "ELF-OFFSET main"),
    ("main 10 far_veneer 0", "ELF-EXIT main"),
    ("main 14 puts@PLT 0; puts@PLT 10 main 0", "fits"),
    ("main 14 far_veneer 0", "ELF-CALLEE main"),
    ("main 4 puts@PLT 0", "unchecked"),
    ("main 20 far_veneer 0; main 20 main 8", "unchecked"),
]


@pytest.mark.parametrize("records, expected", AARCH64_CASES)
def test_aarch64(records: str, expected: str) -> None:
    Path("program").write_bytes(elf_seeds.ARM)
    require(Path("program"), records, expected)


ADD, RET = 0x91000400, 0xD65F03C0


@pytest.mark.parametrize(
    "third, other, symbols, expected",
    [
        (RET, RET, [], "ELF-EDGE f"),
        (0x17FFFFFF, RET, [], "fits"),  # b .-4
        (0xD61F0020, RET, [], "unchecked"),  # br x1
        (RET, RET, [Symbol("entry", TEXT + 4)], "fits"),
        (RET, 0x17FFFFFE, [], "fits"),  # b .-8
        (RET, 0x54FFFFC1, [], "fits"),  # b.ne .-8
        (RET, 0xB5FFFFC0, [], "fits"),  # cbnz x0, .-8
        (RET, 0x3607FFC0, [], "fits"),  # tbz w0, 0, .-8
        (RET, 0x10FFFFC0, [], "fits"),  # adr x0, .-8
        (RET, 0x17FFFFFF, [], "ELF-EDGE f"),
    ],
)
def test_on_aarch64_a_block_must_start_where_a_record_falls_through(
    third: int, other: int, symbols: list[Symbol], expected: str
) -> None:
    functions = [Symbol("f", TEXT, 12), Symbol("g", TEXT + 12, 4), *symbols]
    Path("program").write_bytes(elf([text(words(ADD, ADD, third, other))], functions, AARCH64))
    require(Path("program"), "f 0 f 4", expected)


@pytest.mark.parametrize(
    "edge, expected",
    [("0 f 10", "fits"), ("0 f c", "fits"), ("4 f 10", "ELF-EDGE f"), ("0 f 4", "ELF-EDGE f")],
)
def test_a_translated_branch_goes_from_a_block_to_a_block(edge: str, expected: str) -> None:
    code = words(ADD, ADD, 0x54000041, ADD, RET)  # b.ne .+8
    Path("program").write_bytes(elf([text(code)], [Symbol("f", TEXT)], AARCH64))
    require(Path("program"), f"boltedcollection; f {edge}", expected)


def test_an_sve_instruction_is_known_to_be_no_branch() -> None:
    ptrue = 0x2598E3E0
    Path("program").write_bytes(elf([text(words(ptrue, RET))], [Symbol("f", TEXT, 8)], AARCH64))
    require(Path("program"), "1 f 0 0 [unknown] 0 0 1", "ELF-EXIT f")


@pytest.mark.parametrize("options", [[], ["-Wl,-z,ibtplt"], ["-Wl,-z,now"]])
def test_each_layout_of_the_plt(options: list[str]) -> None:
    # The two whose addresses are also taken go to .plt.got.
    source = """function f; call a@PLT; call b@PLT; call c@PLT; call d@PLT
                mov c@GOTPCREL(%rip), %rax; mov d@GOTPCREL(%rip), %rax; ret; end f"""
    program = link("program", *options, sources=(source,))
    require(program, "f 0 a@PLT 0; f 5 b@PLT 0; f a c@PLT 0; f f d@PLT 0", "fits")
    crossed = verdict(program, "f 0 b@PLT 0; f 5 a@PLT 0; f a d@PLT 0; f f c@PLT 0", False)
    assert crossed["by_rule"] == [{"share": 1, "misfits": 4, "rule": "ELF-CALLEE"}]


def test_the_entries_of_ifuncs_by_the_names_of_both_versions_of_bolt() -> None:
    """As lld writes them: the first has a symbol without a size."""
    jumps = b"".join(b"\xff\x25" + words(0x1000 - 8 * i - 6) + b"\x90" * 10 for i in (0, 1))
    sections = [text(b"\xe8" + words(0x100B) + b"\xc3"), Section(".iplt", jumps, 0x2000, CODE)]
    symbols = [Symbol("f", TEXT, 5), Symbol("resolver", TEXT + 5), Symbol("g", 0x2000, section=2)]
    Path("program").write_bytes(elf(sections, symbols, slots=[(0x3000, TEXT), (0x3008, TEXT + 5)]))
    require(Path("program"), "f 0 g 10; g 10 f 0", "fits")
    require(Path("program"), "f 0 resolver@PLT 0; resolver@PLT 0 f 0", "fits")


MIXED = """1 main 2 1 main c 0 40
1 main 4 1 init/1 0 0 20
1 main 15 1 gone 0 0 5
1 init/1 2 1 init/1 5 3 7
1 init/1 2 1 init/1 4 0 -9
1 init/1 4 1 main 0 0 2
0 [unknown] 0 1 init/1 0 0 1
0 a 0 0 b 0 0 15
4 init/1 0 3 [heap] 0 10"""


def test_the_weights_and_reasons(program: Path) -> None:
    found = verdict(program, MIXED, False, CHECKED)
    assert (found["stale_weight"], found["unchecked_weight"]) == (0.15, 0.15)
    assert [(m["name"], m["weight"], m["reason"]) for m in found["largest_misfits"]] == [
        ("init/1", 10, "0x4 must be a call, a jump or a return (1 of 4 records)"),
        ("main", 5, "the program has no such function (the record from 0x15 to gone at 0x0)"),
    ]


# ---- merge --program ----


def merged(program: Path, records: str) -> list[str]:
    pgoref("merge", write_profile(records), "--program", program, "-o", "kept")
    pgoref("check", "kept", program=RELEASE)
    pgoref("match", "kept", "--program", program, program=RELEASE)
    return Path("kept").read_text().splitlines()


def test_a_merge_loses_only_the_misfits(program: Path) -> None:
    assert merged(program, MIXED) == sorted(MIXED.splitlines()[i] for i in (0, 1, 7, 8))


@pytest.mark.parametrize(
    "records, expected",
    [
        ("gone 0 gone 1", ["0 [unknown] 0 0 [unknown] 0 0 0"]),
        ("no_lbr cycles; 1 gone 0 1", ["no_lbr cycles", "0 [unknown] 0 0"]),
        ("symbols; gone", ["symbols"]),
    ],
)
def test_a_merge_of_only_misfits_is_valid(program: Path, records: str, expected: list[str]) -> None:
    assert merged(program, records) == expected


def test_an_input_of_only_misfits_leaves_nothing_in_a_sum(program: Path) -> None:
    Path("stale").write_text("1 gone 0 1 gone 1 0 1\n")
    Path("fresh").write_text("1 first 2 1 first 5 0 1\n")
    assert pgoref("merge", "stale", "fresh", "--program", program).raw == Path("fresh").read_bytes()


def test_a_call_does_not_keep_a_replaced_name_alive(program: Path) -> None:
    records = "f.llvm.1/1 2 f.llvm.1/1 9; f.llvm.9/1 2 f.llvm.9/1 5; caller 0 f.llvm.1/1 0"
    assert merged(program, records) == ["1 f.llvm.9/1 2 1 f.llvm.9/1 5 0 1"]


def test_a_merge_fits_even_if_a_family_pairs_up_anew() -> None:
    """At first .2 takes the records of .9, and .3 takes those of .2. Without the call, .1 is free
    to take those of .9, so .2 is left with its own."""
    symbols = [Symbol(f"f.llvm.{i + 1}", TEXT + 3 * i) for i in range(3)]
    program = Path("program")
    program.write_bytes(elf([text(bytes.fromhex("eb00c3 eb00c3 eb01fcc3"))], symbols))
    records = "gone 0 f.llvm.1 0; f.llvm.9 0 f.llvm.9 2; f.llvm.2 0 f.llvm.2 3"
    require(program, records, "ELF-FUNCTION gone")
    assert merged(program, records) == ["1 f.llvm.9 0 1 f.llvm.9 2 0 1"]


# ---- Files ----

RETURN = [text(b"\xc3")]
ONE = elf(RETURN, [Symbol("f", TEXT, 1)])
TABLE = len(ONE) - 4 * 64  # the sections: none, .text, .symtab and .strtab
SYMBOL = 64 + 8 + 24
STRINGS_SIZE = struct.unpack_from("<Q", ONE, TABLE + 3 * 64 + 32)[0]


def patched(offset: int, layout: str, *values: int, file: bytes = ONE) -> bytes:
    changed = bytearray(file)
    struct.pack_into("<" + layout, changed, offset, *values)
    return bytes(changed)


def with_names_of(total_over_limit: int) -> bytes:
    """890 symbols share one name. The last symbol's name is an end of it, to make up the total."""
    def build(last: int) -> bytes:
        symbols = [Symbol("f", TEXT, 1), *[Symbol("x" * 1600, TEXT, is_global=False)] * 890]
        return patched(64 + 8 + 24 * 891, "I", 3 + 1600 - last, file=elf(RETURN, symbols))

    others = len(".text.symtab.strtabf") + 889 * 1600
    return build(2**20 + 16 * len(build(0)) - others + total_over_limit)


def with_relocation_for(symbol: int) -> bytes:
    file = elf(RETURN, [Symbol("f", TEXT, 1)], slots=[(8, Symbol("puts", section=0))])
    return patched(64 + 8 + 12, "I", symbol, file=file)


FILES = [
    (ONE, ""),
    (b"#!/bin/sh\n" + ONE, "ELF-HEADER"),
    (b"", "ELF-HEADER"),
    (ONE[:63], "ELF-HEADER"),
    (patched(6, "B", 2), "ELF-HEADER"),
    (patched(4, "B", 1), "ELF-MACHINE"),
    (patched(5, "B", 2), "ELF-MACHINE"),
    (patched(18, "H", 243), "ELF-MACHINE"),
    (patched(16, "H", 1), "ELF-TYPE"),
    (patched(16, "H", 2), ""),
    (patched(16, "H", 4), "ELF-TYPE"),
    (ONE[:64], "ELF-SECTION-TABLE"),
    (ONE[:-1], "ELF-SECTION-TABLE"),
    (patched(40, "Q", 0), "ELF-SECTION-TABLE"),
    (patched(TABLE + 32, "QI", 4, 3, file=patched(60, "HH", 0, 0xFFFF)), ""),  # extended numbers
    (patched(TABLE + 3 * 64 + 32, "Q", STRINGS_SIZE - 1), "ELF-NAME"),
    (patched(TABLE + 64 + 24, "QQ", 0, len(ONE) - 48 - STRINGS_SIZE), ""),
    (patched(TABLE + 3 * 64 + 32, "Q", len(ONE) - 120), ""),
    (patched(TABLE + 3 * 64 + 32, "Q", len(ONE) - 119), "ELF-SECTION"),
    (patched(TABLE + 64 + 24, "QQ", 0, len(ONE) - 47 - STRINGS_SIZE), "ELF-SECTION"),
    (patched(TABLE + 64 + 24, "QQ", 2**64 - 1, 2), "ELF-SECTION"),
    (patched(SYMBOL, "I", STRINGS_SIZE), "ELF-NAME"),
    (patched(62, "H", 4), "ELF-NAME"),
    (with_names_of(0), ""),
    (with_names_of(1), "ELF-NAMES-SIZE"),
    (elf([*RETURN, Section(".note.bolt_info", b"")], [Symbol("f", TEXT, 1)]), "ELF-BOLTED"),
    (elf([*RETURN, Section(".note.bolt", b"")], [Symbol("f", TEXT, 1)]), ""),
    (elf([Section(".text", b"\xc3", TEXT, CODE, NOBITS)], []), "ELF-CODE"),
    (elf([Section(".text", b"\xc3", TEXT, DATA)], []), "ELF-CODE"),
    (patched(TABLE + 2 * 64 + 4, "I", 11), "ELF-STRIPPED"),
    (elf(RETURN, [Symbol("f", TEXT, 1), Symbol("g", TEXT, section=3)]), ""),
    (elf(RETURN, [Symbol("f", TEXT, 1), Symbol("g", TEXT, section=4)]), "ELF-ENTRY"),
    (with_relocation_for(1), ""),
    (with_relocation_for(2), "ELF-ENTRY"),
]


@pytest.mark.parametrize("file, rule", FILES, ids=[rule or "valid" for _, rule in FILES])
def test_a_file(file: bytes, rule: str) -> None:
    Path("program").write_bytes(file)
    command = ["match", write_profile("0 [unknown] 0 1 f 0 0 1"), "--program", "program"]
    result = pgoref(*command, code=1 if rule else 0)
    assert re.findall(r"^program: .* \[(.*)\]$", result.err, re.M) == ([rule] if rule else [])
    assert bool(result.out) != bool(rule)


@pytest.mark.parametrize(
    "option, rule", [("--strip-all", "ELF-STRIPPED"), ("--only-keep-debug", "ELF-CODE")]
)
def test_what_objcopy_leaves(program: Path, option: str, rule: str) -> None:
    subprocess.run(["objcopy", option, program, "part"], check=True)
    assert rule in pgoref("match", write_profile("main 2 main c"), "--program", "part", code=1).err


def test_a_folder_must_hold_one_program(program: Path) -> None:
    Path("build").mkdir()
    Path("build/Makefile").write_text("all:\n")
    Path("build/part.ko").write_bytes(patched(16, "H", 1))
    command = ["match", write_profile("main 2 main c"), "--program", "build"]
    assert "holds no code" in pgoref(*command, code=2).err
    shutil.copy(program, "build/liba.so.1")
    Path("build/liba.so").symlink_to("liba.so.1")
    assert pgoref(*command, "--json").json()["fits"]
    Path("build/tool").write_bytes(ONE)
    assert "after build/liba.so; name only the one that was profiled [ELF-SINGLE]" in (
        pgoref(*command, code=1).err
    )


def test_a_missing_capstone_is_explained_and_stops_nothing_else(program: Path) -> None:
    soname = re.findall(rb"libcapstone\.so\.\d+", RELEASE.read_bytes())[0].decode()
    Path(soname).write_text("not a library")
    environment = {**os.environ, "LD_LIBRARY_PATH": str(Path.cwd())}
    profile = write_profile("main 2 main c")
    subprocess.run([RELEASE, "check", profile], env=environment, check=True)
    command = [RELEASE, "match", profile, "--program", program]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 2 and "needs the Capstone library" in done.stderr


def test_each_allocation_may_fail() -> None:
    Path("program").write_bytes(elf_seeds.X86)
    profile = write_profile(elf_seeds.X86_PROFILES[3] + "4 main 15 4 gone 0 1")
    command = ["merge", profile, "--program", "program", "-o", "-"]
    right = pgoref(*command).raw
    for point in itertools.count(1):
        environment = {**os.environ, "PGOREF_FAIL": f"memory:{point}"}
        done = subprocess.run([BUILD / "checked" / "pgoref-failing", *command], env=environment,
                              capture_output=True)
        is_refused = done.returncode == 2 and b"memory" in done.stderr
        assert is_refused or (done.returncode, done.stdout) == (0, right), point
        if b"injected\n" not in done.stderr:
            break
    assert point > 20


# ---- Bounds on the work ----


def many(name: str, count: int) -> Path:
    """Local functions, each with only the edge 0 -> 2. `name` is formatted with each number."""
    symbols = [Symbol(name.format(i), TEXT + 3 * i, 3, is_global=False) for i in range(count)]
    Path("many").write_bytes(elf([text(b"\xeb\0\xc3" * count)], [source_file("a.c"), *symbols]))
    return Path("many")


def test_locals_of_one_name() -> None:
    records = "\n".join(f"1 init/{i} 0 1 init/{i} 2 0 1" for i in range(1, 20002))
    require(many("init", 20000), records, "ELF-FUNCTION init/20001")


def test_a_renamed_family_takes_a_step_for_each_member() -> None:
    records = "\n".join(f"1 f.llvm.x{i} 0 1 f.llvm.x{i} 2 0 1" for i in range(10000))
    require(many("f.llvm.{}", 10000), records, "fits")


@pytest.mark.parametrize("functions, is_refused", [(4112, False), (4113, True)])
def test_the_search_of_a_family_is_bounded(functions: int, is_refused: bool) -> None:
    """Each function tries all 4,096 names. The limit is (4,096 + 16) * 4,096 steps."""
    records = "\n".join(f"1 f.llvm.x{i} 9 1 f.llvm.x{i} 1 0 1" for i in range(4096))
    command = ["match", write_profile(records), "--program", many("f.llvm.{}", functions)]
    result = pgoref(*command, code=1, program=RELEASE)
    assert ("[ELF-SEARCH]" in result.err, result.out == "") == (is_refused, is_refused)


def test_symbols_that_overlap_are_entries_of_one_function() -> None:
    size, count = 200000, 2000
    symbols = [Symbol(f"f{i}", TEXT + i, size - i) for i in range(count)]
    symbols.append(Symbol("end", TEXT + size, 0, NOTYPE))
    Path("program").write_bytes(elf([text(b"\xfc" * size)], symbols))
    profile = write_profile("\n".join(f"f{i} 0 f{i} 1" for i in range(count)))
    limited = ["sh", "-c", 'ulimit -v 100000 && exec "$@"', "sh", RELEASE]
    done = subprocess.run([*limited, "match", profile, "--program", "program"], capture_output=True)
    assert done.returncode == 0, done.stderr


def test_each_rule_has_a_case() -> None:
    rules = {rule["id"] for rule in pgoref("rules", "--all", "--json", program=RELEASE).json()}
    tested = {case[1].split(" ")[0] for case in CASES + FILES} | {"ELF-SINGLE", "ELF-SEARCH"}
    assert {rule for rule in rules if rule.startswith("ELF-")} == tested - {"", "fits", "unchecked"}
