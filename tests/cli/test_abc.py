"""--abc: which bytecode is taken, which is refused, and the names that it gives."""

import shutil
import struct
import zlib
from pathlib import Path

import pytest

from ap_files import ABC, LOOPS, RUNS, ZOO, profile, sealed
from common import pgoref


def named(*args: object) -> bool:
    return "method_signature" in pgoref("decode", "--to", "aptool", *args).out


def test_renamed_bytecode_matches() -> None:
    shutil.copy(ABC / "loops.abc", "anything")
    assert pgoref("check", LOOPS, "--abc", "anything").err == ""
    assert named(LOOPS, "--abc", "anything")


def test_a_rebuild_makes_the_profile_stale() -> None:
    shutil.copy(ABC / "loops-v2.abc", "loops.abc")
    [line] = pgoref("check", LOOPS, "--abc", "loops.abc", code=1).err.splitlines()
    assert "is stale" in line and "468525f4" in line and "39d325c2 [ABC-STALE]" in line
    assert not named(LOOPS, "--abc", "loops.abc")
    assert "note: is stale" in pgoref("show", LOOPS, "--abc", "loops.abc").err
    assert pgoref("check", LOOPS, "--abc", "loops.abc", "--abc", ABC).err == ""


def test_no_bytecode_matches() -> None:
    [verdict] = pgoref("check", "--json", LOOPS, "--abc", ABC / "loops-v2.abc", code=1).json()
    assert [error["rule"] for error in verdict["errors"]] == ["ABC-UNMATCHED"]
    assert not named(LOOPS, "--abc", ABC / "loops-v2.abc")
    assert "[ABC-UNMATCHED]" in pgoref("show", LOOPS, "--abc", ABC / "loops-v2.abc").err


def test_bytecode_for_some_files_is_noted() -> None:
    said = pgoref("check", ZOO, "--abc", ABC / "zooapp.abc").err
    assert "note: no given bytecode matches 1 of the 2 files" in said and "zoolib.abc" in said


@pytest.mark.parametrize(
    "context, matches",
    [
        ("a.abc*5A9D3DE1:a.abc*5a9d3de1", True),
        ("b.abc*5a9d3de1", False),
        ("a.abc*15a9d3de1", False),
        ("a.abc*1:a.abc*5a9d3de1", False),
    ],
)
def test_only_the_context_ties_a_file_to_bytecode(context: str, matches: bool) -> None:
    source = profile("in.ap", {"method_idx": 238, "class_idx": 218}, context=context)
    assert named(source, "--abc", ABC) == matches


@pytest.mark.parametrize("method, owner", [(239, 218), (238, 289), (238, 219), (2**32 - 1, 218)])
def test_an_offset_that_is_no_such_method(method: int, owner: int) -> None:
    source = profile("in.ap", {"method_idx": method, "class_idx": owner}, context="a.abc*5a9d3de1")
    assert "[ABC-METHOD]" in pgoref("check", source, "--abc", ABC, code=1).err
    assert not named(source, "--abc", ABC)


def test_explain_gives_names() -> None:
    text = pgoref("explain", ZOO, "--abc", ABC).out
    for meaning in ("method: ask:(Animal)", "its class: LApp;", "receiver's class: LCat;"):
        assert meaning + "\n" in text
    cut = pgoref("explain", "-", "--abc", ABC, stdin=ZOO.read_bytes()[:-1], code=1)
    assert "AP-TRUNCATED" in cut.out


def test_diff_goes_by_meaning_with_names_or_without() -> None:
    pgoref("merge", ZOO, "-o", "reordered.ap")
    for names in ([], ["--abc", ABC]):
        assert pgoref("diff", "--json", ZOO, "reordered.ap", *names).json()["overlap"] == 1
    changed = pgoref("diff", "--json", LOOPS, RUNS / "loops-v2.ap", "--abc", ABC, code=1).json()[
        "changed"
    ]
    assert (changed[0]["was"], changed[0]["now"]) == ("468525f4", "39d325c2")
    assert changed[1]["function"] == "/opt/demo/loops.abc:LDemo;.main:():i32 static"


