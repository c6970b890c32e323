"""Shows that the suite passes a second implementation, and fails it with any one planted bug.

Usage: run.py PGOREF [WORD]

With a WORD, only the bugs that have it in their job or summary are tried.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
MODES = {"read": [], "write": ["--encoder"], "merge": ["--merge"]}
# Most bugs show in a part of the suite that is quick to run.
ROUNDS = {"read": ["*"], "write": ["write-*", "*"], "merge": ["merge-*", "*"]}


def first_failure(pgoref: str, source: str, job: str, dialect: str, cases: str) -> str | None:
    with tempfile.NamedTemporaryFile("w", suffix=".js", encoding="utf-8") as program:
        program.write(source)
        program.flush()
        command = [pgoref, "conform", "--json", "--persistent", "--fail-fast", *MODES[job]]
        command += ["--dialect", dialect, "--case", cases, "--", "node", program.name, job, dialect]
        report = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)
    failed = (case for case in report["cases"] if case["result"] == "fail")
    return next((f"{case['id']} ({case['failure']})" for case in failed), None)


def planted(source: str, edits: list[list[str]]) -> str:
    for old, new in edits:
        if old not in source:
            sys.exit(f"the implementation has no {old!r}")
        source = source.replace(old, new)
    return source


def main(pgoref: str, word: str = "") -> int:
    source = (HERE / "implementation.js").read_text(encoding="utf-8")
    bugs = json.loads((HERE / "bugs.json").read_bytes())
    bugs = [bug for bug in bugs if word in f"{bug['job']} {bug['summary']}"]
    if not bugs:
        sys.exit(f"no bug has the word {word!r}")
    for job, dialect in sorted({(bug["job"], bug["dialect"]) for bug in bugs}):
        if failure := first_failure(pgoref, source, job, dialect, "*"):
            sys.exit(f"{job}, {dialect}: fails {failure} without any bug")
    missed = 0
    for bug in bugs:
        job, buggy = bug["job"], planted(source, bug["edits"])
        rounds = (first_failure(pgoref, buggy, job, bug["dialect"], glob) for glob in ROUNDS[job])
        failure = next(filter(None, rounds), None)
        missed += not failure
        print(f"{job}: {bug['summary']}: {failure or 'MISSED'}", flush=True)
    print(f"{len(bugs) - missed} bugs caught, {missed} missed")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
