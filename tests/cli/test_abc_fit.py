"""Whether an .ap profile fits its bytecode. The offsets are those that upstream's disassembler
gives for corpus/recorded/abc/kinds.abc and kindslib.abc."""

import copy
import json
import shutil
import struct
import subprocess
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

from ap_files import ABC, AP_SAMPLES, LOOPS, SHAPES, ZOO, profile, sealed
from common import CHECKED, RELEASE, encode, pgoref

KINDS = ABC / "kinds.ap"
BOTH = ["--abc", ABC / "kinds.abc", "--abc", ABC / "kindslib.abc"]
DOG, PET, LEAF, MAIN, OOPS, FOREIGN_BASE, SIZE = 0x115, 0x147, 0x16F, 0x1E9, 0x26D, 0xE8, 1288
BASE, MIDDLE, STRANGER = 0x94, 0x102, 0x119  # in the second file
ASK, LOOP, CALLS, JUMPS, RISKY = range(5)  # the methods of the profile
ASK_CODE = 0x2E4

Method = dict[str, Any]


def real() -> Any:
    return pgoref("decode", KINDS, program=RELEASE).json()


def methods(source: Any) -> list[Method]:
    listed: list[Method] = source["sections"][0]["methods"]
    return listed


def misfits(*args: object) -> list[tuple[str, int]]:
    done = subprocess.run([CHECKED, "match", "--json", *map(str, args)], capture_output=True)
    assert done.stdout, done.stderr
    report = json.loads(done.stdout)
    assert done.returncode == (report["misfits"] > 0) != report["fits"]
    assert report["misfits"] == len(report["largest_misfits"])
    return [(row["rule"], int(row["weight"])) for row in report["largest_misfits"]]


def receiver(class_idx: int, file: int = 0) -> Callable[[Method], None]:
    return lambda m: m["caches"][0]["slots"].append({"class_idx": class_idx, "file": file})


def record(kind: str, pc: int) -> Callable[[Method], None]:
    return lambda m: m[kind].append({"pc": pc} | ({} if kind == "caches" else {"taken": 7}))


def counter(kind: str, key: str, value: int) -> Callable[[Method], None]:
    return lambda m: m[kind][0].update({key: value})


CASES: list[tuple[int, Callable[[Method], Any], str | None, int]] = [
    (LOOP, lambda m: m.update(class_idx=DOG), "METHOD", 100),
    (LOOP, lambda m: m.update(method_idx=0x213), "METHOD", 100),
    (LOOP, lambda m: m.update(method_idx=0xFA, class_idx=FOREIGN_BASE), "METHOD", 100),
    (LOOP, lambda m: m.update(method_idx=0x1B0, class_idx=LEAF), "METHOD", 100),  # a field
    (ASK, lambda m: m.update(method_idx=0x262, caches=[]), None, 0),  # which has no code
    (ASK, lambda m: m.update(method_idx=0x1BA, class_idx=LEAF, caches=[]), None, 0),
    (RISKY, lambda m: m["throws"].pop(0), "THROW", 190),
    (RISKY, lambda m: m["throws"].pop(1), "THROW", 200),
    (RISKY, lambda m: m["throws"].clear(), "THROW", 190),
    (RISKY, lambda m: m["branches"].clear(), None, 0),
    (CALLS, lambda m: m["caches"].pop(2), None, 0),
    (ASK, record("branches", 5), "PC-RANGE", 7),
    (ASK, record("throws", 2**32 - 1), "PC-RANGE", 7),
    (ASK, record("caches", 5), "PC-RANGE", 0),
    (ASK, record("caches", 1), "PC-START", 0),
    (ASK, record("branches", 3), "PC-START", 7),
    (RISKY, record("throws", 11), "PC-START", 7),
    (ASK, record("branches", 4), "PC-KIND", 7),
    (ASK, record("branches", 0), "PC-KIND", 7),
    (RISKY, record("throws", 8), "PC-KIND", 7),
    (RISKY, record("caches", 10), "PC-KIND", 0),
    (LOOP, record("caches", 9), "PC-KIND", 0),  # a call that is not virtual
    (ASK, receiver(SIZE), "RECEIVER", 0),
    (ASK, receiver(2**32 - 1), "RECEIVER", 0),
    (ASK, receiver(0), "RECEIVER", 0),
    (ASK, receiver(PET + 1), "RECEIVER", 0),
    (ASK, receiver(0x1FE), "RECEIVER", 0),
    (CALLS, receiver(FOREIGN_BASE), "RECEIVER", 0),
    (ASK, receiver(PET, file=1), "RECEIVER", 0),
    (ASK, receiver(2**32 - 1, file=-1), None, 0),
    (ASK, receiver(SIZE, file=-1), None, 0),
    (ASK, receiver(SIZE, file=2), None, 0),  # which is not given
    (ASK, receiver(PET), None, 0),
    (ASK, receiver(OOPS), "RECEIVER-TYPE", 0),
    (ASK, receiver(LEAF), "RECEIVER-TYPE", 0),
    (CALLS, receiver(BASE, file=1), None, 0),
    (CALLS, receiver(MIDDLE, file=1), None, 0),
    (CALLS, receiver(STRANGER, file=1), "RECEIVER-TYPE", 0),
    (CALLS, receiver(DOG), "RECEIVER-TYPE", 0),
    (LOOP, counter("branches", "taken", 2**63 - 1), None, 0),
    (LOOP, counter("branches", "taken", 2**63), "COUNTER", 2**63 + 1),
    (LOOP, counter("branches", "not_taken", 2**64 - 1), "COUNTER", 2**64 - 1),
    (RISKY, counter("throws", "taken", 2**63 - 1), None, 0),
    (RISKY, counter("throws", "taken", 2**63), "COUNTER", 2**63),
]


