"""Finds the mutants of a C file in Clang's syntax tree, and rewrites the file to hold them all."""

import json
import re
import subprocess
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterator

Node = dict[str, Any]
Span = tuple[int, int]

OTHER_OPERATORS = {
    "<": ["<=", ">="],
    "<=": ["<", ">"],
    ">": [">=", "<="],
    ">=": [">", "<"],
    "==": ["!="],
    "!=": ["=="],
    "+": ["-"],
    "-": ["+"],
    "*": ["+"],
    "/": ["*"],
    "%": ["/"],
    "&": ["|"],
    "|": ["&"],
    "^": ["|"],
    "<<": [">>"],
    ">>": ["<<"],
    "&&": ["||"],
    "||": ["&&"],
}
ONE_SIDED = {"==": ["<=", ">="], "!=": ["<", ">"]}
ORDERINGS = ("<", "<=", ">", ">=")

# No input has over 2^30 bytes, so neither 32 bits nor a sign can change a size.
SIZE = 30
BITS = {"uint8_t": 8, "size_t": SIZE, "unsigned int": 32, "uint32_t": 32, "int32_t": 32}
BITS |= {"uint64_t": 64, "int64_t": 64}
# The arguments of these functions are stored or summed.
STORES = {"store": [1], "store_u32": [1], "store_row": [1, 2, 3], "put_head": [2, 3]}
STORES |= {"push_word": [1], "saturating_add": [0, 1]}
NOT_EVALUATED = ("UnaryExprOrTypeTraitExpr", "ConstantExpr", "EnumDecl")
TOKEN = re.compile(r"""'(?:\\.|[^'])+'|"(?:\\.|[^"])*"|\w+|<<|>>|->|&&|\|\||[<>=!]=|\S""")


@dataclass
class Mutant:
    file: str
    function: str
    source: str
    change: str
    line: int
    arguments: tuple[tuple[str, int], ...] = ()  # the calls around it, and the position in each
    number: int = 0  # in the rewritten file
    text: str = ""  # or else a whole file, to be compiled apart
    plain: tuple[Span, str] | None = None  # for an operator or a constant: the same as one edit

    @property
    def key(self) -> str:
        return f"{self.file} {self.function} :: {self.source} :: {self.change}"


def bare(node: Node) -> Node:
    while node.get("kind") == "ImplicitCastExpr":
        node = node["inner"][0]
    return node


def type_of(node: Node) -> str:
    return str(node.get("type", {}).get("qualType", "")).removeprefix("const ")


def is_pointer(node: Node) -> bool:
    return "*" in type_of(node) or "[" in type_of(node)


def is_integer(node: Node) -> bool:
    return bool(re.fullmatch(r"(unsigned )?(int|long)|\w*int\d+_t|size_t", type_of(node)))


def is_constant(node: Node) -> bool:
    if node["kind"] == "DeclRefExpr":
        return bool(node["referencedDecl"]["kind"] == "EnumConstantDecl")
    return node["kind"] == "UnaryExprOrTypeTraitExpr" or all(
        map(is_constant, node.get("inner", []))
    )


def bits_of(node: Node) -> int:
    """How wide a variable integer is. 0 for constants, truth values, enums and pointers."""
    node = bare(node)
    if is_constant(node) or is_pointer(node) or node.get("opcode") in (*ORDERINGS, *ONE_SIDED):
        return 0
    if node["kind"] == "ConditionalOperator":
        return max(map(bits_of, node["inner"][1:]))
    is_arithmetic = node["kind"] == "BinaryOperator" and node["opcode"] not in ("=", "&&", "||")
    if is_arithmetic or node["kind"] == "ParenExpr":
        return SIZE if is_pointer(node["inner"][0]) else max(map(bits_of, node["inner"]))
    return BITS.get(type_of(node), 0)


def narrower(bits: int) -> list[str]:
    return [f"uint{fewer}_t" for fewer in (8, 16, 32) if fewer < bits]


def limits_in(unit: Node) -> set[str]:
    """The constants of enums without a type name. The others are labels, not quantities."""
    nodes = unit["inner"]
    names = set()
    for node, after in zip(nodes, [*nodes[1:], {}]):
        is_named = "name" in node or f'"{node["id"]}"' in json.dumps(after.get("inner", [])[:1])
        if node["kind"] == "EnumDecl" and not is_named:
            names |= {constant.get("name", "") for constant in node["inner"]}
    return {name for name in names if "_RULE" not in name}


