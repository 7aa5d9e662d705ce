"""One tube of 10 M events through the library: counts, statistics and exports."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import flowviz
from benchmarks.fresh import HEADER, Row, in_new_process, timed
from benchmarks.gate_trees import gate_tree, move_gate
from benchmarks.report import table
from benchmarks.tubes import write_tube
from flowviz.experiment import Experiment
from flowviz.experiment.tables import statistics_csv

EVENTS = 10_000_000


def gated(path: Path, size: int) -> Experiment:
    experiment = flowviz.open_experiment(path)
    gate_tree(experiment, size)
    return experiment


def counts(path: Path, size: int) -> Iterator[Row]:
    experiment = gated(path, size)
    yield timed(f"Counts of {size} gates", experiment.counts)
    yield timed("The same, asked again", experiment.counts)
    move_gate(experiment, "G5")
    yield timed("The same, after moving a gate of the third level", experiment.counts)


def first_table(path: Path) -> Iterator[Row]:
    experiment = gated(path, 20)
    yield timed("The Results page's first table of 20 gates, with the gating", experiment.table)
    yield timed("The same, asked again", experiment.table)


def two_channels(path: Path) -> Iterator[Row]:
    job = partial(gated(path, 20).statistics, [2, 3])
    yield timed("All statistics of two channels in 20 gates, with the gating", job)
    yield timed("The same, asked again", job)


def every_channel(path: Path, size: int) -> Iterator[Row]:
    job = partial(statistics_csv, list(gated(path, size).tubes()))
    yield timed(f"Median and robust CV of every channel in {size + 1} populations, with the gating", job)
    yield timed("The same, asked again", job)


def export(path: Path, ending: str) -> Iterator[Row]:
    output = path.with_name(f"exported.{ending}")
    yield timed(f"All events as {ending.upper()}", partial(gated(path, 0).export_events, output))
    output.unlink()


def rows(path: Path) -> Iterator[Row]:
    for work, *arguments in [
        (counts, 20),
        (counts, 200),
        (first_table,),
        (two_channels,),
        (every_channel, 1),
        (every_channel, 20),
        (export, "fcs"),
        (export, "csv"),
    ]:
        yield from in_new_process(work, path, *arguments)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        table(HEADER, rows(write_tube(Path(folder, "large.fcs"), EVENTS, seed=11)))
