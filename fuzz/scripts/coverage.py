"""Sums what gcov counted, lists what was missed, and fails below the marks.

Usage: coverage.py tests|fuzzing MISSED OBJECT...
"""

import json
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path

CORE = "ref/ap/core/"
Place = tuple[str, int, int]  # a file, a line, and a branch in it or LINE
LINE = -1

# A title, the least percentage, and which places count.
Mark = tuple[str, int, Callable[[str, int], bool]]
MARKS: dict[str, list[Mark]] = {
    "tests": [
        ("lines of the core", 100, lambda file, branch: file.startswith(CORE) and branch == LINE),
        ("branches of the core", 100,
         lambda file, branch: file.startswith(CORE) and branch != LINE),
        ("other lines in ref/", 95,
         lambda file, branch: file.startswith("ref/") and not file.startswith(CORE)
         and branch == LINE),
    ],
    "fuzzing": [
        ("lines in ref/", 95, lambda file, branch: file.startswith("ref/") and branch == LINE),
        ("lines in tools/", 85, lambda file, branch: file.startswith("tools/") and branch == LINE),
    ],
}


def counts(objects: tuple[str, ...]) -> Counter[Place]:
    """A header's lines are summed over the objects that include it."""
    command = ["gcov", "--branch-probabilities", "--json-format", "--stdout", *objects]
    runs: Counter[Place] = Counter()
    for report in subprocess.run(command, capture_output=True, check=True).stdout.splitlines():
        for source in json.loads(report)["files"]:
            name = os.path.normpath(source["file"])
            for line in source["lines"]:
                for branch, counted in enumerate([line, *line["branches"]], LINE):
                    runs[name, line["line_number"], branch] += counted["count"]
    return runs


def main(kind: str, missed: str, *objects: str) -> int:
    runs = counts(objects)
    gaps: set[Place] = set()
    is_short = False
    for title, mark, is_counted in MARKS[kind]:
        places = [place for place in runs if is_counted(place[0], place[2])]
        gaps.update(place for place in places if runs[place] == 0)
        reached = sum(runs[place] > 0 for place in places)
        is_short |= reached * 100 < mark * len(places)
        print(f"{title:22}{reached / len(places):8.2%}  {reached} of {len(places)}; needs {mark}%")
    Path(missed).write_text("".join(
        f"{name}:{line}: {'line' if branch == LINE else f'branch {branch}'}\n"
        for name, line, branch in sorted(gaps)
    ))
    print(f"{missed} lists what was missed")
    return int(is_short)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
