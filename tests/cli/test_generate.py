"""What `gen` reaches over many seeds, its manifests, and the verdict that `patch` notes."""

import hashlib
import json
import re
import tempfile
import unicodedata
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import Any

import pytest
from common import DIALECTS, RECORDED, RELEASE, ROOT, pgoref

EVERYWHERE = {"first", "middle", "last"}
RELEASED = {
    "ap": "9468f5fa4bfff80b",
    "fdata": "a9fa509194fdb1c6",
    "art": "a0f4926baea17dac",
    "trace": "9b591f1c65b56d60",
}  # the start of SHA-256, from that release


def generated(*options: object) -> list[Any]:
    """The manifest's entries, with whole paths."""
    folder = tempfile.mkdtemp(dir=".")
    pgoref("gen", *options, "-o", folder, program=RELEASE)
    cases: list[Any] = json.loads(Path(folder, "manifest.json").read_bytes())
    for case in cases:
        case.update({key: Path(folder, case[key]) for key in ("file", "json") if key in case})
    return cases


def contents(*options: object) -> list[Any]:
    return [json.loads(case["json"].read_bytes()) for case in generated(*options)]


def values(tree: Any, key: str) -> Iterator[Any]:
    if isinstance(tree, dict):
        if key in tree:
            yield tree[key]
        tree = list(tree.values())
    if isinstance(tree, list):
        for item in tree:
            yield from values(item, key)


def numbers(tree: Any, key: str) -> set[int]:
    return set(map(int, values(tree, key)))


def around(*powers: int) -> set[int]:
    return {2**power + step for power in powers for step in (-1, 0, 1)}


def as_text(name: Any) -> str:
    if isinstance(name, dict):
        return bytes.fromhex(name["hex"]).decode(errors="surrogateescape")
    return str(name)


def position(index: int, count: int) -> str:
    if count < 3:
        return "among few"
    return {0: "first", count - 1: "last"}.get(index, "middle")


def test_ap_reaches_each_edge_value_and_shape() -> None:
    profiles = contents("--count", 300, "--shape", "edges=15")
    for key in ("taken", "not_taken"):
        assert numbers(profiles, key) >= around(8, 16, 31, 32, 53, 63) | {0, 2**64 - 1}
    for key in ("pc", "method_idx", "class_idx"):
        assert numbers(profiles, key) >= around(16, 31) | {0, 2**32 - 1}
    for lists, key in (("methods", "method_idx"), ("caches", "pc"), ("throws", "pc")):
        keys = [[item[key] for item in items] for items in values(profiles, lists)]
        assert any((2**31 - 1, 2**31) in zip(row, row[1:]) for row in keys)
    assert numbers(profiles, "version_types") == set(range(8))
    assert set(values(profiles, "type")) == {"pfile", "boot", "app"}
    for index in range(4):
        slots = [row[index] for row in values(profiles, "slots") if index < len(row)]
        pairs = {(s["class_idx"], s["file"]) for s in slots if isinstance(s, dict)}
        assert "megamorphic" in slots and pairs >= {(0, 0), (2**32 - 1, 2), (2**31, -1)}
    bare = {i for p in profiles for i in {0, 1, 2} - {s["file"] for s in p["sections"]}}
    assert bare == {0, 1, 2} and "" in values(profiles, "name")


def test_the_usual_shape_is_mostly_realistic() -> None:
    counters = [int(n) for n in values(contents("--count", 30), "not_taken")]
    edges = [n for n in counters if n in around(31, 32, 53, 63) | {2**64 - 1}]
    assert 0 < len(edges) < len(counters) / 20


def test_the_text_formats_reach_their_edge_values() -> None:
    options = ("--count", 100, "--size", "16K", "--shape", "edges=25")
    fdata = contents("--format", "fdata", *options)
    for key in ("count", "mispredicts"):
        assert numbers(fdata, key) >= around(31, 32, 53) | {0, -1, 2**63 - 1, -(2**63)}
    assert numbers(fdata, "offset") >= around(32, 53, 63) | {2**64 - 1}
    assert "local" in values(fdata, "kind")
    trace = contents("--format", "trace", *options, "--shape=saves=1", "--shape=device=0")
    for key in ("id", "code_size"):
        assert numbers(trace, key) >= around(16, 31) | {0, 2**32 - 1}
    assert numbers(trace, "count") >= {1, 999_999, 1_000_000, 1_000_001, 2**32, 10**15}
    assert numbers(trace, "total_us") >= {0, 2**32, 10**15}
    assert any("[" * 255 in m for m in values(contents("--format", "art", *options), "method"))


