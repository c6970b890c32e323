"""Reports which .ap rules the decode harness reaches from one small seed, without a dictionary.

Usage: rules.py BUILD SECONDS. Fails if an engine misses a rule with the mutator.
"""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from engines import JOBS, SMALL_SEED, Run


def reached(run: Run) -> dict[str, float]:
    """Seconds until each rule was first broken."""
    outcome = run.run()
    if outcome.finding:
        sys.exit(f"a finding: {outcome.finding}")
    start = (run.work / "seeds").stat().st_mtime
    times = {mark.name: mark.stat().st_mtime - start for mark in (run.work / "rules").iterdir()}
    print(f"{run.work.name}: {len(times)} rules, the last after {max(times.values()):.1f} s;"
          f" {outcome.executions:,} executions in {outcome.seconds:.0f} s", flush=True)
    return times


def main(build: Path, seconds: int) -> int:
    listing = subprocess.check_output([build / "pgoref", "rules", "--json", "--format", "ap"])
    rules = [rule["id"] for rule in json.loads(listing)]
    runs = [
        Run(build, engine, "decode", build / "fuzz" / "rules" / (engine + suffix), seconds,
            SMALL_SEED, mutator=bool(suffix))
        for engine in ("libfuzzer", "afl") for suffix in ("+mutator", "")
    ]
    with ThreadPoolExecutor(JOBS) as pool:
        columns = list(pool.map(reached, runs))
    print(f"\n{'seconds until':24}" + "".join(f"{run.work.name:>18}" for run in runs))
    for rule in rules:
        cells = (f"{times[rule]:.1f}" if rule in times else "-" for times in columns)
        print(f"{rule:24}" + "".join(f"{cell:>18}" for cell in cells))
    return int(any(run.mutator and set(rules) - set(times) for run, times in zip(runs, columns)))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), int(sys.argv[2])))
