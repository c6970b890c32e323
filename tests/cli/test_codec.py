"""check, decode, encode, explain and rules, and how every command treats files."""

import json
import os
import pty
import resource
import subprocess
from pathlib import Path

import pytest
from common import CHECKED, RECORDED, RELEASE, SAMPLES, encode, pgoref

ZOO = RECORDED / "ap" / "zoo.ap"


def damaged() -> Path:
    pgoref("patch", ZOO, "--set", "sections[0].methods[1].chunk_size=0", "-o", "bad.ap")
    return Path("bad.ap")


def test_every_sample_survives_json() -> None:
    samples = [path for path in (SAMPLES / "ap").rglob("*.ap") if "special" not in path.parts]
    assert len(samples) > 60
    pgoref("check", *samples)
    for sample in samples:
        source = pgoref("decode", sample, program=RELEASE).raw
        again = pgoref("encode", "-", "-o", "-", stdin=source, program=RELEASE).raw
        assert again == sample.read_bytes(), sample


def test_the_special_samples_get_their_rules() -> None:
    special = SAMPLES / "ap" / "upstream-writer" / "special"
    miscounted = special / "v6-method-count-too-high.ap"
    assert "[AP-METHOD-COUNT]" in pgoref("check", miscounted, code=1).err
    large = special / "v7-section-over-1MiB.ap"
    assert "--dialect ohos7 lifts this cap [AP-SECTION-CAP]" in pgoref("check", large, code=1).err
    pgoref("check", "--dialect", "ohos7", large)


def test_an_error_has_place_path_values_and_rule() -> None:
    field = next(
        field
        for field in pgoref("explain", "--json", ZOO).json()["fields"]
        if field["path"] == "sections[0].methods[1].chunk_size"
    )
    result = pgoref("check", ZOO, damaged(), code=1)
    assert result.out == f"{ZOO}: valid ap (ohos6)\n"
    assert result.err == (
        f"bad.ap: offset {field['offset']:#x}: sections[0].methods[1].chunk_size: "
        "is 0, must be at least 16 [AP-METHOD-SIZE]\n"
    )
    good, bad = pgoref("check", "--json", ZOO, "bad.ap", code=1).json()
    assert (good["valid"], good["errors"], bad["valid"]) == (True, [], False)
    assert (bad["errors"][0]["rule"], bad["errors"][0]["offset"]) == (
        "AP-METHOD-SIZE",
        field["offset"],
    )


def test_explain_shows_every_byte_and_marks_the_fault() -> None:
    fields = pgoref("explain", "--json", ZOO).json()["fields"]
    assert bytes.fromhex("".join(field["bytes"] for field in fields)) == ZOO.read_bytes()
    lines = pgoref("explain", damaged(), code=1).out.splitlines()
    assert [line for line in lines if line.startswith(">")] == [lines[-4]]
    assert "00 00 00 00" in lines[-4] and "methods[1].chunk_size" in lines[-4]
    assert lines[-1] == "AP-METHOD-SIZE: A method's `chunk_size` MUST be at least 16."
    cut = pgoref("explain", "-", stdin=ZOO.read_bytes()[:6], code=1).out
    assert ">00000004  30 30 (end of the file)" in cut


def on_a_terminal(*args: object, **environment: str) -> bytes:
    ours, theirs = pty.openpty()
    variables = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **environment}
    subprocess.run([CHECKED, *map(str, args)], stdout=theirs, stderr=theirs, env=variables)
    shown = os.read(ours, 4000)
    os.close(ours)
    os.close(theirs)
    return shown


