"""What `diff` takes for the same function, and what for the same profile."""

from pathlib import Path
from typing import Any

import pytest
from common import encode, pgoref


def diff(before: str, after: str) -> Any:
    Path("a").write_text(before)
    Path("b").write_text(after)
    return pgoref("diff", "--json", "a", "b", code=1).json()


def pairs(report: Any) -> list[tuple[str, str]]:
    return [(row["old_name"], row["function"]) for row in report["renumbered"]]


@pytest.mark.parametrize(
    "change, site",
    [({"version_types": 3}, "version_types"), ({"files": [{"name": "a"}]}, "file a")],
)
def test_every_part_of_an_ap_file_counts(change: dict[str, Any], site: str) -> None:
    source = {"files": [{"name": "a", "type": "app"}]}
    files = encode(source, "a.ap"), encode({**source, **change}, "b.ap")
    assert [row["site"] for row in pgoref("diff", "--json", *files, code=1).json()["changed"]] == [
        site
    ]


def test_a_target_outside_any_symbol_differs_from_the_symbol() -> None:
    assert diff("1 f 4 1 f 0 0 1\n", "1 f 4 0 f 0 0 1\n")["records_changed"] == 1


def test_a_local_pairs_with_its_other_spelling() -> None:
    short = "1 init/1 4 1 init/1 8 0 3\n1 init/2 9 1 init/2 c 0 5\n1 main 0 1 init/2 0 0 1\n"
    full = short.replace("init/2", "init/a.c/1").replace("init/1", "init/b.cpp/1")
    expected = [("init/1", "init/b.cpp/1"), ("init/2", "init/a.c/1")]
    report = diff(short, full)
    assert (pairs(report), report["changed"], report["overlap"]) == (expected, [], 1)
    assert pairs(diff(full, short)) == [(new, old) for old, new in expected]


@pytest.mark.parametrize(
    "old, new",
    [("init/a.c/1", "init/b.c/1"), ("init", "init/a.c/1"), ("net/1", "net/http.get/1")],
)
def test_different_functions_do_not_pair(old: str, new: str) -> None:
    assert pairs(diff(f"no_lbr\n1 {old} 0 1\n", f"no_lbr\n1 {new} 0 1\n")) == []


@pytest.mark.parametrize(
    "name, old, new",
    [
        ("La/B;->$r8$lambda${}(I)V", "Xdb_1Gc1JGZel2dMr_C_hEFI5-M", "-5LFKsxm-LwoPakELz6HjKKusI4"),
        (
            "La/-$$Lambda$B${};->run()V",
            "Q8ZyaHNoiWc84cr2IweGER5Fhpc",
            "1PdOPcZh8GnhAJl_7rtbLWRFFgA",
        ),
        ("La/Shop${};->run()V", "4", "12"),
        ("La/Shop;->m(La/Shop$m${}$1;)V", "4", "5"),
        ("La/ComposableSingletons$AKt;->getLambda${}$app_release()La/F;", "-1290384", "77120"),
        ("La/ComposableSingletons$AKt;->getLambda-{}$app_release()La/F;", "1", "2"),
        ("La/ComposableSingletons$AKt;->lambda_{}$lambda$0()V", "_1290384", "77120"),
    ],
)
def test_art_names_that_a_rebuild_renumbers_pair(name: str, old: str, new: str) -> None:
    before, after = name.format(old), name.format(new)
    report = diff(f"HS{before}\n", f"HS{after}\n")
    assert (pairs(report), report["overlap"]) == ([(before, after)], 1)


@pytest.mark.parametrize("name", ["La/Shop{};", "La/A$Item{};", "La/A${}D;", "La/A$B;->get{}()V"])
def test_numbers_that_people_chose_do_not_pair(name: str) -> None:
    assert pairs(diff(name.format(2) + "\n", name.format(3) + "\n")) == []
