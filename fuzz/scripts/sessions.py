"""Seeds for the harnesses that run the command. ../harnesses/README.md describes their form."""

import re
import shlex
from collections.abc import Iterator

from fixtures import NASTY, PROFILES, SEPARATOR, SUITES, TEMPLATES

CAP = 1 << 20
CONDITIONS = ("memory=00 disk=00", "terminal memory=23", "colour disk=03")


def session(conditions: str, line: str, files: dict[str, bytes]) -> bytes:
    head = "\n".join([conditions, " ".join(files), *shlex.split(line)])
    return SEPARATOR.join([head.encode(), *files.values()])


def named_in(line: str, files: dict[str, bytes]) -> dict[str, bytes]:
    """The files that the line names, also by their folder."""
    words = re.split(r"[ ,=]", line)
    return {name: data for name, data in files.items() if re.split("[/>]", name)[0] in words}


def suite(*parts: str) -> dict[str, bytes]:
    return {name: data for name, data in SUITES.items() if any(part in name for part in parts)}


COMMANDS = """
--help
--version
gen --help
merge -h
rules
rules --all --json
rules --why --format art --dialect r8
rules AP-MAGIC
check -q bad.ap a.ap a.txt
check runs a.ap
check --json --dialect portable a.txt b.txt missing
check --format fdata b.fdata a.ap
check --abc abc zoo.ap
explain --abc abc --json zoo.ap
decode a.ap -o link
decode --to aptool --abc abc --class LApp; --method ask --file zooapp.abc zoo.ap
decode --salvage b.fdata -o b.fdata
decode --strict b.txt
encode a.json -o=out
patch a.ap --set files[0].name=b --flip end-1:7 --repeat sections[0] --no-reseal -o -
patch a.txt --remove lines[1] --append 0a -o a.txt
gen --seed 1 --size 1K --shape branches=20 -o out
gen --format art --break ART-FLAG-CLASS -o -
gen --format fdata --size 200 --count 2 -o g
gen --format trace --size 1500 --break all -o g
gen --dialect r8 --size 100 --break all -o g
merge runs --weight 3,a.ap --skip-invalid --trace -o out
merge --list list a.ap runs --skip-invalid --update total
merge zoo.ap --update zoo2.ap --abc abc
merge a.fdata b.fdata --salvage --weight 2,c.fdata -o -
merge --flags H --pattern La/** a.txt -o out
merge --exclude La/B;->m*(**)** a.txt -o out
merge --tables separate a.log b.log -o out
merge -q a.fdata c.fdata
merge a.ap
merge-fdata a.fdata c.fdata a.fdata -print=exec --q
merge-fdata a.fdata,c.fdata -o=c.fdata
merge-fdata runs
merge-fdata -version
merge old.log new.log -o out
merge --skip-invalid a.fdata b.fdata c.fdata -o out
check --abc loops.abc loops.ap
show --abc loops.abc loops.ap
show --top 1 --abc abc --method main zoo.ap
diff --top 2 --json zoo.ap zoo2.ap
diff --salvage a.fdata b.fdata
diff a.fdata c.fdata
diff --salvage a.txt b.txt
diff --tables cumulative a.log b.log
match a.fdata -
match zoo.ap --program abc app.hap --max-stale 5%
match --json --top 1 loops.ap --program loops.abc
merge zoo.ap zoo2.ap --program app.hap -o out
merge loops.ap --program loops.abc --skip-invalid -o out
gen --abc kinds.abc --break all -o g
gen --abc app.hap --seed 2 -o out
match --json --abc abc zoo.ap LApp;.ask:(Animal)
"""


def commands() -> Iterator[bytes]:
    lines = COMMANDS.strip().splitlines()
    for name in ("a.ap", "a.fdata", "c.fdata", "a.txt", "a.log"):
        lines += [f"explain {name}", f"decode {name}", f"show {name}", f"show --json {name}",
                  f"merge {name} -o out", f"match {name} main draw La/B; g.lto_priv.9"]
    lines += ["explain bad.ap", "explain b.txt", f"check {shlex.quote(NASTY)}"]
    for line in lines:
        files = named_in(line, PROFILES) | (suite("g/man") if line.endswith(" g") else {})
        yield from (session(conditions, line, files) for conditions in CONDITIONS)
    words = {"words": b"'a.fdata' d\n-o \"o\\ut\"", "d/.e": b"", "a.fdata": PROFILES["a.fdata"]}
    yield from (session(conditions, "merge-fdata @words", words) for conditions in CONDITIONS)


def recipes() -> Iterator[bytes]:
    for conditions in CONDITIONS:
        for parts in (("family",), ("merge",), ("writer",), ("real", "r.ap"), ("o/",)):
            for options in ("", "--small", "--check"):
                line = f"corpus --corpus c --format ap -o o {options}"
                yield session(conditions, line, suite("ap/1", *parts))
        for name in ("art", "fdata", "trace"):
            yield session(conditions, f"corpus --corpus c --format {name} -o o", suite(name))
        yield session(conditions, "corpus --corpus c -o o", suite("corpus/", "family"))
        yield session(conditions, "corpus -o o", suite("corpus/"))


