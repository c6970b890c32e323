""".fdata through the command: real profiles, and BOLT's recorded behaviour."""

import ast
import csv
from pathlib import Path

import pytest

from common import RECORDED, RELEASE, SAMPLES, THIRD_PARTY, needs_third_party, pgoref

REAL = SAMPLES / "fdata"
LLVM = THIRD_PARTY / "fdata"


def table(name: str) -> list[list[str]]:
    with open(REAL / name, newline="") as file:
        return list(csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE))[1:]


def test_fdata_show_ranks_functions_and_calls() -> None:
    summary = pgoref("show", "--json", "--top", 2, RECORDED / "fdata/escaped-names.fdata").json()
    assert (summary["branches"], summary["functions"], summary["total_count"]) == (29, 13, 7015)
    assert summary["hottest_functions"][0] == {
        "function": "net/http.größe",
        "count": 2600,
        "share": 2600 / 7015,
        "entries": 1000,
        "records": 4,
    }
    assert summary["hottest_calls"] == [
        {"caller": "main", "callee": "net/http.größe", "count": 1000},
        {"caller": "net/http.größe", "callee": "local name\\/1", "count": 800},
    ]


def test_fdata_show_counts_what_bolt_drops() -> None:
    text = b"1 f 0 1 g 4 2 5\n0 a 0 0 b 0 0 7\n4 f 0 4 table 0 1\n"
    summary = pgoref("show", "--json", "-", stdin=text).json()
    assert (summary["records_in_no_function"], summary["memory_records"]) == (1, 1)
    assert (summary["functions"], summary["total_count"], summary["mispredicts"]) == (2, 13, 2)
    assert summary["hottest_calls"] == []


def test_fdata_merge_mends_what_perf2bolt_wrote() -> None:
    original = (RECORDED / "fdata/lua-bat-nolbr.fdata").read_bytes()
    path = Path("run.fdata")
    path.write_bytes(original)
    assert "run.fdata:2:1: no_lbr follows boltedcollection" in pgoref("check", path, code=1).err
    pgoref("merge", path, "-o", path)
    pgoref("check", path)
    bolted, no_lbr, *records = original.splitlines()
    assert path.read_bytes().splitlines() == [no_lbr, bolted, *sorted(records)]


def test_fdata_cut_file_is_refused_or_salvaged() -> None:
    Path("cut.fdata").write_bytes(b"1 f 0 1 g 0 0 5\n1 f 4 1 g 0 0 12")
    assert "FDATA-TRUNCATED" in pgoref("merge", "cut.fdata", "-o", "out", code=1).err
    assert not Path("out").exists()
    assert "cut.fdata:2:17: note:" in pgoref("merge", "--salvage", "cut.fdata", "-o", "out").err
    assert Path("out").read_bytes() == b"1 f 0 1 g 0 0 5\n"


@pytest.mark.parametrize("folder", [REAL, pytest.param(LLVM, marks=needs_third_party)])
def test_fdata_samples_have_their_listed_values(folder: Path) -> None:
    rows = [row for row in table("SOURCES.tsv") if ("llvm-" in row[0]) == (folder == LLVM)]
    assert len(rows) >= 6
    for name, _, _, *values in rows:
        summary = pgoref("show", "--json", folder / name, program=RELEASE).json()
        records = summary["branches"] + summary["samples"] + summary["memory_records"]
        assert [records, summary["functions"], summary["total_count"]] == [*map(int, values)], name


@pytest.mark.parametrize(
    "result, inputs",
    [
        pytest.param("llvm-bat", "llvm-bat_profile_?", marks=needs_third_party),
        ("lua-gcclto", "lua-gcclto-*"),
        ("lua-nolbr", "lua-nolbr-*"),
        ("zstd-v1", "zstd-v1-*"),
        ("zstd-v1v2-level3", "zstd-v?-level3"),
    ],
)
def test_fdata_merge_has_the_records_of_merge_fdata(result: str, inputs: str) -> None:
    folder = LLVM if result.startswith("llvm-") else REAL
    ours = pgoref("merge", *folder.glob(f"{inputs}.fdata"), "-o", "-").raw
    theirs = (folder / "merged" / f"{result}.m22.fdata").read_bytes()
    theirs = theirs.replace(b"no_lbr\n", b"no_lbr cpu-clock:u:\n")  # it drops the event
    assert sorted(ours.splitlines()) == sorted(theirs.splitlines())


