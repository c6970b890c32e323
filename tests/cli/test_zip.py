"""Programs in ZIP archives, which Python's zipfile writes."""

import io
import struct
import zipfile
from pathlib import Path

import pytest

from ap_files import ABC, LOOPS
from common import pgoref

CODE = (ABC / "loops.abc").read_bytes()


def zipped(entries: dict[str, bytes], method: int = zipfile.ZIP_DEFLATED) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return data.getvalue()


def errors(archive: bytes, code: int = 1) -> str:
    Path("app.hap").write_bytes(archive)
    return pgoref("match", LOOPS, "--program", "app.hap", code=code).err


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_only_code_is_unpacked(method: int) -> None:
    entries = {"module.json": b"{}", "ets/modules_static.abc": CODE, "resources/a.zip": b"damaged"}
    assert errors(zipped(entries, method), code=0) == ""
    assert pgoref("check", LOOPS, "--abc", ".").err == ""


def test_an_archive_from_a_pipe_with_zip64() -> None:
    class Pipe(io.BytesIO):
        def seek(self, *_: int) -> int:
            raise OSError

    with zipfile.ZipFile(data := Pipe(), "w", zipfile.ZIP_DEFLATED) as archive:
        with archive.open("a.abc", "w", force_zip64=True) as entry:
            entry.write(CODE)
    pgoref("match", LOOPS, "--program", "-", stdin=data.getvalue())


@pytest.mark.parametrize("others", [65534, 65535])
def test_many_entries(others: int) -> None:
    entries = dict.fromkeys(map(str, range(others)), b"") | {"a.abc": CODE}
    assert errors(zipped(entries, zipfile.ZIP_STORED), code=0) == ""


def test_an_archive_without_code() -> None:
    for entries in ({}, {"a.txt": b""}):
        assert "app.hap: holds no code" in errors(zipped(entries), code=2)


def test_the_dynamic_bytecode_beside_the_static_is_left_out() -> None:
    entries = {"ets/modules.abc": b"PANDA\0\0\0sum \x0d\0\1\0", "ets/modules_static.abc": CODE}
    assert errors(zipped(entries), code=0) == ""


def test_an_error_names_the_entry() -> None:
    assert errors(zipped({"a.hsp": zipped({"b.abc": b""})})).startswith("app.hap!/a.hsp!/b.abc: ")


def test_depth() -> None:
    two = zipped({"b.hap": zipped({"a.abc": CODE})})
    assert errors(two, code=0) == ""
    assert "[ZIP-DEPTH]" in errors(zipped({"c.zip": two}))


def test_every_truncation_is_refused() -> None:
    whole = zipped({"a.abc": CODE})
    for size in (4, 40, len(whole) - 30, len(whole) - 3):
        assert "[ZIP-DIRECTORY]" in errors(whole[:size])


# Each field's offset in the local header, or None, and in the directory.
FIELDS = {"flags": (6, 8), "method": (8, 10), "crc": (14, 16), "packed": (18, 20)}
FIELDS |= {"size": (22, 24), "start": (None, 42), "mark": (None, 0), "other crc": (None, 16)}


@pytest.mark.parametrize(
    "field, value, rule",
    [
        ("mark", 0, "DIRECTORY"),
        ("flags", 1, "METHOD"),
        ("method", 12, "METHOD"),
        ("start", 1, "ENTRY"),
        ("packed", 5000, "ENTRY"),
        ("other crc", 1, "ENTRY"),
        ("crc", 1, "CONTENT"),
        ("packed", 9, "CONTENT"),
        ("size", len(CODE) - 1, "CONTENT"),
        ("size", len(CODE) + 1, "CONTENT"),
    ],
)
@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_a_damaged_archive(field: str, value: int, rule: str, method: int) -> None:
    data = bytearray(zipped({"a.abc": CODE}, method))
    for base, offset in zip((0, data.rindex(b"PK\1\2")), FIELDS[field]):
        if offset is not None:
            struct.pack_into("<H", data, base + offset, value)
    assert f"[ZIP-{rule}]" in errors(bytes(data))


@pytest.mark.parametrize("excess, rule", [(0, "CONTENT"), (1, "SIZE")])
def test_the_limit_applies_before_unpacking(excess: int, rule: str) -> None:
    data = bytearray(zipped({"a.abc": CODE}))
    for offset in (22, data.rindex(b"PK\1\2") + 24):
        struct.pack_into("<I", data, offset, 2**20 + 100 * len(data) + excess)
    assert f"[ZIP-{rule}]" in errors(bytes(data))


def test_inner_archives_share_the_limit() -> None:
    inner = zipped({"a.abc": CODE, "padding": bytes(700_000)}, zipfile.ZIP_STORED)
    assert errors(zipped({"1.hap": inner}), code=0) == ""
    assert "[ZIP-SIZE]" in errors(zipped({"1.hap": inner, "2.hap": inner}))