@pytest.mark.parametrize(
    "command, left_out", [(["diff", "a", "b"], 95), (["match", "b", *"f" * 99, "f77"], 88)]
)
def test_a_terminal_gets_the_largest_rows(command: list[str], left_out: int) -> None:
    Path("a").write_text("no_lbr\n1 g 0 1\n")
    samples = "".join(f"1 f{n} 0 {1 + (n == 77)}\n" for n in range(100))
    Path("b").write_text("no_lbr\n1 g 0 1\n" + samples)
    shown = on_a_terminal(*command, NO_COLOR="1").decode()
    assert f"more rows if piped {left_out} " in " ".join(shown.split())
    assert "f77" in shown and shown.count("\n") < 24
    assert pgoref(*command, code=int(command[0] == "diff")).out.count("\n") > 100


def test_explain_gives_a_field_of_text_one_line() -> None:
    assert pgoref("explain", "-", stdin=b"Lcom/example/Main;\n").out.count("\n") == 2


def test_colour_is_for_terminals_and_never_from_the_file() -> None:
    encode({"context": "\x1b[2J\u202e"}, "escape.ap")
    assert b"\x1b[36mheader.magic" in on_a_terminal("explain", "escape.ap")
    plain = on_a_terminal("explain", "escape.ap", NO_COLOR="1")
    assert b"\x1b" not in plain and rb"\x1b[2J\xe2\x80\xae" in plain
    assert "\x1b" not in pgoref("check", "no\x1b[2Jfile", code=2).err


def test_progress_is_for_terminals() -> None:
    command = ["conform", "--case", "full", "--verdict-only", "--", "true", "{}"]
    assert b"1 of 1 cases, 0 failed" in on_a_terminal(*command)
    assert pgoref(*command).err == ""


def test_each_kind_of_unusable_file_has_its_message() -> None:
    Path("empty").touch()
    assert pgoref("check", "empty", code=1).err.startswith("empty: is empty")
    assert "empty [AP-TRUNCATED]" in pgoref("check", "--format", "ap", "empty", code=1).err
    assert "is a directory" in pgoref("check", ".", code=2).err
    assert "No such file" in pgoref("check", "absent", code=2).err
    assert "the disk is full" in pgoref("decode", ZOO, "-o", "/dev/full", code=2).err
    assert "no/out: cannot be written" in pgoref("decode", ZOO, "-o", "no/out", code=2).err


def test_a_refused_input_leaves_the_output_as_it_was() -> None:
    Path("out").write_text("old")
    pgoref("decode", damaged(), "-o", "out", code=1)
    pgoref("encode", "-", "-o", "out", stdin=b'{"files": 1}', code=1)
    assert Path("out").read_text() == "old"
    assert sorted(os.listdir()) == ["bad.ap", "out"]


def test_encode_opens_its_output_only_for_valid_json() -> None:
    assert "[JSON-TYPE]" in pgoref("encode", "-", "-o", "no/out", stdin=b"[]", code=1).err
    assert "no/out: cannot be" in pgoref("encode", "-", "-o", "no/out", stdin=b"{}", code=2).err
    assert encode({"format": "art"}, "empty").read_bytes() == b""


def long_log(**changes: object) -> dict[str, object]:
    """Its text takes several of the pieces in which it is read back. The last row is changed."""
    row = {"name": "f", "count": 1, "avg_us": 1, "total_us": 1}
    rows = [row | {"id": n} for n in range(3000)]
    rows[-1] |= changes
    prefixes = [{"line": 1500, "prefix": "later [trace] "}]
    return {"format": "trace", "tables": [{"rows": rows, "prefix_changes": prefixes}]}


def test_a_long_log_is_written_whole() -> None:
    name = "n" * 300_000
    text = encode(long_log(name=name), "log").read_text()
    assert text.count("[trace] f ") == 2999 and f"\nlater [trace] {name} " in text


@pytest.mark.parametrize(
    "changes, message",
    [
        ({"id": 0}, "tables[0].rows[2999]: is a second row"),
        ({"name": "g "}, 'tables[0].rows[2999].name: is "g", expected "g "'),
    ],
)
def test_a_late_fault_in_a_log_leaves_no_output(changes: dict[str, object], message: str) -> None:
    source = json.dumps(long_log(**changes)).encode()
    result = pgoref("encode", "-", "-o", "-", stdin=source, code=1)
    assert message in result.err and result.raw == b""


