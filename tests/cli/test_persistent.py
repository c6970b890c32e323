"""`--persistent`: one process serves many cases, and each mishap is pinned on its own case."""

import os
import subprocess
from pathlib import Path
from typing import Any

import pytest
from common import RELEASE, ROOT, pgoref

CASES = ["branch", "bom", "empty"]
FDATA = ["conform", "--persistent", "--format", "fdata"]
CHOSEN = [word for case in CASES for word in ("--case", case)]


def loop(work: str, before: str = "", after: str = "") -> list[object]:
    """A shell loop around `pgoref WORK`, which has the inputs in "$@" and the output in $out."""
    script = f"""echo $$ >> starts
    IFS=$(printf '\\t')
    while read -r out inputs; do
        set -- $inputs
        {before}
        said=$("$0" {work} 2>&1)
        printf '%s %s\\n' $? "$(echo "$said" | head -n 1)"
    done
    {after}"""
    return ["--", "sh", "-c", script, RELEASE]


DECODE = 'decode --strict --format fdata "$1" -o "$out"'


def by_id(report: Any) -> dict[str, Any]:
    return {case["id"]: case for case in report.json()["cases"]}


def starts() -> int:
    return len(Path("starts").read_text().split())


@pytest.mark.parametrize(
    "options, work",
    [
        (["--format", "fdata", "--require-rule"], DECODE),
        (["--format", "fdata", "--encoder"], 'encode "$1" -o "$out"'),
        (["--format", "fdata", "--merge"], 'merge --format fdata "$@" -o "$out"'),
        (["--to", "aptool", "--case", "example"], 'decode --to aptool "$1" -o "$out"'),
    ],
)
def test_every_mode_passes_with_one_process_for_each_job(options: list[str], work: str) -> None:
    pgoref("conform", "--persistent", "-j2", *options, *loop(work))
    assert starts() <= 2


@pytest.mark.parametrize("victim", CASES)
@pytest.mark.parametrize(
    "mishap, kind",
    [
        ("kill -SEGV $$", "crash"),
        ("exit 1", "bad-status"),
        ("exit 0", "bad-status"),
        ("printf 1; exit 1", "bad-status"),
        ("echo one; sleep 60", "bad-reply"),
        ("echo 1AP; sleep 60", "bad-reply"),
        ("printf '1\\n1\\n'; sleep 60", "bad-reply"),
        ("cat /dev/zero", "runaway-output"),
        ('truncate -s 1G "$out"; sleep 60', "runaway-output"),
        ("tail /dev/zero", "memory"),
    ],
)
def test_a_mishap_is_pinned_on_its_case(victim: str, mishap: str, kind: str) -> None:
    before = f'echo "at ${{1##*/}}" >&2; case $1 in */{victim}.*) {mishap};; esac'
    options = ["-j1", "--memory", "50M", "--json", *CHOSEN]
    cases = by_id(pgoref(*FDATA, *options, *loop(DECODE, before), code=1))
    assert {name: case["failure"] for name, case in cases.items() if "failure" in case} == {
        victim: kind
    }
    assert cases[victim]["said"] == f"at {victim}.fdata"


def test_a_hang_is_pinned_on_its_case() -> None:
    command = loop(DECODE, "case $1 in */bom.*) sleep 60;; esac")
    cases = by_id(pgoref(*FDATA, "-j1", "--timeout", 2, "--json", *CHOSEN, *command, code=1))
    assert [cases[name].get("failure") for name in CASES] == [None, "timeout", None]


@pytest.mark.parametrize(
    "reply, kind",
    [
        ("1", None),
        ("\ufeff1 FDATA-BOM: bad \r\n", None),
        ("1 FDATA-TRUNCATED", "wrong-rule"),
        ("0", "accepted"),
        ("2 FDATA-BOM", "bad-status"),
        ("257", "bad-status"),
        ("-1", "bad-status"),
        ("4294967297", "bad-reply"),
    ],
)
def test_a_reply_is_judged_like_an_exit(reply: str, kind: str | None) -> None:
    script = 'while read -r line; do case $line in */bom.*) echo "$0";; *) echo 1;; esac; done'
    command = ["--case", "bom", "--json", "--", "sh", "-c", script, reply]
    assert by_id(pgoref(*FDATA, *command, code=int(bool(kind))))["bom"].get("failure") == kind


