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


def replay(harness: str, *arguments: str) -> subprocess.CompletedProcess[str]:
    command = [BUILD / "checked" / "bin" / harness, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, f"on {done.stdout.split()[-1:]}: {done.stderr}"
    return done


@pytest.mark.parametrize("harness", HARNESSES)
@pytest.mark.parametrize("script, options", [("seeds", []), ("corpus", ["-runs=0"])])
def test_seeds_saved_inputs_and_the_corpus_find_nothing(
    harness: str, script: str, options: list[str]
) -> None:
    command = [sys.executable, "-B", ROOT / f"fuzz/scripts/{script}.py", ".", harness]
    subprocess.run(command, check=True)
    inputs = sorted(map(str, Path(harness).iterdir()))
    assert replay(harness, *options, *inputs).stdout.split() == inputs != []


def test_a_fuzzed_command_reaches_no_file_or_program_outside_its_sandbox(
    monkeypatch: pytest.MonkeyPatch,
) -> None:
    here = Path.cwd()
    Path("sandboxes").mkdir()
    Path("mine").write_text("LMine;\n")
    monkeypatch.setenv("TMPDIR", str(here / "sandboxes"))
    monkeypatch.setenv("FUZZ_SHOW", "1")

    def run(harness: str, names: str, *words: object) -> str:
        head = "\n".join(["", f"a {names}", *map(str, words)]).encode()
        Path("input").write_bytes(SEPARATOR.join([head, b"La;\n", b"Lb;\n"]))
        return replay(harness, "-runs=0", "input").stderr

    assert '"La;"' in run("command", "", "decode", "a")
    for path in ("mine", "../../mine", here / "mine", "x/../../../mine"):
        assert "cannot be opened" in run("command", "", "decode", path)
        assert "cannot be opened" in run("command", f"link>{path}", "decode", "link")
        assert '"Lb;"' in run("command", str(path), "decode", path)
        run("command", f"link>{path}", "merge", "a", "-o", "link")
        run("command", "", "merge", "a", "--update", path)
        run("command", "", "gen", "--count=1", "-o", f"{path}.d")
    assert "timeout" in run("runner", "", "shrink", "a", "-o", "b", "--", "touch", here / "ran")
    assert Path("mine").read_text() == "LMine;\n"
    assert sorted(path.name for path in here.rglob("*")) == ["input", "mine", "sandboxes"]


def test_a_call_that_the_sandbox_does_not_know_stops_the_build() -> None:
    Path("new.c").write_text("#include <unistd.h>\nint new(char *p) { return truncate(p, 0); }")
    Path("empty.c").write_text("int empty;")
    subprocess.run(["cc", "-c", "new.c", "empty.c"], check=True)
    command = [ROOT / "fuzz/sandbox/confine", "out.o", "empty.o", "new.o"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1 and "calls truncate" in done.stderr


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


OVERFLOW = """
#include <pgoref/support/arena.h>
int main(void) {
    pgoref_buffer b = {0};
    arena memory = {0};
    put_text(&b, "abc");
    const volatile uint8_t *data = b.data;
    size_t size = %s;
    for (size_t i = 0; i < size; i++) (void)data[i];
    puts("within");
    fflush(stdout);
    return data[size];
}
"""


@pytest.mark.parametrize(
    "size",
    [
        "b.size",
        "(put_decimal(&b, 12), b.size)",
        '(put_format(&b, "%d", 12), b.size)',
        "(buffer_string(&b), buffer_truncate(&b, 1), b.size)",
        "(data = arena_allocate(&memory, 8, 1), arena_allocate(&memory, 8, 1), 8)",
    ],
)
def test_asan_sees_the_first_spare_byte_of_a_buffer_or_an_arena(size: str) -> None:
    Path("overflow.c").write_text("#include <stdio.h>" + OVERFLOW % size)
    flags = ["-D_GNU_SOURCE", "-DPGOREF_POISON", "-fsanitize=address,undefined"]
    archives = [BUILD / "checked" / name for name in ("libpgoref-support.a", "libpgoref.a")]
    libraries = ["-ldeflate", "-lyajl", "-lunistring"]
    command = ["cc", *flags, f"-I{ROOT}/ref/include", "overflow.c", *archives, *libraries]
    subprocess.run(command, check=True)
    done = subprocess.run(["./a.out"], capture_output=True, text=True)
    assert done.stdout == "within\n" and "use-after-poison" in done.stderr
