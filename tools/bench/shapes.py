"""Inputs that invite a command to multiply two sizes. Each docstring is the shape's title."""

import random
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

import programs
from profiles import encode, generate
from stopwatch import Bench, Command

Maker = Callable[[Bench, int], Command]


class Shape(NamedTuple):
    format: str
    n: int
    title: str
    make: Maker  # writes its files in the working folder


SHAPES: list[Shape] = []


def shape(name: str, n: int) -> Callable[[Maker], Maker]:
    def add(make: Maker) -> Maker:
        SHAPES.append(Shape(name, n, f"{name}: {make.__doc__}", make))
        return make

    return add


def write_lines(path: str, lines: Iterable[str]) -> None:
    Path(path).write_text("".join(line + "\n" for line in lines))


def copies(path: str, count: int) -> list[str]:
    return [shutil.copy(path, f"{i}-{path}") for i in range(count)]


def ap_of_files(bench: Bench, names: list[str], methods: int) -> None:
    """Makes the file "a"."""
    hot = [{"method_idx": m, "branches": [{"pc": 0, "taken": 1}]} for m in range(methods)]
    sections = [{"file": i, "methods": hot} for i in range(len(names))]
    encode(bench, "ap", {"files": [{"name": name} for name in names], "sections": sections}, "a")


# ---- .ap ----


@shape("ap", 500)
def many_edits(bench: Bench, n: int) -> Command:
    """`patch` with n edits of a file of n methods"""
    ap_of_files(bench, ["a.abc"], n)
    edits = (f"--set=sections[0].methods[{i}].class_idx=7" for i in range(n))
    return bench.pgoref("patch a -o -", *edits)


@shape("ap", 400)
def many_file_filters(bench: Bench, n: int) -> Command:
    """`show` with n of --file, on n files"""
    ap_of_files(bench, [f"/data/app/{i}.abc" for i in range(n)], 1)
    return bench.pgoref("show a", *(f"--file={i}.abc" for i in range(n)))


@shape("ap", 200)
def many_class_filters(bench: Bench, n: int) -> Command:
    """`decode --to aptool` with n of --class, on n classes"""
    programs.ark_program(bench, n)
    filters = (f"--class=Lapp/C{i};" for i in range(n))
    return bench.pgoref("decode --dialect=ohos7 --to aptool --abc app.abc app.ap", *filters)


@shape("ap", 200)
def many_method_filters(bench: Bench, n: int) -> Command:
    """`show` with n of --method, on n classes"""
    programs.ark_program(bench, n)
    return bench.pgoref("show --abc app.abc app.ap", *(f"--method=run{9 + i}:" for i in range(n)))


@shape("ap", 1000)
def long_file_name(bench: Bench, n: int) -> Command:
    """`show --top n` of a file with a name of n bytes"""
    ap_of_files(bench, ["x" * n], n)
    return bench.pgoref(f"show --top {n} a")


@shape("ap", 400)
def many_weights(bench: Bench, n: int) -> Command:
    """`merge` of n inputs, each with a --weight"""
    generate(bench, "ap", 300, "a.ap")
    return bench.pgoref("merge -o -", *(f"--weight=2,{path}" for path in copies("a.ap", n)))


@shape("ap", 100)
def many_inputs_for_bytecode(bench: Bench, n: int) -> Command:
    """`merge --program` of n inputs, for 10n classes"""
    programs.ark_program(bench, 10 * n, 4000)
    return bench.pgoref("merge --program app.abc -o -", *copies("app.ap", n))


@shape("ap", 100)
def many_bytecode_files(bench: Bench, n: int) -> Command:
    """`check --abc` of n profiles, with n bytecode files"""
    programs.ark_program(bench, 3)
    libraries = (programs.abc_file(3, f"lib{random.getrandbits(128):x}") for _ in range(n))
    by_checksum = {library[8:12]: library for library in libraries}
    for checksum, library in by_checksum.items():
        Path(f"{checksum.hex()}.abc").write_bytes(library)
    return bench.pgoref("check --abc .", *copies("app.ap", n))


# ---- .fdata ----


@shape("fdata", 2000)
def many_locals(bench: Bench, n: int) -> Command:
    """`match` of n locals init/f<i>.c/1 against n symbols called init"""
    write_lines("a", (f"1 init/f{i}.c/1 0 1 init/f{i}.c/1 4 0 1" for i in range(n)))
    write_lines("names", (f"{16 * i:016x} t init" for i in range(n)))
    return bench.pgoref("match a -", stdin="names")


@shape("fdata", 2000)
def long_member_of_family(bench: Bench, n: int) -> Command:
    """`match` of n names against one member of their family, of n bytes"""
    write_lines("a", [f"1 f.llvm.{'1' * n} 0 1 g 0 0 1"])
    write_lines("names", (f"f.llvm.{i}" for i in range(n)))
    return bench.pgoref("match a -", stdin="names")


