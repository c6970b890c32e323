"""Writing files, and writing to a terminal."""

import json
import os
import pty
import subprocess
from pathlib import Path

import pytest
from common import BUILD, CHECKED, RELEASE, encode, pgoref

PROFILE = b"no_lbr\n1 f 0 1\n"


def test_a_replaced_file_keeps_its_owner_and_mode() -> None:
    out = Path("out")
    out.touch(0o640)
    # Only root can give a file away; anyone else can choose among their own groups.
    owner = (
        (1234, 5678) if os.geteuid() == 0 else (os.geteuid(), [os.getegid(), *os.getgroups()][-1])
    )
    os.chown(out, *owner)
    pgoref("merge", "-", "-o", out, stdin=PROFILE)
    facts = out.stat()
    assert (facts.st_uid, facts.st_gid, facts.st_mode & 0o777) == (*owner, 0o640)


def test_a_dangling_link_is_followed() -> None:
    Path("sub").mkdir()
    Path("out").symlink_to("sub/next")
    Path("sub/next").symlink_to("target")
    pgoref("merge", "-", "-o", "out", stdin=PROFILE)
    assert Path("out").is_symlink() and Path("sub/target").read_bytes() == PROFILE
    Path("loop").symlink_to("loop")
    pgoref("merge", "-", "-o", "loop", stdin=PROFILE, code=2)
    assert Path("loop").is_symlink()


def test_a_file_is_synced_before_it_is_renamed() -> None:
    Path("out").write_bytes(b"old")
    done = subprocess.run(
        [BUILD / "checked" / "pgoref-failing", "merge", "-", "-o", "out"],
        env={**os.environ, "PGOREF_FAIL": "sync:1"},
        input=PROFILE,
        capture_output=True,
    )
    assert done.returncode == 2 and Path("out").read_bytes() == b"old"


@pytest.mark.parametrize(
    "option, name", [("-o=X", "X"), ("-oX", "X"), ("-o =X", "=X"), ("--output==X", "=X")]
)
def test_an_equals_sign_after_a_short_option(option: str, name: str) -> None:
    pgoref("gen", *option.split())
    assert os.listdir() == [name]


@pytest.mark.parametrize("closed", ["2>&-", "2>&- <&-", "2>&- >&- <&-"])
def test_notes_never_land_in_the_output(closed: str) -> None:
    Path("cut").write_bytes(PROFILE + b"1 g")
    script = f'"$0" decode --salvage cut -o out {closed}'
    subprocess.run(["sh", "-c", script, RELEASE], check=True)
    assert len(json.loads(Path("out").read_bytes())["samples"]) == 1


def test_a_closed_standard_output_is_an_error() -> None:
    assert subprocess.run(["sh", "-c", '"$0" gen -o - >&-', RELEASE]).returncode == 2


@pytest.mark.parametrize("command", ["gen --count 1", "corpus --format trace"])
@pytest.mark.parametrize("manifest", ['{"name": "my app"}', '[{"id": "mine"}]', "", None])
def test_a_foreign_manifest_is_not_replaced(command: str, manifest: str | None) -> None:
    Path("d").mkdir()
    if manifest is None:
        other = "corpus --format trace" if "gen" in command else "gen --count 1"
        pgoref(*other.split(), "-o", "d")
    else:
        Path("d/manifest.json").write_text(manifest)
    before = {path: path.is_file() and path.read_bytes() for path in Path("d").rglob("*")}
    assert "manifest.json: was not written by" in pgoref(*command.split(), "-o", "d", code=2).err
    assert before == {path: path.is_file() and path.read_bytes() for path in Path("d").rglob("*")}


def test_a_manifest_keeps_the_cases_that_were_not_written_again() -> None:
    pgoref("gen", "--count", 2, "-o", "g")
    pgoref("gen", "--seed", 1, "--count", 2, "-o", "g")
    cases = json.loads(Path("g/manifest.json").read_bytes())
    assert [case["id"] for case in cases] == ["seed-0", "seed-1", "seed-2"]
    for name in ("trace", "fdata", "trace"):
        pgoref("corpus", "--format", name, "-o", "c")
    keys = [
        (case["format"], case["id"]) for case in json.loads(Path("c/manifest.json").read_text())
    ]
    assert len(keys) == len(set(keys)) and {name for name, _ in keys} == {"trace", "fdata"}


def on_a_terminal(*args: object) -> bytes:
    screen, terminal = pty.openpty()
    subprocess.run([CHECKED, *map(str, args)], stdout=terminal, env={**os.environ, "NO_COLOR": "1"})
    os.write(terminal, b"<end>")
    shown = b""
    while not shown.endswith(b"<end>"):
        shown += os.read(screen, 1 << 16)
    os.close(screen), os.close(terminal)
    return shown


@pytest.mark.parametrize(
    "command",
    [
        "merge p.fdata -o -",
        "merge p.fdata -o /dev/stdout",
        "encode p.json -o -",
        "patch p.fdata -o -",
        "decode p.fdata",
        "show --json p.fdata",
        "decode --to aptool p.ap",
        "merge p.ap -o -",
    ],
)
def test_a_name_cannot_steer_a_terminal(command: str) -> None:
    name = "a\x1b[2J\x9b\u202ez"
    Path("p.fdata").write_text(f"no_lbr\n1 {name} 0 1\n")
    pgoref("decode", "p.fdata", "-o", "p.json")
    encode({"files": [{"name": name}]}, "p.ap")
    shown = on_a_terminal(*command.split()).decode()
    assert "[2J" in shown and not set(shown) & set("\x1b\x9b\u202e")


def test_a_pipe_gets_the_bytes_as_they_are() -> None:
    profile = b"no_lbr\n1 a\x1b[2J 0 1\n"
    assert pgoref("merge", "-", "-o", "-", stdin=profile).raw == profile
