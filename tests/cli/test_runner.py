"""The runner and the corpus builder pass nothing by mistake, and harm nothing beside them."""

import json
import subprocess
from pathlib import Path
from typing import Any

import pytest
from common import CHECKED, RELEASE, pgoref

DECODE = ["--", RELEASE, "decode", "--strict", "--format", "fdata", "{}"]
FDATA = ["conform", "--format", "fdata"]


@pytest.mark.parametrize(
    "filters",
    [
        "--case branch --case brnach",
        "--rule FDATA-BOM --rule FDATA-BOMB",
        "--rule FDATA-BOM --rule AP-MAGIC",
        "--rule valid --case branch --case bom",
    ],
)
def test_a_filter_that_chooses_nothing_is_an_error(filters: str) -> None:
    said = pgoref(*FDATA, *filters.split(), *DECODE, code=2).err
    assert f"{' '.join(filters.split()[-2:])} leaves no case" in said


@pytest.mark.parametrize("line", ["brnach", "zz*", "seed-1-fdata-bomb", "bom crashed", "bom none"])
@pytest.mark.parametrize("filters", [[], ["--case", "branch"]])
def test_a_known_failure_must_name_a_case(line: str, filters: list[str]) -> None:
    Path("known").write_text(line + "\n")
    said = pgoref(*FDATA, "--known-failures", "known", *filters, *DECODE, code=2).err
    assert f'"{line.split()[-1]}"' in said


def test_a_known_failure_may_be_of_another_run() -> None:
    Path("known").write_text("bom\taccepted\nmerge-events\nseed-4\nseed-3-fdata-bom\nseed-*\n")
    pgoref(*FDATA, "--known-failures", "known", "--case", "branch", *DECODE)


def test_a_run_of_some_cases_does_not_replace_the_list() -> None:
    Path("known").write_text("bom\n")
    options = ["--known-failures", "known", "--write-failures", "./known", "--case", "branch"]
    pgoref(*FDATA, *options, *DECODE, code=2)
    assert Path("known").read_text() == "bom\n"


@pytest.mark.parametrize("stream", ["", ">&2"])
def test_verdict_only_reads_no_rule_names(stream: str) -> None:
    command = ["--case", "bom", "--", "sh", "-c", f"echo FDATA-READER 1.0 {stream}; exit 1", "{}"]
    assert "wrong-rule" in pgoref(*FDATA, *command, code=1).out
    pgoref(*FDATA, "--verdict-only", *command)


@pytest.mark.parametrize("maker", ["mkfifo", "mkdir", "ln -s /dev/zero"])
def test_an_output_that_is_no_regular_file_fails_its_case(maker: str) -> None:
    command = [CHECKED, *FDATA, "--json", "--case", "branch", "--", *maker.split(), "{out}"]
    done = subprocess.run(command, capture_output=True, timeout=60)
    assert json.loads(done.stdout)["cases"][0]["detail"] == "wrote no regular file at {out}"


def test_shrink_survives_a_command_that_replaces_its_input() -> None:
    pgoref("gen", "--size", 300, "-o", "a.ap")
    script = 'rm "$0"; mkfifo "$0"; exit 1'
    command = [CHECKED, "shrink", "a.ap", "-o", "small", "--", "sh", "-c", script, "{}"]
    assert subprocess.run(command, timeout=60).returncode == 0


@pytest.mark.parametrize("reader", ["cat", "setsid -w cat", "(cat <&3 &) 3<&0"])
def test_children_from_the_shell_are_left_alone(reader: str) -> None:
    run = f'"$0" {" ".join(FDATA)} --case branch --verdict-only -- sh -c "sleep 0.3" {{}}'
    script = f"exec {run} > >({reader})"
    done = subprocess.run(["bash", "-c", script, RELEASE], capture_output=True, timeout=60)
    assert b"1 of 1 cases pass" in done.stdout


@pytest.mark.parametrize("shell", ["sh", "bash"])
@pytest.mark.parametrize("word", ["a\nb", "ends\n\n", "-\t%s\\n'\"$HOME`", "\x1b\u202e é"])
def test_the_rerun_command_passes_every_argument_unchanged(shell: str, word: str) -> None:
    command = ["sh", "-c", 'printf %s "$1" > seen; exit 3', "{}", word]
    report = pgoref(*FDATA, "--case", "branch", "--", *command, code=1).out
    Path("seen").unlink()
    subprocess.run([shell, "-c", report.split("  rerun  ")[1].split("\n")[0]])
    assert Path("seen").read_bytes() == word.encode()


def test_the_rerun_command_keeps_the_format_that_a_rule_implied() -> None:
    report = pgoref(
        "conform", "--json", "--merge", "--rule", "FDATA-MERGE-MODE", "--", "true", code=1
    )
    rerun = report.json()["cases"][0]["reproduce"]
    assert subprocess.run(rerun, shell=True, capture_output=True).returncode == 1


BRANCH = {"branches": [{"from": {"name": "f"}, "to": {"name": "g"}, "count": 1}]}
BASES: dict[str, dict[str, Any]] = {"ap": {"context": "abc"}, "fdata": BRANCH}


@pytest.mark.parametrize(
    "name, recipe, expected",
    [
        ("ap", {"edits": ["flip 0"], "rule": "AP-VERSION"}, "[AP-MAGIC]"),
        ("ap", {"edits": ["flip 0"], "rule": "AP-MAGIC", "at": "header.size"}, "offset 0x10"),
        ("ap", {"rule": "AP-MAGIC"}, "finds no fault"),
        ("ap", {"edits": ["flip 0"]}, "says that it is valid"),
        ("ap", {"edits": ["set header.context=xyz"]}, 'context: is "xyz", expected "abc"'),
        ("fdata", {"edits": ["cut end-1"], "rule": "FDATA-TRUNCATED", "at": "1:1"}, "at 1:1"),
        ("fdata", {"merge": ["base", "base"]}, "the merge's bytes"),
        ("fdata", {"merge": ["base", "base"], "rule": "FDATA-MERGE-MODE"}, "finds no fault"),
    ],
)
def test_a_recipe_that_disagrees_with_the_decoder_is_an_error(
    name: str, recipe: dict[str, Any], expected: str
) -> None:
    cases = [{"id": "base", "profile": BASES[name]}, {"id": "wrong", "from": "base", **recipe}]
    Path(f"recipes/{name}").mkdir(parents=True)
    Path(f"recipes/{name}/r.json").write_text(
        json.dumps({"cases": [{"shows": "", **case} for case in cases]})
    )
    said = pgoref("corpus", "--corpus", ".", "-o", "out", code=2).err
    assert "r.json: wrong: " in said and expected in said
    assert not Path("out").exists()
    assert (
        expected in pgoref("conform", "--corpus", ".", "--format", name, "--", "true", code=2).err
    )
