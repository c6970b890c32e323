"""`shrink` for writers and mergers, against commands that each have one planted bug."""

import json
from pathlib import Path

import pytest
from common import RELEASE, encode, pgoref


def writer(bug: str) -> list[object]:
    """pgoref's writer, after a sed script has changed the document."""
    return ["--", "sh", "-c", 'sed "$2" "$1" | "$0" encode - -o -', RELEASE, "{}", bug]


def big_document(context: str) -> str:
    pgoref("gen", "--size", "5K", "-o", "a.ap")
    document = pgoref("decode", "a.ap").json() | {"context": "CONTEXT"}
    return json.dumps(document, indent=1).replace("CONTEXT", context)


@pytest.mark.parametrize("start", ["", "\ufeff\r\n"])
def test_a_writers_input_keeps_its_spelling(start: str) -> None:
    Path("a.json").write_text(start + big_document(r"é[\"},\u0041\ud83d\ude00\n:tail"))
    pgoref("shrink", "--encoder", "a.json", "-o", "small", *writer(r"s/\\ud83d\\ude00/?/"))
    assert Path("small").read_text() == r'{"context":"\ud83d\ude00"}'


@pytest.mark.parametrize(
    "context, bug, rule, smallest",
    [
        (r"a\u0000b", r"s/\\u0000//", "AP-STRING-NUL", r'{"context":"\u0000"}'),
        ('a", "colour": "red', 's/"colour"/"context"/', "JSON-KEY-UNKNOWN", None),
    ],
)
def test_a_refused_document_keeps_its_rule(
    context: str, bug: str, rule: str, smallest: str | None
) -> None:
    Path("a.json").write_text(big_document(context))
    assert rule in pgoref("shrink", "--encoder", "a.json", "-o", "small", *writer(bug)).err
    assert rule in pgoref("encode", "small", "-o", "-", code=1).err
    assert len(Path("small").read_text()) <= 30 and smallest in (None, Path("small").read_text())


def test_a_profile_stands_for_its_content_and_keeps_its_format() -> None:
    pgoref("gen", "--format", "fdata", "-o", "a")
    pgoref("shrink", "--encoder", "a", "-o", "small", "--", "false", "{}")
    assert json.loads(Path("small").read_text())["format"] == "fdata"
    assert pgoref("encode", "small", "-o", "-").out.count("\n") == 1  # it needs one record


def test_a_right_writer_or_a_broken_profile_gives_nothing() -> None:
    pgoref("gen", "-o", "a.ap")
    pgoref("gen", "--break", "AP-CHECKSUM", "-o", "bad.ap")
    assert "rightly" in pgoref("shrink", "--encoder", "a.ap", "-o", "s", *writer(""), code=1).err
    for mode in ("--encoder", "--merge"):
        assert (
            "AP-CHECKSUM" in pgoref("shrink", mode, "bad.ap", "-o", "s", "--", "false", code=1).err
        )
    assert not Path("s").exists()


def branches(*counts: tuple[str, int]) -> object:
    records = [{"from": {"name": name}, "to": {"name": "g"}, "count": n} for name, n in counts]
    return {"format": "fdata", "branches": records}


def test_a_merge_loses_inputs_and_records() -> None:
    for i in range(6):
        extra = [("f", 3 + i // 4)] if i in (1, 4) else []
        encode(branches((f"a{i}", 1), *extra, (f"b{i}", 1)), f"in{i}")
    script = '"$0" merge --format fdata "$@" -o - | sed "s/ 7$/ 4/"'  # only a sum gives 7
    inputs = [f"in{i}" for i in range(6)]
    said = pgoref("shrink", "--merge", *inputs, "-o", "s", "--", "sh", "-c", script, RELEASE, "{}")
    assert "from 6 to 2 inputs" in said.err
    left = [pgoref("decode", path).json()["branches"] for path in sorted(Path("s").iterdir())]
    assert [[record["count"] for record in records] for records in left] == [[3], [4]]


@pytest.mark.parametrize("out", ["-", "a.ap", "."])
def test_a_merge_needs_a_folder_of_its_own(out: str) -> None:
    pgoref("gen", "-o", "a.ap")
    said = pgoref("shrink", "--merge", "a.ap", "-o", out, "--", "false", code=2).err
    assert "new or empty folder" in said
    assert "only --merge" in pgoref("shrink", "a.ap", "a.ap", "-o", "s", "--", "false", code=2).err
