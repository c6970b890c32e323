"""Which files `merge` reads, how often, and what it may replace."""

import os
import subprocess
from pathlib import Path

import pytest
from common import CHECKED, RECORDED, RELEASE, encode, pgoref


def samples(path: str, count: int, header: str = "no_lbr") -> Path:
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(f"{header}\n1 f 0 {count}\n")
    return Path(path)


def total(count: int) -> str:
    return f"no_lbr\n1 f 0 {count}\n"


@pytest.mark.parametrize("option", ["--skip-invalid", "--salvage"])
@pytest.mark.parametrize(
    "command",
    [
        "merge total new -o total",
        "merge new --update total",
        "merge total -o total",
        "merge link -o total",
    ],
)
def test_an_output_that_is_not_read_whole_is_not_replaced(command: str, option: str) -> None:
    cut = total(5) + "1 g 0 12"
    Path("total").write_text(cut)
    Path("link").symlink_to("total")
    samples("new", 1)
    pgoref(*command.split(), option, code=2 if "total new" in command else 1)
    assert Path("total").read_text() == cut


def test_decode_does_not_replace_what_it_salvages() -> None:
    cut = total(5) + "1 g 0 12"
    Path("p").write_text(cut)
    assert "another file" in pgoref("decode", "--salvage", "p", "-o", "./p", code=1).err
    assert Path("p").read_text() == cut


def test_a_folder_walk_leaves_the_output_out() -> None:
    samples("runs/a", 1), samples("runs/b", 2)
    for _ in range(2):
        pgoref("merge", "runs", "-o", "runs/all")
        assert Path("runs/all").read_text() == total(3)
    with open("runs/all", "wb") as out:
        subprocess.run([CHECKED, "merge", "runs", "-o", "-"], stdout=out, check=True)
    assert Path("runs/all").read_text() == total(3)


@pytest.mark.parametrize("inputs", ["a all", "a ./all", "a --weight 2,all", "--list list", "a -"])
def test_an_output_among_several_inputs_is_refused(inputs: str) -> None:
    samples("a", 1), samples("all", 2)
    Path("list").write_text("a\nall\n")
    with open("all") as stdin:
        command = [CHECKED, "merge", *inputs.split(), "-o", "all"]
        done = subprocess.run(command, stdin=stdin, capture_output=True, text=True)
    assert done.returncode == 2 and "--update all" in done.stderr
    assert Path("all").read_text() == total(2)


def test_one_input_may_be_its_own_output() -> None:
    Path("a").write_text("no_lbr\r\n1 f 0 1\r\n1 f 0 2\r\n")
    pgoref("merge", "a", "a", "-o", "a")
    assert Path("a").read_text() == total(3)


def test_update_starts_a_total_and_counts_it_once() -> None:
    samples("runs/a", 1)
    for expected, inputs in enumerate([["runs/a"], ["runs"], ["runs/a", "runs/all"]], start=1):
        pgoref("merge", *inputs, "--update", "runs/all")
        assert Path("runs/all").read_text() == total(expected)
    Path("touched").touch()
    pgoref("merge", "runs/a", "--update", "touched")
    assert Path("touched").read_text() == total(1)
    for wrong in (["--update", "-"], ["--update", "runs"], ["--update", "x", "-o", "y"]):
        pgoref("merge", "runs/a", *wrong, code=2)


def test_concurrent_updates_lose_nothing() -> None:
    samples("a", 1)
    Path("link").symlink_to("all")
    command = [RELEASE, "merge", "a", "--update"]
    merges = [subprocess.Popen([*command, ("all", "link")[i % 2]]) for i in range(60)]
    assert [merge.wait() for merge in merges] == [0] * 60
    assert Path("all").read_text() == total(60)
    assert sorted(os.listdir()) == ["a", "all", "link"]


@pytest.mark.parametrize("weights", [["3,w/a", "5,w"], ["5,w", "3,w/a"], ["3,w/a", "5,w/./a"]])
def test_two_weights_for_one_file_are_an_error(weights: list[str]) -> None:
    samples("w/a", 1)
    said = pgoref("merge", *(f"--weight={w}" for w in weights), "-o", "-", code=2).err
    assert "has the weights" in said
    assert pgoref("merge", "w", "--weight=3,w/a", "--weight=3,w", "-o", "-").out == total(3)


def test_a_folder_walk_leaves_temporary_files_out() -> None:
    samples("runs/profile.ap", 1), samples("runs/profile.ap.4242.tmp", 2)
    merged = pgoref("merge", "runs", "-o", "-")
    assert merged.out == total(1) and "profile.ap.4242.tmp: note: is left out" in merged.err
    assert pgoref("merge", "runs", "runs/profile.ap.4242.tmp", "-o", "-").out == total(3)