def test_fdata_check_agrees_with_llvm_bolt() -> None:
    for _, inputs, verdict, *_ in table("observed-cases.tsv"):
        pgoref(
            "check",
            "--format",
            "fdata",
            "-",
            stdin=ast.literal_eval(inputs)[0].encode(),
            code=0 if verdict == "rc=0 ok" else 1,
            program=RELEASE,
        )


def test_fdata_diff_tells_clones_of_one_shape_apart_by_their_callers() -> None:
    for path, first in (("old", 0), ("new", 1)):
        one, two = f"f.constprop.{first}/1", f"f.constprop.{first + 1}/1"
        Path(path).write_text(
            f"1 a 4 1 {one} 0 0 3\n1 {one} 2 1 {one} 8 0 3\n"
            f"1 b 4 1 {two} 0 0 9\n1 {two} 2 1 {two} 8 0 9\n"
        )
    report = pgoref("diff", "--json", "old", "new", code=1).json()
    assert (report["overlap"], report["changed"]) == (1, [])
    assert report["renumbered"] == [
        {"old_name": "f.constprop.0/1", "function": "f.constprop.1/1"},
        {"old_name": "f.constprop.1/1", "function": "f.constprop.2/1"},
    ]


def test_fdata_diff_sees_meaning_and_not_spelling() -> None:
    Path("a").write_bytes(b"1 f a 1 g 0 1 5\n1 f 0A 2 g 0 1 2\r\n")
    Path("b").write_bytes(b"1 f a 1 g 0 2 7\n")
    pgoref("diff", "a", "b")
    for other in (
        b"1 f a 1 g 0 3 7\n",
        b"boltedcollection\n1 f a 1 g 0 2 7\n",
        b"1 f a 1 g 0 2 7\n0 x 0 0 y 0 0 1\n",
        b"1 f a 1 g 0 2 7\n1 f a 1 g 0 0 -1\n",
    ):
        report = pgoref("diff", "--json", "a", "-", stdin=other, code=1).json()
        assert report["records_changed"] == 1, other


def test_fdata_match_takes_what_nm_prints() -> None:
    symbols = (
        "0000000000001139 t local name\\\n0000000000001160 T net/http.größe\n"
        "0000000000001190 T cold\n                 U printf@GLIBC_2.2.5\n"
    )
    report = pgoref(
        "match", "--json", RECORDED / "fdata/escaped-names.fdata", stdin=symbols.encode()
    ).json()
    assert [(row["match"], row["weight"]) for row in report["names"]] == [
        ("exact", 1866),
        ("exact", 2600),
        ("none", 0),
    ]


def test_fdata_rebuilt_zstd_is_paired_by_family() -> None:
    old, new = REAL / "zstd-v1-level3.fdata", REAL / "zstd-v2-level3.fdata"
    stem = "ZSTD_safecopyLiterals.lto_priv."
    report = pgoref("diff", "--json", old, new, code=1).json()
    assert report["renumbered"] == [{"old_name": f"{stem}0.lto_priv.0/1", "function": f"{stem}1/1"}]
    assert report["added"] == report["removed"] == report["changed"] == []
    (row,) = pgoref("match", "--json", old, f"{stem}1").json()["names"]
    assert (row["match"], row["function"]) == ("family", f"{stem}0.lto_priv.0/1")


def test_a_profile_overlaps_itself_although_its_repeated_records_saturate() -> None:
    Path("a.fdata").write_text(f"1 f 0 1 g 0 0 {2**63 - 1}\n" * 3)
    assert pgoref("diff", "--json", "a.fdata", "a.fdata").json()["overlap"] == 1
