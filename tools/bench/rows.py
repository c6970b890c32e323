"""The table of times that `commands` and `fit` print."""

from stopwatch import Timing

FASTEST = 100_000  # MB/s; a faster call does not read all of its input


def heading(title: str) -> None:
    print(f"\n{title}\n{'':32}{'ms':>10}{'MB/s':>8}{'MiB':>7}{'limit':>8}  x10 or peer")


def row(
    what: str,
    size: int,
    ours: Timing,
    limit: Timing | None = None,
    peer: Timing | None = None,
    tenth: Timing | None = None,
) -> None:
    line = f"  {what:30}{ours.wall * 1e3:10.3f}"
    speed = size / ours.wall / 1e6
    line += f"{speed:8.0f}" if 0 < speed < FASTEST else " " * 8
    line += f"{ours.kibibytes / 1024:7.1f}" if ours.kibibytes else " " * 7
    line += f"{ours.wall / limit.wall:7.1f}x" if limit else " " * 8
    if tenth:
        line += f"  x10: {ours.wall / tenth.wall:4.1f}"
        line += f", {ours.kibibytes / tenth.kibibytes:4.1f}" if ours.kibibytes else ""
    if peer and peer.wall == 0:
        line += "  peer: fails"
    elif peer:
        line += f"  peer: {peer.wall / ours.wall:.1f}x ({peer.processor / ours.processor:.1f}x"
        line += f" in processor time), {peer.kibibytes / 1024:.0f} MiB"
    print(line.rstrip(), flush=True)