@pytest.mark.parametrize("method, change, rule, weight", CASES)
def test_each_side_of_each_rule(
    method: int, change: Callable[[Method], None], rule: str | None, weight: int
) -> None:
    source = real()
    change(methods(source)[method])
    path = encode(source, "in.ap")
    assert misfits(path, "--program", ABC) == ([(f"ABC-{rule}", weight)] if rule else [])
    [verdict] = pgoref("check", "--json", path, *BOTH, code=int(bool(rule))).json()
    assert [e["rule"] for e in verdict.get("errors", [])] == ([f"ABC-{rule}"] if rule else [])


def test_every_rule_of_fit_has_a_case() -> None:
    ids = {rule["id"] for rule in pgoref("rules", "--all", "--json").json()}
    tested = {f"ABC-{rule}" for _, _, rule, _ in CASES}
    text = "".join(path.read_text() for path in Path(__file__).parent.glob("test_abc*.py"))
    for rule in (rule for rule in ids - tested if rule.startswith("ABC-")):
        assert rule in text or f'"{rule[4:]}"' in text, rule


def test_check_gives_the_place_of_the_first_misfit() -> None:
    source = real()
    methods(source)[CALLS]["caches"][3]["slots"].append({"class_idx": 0xABCDEF, "file": 0})
    methods(source)[RISKY]["throws"].clear()
    path = encode(source, "in.ap")
    [error] = pgoref("check", "--json", path, *BOTH, code=1).json()[0]["errors"]
    assert error["path"] == "sections[0].methods[2].caches[3].slots[1].class_idx"
    assert error["offset"] == path.read_bytes().index(struct.pack("<I", 0xABCDEF))
    assert "past the end of" in error["message"]


def test_every_real_profile_fits() -> None:
    samples = [p for p in AP_SAMPLES.glob("vm/*/*.ap") if not p.name.startswith("throws")]
    assert len(samples) == 35  # the bytecode of the others was not kept
    for path in [*samples, KINDS]:
        programs = [AP_SAMPLES / "vm/abc", ABC]
        report = pgoref("match", "--json", path, "--program", *programs, program=RELEASE).json()
        assert (report["misfits"], report["unchecked_weight"]) == (0, 0), path


