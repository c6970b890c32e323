"""Each allocation and each step of writing fails in turn, under ASan: no crash, no leak, and
either the right result or exit code 2 with the output as it was."""

import itertools
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from common import BUILD, DIALECTS, RECORDED, RELEASE, has_generator, pgoref

FOR_EVERY_FORMAT = [
    "decode a -o out",
    "encode a.json -o out",
    "explain --json bad",
    "gen --format {format} --size 3K -o out",
    "merge a b -o out",
    "show a",
    "diff --top 3 a b",
    "match a main",
]
FOR_AP = [
    "check --json a bad",
    "explain bad",
    "rules --all",
    "gen --help",
    "patch a --set files[0].name=x --remove sections[1] -o out",
    "gen --break AP-CHUNK-EMPTY -o out",
    "gen --break AP-PC-ORDER --shape edges=100 -o out",
    "gen --count 1 -o folder",
    f"decode --to aptool --abc {RECORDED}/abc {RECORDED}/ap/zoo.ap -o out",
    "merge --trace a -o out",
    "corpus --corpus . --format ap -o folder",
    "conform --corpus . --json --html out -- true {{}}",
    "shrink small -o out -- false {{}}",
    "conform --corpus . --list --json --skip c",
    "conform --corpus . --persistent -j1 --junit out -- sed -u s/.*/0/",
    "conform --corpus . --fuzz 100 --fail-fast -j1 --case c --verdict-only -- true {{}}",
    "shrink --encoder small -o out -- false {{}}",
]


def prepare(name: str) -> None:
    rule = pgoref("rules", "--json", "--format", name, program=RELEASE).json()[:4][-1]["id"]
    for args in (["-o", "a"], ["--seed", "1", "-o", "b"], ["--break", rule, "-o", "bad"]):
        pgoref("gen", "--format", name, "--size", "3K", *args, program=RELEASE)
    pgoref("decode", "a", "-o", "a.json", program=RELEASE)
    pgoref("encode", "-", "-o", "small", stdin=b'{"context": "x"}', program=RELEASE)
    valid = {"id": "v", "shows": "", "profile": {}, "grow": ["context=3"]}
    cut = {"id": "c", "shows": "", "from": "v", "edits": ["cut 1"], "rule": "AP-TRUNCATED"}
    Path("recipes/ap").mkdir(parents=True)
    Path("recipes/ap/r.json").write_text(json.dumps({"cases": [valid, cut]}))


def run(command: str, plan: str) -> tuple[tuple[int, bytes, bytes], bytes]:
    Path("out").write_bytes(b"old")
    shutil.rmtree("folder", ignore_errors=True)  # a file that is right already is not written
    done = subprocess.run(
        [BUILD / "checked" / "pgoref-failing", *command.split()],
        env={**os.environ, "PGOREF_FAIL": plan},
        capture_output=True,
        timeout=60,
    )
    assert not list(Path().rglob(".pgoref-*")), plan
    return (done.returncode, done.stdout, Path("out").read_bytes()), done.stderr


LONG = "x" * 140_000  # more than the output's buffer holds


@pytest.mark.parametrize(
    "text",
    [
        f"no_lbr e\n1 a{LONG} 0 1\n" + "".join(f"1 b {n:x} 1\n" for n in range(300)) + "1 c 0 1\n",
        f"# head\n\nLa{LONG};\n# {LONG}\nHLb;->m()V+L{LONG};,Lc{LONG};\nLc;\n",
    ],
    ids=["fdata", "art"],
)
@pytest.mark.parametrize("command", ["merge a", "encode a.json -o -"])
def test_no_part_of_a_profile_is_printed_without_memory(text: str, command: str) -> None:
    Path("a").write_text(text)
    pgoref("decode", "a", "-o", "a.json", program=RELEASE)
    right, _ = run(command, "")
    assert right[0] == 0 and len(right[1]) > len(LONG)
    for point in itertools.count(1):
        result, said = run(command, f"memory:{point}")
        assert result == right or result[:2] == (2, b""), point
        if b"injected\n" not in said:
            break


@pytest.mark.parametrize(
    "name, command", [*itertools.product(DIALECTS, FOR_EVERY_FORMAT), *(("ap", c) for c in FOR_AP)]
)
def test_failure_at_each_point(name: str, command: str) -> None:
    if not has_generator(name):
        pytest.skip(f"{name} has no generator to make this test's files")
    prepare(name)
    command = command.format(format=name)
    right, said = run(command, "")
    assert right[0] in (0, 1), said
    for kind in ("memory", "disk"):
        for point in itertools.count(1):
            result, said = run(command, f"{kind}:{point}")
            if b"injected\n" not in said:
                assert point > 1 and result == right
                break
            is_refused = result[0] == 2 and result[2] in (b"old", right[2])
            explained = b"memory" if kind == "memory" else b"disk is full"
            assert result == right or (is_refused and explained in said), (kind, point, said)