@pytest.mark.parametrize("name", ["ap", "fdata", "art", "trace"])
def test_names_are_long_odd_and_nearly_equal(name: str) -> None:
    seen = set()
    count, size = (40, "24K") if name == "trace" else (200, "4K")  # its fixed lines are long
    for profile in contents("--format", name, "--count", count, "--size", size, "--shape=edges=25"):
        key = "class" if name == "art" else "name"
        names = {as_text(text).removesuffix(";") for text in values(profile, key)}
        for text in names:
            if len(text) > 255 and "nnn" in text:
                seen.add("long")
            if "\U0010ffff" in text or "\udcff" in text:
                seen.add("odd")
        for a, b in combinations(sorted(names), 2):
            if a.lower() == b.lower():
                seen.add("case")
            if unicodedata.normalize("NFC", a) == unicodedata.normalize("NFC", b):
                seen.add("normal form")
            if b == a + " ":
                seen.add("space")
    assert seen == {"long", "odd", "case", "normal form", "space"}


def test_ap_profiles_of_any_seed_and_share_of_edges_merge() -> None:
    cases = [c for n in (0, 5, 100) for c in generated("--count", 60, "--shape", f"edges={n}")]
    pgoref("merge", *(case["file"] for case in cases), "-o", "all.ap")


@pytest.mark.parametrize("name, digest", RELEASED.items())
def test_without_edges_a_seed_gives_the_bytes_of_release_0_1_0(name: str, digest: str) -> None:
    file = pgoref("gen", "--format", name, "--seed", 1, "--size=50K", "--shape=edges=0", "-o", "-")
    assert hashlib.sha256(file.raw).hexdigest()[:16] == digest


def fault_positions(case: Any) -> Iterator[tuple[str, str]]:
    """Each list on the path to the fault, with the position in it."""
    found = pgoref("explain", "--json", case["file"], code=1, program=RELEASE).json()
    fields = {field["path"]: field for field in found["fields"]}
    (path,) = (path for path, field in fields.items() if field["offset"] == case["offset"])
    for step in re.finditer(r"(\w+)\[(\d+)\]", path):
        before, name = path[: step.start()], step[1]
        counter = {"sections": "table.count", "methods": f"{before}method_count"}
        if name == "slots":
            yield name, step[2]
        else:
            count = fields[counter.get(name, f"{before}{name}.count")]["value"]
            yield name, position(int(step[2]), int(count))


@pytest.mark.parametrize(
    "rule, lists",
    [
        ("AP-FILE-TYPE", "files"),
        ("AP-SECTION-TYPE", "table"),
        ("AP-CHECKSUM", "table"),
        ("AP-SECTION-EMPTY", "sections"),
        ("AP-METHOD-TYPES", "sections methods"),
        ("AP-SLOT-FILE", "sections methods caches"),
        ("AP-PC-ORDER", "sections methods caches branches throws"),
    ],
)
def test_an_ap_rule_is_broken_in_every_position(rule: str, lists: str) -> None:
    cases = generated("--break", rule, "--count", 150, "--shape", "throws=4")
    seen = {pair for case in cases for pair in fault_positions(case)}
    for name in lists.split():
        is_key = rule == "AP-PC-ORDER" and name not in ("sections", "methods")
        assert seen >= {(name, where) for where in EVERYWHERE - ({"first"} if is_key else set())}
    if rule == "AP-SLOT-FILE":
        assert seen >= {("slots", slot) for slot in "0123"}


