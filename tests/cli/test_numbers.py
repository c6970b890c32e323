"""The schemas and the JSON reader agree on every spelling of a number."""

import json
from fractions import Fraction

import jsonschema
import pytest
from common import ROOT, pgoref

AP_METHOD = '{"files": [{"name": "a"}], "sections": [{"methods": [{"method_idx": 1, %s}]}]}'
FDATA_SAMPLE = '{"format": "fdata", "no_lbr": true, "samples": [%s]}'
TRACE_TABLE = '{"format": "trace", "tables": [%s]}'
TRACE_ROW = '{"rows": [{"name": "f", "count": 1, "avg_us": 0, %s}]}'
PLACES = [
    ("ap", AP_METHOD % '"class_idx": %s'),
    ("ap", AP_METHOD % '"throws": [{"pc": 0, "taken": %s}]'),
    ("fdata", FDATA_SAMPLE % '{"at": {"name": "f", "offset": %s}, "count": 1}'),
    ("fdata", FDATA_SAMPLE % '{"at": {"name": "f"}, "count": %s}'),
    ("trace", TRACE_TABLE % TRACE_ROW % '"total_us": 0, "id": %s'),
    ("trace", TRACE_TABLE % TRACE_ROW % '"id": 0, "total_us": %s'),
    ("trace", TRACE_TABLE % '{"save_and_rename_ms": %s}'),
]
NUMBERS = "1.0 1e2 1E+2 100e-2 0.5e1 12.50e1 0.0 0e99 1.5 1e-1 1e99".split()
STRINGS = ["-0x0", "7", "007", "0x1F", "0X1F", "1.0", "1e2", "+1", " 1", "", "0x", "-"]


@pytest.mark.parametrize("name, template", PLACES)
def test_both_take_the_same_spellings(name: str, template: str) -> None:
    schema = json.loads((ROOT / "spec" / f"{name}.schema.json").read_bytes())
    validator = jsonschema.validators.validator_for(schema)(schema)
    zeros = [] if "_ms" in template else ["-0", "-0.0", '"-0"', '"-00"']  # a footer has no sign
    for spelling in [*NUMBERS, *zeros, *map(json.dumps, STRINGS)]:
        source = template % spelling
        is_valid = validator.is_valid(json.loads(source))
        pgoref("encode", "-", "-o", "-", stdin=source.encode(), code=not is_valid)


@pytest.mark.parametrize(
    "spelling", ["1.0", "1e2", "12.50e1", "1.8446744073709551615e19", "9007199254740993.000"]
)
def test_a_whole_number_is_read_exactly(spelling: str) -> None:
    file = pgoref("encode", "-", "-o", "-", stdin=(PLACES[1][1] % spelling).encode()).raw
    assert int.from_bytes(file[-8:], "little") == Fraction(spelling)


@pytest.mark.parametrize(
    "spelling, rule",
    [
        ("1.8446744073709551616e19", "RANGE"),
        ("1e99999999999999999999999", "RANGE"),
        ("-1e0", "RANGE"),
        ("1.0000000000000000000001", "TYPE"),
        ("1e-99999999999999999999999", "TYPE"),
    ],
)
def test_a_number_is_never_rounded(spelling: str, rule: str) -> None:
    source = (PLACES[1][1] % spelling).encode()
    assert f"[JSON-{rule}]" in pgoref("encode", "-", "-o", "-", stdin=source, code=1).err
