#!/usr/bin/env python3
"""An example adapter: a strict reader and a writer of .ap, from spec/ap.md.

Prints the JSON form of FILE or, with --encode, the profile for a JSON form.
Exits 1 and names the rule if the input is invalid, and 2 on any other error.
Without FILE, it serves `pgoref conform --persistent`.
"""
import argparse
import gc
import json
import re
import struct
import sys
import zlib
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import Any

Json = dict[str, Any]
MIB = 1 << 20
INTEGER = "-?([0-9]+|0x[0-9a-fA-F]+)"
FILE_TYPES = {"pfile": 0, "boot": 1, "app": 2}
SLOTS = {"unused": (0, -1), "megamorphic": (0xFFFFFFFF, -1)}
RANGES = {"I": range(2**32), "i": range(-2**31, 2**31), "Q": range(2**64)}
KINDS: list[tuple[int, str, struct.Struct, list[str]]] = [
    # bit, key, layout of a record, its counters
    (1, "caches", struct.Struct("<IIiIiIiIi"), []),
    (2, "branches", struct.Struct("<IQQ"), ["taken", "not_taken"]),
    (4, "throws", struct.Struct("<IQ"), ["taken"]),
]


class Invalid(Exception):
    """The input breaks the rule that this names."""


def need(holds: object, rule: str) -> None:
    if not holds:
        raise Invalid(rule)


class Bound:
    """Bytes to read within, and the rule that reading past them breaks."""

    def __init__(self, data: bytes, rule: str) -> None:
        self.data, self.rule, self.left = data, rule, len(data)

    def take(self, size: int) -> bytes:
        need(size <= self.left, self.rule)
        start = len(self.data) - self.left
        self.left -= size
        return self.data[start:start + size]

    def number(self, signed: bool = False) -> int:
        return int.from_bytes(self.take(4), "little", signed=signed)

    def string(self, size: int) -> bytes:
        need(size >= 1, "AP-STRING-EMPTY")
        data = self.take(size)
        need(data[-1] == 0, "AP-STRING-END")
        need(0 not in data[:-1], "AP-STRING-NUL")
        return data[:-1]


def show(data: bytes) -> str | Json:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return {"hex": data.hex()}


def read_slots(numbers: list[int], files: int) -> list[Json]:
    slots = []
    while numbers[-2:] == [0, -1]:  # Unused slots at the end may be left out.
        del numbers[-2:]
    for i in range(0, len(numbers), 2):
        need(-1 <= numbers[i + 1] < files, "AP-SLOT-FILE")
        slots.append({"class_idx": numbers[i], "file": numbers[i + 1]})
    return slots


def read_method(section: Bound, last: int, files: int) -> tuple[Json, int]:
    """Returns the method and its saved_type."""
    need((index := section.number()) > last, "AP-METHOD-ORDER")
    method: Json = {"method_idx": index, "class_idx": section.number()}
    need((saved := section.number()) <= 7, "AP-METHOD-TYPES")
    need((size := section.number()) >= 16, "AP-METHOD-SIZE")
    body = Bound(section.take(size - 16), "AP-METHOD-OVERRUN")
    for bit, key, layout, counters in KINDS:
        if not saved & bit:
            continue
        need(body.number() == bit, "AP-CHUNK-TYPE")
        need((count := body.number()) >= 1, "AP-CHUNK-EMPTY")
        need(body.number() == 12 + count * layout.size, "AP-CHUNK-SIZE")
        method[key], last_pc = [], -1
        for pc, *rest in layout.iter_unpack(body.take(count * layout.size)):
            need(pc > last_pc, "AP-PC-ORDER")
            method[key].append(
                dict(zip(counters, rest), pc=pc) if counters
                else {"pc": pc, "slots": read_slots(rest, files)})
            last_pc = pc
    need(not body.left, "AP-METHOD-LEFTOVER")
    return method, saved


