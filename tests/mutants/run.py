"""For every rule, shows that the suite fails a decoder with that one check switched off.

Usage: run.py PGOREF MUTANT
"""

import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

FORMATS = sorted(path.name for path in (Path(__file__).parents[2] / "corpus/recipes").iterdir())


def report_of(command: list[str], mutant: int = -1) -> Any:
    environment = {**os.environ, "PGOREF_MUTANT": str(mutant)}
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, env=environment).stdout)


def failures(pgoref: str, decoder: str, options: list[str], rule: str, mutant: int) -> Counter[str]:
    """How the rule's own cases fail. Those are enough to fail the whole suite."""
    command = [pgoref, "conform", "--json", "--timeout", "3", "--rule", rule, *options, "--"]
    report = report_of([*command, decoder, "decode", "--strict", *options, "{}"], mutant)
    return Counter(case["failure"] for case in report["cases"] if "failure" in case)


def main(pgoref: str, decoder: str) -> int:
    caught = missed = by_verdict = 0
    for name in FORMATS:
        for number, rule in enumerate(report_of([pgoref, "rules", "--json", "--format", name])):
            options = ["--format", name, *(f"--dialect={d}" for d in rule.get("dialects", [])[:1])]
            if failures(pgoref, decoder, options, rule["id"], -1):
                sys.exit(f"{rule['id']}: its cases fail with every check on")
            found = failures(pgoref, decoder, options, rule["id"], number)
            caught += bool(found)
            missed += not found
            by_verdict += bool(found.keys() - {"wrong-rule"})
            how = ", ".join(f"{kind} {count}" for kind, count in sorted(found.items()))
            print(f"{rule['id']:28} {how or 'MISSED'}", flush=True)
    print(f"{caught} mutants caught, {missed} missed; {by_verdict} even if they name no rule")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
