"""The show command, on .ap files."""

import os
import pty
import subprocess
from pathlib import Path
from typing import Any

from ap_files import ABC, LOOPS, ZOO, profile
from common import CHECKED, encode, pgoref


def show(*args: object) -> Any:
    return pgoref("show", "--json", *args).json()


def column(rows: list[dict[str, Any]], key: str) -> list[Any]:
    return [row[key] for row in rows]


def mixed() -> Path:
    one, two = {"class_idx": 1, "file": 0}, {"class_idx": 2, "file": -1}
    caches = [[], [one, one], ["unused", two], [one, two], [one, "megamorphic"]]
    counts = [(0, 0), (1, 9), (2, 9), (29, 0)]
    return profile(
        "in.ap",
        {"method_idx": 10, "caches": [{"pc": pc, "slots": s} for pc, s in enumerate(caches)]},
        {
            "method_idx": 20,
            "branches": [
                {"pc": pc, "taken": taken, "not_taken": not_taken}
                for pc, (taken, not_taken) in enumerate(counts)
            ],
        },
        {"method_idx": 30, "throws": [{"pc": 1}, {"pc": 2, "taken": 150}]},
    )


def test_totals_and_rankings() -> None:
    summary = show(mixed())
    totals = {
        "files": 1,
        "methods": 3,
        "caches": 5,
        "branches": 4,
        "throws": 2,
        "branch_runs": 50,
        "throw_runs": 150,
    }
    assert {key: summary[key] for key in totals} == totals
    assert {row["kind"]: row["share"] for row in summary["call_sites"]} == {
        "idle": 0.2,
        "monomorphic": 0.4,
        "polymorphic": 0.2,
        "megamorphic": 0.2,
    }
    assert summary["hottest_methods"] == [
        {"count": 150, "share": 0.75, "method": 30, "file": "a.abc"},
        {"count": 50, "share": 0.25, "method": 20, "file": "a.abc"},
    ]
    assert [(row["pc"], row["bias"]) for row in summary["biased_branches"]] == [(3, 1), (1, 0.9)]
    assert column(summary["throw_sites"], "pc") == [2]


def test_top() -> None:
    assert column(show(mixed(), "--top", 1)["hottest_methods"], "method") == [30]
    assert show(mixed(), "--top", 0)["biased_branches"] == []


def test_buffers_against_the_dialects_caps() -> None:
    buffers = show(ZOO)["buffers"]
    assert column(buffers, "buffer") == [
        "header",
        "file list",
        "section table",
        "methods of /opt/demo/zooapp.abc",
        "methods of /opt/demo/zoolib.abc",
    ]
    assert sum(column(buffers, "size")) == ZOO.stat().st_size
    assert set(column(buffers, "cap")) == {2**20}
    [whole] = show(ZOO, "--dialect", "ohos7")["buffers"]
    assert (whole["size"], whole["cap"]) == (ZOO.stat().st_size, 15 * 2**20)


def test_names_and_filters() -> None:
    hottest = show(ZOO, "--abc", ABC)["hottest_methods"]
    assert column(hottest, "name") == ["LZoo;.count:(Animal)", "LApp;.main:()"]
    summary = show(ZOO, "--file", "zoolib.abc")
    assert (summary["files"], summary["methods"]) == (1, 1)
    assert show(ZOO, "--abc", ABC, "--class", "LApp;", "--method", "main")["branch_runs"] == 51


def test_an_empty_profile_and_an_invalid_one() -> None:
    assert "hottest" not in pgoref("show", encode({}, "in.ap")).out
    result = pgoref("show", "-", stdin=ZOO.read_bytes()[:-1], code=1)
    assert "[AP-TRUNCATED]" in result.err and result.out == ""


def test_it_fits_a_screen() -> None:
    pgoref("gen", "--seed", 1, "--size", "200K", "-o", "in.ap")
    lines = pgoref("show", "in.ap").out.splitlines()
    assert len(lines) <= 50 and max(map(len, lines)) <= 100


def test_bars_only_on_a_terminal() -> None:
    assert "█" not in pgoref("show", LOOPS).out
    screen, terminal = pty.openpty()
    subprocess.run([CHECKED, "show", LOOPS], stdout=terminal, check=True)
    seen = b""
    os.write(terminal, b"THE END")
    while not seen.endswith(b"THE END"):
        seen += os.read(screen, 4096)
    os.close(terminal)
    os.close(screen)
    assert "█" in seen.decode()


def test_a_long_file_name_is_shortened_once_very_many_rows_repeat_it() -> None:
    methods = [{"method_idx": i, "throws": [{"pc": 0, "taken": 1}]} for i in range(200)]
    result = pgoref("show", "--json", "--top", 200, profile("a.ap", *methods, name="x" * 10_000))
    first, *_, last = (row["file"] for row in result.json()["hottest_methods"])
    assert first == "x" * 10_000 and last[:-16] == "x" * 255 + "..." and "shortened" in result.err
