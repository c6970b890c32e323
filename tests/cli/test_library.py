"""The library as other programs see it."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from common import BUILD, ROOT, encode, pgoref

INCLUDE = ROOT / "ref" / "include"
HEADERS = sorted(INCLUDE.rglob("*.h"))
PLAIN_HEADERS = [
    path for path in HEADERS if not re.search("content|support", str(path.relative_to(INCLUDE)))
]
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
LIBRARIES = ["-ldeflate", "-lyajl", "-lunistring"]
CORPUS_CASE = ROOT / "corpus" / "cases" / "ap" / "example.ap"
MAIN = """
#include <stdio.h>
int main(int argc, char **argv)
{
    static uint8_t data[999];
    const pgoref_bytes file = {data, fread(data, 1, sizeof data, fopen(argv[argc - 1], "rb"))};
    printf("%d %d", (int)taken(file, 0, 157, 8), (int)taken(file, 0, 157, 9));
}
"""


def output_of(*command: object) -> str:
    return subprocess.run(
        [*map(str, command)], check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def write_the_headers_example(path: str, main: str = MAIN) -> None:
    example = re.findall(r"^ \*     (.*)", (INCLUDE / "pgoref" / "ap.h").read_text(), re.MULTILINE)
    Path(path).write_text("\n".join(example) + main)


@pytest.mark.parametrize("compiler, language", [("cc", "c"), ("c++", "c++")])
def test_each_header_stands_alone(compiler: str, language: str) -> None:
    assert output_of(compiler, *STRICT, "-fsyntax-only", "-x", language, *PLAIN_HEADERS) == ""


def test_each_helper_header_stands_alone() -> None:
    assert output_of("cc", *STRICT, "-D_GNU_SOURCE", "-fsyntax-only", "-I", INCLUDE, *HEADERS) == ""


def test_the_command_builds_on_the_shared_library() -> None:
    objects = [
        BUILD / "obj" / path.relative_to(ROOT).with_suffix(".o")
        for path in (ROOT / "tools").rglob("*.c")
        if path.parent.name != "bench"
    ]
    ours = [BUILD / f"libpgoref{name}" for name in ("-program.a", "-support.a", ".so.0")]
    libraries = [*ours, *LIBRARIES, "-lmd", "-lelf", "-lminizip"]
    output_of("cc", *objects, *libraries, f"-Wl,-rpath,{BUILD}")
    assert output_of("./a.out", "show", CORPUS_CASE) == pgoref("show", CORPUS_CASE).out


def test_the_example_works_from_cpp() -> None:
    write_the_headers_example("main.cpp")
    output_of("c++", *STRICT, "-I", INCLUDE, "main.cpp", BUILD / "libpgoref.a", *LIBRARIES)
    assert output_of("./a.out", CORPUS_CASE) == "1 0"


THREADS = """
#include <pthread.h>
#include <stdio.h>

typedef struct {
    pgoref_bytes file;
    uint32_t method_idx;
    uint64_t expected, wrong;
} job;

static void *ask(void *context)
{
    job *j = context;
    for (int i = 0; i < (j->file.size < 999 ? 200000 : 20); i++) {
        j->wrong += taken(j->file, 0, j->method_idx, 8) != j->expected;
    }
    return NULL;
}

int main(int argc, char **argv)
{
    static uint8_t data[2][1 << 23];
    job jobs[2] = {{{data[0], 0}, 157, 1, 0}, {{data[1], 0}, 9, 77, 0}};
    pthread_t threads[2];
    for (int i = 0; i < argc - 1; i++) {
        jobs[i].file.size = fread(data[i], 1, sizeof data[i], fopen(argv[i + 1], "rb"));
        pthread_create(&threads[i], NULL, ask, &jobs[i]);
    }
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
    printf("%d", (int)(jobs[0].wrong + jobs[1].wrong));
}
"""


@pytest.mark.parametrize("files", [1, 6])
def test_the_example_works_in_threads_and_on_large_files(files: int) -> None:
    methods = [{"method_idx": 9, "branches": [{"pc": 8, "taken": 77}]}]
    methods += [{"method_idx": 10 + i} for i in range(60000 if files > 1 else 0)]
    names = [{"name": f"file{i}"} for i in range(files)]
    sections = [{"file": i, "methods": methods} for i in range(files)]
    other = encode({"files": names, "sections": sections}, "other.ap")
    write_the_headers_example("main.c", THREADS)
    output_of("cc", "-O2", "-pthread", "-I", INCLUDE, "main.c", BUILD / "libpgoref.a", *LIBRARIES)
    assert output_of("./a.out", CORPUS_CASE, other) == "0"


def test_the_core_can_be_copied_and_calls_only_adler32() -> None:
    shutil.copytree(ROOT / "ref" / "ap" / "core", "core")
    Path("core/pgoref").mkdir()
    for header in ("ap.h", "bytes.h"):
        shutil.copy(INCLUDE / "pgoref" / header, "core/pgoref")
    output_of(
        "cc", "-std=c11", "-O2", *STRICT, "-Icore", "-r", *Path("core").glob("*.c"), "-o", "c.o"
    )
    symbols = [line.split()[-2:] for line in output_of("nm", "c.o").splitlines()]
    outside = {name for kind, name in symbols if kind not in "Ttr"}
    assert outside - {"memset"} == {"libdeflate_adler32"}  # a compiler makes that of a plain loop
    write_the_headers_example("main.c")
    output_of("cc", *STRICT, "-Icore", "main.c", "c.o", "-ldeflate")
    assert output_of("./a.out", CORPUS_CASE) == "1 0"


@pytest.mark.parametrize(
    "library, option",
    [("libpgoref.a", "-g"), ("libpgoref-program.a", "-g"), ("libpgoref.so.0", "-D")],
)
def test_exactly_the_public_names_are_exported(library: str, option: str) -> None:
    declared = {
        name
        for header in HEADERS
        if (header.name == "program.h") == ("program" in library)
        for name in re.findall(
            r"^(?!typedef|static)\w[\w *]*\b(pgoref_\w+)\(", header.read_text(), re.M
        )
    }
    listed = output_of("nm", option, "--defined-only", "-j", BUILD / library).split()
    assert {name for name in listed if not name.endswith(":")} == declared


def test_the_library_for_profiles_needs_none_of_those_for_programs() -> None:
    needed = output_of("nm", "-Duj", BUILD / "libpgoref.so.0").split()
    assert "malloc" in [name.split("@")[0] for name in needed]
    assert [name for name in needed if re.match("g?elf|unz|cs_|dlopen", name)] == []


def test_a_release_build_has_no_mutant_switch() -> None:
    assert b"PGOREF_MUTANT" not in (BUILD / "pgoref").read_bytes()
    assert pgoref("--version").out.startswith("pgoref 0.")


def test_the_manuals_example_reads_any_format() -> None:
    manual = (ROOT / "ref" / "README.md").read_text()
    Path("main.c").write_text(manual.split("```c\n")[1].split("```")[0])
    output_of("cc", "-I", INCLUDE, "main.c", BUILD / "libpgoref.so.0", f"-Wl,-rpath,{BUILD}")
    for profile, name, expected in [
        (CORPUS_CASE.read_bytes(), "a:157", b"  not_taken at 8: 200\n"),
        (b"no_lbr\n1 f.llvm.1 a 5\n", "f.llvm.1", b"1 functions\n  sample at 10: 5\n"),
    ]:
        assert expected in subprocess.check_output(["./a.out", name], input=profile)