def read(data: bytes, dialect: str) -> Json:
    """Follows section 4 of the spec, so the first fault is the right one."""
    cap = MIB if dialect == "ohos6" else 2**32
    need(dialect == "ohos6" or len(data) <= 15 * MIB, "AP-FILE-CAP")
    whole = Bound(data, "AP-TRUNCATED")
    need(whole.take(4) == b".ap\0", "AP-MAGIC")
    need(whole.take(4) == b"001\0", "AP-VERSION")
    need((known := whole.number()) <= 7, "AP-VERSION-TYPES")
    need(not (announced := whole.number()) & ~known, "AP-SAVED-TYPES-ALLOWED")
    size, context_size = whole.number(), whole.number()
    need(size == 24 + context_size, "AP-HEADER-SIZE")
    need(size <= cap, "AP-HEADER-CAP")
    context = whole.string(context_size)

    count, size = whole.number(), whole.number()
    need(size >= 8, "AP-FILES-SIZE")
    need(size <= cap, "AP-FILES-CAP")
    part, files = Bound(whole.take(size - 8), "AP-FILES-OVERRUN"), []
    while part.left:
        need((kind := part.number()) <= 2, "AP-FILE-TYPE")
        files.append((part.string(part.number()), kind))
    need(len(files) == count, "AP-FILES-COUNT")
    need(len(dict(files)) == count, "AP-NAME-REPEATED")

    count, size = whole.number(), whole.number()
    need(size == 8 + 20 * count, "AP-TABLE-SIZE")
    need(size <= cap, "AP-TABLE-CAP")
    rows, last = list(struct.iter_unpack("<IIIIi", whole.take(size - 8))), -1
    for _, zipped, size, kind, file in rows:
        need(zipped == 0, "AP-SECTION-ZIPPED")
        need(size >= 8, "AP-SECTION-SIZE")
        need(size <= cap, "AP-SECTION-CAP")
        need(kind == 4, "AP-SECTION-TYPE")
        need(0 <= file < len(files), "AP-SECTION-FILE")
        need(file > last, "AP-SECTION-ORDER")
        last = file

    sections, seen = [], 0
    for checksum, _, size, _, file in rows:
        part = Bound(whole.take(size), "AP-SECTION-OVERRUN")
        need(zlib.adler32(part.data) == checksum, "AP-CHECKSUM")
        need((count := part.number()) >= 1, "AP-SECTION-EMPTY")
        need(part.number(signed=True) == file, "AP-SECTION-MISMATCH")
        methods, last = [], -1
        while part.left:
            method, saved = read_method(part, last, len(files))
            methods.append(method)
            last, seen = method["method_idx"], seen | saved
        need(len(methods) == count, "AP-METHOD-COUNT")
        sections.append({"file": file, "methods": methods})
    need(not whole.left, "AP-TRAILING")
    need(announced == seen, "AP-SAVED-TYPES")
    return {"format": "ap", "version_types": known, "context": show(context),
            "files": [{"name": show(n), "type": t} for n, t in files],
            "sections": sections}


def parse(data: bytes) -> Any:
    def unique(pairs: list[tuple[str, Any]]) -> Json:
        need(len(value := dict(pairs)) == len(pairs), "JSON-KEY-REPEATED")
        return value
    try:
        return json.loads(data.decode("utf-8-sig"), object_pairs_hook=unique,
                          parse_float=Decimal,  # exact, unlike a float
                          parse_constant=lambda _: need(False, "JSON-SYNTAX"))
    except json.JSONDecodeError as error:
        raise Invalid(f"JSON-SYNTAX: {error}") from error
    except InvalidOperation as error:  # an exponent of 19 digits or more
        raise Invalid("JSON-RANGE") from error


def fields(value: Any, *required: str, **defaults: Any) -> list[Any]:
    """The values of an object's keys, in the order of the arguments."""
    need(type(value) is dict, "JSON-TYPE")
    full = {**dict.fromkeys(required), **defaults, **value}
    need(len(full) == len(required) + len(defaults), "JSON-KEY-UNKNOWN")
    for key in required:
        need(key in value, "JSON-KEY-MISSING")
    return list(full.values())


def array(value: Any) -> list[Any]:
    need(type(value) is list, "JSON-TYPE")
    return list(value)


def integer(value: Any, code: str = "I") -> int:
    if type(value) is str and re.fullmatch(INTEGER, value):
        value = int(value, 16 if "x" in value else 10)
    if type(value) is Decimal and value == value.to_integral_value():
        need(value.copy_abs() < 2**64, "JSON-RANGE")
        value = int(value)
    need(type(value) is int, "JSON-TYPE")
    need(value in RANGES[code], "JSON-RANGE")
    return int(value)


def string(value: Any) -> bytes:
    if type(value) is str:
        return value.encode() + b"\0"
    digits, = fields(value, "hex")
    need(type(digits) is str, "JSON-TYPE")
    need(re.fullmatch("([0-9a-fA-F]{2})*", digits), "JSON-TYPE")
    return bytes.fromhex(digits) + b"\0"