def test_the_output_of_an_earlier_run_does_not_count() -> None:
    options = [*FDATA, "--case", "branch", "--keep", "kept"]
    pgoref(*options, *loop(DECODE))
    assert "wrote no regular file" in pgoref(*options, *loop("--version"), code=1).out


@pytest.mark.parametrize(
    "script",
    [
        "echo usage >&2; exit 1",
        "exec sleep 60",
        "exec cat",
        "exec yes 1",
        "exec sed s/.*/1/",  # does not flush
        "read -r line; exit 1",
    ],
)
def test_a_command_that_never_replies_is_an_error(script: str) -> None:
    command = ["--", "sh", "-c", f"echo $$ >> starts; {script}"]
    said = pgoref(*FDATA, "--timeout", 0.5, *command, code=2).err
    assert "does not follow the protocol" in said and starts() <= 3
    assert ("it said: usage" in said) == ("usage" in script)


@pytest.mark.parametrize(
    "after, message",
    [("kill -ABRT $$", "signal 6"), ("exit 23", "exited with 23"), ("echo 0", "one line too many")],
)
def test_a_failure_after_the_last_case_fails_the_run(after: str, message: str) -> None:
    assert message in pgoref(*FDATA, *CHOSEN, *loop(DECODE, after=after), code=1).err


@pytest.mark.parametrize("options", [[], ["--keep", "a 'b' %s"], ["--generated", "1"]])
def test_the_rerun_line_gives_the_same_input(options: list[str]) -> None:
    case = "seed-0" if "--generated" in options else "branch"
    command = loop(DECODE, 'cat "$1" > seen; echo 3; continue')
    report = pgoref(*FDATA, "--json", "--case", case, *options, *command, code=1)
    seen = Path("seen").read_bytes()
    Path("seen").unlink()
    subprocess.run(by_id(report)[case]["reproduce"], shell=True, capture_output=True, timeout=60)
    assert Path("seen").read_bytes() == seen != b""


def test_what_cannot_be_sent_is_refused() -> None:
    assert "no {}" in pgoref(*FDATA, "--", "cat", "{}", code=2).err
    assert "has a tab" in pgoref(*FDATA, "--keep", "a\tb", *loop(DECODE), code=2).err


def test_shrink_keeps_its_process() -> None:
    pgoref("gen", "--size", 2000, "-o", "a.ap")
    pgoref("shrink", "--persistent", "a.ap", "-o", "small.ap", *loop("check absent"))
    assert starts() == 1 and Path("small.ap").stat().st_size == 41  # the parts' heads, and a NUL


def test_the_example_loop_passes() -> None:
    page = (ROOT / "spec" / "conformance.md").read_text()
    Path("loop.py").write_text(page.split("```python\n")[1].split("```")[0])
    Path("my_reader.py").write_text(
        "import os, subprocess\n"
        "class Invalid(Exception): pass\n"
        "def to_json(data):\n"
        f"    done = subprocess.run([{os.fspath(RELEASE)!r}, 'decode', '--strict', '--format',\n"
        "                           'fdata', '-'], input=data, capture_output=True)\n"
        "    if done.returncode: raise Invalid(done.stderr.decode().splitlines()[0])\n"
        "    return done.stdout.decode()\n"
    )
    pgoref(*FDATA, "--require-rule", *CHOSEN, "--", "python3", "loop.py")


def test_a_request_may_be_longer_than_a_pipe() -> None:
    pgoref("gen", "--format", "art", "--size", 200, "-o", "a")
    script = "import sys\nfor line in sys.stdin: print(2 + line.count('\\t') % 2, flush=True)"
    Path("loop.py").write_text(script)  # its status shows if it got an even number of inputs
    command = ["--", "python3", "loop.py"]
    said = pgoref("shrink", "--merge", "--persistent", *["a"] * 3000, "-o", "s", *command).err
    assert "from 3000 to 2 inputs" in said


@pytest.mark.parametrize("count", [1, 2])
def test_there_is_a_job_for_each_processor_that_may_be_used(count: int) -> None:
    allowed = sorted(os.sched_getaffinity(0))[:count]
    pinned = ["--cpu-list", ",".join(map(str, allowed)), RELEASE]
    pgoref(*pinned, *FDATA, *CHOSEN, *loop(DECODE), program=Path("taskset"))
    assert starts() == len(allowed)
