"""Reading DEX files, class files and mappings: a case on each side of each rule."""

import functools
import re
import struct
import zlib
from collections.abc import Callable

import pytest
from android_files import CONTAINER, D8, JAR, MAPPING, R8, class_file, misfits, write
from common import ROOT, pgoref

# ---- DEX files ----

DEX, BOTH = D8.read_bytes(), CONTAINER.read_bytes()


def number(data: bytes, offset: int) -> int:
    return int.from_bytes(data[offset:offset + 4], "little")


def replaced(data: bytes, offset: int, new: bytes) -> bytes:
    return data[:offset] + new + data[offset + len(new):]


def sealed(data: bytes, header: int = 0) -> bytes:
    covered = data[header + 12:header + number(data, header + 0x20)]
    return replaced(data, header + 8, struct.pack("<I", zlib.adler32(covered)))


def dex(offset: int, value: int, tail: bytes = b"", layout: str = "<I") -> bytes:
    """d8.dex with one field changed and a tail appended, and with the right size and checksum."""
    data = replaced(DEX + tail, 0x20, struct.pack("<I", len(DEX + tail)))
    return sealed(replaced(data, offset, struct.pack(layout, value)))


def container(offset: int, value: int) -> bytes:
    """With a field of the second header changed."""
    return sealed(replaced(BOTH, SECOND + offset, struct.pack("<I", value)), SECOND)


END, SECOND = len(DEX), number(BOTH, 0x20)
STRINGS, PROTOS, METHODS, CLASSES = (number(DEX, at) for at in (0x3C, 0x4C, 0x5C, 0x64))
STRING_COUNT, TYPE_COUNT, PROTO_COUNT, METHOD_COUNT = (
    number(DEX, at) for at in (0x38, 0x40, 0x48, 0x58)
)
NAME_OF_METHOD = STRINGS + 4 * number(DEX, METHODS + 4)
CLASS_DATA = CLASSES + 24
OWN_METHOD = next(
    i for i in range(METHOD_COUNT) if number(DEX, METHODS + 8 * i) & 0xFFFF == number(DEX, CLASSES)
)


def listing(method: int) -> bytes:
    """The first class gets class data with this one method."""
    return dex(CLASS_DATA, END, bytes([0, 0, 1, 0, method, 1, 0]))


def moved_strings(cut: int) -> bytes:
    return dex(0x3C, END, DEX[STRINGS:STRINGS + 4 * STRING_COUNT - cut])


# ---- Class files ----


def java(*constants: bytes, version: int = 55, this: int = 2, methods: list[int] = []) -> bytes:
    """Constant 1 is the Utf8 "a", and 2 its Class. Each method has one index for both its texts."""
    pool = [utf8("a"), b"\7\0\1", *constants]
    count = 1 + sum(2 if constant[0] in (5, 6) else 1 for constant in pool)
    return b"".join([
        struct.pack(">IHHH", 0xCAFEBABE, 0, version, count),
        *pool,
        struct.pack(">6H", 0, this, 0, 0, 0, len(methods)),
        *(struct.pack(">4H", 0, index, index, 0) for index in methods),
        b"\0\0",
    ])


def utf8(text: str) -> bytes:
    return struct.pack(">BH", 1, len(text)) + text.encode()


LONG = b"\5" + bytes(8)
ALL_KINDS = [bytes([tag]) + bytes(size) for size, tags in
             [(2, [7, 8, 16, 19, 20]), (3, [15]), (4, [3, 4, 9, 10, 11, 12, 17, 18]), (8, [5, 6])]
             for tag in tags]


def sharing_a_name(methods: int) -> bytes:
    """A method takes 8 bytes, and its name 2,053 with the parts. So 144 are within the limit."""
    return java(utf8("m" * 1000), methods=[3] * methods)