def test_a_file_is_cut_anywhere_unless_its_size_is_given() -> None:
    options = ("--break", "AP-TRUNCATED", "--count", 60)
    assert {case["size"] // 1024 for case in generated(*options)} >= {0, 1, 2, 3}
    assert all(abs(case["size"] - 4000) <= 200 for case in generated(*options, "--size", 4000))


def test_wrong_values_are_nearly_right() -> None:
    cases = generated("--break", "AP-SECTION-TYPE", "--count", 200)
    types = {int.from_bytes(c["file"].read_bytes()[c["offset"] :][:4], "little") for c in cases}
    assert types >= {0, 3, 5, 4 + 2**8, 4 + 2**16, 4 + 2**24, 4 + 2**31}


@pytest.mark.parametrize("rule", ["FDATA-COUNT", "ART-VOID"])
def test_a_text_rule_is_broken_in_any_line(rule: str) -> None:
    cases = generated("--break", rule, "--count", 60)
    seen = {position(c["line"] - 1, c["file"].read_bytes().count(b"\n")) for c in cases}
    assert seen == EVERYWHERE


def test_a_trace_rule_is_broken_in_any_table_and_row() -> None:
    tables, rows = set(), set()
    for case in generated("--break", "TRACE-ID", "--count", 60, "--size", "16K"):
        lines = case["file"].read_bytes().split(b"\n")
        headings = [n for n, line in enumerate(lines, 1) if b"CodeSize" in line]
        before = [n for n in headings if n < case["line"]]
        tables.add(position(len(before) - 1, len(headings)))
        rows.add(case["line"] - before[-1])
    assert tables == EVERYWHERE and rows == {1, 2, 3}


def expect_verdicts_of_check(name: str, cases: list[Any]) -> None:
    for dialect in DIALECTS[name]:
        code = int(any(dialect not in case.get("valid_in", []) for case in cases))
        files = [case["file"] for case in cases]
        options = ["--json", "--dialect", dialect]
        for case, found in zip(cases, pgoref("check", *options, *files, code=code).json()):
            keys = ("valid_in", "invalid_in", "other_fault_in")
            (listed,) = (key for key in keys if dialect in case.get(key, []))
            assert found["valid"] == (listed == "valid_in")
            if not found["valid"]:
                first = next(error for error in found["errors"] if not error.get("is_note"))
                place = ["rule", "offset"] if name == "ap" else ["rule", "line", "column"]
                assert all(first[key] == case[key] for key in place) == (listed == "invalid_in")


@pytest.mark.parametrize("name", ["ap", "fdata", "art", "trace"])
def test_break_all_has_each_rule_with_its_place_and_dialects(name: str) -> None:
    cases = generated("--format", name, "--break", "all")
    spec = (ROOT / "spec" / f"{name}.md").read_text()
    tables = "".join(re.findall(r"^\| Rule \| Requirement.*?\n\n", spec, re.M | re.S))
    assert sorted(c["rule"] for c in cases) == sorted(re.findall(r"^\| `(.*?)`", tables, re.M))
    expect_verdicts_of_check(name, cases)
    by_rule = {c["rule"]: (c.get("valid_in"), c["invalid_in"], c.get("offset")) for c in cases}
    if name == "ap":
        assert by_rule["AP-FILE-CAP"] == (["ohos6"], ["ohos7"], 15_728_640)
        assert by_rule["AP-HEADER-CAP"] == (["ohos7"], ["ohos6"], 16)
        assert by_rule["AP-VERSION"] == (None, ["ohos6", "ohos7"], 4)


def test_break_all_keeps_to_a_given_dialect_and_needs_a_folder() -> None:
    cases = generated("--dialect", "r8", "--break", "all", "--count", 2)
    assert all("r8" in case["invalid_in"] for case in cases)
    rules = [case["rule"] for case in cases]
    assert rules.count("ART-WILDCARD") == 2 and "ART-CACHE-COLD" not in rules
    assert "needs a folder" in pgoref("gen", "--break", "all", "-o", "-", code=2).err


def test_count_lists_every_dialect_of_a_valid_file() -> None:
    expect_verdicts_of_check("art", generated("--format", "art", "--count", 20))
    (case,) = generated("--count", 1)
    assert case["valid_in"] == ["ohos6", "ohos7"] and "rule" not in case


def test_patch_notes_the_verdict_of_its_result() -> None:
    zoo = RECORDED / "ap" / "zoo.ap"
    assert "the result is valid in ohos6" in pgoref("patch", zoo, "-o", "same.ap").err
    said = pgoref("patch", zoo, "--flip", 0, "--dialect", "ohos7", "-o", "bad.ap").err
    assert "invalid in ohos7: bad.ap: offset 0x0" in said and "[AP-MAGIC]" in said
    cached = b"HLa/B;->m()V+La/C;\n"
    for dialect, verdict in (("profman", "is valid in profman"), ("r8", "[ART-CACHE]")):
        result = pgoref("patch", "-", "--dialect", dialect, "-o", "-", stdin=cached)
        assert verdict in result.err and result.raw == cached
    assert "result" not in pgoref("patch", zoo, "-o", "no/folder/out.ap", code=2).err