def test_an_ancestor_is_looked_for_in_every_given_file() -> None:
    source = real()
    receiver(LEAF)(methods(source)[ASK])
    del source["files"][1:]
    path = encode(source, "in.ap")
    assert misfits(path, "--program", *BOTH[1::2]) == [("ABC-RECEIVER-TYPE", 0)]
    assert "could not be checked (6)" in pgoref("match", path, "--program", BOTH[1]).err


@pytest.mark.parametrize(
    "is_paired, order, fits", [(True, -1, True), (False, 1, True), (False, -1, False)]
)
def test_an_ancestor_comes_from_a_paired_file_or_else_the_first(
    is_paired: bool, order: int, fits: bool
) -> None:
    """A Leaf receives calls of Base. In the other library, Middle extends Stranger."""
    library = bytearray((ABC / "kindslib.abc").read_bytes())
    struct.pack_into("<I", library, MIDDLE + len(b"\x11LMiddle;\0"), STRANGER)
    Path("other.abc").write_bytes(sealed(bytes(library)))
    source = real()
    if not is_paired:
        del source["files"][1:]
    libraries = [ABC / "kindslib.abc", "other.abc"][::order]
    found = misfits(encode(source, "in.ap"), "--program", ABC / "kinds.abc", *libraries)
    assert {rule for rule, _ in found} == (set() if fits else {"ABC-RECEIVER-TYPE"})


def test_a_second_checksum_does_not_hide_a_file() -> None:
    source = real()
    source["context"] += ":/opt/demo/kindslib.abc*00000001"
    assert misfits(encode(source, "in.ap"), "--program", ABC) == [("ABC-STALE", 0)]


@pytest.mark.parametrize("given", [[ABC], ["link"], ["copy.abc", ABC]])
def test_a_decoy_does_not_hide_the_file_at_the_very_path(given: list[object]) -> None:
    Path("link").symlink_to(ABC)
    shutil.copy(ABC / "kinds.abc", "copy.abc")
    source = real()
    source["context"] += f":{ABC}/kinds.abc*00000001"
    assert misfits(encode(source, "in.ap"), "--program", *given) == [("ABC-STALE", 0)]


@pytest.mark.parametrize("spelling", ["468525F4", "0468525f4"])
def test_a_checksum_must_be_spelt_as_the_compiler_spells_it(spelling: str) -> None:
    source = pgoref("decode", LOOPS, program=RELEASE).json()
    source["context"] = source["context"].replace("468525f4", spelling)
    path = encode(source, "in.ap")
    assert misfits(path, "--program", ABC) == [("ABC-STALE", 0)]
    assert pgoref("merge", path, "--program", ABC).raw == pgoref("merge", LOOPS).raw


# ---- The verdict, and merge ----


def test_the_limit() -> None:
    source = real()
    methods(source)[JUMPS]["branches"] = [{"pc": 7, "taken": 600}]
    methods(source)[LOOP]["method_idx"] += 1  # 100 of 900
    command = ["match", encode(source, "in.ap"), "--program", ABC, "--max-stale"]
    assert "11.1%" in pgoref(*command, "11.2").out
    pgoref(*command, "12%")
    report = pgoref(*command, "11.1", "--json", code=1).json()
    assert report["stale_weight"] == pytest.approx(1 / 9) and not report["fits"]
    for wrong in ("-1", "101", "x", ""):
        assert "from 0 to 100" in pgoref(*command, wrong, code=2).err


@pytest.mark.parametrize(
    "change, code",
    [
        (record("caches", 1), 0),
        (lambda m: m.update(method_idx=0x1FF), 0),
        (lambda m: m.update(class_idx=DOG), 1),
        (receiver(SIZE), 1),
    ],
)
def test_no_limit_accepts_what_is_fatal_to_the_compiler(change: Any, code: int) -> None:
    source = real()
    change(methods(source)[ASK])
    command = ["match", "--json", encode(source, "in.ap"), "--program", ABC, "--max-stale"]
    assert ("can crash" in pgoref(*command, 99, code=code).err) == bool(code)
    assert pgoref(*command, 100).json()["fits"] == (code == 0)