def test_output_keeps_a_link_and_permissions() -> None:
    Path("private").touch(mode=0o600)
    Path("link").symlink_to("private")
    pgoref("decode", ZOO, "-o", "link")
    assert Path("link").is_symlink() and Path("private").stat().st_mode & 0o777 == 0o600
    assert Path("private").read_bytes() == pgoref("decode", ZOO).raw


def in_256_mib(script: str) -> tuple[int, str]:
    def limit() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20))

    command = ["sh", "-c", script, RELEASE, ZOO]
    done = subprocess.run(command, preexec_fn=limit, capture_output=True, text=True, timeout=60)
    return done.returncode, done.stderr


@pytest.mark.parametrize(
    "script, code, message",
    [
        ("truncate -s 1073741825 big; $0 check big", 1, "limit of 1 GiB"),
        ("truncate -s 1073741825 big; $0 encode - -o out < big", 1, "limit of 1 GiB"),
        ("cp $1 big; truncate -s 1G big; $0 check --dialect ohos7 big", 1, "[AP-FILE-CAP]"),
        ("cat $1 /dev/zero | $0 check -", 1, "[AP-TRAILING]"),
        ("$0 check --format ap /dev/zero", 1, "[AP-MAGIC]"),
        ("yes | $0 check -", 2, "does not fit in memory"),
    ],
)
def test_input_past_the_limits_is_refused_in_little_memory(
    script: str, code: int, message: str
) -> None:
    found, said = in_256_mib(script)
    assert found == code and message in said, said


@pytest.mark.parametrize(
    "args, message",
    [
        ([], "needs a command"),
        (["chek"], 'no command "chek"'),
        (["check"], "needs more arguments"),
        (["check", "--frob", ZOO], "--frob is not one of its options"),
        (["check", "-x", ZOO], "-x is not one of its options"),
        (["check", ZOO, "--format"], "--format needs a value"),
        (["check", "--format", "gcov", ZOO], 'no format "gcov"'),
        (["check", "--format", "ap", "--dialect", "r8", ZOO], 'ap has no dialect "r8"'),
        (["decode", ZOO, ZOO], "an argument too many"),
        (["decode", ZOO, "--to", "xml"], "must be json or aptool"),
        (["encode", ZOO], "needs -o"),
        (["gen", "--size", "1T", "-o", "out"], "--size is"),
        (["rules", "AP-NONE"], 'no rule "AP-NONE"'),
        (["conform", "true"], "after --"),
    ],
)
def test_a_usage_error_says_what_is_wrong(args: list[object], message: str) -> None:
    assert message in pgoref(*args, code=2).err


def test_rules_has_a_line_for_each_rule_of_the_dialect() -> None:
    lines = pgoref("rules", "--dialect", "ohos7").out.splitlines()
    ids = [line.split()[0] for line in lines]
    assert "AP-FILE-CAP" in ids and "AP-SECTION-CAP" not in ids
    assert ids == [rule["id"] for rule in pgoref("rules", "--dialect", "ohos7", "--json").json()]
    assert pgoref("rules", "ap-checksum").out.split()[:2] == ["AP-CHECKSUM", "corruption"]


def test_a_redirected_stream_is_added_to_and_not_replaced() -> None:
    script = "(echo first; $0 decode $1 -o /dev/stdout; echo last) > log; $0 decode $1 -o /dev/fd/3"
    subprocess.run(["sh", "-c", script + " 3>> log", CHECKED, ZOO], check=True)
    source = pgoref("decode", ZOO).out
    assert Path("log").read_text() == f"first\n{source}last\n{source}"


def test_json_tells_of_a_file_that_was_not_read() -> None:
    (verdict,) = pgoref("check", "--json", "absent", code=2).json()
    assert verdict["errors"] == [{"message": "cannot be read"}]
