"""Shapes in which two sizes grow together, each at n and at 10n.

The ratios are of the larger over the smaller. About 10 is linear, and about 100 is the product of
the two sizes. Starting the process keeps a ratio of times below that.
"""

import contextlib
import os
import tempfile

from shapes import SHAPES, Shape
from stopwatch import Bench, Command

MOST_GROWTH = 20  # sorting and the processor's caches can double a ratio


def make_in_new_folder(bench: Bench, shape: Shape, n: int) -> Command:
    with contextlib.chdir(tempfile.mkdtemp(dir=os.getcwd())):
        return shape.make(bench, n)


def time_shape(bench: Bench, shape: Shape) -> None:
    n = max(bench.scaled(shape.n), 10)
    commands = [make_in_new_folder(bench, shape, size) for size in (n, 10 * n)]
    small, large = bench.race(*commands)
    less, more = (max(command.output_size(), 1) for command in commands)
    ratios = [large.wall / small.wall, large.kibibytes / small.kibibytes, more / less]
    line = f"{n:8}{small.wall * 1e3:9.1f}{large.wall * 1e3:9.1f}"
    line += "".join(f"{ratio:7.1f}x" for ratio in ratios)
    print(f"{line}  {shape.title}{'  GROWS' if max(ratios) > MOST_GROWTH else ''}", flush=True)


def run(bench: Bench) -> None:
    print(f"{'n':>8}{'ms':>9}{'at 10n':>9}{'time':>8}{'memory':>8}{'output':>8}")
    for shape in SHAPES:
        if shape.format in bench.formats:
            time_shape(bench, shape)
