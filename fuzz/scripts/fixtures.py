"""The files that the seeds in sessions.py name."""

import io
import json
import zipfile
from pathlib import Path
from typing import Any

CORPUS = Path(__file__).resolve().parents[2] / "corpus"
SEPARATOR = b"\n--8<--\n"  # PGOREF_MUTATOR_SEPARATOR
# Control characters and markup, which no terminal or report may get as they are.
NASTY = "<x>&x\x1b[31m\x9b\"'"


def stored(name: str) -> bytes:
    return (CORPUS / name).read_bytes()


def as_json(value: Any) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def zipped(entries: dict[str, bytes], method: int = zipfile.ZIP_DEFLATED) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in entries.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return data.getvalue()


def recipes(*cases: dict[str, Any]) -> bytes:
    return as_json({"cases": [{"shows": NASTY} | case for case in cases]})


def report(*results: str) -> bytes:
    total = dict.fromkeys(("cases", "passed", "failed", "known_failures", "unexpected_passes"), 1)
    cases = [{"id": case, "result": result, "failure": "crash", "family": "f", "said": NASTY}
             for case, result in zip(("a", "b"), results)]
    return as_json({"name": NASTY, "format": "ap", "dialect": "ohos6", "level": "strict",
                    "total": total, "rules": [{"rule": "valid"} | total], "cases": cases})


def on_device(day: str, process: str, table: str) -> str:
    return table.replace("[trace] ", f"{day} 10:15:20.100 {process} 1 I Ark: [trace] ")


PLAIN_LOG = stored("cases/trace/plain.log").decode()
EXAMPLE = json.loads(stored("cases/ap/example.json"))
PROFILES = {
    "a.ap": stored("cases/ap/example.ap"),
    "a.json": as_json(EXAMPLE),
    "bad.ap": stored("cases/ap/example.ap")[:150],
    "zoo.ap": stored("recorded/ap/zoo.ap"),
    "zoo2.ap": stored("recorded/ap/zoo-rellib.ap"),
    "abc/zooapp.abc": stored("recorded/abc/zooapp.abc"),
    "abc/zoolib.abc": stored("recorded/abc/zoolib.abc"),
    "a.fdata": b"1 main 10 1 f/a.c/1 0 1 5\n1 g.lto_priv.1/1 4 1 main 2 0 7\n4 f 0 3 [heap] 8 1\n",
    "b.fdata": b"1 main 10 1 f/a.c/2 0 0 9\r\n1 g.lto_priv.2/1 4 1 \x1b[1m\xc2\x9b 2 0 7\n1 cut",
    "c.fdata": b"boltedcollection\nno_lbr cycles:u\n1 main 10 5\n1 f/1 0 -2\n",
    "a.txt": b"# \x1b\n\nLa/B;\nHSLa/B;->m(I)V+]La/B;La/C;,La/D;\nPLa/*;->*(**)**\n"
             b"{b}HLa/B$$ExternalSyntheticLambda1;->run()V # c\n",
    "b.txt": b"HLa/B;->m(I)V+]La/B;megamorphic_types\nLa/**\r\nLbad\n"
             b"HLa/B$$ExternalSyntheticLambda2;->run()V\n"
             b"HLa/B;->$r8$lambda$" + b"a" * 27 + b"()V\n",
    "a.log": stored("cases/trace/plain.log"),
    "b.log": stored("cases/trace/two-tables.log"),
    "old.log": on_device("12-31", "7", PLAIN_LOG).encode(),
    "new.log": on_device("01-01", "7", PLAIN_LOG.replace("750", "751")).encode(),
    "app.hap": zipped({"ets/modules_static.abc": stored("recorded/abc/zooapp.abc"), "a": b""}),
    "kinds.abc": stored("recorded/abc/kinds.abc"),
    "loops.ap": stored("recorded/ap/loops.ap"),
    "loops.abc": stored("recorded/abc/loops-v2.abc"),
    "runs/a.ap": stored("cases/ap/example.ap"),
    "runs/b.tmp": b"",
    "runs/c>gone": b"",
    "runs/d>deep": b"",
    "runs/deep/e.ap": stored("cases/ap/full.ap"),
    "link>out": b"",
    "out": b"old",
    "list": b"a.ap\n\nruns\n",
    "-": b"0000000000001000 T main\n U g\nf T 10 4\nlib.o:\nLa/B;\n",
}

