"""Work at the size of a real study, through the library: one very large tube, and a plate of 384 wells."""

import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

import flowviz
from benchmarks.report import table
from benchmarks.tubes import write_tube
from flowviz.analysis import tables
from flowviz.cytometry.gates import Dimension, Gate, GateSet, Rectangle
from flowviz.experiment import Experiment

LARGE, WELLS, WELL_EVENTS = 10_000_000, 384, 50_000


def seconds(job: Callable[[], object]) -> float:
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


def gate_tree(experiment: Experiment, size: int) -> None:
    """Each gate has three children, and keeps 70 % of the events along each of two channels."""
    sample, rng, gates = next(experiment.tubes()).sample, np.random.default_rng(0), []
    look = sample.columns(sample.channels, rows=slice(20_000))
    for number in range(size):
        pair, start = rng.choice(len(sample.channels), 2, replace=False), rng.uniform(0, 0.3, 2)
        limits = tuple(
            tuple(np.quantile(look[:, c], [s, s + 0.7]).tolist()) for c, s in zip(pair, start, strict=True)
        )
        shape = Rectangle(tuple(Dimension(sample.channels[c].name) for c in pair), limits)
        gates.append(Gate(f"g{number}", f"G{number}", f"g{(number - 1) // 3}" if number else None, shape))
    experiment.edit(lambda document: document.but(gates=GateSet(tuple(gates))), "Gate")


def move_gate(experiment: Experiment, name: str) -> None:
    shape = experiment.document.gates.gate(name.lower()).shape
    low, high = shape.limits[0]
    experiment.adjust_gate(name, {shape.dimensions[0].channel: (low + (high - low) / 50, high)})


def large_tube(folder: Path) -> Iterator[tuple[str, float]]:
    experiment = flowviz.open_experiment(write_tube(folder / "large.fcs", LARGE, seed=11))
    stains = [channel.name for channel in next(experiment.tubes()).sample.channels[2:4]]
    for size in (20, 200):
        gate_tree(experiment, size)
        yield f"10 M events, {size} gates: first counts", seconds(experiment.counts)
        yield "The same, asked again", seconds(experiment.counts)
        move_gate(experiment, "G5")
        yield "The same, after moving a gate of the third level", seconds(experiment.counts)
        if size == 20:
            yield "Statistics of two channels", seconds(lambda: experiment.statistics(stains))
            yield "The same, asked again", seconds(lambda: experiment.statistics(stains))
    tube = next(experiment.tubes())
    rows = tables.events_csv(tube.sample, tube.plane(*stains))
    yield "All 10 M events as CSV", seconds(lambda: sum(map(len, rows)))
    yield "All 10 M events as FCS", seconds(lambda: experiment.export_events(folder / "exported.fcs"))


def plate(folder: Path) -> Iterator[tuple[str, float]]:
    """Eight different tubes take turns, each well in a file of its own."""
    contents = [write_tube(folder / "well.fcs", WELL_EVENTS, seed=20 + n).read_bytes() for n in range(8)]
    (folder / "plate").mkdir()
    for well in range(WELLS):
        (folder / "plate" / f"{chr(65 + well // 24)}{well % 24 + 1}.fcs").write_bytes(contents[well % 8])
    started = time.perf_counter()
    experiment = flowviz.open_experiment(folder / "plate")
    gate_tree(experiment, 7)
    experiment.counts()
    yield "384 wells of 50,000 events, 7 gates: folder to counts", time.perf_counter() - started
    move_gate(experiment, "G1")
    yield "The same, after moving a gate of the second level", seconds(experiment.counts)


def main() -> None:
    for work in (large_tube, plate):
        with tempfile.TemporaryDirectory() as folder:
            table(["Work", "Seconds"], work(Path(folder)))


if __name__ == "__main__":
    main()