# A rule, a file that only just follows it, and one that only just breaks it.
CODE_CASES = [
    ("ANDROID-FILE-KIND", java(), b"\xca\xfe\xba\xbf" + java()[4:]),
    ("ANDROID-FILE-KIND", DEX, b"cdex001\0" + DEX[8:]),
    ("ANDROID-FILE-KIND", DEX, b""),
    ("ANDROID-NAME-TOTAL", sharing_a_name(144), sharing_a_name(145)),
    ("DEX-VERSION", replaced(DEX, 4, b"035"), replaced(DEX, 4, b"034")),
    ("DEX-VERSION", replaced(DEX, 4, b"040"), replaced(DEX, 4, b"04x")),
    ("DEX-VERSION", BOTH, replaced(BOTH, 4, b"042")),
    ("DEX-VERSION", BOTH, replaced(BOTH, SECOND + 4, b"040")),
    ("DEX-HEADER", DEX, dex(0x28, 0x78563412)),
    ("DEX-HEADER", DEX, dex(0x24, 0x78)),
    ("DEX-HEADER", BOTH, container(0x74, 0)),
    ("DEX-SIZE", dex(0x2C, 0, b"\0"), DEX + b"\0"),
    ("DEX-SIZE", DEX, DEX[:-1]),
    ("DEX-SIZE", DEX, DEX[:0x6F]),
    ("DEX-SIZE", BOTH, BOTH[:SECOND]),
    ("DEX-SIZE", BOTH, container(0x20, len(BOTH) - SECOND + 1)),
    ("DEX-SIZE", BOTH, container(0x20, 0x77)),
    ("DEX-CHECKSUM", sealed(DEX.replace(b"twice", b"twine")), DEX.replace(b"twice", b"twine")),
    ("DEX-CHECKSUM", BOTH, BOTH[:-1] + b"\1"),
    ("DEX-TABLE-END", moved_strings(0), moved_strings(1)),
    ("DEX-TABLE-END", DEX, dex(0x58, 1 << 29)),
    ("DEX-INDEX", dex(METHODS + 4, STRING_COUNT - 1), dex(METHODS + 4, STRING_COUNT)),
    ("DEX-INDEX", dex(PROTOS + 4, TYPE_COUNT - 1), dex(PROTOS + 4, TYPE_COUNT)),
    ("DEX-INDEX", dex(METHODS + 2, PROTO_COUNT - 1, layout="<H"),
     dex(METHODS + 2, PROTO_COUNT, layout="<H")),
    ("DEX-INDEX", listing(OWN_METHOD), listing(METHOD_COUNT)),
    ("DEX-STRING", dex(NAME_OF_METHOD, END, b"\1a\0"), dex(NAME_OF_METHOD, END, b"\1a")),
    ("DEX-STRING", DEX, dex(NAME_OF_METHOD, END + 1)),
    ("DEX-PARAMETERS", dex(PROTOS + 8, END, b"\1\0\0\0\0\0"), dex(PROTOS + 8, END, b"\1\0\0\0\0")),
    ("DEX-CLASS-DATA", dex(CLASS_DATA, END, bytes(4)), dex(CLASS_DATA, END, bytes(3))),
    ("DEX-CLASS-DATA", dex(CLASS_DATA, END, b"\x80" * 4 + bytes(4)),
     dex(CLASS_DATA, END, b"\x80" * 5 + bytes(4))),
    ("DEX-OWNER", listing(OWN_METHOD), listing(OWN_METHOD - 1)),
    ("CLASS-VERSION", java(version=45), java(version=44)),
    ("CLASS-TAG", java(*ALL_KINDS, version=99), java(b"\x15\0\0")),
    ("CLASS-TAG", java(b"\3" + bytes(4)), java(b"\2" + bytes(4))),
    ("CLASS-INDEX", java(), java(this=1)),
    ("CLASS-INDEX", java(methods=[1]), java(methods=[3])),
    ("CLASS-INDEX", java(LONG, utf8("m"), methods=[5]), java(LONG, utf8("m"), methods=[4])),
    ("CLASS-END", class_file("Shop"), class_file("Shop")[:-1]),
    ("CLASS-END", java(), java() + b"\0"),
    ("CLASS-END", java(), java()[:7]),
]

# ---- Mappings ----

ID = re.findall(r"pg_map_id: (\w+)", MAPPING.read_text(encoding="utf-8"))[0]
SIGNED = 'a -> b:\n  void m() -> n\n  # {"id":"com.android.tools.r8.residualsignature"%s}\n'
MAPPING_CASES = [
    ("MAPPING-EMPTY", b"#", b" \r\n"),
    ("MAPPING-LINE", b"a->b:", b"a b:"),
    ("MAPPING-LINE", b"a -> b:\n  int f -> g", b"a -> b:\n  int f -> "),
    ("MAPPING-LINE", b"a -> b:", "a -> b:".encode("utf-16")),
    ("MAPPING-CLASS-FIRST", b"a -> b:\n  int f -> g", b"# a -> b:\n  int f -> g"),
    ("MAPPING-MEMBER", b"a -> b:\nc -> d:", b"a -> b:\nc -> d"),
    ("MAPPING-MEMBER", b"a -> b:\n  void m():1:2 -> n", b"a -> b:\n  void m():1:x -> n"),
    ("MAPPING-MEMBER", b"a -> b:\n  1:2:void m() -> n", b"a -> b:\n  1:2:m() -> n"),
    ("MAPPING-MEMBER", b"a -> b:\n  void m(int) -> n", b"a -> b:\n  void m(int -> n"),
    ("MAPPING-SIGNATURE", (SIGNED % ',"signature":"()V"').encode(), (SIGNED % "").encode()),
    ("MAPPING-SIGNATURE", (SIGNED % ', "signature": "(I)V"').encode(),
     (SIGNED % ',"signature":"I"').encode()),
    ("MAPPING-ID", f"# pg_map_id: {ID}\n# pg_map_id: 1".encode(), f"# pg_map_id: {ID}0".encode()),
]


@functools.cache
def require_accepted(good: bytes, *options: object) -> None:
    """Runs once for a file that many cases share."""
    pgoref("match", write("a.txt", "[I\n"), *options, write("good", good))