@pytest.mark.parametrize(
    "offset, word, rule",
    [
        (4, 0, "MAGIC"),
        (16, 477, "SIZE"),
        (36, 68, "HEADER"),
        (64, 10, "REGION"),
        (0x60, 477, "REGION"),
        (0x64, 477, "REGION"),
        (0x68, 2**30, "INDEX"),
        (0x84, 469, "INDEX"),
        (8, 0, "CHECKSUM"),
    ],
)
def test_damaged_bytecode(offset: int, word: int, rule: str) -> None:
    data = bytearray((ABC / "zooapp.abc").read_bytes())
    struct.pack_into("<I", data, offset, word)
    Path("bad.abc").write_bytes(data)
    said = pgoref("show", ZOO, "--abc", "bad.abc", code=1).err
    assert said.startswith("bad.abc: offset") and f"[ABC-{rule}]" in said


def test_two_files_with_one_checksum() -> None:
    data = (ABC / "zooapp.abc").read_bytes()
    Path("twin.abc").write_bytes(data.replace(b"ask", b"bql"))  # which Adler-32 cannot tell
    assert "[ABC-AMBIGUOUS]" in pgoref("check", ZOO, "--abc", ABC, "--abc", "twin.abc", code=1).err
    pgoref("check", ZOO, "--abc", ABC, "--abc", ABC)


def test_a_folder_without_bytecode() -> None:
    assert "holds no .abc" in pgoref("check", ZOO, "--abc", RUNS, code=2).err
    assert "cannot be opened" in pgoref("check", ZOO, "--abc", "absent", code=2).err


def write_program(header_size: int, codes: list[int], types: list[bytes]) -> Path:
    """Writes a.abc, with a class and its method in one region and the prototype in the next,
    and returns a profile of that method."""
    data = bytearray(header_size + 80)

    def add(part: bytes) -> int:
        data.extend(part)
        return len(data) - len(part)

    def add_index(offsets: list[int]) -> tuple[int, int]:
        return len(offsets), add(struct.pack(f"<{len(offsets)}I", *offsets))

    owner, name = add(b"\x09LA;\0"), add(b"\x03f\0")
    method = add(struct.pack("<HHIBB", 0, 0, name, 8, 0))
    shorty = sum(code << 4 * i for i, code in enumerate(codes))
    proto = add(shorty.to_bytes(len(codes) // 4 * 2 + 2, "little"))
    add(struct.pack(f"<{len(types)}H", *range(len(types))))
    first = (owner, proto, *add_index([owner]), *add_index([proto]))
    classes = add_index([add(b"\x01" + text + b"\0") for text in types])
    struct.pack_into("<4I16x2I4I", data, header_size, *first, proto, len(data), *classes)
    struct.pack_into("<8s8xI16xI", data, 0, b"PANDA", len(data), header_size)
    struct.pack_into("<2I", data, header_size - 8, 2, header_size)
    Path("a.abc").write_bytes(sealed(bytes(data)))
    return profile(
        "in.ap",
        {"method_idx": method, "class_idx": owner},
        context=f"a.abc*{zlib.adler32(data[12:]):08x}",
    )


@pytest.mark.parametrize("header_size", [64, 72])
def test_every_kind_of_parameter(header_size: int) -> None:
    source = write_program(
        header_size, [14, *range(2, 15), 14, 14], [b"LResult;", b"[La/B;", b"{ULz;[DLa/B;}", b"Y"]
    )
    assert (
        '"f:(u1,i8,u8,i16,u16,i32,u32,f32,f64,i64,u64,any,a.B[],{Ua.B,f64[],z},Y)"'
        in pgoref("decode", "--to", "aptool", source, "--abc", "a.abc").out
    )


@pytest.mark.parametrize("parameters, is_named", [(4095, True), (4096, False), (20000, False)])
def test_the_longest_signature(parameters: int, is_named: bool) -> None:
    assert named(write_program(72, [1] + [7] * parameters, []), "--abc", "a.abc") == is_named
