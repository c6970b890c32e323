"""PGO Trace logs, as the commands see them."""

import csv
import itertools
import json
import re
from pathlib import Path
from typing import Any, Callable

import pytest

from common import RECORDED, encode, pgoref

LOGS = RECORDED / "trace"
NAMES = ["host", "bare", "hilog", "awkward"]
HOST = (LOGS / "host.log").read_bytes()
HILOG = (LOGS / "hilog.log").read_bytes()


def merged(log: bytes, *options: str) -> bytes:
    return pgoref("merge", "-", "-o", "-", *options, stdin=log).raw


def totals(log: bytes) -> dict[int, int]:
    (table,) = pgoref("decode", "-", stdin=log).json()["tables"]
    return {row["id"]: row["total_us"] for row in table["rows"]}


def row(name: str, method_id: int, total_us: int) -> dict[str, Any]:
    return {"id": method_id, "name": name, "count": 1, "avg_us": total_us, "total_us": total_us}


@pytest.mark.parametrize("name", NAMES)
def test_values_are_those_that_the_printer_was_given(name: str) -> None:
    tables = pgoref("decode", LOGS / f"{name}.log").json()["tables"]
    footers = [[value for key, value in table.items() if key.endswith("_ms")] for table in tables]
    with open(LOGS / f"{name}.tsv", encoding="utf-8") as tsv:
        facts = [fact for fact in csv.DictReader(tsv, delimiter="\t") if fact["printed"] == "1"]
    for fact in facts:
        number = int(fact["table"]) - 1
        if fact["kind"] == "footer":
            assert footers[number].pop(0) == float(f"{float(fact['total_ms']):g}")
        else:
            tables[number]["rows"].remove(
                {
                    "id": int(fact["id"]),
                    "name": fact["name"].rstrip(),
                    "code_size": int(fact["code_size"]),
                    "hotness": fact["hotness"] == "1",
                    "count": float(f"{int(fact['count']):g}"),
                    "avg_us": round(1000 * float(fact["avg_ms"])),
                    "total_us": round(1000 * float(fact["total_ms"])),
                }
            )
    assert not any(footers) and not any(table["rows"] for table in tables)


@pytest.mark.parametrize("name", NAMES)
def test_tables_come_back_with_their_framing(name: str) -> None:
    log = (LOGS / f"{name}.log").read_bytes()
    others = rb"(?m)^.*(unrelated|render_service|\[gc\]|program output).*\n"
    source = pgoref("decode", "-", stdin=log).raw
    assert pgoref("encode", "-", "-o", "-", stdin=source).raw == re.sub(others, b"", log)


@pytest.mark.parametrize(
    "save",
    [
        lambda log: b"\xef\xbb\xbf" + log.replace(b"\n", b" \r\r\n\n"),
        lambda log: re.sub(rb"(?m)^(.+)$", b"\x1b[38;5;40m\\1\x1b[0m", log),
        lambda log: re.sub(rb"(?m)^", b"2024-07-04T10:15:20.1234567Z ", log),
        lambda log: re.sub(rb" +8123 +(\d+) I", rb" 8123-\1 I", log),
        lambda log: log + log,
    ],
    ids=["windows", "colour", "stamped", "ide", "dumped-twice"],
)
def test_a_device_log_as_people_save_it(save: Callable[[bytes], bytes]) -> None:
    assert merged(save(HILOG)) == merged(HILOG)


def test_cr_alone_is_named_as_the_cause() -> None:
    assert "CR alone" in pgoref("show", "-", stdin=HOST.replace(b"\n", b"\r"), code=1).err


def test_only_check_objects_to_a_shortened_name() -> None:
    log = HOST.replace(b"#*#render", b"draw")
    assert "TRACE-NAME-WIDTH" in pgoref("check", "-", stdin=log, code=1).err
    assert totals(log) == totals(HOST)


def test_show_ranks_the_last_table_by_cost() -> None:
    shown = pgoref("show", "--json", "--top", 2, LOGS / "hilog.log").json()
    assert (shown["tables"], shown["runs"], shown["count"]) == (2, 1, 104)
    assert [(method["id"], method["total_ms"]) for method in shown["costliest_methods"]] == [
        (4012, 33.448),
        (3650, 10.999),
    ]
    assert shown["costliest_runs"] == [
        {"total_ms": 67.055, "methods": 6, "tables": 2, "process": 8123}
    ]


