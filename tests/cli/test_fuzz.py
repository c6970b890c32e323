"""The harnesses on their seeds and saved inputs, the mutator, and the example for implementers."""

import ctypes
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from common import BUILD, RELEASE, ROOT, pgoref

HARNESSES = sorted(path.name for path in BUILD.glob("checked/bin/*") if path.name != "all")
MUTATOR = BUILD / "libpgoref-mutator.so"
CASES = ROOT / "corpus" / "cases" / "ap"
SEPARATOR = b"\n--8<--\n"


def mutated(data: bytes, seed: int, capacity: int = 4096) -> bytes:
    mutate = ctypes.CDLL(str(MUTATOR)).pgoref_mutate
    mutate.restype = ctypes.c_size_t
    room = ctypes.create_string_buffer(data, capacity)
    sizes = ctypes.c_size_t(len(data)), ctypes.c_size_t(capacity)
    size = mutate(room, *sizes, ctypes.c_uint64(seed), None)
    assert size <= capacity
    return room.raw[:size]


def test_every_saved_input_has_its_harness() -> None:
    assert "decode" in HARNESSES
    assert {path.parent.name for path in ROOT.glob("fuzz/saved/*/*")} <= set(HARNESSES)


@pytest.mark.parametrize("harness", HARNESSES)
def test_seeds_and_saved_inputs_find_nothing(harness: str) -> None:
    subprocess.run([sys.executable, "-B", ROOT / "fuzz/scripts/seeds.py", ".", harness], check=True)
    inputs = sorted(map(str, Path(harness).iterdir()))
    command = [BUILD / "checked" / "bin" / harness, *inputs]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, f"on {done.stdout.split()[-1:]}: {done.stderr}"
    assert done.stdout.split() == inputs != []


def test_mutations_get_past_the_checksum_and_the_sizes() -> None:
    seed = (CASES / "full.ap").read_bytes()
    results = {mutated(seed, number) for number in range(600)} - {seed}
    names = [f"{number}.ap" for number in range(len(results))]
    for name, data in zip(names, results):
        Path(name).write_bytes(data)
    errors = pgoref("check", *names, code=1, program=RELEASE).err.splitlines()
    rules = Counter(line.rpartition("[")[2] for line in errors if line.endswith("]"))
    assert len(rules) >= 25
    assert rules["AP-CHECKSUM]"] + rules["AP-TRUNCATED]"] < len(results) / 8
    assert rules.total() < len(results) * 0.95  # the others are valid


def test_one_file_is_mutated_within_the_capacity() -> None:
    one = (CASES / "example.ap").read_bytes()
    both = one + SEPARATOR + one
    results = [mutated(both, seed, len(both) + 4).split(SEPARATOR) for seed in range(200)]
    changes = {(first != one, second != one) for first, second in results}
    assert changes == {(False, False), (False, True), (True, False)}


@pytest.mark.parametrize(
    "verdict, complaint",
    [
        (
            '!pgoref_check(&(pgoref_input){.bytes = {d, n}, .format = pgoref_format_named("ap")})',
            "",
        ),
        ("n > 0", "accepted a violation of AP-"),
        ("n == 0", "refused a valid file"),
    ],
)
def test_the_example_tells_a_wrong_parser_from_a_right_one(verdict: str, complaint: str) -> None:
    Path("parser.c").write_text(
        "#include <pgoref/pgoref.h>\n"
        f"bool your_parser_accepts(const uint8_t *d, size_t n) {{ return {verdict}; }}"
    )
    sources = [ROOT / "fuzz/example/differential.c", ROOT / "fuzz/replay.c", "parser.c"]
    subprocess.run(["cc", f"-I{ROOT}/ref/include", *sources, MUTATOR, "-o", "example"], check=True)
    done = subprocess.run(["./example", *CASES.glob("*.ap")], capture_output=True, text=True)
    assert (done.returncode != 0) == bool(complaint) and complaint in done.stderr