def require_boundary(rule: str, good: bytes, bad: bytes, *options: object) -> None:
    """The last option takes the file."""
    require_accepted(good, *options)
    result = pgoref("match", write("a.txt", "[I\n"), *options, write("bad", bad), code=1)
    assert re.fullmatch(rf"bad:.* \[{rule}\]\n", result.err) and result.out == ""


@pytest.mark.parametrize("rule, good, bad", CODE_CASES, ids=[case[0] for case in CODE_CASES])
def test_a_rule_of_code(rule: str, good: bytes, bad: bytes) -> None:
    require_boundary(rule, good, bad, "--program")


@pytest.mark.parametrize("rule, good, bad", MAPPING_CASES, ids=[case[0] for case in MAPPING_CASES])
def test_a_rule_of_mappings(rule: str, good: bytes, bad: bytes) -> None:
    require_boundary(rule, good, bad, "--program", R8, "--mapping")


def test_each_rule_of_a_file_has_a_case() -> None:
    names = ("android", "dex", "class", "mapping")
    pages = [(ROOT / "spec" / f"{name}.md").read_text() for name in names]
    tables = "".join(page.split("| Rule | Requirement |")[1].split("\n\n")[0] for page in pages)
    rules = set(re.findall(r"^\| `(\S+)`", tables, re.MULTILINE))
    assert rules == {case[0] for case in CODE_CASES + MAPPING_CASES}


def test_an_error_has_its_place_and_what_was_found_and_expected() -> None:
    profile = write("a.txt", "La;\n")
    error = pgoref("match", profile, "--program", write("a.dex", dex(METHODS + 4, 999)), code=1).err
    assert error == (f"a.dex: offset {METHODS + 4:#x}: an index into string_ids is 999, "
                     f"must be below {STRING_COUNT} [DEX-INDEX]\n")
    mapping = write("m.txt", "a -> b:\r\n  m( -> c\r\n")
    error = pgoref("match", profile, "--program", R8, "--mapping", mapping, code=1).err
    assert error.startswith('m.txt:2:3: found "m(", expected a field or a method')


# ---- What a mapping means ----


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text.replace("\n", " \t\r\n\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("    ", "\t").replace(" -> ", "->").rstrip(),
    ],
    ids=["windows", "cr", "tight"],
)
def test_the_layout_of_a_mapping_does_not_matter(change: Callable[[str], str]) -> None:
    mapping = write("m.txt", change(MAPPING.read_text(encoding="utf-8")))
    rules = ["HLshop/Cart;->total(ILjava/lang/String;)I", "HLshop/Cart;->twice(I)I", "Lshop/Café;"]
    found = misfits(rules, "--program", R8, "--mapping", mapping)
    assert found == {"Lshop/Cart;->twice(I)I": "ANDROID-INLINED"}


SYNTHESIZED = '# {"id":"com.android.tools.r8.synthesized"}'
TAKES_INT = '# {"id":"com.android.tools.r8.residualsignature","signature":"(I)V"}'
TAKES_SHAPE = TAKES_INT.replace("(I)", "(Lshop/Shape;[[J)")


@pytest.mark.parametrize(
    "lines, fitting, stale",
    [
        # ProGuard's overloads on one line of source
        (["5:5:void a(int) -> add", "5:5:void b(S,long[][]) -> add"],
         ["LC;->a(I)V", "LC;->b(LS;[[J)V"], ["LC;->add(I)V"]),
        (["5:5:void a(int):1 -> add", "5:5:void b(int):2 -> add"], ["LC;->b(I)V"], ["LC;->a(I)V"]),
        # The later ranges of a changed method are not another overload
        (["1:1:void a(int) -> add", TAKES_SHAPE, "2:2:void a(int) -> add"],
         ["LC;->a(I)V", "LC;->add(I)V"], ["LC;->add(LS;[[J)V"]),
        (["void x.D.a(int) -> add"], ["Lx/D;->a(I)V"], ["LC;->a(I)V", "LC;->add(I)V", "Lx/D;"]),
        (["void C$$InternalSyntheticLambda$0.a(int) -> add"], ["LC;->a(I)V"], ["LC;->add(I)V"]),
        (["1:1:void A.m(long):1 -> add", "1:1:void m():0 -> add", SYNTHESIZED, TAKES_INT,
          "2:2:void B.m(long):1 -> add", "2:2:void m():0 -> add",
          "3:3:void B.n(long):1 -> add", "3:3:void m():0 -> add"],
         ["LA;->m(J)V", "LB;->m(J)V"], ["LB;->n(J)V"]),
        (["void a name(int) -> add", "void b(char) -> add"], ["LC;->a name(I)V"], ["LC;->b(C)V"]),
    ],
    ids=["overloads", "inlined", "ranges", "moved", "internal", "wrapped", "absent"],
)
def test_the_original_names(lines: list[str], fitting: list[str], stale: list[str]) -> None:
    mapping = write("m.txt", "\n".join(["S -> shop.Shape:", "C -> shop.Cart:", *lines]))
    rules = [f"H{name}" if "->" in name else name for name in fitting + stale]
    assert set(misfits(rules, "--program", JAR, "--mapping", mapping)) == set(stale)