AP_RECIPES = [
    {"id": "a", "profile": EXAMPLE},
    {"id": "b", "from": "a", "edits": ["set sections[0].methods[0].chunk_size=0"],
     "rule": "AP-METHOD-SIZE", "at": "sections[0].methods[0].chunk_size"},
]
SUITES = {
    "c/recipes/ap/1.json": recipes(*AP_RECIPES),
    "c/recipes/ap/family.json": recipes(
        {"id": "f", "from": "a", "fields": ["table[*].zipped_size"], "values": ["1", "+2"],
         "rule": "AP-SECTION-ZIPPED"},
        {"id": "g", "from": "a", "each": [["x", "2"], ["y", "3"]],
         "grow": ["sections[0].methods={1}"], "set": ['files[0].name="{{0}<n>*3}{x2}"']}),
    "c/recipes/ap/merge.json": recipes({"id": "m", "inputs": [{}, {}], "profile": {}},
                                       {"id": "n", "merge": ["a"], "from": "a"}),
    "c/recipes/ap/writer.json": recipes(
        {"id": "w", "source": '{"x":1}', "rule": "JSON-KEY-UNKNOWN"},
        {"id": "v", "profile": {"files": [{"name": "a"}, {"name": "a"}]}, "writer": True,
         "rule": "AP-NAME-REPEATED"}),
    "c/recipes/ap/real.json": recipes({"id": "r", "recorded": "r.ap", "dialects": ["ohos7"]}),
    "c/recorded/r.ap": stored("cases/ap/example.ap"),
    "c/recorded/r.ap.json": as_json(EXAMPLE),
    "c/recipes/art/1.json": recipes(
        {"id": "a", "text": "La;\n", "profile": {"lines": [{"class": "La;"}]}},
        {"id": "m", "merge": ["a", "a"], "text": "La;\n"},
        {"id": "b", "text": "HLa;\n", "rule": "ART-FLAG-CLASS", "at": "1:1"}),
    "c/recipes/fdata/1.json": recipes({"id": "a", "recorded": "r.fdata"}),
    "c/recorded/r.fdata": stored("cases/fdata/branch.fdata"),
    "c/recorded/r.fdata.json": stored("cases/fdata/branch.json"),
    "c/recipes/trace/1.json": recipes(
        {"id": "a", "profile": {"tables": [{"rows": [
            {"id": 1, "name": "f", "code_size": 1, "count": 1, "avg_us": 2, "total_us": 2}]}]}}),
    # The sandbox's own /corpus is the built-in one.
    "corpus/recipes/ap/0.json": recipes(*AP_RECIPES),
    "o/manifest.json": as_json([{"id": "z", "format": "art", "file": "cases/z", "sha256": "0"}]),
    "o/cases/ap/a.ap": b"old",
    "g/manifest.json": as_json([{"id": "seed-0", "format": "ap", "file": "s", "sha256": "0"}]),
    "known": b"a crash # why\n[b]*\nseed-1-*\n",
    "saved": report("fail", "known-failure"),
}

# For the large harness.
RECORDS = '{"method_idx":1,"class_idx":1,"branches":[{{"pc":1<n>,"taken":1},*N}{"pc":4000000000}]}'
METHODS = '{{"method_idx":1<n>,"class_idx":1,"throws":[{"pc":1,"taken":1<n>}]},*N}' \
          '{"method_idx":4000000000,"class_idx":1,"throws":[{"pc":1}]}'
SECTION = '{"files":[{"name":"%s"}],"sections":[{"file":0,"methods":[%s]}]}'
TIMES = '"name":"f","code_size":1,"count":1,"avg_us":1,"total_us":1'
TABLE = PLAIN_LOG.splitlines(keepends=True)
ROW = "[trace] " + "f".ljust(40) + "<w>".rjust(17) + "".join(
    cell.rjust(20) for cell in ("1", "1", "1", "1.000", "1.000")) + "\n"
ONE_ROW = "".join(TABLE[:4]) + ROW + "".join(TABLE[6:])
TEMPLATES = {name: text.encode() for name, text in {
    "context.ap": '{"context":"{x*N}"}',
    "name.ap": '{"files":[{"name":"{x*N}"}]}',
    "names.ap": '{"files":[{{"name":"d/f<n>.abc"},*N}{"name":"z"}]}',
    "methods.ap": SECTION % ("{a*N}", METHODS),
    "sections.ap": '{"files":[{"name":"z"}{,{"name":"f<n>"}*N}],"sections":[{{"file":<n>,"methods":'
                   '[{"method_idx":1,"class_idx":1,"throws":[{"pc":1}]}]},*N}]}',
    "records.ap": SECTION % ("a", RECORDS),
    "methods.json": SECTION % ("a", METHODS),
    "prefix.json": '{"format":"trace","tables":[{"prefix":"{x*N} [trace] ","rows":['
                   '{{"id":<w>,' + TIMES + '},*N}{"id":1,' + TIMES + '}]}]}',
    "lines.fdata": "{1 f<n> 0 1 g<n> 0 0 1\n*N}",
    "offsets.fdata": "{1 f <n> 1 f 0 0 1\n*N}",
    "locals.fdata": "{1 init/f<n>.c/1 0 1 g.lto_priv.<n>/1 0 0 1\n*N}",
    "long.fdata": "1 {f*N} 0 1 {\\ *N} 0 0 1\n",
    "family.fdata": "1 {f*N} 0 1 g 0 0 1\n1 g.lto_priv.1/{a*N}.c/1 0 1 g 0 0 1\n",
    "rules.txt": "{# c<n>\nHLa/C<n>;->m()V\n*N}",
    "synthetic.txt": "{HLa/C$$ExternalSyntheticLambda<n>;->m()V\n*N}",
    "patterns.txt": "{HSPL**/C<n>;->**(**)**\n*N}",
    "caches.txt": "HL{a*N};->m({I*N})V+{]Lr<n>;Ls<n>;*N}\n",
    "bad.txt": "La;\n{HLa<n>;\n*N}",
    "rows.log": "".join(TABLE[:4]) + "{" + ROW + "*N}" + "".join(TABLE[6:]),
    "tables.log": "{" + ONE_ROW + "*N}",
    "pids.log": "{" + on_device("07-04", "<w>", ONE_ROW) + "*N}",
}.items()}