# Each is a line, and parts of the names of its files.
RUNS = [
    ("conform --corpus c -v --junit j --html h --beside saved --name '<x>' -- p {}",
     "ap/1 family saved"),
    ("conform --corpus c --json --known-failures known --write-failures w -- p {} {out}",
     "ap/1 known"),
    ("conform --corpus c --persistent -j 2 --require-rule -- p", "ap/1 family"),
    ("conform --corpus c --rerun saved --fail-fast --keep k --persistent -- 'p q' '\x01\n'",
     "ap/1 saved"),
    ("conform --corpus c --encoder --html h -- p {} {out}", "ap/1 writer"),
    ("conform --corpus c --merge --timeout 1 --memory 1M -- p {}", "ap/1 merge"),
    ("conform --corpus c --to aptool --level lenient --skip b --case '*' -- p {}", "ap/1"),
    ("conform --corpus c --format art --generated 2 --seed 5 --verdict-only -- p {}", "art"),
    ("conform --rule 'AP-*' -- p", "corpus/"),
    ("conform --corpus c --list --json --generated 3", "ap/1"),
    ("conform --corpus c --fuzz 0.2 --save s -- p {}", "ap/1"),
    ("conform --corpus c --fuzz 0.2 --json --encoder --persistent -- p", "ap/1"),
    ("conform --corpus c --fuzz 0.2 --format art --merge -- p {}", "art"),
    ("shrink a.ap -o out -- p {}", ""),
    ("shrink bad.ap -o out --persistent -- p", ""),
    ("shrink b.txt -o - -- p {}", ""),
    ("shrink --encoder a.ap -o out -- p {} {out}", ""),
    ("shrink --merge a.fdata a.fdata -o small -- p {}", ""),
]
REPLIES = [
    "answer",
    "contradict",
    "garble 9\n\nanswer",
    f"error {NASTY}\nerror b\nsignal 10",
    "write {}\nprint 0\nexit 0\n\nprint 1 AP-MAGIC\nexit 1",
    "noise\nexit 3\n\nswell\n\nflood\n\nbegin 0\n\nprint a\nprint -1",
    "deaf\nprint 0",
]


def runs() -> Iterator[bytes]:
    for number, (line, parts) in enumerate(RUNS):
        for turn, replies in enumerate(REPLIES, number):
            files = suite(*parts.split()) | named_in(line, PROFILES)
            files |= {"replies": replies.encode(), "last": b"error x\nexit 2" * (turn % 4 == 3)}
            yield session(f"signal=60 {CONDITIONS[turn % 3]}", line, files)


def large_inputs() -> Iterator[bytes]:
    for name, template in TEMPLATES.items():
        other = {f"2{name}": re.sub(b"(?<!:)<n>", b"<n>0", template).replace(b"1\n", b"2\n")}
        if name.endswith(".json"):
            yield session("", f"encode {name} -o out", {name: template})
            continue
        for command in ("check", "explain", "decode", "show"):
            yield session("", f"{command} {name}", {name: template})
        for line in (f"diff {name} 2{name}", f"merge {name} 2{name} -o out"):
            tables = " --tables separate" if name.endswith(".log") else ""
            yield session("", line + tables, {name: template} | other)
        names = b"{La/C<n>;->m()V\ninit\nf<n>\ng.lto_priv.<n>\n*N}"
        yield session("", f"match {name} -", {name: template, "-": names})
    patterns = {"p.txt": b"{HL**/C<n>;->**(**)**\nHL**->m<n>(**)**\n*N}",
                "-": b"{La/C<n>;->m<n>()V\n*N}"}
    yield session("", "match p.txt -", patterns)
    for line in ("patch records.ap -o out {--flip=sections[0].methods[0].chunk_size *N}",
                 "show sections.ap {--file=f<n> *N}",
                 "merge rules.txt -o out {--pattern=La/C<n>; --exclude=L**/C<n>0; *N}",
                 "show --top 1M methods.ap",
                 "decode --to aptool methods.ap"):
        yield session("", line, named_in(line, TEMPLATES))
    # Each pair is the largest buffer that ohos6 allows, and the next larger one.
    for name, most in (("context.ap", CAP - 25), ("name.ap", CAP - 17),
                       ("records.ap", (CAP - 56) // 20)):
        for copies in (most, most + 1):
            line = f"merge {name} -o out" if name == "name.ap" else f"check {name}"
            yield session(f"copies={copies}", line, {name: TEMPLATES[name]})
    halves = {f"{part}.ap": TEMPLATES["name.ap"].replace(b"{x", b"{" + part.encode())
              for part in "xy"}
    yield session(f"copies={CAP // 2}", "merge x.ap y.ap -o out", halves)
