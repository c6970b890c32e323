"""`conform --fuzz` finds planted bugs, and saves recipes that show them."""

import json
import signal
import subprocess
import time
from pathlib import Path
from typing import Any

import pytest
from common import CHECKED, DIALECTS, RELEASE, pgoref

MODES = {
    "--to=json": ["decode", "--strict", "{}"],
    "--encoder": ["encode", "{}", "-o", "-"],
    "--merge": ["merge", "{}", "-o", "-"],
}
SMALL = ["--format", "fdata", "--case", "branch"]


def saved(folder: str = "fuzz-findings") -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in Path(folder).rglob("*.json")}


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("name", DIALECTS)
def test_the_saved_recipes_fail_the_command_and_pass_pgoref(name: str, mode: str) -> None:
    options = ["conform", "--format", name, mode, "--json"]
    found = pgoref(*options, "--fuzz", 0.1, "--", "true", code=1).json()["findings"]
    again = pgoref(*options, "--corpus", "fuzz-findings", "--", "true", code=1).json()["cases"]
    assert {(case["id"], case["failure"]) for case in again} == {
        (finding["id"], finding["failure"]) for finding in found
    }
    right = ["--", RELEASE, *MODES[mode], "--format", name]
    pgoref(*options, "--corpus", "fuzz-findings", *right)
    assert pgoref(*options, "--fuzz", 0.2, "--save", "none", *right).json()["findings"] == []
    assert not Path("none").exists()


def first_finding(*args: object) -> Any:
    report = pgoref("conform", "--json", "--fuzz", 120, "--fail-fast", "-j1", *args, code=1)
    return report.json()["findings"][0]


def test_a_bug_that_the_start_does_not_show_is_found_and_shrunk() -> None:
    script = """while read -r out file; do
        "$0" decode --format ap "$file" 2>/dev/null > whole; status=$?
        sed 's/"not_taken": "[0-9]*"/"not_taken": 0/' whole > "$out"; echo $status
    done"""
    command = ["--persistent", "--case", "example", "--", "sh", "-c", script, RELEASE]
    pgoref("conform", *command)
    finding = first_finding(*command)
    assert finding["subject"] == "sections.methods.branches.not_taken" and finding["repeats"]
    (section,) = json.loads(Path(finding["recipe"]).read_text())["cases"][0]["profile"]["sections"]
    (method,) = section["methods"]
    assert (len(method["branches"]), method["caches"], method["throws"]) == (1, [], [])


def test_a_seed_gives_the_same_inputs() -> None:
    def inputs(seed: int) -> list[str]:
        script = 'cksum < "$0" >> sums; [ $(wc -l < sums) -lt 10 ] || exit 3; exec "$1" check "$0"'
        command = ["--verdict-only", "--", "sh", "-c", f"{script} --format fdata", "{}", RELEASE]
        Path("sums").write_text("")
        first_finding(*SMALL, "--seed", seed, *command)
        return Path("sums").read_text().splitlines()[:10]

    assert inputs(1) == inputs(1) != inputs(2)


def test_files_in_the_folder_stay() -> None:
    path = Path(first_finding(*SMALL, "--", "sh", "-c", "exit 3")["recipe"])
    path.write_text(path.read_text().replace("Fuzzing", "My own words"))
    before = saved()
    assert first_finding(*SMALL, "--", "sh", "-c", "exit 3")["recipe"] == str(path)
    first_finding(*SMALL, "--", "sh", "-c", "kill -SEGV $$")
    assert saved().items() > before.items()
    pgoref("corpus", "--corpus", "fuzz-findings", "--format", "fdata", "-o", "export")


def test_a_failure_that_does_not_repeat_is_saved_and_marked() -> None:
    script = '[ -e once ] || { touch once; exit 3; }; exec "$0" decode --strict --format fdata "$1"'
    finding = first_finding(*SMALL, "--", "sh", "-c", script, RELEASE, "{}")
    assert not finding["repeats"] and Path(finding["recipe"]).exists()


def test_an_interrupted_search_saves_its_findings() -> None:
    script = "[ -e once ] && touch twice; touch once; exit 3"
    command = [CHECKED, "conform", *SMALL, "-j1", "--fuzz", "600", "--", "sh", "-c", script]
    with subprocess.Popen(command) as runner:
        while not Path("twice").exists() and runner.poll() is None:
            time.sleep(0.02)
        runner.terminate()
    assert runner.returncode == -signal.SIGTERM and saved()


@pytest.mark.parametrize(
    "options, message",
    [
        ("--fuzz soon --case example", "number of seconds"),
        ("--fuzz 1 --html page", "does not take --html"),
        ("--save found", "needs --fuzz"),
        ("--fuzz 600 --save file/found --case example", "cannot be made a folder"),
        ("--fuzz 1 --case header-at-cap", "to start from"),
        ("--fuzz 600 --persistent --case example", "does not follow the protocol"),
    ],
)
def test_what_cannot_work_is_refused(options: str, message: str) -> None:
    Path("file").touch()
    assert message in pgoref("conform", *options.split(), "--", "true", code=2).err
    assert not Path("fuzz-findings").exists()