def test_show_counts_colliding_ids() -> None:
    rows = [row("a", 1, 1), row("b", 1, 1), row("c", 1, 1), row("d", 2, 1)]
    log = encode({"format": "trace", "tables": [{"rows": rows}]}, "a.log")
    assert pgoref("show", "--json", log).json()["colliding_ids"] == 1


def test_diff_compares_last_tables() -> None:
    found = pgoref("diff", "--json", LOGS / "host.log", LOGS / "hilog.log", code=1).json()
    assert found["added"] == [{"weight": 5250, "function": "#*#onScroll@5120"}]
    assert found["removed"] == [{"weight": 2481, "function": "func_main_0@1523"}]
    assert [
        (change["function"], change["before"], change["after"])
        for change in found["changed"]
        if "function" in change
    ] == [("#*#render@2210", 4438, 6838), ("#*#@3650", 9999, 10999)]
    pgoref("diff", LOGS / "hilog.log", "-", stdin=merged(HILOG))


def test_diff_pairs_methods_whose_ids_moved() -> None:
    moved = re.sub(rb" 10(1[34]) ", rb" 11\1 ", (LOGS / "awkward.log").read_bytes())
    found = pgoref("diff", "--json", LOGS / "awkward.log", "-", stdin=moved, code=1).json()
    assert (found["added"], found["removed"], found["changed"]) == ([], [], [])
    assert [(pair["old_name"], pair["function"]) for pair in found["renumbered"]] == [
        ("twin@1013", "twin@1113"),
        ("twin@1014", "twin@1114"),
    ]


def test_match_takes_names_without_ids() -> None:
    names = ["#~@0>#update", "#*#render@7", "func_main_0"]
    found = pgoref("match", "--json", LOGS / "hilog.log", *names).json()
    assert [name["match"] for name in found["names"]] == ["exact", "family", "none"]


def test_rotated_logs_merge_like_the_whole_in_any_order() -> None:
    second = HILOG.index(b"07-04 10:15:50")
    parts = {"0.log": HILOG[:second], "1.log": HILOG[second:], "copy.log": HILOG}
    for path, part in parts.items():
        Path(path).write_bytes(part)
    whole = merged(HILOG)
    for order in itertools.permutations(parts):
        assert pgoref("merge", *order, "-o", "-").raw == whole


def save(second: int, **methods: tuple[int, int]) -> dict[str, Any]:
    """A table of process 7, from each method's count and total."""
    return {
        "prefix": f"07-04 10:15:{second}.100 7 7 I C03F00/ArkCompiler: [trace] ",
        "rows": [
            {**row(name, ord(name), total), "count": count}
            for name, (count, total) in methods.items()
        ],
    }


@pytest.mark.parametrize(
    "logs, total, notes",
    [
        ([[save(10, f=(5, 50))], [save(20, f=(2, 20))]], 70, 0),
        ([[save(10, f=(2, 20), g=(1, 1))], [save(20, f=(5, 50))]], 70, 0),
        ([[save(10, f=(2, 20))], [save(20, f=(1, 9)), save(30, f=(5, 50))]], 70, 0),
        ([[save(20, f=(2, 20))], [save(10, f=(3, 30)), save(30, f=(5, 50))]], 70, 0),
        ([[save(10, f=(5, 50)), save(20, f=(2, 20))]], 70, 0),
        ([[save(10, f=(2, 20))], [save(20, f=(5, 50))]], 50, 1),
        ([[save(20, f=(5, 50)), save(10, f=(2, 20))]], 50, 0),
        ([[save(10, f=(2, 20), g=(1, 1), h=(1, 3))], [save(20, f=(5, 50), h=(1, 3))]], 50, 1),
        ([[save(10, f=(2, 20))], [save(20, f=(1, 99))], [save(30, f=(5, 50))]], 149, 1),
    ],
    ids=[
        "smaller-later",
        "method-vanishes",
        "starts-afresh",
        "was-ahead",
        "id-reused-in-one-log",
        "continues",
        "joined-backwards",
        "row-dropped",
        "another-between",
    ],
)
def test_one_id_is_one_process_only_if_the_tables_fit(
    logs: list[Any], total: int, notes: int
) -> None:
    paths = [encode({"format": "trace", "tables": log}, f"{i}.log") for i, log in enumerate(logs)]
    for order in itertools.permutations(paths):
        result = pgoref("merge", *order, "-o", "-")
        assert (totals(result.raw)[ord("f")], result.err.count("continues")) == (total, notes)