@shape("fdata", 100)
def many_inputs_for_elf(bench: Bench, n: int) -> Command:
    """`merge --program` of n inputs, for 10n functions of link-time families"""
    names = [f"f{i}.llvm.{i}" for i in range(10 * n)]
    Path("app").write_bytes(programs.elf_file(names))
    Path("a.fdata").write_text(programs.fdata_for(names[:10]))
    return bench.pgoref("merge --program app -o -", *copies("a.fdata", n))


@shape("fdata", 500)
def many_globs(bench: Bench, n: int) -> Command:
    """`conform --list` of 2n cases, with n of --case and n globs of known failures"""
    write_lines("known", (f"seed-{2 * i + 1}-*" for i in range(n)))
    line = f"conform --format fdata --list --generated {2 * n} --known-failures known"
    return bench.pgoref(line, *(f"--case=seed-{2 * i}" for i in range(n)))


# ---- ART ----


@shape("art", 7500)
def long_method_with_caches(bench: Bench, n: int) -> Command:
    """`diff` of a method with a name of n bytes and n/4 inline caches"""
    method = f"HLa;->{'m' * n}()V"
    write_lines("a", [method])
    write_lines("b", [method + "+" + "".join(f"]LR{i};LC;" for i in range(n // 4))])
    return bench.pgoref("diff a b", may_find=True)


@shape("art", 2000)
def many_wildcards(bench: Bench, n: int) -> Command:
    """`match` of n rules HSPL**/C<i>;->**(**)** against n names"""
    write_lines("a", (f"HSPL**/C{i};->**(**)**" for i in range(n)))
    write_lines("names", (f"Lapp/C{i};->run()V" for i in range(n)))
    return bench.pgoref("match a -", stdin="names")


def wildcards_that_all_match(bench: Bench, n: int, names: Iterable[str]) -> Command:
    """The rules spell their numbers in binary, with ? and a."""
    write_lines("a", (f"L{i:014b}**;".replace("0", "?").replace("1", "a") for i in range(n)))
    write_lines("names", (f"L{14 * 'a'}{name};" for name in names))
    return bench.pgoref("match a -", stdin="names")


@shape("art", 1000)
def one_name_for_all_wildcards(bench: Bench, n: int) -> Command:
    """`match` of n wildcard rules against n copies of a name that they all cover"""
    return wildcards_that_all_match(bench, n, n * [""])


@shape("art", 50)
def all_names_for_all_wildcards(bench: Bench, n: int) -> Command:
    """`match` of n wildcard rules against n names that they all cover"""
    return wildcards_that_all_match(bench, n, map(str, range(n)))


@shape("art", 500)
def long_wildcard(bench: Bench, n: int) -> Command:
    """`match` of a wildcard rule of n bytes against a name of 2n"""
    write_lines("a", [f"La**{n * 'a'}b;"])
    return bench.pgoref(f"match a L{2 * n * 'a'}b;")


def filtered_rules(bench: Bench, n: int, line: str, option: str) -> Command:
    write_lines("a", (f"HSPLapp/p{i}/C;->run()V" for i in range(n)))
    return bench.pgoref(line, *(f"{option}=Lapp/p{2 * i}/**" for i in range(n)))


@shape("art", 1000)
def many_patterns(bench: Bench, n: int) -> Command:
    """`show` with n of --pattern, on n rules"""
    return filtered_rules(bench, n, "show a", "--pattern")


@shape("art", 1000)
def many_exclusions(bench: Bench, n: int) -> Command:
    """`merge` with n of --exclude, on n rules"""
    return filtered_rules(bench, n, "merge a -o -", "--exclude")


@shape("art", 50)
def many_patterns_on_wildcards(bench: Bench, n: int) -> Command:
    """`show` with n of --pattern, on n wildcard rules"""
    write_lines("a", (f"HSPLapp/p{i}/**->**(**)**" for i in range(n)))
    return bench.pgoref("show a", *(f"--pattern=Lapp/p{2 * i}/**" for i in range(n)))


@shape("art", 100)
def many_inputs_for_dex(bench: Bench, n: int) -> Command:
    """`merge --program` of n inputs with a stale wildcard, for n classes"""
    programs.apk("app.apk", n)
    write_lines("a.txt", ["La/C0;", "HSPLgone/**->**(**)**"])
    return bench.pgoref("merge --program app.apk -o -", *copies("a.txt", n))


# ---- PGO Trace ----


@shape("trace", 1000)
def large_run_among_small(bench: Bench, n: int) -> Command:
    """`show` of a run of 4n methods, among n runs of one"""

    def table(rows: int, time: int) -> object:
        return {
            "rows": [
                {"id": i, "name": "f", "count": 1, "avg_us": time, "total_us": time}
                for i in range(rows)
            ]
        }

    tables = [table(4 * n, n), *(table(1, 1 + i) for i in range(n))]
    encode(bench, "trace", {"format": "trace", "tables": tables}, "a")
    return bench.pgoref("show --tables separate a")
