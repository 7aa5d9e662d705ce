"""How well a gate follows its population: the F1 score against the members that it would hold undrifted.

    python -m benchmarks.following [first seed] [pairs of tubes for each cell of the table]

The real tubes are split at random in two, and one half is given a known drift. The last rows put a gate on a
peak of every pair of channels of `benchmarks.real_cells`, and the constants were chosen on its tuning half.
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.path import Path as Outline
from numpy.typing import NDArray
from scipy.cluster.vq import kmeans2

import flowviz
from benchmarks.real_cells import clouds
from benchmarks.report import table
from flowviz.analysis.projection import place
from flowviz.analysis.settings import AxisSettings
from flowviz.density.following.follow import Drift, find_drift

Floats = NDArray[np.float64]
DATA = Path("../shared/data")
_ANGLES = np.linspace(0, 2 * np.pi, 12, endpoint=False)
_RING = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


@dataclass(frozen=True)
class Pair:
    """Two tubes on axes from 0 to 1, before any drift. The gated population has the label 0."""

    vertices: Floats
    reference: Floats
    points: Floats
    labels: NDArray[np.intp]


def simulated(
    rng: np.random.Generator,
    share: float = 0.25,
    gap: float = 8,
    tails: float = np.inf,
    bend: float = 0,
    events: int = 20_000,
) -> Pair:
    """Four populations and 2 % debris. The first has this `share`, and a neighbour `gap` widths away."""
    width, turn = rng.uniform(0.022, 0.035), rng.uniform(0, 2 * np.pi)
    ways = np.array([[np.cos(turn + each), np.sin(turn + each)] for each in (0, 2.1, 4.0)])
    centres = rng.uniform(0.45, 0.55, 2) + np.vstack([[0, 0], ways * [[gap * width], [0.3], [0.33]]])
    shapes = width * (np.eye(2) + rng.uniform(-0.25, 0.25, (4, 2, 2)))
    shares = np.array([share, *(0.98 - share) * rng.dirichlet([5, 5, 5]), 0.02])

    def draw() -> tuple[Floats, NDArray[np.intp]]:
        labels, noise = rng.choice(5, events, p=shares), rng.normal(size=(events, 2))
        if tails < np.inf:
            noise /= np.sqrt(rng.chisquare(tails, (events, 1)) / tails)
        noise[:, 1] += bend * (noise[:, 0] ** 2 - 1)
        cells = centres[labels % 4] + np.einsum("nij,nj->ni", shapes[labels % 4], noise)
        return np.where(labels[:, None] == 4, rng.random((events, 2)), cells), labels

    return Pair(centres[0] + min(2.8, gap / 2) * _RING @ shapes[0].T, draw()[0], *draw())


def real(name: str, x: str, y: str, near: tuple[float, float], rng: np.random.Generator) -> Pair:
    """A ring around the peak found by climbing from `near`. Its label goes a little beyond the ring."""
    sample = flowviz.read(DATA / name)
    placed = [place(sample, AxisSettings(channel=sample.channel(key).name), "file") for key in (x, y)]
    cells = np.column_stack(
        [(each.positions - each.axis.bounds[0]) / np.ptp(each.axis.bounds) for each in placed]
    )
    centre = _peak(cells, np.array(near), np.full(2, 0.12))
    reference, points = np.array_split(rng.permutation(cells), 2)
    return Pair(
        centre + 0.11 * _RING, reference, points, (np.hypot(*(points - centre).T) > 0.17).astype(np.intp)
    )


def _peak(cells: Floats, centre: Floats, radii: Floats) -> Floats:
    for _ in range(15):
        centre = cells[np.hypot(*((cells - centre) / radii).T) < 1].mean(axis=0)
    return centre


def any_peak(cells: Floats, rng: np.random.Generator) -> Pair:
    """A ring around the peak above a random cell. The populations are four k-means clusters, or that ring."""
    spans = np.ptp(np.quantile(cells := cells[:20_000], [0.02, 0.98], axis=0), axis=0)
    radii = np.minimum(spans * rng.uniform(0.15, 0.3), 0.15)
    centre = _peak(cells, rng.choice(cells), radii)
    reference, points = np.array_split(cells, 2)
    labels = (np.hypot(*((points - centre) / radii).T) > rng.choice([1, 1.55])).astype(np.intp)
    if rng.random() < 1 / 3:
        labels = kmeans2(points / spans, points[:4] / spans, minit="matrix")[1]
    return Pair(centre + radii * _RING, reference, points, labels)


def score(pair: Pair, change: str, rng: np.random.Generator) -> tuple[float, Drift]:
    """The F1 score after one of the `CHANGES`, and what was found."""
    points, labels = pair.points, pair.labels
    if change in ("sizes", "both"):
        kept = rng.random(len(points)) < rng.permutation([1, 0.2, 0.5, 1, 0.3])[labels]
    else:
        kept = labels != 0 if change == "absent" else np.ones(len(points), bool)
    points, labels = points[kept], labels[kept]
    turn, stretch = rng.uniform(0, 2 * np.pi), 1 + rng.choice([-0.1, 0.1], 2)
    moved = 0.5 + (points - 0.5) * stretch + 0.09 * np.array([np.cos(turn), np.sin(turn)])
    drifted = {"sizes": points, "absent": moved if rng.random() < 0.5 else points}.get(change, moved)
    if change == "alone":
        drifted = np.where(labels[:, None] == 0, moved, points)
    drift = find_drift(pair.vertices, pair.reference, drifted)
    truth, held = (
        Outline(pair.vertices).contains_points(points),
        Outline(drift.move(pair.vertices)).contains_points(drifted),
    )
    if change == "alone":  # the gate cannot help covering other cells where it now lies
        truth, held = truth[labels == 0], held[labels == 0]
    return 2 * np.sum(truth & held) / max(truth.sum() + held.sum(), 1), drift


Maker = Callable[[np.random.Generator], Pair]
CHANGES = {"drift": "Drift", "alone": "Its own drift", "sizes": "Sizes change", "absent": "Absent: stays"}
SHAPES: dict[str, Maker] = {
    "Well apart": simulated,
    "A neighbour 4 widths away": partial(simulated, gap=4),
    "Rare, 1 %": partial(simulated, share=0.01),
    "Heavy tails": partial(simulated, tails=5),
}
# No constant was chosen on these.
HELD_OUT: dict[str, Maker] = {
    "Curved": partial(simulated, bend=0.25),
    "A neighbour 3 widths away": partial(simulated, gap=3),
    "Rare, 0.4 % of 40,000, curved": partial(simulated, share=0.004, events=40_000, bend=0.15),
    "2,000 events": partial(simulated, events=2000),
}
REAL: dict[str, Maker] = {
    "Real: mouse CD4 T cells": partial(
        real, "instruments/mouse_tcells_flowsom.fcs", "CD4", "CD8", (0.7, 0.2)
    ),
    "Real: mouse CD8 T cells": partial(
        real, "instruments/mouse_tcells_flowsom.fcs", "CD4", "CD8", (0.2, 0.7)
    ),
    "Real: scatter": partial(real, "activation/Activation_1.fcs", "FSC-A", "SSC-A", (0.4, 0.2)),
}


def row(make: Maker, seeds: range) -> Iterator[str]:
    for change in CHANGES:
        found = [score(make(rng), change, rng) for rng in map(np.random.default_rng, seeds)]
        scores = [each for each, _ in found]
        absent = sum(drift.outcome == "absent" for _, drift in found)
        yield (
            f"{absent} of {len(found)}"
            if change == "absent"
            else f"{np.mean(scores):.3f} ({min(scores):.3f})"
        )


def any_peak_row(half: str, seed: int) -> Iterator[object]:
    rng = np.random.default_rng(seed)
    pairs = [any_peak(cells, rng) for _, _, cells in clouds(half)]
    pairs = [each for each in pairs if Outline(each.vertices).contains_points(each.reference).sum() >= 100]
    yield from (half, len(pairs))
    for change, target in (("drift", 0.98), ("sizes", 0.995), ("both", 0.98)):
        scores = np.array([score(pair, change, rng)[0] for pair in pairs])
        yield f"{scores.mean():.3f} ({scores.min():.3f}); {np.sum(scores >= target)} reach {target}"


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:] or (3000, 5))
    makers = SHAPES | HELD_OUT | (REAL if DATA.exists() else {})
    rows = ([name, *row(make, range(first, first + count))] for name, make in makers.items())
    table(["Mean F1 (worst)", *CHANGES.values()], rows)
    if DATA.exists():
        header = ["Instruments", "Gates", "Drift", "Sizes change", "Both"]
        table(header, [list(any_peak_row("held-out", first))])
