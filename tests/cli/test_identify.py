"""Empty files, and files of other kinds that people give by mistake."""

import gzip
import struct
from pathlib import Path

import pytest
from common import DIALECTS, RECORDED, pgoref

JS_PROFILE = b"PANDA\0\0\0" + bytes([0, 0, 0, 13]) + struct.pack("<II", 0x12345678, 64) + bytes(44)
FOREIGN = [
    (JS_PROFILE, "the JS runtime's .ap", "profdump"),
    ((RECORDED / "abc/shapes.abc").read_bytes(), "is bytecode (.abc)", ".ap file"),
    (b"pro\x00010\x00\x01" + bytes(20), "binary ART profile", "profgen dumpProfile"),
    (b"prm\x00002\x00\x01" + bytes(20), ".profm", "baseline-prof.txt"),
    (b"---\nheader:\n  profile-version: 1\n  binary-name: a\n", "BOLT's YAML", "perf2bolt"),
    (b"B 4005f0 400600 1 0\nF 400600 400610 1\n", "pre-aggregated", "perf2bolt --pa"),
    (b"E cycles\nS X:7f36d18d60c0 2\n", "pre-aggregated", "perf2bolt --pa"),
    (gzip.compress(b"no_lbr\n1 f 0 1\n", compresslevel=0), "with gzip", "gzip -dc"),
    (gzip.compress(b"HSPLa/B;->m()V\n" * 99, compresslevel=0), "with gzip", "gzip -dc"),
]


@pytest.mark.parametrize("content, cause, way_out", FOREIGN, ids=range(len(FOREIGN)))
def test_a_foreign_file_is_named_with_the_way_out(content: bytes, cause: str, way_out: str) -> None:
    for command in ["check", "show", "merge -o out", *(f"check --format {f}" for f in DIALECTS)]:
        said = pgoref(*command.split(), "-", stdin=content, code=1).err
        assert said.count(cause) == 1 and way_out in said, command


@pytest.mark.parametrize("content", [b"", b"\n", b"\r\n  \n"])
def test_an_empty_art_profile_is_valid(content: bytes) -> None:
    empty = Path("baseline-prof.txt")
    empty.write_bytes(content)
    Path("rules").write_text("La/B;\n")
    assert pgoref("check", empty).out == "baseline-prof.txt: valid art (union)\n"
    assert pgoref("decode", empty).json()["lines"] == []
    assert pgoref("show", "--json", empty).json()["class_rules"] == 0
    assert pgoref("diff", "--json", empty, "rules", code=1).json()["functions_added"] == 1
    assert pgoref("merge", empty, "-o", "-").raw == b""
    assert pgoref("merge", empty, "rules", "-o", "-").out == "La/B;\n"


@pytest.mark.parametrize(
    "name, expected",
    [
        ("a.ap", "AP-TRUNCATED"),
        ("a.fdata", "FDATA-EMPTY"),
        ("a.log", "NO-TABLE"),
        ("a", "--format"),
    ],
)
def test_any_other_empty_file_is_refused(name: str, expected: str) -> None:
    Path(name).touch()
    assert expected in pgoref("check", name, code=1).err


def test_an_empty_file_does_not_choose_the_format_of_a_merge() -> None:
    Path("notes.txt").touch()
    profile = b"no_lbr\n1 f 0 1\n"
    assert pgoref("merge", "notes.txt", "-", "-o", "-", stdin=profile).raw == profile