class Rewriter:
    def __init__(self, path: Path, flags: list[str], mutants: list[Mutant]) -> None:
        self.path = path
        self.text = path.read_text("latin-1")
        self.mutants = mutants
        self.edits: list[tuple[int, int, int, str]] = []  # offset, order, bytes replaced, text
        self.seen: set[Span] = set()
        self.repeats: Counter[str] = Counter()
        self.function, self.body = "", (0, 0)
        self.arguments: tuple[tuple[str, int], ...] = ()
        dump = ["clang", *flags, "-w", "-fsyntax-only", "-Xclang", "-ast-dump=json", "-xc", path]
        self.unit = json.loads(subprocess.run(dump, stdout=subprocess.PIPE, check=True).stdout)
        self.limits = limits_in(self.unit)

    # ---- Places ----

    def token_at(self, place: Node) -> Span | None:
        """For a token from a macro's body, this is the whole use of the macro."""
        if "offset" in place:
            return place["offset"], place["offset"] + place["tokLen"]
        if "spellingLoc" not in place:
            return None
        spelling = place["spellingLoc"]
        is_here = "includedFrom" not in spelling and spelling.get("file", "")[:1] != "<"
        if is_here and self.body[0] < spelling["offset"] < self.body[1]:
            return self.token_at(spelling)
        start = place["expansionLoc"]["offset"]
        end = start + place["expansionLoc"]["tokLen"]
        depth = 0
        for token in TOKEN.finditer(self.text, end) if self.text[end] == "(" else []:
            depth += (token[0] == "(") - (token[0] == ")")
            if depth == 0:
                return start, token.end()
        return start, end

    def span_of(self, node: Node) -> Span | None:
        first, last = (self.token_at(node.get("range", {}).get(e, {})) for e in ("begin", "end"))
        if not first or not last or first[0] >= last[1]:
            return None
        tokens = TOKEN.findall(self.text[first[0] : last[1]])
        return (first[0], last[1]) if tokens.count("(") == tokens.count(")") else None

    def quote(self, span: Span) -> str:
        text = " ".join(self.text[span[0] : span[1]].split())
        return text if len(text) <= 80 else f"{text[:45]}...{text[-30:]}"

    # ---- Edits ----

    def add(self, source: Span, change: str, text: str = "") -> int:
        line = self.text.count("\n", 0, source[0]) + 1
        mutant = Mutant(self.path.name, self.function, self.quote(source), change, line)
        self.repeats[mutant.key] += 1
        if self.repeats[mutant.key] > 1:
            mutant.change += f" #{self.repeats[mutant.key]}"
        self.mutants.append(mutant)
        mutant.arguments, mutant.text = self.arguments, text
        mutant.number = 0 if text else len(self.mutants)
        return mutant.number

    def choices(self, source: Span, others: dict[str, str]) -> str:
        """Code that lets each mutant replace the value v_."""
        return "".join(f"MUTATE({self.add(source, c)}, v_, {v}) " for c, v in others.items())

    def spell(self, change: str, span: Span, code: str) -> None:
        """Notes the plain C for the newest mutant with this change."""
        mutant = next(m for m in reversed(self.mutants) if m.change.split(" #")[0] == change)
        mutant.plain = (span, code)

    def wrap(self, span: Span, before: str, after: str) -> None:
        order = len(self.edits) + 1
        self.edits += [(span[0], order, 0, "({ " + before), (span[1], -order, 0, after + "; })")]

    def change_value(self, span: Span, source: Span, others: dict[str, str]) -> None:
        if others:
            self.wrap(span, "__auto_type v_ = (", f"); {self.choices(source, others)}v_")

    def rewritten(self) -> str:
        parts, done = [], 0
        for offset, _, size, text in sorted(self.edits):
            parts += [self.text[done:offset], text]
            done = offset + size
        return "".join(parts) + self.text[done:]

    # ---- Mutations ----

    def cut_stored(self, value: Node, outer: Span, most_bits: int = 64) -> None:
        span = self.span_of(bare(value))
        if span and span != outer and outer[0] <= span[0] and span[1] <= outer[1]:
            name = self.quote(span) if len(self.quote(span)) < 30 else "value"
            types = narrower(min(bits_of(value), most_bits))
            self.change_value(span, outer, {f"{name} as {t}": f"({t})v_" for t in types})

    def constant(self, node: Node, span: Span, outer: Span) -> None:
        text = self.text[span[0] : span[1]]
        if node["kind"] == "DeclRefExpr":
            is_number = node["referencedDecl"]["name"] in self.limits
        else:
            is_number = bool(re.fullmatch(r"[A-Z][A-Z0-9_]+|\d\w*|'.+'", text))
        if text in ("true", "false"):
            self.change_value(span, outer, {f"not {text}": "!v_"})
            self.spell(f"not {text}", span, f"!{text}")
        elif is_number:
            self.change_value(span, outer, {f"{text} + 1": "v_ + 1", f"{text} - 1": "v_ - 1"})
            for change in (f"{text} + 1", f"{text} - 1"):
                self.spell(change, span, f"({change})")

    def logical(self, operator: str, span: Span, left: Node, right: Node) -> str:
        """Returns the code between the operands. An operand that is dropped is still evaluated."""
        swap = self.add(span, f"{operator} to {OTHER_OPERATORS[operator][0]}")
        neutral = str(int(operator == "&&"))
        without_left = self.choices(span, {} if is_constant(left) else {"no left": neutral})
        without_right = self.choices(span, {} if is_constant(right) else {"no right": neutral})
        self.wrap(span, "_Bool v_ = (", f"); {without_right}}} v_")
        return f"); {without_left}if ((v_ == {neutral}) != MUTANT_ACTS({swap})) {{ v_ = ("

    def comparisons(self, operator: str, left: Node, right: Node) -> dict[str, str]:
        others = {}
        bits = max(bits_of(left), bits_of(right))
        is_zero = bare(right).get("value") in ("0", 0)
        types = narrower(bits)
        if operator in ORDERINGS and not is_zero:
            types += [f"int{fewer}_t" for fewer in (32, 64) if fewer <= bits]
        elif operator in ONE_SIDED and bits and not is_zero:
            others = {f"{operator} to {o}": f"l_ {o} r_" for o in ONE_SIDED[operator]}
        for name in types:
            casts = ["" if is_constant(side) else f"({name})" for side in (left, right)]
            others[f"as {name}"] = f"{casts[0]}l_ {operator} {casts[1]}r_"
        return others

    def binary(self, node: Node, span: Span) -> None:
        left, right = node["inner"]
        first, second = self.span_of(bare(left)), self.span_of(bare(right))
        operator = node["opcode"]
        if not first or not second or self.text[first[1] : second[0]].strip() != operator:
            return
        known = len(self.mutants)
        if operator == "=":
            self.cut_stored(right, span, BITS.get(type_of(left), 0))
            return
        if operator in ("&&", "||"):
            middle = self.logical(operator, span, left, right)
        elif node["kind"] == "CompoundAssignOperator":
            base = operator[:-1]
            others = {f"{operator} to {o}=": f"*p_ {o} r_" for o in OTHER_OPERATORS[base]}
            others[f"{operator} to ="] = "r_" if base in "+|" and not is_pointer(left) else ""
            others |= {f"as {t}": f"({t})v_" for t in narrower(bits_of(left)) if base == "+"}
            choices = self.choices(span, {change: v for change, v in others.items() if v})
            self.wrap(
                span,
                "__auto_type p_ = &(",
                f"); __auto_type v_ = *p_; v_ {operator} r_; " f"{choices}*p_ = v_",
            )
            middle = "); __auto_type r_ = ("
        elif operator in OTHER_OPERATORS:
            others = {f"{operator} to {o}": f"l_ {o} r_" for o in OTHER_OPERATORS[operator]}
            if operator in (*ORDERINGS, *ONE_SIDED):
                others |= self.comparisons(operator, left, right)
            elif is_pointer(right):
                return
            elif operator == "+" and not is_constant(left) and not is_constant(right):
                others |= {f"as {t}": f"({t})v_" for t in narrower(bits_of(node))}
            after = f"); __auto_type v_ = l_ {operator} r_; {self.choices(span, others)}v_"
            self.wrap(span, "__auto_type l_ = (", after)
            middle = "); __auto_type r_ = ("
        else:
            return
        self.edits.append((self.text.index(operator, first[1]), 0, len(operator), middle))
        operands = [f"({self.text[start:end]})" for start, end in (first, second)]
        for mutant in self.mutants[known:]:
            if other := re.match(r"\S+ to (\S+)", mutant.change):
                mutant.plain = (span, f"({operands[0]} {other[1]} {operands[1]})")

    def unary(self, node: Node, span: Span) -> None:
        operator = node["opcode"]
        if operator in ("!", "~") and self.text[span[0]] == operator:
            self.change_value(span, span, {f"no {operator}": f"{operator}v_"})
            self.spell(f"no {operator}", (span[0], span[0] + 1), "")
        elif operator in ("++", "--") and node["isPostfix"]:
            other = "-" if operator == "++" else "+"
            choice = self.choices(span, {f"{operator} to {other * 2}": f"l_ {other} 1"})
            after = f"); __auto_type l_ = *p_; __auto_type v_ = l_; v_{operator}; {choice}"
            self.wrap(span, "__auto_type p_ = &(", after + "*p_ = v_; l_")
            self.edits.append((span[1] - 2, 0, 2, ""))
            self.spell(f"{operator} to {other * 2}", (span[1] - 2, span[1]), other * 2)

    def mutate(self, node: Node, span: Span, outer: Span) -> None:
        kind = node["kind"]
        if kind in ("BinaryOperator", "CompoundAssignOperator") and span != outer:
            self.binary(node, span)
        elif kind == "UnaryOperator":
            self.unary(node, span)
        elif kind == "VarDecl" and "init" in node:
            self.cut_stored(node["inner"][0], span, BITS.get(type_of(node), 0))
        elif kind == "InitListExpr":
            for value in node.get("inner", []):
                self.cut_stored(value, span, BITS.get(type_of(value), 0))
        elif kind == "CallExpr":
            for position in STORES.get(callee_of(node), []):
                self.cut_stored(node["inner"][position + 1], span)
        if kind.endswith(("Literal", "Expr")) and is_constant(node) and is_integer(node):
            self.constant(node, span, outer)

    def walk(self, node: Node, outer: Span) -> None:
        node = bare(node)
        if node.get("kind", "") in ("", *NOT_EVALUATED) or node.get("storageClass") == "static":
            return
        span = self.span_of(node)
        if span and self.quote(span) == "{0}":
            return
        # The inside of a macro has the span of its use, and an argument may come more than once.
        if span and span not in self.seen and outer[0] <= span[0] and span[1] <= outer[1]:
            self.seen.add(span)
            self.mutate(node, span, outer)
            outer = span
        around, callee = self.arguments, callee_of(node)
        for position, child in enumerate(node.get("inner", [])):
            self.arguments = (*around, (callee, position)) if callee else around
            if (callee, position) != ("__builtin_expect", 2):
                self.walk(child, outer)
        self.arguments = around

    def mutate_functions(self, only: str) -> None:
        for node in self.unit["inner"]:
            place = node.get("loc", {})
            bodies = [n for n in node.get("inner", []) if n.get("kind") == "CompoundStmt"]
            if bodies and "offset" in place and "includedFrom" not in place:
                self.function, self.body = node["name"], self.span_of(bodies[0]) or (0, 0)
                if only in ("", self.function):
                    self.walk(bodies[0], self.body)

    def mutate_macros(self) -> None:
        """A macro may fill a static table, so each of its mutants is a file of its own."""
        pattern = r"^#define (\w+)\([^)]*\)((?:.*\\\n)*.*)"
        code = re.sub(r"(?s)#ifn?def .*?#endif", lambda m: " " * len(m[0]), self.text)
        for macro in re.finditer(pattern, code, re.MULTILINE):
            self.function = macro[1]
            for token in TOKEN.finditer(code, *macro.span(2)):
                start = max(macro.start(2), code.rfind("\n", 0, token.start()))
                line = (start, code.index("\n", token.start()))
                for change, other in other_tokens(token[0]):
                    text = self.text[: token.start()] + other + self.text[token.end() :]
                    self.add(line, change, text)


def callee_of(node: Node) -> str:
    if node["kind"] != "CallExpr":
        return ""
    return str(bare(node["inner"][0]).get("referencedDecl", {}).get("name", ""))


def other_tokens(token: str) -> Iterator[tuple[str, str]]:
    for other in OTHER_OPERATORS.get(token, []):
        yield f"{token} to {other}", other
    if token[0] in "'0123456789":
        for sign in "+-":
            yield f"{token} {sign} 1", f"({token} {sign} 1)"


def rewrite(path: Path, only: str, flags: list[str], mutants: list[Mutant]) -> str:
    """Appends the mutants of the file, or of the function `only`. Returns the file's new text."""
    rewriter = Rewriter(path, flags, mutants)
    rewriter.mutate_functions(only)
    if not only:
        rewriter.mutate_macros()
    return rewriter.rewritten()
