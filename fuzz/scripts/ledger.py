"""A campaign's accounts: a line of JSON for each turn of one engine on one harness."""

import json
import time
from dataclasses import asdict, dataclass
from pathlib import Path

ENGINES = ("libfuzzer", "afl")
QUIET_SECONDS = 300  # of CPU without a new edge, after which coverage counts as stopped


@dataclass
class Turn:
    harness: str
    engine: str
    ended: int  # Unix time
    cpu_seconds: float
    executions: int
    new_edges: int


@dataclass
class Total:
    harness: str
    engine: str
    cpu_seconds: float = 0
    executions: int = 0
    new_edges: int = 0
    last_new: int = 0  # when the last turn with a new edge ended
    quiet_seconds: float = 0  # of CPU since then


class Ledger:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "ledger.jsonl"
        lines = self.path.read_text().splitlines() if self.path.exists() else []
        self.turns = [Turn(**json.loads(line)) for line in lines]

    def append(self, turn: Turn) -> None:
        self.turns.append(turn)
        with self.path.open("a") as file:
            print(json.dumps(asdict(turn)), file=file)

    def cpu_seconds(self) -> float:
        return sum(turn.cpu_seconds for turn in self.turns)

    def total(self, harness: str, engine: str) -> Total:
        total = Total(harness, engine)
        for turn in self.turns:
            if (turn.harness, turn.engine) == (harness, engine):
                total.cpu_seconds += turn.cpu_seconds
                total.executions += turn.executions
                total.new_edges += turn.new_edges
                total.quiet_seconds += turn.cpu_seconds
                if turn.new_edges:
                    total.last_new, total.quiet_seconds = turn.ended, 0
        return total

    def table(self) -> str:
        lines = [f"{'harness':12}{'engine':10}{'CPU s':>7}{'executions':>13}{'new edges':>11}"
                 f"  {'the last (UTC)':16}{'CPU s since':>13}"]
        for pair in sorted({(turn.harness, turn.engine) for turn in self.turns}):
            total = self.total(*pair)
            last = time.strftime("%F %R", time.gmtime(total.last_new)) if total.last_new else "-"
            lines.append(f"{total.harness:12}{total.engine:10}{total.cpu_seconds:7.0f}"
                         f"{total.executions:13,}{total.new_edges:11}  {last:16}"
                         f"{total.quiet_seconds:13.0f}")
        for engine in ENGINES:
            turns = [turn for turn in self.turns if turn.engine == engine]
            hours = sum(turn.cpu_seconds for turn in turns) / 3600
            executions = sum(turn.executions for turn in turns)
            lines.append(f"{engine}: {hours:.2f} CPU hours, {executions:,} executions")
        return "\n".join(lines)