def test_no_limit_accepts_a_stale_file_without_weight() -> None:
    shutil.copy(ABC / "loops.abc", "kindslib.abc")
    pgoref("match", KINDS, "--program", ABC / "kinds.abc", ".", "--max-stale", 99, code=1)


def test_the_stale_weight_is_at_most_all() -> None:
    source = real()
    for branch in methods(source)[JUMPS]["branches"]:
        branch["taken"] = 2**64 - 1
    report = pgoref("match", "--json", encode(source, "in.ap"), "--program", ABC, code=1).json()
    assert report["stale_weight"] == pytest.approx(1)


def test_the_largest_misfits_come_first() -> None:
    source = real()
    methods(source)[ASK]["branches"] = [{"pc": 10 + i, "taken": i * 7 % 30} for i in range(30)]
    command = ["match", "--json", encode(source, "in.ap"), "--program", ABC, "--top", 3]
    report = pgoref(*command, code=1).json()
    assert [(r["weight"], r["name"]) for r in report["largest_misfits"]] == [
        (weight, "LMain;.ask:(Pet)") for weight in (29, 28, 27)
    ]
    assert [(r["rule"], r["misfits"]) for r in report["by_rule"]] == [("ABC-PC-RANGE", 30)]


def test_merge_leaves_out_only_the_misfits() -> None:
    wanted = real()
    source = copy.deepcopy(wanted)
    for change in (record("branches", 3), receiver(OOPS)):
        change(methods(source)[ASK])
    methods(source)[RISKY]["throws"][0]["taken"] = 2**63
    methods(source)[JUMPS]["class_idx"] = PET
    methods(wanted)[ASK]["caches"] = []
    methods(wanted)[RISKY]["throws"][0]["taken"] = 0
    del methods(wanted)[JUMPS]
    result = pgoref("merge", encode(source, "in.ap"), "--program", ABC, "-o", "-")
    assert result.raw == pgoref("merge", encode(wanted, "wanted.ap"), "-o", "-").raw
    assert "in.ap: note: left out 4 misfits" in result.err


def test_a_sum_that_is_too_large_is_left_out() -> None:
    pgoref("merge", "--weight", f"{2**57},{KINDS}", "--program", ABC, "-o", "sum.ap")
    assert misfits("sum.ap", "--program", ABC) == []


@pytest.mark.parametrize("name", ["loops.abc", "renamed.abc"])
def test_an_old_run_merges_with_a_new_one_once_its_stale_part_is_gone(name: str) -> None:
    new = AP_SAMPLES / "vm/profiles/loops-v2.ap"
    shutil.copy(ABC / "loops-v2.abc", name)
    pgoref("merge", LOOPS, new, "-o", "-", code=1)
    both = pgoref("merge", LOOPS, new, "--program", name, "-o", "-")
    assert both.raw == pgoref("merge", new, "-o", "-").raw


def test_a_skipped_input_does_not_choose_the_kind_of_program() -> None:
    Path("bad.txt").write_text("La/B;\njunk junk\n")
    result = pgoref("merge", "bad.txt", LOOPS, "--skip-invalid", "--program", ABC, "-o", "-")
    assert result.raw == pgoref("merge", LOOPS, "-o", "-").raw


def test_the_wrong_program_does_not_empty_a_running_total() -> None:
    shutil.copy(LOOPS, "total.ap")
    command = ["merge", LOOPS, SHAPES, "--program", ABC / "shapes.abc"]
    assert "is not replaced" in pgoref(*command, "--update", "total.ap", code=1).err
    assert Path("total.ap").read_bytes() == LOOPS.read_bytes()
    assert "100.0% of the weight" in pgoref(*command, "-o", "other.ap").err


def test_damaged_bytecode_is_not_skipped_as_a_profile_is() -> None:
    Path("bad.abc").write_bytes(b"PANDA")
    pgoref("merge", LOOPS, "--skip-invalid", "--program", "bad.abc", "-o", "out.ap", code=1)
    assert not Path("out.ap").exists()


