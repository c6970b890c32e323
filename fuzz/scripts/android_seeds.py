"""Seeds for the programs of ART profiles, from the files in tests/android/."""

import io
import struct
import zipfile
from collections.abc import Iterator
from pathlib import Path

import sessions
from fixtures import SEPARATOR

FILES = Path(__file__).resolve().parents[2] / "tests" / "android"
OTHER_RULES = b"# c\n\n{a}HLshop/Cart;->*\nI\n[I\n[Lshop/Cart;\n[La;\nHLshop/Cart;->-$$Nest$m()V\n"


def stored(name: str) -> bytes:
    return (FILES / name).read_bytes()


def profiles() -> list[bytes]:
    rules = [row.split(b"\t")[-1] for row in stored("profgen.tsv").splitlines()[1:]]
    return [OTHER_RULES, *(b"\n".join(rules[i::3]) for i in range(3))]


def dex_files() -> Iterator[bytes]:
    for name in ("d8.dex", "r8.dex", "container.dex"):
        yield from (stored(name) + SEPARATOR + profile for profile in profiles())


def class_file(name: str) -> bytes:
    with zipfile.ZipFile(FILES / "shop.jar") as jar:
        return jar.read(f"shop/{name}.class")


def class_files() -> Iterator[bytes]:
    for name in ("Cart", "Café", "Shape", "Shop"):
        yield from (class_file(name) + SEPARATOR + profile for profile in profiles())
    # 200 methods share a name of 1,000 bytes, which is past ANDROID-NAME-TOTAL.
    pool = struct.pack(">IHHHBH1000sBH", 0xCAFEBABE, 0, 55, 3, 1, 1000, b"m" * 1000, 7, 1)
    yield pool + struct.pack(">6H", 0, 2, 0, 0, 0, 200) + b"\0\0\0\1\0\1\0\0" * 200 + b"\0\0"


def mappings() -> Iterator[bytes]:
    for profile in profiles():
        yield SEPARATOR.join([stored("mapping.txt"), profile, stored("r8.dex")])
    wrapped = (b"a.Old -> shop.Shape:\n  1:2:double a.B.area():7:8 -> area\n"
               b'  1:2:double area():0 -> area\n  # {"id":"com.android.tools.r8.synthesized"}\n')
    yield SEPARATOR.join([wrapped, b"HLa/B;->area()D\nLa/Old;\nLshop/Shape;", class_file("Shape")])


def archive(*paths: str) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as files:
        for path in paths:
            files.writestr(zipfile.ZipInfo(path), class_file("Shape"))
    return out.getvalue()


def commands() -> Iterator[bytes]:
    """For the harness `command`, which also finds the files of code by their paths."""
    programs = {
        "a.apk": archive("classes.dex", "classes2.dex", "assets/classes.dex"),
        "a.aab": archive("base/dex/classes.dex"),
        "a.aar": archive("classes.jar", "libs/b.jar"),
        "a.zip": archive("a/B.class", "META-INF/B.class", "res/b.jar", "b.dex", "c"),
    }
    for name, content in programs.items():
        yield sessions.session("", f"match p --program {name}", {"p": OTHER_RULES, name: content})
    files = {"p": OTHER_RULES, "c": class_file("Shape"), "m": b"shop.Cart -> shop.Shape:\n"}
    for step in range(10, 100, 9):
        yield sessions.session(f"memory={step}", "merge p --program c --mapping m -o out", files)
