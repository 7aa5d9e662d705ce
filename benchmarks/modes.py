"""How often mode finding is right, how fast it is, and what it finds in public files.

python -m benchmarks.modes [recovery] [rules] [false-splits] [speed] [files]
"""

import itertools
import sys
import time
import tracemalloc

import numpy as np

from benchmarks.report import table
from flowviz.density.modes import BACKGROUND, RULES, find_modes
from tests.populations import CASES, mixture, one, recovered, stained_points
from tests.reference import DATA

SEEDS = range(1000, 1010)  # apart from the seeds that the constants were set on


def span(counts):
    return str(min(counts)) if min(counts) == max(counts) else f"{min(counts)} to {max(counts)}"


def recovery():
    def row(name, draw):
        counts, right, placed = [], 0, []
        for seed in SEEDS:
            points, truth = draw(seed)
            modes = find_modes(points)
            counts.append(len(modes))
            right += recovered(modes.labels, truth)
            at_home = sum(np.bincount(truth[modes.labels == mode]).max() for mode in range(len(modes)))
            placed.append(at_home / len(truth))
        return name, right, span(counts), f"{100 * np.mean(placed):.1f} %"

    header = ["Simulated populations", f"Exactly right, of {len(SEEDS)}", "Modes", "Events placed right"]
    table(header, itertools.starmap(row, CASES.items()))


def rules():
    draws = [mixture(seed)[0] for seed in SEEDS]
    rows = (
        [f"`{rule}`"] + [span([len(find_modes(x, rule=rule, threshold=t)) for x in draws]) for t in (5, 20)]
        for rule in RULES
    )
    table(["Rule", "Modes, threshold 5", "Modes, threshold 20"], rows)


def false_splits():
    def splits(n, shape, draws):
        samples = (
            one(1000 + seed, n=n, d=d, shape=shape)[0] for d in (1, 2, 12, 40) for seed in range(draws)
        )
        return f"{sum(len(find_modes(points)) > 1 for points in samples)} of {4 * draws}"

    shapes = ("normal", "skewed", "heavy", "flat")
    sizes = ((30, 50), (300, 50), (3000, 50), (1_000_000, 1))
    table(["Events", *shapes], ([f"{n:,}"] + [splits(n, s, draws) for s in shapes] for n, draws in sizes))


def speed():
    def row(n, d, populations):
        points, _ = mixture(SEEDS[0], n=n, d=d, shares=np.geomspace(1, 20, populations))
        seconds = []
        for _ in range(3):
            start = time.process_time()
            modes = find_modes(points)
            seconds.append(time.process_time() - start)
        tracemalloc.start()
        find_modes(points)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return f"{n:,}", d, populations, len(modes), f"{np.median(seconds):.2f}", f"{peak / 1e6:.0f}"

    sizes = [(27_994, 12, 9), (100_000, 16, 9), (100_000, 16, 30), (1_000_000, 40, 9), (1_000_000, 40, 30)]
    header = ["Events", "Variables", "Populations", "Modes", "CPU seconds", "MB beyond the input"]
    table(header, itertools.starmap(row, sizes))


def files():
    for name, markers, transformed in [
        ("mouse_tcells_flowsom.fcs", ["CD3", "CD4", "CD8"], False),
        ("mouse_tcells_flowsom.fcs", None, False),
        ("bd_fortessa_human_omip021.fcs", None, False),
        ("cytof2_panel.fcs", None, True),
    ]:
        points, titles = stained_points(DATA / "instruments" / name, markers, transformed)
        modes = find_modes(points)
        print(
            f"{name}, {len(titles)} channels: {100 * np.mean(modes.labels == BACKGROUND):.1f} % background\n"
        )
        bright = 1.0 if transformed else 0.45
        rows = (
            [f"{100 * m.share:.1f} %", f"{m.stability:.2f}", ", ".join(np.array(titles)[m.location > bright])]
            for m in modes
        )
        table(["Share", "Stability", f"Peak above {bright}"], rows)


PARTS = {"recovery": recovery, "rules": rules, "false-splits": false_splits, "speed": speed, "files": files}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
