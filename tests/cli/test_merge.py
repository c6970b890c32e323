"""The merge command, on .ap files."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from ap_files import ABC, AP_SAMPLES, LOOPS, RUNS, SHAPES, ZOO, profile
from common import RELEASE, pgoref


def counted(path: str, taken: int) -> Path:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    return profile(path, {"method_idx": 9, "throws": [{"pc": 0, "taken": taken}]})


def count_in(path: str) -> int:
    return int(pgoref("decode", path).json()["sections"][0]["methods"][0]["throws"][0]["taken"])


def test_upstreams_result_in_either_order() -> None:
    inputs = [SHAPES, RUNS / "shapes-other.ap"]
    for order in (inputs, inputs[::-1]):
        result = pgoref("merge", *order, "-o", "-")
        assert (result.raw, result.err) == ((RUNS / "shapes+other.ap").read_bytes(), "")


def test_one_input_is_normalised() -> None:
    pgoref("merge", ZOO, "-o", "once.ap")
    names = [file["name"] for file in pgoref("decode", "once.ap").json()["files"]]
    assert names == [f"/opt/demo/{name}.abc" for name in ("arkstdlib", "zooapp", "zoolib")]
    once = Path("once.ap").read_bytes()
    assert pgoref("merge", "-", "-o", "-", stdin=once).raw == once


def test_folders_are_walked_without_hidden_files() -> None:
    for path, taken in (("runs/a.ap", 1), ("runs/deep/b.bap", 10), ("runs/.c.ap", 100)):
        counted(path, taken)
    pgoref("merge", "runs", "-o", "runs/all.ap")
    assert count_in("runs/all.ap") == 11


def test_a_list_as_people_save_it() -> None:
    counted("a b.ap", 1)
    counted("runs/c.ap", 10)
    Path("list").write_bytes(b"\xef\xbb\xbfa b.ap \r\n\r\nruns")
    pgoref("merge", "--list", "list", "-o", "out.ap")
    assert count_in("out.ap") == 11
    Path("list").write_text("a b.ap\n", encoding="utf-16")
    assert "UTF-16" in pgoref("merge", "--list", "list", "-o", "out.ap", code=2).err


def test_a_file_counts_once_and_keeps_its_weight() -> None:
    counted("runs/a.ap", 1)
    counted("runs/b.ap", 10)
    result = pgoref("merge", "runs", "./runs/a.ap", "--weight", "3,runs/b.ap", "-o", "out.ap")
    assert count_in("out.ap") == 31
    assert result.err.count("counted once") == 2


@pytest.mark.parametrize("weight", ["0,a.ap", "-1,a.ap", "1.5,a.ap", "a.ap", "2,"])
def test_a_bad_weight(weight: str) -> None:
    assert "--weight is" in pgoref("merge", "--weight", weight, "-o", "out.ap", code=2).err


def test_update_adds_to_a_total() -> None:
    pgoref("merge", counted("new.ap", 10), "--update", counted("all.ap", 1))
    assert count_in("all.ap") == 11


def test_a_bad_input_stops_the_merge_unless_it_is_skipped() -> None:
    good = counted("good.ap", 1)
    Path("cut.ap").write_bytes(good.read_bytes()[:-1])
    Path("empty.ap").touch()
    inputs = ["cut.ap", good, "empty.ap", profile("odd.ap", context="no checksum")]
    counted("out.ap", 77)
    before = sorted(os.listdir())
    assert "[AP-TRUNCATED]" in pgoref("merge", *inputs, "-o", "out.ap", code=1).err
    assert (count_in("out.ap"), sorted(os.listdir())) == (77, before)

    said = pgoref("merge", "--skip-invalid", *inputs, "-o", "out.ap").err.splitlines()
    assert [line.split(":")[0] for line in said if "skipped" in line] == [
        "cut.ap",
        "empty.ap",
        "odd.ap",
    ]
    assert count_in("out.ap") == 1
    assert "no valid input" in pgoref("merge", "--skip-invalid", "cut.ap", "-o", "x", code=1).err
    pgoref("merge", "--skip-invalid", good, "absent.ap", "-o", "x", code=2)


def test_two_builds_conflict_even_when_skipping() -> None:
    said = pgoref(
        "merge", "--skip-invalid", LOOPS, RUNS / "loops-v2.ap", "-o", "out.ap", code=1
    ).err
    for part in ("/loops.ap", "/loops-v2.ap", "/opt/demo/loops.abc", "[AP-MERGE-CHECKSUM]"):
        assert part in said
    assert os.listdir() == []


@pytest.mark.parametrize("order", [1, -1])
def test_a_class_conflict_names_both_files_and_the_method(order: int) -> None:
    moved = profile(
        "moved.ap",
        {"method_idx": 238, "class_idx": 289},
        name="/opt/demo/zooapp.abc",
        context="/opt/demo/zooapp.abc*5a9d3de1",
    )
    inputs = [counted("first.ap", 1), *[ZOO, moved][::order]]
    said = pgoref("merge", *inputs, "-o", "out.ap", code=1).err
    for part in ("zoo.ap", "moved.ap", "method 238 of /opt/demo/zooapp.abc", "[AP-MERGE-CLASS]"):
        assert part in said
    said = pgoref("merge", "--abc", ABC, *inputs, "-o", "out.ap", code=1).err
    assert "method 238 (LApp;.ask:(Animal)) of" in said


def test_a_result_over_the_cap_names_the_way_out() -> None:
    inputs = [
        profile(f"{odd}.ap", *({"method_idx": 2 * i + odd} for i in range(32768))) for odd in (0, 1)
    ]
    said = pgoref("merge", *inputs, "-o", "out.ap", code=1).err
    assert "--dialect ohos7" in said and "[AP-SECTION-CAP]" in said
    assert not Path("out.ap").exists()
    pgoref("merge", "--dialect", "ohos7", *inputs, "-o", "out.ap")
    pgoref("check", "--dialect", "ohos7", "out.ap")


def test_memory_follows_the_result() -> None:
    pgoref("gen", "--seed", 1, "--size", "256K", "-o", "0.ap", program=RELEASE)
    inputs = [shutil.copy("0.ap", f"{i}.ap") for i in range(1, 129)]
    limited = ["sh", "-c", 'ulimit -d 8192 && exec "$@"', "sh", str(RELEASE)]
    merged = subprocess.check_output([*limited, "merge", *inputs, "-o", "-"])
    assert merged == pgoref("merge", "--weight", "128,0.ap", "-o", "-").raw


def test_every_sample_merge() -> None:
    cases = [
        (sorted(folder.glob("in*.ap")), folder / "merged.ap")
        for folder in (AP_SAMPLES / "upstream-writer/merge").iterdir()
    ]
    for row in (AP_SAMPLES / "vm/merged/INPUTS.tsv").read_text().splitlines()[1:]:
        output, names = row.split("\t")
        cases.append(
            (
                [AP_SAMPLES / f"vm/profiles/{name}.ap" for name in names.split()],
                AP_SAMPLES / "vm/merged" / output,
            )
        )
    assert len(cases) == 15
    for inputs, expected in cases:
        for order in (inputs, inputs[::-1]):
            result = pgoref("merge", *order, "-o", "-", code=0 if expected.exists() else 1)
            assert result.raw == (expected.read_bytes() if expected.exists() else b""), expected


def test_a_link_back_to_a_folder_ends_the_descent() -> None:
    Path("runs/deeper").mkdir(parents=True)
    Path("runs/deeper/up").symlink_to("..")
    Path("runs/deeper/a.fdata").write_text("1 f 0 1 g 0 0 5\n")
    result = pgoref("merge", "runs/", "-o", "-")
    assert (result.out, result.err) == ("1 f 0 1 g 0 0 5\n", "")


def test_valid_profiles_of_two_formats_are_never_skipped() -> None:
    Path("a.fdata").write_text("1 f 0 1 g 0 0 5\n")
    Path("b.txt").write_text("La/B;\n")
    for inputs in (["a.fdata", "b.txt"], ["b.txt", "a.fdata"]):
        assert "--format" in pgoref("merge", "--skip-invalid", *inputs, "-o", "-", code=1).err
        assert (
            pgoref("merge", "--skip-invalid", "--format=art", *inputs, "-o", "-").out == "La/B;\n"
        )
