"""decode --to aptool, against what ark_aptool dump prints."""

import re

import pytest

from ap_files import ABC, AP_SAMPLES, SHAPES, ZOO, profile
from common import RELEASE, encode, pgoref


def dump(*args: object) -> str:
    return pgoref("decode", "--to", "aptool", *args).out


def test_recorded_dumps() -> None:
    assert dump(ZOO) == (ABC / "zoo.yaml").read_text()
    for source in (ZOO, SHAPES, ABC / "kinds.ap"):
        expected = (ABC / f"{source.stem}.abc.yaml").read_bytes()
        assert dump(source, "--abc", ABC) == expected.decode()


def test_an_empty_profile() -> None:
    assert dump(encode({}, "in.ap")) == "PandaFiles: []\nMethods: []\n"


def test_escapes_and_extremes() -> None:
    slots = [{"class_idx": 7, "file": -1}, {"class_idx": 2**32 - 1, "file": 0}]
    method = {
        "method_idx": 9,
        "caches": [{"pc": 0, "slots": slots}],
        "throws": [{"pc": 0xFEDCBA98, "taken": 2**64 - 1}],
    }
    lines = [
        line.strip() for line in dump(profile("in.ap", method, name='\\"\n\t\r\x7fé')).split("\n")
    ]
    assert lines[2] == 'file_name: "\\\\\\"\\n\\t\\x0d\x7fé"'
    assert lines[11:13] == ["- unused: true", "- megamorphic: true"]
    assert lines[-3:] == ["- pc: 0xFEDCBA98", "takenCount: 18446744073709551615", ""]


@pytest.mark.parametrize(
    "filters, kept",
    [
        ("--file /x/zoolib.abc", "count"),
        ("--file zoolib.abc,/opt/demo/zooapp.abc", "ask main count"),
        ("--file zoo --file demo/", ""),
        ("--class LApp;", "ask main"),
        ("--class App,LZoo;", "count"),
        ("--method Anim", "ask count"),
        ("--method main --method count", "main count"),
        ("--method main:(),,count", "main count"),
        ("--method= --method ,", ""),
        ("--method Animax,nimal)", "ask count"),
        ("--method Anim --class LApp;", "ask"),
    ],
)
def test_filters(filters: str, kept: str) -> None:
    text = dump(ZOO, "--abc", ABC, *filters.split())
    assert re.findall(r'method_signature: "(\w+)', text) == kept.split()


def test_a_whole_signature_is_no_list() -> None:
    text = dump(SHAPES, "--abc", ABC, "--method", "absent:(Shape,i32)")
    assert text.endswith("    entries: []\n")
    text = dump(SHAPES, "--abc", ABC, "--method", "cold:(Shape,i32)")
    assert text.count("method_index") == 1


def test_a_file_filter_keeps_the_indexes() -> None:
    assert dump(ZOO, "--file", "absent").endswith("\nPandaFiles: []\nMethods:\n")
    assert "PandaFiles:\n  - index: 1\n" in dump(ZOO, "--file", "zoolib.abc")
    assert "index: 0" in dump(profile("in.ap", name="a,b"), "--file", "a,b")


@pytest.mark.parametrize("option", ["--class", "--method"])
def test_filters_on_names_need_bytecode(option: str) -> None:
    result = pgoref("decode", "--to", "aptool", ZOO, option, "x", code=2)
    assert f"{option} needs --abc" in result.err and result.out == ""


def test_every_sample_dump() -> None:
    dumps = sorted(AP_SAMPLES.rglob("*.yaml"))
    assert len(dumps) == 66
    boot_name = b'                class_descriptor: "Lpanda/ArithmeticException;"\n'
    for path in dumps:
        names = ["--abc", AP_SAMPLES / "vm/abc"] if path.name.endswith(".abc.yaml") else []
        source = path.with_name(path.name.split(".")[0] + ".ap")
        result = pgoref("decode", "--to", "aptool", source, *names, program=RELEASE)
        assert result.raw == path.read_bytes().replace(boot_name, b""), path