@pytest.mark.parametrize(
    "line", [b"4 threads 12 3\n", b"1 f 0 1 g 0 0 5\n", b"Ljava/io/File;\n", b"no_lbr\n", b"# x\n"]
)
def test_a_log_is_recognised_whatever_else_it_holds(line: bytes) -> None:
    for log in (line + HOST, line * 2000 + HOST, line + HOST + b"done\n" * 2000):
        assert merged(log) == merged(HOST)


def test_a_title_in_a_valid_profile_does_not_make_it_a_log() -> None:
    profile = b"# " + b"=" * 75 + b" PGO Trace " + b"=" * 75 + b"\nLa/B;\n"
    assert pgoref("decode", "-", stdin=profile).json()["format"] == "art"


def test_weights_multiply() -> None:
    tripled = pgoref("merge", "--weight", f"3,{LOGS / 'host.log'}", "-o", "-").raw
    assert totals(tripled) == {key: 3 * total for key, total in totals(HOST).items()}


def test_salvage_completes_a_cut_table_from_the_one_before() -> None:
    cut = HILOG[: HILOG.index(b"6.838")]
    assert "--salvage" in pgoref("show", "-", stdin=cut, code=1).err
    result = pgoref("merge", "--salvage", "-", "-o", "-", stdin=cut)
    assert "note: tables[1].end: is missing: the log ends after 5 of" in result.err
    assert totals(result.raw) == {**totals(merged(HILOG)), 2210: 4438}


def test_salvage_keeps_the_rows_around_each_loss() -> None:
    log = HOST[HOST.index(b"[trace] #*# ") :].replace(b"0.520", b"0,520").replace(b"3.27", b"?")
    result = pgoref("merge", "--salvage", "-", "-o", "-", stdin=log)
    assert re.findall(r":(\d+:\d+): note.*\[(.*)\]", result.err) == [
        ("1:9", "TRACE-STRAY"),
        ("3:164", "TRACE-TIME"),
        ("8:9", "TRACE-FOOTER"),
    ]
    assert sorted(totals(result.raw)) == [1523, 2210, 3301, 3650]


def test_a_salvaged_table_can_be_encoded() -> None:
    source = pgoref("decode", "--salvage", "-", stdin=HILOG.replace(b"0.388", b"?")).raw
    assert totals(merged(pgoref("encode", "-", "-o", "-", stdin=source).raw)) == totals(
        merged(HILOG)
    )


@pytest.mark.parametrize(
    "table, complaint",
    [
        ({"rows": [row("f ", 1, 1)]}, "tables[0].rows[0].name"),
        ({"rows": [row("f\ng", 1, 1)]}, "TRACE-STRAY"),
        ({"rows": [row("f", 1, 10**15 + 1)]}, "tables[0].rows[0].avg_us"),
        ({"save_and_rename_ms": 1.234567}, "TRACE-WRITABLE"),
        ({"prefix_changes": [{"line": 99, "prefix": ""}]}, "TRACE-WRITABLE"),
        ({"prefix": "x" * 10**6, "rows": [row("f", 1, 1)] * 1100}, "limit of 1 GiB"),
    ],
)
def test_encode_refuses_what_would_not_read_back(table: dict[str, Any], complaint: str) -> None:
    source = json.dumps({"format": "trace", "tables": [table]}).encode()
    assert complaint in pgoref("encode", "-", "-o", "a.log", stdin=source, code=1).err
    assert not Path("a.log").exists()


def test_merge_traces_its_own_stages() -> None:
    inputs = [LOGS / "host.log", LOGS / "hilog.log"]
    plain = pgoref("merge", *inputs, "-o", "-")
    traced = pgoref("merge", "--trace", *inputs, "-o", "-")
    assert (plain.err, plain.raw) == ("", traced.raw)
    (table,) = pgoref("decode", "--strict", "-", stdin=traced.err.encode()).json()["tables"]
    assert [(stage["name"], stage["count"]) for stage in table["rows"]] == [
        ("read", 2),
        ("add", 2),
        ("finish", 1),
        ("save", 1),
    ]


def test_a_valid_log_whose_prefix_is_a_utf16_mark_can_be_written_again() -> None:
    table = pgoref("encode", "-", "-o", "-", stdin=b'{"format": "trace", "tables": [{}]}').raw
    log = b"\n" + table.replace(b"[trace] ", b"\xff\xfe[trace] ")
    source = pgoref("decode", "--strict", "-", stdin=log).raw
    assert pgoref("encode", "-", "-o", "-", stdin=source).raw == log
