"""match, whatever the format."""

import pytest
from common import pgoref

PROFILE = b"no_lbr\n1 main 0 3\n1 helper/1 0 1\n"


@pytest.mark.parametrize(
    "listing",
    [
        "\ufeffmain \r\n\r\nother\r\n",
        "a.o:\n00001000 T main\n00002000 D data\n         U puts\n00003000 t other\n",
        "0000000000001000 0000000000000010 T main\n0000000000002000 0000000000000010 W other\n",
        "a.o:00001000 T main\na.o:         U puts\na.o:00002000 T other\n",
        "main T 1000 10\nputs U\ndata D 8 4\nother t 20\n",
    ],
)
def test_names_as_people_and_nm_list_them(listing: str) -> None:
    with open("profile", "wb") as file:
        file.write(PROFILE)
    report = pgoref("match", "--json", "profile", stdin=listing.encode()).json()
    found = [(row["name"], row["match"]) for row in report["names"]]
    assert (found, report["unmatched_weight"]) == ([("main", "exact"), ("other", "none")], 0.25)


def test_every_member_of_a_family_counts_as_found() -> None:
    profile = b"1 f.llvm.1 0 1 f.llvm.1 4 0 1\n1 f.llvm.2 0 1 f.llvm.2 4 0 3\n"
    report = pgoref("match", "--json", "-", "f.llvm.8", "f.llvm.9", stdin=profile).json()
    assert [row["function"] for row in report["names"]] == ["f.llvm.2", "f.llvm.2"]
    assert (report["family"], report["unmatched_weight"]) == (2, 0)


def test_a_repeated_name_gets_the_same_row_each_time() -> None:
    report = pgoref(*"match - helper --json x -- helper -x".split(), stdin=PROFILE).json()
    helper = {"match": "exact", "weight": 1, "name": "helper", "function": "helper/1"}
    assert report["names"][::2] == [helper, helper] and report["none"] == 2


def test_a_long_function_is_shortened_once_very_many_rows_repeat_it() -> None:
    long = "f.llvm." + "1" * 10_000
    names = [f"f.llvm.{i}" for i in range(200)]
    result = pgoref("match", "--json", "-", *names, stdin=f"1 {long} 0 1 g 0 0 1\n".encode())
    first, *_, last = (row["function"] for row in result.json()["names"])
    assert first == long and last[:-16] == long[:255] + "..." and "shortened" in result.err


def test_no_match_at_all_exits_1() -> None:
    assert "none" in pgoref("match", "-", "absent", stdin=PROFILE, code=1).out


@pytest.mark.parametrize(
    "profile, name",
    [
        ("HLa/B;->m()V\nSLa/**->**(**)**\nPL**->m()V\n", "La/B;->m()V"),
        ("no_lbr\n1 init 0 1\n1 init/1 0 1\n1 init/a.c/1 0 1\n", "init"),
        ("symbols\ninit\n", "init"),
    ],
)
def test_every_function_with_data_for_a_name_is_matched(profile: str, name: str) -> None:
    report = pgoref("match", "--json", "-", name, stdin=profile.encode()).json()
    assert (report["exact"], report["unmatched_weight"]) == (1, 0)