def test_skip_invalid_skips_links_that_lead_nowhere() -> None:
    samples("runs/a", 1)
    Path("runs/dangling").symlink_to("nothing")
    Path("runs/loop").symlink_to("loop")
    for inputs in (["runs"], ["runs/a", "runs/dangling", "runs/loop"]):
        pgoref("merge", *inputs, "-o", "-", code=2)
        merged = pgoref("merge", "--skip-invalid", *inputs, "-o", "-")
        assert merged.out == total(1) and merged.err.count("skipped") == 2
    pgoref("merge", "--skip-invalid", "runs", "mistyped", "-o", "-", code=2)


def test_folders_that_link_to_each_other_are_entered_once() -> None:
    folders = range(50)
    for i in folders:
        samples(f"d{i}/run", 1)
        for k in folders:
            Path(f"d{i}/to{k}").symlink_to(f"../d{k}")
    command = [CHECKED, "merge", "d0", "-o", "-"]
    assert subprocess.check_output(command, timeout=60, text=True) == total(50)


@pytest.mark.parametrize("name", ["cut.fdata", "prof.fdata.4242"])
@pytest.mark.parametrize(
    "text", ["", "\n", "n", "no_l", "no_lbr", "no_lbr\n", "1", "1 ma", "1 f 0"]
)
def test_salvage_goes_on_after_a_file_without_a_record(name: str, text: str) -> None:
    Path(name).write_text(text)
    samples("whole", 1)
    for inputs in ([name, "whole"], ["whole", name]):
        pgoref("merge", *inputs, "-o", "-", code=1)
        merged = pgoref("merge", "--salvage", *inputs, "-o", "-")
        assert merged.out == total(1) and f"{name}: note: left out" in merged.err
    pgoref("merge", "--salvage", name, "-o", "out", code=1)
    assert not Path("out").exists()


def test_salvage_still_stops_at_what_is_no_cut_text() -> None:
    samples("whole", 1)
    Path("cut.ap").write_bytes((RECORDED / "ap/shapes.ap").read_bytes()[:50])
    Path("notes").write_text("These runs are from Monday.\nAsk before you delete them.\n")
    Path("branches").write_text("1 f 0 1 g 0 0 1\n")
    for other in ("cut.ap", "notes", "branches"):
        pgoref("merge", "--salvage", "whole", other, "-o", "-", code=1)


def test_a_header_without_events_merges_with_any() -> None:
    samples("none", 1), samples("cycles", 2, "no_lbr cycles:"), samples(
        "calls", 4, "no_lbr branches"
    )
    for inputs in (["none", "cycles"], ["cycles", "none"]):
        assert pgoref("merge", *inputs, "-o", "-").out == "no_lbr cycles:\n1 f 0 3\n"
    said = pgoref("merge", "none", "cycles", "calls", "-o", "-", code=1).err
    assert "those of cycles " in said and "[FDATA-MERGE-EVENTS]" in said


def test_a_file_for_ohos7_is_read_by_all_but_the_strict_commands() -> None:
    branches = [{"pc": pc, "taken": 1} for pc in range(53000)]
    source = {"files": [{"name": "a"}], "sections": [{"methods": [{"method_idx": 1}]}]}
    small = encode(source, "small.ap")
    source["sections"][0]["methods"][0]["branches"] = branches
    large = encode(source, "large.ap", "--dialect", "ohos7")
    for command in ("check", "decode", "show --dialect ohos6", "merge --dialect ohos6 -o out"):
        assert "[AP-SECTION-CAP]" in pgoref(*command.split(), large, code=1).err
    assert pgoref("show", "--json", large).json()["branches"] == 53000
    assert pgoref("diff", "--json", small, large, code=1).json()["records_changed"] == 106000
    assert pgoref("match", "--json", large, "a:1").json()["exact"] == 1
    for inputs in ([small, large], [large, small]):
        merged = pgoref("merge", *inputs, "-o", "-")
        assert merged.raw == large.read_bytes() and "written for ohos7" in merged.err


def test_a_merge_of_files_for_ohos6_stays_within_ohos6() -> None:
    for name, first in (("a.ap", 0), ("b.ap", 30000)):
        method = {"method_idx": 1, "branches": [{"pc": first + pc} for pc in range(30000)]}
        encode({"files": [{"name": "a"}], "sections": [{"methods": [method]}]}, name)
    assert "[AP-SECTION-CAP]" in pgoref("merge", "a.ap", "b.ap", "-o", "-", code=1).err
