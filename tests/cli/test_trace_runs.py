"""Telling the saves of one process from the runs of several."""

from pathlib import Path
from typing import Any

import pytest
from common import encode, pgoref


def table(*totals: int, prefix: str = "[trace] ") -> dict[str, Any]:
    rows = [
        {"id": i, "name": f"f{i}", "count": total, "avg_us": 1000, "total_us": 1000 * total}
        for i, total in enumerate(totals)
    ]
    return {"prefix": prefix, "rows": rows}


def log(path: str, *tables: dict[str, Any]) -> Path:
    return encode({"format": "trace", "tables": tables}, path)


@pytest.mark.parametrize("command", ["show", "merge -o out", "diff two.log", "match"])
def test_tables_that_may_be_a_rerun_are_refused(command: str) -> None:
    two = log("two.log", table(10, 20), table(11, 25))
    args = ["match", two, "f0"] if "match" in command else [*command.split(), two]
    said = pgoref(*args, code=1).err
    assert "tables[1]" in said and "--tables separate [TRACE-RUN-AMBIGUOUS]" in said


@pytest.mark.parametrize("kind, total", [("cumulative", 36), ("separate", 66)])
def test_the_user_says_what_they_are(kind: str, total: int) -> None:
    shown = pgoref("show", "--json", "--tables", kind, log("two.log", table(10, 20), table(11, 25)))
    assert (shown.json()["total_ms"], shown.err) == (total, "")


@pytest.mark.parametrize("later, total", [(table(10, 25), 35), (table(11, 25, 1), 37)])
def test_a_later_save_without_a_process_is_joined_with_a_note(later: Any, total: int) -> None:
    shown = pgoref("show", "--json", log("two.log", table(10, 20), later))
    assert shown.json()["total_ms"] == total and "--tables separate" in shown.err


def test_a_process_that_runs_over_new_year_counts_once() -> None:
    prefix = "{} 7 7 I C03F00/ArkCompiler: [trace] "
    old = log("old.log", table(10, prefix=prefix.format("12-31 23:59:00.000")))
    new = log("new.log", table(15, prefix=prefix.format("01-01 00:01:00.000")))
    merged = pgoref("merge", new, old, "-o", "-").raw
    assert pgoref("show", "--json", "-", stdin=merged).json()["total_ms"] == 15