def u32(*numbers: int) -> bytes:
    return struct.pack(f"<{len(numbers)}I", *numbers)


def record_numbers(record: Any, counters: list[str]) -> list[int]:
    if counters:
        pc, *counts = fields(record, "pc", **dict.fromkeys(counters, 0))
        return [integer(pc)] + [integer(count, "Q") for count in counts]
    pc, slots = fields(record, "pc", slots=[])
    need(len(array(slots)) <= 4, "JSON-RANGE")
    numbers = [integer(pc)]
    for slot in slots:
        if type(slot) is str:
            need(slot in SLOTS, "JSON-RANGE")
            numbers += SLOTS[slot]
        else:
            class_idx, file = fields(slot, "class_idx", "file")
            numbers += integer(class_idx), integer(file, "i")
    return numbers + [0, -1] * (4 - len(slots))


def write_method(method: Any) -> tuple[int, int, bytes]:
    """Returns the method's method_idx, saved_type and bytes."""
    index, owner, *chunks = fields(method, "method_idx", class_idx=0,
                                   caches=[], branches=[], throws=[])
    index, saved, body = integer(index), 0, b""
    for (bit, _, layout, counters), chunk in zip(KINDS, chunks):
        if records := [record_numbers(r, counters) for r in array(chunk)]:
            saved |= bit
            body += u32(bit, len(records), 12 + len(records) * layout.size)
            body += b"".join(layout.pack(*r) for r in sorted(records))
    head = u32(index, integer(owner), saved, 16 + len(body))
    return index, saved, head + body


def write(document: Any, dialect: str) -> bytes:
    form, known, context, files, sections = fields(
        document, format="ap", version_types=7, context="", files=[],
        sections=[])
    need(type(form) is str, "JSON-TYPE")
    need(form == "ap", "JSON-RANGE")
    context, entries, parts, seen = string(context), bytearray(), [], 0
    for entry in array(files):
        name, kind = fields(entry, "name", type="boot")
        if type(kind) is str and not re.fullmatch(INTEGER, kind):
            need(kind in FILE_TYPES, "JSON-RANGE")
            kind = FILE_TYPES[kind]
        name = string(name)
        entries += u32(integer(kind), len(name)) + name
    for section in array(sections):
        methods, file = fields(section, "methods", file=0)
        file, body = integer(file), bytearray()
        for _, saved, method in sorted(map(write_method, array(methods))):
            body += method
            seen |= saved
        parts.append((file, u32(len(methods), file) + body))
    parts.sort()
    data = b"".join([
        b".ap\0", b"001\0", u32(integer(known), seen),
        u32(24 + len(context), len(context)), context,
        u32(len(files), 8 + len(entries)), entries,
        u32(len(parts), 8 + 20 * len(parts)),
        *(u32(zlib.adler32(p), 0, len(p), 4, file) for file, p in parts),
        *(p for _, p in parts)])
    read(data, dialect)  # Refuses content whose file breaks a rule.
    return data


def convert(path: str, args: argparse.Namespace) -> tuple[int, bytes]:
    """Returns the status, and the output or else a message."""
    try:
        data = Path(path).read_bytes()
        if args.encode:
            return 0, write(parse(data), args.dialect)
        return 0, json.dumps(read(data, args.dialect)).encode() + b"\n"
    except Invalid as error:
        return 1, str(error).encode()
    except UnicodeError:
        return 1, b"JSON-TEXT"
    except Exception as error:  # Uncaught, it would exit 1: a rejection.
        return 2, ascii(error).encode()


def serve(args: argparse.Namespace) -> None:
    for line in sys.stdin:
        out, path = line.removesuffix("\n").split("\t")
        status, result = convert(path, args)
        if status == 0:
            Path(out).write_bytes(result)
        print(status, result.decode() if status else "", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--encode", action="store_true")
    parser.add_argument("--dialect", choices=["ohos6", "ohos7"],
                        default="ohos6")
    parser.add_argument("file", metavar="FILE", nargs="?")
    args = parser.parse_args()
    gc.disable()  # Millions of small objects, and no cycles to collect.
    if args.file is None:
        serve(args)
        return 0
    status, result = convert(args.file, args)
    if status != 0:
        print(result.decode(), file=sys.stderr)
        return status
    try:
        with open(sys.stdout.fileno(), "wb", closefd=False) as out:
            out.write(result)
    except OSError as error:
        print(f"{parser.prog}: {error!r}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
