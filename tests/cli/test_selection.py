"""Choosing cases, stopping early, and what reports say about the suite and about each failure."""

import json
import xml.etree.ElementTree as xml
from pathlib import Path
from typing import Any

import pytest
from common import RELEASE, pgoref

OWN = ["conform", "--corpus", "."]
DECODE = ["--", RELEASE, "decode", "--format", "ap", "{}"]
CUTS = [f"cut-{size}" for size in range(1, 31)]


def write_corpus(context: str = "abc", **more: Any) -> None:
    base = {"id": "base", "shows": "Valid.", "profile": {"context": context}}
    magic = {"id": "magic", "shows": "", "from": "base", "edits": ["flip 0"], "rule": "AP-MAGIC"}
    cut = {"id": "cut", "shows": "", "from": "base", "edits": ["cut {value}"]}
    cut |= {"values": [name[4:] for name in CUTS], "rule": "AP-TRUNCATED"}
    Path("recipes/ap").mkdir(parents=True, exist_ok=True)
    Path("recipes/ap/r.json").write_text(json.dumps({"cases": [base, magic | more, cut]}))


def ids(report: Any) -> list[str]:
    return [case["id"] for case in report["cases"]]


def test_list_and_skip() -> None:
    write_corpus()
    assert pgoref(*OWN, "--list").out.split() == ["base", "magic", *CUTS]
    assert pgoref(*OWN, "--list", "--skip", "cut-*", "--skip", "base").out == "magic\n"
    listed = pgoref(*OWN, "--list", "--json", "--case", "cut-7", "--", "touch", "ran").json()
    assert listed == [{"id": "cut-7", "rule": "AP-TRUNCATED", "family": "cut", "shows": ""}]
    assert not Path("ran").exists()
    assert "--skip cat-* names no case" in pgoref(*OWN, "--skip", "cat-*", *DECODE, code=2).err
    assert "no case is left" in pgoref(*OWN, "--skip", "*", *DECODE, code=2).err


@pytest.mark.parametrize(
    "glob", ["CUT-7", "c?t-7", "*t-7", "cut-[7]", "[c]ut-7", "cu\\t-7", "c*-*7", "[!x]ut-7"]
)
def test_each_kind_of_glob_finds_its_case(glob: str) -> None:
    write_corpus()
    listed = pgoref(*OWN, "--list", "--case", glob, "--rule", "ap-*", program=RELEASE).out.split()
    assert "cut-7" in listed and all(case.endswith("7") for case in listed)


def test_fail_fast_stops_at_the_first_failure_that_is_not_known() -> None:
    write_corpus()
    Path("known").write_text("magic\n")
    options = ["--fail-fast", "-j1", "--verdict-only", "--known-failures", "known"]
    report = pgoref(*OWN, *options, "--json", "--", "true", code=1).json()
    assert ids(report) == ["base", "magic", "cut-1"] and report["not_run"] == 29
    assert "29 more were not run" in pgoref(*OWN, *options, "--", "true", code=1).out
    pgoref(*OWN, *options, "--write-failures", "known", "--", "true", code=2)


def test_rerun_takes_only_the_failures() -> None:
    write_corpus()
    options = ["--json", "--generated", 1, "--verdict-only"]
    Path("a.json").write_bytes(pgoref(*OWN, *options, "--", "false", code=1).raw)
    again = pgoref(*OWN, *options, "--rerun", "a.json", *DECODE)
    assert ids(again.json()) == ["base", "seed-0"]
    assert "seed-0 failed there" in pgoref(*OWN, "--rerun", "a.json", *DECODE, code=2).err
    for other in ("--encoder", "--dialect=ohos7"):
        assert "same options" in pgoref(*OWN, other, "--rerun", "a.json", *DECODE, code=2).err
    Path("b.json").write_bytes(again.raw)
    assert "has no failure" in pgoref(*OWN, "--rerun", "b.json", *DECODE).err


