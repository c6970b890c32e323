"""Runs harnesses, FUZZ_JOBS at a time (by default, one for each core), and fails on a finding.

Usage: run.py BUILD ENGINE SECONDS HARNESS...
"""

import re
import shlex
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from engines import JOBS, Run


def is_clean(run: Run) -> bool:
    outcome = run.run()
    lines = [f"{run.harness:12}{outcome.executions:13,} executions in {outcome.seconds:.0f} s"]
    if run.engine != "afl" and outcome.executions:  # AFL++ does not wait for its target
        rate = outcome.executions / outcome.cpu_seconds
        lines[0] += f", {outcome.cpu_seconds:.0f} s of CPU, {rate:,.0f} per second of CPU"
    if outcome.finding:
        log = run.log.read_text(errors="replace")
        lines += [f"  {line}" for line in re.findall(r".*(?:broken property|SUMMARY).*", log)[:1]]
        lines += [
            f"  FINDING. Replay it: {run.program} {shlex.quote(str(outcome.finding))}",
            f"  Once it is fixed, keep it in fuzz/saved/{run.harness}/. The log is {run.log}",
        ]
    print("\n".join(lines) + "\n", end="", flush=True)  # one write, as threads share the output
    return not outcome.finding


def main(build: str, engine: str, seconds: str, *harnesses: str) -> int:
    work = Path(build, "fuzz", engine, "work")
    runs = [Run(Path(build), engine, name, work / name, int(seconds)) for name in harnesses]
    with ThreadPoolExecutor(JOBS) as pool:
        return 0 if all(list(pool.map(is_clean, runs))) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
