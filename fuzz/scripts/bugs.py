"""Bugs to plant in the core, for the fuzzers and the proof to find."""

import sys
from pathlib import Path
from typing import NamedTuple

CORE = Path("ref/ap/core")


def replace_once(path: Path, right: str, wrong: str) -> str:
    text = path.read_text()
    if text.count(right) != 1:
        sys.exit(f"{path} must hold `{right}` once; update the bug that is planted there")
    return text.replace(right, wrong)


class Bug(NamedTuple):
    name: str
    file: str  # a bug in encode.c is for the encode harness, and any other for decode
    function: str  # the proof is modular, so only this one's can change
    right: str
    wrong: str

    def planted_text(self) -> str:
        return replace_once(CORE / self.file, self.right, self.wrong)


BUGS = [
    Bug("bound-off-by-one", "decode.c", "fits",
        "size.value <= left,", "size.value <= left + 1ULL,"),
    Bug("scratch-off-by-one", "decode.c", "take_words",
        "count <= d->room - d->words)", "count <= d->room - d->words + 1ULL)"),
    Bug("cap-off-by-one", "decode.c", "require_cap",
        "require(d, size.value <= d->options.caps", "require(d, size.value < d->options.caps"),
    Bug("slot-file-off-by-one", "decode.c", "read_slot",
        "(file.value < d->file_count)", "(file.value <= d->file_count)"),
    Bug("wrapped-chunk-product", "decode.c", "read_chunk",
        "count.value * record_size;", "(uint32_t)count.value * record_size;"),
    Bug("wrapped-table-product", "decode.c", "read_table",
        "count.value * ROW_SIZE;", "(uint32_t)count.value * ROW_SIZE;"),
    Bug("wrapped-next-key", "decode.c", "require_ascending",
        "return key.value + 1;", "return (uint32_t)key.value + 1;"),
    Bug("missed-nul", "decode.c", "read_string", "d, end == 0, RULE", "d, true, RULE"),
    Bug("empty-string", "decode.c", "read_string",
        "size.value >= 1, RULE(STRING_EMPTY)", "true, RULE(STRING_EMPTY)"),
    Bug("files-smaller-than-head", "decode.c", "read_files",
        "size.value >= PART_HEAD, RULE(FILES_SIZE)", "size.value >= 1, RULE(FILES_SIZE)"),
    Bug("last-names-not-compared", "repeats.c", "sort_for_repeat", "left > 1;", "left > 2;"),
    Bug("swapped-counters", "view.c", "pgoref_ap_get_branch",
        "load_u64(record + 4), load_u64(record + 12)",
        "load_u64(record + 12), load_u64(record + 4)"),
    Bug("search-skips-a-key", "view.c", "search",
        "high = middle;", "high = middle - (middle > 0);"),
    Bug("write-past-capacity", "encode.c", "has_room",
        "e->at <= e->capacity;", "e->at <= e->capacity + 1ULL;"),
    Bug("counter-loses-a-byte", "encode.c", "store",
        "(value / 0x1000000000000 % 256)", "(0)"),
]