def test_a_report_of_the_first_release_opens() -> None:
    write_corpus()
    counts = {"cases": 1, "passed": 0, "failed": 1, "known_failures": 0, "unexpected_passes": 0}
    case = {"id": "magic", "rule": "AP-MAGIC", "result": "fail", "failure": "crash", "said": "oh"}
    old = {"name": "old", "format": "ap", "dialect": "ohos6", "level": "strict", "total": counts}
    old |= {"rules": [{"rule": "AP-MAGIC", **counts}], "cases": [case]}
    Path("old.json").write_text(json.dumps(old))
    options = ["--rerun", "old.json", "--beside", "old.json", "--html", "page", "--json"]
    assert ids(pgoref(*OWN, *options, *DECODE).json()) == ["magic"]
    assert "<samp>oh</samp>" in Path("page").read_text()


def test_require_rule_fails_a_crash_that_exits_1() -> None:
    write_corpus()
    crash = ["--case", "magic", "--", "sh", "-c", "echo IndexError >&2; exit 1"]
    pgoref(*OWN, *crash)
    for level in ("strict", "lenient"):
        assert "no-rule" in pgoref(*OWN, "--level", level, "--require-rule", *crash, code=1).out
    pgoref(*OWN, "--require-rule", *DECODE)
    pgoref(*OWN, "--require-rule", "--verdict-only", *DECODE, code=2)


def test_reports_keep_the_start_and_the_end_of_standard_error() -> None:
    write_corpus()
    noisy = ["--case", "base", "--", "sh", "-c", "seq -f line%g 100000 >&2; exit 3"]
    (case,) = pgoref(*OWN, "--json", *noisy, code=1).json()["cases"]
    first, last = ([f"line{n + i}" for i in range(10)] for n in (1, 99991))
    assert case["stderr"] == [*first, "[...]", *last] and case["said"] == "line100000"
    text = pgoref(*OWN, "--junit", "j", "--html", "h", *noisy, code=1).out
    for report in (text, Path("j").read_text(), Path("h").read_text()):
        assert report.count("line2") == report.count("line100000") == 1


def digest(*options: object) -> str:
    return str(
        pgoref(*OWN, "--json", *options, "--", "sh", "-c", "exit 3", code=1).json()["suite_digest"]
    )


def test_the_digest_follows_the_cases_and_nothing_else() -> None:
    write_corpus()
    whole, magic = digest("-j1"), digest("--case", "magic")
    assert digest("-j7", "--name", "other") == whole
    seen = [whole, magic, digest("--skip", "cut-9"), digest("--encoder"), digest("--to", "aptool")]
    write_corpus(shows="Other words.")
    assert digest() == whole
    write_corpus(edits=["flip 1"])
    seen += [digest(), digest("--case", "magic")]
    write_corpus("abd")
    seen += [digest(), digest("--encoder")]
    assert len(set(seen)) == len(seen)


def test_every_report_names_the_suite() -> None:
    write_corpus()
    version, expected = pgoref("--version").out.split()[1], digest()
    text = pgoref(*OWN, "--junit", "j", "--html", "h", *DECODE).out
    assert f"suite {version}, digest {expected}" in text
    assert f"suite {version}" in Path("h").read_text() and expected in Path("h").read_text()
    values = [item.get("value") for item in xml.parse("j").iter("property")]
    assert values[:2] == [version, expected]


@pytest.mark.parametrize("options, shown", [([], 1), (["--case", "cut-*"], 3), (["-v"], 30)])
def test_a_failing_family_is_summed_up(options: list[str], shown: int) -> None:
    write_corpus()
    text = pgoref(*OWN, *options, "--html", "h", "--", "true", code=1).out
    assert text.count("FAIL cut-") == shown and "family cut: 30 of 30 fail" in text
    page = Path("h").read_text()
    assert page.count("<dt>cut-") == 3 and "27 more" in page and "cut-30" in page


def test_the_lines_for_one_case_add_up() -> None:
    write_corpus()
    Path("known").write_text("base crash\nbase wrong-output\nmagic crash\nm* accepted\ncut-*\n")
    pgoref(*OWN, "--known-failures", "known", "--", "true")


def test_a_failure_on_a_rule_of_the_json_form_counts() -> None:
    write_corpus(edits=[], source='{"colour": 1}', rule="JSON-KEY-UNKNOWN")
    report = pgoref(*OWN, "--encoder", "--verdict-only", "--json", "--", "true", code=1).json()
    assert [(row["rule"], row["failed"]) for row in report["rules"]][1:] == [
        ("JSON-KEY-UNKNOWN", 1)
    ]
