"""The runner, as spec/conformance.md has it."""

import json
import os
import signal
import subprocess
import sys
import time
import xml.etree.ElementTree as xml
from pathlib import Path
from typing import Any

import pytest
from common import CHECKED, DIALECTS, RELEASE, ROOT, has_generator, has_merge_cases, pgoref

ADAPTER = [sys.executable, "-S", ROOT / "tools" / "adapter" / "ap_adapter.py"]
VALID, CORRUPT, FORM = "example", "checksum-0", "trailing-1-byte"


def conform(*args: object, code: int) -> dict[str, Any]:
    """The three cases above, by ID. An encoder is given only the first."""
    chosen = [VALID] if "--encoder" in args else [VALID, CORRUPT, FORM]
    cases = [word for case in chosen for word in ("--case", case)]
    report = pgoref("conform", "--json", *cases, *args, code=code).json()
    return {case["id"]: case for case in report["cases"]}


def failures(*args: object) -> list[str]:
    cases = conform(*args, code=1)
    return [cases[name].get("failure", "") for name in (VALID, CORRUPT, FORM)]


@pytest.mark.parametrize("dialect", [d for dialects in DIALECTS.values() for d in dialects])
def test_pgoref_passes_in_every_mode(dialect: str) -> None:
    option = f"--dialect={dialect}"
    name = next(name for name in DIALECTS if dialect in DIALECTS[name])
    generated = f"--generated={30 if has_generator(name) else 0}"
    is_default = dialect == DIALECTS[name][0]
    runner = CHECKED if is_default else RELEASE  # the runner's code is the same for each dialect
    reader = [RELEASE, "decode", "--strict", option, "{}"]
    writer = [RELEASE, "encode", option, "{}", "-o", "-"]
    pgoref("conform", option, generated, "--", *reader, program=runner)
    pgoref("conform", option, "--encoder", "--", *writer, program=runner)
    if is_default and has_merge_cases(name):
        pgoref("conform", option, "--merge", "--", RELEASE, "merge", option, "{}", "-o", "-")


@pytest.mark.parametrize(
    "ours, theirs",
    [
        ([], []),
        (["--dialect=ohos7", "--case=*-cap", "--case=*-huge"], ["--dialect", "ohos7"]),
        (["--encoder", "--skip=*-cap"], ["--encode"]),
    ],
)
def test_the_example_adapter_passes(ours: list[str], theirs: list[str]) -> None:
    options = ["--persistent", "--require-rule", "--timeout", 120, *ours]
    pgoref("conform", *options, "--", *ADAPTER, *theirs, program=RELEASE)


def test_the_example_adapter_takes_one_file() -> None:
    assert len(conform("--", *ADAPTER, "{}", code=0)) == 3


@pytest.mark.parametrize(
    "args, expected",
    [
        (["--", "true"], ["wrong-output", "accepted", "accepted"]),
        (["--verdict-only", "--", "true"], ["", "accepted", "accepted"]),
        (["--verdict-only", "--level", "lenient", "--", "true"], ["", "accepted", ""]),
        (["--", "false"], ["rejected", "", ""]),
        (["--", "sh", "-c", "echo AP-CHECKSUM: bad; exit 1"], ["rejected", "", "wrong-rule"]),
        (["--level", "lenient", "--", "sh", "-c", "kill -SEGV $$"], ["crash"] * 3),
        (["--", "sh", "-c", "exit 2"], ["bad-status"] * 3),
        (["--timeout", "0.2", "--", "sleep", "60"], ["timeout"] * 3),
        (["--", "yes"], ["runaway-output"] * 3),
        (["--", "sh", "-c", "truncate -s 1G $0; sleep 60", "{out}"], ["runaway-output"] * 3),
        (["--memory", "50M", "--", "sh", "-c", "tail /dev/zero; exit 1"], ["memory"] * 3),
    ],
)
def test_each_misbehaviour_has_its_kind(args: list[str], expected: list[str]) -> None:
    assert failures(*args) == expected


def through(script: str, *command: str) -> list[object]:
    return ["--", "sh", "-c", f'"$0" {" ".join(command)} "$1" | sed \'{script}\'', RELEASE, "{}"]


def test_json_is_compared_by_value() -> None:
    respelt = through('s/"taken": 3/"taken": "0x3"/; /"version_types"/d', "decode")
    assert conform(*respelt, code=1)[VALID]["result"] == "pass"
    case = conform(*through('s/"not_taken": 200/"not_taken": 201/', "decode"), code=1)[VALID]
    assert case["detail"] == "sections[0].methods[0].branches[0].not_taken: is 201, expected 200"
    again = subprocess.run(case["reproduce"], shell=True, capture_output=True)
    assert b'"not_taken": 201' in again.stdout


def test_other_output_is_compared_by_bytes() -> None:
    yaml = conform("--to", "aptool", *through("s/: 200$/: 2/", "decode --to aptool"), code=1)
    assert 'class_index: 2", expected' in yaml[VALID]["detail"]
    file = conform("--encoder", *through("s/001/002/", "encode -o -"), code=1)
    assert file[VALID]["detail"].startswith("offset 0x6: header.version: is 32")
    assert conform("--encoder", "--", "true", "{out}", code=1)[VALID]["detail"].startswith(
        "wrote no"
    )