@pytest.mark.parametrize(
    "args, complaint",
    [
        (["--max-stale", "1"], "need --program"),
        (["--mapping", LOOPS], "needs --program"),
        (["--program", ABC, "--mapping", LOOPS], "take none"),
        (["--program", "."], "holds no code"),
    ],
)
def test_wrong_uses(args: list[object], complaint: str) -> None:
    assert complaint in pgoref("match", LOOPS, *args, code=2).err


def test_a_trace_has_no_program() -> None:
    pgoref("gen", "--format", "trace", "-o", "a.log")
    assert "cannot be compared" in pgoref("match", "a.log", "--program", ABC, code=2).err


# ---- Pairing ----


def test_a_rebuilt_library_takes_its_section_and_its_receivers_with_it() -> None:
    shutil.copy(ABC / "loops.abc", "zoolib.abc")
    found = misfits(ZOO, "--program", ABC / "zooapp.abc", "zoolib.abc")
    assert found == [("ABC-STALE", 150), ("ABC-STALE", 0)]


def test_a_file_that_is_not_given_is_unchecked() -> None:
    result = pgoref("match", "--json", ZOO, "--program", ABC / "zooapp.abc")
    assert result.json()["unchecked_weight"] == pytest.approx(150 / 201)
    assert "shows little" in result.err


def place(path: str, bytecode: Path) -> str:
    outer, _, entry = path.partition("!/")
    Path(outer).parent.mkdir(parents=True, exist_ok=True)
    if entry:
        with zipfile.ZipFile(outer, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(bytecode, entry)
    else:
        shutil.copy(bytecode, outer)
    return outer


MODULE = "/data/bundle/feed/ets/modules_static.abc"
NAMESAKES = [
    (MODULE, "feed.hsp!/ets/modules_static.abc", True),
    (MODULE, "out/feed-default-signed.hap!/ets/modules_static.abc", True),
    (MODULE, "feed/build/default/ets/modules_static.abc", True),
    (MODULE, "./ets/modules_static.abc", True),
    (MODULE, "entry.hap!/ets/modules_static.abc", False),
    (MODULE, "feeder/ets/modules_static.abc", False),
    (MODULE, "feed/ets/classes.abc", False),
    ("/data/feed.hap/ets/modules_static.abc", "feed/modules_static.abc", True),
    ("modules_static.abc", "feed/modules_static.abc", True),
    ("/data/loops.zip", "new/loops.zip!/classes.abc", True),
    ("/data/loops.zip", "new/other.zip!/classes.abc", False),
    ("/data/a/lib.abc", "b/lib.abc", True),
]


@pytest.mark.parametrize("path, given, is_namesake", NAMESAKES)
def test_only_a_namesake_makes_an_entry_stale(path: str, given: str, is_namesake: bool) -> None:
    source = real()
    source["context"] += f":{path}*00000001"
    found = misfits(
        encode(source, "in.ap"), "--program", *BOTH[1::2], place(given, ABC / "loops.abc")
    )
    assert found == [("ABC-STALE", 0)] * is_namesake


@pytest.mark.parametrize("path, given, is_namesake", NAMESAKES)
def test_a_file_without_an_entry_is_paired_by_name(
    path: str, given: str, is_namesake: bool
) -> None:
    source = profile("in.ap", {"method_idx": 0x1FE, "class_idx": MAIN}, name=path)
    result = pgoref("decode", "--to", "aptool", source, "--abc", place(given, ABC / "kinds.abc"))
    assert ("ask:(Pet)" in result.out) == ("only its name pairs it" in result.err) == is_namesake


def test_two_namesakes_pair_with_nothing() -> None:
    source = profile("in.ap", {"method_idx": 0x1FE, "class_idx": MAIN})
    given = [place("x/a.abc", ABC / "kinds.abc"), place("y/a.abc", ABC / "loops.abc")]
    assert misfits(source, "--program", *given) == [("ABC-UNMATCHED", 0)]


# ---- Bytecode that was changed ----


def changed(source: Any, *edits: tuple[int, bytes]) -> list[object]:
    """Writes kinds.abc with these bytes replaced, and the profile for it."""
    data = bytearray((ABC / "kinds.abc").read_bytes())
    for offset, new in edits:
        data[offset : offset + len(new)] = new
    struct.pack_into("<I", data, 16, len(data))
    Path("kinds.abc").write_bytes(whole := sealed(bytes(data)))
    source["context"] = source["context"][:-8] + whole[11:7:-1].hex()
    return [encode(source, "in.ap"), "--program", "kinds.abc", ABC / "kindslib.abc"]


@pytest.mark.parametrize(
    "offset, new, rule",
    [
        (12, b"\0\1\0\x08", "VERSION"),
        (12, b"\0\0\0\4", "VERSION"),
        (32, b"\xff\xff", "CLASS"),
        (0x4C, b"\x07\x05", "CLASS"),  # a class at the last byte
        (0x123, b"\x08", "CLASS"),  # an unknown tag
        (0x129, b"\x05", "CLASS"),  # a method of Dog that says it is of Pet
        (0x208, b"\x07\x05", "CODE"),
        (ASK_CODE + 4, b"\xc5", "CODE"),
        (ASK_CODE + 4, b"\x22", "CODE"),  # half a jump
        (ASK_CODE + 4, b"\xff", "CODE"),  # only a prefix
    ],
)
def test_bytecode_that_cannot_be_compared(offset: int, new: bytes, rule: str) -> None:
    args = changed(real(), (offset, new))
    result = pgoref("match", *args, code=1)
    assert result.out == "" and result.err.startswith("in.ap: cannot use kinds.abc, offset")
    assert f"[ABC-{rule}]" in result.err
    assert "ask:(Pet)" in pgoref("decode", "--to", "aptool", "in.ap", "--abc", "kinds.abc").out


def with_code(code: bytes) -> list[tuple[int, bytes]]:
    """The edits that give Main.ask this code, of at most 2 MB."""
    size = bytes([len(code) & 127 | 128, len(code) >> 7 & 127 | 128, len(code) >> 14])
    return [(0x208, struct.pack("<I", SIZE)), (SIZE, b"\0\0" + size + b"\0" + code)]


@pytest.mark.parametrize(
    "version, code",
    [
        (b"\0\0\0\5", "b5 00 00  b8 00 00 00 00 00  ff 0f 00"),
        (b"\0\0\0\6", "b8 00 00 00 00 00  eb 04 00  ff 10"),
        (b"\0\1\0\7", "b8 00 00  b9 00 00 00 00 00  eb 04 00 00  ff 15 00"),
    ],
)
def test_the_version_gives_the_sizes(version: bytes, code: str) -> None:
    source = real()
    start = bytes.fromhex(code)
    methods(source)[ASK].update(caches=[], branches=[{"pc": len(start), "taken": 1}])
    del methods(source)[1:]
    assert misfits(*changed(source, (12, version), *with_code(start + b"\x22\0"))) == []


@pytest.mark.parametrize("copies, code", [(4, 0), (5, 1)])
def test_the_limit_on_shared_code(copies: int, code: int) -> None:
    source = real()
    source["files"] = [{"name": f"/{i}/kinds.abc"} for i in range(copies)]
    one = [{"method_idx": 0x1FE, "class_idx": MAIN}]
    source["sections"] = [{"file": i, "methods": one} for i in range(copies)]
    result = pgoref("match", *changed(source, *with_code(bytes(10**6))), code=code)
    assert ("[ABC-CODE-SIZE]" in result.err) == bool(code)


def oops_as(flags: bytes, superclass: int, tags: bytes) -> list[tuple[int, bytes]]:
    """The edits that define the class Oops again, at the end of the file and in its region."""
    body = b"\x0dLOops;\0" + struct.pack("<I", superclass) + flags + b"\0\0" + tags + b"\0"
    end = struct.pack("<I", SIZE + len(body))
    return [(0x5C, struct.pack("<I", SIZE)), (0x6C, end), (SIZE, body)]


@pytest.mark.parametrize(
    "flags, superclass, tags, fits",
    [
        (b"\0", DOG, b"", True),
        (b"\0", MAIN, b"", False),
        (b"\0", 0, b"\1\2\7\0\5\0\2\1", True),  # implements Main and Pet, and has a language
        (b"\0", 0, b"\1\1\7\0", False),
        (b"\x80\x04", DOG, b"", False),  # an interface
        (b"\0", SIZE, b"", True),  # a cycle, of which nothing is known
    ],
)
def test_subtypes(flags: bytes, superclass: int, tags: bytes, fits: bool) -> None:
    source = real()
    receiver(SIZE)(methods(source)[ASK])
    found = misfits(*changed(source, *oops_as(flags, superclass, tags)))
    assert found == ([] if fits else [("ABC-RECEIVER-TYPE", 0)])


# ---- gen --abc ----


def sites(source: Any) -> dict[int, list[list[int]]]:
    kinds = ("caches", "branches", "throws")
    return {m["method_idx"]: [[r["pc"] for r in m[k]] for k in kinds] for m in methods(source)}


def test_a_generated_profile_has_the_sites_that_the_vm_counts() -> None:
    pgoref("gen", *BOTH, "--count", 30, "-o", "out")
    made = [json.loads(path.read_bytes()) for path in Path("out").glob("seed-*.json")]
    assert len(made) == 30 and all(sites(source) == sites(real()) for source in made)
    slots = [slot for source in made for slot in methods(source)[ASK]["caches"][0]["slots"]]
    assert {slot["class_idx"] for slot in slots if isinstance(slot, dict)} == {DOG, PET}


def test_each_broken_profile_breaks_only_its_rule() -> None:
    pgoref("gen", *BOTH, "--break", "all", "--count", 8, "-o", "out")
    cases = json.loads(Path("out/manifest.json").read_bytes())
    assert len({case["rule"] for case in cases}) == 10
    for case in cases:
        command = ["match", "--json", Path("out", case["file"]), "--program", *BOTH[1::2]]
        report = pgoref(*command, code=1, program=RELEASE).json()
        assert [row["rule"] for row in report["by_rule"]] == [case["rule"]]


def test_a_generated_size() -> None:
    big = ["--abc", AP_SAMPLES / "vm/abc/big.abc"]
    made = pgoref("gen", *big, "--size", "20K", "-o", "-").raw
    assert len(made) == pytest.approx(20480, rel=0.05)
    pgoref("check", "-", *big, stdin=made)
    assert "the nearest has" in pgoref("gen", *big, "--size", "9M", "-o", "-", code=2).err


def test_a_generated_profile_names_an_archive_as_the_vm_does() -> None:
    given = [
        place("a.zip!/classes.abc", ABC / "loops.abc"),
        place("b.hap!/x.abc", ABC / "kinds.abc"),
    ]
    made = pgoref("gen", "--abc", given[0], "--abc", given[1], "-o", "-").raw
    files = pgoref("decode", "-", stdin=made).json()["files"]
    assert [file["name"] for file in files] == ["a.zip", "b.hap/x.abc"]


@pytest.mark.parametrize(
    "args, code, complaint",
    [
        (["--break", "ABC-THROW"], 2, "only a profile for given bytecode"),
        ([*BOTH, "--break", "AP-MAGIC"], 2, "not a rule of fitting"),
        ([*BOTH, "--format", "art"], 2, "not made for bytecode"),
        ([*BOTH, "--shape", "throws=9"], 2, "the bytecode decides"),
        (["--abc", ABC / "loops.abc", "--break", "ABC-THROW"], 1, "no place"),
        (["--abc", ABC / "loops.abc", "--break", "all"], 0, "left out ABC-THROW"),
    ],
)
def test_what_gen_cannot_make(args: list[object], code: int, complaint: str) -> None:
    assert complaint in pgoref("gen", *args, "-o", "out", code=code).err