def test_a_generated_failure_can_be_repeated() -> None:
    options = ["--generated", 4, "--seed", 10, "--case", "seed-12", "--json"]
    (case,) = pgoref("conform", *options, "--", "false", "{}", code=1).json()["cases"]
    assert subprocess.run(case["reproduce"], shell=True, capture_output=True).returncode == 1
    assert (
        Path("failed-cases/seed-12.ap").read_bytes() == pgoref("gen", "--seed", 12, "-o", "-").raw
    )


def test_known_failures_pass_and_unexpected_passes_fail() -> None:
    conform("--write-failures", "known", "--verdict-only", "--", "true", code=1)
    cases = conform("--known-failures", "known", "--verdict-only", "--", "true", code=0)
    assert cases[CORRUPT]["result"] == "known-failure"
    cases = conform("--known-failures", "known", "--", "sh", "-c", "kill -SEGV $$", code=1)
    assert cases[CORRUPT]["result"] == "fail"
    Path("known").write_bytes(b"\xef\xbb\xbfexample # why \r\n\r\n# more\r\n checksum-* \r\n")
    cases = conform("--known-failures", "known", "--", "false", code=1)
    assert [cases[name]["result"] for name in (VALID, CORRUPT, FORM)] == [
        "known-failure",
        "unexpected-pass",
        "pass",
    ]


def test_the_text_report_has_case_rule_and_sums() -> None:
    report = pgoref("conform", "--rule", "AP-METHOD-SIZE", "--", "true", "{}", code=1).out
    assert "FAIL method-size-0: accepted" in report and "MUST be at least 16." in report
    assert "corpus/cases/ap/method-size-0.ap" in report
    listed = pgoref("conform", "--list", "--rule", "AP-METHOD-SIZE").out.split()
    assert f"0 of {len(listed):4} pass; accepted {len(listed)}" in report


def test_reports_keep_the_commands_text_as_text() -> None:
    noisy = ["--", "sh", "-c", r"printf '<script>&\033\377\n' >&2; exit 3"]
    cases = pgoref("conform", "--json", "--name", "<i>", "--case", VALID, *noisy, code=1).json()
    Path("other.json").write_text(json.dumps(cases))
    conform("--junit", "out.xml", "--html", "out.html", "--beside", "other.json", *noisy, code=1)
    suite = xml.parse("out.xml").getroot()[0]
    assert (suite.get("tests"), suite.get("failures")) == ("3", "3")
    assert r"<script>&\x1b\xff" in (suite.findtext("testcase/failure") or "")
    page = Path("out.html").read_text()
    assert "<script" not in page and "<i>" not in page and "&#60;i&#62;" in page
    assert page.count("not run") == 2


def is_alive(pid: int) -> bool:
    return Path(f"/proc/{pid}").exists()


def test_no_child_is_left() -> None:
    script = "sleep 60 & echo $! >> pids; setsid sleep 60 & echo $! >> pids; sleep 0.1; exit 1"
    assert failures("--", "sh", "-c", script) == ["rejected", "", ""]
    pids = [int(pid) for pid in Path("pids").read_text().split()]
    assert len(pids) == 6 and not any(map(is_alive, pids))


def test_an_interrupted_run_leaves_nothing() -> None:
    Path("temporary").mkdir()
    script = "echo $$ > p; mv p pid; exec sleep 60"
    command = [CHECKED, "conform", "-j1", "--case=example", "--", "sh", "-c", script]
    with subprocess.Popen(command, env={**os.environ, "TMPDIR": "temporary"}) as runner:
        while not Path("pid").exists() and runner.poll() is None:
            time.sleep(0.02)
        runner.terminate()
    assert runner.returncode == -signal.SIGTERM
    assert not is_alive(int(Path("pid").read_text())) and os.listdir("temporary") == []


def test_a_suite_that_cannot_run_is_no_verdict() -> None:
    assert "cannot be run" in pgoref("conform", "--case=example", "--", "./absent", code=2).err
    assert "no case" in pgoref("conform", "--case", "absent", "--", "true", code=2).err


def test_a_merger_that_needs_two_inputs_is_still_tested_on_damaged_ones() -> None:
    accepts_two = ["sh", "-c", 'test "$#" -ge 2', "sh", "{}"]
    report = pgoref("conform", "--json", "--merge", "--case", CORRUPT, "--", *accepts_two, code=1)
    assert report.json()["cases"][0]["failure"] == "accepted"


@pytest.mark.parametrize(
    "case, named",
    [("write-extreme-index-slot-lowest", "JSON-RANGE"), ("write-not-json-empty", "AP-MAGIC")],
)
def test_a_writer_that_names_the_other_kind_of_rule_fails(case: str, named: str) -> None:
    writer = ["sh", "-c", f"echo {named} >&2; exit 1"]
    report = pgoref("conform", "--json", "--encoder", "--case", case, "--", *writer, code=1)
    assert report.json()["cases"][0]["failure"] == "wrong-rule"
